//! Looking down on the field.

use tickwright::Frame;
use tickwright::engine::{Engine, Player};
use tickwright::prelude::*;
use tickwright::render::egui::Pos2;
use tickwright::render::{Orbit, Steer};

use crate::hangar::Flying;
use crate::ships::Position;

const PITCH: f32 = -0.95;
/// In metres.
const NEAREST: f64 = 80.0;
const FURTHEST: f64 = 40_000.0;
/// From further than this, things are drawn larger than they are, so that they stay in sight.
const TRUE_TO_SIZE: f64 = 600.0;

pub struct Camera {
    player: Player<Steer>,
    orbit: Orbit,
    /// The level that it was set up for.
    pub level: Option<String>,
}

impl Camera {
    pub fn new(engine: &Engine) -> Self {
        let player = engine.frame_player(Steer::overhead());
        Self { player, orbit: Orbit::new(DVec3::ZERO, 1.0), level: None }
    }

    pub fn update(&mut self, frame: &mut Frame<'_>) -> Result {
        if self.level.as_deref() != Some(frame.simulation.name()) {
            self.level = Some(frame.simulation.name().into());
            self.orbit = overview(frame.simulation.world())?;
        }
        if !frame.is_covered {
            self.orbit.steer_by(&self.player, frame.ui);
        }
        self.orbit.apply(frame.scene)
    }

    /// The place that it looks at, and about how far around that it sees.
    pub fn sight(&self) -> (Vec2, f32) {
        let Orbit { target, distance, .. } = self.orbit;
        (Vec2::new(target.x as f32, target.z as f32), distance as f32)
    }

    pub fn magnification(&self) -> f32 {
        math::max(self.sight().1 / TRUE_TO_SIZE as f32, 1.0).sqrt()
    }
}

/// A view that has the fleets' width in it.
fn overview(world: &World) -> Result<Orbit> {
    let ships = world.query::<&Position, Flying>()?;
    let reach = ships.iter().map(|(_, ship)| ship.0.x.abs()).fold(200.0, math::max);
    Ok(Orbit::new(DVec3::ZERO, 1.9 * f64::from(reach)).pitch(PITCH).between(NEAREST, FURTHEST))
}

/// The place on the field that is under a point of the screen.
pub fn under(frame: &Frame<'_>, point: Pos2) -> Option<Vec2> {
    let ray = frame.scene.screen_ray(Vec2::new(point.x, point.y), frame.size()).ok()?;
    let place = ray.origin - ray.direction * (ray.origin.y / ray.direction.y);
    (ray.direction.y < 0.0).then_some(Vec2::new(place.x as f32, place.z as f32))
}
