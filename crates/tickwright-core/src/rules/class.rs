//! Classes: named sets of components and behaviours, with defaults.

use std::any::{Any, TypeId};
use std::sync::Arc;

use super::{AsClass, AsComponent, Behaviour, Hook, HookGroup, Hooks, Mentions, Rulebook};
use crate::error::error;
use crate::query::Test;
use crate::store::ColumnId;
use crate::world::{Check, Writer};
use crate::{Bundle, Result, State};

/// A kind of entity: a struct of components and behaviours, whose `Default` is their default state.
///
/// Spawn one as you would any struct, or by name with [`World::spawn_named`](crate::World::spawn_named).
/// As a query filter it passes its members.
///
/// ```
/// # use tickwright_core::*;
/// # #[derive(State, Clone, Default)] struct Hull(u32);
/// # #[derive(State, Clone, Default)] struct Shield(u32);
/// #[derive(Class, Default)]
/// #[class(tags("ship"))]
/// struct Frigate {
///     hull: Hull,
///     shield: Shield,
/// }
///
/// let mut sim = Simulation::new("docks", TickRate::hz(60), Rules::new().class::<Frigate>())?;
/// let frigate = sim.spawn(Frigate { hull: Hull(80), ..Frigate::default() })?;
/// assert_eq!(sim.world().class_of(frigate), Some("Frigate"));
/// # Ok::<(), Error>(())
/// ```
pub trait Class: Bundle + Default {
    /// The name by which levels and tools know it.
    const NAME: &'static str;
    /// The tags that its members start with.
    const TAGS: &'static [&'static str];

    #[doc(hidden)]
    const FORMER_NAMES: &'static [&'static str];

    #[doc(hidden)]
    fn declare_fields(self, class: &mut ClassBuilder<'_>);
    #[doc(hidden)]
    fn check_fields(&self, check: &mut Check<'_>) -> Result;
    #[doc(hidden)]
    fn write_fields(self, writer: &mut Writer<'_>);
}

/// The test for being of a class.
pub fn of_class<C: Class>(types: &mut Mentions<'_>) -> Test {
    Test::Has(types.class::<C>())
}

#[derive(Clone)]
pub struct ClassSpec {
    pub name: &'static str,
    pub former_names: &'static [&'static str],
    pub tags: &'static [&'static str],
    pub column: ColumnId,
    pub parts: Vec<Part>,
    /// The create and destroy hooks of each behaviour that has either, in the class's order.
    pub lives: Vec<(Option<Hook>, Option<Hook>)>,
    /// Who answers each type of operation: the behaviour's column, and an `Answer<O>`.
    pub operations: Vec<(TypeId, ColumnId, Arc<dyn Any + Send + Sync>)>,
}

/// A field of a class.
#[derive(Clone)]
pub struct Part {
    pub label: &'static str,
    pub column: ColumnId,
    pub default: Vec<u8>,
}

/// A class in the making.
pub struct ClassBuilder<'a> {
    book: &'a mut Rulebook,
    spec: ClassSpec,
    /// Each behaviour's name, with a column that it requires.
    required: Vec<(String, ColumnId)>,
}

impl ClassBuilder<'_> {
    /// Adds a field.
    pub fn component<T: State>(&mut self, label: &'static str, default: T) -> ColumnId {
        let column = self.book.register::<AsComponent<T>>();
        if self.spec.parts.iter().any(|part| part.column == column) {
            let (class, name) = (self.spec.name, T::name());
            self.book.fault(error!(Rules, "the class `{class}` lists `{name}` twice"));
        }
        if self.spec.parts.iter().any(|part| part.label == label) {
            self.book.fault(error!(
                Rules,
                "the class `{}` has two fields named `{label}`", self.spec.name
            ));
        }
        self.spec.parts.push(Part { label, column, default: default.to_bytes() });
        column
    }

    /// Adds a field whose hooks run.
    pub fn behaviour<B: Behaviour>(&mut self, label: &'static str, default: B) {
        let (column, class) = (self.component(label, default), self.spec.column);
        let mut hooks = Hooks::new(self.book, column);
        B::hooks(&mut hooks);
        let Hooks { create, destroy, update, handlers, operations, required, .. } = hooks;

        self.required.extend(required.into_iter().map(|column| (B::name(), column)));
        if create.is_some() || destroy.is_some() {
            self.spec.lives.push((create, destroy));
        }
        update.into_iter().for_each(|hook| HookGroup::add(&mut self.book.updates, class, hook));
        for (event, hook) in handlers {
            HookGroup::add(
                &mut self.book.listeners.entry(event).or_default().behaviours,
                class,
                hook,
            );
        }
        for (operation, name, answer) in operations {
            if self.spec.operations.iter().any(|(known, ..)| *known == operation) {
                let class = self.spec.name;
                self.book.fault(error!(Rules, "the class `{class}` has two answers to `{name}`"));
            }
            self.spec.operations.push((operation, column, answer));
        }
    }
}

impl Rulebook {
    pub(super) fn add_class<C: Class>(&mut self) {
        if self.find::<AsClass<C>>().is_some() {
            return;
        }
        let (name, tags, column) = (C::NAME, C::TAGS, self.register::<AsClass<C>>());
        let (parts, lives, operations) = Default::default();
        let spec = ClassSpec {
            name,
            former_names: C::FORMER_NAMES,
            tags,
            column,
            parts,
            lives,
            operations,
        };
        let mut builder = ClassBuilder { book: self, spec, required: Vec::new() };
        C::default().declare_fields(&mut builder);

        let ClassBuilder { spec, required, .. } = builder;
        for (behaviour, column) in required {
            if spec.parts.iter().all(|part| part.column != column) {
                let lacking = &self.columns[column.index()].name;
                self.fault(error!(
                    Rules,
                    "the class `{name}` lacks `{lacking}`, which `{behaviour}` requires"
                ));
            }
        }
        if self.classes.iter().any(|known| known.name == name) {
            let fix = "give one another with `#[class(name = \"…\")]`";
            self.fault(error!(Rules, "two classes are named `{name}`; {fix}"));
        }
        if spec.lives.iter().any(|(_, destroy)| destroy.is_some()) {
            self.mourned.push(self.classes.len());
        }
        self.classes.push(spec);
    }
}
