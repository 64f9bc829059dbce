//! System parameters: what a system can ask for, and how the world lends it.
//!
//! Each parameter *declares* what it needs once, as the rules are built. Whenever the system runs,
//! the world lends just that, and each parameter *fetches* its part of the loans.

use std::sync::Arc;

use super::World;
use super::blob::AnyOpaque;
use super::change_queue::ChangeQueue;
use super::derivation::DerivedSlot;
use super::rulebook::Rulebook;
use crate::entity::Entity;
use crate::error::{Result, error};
use crate::journal::Command;
use crate::matching::{Plan, Simulated};
use crate::registry::Kind;
use crate::store::{Claims, ColumnId, Lent};
use crate::time::Tick;
use crate::workers::Workers;

/// A type that a system can take as a parameter.
///
/// | Parameter | Gives |
/// |---|---|
/// | [`Query`](crate::Query) | entities |
/// | [`Res`](crate::Res), [`ResMut`](crate::ResMut), or an `Option` of one | a resource; `ResMut<Random>` is the generator |
/// | [`Deferred`](crate::Deferred) | spawning, despawning, inserting, relating and emitting |
/// | [`Tick`] | the tick's number and length |
/// | [`Commands`](crate::Commands), [`Inputs`](crate::Inputs) | what the players did |
/// | [`Grid`](crate::Grid), [`GridMut`](crate::GridMut), [`PagedVec`](crate::PagedVec), [`PagedVecMut`](crate::PagedVecMut) | large data that changes |
/// | [`Const`](crate::Const), `&`[`Table`](crate::Table) | data that does not |
/// | [`Derived`](crate::Derived), [`OpaqueMut`](crate::OpaqueMut) | derived data, and a plugin's own state |
/// | a struct of those, by [`param!`](crate::param) | all of its fields |
pub trait Param {
    #[doc(hidden)]
    type State: Send + Sync + 'static;
    #[doc(hidden)]
    type Item<'w>;

    #[doc(hidden)]
    fn declare(declared: &mut Declared<'_>) -> Self::State;
    #[doc(hidden)]
    fn fetch<'w>(state: &'w Self::State, loans: &mut Loans<'w>) -> Result<Self::Item<'w>>;
    /// Reborrows it for one call of a per-entity system.
    #[doc(hidden)]
    fn lend<'a>(item: &'a mut Self::Item<'_>, entity: Entity) -> Self::Item<'a>;
}

/// Defines a system parameter that is made of others, as a plugin does to give its state one face.
/// If it is `pub`, the types in its fields have to be too, though they need not be exported.
///
/// ```
/// # use tickwright_core::*;
/// # #[derive(State, Clone)] struct Gold(u64);
/// # #[derive(State, Clone)] struct Price(u64);
/// param! {
///     /// What can be bought.
///     struct Shop<'w> {
///         gold: Res<'w, Gold>,
///         prices: PagedVec<'w, Price>,
///     }
/// }
///
/// fn browse(shop: Shop) {
///     let affordable = shop.prices.iter().filter(|price| price.0 <= shop.gold.0).count();
/// }
/// # let rules = Rules::new().system(browse);
/// ```
#[macro_export]
macro_rules! param {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident<$w:lifetime> {
            $($(#[$field_attribute:meta])* $field_visibility:vis $field:ident: $part:ty),* $(,)?
        }
    ) => {
        $(#[$attribute])*
        $visibility struct $name<$w> {
            $($(#[$field_attribute])* $field_visibility $field: $part,)*
        }

        impl<$w> $crate::Param for $name<$w> {
            type State = ($(<$part as $crate::Param>::State,)*);
            type Item<'item> = $name<'item>;

            fn declare(declared: &mut $crate::__derive::Declared<'_>) -> Self::State {
                ($(<$part as $crate::Param>::declare(declared),)*)
            }
            fn fetch<'item>(
                ($($field,)*): &'item Self::State,
                loans: &mut $crate::__derive::Loans<'item>,
            ) -> $crate::Result<$name<'item>> {
                Ok($name { $($field: <$part as $crate::Param>::fetch($field, loans)?,)* })
            }
            fn lend<'item>(item: &'item mut $name<'_>, entity: $crate::Entity) -> $name<'item> {
                $name { $($field: <$part as $crate::Param>::lend(&mut item.$field, entity),)* }
            }
        }
    };
}

/// What a system's parameters need of the world.
#[derive(Default)]
pub struct Needs {
    pub(crate) claims: Claims,
    /// Derived data, to be brought up to date first.
    pub(crate) derived: Vec<usize>,
    /// The queries that write drafts, to be merged afterwards.
    pub(crate) drafting: Vec<Arc<Plan>>,
    pub(crate) has_deferred: bool,
}

/// What a system needs, while its parameters declare it.
pub struct Declared<'a> {
    pub(crate) book: &'a mut Rulebook,
    pub(crate) needs: Needs,
    pub(super) system: &'a str,
    /// The parameters so far that a system can have only one of.
    taken: Vec<&'static str>,
    /// The system's queries so far.
    pub(crate) queries: Vec<Arc<Plan>>,
}

impl<'a> Declared<'a> {
    /// Runs `declare` for a system's parameters, and names the system in any mistake that it finds.
    pub(crate) fn gather<S>(
        book: &'a mut Rulebook,
        system: &'a str,
        declare: impl FnOnce(&mut Self) -> S,
    ) -> (Needs, S) {
        let earlier_faults = book.faults.len();
        let mut declared =
            Self { book, needs: Needs::default(), system, taken: Vec::new(), queries: Vec::new() };
        let states = declare(&mut declared);
        for fault in &mut declared.book.faults[earlier_faults..] {
            *fault = fault.clone().by(system);
        }
        (declared.needs, states)
    }

    pub(crate) fn read<K: Kind>(&mut self) -> ColumnId {
        let column = self.book.register::<K>();
        self.needs.claims.read(column);
        column
    }

    pub(crate) fn write<K: Kind>(&mut self) -> ColumnId {
        let column = self.book.register::<K>();
        if let Err(fault) = self.book.columns.claim_write(&mut self.needs.claims, column) {
            self.book.fault(fault);
        }
        column
    }

    /// For a parameter that a system can have only one of.
    pub(crate) fn sole(&mut self, parameter: &'static str) {
        if self.taken.contains(&parameter) {
            self.book.fault(error!(Rules, "a system can take only one `{parameter}`"));
        }
        self.taken.push(parameter);
    }
}

/// The parts of a world that parameters are made from.
pub struct Loans<'w> {
    pub(crate) lent: Lent<'w>,
    pub(crate) book: &'w Rulebook,
    pub(crate) workers: &'w Workers,
    pub(crate) tick: Tick,
    pub(crate) simulated: Option<&'w Simulated>,
    pub(crate) commands: &'w [Command],
    pub(crate) derived: &'w [DerivedSlot],
    pub(crate) opaques: &'w mut [Arc<dyn AnyOpaque>],
    /// The queue of deferred changes, and the entity counter.
    pub(crate) deferred: Option<(&'w mut ChangeQueue, &'w mut u64)>,
}

impl Param for Tick {
    type State = ();
    type Item<'w> = Tick;

    fn declare(_: &mut Declared<'_>) {}
    #[inline]
    fn fetch(_: &(), loans: &mut Loans<'_>) -> Result<Tick> {
        Ok(loans.tick)
    }
    #[inline]
    fn lend(tick: &mut Tick, _: Entity) -> Tick {
        *tick
    }
}

impl World {
    /// Borrows what a system's parameters are made from.
    #[inline]
    pub(crate) fn lend(&mut self, needs: &Needs) -> Result<Loans<'_>> {
        for &derived in &needs.derived {
            if let Err(error) = self.refresh(derived) {
                self.store.drop_drafts();
                return Err(error);
            }
        }
        Ok(Loans {
            lent: self.store.lend(&needs.claims),
            book: &self.book,
            workers: &self.workers,
            tick: self.tick,
            simulated: self.simulated.as_ref(),
            commands: &self.commands,
            derived: &self.derived,
            opaques: &mut self.opaques,
            deferred: Some((&mut self.deferred, &mut self.counter)),
        })
    }

    /// Ends a loan. It is for a system that failed too, whose writes stand if errors are only logged.
    pub(crate) fn merge_drafts(&mut self, needs: &Needs) {
        for plan in &needs.drafting {
            plan.merge_drafts(&mut self.store);
        }
    }
}
