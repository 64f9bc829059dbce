//! The state types that the rules know, by name, and the roles in which they may be packed.

use std::any::{TypeId, type_name};

use super::Rulebook;
use crate::error::error;
use crate::state::{Packed, Schema, TypeKey};
use crate::{Entity, Result, State, Value};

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

impl Rulebook {
    pub(super) fn add_type<T: State>(&mut self) -> &mut TypeSpec {
        let (key, type_id) = (TypeKey::of::<T>(), TypeId::of::<T>());
        let schema = Schema::of::<T>();
        for (own, name) in schema.named() {
            if *self.names.entry(TypeKey::of_name(&name)).or_insert(own) != own {
                let (path, fix) =
                    (type_name::<T>(), "give one another with `#[state(name = \"…\")]`");
                let place = if own == type_id { "is" } else { "is inside" };
                self.fault(error!(
                    Rules,
                    "two types are named `{name}`, of which one {place} `{path}`; {fix}"
                ));
            }
        }
        let check = |packed: &Packed| packed.unpack::<T>().map(drop);
        self.types.entry(key).or_insert(TypeSpec {
            name: T::name(),
            schema,
            messages: vec![],
            type_id,
            check,
            visit: |packed, visit| {
                let Some(mut value) = packed.get::<T>() else { return };
                value.visit_entities(visit);
                *packed = Packed::new(&value);
            },
        })
    }

    pub fn add_message<T: State>(&mut self, role: Message) {
        let messages = &mut self.add_type::<T>().messages;
        if let Err(at) = messages.binary_search(&role) {
            messages.insert(at, role);
        }
    }

    /// Packs a value whose type is registered in this role.
    pub fn pack<T: State>(&self, role: Message, value: &T) -> Result<Packed> {
        match self.types.get(&TypeKey::of::<T>()) {
            Some(known) if known.type_id == TypeId::of::<T>() && known.messages.contains(&role) => {
                Ok(Packed::new(value))
            }
            _ => {
                let ((noun, method), name) = (role.words(), T::name());
                let fix = format!("add `.{method}::<{}>()` to them", spelling::<T>());
                Err(error!(Unregistered, "the rules do not know the {noun} `{name}`; {fix}"))
            }
        }
    }

    /// Packs a value for a journal, where it is sure to be read again.
    pub fn pack_checked<T: State>(&self, role: Message, value: &T) -> Result<Packed> {
        self.pack(role, value).and_then(|packed| packed.unpack::<T>().map(|_| packed))
    }

    /// Checks that a value from outside is of a type registered in this role, and can be read.
    pub fn check_packed(&self, role: Message, packed: &Packed) -> Result {
        let known = self.types.get(&packed.key()).filter(|known| known.messages.contains(&role));
        let unknown = || match (self.types.get(&packed.key()), role.words().0) {
            (Some(TypeSpec { name, .. }), noun) => {
                error!(Unregistered, "the rules do not know the {noun} `{name}`")
            }
            (None, noun) => error!(Unregistered, "the rules do not know the type of one {noun}"),
        };
        (known.ok_or_else(unknown)?.check)(packed)
    }

    /// Shows `visit` each entity in a value, which it may replace.
    pub fn visit_packed(&self, packed: &mut Packed, visit: &mut dyn FnMut(&mut Entity)) {
        self.types.get(&packed.key()).into_iter().for_each(|known| (known.visit)(packed, visit));
    }

    pub fn read_packed(&self, packed: &Packed) -> Result<Value> {
        let unknown = || error!(Unregistered, "the rules do not know the value's type");
        self.types.get(&packed.key()).ok_or_else(unknown)?.schema.read(packed.bytes())
    }

    pub fn type_name(&self, key: TypeKey) -> &str {
        self.types.get(&key).map_or("?", |known| &known.name)
    }
}

/// A type as code that has imported it writes it, for advice on what to add.
pub fn spelling<T>() -> String {
    let words = type_name::<T>().split_inclusive(['<', '>', '(', ')', '[', ']', ',', ' ']);
    words.filter_map(|word| word.rsplit("::").next()).collect()
}
