//! Catching a panic in the game's code, and naming the system and the entity that were running.
//!
//! Naming them costs nothing until a panic comes. Each level of a tick sets a guard, and forgets it
//! on return. Only unwinding drops a guard, which then writes down what its level knew.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::mem::forget;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::entity::Entity;
use crate::error::{Error, Result, error};

#[derive(Default)]
struct Culprit {
    system: Option<String>,
    entity: Option<Entity>,
}

thread_local! {
    static CULPRIT: RefCell<Culprit> = RefCell::default();
    static COMMAND: Cell<Option<usize>> = const { Cell::new(None) };
    static IN_TICK: Cell<bool> = const { Cell::new(false) };
}

/// Whether this thread is running a game's rules, all of which run inside [`catch`].
pub fn is_in_tick() -> bool {
    IN_TICK.get()
}

/// Notes the place of the command that a system is reading, or that it has read them all.
pub fn set_command(place: Option<usize>) {
    COMMAND.set(place);
}

/// The place of the command that a system was reading when it stopped.
pub fn take_command() -> Option<usize> {
    COMMAND.take()
}

struct Guard<'a> {
    system: Option<&'a str>,
    entity: Option<Entity>,
}

impl Drop for Guard<'_> {
    /// The innermost system or hook is to blame, on the entity of its outermost loop.
    #[cold]
    fn drop(&mut self) {
        CULPRIT.with_borrow_mut(|culprit| {
            if culprit.system.is_none() {
                culprit.system = self.system.map(str::to_owned);
                culprit.entity = self.entity.or(culprit.entity);
            }
        });
    }
}

/// Runs code on behalf of an entity, which a panic's error will name.
#[inline(always)]
pub fn with_entity<R>(entity: Entity, run: impl FnOnce() -> R) -> R {
    let guard = EntityGuard(entity);
    let result = run();
    forget(guard);
    result
}

/// Small enough to stay in a register through a query's inner loop.
struct EntityGuard(Entity);

impl Drop for EntityGuard {
    #[inline(always)]
    fn drop(&mut self) {
        drop(Guard { system: None, entity: Some(self.0) });
    }
}

/// Runs a system, hook or handler, which a panic's error will name.
#[inline]
pub fn with_system<R>(name: &str, entity: Option<Entity>, run: impl FnOnce() -> R) -> R {
    let guard = Guard { system: Some(name), entity };
    let result = run();
    forget(guard);
    result
}

pub struct Panic {
    payload: Box<dyn Any + Send>,
    culprit: Culprit,
}

/// Runs some of a game's rules, and catches their panic. The caller has to undo what was half done.
pub fn catch<R>(run: impl FnOnce() -> R) -> Result<R, Panic> {
    let outer = IN_TICK.replace(true);
    let outcome = catch_outside_tick(run);
    IN_TICK.set(outer);
    outcome
}

/// Runs a game's code outside any tick, and turns a panic in it into an error of the kind
/// [`Panic`](crate::ErrorKind::Panic). What `run` has half done is the caller's to undo.
///
/// ```
/// # use tickwright_core::*;
/// let error = catch_panic(|| assert_eq!(1 + 1, 3)).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Panic);
/// ```
pub fn catch_panic<R>(run: impl FnOnce() -> R) -> Result<R, Error> {
    catch_outside_tick(run).map_err(Panic::into_error)
}

/// Catches a panic in code that is not the rules', such as a subscriber to the bus.
pub fn catch_outside_tick<R>(run: impl FnOnce() -> R) -> Result<R, Panic> {
    // An earlier panic may have left its mark.
    CULPRIT.take();
    COMMAND.take();
    catch_unwind(AssertUnwindSafe(run))
        .map_err(|payload| Panic { payload, culprit: CULPRIT.take() })
}

impl Panic {
    /// The payload, to go on unwinding with on this thread.
    pub fn pass_on(self) -> Box<dyn Any + Send> {
        CULPRIT.set(self.culprit);
        self.payload
    }

    pub fn into_error(self) -> Error {
        // `panic!` gives a `String` if it formats anything, and a `&str` if not.
        let formatted = self.payload.downcast_ref::<String>().map(String::as_str);
        let literal = self.payload.downcast_ref::<&str>().copied();
        let message = formatted.or(literal).unwrap_or("no message");
        let error = error!(Panic, "panicked: {message}").on(self.culprit.entity);
        match &self.culprit.system {
            Some(system) => error.by(system),
            None => error,
        }
    }
}
