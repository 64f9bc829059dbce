//! Immutable copies of pages, which snapshots share for as long as the page is not written.
//!
//! Freezing a column gives a list of its pages, each behind an `Arc`, in order of run and with no
//! removed values. The column remembers the latest copy of each page with the version that it had.
//! If the version and the mask are still those, the next freeze shares that copy. So a snapshot
//! costs what has changed since the one before, and two snapshots can pass over a page by comparing
//! pointers.
//!
//! *Thawing* is the way back: it fills an empty column from frozen pages, or from encoded ones.

use std::any::Any;
use std::sync::{Arc, Weak};

use super::encoded::EncodedPage;
use super::mask::{Mask, join, split};
use super::shape::Shape;
use super::values::Values;
use crate::error::Result;
use crate::state::{Buffers, Field, decode_all, encode_all};

pub struct FrozenPage<T> {
    run: u64,
    mask: Mask,
    items: Vec<T>,
}

type Pages<T> = Vec<Arc<FrozenPage<T>>>;

trait AnyPages: Any + Send + Sync {
    fn encode(&self, known: Option<&dyn AnyPages>) -> Vec<EncodedPage>;
    fn len(&self) -> usize;
    fn encode_page(&self, position: usize, buffer: &mut Buffers) -> EncodedPage;
}

impl<T: Field> AnyPages for Pages<T> {
    fn encode(&self, known: Option<&dyn AnyPages>) -> Vec<EncodedPage> {
        let known = known.and_then(|known| (known as &dyn Any).downcast_ref::<Self>());
        let is_known = |page: &Arc<FrozenPage<T>>| {
            let at = |known: &Self| known.binary_search_by_key(&page.run, |known| known.run);
            known.is_some_and(|known| at(known).is_ok_and(|at| Arc::ptr_eq(&known[at], page)))
        };
        let mut buffer = Buffers::default();
        let unknown = (0..self.len()).filter(|position| !is_known(&self[*position]));
        unknown.map(|position| self.encode_page(position, &mut buffer)).collect()
    }

    fn len(&self) -> usize {
        Vec::len(self)
    }

    fn encode_page(&self, position: usize, buffer: &mut Buffers) -> EncodedPage {
        let FrozenPage { run, mask, items } = &*self[position];
        EncodedPage { run: *run, mask: *mask, bytes: encode_all(items, buffer).into() }
    }
}

/// A column as a snapshot holds it.
#[derive(Clone)]
pub struct Frozen(Arc<dyn AnyPages>);

impl Frozen {
    /// The pages that it does not share with `known`.
    pub fn encode(&self, known: Option<&Self>) -> Vec<EncodedPage> {
        self.0.encode(known.map(|known| &*known.0))
    }

    /// Every page, each encoded as it is asked for.
    pub fn into_pages(self) -> impl ExactSizeIterator<Item = EncodedPage> + Send {
        let mut buffer = Buffers::default();
        (0..self.0.len()).map(move |position| self.0.encode_page(position, &mut buffer))
    }

    /// An entity's value.
    pub fn get<T: Field>(&self, number: u64) -> Option<&T> {
        let pages = self.typed::<T>()?;
        let (run, slot) = split(number);
        let page = &pages[pages.binary_search_by_key(&run, |page| page.run).ok()?];
        page.mask.get(slot).then(|| &page.items[page.mask.rank(slot)])
    }

    /// The number that has a value, if that is one of the last so many.
    pub fn find_among_last<T: Field>(&self, value: &T, count: usize) -> Option<u64> {
        let pages = self.typed::<T>()?.iter().rev();
        let mut last = pages
            .flat_map(|page| (0..page.items.len()).rev().map(move |at| (page, at)))
            .take(count);
        let (page, at) = last.find(|(page, at)| page.items[*at].same(value))?;
        page.mask.slots().nth(at).map(|slot| join(page.run, slot))
    }

    fn typed<T: Field>(&self) -> Option<&Pages<T>> {
        (&*self.0 as &dyn Any).downcast_ref()
    }
}

/// When a column is looked at.
#[derive(Clone, Copy, PartialEq)]
pub enum Moment {
    Boundary,
    Now,
}

/// The latest copy of a page.
pub struct CachedPage<T> {
    run: u64,
    version: u64,
    /// Weak, so that dropping the last snapshot frees its memory.
    copy: Weak<FrozenPage<T>>,
}

/// A column's cached pages, in order of run.
pub type FrozenCache<T> = Vec<CachedPage<T>>;

impl<T: Field> Values<T> {
    /// The column, unless it is empty.
    pub(super) fn freeze_at(&mut self, shape: &Shape, moment: Moment) -> Option<Frozen> {
        let mut pages = Vec::new();
        let mut cache = Vec::new();
        for (run, page) in self.directory.iter() {
            let at = self.page_at(shape, run);
            let old = self.old_page(page).filter(|_| moment == Moment::Boundary);
            let (mask, version) = match old {
                Some(old) => (at.sealed(old.len), old.version),
                None => (at.present(page.items.len()), page.version),
            };
            if mask.is_empty() {
                continue;
            }
            let at = self
                .frozen
                .binary_search_by_key(&(run, version), |cached| (cached.run, cached.version));
            let cached = at.ok().and_then(|at| self.frozen[at].copy.upgrade());
            // Only the first removal in a tick changes the version, so the mask has to be compared
            // too.
            let page = cached.filter(|page| page.mask == mask).unwrap_or_else(|| {
                let mut items = Vec::with_capacity(mask.count());
                match old {
                    Some(old) => self.copy_sealed(shape, page, old, &mut items),
                    None => self.view(shape, run).copy_to(&mut items),
                }
                Arc::new(FrozenPage { run, mask, items })
            });
            cache.push(CachedPage { run, version, copy: Arc::downgrade(&page) });
            pages.push(page);
        }
        self.frozen = cache;
        (!pages.is_empty()).then(|| Frozen(Arc::new(pages)))
    }

    pub(super) fn fill_frozen(&mut self, shape: &mut Shape, frozen: &Frozen) -> bool {
        let Some(pages) = frozen.typed::<T>() else { return false };
        for page in pages {
            let mut items = Vec::new();
            self.pool.fit(&mut items, page.items.len());
            items.extend_from_slice(&page.items);
            self.add_page(shape, page.run, page.mask, items);
            self.frozen.push(CachedPage {
                run: page.run,
                version: self.tracker.version,
                copy: Arc::downgrade(page),
            });
        }
        true
    }

    pub(super) fn fill_encoded(&mut self, shape: &mut Shape, pages: &[EncodedPage]) -> Result {
        for EncodedPage { run, mask, bytes } in pages {
            let count = mask.count();
            let mut items = Vec::new();
            self.pool.fit(&mut items, count);
            decode_all(bytes, count, &mut items)?;
            self.add_page(shape, *run, *mask, items);
        }
        Ok(())
    }

    fn add_page(&mut self, shape: &mut Shape, run: u64, mask: Mask, items: Vec<T>) {
        debug_assert_eq!(items.len(), mask.count(), "a page has one value for each slot");
        let at = self.page_at(shape, run);
        *self.write_page(at) = items;
        if self.by_entity {
            shape.assign(run, mask);
        }
        if let Some((keys, page)) = self.keys.zip(self.directory.get(run)) {
            for (slot, value) in mask.slots().zip(&page.items) {
                keys(value, &mut |key| shape.set_indexed(key, join(run, slot), true));
            }
        }
    }
}
