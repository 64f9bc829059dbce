//! An index that follows a component.

use std::marker::PhantomData;
use std::ops::Deref;

use tickwright_core::math::{self, DVec3, Transform};
use tickwright_core::{Changes, ChildOf, Cursor, Derivation, Entity, Pair, Result, State, World};

use crate::index::{Neighbour, SpatialIndex};
use crate::point::Point;

/// A component that says where its entity is, for [`Neighbours`].
///
/// ```
/// # use tickwright_core::{math::Vec2, *};
/// # use tickwright_neighbours::Place;
/// #[derive(State, Clone)]
/// struct Position(Vec2);
///
/// impl Place for Position {
///     type Point = Vec2;
///
///     fn place(&self) -> Vec2 {
///         self.0
///     }
/// }
/// ```
pub trait Place: State {
    /// `Vec2`, `Vec3`, `DVec2` or `DVec3`.
    type Point: Point;

    /// About the radius of the usual search. It changes only the speed, and the order of
    /// [`each_within`](SpatialIndex::each_within).
    const CELL_SIZE: f64 = 4.0;

    /// Whether it is from the place of its entity's `ChildOf` parent, as only a `Transform` is.
    #[doc(hidden)]
    const IS_RELATIVE: bool = false;

    /// Where the entity's centre is.
    fn place(&self) -> Self::Point;

    /// How near to that a line has to come to touch the entity.
    fn radius(&self) -> <Self::Point as Point>::Scalar {
        Default::default()
    }

    #[doc(hidden)]
    fn place_in_world(&self, _: &World, _: Entity) -> Self::Point {
        self.place()
    }
}

impl Place for Transform {
    type Point = DVec3;
    const IS_RELATIVE: bool = true;

    fn place(&self) -> DVec3 {
        self.translation
    }

    /// A locator is not asked, since it can move an entity with nothing written.
    fn place_in_world(&self, world: &World, entity: Entity) -> DVec3 {
        let ancestors = world.lineage(entity).skip(1);
        let frames = ancestors.filter_map(|ancestor| world.get::<Transform>(ancestor));
        frames.fold(*self, |below, above| *above * below).translation
    }
}

/// A [`SpatialIndex`] of the entities that have the components `C` and `M`, at the places that `C` gives.
/// A `Transform` gives a child's place in the world.
///
/// A system reads it as `Derived<Neighbours<C, M>>`, and a bot or a front with `World::with_derived`.
/// Keeping it up to date costs about as much as has moved.
pub struct Neighbours<C: Place = Transform, M: State = C> {
    index: SpatialIndex<C::Point>,
    /// All the entities, while the index is rebuilt. It is kept for its memory.
    listed: Vec<Neighbour<C::Point>>,
    marker: PhantomData<fn() -> M>,
}

impl<C: Place, M: State> Default for Neighbours<C, M> {
    fn default() -> Self {
        Self { index: SpatialIndex::new(C::CELL_SIZE), listed: Vec::new(), marker: PhantomData }
    }
}

impl<C: Place, M: State> Deref for Neighbours<C, M> {
    type Target = SpatialIndex<C::Point>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.index
    }
}

impl<C: Place, M: State> Derivation for Neighbours<C, M> {
    fn sources() -> Cursor {
        match (Self::has_marker(), C::IS_RELATIVE) {
            (true, true) => Cursor::new().follow::<M>().follow_their_places(),
            (true, false) => Cursor::new().follow::<M>().follow::<C>(),
            (false, true) => Cursor::new().follow::<C>().follow::<Pair<ChildOf>>(),
            (false, false) => Cursor::new().follow::<C>(),
        }
    }

    fn update(&mut self, world: &World, changes: &Changes) -> Result {
        let members = world.query::<&C, M>()?;
        let has_children = C::IS_RELATIVE && world.has_parents();
        let neighbour = |entity, own: &C| Neighbour {
            entity,
            place: if has_children { own.place_in_world(world, entity) } else { own.place() },
            radius: math::max(own.radius(), Default::default()),
            data: (),
        };
        // Walking them all in order beats looking up half.
        if 2 * changes.changed::<C>().len() >= self.index.len() {
            self.listed.clear();
            members.iter().for_each(|(entity, own)| self.listed.push(neighbour(entity, own)));
            self.index.rebuild(&self.listed);
            return Ok(());
        }
        let mut changed =
            if C::IS_RELATIVE { moved(world, changes) } else { changes.changed::<C>().collect() };
        if Self::has_marker() {
            changed.extend(changes.changed::<M>());
        }
        self.index.update(changed, |entity| Some(neighbour(entity, members.get(entity)?)));
        Ok(())
    }
}

impl<C: Place, M: State> Neighbours<C, M> {
    fn has_marker() -> bool {
        std::any::TypeId::of::<M>() != std::any::TypeId::of::<C>()
    }
}

/// The entities whose `Transform`s may give another place in the world, in no particular order. A child
/// moves with its parent with nothing of its own written.
///
/// The cursor has to follow `Transform` and `Pair<ChildOf>`.
pub fn moved(world: &World, changes: &Changes) -> Vec<Entity> {
    let mut moved = Vec::from_iter(changes.changed::<Transform>());
    moved.extend(changes.changed::<Pair<ChildOf>>());
    if !world.has_parents() {
        return moved;
    }
    moved.sort();
    moved.dedup();
    let written = moved.len();
    let mut next = 0;
    while let Some(&parent) = moved.get(next) {
        next += 1;
        for (child, _) in world.subjects::<ChildOf>(parent) {
            // A child has one parent, so it can be listed already only if it was written.
            if moved[..written].binary_search(&child).is_err() {
                moved.push(child);
            }
        }
    }
    moved
}
