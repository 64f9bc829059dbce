//! The state types that the rules know, by name, and the roles in which they may be packed.

use std::any::{TypeId, type_name};
use std::collections::BTreeMap;

use super::rust_names::spelling;
use crate::entity::Entity;
use crate::error::{Error, Result, error};
use crate::state::{Packed, Schema, State, TypeKey, Value};

/// A role in which a type travels as a [`Packed`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Message {
    Event,
    Command,
    JoinData,
    Input,
    Phase,
}

impl Message {
    /// Its name, and the method that registers it.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Event => ("event", "event"),
            Self::Command => ("command", "command"),
            Self::JoinData => ("join data", "join_data"),
            Self::Input => ("input", "input"),
            Self::Phase => ("phase", "phase"),
        }
    }
}

#[derive(Clone)]
pub struct TypeSpec {
    pub name: String,
    pub schema: Schema,
    pub messages: Vec<Message>,
    type_id: TypeId,
    check: fn(&Packed) -> Result,
    visit: fn(&mut Packed, &mut dyn FnMut(&mut Entity)),
}

/// The state types that some rules know.
#[derive(Clone, Default)]
pub struct Types {
    specs: BTreeMap<TypeKey, TypeSpec>,
    /// The Rust type that has each name: those in `specs`, and the types of their fields.
    names: BTreeMap<TypeKey, TypeId>,
}

impl TypeSpec {
    fn of<T: State>(schema: Schema) -> Self {
        Self {
            name: T::name(),
            schema,
            messages: Vec::new(),
            type_id: TypeId::of::<T>(),
            check: |packed| packed.unpack::<T>().map(drop),
            visit: |packed, visit| {
                let Some(mut value) = packed.get::<T>() else { return };
                value.visit_entities(visit);
                *packed = Packed::new(&value);
            },
        }
    }
}

impl Types {
    /// Adds a type. Returns an error for each name in it that another type has already.
    #[must_use]
    pub fn add<T: State>(&mut self) -> Vec<Error> {
        let schema = Schema::of::<T>();
        let mut clashes = Vec::new();
        for (type_id, name) in schema.named() {
            let first_with_name = *self.names.entry(TypeKey::of_name(&name)).or_insert(type_id);
            if first_with_name != type_id {
                let place = if type_id == TypeId::of::<T>() { "is" } else { "is inside" };
                let path = type_name::<T>();
                let fix = "give one another with `#[state(name = \"…\")]`";
                clashes.push(error!(
                    Rules,
                    "two types are named `{name}`, of which one {place} `{path}`; {fix}"
                ));
            }
        }
        self.specs.entry(TypeKey::of::<T>()).or_insert(TypeSpec::of::<T>(schema));
        clashes
    }

    /// Lets a type that has been added travel in this role.
    pub fn allow(&mut self, key: TypeKey, role: Message) {
        let roles = &mut self.specs.get_mut(&key).expect("the type has been added").messages;
        // They are kept in order, so that the fingerprint does not depend on the order of the
        // calls.
        if let Err(at) = roles.binary_search(&role) {
            roles.insert(at, role);
        }
    }

    pub fn get(&self, key: &TypeKey) -> Option<&TypeSpec> {
        self.specs.get(key)
    }

    /// Every type, in order of key.
    pub fn iter(&self) -> impl Iterator<Item = (&TypeKey, &TypeSpec)> {
        self.specs.iter()
    }

    pub fn name(&self, key: TypeKey) -> &str {
        self.get(&key).map_or("?", |known| &known.name)
    }

    /// Packs a value whose type is registered in this role.
    pub fn pack<T: State>(&self, role: Message, value: &T) -> Result<Packed> {
        if let Some(known) = self.get(&TypeKey::of::<T>())
            && known.type_id == TypeId::of::<T>()
            && known.messages.contains(&role)
        {
            return Ok(Packed::new(value));
        }
        let (noun, method) = role.words();
        let name = T::name();
        let fix = format!("add `.{method}::<{}>()` to them", spelling::<T>());
        Err(error!(Unregistered, "the rules do not know the {noun} `{name}`; {fix}"))
    }

    /// Packs a value for a journal, and checks that it can be read again.
    pub fn pack_checked<T: State>(&self, role: Message, value: &T) -> Result<Packed> {
        let packed = self.pack(role, value)?;
        packed.unpack::<T>()?;
        Ok(packed)
    }

    /// Checks that a value from outside is of a type registered in this role, and can be read.
    pub fn check_packed(&self, role: Message, packed: &Packed) -> Result {
        let (noun, _) = role.words();
        let Some(known) = self.get(&packed.key()) else {
            return Err(error!(Unregistered, "the rules do not know the type of one {noun}"));
        };
        if !known.messages.contains(&role) {
            return Err(error!(Unregistered, "the rules do not know the {noun} `{}`", known.name));
        }
        (known.check)(packed)
    }

    /// Shows `visit` each entity in a value, which it may replace.
    pub fn visit_packed(&self, packed: &mut Packed, visit: &mut dyn FnMut(&mut Entity)) {
        if let Some(known) = self.get(&packed.key()) {
            (known.visit)(packed, visit);
        }
    }

    pub fn read_packed(&self, packed: &Packed) -> Result<Value> {
        let Some(known) = self.get(&packed.key()) else {
            return Err(error!(Unregistered, "the rules do not know the value's type"));
        };
        known.schema.read(packed.bytes())
    }
}
