//! Hiding the jump of an entity that starts or stops being predicted.
//!
//! What is predicted is drawn some ticks ahead of what is not, so an entity that goes from the one to the
//! other would jump by that much of its motion. The jump is treated as an error, and faded as a correction
//! is. It is kept by entity, since few have one and every entity that is drawn is asked about.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Blend, Correction};
use crate::{Entity, State, World};

/// In order of entity.
#[derive(Default)]
pub struct Handovers(Vec<Handover>);

struct Handover {
    entity: Entity,
    jump: Arc<Correction>,
    /// How much of the jump is still hidden, from 1 down to 0.
    weight: f64,
}

impl Handovers {
    pub fn add(&mut self, entities: &BTreeSet<Entity>, jump: Correction) {
        let jump = Arc::new(jump);
        for &entity in entities {
            let at = self.0.partition_point(|handover| handover.entity <= entity);
            self.0.insert(at, Handover { entity, jump: jump.clone(), weight: 1.0 });
        }
    }

    pub fn fade(&mut self, share: f64) {
        self.0.retain_mut(|handover| {
            handover.weight -= share;
            handover.weight > 0.0
        });
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Those that are being eased, in order from this one on. One may come twice.
    pub fn entities_from(&self, first: Entity) -> impl Iterator<Item = &Entity> {
        self.starting_at(first).iter().map(|handover| &handover.entity)
    }

    fn starting_at(&self, first: Entity) -> &[Handover] {
        &self.0[self.0.partition_point(|handover| handover.entity < first)..]
    }

    /// Adds what is left of an entity's jumps to a value of one of its components.
    pub fn add_to<T: State + Blend>(&self, world: &World, entity: Entity, mut value: T) -> T {
        for handover in self.starting_at(entity).iter().take_while(|own| own.entity == entity) {
            value = handover.jump.add_to(world, entity, value, handover.weight);
        }
        value
    }
}
