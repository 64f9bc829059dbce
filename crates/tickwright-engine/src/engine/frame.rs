//! One frame.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use tickwright_core::math::DVec3;
use tickwright_core::{ErrorKind, Result, State};
use tickwright_scene::Colour;
use tickwright_session::Session;

use super::{Engine, borrow};
use crate::error::{catch, check_amount, error, forgive};
use crate::hooks::{Hooks, Task};
use crate::{Handle, Picture};

/// The colour of a collider's.
const OUTLINE: Colour = Colour::rgb(80, 255, 120);

/// The event of [`Engine::pause`].
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[state(name = "tickwright::Paused")]
#[non_exhaustive]
pub struct Paused {
    /// Why.
    pub reason: String,
}

/// The event of [`Engine::resume`].
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[state(name = "tickwright::Resumed")]
#[non_exhaustive]
pub struct Resumed {
    /// Why.
    pub reason: String,
}

pub struct Loop {
    callbacks: Hooks<Callback>,
    tasks: RefCell<Vec<Task<'static>>>,
    lines: RefCell<Vec<([DVec3; 2], Colour)>>,
    time_scale: Cell<f64>,
    is_paused: Cell<bool>,
    is_in_frame: Cell<bool>,
    has_quit: Cell<bool>,
}

struct Callback {
    runs_through_pause: bool,
    run: RefCell<Box<dyn FnMut(&Engine, f64) -> Result>>,
}

impl Default for Loop {
    fn default() -> Self {
        Self {
            callbacks: Hooks::default(),
            tasks: RefCell::default(),
            lines: RefCell::default(),
            time_scale: Cell::new(1.0),
            is_paused: Cell::new(false),
            is_in_frame: Cell::new(false),
            has_quit: Cell::new(false),
        }
    }
}

impl Loop {
    pub fn clear(&self) {
        self.callbacks.clear();
        self.tasks.take();
    }
}

/// Frames.
impl Engine {
    /// Runs one frame, of so many seconds: tasks and the console, then input and ticks, timers,
    /// callbacks, and drawing. Before the engine has started and once it has stopped, it does nothing.
    ///
    /// # Errors
    /// A tick's, a driver's, a feed's or the surface's, after which the loop should end. Any other is logged.
    pub fn frame(&self, seconds: f64) -> Result {
        check_amount("elapsed time", seconds)?;
        if self.is_stopping() {
            // One of them may be what is stopping it.
            self.poll_tasks();
        }
        if !self.is_running() {
            return Ok(());
        }
        if self.0.frames.is_in_frame.replace(true) {
            return Err(error!(Argument, "a frame cannot be run from inside one"));
        }
        let outcome = catch(|| self.work(seconds));
        self.0.frames.is_in_frame.set(false);
        outcome
    }

    fn work(&self, seconds: f64) -> Result {
        self.poll_tasks();
        if !self.is_running() {
            return Ok(());
        }
        if let Some(console) = self.console() {
            console.answer_terminal(self);
        }
        self.0.input.borrow_mut().poll_devices();

        // A pause that begins within the frame takes effect from there on.
        let game_seconds = seconds * self.time_scale();
        let ticks = if !self.is_running() || !self.has_session() {
            0
        } else if self.is_paused() {
            forgive("a paused driver", || self.advance_session(seconds).map(drop));
            0
        } else {
            self.advance_session(seconds)?
        };
        if ticks == 0 {
            forgive("a subscriber", || self.0.bus.drain());
        }
        if !self.is_paused() {
            self.0.timers.advance(self, game_seconds);
        }
        for (_, callback) in self.0.frames.callbacks.iter() {
            if callback.runs_through_pause || !self.is_paused() {
                let seconds = if callback.runs_through_pause { seconds } else { game_seconds };
                forgive("a frame callback", || callback.run.borrow_mut()(self, seconds));
            }
        }
        self.present(seconds)
    }

    /// Gives the session so many real seconds, and returns the ticks run.
    fn advance_session(&self, seconds: f64) -> Result<u64> {
        self.with_session(|session| {
            let outcome = session.advance(seconds);
            let ticks = log_if_slight(outcome, session)?;
            match session.farewell() {
                Some(farewell) if !farewell.is_orderly() && !session.is_paused() => {
                    Err(farewell.clone().into())
                }
                _ => Ok(ticks),
            }
        })?
    }

    /// Pauses, and runs so many ticks of local play or of a replay, whatever the warp. The game is then
    /// drawn as its world is.
    pub fn step(&self, ticks: u64, reason: &str) -> Result {
        self.with_session(|session| {
            if !self.is_running() {
                return Err(error!(Halted, "the engine is not running"));
            }
            if ticks > 0 && !session.can_step() {
                // It says why not, and the engine is left as it was.
                return session.step(ticks);
            }
            self.pause(reason);
            // One at a time, so that a tick whose handlers fail does not cut the rest short.
            for _ in 0..ticks {
                let outcome = session.step(1);
                log_if_slight(outcome, session)?;
            }
            session.step(0)
        })?
    }

    fn poll_tasks(&self) {
        let context = &mut Context::from_waker(Waker::noop());
        let mut tasks = self.0.frames.tasks.take();
        tasks.retain_mut(|task| {
            let mut is_pending = false;
            forgive("a task", || match task.as_mut().poll(context) {
                Poll::Ready(outcome) => outcome,
                Poll::Pending => {
                    is_pending = true;
                    Ok(())
                }
            });
            is_pending
        });
        if !self.has_stopped() {
            self.0.frames.tasks.borrow_mut().splice(..0, tasks);
        }
    }

    fn present(&self, seconds: f64) -> Result {
        #[cfg(feature = "audio")]
        if let Some(audio) = self.audio().filter(|_| self.is_running()) {
            audio.advance(seconds)?;
        }
        let mut surface = borrow(&self.0.surface, "surface")?;
        surface.iter_mut().try_for_each(|surface| surface.interact(self, seconds))?;
        self.follow_scenery()?;
        let mut stage = borrow(&self.0.stage, "scene")?;
        let mut scene = stage.as_mut().map(|stage| &mut stage.scene);
        let mut lines = self.0.frames.lines.take();
        let followed = self.read_simulation(|simulation| {
            if let Some(scene) = &mut scene {
                scene.follow(simulation);
            }
            if let Some(console) = self.console() {
                lines.extend(console.lines(simulation).into_iter().map(|ends| (ends, OUTLINE)));
            }
        })?;
        if let (None, Some(scene)) = (followed, &mut scene) {
            scene.follow_nothing();
        }
        if let Some(scene) = &mut scene {
            let scale = if self.is_paused() { 0.0 } else { self.time_scale() };
            scene.advance_particles((seconds * scale) as f32);
        }
        let scene = scene.as_deref();
        #[cfg(feature = "audio")]
        if let Some((audio, scene)) = self.audio().zip(scene)
            && let Some(ears) = scene.ears()
        {
            forgive("placing the listener", || audio.set_listener(&ears));
        }
        surface.iter_mut().try_for_each(|surface| surface.draw(Picture { scene, lines: &lines }))
    }

    /// Adds a debug line to the frame that is drawn next, and to no other.
    pub fn draw_line(&self, from: DVec3, to: DVec3, colour: Colour) {
        self.0.frames.lines.borrow_mut().push(([from, to], colour));
    }

    /// Adds a callback for each frame that is not paused. It is given the scaled seconds.
    pub fn on_frame(&self, callback: impl FnMut(&Engine, f64) -> Result + 'static) -> Handle {
        self.add_callback(false, Box::new(callback))
    }

    /// Adds one for every frame, paused or not. It is given the real seconds.
    pub fn on_every_frame(&self, callback: impl FnMut(&Engine, f64) -> Result + 'static) -> Handle {
        self.add_callback(true, Box::new(callback))
    }

    fn add_callback(
        &self,
        runs_through_pause: bool,
        run: Box<dyn FnMut(&Engine, f64) -> Result>,
    ) -> Handle {
        self.0
            .frames
            .callbacks
            .add(Rc::new(Callback { runs_through_pause, run: RefCell::new(run) }))
    }

    /// Starts work that has to wait, such as a [transition](Self::transition). It is moved on at the
    /// start of each frame, until the engine stops, and its error is logged.
    pub fn spawn(&self, task: impl AsyncFnOnce(&Engine) -> Result + 'static) {
        let engine = self.clone();
        if !self.has_stopped() {
            self.0.frames.tasks.borrow_mut().push(Box::pin(async move { task(&engine).await }));
        }
    }

    /// Asks whoever runs the frames to stop the engine.
    pub fn quit(&self) {
        self.0.frames.has_quit.set(true);
    }

    /// Whether that has been asked.
    pub fn has_quit(&self) -> bool {
        self.0.frames.has_quit.get()
    }

    /// Halts input, ticks, timers and callbacks, and emits [`Paused`], unless it is paused already.
    /// Over a network the connections live on: a host's pause is everyone's, and a guest is
    /// [away](tickwright_core::World::is_away) from a match that goes on.
    pub fn pause(&self, reason: &str) {
        if !self.0.frames.is_paused.replace(true) {
            self.update_hearing();
            self.0.bus.emit(Paused { reason: reason.into() });
        }
    }

    /// Lets them go on, and emits [`Resumed`], if it is paused.
    pub fn resume(&self, reason: &str) {
        if self.0.frames.is_paused.replace(false) {
            self.update_hearing();
            self.0.bus.emit(Resumed { reason: reason.into() });
        }
    }

    pub(super) fn set_paused(&self, is_paused: bool, reason: &str) {
        if is_paused {
            self.pause(reason);
        } else {
            self.resume(reason);
        }
    }

    /// Whether it is paused.
    pub fn is_paused(&self) -> bool {
        self.0.frames.is_paused.get()
    }

    /// Multiplies the time that the driver, timers and callbacks are given. At 0 frames still run.
    /// Over a network a host's is the speed of the match, and a guest's leaves the ticks alone.
    pub fn set_time_scale(&self, scale: f64) -> Result {
        check_amount("a time scale", scale).map(|()| self.0.frames.time_scale.set(scale))
    }

    /// The time scale, which starts at 1.
    pub fn time_scale(&self) -> f64 {
        self.0.frames.time_scale.get()
    }
}

/// Logs an error that the match goes on after: a tick stands though its handlers fail, and a match
/// that cannot be edited undoes the edit.
fn log_if_slight<T: Default>(outcome: Result<T>, session: &Session) -> Result<T> {
    let Err(error) = &outcome else { return outcome };
    let is_undone_edit = error.kind() == ErrorKind::Argument && !session.can_edit();
    let is_slight = error.kind() == ErrorKind::Handlers || is_undone_edit;
    if is_slight && session.simulation().failure().is_none() {
        tracing::error!("{error}");
        return Ok(T::default());
    }
    outcome
}
