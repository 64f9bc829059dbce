//! A driver of your own: rollback between two peers, in the manner of GGRS, on the public API alone.
//!
//! Each peer runs every tick at once, with its own player's input and a prediction of the other's. It
//! sends what its player did. When the other's real input comes and is not what was predicted, it rewinds
//! to that tick and runs on again to the present. The driver knows none of the game's types.

use std::collections::{BTreeMap, VecDeque};
use std::sync::mpsc::{Receiver, Sender, channel};

use tickwright::netcode::{Correction, SeatInputs};
use tickwright::prelude::*;
use tickwright::{Confirm, Driver, Field, Journal};

/// How many ticks a peer runs ahead of what it knows. The simulation needs as much history.
const PREDICTION_WINDOW: u32 = 16;
/// How long the error of a wrong prediction takes to fade from what is drawn.
const FADE_SECONDS: f64 = 0.1;

struct RollbackDriver {
    seat: Seat,
    feed: Box<dyn Feed>,
    connection: Connection,
    /// What each player did, by tick, for the ticks that are not final.
    local: BTreeMap<u64, Journal>,
    remote: BTreeMap<u64, Journal>,
    /// How many of the other player's ticks have come, and their inputs in the last of those.
    received_ticks: u64,
    last_remote_inputs: SeatInputs,
    rollbacks: u32,
}

impl Driver for RollbackDriver {
    fn advance(&mut self, sim: &mut Simulation, seconds: f64) -> Result<u64> {
        sim.smoothing_mut().fade_corrections(seconds / FADE_SECONDS);
        self.connection.now_seconds += seconds;
        // What the game has sent since the last frame is for the next tick, and must outlast a rollback.
        let unsent = sim.pending().take()?;
        self.receive(sim)?;
        self.reconcile(sim)?;
        sim.submit(&without_edits(&unsent))?;

        let window_end = self.received_ticks + u64::from(PREDICTION_WINDOW);
        let ticks = sim.accumulate(seconds)?.min(window_end - sim.tick());
        for _ in 0..ticks {
            self.play_tick(sim)?;
        }
        self.confirm(sim)?;
        Ok(ticks)
    }

    /// Both peers have to keep real time, whatever slow motion one of them asks for.
    fn scale_time(&mut self, _: f64) -> f64 {
        1.0
    }

    fn local_seats(&self) -> Vec<Seat> {
        vec![self.seat]
    }
}

/// Taking a journal has undone its edits of the world, which are no player's to make.
fn without_edits(journal: &Journal) -> Journal {
    Journal::new(journal.commands().to_vec(), journal.inputs().to_vec())
}

impl RollbackDriver {
    fn new(seat: Seat, feed: impl Feed + 'static, connection: Connection) -> Self {
        Self {
            seat,
            feed: Box::new(feed),
            connection,
            local: BTreeMap::new(),
            remote: BTreeMap::new(),
            received_ticks: 0,
            last_remote_inputs: Vec::new(),
            rollbacks: 0,
        }
    }

    /// Takes in the other player's ticks. They come in order, so they need no numbers.
    fn receive(&mut self, sim: &Simulation) -> Result {
        while let Some(bytes) = self.connection.receive() {
            let journal = Journal::from_bytes(&bytes)?;
            journal.check_from_player(sim.world(), &[Seat(1 - self.seat.0)])?;
            self.last_remote_inputs = journal.inputs().to_vec();
            self.remote.insert(self.received_ticks, journal);
            self.received_ticks += 1;
        }
        Ok(())
    }

    /// Asks the local player what they do, sends that, and runs the next tick with it.
    fn play_tick(&mut self, sim: &mut Simulation) -> Result {
        self.feed.feed(&mut Controls::new(sim, self.seat))?;
        let journal = without_edits(&sim.pending().take()?);
        self.connection.send(journal.to_bytes());
        self.local.insert(sim.tick(), journal);
        sim.run_journal(&self.journal_for(sim.tick(), sim.world()))
    }

    /// Rolls back to the first tick that was run on a wrong prediction, if there is one.
    fn reconcile(&mut self, sim: &mut Simulation) -> Result {
        let present = sim.tick();
        let mut known_ticks = self.remote.range(..present).map(|(tick, _)| *tick);
        let is_wrong =
            |tick: &u64| sim.journal(*tick) != Some(&self.journal_for(*tick, sim.world()));
        let Some(first_wrong) = known_ticks.find(is_wrong) else { return Ok(()) };

        let wrong = sim.capture();
        sim.rewind_to(first_wrong)?;
        for tick in first_wrong..present {
            sim.run_journal(&self.journal_for(tick, sim.world()))?;
        }
        let right = sim.capture();
        sim.smoothing_mut().add_correction(Correction::new(wrong, right));
        self.rollbacks += 1;
        // Only now is it known which predicted events did not happen after all.
        sim.settle_events()
    }

    /// Lets subscribers hear the events of the ticks that both players' inputs are in for.
    fn confirm(&mut self, sim: &mut Simulation) -> Result {
        let final_ticks = self.received_ticks.min(sim.tick());
        self.local = self.local.split_off(&final_ticks);
        self.remote = self.remote.split_off(&final_ticks);
        sim.confirm(Confirm::Before(final_ticks))
    }

    /// All that goes into a tick, as far as it is known.
    fn journal_for(&self, tick: u64, world: &World) -> Journal {
        let mut commands = self.local[&tick].commands().to_vec();
        let mut inputs = self.local[&tick].inputs().to_vec();
        if let Some(remote) = self.remote.get(&tick) {
            commands.extend_from_slice(remote.commands());
            inputs.extend_from_slice(remote.inputs());
        } else {
            // The prediction: no commands, and the input that the rules expect after the last one.
            for (seat, input) in &self.last_remote_inputs {
                inputs.push((*seat, input.stand_in(world)));
            }
        }
        // Both peers have to run the commands in one order.
        commands.sort_by_key(Command::seat);
        Journal::new(commands, inputs)
    }
}

/// One end of a reliable, ordered connection on which every message is late. A real driver has a socket.
struct Connection {
    now_seconds: f64,
    delay_seconds: f64,
    sender: Sender<Message>,
    receiver: Receiver<Message>,
    on_the_way: VecDeque<Message>,
}

struct Message {
    due_seconds: f64,
    bytes: Vec<u8>,
}

impl Connection {
    fn pair(delay_seconds: f64) -> [Self; 2] {
        let (to_second, from_first) = channel();
        let (to_first, from_second) = channel();
        [(to_second, from_second), (to_first, from_first)].map(|(sender, receiver)| Self {
            now_seconds: 0.0,
            delay_seconds,
            sender,
            receiver,
            on_the_way: VecDeque::new(),
        })
    }

    fn send(&self, bytes: Vec<u8>) {
        _ = self.sender.send(Message { due_seconds: self.now_seconds + self.delay_seconds, bytes });
    }

    fn receive(&mut self) -> Option<Vec<u8>> {
        self.on_the_way.extend(self.receiver.try_iter());
        let message = self.on_the_way.pop_front_if(|next| next.due_seconds <= self.now_seconds)?;
        Some(message.bytes)
    }
}

// The game: a tug of war, in which a bell rings each time that the knot is pulled over the middle.

#[derive(State, Clone)]
struct Pull(i8);
#[derive(State, Clone)]
struct Bell(u64);
#[derive(State, Clone)]
struct Cheer;

fn tug(pulls: Inputs<Pull>, mut knots: Query<&mut Transform>, tick: Tick, mut deferred: Deferred) {
    let pull: f64 = pulls.iter().map(|pull| f64::from(pull.0)).sum();
    knots.each(|_, knot| {
        let was_left = knot.translation.x < 0.0;
        knot.translation.x += pull;
        if was_left != (knot.translation.x < 0.0) {
            deferred.emit(Bell(tick.number()));
        }
    });
}

/// A player who pulls one way and then the other, for so many ticks each.
fn bot(period: u64) -> impl Feed {
    move |controls: &mut Controls<'_>| {
        let is_left = (controls.world().tick().number() / period).is_multiple_of(2);
        controls.set_input(Pull(if is_left { -1 } else { 1 }))
    }
}

struct Peer {
    driver: RollbackDriver,
    sim: Simulation,
}

const RATE: u32 = 60;
const FRAME_SECONDS: f64 = 1.0 / RATE as f64;

fn peers(delay_seconds: f64) -> Result<[Peer; 2]> {
    let setup =
        Setup::new(TickRate::hz(RATE), Rules::new().system(tug).event::<Bell>().command::<Cheer>())
            .fill(|world| world.spawn(Transform::default()).map(drop))
            .history(PREDICTION_WINDOW);
    let peer = |seat, period, connection| -> Result<Peer> {
        let mut sim = setup.clone().build("tug of war")?;
        // No tick is final until the driver says so.
        sim.confirm(Confirm::Before(0))?;
        Ok(Peer { driver: RollbackDriver::new(seat, bot(period), connection), sim })
    };
    let [first, second] = Connection::pair(delay_seconds);
    Ok([peer(Seat(0), 7, first)?, peer(Seat(1), 11, second)?])
}

fn play(peers: &mut [Peer; 2], frames: u32) -> Result {
    for _ in 0..frames {
        for Peer { driver, sim } in &mut *peers {
            driver.advance(sim, FRAME_SECONDS)?;
        }
    }
    Ok(())
}

/// Lets the last inputs arrive, with no more ticks.
fn finish(peers: &mut [Peer; 2]) -> Result {
    for Peer { driver, sim } in peers {
        driver.connection.now_seconds += driver.connection.delay_seconds;
        driver.advance(sim, 0.0)?;
    }
    Ok(())
}

fn main() -> Result {
    let mut peers = peers(0.1)?;
    play(&mut peers, 600)?;
    finish(&mut peers)?;
    for Peer { driver, sim } in &mut peers {
        println!("tick {}, hash {}, {} rollbacks", sim.tick(), sim.hash(), driver.rollbacks);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use tickwright::{Local, Prediction};

    use super::*;

    fn confirmed_bells(sim: &Simulation) -> Receiver<u64> {
        let (sender, bells) = channel();
        sim.bus().subscribe(move |bell: &Event<Bell>| _ = sender.send(bell.0));
        bells
    }

    #[test]
    fn it_runs() -> Result {
        main()
    }

    #[test]
    fn peers_that_mispredict_roll_back_and_end_as_one_machine_would() -> Result {
        let [Peer { sim: mut alone, .. }, _] = peers(0.0)?;
        alone.confirm(Confirm::EveryTick)?;
        let true_bells = confirmed_bells(&alone);
        let mut local = Local::new();
        local.assign(Seat(0), bot(7));
        local.assign(Seat(1), bot(11));
        local.run_ticks(&mut alone, 600)?;
        let true_bells = Vec::from_iter(true_bells.try_iter());
        assert!(!true_bells.is_empty());

        let mut peers = peers(0.1)?;
        let bells = peers.each_ref().map(|peer| confirmed_bells(&peer.sim));
        let (sender, predictions) = channel();
        let bus = peers[0].sim.bus();
        bus.subscribe_predicted(move |_: &Event<Bell>, news| _ = sender.send(news));

        play(&mut peers, 600)?;
        assert_ne!(peers[0].sim.hash(), peers[1].sim.hash(), "both are still predicting");
        finish(&mut peers)?;

        for (Peer { driver, sim }, bells) in peers.iter_mut().zip(bells) {
            assert!(driver.rollbacks > 40, "{} rollbacks", driver.rollbacks);
            assert_eq!(sim.hash(), alone.hash());
            assert_eq!(Vec::from_iter(bells.try_iter()), true_bells);
        }
        assert!(predictions.try_iter().any(|news| news == Prediction::Cancelled));
        Ok(())
    }

    #[test]
    fn a_command_that_is_sent_between_frames_outlasts_a_rollback() -> Result {
        let mut peers = peers(0.1)?;
        for _ in 0..100 {
            peers[0].sim.send(Seat(0), Cheer)?;
            play(&mut peers, 1)?;
            let sim = &peers[0].sim;
            assert_eq!(sim.journal(sim.tick() - 1).ok_or("it has history")?.commands().len(), 1);
        }
        assert!(peers[0].driver.rollbacks > 0);
        Ok(())
    }

    #[test]
    fn the_knot_is_drawn_with_less_of_a_jump_than_a_rollback_makes() -> Result {
        let mut peers = peers(0.1)?;
        let knot = peers[0].sim.world().entities().next().ok_or("there is a knot")?;
        let (mut real, mut drawn) = (Vec::new(), Vec::new());
        for _ in 0..600 {
            play(&mut peers, 1)?;
            let sim = &peers[0].sim;
            real.push(sim.world().require::<Transform>(knot)?.translation.x);
            drawn.push(sim.blended::<Transform>(knot).ok_or("it is drawn")?.translation.x);
        }
        let longest_step = |places: &[f64]| {
            places.windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, math::max)
        };
        assert!(longest_step(&drawn) < longest_step(&real) / 2.0);
        Ok(())
    }
}
