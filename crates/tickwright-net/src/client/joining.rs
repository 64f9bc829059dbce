//! The options that a client is made with.
//!
//! [`Joining`] is a builder, and `connect` in `mod.rs` turns it into a client. The client keeps it, since the
//! options are needed again: for the hello on each new link, and to set up a simulation for each epoch.

use std::sync::Arc;

use tickwright_core::netcode::{Identity, Packed};
use tickwright_core::{Feed, Result, Rules, Setup, Simulation, State, TickRate};

use crate::protocol::EpochStart;
use crate::{Conditions, InputDelay, PlayerKey, Ticket};

/// How to run a [`Client`](crate::Client).
///
/// ```
/// # use tickwright_core::*;
/// # use tickwright_net::*;
/// # #[derive(State, Clone)] struct Name(String);
/// # let (rules, (_, transport)) = (Rules::new().join_data::<Name>(), in_process());
/// let (client, sim) = Joining::new(rules).join_data(Name("Ada".into())).connect(transport)?;
/// # Ok::<(), Error>(())
/// ```
#[must_use]
pub struct Joining {
    pub(crate) rules: Rules,
    adjust: Option<Arc<dyn Fn(Setup) -> Setup + Send + Sync>>,
    pub(super) seats: usize,
    pub(super) join_data: Vec<Packed>,
    pub(super) feeds: Vec<Box<dyn Feed>>,
    pub(crate) name: String,
    pub(super) key: Option<PlayerKey>,
    pub(super) token: Option<String>,
    pub(super) match_name: Option<String>,
    pub(super) is_test_bot: bool,
    pub(super) ticket: Option<Ticket>,
    pub(super) input_delays: Vec<InputDelay>,
    pub(super) predicts: bool,
    fade_seconds: f64,
    pub(super) loads_by_itself: bool,
    pub(super) patience_seconds: f64,
    pub(super) conditions: Option<Conditions>,
}

impl Joining {
    /// One player, under the rules that the server has.
    pub fn new(rules: Rules) -> Self {
        Self {
            rules,
            adjust: None,
            seats: 1,
            join_data: Vec::new(),
            feeds: Vec::new(),
            name: String::new(),
            key: None,
            token: None,
            match_name: None,
            is_test_bot: false,
            ticket: None,
            input_delays: Vec::new(),
            predicts: true,
            fade_seconds: 0.1,
            loads_by_itself: true,
            patience_seconds: 60.0,
            conditions: None,
        }
    }

    /// Asks for so many seats, up to 8, for players who share a machine. With 0 it is a spectator.
    pub fn seats(self, seats: u16) -> Self {
        Self { seats: seats.into(), ..self }
    }

    /// What the first seat's player joins with. Call it again for the next seat.
    pub fn join_data(mut self, data: impl State) -> Self {
        self.join_data.push(Packed::new(&data));
        self
    }

    /// What plays the first seat: a device or a bot. Call it again for the next seat.
    pub fn feed(mut self, feed: impl Feed + 'static) -> Self {
        self.feeds.push(Box::new(feed));
        self
    }

    /// Tells the rules that its seats are played by [test bots](tickwright_core::Occupant::TestBot), and
    /// not by people. The server has only its word for that.
    pub fn test_bot(self) -> Self {
        Self { is_test_bot: true, ..self }
    }

    /// What the [lobby](crate::Lobby) and chat call its player. The first 24 characters count. The rules
    /// are not told: for them, put the name in the [join data](Self::join_data) too.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Comes back to any seat that the match is keeping for the player with this key.
    pub fn key(self, key: PlayerKey) -> Self {
        Self { key: Some(key), ..self }
    }

    /// On a server of [many matches](crate::Matches), joins or begins the one with this name. The default
    /// is the one that the token names, or else any that has room.
    pub fn in_match(self, name: impl Into<String>) -> Self {
        Self { match_name: Some(name.into()), ..self }
    }

    /// A token for the server to check.
    pub fn token(self, token: impl Into<String>) -> Self {
        Self { token: Some(token.into()), ..self }
    }

    /// Comes back to the seats of an earlier client, in its place. If the server no longer keeps
    /// them, it joins as anyone does.
    pub fn ticket(self, ticket: Ticket) -> Self {
        Self { ticket: Some(ticket), ..self }
    }

    /// Sets the first seat's input delay in input sync. Call it again for the next seat: the last is
    /// also that of the seats after it. By default there is none, or in lockstep it follows the round trip.
    pub fn input_delay(mut self, delay: InputDelay) -> Self {
        self.input_delays.push(delay);
        self
    }

    /// In state sync, only draws what the server sends, whatever the rules say is predicted.
    pub fn without_prediction(self) -> Self {
        Self { predicts: false, ..self }
    }

    /// Over how many seconds the error of a wrong prediction fades from
    /// [`Simulation::blended`]. The default is 0.1. A client that draws nothing saves work with 0.
    pub fn fade(self, seconds: f64) -> Self {
        Self { fade_seconds: seconds, ..self }
    }

    /// Keeps a server that waits for its clients waiting, at each level, until
    /// [`Client::finish_loading`](crate::Client::finish_loading) is called.
    pub fn load_by_hand(self) -> Self {
        Self { loads_by_itself: false, ..self }
    }

    /// For how many seconds it tries to get a lost connection back. The default is 60. For the first
    /// connection it keeps trying.
    pub fn patience(self, seconds: f64) -> Self {
        Self { patience_seconds: seconds, ..self }
    }

    /// Makes the connection worse on purpose, in both directions.
    pub fn conditions(self, conditions: Conditions) -> Self {
        Self { conditions: Some(conditions), ..self }
    }

    /// Changes the [`Setup`] of each simulation, to give it threads, for one.
    pub fn setup(self, adjust: impl Fn(Setup) -> Setup + Send + Sync + 'static) -> Self {
        Self { adjust: Some(Arc::new(adjust)), ..self }
    }

    pub(super) fn smooths_corrections(&self) -> bool {
        self.fade_seconds > 0.0
    }

    /// The share of a correction that fades in so many seconds.
    pub(super) fn faded_share(&self, seconds: f64) -> f64 {
        seconds / self.fade_seconds.abs()
    }

    /// The setup of an epoch's simulation.
    pub(super) fn setup_for(&self, start: &EpochStart, history_ticks: u32) -> Result<Setup> {
        Ok(self.server_setup_for(start)?.history(history_ticks))
    }

    /// The same with the game's own history, for a client that takes over from its host.
    pub(super) fn server_setup_for(&self, start: &EpochStart) -> Result<Setup> {
        let rules = self.rules.clone().with_level_data(start.level_data.clone())?;
        let setup = Setup::new(TickRate::from_tick_seconds(start.tick_seconds), rules);
        Ok(self.adjusted(setup).seed(start.seed.clone()))
    }

    /// What there is to show until the server's state has come.
    pub(super) fn placeholder(&self) -> Result<Simulation> {
        self.adjusted(Setup::new(TickRate::hz(20), self.rules.clone()))
            .history(1)
            .build("connecting")
    }

    /// What the server is told of the rules, with whatever the setup adds to them.
    pub(crate) fn identity(&self) -> Identity {
        let setup = self.adjusted(Setup::new(TickRate::hz(20), self.rules.clone()));
        setup.rules().identity()
    }

    fn adjusted(&self, setup: Setup) -> Setup {
        match &self.adjust {
            Some(adjust) => adjust(setup),
            None => setup,
        }
    }
}
