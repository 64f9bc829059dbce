//! What can be given to a spawn or an insert.
//!
//! A bundle is gone through twice: a [`Check`] that changes nothing, then a [`Writer`] that cannot
//! fail. That is how an invalid one leaves the world as it was.

use smallvec::SmallVec;

use super::World;
use crate::entity::{Entity, Origin};
use crate::error::{Result, error};
use crate::registry::{AsComponent, AsRelation, ClassMember, ENTITIES, Pair, link};
use crate::state::State;
use crate::store::ColumnId;

/// What an entity can be given: a component, a [`Pair`], a [`Tag`](crate::Tag), or any tuple,
/// `Option`, `Vec` or array of bundles. A spawn also takes a [`Class`](crate::Class), an
/// [`Id`](crate::Id) and an [`Origin`].
///
/// Derive it to name a set once, for spawns and queries alike:
///
/// ```
/// # use tickwright_core::{*, math::Vec3};
/// # #[derive(State, Clone)] struct Position(Vec3);
/// # #[derive(State, Clone)] struct Velocity(Vec3);
/// #[derive(Bundle)]
/// struct Body {
///     position: Position,
///     velocity: Velocity,
/// }
///
/// fn launch(mut deferred: Deferred) {
///     deferred.spawn(Body { position: Position(Vec3::ZERO), velocity: Velocity(Vec3::Y) });
/// }
///
/// fn start(mut new_bodies: Query<&mut Body, In<Body>>) {
///     new_bodies.each(|_, (position, velocity)| position.0 += velocity.0);
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be given to an entity",
    note = "for a component, add `#[derive(State, Clone)]`; for a set of them, `#[derive(Bundle)]`"
)]
pub trait Bundle: Send + Sync + 'static {
    #[doc(hidden)]
    fn check(&self, check: &mut Check<'_>) -> Result;
    #[doc(hidden)]
    fn write(self, writer: &mut Writer<'_>);
}

/// Sees whether a bundle can be given to an entity.
pub struct Check<'w> {
    pub(crate) world: &'w World,
    pub(super) entity: Entity,
    spawning: bool,
    /// The place of its class among the rules'.
    pub(super) class: Option<usize>,
    pub(super) has_id: bool,
    /// The parents that the bundle has named so far.
    parents: SmallVec<[(ColumnId, Entity); 2]>,
}

impl<'w> Check<'w> {
    #[inline]
    pub(super) fn new(world: &'w World, entity: Entity, spawning: bool) -> Self {
        Self { world, entity, spawning, class: None, has_id: false, parents: SmallVec::new() }
    }

    pub(crate) fn class_column(&mut self, column: ColumnId) -> Result {
        self.only_at_spawn("class")?;
        let classes = &self.world.book.classes;
        let class = classes.iter().position(|class| class.column == column);
        match std::mem::replace(&mut self.class, class) {
            Some(_) => Err(error!(Argument, "an entity can be of only one class")),
            None => Ok(()),
        }
    }

    pub(super) fn pair(&mut self, relation: ColumnId, object: Entity) -> Result {
        self.world.check_pair(relation, self.entity, object)?;
        if self.world.book.columns[relation.index()].relation().is_hierarchy() {
            if let Some(&(_, other)) =
                self.parents.iter().find(|p| p.0 == relation && p.1 != object)
            {
                return Err(self.world.second_parent(relation, self.entity, other));
            }
            self.parents.push((relation, object));
        }
        Ok(())
    }

    pub(super) fn only_at_spawn(&self, what: &str) -> Result {
        if self.spawning {
            return Ok(());
        }
        Err(error!(Argument, "an entity gets its {what} when it is spawned, and keeps it"))
    }
}

/// Gives an entity a bundle that has been checked.
pub struct Writer<'w> {
    pub(crate) world: &'w mut World,
    pub(super) entity: Entity,
}

pub const CHECKED: &str = "the bundle was checked";

impl Writer<'_> {
    #[inline]
    pub(crate) fn class_column(&mut self, column: ColumnId, tags: &[&str]) {
        self.world.store.column_mut(column).insert(self.entity.0, ClassMember);
        tags.iter().for_each(|tag| self.world.add_tag(self.entity, tag));
    }
}

impl<T: State> Bundle for T {
    #[inline]
    fn check(&self, check: &mut Check<'_>) -> Result {
        check.world.book.column::<AsComponent<T>>().map(drop)
    }
    #[inline(always)]
    fn write(self, Writer { world, entity }: &mut Writer<'_>) {
        let column = world.book.find::<AsComponent<T>>().expect(CHECKED);
        world.store.column_mut(column).insert(entity.0, self);
    }
}

impl<R: State> Bundle for Pair<R> {
    fn check(&self, check: &mut Check<'_>) -> Result {
        check.pair(check.world.book.column::<AsRelation<R>>()?, self.object)
    }
    fn write(self, Writer { world, entity }: &mut Writer<'_>) {
        let column = world.book.find::<AsRelation<R>>().expect(CHECKED);
        link(&mut world.store, column, *entity, self.data, self.object);
    }
}

impl Bundle for Origin {
    fn check(&self, check: &mut Check<'_>) -> Result {
        check.only_at_spawn("origin")
    }
    fn write(self, Writer { world, entity }: &mut Writer<'_>) {
        world.store.column_mut(ENTITIES).insert(entity.0, self);
    }
}

macro_rules! collections {
    ($([$($generics:tt)*] $collection:ty;)*) => {$(
        impl<B: Bundle, $($generics)*> Bundle for $collection {
            fn check(&self, check: &mut Check<'_>) -> Result {
                self.iter().try_for_each(|bundle| bundle.check(check))
            }
            fn write(self, writer: &mut Writer<'_>) {
                self.into_iter().for_each(|bundle| bundle.write(writer));
            }
        }
    )*};
}
collections! {
    [] Option<B>;
    [] Vec<B>;
    [const N: usize] [B; N];
}

macro_rules! tuple {
    ($($name:ident $index:tt),*) => {
        #[allow(unused_variables)]
        impl<$($name: Bundle),*> Bundle for ($($name,)*) {
            #[inline]
            fn check(&self, check: &mut Check<'_>) -> Result {
                $(self.$index.check(check)?;)*
                Ok(())
            }
            #[inline(always)]
            fn write(self, writer: &mut Writer<'_>) {
                $(self.$index.write(writer);)*
            }
        }
    };
}
for_tuples!(tuple);
