//! Turning plain functions into systems.

use std::any::type_name;
use std::sync::Arc;

use super::{Declared, OnError, Param, Rulebook};
use crate::error::error;
use crate::query::Item;
use crate::state::name_key;
use crate::{Data, Entity, Error, Inanimate, Not, Outcome, Query, Result, World};

/// When in a tick a system runs. `docs/ticks.md` has the whole order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Stage {
    /// After commands are handled and inputs become readable.
    Global,
    /// After the global systems, and before behaviours update.
    PerEntity,
    /// After behaviours update, and before events drain.
    Physics,
    /// After the top phase ticks, when nothing else is left of the tick. Its events drain in the next.
    Last,
}

/// How long a system, behaviour or phase has nothing to do, if nothing else happens meanwhile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Idle {
    /// It may have work in the next tick.
    No,
    /// The first tick in which it may have work is the one with this number.
    Until(u64),
    /// Only something else can give it work.
    Always,
}

impl Idle {
    /// How many ticks are idle, from the one with this number on.
    pub fn ticks_from(self, tick: u64) -> u64 {
        match self {
            Self::No => 0,
            Self::Until(end) => end.saturating_sub(tick),
            Self::Always => u64::MAX - tick,
        }
    }
}

/// A function that can be a system: one whose parameters are all [`Param`]s, or one that takes
/// only `&mut World`. It returns nothing, or a [`Result`].
///
/// A system is `Fn`, not `FnMut`: whatever it has to remember belongs in a resource.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system",
    note = "a system takes `Query`, `Res`, `ResMut`, `Deferred`, `Tick` and other `Param`s, or only `&mut World`",
    note = "it returns nothing or a `Result`, and cannot change what it captures: keep that in a resource"
)]
pub trait System<Marker> {
    #[doc(hidden)]
    fn compile(self, book: &mut Rulebook) -> SystemSpec;
}

/// A function that can be a per-entity system. It takes the [`Entity`], then its [`Data`], then
/// any [`Param`]s.
///
/// ```
/// # use tickwright_core::*;
/// # #[derive(State, Clone)] struct Fuse(u32);
/// fn burn(entity: Entity, fuse: &mut Fuse, mut deferred: Deferred) {
///     fuse.0 -= 1;
///     if fuse.0 == 0 {
///         deferred.despawn(entity);
///     }
/// }
///
/// let rules = Rules::new().each(burn);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a per-entity system",
    note = "it takes an `Entity`, then data such as `(&mut A, &B)` or `()`, then any `Param`s"
)]
pub trait EntitySystem<Marker> {
    #[doc(hidden)]
    fn compile(self, book: &mut Rulebook) -> SystemSpec;
}

#[derive(Clone)]
pub struct SystemSpec {
    pub name: String,
    pub stage: Stage,
    /// Stands for the system in origins.
    pub key: u64,
    pub run: Arc<dyn Fn(&mut World, &Site<'_>) -> Result + Send + Sync>,
    pub idle: Option<Arc<dyn Fn(&World) -> Idle + Send + Sync>>,
}

/// Where in a run something is, and so what its errors say and do.
pub struct Site<'a> {
    pub simulation: &'a str,
    pub tick: u64,
    pub system: &'a str,
    pub policy: OnError,
}

impl Site<'_> {
    /// Passes an error on if it is to end the tick, and logs it if not.
    #[inline]
    pub fn judge(&self, outcome: Result) -> Result {
        outcome.or_else(|error| self.fail(error))
    }

    #[cold]
    fn fail(&self, error: Error) -> Result {
        let error = error.by(self.system).during(self.simulation, self.tick);
        match self.policy {
            OnError::Halt => return Err(error),
            OnError::Log => tracing::error!("{error}"),
        }
        Ok(())
    }
}

impl SystemSpec {
    fn new(
        name: String,
        run: impl Fn(&mut World, &Site<'_>) -> Result + Send + Sync + 'static,
    ) -> Self {
        Self { name, stage: Stage::Global, key: 0, run: Arc::new(run), idle: None }
    }
}

/// A function's own name, without its path or generic arguments, which compilers print differently.
/// A closure is just that.
pub fn function_name<F>() -> String {
    let mut depth = 0;
    let outside_brackets = type_name::<F>()
        .replace("->", "")
        .chars()
        .filter(|&c| {
            depth += i32::from(c == '<') - i32::from(c == '>');
            depth == 0 && c != '>'
        })
        .collect::<String>();
    let name = outside_brackets.rsplit("::").find(|part| !part.is_empty()).unwrap_or_default();
    if name.starts_with('{') { "closure".into() } else { name.into() }
}

impl Rulebook {
    pub(super) fn add_system(&mut self, stage: Stage, mut system: SystemSpec) {
        system.stage = stage;
        let at = self.systems.partition_point(|earlier| earlier.stage <= stage);
        self.systems.insert(at, system);
        self.last_system = Some(at);
        self.key_systems();
    }

    pub(super) fn amend_system(&mut self, method: &str, amend: impl FnOnce(&mut SystemSpec)) {
        match self.last_system {
            Some(at) => amend(&mut self.systems[at]),
            None => {
                self.fault(error!(Rules, "`.{method}(…)` has to follow the system that it is for"));
            }
        }
        self.key_systems();
    }

    pub(crate) fn move_last_system_first(&mut self) {
        self.last_system.replace(0).into_iter().for_each(|at| self.systems[..=at].rotate_right(1));
        self.key_systems();
    }

    fn key_systems(&mut self) {
        for at in 0..self.systems.len() {
            let name = &self.systems[at].name;
            let namesakes =
                self.systems[..at].iter().filter(|earlier| earlier.name == *name).count();
            self.systems[at].key = name_key(name).wrapping_add(namesakes as u64);
        }
    }
}

/// Marks a system that takes the whole world.
pub struct Exclusive;

impl<F, O: Outcome> System<(Exclusive, O)> for F
where
    F: Fn(&mut World) -> O + Send + Sync + 'static,
{
    fn compile(self, _: &mut Rulebook) -> SystemSpec {
        SystemSpec::new(function_name::<F>(), move |world, site| {
            site.judge(self(world).into_result())
        })
    }
}

// The function is bounded twice: by its parameters as written, from which they are inferred, and
// by what they are for any lifetime, with which it is called.
macro_rules! systems {
    ($($param:ident $index:tt),*) => {
        #[allow(unused_variables, unused_mut, clippy::too_many_arguments, non_snake_case)]
        impl<Function, O: Outcome, $($param: Param),*> System<fn($($param),*) -> O> for Function
        where
            Function: Send + Sync + 'static,
            for<'a> &'a Function: Fn($($param),*) -> O + Fn($($param::Item<'_>),*) -> O,
        {
            fn compile(self, book: &mut Rulebook) -> SystemSpec {
                fn call<O, $($param),*>(function: impl Fn($($param),*) -> O, $($param: $param),*) -> O {
                    function($($param),*)
                }
                let name = function_name::<Function>();
                let (needs, states) = Declared::gather(book, &name, |d| ($($param::declare(d),)*));
                SystemSpec::new(name, move |world, site| {
                    let run = |world: &mut World| {
                        let mut loans = world.lend(&needs)?;
                        call(&self, $($param::fetch(&states.$index, &mut loans)?),*).into_result()
                    };
                    let outcome = run(world);
                    world.merge_drafts(&needs);
                    site.judge(outcome)?;
                    world.apply_deferred(site)
                })
            }
        }

        #[allow(unused_variables, unused_mut, clippy::too_many_arguments, non_snake_case)]
        impl<Function, O: Outcome, Own: Data, $($param: Param),*>
            EntitySystem<fn(Entity, Own, $($param),*) -> O> for Function
        where
            Function: Send + Sync + 'static,
            for<'a> &'a Function: Fn(Entity, Own, $($param),*) -> O
                + Fn(Entity, Item<'_, Own>, $($param::Item<'_>),*) -> O,
            Own: 'static,
        {
            fn compile(self, book: &mut Rulebook) -> SystemSpec {
                #[inline(always)]
                fn call<O, Own, $($param),*>(
                    function: impl Fn(Entity, Own, $($param),*) -> O,
                    entity: Entity,
                    own: Own,
                    $($param: $param),*
                ) -> O {
                    function(entity, own, $($param),*)
                }
                let name = function_name::<Function>();
                let (needs, (plan, states)) = Declared::gather(book, &name, |d| {
                    (Animate::<Own>::declare(d), ($($param::declare(d),)*))
                });
                SystemSpec::new(name, move |world, site| {
                    let run = |world: &mut World| {
                        let mut loans = world.lend(&needs)?;
                        let mut entities = Animate::<Own>::fetch(&plan, &mut loans)?;
                        $(let mut $param = $param::fetch(&states.$index, &mut loans)?;)*
                        entities.try_each(|entity, own| {
                            let outcome = call(&self, entity, own, $($param::lend(&mut $param, entity)),*);
                            site.judge(outcome.into_result().map_err(|error| error.on(entity)))
                        })
                    };
                    let outcome = run(world);
                    world.merge_drafts(&needs);
                    site.judge(outcome)?;
                    world.apply_deferred(site)
                })
            }
        }
    };
}
for_tuples!(systems);

type Animate<D> = Query<'static, D, Not<Inanimate>>;
