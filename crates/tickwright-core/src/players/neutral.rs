//! The input of a player who is away.

use crate::state::{Schema, Visitor};
use crate::{Buttons, State};

/// How to make it.
pub enum Neutral<I> {
    /// The input type's default.
    Default(I),
    /// The game's own rule, given the last input.
    Rule(fn(&I) -> I),
    /// Nothing says which value of the type is at rest, so the seat has no input.
    Unknown,
}

impl<I: State> Neutral<I> {
    pub fn of_type() -> Self {
        let bytes = Schema::of::<I>().blank_value();
        bytes.and_then(|bytes| I::from_bytes(&bytes).ok()).map_or(Self::Unknown, Self::Default)
    }

    /// The input that follows `last`. A button that it lets go of is released in it, once.
    pub fn after(&self, last: &I) -> Option<I> {
        let mut next = match self {
            Self::Default(value) => value.clone(),
            Self::Rule(rule) => rule(last),
            Self::Unknown => return None,
        };
        let mut before = Vec::new();
        last.clone().visit(&mut EachButtons(|buttons: &mut Buttons| before.push(*buttons)));
        let mut before = before.into_iter();
        next.visit(&mut EachButtons(|buttons: &mut Buttons| {
            buttons.follow(before.next().unwrap_or_default());
        }));
        Some(next)
    }
}

/// Shows a function all the buttons in a value.
pub struct EachButtons<F>(pub F);

impl<F: FnMut(&mut Buttons)> Visitor for EachButtons<F> {
    fn buttons(&mut self, buttons: &mut Buttons) {
        (self.0)(buttons);
    }
}
