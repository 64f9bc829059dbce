//! The server and its clients, mostly on a virtual clock.

mod away;
mod bandwidth;
mod budget;
mod congestion;
mod crowd;
mod culprits;
mod despawned;
mod endings;
mod families;
mod faults;
#[cfg(feature = "hub")]
mod hub;
mod id_allocators;
mod inputs;
mod interest;
mod joining;
mod level_data;
mod lobby;
mod matches;
mod migration;
mod migration_faults;
mod missed;
mod monitors;
mod occupants;
mod operating;
mod optimism;
mod ownership;
mod party;
mod precision;
mod predicting;
mod regions;
mod reparenting;
mod rooms;
mod seating;
mod seats;
mod secrecy;
mod server_files;
mod serving;
mod simulating;
mod slowness;
mod spectators;
mod table;
mod tamper;
mod tickets;
mod ties;
mod trails;
mod traps;
mod waiting;
#[cfg(feature = "quic")]
mod web;
mod yard;

#[track_caller]
fn assert_says<T>(outcome: tickwright_core::Result<T>, words: &[&str]) {
    let said = outcome.err().expect("it should have been refused").to_string();
    words.iter().for_each(|part| assert!(said.contains(part), "no {part:?} in: {said}"));
}

#[test]
fn no_tampering_with_either_sides_bytes_causes_a_panic() {
    let mut random = tickwright_core::Random::new(9);
    for _ in 0..400 {
        let script: Vec<_> =
            (0..random.whole(4..=60).unwrap()).map(|_| random.word() as u8).collect();
        [tamper::Victim::Server, tamper::Victim::Client]
            .into_iter()
            .for_each(|victim| tamper::play(victim, &script));
    }
}

#[test]
#[should_panic = "a panic was caught"]
fn the_tampering_test_fails_on_a_panic_that_the_client_catches() {
    use tickwright_core::{Rules, Tick};

    let machine = |is_faulty: bool| -> Rules {
        yard::rules().system(move |tick: Tick| assert!(!is_faulty || tick.number() < 20))
    };
    // It plays in input sync, with nothing altered.
    tamper::play_under([machine(false), machine(true)], tamper::Victim::Client, &[1]);
}
