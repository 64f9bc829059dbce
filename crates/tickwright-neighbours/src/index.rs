//! The index, and keeping it up to date.
//!
//! It has two [layers](Layer). What has changed lately is in one, which is sorted afresh at each update.
//! The rest has settled in the other, where a change only erases the old entry. So an update costs about
//! as much as has moved, whether that is ten entities or all.

use tickwright_core::Entity;

use crate::found::Found;
use crate::layer::Layer;
use crate::point::Point;
use crate::search::{Crossing, Search};

#[expect(clippy::disallowed_types, reason = "it is only looked up, and never walked")]
type Lookup = rustc_hash::FxHashMap<Entity, u32>;

/// An entity, as an index has it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbour<P: Point, D = ()> {
    /// Which it is.
    pub entity: Entity,
    /// Where its centre is.
    pub place: P,
    /// How near to that a line has to come to touch it. The other searches go by the centre.
    pub radius: P::Scalar,
    /// Whatever else filters and readers would otherwise have to look up.
    pub data: D,
}

impl<P: Point> Neighbour<P> {
    /// One with no radius and no data.
    pub fn new(entity: Entity, place: P) -> Self {
        Self { entity, place, radius: P::Scalar::default(), data: () }
    }
}

/// Entities by their places. [`Neighbours`](crate::Neighbours) is one that follows a component. Fill one
/// in a `Derivation` of your own where a place, a radius or the data comes from several.
///
/// An entity whose place is not finite is left out, and a search from such a place finds nothing.
pub struct SpatialIndex<P: Point, D = ()> {
    pub(crate) cell_size: f64,
    pub(crate) settled: Layer<P, D>,
    /// Where each entity that has not been erased is among the settled entries. It is made by the first
    /// update that needs it.
    settled_entries: Option<Lookup>,
    pub(crate) recent: Layer<P, D>,
    /// The entities of that layer, in spawn order.
    recent_list: Vec<Neighbour<P, D>>,
    /// The list of the update before. It is kept for its memory.
    spare_list: Vec<Neighbour<P, D>>,
    /// How many entries have been sorted again, though they had not changed, since all last settled.
    waste: usize,
}

/// Filling it.
impl<P: Point, D: Copy> SpatialIndex<P, D> {
    /// An empty one. Its cells are best about as wide as the radius of the usual search.
    /// One that is not a positive number counts as 1.
    pub fn new(cell_size: f64) -> Self {
        Self {
            cell_size: if cell_size.is_normal() && cell_size > 0.0 { cell_size } else { 1.0 },
            settled: Layer::new(),
            settled_entries: None,
            recent: Layer::new(),
            recent_list: Vec::new(),
            spare_list: Vec::new(),
            waste: 0,
        }
    }

    /// How many entities it has.
    pub fn len(&self) -> usize {
        let settled = self.settled_entries.as_ref().map(Lookup::len);
        settled.unwrap_or(self.settled.entries().len()) + self.recent_list.len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Replaces all that it has. Where most entities move, this is quicker than an
    /// [`update`](Self::update). Each entity may be given only once.
    pub fn rebuild(&mut self, neighbours: &[Neighbour<P, D>]) {
        let is_placed = |neighbour: &Neighbour<P, D>| neighbour.place.is_finite();
        if neighbours.iter().all(is_placed) {
            self.settled.rebuild(neighbours, self.cell_size);
        } else {
            let placed = Vec::from_iter(neighbours.iter().copied().filter(is_placed));
            self.settled.rebuild(&placed, self.cell_size);
        }
        self.settled_entries = None;
        self.recent_list.clear();
        self.recent.rebuild(&[], self.cell_size);
        self.waste = 0;
    }

    /// Takes in some entities that have come, moved or gone. They may be in any order, and repeat.
    /// `locate` says how one is now, or that it has no place in the index.
    pub fn update(
        &mut self,
        changed: impl IntoIterator<Item = Entity>,
        mut locate: impl FnMut(Entity) -> Option<Neighbour<P, D>>,
    ) {
        let mut changed = Vec::from_iter(changed);
        if changed.is_empty() {
            return;
        }
        changed.sort();
        changed.dedup();

        let before = std::mem::replace(&mut self.recent_list, std::mem::take(&mut self.spare_list));
        self.recent_list.clear();
        let mut unchanged = before.iter().peekable();
        let mut located = 0;
        for entity in changed {
            while let Some(older) = unchanged.next_if(|recent| recent.entity < entity) {
                self.recent_list.push(*older);
            }
            let was_recent = unchanged.next_if(|recent| recent.entity == entity).is_some();
            if !was_recent {
                self.erase_settled(entity);
            }
            if let Some(now) = locate(entity).filter(|now| now.place.is_finite()) {
                self.recent_list.push(Neighbour { entity, ..now });
                located += 1;
            }
        }
        self.recent_list.extend(unchanged);
        self.spare_list = before;

        self.waste += self.recent_list.len() - located;
        // Settling costs as much as there is, so by now it would have paid for itself.
        if self.waste > 2 * self.len() {
            self.settle();
        } else {
            self.recent.rebuild(&self.recent_list, self.cell_size);
        }
    }

    fn erase_settled(&mut self, entity: Entity) {
        let entries = self.settled_entries.get_or_insert_with(|| {
            self.settled.entries().iter().map(|neighbour| neighbour.entity).zip(0..).collect()
        });
        if let Some(index) = entries.remove(&entity) {
            self.settled.erase(index as usize);
        }
    }

    fn settle(&mut self) {
        let mut all = self.settled.entries().to_vec();
        all.retain(|neighbour| neighbour.place.is_finite());
        all.append(&mut self.recent_list);
        self.rebuild(&all);
    }
}

/// Searching it.
impl<P: Point, D> SpatialIndex<P, D> {
    /// The same searches, among only the entities that pass a filter. That is asked about them in no
    /// particular order, and perhaps not about all, so it has to depend on the entity alone.
    #[inline]
    pub fn only<F: Fn(&Neighbour<P, D>) -> bool>(&self, filter: F) -> Search<'_, P, D, F> {
        Search { index: self, filter }
    }

    /// Those whose centres are no further than `radius` from a place, in spawn order.
    #[inline]
    pub fn within(&self, centre: P, radius: P::Scalar) -> Found<'_, P, D> {
        self.only(|_| true).within(centre, radius)
    }

    /// Visits the same as [`within`](Self::within) gives, by cell: from low `z` to high, then `y`, then
    /// `x`, and within a cell in spawn order. While most entities move and none crowd, that needs no
    /// sort, and is twice as fast.
    #[inline]
    pub fn each_within(&self, centre: P, radius: P::Scalar, visit: impl FnMut(&Neighbour<P, D>)) {
        self.only(|_| true).each_within(centre, radius, visit);
    }

    /// Those whose centres are in the box with these corners, or on its sides, in spawn order.
    #[inline]
    pub fn in_box(&self, low: P, high: P) -> Found<'_, P, D> {
        self.only(|_| true).in_box(low, high)
    }

    /// The nearest to a place within `range`, which may be infinite. Of two as near, it is the older.
    #[inline]
    pub fn nearest(&self, to: P, range: P::Scalar) -> Option<&Neighbour<P, D>> {
        self.only(|_| true).nearest(to, range)
    }

    /// The same for up to `count`, the nearest first. In a dense crowd this stays quick, where
    /// [`within`](Self::within) has to list them all.
    #[inline]
    pub fn nearest_few(&self, to: P, range: P::Scalar, count: usize) -> Found<'_, P, D> {
        self.only(|_| true).nearest_few(to, range, count)
    }

    /// Those that a ball touches on its way from `from` by `step`, in the order in which it passes their
    /// centres, and then of age. With a `radius` of zero the ball is a point.
    pub fn along(&self, from: P, step: P, radius: P::Scalar) -> Vec<Crossing<'_, P, D>> {
        self.only(|_| true).along(from, step, radius)
    }

    /// The first of those.
    #[inline]
    pub fn first_along(&self, from: P, step: P, radius: P::Scalar) -> Option<Crossing<'_, P, D>> {
        self.only(|_| true).first_along(from, step, radius)
    }
}
