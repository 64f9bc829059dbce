//! The server's records. Each is made when some client first needs it, and shared by all.

use tickwright_core::__net::{Header, Key, Layout, Record};
use tickwright_core::{Entity, World};

use super::Lookup;

/// A record is kept, and kept up to date, for so many turns after it was last asked for.
const KEPT_TURNS: u64 = 32;

pub struct Records {
    /// By the key that [`Layout::group`] gives, and whether for the entities' owners.
    groups: Lookup<(Key, bool), Group>,
    maker: Maker,
    turn: u64,
    /// The last that was made for one client alone.
    private: Record,
}

/// Records that lie together in the world. They are read again together, and so in one pass over
/// that memory, where clients ask for them in no order.
#[derive(Default)]
struct Group {
    /// For each slot, one more than its place in `known`, or 0.
    places: Vec<u16>,
    known: Vec<Known>,
    /// The turn in which it was last asked for, and its stamp then.
    turn: u64,
    stamp: Option<u64>,
}

struct Known {
    key: Key,
    record: Record,
    /// The objects of its pairs. Whoever cannot see them all needs a record of their own.
    objects: Vec<Entity>,
    turn: u64,
}

struct Maker {
    layout: Layout,
    /// How many times each entity that someone sees has teleported.
    jumps: Lookup<Key, u32>,
    bytes: Vec<u8>,
}

impl Records {
    pub fn new(layout: Layout) -> Self {
        let maker = Maker { layout, jumps: Lookup::default(), bytes: Vec::new() };
        Self { groups: Lookup::default(), maker, turn: 0, private: Record::default() }
    }

    pub fn layout(&self) -> &Layout {
        &self.maker.layout
    }

    pub fn note_teleports(&mut self, entities: &[Entity]) {
        for key in entities.iter().map(|entity| Key::Entity(*entity)) {
            let (group, slot) = Layout::group(key);
            for is_owner in [false, true] {
                let group = self.groups.get_mut(&(group, is_owner));
                let Some(group) = group.filter(|own| own.place(slot).is_some()) else { continue };
                group.stamp = None;
                let jumps = self.maker.jumps.entry(key).or_default();
                *jumps = jumps.wrapping_add(1);
            }
        }
    }

    /// Says that the world may have changed. Now and then it drops what nobody has asked for.
    pub fn next_turn(&mut self) {
        self.turn += 1;
        if self.turn.is_multiple_of(KEPT_TURNS) {
            let Self { groups, maker, turn, .. } = self;
            groups.retain(|_, group| group.keep_since(*turn - KEPT_TURNS));
            maker.jumps.retain(|key, _| {
                [false, true].iter().any(|own| find(groups, *key, *own).is_some())
            });
        }
    }

    /// Gets ready for these to be asked for.
    pub fn warm(&self, keys: impl Iterator<Item = (Key, bool)>) {
        for known in keys.filter_map(|(key, is_owner)| find(&self.groups, key, is_owner)) {
            super::warm(known);
        }
    }

    /// A record, for a client that sees these entities.
    pub fn get(&mut self, world: &World, key: Key, is_owner: bool, visible: &[Entity]) -> &Record {
        let (Self { groups, maker, turn, private }, (group, slot)) = (self, Layout::group(key));
        let group = groups.entry((group, is_owner)).or_default();
        if std::mem::replace(&mut group.turn, *turn) != *turn {
            let stamp = maker.layout.stamp(world, key);
            if group.stamp.replace(stamp) != Some(stamp) {
                group.known.iter_mut().for_each(|known| known.read(maker, world, is_owner));
            }
        }
        let place = group.place(slot).unwrap_or_else(|| {
            let mut known = Known { key, record: Record::default(), objects: Vec::new(), turn: 0 };
            known.read(maker, world, is_owner);
            group.add(known)
        });
        let known = &mut group.known[place];
        known.turn = *turn;

        let mut sees = |object: Entity| visible.binary_search(&object).is_ok();
        if known.objects.iter().copied().all(&mut sees) {
            return &known.record;
        }
        private.set(maker.read(world, key, is_owner, &mut sees));
        private
    }
}

fn find(groups: &Lookup<(Key, bool), Group>, key: Key, is_owner: bool) -> Option<&Known> {
    let (group, slot) = Layout::group(key);
    let group = groups.get(&(group, is_owner))?;
    group.known.get(group.place(slot)?)
}

impl Group {
    fn place(&self, slot: usize) -> Option<usize> {
        usize::from(*self.places.get(slot)?).checked_sub(1)
    }

    /// Gives its place.
    fn add(&mut self, known: Known) -> usize {
        let (_, slot) = Layout::group(known.key);
        self.known.push(known);
        self.places.resize(self.places.len().max(slot + 1), 0);
        self.places[slot] = self.known.len() as u16;
        self.known.len() - 1
    }

    /// Drops those that have not been asked for after a turn, and says whether any is left.
    fn keep_since(&mut self, turn: u64) -> bool {
        self.known.retain(|known| known.turn > turn);
        self.places.fill(0);
        for (place, known) in (1..).zip(&self.known) {
            self.places[Layout::group(known.key).1] = place;
        }
        !self.known.is_empty()
    }
}

impl Known {
    fn read(&mut self, maker: &mut Maker, world: &World, is_owner: bool) {
        self.objects.clear();
        let mut note = |object| {
            self.objects.push(object);
            true
        };
        self.record.set(maker.read(world, self.key, is_owner, &mut note));
    }
}

impl Maker {
    fn read(
        &mut self,
        world: &World,
        key: Key,
        is_owner: bool,
        sees: &mut dyn FnMut(Entity) -> bool,
    ) -> &[u8] {
        let jumps = self.jumps.get(&key).copied().unwrap_or(0);
        self.layout.read(world, key, Header { is_owner, jumps }, sees, &mut self.bytes);
        &self.bytes
    }
}
