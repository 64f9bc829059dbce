//! What can be given to a spawn or an insert.
//!
//! A bundle is gone through twice: a [`Check`] that changes nothing, then a [`Writer`] that cannot
//! fail. That is how an invalid one leaves the world as it was.

use smallvec::SmallVec;

use super::World;
use crate::entity::{Entity, Origin};
use crate::error::{Result, error};
use crate::registry::{AsComponent, AsRelation, ClassMember, ENTITIES, Pair, link};
use crate::state::{Field, State};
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
    /// Whether all values of the type pass or fail their check alike, and go into the same columns,
    /// none of which has an index. A batch of those is written a column at a time.
    #[doc(hidden)]
    const IS_UNIFORM: bool = false;

    #[doc(hidden)]
    fn check(&self, check: &mut Check<'_>) -> Result;
    #[doc(hidden)]
    fn write(self, writer: &mut Writer<'_>);

    /// For a uniform bundle: gives one each to the writer's entity and those after it, which are
    /// all in one run.
    #[doc(hidden)]
    fn write_all(_bundles: Vec<Self>, _writer: &mut Writer<'_>)
    where
        Self: Sized,
    {
        unreachable!("only uniform bundles are written together");
    }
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
        let class = self.world.book.columns[column.index()].class;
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

    /// Gives a value each to its entity and those after it, which are all in one run.
    pub(crate) fn extend<T: Field>(&mut self, column: ColumnId, mut values: Vec<T>) {
        self.world.store.column_mut(column).extend(self.entity.0, &mut values);
    }
}

impl<T: State> Bundle for T {
    const IS_UNIFORM: bool = true;

    #[inline]
    fn check(&self, check: &mut Check<'_>) -> Result {
        check.world.book.column::<AsComponent<T>>().map(drop)
    }
    #[inline(always)]
    fn write(self, Writer { world, entity }: &mut Writer<'_>) {
        let column = world.book.find::<AsComponent<T>>().expect(CHECKED);
        world.store.column_mut(column).insert(entity.0, self);
    }
    fn write_all(components: Vec<Self>, writer: &mut Writer<'_>) {
        let column = writer.world.book.find::<AsComponent<T>>().expect(CHECKED);
        writer.extend(column, components);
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
        #[allow(unused_variables, unused_mut, clippy::let_unit_value)]
        impl<$($name: Bundle),*> Bundle for ($($name,)*) {
            const IS_UNIFORM: bool = true $(&& $name::IS_UNIFORM)*;

            #[inline]
            fn check(&self, check: &mut Check<'_>) -> Result {
                $(self.$index.check(check)?;)*
                Ok(())
            }
            #[inline(always)]
            fn write(self, writer: &mut Writer<'_>) {
                $(self.$index.write(writer);)*
            }
            fn write_all(bundles: Vec<Self>, writer: &mut Writer<'_>) {
                let mut parts = ($(Vec::<$name>::with_capacity(bundles.len()),)*);
                for bundle in bundles {
                    $(parts.$index.push(bundle.$index);)*
                }
                $($name::write_all(parts.$index, writer);)*
            }
        }
    };
}
for_tuples!(tuple);
