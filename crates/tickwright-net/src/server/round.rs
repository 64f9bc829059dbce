//! Rounds: one for each simulation that a server has, and another after each rewind.

use tickwright_core::{__net, Result, Simulation};

use super::missed::EventLog;
use super::updates::Interest;
use super::{Hosting, Mode, Server};
use crate::Waiting;
use crate::error::error;
use crate::sharing::Policy;
use crate::state::Scene;

/// How long a round waits for clients to load it.
const LOADING_SECONDS: f64 = 60.0;

/// A wait before the first tick.
#[derive(Clone, Copy)]
pub struct Gathering {
    /// How many seats have to have loaded.
    pub seats: u16,
    /// Until when it waits for any others who are connected.
    pub until: f64,
}

/// What changes if the host runs or rewinds a simulation.
#[derive(Clone, Copy, PartialEq)]
pub struct Progress {
    pub tick: u64,
    rewinds: u64,
}

impl Progress {
    pub fn of(simulation: &Simulation) -> Self {
        Self { tick: simulation.tick(), rewinds: simulation.metrics().rewinds }
    }
}

impl Hosting {
    /// Sees that a simulation can be served, and gives what state sync needs for it.
    pub(super) fn prepare(&self, simulation: &mut Simulation) -> Result<Option<Scene>> {
        let rules = simulation.rules();
        let policy = Policy::of(&rules);
        let layout = policy.layout(&rules)?;
        if !__net::has_history(simulation) {
            return Err(error!(
                Argument,
                "a server needs a simulation with history, to undo a tick that a command fails"
            ));
        }
        __net::take_events(simulation);
        match (self.mode, &policy.hides) {
            (Mode::State, _) => Ok(Some(Scene::new(policy, layout, simulation))),
            (_, Some(secret)) if !self.waives_hiding => Err(error!(
                Rules,
                "the rules hide {secret}, and input sync sends every client everything; use state \
                 sync, or `Hosting::waive_hiding`"
            )),
            _ => Ok(None),
        }
    }
}

/// Changing the level.
impl Server {
    /// Goes on with another simulation under the same rules: a level, a rematch or a save. Players
    /// keep their connections and seats, and join it. With `wait`, no tick runs until all have loaded
    /// it, or a minute has passed.
    pub fn switch(&mut self, mut next: Simulation, wait: bool) -> Result {
        if __net::identity(&next.rules()) != self.identity {
            return Err(error!(Rules, "the next simulation has other rules than the clients do"));
        }
        self.hosting.prepare(&mut next)?;
        if self.unsent_ticks > 0 {
            self.send_state()?;
        }
        if let Some(recorder) = &mut self.recorder
            && let Err(error) = recorder.switch(&mut self.simulation, &mut next)
        {
            tracing::error!("the recording has stopped: {error}");
        }
        let replaced = self.simulation.replace(next);
        self.bots = (self.hosting.bots)(self.simulation.world()).into_iter().collect();
        self.members.values_mut().for_each(|member| member.standing.has_joined = false);
        self.reopen_seats();
        if wait {
            self.gathering.get_or_insert(Gathering { seats: 0, until: self.now + LOADING_SECONDS });
        }
        self.next_round().and(replaced)
    }

    pub(super) fn go_on_if_over(&mut self) -> Result {
        let is_over = self.simulation.is_over() && self.closing.is_none();
        let Some(next) = self.hosting.next.as_mut().filter(|_| is_over) else { return Ok(()) };
        match next(&self.simulation)? {
            Some(next) => self.switch(next, true)?,
            None => self.hosting.next = None,
        }
        Ok(())
    }

    /// Whether the simulation has gone another way than the clients have been told.
    pub(super) fn has_left_the_round(&self) -> bool {
        Progress::of(&self.simulation) != self.reached
    }

    /// Begins a new round if there is need. Whoever's joining has been undone joins again.
    pub(super) fn follow_rewind(&mut self) -> Result {
        if !self.has_left_the_round() {
            return Ok(());
        }
        let seated: Vec<_> = self.simulation.world().seats().collect();
        for member in self.members.values_mut() {
            member.standing.has_joined &= member.seats.iter().all(|seat| seated.contains(seat));
        }
        self.next_round()
    }

    /// What the first tick of a round still waits for.
    pub(super) fn missing_from_gathering(&self) -> Option<Waiting> {
        let Gathering { seats: wanted, until } = self.gathering?;
        let (mut loaded, mut loading) = (0, Vec::new());
        for member in self.members.values() {
            match member.connection() {
                Some(connection) if connection.is_loaded => loaded += member.seats.len(),
                Some(_) => loading.extend(&member.seats),
                None => {}
            }
        }
        let wanted = usize::from(wanted).min(self.seats.len());
        let absent = wanted.saturating_sub(loaded + loading.len());
        if absent > 0 {
            return Some(Waiting::MorePlayers(absent as u16));
        }
        let has_enough = loaded >= wanted && (loading.is_empty() || self.now > until);
        loading.sort();
        (!has_enough).then_some(Waiting::PlayersLoading(loading))
    }

    /// Starts every client anew on the simulation as it now is.
    fn next_round(&mut self) -> Result {
        self.round = self.round.wrapping_add(1);
        self.reached = Progress::of(&self.simulation);
        self.inherited = (self.simulation.world().seats().collect(), self.now + self.hosting.grace);
        self.owed = 0.0;
        self.input_wait.end();
        self.scene = self.hosting.prepare(&mut self.simulation)?;
        self.happenings.clear();
        self.events = EventLog::default();
        if let Some(checkpoints) = &mut self.checkpoints {
            checkpoints.make_due();
        }
        for member in self.members.values_mut() {
            member.interest = Interest::default();
            member.inputs.clear();
            member.awaited = None;
        }
        for (peer, ticket) in self.tickets.clone() {
            self.connection_mut(ticket).feed = self.begin(peer);
            self.connection_mut(ticket).is_loaded = false;
        }
        Ok(())
    }
}
