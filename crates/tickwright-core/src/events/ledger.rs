//! Remembering which events the outside has heard, so that re-runs do not repeat them.

use std::collections::VecDeque;

use super::{Audience, Prediction, Queued, Station};
use crate::Origin;
use crate::state::TypeKey;

/// Which ticks are final, so that their events go to confirmed subscribers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Confirm {
    /// Each, as soon as it is sealed. This suits a simulation that does not predict.
    #[default]
    EveryTick,
    /// Those whose number is below this.
    Before(u64),
}

struct Heard {
    tick: u64,
    event: Queued,
    is_confirmed: bool,
}

#[derive(Default)]
pub struct Ledger {
    pub confirm: Confirm,
    /// The events of the ticks that stand, in order, while a rewind can reach them or they are
    /// still to be confirmed.
    standing: VecDeque<Heard>,
    /// The events of ticks that were undone, in order of identity. Each is `None` once re-emitted.
    doubtful: Vec<((Origin, TypeKey), Option<Heard>)>,
}

fn identity(event: &Queued) -> (Origin, TypeKey) {
    (event.origin, event.payload.key())
}

impl Ledger {
    /// Takes the events of a tick that has been sealed.
    pub fn record(&mut self, tick: u64, events: &mut Vec<Queued>, station: &Station) {
        if events.is_empty() || !station.is_heard() {
            return events.clear();
        }
        for event in events.drain(..) {
            let first = self.doubtful.partition_point(|(known, _)| *known < identity(&event));
            let mut same = self.doubtful[first..]
                .iter_mut()
                .take_while(|(known, _)| *known == identity(&event));
            let before = same.find_map(|(_, heard)| heard.take());
            if before.is_none() {
                station.publish(&event, Audience::Predicted(Prediction::Happened));
            }
            let is_confirmed = before.is_some_and(|before| before.is_confirmed);
            self.standing.push_back(Heard { tick, event, is_confirmed });
            if self.confirm == Confirm::EveryTick {
                self.standing.back_mut().into_iter().for_each(|heard| heard.confirm(station));
            }
        }
    }

    /// The ticks from `tick` on have been undone.
    pub fn doubt(&mut self, tick: u64) {
        let first = self.standing.partition_point(|heard| heard.tick < tick);
        self.doubtful.extend(
            self.standing.drain(first..).map(|heard| (identity(&heard.event), Some(heard))),
        );
        self.doubtful
            .sort_by_key(|(identity, heard)| (*identity, heard.as_ref().map(|heard| heard.tick)));
    }

    /// Takes over from the ledger of a simulation that this one replaces.
    pub fn succeed(&mut self, mut old: Self) {
        old.standing.retain(|heard| !heard.is_confirmed);
        old.doubtful.retain(|(_, heard)| heard.as_ref().is_some_and(|heard| !heard.is_confirmed));
        old.doubt(0);
        self.doubtful = old.doubtful;
    }

    /// Cancels what the ticks before `now` were run again without. This waits for the end of a run,
    /// so that an event with the game's own origin can move to a later tick of it.
    pub fn cancel_lapsed(&mut self, now: u64, station: &Station) {
        self.doubtful.retain(|(_, heard)| {
            let Some(heard) = heard else { return false };
            if heard.tick < now {
                station.publish(&heard.event, Audience::Predicted(Prediction::Cancelled));
            }
            heard.tick >= now
        });
    }

    /// Confirms what is now final, and forgets what is before `reach` and confirmed.
    pub fn settle(&mut self, reach: u64, station: &Station) {
        let end = match self.confirm {
            Confirm::EveryTick => u64::MAX,
            Confirm::Before(tick) => tick,
        };
        let final_ones = self.standing.iter_mut().take_while(|heard| heard.tick < end);
        final_ones.for_each(|heard| heard.confirm(station));
        while self.standing.pop_front_if(|heard| heard.is_confirmed && heard.tick < reach).is_some()
        {
        }
    }
}

impl Heard {
    fn confirm(&mut self, station: &Station) {
        if !std::mem::replace(&mut self.is_confirmed, true) {
            station.publish(&self.event, Audience::Confirmed);
        }
    }
}
