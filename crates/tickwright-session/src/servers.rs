//! How a session holds a server.
//!
//! A server's main loop is much code, and a program that never serves, such as a web page, should not
//! have to carry it. The linker keeps whatever a session calls by name. So the loop is reached only
//! through a pointer, which comes from whoever makes the server.

use std::any::Any;
use std::ops::{Deref, DerefMut};

use tickwright_core::Result;
use tickwright_net::{Host, Server};

use crate::driver::Erased;

/// A [`Host`], kept with the vtable that it came with.
pub(crate) struct BoxedHost(pub Box<dyn Erased>);

impl Deref for BoxedHost {
    type Target = Host;

    fn deref(&self) -> &Host {
        let driver: &dyn Any = &*self.0;
        driver.downcast_ref().expect("it is made only of a host")
    }
}

impl DerefMut for BoxedHost {
    fn deref_mut(&mut self) -> &mut Host {
        let driver: &mut dyn Any = &mut *self.0;
        driver.downcast_mut().expect("it is made only of a host")
    }
}

/// A server that has no player here.
pub(crate) struct Dedicated {
    pub server: Box<Server>,
    advance: fn(&mut Server, f64) -> Result<u64>,
}

impl Dedicated {
    pub fn new(server: Server) -> Self {
        Self { server: Box::new(server), advance: Server::advance }
    }

    pub fn advance(&mut self, seconds: f64) -> Result<u64> {
        (self.advance)(&mut self.server, seconds)
    }
}
