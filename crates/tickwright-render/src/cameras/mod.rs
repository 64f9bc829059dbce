//! Ready-made ways to move a camera. They read the user interface, so they work while a game is paused.

#[cfg(feature = "sprites")]
mod camera_2d;
mod fly;
mod follow;
mod orbit;
mod steering;

use std::f32::consts::FRAC_PI_2;

#[cfg(feature = "sprites")]
pub use camera_2d::Camera2d;
pub use fly::Fly;
pub use follow::Follow;
pub use orbit::Orbit;
pub use steering::Steer;
use tickwright_core::Result;
use tickwright_core::math::{self, DVec3, EulerRot, Quat, Transform};
use tickwright_scene::{Perspective, Scene};

/// The radians that a drag of one point turns by.
const TURN: f32 = 0.006;
const STEEPEST: f32 = FRAC_PI_2 - 0.01;

/// What the pointer does to the scene: over all of `ui` that is left, where no widget is in the way.
/// Ask for it before adding widgets to `ui` itself. It can be asked for again.
pub fn world_pointer(ui: &egui::Ui) -> egui::Response {
    // It takes no focus, or the keyboard would seem to be in use.
    let sense = egui::Sense::CLICK | egui::Sense::DRAG;
    ui.interact(ui.available_rect_before_wrap(), world_id(), sense)
}

/// That of the [world's pointer](world_pointer), which to the user interface is a widget like any other.
pub(crate) fn world_id() -> egui::Id {
    egui::Id::unique("the world")
}

/// What two fingers or more have done over the scene in this frame.
fn pinch(pointer: &egui::Response) -> Option<egui::MultiTouchInfo> {
    pointer.ctx.multi_touch().filter(|_| pointer.contains_pointer())
}

/// How many points the scene has been dragged by in this frame, with a button or with any fingers.
fn drag(pointer: &egui::Response) -> egui::Vec2 {
    pinch(pointer).map_or(pointer.drag_delta(), |pinch| pinch.translation_delta)
}

/// How far the wheel has turned over the scene, as a factor that grows towards the hand, or how far
/// two fingers have closed.
fn zoom(pointer: &egui::Response) -> f64 {
    if let Some(pinch) = pinch(pointer) {
        // Fingers that meet give no ratio.
        return if pinch.zoom_delta.is_normal() { 1.0 / f64::from(pinch.zoom_delta) } else { 1.0 };
    }
    let points = pointer.ctx.input(|input| input.smooth_scroll_delta.y);
    let on_a_touchpad = f64::from(pointer.ctx.input(egui::InputState::zoom_delta));
    if pointer.hovered() { math::exp(f64::from(points) * -0.003) / on_a_touchpad } else { 1.0 }
}

fn facing(yaw: f32, pitch: f32) -> Quat {
    Quat::from_euler(EulerRot::YXZ, yaw, pitch, 0.0)
}

fn turn(yaw: &mut f32, pitch: &mut f32, drag: egui::Vec2) {
    *yaw -= drag.x * TURN;
    *pitch = (*pitch - drag.y * TURN).clamp(-STEEPEST, STEEPEST);
}

/// Moves the active camera, which must have no parent. A scene that has none is given one.
fn place_camera(scene: &mut Scene, translation: DVec3, rotation: Quat) -> Result {
    let place = Transform { rotation, ..Transform::at(translation) };
    match scene.active_camera() {
        Some(camera) => scene.set_transform(camera, place),
        None => {
            let camera = scene.add(Perspective::default(), place)?;
            scene.set_active_camera(camera)
        }
    }
}
