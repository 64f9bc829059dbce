//! What could move an entity soon, so that a network client that predicts it simulates those too.
//!
//! The solver takes on whatever a simulated body runs into. That is too late for what comes running at
//! it, and for a door, a lift or a crane that only the game's systems move. So this finds:
//!
//! - what is near the entity, and what is fast enough to get there from afar;
//! - what holds it up or pulls it, through any chain of awake bodies that touch or are joined.

use std::collections::BTreeSet;

use tickwright_core::{Entity, World};

use super::dim::index::{Activity, Bounds, FAST, Index, Mover, present_bounds};
use super::dim::survey::{Role, Survey};
use super::dim::{Character, Point, Velocity, placement};
use super::measure;
use super::reach::REACH;

/// All that could move an entity within so many seconds, and the sensors that it could come to.
pub fn within_reach(world: &mut World, entity: Entity, seconds: f64) -> Vec<Entity> {
    let Ok(survey) = Survey::of(world) else { return Vec::new() };
    let mut parts = placement::with_descendants(world, vec![entity]);
    parts.retain(|part| survey.is_physical(*part));
    if parts.is_empty() {
        return Vec::new();
    }
    let velocity = world.get::<Velocity>(entity).map(|velocity| velocity.linear);
    let wanted = Character::of(world, entity).map(|character| character.wanted_velocity());
    let speed = velocity.or(wanted).unwrap_or_default().length();
    let reach = f64::from(speed + FAST) * seconds;

    Index::with(&survey, measure, |index| {
        index.place_awake(&survey, measure);
        let mut search = Search { survey: &survey, index, met: BTreeSet::new() };
        search.follow_chains(parts.clone());
        for bounds in parts.iter().filter_map(|part| present_bounds(&survey, *part, measure)) {
            search.look_around(&bounds.loosened(reach), seconds);
        }
        search.met.iter().filter_map(|other| search.actor(*other)).collect()
    })
}

struct Search<'a> {
    survey: &'a Survey<'a>,
    index: &'a Index,
    /// The colliders and the ends of joints that have been found.
    met: BTreeSet<Entity>,
}

impl Search<'_> {
    /// Meets what some parts touch or are joined to, and goes on from each awake dynamic body among those.
    fn follow_chains(&mut self, mut parts: Vec<Entity>) {
        let mut followed = BTreeSet::new();
        while let Some(part) = parts.pop() {
            for other in self.linked_to(part) {
                self.met.insert(other);
                if let Some(entry) = self.index.entries.get(other)
                    && entry.mover == Mover::Solver
                    && entry.is_awake()
                    && let Some(body) = entry.body.filter(|body| followed.insert(*body))
                {
                    parts.extend(placement::members_of(self.survey.world, body));
                }
            }
        }
    }

    fn linked_to(&self, part: Entity) -> Vec<Entity> {
        let mut linked = match present_bounds(self.survey, part, measure) {
            Some(bounds) => self.unmet_within(&bounds.loosened(REACH)),
            None => Vec::new(),
        };
        linked.extend(self.index.entries.get(part).and_then(|entry| entry.joined));
        linked.extend(self.index.joints_to(part));
        linked
    }

    /// Meets what is in a box, or will be within so many seconds.
    fn look_around(&mut self, within: &Bounds, seconds: f64) {
        self.met.extend(self.unmet_within(within));
        for (collider, velocity) in self.index.fast_colliders() {
            let Some(bounds) = present_bounds(self.survey, collider, measure) else { continue };
            if bounds.swept(Point::from(velocity) * seconds).overlaps(within) {
                self.met.insert(collider);
            }
        }
    }

    fn unmet_within(&self, within: &Bounds) -> Vec<Entity> {
        let is_unmet = |other| !self.met.contains(&other);
        self.index.colliders_within(self.survey, measure, within, &is_unmet)
    }

    /// What has to be simulated for something that was met to act. Its ancestors come with that.
    fn actor(&self, met: Entity) -> Option<Entity> {
        let Some(entry) = self.index.entries.get(met) else { return Some(met) };
        // The game may be about to move a wall or a door that is at rest.
        if entry.role == Some(Role::Sensor) || entry.activity == Activity::Fixed {
            return Some(met);
        }
        // Only a blow moves a sleeping crate.
        let is_driven = matches!(entry.mover, Mover::Game | Mover::Character);
        entry.body.filter(|_| is_driven || entry.is_awake())
    }
}
