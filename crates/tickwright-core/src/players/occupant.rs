//! Who is in each seat, and whether they are away.

use super::seats::Seats;
use crate::error::Result;
use crate::journal::{Command, SeatChange};
use crate::registry::{AsVector, Message, SEATS};
use crate::seat::{Occupant, Seat};
use crate::state::State;
use crate::store::{ColumnId, Values};
use crate::world::{Rulebook, World};

/// Only a seat that is not simply a person's, who is there, has one. They are in order of seat.
#[derive(State, Clone, Copy, PartialEq)]
#[state(name = "tickwright::SeatStatus")]
struct SeatStatus {
    seat: Seat,
    occupant: Occupant,
    is_away: bool,
}

impl SeatStatus {
    fn usual(seat: Seat) -> Self {
        Self { seat, occupant: Occupant::Person, is_away: false }
    }
}

impl Rulebook {
    pub(crate) fn add_seat_statuses(&mut self) {
        self.register::<AsVector<SeatStatus>>();
        self.add_message::<SeatChange>(Message::Command);
    }
}

/// Who is playing.
impl World {
    /// What sort of player has [joined](Self::seats) a seat, if one has.
    pub fn occupant(&self, seat: Seat) -> Option<Occupant> {
        let is_taken = self.builtin::<Seats>(SEATS).0.contains_key(&seat);
        is_taken.then(|| self.status(seat).occupant)
    }

    /// Whether a seat is kept for a player who is not there: their connection is silent or lost, or
    /// they have paused. Their input is [neutral](crate::Rules::neutral_input) meanwhile.
    pub fn is_away(&self, seat: Seat) -> bool {
        self.status(seat).is_away
    }

    /// The seats that a lobby should count, in order: those of people and test bots who are not away.
    pub fn players(&self) -> impl Iterator<Item = Seat> {
        self.seats().filter(|seat| {
            let status = self.status(*seat);
            status.occupant != Occupant::FillerBot && !status.is_away
        })
    }

    /// In order.
    pub(super) fn away_seats(&self) -> impl Iterator<Item = Seat> {
        let statuses = self.statuses().pages().iter().flat_map(|page| &page.items);
        statuses.filter(|status| status.is_away).map(|status| status.seat)
    }

    /// The commands that go before a player's joining, so that whatever handles that knows who they
    /// are. A person who takes a seat that has no status needs none.
    pub(crate) fn changes_for_joining(
        &self,
        seat: Seat,
        occupant: Occupant,
    ) -> impl Iterator<Item = Command> + use<> {
        let status = self.status(seat);
        // The seat may be left first, in the same tick, and so lose the status that it has now.
        let needs_occupant = occupant != Occupant::Person || status.occupant != Occupant::Person;
        let changes = [
            needs_occupant.then_some(SeatChange::Occupant(occupant)),
            status.is_away.then_some(SeatChange::Away(false)),
        ];
        changes.into_iter().flatten().map(move |change| Command::change_seat(seat, change))
    }

    /// The commands that give a seat that is taken this status. With no `occupant`, that stays.
    pub(crate) fn changes_for_seat(
        &self,
        seat: Seat,
        occupant: Option<Occupant>,
        is_away: bool,
    ) -> impl Iterator<Item = Command> + use<> {
        let is_taken = self.builtin::<Seats>(SEATS).0.contains_key(&seat);
        let status = self.status(seat);
        let changes = [
            occupant.filter(|new| *new != status.occupant).map(SeatChange::Occupant),
            (is_away != status.is_away).then_some(SeatChange::Away(is_away)),
        ];
        let changes = changes.into_iter().flatten().filter(move |_| is_taken);
        changes.map(move |change| Command::change_seat(seat, change))
    }

    pub(super) fn change_seat(&mut self, seat: Seat, change: SeatChange) {
        let mut status = self.status(seat);
        match change {
            SeatChange::Occupant(occupant) => status.occupant = occupant,
            SeatChange::Away(is_away) => status.is_away = is_away,
        }
        self.set_status(status);
    }

    pub(super) fn forget_status(&mut self, seat: Seat) {
        self.set_status(SeatStatus::usual(seat));
    }

    fn set_status(&mut self, status: SeatStatus) {
        if self.status(status.seat) == status {
            return;
        }
        let replaced = match self.find_status(status.seat) {
            Ok(at) => at..at + 1,
            Err(at) => at..at,
        };
        let kept = (status != SeatStatus::usual(status.seat)).then_some(status);
        let column = self.status_column();
        self.store.column_mut(column).values.splice(replaced, kept);
    }

    fn status(&self, seat: Seat) -> SeatStatus {
        let kept = self.find_status(seat).ok().and_then(|at| self.statuses().at(at));
        kept.copied().unwrap_or(SeatStatus::usual(seat))
    }

    /// Where a seat's status is, or else where it would go.
    fn find_status(&self, seat: Seat) -> Result<usize, usize> {
        let statuses = self.statuses();
        let pages = statuses.pages().iter();
        let at = pages.map(|page| page.items.partition_point(|status| status.seat < seat)).sum();
        if statuses.at(at).is_some_and(|status| status.seat == seat) { Ok(at) } else { Err(at) }
    }

    fn statuses(&self) -> &Values<SeatStatus> {
        self.store.column(self.status_column()).values
    }

    fn status_column(&self) -> ColumnId {
        self.book.find::<AsVector<SeatStatus>>().expect("all rules have the seats' statuses")
    }
}
