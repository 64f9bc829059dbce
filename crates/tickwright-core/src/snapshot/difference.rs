//! One field that is not the same in two states.

use std::fmt;

use crate::entity::Entity;
use crate::registry::Role;
use crate::state::Value;

/// What a [`Difference`] is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Subject {
    /// The simulation's `name` or `tick`, or the entity `counter`.
    Simulation,
    /// Whether an entity `exists`, or its `origin` or `tags`. Of one that is in one state only,
    /// nothing else is listed.
    Entity,
    /// An entity's own id.
    Id,
    /// A component.
    Component,
    /// An entity's pairs of one relation. The path starts with the object's id.
    Relation,
    /// Whether an entity is of a class.
    Class,
    /// A resource. The generator is `Random`, and queued events are `tickwright::Events`.
    Resource,
    /// A paged vector. The path starts with the index.
    Vector,
    /// A grid. The path starts with the cell's index, row by row.
    Grid,
    /// What a monitor is about to report.
    Monitor,
    /// The `commands` or `inputs` that wait for the next tick.
    Pending,
}

impl From<Role> for Subject {
    fn from(role: Role) -> Self {
        match role {
            Role::Entity => Self::Entity,
            Role::Id => Self::Id,
            Role::Component => Self::Component,
            Role::Relation => Self::Relation,
            Role::Class => Self::Class,
            Role::Resource => Self::Resource,
            Role::Vector => Self::Vector,
            Role::Grid => Self::Grid,
            Role::Monitor => Self::Monitor,
        }
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// One field that is not the same in two states.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// The entity, unless the field belongs to none.
    pub entity: Option<Entity>,
    /// Its id.
    pub id: Option<String>,
    /// Its class, if it has one.
    pub class: Option<String>,
    /// What sort of thing the field is in.
    pub subject: Subject,
    /// Which one: a component's name, for example.
    pub name: String,
    /// The fields, keys and indexes that lead from there. It is empty for the whole value.
    pub path: Vec<String>,
    /// The value in the first state, if that has one.
    pub left: Option<Value>,
    /// The value in the second.
    pub right: Option<Value>,
}

impl Difference {
    /// The name and the path, as in `Position.x`.
    pub fn field(&self) -> String {
        self.path.iter().fold(self.name.clone(), |field, step| format!("{field}.{step}"))
    }

    /// Whose field it is, as in ``battle-7 (Ship), component `Position.x` ``.
    pub(crate) fn place(&self) -> String {
        let class = self
            .class
            .as_ref()
            .map_or(String::new(), |class| format!(" ({})", class.escape_debug()));
        let entity =
            self.id.as_ref().map_or(String::new(), |id| format!("{}{class}, ", id.escape_debug()));
        format!("{entity}{} `{}`", self.subject, self.field().escape_debug())
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LONGEST: usize = 200;
        let [left, right] = [&self.left, &self.right].map(|value| {
            let text = value.as_ref().map_or("absent".into(), Value::to_string);
            text.char_indices()
                .nth(LONGEST)
                .map_or(text.clone(), |(at, _)| format!("{}…", &text[..at]))
        });
        write!(f, "{}: {left} against {right}", self.place())
    }
}
