//! The engine's hold on the match that it runs.

use std::cell::{Cell, RefCell, RefMut};

use tickwright_core::{Driver, Error, Result, Simulation};
use tickwright_session::{AnyDriver, Role, Session};

use super::{Engine, borrow};
use crate::error::error;
use crate::log::Logger;

/// The reason that is given for a pause that was asked of the session, and not of the engine.
const BY_THE_SESSION: &str = "the session";

/// A game can set a driver before it has a simulation, and can borrow either while it has the other.
/// So between uses of the whole session, its driver is kept in a cell of its own.
#[derive(Default)]
pub struct SessionSlot {
    session: RefCell<Option<Session>>,
    driver: RefCell<AnyDriver>,
    /// What is in the first cell, which has to be known while that is lent too.
    content: Cell<Content>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Content {
    #[default]
    Nothing,
    DrivenMatch,
    /// It has no driver, and its simulation cannot be taken from it.
    DedicatedServer,
}

impl Content {
    fn of(session: Option<&Session>) -> Self {
        match session.map(Session::role) {
            None => Self::Nothing,
            Some(Role::Server) => Self::DedicatedServer,
            Some(_) => Self::DrivenMatch,
        }
    }
}

/// A session that has its driver, for as long as this lives.
struct Reunited<'a> {
    session: RefMut<'a, Session>,
    driver_cell: RefMut<'a, AnyDriver>,
}

impl SessionSlot {
    fn borrow(&self) -> Result<RefMut<'_, Option<Session>>> {
        borrow(&self.session, "simulation")
    }

    fn borrow_without_driver(&self) -> Result<RefMut<'_, Session>> {
        RefMut::filter_map(self.borrow()?, Option::as_mut).map_err(|_| nothing_bound())
    }

    fn borrow_with_driver(&self) -> Result<Reunited<'_>> {
        let mut session = self.borrow_without_driver()?;
        let mut driver_cell = borrow(&self.driver, "driver")?;
        swap_drivers(&mut session, &mut driver_cell);
        Ok(Reunited { session, driver_cell })
    }
}

impl Drop for Reunited<'_> {
    fn drop(&mut self) {
        swap_drivers(&mut self.session, &mut self.driver_cell);
    }
}

fn swap_drivers(session: &mut Session, other: &mut AnyDriver) {
    if let Some(driver) = session.driver_mut() {
        std::mem::swap(driver, other);
    }
}

fn nothing_bound() -> Error {
    error!(Missing, "no simulation is bound")
}

/// The match.
impl Engine {
    /// Makes a session the one that frames advance, or with `None` has none. It attaches that to the
    /// engine's bus, and gives the one before, detached and still to be [left](Session::leave).
    ///
    /// The engine takes the new session's pause and time scale, and the old one keeps the engine's.
    pub fn set_session(&self, session: impl Into<Option<Session>>) -> Result<Option<Session>> {
        self.check_not_stopped()?;
        let mut new = session.into();
        let mut slot = self.0.session.borrow()?;
        let mut driver_cell = borrow(&self.0.session.driver, "driver")?;
        let old_simulation = slot.as_mut().map(Session::simulation_mut);
        self.move_bus(old_simulation, new.as_mut().map(Session::simulation_mut))?;

        let mut old = slot.take();
        let mut old_driver = std::mem::take(&mut *driver_cell);
        if let Some(old) = &mut old {
            swap_drivers(old, &mut old_driver);
            self.impose_time_on(old);
        }
        if let Some(new) = &mut new {
            swap_drivers(new, &mut driver_cell);
            self.set_paused(new.is_paused(), "a new match");
            self.set_time_scale(new.time_scale())?;
        }
        *slot = new;
        self.0.session.content.set(Content::of(slot.as_ref()));
        self.update_hearing();
        Ok(old)
    }

    /// Lends the session. Its pause and its time scale are the engine's own, so to change them there
    /// is to change them here. It is an error of the kind `Missing` if there is none.
    pub fn with_session<T>(&self, work: impl FnOnce(&mut Session) -> T) -> Result<T> {
        let mut reunited = self.0.session.borrow_with_driver()?;
        let session = &mut *reunited.session;
        let was_paused = self.is_paused();
        let time_scale = self.time_scale();
        self.impose_time_on(session);

        let outcome = work(session);

        // Only what was changed in the session is taken over, since `work` may have asked the engine too.
        if session.is_paused() != was_paused {
            self.set_paused(session.is_paused(), BY_THE_SESSION);
        }
        if session.time_scale() != time_scale {
            self.set_time_scale(session.time_scale())?;
        }
        self.log_under(session.simulation());
        Ok(outcome)
    }

    /// Whether there is a session, as there is once a simulation is [bound](Self::bind).
    pub fn has_session(&self) -> bool {
        self.0.session.content.get() != Content::Nothing
    }

    /// Gives the session another simulation for the same driver, or with `None` has none. It attaches
    /// that to the engine's bus, and gives the one before, detached.
    pub fn bind(&self, simulation: impl Into<Option<Simulation>>) -> Result<Option<Simulation>> {
        self.check_not_stopped()?;
        let mut new = simulation.into();
        let mut slot = self.0.session.borrow()?;
        if new.is_some() {
            self.check_not_dedicated()?;
        }
        self.move_bus(slot.as_mut().map(Session::simulation_mut), new.as_mut())?;

        let old = match (slot.as_mut(), new) {
            (Some(session), Some(new)) => Some(session.swap_simulation(new)?),
            (None, Some(new)) => {
                *slot = Some(Session::alone(new));
                None
            }
            (_, None) => slot.take().and_then(Session::into_simulation),
        };
        self.0.session.content.set(Content::of(slot.as_ref()));
        self.update_hearing();
        Ok(old)
    }

    /// Lends the bound simulation. It is an error of the kind `Missing` if there is none.
    pub fn with_simulation<T>(&self, work: impl FnOnce(&mut Simulation) -> T) -> Result<T> {
        let mut session = self.0.session.borrow_without_driver()?;
        let outcome = work(session.simulation_mut());
        self.log_under(session.simulation());
        Ok(outcome)
    }

    /// Has ticks come from another driver: a replay, a host, a client or one of your own. At first it is
    /// a [`Local`](tickwright_core::Local).
    pub fn set_driver(&self, driver: impl Driver + Send + 'static) -> Result {
        self.check_not_dedicated()?;
        *borrow(&self.0.session.driver, "driver")? = AnyDriver::new(driver);
        Ok(())
    }

    /// Lends the driver. It is an error if that is not a `D`.
    pub fn with_driver<D: Driver + 'static, T>(&self, work: impl FnOnce(&mut D) -> T) -> Result<T> {
        let mut driver = borrow(&self.0.session.driver, "driver")?;
        let driver = driver.get_mut().ok_or_else(|| {
            error!(Missing, "the driver is not a `{}`", std::any::type_name::<D>())
        })?;
        Ok(work(driver))
    }

    fn check_not_dedicated(&self) -> Result {
        if self.0.session.content.get() == Content::DedicatedServer {
            return Err(error!(
                Argument,
                "a dedicated server has its own simulation, and no driver"
            ));
        }
        Ok(())
    }

    /// The engine has a pause and a time scale while it has no session, or has lent it. So those are
    /// kept here, and a session is given them as it is lent or handed back.
    fn impose_time_on(&self, session: &mut Session) {
        if self.is_paused() {
            session.pause();
        } else {
            session.resume();
        }
        session.set_time_scale(self.time_scale()).expect("the engine takes only a valid scale");
    }

    /// Reads the bound simulation, if there is one. It is an error only if that is lent already.
    pub(super) fn read_simulation<T>(
        &self,
        read: impl FnOnce(&Simulation) -> T,
    ) -> Result<Option<T>> {
        let slot = self.0.session.borrow()?;
        Ok(slot.as_ref().map(|session| read(session.simulation())))
    }

    /// Has the engine's bus carry another simulation's events. If that fails, nothing has changed.
    fn move_bus(&self, mut old: Option<&mut Simulation>, new: Option<&mut Simulation>) -> Result {
        // The old one goes first, since the two may have one name.
        if let Some(old) = &mut old {
            old.detach();
        }
        let Some(new) = new else { return Ok(()) };
        if let Err(error) = new.attach_to(&self.0.bus) {
            if let Some(old) = old {
                old.attach()?;
            }
            return Err(error);
        }
        self.log_under(new);
        Ok(())
    }

    /// A client, a replay or the game itself can put another level in the simulation's place at any time.
    fn log_under(&self, simulation: &Simulation) {
        let mut logger = self.0.logger.borrow_mut();
        if logger.category() != simulation.name() {
            *logger = Logger::new(simulation.name());
        }
    }
}
