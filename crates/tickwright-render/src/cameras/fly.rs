//! A camera that flies freely.

use egui::Key;
use tickwright_core::Result;
use tickwright_core::math::{DVec3, EulerRot, Vec3};
use tickwright_scene::Scene;

use super::{facing, place_camera, turn, world_pointer, zoom};

/// A camera that flies freely.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fly {
    /// Where it is.
    pub place: DVec3,
    /// In metres a second.
    pub speed: f64,
    /// In radians to the left of -Z.
    pub yaw: f32,
    /// In radians above the horizon.
    pub pitch: f32,
}

impl Fly {
    /// One that sets out from where a scene's active camera is, at 10 metres a second.
    pub fn from_camera(scene: &Scene) -> Self {
        let camera = scene.active_camera().and_then(|id| scene.node(id).ok());
        let start = camera.map(|node| node.canonical()).unwrap_or_default();
        let (yaw, pitch, _) = start.rotation.to_euler(EulerRot::YXZ);
        Self { place: start.translation, speed: 10.0, yaw, pitch }
    }

    /// A drag turns it, W, A, S and D move it, Q and E lower and raise it, and the wheel sets its speed.
    pub fn steer(&mut self, ui: &egui::Ui) {
        let pointer = world_pointer(ui);
        turn(&mut self.yaw, &mut self.pitch, pointer.drag_delta());
        self.speed /= zoom(&pointer);
        if ui.text_edit_focused() {
            return;
        }
        ui.input(|input| {
            let axis =
                |less, more| f32::from(input.key_down(more)) - f32::from(input.key_down(less));
            let level = facing(self.yaw, self.pitch)
                * Vec3::new(axis(Key::A, Key::D), 0.0, axis(Key::W, Key::S));
            self.place += ((level + Vec3::Y * axis(Key::Q, Key::E)) * input.unstable_dt).as_dvec3()
                * self.speed;
        });
    }

    /// Puts the scene's active camera there, and adds one if it has none.
    pub fn apply(&self, scene: &mut Scene) -> Result {
        place_camera(scene, self.place, facing(self.yaw, self.pitch))
    }
}
