//! Running a simulation on another machine's word, or for other machines.

use super::{History, Simulation};
use crate::events::{Audience, Queued};
use crate::journal::Journal;
use crate::journal::SeatInputs;
use crate::matching::EarlierReports;
use crate::{Command, Entity, ErrorKind, Occupant, Result, Seat, World, panics};

/// Takes the commands and inputs that are pending. Edits are undone, and are then an error.
pub fn take_pending(sim: &mut Simulation) -> (Journal, Result) {
    sim.endpoint.collect(drop);
    let is_edited = sim.edits().is_some();
    let pending = Journal { edits: None, ..std::mem::take(&mut sim.pending) };
    if !is_edited {
        sim.edited = false;
        return (pending, Ok(()));
    }
    let refusal = "a client cannot edit the world, so the edit was undone; send a command";
    (pending, sim.rewind_to(sim.tick()).and(Err(crate::Error::new(ErrorKind::Argument, refusal))))
}

/// Runs the next tick with this journal and nothing else. One that fails is undone and forgotten.
/// What a rewind has left in doubt stays so until [`settle_events`].
pub fn run_journal(sim: &mut Simulation, journal: &Journal) -> Result {
    let tick = sim.tick();
    if sim.is_over() && !journal.has_edits() || tick == u64::MAX {
        return Err("the game is over".into());
    }
    sim.future.clear();
    match sim.submit(journal).and_then(|()| sim.run_step(tick + 1, true)) {
        Err(error) if sim.tick() == tick => sim.rewind_to(tick).and(Err(error)),
        // A tick stands though its handlers fail.
        _ => Ok(()),
    }
}

/// Runs so many ticks with nothing from outside, in at most so many steps, and says how many it took.
pub fn run_unprompted(sim: &mut Simulation, ticks: u64, most: u32) -> Result<u32> {
    let end = sim.tick().saturating_add(ticks);
    sim.future.clear();
    for steps in 0..=most {
        let tick = sim.tick();
        if tick == end {
            return Ok(steps);
        } else if steps == most || sim.is_over() {
            break;
        }
        match sim.run_step(end, true) {
            Err(error) if sim.tick() == tick => return sim.rewind_to(tick).and(Err(error)),
            _ => {}
        }
    }
    Err("the game is not idle, as it was on the server".into())
}

/// Cancels the predicted events that the ticks up to now have been run again without.
pub fn settle_events(sim: &mut Simulation) -> Result {
    sim.run(|_| Ok(()))
}

/// How many commands are queued for the next tick.
pub fn count_commands(sim: &mut Simulation) -> usize {
    sim.count_commands()
}

/// Takes the commands that are queued for the next tick.
pub fn take_commands(sim: &mut Simulation) -> Vec<Command> {
    std::mem::take(&mut sim.pending.commands)
}

/// Treats the queued commands from this place on as having come at once.
pub fn break_ties_from(sim: &mut Simulation, first: usize) {
    sim.break_ties_from(first);
}

/// Queues the commands, if any, that give a seat that is taken this status.
pub fn update_seat(sim: &mut Simulation, seat: Seat, occupant: Option<Occupant>, is_away: bool) {
    sim.queue_all(sim.world.changes_for_seat(seat, occupant, is_away));
}

/// Takes back a seat's pending input.
pub fn withdraw_input(sim: &mut Simulation, seat: Seat) {
    sim.pending.inputs.retain(|(own, _)| *own != seat);
}

/// Takes back the pending command in this place.
pub fn withdraw_command(sim: &mut Simulation, place: usize) {
    sim.pending.commands.remove(place);
}

/// Turns a panic outside any tick into an error.
pub fn catch<T>(run: impl FnOnce() -> T) -> Result<T> {
    panics::catch_outside_tick(run).map_err(panics::Panic::into_error)
}

/// The events of the ticks that have run since the last call. The first call starts keeping them.
pub fn take_events(sim: &mut Simulation) -> Vec<Queued> {
    sim.tapped.replace(Vec::new()).unwrap_or_default()
}

/// Puts an event from elsewhere on the bus, as the simulation's own.
pub fn announce(sim: &Simulation, event: &Queued, audience: Audience) {
    sim.endpoint.publish(event, audience);
}

/// The entities that teleported in the last tick.
pub fn teleported(sim: &Simulation) -> &[Entity] {
    sim.history.last_teleported()
}

/// Makes the world as it has been written the first boundary, and that of this tick. If it is to
/// predict, its spawns are provisional, and its seats had these inputs last.
pub fn rebase(
    sim: &mut Simulation,
    tick: u64,
    predicts: Option<&SeatInputs>,
    earlier: EarlierReports,
) -> Result {
    let book = sim.world.book.clone();
    let world = &mut sim.world;
    if let Some(inputs) = predicts {
        (world.counter, world.is_provisional) = (Entity::PROVISIONAL, true);
        book.input.iter().try_for_each(|input| (input.apply)(world, inputs))?;
    }
    book.monitors.settle_with(earlier, &mut world.store, &book.columns, &mut world.scratch.runs);
    let rebuild = || book.opaques.iter().map(|opaque| (opaque.rebuild)(world)).collect();
    world.opaques = panics::catch(rebuild).map_err(panics::Panic::into_error)?;
    world.tick.number = tick;
    (sim.history, sim.edited) = (History::new(sim.history.depth()), false);
    sim.future.clear();
    sim.begin_history();
    Ok(())
}

/// Has each entity shown to `watcher` as it is despawned, in place of any watcher that there is. It
/// runs inside ticks, so it must not panic. It may be given a handle that finds nothing.
pub fn watch_despawns(
    sim: &mut Simulation,
    watcher: impl Fn(&World, Entity) + Send + Sync + 'static,
) {
    sim.world.despawn_watcher = Some(Box::new(watcher));
}

/// The number that the next entity will have.
pub fn next_entity(world: &World) -> Entity {
    Entity(world.counter)
}

/// The entities from this number on are those that `In` reports as spawned.
pub fn first_new_entity(sim: &Simulation) -> Entity {
    if sim.tick() == 0 {
        return Entity(0);
    }
    Entity(sim.history.counter_before_last_step().unwrap_or(sim.world.counter))
}

/// Whether a failed tick can be undone.
pub fn has_history(sim: &Simulation) -> bool {
    sim.history.is_on()
}
