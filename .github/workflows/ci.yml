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

env:
  GODOT_VERSION: 4.7.2
  # The addon's README and the class reference link to the manual at this address.
  COROUTINES_SOURCE_URL: ${{ github.server_url }}/${{ github.repository }}/blob/${{ github.sha }}

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-latest, macos-latest]
        godot: [4.5.2, 4.6.3, 4.7.2]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    env:
      GODOT_VERSION: ${{ matrix.godot }}
    steps:
      - uses: actions/checkout@v6
      - run: rustup update --no-self-update stable && rustup default stable
      - uses: Swatinem/rust-cache@v2
      - name: Keep the Godot that xtask downloads
        uses: actions/cache@v5
        with:
          path: |
            ~/.cache/godot-official
            ~/Library/Caches/godot-official
            ~/AppData/Local/godot-official
          key: godot-${{ runner.os }}-${{ matrix.godot }}
      - name: Install a virtual screen for the editor
        if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes libgl1-mesa-dri xdotool xvfb
      - run: cargo xtask test
      - if: runner.os == 'Linux' && matrix.godot == '4.7.2'
        run: cargo xtask test --only consumer
      - name: Keep the logs of failed runs
        if: failure()
        uses: actions/upload-artifact@v7
        with:
          name: logs-${{ matrix.os }}-${{ matrix.godot }}
          path: target/staged/**/*.log
          if-no-files-found: ignore

  lint:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      # Each new Rust brings new lints, so this is the version with which .ci/run is run.
      - run: rustup toolchain install --no-self-update --component clippy,rustfmt 1.95.0 && rustup default 1.95.0
      - uses: Swatinem/rust-cache@v2
      - uses: actions/setup-dotnet@v5
        with:
          dotnet-version: 8.0.x
      - name: Install the linters
        run: |
          pipx install gdtoolkit==4.5.0
          go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
          echo "$(go env GOPATH)/bin" >>"$GITHUB_PATH"
      - run: cargo xtask lint

  # What only the system's own tools can link.
  build:
    name: build (${{ matrix.target }})
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: windows-latest, target: aarch64-pc-windows-msvc }
          - { os: macos-latest, target: aarch64-apple-ios }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      TARGET: ${{ matrix.target }}
      # Players need not have the Visual C++ runtime.
      CARGO_TARGET_AARCH64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
      IPHONEOS_DEPLOYMENT_TARGET: "14.0"
    steps:
      - uses: actions/checkout@v6
      - run: rustup update --no-self-update stable && rustup default stable
      - uses: Swatinem/rust-cache@v2
        with:
          key: ${{ matrix.target }}
      - run: rustup target add "$TARGET" && cargo xtask build --target "$TARGET"
      - uses: actions/upload-artifact@v7
        with:
          name: library-${{ matrix.target }}
          path: addons/coroutines/bin/
          if-no-files-found: error

  package:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v6
      - run: rustup update --no-self-update stable && rustup default stable
      - uses: mamba-org/setup-micromamba@v3
      - uses: actions/download-artifact@v7
        with:
          pattern: library-*
          merge-multiple: true
          path: addons/coroutines/bin
      # The runner's image sets ANDROID_NDK_HOME, so this builds Android's three libraries too.
      - name: Build the other libraries, and require that none is left out
        run: |
          cargo xtask package --all | tee "$RUNNER_TEMP/package.log"
          if grep "has no library" "$RUNNER_TEMP/package.log"; then exit 1; fi
      - uses: actions/upload-artifact@v7
        with:
          name: godot-coroutines
          path: target/package/
          if-no-files-found: error

  shipped:
    name: the zip on ${{ matrix.platform }} (${{ matrix.os }})
    needs: package
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, platform: linux }
          - { os: ubuntu-24.04-arm, platform: linux-arm64 }
          - { os: windows-latest, platform: windows }
          - { os: windows-11-arm, platform: windows-arm64 }
          - { os: macos-latest, platform: macos }
          - { os: macos-15-intel, platform: macos }
          - { os: ubuntu-24.04, platform: web }
          - { os: ubuntu-24.04, platform: web-threads }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - run: rustup update --no-self-update stable && rustup default stable
      - uses: actions/download-artifact@v7
        with:
          name: godot-coroutines
          path: target/package
      - run: cargo xtask test --on ${{ matrix.platform }}
      - name: Keep the logs of failed runs
        if: failure()
        uses: actions/upload-artifact@v7
        with:
          name: logs-zip-${{ matrix.os }}-${{ matrix.platform }}
          path: target/staged/**/*.log
          if-no-files-found: ignore

  dotnet:
    name: C# (${{ matrix.os }})
    needs: package
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - run: rustup update --no-self-update stable && rustup default stable
      - uses: Swatinem/rust-cache@v2
      - uses: actions/setup-dotnet@v5
        with:
          dotnet-version: 8.0.x
      - uses: actions/download-artifact@v7
        with:
          name: godot-coroutines
          path: target/package
      - run: cargo xtask test --on dotnet
      - name: Keep the logs of failed runs
        if: failure()
        uses: actions/upload-artifact@v7
        with:
          name: logs-dotnet-${{ matrix.os }}
          path: target/staged/**/*.log
          if-no-files-found: ignore

  manual:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - run: rustup update --no-self-update stable && rustup default stable
      - uses: Swatinem/rust-cache@v2
      - run: cargo install --locked mdbook
      - run: cargo xtask docs --source-url "$COROUTINES_SOURCE_URL"
      - uses: actions/upload-pages-artifact@v5
        with:
          path: target/site

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [test, lint, shipped, dotnet, manual]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: godot-coroutines
      # The zips are named after the crates' version, so a tag that disagrees with that fails here.
      - name: Publish the addon, the demo and their checksums
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          addon=godot-coroutines-${GITHUB_REF_NAME#v}.zip
          demo=godot-coroutines-demo-${GITHUB_REF_NAME#v}.zip
          sha256sum --check "$addon.sha256" "$demo.sha256"
          unzip -p "$addon" addons/coroutines/CHANGELOG.md | awk '/^## / { n++; next } n == 1' >notes.md
          gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file notes.md \
            "$addon" "$addon.sha256" "$demo" "$demo.sha256"

  pages:
    needs: release
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5
