//! What a column is for.

use crate::state::State;

/// What a column's values are. Files hold a role by its number, so the order must not change.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// Each living entity's origin, and its tags.
    Entity,
    /// Id texts, which outlive their entities.
    Id,
    Component,
    Relation,
    /// Membership of a class.
    Class,
    Resource,
    Vector,
    Grid,
    /// What monitors will report, and the old values that go with it.
    Monitor,
}

impl Role {
    /// Part of a column's label, and so of the hash.
    pub fn word(self) -> &'static str {
        match self {
            Self::Entity => "entity",
            Self::Id => "id",
            Self::Component => "component",
            Self::Relation => "relation",
            Self::Class => "class",
            Self::Resource => "resource",
            Self::Vector => "vector",
            Self::Grid => "grid",
            Self::Monitor => "monitor",
        }
    }

    pub fn label(self, name: &str) -> String {
        format!("{}:{name}", self.word())
    }

    /// Whether the column's numbers are entities, and not indexes.
    pub fn is_by_entity(self) -> bool {
        !matches!(self, Self::Resource | Self::Vector | Self::Grid)
    }

    /// Whether an entity's value goes when it does.
    pub fn is_mortal(self) -> bool {
        matches!(self, Self::Entity | Self::Component | Self::Relation | Self::Class)
    }
}
