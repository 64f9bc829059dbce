//! The ways in which a type can be stored, each of which is a column.

use std::marker::PhantomData;

use super::{Class, spelling};
use crate::store::{AnyValues, ColumnId, Values, digest};
use crate::world::{Extent, PairsOf, Relation, RelationOf};
use crate::{Field, State};

/// The columns that every world has. [`Rulebook::new`](super::Rulebook) registers them in order.
pub const ENTITIES: ColumnId = ColumnId(0);
pub const IDS: ColumnId = ColumnId(1);
pub const TAGS: ColumnId = ColumnId(2);
pub const RANDOM: ColumnId = ColumnId(3);
pub const EVENTS: ColumnId = ColumnId(4);
pub const PHASES: ColumnId = ColumnId(5);
pub const SEATS: ColumnId = ColumnId(6);
pub const MINTED: ColumnId = ColumnId(7);

/// Files hold these by their number.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// Each living entity's origin, and its tags.
    Entity,
    /// Id texts, which outlive their entities.
    Id,
    Component,
    Relation,
    /// Membership of a class.
    Class,
    Resource,
    Vector,
    Grid,
    /// What monitors will report, and the old values that go with it.
    Monitor,
}

impl Role {
    /// Part of a column's label, and so of the hash.
    pub fn word(self) -> &'static str {
        match self {
            Self::Entity => "entity",
            Self::Id => "id",
            Self::Component => "component",
            Self::Relation => "relation",
            Self::Class => "class",
            Self::Resource => "resource",
            Self::Vector => "vector",
            Self::Grid => "grid",
            Self::Monitor => "monitor",
        }
    }

    pub fn label(self, name: &str) -> String {
        format!("{}:{name}", self.word())
    }

    /// Whether the column's numbers are entities, and not indexes.
    pub fn is_by_entity(self) -> bool {
        !matches!(self, Self::Resource | Self::Vector | Self::Grid)
    }

    /// Whether an entity's value goes when it does.
    pub fn is_mortal(self) -> bool {
        matches!(self, Self::Entity | Self::Component | Self::Relation | Self::Class)
    }
}

#[derive(Clone)]
pub struct ColumnSpec {
    pub role: Role,
    pub name: String,
    /// The digest of the label, by which the hash, snapshots and journals know the column.
    pub key: u128,
    pub new: fn() -> Box<dyn AnyValues>,
    pub relation: Option<&'static dyn Relation>,
    /// Where a despawned entity's value goes, if an `Out` monitor can read it.
    pub last: Option<ColumnId>,
    /// Whether a monitor compares its values between ticks.
    pub watched: bool,
}

impl ColumnSpec {
    pub fn new(role: Role, name: String, new: fn() -> Box<dyn AnyValues>) -> Self {
        let mut spec = Self { role, name, key: 0, new, relation: None, last: None, watched: false };
        spec.key = digest(spec.label().as_bytes());
        spec
    }

    pub fn label(&self) -> String {
        self.role.label(&self.name)
    }

    pub fn relation(&self) -> &'static dyn Relation {
        self.relation.expect("the column is a relation")
    }
}

/// A type in a role. Its `TypeId` finds the column.
pub trait Kind: 'static {
    type Stored: Field;
    /// The type whose name and schema the column goes by.
    type Named: State;
    const ROLE: Role;
    /// The call that registers it, around its name.
    const REGISTER: [&'static str; 2];
    const RELATION: Option<&'static dyn Relation> = None;

    fn name() -> String {
        Self::Named::name()
    }

    fn spelling() -> String {
        spelling::<Self::Named>()
    }

    fn empty_column() -> Box<dyn AnyValues> {
        match Self::ROLE.is_by_entity() {
            true => Box::new(Values::<Self::Stored>::by_entity(None)),
            false => Box::new(Values::<Self::Stored>::sequence()),
        }
    }
}

macro_rules! kinds {
    ($($kind:ident: $role:ident, $before:literal, $after:literal;)*) => {$(
        #[doc = concat!("`T` in the role `", stringify!($role), "`.")]
        pub struct $kind<T>(PhantomData<T>);

        impl<T: State> Kind for $kind<T> {
            type Stored = T;
            type Named = T;
            const ROLE: Role = Role::$role;
            const REGISTER: [&'static str; 2] = [$before, $after];
        }
    )*};
}

kinds! {
    AsComponent: Component, ".component::<", ">()";
    AsResource: Resource, ".resource(", " { … })";
    AsVector: Vector, ".paged_vec::<", ">()";
    AsGrid: Grid, ".grid::<", ">()";
}

/// The width and height of the grid of `T`.
pub type AsGridSize<T> = AsResource<Extent<T>>;

/// The pairs of the relation `R`, by subject.
pub struct AsRelation<R>(PhantomData<R>);

impl<R: State> Kind for AsRelation<R> {
    type Stored = PairsOf<R>;
    type Named = R;
    const ROLE: Role = Role::Relation;
    const REGISTER: [&'static str; 2] = [".relation::<", ">()"];
    const RELATION: Option<&'static dyn Relation> = Some(&RelationOf::<R>(PhantomData));

    fn empty_column() -> Box<dyn AnyValues> {
        PairsOf::<R>::column()
    }
}

/// The members of the class `C`.
pub struct AsClass<C>(PhantomData<C>);

/// A class has no data of its own.
#[derive(State, Clone)]
#[state(name = "tickwright::Member")]
pub struct Member;

impl<C: Class> Kind for AsClass<C> {
    type Stored = Member;
    type Named = Member;
    const ROLE: Role = Role::Class;
    const REGISTER: [&'static str; 2] = [".class::<", ">()"];

    fn name() -> String {
        C::NAME.to_owned()
    }

    fn spelling() -> String {
        spelling::<C>()
    }
}
