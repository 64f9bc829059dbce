//! The server and its clients, mostly on a virtual clock.

mod budget;
mod endings;
mod faults;
mod hiding;
mod id_allocators;
mod inputs;
mod joining;
mod operating;
mod predicting;
mod reparenting;
mod seats;
mod server_files;
mod serving;
mod table;
mod tamper;
mod traps;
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
