//! A simulation: rules and a world, advanced in ticks, with their history.

mod arrival;
mod blend;
mod blender;
mod capture;
mod culprit;
mod driving;
mod handover;
mod history;
mod interpolated_page;
mod journal;
mod metrics;
mod pending;
mod prediction;
mod probe;
mod reparenting;
mod rewind;
mod setup;
mod smoothing;
mod snapshots;
mod tick;
mod time;
mod warp;

pub use blend::Blend;
pub use blender::Blender;
pub use capture::{Capture, Correction};
pub use culprit::{Blame, Culprit};
pub(crate) use history::History;
pub use metrics::Metrics;
pub use pending::Pending;
pub use probe::{Probe, Step};
pub use setup::Setup;
pub use smoothing::Smoothing;

use self::probe::Probes;
use self::rewind::{Future, Halt};
use self::time::Accumulator;
use crate::entity::Entity;
use crate::error::Result;
use crate::events::{Bus, Confirm, Endpoint, EventLog, PackedEvent};
use crate::hash::Hash;
use crate::journal::{Body, Command, Journal, SeatChange};
use crate::random::Seed;
use crate::registry::Message;
use crate::rules::{ENGINE_VERSION, Rules};
use crate::seat::{Occupant, Seat};
use crate::state::{State, keep_edges};
use crate::time::TickRate;
use crate::world::{Bundle, Derivation, World};

/// [`Rules`] and a [`World`], advanced in fixed ticks. It needs no window and reads no clock.
///
/// It is not generic, so a tool or a library can take any game's.
pub struct Simulation {
    pub(crate) world: World,
    seed: Seed,
    /// What has come from outside for the next tick. Edits are added when that tick begins.
    pending: Journal,
    /// Whether the world may have been written in a way that `pending` does not have.
    edited: bool,
    history: History,
    future: Future,
    halt: Option<Halt>,
    accumulator: Accumulator,
    endpoint: Endpoint,
    event_log: EventLog,
    probes: Probes,
    metrics: Metrics,
    smoothing: Smoothing,
    /// The ticks' events, for a server or a client that has asked for them.
    tapped: Option<Vec<PackedEvent>>,
}

impl Simulation {
    /// Goes up with each release that changes what some tick or hash comes to. It is in the
    /// [fingerprint](Self::fingerprint), so a replay verifies only under the version that recorded it.
    pub const VERSION: u32 = ENGINE_VERSION;

    /// A simulation with the default [`Setup`]: seeded by its name, with 8 ticks of history, on one
    /// thread.
    pub fn new(name: &str, rate: TickRate, rules: Rules) -> Result<Self> {
        Setup::new(rate, rules).build(name)
    }

    /// Its name.
    pub fn name(&self) -> &str {
        self.world.name()
    }

    /// How many ticks it has completed.
    pub fn tick(&self) -> u64 {
        self.world.tick.number
    }

    /// Its rate.
    pub fn rate(&self) -> TickRate {
        self.world.tick.rate
    }

    /// The seed that it was built with.
    pub fn seed(&self) -> &Seed {
        &self.seed
    }

    /// The name that its rules give the [game](Rules::game), or the empty text.
    pub fn game(&self) -> &str {
        &self.world.book.game
    }

    /// The [version](Rules::version) of its rules.
    pub fn version(&self) -> u32 {
        self.world.book.version
    }

    /// Its rules.
    pub fn rules(&self) -> Rules {
        Rules(self.world.book.clone())
    }

    /// A digest of what two peers have to agree on: the game's and the engine's versions, the types,
    /// the systems in order, the classes, the tick length, the failure policy, the constants, the id
    /// allocator, and whether glam's arithmetic is portable in this build.
    pub fn fingerprint(&self) -> Hash {
        self.world.book.fingerprint(self.rate())
    }

    /// The hash of everything in the world but opaque state. It is the same on every machine, with
    /// any history length and thread count, and costs as much as has changed since the last one.
    ///
    /// Compare hashes that were taken at a boundary, before any edit for the next tick.
    pub fn hash(&mut self) -> Hash {
        let world = &mut self.world;
        let pages = world.store.digest();
        Hash::of_world(&world.name, world.tick.number, world.counter, pages)
    }

    /// Whether the stack of phases has become empty, or the level is being [left](World::go_to). No more ticks then run.
    pub fn is_over(&self) -> bool {
        self.world.is_over()
    }

    /// The world.
    #[inline]
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world, for editing. Edits belong to the next tick, and are in its [`Journal`].
    #[inline]
    pub fn world_mut(&mut self) -> &mut World {
        self.edited = true;
        &mut self.world
    }

    /// Brings derived data up to date, and reads it. That is no edit.
    pub fn derived<D: Derivation>(&mut self) -> Result<&D> {
        self.world.derived()
    }

    /// Short for `world_mut().spawn(bundle)`.
    #[inline]
    pub fn spawn(&mut self, bundle: impl Bundle) -> Result<Entity> {
        self.world_mut().spawn(bundle)
    }

    /// Queues a command for the next tick, from a seat or, with `None`, from the host.
    pub fn send(&mut self, from: impl Into<Option<Seat>>, command: impl State) -> Result {
        let body = Body::Game(self.world.book.types.pack_checked(Message::Command, &command)?);
        self.queue(from.into(), body);
        Ok(())
    }

    /// Puts a person in a seat from the next tick on, in place of any player that is there.
    pub fn join(&mut self, seat: Seat, data: impl State) -> Result {
        self.join_as(seat, Occupant::Person, data)
    }

    /// The same for any sort of player.
    pub fn join_as(&mut self, seat: Seat, occupant: Occupant, data: impl State) -> Result {
        let body = Body::Join(self.world.book.types.pack_checked(Message::JoinData, &data)?);
        self.queue_all(self.world.changes_for_joining(seat, occupant));
        self.queue(Some(seat), body);
        Ok(())
    }

    /// Says what sort of player has a seat from the next tick on, when one takes over from another.
    pub fn set_occupant(&mut self, seat: Seat, occupant: Occupant) {
        self.queue_all([Command::change_seat(seat, SeatChange::Occupant(occupant))]);
    }

    /// Says whether a seat's player is [away](World::is_away) from the next tick on. A server does this
    /// for its clients.
    pub fn set_away(&mut self, seat: Seat, is_away: bool) {
        self.queue_all([Command::change_seat(seat, SeatChange::Away(is_away))]);
    }

    /// Empties a seat from the next tick on.
    pub fn leave(&mut self, seat: Seat) {
        self.queue(Some(seat), Body::Leave);
    }

    /// Sets a seat's real input for the next tick, in place of any that is set. It keeps that one's
    /// presses and releases of [`Buttons`](crate::Buttons), so none is lost if this is called in every frame.
    pub fn set_input(&mut self, seat: Seat, mut input: impl State) -> Result {
        let replaced = self.pending.inputs.iter().find(|(own, _)| *own == seat);
        if let Some(replaced) = replaced.and_then(|(_, packed)| packed.get()) {
            keep_edges(&mut input, replaced);
        }
        self.pending.put_input(seat, self.world.book.types.pack_checked(Message::Input, &input)?);
        Ok(())
    }

    /// Its own bus.
    pub fn bus(&self) -> &Bus {
        &self.endpoint.bus
    }

    /// Moves its subscribers and undelivered events to the outer bus, if it was built with one.
    /// It is an error if a simulation of the same name is attached there.
    pub fn attach(&mut self) -> Result {
        self.endpoint.attach()
    }

    /// Makes another bus its outer one, and [attaches](Self::attach) to that.
    pub fn attach_to(&mut self, outer: &Bus) -> Result {
        self.endpoint.move_to(outer)
    }

    /// Moves them back. Dropping the simulation does so too.
    pub fn detach(&mut self) {
        self.endpoint.detach();
    }

    /// Whether it is attached.
    pub fn is_attached(&self) -> bool {
        self.endpoint.is_attached()
    }

    /// Becomes another simulation, such as the next level or a loaded save, and keeps its own bus:
    /// subscribers hear the new one, and it stays attached if it was. Predicted events that were
    /// never confirmed are cancelled, unless the new one emits them too.
    ///
    /// If it cannot be attached under its new name that is an error, and it is left detached.
    pub fn replace(&mut self, next: Self) -> Result {
        let mut old = std::mem::replace(self, next);
        self.event_log.take_over_from(old.event_log);
        self.world.bus = old.endpoint.bus.clone();
        self.endpoint.take_over_from(&mut old.endpoint)
    }

    /// Becomes itself at another tick. Its probes come along, and it is drawn as it is there.
    pub(crate) fn jump_to(&mut self, mut other: Self) -> Result {
        other.probes = std::mem::take(&mut self.probes);
        other.show_present();
        let replaced = self.replace(other);
        self.tell_rewound();
        replaced
    }

    /// Says which ticks are final, and delivers the events of those that now are.
    /// A driver that predicts calls this as it learns more.
    pub fn confirm(&mut self, confirm: Confirm) -> Result {
        self.event_log.confirm = confirm;
        self.publish()
    }

    /// Which ticks are final.
    pub fn confirmed(&self) -> Confirm {
        self.event_log.confirm
    }

    /// Makes the world as it is the first boundary.
    pub(crate) fn begin_history(&mut self) {
        self.history.begin(&mut self.world);
    }

    /// Events that the bus has delivered arrived first.
    fn queue(&mut self, seat: Option<Seat>, body: Body) {
        self.collect_events();
        self.pending.commands.push(Command { seat, body });
    }

    pub(crate) fn queue_all(&mut self, commands: impl IntoIterator<Item = Command>) {
        for Command { seat, body } in commands {
            self.queue(seat, body);
        }
    }

    /// How many commands are queued for the next tick.
    pub(crate) fn count_commands(&mut self) -> usize {
        self.collect_events();
        self.pending.commands.len()
    }

    /// Treats the queued commands from this place on as having come at once.
    pub(crate) fn break_ties_from(&mut self, first: usize) {
        if let Some(tied) = self.pending.commands.get_mut(first..) {
            self.world.break_ties(tied);
        }
    }

    fn collect_events(&mut self) {
        self.endpoint.collect(|event| self.pending.commands.push(Command::event(event)));
    }

    fn publish(&mut self) -> Result {
        self.event_log.settle(self.oldest_tick(), &self.endpoint);
        self.endpoint.bus.drain()
    }
}

impl std::fmt::Debug for Simulation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (f.debug_struct("Simulation").field("name", &self.name()).field("tick", &self.tick()))
            .field("entities", &self.world.entity_count())
            .finish_non_exhaustive()
    }
}
