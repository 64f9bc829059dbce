//! Which entities a client may see.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tickwright_core::__places::{has_locators, located};
use tickwright_core::math::{self, DVec3, I64Vec3, Transform};
use tickwright_core::{Cursor, Entity, Seat, World};

use super::{Lookup, warm};
use crate::sharing::{Policy, Source};

/// What is in view stays so up to this many times as far away.
const HYSTERESIS: f64 = 1.1;

/// Who is looking.
#[derive(Clone, Copy)]
pub struct Viewpoint<'a> {
    pub seats: &'a [Seat],
    /// A spectator from whom no entity is hidden.
    pub sees_all: bool,
}

impl Viewpoint<'_> {
    pub fn owns(self, owner: Option<Seat>) -> bool {
        owner.is_some_and(|owner| self.seats.contains(&owner))
    }
}

struct Blip {
    entity: Entity,
    place: DVec3,
    owner: Option<Seat>,
}

#[derive(Clone, Copy)]
struct Entry {
    owner: Option<Seat>,
    /// Its cell, and its index in that.
    spot: Option<(I64Vec3, usize)>,
}

/// Where each entity is, and whose. It is patched from what changed, once for all clients.
pub struct Index {
    policy: Arc<Policy>,
    places: Vec<Source<DVec3>>,
    cursor: Cursor,
    entries: Lookup<Entity, Entry>,
    /// Cubes as wide as anything can see.
    cells: Lookup<I64Vec3, Vec<Blip>>,
    /// The corners of a box around every cell that has been used, so that a flat world is searched flat.
    bounds: [I64Vec3; 2],
    /// What has no place, and so is seen from anywhere.
    everywhere: BTreeSet<Entity>,
    owned: BTreeMap<Seat, BTreeSet<Entity>>,
    /// Those of the entities that have just been despawned, whose last events are yet to be sent.
    last_owners: BTreeMap<Entity, Seat>,
}

impl Index {
    pub fn new(policy: Arc<Policy>) -> Self {
        let transform = Source::new(|transform: &Transform| transform.translation);
        let places: Vec<_> = policy
            .places
            .iter()
            .cloned()
            .chain([transform])
            .filter(|_| policy.distance.is_some())
            .collect();
        let follows =
            places.iter().map(|own| own.follow).chain(policy.owners.iter().map(|own| own.follow));
        let cursor = follows.fold(Cursor::new(), |cursor, follow| follow(cursor));
        Self {
            policy,
            places,
            cursor,
            entries: Lookup::default(),
            cells: Lookup::default(),
            bounds: [I64Vec3::MAX, I64Vec3::MIN],
            everywhere: BTreeSet::new(),
            owned: BTreeMap::new(),
            last_owners: BTreeMap::new(),
        }
    }

    pub fn owner(&self, entity: Entity) -> Option<Seat> {
        self.entries
            .get(&entity)
            .map_or_else(|| self.last_owners.get(&entity).copied(), |own| own.owner)
    }

    /// The cell of something that one of these seats owns.
    pub fn whereabouts(&self, seats: &[Seat]) -> Option<[i64; 3]> {
        let owned = self.owned.get(seats.first()?)?.first()?;
        self.entries[owned].spot.map(|(cell, _)| cell.to_array())
    }

    pub fn catch_up(&mut self, world: &World) {
        let changes = self.cursor.read(world);
        let mut changed: Vec<_> = changes.despawned().iter().map(|(entity, _)| *entity).collect();
        let owner = |entity: &Entity| Some((*entity, self.entries.get(entity)?.owner?));
        self.last_owners = changed.iter().filter_map(owner).collect();
        changed.extend(changes.spawned());
        let lists = self
            .places
            .iter()
            .map(|own| own.changed)
            .chain(self.policy.owners.iter().map(|own| own.changed));
        lists.for_each(|list| list(changes, &mut changed));
        if self.policy.distance.is_some() && has_locators(world) {
            changed.extend(world.entities());
        }
        for batch in changed.chunks(64) {
            batch.iter().filter_map(|entity| self.entries.get(entity)).for_each(warm);
            batch.iter().for_each(|entity| self.refresh(world, *entity));
        }
    }

    fn cell(&self, place: DVec3) -> I64Vec3 {
        (place / (self.policy.distance.unwrap_or(1.0) * HYSTERESIS)).floor().as_i64vec3()
    }

    fn refresh(&mut self, world: &World, entity: Entity) {
        let owner = Source::read(&self.policy.owners, world, entity);
        let place = self.policy.distance.and_then(|_| located(world, entity, 1.0));
        let place = place.or_else(|| Source::read(&self.places, world, entity));
        if let (Some(&Entry { owner: old, spot: Some((cell, at)) }), Some(place)) =
            (self.entries.get(&entity), place)
            && (old, cell) == (owner, self.cell(place))
        {
            self.cells.get_mut(&cell).expect("an entry's cell is there")[at].place = place;
            return;
        }
        self.remove(entity);
        if !world.contains(entity) {
            return;
        }
        let spot = place.map(|place| {
            let cell = self.cell(place);
            self.bounds = [self.bounds[0].min(cell), self.bounds[1].max(cell)];
            let blips = self.cells.entry(cell).or_default();
            blips.push(Blip { entity, place, owner });
            (cell, blips.len() - 1)
        });
        if spot.is_none() {
            self.everywhere.insert(entity);
        }
        if let Some(owner) = owner {
            self.owned.entry(owner).or_default().insert(entity);
        }
        self.entries.insert(entity, Entry { owner, spot });
    }

    fn remove(&mut self, entity: Entity) {
        let Some(Entry { owner, spot }) = self.entries.remove(&entity) else { return };
        if let Some(owned) = owner.and_then(|owner| self.owned.get_mut(&owner)) {
            owned.remove(&entity);
        }
        let Some((cell, at)) = spot else {
            self.everywhere.remove(&entity);
            return;
        };
        let blips = self.cells.get_mut(&cell).expect("an entry's cell is there");
        blips.swap_remove(at);
        if let Some(moved) = blips.get(at).and_then(|moved| self.entries.get_mut(&moved.entity)) {
            moved.spot = Some((cell, at));
        }
        if blips.is_empty() {
            self.cells.remove(&cell);
        }
    }

    /// All that is visible, in order, to one who saw `before`.
    pub fn visible(
        &self,
        world: &World,
        viewpoint: Viewpoint<'_>,
        before: &[Entity],
    ) -> Vec<Entity> {
        if viewpoint.sees_all {
            return world.entities().collect();
        }
        before.iter().step_by(16).for_each(warm);
        let owned =
            viewpoint.seats.iter().filter_map(|seat| self.owned.get(seat)).flatten().copied();
        let mut visible = Vec::with_capacity(before.len() + 8);
        visible.extend(&self.everywhere);
        self.add_near(world, viewpoint, owned.clone(), before, &mut visible);
        if !self.policy.filters.is_empty() {
            let passes = |seat: &Seat, entity| {
                self.policy.filters.iter().all(|filter| filter(world, *seat, entity))
            };
            visible.retain(|entity| viewpoint.seats.iter().any(|seat| passes(seat, *entity)));
        }
        visible.extend(owned);
        visible.sort_unstable();
        visible.dedup();
        visible
    }

    fn add_near(
        &self,
        world: &World,
        viewpoint: Viewpoint<'_>,
        owned: impl Iterator<Item = Entity>,
        before: &[Entity],
        visible: &mut Vec<Entity>,
    ) {
        let Some(distance) = self.policy.distance else { return };
        // Each cell, with each eye that reaches into it.
        let mut watched = Vec::new();
        for eye in owned {
            let Some((cell, at)) = self.entries[&eye].spot else { continue };
            let place = self.cells[&cell][at].place;
            let sight = self.policy.sight.map_or(distance, |sight| sight(world, eye));
            if !(sight > 0.0 && place.is_finite()) {
                continue;
            }
            let sight = math::min(sight, distance);
            let low = self
                .cell(place - sight * HYSTERESIS)
                .max(self.bounds[0])
                .max(cell.saturating_sub(I64Vec3::ONE));
            let high = self
                .cell(place + sight * HYSTERESIS)
                .min(self.bounds[1])
                .min(cell.saturating_add(I64Vec3::ONE));
            for (x, y) in (low.x..=high.x).flat_map(|x| (low.y..=high.y).map(move |y| (x, y))) {
                watched.extend((low.z..=high.z).map(|z| ([x, y, z], place, sight * sight)));
            }
        }
        watched.sort_unstable_by_key(|(cell, ..)| *cell);
        for eyes in watched.chunk_by(|a, b| a.0 == b.0) {
            let blips = self.cells.get(&eyes[0].0.into()).into_iter().flatten();
            for Blip { entity, place, .. } in blips.filter(|blip| !viewpoint.owns(blip.owner)) {
                let within = |slack: f64| {
                    eyes.iter().any(|(_, eye, sight)| eye.distance_squared(*place) <= sight * slack)
                };
                if within(HYSTERESIS * HYSTERESIS)
                    && (within(1.0) || before.binary_search(entity).is_ok())
                {
                    visible.push(*entity);
                }
            }
        }
    }
}
