//! A driver of any type.
//!
//! A session can do more with the drivers that it knows than [`Driver`] has methods for, such as to
//! seek in a replay or to ask a client for news. So a driver is sorted once, as it is handed over,
//! and from then on the session matches on its kind.

use std::any::Any;

use tickwright_core::{Driver, Local};
use tickwright_files::Playback;
use tickwright_net::{Client, Host, Room};

/// The driver of a [`Session`](crate::Session): one of Tickwright's, or one of your own.
///
/// The default is a [`Local`] that feeds no seat.
pub struct AnyDriver(pub(crate) Kind);

pub(crate) enum Kind {
    Local(Local),
    Replay(Box<Playback>),
    Host(Box<Host>),
    Room(Box<Room>),
    Guest(Box<Client>),
    Custom(Box<dyn Erased>),
}

pub(crate) trait Erased: Driver + Any + Send {}

impl<D: Driver + Any + Send> Erased for D {}

impl Default for AnyDriver {
    fn default() -> Self {
        Self(Kind::Local(Local::new()))
    }
}

impl AnyDriver {
    /// Takes any driver.
    pub fn new(driver: impl Driver + Send + 'static) -> Self {
        Self(Kind::of(Box::new(driver)))
    }

    /// The driver, if it is a `D`. This is for what only that driver can do, such as a host's
    /// [removing a player](tickwright_net::Server::remove).
    pub fn get_mut<D: Driver + 'static>(&mut self) -> Option<&mut D> {
        let driver: &mut dyn Any = self.as_erased();
        driver.downcast_mut()
    }

    /// Takes the driver out if it is a `D`, and leaves the default in its place.
    pub fn take<D: Driver + 'static>(&mut self) -> Option<D> {
        self.get_mut::<D>()?;
        let driver: Box<dyn Any> = match std::mem::take(self).0 {
            Kind::Local(local) => Box::new(local),
            Kind::Replay(playback) => playback,
            Kind::Host(host) => host,
            Kind::Room(room) => room,
            Kind::Guest(client) => client,
            Kind::Custom(driver) => driver,
        };
        Some(unbox(driver))
    }

    pub(crate) fn as_driver(&self) -> &dyn Driver {
        match &self.0 {
            Kind::Local(local) => local,
            Kind::Replay(playback) => &**playback,
            Kind::Host(host) => &**host,
            Kind::Room(room) => &**room,
            Kind::Guest(client) => &**client,
            Kind::Custom(driver) => &**driver,
        }
    }

    pub(crate) fn as_erased(&mut self) -> &mut dyn Erased {
        match &mut self.0 {
            Kind::Local(local) => local,
            Kind::Replay(playback) => &mut **playback,
            Kind::Host(host) => &mut **host,
            Kind::Room(room) => &mut **room,
            Kind::Guest(client) => &mut **client,
            Kind::Custom(driver) => &mut **driver,
        }
    }
}

impl Kind {
    fn of(driver: Box<dyn Erased>) -> Self {
        let any: &dyn Any = &*driver;
        if any.is::<Local>() {
            Self::Local(unbox(driver))
        } else if any.is::<Playback>() {
            Self::Replay(Box::new(unbox(driver)))
        } else if any.is::<Host>() {
            Self::Host(Box::new(unbox(driver)))
        } else if any.is::<Room>() {
            Self::Room(Box::new(unbox(driver)))
        } else if any.is::<Client>() {
            Self::Guest(Box::new(unbox(driver)))
        } else {
            Self::Custom(driver)
        }
    }
}

fn unbox<D: Any>(driver: Box<dyn Any>) -> D {
    *driver.downcast().expect("the caller has checked its type")
}
