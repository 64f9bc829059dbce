//! The rules, with no window and no network.

use duel::rules::{self, Action, Bout, Fighter, Pad, Position, Stage};
use tickwright_core::{Seat, Simulation};

const IDLE: Pad = Pad { left: false, right: false, block: false, jump: false, punch: false };
const PUNCH: Pad = Pad { punch: true, ..IDLE };
const RIGHT: Pad = Pad { right: true, ..IDLE };

/// Gives each seat one input, and leaves the rest of the ticks to its stand-in.
fn play(sim: &mut Simulation, red: Pad, blue: Pad, ticks: u64) {
    sim.set_input(Seat(0), red).unwrap();
    sim.set_input(Seat(1), blue).unwrap();
    sim.run_ticks(ticks).unwrap();
}

fn each<T>(sim: &Simulation, read: impl Fn(&Fighter, &Position) -> T) -> Vec<T> {
    let fighters = sim.world().query::<(&Fighter, &Position), ()>().unwrap();
    fighters.iter().map(|(_, (fighter, feet))| read(fighter, feet)).collect()
}

fn health(sim: &Simulation) -> Vec<u8> {
    each(sim, |fighter, _| fighter.health)
}

fn bout(sim: &Simulation) -> Bout {
    *sim.world().resource().unwrap()
}

fn toe_to_toe() -> Simulation {
    let mut sim = rules::simulation().unwrap();
    play(&mut sim, RIGHT, Pad { left: true, ..IDLE }, 200);
    sim
}

#[test]
fn a_punch_lands_once_unless_it_is_blocked_or_jumped() {
    let (block, jump) = (Pad { block: true, ..IDLE }, Pad { jump: true, ..IDLE });
    for (answer, left) in
        [(IDLE, [100, 85]), (block, [100, 98]), (jump, [100, 100]), (PUNCH, [85, 85])]
    {
        let mut sim = toe_to_toe();
        play(&mut sim, PUNCH, answer, 100);
        assert_eq!(health(&sim), left);
    }
}

#[test]
fn fighters_pass_each_other_only_by_jumping() {
    let mut sim = toe_to_toe();
    play(&mut sim, RIGHT, IDLE, 30);
    assert_eq!(each(&sim, |fighter, _| fighter.facing), [1.0, -1.0]);
    play(&mut sim, Pad { jump: true, ..RIGHT }, IDLE, 60);
    assert_eq!(each(&sim, |fighter, feet| (fighter.facing, feet.0.y)), [(-1.0, 0.0), (1.0, 0.0)]);
}

#[test]
fn two_knockouts_win_a_match_and_another_begins() {
    let mut sim = rules::simulation().unwrap();
    for round in 1..=2 {
        play(&mut sim, RIGHT, IDLE, 300);
        (0..7).for_each(|_| play(&mut sim, Pad { punch: true, ..RIGHT }, IDLE, 45));
        assert_eq!(each(&sim, |fighter, _| fighter.action)[1], Action::Down);
        assert_eq!(bout(&sim).stage, Stage::Over { winner: Some(Seat(0)) });
        assert_eq!(bout(&sim).wins, [round, 0]);
    }
    play(&mut sim, IDLE, IDLE, 150);
    assert_eq!((bout(&sim).round, bout(&sim).wins, health(&sim)), (1, [0, 0], vec![100, 100]));
}

#[test]
fn a_round_in_which_nobody_is_hit_is_a_draw() {
    let mut sim = rules::simulation().unwrap();
    play(&mut sim, PUNCH, PUNCH, 62 * 60);
    assert_eq!((bout(&sim).stage, bout(&sim).wins), (Stage::Over { winner: None }, [0, 0]));
}
