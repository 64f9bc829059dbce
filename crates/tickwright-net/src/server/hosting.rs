//! The options for hosting a match, and the game's own checks of what clients send.
//!
//! [`Hosting`] is a builder. Its methods cannot fail, so the options are validated when the server starts,
//! and each part of the server then takes the ones that it needs. The server keeps the `Hosting` for the
//! game's functions in it, which it calls as players join, commands come and levels change. A client can
//! send anything to those checks, so a panic in one only turns down what was sent.

use std::collections::BTreeSet;
use std::path::PathBuf;

use tickwright_core::netcode::Packed;
use tickwright_core::{
    Command, Feed, Result, Seat, Simulation, State, TickRate, World, catch_panic,
};
use tickwright_files::Save;

use super::Tokens;
use super::roster::ROSTER_KEY;
use crate::error::error;
use crate::protocol::Hello;
use crate::{Secrets, limits};

/// What a server sends its clients.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// What changed, of what each may [see](crate::Sharing).
    #[default]
    State,
    /// Each tick's inputs and commands. Clients run the whole game, so nothing can be hidden, and
    /// traffic does not depend on the size of the world.
    Inputs,
    /// The same, for duels: a tick waits for every seat's input, and each player predicts as much
    /// as any other.
    Fair,
}

/// How to run a [`Server`](crate::Server).
///
/// ```
/// # use tickwright_core::*;
/// # use tickwright_net::*;
/// # let sim = Simulation::new("arena", TickRate::hz(60), Rules::new())?;
/// # let (transport, _) = in_process();
/// let server = Hosting::new().mode(Mode::Inputs).seats(4).wait_for(2).start(sim, transport)?;
/// # Ok::<(), Error>(())
/// ```
#[must_use]
pub struct Hosting {
    pub(super) mode: Mode,
    window_ticks: Option<u32>,
    pub(super) send_every_ticks: u32,
    pub(super) bytes_per_second: u32,
    pub(super) threads: Option<usize>,
    seats: u16,
    seats_of: Option<Box<dyn FnMut(&World) -> Vec<Seat> + Send>>,
    pub(super) per_address: u16,
    pub(super) spectators: u16,
    pub(super) spectators_see_all: bool,
    pub(super) spectator_delay_seconds: f64,
    pub(super) waives_hiding: bool,
    pub(super) tokens: Option<Tokens>,
    /// What a token has to name, if it names a match.
    pub(super) match_name: Option<String>,
    pub(super) wait_for: u16,
    pub(super) timeout_seconds: f64,
    pub(super) grace_seconds: f64,
    pub(super) stop_after_ticks: Option<u64>,
    pub(super) bots: Box<dyn FnMut(&World) -> Vec<(Seat, Box<dyn Feed>)> + Send>,
    pub(super) stand_in_after_seconds: Option<f64>,
    applicant_checks: Vec<Box<dyn FnMut(&World, &Applicant<'_>) -> Result + Send>>,
    command_checks: Vec<Box<dyn FnMut(&World, &Command) -> Result + Send>>,
    input_checks: Vec<Box<dyn FnMut(&World, Seat, &Packed) -> bool + Send>>,
    pub(super) next_level: Option<Box<dyn FnMut(&Simulation) -> Result<Option<Simulation>> + Send>>,
    pub(super) checkpoints: Option<CheckpointSchedule>,
    pub(super) saved_roster: Option<String>,
    pub(super) secrets: Option<Secrets>,
}

pub(super) struct CheckpointSchedule {
    pub path: PathBuf,
    pub interval_seconds: f64,
}

impl Default for Hosting {
    fn default() -> Self {
        Self::new()
    }
}

impl Hosting {
    /// The defaults.
    pub fn new() -> Self {
        Self {
            mode: Mode::State,
            window_ticks: None,
            send_every_ticks: 1,
            bytes_per_second: 1_000_000,
            threads: None,
            seats: 1024,
            seats_of: None,
            per_address: 8,
            spectators: 64,
            spectators_see_all: false,
            spectator_delay_seconds: 0.0,
            waives_hiding: false,
            tokens: None,
            match_name: None,
            wait_for: 0,
            timeout_seconds: 10.0,
            grace_seconds: 30.0,
            stop_after_ticks: None,
            bots: Box::new(|_| Vec::new()),
            stand_in_after_seconds: None,
            applicant_checks: Vec::new(),
            command_checks: Vec::new(),
            input_checks: Vec::new(),
            next_level: None,
            checkpoints: None,
            saved_roster: None,
            secrets: None,
        }
    }

    /// What to send. The default is [`Mode::State`].
    pub fn mode(self, mode: Mode) -> Self {
        Self { mode, ..self }
    }

    /// How many ticks a client may predict, up to 120. One that would go further waits. The default
    /// is a second's worth, and in input sync 0 is lockstep.
    pub fn prediction_window(self, ticks: u32) -> Self {
        Self { window_ticks: Some(ticks), ..self }
    }

    /// Sends the state once in so many ticks. The default is 1.
    pub fn send_every(self, ticks: u32) -> Self {
        Self { send_every_ticks: ticks, ..self }
    }

    /// The most bytes of state that one client is sent in a second. What does not fit waits, by its
    /// [importance](crate::Sharing::importance). A client whose connection carries less is sent less. The
    /// default is 1,000,000.
    pub fn bandwidth(self, bytes_per_second: u32) -> Self {
        Self { bytes_per_second, ..self }
    }

    /// How many threads share the work for clients, from 1 to 256. It changes nothing that is sent. The
    /// default is one for each core, and they start only once there are many clients.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// How many seats there are. A player gets the lowest that is free. The default is 1,024.
    pub fn seats(self, seats: u16) -> Self {
        Self { seats, seats_of: None, ..self }
    }

    /// Says which seats a level has, in place of a [count](Self::seats). It is asked for each level, as
    /// that begins. A level for which it names none has the count.
    ///
    /// A player whose seat the next level lacks joins that anew, if it has a free one.
    pub fn seats_of(self, seats: impl FnMut(&World) -> Vec<Seat> + Send + 'static) -> Self {
        Self { seats_of: Some(Box::new(seats)), ..self }
    }

    /// How many seats and places to watch one address may have in all. The default is 8. An IPv6
    /// network of 64 bits counts as one address, and loopback has no limit.
    pub fn per_address(self, places: u16) -> Self {
        Self { per_address: places, ..self }
    }

    /// How many spectators there may be. The default is 64.
    pub fn spectators(self, spectators: u16) -> Self {
        Self { spectators, ..self }
    }

    /// Shows spectators every entity. Otherwise they see only what is hidden from no player, so that
    /// nobody gains by joining twice. What is owner-only or server-only stays hidden.
    pub fn spectators_see_all(self) -> Self {
        Self { spectators_see_all: true, ..self }
    }

    /// Shows spectators the match so many seconds late, up to 600, in every mode. Nothing is sent
    /// sooner, so a spectator waits as long for the first picture. The default is 0.
    pub fn spectator_delay(self, seconds: f64) -> Self {
        Self { spectator_delay_seconds: seconds, ..self }
    }

    /// Allows input sync under rules that hide something, though every client then has it, and so does
    /// every spectator.
    pub fn waive_hiding(self) -> Self {
        Self { waives_hiding: true, ..self }
    }

    /// Runs no tick until so many seats are taken, and their clients have loaded.
    pub fn wait_for(self, players: u16) -> Self {
        Self { wait_for: players, ..self }
    }

    /// After how many seconds of silence a connection is lost. The default is 10.
    pub fn timeout(self, seconds: f64) -> Self {
        Self { timeout_seconds: seconds, ..self }
    }

    /// For how many seconds a player whose connection is lost keeps their seat. The default is 30.
    ///
    /// A seat that is taken when the server starts, switches or is rewound is kept as long, and then
    /// emptied unless a player or a [bot](Self::bots) has it.
    pub fn grace(self, seconds: f64) -> Self {
        Self { grace_seconds: seconds, ..self }
    }

    /// Stops the server when it has run so many ticks.
    pub fn stop_after(self, ticks: u64) -> Self {
        Self { stop_after_ticks: Some(ticks), ..self }
    }

    /// Says who plays a seat whenever no player has it. It is asked for each level, as that begins.
    pub fn bots<B: Feed + 'static>(
        self,
        mut bots: impl FnMut(&World) -> Vec<(Seat, B)> + Send + 'static,
    ) -> Self {
        let boxed = |(seat, bot): (Seat, B)| (seat, Box::new(bot) as Box<dyn Feed>);
        Self { bots: Box::new(move |world| bots(world).into_iter().map(boxed).collect()), ..self }
    }

    /// Has a seat's [bot](Self::bots) stand in for a player who has been [away](World::is_away) for so many
    /// seconds. The seat stays the player's, and they have it again as soon as they are back.
    pub fn stand_in_after(self, seconds: f64) -> Self {
        Self { stand_in_after_seconds: Some(seconds), ..self }
    }

    /// Adds a check of whoever wants to join. Its error is the reason that they are given. A player
    /// who comes back to a seat is not checked again.
    pub fn admit(
        mut self,
        check: impl FnMut(&World, &Applicant<'_>) -> Result + Send + 'static,
    ) -> Self {
        self.applicant_checks.push(Box::new(check));
        self
    }

    /// Admits only those who bring one of these tokens that has not run out, and whose player is not
    /// here already. Within the grace period any token of a player's brings them back to their seats,
    /// even from a new process.
    pub fn require_token(self, tokens: Tokens) -> Self {
        Self { tokens: Some(tokens), ..self }
    }

    /// Adds a check of each client's command, before the tick that it is for. Its error rejects the
    /// command, and is told to the sender.
    pub fn validate_commands(
        mut self,
        check: impl FnMut(&World, &Command) -> Result + Send + 'static,
    ) -> Self {
        self.command_checks.push(Box::new(check));
        self
    }

    /// Adds a check of each client's input. One that it turns down counts as missing.
    pub fn validate_inputs<I: State>(
        mut self,
        mut check: impl FnMut(&World, Seat, &I) -> bool + Send + 'static,
    ) -> Self {
        self.input_checks.push(Box::new(move |world, seat, input| {
            input.get().is_some_and(|input| check(world, seat, &input))
        }));
        self
    }

    /// Says what follows a game that is over: a rematch, the next level, or nothing. It is
    /// [switched](crate::Server::switch) to once all have loaded.
    pub fn next_level(
        self,
        next: impl FnMut(&Simulation) -> Result<Option<Simulation>> + Send + 'static,
    ) -> Self {
        Self { next_level: Some(Box::new(next)), ..self }
    }

    /// Writes a [checkpoint](crate::Server::checkpoint) once in so many seconds, on another thread,
    /// and when the server closes or fails. [`start`](Self::start) refuses a path that cannot be
    /// written, holds another kind of file, or is in use by another server.
    pub fn checkpoints(self, path: impl Into<PathBuf>, seconds: f64) -> Self {
        let schedule = CheckpointSchedule { path: path.into(), interval_seconds: seconds };
        Self { checkpoints: Some(schedule), ..self }
    }

    /// Keeps their seats for the players of a checkpoint. Start it with the simulation from the same.
    pub fn resume(self, checkpoint: &Save) -> Self {
        Self { saved_roster: checkpoint.header().custom.get(ROSTER_KEY).cloned(), ..self }
    }

    /// Draws the keys of links and seats from this, and not from the operating system, so that a test
    /// repeats. Whoever can guess them can take any seat.
    pub fn keys(self, secrets: Secrets) -> Self {
        Self { secrets: Some(secrets), ..self }
    }
}

/// What the server asks of the options.
impl Hosting {
    pub(super) fn validate(&self) -> Result {
        let delay = self.spectator_delay_seconds;
        let most = limits::SPECTATOR_DELAY_SECONDS;
        if !(0.0..=most).contains(&delay) {
            return Err(error!(Argument, "a spectators' delay is from 0 to {most} s, not {delay}"));
        }
        // Each of these is false for what is not a number.
        let are_times_valid = self.timeout_seconds >= 1.0
            && self.grace_seconds >= 0.0
            && self.stand_in_after_seconds.is_none_or(|seconds| seconds >= 0.0)
            && self.checkpoints.as_ref().is_none_or(|schedule| schedule.interval_seconds >= 0.0);
        if !are_times_valid {
            return Err(error!(
                Argument,
                "a time cannot be negative, and a timeout is at least a second"
            ));
        }
        if let Some(ticks) = self.window_ticks
            && ticks > limits::WINDOW_TICKS
        {
            let most = limits::WINDOW_TICKS;
            return Err(error!(Argument, "a window is at most {most} ticks, not {ticks}"));
        }
        if self.send_every_ticks == 0 {
            return Err(error!(Argument, "the state cannot be sent every 0 ticks"));
        }
        if self.bytes_per_second < 1000 {
            return Err(error!(Argument, "a client needs at least 1,000 bytes a second"));
        }
        if let Some(threads) = self.threads
            && !(1..=limits::THREADS).contains(&threads)
        {
            let most = limits::THREADS;
            return Err(error!(Argument, "threads must be from 1 to {most}, not {threads}"));
        }
        if self.per_address == 0 {
            return Err(error!(Argument, "an address has to be allowed at least one player"));
        }
        Ok(())
    }

    /// The most seconds of the match that a client can miss, and still come back to it.
    pub(super) fn longest_absence_seconds(&self) -> f64 {
        self.timeout_seconds + self.grace_seconds + self.spectator_delay_seconds
    }

    /// How many ticks a client may predict, in a simulation with this rate.
    pub(super) fn prediction_window_at(&self, rate: TickRate) -> u32 {
        let a_second = rate.ticks_in(1.0).clamp(2, limits::WINDOW_TICKS.into());
        self.window_ticks.unwrap_or(a_second as u32)
    }

    /// The seats of a level that is beginning.
    pub(super) fn seats_in(&mut self, world: &World) -> BTreeSet<Seat> {
        if let Some(seats_of) = &mut self.seats_of {
            let named = seats_of(world);
            if !named.is_empty() {
                return named.into_iter().collect();
            }
        }
        (0..self.seats).map(Seat).collect()
    }

    /// The name of the player that a hello's token is for, if tokens are required.
    pub(super) fn token_holder(&self, hello: &Hello) -> Result<Option<String>> {
        let Some(tokens) = &self.tokens else { return Ok(None) };
        let claims = tokens.claims(hello.token.as_deref().ok_or("this server needs a token")?)?;
        if claims.match_name.is_some() && claims.match_name != self.match_name {
            return Err("the token is for another match".into());
        }
        Ok(Some(claims.player))
    }

    pub(super) fn check_applicant(&mut self, world: &World, applicant: &Applicant<'_>) -> Result {
        guard_checks(|| {
            self.applicant_checks.iter_mut().try_for_each(|check| check(world, applicant))
        })
    }

    pub(super) fn check_command(&mut self, world: &World, command: &Command) -> Result {
        guard_checks(|| self.command_checks.iter_mut().try_for_each(|check| check(world, command)))
    }

    pub(super) fn passes_input(&mut self, world: &World, seat: Seat, input: &Packed) -> bool {
        let passes = || self.input_checks.iter_mut().all(|check| check(world, seat, input));
        catch_panic(passes).unwrap_or(false)
    }
}

/// Runs the game's checks of something that a client sent. A panic in one turns that down.
fn guard_checks(checks: impl FnOnce() -> Result) -> Result {
    catch_panic(checks).unwrap_or_else(|_| Err(error!(Panic, "the server's check of it panicked")))
}

/// One who wants to join, for [`Hosting::admit`] to look at.
pub struct Applicant<'a> {
    hello: &'a Hello,
}

impl<'a> Applicant<'a> {
    pub(super) fn new(hello: &'a Hello) -> Self {
        Self { hello }
    }

    /// What it gave [`Joining::name`](crate::Joining::name), as one line of at most 24 characters.
    pub fn name(&self) -> &str {
        &self.hello.name
    }

    /// What it gave [`Joining::token`](crate::Joining::token).
    pub fn token(&self) -> Option<&str> {
        self.hello.token.as_deref()
    }

    /// How many seats it wants. A spectator wants none.
    pub fn seats(&self) -> u16 {
        self.hello.seats.len().try_into().unwrap_or(u16::MAX)
    }

    /// Whether it says that it is a [test bot](crate::Joining::test_bot).
    pub fn is_test_bot(&self) -> bool {
        self.hello.is_test_bot
    }

    /// The join data of the first of those seats, the second, and so on, if that is a `J`.
    pub fn join_data<J: State>(&self, nth: u16) -> Option<J> {
        self.hello.seats.get(usize::from(nth))?.as_ref()?.get()
    }
}
