//! The rules of a game: its code and constants, which never change while it runs.
//!
//! [`Rules`] is the builder. The files here turn a game's systems, classes, behaviours and phases
//! into the records of a [`Rulebook`], which is what a world holds.

mod behaviour;
mod builtins;
mod class;
mod data;
mod exit;
mod fingerprint;
mod phase;
mod plugin_support;
mod system;

use std::sync::Arc;

pub use behaviour::{Behaviour, Hooks, Me};
pub(crate) use class::AsClass;
pub use class::{Class, ClassBuilder, of_class};
pub use data::ClassField;
pub use exit::Exit;
pub(crate) use exit::Leaving;
pub(crate) use fingerprint::ENGINE_VERSION;
pub use phase::{Next, Phase};
pub use system::{EntitySystem, System};
pub use tickwright_derive::CoreClass as Class;

use crate::entity::Entity;
use crate::error::{Outcome, Result, error};
use crate::events::Event;
use crate::id::IdAllocator;
use crate::matching::Plan;
use crate::math::{DVec3, Quat};
use crate::migration::Migration;
use crate::query::{Data, Filter, Mentions};
use crate::registry::{AsComponent, AsGrid, AsRelation, AsResource, AsVector, Message};
use crate::state::{State, Table};
use crate::store::Claims;
use crate::time::{Idle, Stage};
use crate::world::{AsGridSize, Derivation, OnError, Opaque, Rulebook, World};

/// A reusable part of some rules. A function from `Rules` to `Rules` is one.
pub trait Plugin {
    /// Adds the plugin's types, systems, derived data and opaque state.
    fn add_to(self, rules: Rules) -> Rules;
}

impl<F: FnOnce(Rules) -> Rules> Plugin for F {
    fn add_to(self, rules: Rules) -> Rules {
        self(rules)
    }
}

/// A game's systems, classes, phases and constants. Cloning is cheap.
///
/// Every type in a system's parameters, a class or a handler's signature registers itself. The
/// methods that register a type are for the rest, and the error at such a type's first use names
/// the one to add. Mistakes in the rules are reported when a [`Simulation`](crate::Simulation)
/// is built.
#[derive(Clone)]
#[must_use]
pub struct Rules(pub(crate) Arc<Rulebook>);

impl Default for Rules {
    fn default() -> Self {
        Self::new()
    }
}

impl Rules {
    /// Rules under which nothing happens.
    pub fn new() -> Self {
        Self(Arc::new(Rulebook::new()))
    }

    pub(crate) fn with<R>(mut self, change: impl FnOnce(&mut Rulebook) -> R) -> Self {
        let book = Arc::make_mut(&mut self.0);
        book.forget_summaries();
        change(book);
        self
    }

    /// Adds a system to [`Stage::Global`].
    pub fn system<M>(self, system: impl System<M>) -> Self {
        self.system_in(Stage::Global, system)
    }

    /// Adds a system to a stage, after those already in it.
    pub fn system_in<M>(self, stage: Stage, system: impl System<M>) -> Self {
        self.with(|book| {
            let system = system.compile(book);
            book.add_system(stage, system);
        })
    }

    /// Adds a system that is called for each entity that has its data, and is not
    /// [`Inanimate`](crate::Inanimate). It runs in [`Stage::PerEntity`].
    pub fn each<M>(self, system: impl EntitySystem<M>) -> Self {
        self.with(|book| {
            let system = system.compile(book);
            book.add_system(Stage::PerEntity, system);
        })
    }

    /// Names the system that was added last, for errors and the fingerprint. Otherwise it goes by
    /// its function's name.
    pub fn named(self, name: &str) -> Self {
        self.with(|book| book.amend_system("named", |system| system.name = name.to_owned()))
    }

    /// Says when the system that was added last has nothing to do. While everything is idle, a run
    /// skips ahead. The system must really do nothing in those ticks.
    pub fn idle(self, idle: impl Fn(&World) -> Idle + Send + Sync + 'static) -> Self {
        self.with(|book| book.amend_system("idle", |system| system.idle = Some(Arc::new(idle))))
    }

    /// Makes the system that was added last the server's alone: [predicted](crate::Tick::is_predicted) ticks
    /// leave it out. It is for what a client cannot or need not guess, such as enemies' plans, loot and
    /// the score. Every real tick runs it, so the rules are the same alone and in input sync.
    ///
    /// ```
    /// # use tickwright_core::*;
    /// # fn walk() {}
    /// # fn send_waves() {}
    /// let rules = Rules::new().system(walk).system(send_waves).never_predicted();
    /// ```
    #[doc(alias = "server_only", alias = "authoritative")]
    pub fn never_predicted(self) -> Self {
        self.with(|book| book.amend_system("never_predicted", |system| system.is_predicted = false))
    }

    /// Adds a plugin, all of whose systems are [never predicted](Self::never_predicted).
    pub fn unpredicted(self, plugin: impl Plugin) -> Self {
        let was_already = self.0.adds_unpredicted;
        let rules = self.with(|book| book.adds_unpredicted = true);
        rules.plugin(plugin).with(|book| book.adds_unpredicted = was_already)
    }

    /// Adds a handler for every event of a type. Handlers run when the tick's events drain.
    pub fn on<E: State, O: Outcome>(
        self,
        handler: impl Fn(&mut World, &Event<E>) -> O + Send + Sync + 'static,
    ) -> Self {
        self.with(|book| book.add_handler(handler))
    }

    /// Adds a plugin.
    pub fn plugin(self, plugin: impl Plugin) -> Self {
        plugin.add_to(self)
    }

    /// Adds a class, so that it can be spawned.
    pub fn class<C: Class>(self) -> Self {
        self.with(Rulebook::add_class::<C>)
    }

    /// Adds a phase, so that it can be pushed.
    pub fn phase<P: Phase>(self) -> Self {
        self.with(Rulebook::add_phase::<P>)
    }

    /// Adds a phase, and has new simulations start in it.
    pub fn first_phase<P: Phase>(self, phase: P) -> Self {
        self.phase::<P>()
            .with(|book| book.on_start(None, move |world| world.push_phase(phase.clone())))
    }

    /// Adds a resource, and the value that it starts with: in a new simulation, and in a save from
    /// before the rules had it.
    pub fn resource<T: State>(self, value: T) -> Self {
        self.with(|book| {
            let resource = book.register::<AsResource<T>>();
            book.on_start(Some(resource), move |world| world.insert_resource(value.clone()));
        })
    }

    /// Registers a component that no system or class mentions.
    pub fn component<T: State>(self) -> Self {
        self.with(Rulebook::register::<AsComponent<T>>)
    }

    /// Registers a relation that no system mentions.
    pub fn relation<R: State>(self) -> Self {
        self.with(Rulebook::register::<AsRelation<R>>)
    }

    /// Registers a [`Grid`](crate::Grid) that no system mentions.
    pub fn grid<T: State>(self) -> Self {
        self.with(|book| (book.register::<AsGrid<T>>(), book.register::<AsGridSize<T>>()))
    }

    /// Registers a [`PagedVec`](crate::PagedVec) that no system mentions.
    pub fn paged_vec<T: State>(self) -> Self {
        self.with(Rulebook::register::<AsVector<T>>)
    }

    /// Registers an event that no handler mentions.
    pub fn event<E: State>(self) -> Self {
        self.with(|book| book.add_message::<E>(Message::Event))
    }

    /// Registers a command that no system mentions.
    pub fn command<C: State>(self) -> Self {
        self.with(|book| book.add_message::<C>(Message::Command))
    }

    /// Registers the type of what a player brings to a seat, such as a name.
    pub fn join_data<J: State>(self) -> Self {
        self.with(|book| book.add_message::<J>(Message::JoinData))
    }

    /// Registers the game's input type, if no system mentions it.
    pub fn input<I: State>(self) -> Self {
        self.with(Rulebook::add_input::<I>)
    }

    /// Replaces the rule that makes a stand-in for a missing input from the seat's last one. By
    /// default that is the same again, without the edges of any [`Buttons`](crate::Buttons) in it.
    pub fn predict_input<I: State>(self, predict: fn(&I) -> I) -> Self {
        self.with(|book| book.set_predictor(predict))
    }

    /// Replaces the rule that makes the input of a player who is [away](World::is_away) from their
    /// last one, such as to keep their aim.
    ///
    /// By default that is the type's `Default`, or else each field's. If an enum in it has none, the
    /// seat has no input. Any [`Buttons`](crate::Buttons) that it lets go of are released.
    pub fn neutral_input<I: State>(self, neutral: fn(&I) -> I) -> Self {
        self.with(|book| book.set_neutral(neutral))
    }

    /// Registers a query with a monitor, for use through [`World::query`]. A monitor has to be
    /// known from the start, since its answer is worked out a tick ahead.
    pub fn query<D: Data, F: Filter>(self) -> Self {
        self.with(|book| {
            Plan::new::<D, F>(&mut Mentions::registering(book), &mut Claims::default(), &[])
        })
    }

    /// Registers derived data that no system mentions.
    pub fn derived<D: Derivation>(self) -> Self {
        self.with(Rulebook::add_derivation::<D>)
    }

    /// Registers opaque state that no system mentions.
    pub fn opaque<O: Opaque>(self) -> Self {
        self.with(Rulebook::add_opaque::<O>)
    }

    /// Adds constant data, which systems read as [`Const<T>`](crate::Const). It is never copied,
    /// and its content is in the fingerprint.
    pub fn constant<T: State>(self, value: T) -> Self {
        self.with(|book| book.add_constant(value))
    }

    /// Adds a [`Table`] of constant data in named rows.
    pub fn table<T: State>(self, rows: impl IntoIterator<Item = (impl AsRef<str>, T)>) -> Self {
        self.with(|book| book.add_table(Table::new(rows)))
    }

    /// Adds a way to find an entity's position for [`Simulation::locate`](crate::Simulation::locate),
    /// given the step fraction. It is for entities whose place is worked out rather than stored.
    /// The answer is in the world, whatever parent the entity has.
    /// Scenes and a server's sight go by it, and so ask it about an entity in each frame or update.
    pub fn locator(self, locate: fn(&World, Entity, f64) -> Option<DVec3>) -> Self {
        self.with(|book| book.locators.push(locate))
    }

    /// Adds a way to find which way an entity faces, as a [locator](Self::locator) finds where it is.
    /// Scenes ask it about each entity that a locator has found, and take its answer in place of the
    /// rotation of any `Transform`.
    pub fn orienter(self, orient: fn(&World, Entity, f64) -> Option<Quat>) -> Self {
        self.with(|book| book.orienters.push(orient))
    }

    /// Gives every spawn that has no [`Id`](crate::Id) one from `allocate`, which is called with
    /// 0, 1, 2 and so on. It must depend on nothing else. Ids that are held or retired are skipped,
    /// and so are those that the level gives.
    ///
    /// Its first sixteen ids are in the fingerprint.
    pub fn id_allocator(self, allocate: impl Fn(u64) -> String + Send + Sync + 'static) -> Self {
        self.with(|book| book.id_allocator = Some(IdAllocator::new(allocate)))
    }

    /// Names the game, so that another game's saves and replays are refused.
    pub fn game(self, name: &str) -> Self {
        self.with(|book| book.game = name.to_owned())
    }

    /// Sets the game's version, which is in the fingerprint. Raise it when a system's code changes
    /// what it does, or saves need a [migration](Self::migration). It starts at 1. A save from a
    /// later version is refused.
    pub fn version(self, version: u32) -> Self {
        self.with(|book| book.version = version)
    }

    /// Adds the code that brings a save from version `from` of the game to the next. A load runs
    /// each migration from the save's version on, and then matches what is left by name.
    pub fn migration(
        self,
        from: u32,
        migrate: impl Fn(&mut Migration) -> Result + Send + Sync + 'static,
    ) -> Self {
        self.with(|book| {
            if book.migrations.insert(from, Arc::new(migrate)).is_some() {
                book.fault(error!(Rules, "there are two migrations from version {from}"));
            }
        })
    }

    /// Lets a load drop data that the rules no longer have a place for, which is otherwise an error.
    /// `name` is that of a type or a class, or of a field: `Stats.mana`, `Order.Attack.target`.
    /// With `id_allocator`, rules that have none open a save from rules that had one.
    pub fn discard(self, name: &str) -> Self {
        self.with(|book| book.discarded.insert(name.to_owned()))
    }

    /// Sets what a returned error does.
    pub fn on_error(self, policy: OnError) -> Self {
        self.with(|book| book.on_error = policy)
    }
}
