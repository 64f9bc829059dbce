//! Classes: named sets of components and behaviours, with defaults.

use std::marker::PhantomData;

use super::behaviour::{Behaviour, Hooks};
use crate::entity::Entity;
use crate::error::{Result, error};
use crate::matching::Test;
use crate::query::Mentions;
use crate::registry::{AsComponent, ClassMember, Kind, Role, spelling};
use crate::state::State;
use crate::store::ColumnId;
use crate::world::{
    Bundle, CHECKED, Check, ClassSpec, HookGroup, Lifecycle, OperationSpec, Part, Rulebook, World,
    Writer,
};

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

/// The test for being of a class. While rules are built, naming a class adds it.
pub fn of_class<C: Class>(types: &mut Mentions<'_>) -> Test {
    if let Some(book) = types.open_book() {
        book.add_class::<C>();
    }
    Test::Has(types.column::<AsClass<C>>())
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
        let column = self.component(label, default);
        let class = self.spec.column;
        let mut hooks = Hooks::new(self.book, column);
        B::hooks(&mut hooks);
        let Hooks { create, destroy, update, handlers, operations, required, .. } = hooks;

        self.required.extend(required.into_iter().map(|column| (B::name(), column)));
        if create.is_some() || destroy.is_some() {
            self.spec.lifecycles.push(Lifecycle { create, destroy });
        }
        if let Some(hook) = update {
            HookGroup::add(&mut self.book.updates, class, hook);
        }
        for (event, hook) in handlers {
            HookGroup::add(
                &mut self.book.listeners.entry(event).or_default().behaviours,
                class,
                hook,
            );
        }
        for (type_id, name, answer) in operations {
            if self.spec.operations.iter().any(|known| known.type_id == type_id) {
                let class = self.spec.name;
                self.book.fault(error!(Rules, "the class `{class}` has two answers to `{name}`"));
            }
            self.spec.operations.push(OperationSpec { type_id, column, answer });
        }
    }
}

impl Rulebook {
    pub(super) fn add_class<C: Class>(&mut self) {
        if self.find::<AsClass<C>>().is_some() {
            return;
        }
        let name = C::NAME;
        let spec = ClassSpec {
            name,
            former_names: C::FORMER_NAMES,
            tags: C::TAGS,
            column: self.register::<AsClass<C>>(),
            parts: Vec::new(),
            lifecycles: Vec::new(),
            operations: Vec::new(),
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
        self.has_destroy_hooks |= spec.has_destroy_hook();
        self.columns.set_class(spec.column, self.classes.len());
        self.classes.push(spec);
    }
}

/// The members of the class `C`.
pub struct AsClass<C>(PhantomData<C>);

impl<C: Class> Kind for AsClass<C> {
    type Stored = ClassMember;
    type Named = ClassMember;
    const ROLE: Role = Role::Class;
    const REGISTER: [&'static str; 2] = [".class::<", ">()"];

    fn name() -> String {
        C::NAME.to_owned()
    }

    fn spelling() -> String {
        spelling::<C>()
    }
}

impl Check<'_> {
    /// Checks that the entity can be of the class `C`.
    #[inline]
    pub fn class<C: Class>(&mut self) -> Result {
        let column = self.world.book.column::<AsClass<C>>()?;
        self.class_column(column)
    }
}

impl Writer<'_> {
    /// Makes the entity a member of the class `C`.
    #[inline]
    pub fn class<C: Class>(&mut self) {
        let column = self.world.book.find::<AsClass<C>>().expect(CHECKED);
        self.class_column(column, C::TAGS);
    }

    /// The same for its entity and those after it, `count` in all. The class has no tags.
    pub fn class_all<C: Class>(&mut self, count: usize) {
        let column = self.world.book.find::<AsClass<C>>().expect(CHECKED);
        self.extend(column, vec![ClassMember; count]);
    }
}

/// Classes.
impl World {
    /// The members of a class, in spawn order.
    pub fn of_class<C: Class>(&self) -> impl Iterator<Item = Entity> {
        let shape = self.book.find::<AsClass<C>>().map(|column| self.store.shape(column));
        shape.into_iter().flat_map(|shape| shape.numbers().map(Entity))
    }
}
