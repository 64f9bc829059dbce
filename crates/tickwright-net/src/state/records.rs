//! The server's records. Each is made when some client first needs it, and shared by all.

use tickwright_core::__net::{Key, Layout, Record};
use tickwright_core::{Entity, World};

use super::{Lookup, warm};

pub struct Records {
    pub layout: Layout,
    /// By key, and whether for the entity's owner.
    known: Lookup<(Key, bool), Known>,
    /// Those that have been asked for since the world last changed, by group.
    stamps: Lookup<Key, u64>,
    /// How many times each entity that someone sees has teleported.
    jumps: Lookup<Key, u32>,
    turn: u64,
    bytes: Vec<u8>,
}

struct Known {
    record: Record,
    /// The objects of its pairs. Whoever cannot see them all needs a record of their own.
    objects: Vec<Entity>,
    stamp: Option<u64>,
    turn: u64,
}

impl Records {
    pub fn new(layout: Layout) -> Self {
        Self {
            layout,
            known: Lookup::default(),
            stamps: Lookup::default(),
            jumps: Lookup::default(),
            turn: 0,
            bytes: Vec::new(),
        }
    }

    pub fn note_teleports(&mut self, entities: &[Entity]) {
        for key in entities.iter().map(|entity| Key::Entity(*entity)) {
            for is_owner in [false, true] {
                let Some(known) = self.known.get_mut(&(key, is_owner)) else { continue };
                known.stamp = None;
                self.jumps
                    .entry(key)
                    .and_modify(|jumps| *jumps = jumps.wrapping_add(1))
                    .or_insert(1);
            }
        }
    }

    /// Says that the world may have changed. Now and then it drops what nobody has asked for.
    pub fn next_turn(&mut self) {
        const KEPT_TURNS: u64 = 32;
        self.turn += 1;
        self.stamps.clear();
        if self.turn.is_multiple_of(KEPT_TURNS) {
            self.known.retain(|_, known| known.turn + KEPT_TURNS > self.turn);
            self.jumps.retain(|key, _| {
                [false, true].iter().any(|own| self.known.contains_key(&(*key, *own)))
            });
        }
    }

    /// Gets ready for these to be asked for.
    pub fn warm(&self, keys: impl Iterator<Item = (Key, bool)>) {
        keys.filter_map(|key| self.known.get(&key)).for_each(|known| warm(&known.record));
    }

    /// A record, for a client that sees these entities.
    pub fn get(&mut self, world: &World, key: Key, is_owner: bool, visible: &[Entity]) -> Record {
        let Self { layout, known, stamps, jumps, turn, bytes } = self;
        let reader = || (is_owner, jumps.get(&key).copied().unwrap_or(0));
        let known = known.entry((key, is_owner)).or_insert_with(|| Known {
            record: Record::default(),
            objects: Vec::new(),
            stamp: None,
            turn: 0,
        });
        if known.turn != *turn {
            known.turn = *turn;
            let stamp =
                *stamps.entry(Layout::group(key)).or_insert_with(|| layout.stamp(world, key));
            if known.stamp.replace(stamp) != Some(stamp) {
                known.objects.clear();
                let mut note = |object| {
                    known.objects.push(object);
                    true
                };
                layout.read(world, key, reader(), &mut note, bytes);
                if *known.record != **bytes {
                    known.record = bytes[..].into();
                }
            }
        }
        let mut sees = |object: Entity| visible.binary_search(&object).is_ok();
        if known.objects.iter().copied().all(&mut sees) {
            return known.record.clone();
        }
        layout.read(world, key, reader(), &mut sees, bytes);
        bytes[..].into()
    }
}
