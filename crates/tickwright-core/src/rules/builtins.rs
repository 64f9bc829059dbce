//! The columns and resources that every world has, whatever its game.

use super::phase::Phases;
use crate::entity::Origin;
use crate::error::{Result, error};
use crate::id::Id;
use crate::players::Seats;
use crate::random::Random;
use crate::registry::{
    AsComponent, AsRelation, AsResource, ChildOf, ColumnSpec, ENTITIES, EVENTS, IDS, Inanimate,
    MINTED, Message, PHASES, RANDOM, Role, SEATS, TAGS,
};
use crate::store::Values;
use crate::world::{EventQueue, Minted, Rulebook, Tags, World};

impl Rulebook {
    /// Rules with only what every world has.
    pub fn new() -> Self {
        let mut book = Self::default();
        book.version = 1;
        let columns = [
            book.columns.add(ColumnSpec::new(Role::Entity, "origin".into(), || {
                Box::new(Values::<Origin>::by_entity(None))
            })),
            book.columns.add(ColumnSpec::new(Role::Id, "text".into(), Id::column)),
            book.columns.add(ColumnSpec::new(Role::Entity, "tags".into(), Tags::column)),
            book.register::<AsResource<Random>>(),
            book.register::<AsResource<EventQueue>>(),
            book.register::<AsResource<Phases>>(),
            book.register::<AsResource<Seats>>(),
            book.register::<AsResource<Minted>>(),
        ];
        assert_eq!(columns, [ENTITIES, IDS, TAGS, RANDOM, EVENTS, PHASES, SEATS, MINTED]);
        book.register::<AsComponent<Inanimate>>();
        book.register::<AsRelation<ChildOf>>();
        book.add_seat_statuses();
        book
    }
}

impl World {
    /// Gives a new world's built-in resources their first values.
    pub(crate) fn add_builtins(&mut self, random: Random) {
        self.store.column_mut(RANDOM).values.push(random);
        self.store.column_mut(EVENTS).values.push(EventQueue::default());
        self.store.column_mut(PHASES).values.push(Phases::default());
        self.store.column_mut(SEATS).values.push(Seats::default());
        self.store.column_mut(MINTED).values.push(Minted::default());
    }

    /// Checks what the engine takes for granted of its own resources, after they came from outside.
    pub(crate) fn check_builtins(&self) -> Result {
        for column in [RANDOM, EVENTS, PHASES, SEATS, MINTED] {
            if self.store.values[column.index()].is_empty() {
                let label = self.book.columns[column.index()].label();
                return Err(error!(Data, "the state lacks `{label}`"));
            }
        }
        for phase in &self.phases().stack {
            self.book.types.check_packed(Message::Phase, phase)?;
        }
        for event in self.queued_events() {
            if !event.is_foreign {
                self.book.types.check_packed(Message::Event, &event.payload)?;
            }
        }
        Ok(())
    }
}
