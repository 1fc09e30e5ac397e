//! Gets more frames than the screen can show.
//!
//! A frame that is shown waits for the screen, so most frames of a high speed are not shown. Such a
//! frame is drawn all the same if anything in the game could tell the difference.

use std::cell::{Cell, OnceCell};
use std::time::{Duration, Instant};

use godot::classes::display_server::VSyncMode;
use godot::classes::{DisplayServer, Engine, Os, RenderingServer};
use godot::prelude::*;

use super::settings::{DRAWS, MAX_FPS, Replaced};
use crate::engine::{self, NodesOf, STATE};

/// The engine updates nodes of these classes only while it draws.
const NEED_DRAWS: &[&str] = &[
    "VisibleOnScreenNotifier2D",
    "VisibleOnScreenNotifier3D",
    "GPUParticles2D",
    "GPUParticles3D",
    "SubViewport",
];

pub struct Screen {
    refresh_rate: f64,
    /// A browser, a phone or a movie takes every frame, and decides when the next one comes.
    takes_every_frame: bool,
    is_wayland: bool,
    is_headless: bool,
    nodes: OnceCell<NodesOf>,
    /// The latest frame that was shown ended at this moment.
    shown: Cell<Instant>,
    /// In a frame that is not to be shown, this has the number of frames drawn before.
    hidden: Cell<Option<(Replaced, i32)>>,
}

impl Screen {
    pub fn new() -> Self {
        let (os, display) = (Os::singleton(), DisplayServer::singleton());
        let is_recorded = !Engine::singleton().get_write_movie_path().is_empty();
        let refresh_rate = f64::from(display.screen_get_refresh_rate());
        Self {
            refresh_rate: if refresh_rate > 0.0 {
                refresh_rate
            } else {
                60.0
            },
            takes_every_frame: is_recorded || os.has_feature("web") || os.has_feature("mobile"),
            is_wayland: display.get_name() == "Wayland",
            is_headless: display.get_name() == "headless",
            nodes: OnceCell::new(),
            shown: Cell::new(Instant::now()),
            hidden: Cell::new(None),
        }
    }

    /// Tells how many frames a second the game shows when it is watched.
    pub fn fps(&self) -> f64 {
        let limit = Some(MAX_FPS.get()).filter(|&it| it > 0.0);
        self.refresh_rate.min(limit.unwrap_or(f64::INFINITY))
    }

    /// After a frame that was not shown, OpenXR blocks for good, and Wayland's V-Sync for a second.
    pub fn must_show_every_frame(&self) -> bool {
        let has_vsync =
            || DisplayServer::singleton().window_get_vsync_mode() != VSyncMode::DISABLED;
        let scripts = STATE.get().fast_forward.scripts();
        self.takes_every_frame
            || (self.is_wayland && has_vsync())
            || (scripts.interface.as_ref()).is_some_and(|it| it.is_another_active())
    }

    /// Tells whether the game could notice if a frame were left undrawn.
    pub fn needs_draws(&self) -> bool {
        let server = RenderingServer::singleton();
        let nodes = || self.nodes.get_or_init(|| NodesOf::new(NEED_DRAWS));
        let can_tell = || {
            let mut signals = ["frame_pre_draw", "frame_post_draw"].into_iter();
            signals.any(|signal| server.has_connections(signal)) || !nodes().is_empty()
        };
        // The window is asked last, since on X11 that is a round trip to the server.
        let is_visible = || DisplayServer::singleton().window_can_draw();
        !self.is_headless && DRAWS.get() != 0.0 && can_tell() && is_visible()
    }

    /// The time counts from after the drawing, so that a slow renderer does not get all of it.
    pub fn is_time_to_show(&self, speed: f64) -> bool {
        let interval = (speed / 300.0).min(0.1).max(1.0 / self.fps());
        self.is_headless || self.shown.get().elapsed() >= Duration::from_secs_f64(interval)
    }

    /// Keeps the engine from drawing the present frame.
    pub fn hide_frame(&self) {
        if !self.must_show_every_frame() {
            let drawn = Engine::singleton().get_frames_drawn();
            self.hidden.set(DRAWS.replace(0.0).zip(Some(drawn)));
        }
    }

    /// Draws a hidden frame without showing it, if need be. This runs user code.
    pub fn end_frame(&self) {
        let Some(drawn) = self.hidden.take().map(|(_, drawn)| drawn) else {
            return self.shown.set(Instant::now());
        };
        let mut server = RenderingServer::singleton();
        let is_idle = Os::singleton().is_in_low_processor_usage_mode() && !server.has_changed();
        // The engine draws a hidden frame itself while the graphics card has resources to free.
        let is_drawn = Engine::singleton().get_frames_drawn() != drawn;
        if !is_idle && !is_drawn && self.needs_draws() {
            let delta = engine::root().map_or(0.0, |root| root.get_process_delta_time());
            let draw = server.force_draw_ex().swap_buffers(false);
            draw.frame_step(delta).done();
        }
    }
}
