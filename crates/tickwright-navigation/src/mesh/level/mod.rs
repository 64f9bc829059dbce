//! Following a level's fixed colliders and doors, and baking the tiles in which they change.

mod solid;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use tickwright_core::math::{DVec3, Transform};
use tickwright_core::{Changes, ChildOf, Entity, Error, ErrorKind, Pair, Result, World};
use tickwright_physics::{Body, Character, Collider, Sensor};

use self::solid::Source;
pub use self::solid::{Solid, Triangle, box_around};
use super::Door;
use super::bake::{self, Tile};
use super::settings::Settings;
use super::tiling::{Rect, TILE_CELLS, TileKey, from_above};
use crate::Agent;

const MOST_TILES: usize = 1 << 16;
/// How many times a solid may be in a tile, in all.
const MOST_SOLIDS_IN_TILES: u64 = 1 << 21;
/// How many replaced tiles are kept, so that a rollback over a change finds them ready.
const MOST_REPLACED: usize = 256;

#[derive(Default)]
pub struct Level {
    solids: BTreeMap<Entity, Arc<Solid>>,
    /// Every entity whose `Transform` matters: what may be a solid, its ancestors, and some that once were.
    watched: BTreeSet<Entity>,
    /// The solids that matter to each tile, in spawn order.
    solids_by_tile: BTreeMap<TileKey, BTreeSet<Entity>>,
    solids_in_tiles: u64,
    baked: BTreeMap<TileKey, Baked>,
    replaced: VecDeque<Baked>,
    bake_count: u64,
}

/// A tile, and what it was baked from.
struct Baked {
    solids: Vec<Arc<Solid>>,
    tile: Arc<Tile>,
}

impl Level {
    /// The entities whose solids may have changed.
    pub fn affected(&self, world: &World, changes: &Changes) -> BTreeSet<Entity> {
        let mut unvisited: Vec<_> = changes.changed::<Body>().collect();
        unvisited.extend(changes.changed::<Character>());
        unvisited.extend(changes.changed::<Agent>());
        unvisited.extend(changes.changed::<Door>());
        unvisited.extend(changes.changed::<Pair<ChildOf>>());
        // Both are in spawn order, so most of what moves is passed over with one comparison.
        let mut next_watched = self.watched.first();
        for entity in changes.changed::<Transform>() {
            if next_watched.is_some_and(|next| *next < entity) {
                next_watched = self.watched.range(entity..).next();
            }
            if next_watched == Some(&entity) {
                unvisited.push(entity);
            }
        }

        let mut affected = BTreeSet::new();
        while let Some(entity) = unvisited.pop() {
            if affected.insert(entity) {
                unvisited.extend(world.subjects::<ChildOf>(entity).map(|(child, _)| child));
            }
        }
        affected.extend(changes.changed::<Collider>());
        affected.extend(changes.changed::<Sensor>());
        affected
    }

    /// Reads these entities again, and bakes what differs. It says whether any tile did.
    pub fn catch_up(
        &mut self,
        world: &World,
        affected: BTreeSet<Entity>,
        settings: &Settings,
    ) -> Result<bool> {
        let mut stale = BTreeSet::new();
        let mut added = Vec::new();
        for entity in affected {
            let source = Source::of(world, entity, settings);
            if Source::may_be_one(world, entity) {
                self.watched.extend(world.lineage(entity));
            } else if !world.contains(entity) {
                self.watched.remove(&entity);
            }
            let old = self.solids.get(&entity);
            if old.zip(source.as_ref()).is_some_and(|(old, new)| old.source.is_same(new)) {
                continue;
            }
            self.remove(entity, &mut stale);
            if let Some(source) = source {
                added.push((entity, source));
            }
        }
        // All is removed before anything is added, so only the level as it now is can pass a limit.
        for (entity, source) in added {
            if let Some(solid) = Solid::new(source, settings)? {
                self.add(entity, solid, &mut stale, settings)?;
            }
        }
        for key in &stale {
            self.bake(*key, settings);
        }
        Ok(!stale.is_empty())
    }

    fn remove(&mut self, entity: Entity, stale: &mut BTreeSet<TileKey>) {
        let Some(solid) = self.solids.remove(&entity) else { return };
        self.solids_in_tiles -= solid.influence.tile_count();
        for key in solid.influence.tiles() {
            stale.insert(key);
            let solids = self.solids_by_tile.entry(key).or_default();
            solids.remove(&entity);
            if solids.is_empty() {
                self.solids_by_tile.remove(&key);
            }
        }
    }

    fn add(
        &mut self,
        entity: Entity,
        solid: Solid,
        stale: &mut BTreeSet<TileKey>,
        settings: &Settings,
    ) -> Result {
        let too_wide = || too_large(&format!("it covers more than {MOST_TILES} tiles"), settings);
        if solid.influence.tile_count() > MOST_TILES as u64 {
            return Err(too_wide());
        }
        self.solids_in_tiles += solid.influence.tile_count();
        if self.solids_in_tiles > MOST_SOLIDS_IN_TILES {
            let why = format!("its colliders cover over {MOST_SOLIDS_IN_TILES} tiles between them");
            return Err(too_large(&why, settings));
        }
        for key in solid.influence.tiles() {
            stale.insert(key);
            self.solids_by_tile.entry(key).or_default().insert(entity);
        }
        if self.solids_by_tile.len() > MOST_TILES {
            return Err(too_wide());
        }
        self.solids.insert(entity, Arc::new(solid));
        Ok(())
    }

    fn bake(&mut self, key: TileKey, settings: &Settings) {
        self.replaced.extend(self.baked.remove(&key));
        if let Some(entities) = self.solids_by_tile.get(&key) {
            let solids: Vec<_> = entities.iter().map(|own| self.solids[own].clone()).collect();
            let ready = self.replaced.iter().position(|old| old.is_from(key, &solids));
            let tile = match ready.and_then(|index| self.replaced.remove(index)) {
                Some(old) => old.tile,
                None => {
                    self.bake_count += 1;
                    Arc::new(bake::tile(key, &solids, settings))
                }
            };
            self.baked.insert(key, Baked { solids, tile });
        }
        if self.replaced.len() > MOST_REPLACED {
            self.replaced.pop_front();
        }
    }

    /// In the order of their keys.
    pub fn tiles(&self) -> Vec<Arc<Tile>> {
        self.baked.values().map(|baked| baked.tile.clone()).collect()
    }

    pub fn bake_count(&self) -> u64 {
        self.bake_count
    }

    /// Whether a place is in the box around any solid.
    pub fn surrounds(&self, place: DVec3) -> bool {
        self.solids_at(place).any(|solid| solid.surrounds(place))
    }

    /// Whether a place is inside any solid that is not a door.
    pub fn holds(&self, place: DVec3, settings: &Settings) -> bool {
        self.solids_at(place)
            .any(|solid| solid.surrounds(place) && solid.source.holds(place, settings))
    }

    /// Those of its tile.
    fn solids_at(&self, place: DVec3) -> impl Iterator<Item = &Arc<Solid>> {
        let cell = Rect::around(from_above(place), from_above(place)).min;
        self.baked.get(&TileKey::of(cell)).into_iter().flat_map(|baked| baked.solids.iter())
    }
}

impl Baked {
    fn is_from(&self, key: TileKey, solids: &[Arc<Solid>]) -> bool {
        self.tile.key == key
            && self.solids.len() == solids.len()
            && self.solids.iter().zip(solids).all(|(old, new)| old.source.is_same(&new.source))
    }
}

fn too_large(why: &str, settings: &Settings) -> Error {
    let side = f64::from(TILE_CELLS) * settings.cell_size;
    Error::new(
        ErrorKind::Argument,
        format_args!(
            "the level is too large for a navigation mesh: {why}, and a tile is {side} m wide; \
             give `MeshNavigation` `bounds`, or a larger `cell_size`"
        ),
    )
}
