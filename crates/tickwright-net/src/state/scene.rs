//! What all clients' updates are made from, and how that looks to one of them.

use std::sync::Arc;

use tickwright_core::__net::{Key, Layout, PageKind, Queued, Record, Secrecy};
use tickwright_core::{Entity, Result, Seat, Simulation, World, math};

use super::despawns::Despawns;
use super::index::Index;
use super::places::{Inherited, Pose};
use super::records::Records;
use super::sight::Viewpoint;
use crate::sharing::Policy;

pub struct Scene {
    pub policy: Arc<Policy>,
    pub index: Index,
    pub despawns: Despawns,
    pub records: Records,
    /// In order: the keys of all that is not an entity.
    pub pages: Vec<Key>,
    /// The last record from the game's own codec.
    coded: Record,
    has_owner_only: bool,
}

impl Scene {
    pub fn new(policy: Arc<Policy>, layout: Layout, simulation: &mut Simulation) -> Self {
        Self {
            index: Index::new(policy.clone(), &simulation.rules()),
            despawns: Despawns::watch(policy.clone(), simulation),
            pages: Vec::new(),
            coded: Record::default(),
            has_owner_only: layout.has_owner_only(),
            records: Records::new(layout),
            policy,
        }
    }

    /// Gets ready for the clients in these seats to look at the world.
    pub fn catch_up(&mut self, world: &World, seats: impl Iterator<Item = Seat>) {
        let mut poses = Inherited::new(Pose::default());
        self.index.catch_up(world, &mut poses);
        self.despawns.catch_up(&self.policy, world, seats, &mut self.index, &mut poses);
        self.records.next_turn();
        self.pages = match self.policy.codec {
            Some(_) => vec![Key::Page(0, 0)],
            None => self.records.layout().pages(world).collect(),
        };
    }
}

/// The scene, for one client.
pub struct Stage<'a> {
    pub world: &'a World,
    pub scene: &'a mut Scene,
    pub viewpoint: Viewpoint<'a>,
}

impl Stage<'_> {
    pub fn owns(&self, entity: Entity) -> bool {
        self.viewpoint.owns(self.scene.index.owner(entity))
    }

    /// Whether it is sent the record that is for an entity's owner.
    pub fn has_more_of(&self, key: Key) -> bool {
        self.scene.has_owner_only && matches!(key, Key::Entity(entity) if self.owns(entity))
    }

    pub fn record(&mut self, visible: &[Entity], key: Key) -> Result<&Record> {
        if let Some(codec) = &self.scene.policy.codec {
            self.scene.coded.set(&codec.encode(self.world, self.viewpoint.seats, visible)?);
            return Ok(&self.scene.coded);
        }
        let is_owner = self.has_more_of(key);
        Ok(self.scene.records.get(self.world, key, is_owner, visible))
    }

    /// It is infinite for what cannot wait. An update says that the client's commands and inputs have
    /// run, so it has to have all that the client predicts from.
    pub fn importance(&self, key: Key) -> f64 {
        const OF_OWNED: f64 = 16.0;
        const MOST: f64 = 256.0;
        let (policy, seats) = (&self.scene.policy, self.viewpoint.seats);
        let entity = match key {
            Key::Entity(entity) => entity,
            Key::Page(..) if policy.codec.is_some() => return 1.0,
            Key::Page(place, _) => {
                return match self.scene.records.layout().page_kind(place) {
                    PageKind::Builtin => f64::INFINITY,
                    PageKind::Resource => MOST,
                    PageKind::Items => 1.0,
                };
            }
        };
        let importance = match policy.importance {
            _ if policy.predicts(self.world, seats, entity) => return f64::INFINITY,
            _ if self.owns(entity) => OF_OWNED,
            Some(rule) if !seats.is_empty() => {
                seats.iter().map(|seat| rule(self.world, *seat, entity)).fold(0.0, math::max)
            }
            _ => 1.0,
        };
        // With a bound on both sides, whatever waits comes first in the end.
        importance.clamp(1.0 / 16.0, MOST)
    }

    /// Whether the rules mean an event for it, wherever that happened.
    pub fn is_addressed(&self, event: &Queued, owns: impl Fn(Entity) -> bool) -> bool {
        let is_for_them = match self.scene.records.layout().secrecy_of(event) {
            Secrecy::Public => true,
            Secrecy::Owner => [event.sender, event.target].into_iter().flatten().any(owns),
            Secrecy::Server => false,
        };
        let audiences = &self.scene.policy.audiences;
        let hears = |seat| audiences.iter().all(|hears| hears(self.world, seat, event));
        is_for_them && (hears(None) || self.viewpoint.seats.iter().any(|seat| hears(Some(*seat))))
    }

    pub fn hides_entities(&self) -> bool {
        let policy = &self.scene.policy;
        !self.viewpoint.sees_all && (policy.distance.is_some() || !policy.filters.is_empty())
    }
}
