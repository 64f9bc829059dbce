//! Which records a world has written to.
//!
//! It is a [`Cursor`](crate::Cursor) over every column that is replicated, with no types: a mirror of each
//! reads the store's own log of writes. So a read costs what was written since the last.

use super::{Key, Layout, Secrecy};
use crate::store::{ColumnId, Heed, Mirror, Mirrored, PAGE};
use crate::{Entity, World};

/// Follows the records of a world.
pub struct Writes {
    columns: Vec<Followed>,
    /// The identity of the world that was last read.
    world: u64,
}

struct Followed {
    column: ColumnId,
    place: u16,
    is_by_entity: bool,
    mirror: Mirror,
}

impl Writes {
    /// The first read gives every record.
    pub fn new(layout: &Layout) -> Self {
        let sent = (0..).zip(&layout.places).filter(|(_, place)| place.secrecy != Secrecy::Server);
        let columns = sent.map(|(index, place)| Followed {
            column: place.column,
            place: index,
            is_by_entity: place.kind.role.is_by_entity(),
            mirror: Mirror::default(),
        });
        Self { columns: columns.collect(), world: 0 }
    }

    /// Reports each record that has changed since the last read, once for each value in it that has.
    pub fn read(&mut self, world: &World, report: &mut dyn FnMut(Key)) {
        let is_same = std::mem::replace(&mut self.world, world.identity) == world.identity;
        for Followed { column, place, is_by_entity, mirror } in &mut self.columns {
            let shape = world.store.shape(*column);
            let values = &*world.store.values[column.index()];
            let mirrored = Mirrored { shape, values, is_same, heed: Heed::Differences };
            mirror.catch_up(Some(mirrored), &mut |difference| {
                if *is_by_entity {
                    report(Key::Entity(Entity(difference.number)));
                } else {
                    report(Key::Page(*place, (difference.number / PAGE as u64) as u32));
                }
            });
        }
    }
}
