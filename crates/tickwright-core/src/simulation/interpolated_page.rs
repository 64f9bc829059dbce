//! Blending a page of interpolated entities, for a [`Blender`](super::Blender) in a network client.
//!
//! Nearly all that a client draws is only on its way from one of the server's states to the next. For those
//! the pages of the captures are found once. The few that need more take the long way.

use super::reparenting::is_transform;
use super::{Blend, Capture};
use crate::registry::{AsComponent, AsRelation, ENTITIES, PairsOf};
use crate::store::{ColumnId, Mask, RankedView};
use crate::{ChildOf, Field, Origin, State, World};

pub struct InterpolatedPage<'a, T> {
    pub run: u64,
    values: Versions<'a, T>,
    /// What to blend towards, if that is not the world's.
    later: Option<RankedView<'a, T>>,
    origins: Versions<'a, Origin>,
    /// If `T` is `Transform`, and any entity has a parent or had one.
    parents: Option<Versions<'a, PairsOf<ChildOf>>>,
    /// The entities that are predicted, have teleported, or are being eased.
    exceptions: Mask,
    fraction: f64,
}

/// A page in the earlier state, and in the world.
struct Versions<'a, T> {
    earlier: RankedView<'a, T>,
    now: RankedView<'a, T>,
}

impl<'a, T: State + Blend> InterpolatedPage<'a, T> {
    /// There is none if the rules have no such component.
    pub fn new(
        world: &'a World,
        earlier: &'a Capture,
        later: Option<&'a Capture>,
        fraction: f64,
        run: u64,
        exceptions: Mask,
    ) -> Option<Self> {
        let column = world.book.find::<AsComponent<T>>()?;
        let parents = world.book.find::<AsRelation<ChildOf>>().filter(|parents| {
            is_transform::<T>() && (earlier.has(*parents) || world.store.shape(*parents).len() > 0)
        });
        Some(Self {
            run,
            values: Versions::of(world, earlier, column, run),
            later: later.map(|later| later.page(column, run)),
            origins: Versions::of(world, earlier, ENTITIES, run),
            parents: parents.map(|parents| Versions::of(world, earlier, parents, run)),
            exceptions,
            fraction,
        })
    }

    /// A slot's value as it is drawn, and whether it is moving, unless it has to take the long way.
    #[inline]
    pub fn moving(&self, slot: usize) -> Option<(T, bool)> {
        let is_same_entity = self.origins.earlier.get(slot) == self.origins.now.get(slot);
        if self.exceptions.get(slot) || !is_same_entity || self.has_changed_parent(slot) {
            return None;
        }
        let start = self.values.earlier.get(slot)?;
        let now = self.values.now.get(slot)?;
        let end = self.later.as_ref().and_then(|later| later.get(slot)).unwrap_or(now);
        if start.same(end) {
            return Some((end.clone(), false));
        }
        Some((start.blend(end, self.fraction), true))
    }

    #[inline]
    fn has_changed_parent(&self, slot: usize) -> bool {
        let parent = |page: &RankedView<'a, PairsOf<ChildOf>>| {
            page.get(slot)?.0.first().map(|(parent, _)| *parent)
        };
        self.parents.as_ref().is_some_and(|pages| parent(&pages.earlier) != parent(&pages.now))
    }
}

impl<'a, T: Field> Versions<'a, T> {
    fn of(world: &'a World, earlier: &'a Capture, column: ColumnId, run: u64) -> Self {
        Self { earlier: earlier.page(column, run), now: world.store.column(column).page(run) }
    }
}
