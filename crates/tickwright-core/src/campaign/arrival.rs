//! Placing the travellers, and telling the game of them.

use std::collections::{BTreeMap, BTreeSet};

use super::Plan;
use super::party::Party;
use crate::error::error;
use crate::math::{Transform, Vec3};
use crate::{Entity, Error, Exit, Result, Tick, World};

/// What has come into a level, for [`Campaign::on_arrival`](crate::Campaign::on_arrival).
pub struct Arrival {
    previous_level: String,
    party: Party,
    entrances: Vec<Entity>,
    is_first_visit: bool,
    old_tick: Tick,
    new_tick: Tick,
}

impl Arrival {
    /// The name of the level that was left.
    pub fn previous_level(&self) -> &str {
        &self.previous_level
    }

    /// Every entity that has come, with descendants and all else that went along, in spawn order.
    pub fn travellers(&self) -> impl Iterator<Item = Entity> {
        self.party.members()
    }

    /// The entities that the exit named as its [entrance](Exit::at), in spawn order.
    pub fn entrances(&self) -> &[Entity] {
        &self.entrances
    }

    /// Whether the level is newly built, and not found again.
    pub fn is_first_visit(&self) -> bool {
        self.is_first_visit
    }

    /// What a tick's number from the level that was left is in this one: as long from now, or 0 if this
    /// level is not that old. A [`Timer`](crate::Timer) needs none of this.
    pub fn convert_tick(&self, number: u64) -> u64 {
        self.old_tick.number_for(number, self.new_tick)
    }

    /// `party` is as the next level knows it.
    pub(super) fn new(
        from: &World,
        to: &World,
        exit: &Exit,
        party: Party,
        is_first_visit: bool,
    ) -> Result<Self> {
        let entrances = match &exit.entrance {
            Some(name) => find_entrances(to, name, &party)?,
            None => Vec::new(),
        };
        Ok(Self {
            previous_level: from.name().to_owned(),
            party,
            entrances,
            is_first_visit,
            old_tick: from.tick(),
            new_tick: to.tick(),
        })
    }

    /// Places the travellers, and runs the game's hooks.
    pub(super) fn settle(&self, world: &mut World) -> Result {
        for (traveller, transform) in self.placements(world) {
            world.insert(traveller, transform)?;
        }
        for hook in &world.plugin_data::<Plan>().hooks {
            hook(world, self).map_err(|error| error.by("on_arrival"))?;
        }
        Ok(())
    }

    /// Leaders take the entrances in turn, and what one has brought along keeps its place beside it.
    fn placements(&self, world: &World) -> BTreeMap<Entity, Transform> {
        let spots = self.entrances.iter().filter_map(|entity| world.world_transform(*entity));
        let spots: Vec<_> = spots.collect();
        if spots.is_empty() {
            return BTreeMap::new();
        }
        let roots = self.roots(world);
        let leader_of = |entity: &Entity| {
            let leader = self.party.leaders[entity];
            if roots.contains_key(&leader) { leader } else { *entity }
        };

        let mut placed = BTreeMap::new();
        let leaders = roots.iter().filter(|(entity, _)| leader_of(entity) == **entity);
        for ((leader, own), spot) in leaders.zip(spots.iter().cycle()) {
            placed.insert(*leader, Transform { scale: own.scale, ..*spot });
        }
        for (entity, own) in &roots {
            let leader = leader_of(entity);
            if leader != *entity {
                let beside = own.relative_to(&unscaled(roots[&leader]));
                placed.insert(*entity, unscaled(placed[&leader]) * beside);
            }
        }
        placed
    }

    /// The travellers whose `Transform` is in the world. The rest go where their parents do.
    fn roots(&self, world: &World) -> BTreeMap<Entity, Transform> {
        let mut roots = BTreeMap::new();
        for traveller in self.travellers() {
            let mut ancestors = world.lineage(traveller).skip(1);
            if let Some(transform) = world.get::<Transform>(traveller)
                && ancestors.all(|ancestor| world.get::<Transform>(ancestor).is_none())
            {
                roots.insert(traveller, *transform);
            }
        }
        roots
    }
}

fn find_entrances(world: &World, name: &str, party: &Party) -> Result<Vec<Entity>> {
    let was_here = |entity: &Entity| !party.contains(*entity);
    let entrances: Vec<_> = match world.find(name).filter(was_here) {
        Some(entity) => vec![entity],
        None => world.tagged(name).filter(was_here).collect(),
    };
    if entrances.is_empty() {
        let mut known = BTreeSet::new();
        for entity in world.entities().filter(was_here) {
            known.extend(world.own_id(entity));
            known.extend(world.tags(entity).iter().map(String::as_str));
        }
        let unknown = Error::unknown_name("id or tag", name, known);
        return Err(error!(Missing, "the exit leads to {name:?}: {}", unknown.message()));
    }
    Ok(entrances)
}

fn unscaled(transform: Transform) -> Transform {
    Transform { scale: Vec3::ONE, ..transform }
}
