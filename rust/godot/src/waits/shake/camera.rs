//! The two kinds of camera, as far as a shake needs them.

use godot::classes::Viewport;
use godot::prelude::*;

use crate::waits::subject::Subject;

/// A Camera2D's methods: whether one is on, and the getter and the setter of its speed.
const SMOOTHINGS: [(&str, &str, &str); 2] = [
    (
        "is_position_smoothing_enabled",
        "get_position_smoothing_speed",
        "set_position_smoothing_speed",
    ),
    (
        "is_rotation_smoothing_enabled",
        "get_rotation_smoothing_speed",
        "set_rotation_smoothing_speed",
    ),
];

#[derive(Clone, Copy)]
pub struct Camera {
    node: Subject,
    is_flat: bool,
}

impl Camera {
    pub fn new(node: InstanceId) -> Result<Self, String> {
        let node = Subject(node);
        node.object().ok_or("the camera has been freed")?;
        let is_flat = node.is_a(&["Camera2D"]);
        match is_flat || node.is_a(&["Camera3D"]) {
            true => Ok(Self { node, is_flat }),
            false => Err(format!(
                "the camera is a {}, and no Camera2D or Camera3D",
                node.class()
            )),
        }
    }

    pub fn id(self) -> InstanceId {
        self.node.0
    }

    pub fn is_flat(self) -> bool {
        self.is_flat
    }

    pub fn is_interpolated(self) -> bool {
        self.node.is("is_physics_interpolated_and_enabled")
    }

    /// `None` if it has been freed.
    pub fn offset(self) -> Option<Vector2> {
        if self.is_flat {
            return self.node.get("get_offset");
        }
        let (x, y) = (self.node.get("get_h_offset"), self.node.get("get_v_offset"));
        Some(Vector2::new(x?, y?))
    }

    pub fn set_offset(self, offset: Vector2) {
        if self.is_flat {
            // Each write runs one more step of the camera's smoothing, which has to go nowhere.
            let smoothings = SMOOTHINGS.iter().filter(|(is_on, ..)| self.node.is(is_on));
            let speeds = smoothings.filter_map(|&(_, get, set)| Some((set, self.node.get(get)?)));
            let speeds: Vec<(_, f64)> = speeds.collect();
            speeds.iter().for_each(|(set, _)| self.node.set(set, 0.0));
            self.node.set("set_offset", offset);
            speeds.iter().for_each(|&(set, it)| self.node.set(set, it));
        } else {
            self.node.set("set_h_offset", offset.x);
            self.node.set("set_v_offset", offset.y);
        }
    }

    /// The viewport whose canvas a Camera2D is moving, if it is.
    pub fn canvas(self) -> Option<Gd<Viewport>> {
        if !(self.is_flat && self.node.is("is_inside_tree") && self.node.is("is_current")) {
            return None;
        }
        (self.node.get("get_custom_viewport")).or_else(|| self.node.get("get_viewport"))
    }
}
