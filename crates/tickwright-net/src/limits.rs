//! The bounds on what a peer can cost.
//!
//! Every queue, rate and size that a peer has a say in has its bound here, so that both ends agree: a
//! client keeps within the numbers that a server would disconnect it for passing. Sizes are checked
//! before anything is allocated, and rates with the token buckets of `rate_limit.rs`. `docs/limits.md`
//! lists the same numbers for users, so change the two together.

/// The least that a transport's datagrams must hold, and the most of one that is used.
pub const DATAGRAM_BYTES: std::ops::RangeInclusive<usize> = 512..=1400;

/// Peers that have yet to be admitted, and the seconds that each may take.
pub const HANDSHAKES: usize = 128;
pub const HANDSHAKE_SECONDS: f64 = 20.0;
/// Those of them that may be from one address.
pub const HANDSHAKES_PER_ADDRESS: usize = 16;
/// When there is no room, one who has taken so long makes way for a newcomer.
pub const HURRIED_HANDSHAKE_SECONDS: f64 = 3.0;

/// How many datagrams one call takes in. A transport that never runs dry must not hold up the tick.
pub const DATAGRAMS_AT_ONCE: usize = 1 << 15;

/// What one peer may send a server in a second, and at once.
pub const DATAGRAMS_PER_SECOND: f64 = 2000.0;
pub const BYTES_PER_SECOND: f64 = 1e6;
/// The pace at which a client sends commands, which keeps it well under that.
pub const CLIENT_PACE: f64 = 250e3;

/// One message from a client, and one from a server.
pub const COMMAND_BYTES: usize = 256 << 10;
pub const MESSAGE_BYTES: usize = 256 << 20;
/// One input.
pub const INPUT_BYTES: usize = 256;
/// What one client's inputs may unpack to, with all their repeats.
pub const INPUT_BYTES_PER_SECOND: f64 = 8e6;
/// Seats on one connection.
pub const SEATS_PER_CLIENT: usize = 8;

/// One client's commands that have yet to run, and how many of them run in a tick.
pub const WAITING_COMMANDS: usize = 1024;
pub const WAITING_COMMAND_BYTES: usize = 1 << 20;
pub const COMMANDS_PER_TICK: usize = 64;
/// One client's commands whose handling fails, in a second and at once.
pub const FAILURES_PER_SECOND: f64 = 2.0;
pub const FAILURES_AT_ONCE: f64 = 16.0;
/// The rejections that are kept for a client, in case it has not heard them.
pub const REJECTION_BYTES: usize = 64 << 10;
/// In input sync: the share of the others' bandwidth that one client's commands may take.
pub const RELAYED_SHARE: f64 = 1.0 / 16.0;
/// In fair mode: the share of the time that one client may go on keeping the others waiting.
pub const LATE_SHARE: f64 = 0.5;

/// After so long without word of a player, they are away. That is several keep-alives, and leaves time
/// for their input to be neutral within a second.
pub const AWAY_SECONDS: f64 = 0.6;

/// What may wait to be sent to one client, besides the largest message.
pub const BACKLOG_BYTES: usize = 8 << 20;
/// With so much waiting, a client that keeps up is sent it as fast as the link allows.
pub const HURRIED_BACKLOG_BYTES: usize = 1 << 20;

/// How many ticks a client predicts at most, and how far ahead a server takes inputs and commands.
pub const WINDOW_TICKS: u32 = 120;
pub const AHEAD_TICKS: u64 = 256;

/// Updates that one client has yet to acknowledge.
pub const UPDATES_IN_FLIGHT: u64 = 64;
/// The entities that were despawned in a client's view, and that events can still name.
pub const REMEMBERED_DESPAWNS: usize = 4096;
/// The events that are kept for a client until it has heard them. They all have to fit in its backlog
/// and its queue.
pub const MISSED_EVENTS: usize = CLIENT_QUEUE / 2;
pub const MISSED_EVENT_BYTES: usize = BACKLOG_BYTES / 2;
/// How late spectators can be shown a match.
pub const SPECTATOR_DELAY_SECONDS: f64 = 600.0;

/// Confirmed ticks and events that a client has yet to get to.
pub const CLIENT_QUEUE: usize = 1 << 17;
/// What the ticks and states that a client holds may unpack to.
pub const CLIENT_BYTES: usize = 1 << 30;

/// The threads that a server spreads its clients over.
pub const THREADS: usize = 256;

/// The slowest that a match can be set to run.
pub const LEAST_SPEED: f64 = 1.0 / 16.0;
/// Above this speed the server warps time, running ticks in batches, and nobody predicts.
pub const PREDICTED_SPEED: f64 = 8.0;
/// After a stall it makes up for so many of those batches in one, and no more.
pub const WARP_BATCHES_OWED: f64 = 16.0;
/// The most steps in one batch. A step runs a tick, or skips idle ones.
pub const WARP_BATCH_STEPS: u32 = 2000;

/// The characters of a player's name, and of a line of chat.
pub const NAME_CHARS: usize = 24;
pub const CHAT_CHARS: usize = 200;
/// One player's lines of chat, in a second and at once.
pub const CHAT_LINES_PER_SECOND: f64 = 1.0;
pub const CHAT_LINES_AT_ONCE: f64 = 8.0;
/// The lines that a client keeps, and the players that a lobby lists.
pub const CHAT_LINES_KEPT: usize = 100;
pub const LOBBY_PLAYERS: usize = 64;
