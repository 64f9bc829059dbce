//! Many matches in one process. They run on the system's clock, so these tests wait for what they expect.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, UNIX_EPOCH};

use crate::table::*;

struct Hall {
    network: SimulatedNetwork,
    remote: MatchesRemote,
    running: Option<JoinHandle<Result>>,
    players: Vec<(Client, Simulation)>,
}

/// Matches of two seats. Each level has the name of its match.
fn yards(most: usize, rules: Rules) -> Matches {
    let begin = move |new: NewMatch| {
        assert_ne!(new.name(), "stillborn");
        let yard = Simulation::new(new.name(), TickRate::hz(20), rules.clone())?;
        new.start(Hosting::new().mode(Mode::Inputs).seats(2), yard)
    };
    Matches::new(most, begin).threads(2)
}

fn joining() -> Joining {
    Joining::new(open_rules())
}

impl Hall {
    fn open(matches: Matches) -> Self {
        let (network, remote) = (SimulatedNetwork::new(0), matches.remote());
        let port = network.server();
        let running = Some(std::thread::spawn(move || matches.run(port)));
        Self { network, remote, running, players: Vec::new() }
    }

    #[track_caller]
    fn until(&mut self, is_done: impl Fn(&Self) -> bool) {
        const STEP: Duration = Duration::from_millis(5);
        for _ in 0..20_000 {
            if is_done(self) {
                return;
            }
            std::thread::sleep(STEP);
            self.network.advance(STEP.as_secs_f64());
            for (client, sim) in &mut self.players {
                if let Err(error) = client.advance(sim, STEP.as_secs_f64()) {
                    assert!(client.farewell().is_some(), "{error}");
                }
            }
        }
        panic!("it did not happen: {:?}", self.remote.stats());
    }

    /// Gives the name of the match that the player is in, or why there is none.
    fn join(&mut self, joining: Joining) -> Result<String> {
        self.players.push(joining.connect(self.network.client())?);
        let last = self.players.len() - 1;
        self.until(|hall| hall.players[last].0.is_playing() || hall.has_ended(last));
        let (client, sim) = &self.players[last];
        match client.farewell() {
            Some(farewell) => Err(farewell.clone().into()),
            None => Ok(sim.name().to_owned()),
        }
    }

    fn has_ended(&self, player: usize) -> bool {
        self.players[player].0.farewell().is_some()
    }

    #[track_caller]
    fn assert_plays_on(&mut self, player: usize) {
        let tick = |hall: &Self| hall.players[player].0.stats().confirmed_tick;
        let before = tick(self);
        self.until(|hall| tick(hall) > before + 10 || hall.has_ended(player));
        assert!(!self.has_ended(player), "{:?}", self.players[player].0.farewell());
    }

    fn leave(&mut self, player: usize) {
        let (client, sim) = &mut self.players[player];
        client.leave(sim).unwrap();
    }

    fn has_stopped(&self) -> bool {
        self.running.as_ref().is_some_and(JoinHandle::is_finished)
    }
}

impl Drop for Hall {
    fn drop(&mut self) {
        self.remote.stop();
        if !std::thread::panicking() {
            self.until(Self::has_stopped);
            self.running.take().unwrap().join().unwrap().unwrap();
        }
    }
}

#[test]
fn players_fill_one_match_before_the_next_begins_and_an_empty_one_ends() -> Result {
    let mut hall = Hall::open(yards(2, open_rules()));
    let names = [(); 4].map(|()| hall.join(joining()).unwrap());
    assert!(names[0] == names[1] && names[1] != names[2] && names[2] == names[3], "{names:?}");
    assert_says(hall.join(joining()), &["no room"]);
    hall.until(|hall| (hall.remote.stats().players, hall.remote.stats().free_seats) == (4, 0));

    hall.leave(0);
    hall.leave(1);
    hall.until(|hall| hall.remote.stats().ended == 1);
    assert!(!names.contains(&hall.join(joining())?));
    Ok(())
}

#[test]
fn the_seats_of_matches_that_have_yet_to_begin_count_as_free() {
    Hall::open(yards(3, open_rules()).usual_seats(2))
        .until(|hall| hall.remote.stats().free_seats == 6);
}

#[test]
fn a_named_match_is_only_for_those_who_name_it() -> Result {
    let mut hall = Hall::open(yards(3, open_rules()));
    assert_eq!(hall.join(joining().in_match("friends"))?, "friends");
    assert_ne!(hall.join(joining())?, "friends");
    assert_eq!(hall.join(joining().in_match("friends"))?, "friends");
    assert_says(hall.join(joining().in_match("../up")), &["name"]);
    Ok(())
}

#[test]
fn a_token_names_its_player_and_its_match_so_a_renewed_one_is_the_same_player() -> Result {
    let tokens = Tokens::new(&[1; 16])?;
    let until = |seconds: u64| UNIX_EPOCH + Duration::from_secs((1 << 33) + seconds);
    let mut hall = Hall::open(yards(3, open_rules()).require_token(tokens.clone()));
    let with = |token: String| joining().token(token);
    assert_eq!(hall.join(with(tokens.issue_for("Ada", "red", until(0))))?, "red");
    assert_eq!(hall.join(with(tokens.issue_for("Bob", "red", until(0))))?, "red");
    // The token has the last word.
    assert_eq!(hall.join(with(tokens.issue_for("Cy", "blue", until(0))).in_match("red"))?, "blue");
    assert_says(hall.join(joining().in_match("green")), &["token"]);
    assert_says(hall.join(with(tokens.issue_for("Di", "green", UNIX_EPOCH))), &["token"]);
    assert_says(hall.join(with(tokens.issue("Eve", until(0))).in_match("blue")), &["token"]);
    assert_eq!(hall.remote.stats().running, 2);

    // The match is full, so only Bob's own seat can be had. His first process crashes, and so says no goodbye.
    let (crashed, _) = hall.players.remove(1);
    std::mem::forget(crashed);
    let tick = hall.players[0].0.stats().confirmed_tick;
    hall.until(|hall| hall.players[0].0.stats().confirmed_tick > tick + 50);
    assert_eq!(hall.join(with(tokens.issue_for("Bob", "red", until(60))))?, "red");
    assert_eq!(hall.players.last().unwrap().0.seats(), [Seat(1)]);
    Ok(())
}

#[test]
fn a_match_that_panics_or_cannot_begin_touches_no_other() -> Result {
    // A command that panics would only be refused, so this is the fault of no player.
    let is_doomed = |world: &World| world.seats().count() == 2;
    let rules = |panics: bool| {
        open_rules().system(move |world: &mut World| {
            assert!(!(panics && is_doomed(world) && world.tick().number() % 20 == 19));
        })
    };
    let ended = Arc::new(Mutex::new(Vec::new()));
    let note_end = {
        let ended = ended.clone();
        move |name: &str, _: &mut Server| ended.lock().unwrap().push(name.to_owned())
    };
    let mut hall = Hall::open(yards(3, rules(true)).on_end(note_end));
    let to = |name| Joining::new(rules(false)).in_match(name);
    hall.join(to("sound"))?;
    hall.join(to("doomed"))?;
    _ = hall.join(to("doomed"));
    hall.until(|hall| hall.has_ended(1) && hall.remote.stats().failed == 1);
    assert_eq!(hall.players[1].0.farewell().unwrap().reason, Reason::Failed);
    assert_eq!(taken(&ended), ["doomed"]);

    assert_says(hall.join(to("stillborn")), &["could not begin"]);
    hall.assert_plays_on(0);
    Ok(())
}

#[test]
fn a_match_whose_tick_never_ends_holds_up_no_other() -> Result {
    let is_stuck = Arc::new(AtomicBool::new(false));
    let rules = |is_stuck: Arc<AtomicBool>| {
        open_rules().system(move |world: &mut World| {
            while world.seats().count() == 2 && is_stuck.load(Ordering::Relaxed) {
                std::thread::sleep(Duration::from_millis(1));
            }
        })
    };
    let mut hall = Hall::open(yards(2, rules(is_stuck.clone())).threads(1));
    for name in ["sound", "stuck", "stuck"] {
        hall.join(Joining::new(rules(Arc::default())).in_match(name))?;
    }
    hall.assert_plays_on(2);
    is_stuck.store(true, Ordering::Relaxed);
    hall.assert_plays_on(0);
    hall.assert_plays_on(0);
    is_stuck.store(false, Ordering::Relaxed);
    hall.assert_plays_on(2);
    Ok(())
}

#[test]
fn a_draining_server_finishes_its_matches_and_begins_none() -> Result {
    let mut hall = Hall::open(yards(2, open_rules()));
    hall.join(joining())?;
    hall.remote.drain();
    hall.until(|hall| hall.remote.stats().is_draining);
    assert_says(hall.join(joining()), &["shutting down"]);
    hall.assert_plays_on(0);
    hall.leave(0);
    hall.until(Hall::has_stopped);
    Ok(())
}
