//! The structures' disks, by body. This is derived from the world, and patched as that changes.

use std::collections::BTreeMap;

use tickwright_core::math::{self, DVec3};
use tickwright_core::{Entity, Result, World};

use super::Placed;
use crate::{Address, Body, Galaxy, Structure};

#[derive(Clone, Default)]
pub struct Supports {
    pub ids: BTreeMap<String, Entity>,
    known: BTreeMap<Entity, (String, Address)>,
    bodies: BTreeMap<Address, Disks>,
}

#[derive(Clone, Default)]
struct Disks {
    disks: Vec<Disk>,
    /// The greatest of their distances from the centre.
    top: f64,
}

/// A cap of a sphere around the body's centre.
#[derive(Clone)]
struct Disk {
    entity: Entity,
    middle: DVec3,
    /// The square of how far a direction of length 1 can be from that.
    spread: f64,
    /// The same for the foot of its ramp.
    ramp_spread: f64,
    radius: f64,
    top: f64,
}

impl Disk {
    /// How far from the body's centre it or its ramp is, in a direction of length 1.
    fn radius_at(&self, direction: DVec3) -> Option<f64> {
        let spread = self.middle.distance_squared(direction);
        if spread > self.ramp_spread {
            return None;
        }
        if spread <= self.spread {
            return Some(self.top);
        }
        let beyond_the_edge = spread.sqrt() * self.top - self.radius;
        Some(self.top - beyond_the_edge * Structure::RAMP_SLOPE)
    }
}

impl Supports {
    /// Takes in the structures that have come, gone or changed. It says whether any body's highest has.
    pub fn update(
        &mut self,
        world: &World,
        galaxy: &Galaxy,
        changed: impl Iterator<Item = Entity>,
    ) -> Result<bool> {
        let (changed, mut tops): (Vec<_>, _) = (changed.collect(), BTreeMap::new());
        // All go before any comes, since after a rewind an id may be another entity's.
        for (id, body) in changed.iter().filter_map(|entity| self.known.remove(entity)) {
            self.ids.remove(&id);
            tops.entry(body).or_insert_with(|| {
                let own = self.bodies.entry(body).or_default();
                own.disks.retain(|disk| changed.binary_search(&disk.entity).is_err());
                std::mem::replace(
                    &mut own.top,
                    own.disks.iter().map(|disk| disk.top).fold(0.0, math::max),
                )
            });
        }
        for (entity, Placed(structure)) in
            changed.iter().filter_map(|entity| Some((*entity, world.get(*entity)?)))
        {
            let (middle, own) =
                (structure.site()?.up(), self.bodies.entry(structure.body).or_default());
            let top = galaxy.body(structure.body)?.terrain_radius(middle) + structure.height;
            tops.entry(structure.body).or_insert(own.top);
            let spread = |radius: f64| (radius / top) * (radius / top);
            own.disks.push(Disk {
                entity,
                middle,
                spread: spread(structure.radius),
                ramp_spread: spread(structure.radius + structure.ramp),
                radius: structure.radius,
                top,
            });
            own.top = math::max(own.top, top);
            self.ids.insert(structure.id.clone(), entity);
            self.known.insert(entity, (structure.id.clone(), structure.body));
        }
        let is_news = tops.iter().any(|(body, old)| self.bodies[body].top != *old);
        self.bodies.retain(|_, own| !own.disks.is_empty());
        Ok(is_news)
    }

    /// A body's highest support, above its datum.
    pub fn contact_height(&self, body: &Body) -> f64 {
        let top = self.bodies.get(&body.address()).map_or(0.0, |own| own.top);
        math::max(body.facts().relief, top - body.radius())
    }

    /// The highest disk or ramp in a direction of length 1, as a distance from the centre, or else 0.
    pub fn disk_radius(&self, body: &Body, direction: DVec3) -> f64 {
        let disks = self.bodies.get(&body.address()).map_or(&[][..], |own| &own.disks);
        disks.iter().filter_map(|disk| disk.radius_at(direction)).fold(0.0, math::max)
    }

    /// The higher of that and the terrain.
    pub fn radius(&self, body: &Body, direction: DVec3) -> f64 {
        math::max(body.terrain_radius(direction), self.disk_radius(body, direction))
    }

    /// How far a point in the frame that turns with a body is above its support.
    pub fn altitude(&self, body: &Body, point: DVec3) -> f64 {
        point.length() - self.radius(body, point.normalize_or(DVec3::Z))
    }
}
