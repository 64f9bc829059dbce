//! Fair mode: what it adds to input sync, for duels.
//!
//! A tick does not run until every player's input for it has come, so nobody's input is ever replaced by a
//! guess. And each input is passed on to the others as soon as it comes, as a *hint*, so that every player
//! hears of the others equally soon.
//!
//! One player can then hold up all the rest, so there are two limits. A player whose input is too long in
//! coming is cut off, and the match goes on without them until they have loaded it again. A player who
//! keeps the others waiting too much of the time is sent away for good.

use std::collections::BTreeMap;

use tickwright_core::netcode::SeatInputs;
use tickwright_core::{Field, Seat};

use super::Outbound;
use crate::protocol::{InputBatch, Unreliable};
use crate::rate_limit::TokenBucket;
use crate::server::roster::{ClientId, InputBuffer, RemoteClient, Roster};
use crate::{Farewell, Hosting, Peer, Reason, limits};

/// Every tick waits for inputs that are on their way, and nobody sees that. A longer wait is a stall.
const UNNOTICED_SECONDS: f64 = 0.25;

pub struct FairPlay {
    /// One for each client with seats that has ever loaded the match.
    players: BTreeMap<ClientId, Player>,
    /// Since when the next tick has been waiting, on the server's clock.
    waiting_since: Option<f64>,
    /// Until when the match counts as running slow, after time that it will not make up.
    slow_until: f64,
    /// The seats that the others can see that they are waiting for, in order.
    late_seats: Vec<Seat>,
    has_new_inputs: bool,
    longest_wait_seconds: f64,
    grace_seconds: f64,
}

struct Player {
    /// The first tick whose inputs have not come. A player that the match does not wait for has none.
    awaited_tick: Option<u64>,
    /// The seconds for which it may still keep the others waiting.
    delay_limit: TokenBucket,
}

/// A pass of the main loop that has ended with a tick which lacks an input.
pub struct BlockedPass {
    pub tick: u64,
    pub now: f64,
    /// The seconds since the pass before.
    pub seconds: f64,
    /// Those of them that are more than the match can catch up by.
    pub lost_seconds: f64,
    pub is_server_behind: bool,
}

/// Whom the match waits for.
impl FairPlay {
    pub fn new(hosting: &Hosting) -> Self {
        Self {
            players: BTreeMap::new(),
            waiting_since: None,
            slow_until: 0.0,
            late_seats: Vec::new(),
            has_new_inputs: false,
            longest_wait_seconds: 2.0 * hosting.timeout_seconds,
            grace_seconds: hosting.grace_seconds,
        }
    }

    /// Nobody is waited for until they have loaded the new epoch.
    pub fn begin_epoch(&mut self) {
        self.end_wait();
        for player in self.players.values_mut() {
            player.awaited_tick = None;
        }
    }

    pub fn change_id(&mut self, old: ClientId, new: ClientId) {
        if let Some(player) = self.players.remove(&old) {
            self.players.insert(new, player);
        }
    }

    pub fn forget(&mut self, id: ClientId) {
        self.players.remove(&id);
    }

    /// Waits for a player that has loaded, from this tick on, unless it is waited for already.
    pub fn await_player(&mut self, id: ClientId, tick: u64) {
        let most_seconds = self.longest_wait_seconds + self.grace_seconds;
        let player = self.players.entry(id).or_insert_with(|| Player {
            awaited_tick: None,
            delay_limit: TokenBucket::new(limits::LATE_SHARE, most_seconds),
        });
        player.awaited_tick.get_or_insert(tick);
    }

    /// Takes note of a client's buffer, after a batch of inputs has gone into it.
    pub fn note_inputs(&mut self, id: ClientId, buffer: &InputBuffer, tick: u64, has_new: bool) {
        self.has_new_inputs |= has_new;
        if let Some(player) = self.players.get_mut(&id)
            && let Some(awaited) = &mut player.awaited_tick
        {
            *awaited = buffer.first_gap_from(tick.max(*awaited));
        }
    }

    /// Whether a tick lacks an input that it waits for.
    pub fn lacks_inputs(&self, roster: &Roster, tick: u64) -> bool {
        self.players.iter().any(|(id, player)| player.is_late(roster.client(*id), tick))
    }
}

/// The wait.
impl FairPlay {
    pub fn late_seats(&self) -> &[Seat] {
        &self.late_seats
    }

    pub fn end_wait(&mut self) {
        self.waiting_since = None;
        self.late_seats.clear();
    }

    /// Leaves so many seconds out of the wait so far.
    pub fn extend_deadline(&mut self, seconds: f64) {
        if let Some(since) = &mut self.waiting_since {
            *since += seconds;
        }
    }

    /// Charges a blocked pass to the players that are late, and gives those to disconnect, each with why.
    pub fn wait(&mut self, roster: &Roster, pass: &BlockedPass) -> Vec<(Peer, Farewell)> {
        let now = pass.now;
        let waited_seconds = now - *self.waiting_since.get_or_insert(now);
        if pass.lost_seconds > 0.0 && !pass.is_server_behind {
            self.slow_until = now + UNNOTICED_SECONDS;
        }
        let is_stalled = waited_seconds > UNNOTICED_SECONDS;
        let is_noticed = is_stalled || now < self.slow_until;
        let charged_seconds = pass.seconds_to_charge(is_stalled);

        let longest = self.longest_wait_seconds;
        let mut to_disconnect = Vec::new();
        self.late_seats.clear();
        for (id, player) in &mut self.players {
            let client = roster.client(*id);
            if !player.is_late(client, pass.tick) {
                continue;
            }
            let is_too_often = !player.delay_limit.spend(now, charged_seconds);
            // Two who vanish together are waited for together, though one had sent an input more.
            let is_too_long = waited_seconds > longest || now - client.heard_at() > longest;
            if is_too_often || is_too_long {
                to_disconnect.extend(player.give_up(client, is_too_often, longest));
            } else if is_noticed {
                self.late_seats.extend(client.seats());
            }
        }
        self.late_seats.sort();
        to_disconnect
    }
}

/// Hints.
impl FairPlay {
    /// If any input has come since the last call, sends each client the others' inputs for the ticks that
    /// have yet to run.
    pub fn send_hints(&mut self, out: &mut Outbound<'_>) {
        if !self.has_new_inputs {
            return;
        }
        self.has_new_inputs = false;
        let everyones = buffered_inputs(out.roster, out.simulation.tick());
        if everyones.ticks.is_empty() {
            return;
        }
        for (peer, id) in out.roster.peers() {
            let hints = hints_for(out.roster.client(id), &everyones);
            if let Some(link) = out.endpoint.link_mut(peer) {
                link.send_unreliable(Unreliable::Inputs(hints).encode(out.epoch, link.room()));
            }
        }
    }
}

/// All the clients' inputs, for as many ticks from `first` on as might go to one of them as a batch.
fn buffered_inputs(roster: &Roster, first: u64) -> InputBatch {
    let buffers = roster.iter().map(|(_, client)| &client.inputs);
    let mut batch = InputBatch { first_tick: first, ticks: Vec::new() };
    let Some(last) = buffers.clone().filter_map(InputBuffer::last_tick).max() else { return batch };
    for tick in (first..=last).take(InputBatch::MOST_TICKS as usize) {
        let inputs: SeatInputs =
            buffers.clone().filter_map(|buffer| buffer.get(tick)).flatten().cloned().collect();
        // A reader's own are left out, and are no more than a batch's tick by themselves.
        if inputs.to_bytes().len() > 2 * InputBatch::MOST_TICK_BYTES {
            break;
        }
        batch.ticks.push(inputs);
    }
    batch
}

/// The others' inputs, as far as a batch can have them.
fn hints_for(reader: &RemoteClient, everyones: &InputBatch) -> InputBatch {
    let of_others = |inputs: &SeatInputs| -> SeatInputs {
        inputs.iter().filter(|(seat, _)| !reader.has_seat(*seat)).cloned().collect()
    };
    let fits = |inputs: &SeatInputs| inputs.to_bytes().len() <= InputBatch::MOST_TICK_BYTES;
    let mut ticks: Vec<_> = everyones.ticks.iter().map(of_others).take_while(fits).collect();
    // The reader may be further ahead than anyone else.
    while ticks.pop_if(|inputs| inputs.is_empty()).is_some() {}
    InputBatch { first_tick: everyones.first_tick, ticks }
}

impl BlockedPass {
    /// How much of the pass is held against a late player. A short wait costs only the time that the
    /// match loses by it, and none is a player's fault while the server itself is behind.
    fn seconds_to_charge(&self, is_stalled: bool) -> f64 {
        if self.is_server_behind {
            0.0
        } else if is_stalled {
            self.seconds
        } else {
            self.lost_seconds
        }
    }
}

impl Player {
    fn is_late(&self, client: &RemoteClient, tick: u64) -> bool {
        !client.is_leaving() && self.awaited_tick.is_some_and(|awaited| awaited <= tick)
    }

    /// Stops the wait for a late player. It gives the peer to disconnect, if the player is playing.
    fn give_up(
        &mut self,
        client: &RemoteClient,
        is_too_often: bool,
        longest_wait_seconds: f64,
    ) -> Option<(Peer, Farewell)> {
        let playing = client.connection().filter(|connection| connection.is_loaded);
        if is_too_often && let Some(connection) = playing {
            let what = "it kept the others waiting for its input";
            let units = "s at a stretch, or half of the time";
            return Some((connection.peer, Farewell::over(what, longest_wait_seconds, units)));
        }
        // It keeps its seats for the grace period. A client that has lost its link opens another, and is
        // awaited again once it has loaded.
        tracing::warn!("the match goes on without the seats {:?}", client.seat_numbers());
        self.awaited_tick = None;
        Some((playing?.peer, Farewell::new(Reason::Lost, "its input did not come in time")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_others_wait_for_half_of_the_time_in_the_long_run() {
        for (share, is_allowed) in [(0.5, true), (0.51, false)] {
            let id = ClientId::of_ticket(0);
            let mut fair = FairPlay::new(&Hosting::new());
            fair.await_player(id, 0);
            let limit = &mut fair.players.get_mut(&id).unwrap().delay_limit;
            let lasts = (0..10_000).all(|second| limit.spend(f64::from(second), share));
            assert_eq!(lasts, is_allowed);
        }
    }
}
