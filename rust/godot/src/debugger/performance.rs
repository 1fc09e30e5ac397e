//! The Performance monitors. Frames are measured only while someone keeps reading them.

use std::time::{Duration, Instant};

use godot::classes::Performance;
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::STATE;
use crate::engine::frame::{self, Moment};
use crate::{raw, runner};

/// Measuring ends this long after the latest reading. The editor takes one a second.
const LAPSE: Duration = Duration::from_secs(3);

const MONITORS: [(&str, raw::HookFunction); 3] = [
    ("Coroutines/Count", |_| Some(count().to_variant())),
    ("Coroutines/Steps per Frame", |_| {
        Some(read(|m| &mut m.steps))
    }),
    ("Coroutines/Time per Frame (ms)", |_| {
        Some(read(|m| &mut m.msec))
    }),
];

pub fn register() {
    let mut performance = Performance::singleton();
    for (name, read) in MONITORS {
        performance.add_custom_monitor(name, &raw::hook(read));
    }
}

pub fn unregister() {
    let mut performance = Performance::singleton();
    for (name, _) in MONITORS {
        if performance.has_custom_monitor(name) {
            performance.remove_custom_monitor(name);
        }
    }
    STATE.get().meter.take();
}

fn count() -> i64 {
    let runners = runner::all();
    runners.iter().map(|r| r.scheduler.count() as i64).sum()
}

/// A mean is taken over the frames between two readings.
#[derive(Default)]
struct Mean {
    sum: f64,
    frames: u32,
    latest: f64,
}

impl Mean {
    fn add(&mut self, value: f64) {
        self.sum += value;
        self.frames += 1;
    }

    fn take(&mut self) -> f64 {
        if self.frames > 0 {
            self.latest = self.sum / f64::from(self.frames);
            (self.sum, self.frames) = (0.0, 0);
        }
        self.latest
    }
}

pub(super) struct Meter {
    read_at: Instant,
    /// This map has each runner's steps up to the previous frame, once there has been a frame.
    totals: Option<FxHashMap<InstanceId, u64>>,
    steps: Mean,
    msec: Mean,
}

fn read(which: fn(&mut Meter) -> &mut Mean) -> Variant {
    let state = STATE.get();
    let mut meter = state.meter.borrow_mut();
    let meter = meter.get_or_insert_with(|| {
        frame::at(Moment::NextFrame, measure);
        Meter {
            read_at: Instant::now(),
            totals: None,
            steps: Mean::default(),
            msec: Mean::default(),
        }
    });
    meter.read_at = Instant::now();
    which(meter).take().to_variant()
}

fn measure() {
    let state = STATE.get();
    let mut meter = state.meter.borrow_mut();
    meter.take_if(|meter| meter.read_at.elapsed() >= LAPSE);
    if let Some(meter) = &mut *meter {
        meter.end_frame();
        frame::at(Moment::NextFrame, measure);
    } else {
        runner::all()
            .iter()
            .for_each(|runner| runner.busy.set(None));
    }
}

impl Meter {
    fn end_frame(&mut self) {
        let runners = runner::all();
        let busy = runners.iter().map(|r| r.busy.replace(Some(Duration::ZERO)));
        let busy: Duration = busy.flatten().sum();
        let totals = runners.iter().map(|r| (r.node, r.scheduler.total_steps()));
        let totals: FxHashMap<_, _> = totals.collect();
        if let Some(before) = &self.totals {
            let taken = |(node, total): (_, &u64)| {
                total.saturating_sub(before.get(node).copied().unwrap_or(0))
            };
            self.steps.add(totals.iter().map(taken).sum::<u64>() as f64);
            self.msec.add(busy.as_secs_f64() * 1000.0);
        }
        self.totals = Some(totals);
    }
}
