//! Adding space to a game's rules.

use tickwright_core::math::{DVec3, Quat};
use tickwright_core::{Entity, Plugin, Rules, Stage, TickRate, World};

use crate::{Catalog, InSpace, Position, Universe, flight, ground, log, on_foot};

/// The plugin. Its systems run in [`Stage::Last`], so the game's own code sees one moment, and what it
/// asks for takes effect in the same tick. Add it after any system of that stage that uses space.
#[derive(Clone, Debug, Default)]
pub struct Space {
    catalog: Catalog,
}

impl Space {
    /// The rate that it is made for. Any other works too.
    pub const TICK_RATE: TickRate = TickRate::from_tick_seconds(1.0 / 64.0);

    /// With the solar system as its catalog.
    pub fn new() -> Self {
        Self::default()
    }

    /// With another catalog, which is then in the fingerprint.
    pub fn with_catalog(catalog: Catalog) -> Self {
        Self { catalog }
    }
}

impl Plugin for Space {
    fn add_to(self, rules: Rules) -> Rules {
        let rules = rules.constant(self.catalog).resource(Universe::default());
        let rules = rules.locator(locate).orienter(orient);
        (rules.plugin(log::register).plugin(ground::register).plugin(flight::register))
            .system_in(Stage::Last, flight::fly)
            .idle(flight::idle)
            .system_in(Stage::Last, on_foot::walk)
            .idle(on_foot::idle)
            .plugin(on_foot::register)
    }
}

/// In metres from the Sun.
fn locate(world: &World, entity: Entity, fraction: f64) -> Option<DVec3> {
    let (chart, tick) = (world.chart().ok()?, world.tick().number());
    chart.situation(entity)?;
    let motion = chart.motion_at(entity, tick, fraction - 1.0).ok()?;
    let position = chart.galaxy().position(motion, chart.clock().seconds(tick, fraction - 1.0));
    Some(position.ok()? - Position::SUN)
}

/// Against the axes that do not turn, which are those of [`locate`].
fn orient(world: &World, entity: Entity, fraction: f64) -> Option<Quat> {
    let chart = world.chart().ok()?;
    chart.situation(entity)?;
    let tick = world.tick().number();
    let motion = chart.natural_motion(entity, tick, fraction - 1.0).ok()?;
    let seconds = chart.clock().seconds(tick, fraction - 1.0);
    let sphere = chart.galaxy().sphere(motion.frame).ok()?;
    Some(sphere.stop_turning(motion.kinematics(), motion.frame, seconds).rotation.as_quat())
}
