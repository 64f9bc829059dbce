//! Stepping, rewinding and seeking.
//!
//! Only a match that shares its clock with no other machine can leave the present. A replay has its
//! past in its file. Local play has one only once [`Session::keep_timeline`] is called, since that
//! costs memory.

use tickwright_core::{Error, ErrorKind, Past, Result, Timeline};

use crate::driver::{AnyDriver, Kind};
use crate::session::Running;
use crate::{Session, refusal};

/// Going through time.
impl Session {
    /// Whether its world can be edited and [rewound](Self::rewind), as that of local play can.
    pub fn can_edit(&self) -> bool {
        matches!(self.kind(), Some(Kind::Local(_)))
    }

    /// Whether it can run ticks out of step with the clock, as local play and a replay can. A pause
    /// then keeps nobody else waiting.
    pub fn can_step(&self) -> bool {
        matches!(self.kind(), Some(Kind::Local(_) | Kind::Replay(_)))
    }

    /// Pauses, and runs so many ticks, whatever the speed. The game is then drawn as its world is, and
    /// not on the way there. Any match can take a step of 0.
    pub fn step(&mut self, ticks: u64) -> Result {
        if ticks > 0 && !self.can_step() {
            return Err(refusal("only local play and replays can be stepped"));
        }
        self.pause();
        if ticks > 0 {
            self.run_ticks(ticks)?;
        }
        self.simulation_mut().show_present();
        Ok(())
    }

    /// Goes back so many ticks of the simulation's [history](tickwright_core::Setup::history), and pauses.
    pub fn rewind(&mut self, ticks: u64) -> Result {
        if !self.can_edit() {
            return Err(refusal("only local play can be rewound"));
        }
        let simulation = self.simulation_mut();
        simulation.rewind_to(simulation.tick().saturating_sub(ticks))?;
        self.pause();
        Ok(())
    }

    /// Has local play keep a [`Timeline`], so that it has a [past](Self::past). A timeline is of one
    /// simulation, so call this in each frame. It says whether a new timeline has begun.
    pub fn keep_timeline(&mut self) -> bool {
        if !self.can_edit() {
            self.timeline = None;
            return false;
        }
        let simulation = self.simulation();
        if self.timeline.as_ref().is_some_and(|timeline| timeline.is_watching(simulation)) {
            return false;
        }
        self.timeline = Some(Timeline::new(self.simulation_mut()));
        true
    }

    /// The ticks that can be looked into and [gone to](Self::seek): those of a replay's present level,
    /// or of local play's [timeline](Self::keep_timeline).
    pub fn past(&mut self) -> Result<&mut dyn Past> {
        let Running::Driven { simulation, driver: AnyDriver(kind) } = &mut self.running else {
            return Err(no_past());
        };
        match (kind, &mut self.timeline) {
            (Kind::Replay(playback), _) => Ok(&mut **playback),
            (Kind::Local(_), Some(timeline)) if timeline.is_watching(simulation) => Ok(timeline),
            (Kind::Local(_), _) => Err(no_timeline()),
            _ => Err(no_past()),
        }
    }

    /// Pauses, and goes to where so many ticks of its [past](Self::past) are complete.
    pub fn seek(&mut self, tick: u64) -> Result {
        self.past()?;
        self.pause();
        if let Some(segment) = self.playback().map(|playback| playback.segment()) {
            self.seek_in_replay(segment, tick)?;
            self.simulation_mut().show_present();
            return Ok(());
        }
        match (&mut self.running, &mut self.timeline) {
            (Running::Driven { simulation, .. }, Some(timeline)) => timeline.seek(simulation, tick),
            _ => Err(no_timeline()),
        }
    }

    /// Goes to a tick of any [segment](tickwright_files::Segment) of a replay. It does not pause.
    pub fn seek_in_replay(&mut self, segment: usize, tick: u64) -> Result {
        match self.driven() {
            Some((simulation, Kind::Replay(playback))) => playback.seek(simulation, segment, tick),
            _ => Err(refusal("the match is not a replay")),
        }
    }
}

fn no_past() -> Error {
    let why = "only local play and replays have a timeline; record the match on its server, and open that";
    Error::new(ErrorKind::Missing, why)
}

fn no_timeline() -> Error {
    Error::new(ErrorKind::Missing, "this simulation has no timeline; call `keep_timeline`")
}
