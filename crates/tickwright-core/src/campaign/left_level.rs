//! The levels that have been left.
//!
//! Each is kept as the bytes of a snapshot, which describe their own types. So it does not matter how
//! often the game has changed since: the level is migrated from its own version when it is found again.
//!
//! Its travellers are still in it. When it is found again, those who come back take their own places, and
//! only the others go. So its monitors, and its pairs with the travellers, see no more than has changed.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::level_paths::normalised;
use super::party::Party;
use super::travel::Progress;
use crate::error::error;
use crate::image::ColumnType;
use crate::rules::Leaving;
use crate::state::{Decoder, NodeId, SchemaBuilder, encode_bytes};
use crate::{Entity, Error, Field, Result, Seed, Simulation, Snapshot, State, TickRate, World};

const MAX_LEVELS: usize = 1024;
/// With the level that is played, this has to fit in what a client holds of a state.
const MAX_BYTES: usize = 512 << 20;

#[derive(State, Clone)]
#[state(name = "tickwright::campaign::LeftLevel")]
pub struct LeftLevel {
    name: String,
    /// See [`Progress::path`].
    path: Option<String>,
    tick_seconds: f64,
    seed: Seed,
    /// The numbers of the travellers in the snapshot.
    departed: Vec<u64>,
    snapshot: SharedBytes,
}

impl LeftLevel {
    /// Has a newly built simulation of the level become this.
    pub fn restore_into(&self, simulation: &mut Simulation) -> Result {
        let rate = TickRate::from_tick_seconds(self.tick_seconds);
        let restored = Snapshot::from_bytes(&self.snapshot.0)
            .and_then(|snapshot| simulation.restore_as(&snapshot, rate, self.seed.clone()));
        restored.map_err(|cause| {
            Error::new(cause.kind(), format_args!("in the state that it was left in, {cause}"))
        })
    }

    /// The travellers that are in the restored level, with any descendants that a migration has given them.
    pub fn departed(&self, world: &World) -> BTreeSet<Entity> {
        let mut departed = BTreeSet::new();
        let mut unvisited: Vec<_> = self.departed.iter().copied().map(Entity).collect();
        while let Some(entity) = unvisited.pop() {
            if world.contains(entity) && departed.insert(entity) {
                unvisited.extend(world.children(entity));
            }
        }
        departed
    }
}

/// The levels on their way from one world to the next.
pub struct LeftLevels(Vec<LeftLevel>);

impl LeftLevels {
    pub fn of(world: &World) -> Result<Self> {
        Ok(Self(world.paged_vec::<LeftLevel>()?.iter().cloned().collect()))
    }

    pub fn add(&mut self, simulation: &Simulation, party: &Party) -> Result {
        let world = simulation.world();
        let snapshot = Snapshot::of_edited(world, stays_with_the_level)?;
        self.0.push(LeftLevel {
            name: world.name().to_owned(),
            path: world.resource::<Progress>()?.path.clone(),
            tick_seconds: simulation.rate().tick_seconds(),
            seed: simulation.seed().clone(),
            departed: party.members().map(Entity::number).collect(),
            snapshot: SharedBytes(snapshot.to_bytes()?.into()),
        });
        Ok(())
    }

    /// Takes out the level of this name, if there is one. `path` is where it was loaded from.
    pub fn take(&mut self, name: &str, path: Option<&str>) -> Result<Option<LeftLevel>> {
        let Some(at) = self.0.iter().position(|level| level.name == name) else { return Ok(None) };
        if let Some((earlier, path)) = self.0[at].path.as_deref().zip(path)
            && normalised(earlier) != normalised(path)
        {
            return Err(error!(
                Argument,
                "the levels {earlier:?} and {path:?} are both named `{name}`; give each a name of its own"
            ));
        }
        Ok(Some(self.0.remove(at)))
    }

    pub fn store_in(self, world: &mut World) -> Result {
        check_limits(self.0.len(), self.0.iter().map(|level| level.snapshot.0.len()).sum())?;
        let mut kept = world.paged_vec_mut::<LeftLevel>()?;
        self.0.into_iter().for_each(|level| kept.push(level));
        Ok(())
    }
}

fn check_limits(levels: usize, bytes: usize) -> Result {
    let fix = "leave some with `Exit::for_good`";
    if levels > MAX_LEVELS {
        return Err(error!(Limit, "a campaign keeps at most {MAX_LEVELS} levels; {fix}"));
    }
    if bytes > MAX_BYTES {
        let most = MAX_BYTES >> 20;
        return Err(error!(Limit, "a campaign keeps at most {most} MiB of levels; {fix}"));
    }
    Ok(())
}

/// The other levels go on with the travellers, and the exit has been used. The last inputs would
/// stand in for missing ones on the way back, with buttons that were let go long ago.
fn stays_with_the_level(column: &ColumnType) -> bool {
    let name = &column.name;
    *name != LeftLevel::name()
        && *name != Leaving::name()
        && !name.starts_with("tickwright::Input<")
}

/// A list of bytes that a snapshot, or the next level, has without copying it.
#[derive(Clone)]
struct SharedBytes(Arc<[u8]>);

impl Field for SharedBytes {
    fn describe(schema: &mut SchemaBuilder) -> NodeId {
        Vec::<u8>::describe(schema)
    }
    fn encode(&self, out: &mut Vec<u8>) {
        encode_bytes(&self.0, out);
    }
    fn decode(input: &mut Decoder<'_>) -> Result<Self> {
        Ok(Self(input.bytes()?.into()))
    }
    fn same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Levels of this size are too much for a test to build.
    #[test]
    fn a_byte_over_the_limit_is_refused() {
        assert!(check_limits(1, MAX_BYTES).is_ok());
        let refusal = check_limits(1, MAX_BYTES + 1).unwrap_err();
        assert!(refusal.message().contains("at most 512 MiB"), "{refusal}");
    }
}
