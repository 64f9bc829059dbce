//! Looking down on the field.

use tickwright::Frame;
use tickwright::prelude::*;
use tickwright::render::egui::{Key, PointerButton, Pos2};
use tickwright::render::{Orbit, world_pointer};

use crate::hangar::Flying;
use crate::ships::Position;

const PITCH: f32 = -0.95;
/// In metres.
const NEAREST: f64 = 80.0;
const FURTHEST: f64 = 40_000.0;
/// From further than this, things are drawn larger than they are, so that they stay in sight.
const TRUE_TO_SIZE: f64 = 600.0;

#[derive(Default)]
pub struct Camera {
    /// With the level that it was set up for.
    orbit: Option<(String, Orbit)>,
}

impl Camera {
    pub fn update(
        &mut self,
        Frame { simulation, scene, ui, is_covered, .. }: &mut Frame<'_>,
    ) -> Result {
        self.orbit.take_if(|(level, _)| level != simulation.name());
        let (_, orbit) = match &mut self.orbit {
            Some(own) => own,
            none => none.insert((simulation.name().into(), overview(simulation.world())?)),
        };
        if !*is_covered {
            let pointer = world_pointer(ui);
            let is_typing = ui.text_edit_focused();
            let (keys, scroll, seconds) = ui.input(|input| {
                let down = |keys: [Key; 2]| {
                    f32::from(!is_typing && keys.iter().any(|key| input.key_down(*key)))
                };
                let across = down([Key::D, Key::ArrowRight]) - down([Key::A, Key::ArrowLeft]);
                let along = down([Key::S, Key::ArrowDown]) - down([Key::W, Key::ArrowUp]);
                (Vec2::new(across, along), input.smooth_scroll_delta.y, input.unstable_dt)
            });
            let mut slide = keys * math::min(seconds, 0.2);
            if pointer.dragged_by(PointerButton::Middle) {
                slide -= Vec2::new(pointer.drag_delta().x, pointer.drag_delta().y)
                    / ui.content_rect().height();
            }
            orbit.target += super::in_space(slide) * orbit.distance;
            if pointer.hovered() {
                orbit.distance = (orbit.distance * math::exp(f64::from(scroll) * -0.003))
                    .clamp(NEAREST, FURTHEST);
            }
        }
        orbit.apply(scene)
    }

    /// The place that it looks at, and about how far around that it sees.
    pub fn sight(&self) -> (Vec2, f32) {
        let sight = |orbit: &Orbit| {
            (Vec2::new(orbit.target.x as f32, orbit.target.z as f32), orbit.distance as f32)
        };
        self.orbit.as_ref().map_or((Vec2::ZERO, 1.0), |(_, orbit)| sight(orbit))
    }

    pub fn magnification(&self) -> f32 {
        math::max(self.sight().1 / TRUE_TO_SIZE as f32, 1.0).sqrt()
    }
}

/// A view that has the fleets' width in it.
fn overview(world: &World) -> Result<Orbit> {
    let ships = world.query::<&Position, Flying>()?;
    let reach = ships.iter().map(|(_, ship)| ship.0.x.abs()).fold(200.0, math::max);
    Ok(Orbit::new(DVec3::ZERO, 1.9 * f64::from(reach)).pitch(PITCH))
}

/// The place on the field that is under a point of the screen.
pub fn under(frame: &Frame<'_>, point: Pos2) -> Option<Vec2> {
    let ray = frame.scene.screen_ray(Vec2::new(point.x, point.y), frame.size()).ok()?;
    let place = ray.origin - ray.direction * (ray.origin.y / ray.direction.y);
    (ray.direction.y < 0.0).then_some(Vec2::new(place.x as f32, place.z as f32))
}
