//! Ready-made ways to move a camera. They read the user interface, so they work while a game is paused.

use std::f32::consts::FRAC_PI_2;

use egui::{Key, PointerButton};
use tickwright_core::math::{self, DVec3, EulerRot, Quat, Transform, Vec3};
use tickwright_core::{Entity, Result};
use tickwright_scene::{Perspective, Ray, Scene};

/// The radians that a drag of one point turns by.
const TURN: f32 = 0.006;
const STEEPEST: f32 = FRAC_PI_2 - 0.01;

/// What the pointer does to the scene: over all of `ui` that is left, where no widget is in the way.
/// Ask for it before adding widgets to `ui` itself. It can be asked for again.
pub fn world_pointer(ui: &egui::Ui) -> egui::Response {
    // It takes no focus, or the keyboard would seem to be in use.
    let sense = egui::Sense::CLICK | egui::Sense::DRAG;
    ui.interact(ui.available_rect_before_wrap(), egui::Id::unique("the world"), sense)
}

/// How far the wheel has turned over the scene, as a factor that grows towards the hand.
fn zoom(pointer: &egui::Response) -> f64 {
    let points = pointer.ctx.input(|input| input.smooth_scroll_delta.y);
    if pointer.hovered() { math::exp(f64::from(points) * -0.003) } else { 1.0 }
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
            scene.add(Perspective::default(), place).and_then(|own| scene.set_active_camera(own))
        }
    }
}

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
}

/// Setters.
impl Orbit {
    /// Returns this camera with [`yaw`](#structfield.yaw) changed.
    #[must_use]
    pub const fn yaw(mut self, yaw: f32) -> Self {
        self.yaw = yaw;
        self
    }

    /// Returns this camera with [`pitch`](#structfield.pitch) changed.
    #[must_use]
    pub const fn pitch(mut self, pitch: f32) -> Self {
        self.pitch = pitch;
        self
    }
}

impl Orbit {
    /// One that looks level along -Z, from so far away.
    pub const fn new(target: DVec3, distance: f64) -> Self {
        Self { target, distance, yaw: 0.0, pitch: 0.0 }
    }

    /// One that has all of a scene's meshes in view, from the front and a little above.
    pub fn around(scene: &Scene) -> Self {
        let bounds = scene.bounds().filter(|[min, max]| min != max);
        let [min, max] = bounds.unwrap_or([DVec3::NEG_ONE, DVec3::ONE]);
        Self::new((min + max) / 2.0, 1.35 * min.distance(max)).yaw(0.35).pitch(-0.3)
    }

    /// The left button turns it, the others slide it, and the wheel zooms.
    pub fn steer(&mut self, ui: &egui::Ui) {
        let pointer = world_pointer(ui);
        let drag = pointer.drag_delta();
        if pointer.dragged_by(PointerButton::Primary) {
            turn(&mut self.yaw, &mut self.pitch, drag);
        } else if pointer.dragged() {
            let slide = facing(self.yaw, self.pitch) * Vec3::new(-drag.x, drag.y, 0.0);
            self.target += (slide / ui.content_rect().height()).as_dvec3() * self.distance;
        }
        self.distance *= zoom(&pointer);
    }

    /// Puts the scene's active camera there, and adds one if it has none.
    pub fn apply(&self, scene: &mut Scene) -> Result {
        let rotation = facing(self.yaw, self.pitch);
        place_camera(scene, self.target + (rotation * Vec3::Z).as_dvec3() * self.distance, rotation)
    }
}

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

/// A camera behind something that moves. It comes closer where the scenery is in the way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Follow {
    /// How far behind it is.
    pub distance: f64,
    /// The seconds in which it makes up about two thirds of what it lags by, at any frame rate.
    pub lag: f64,
    /// What it looks at, once it has looked.
    focus: Option<DVec3>,
}

impl Follow {
    /// One that is so far behind, and lags by a twentieth of a second.
    pub fn new(distance: f64) -> Self {
        Self { distance, lag: 0.05, focus: None }
    }

    /// Moves on by so many seconds, looks the way of `rotation` at `target`, and puts the scene's active
    /// camera there. It adds one if the scene has none.
    ///
    /// It stays in front of the entities that are walls, and of what is neither an entity nor a crowd.
    pub fn apply(
        &mut self,
        scene: &mut Scene,
        target: DVec3,
        rotation: Quat,
        seconds: f64,
        is_wall: impl Fn(Entity) -> bool,
    ) -> Result {
        let kept = if self.lag > 0.0 { math::exp(-seconds / self.lag) } else { 0.0 };
        // What has jumped further than the camera is away is not chased.
        let near = self.focus.filter(|focus| focus.distance(target) < self.distance);
        let focus = *self.focus.insert(near.map_or(target, |focus| target.lerp(focus, kept)));
        let back = (rotation * Vec3::Z).as_dvec3();
        let is_scenery = |id| {
            scene.owner(id).is_none_or(&is_wall)
                && scene.node(id).is_ok_and(|own| own.crowd().is_none())
        };
        let wall = scene.pick_where(Ray::new(focus, back).up_to(self.distance / 0.9), is_scenery);
        place_camera(
            scene,
            focus + back * wall.map_or(self.distance, |wall| 0.9 * wall.distance),
            rotation,
        )
    }
}
