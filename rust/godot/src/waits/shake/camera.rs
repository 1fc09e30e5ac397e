//! The two kinds of camera, as far as a shake needs them.

use godot::classes::Viewport;
use godot::prelude::*;

use crate::waits::any_object::AnyObject;

#[derive(Clone, Copy)]
pub struct Camera {
    node: AnyObject,
    is_2d: bool,
}

impl Camera {
    pub fn new(node: InstanceId) -> Result<Self, String> {
        let node = AnyObject(node);
        node.object().ok_or("the camera has been freed")?;
        let is_2d = node.is_a(&["Camera2D"]);
        if is_2d || node.is_a(&["Camera3D"]) {
            return Ok(Self { node, is_2d });
        }
        let class = node.class();
        Err(format!(
            "the camera is a {class}, and no Camera2D or Camera3D"
        ))
    }

    pub fn id(self) -> InstanceId {
        self.node.0
    }

    pub fn is_2d(self) -> bool {
        self.is_2d
    }

    /// Gives the viewport whose canvas a Camera2D is moving, if the camera is the current one.
    pub fn viewport_2d(self) -> Option<Gd<Viewport>> {
        if !(self.node.is("is_inside_tree") && self.node.is("is_current")) {
            return None;
        }
        (self.node.get("get_custom_viewport")).or_else(|| self.node.get("get_viewport"))
    }
}
