//! The three ways to play, each a simulation and what drives it.

use std::net::SocketAddr;

use tickwright_core::{Driver, Feed, Local, Result, Seat, Simulation};
use tickwright_net::{Client, Conditions, Host, Hosting, InputDelay, Joining, Mode};

use crate::rules;
use crate::udp::Udp;

pub struct Game {
    pub simulation: Simulation,
    role: Role,
}

enum Role {
    Local(Local),
    Host(Box<Host>),
    Guest(Box<Client>),
}

impl Game {
    /// Both players are at this machine.
    pub fn local(one: impl Feed + 'static, two: impl Feed + 'static) -> Result<Self> {
        let mut local = Local::new();
        local.assign(Seat(0), one);
        local.assign(Seat(1), two);
        Ok(Self { simulation: rules::simulation()?, role: Role::Local(local) })
    }

    /// A server has one transport, so the player who hosts joins it through that too.
    pub fn host(udp: Udp, feed: impl Feed + 'static) -> Result<Self> {
        let (client, simulation) = joining(feed).connect(Udp::dial(udp.address()?)?)?;
        let hosting = Hosting::new().mode(Mode::Fair).seats(2).wait_for(2).spectators(0);
        let server = hosting.prediction_window(15).grace(5.0).start(rules::simulation()?, udp)?;
        Ok(Self { simulation, role: Role::Host(Box::new(Host::new(server, client))) })
    }

    pub fn join(host: SocketAddr, feed: impl Feed + 'static, worse: Conditions) -> Result<Self> {
        let (client, simulation) = joining(feed).conditions(worse).connect(Udp::dial(host)?)?;
        Ok(Self { simulation, role: Role::Guest(Box::new(client)) })
    }

    pub fn advance(&mut self, seconds: f64) -> Result<u64> {
        match &mut self.role {
            Role::Local(local) => local.advance(&mut self.simulation, seconds),
            Role::Host(host) => host.advance(&mut self.simulation, seconds),
            Role::Guest(client) => client.advance(&mut self.simulation, seconds),
        }
    }

    pub fn client(&mut self) -> Option<&mut Client> {
        match &mut self.role {
            Role::Local(_) => None,
            Role::Host(host) => Some(host.client()),
            Role::Guest(client) => Some(client),
        }
    }

    /// Starts ending the match, and says whether that is done. Advance it until then.
    pub fn close(&mut self) -> Result<bool> {
        let Role::Host(host) = &mut self.role else { return Ok(true) };
        host.server().close().map(|()| host.server().is_closed())
    }
}

fn joining(feed: impl Feed + 'static) -> Joining {
    Joining::new(rules::rules()).feed(feed).input_delay(InputDelay::Ticks(2)).patience(5.0)
}
