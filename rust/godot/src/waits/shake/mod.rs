//! Shaking a camera's picture.
//!
//! A shake never changes a node. Just before each frame is drawn, it gives the RenderingServer the
//! transforms that the camera would have with the noise in its offset.

mod camera;
mod noise;
mod picture;

use std::cell::{Cell, RefCell};
use std::hash::BuildHasher;
use std::rc::{Rc, Weak};

use godot::classes::{Engine, Os, RenderingServer};
use godot::prelude::*;
use godot_coroutines_core::{embed, wait};
use rustc_hash::{FxBuildHasher, FxHashMap};

pub use self::camera::Camera;
use self::picture::Picture;
use super::STATE;
use crate::raw::{Connection, Hears};

#[derive(Clone, Copy)]
pub struct Shake {
    pub duration: f64,
    pub magnitude: f64,
    pub frequency: f64,
}

impl Shake {
    /// Gives the camera if all arguments are good.
    pub fn check(self, camera: InstanceId) -> Result<Camera, String> {
        let camera = Camera::new(camera)?;
        if self.duration.is_nan() {
            return Err("the duration is NaN".to_owned());
        }
        check_amount("magnitude", self.magnitude)?;
        check_amount("frequency", self.frequency)?;
        Ok(camera)
    }
}

pub fn check_amount(what: &str, value: f64) -> Result<(), String> {
    if (value as real).is_finite() && value >= 0.0 {
        return Ok(());
    }
    Err(format!(
        "the {what} must be finite and not negative: {value}"
    ))
}

/// Gives the name of a layer's coroutine, which no game would use.
pub fn name(layer: &str) -> String {
    match layer {
        "" => "CoroutineRunner.shake".to_owned(),
        _ => format!("CoroutineRunner.shake:{layer}"),
    }
}

/// `scale` is the `shake_scale` of the coroutine's runner.
pub async fn run(camera: Camera, shake: Shake, name: &str, scale: Rc<Cell<f64>>) {
    // Each layer has one endless path of noise, so a shake that is replaced in every frame still
    // has its frequency. The game's own random numbers stay untouched.
    let (seed, began) = (FxBuildHasher.hash_one(name), engine_seconds());
    let layer = Layer::on(camera, scale);
    let mut elapsed = 0.0;
    loop {
        let direction = noise::wander(seed, (began + elapsed) * shake.frequency % 65_536.0);
        let left = if elapsed < shake.duration {
            1.0 - elapsed / shake.duration
        } else {
            0.0
        };
        layer.set(direction * (shake.magnitude * left) as real);
        elapsed += wait::next_frame().await;
        if elapsed + 1e-6 >= shake.duration || embed::skip_hurries() {
            return;
        }
    }
}

/// This clock ignores the time scale and pauses, and is the same in each run with a fixed frame rate.
fn engine_seconds() -> f64 {
    let engine = Engine::singleton();
    let ticks = engine.get_physics_frames() as f64 + engine.get_physics_interpolation_fraction();
    ticks / f64::from(engine.get_physics_ticks_per_second())
}

/// Gives the present noise of a camera: that of all layers and runners.
pub fn offset(camera: Camera) -> Vector2 {
    let state = STATE.get();
    let shaken = state.shakes.cameras.borrow().get(&camera.id()).cloned();
    shaken.map_or(Vector2::ZERO, |it| it.noise())
}

/// These are the cameras that are shaking.
#[derive(Default)]
pub struct Shakes {
    cameras: RefCell<FxHashMap<InstanceId, Rc<Shaken>>>,
    /// The connection exists only during a shake, since it makes a fast-forward draw every frame.
    before_draw: RefCell<Option<Connection>>,
}

struct Shaken {
    picture: Picture,
    layers: RefCell<Vec<Weak<Layer>>>,
}

impl Shaken {
    fn noise(&self) -> Vector2 {
        let layers = self.layers.borrow();
        let scaled = |layer: Rc<Layer>| layer.noise.get() * layer.scale.get() as real;
        layers.iter().filter_map(Weak::upgrade).map(scaled).sum()
    }
}

fn before_draw() {
    let cameras: Vec<_> = STATE
        .get()
        .shakes
        .cameras
        .borrow()
        .values()
        .cloned()
        .collect();
    // One camera may have taken a viewport over from another, so all are restored first.
    for shaken in &cameras {
        shaken.picture.restore();
    }
    for shaken in &cameras {
        shaken.picture.shift(shaken.noise());
    }
}

/// A layer is one shake's share of a camera's noise. The share ends when the layer is dropped.
struct Layer {
    shaken: Rc<Shaken>,
    noise: Cell<Vector2>,
    scale: Rc<Cell<f64>>,
}

impl Layer {
    fn on(camera: Camera, scale: Rc<Cell<f64>>) -> Rc<Self> {
        let shakes = &STATE.get().shakes;
        shakes.before_draw.borrow_mut().get_or_insert_with(|| {
            let signal =
                Signal::from_object_signal(&RenderingServer::singleton(), "frame_pre_draw");
            Connection::new(
                signal,
                None,
                Hears::Lasting,
                Some(Rc::new(|_| before_draw())),
            )
        });
        let mut cameras = shakes.cameras.borrow_mut();
        let shaken = cameras.entry(camera.id()).or_insert_with(|| {
            let (picture, layers) = (Picture::of(camera), RefCell::default());
            Rc::new(Shaken { picture, layers })
        });
        let layer = Rc::new(Self {
            shaken: shaken.clone(),
            noise: Cell::default(),
            scale,
        });
        shaken.layers.borrow_mut().push(Rc::downgrade(&layer));
        layer
    }

    fn set(&self, noise: Vector2) {
        self.noise.set(noise);
        // In this mode the engine draws a frame only if the server has been told of a change.
        if Os::singleton().is_in_low_processor_usage_mode() {
            self.shaken.picture.restore();
            self.shaken.picture.shift(self.shaken.noise());
        }
    }
}

impl Drop for Layer {
    fn drop(&mut self) {
        let Shaken { picture, layers } = &*self.shaken;
        layers.borrow_mut().retain(|it| it.strong_count() > 0);
        picture.restore();
        if let Some(state) = STATE.if_open().filter(|_| layers.borrow().is_empty()) {
            let mut cameras = state.shakes.cameras.borrow_mut();
            cameras.remove(&picture.camera.id());
            if cameras.is_empty() {
                state.shakes.before_draw.take();
            }
        }
    }
}
