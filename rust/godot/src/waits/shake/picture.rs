//! Shifts what the RenderingServer draws through a camera, and leaves the nodes as they are.

use std::cell::RefCell;

use godot::classes::{RenderingServer, Viewport};
use godot::prelude::*;

use super::camera::Camera;
use crate::waits::any_object::AnyObject;

pub struct Picture {
    pub camera: Camera,
    /// The server has a shifted transform for each of these nodes.
    shifted: RefCell<Vec<AnyObject>>,
}

impl Picture {
    pub fn of(camera: Camera) -> Self {
        Self {
            camera,
            shifted: RefCell::default(),
        }
    }

    /// Shows the picture as if `noise` were added to the camera's offset.
    pub fn shift(&self, noise: Vector2) {
        if noise == Vector2::ZERO {
            return;
        }
        if !self.camera.is_2d() {
            let camera = AnyObject(self.camera.id());
            show_camera_3d(camera, noise);
            self.shifted.borrow_mut().push(camera);
        } else if let Some(viewport) = self.camera.viewport_2d() {
            self.shift_2d(&viewport, noise);
        }
    }

    fn shift_2d(&self, viewport: &Gd<Viewport>, noise: Vector2) {
        let canvas = viewport.get_canvas_transform();
        let moved = canvas.translated_local(-noise);
        show_canvas(viewport, moved);
        self.shifted
            .borrow_mut()
            .push(AnyObject(viewport.instance_id()));
        // The engine tells the nodes of this group where the viewport's camera is.
        let group = format!("__cameras_{}", viewport.get_viewport_rid().to_u64());
        let members = crate::engine::tree().map(|tree| tree.get_nodes_in_group(&group));
        // A parallax node has to be moved to learn its transform. It is put back at once.
        for node in members.unwrap_or_default().iter_shared() {
            let parallax = AnyObject(node.instance_id());
            if parallax.is_a(&["Parallax2D"]) {
                let half = viewport.get_visible_rect().size / 2.0;
                let corner = moved.affine_inverse() * half - half;
                let before: Vector2 = parallax.get("get_screen_offset").unwrap_or_default();
                parallax.call("_camera_moved", vslice![moved, half, corner]);
                let shown = [(parallax, parallax.get("get_transform"))];
                parallax.set("set_screen_offset", before);
                self.show_items(shown);
            } else if parallax.is_a(&["ParallaxBackground"]) {
                let before: Vector2 = parallax.get("get_scroll_offset").unwrap_or_default();
                parallax.set("set_scroll_offset", before + moved.origin - canvas.origin);
                let children = node.get_children();
                let children = children.iter_shared().map(|it| AnyObject(it.instance_id()));
                let layers = children.filter(|it| it.is_a(&["ParallaxLayer"]));
                let shown: Vec<_> = layers.map(|it| (it, it.get("get_transform"))).collect();
                parallax.set("set_scroll_offset", before);
                self.show_items(shown);
            }
        }
    }

    fn show_items(&self, items: impl IntoIterator<Item = (AnyObject, Option<Transform2D>)>) {
        for (item, transform) in items {
            show_item(item, transform);
            self.shifted.borrow_mut().push(item);
        }
    }

    /// Gives the server the present transforms of the nodes again.
    pub fn restore(&self) {
        for node in self.shifted.take() {
            if let Ok(viewport) = Gd::<Viewport>::try_from_instance_id(node.0) {
                show_canvas(&viewport, viewport.get_canvas_transform());
            } else if self.camera.is_2d() {
                show_item(node, node.get("get_transform"));
            } else {
                show_camera_3d(node, Vector2::ZERO);
            }
        }
    }
}

fn show_canvas(viewport: &Gd<Viewport>, transform: Transform2D) {
    // A viewport outside the tree has no canvas, and gives the server its transform as it enters.
    if viewport.is_inside_tree()
        && let Some(world) = viewport.find_world_2d()
    {
        let (viewport, canvas) = (viewport.get_viewport_rid(), world.get_canvas());
        RenderingServer::singleton().viewport_set_canvas_transform(viewport, canvas, transform);
    }
}

fn show_item(item: AnyObject, transform: Option<Transform2D>) {
    if let Some((item, transform)) = item.get("get_canvas_item").zip(transform) {
        RenderingServer::singleton().canvas_item_set_transform(item, transform);
    }
}

fn show_camera_3d(camera: AnyObject, noise: Vector2) {
    if camera.is("is_inside_tree")
        && let Some(rid) = camera.get("get_camera_rid")
        && let Some(eye) = camera.get::<Transform3D>("get_camera_transform")
    {
        let moved = eye.translated_local(Vector3::new(noise.x, noise.y, 0.0));
        RenderingServer::singleton().camera_set_transform(rid, moved);
    }
}
