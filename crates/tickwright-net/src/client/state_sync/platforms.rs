//! Drawing a predicted entity where it stands on a moving platform.
//!
//! The rider is predicted, and so is ahead. Its platform is interpolated, and so is behind, and the rider
//! would seem to stand in the air in front of it. So the rider is drawn with an offset: at the place on the
//! interpolated platform that it has on the predicted one. When it steps on or off, the offset changes, and
//! that jump is faded like any correction.

use std::collections::{BTreeMap, BTreeSet};

use tickwright_core::math::{DVec3, Transform};
use tickwright_core::{Entity, Simulation};

/// An interpolated entity that carries a predicted one.
#[derive(Clone, Copy)]
pub struct Platform {
    rider: Entity,
    pub entity: Entity,
    /// Where the platform is in the prediction.
    predicted: Transform,
}

/// The platforms of the predicted entities, in the predicting simulation.
pub fn find_all(sim: &mut Simulation, predicted: &BTreeSet<Entity>) -> Vec<Platform> {
    predicted.iter().filter_map(|rider| find_under(sim, *rider, predicted)).collect()
}

/// The first thing under a rider that is not predicted.
fn find_under(
    sim: &mut Simulation,
    rider: Entity,
    predicted: &BTreeSet<Entity>,
) -> Option<Platform> {
    let mut entity = rider;
    // The loop is bounded, since a game's own rule for platforms may go round in a circle.
    for _ in 0..predicted.len() {
        let deck = sim.platform_of(entity)?;
        let world = sim.world();
        // For a deck that is part of a ship, it is the ship that moves.
        let placed = world.lineage(deck).filter(|part| world.get::<Transform>(*part).is_some());
        entity = placed.last()?;
        if !predicted.contains(&entity) {
            return Some(Platform { rider, entity, predicted: *world.get::<Transform>(entity)? });
        }
    }
    None
}

/// The entities that are drawn with an offset.
#[derive(Default)]
pub struct Riders(BTreeMap<Entity, Rider>);

#[derive(Default)]
struct Rider {
    platform: Option<Platform>,
    /// The platform that it was last drawn on, and how far from its predicted place.
    drawn_on: Option<Entity>,
    offset: DVec3,
    /// The jump that its last change of platform would have made, and the share that is left to fade.
    jump: DVec3,
    jump_weight: f64,
}

impl Riders {
    /// Takes the platforms of a new prediction.
    pub fn set_platforms(&mut self, platforms: Vec<Platform>) {
        for rider in self.0.values_mut() {
            rider.platform = None;
        }
        for platform in platforms {
            self.0.entry(platform.rider).or_default().platform = Some(platform);
        }
    }

    pub fn fade(&mut self, share: f64) {
        for rider in self.0.values_mut() {
            rider.jump_weight -= share;
        }
    }

    /// Tells the game's simulation where its riders are to be drawn, at its present step fraction.
    pub fn place(&mut self, sim: &mut Simulation) {
        // The new offsets are worked out from where the riders are drawn without any.
        sim.smoothing_mut().set_offsets([]);
        self.0.retain(|_, rider| {
            rider.update_offset(sim);
            rider.platform.is_some() || rider.is_fading()
        });
        sim.smoothing_mut()
            .set_offsets(self.0.iter().map(|(entity, rider)| (*entity, rider.offset)));
    }
}

impl Rider {
    fn update_offset(&mut self, sim: &Simulation) {
        let wanted = self.platform.and_then(|platform| platform.offset(sim)).unwrap_or_default();
        let platform = self.platform.map(|platform| platform.entity);
        if self.drawn_on != platform {
            self.drawn_on = platform;
            self.jump = self.offset - wanted;
            self.jump_weight = 1.0;
        }
        self.offset = wanted;
        if self.is_fading() {
            self.offset += self.jump * self.jump_weight;
        }
    }

    fn is_fading(&self) -> bool {
        self.jump_weight > 0.0
    }
}

impl Platform {
    /// How far its rider has to be moved to stand on it as it is drawn.
    fn offset(&self, sim: &Simulation) -> Option<DVec3> {
        let rider_place = sim.blended::<Transform>(self.rider)?.translation;
        let behind = sim.blended::<Transform>(self.entity)?;
        let ahead = sim.blended_as_predicted(self.entity, &self.predicted);
        let turn_back = (behind.rotation * ahead.rotation.inverse()).as_dquat().normalize();
        let drawn_place = behind.translation + turn_back * (rider_place - ahead.translation);
        Some(drawn_place - rider_place).filter(|offset| offset.is_finite())
    }
}
