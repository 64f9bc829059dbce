//! A camera that circles a point.

use tickwright_core::Result;
use tickwright_core::math::{self, DVec3, Quat, Vec3};
use tickwright_engine::Player;
use tickwright_scene::Scene;

use super::steering::Gesture;
use super::{Steer, facing, place_camera, turn};

/// A camera that looks at a point from any side.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Orbit {
    /// What it looks at.
    pub target: DVec3,
    /// How far it is from that.
    pub distance: f64,
    /// In radians to the left of -Z.
    pub yaw: f32,
    /// In radians above the horizon. Below zero it looks down.
    pub pitch: f32,
    /// The least distance that it can be steered to.
    pub nearest: f64,
    /// The greatest.
    pub furthest: f64,
}

impl Orbit {
    /// One that looks level along -Z, from so far away.
    pub const fn new(target: DVec3, distance: f64) -> Self {
        Self { target, distance, yaw: 0.0, pitch: 0.0, nearest: 0.0, furthest: f64::INFINITY }
    }

    /// One that has all of a scene's meshes in view, from the front and a little above.
    pub fn around(scene: &Scene) -> Self {
        let bounds = scene.bounds().filter(|[min, max]| min != max);
        let [min, max] = bounds.unwrap_or([DVec3::NEG_ONE, DVec3::ONE]);
        Self::new((min + max) / 2.0, 1.35 * min.distance(max)).yaw(0.35).pitch(-0.3)
    }

    /// Sets its [yaw](field@Self::yaw).
    #[must_use]
    pub const fn yaw(self, yaw: f32) -> Self {
        Self { yaw, ..self }
    }

    /// Sets its [pitch](field@Self::pitch).
    #[must_use]
    pub const fn pitch(self, pitch: f32) -> Self {
        Self { pitch, ..self }
    }

    /// Sets the distances that it can be steered between.
    #[must_use]
    pub const fn between(self, nearest: f64, furthest: f64) -> Self {
        Self { nearest, furthest, ..self }
    }

    /// The left button turns it, the others slide it, and the wheel zooms. One finger turns it, and two slide and zoom.
    pub fn steer(&mut self, ui: &egui::Ui) {
        self.obey(Gesture::of_the_mouse(ui));
    }

    /// Steers it by bindings that a player can see and change. Call it once in a frame.
    pub fn steer_by(&mut self, player: &Player<Steer>, ui: &egui::Ui) {
        self.obey(Gesture::of(player, ui));
    }

    fn obey(&mut self, gesture: Gesture) {
        turn(&mut self.yaw, &mut self.pitch, gesture.turn_points);
        let slide =
            facing(self.yaw, self.pitch) * Vec3::new(gesture.slide.x, -gesture.slide.y, 0.0);
        let pan = Quat::from_rotation_y(self.yaw) * Vec3::new(gesture.pan.x, 0.0, gesture.pan.y);
        self.target += (slide + pan).as_dvec3() * self.distance;
        // Where the limits cross, the greatest holds.
        let distance = math::max(self.distance * gesture.zoom, self.nearest);
        self.distance = math::min(distance, self.furthest);
    }

    /// Puts the scene's active camera there, and adds one if it has none.
    pub fn apply(&self, scene: &mut Scene) -> Result {
        let rotation = facing(self.yaw, self.pitch);
        place_camera(scene, self.target + (rotation * Vec3::Z).as_dvec3() * self.distance, rotation)
    }
}
