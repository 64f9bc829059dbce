//! Leaving a level for another. What goes along is the business of `campaign/`.

use crate::error::{Result, error};
use crate::registry::AsResource;
use crate::state::State;
use crate::world::{Deferred, World};

/// The way to another level of a [`Campaign`](crate::Campaign), for [`World::go_to`].
///
/// It is state, so that a flight of stairs can hold one that its level file gives.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[state(name = "tickwright::Exit")]
#[non_exhaustive]
#[must_use]
pub struct Exit {
    /// The next level, as whatever loads it knows it. For a `Game`, that is its path among the assets.
    pub level: String,
    /// The id or the tag of the entities there at which the travellers arrive.
    pub entrance: Option<String>,
    /// Whether the level that is left is forgotten, and so would be built anew.
    pub for_good: bool,
    /// Whether nothing travels, and every level is forgotten.
    pub starts_over: bool,
}

impl Exit {
    /// The way to a level.
    pub fn to(level: impl Into<String>) -> Self {
        Self { level: level.into(), ..Self::default() }
    }

    /// Has the travellers arrive at the entity with this id, or else in turn at those with this tag.
    pub fn at(self, entrance: impl Into<String>) -> Self {
        Self { entrance: Some(entrance.into()), ..self }
    }

    /// Forgets the level that is left.
    pub fn for_good(self) -> Self {
        Self { for_good: true, ..self }
    }

    /// Begins a new campaign in the next level: nothing travels, and every level is forgotten.
    pub fn starting_over(self) -> Self {
        Self { starts_over: true, ..self }
    }
}

/// The exit that the rules have taken. A state-sync client is sent it, and so knows that a level follows.
#[derive(State, Clone, Default)]
#[state(name = "tickwright::Leaving")]
pub struct Leaving(Option<Exit>);

/// Leaving the level.
impl World {
    /// Ends the level with this tick, and names the next. The simulation then
    /// [is over](crate::Simulation::is_over), until something [travels](crate::Simulation::travel_to)
    /// on from it. Of several exits in one tick, the first is taken.
    ///
    /// # Errors
    /// The rules have no [`Campaign`](crate::Campaign), or the exit names no level.
    pub fn go_to(&mut self, exit: Exit) -> Result {
        if self.book.find::<AsResource<Leaving>>().is_none() {
            return Err(error!(
                Unregistered,
                "the rules have no campaign to go on with; add `.plugin(Campaign::new())` to them"
            ));
        }
        if exit.level.is_empty() {
            return Err(error!(Argument, "the exit names no level"));
        }
        if self.exit().is_some() {
            return Ok(());
        }
        self.insert_resource(Leaving(Some(exit)))
    }

    /// The exit by which the level is being [left](Self::go_to), if it is.
    pub fn exit(&self) -> Option<&Exit> {
        let column = self.book.find::<AsResource<Leaving>>()?;
        self.store.column::<Leaving>(column).values.at(0)?.0.as_ref()
    }

    /// Stays in the level after all, as when the next one would not load.
    pub fn cancel_exit(&mut self) {
        if self.exit().is_some()
            && let Ok(leaving) = self.resource_mut::<Leaving>()
        {
            leaving.0 = None;
        }
    }
}

impl Deferred<'_> {
    /// See [`World::go_to`].
    pub fn go_to(&mut self, exit: Exit) {
        self.run(move |world| world.go_to(exit));
    }
}
