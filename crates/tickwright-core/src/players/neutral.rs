//! The input of a player who is away.

use crate::state::{Buttons, Schema, State, pair_buttons};

/// How to make it.
pub enum Neutral<I> {
    /// From the defaults of the input type, or of its parts.
    OfType(Schema),
    /// The game's own rule, given the last input.
    Rule(fn(&I) -> I),
}

impl<I: State> Neutral<I> {
    pub fn of_type() -> Self {
        Self::OfType(Schema::of::<I>())
    }

    /// The input that follows `last`. A button that it lets go of is released in it, once.
    ///
    /// Nothing says which value is at rest of an enum with no default. An input that has one first has
    /// its other parts put to rest, and then there is none.
    pub fn after(&self, last: &I) -> Option<I> {
        let (mut next, is_at_rest) = match self {
            Self::OfType(schema) => {
                let blanked = schema.blanked(&last.to_bytes()).ok()?;
                (I::from_bytes(&blanked.bytes).ok()?, blanked.is_whole)
            }
            Self::Rule(rule) => (rule(last), true),
        };
        pair_buttons(&mut next, last.clone(), Buttons::follow);
        (is_at_rest || !next.same(last)).then_some(next)
    }
}
