name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: rustup update --no-self-update stable && rustup default stable
      - uses: Swatinem/rust-cache@v2
      - name: Keep the Godot that xtask downloads
        uses: actions/cache@v4
        with:
          path: |
            ~/.cache/godot-official
            ~/Library/Caches/godot-official
            ~/AppData/Local/godot-official
          key: godot-${{ runner.os }}-${{ hashFiles('rust/xtask/src/godot/official/mod.rs') }}
      - name: Install a virtual screen for the editor
        if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes libgl1-mesa-dri xdotool xvfb
      - run: cargo xtask test
      - if: runner.os == 'Linux'
        run: cargo xtask test --only consumer
      - name: Keep the logs of failed runs
        if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: logs-${{ matrix.os }}
          path: target/staged/**/*.log
          if-no-files-found: ignore

  lint:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup update --no-self-update stable && rustup default stable
      - uses: Swatinem/rust-cache@v2
      - name: Install the linters
        run: |
          pipx install gdtoolkit==4.5.0
          go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.7
          echo "$(go env GOPATH)/bin" >>"$GITHUB_PATH"
      - run: cargo xtask lint

  build:
    name: build (${{ matrix.name }})
    strategy:
      fail-fast: false
      matrix:
        include:
          # An older Ubuntu, because the library needs a glibc at least as new as the builder's.
          - name: linux-x86_64
            os: ubuntu-22.04
            targets: x86_64-unknown-linux-gnu
          - name: linux-arm64
            os: ubuntu-22.04-arm
            targets: aarch64-unknown-linux-gnu
          - name: windows
            os: windows-latest
            targets: x86_64-pc-windows-msvc
          - name: macos
            os: macos-latest
            targets: aarch64-apple-darwin x86_64-apple-darwin
          - name: android
            os: ubuntu-24.04
            targets: aarch64-linux-android armv7-linux-androideabi x86_64-linux-android
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      TARGETS: ${{ matrix.targets }}
      # Players need not have the Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
      # Android 15 and later may use 16 KiB pages.
      CARGO_TARGET_AARCH64_LINUX_ANDROID_RUSTFLAGS: -C link-arg=-Wl,-z,max-page-size=16384
      CARGO_TARGET_X86_64_LINUX_ANDROID_RUSTFLAGS: -C link-arg=-Wl,-z,max-page-size=16384
    steps:
      - uses: actions/checkout@v4
      - run: rustup update --no-self-update stable && rustup default stable
      - uses: Swatinem/rust-cache@v2
        with:
          key: ${{ matrix.name }}
      - name: Use the NDK's linkers
        if: matrix.name == 'android'
        run: |
          bin=$ANDROID_NDK_LATEST_HOME/toolchains/llvm/prebuilt/linux-x86_64/bin
          {
            echo "CARGO_TARGET_AARCH64_LINUX_ANDROID_LINKER=$bin/aarch64-linux-android24-clang"
            echo "CARGO_TARGET_ARMV7_LINUX_ANDROIDEABI_LINKER=$bin/armv7a-linux-androideabi24-clang"
            echo "CARGO_TARGET_X86_64_LINUX_ANDROID_LINKER=$bin/x86_64-linux-android24-clang"
          } >>"$GITHUB_ENV"
      - name: Build
        run: |
          read -ra targets <<<"$TARGETS"
          rustup target add "${targets[@]}"
          cargo xtask build "${targets[@]/#/--target=}"
      - uses: actions/upload-artifact@v4
        with:
          name: library-${{ matrix.name }}
          path: addons/coroutines/bin/
          if-no-files-found: error

  package:
    needs: [test, lint, build]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - run: rustup update --no-self-update stable && rustup default stable
      - uses: actions/download-artifact@v4
        with:
          pattern: library-*
          merge-multiple: true
          path: addons/coroutines/bin
      - run: cargo xtask package --no-build
      - uses: actions/upload-artifact@v4
        with:
          name: godot-coroutines
          path: target/package/*.zip
          if-no-files-found: error
