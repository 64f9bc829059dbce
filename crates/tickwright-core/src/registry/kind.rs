//! The ways in which a type can be stored, each of which is a column.

use std::marker::PhantomData;

use super::relation::Relation;
use super::role::Role;
use super::rust_names::spelling;
use crate::state::{Field, State};
use crate::store::{AnyValues, Values};

/// A type in a role. Its `TypeId` finds the column.
pub trait Kind: 'static {
    type Stored: Field;
    /// The type whose name and schema the column goes by.
    type Named: State;
    const ROLE: Role;
    /// The call that registers the kind, before and after its type's name, for an error's advice.
    const REGISTER: [&'static str; 2];
    const RELATION: Option<&'static dyn Relation> = None;

    fn name() -> String {
        Self::Named::name()
    }

    fn spelling() -> String {
        spelling::<Self::Named>()
    }

    fn empty_column() -> Box<dyn AnyValues> {
        if Self::ROLE.is_by_entity() {
            Box::new(Values::<Self::Stored>::by_entity(None))
        } else {
            Box::new(Values::<Self::Stored>::sequence())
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

/// The value in a class's column. Being there is all that it says.
#[derive(State, Clone)]
#[state(name = "tickwright::Member")]
pub struct ClassMember;
