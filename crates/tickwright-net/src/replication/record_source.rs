//! Encoding the world's records as the server sends them: with each entity's count of teleports, and with
//! made-up origins if the rules ask for those.

use tickwright_core::__replication::{Header, Key, Layout, ORIGIN_BYTES};
use tickwright_core::{Entity, Field, Origin, Simulation, World};

use super::Lookup;
use super::precision::SendTime;

pub struct RecordSource {
    layout: Layout,
    time: SendTime,
    /// How many times each entity that someone sees has teleported. A client does not blend across a
    /// change in that count.
    teleports: Lookup<Key, u32>,
    /// What made-up origins count from, if the rules have them. It differs from level to level.
    first_origin: Option<u64>,
}

impl RecordSource {
    pub fn new(layout: Layout, simulation: &Simulation, makes_up_origins: bool) -> Self {
        let of_the_level = Origin::key(&simulation.name().to_owned());
        let first_origin = u64::from_bytes(&of_the_level.to_bytes()).ok();
        Self {
            layout,
            time: SendTime::default(),
            teleports: Lookup::default(),
            first_origin: first_origin.filter(|_| makes_up_origins),
        }
    }

    #[inline]
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    #[inline]
    pub fn time(&self) -> &SendTime {
        &self.time
    }

    /// Says that the server is sending again.
    pub fn catch_up(&mut self, world: &World) {
        self.time.advance_to(world.tick());
    }

    pub fn count_teleport(&mut self, key: Key) {
        let count = self.teleports.entry(key).or_default();
        *count = count.wrapping_add(1);
    }

    pub fn retain_teleports(&mut self, is_kept: impl Fn(Key) -> bool) {
        self.teleports.retain(|key, _| is_kept(*key));
    }

    /// Replaces `record` by a key's, with only the pairs whose objects `sees` passes.
    pub fn encode(
        &self,
        world: &World,
        key: Key,
        is_owner: bool,
        sees: &mut dyn FnMut(Entity) -> bool,
        record: &mut Vec<u8>,
    ) {
        let jumps = self.teleports.get(&key).copied().unwrap_or(0);
        self.layout.read(world, key, Header { is_owner, jumps }, sees, record);
        if let Key::Entity(entity) = key
            && let Some(made_up) = self.made_up_origin_bytes(entity)
            && let Some(origin) = record.get_mut(ORIGIN_BYTES)
        {
            origin.copy_from_slice(&made_up);
        }
    }

    /// The origin that clients are told an entity has, if it exists.
    pub fn sent_origin(&self, world: &World, entity: Entity) -> Option<Origin> {
        let origin = world.origin(entity)?;
        match self.made_up_origin_bytes(entity) {
            Some(made_up) => Origin::from_bytes(&made_up).ok(),
            None => Some(origin),
        }
    }

    fn made_up_origin_bytes(&self, entity: Entity) -> Option<[u8; 8]> {
        Some(self.first_origin?.wrapping_add(entity.number()).to_le_bytes())
    }

    /// The made-up origin of an event, by its position among those of its tick that a client hears.
    pub fn event_origin(&self, tick: u64, position: usize) -> Option<Origin> {
        const POSITION_BITS: u32 = 24;
        // The complement keeps them apart from the entities'.
        let number = !(tick << POSITION_BITS) ^ position as u64;
        Origin::from_bytes(&self.first_origin?.wrapping_add(number).to_le_bytes()).ok()
    }
}
