//! Drawing a predicted entity where it stands on a platform.
//!
//! The rider is predicted, and its platform is drawn late with all the rest. So the rider is drawn at
//! the place on the late platform that it has on the predicted one.

use std::collections::BTreeMap;

use tickwright_core::__net::Smoothing;
use tickwright_core::math::{DVec3, Transform};
use tickwright_core::{Entity, Simulation};

/// What carries a rider.
#[derive(Clone, Copy)]
pub struct Platform {
    pub entity: Entity,
    pub predicted: Transform,
}

#[derive(Default)]
struct Rider {
    platform: Option<Platform>,
    /// The platform that it was last drawn on, and how far from its predicted place.
    drawn_on: Option<Entity>,
    shift: DVec3,
    /// The jump that its last change of platform would have made, and the share that is left to fade.
    jump: DVec3,
    weight: f64,
}

#[derive(Default)]
pub struct Riders(BTreeMap<Entity, Rider>);

impl Riders {
    /// Takes the platforms of a new prediction, by rider.
    pub fn follow(&mut self, platforms: Vec<(Entity, Platform)>) {
        self.0.values_mut().for_each(|rider| rider.platform = None);
        for (entity, platform) in platforms {
            self.0.entry(entity).or_default().platform = Some(platform);
        }
    }

    pub fn fade(&mut self, share: f64) {
        self.0.values_mut().for_each(|rider| rider.weight -= share);
    }

    /// Tells a simulation where its riders are to be drawn, at its present step fraction.
    pub fn place(&mut self, sim: &mut Simulation) {
        Smoothing::of(sim).shifts.clear();
        self.0.retain(|entity, rider| {
            let platform = rider.platform.map(|platform| platform.entity);
            let shift = rider.platform.and_then(|platform| shift_onto(sim, *entity, &platform));
            let shift = shift.unwrap_or_default();
            if rider.drawn_on != platform {
                rider.drawn_on = platform;
                rider.jump = rider.shift - shift;
                rider.weight = 1.0;
            }
            let is_fading = rider.weight > 0.0;
            rider.shift = if is_fading { shift + rider.jump * rider.weight } else { shift };
            platform.is_some() || is_fading
        });
        let shifts = self.0.iter().map(|(entity, rider)| (*entity, rider.shift));
        Smoothing::of(sim).shifts.extend(shifts);
    }
}

fn shift_onto(sim: &Simulation, rider: Entity, platform: &Platform) -> Option<DVec3> {
    let place = sim.blended::<Transform>(rider)?.translation;
    let late = sim.blended::<Transform>(platform.entity)?;
    let ahead = Smoothing::ahead(sim, platform.entity, &platform.predicted);
    let turn = (late.rotation * ahead.rotation.inverse()).as_dquat().normalize();
    let shift = late.translation + turn * (place - ahead.translation) - place;
    shift.is_finite().then_some(shift)
}
