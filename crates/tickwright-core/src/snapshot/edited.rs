//! A snapshot of a world that is only borrowed.

use super::Snapshot;
use crate::error::Result;
use crate::image::{Column, ColumnType, Head, Image, OpenPage};
use crate::journal::Journal;
use crate::store::ColumnId;
use crate::world::World;

impl Snapshot {
    /// The world as it has been edited, with nothing pending, and with only the columns that `is_kept`
    /// passes. Unlike [`take`](Self::take) it shares no page, and so reads all of them.
    pub(crate) fn of_edited(world: &World, is_kept: fn(&ColumnType) -> bool) -> Result<Self> {
        let description = world.book.description();
        let mut columns = Vec::with_capacity(description.columns.len());
        for (kind, id) in &description.columns {
            let mut column = Column::empty(kind.clone());
            if is_kept(kind) {
                encode_values(world, *id, &mut column);
            }
            columns.push(column);
        }
        let head = Head {
            name: world.name.clone(),
            tick: world.tick.number,
            counter: world.counter,
            catalog: description.catalog.clone(),
        };
        let blobs = world.opaques.iter().map(|opaque| opaque.to_blob()).collect();
        Self::checked(Image { head, columns }, Journal::default(), blobs, false)
    }
}

fn encode_values(world: &World, id: ColumnId, column: &mut Column) {
    let shape = world.store.shape(id);
    let values = &world.store.values[id.index()];
    let numbers: Vec<u64> = if column.kind.role.is_by_entity() {
        shape.numbers().collect()
    } else {
        (0..values.len() as u64).collect()
    };
    let mut page = OpenPage::new();
    let mut bytes = Vec::new();
    for number in numbers {
        bytes.clear();
        values.encode(shape, number, &mut bytes);
        page.add(column, number, &bytes);
    }
    page.close(column);
}
