//! Finding a type's column in a few instructions, since every spawn and insert does.

use std::any::TypeId;
use std::hash::{BuildHasher, BuildHasherDefault};

use crate::store::ColumnId;
use crate::type_map::{TypeMap, Unhashed};

/// Enough that few of a large game's types share one.
const SLOTS: usize = 4096;

/// A map behind a table in which each type's slot is known while compiling.
#[derive(Clone)]
pub struct TypeTable {
    /// The first type to have claimed each slot.
    direct: Box<[(TypeId, ColumnId); SLOTS]>,
    all: TypeMap<ColumnId>,
}

impl Default for TypeTable {
    fn default() -> Self {
        let vacant = vec![(TypeId::of::<Self>(), ColumnId(0)); SLOTS];
        Self { direct: vacant.try_into().expect("it has that length"), all: TypeMap::default() }
    }
}

impl TypeTable {
    #[inline(always)]
    pub fn get<K: 'static>(&self) -> Option<ColumnId> {
        match self.direct[slot::<K>()] {
            (id, column) if id == TypeId::of::<K>() => Some(column),
            _ => self.get_slowly(TypeId::of::<K>()),
        }
    }

    #[cold]
    fn get_slowly(&self, id: TypeId) -> Option<ColumnId> {
        self.get_by_id(id)
    }

    pub fn get_by_id(&self, id: TypeId) -> Option<ColumnId> {
        self.all.get(&id).copied()
    }

    pub fn insert<K: 'static>(&mut self, column: ColumnId) {
        self.all.insert(TypeId::of::<K>(), column);
        if self.direct[slot::<K>()].0 == TypeId::of::<Self>() {
            self.direct[slot::<K>()] = (TypeId::of::<K>(), column);
        }
    }
}

#[inline(always)]
fn slot<K: 'static>() -> usize {
    BuildHasherDefault::<Unhashed>::new().hash_one(TypeId::of::<K>()) as usize % SLOTS
}
