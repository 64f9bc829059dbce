//! Immutable copies of pages, which snapshots share for as long as the page is not written.

use std::any::Any;
use std::sync::{Arc, Weak};

use super::{Mask, Shape, Values, join};
use crate::Field;

pub struct FrozenPage<T> {
    run: u64,
    mask: Mask,
    items: Vec<T>,
}

/// A column as a snapshot holds it.
#[derive(Clone)]
pub struct Frozen(Arc<dyn Any + Send + Sync>);

/// The latest copy of each page and its version, in order of run. The references are weak, so that
/// dropping the last snapshot frees its memory.
pub type FrozenCache<T> = Vec<(u64, u64, Weak<FrozenPage<T>>)>;

impl<T: Field> Values<T> {
    /// The column as it was at the last boundary, unless it was empty.
    pub(super) fn freeze_sealed(&mut self, shape: &Shape) -> Option<Frozen> {
        let (mut pages, mut cache) = (Vec::new(), Vec::new());
        for &run in &self.directory.runs {
            let (items, version) = self.sealed(run);
            if items.is_empty() {
                continue;
            }
            let cached =
                self.frozen.binary_search_by_key(&(run, version), |entry| (entry.0, entry.1));
            let page =
                cached.ok().and_then(|at| self.frozen[at].2.upgrade()).unwrap_or_else(|| {
                    let mask = self.sealed_view(shape, run).present;
                    Arc::new(FrozenPage { run, mask, items: items.to_vec() })
                });
            cache.push((run, version, Arc::downgrade(&page)));
            pages.push(page);
        }
        self.frozen = cache;
        (!pages.is_empty()).then(|| Frozen(Arc::new(pages)))
    }

    pub(super) fn fill(&mut self, shape: &mut Shape, frozen: &Frozen) -> bool {
        let Some(pages) = frozen.0.downcast_ref::<Vec<Arc<FrozenPage<T>>>>() else {
            return false;
        };
        for page in pages {
            let mut items = Vec::new();
            self.pool.fit(&mut items, page.items.len());
            items.extend_from_slice(&page.items);
            let mut unused = std::mem::replace(self.grow(page.run), items);
            self.pool.fit(&mut unused, 0);
            self.frozen.push((page.run, self.book.version, Arc::downgrade(page)));
            if self.by_entity {
                shape.assign(page.run, page.mask);
            }
            let Some(keys) = self.keys else { continue };
            for (slot, value) in page.mask.slots().zip(&page.items) {
                keys(value, &mut |key| shape.set_indexed(key, join(page.run, slot), true));
            }
        }
        true
    }
}
