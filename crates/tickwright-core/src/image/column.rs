//! A column as canonical bytes, taken apart and put together by its schema.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::catalog::ColumnType;
use crate::entity::Entity;
use crate::journal::ColumnPatch;
use crate::state::{Decoder, Field, Schema};
use crate::store::{EncodedPage, Mask};

pub const CHECKED: &str = "a snapshot's bytes are checked when it is made";

/// New values by number, with `None` for one that goes.
pub type Edits = BTreeMap<u64, Option<Vec<u8>>>;

#[derive(Clone)]
pub struct Column {
    pub kind: Arc<ColumnType>,
    /// In order of run.
    pub pages: Vec<EncodedPage>,
}

impl Column {
    pub fn empty(kind: Arc<ColumnType>) -> Self {
        Self { kind, pages: Vec::new() }
    }

    /// Adds values whose numbers are in order, and in runs after those that it has.
    pub fn extend(&mut self, cells: impl Iterator<Item = (u64, impl AsRef<[u8]>)>) {
        let mut page = OpenPage::new();
        for (number, value) in cells {
            page.add(self, number, value.as_ref());
        }
        page.close(self);
    }

    pub fn edit(&mut self, edits: &Edits) {
        self.edit_in_order(edits.iter().map(|(number, value)| (*number, value.as_deref())));
    }

    /// It costs as much as the pages that are edited.
    pub fn edit_in_order<'a>(&mut self, edits: impl Iterator<Item = (u64, Option<&'a [u8]>)>) {
        let span = self.kind.span();
        let old = std::mem::replace(self, Self::empty(self.kind.clone()));
        let mut pages = old.pages.iter().peekable();
        let mut edits = edits.peekable();
        while let Some(run) = edits.peek().map(|(number, _)| *number / span) {
            self.pages.extend(std::iter::from_fn(|| pages.next_if(|page| page.run < run)).cloned());
            let page = pages.next_if(|page| page.run == run);
            let mut cells: BTreeMap<_, _> =
                page.into_iter().flat_map(|page| old.cells_of(page)).collect();
            while let Some((number, value)) = edits.next_if(|(number, _)| *number / span == run) {
                match value {
                    Some(value) => cells.insert(number, value),
                    None => cells.remove(&number),
                };
            }
            self.extend(cells.into_iter());
        }
        self.pages.extend(pages.cloned());
    }

    pub fn len(&self) -> usize {
        self.pages.iter().map(|page| page.mask.count()).sum()
    }

    pub fn page(&self, run: u64) -> Option<&EncodedPage> {
        self.pages.get(self.pages.binary_search_by_key(&run, |page| page.run).ok()?)
    }

    pub fn mask(&self, run: u64) -> Mask {
        self.page(run).map_or(Mask::EMPTY, |page| page.mask)
    }

    pub fn contains(&self, number: u64) -> bool {
        let span = self.kind.span();
        self.page(number / span).is_some_and(|page| page.mask.get((number % span) as usize))
    }

    /// It goes through the value's page, so it is not for use in a loop.
    pub fn get(&self, number: u64) -> Option<&[u8]> {
        let page = self.page(number / self.kind.span())?;
        self.cells_of(page).find(|(cell, _)| *cell == number).map(|(_, bytes)| bytes)
    }

    pub fn numbers(&self) -> impl Iterator<Item = u64> {
        self.pages.iter().flat_map(|page| self.numbers_of(page))
    }

    /// Each number with its value's bytes, in order.
    pub fn cells(&self) -> impl Iterator<Item = (u64, &[u8])> {
        self.pages.iter().flat_map(|page| self.cells_of(page))
    }

    pub fn cells_of<'a>(&'a self, page: &'a EncodedPage) -> impl Iterator<Item = (u64, &'a [u8])> {
        let schema = &self.kind.schema;
        let mut input = Decoder::new(&page.bytes);
        self.numbers_of(page)
            .map(move |number| (number, schema.next(schema.root, &mut input).expect(CHECKED)))
    }

    fn numbers_of(&self, page: &EncodedPage) -> impl Iterator<Item = u64> + use<> {
        let first = page.run * self.kind.span();
        page.mask.into_slots().map(move |slot| first + slot as u64)
    }
}

/// The page of a column that values are being added to, in order of number.
pub struct OpenPage {
    run: u64,
    mask: Mask,
    bytes: Vec<u8>,
}

impl OpenPage {
    pub fn new() -> Self {
        Self { run: 0, mask: Mask::EMPTY, bytes: Vec::new() }
    }

    pub fn add(&mut self, column: &mut Column, number: u64, value: &[u8]) {
        let span = column.kind.span();
        if number / span != self.run {
            self.close(column);
            self.run = number / span;
        }
        self.mask.set((number % span) as usize);
        self.bytes.extend_from_slice(value);
    }

    /// Gives the column what has been added since its last page.
    pub fn close(&mut self, column: &mut Column) {
        if self.mask != Mask::EMPTY {
            let bytes = self.bytes[..].into();
            column.pages.push(EncodedPage { run: self.run, mask: self.mask, bytes });
        }
        self.mask = Mask::EMPTY;
        self.bytes.clear();
    }
}

impl ColumnPatch {
    /// Each number that it sets with its value's bytes, once [`Image::edits`](super::Image::edits) has
    /// checked them.
    pub(crate) fn cells<'a>(&'a self, schema: &'a Schema) -> impl Iterator<Item = (u64, &'a [u8])> {
        let mut input = Decoder::new(&self.values);
        self.set
            .iter()
            .map(move |number| (*number, schema.next(schema.root, &mut input).expect(CHECKED)))
    }
}

impl ColumnType {
    /// The objects and data in one value of a relation's column.
    pub fn pairs<'a>(&'a self, bytes: &'a [u8]) -> impl Iterator<Item = (Entity, &'a [u8])> {
        let schema = &self.schema;
        let mut input = Decoder::new(bytes);
        let data = schema.pair_data().expect(CHECKED);
        (0..u64::decode(&mut input).expect(CHECKED)).map(move |_| {
            let object = Entity::decode(&mut input).expect(CHECKED);
            let data = schema.next(data, &mut input).expect(CHECKED);
            (object, data)
        })
    }
}

/// The value of a subject with these pairs, unless there are none.
pub fn encode_pairs<'a>(pairs: impl IntoIterator<Item = (Entity, &'a [u8])>) -> Option<Vec<u8>> {
    // The count comes first, and is filled in at the end.
    let mut bytes = vec![0; 8];
    let mut count = 0u64;
    for (object, data) in pairs {
        object.encode(&mut bytes);
        bytes.extend_from_slice(data);
        count += 1;
    }
    bytes[..8].copy_from_slice(&count.to_le_bytes());
    (count > 0).then_some(bytes)
}
