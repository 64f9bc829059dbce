//! Messages: what is sent reliably, once and in order.

use std::collections::BTreeSet;

use tickwright_core::__net::{self, Packed, Queued, SeatInputs};
use tickwright_core::{
    Command, Entity, Field, Hash, Journal, Origin, Result, Seat, Seed, State, World,
};

use super::delta;
use super::wire::{Reader, put};
use crate::error::malformed;
use crate::{Farewell, Mode, Waiting, limits};

#[derive(State, Clone)]
pub enum ToServer {
    Hello(Hello),
    Order(Order),
    /// It has a round's state, and whatever else it needs to play.
    Loaded {
        round: u32,
    },
    /// It wants the round's state again.
    Desynced {
        round: u32,
        tick: u64,
    },
    Absence(Absence),
}

/// Why a client's player is not playing, though its link is up.
#[derive(State, Clone, Copy, Default, PartialEq)]
pub struct Absence {
    pub is_paused: bool,
    /// It hears nothing from the server, or its frames are too long to play by.
    pub is_out_of_touch: bool,
}

#[derive(State, Clone)]
pub struct Hello {
    /// The game's name, its version, and the fingerprint of its rules.
    pub identity: (String, u32, Hash),
    pub token: Option<String>,
    /// What it was given when it was here before.
    pub ticket: Option<u128>,
    /// Whether this client has yet to be welcomed, so that a ticket is from an earlier one.
    pub is_new: bool,
    /// The join data of each seat that it wants.
    pub seats: Vec<Option<Packed>>,
    /// The number of the last rejection that it has heard.
    pub last_rejection: u64,
    pub is_test_bot: bool,
    /// It has none unless it has been in a round.
    pub events_heard: Option<EventsHeard>,
}

/// How far a client has got with the server's events.
#[derive(State, Clone, Copy)]
pub struct EventsHeard {
    pub round: u32,
    pub before_tick: u64,
}

/// A command on its way to a tick.
#[derive(State, Clone)]
pub struct Order {
    /// It counts from 1, and goes on counting over a lost connection.
    pub number: u64,
    pub round: u32,
    /// The tick that it was predicted for. It runs no sooner.
    pub tick: u64,
    pub command: Command,
    /// What each entity in the command was to its sender.
    pub origins: Vec<Option<Origin>>,
}

impl Order {
    /// The origins of a command that has just been given in this world.
    pub fn origins_of(world: &World, command: &mut Command) -> Vec<Option<Origin>> {
        let mut origins = Vec::new();
        __net::visit_command(world, command, &mut |entity| origins.push(world.origin(*entity)));
        origins
    }

    /// The command, with each entity as the one that its sender saw. `accepts` is shown each as it was
    /// named and as it is found. One that is gone or is turned down becomes a handle that finds
    /// nothing. If that is all of them, there is no command.
    pub fn resolve(
        &self,
        world: &World,
        accepts: impl Fn(Entity, Entity) -> bool,
    ) -> Option<Command> {
        let mut command = self.command.clone();
        let spawns = __net::find_recent(world, &self.predicted_spawns(world));
        let mut origins = self.origins.iter().copied();
        let (mut named, mut found) = (0, 0);
        __net::visit_command(world, &mut command, &mut |entity| {
            let own = origins.next().flatten().and_then(|origin| {
                let is_same = world.origin(*entity) == Some(origin);
                if is_same { Some(*entity) } else { spawns.get(&origin).copied() }
            });
            let own = own.filter(|own| accepts(*entity, *own));
            named += 1;
            found += usize::from(own.is_some());
            *entity = own.unwrap_or(Entity::from_number(u64::MAX));
        });
        (found > 0 || named == 0).then_some(command)
    }

    /// The origins of the entities that its sender knew by other numbers, or that have gone.
    fn predicted_spawns(&self, world: &World) -> BTreeSet<Origin> {
        let here = Self::origins_of(world, &mut self.command.clone());
        let differing = self.origins.iter().zip(here).filter(|(sent, here)| *sent != here);
        differing.filter_map(|(sent, _)| *sent).collect()
    }

    /// About what it takes to send it and to keep it.
    pub fn size(&self) -> usize {
        self.to_bytes().len()
    }
}

#[derive(State, Clone)]
pub enum ToClient {
    Welcome {
        ticket: u128,
        seats: Vec<Seat>,
        timeout: f64,
    },
    Begin(Begin),
    /// In input sync: the next bytes of the state that the round was begun at, and their end.
    Piece(Vec<u8>),
    Whole,
    /// In input sync: the next tick, as [`Confirmed::encode`] gives it.
    Tick(Vec<u8>),
    /// In input sync: with the next tick, orders up to this number have run or been rejected.
    Handled(u64),
    /// In state sync: an update that is too large to go as notes.
    Update(Vec<u8>),
    /// The events of one tick. In input sync, only of one that the client has missed.
    Events {
        tick: u64,
        events: Vec<Queued>,
    },
    /// An event from the host, which belongs to no tick.
    Told {
        /// It is counted with the rejections, and sent again as they are.
        number: u64,
        event: Queued,
    },
    Rejected {
        /// It counts from 1, and goes on counting over a lost connection.
        number: u64,
        command: Command,
        why: String,
    },
    Goodbye(Farewell),
    /// What holds the server up from now on.
    Waiting(Option<Waiting>),
}

/// The start of a client's part in a round, which is one simulation on the server.
#[derive(State, Clone)]
pub struct Begin {
    pub round: u32,
    pub level: String,
    pub seed: Seed,
    pub tick_seconds: f64,
    pub mode: Mode,
    pub window: u32,
    pub send_every: u32,
    /// What the first [`ToClient::Tick`] is a difference from.
    pub last_journal: Vec<u8>,
}

const PLAIN: u8 = 0;
const COMPRESSED: u8 = 1;
const TICK: u8 = 2;

impl ToClient {
    pub fn encode(&self) -> Vec<u8> {
        const WORTH_TRYING: usize = 64;
        let plain = match self {
            Self::Tick(bytes) => [&[TICK], &bytes[..]].concat(),
            _ => [vec![PLAIN], self.to_bytes()].concat(),
        };
        if plain.len() < WORTH_TRYING {
            return plain;
        }
        let mut compressed = vec![COMPRESSED];
        put(&mut compressed, plain.len() as u64);
        compressed.extend(lz4_flex::block::compress(&plain));
        if compressed.len() < plain.len() { compressed } else { plain }
    }

    pub fn decode(bytes: &[u8]) -> Result<Self> {
        /// No LZ4 block grows by more.
        const MOST_GROWTH: usize = 255;
        let Some((&COMPRESSED, rest)) = bytes.split_first() else {
            return Self::decode_plain(bytes);
        };
        let mut input = Reader(rest);
        let size = input
            .size(limits::MESSAGE_BYTES.min(rest.len().saturating_mul(MOST_GROWTH)), "a message")?;
        let plain = lz4_flex::block::decompress(input.0, size);
        Self::decode_plain(&plain.map_err(|_| malformed("a message does not decompress"))?)
    }

    fn decode_plain(bytes: &[u8]) -> Result<Self> {
        match bytes.split_first() {
            Some((&PLAIN, rest)) => Self::from_bytes(rest),
            Some((&TICK, rest)) => Ok(Self::Tick(rest.to_vec())),
            _ => Err(malformed("a message is of no known sort")),
        }
    }
}

/// A tick as the server ran it.
pub struct Confirmed {
    /// How many ticks with nothing from outside come before it.
    pub leap: u64,
    pub journal: Journal,
    pub hash: Hash,
}

impl Confirmed {
    /// It goes as a difference from `last`, which it replaces. Inputs come first, where commands
    /// cannot shift them.
    pub fn encode(mut self, last: &mut Vec<u8>) -> Vec<u8> {
        let inputs = __net::swap_inputs(&mut self.journal, Vec::new());
        let (journal, mut out) = ((inputs, self.journal).to_bytes(), self.hash.to_bytes());
        put(&mut out, self.leap);
        delta::write_sized(last, &journal, &mut out);
        *last = journal;
        out
    }

    pub fn decode(bytes: &[u8], last: &mut Vec<u8>) -> Result<Self> {
        let mut input = Reader(bytes);
        let (hash, leap) = (Hash::from_bytes(input.take(16)?)?, input.number()?);
        *last = delta::read_sized(last, limits::MESSAGE_BYTES, &mut input)?;
        let (inputs, mut journal) = <(SeatInputs, Journal)>::from_bytes(last)?;
        __net::swap_inputs(&mut journal, inputs);
        Ok(Self { leap, journal, hash })
    }
}
