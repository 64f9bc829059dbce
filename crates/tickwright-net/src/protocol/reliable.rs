//! The reliable messages, which arrive once and in order for as long as a link lasts.
//!
//! On a new link the client says [`Hello`], and the server answers `Welcome` or closes the link. The server
//! then sends [`EpochStart`] and the state, and again for each later epoch. What has to outlast a lost
//! link is numbered, so that each side can say on the next link how far it got.
//!
//! Messages are encoded as `State`, so the order of variants and of fields is part of the protocol. Those
//! to a client have a byte in front that says whether they are compressed.

use tickwright_core::__replication::Precisions;
use tickwright_core::netcode::{Identity, Packed, PackedEvent};
use tickwright_core::{Command, Field, LevelData, Result, Seat, Seed, State};

use super::NumberedCommand;
use super::succession::InheritanceChange;
use super::wire::{Reader, put};
use crate::error::malformed;
use crate::replication::{pack_list, unpack_list};
use crate::{ChatLine, Farewell, Lobby, Mode, Waiting, limits};

#[derive(State, Clone)]
pub enum ToServer {
    Hello(Hello),
    Command(NumberedCommand),
    /// The client has an epoch's state, and whatever else it needs to play.
    Loaded {
        epoch: u32,
    },
    /// The client's hash was wrong at this tick, and it wants the state again.
    Desynced {
        epoch: u32,
        tick: u64,
    },
    Absence(Absence),
    /// Whether its player is ready for the match to start.
    Ready(bool),
    Chat(String),
    /// It has had the `Quorum` with this number.
    QuorumHeard(u32),
}

/// Why a client's player is not playing, though its link is up.
#[derive(State, Clone, Copy, Default, PartialEq)]
pub struct Absence {
    pub is_paused: bool,
    /// The client hears nothing from the server, or its frames are too long to play by.
    pub is_out_of_touch: bool,
}

/// A client's first message on each link, in which it asks for seats or for its old ones back.
#[derive(State, Clone)]
pub struct Hello {
    pub identity: Identity,
    /// In state sync they have to be the server's.
    pub precisions: Precisions,
    pub name: String,
    pub token: Option<String>,
    /// What the player's [key](crate::PlayerKey) comes to in this match.
    pub claim: Option<[u8; 32]>,
    /// What the client was given when it was here before.
    pub ticket: Option<u128>,
    /// Whether this client has yet to be welcomed, so that a ticket is from an earlier one.
    pub is_new: bool,
    /// The join data of each seat that it wants.
    pub seats: Vec<Option<Packed>>,
    /// The number of the last `Rejected` or `HostEvent` that it has heard.
    pub last_rejection: u64,
    pub is_test_bot: bool,
    /// A client has none until it has played in an epoch.
    pub events_heard: Option<EventsHeard>,
}

/// How far a client has got with the server's events.
#[derive(State, Clone, Copy)]
pub struct EventsHeard {
    pub epoch: u32,
    pub before_tick: u64,
}

#[derive(State, Clone)]
pub enum ToClient {
    /// The client is admitted. Its ticket gets it the same seats on another link.
    Welcome {
        ticket: u128,
        seats: Vec<Seat>,
        /// After so long a silence, either side takes the link for lost.
        timeout_seconds: f64,
        /// The client's commands up to this number have run or been rejected. After a change of host that
        /// can be fewer than the client was told.
        handled: u64,
    },
    EpochStart(EpochStart),
    /// In input sync: the next bytes of the snapshot that the client starts from.
    SnapshotChunk(Vec<u8>),
    /// In input sync: all of the snapshot has been sent.
    SnapshotEnd,
    /// In input sync: the next tick, as [`ConfirmedTick::encode`](super::ConfirmedTick::encode) gives it.
    Tick(Vec<u8>),
    /// In input sync: with the next tick, the client's commands up to this number have run or been
    /// rejected.
    CommandsAcked(u64),
    /// In state sync: an update that is too large to go unreliably.
    Update(Vec<u8>),
    /// The events of one tick. In input sync, only of a tick that the client has missed.
    Events {
        tick: u64,
        events: Vec<PackedEvent>,
    },
    /// An event from the host, which belongs to no tick.
    HostEvent {
        /// Host events are counted with the rejections, and sent again as they are.
        number: u64,
        event: PackedEvent,
    },
    /// One of the client's commands will not run.
    Rejected {
        /// Rejections count from 1, and go on counting over a lost link.
        number: u64,
        command: Command,
        why: String,
    },
    /// The match has ended, and everything before this has been sent.
    Goodbye(Farewell),
    /// What holds the server up from now on.
    Waiting(Option<Waiting>),
    Lobby(Lobby),
    Chat(ChatLine),
    /// For a successor: a change in what it would inherit.
    Inheritance {
        change: InheritanceChange,
        /// Whether it holds only once the next tick has come.
        is_with_next_tick: bool,
    },
    /// For a successor: how many votes an election takes from now on.
    Quorum {
        number: u32,
        votes: u16,
    },
}

/// What a client needs to build its copy of the server's simulation. The state follows it.
///
/// It is also sent again within an epoch, whenever the client has to load the state anew.
#[derive(State, Clone)]
pub struct EpochStart {
    pub epoch: u32,
    pub level: String,
    pub seed: Seed,
    pub tick_seconds: f64,
    /// A client plays by the server's, whatever files it has itself.
    pub level_data: Option<LevelData>,
    pub mode: Mode,
    /// How far the client may predict.
    pub window_ticks: u32,
    /// In state sync, the ticks from one update to the next.
    pub send_every: u32,
    /// What the first [`ToClient::Tick`] is a difference from.
    pub last_journal: Vec<u8>,
}

// The first byte of a message to a client.
const PLAIN: u8 = 0;
/// The length of another message follows, and then that message in LZ4.
const COMPRESSED: u8 = 1;
/// Ticks are most of input sync's traffic, so they go without the bytes of a variant and a length.
const TICK: u8 = 2;
/// A tick follows, and then its events as a packed list.
const EVENTS: u8 = 3;

impl ToClient {
    pub fn encode(&self) -> Vec<u8> {
        const SHORTEST_WORTH_COMPRESSING: usize = 64;
        if let Self::Events { tick, events } = self
            && let Some(packed) = pack_events(*tick, events)
        {
            return packed;
        }
        let plain = match self {
            Self::Tick(bytes) => [&[TICK], &bytes[..]].concat(),
            _ => [vec![PLAIN], self.to_bytes()].concat(),
        };
        if plain.len() < SHORTEST_WORTH_COMPRESSING {
            return plain;
        }
        let mut compressed = vec![COMPRESSED];
        put(&mut compressed, plain.len() as u64);
        compressed.extend(lz4_flex::block::compress(&plain));
        if compressed.len() < plain.len() { compressed } else { plain }
    }

    pub fn decode(bytes: &[u8]) -> Result<Self> {
        /// No LZ4 block grows by more, so a short message cannot ask for a large allocation.
        const MOST_GROWTH: usize = 255;
        let Some((&COMPRESSED, rest)) = bytes.split_first() else {
            return Self::decode_plain(bytes);
        };
        let most_bytes = limits::MESSAGE_BYTES.min(rest.len().saturating_mul(MOST_GROWTH));
        let mut input = Reader(rest);
        let length = input.size(most_bytes, "a message")?;
        let plain = lz4_flex::block::decompress(input.0, length)
            .map_err(|_| malformed("a message does not decompress"))?;
        Self::decode_plain(&plain)
    }

    fn decode_plain(bytes: &[u8]) -> Result<Self> {
        match bytes.split_first() {
            Some((&PLAIN, rest)) => Self::from_bytes(rest),
            Some((&TICK, rest)) => Ok(Self::Tick(rest.to_vec())),
            Some((&EVENTS, rest)) => unpack_events(rest),
            _ => Err(malformed("a message is of no known sort")),
        }
    }
}

fn pack_events(tick: u64, events: &[PackedEvent]) -> Option<Vec<u8>> {
    if events.len() > limits::CLIENT_QUEUE {
        return None;
    }
    let mut bytes = vec![EVENTS];
    put(&mut bytes, tick);
    pack_list(bytes, events.iter().map(Field::to_bytes))
}

fn unpack_events(bytes: &[u8]) -> Result<ToClient> {
    let mut input = Reader(bytes);
    let tick = input.number()?;
    let mut events = Vec::new();
    unpack_list(input.0, limits::CLIENT_QUEUE, |event| {
        events.push(PackedEvent::from_bytes(event)?);
        Ok(())
    })?;
    Ok(ToClient::Events { tick, events })
}
