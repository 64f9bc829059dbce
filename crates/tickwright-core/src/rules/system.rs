//! Turning plain functions into systems.

use std::sync::Arc;

use crate::entity::Entity;
use crate::error::{Outcome, Result, error};
use crate::query::{Data, Item, Not, Query};
use crate::registry::{Inanimate, function_name};
use crate::state::name_key;
use crate::time::Stage;
use crate::world::{Declared, Param, Rulebook, Site, SystemSpec, World};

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

impl SystemSpec {
    fn new(
        name: String,
        run: impl Fn(&mut World, &Site<'_>) -> Result + Send + Sync + 'static,
    ) -> Self {
        Self {
            name,
            stage: Stage::Global,
            key: 0,
            run: Arc::new(run),
            idle: None,
            is_predicted: true,
        }
    }
}

impl Rulebook {
    pub(super) fn add_system(&mut self, stage: Stage, mut system: SystemSpec) {
        system.stage = stage;
        system.is_predicted = !self.adds_unpredicted;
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
        if let Some(at) = self.last_system {
            self.systems[..=at].rotate_right(1);
        }
        self.last_system = Some(0);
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
        impl<Function, O: Outcome, EntityData: Data, $($param: Param),*>
            EntitySystem<fn(Entity, EntityData, $($param),*) -> O> for Function
        where
            Function: Send + Sync + 'static,
            for<'a> &'a Function: Fn(Entity, EntityData, $($param),*) -> O
                + Fn(Entity, Item<'_, EntityData>, $($param::Item<'_>),*) -> O,
            EntityData: 'static,
        {
            fn compile(self, book: &mut Rulebook) -> SystemSpec {
                #[inline(always)]
                fn call<O, EntityData, $($param),*>(
                    function: impl Fn(Entity, EntityData, $($param),*) -> O,
                    entity: Entity,
                    data: EntityData,
                    $($param: $param),*
                ) -> O {
                    function(entity, data, $($param),*)
                }
                let name = function_name::<Function>();
                let (needs, (plan, states)) = Declared::gather(book, &name, |d| {
                    (Animate::<EntityData>::declare(d), ($($param::declare(d),)*))
                });
                SystemSpec::new(name, move |world, site| {
                    let run = |world: &mut World| {
                        let mut loans = world.lend(&needs)?;
                        let mut entities = Animate::<EntityData>::fetch(&plan, &mut loans)?;
                        if needs.has_deferred {
                            // It acts for its entity, even if it only reads the data.
                            entities.visit_only(loans.simulated);
                        }
                        $(let mut $param = $param::fetch(&states.$index, &mut loans)?;)*
                        entities.try_each(|entity, data| {
                            let outcome = call(&self, entity, data, $($param::lend(&mut $param, entity)),*);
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
