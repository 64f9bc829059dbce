//! Behaviours: state with hooks, for the logic that is best written one entity at a time.

use std::any::{Any, TypeId};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use crate::entity::Entity;
use crate::error::{Outcome, Result, error};
use crate::events::{Event, PackedEvent};
use crate::panics;
use crate::registry::{AsComponent, Message, function_name};
use crate::state::{State, TypeKey, name_key};
use crate::store::ColumnId;
use crate::time::Idle;
use crate::world::{Answer, Hook, Operation, Rulebook, World};

/// A component with hooks. They run for entities whose [`Class`](crate::Class) lists it as a
/// behaviour, for as long as the entity has it.
///
/// ```
/// # use tickwright_core::*;
/// #[derive(State, Clone, Default)]
/// struct Door {
///     open_ticks: u32,
/// }
///
/// #[derive(State, Clone)]
/// struct Knock;
///
/// impl Behaviour for Door {
///     fn hooks(hooks: &mut Hooks<Self>) {
///         hooks.on(|mut door, _: &Event<Knock>| door.open_ticks = 120);
///         hooks.update(|mut door| door.open_ticks = door.open_ticks.saturating_sub(1));
///     }
/// }
/// ```
pub trait Behaviour: State {
    /// Lists the hooks.
    fn hooks(hooks: &mut Hooks<'_, Self>);
}

/// What a hook is given: its behaviour's state, to which it dereferences, and the way to the rest.
pub struct Me<'w, B> {
    world: &'w mut World,
    entity: Entity,
    column: ColumnId,
    state: PhantomData<B>,
}

impl<B: Behaviour> Me<'_, B> {
    /// The entity whose behaviour this is.
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// The world. What a hook does to it takes effect at once.
    pub fn world(&mut self) -> &mut World {
        self.world
    }

    /// Queues an event with this entity as its sender.
    pub fn emit<E: State>(&mut self, event: impl Into<Event<E>>) -> Result {
        self.world.emit::<E>(event.into().by(self.entity))
    }
}

/// The state stays in its column, so that a call which comes back to the same behaviour sees every
/// write. A hook may despawn its own entity, and still finds the value: it is held until the seal.
const HELD: &str = "a removed value is held until the tick is sealed";

impl<B: Behaviour> Deref for Me<'_, B> {
    type Target = B;
    #[inline]
    fn deref(&self) -> &B {
        self.world.store.column(self.column).held(self.entity.0).expect(HELD)
    }
}

impl<B: Behaviour> DerefMut for Me<'_, B> {
    #[inline]
    fn deref_mut(&mut self) -> &mut B {
        self.world.store.column_mut(self.column).held_mut(self.entity.0).expect(HELD)
    }
}

/// Where a [`Behaviour`] lists its hooks. Each returns nothing, or a [`Result`].
pub struct Hooks<'a, B> {
    book: &'a mut Rulebook,
    column: ColumnId,
    pub(super) create: Option<Hook>,
    pub(super) update: Option<Hook>,
    pub(super) destroy: Option<Hook>,
    pub(super) handlers: Vec<(TypeKey, Hook)>,
    pub(super) operations: Vec<(TypeId, String, Arc<dyn Any + Send + Sync>)>,
    pub(super) required: Vec<ColumnId>,
    state: PhantomData<B>,
}

impl<'a, B: Behaviour> Hooks<'a, B> {
    pub(super) fn new(book: &'a mut Rulebook, column: ColumnId) -> Self {
        Self {
            book,
            column,
            create: None,
            update: None,
            destroy: None,
            handlers: Vec::new(),
            operations: Vec::new(),
            required: Vec::new(),
            state: PhantomData,
        }
    }

    /// Refuses any class that lists this behaviour without the component or behaviour `T`.
    pub fn requires<T: State>(&mut self) {
        self.required.push(self.book.register::<AsComponent<T>>());
    }

    /// Runs when the entity is spawned. If it fails, the spawn does, and the entity is destroyed.
    pub fn create<O: Outcome>(&mut self, hook: fn(Me<'_, B>) -> O) {
        self.create = self.sole("create", self.create.is_some(), hook);
    }

    /// Runs every tick, from the one after the entity was spawned in.
    pub fn update<O: Outcome>(&mut self, hook: fn(Me<'_, B>) -> O) {
        self.update = self.sole("update", self.update.is_some(), hook);
    }

    /// Runs when the entity is despawned: after its children's, and while it is still whole.
    pub fn destroy<O: Outcome>(&mut self, hook: fn(Me<'_, B>) -> O) {
        self.destroy = self.sole("destroy", self.destroy.is_some(), hook);
    }

    /// Says when the update hook, given before this, has nothing to do for any entity.
    /// See [`Rules::idle`](crate::Rules::idle).
    pub fn idle(&mut self, idle: fn(&World) -> Idle) {
        match &mut self.update {
            Some(update) => update.idle = Some(idle),
            None => self.book.fault(error!(Rules, "`idle` has to follow `update`").by(&B::name())),
        }
    }

    /// Runs for each event of a type that targets this entity, or has no target.
    pub fn on<E: State, O: Outcome>(&mut self, handler: fn(Me<'_, B>, &Event<E>) -> O) {
        self.book.add_message::<E>(Message::Event);
        let hook = self.hook(&format!("on {}", self.handlers.len()), move |me, queued| {
            queued.map_or(Ok(()), |queued| handler(me, &queued.unpack()?).into_result())
        });
        self.handlers.push((TypeKey::of::<E>(), hook));
    }

    /// Answers an operation.
    pub fn answer<O: Operation>(&mut self, answer: fn(Me<'_, B>, O) -> Result<O::Reply>) {
        let (column, name) = (self.column, B::name());
        let answer: Answer<O> = Box::new(move |world, entity, operation| {
            let me = Me { world, entity, column, state: PhantomData };
            panics::with_system(&name, Some(entity), || answer(me, operation))
                .map_err(|error| error.by(&name).on(entity))
        });
        self.operations.push((TypeId::of::<O>(), function_name::<O>(), Arc::new(answer)));
    }

    fn sole<O: Outcome>(
        &mut self,
        what: &str,
        taken: bool,
        hook: fn(Me<'_, B>) -> O,
    ) -> Option<Hook> {
        if taken {
            self.book.fault(error!(Rules, "there are two `{what}` hooks").by(&B::name()));
        }
        Some(self.hook(what, move |me, _| hook(me).into_result()))
    }

    fn hook(
        &self,
        what: &str,
        run: impl Fn(Me<'_, B>, Option<&PackedEvent>) -> Result + Send + Sync + 'static,
    ) -> Hook {
        let (name, column) = (B::name(), self.column);
        Hook {
            key: name_key(&format!("{name} {what}")),
            name,
            column,
            run: Arc::new(move |world, entity, event| {
                run(Me { world, entity, column, state: PhantomData }, event)
            }),
            idle: None,
        }
    }
}
