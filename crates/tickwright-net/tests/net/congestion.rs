//! A match over a connection that carries less than the server would send.

use crate::table::*;

const CAPACITY: u32 = 30_000;

#[derive(State, Clone, PartialEq)]
struct Noise(Vec<u32>);

fn noise(random: &mut Random, words: usize) -> Noise {
    Noise((0..words).map(|_| random.word()).collect())
}

/// A match with 200 kB of changes in a second, and one player who walks.
fn hissing(mode: Mode, conditions: Conditions) -> Table {
    let hiss = |mut all: Query<&mut Noise>, mut random: ResMut<Random>| {
        all.each(|_, own| *own = noise(&mut random, 10));
    };
    let rules = open_rules().system(hiss).command::<Noise>().predict_owned();
    let mut table = Table::new(hosting(mode), start(rules, 0));
    for _ in 0..200 {
        table.edit().spawn(Noise(Vec::new())).unwrap();
    }
    table.network.set_conditions(conditions);
    table.seat(table.joining().feed(wanderer(1)));
    table
}

/// What the first guest had over some time.
struct Played {
    bytes_per_second: f64,
    /// The share of the ticks for which its input was in time.
    prompt_share: f64,
    /// How far its latest state was behind the server, on average.
    lag_ticks: f64,
}

fn play(table: &mut Table, seconds: f64) -> Played {
    taken(&table.guests[0].received);
    let frames = (seconds / FRAME).round();
    let mut played = Played { bytes_per_second: 0.0, prompt_share: 0.0, lag_ticks: 0.0 };
    for _ in 0..frames as u32 {
        table.frame();
        let inputs = table.world().inputs::<Stick>().unwrap();
        let is_prompt = inputs.get(Seat(0)).is_some_and(|input| input.is_real);
        played.prompt_share += f64::from(u8::from(is_prompt)) / frames;
        let lag = table.server.simulation().tick() - table.guests[0].client.stats().confirmed_tick;
        played.lag_ticks += lag as f64 / frames;
    }
    played.bytes_per_second = taken(&table.guests[0].received).len() as f64 / seconds;
    played
}

#[test]
fn state_follows_a_narrow_link_and_stays_fresh_and_comes_back_with_it() {
    let wide = Conditions::new().delay(0.04).jitter(0.005).loss(0.01);
    for queue_seconds in [0.1, 0.3, 2.0] {
        let mut table = hissing(Mode::State, wide);
        let before = play(&mut table, 2.0);
        table.network.set_conditions(wide.bottleneck(CAPACITY, queue_seconds));
        table.run(12.0);
        let narrow = play(&mut table, 15.0);
        let used_share = narrow.bytes_per_second / f64::from(CAPACITY);
        assert!(used_share > 0.75, "{queue_seconds}: it used {used_share}");
        assert!(narrow.lag_ticks < before.lag_ticks + 3.0, "{queue_seconds}: {}", narrow.lag_ticks);
        assert!(narrow.prompt_share > 0.97, "{queue_seconds}: {}", narrow.prompt_share);

        table.network.set_conditions(wide);
        table.run(6.0);
        assert!(play(&mut table, 2.0).bytes_per_second > 0.9 * before.bytes_per_second);
        assert_eq!(table.server.remote().stats().dropped, 0);
    }
}

#[test]
fn a_player_can_join_over_a_narrow_link_whatever_its_queue() {
    for mode in MODES {
        for queue_seconds in [0.0, 1.0] {
            let narrow = Conditions::new().delay(0.04).bottleneck(CAPACITY, queue_seconds);
            let mut table = hissing(mode, narrow);
            table.run(10.0);
            assert!(play(&mut table, 5.0).lag_ticks < 8.0, "{mode:?}, {queue_seconds}");
            let shown = table.guests[0].sim.world();
            assert_eq!(
                shown.entities().filter(|own| shown.get::<Noise>(*own).is_some()).count(),
                200
            );
        }
    }
}

#[test]
fn large_commands_on_a_narrow_link_leave_the_inputs_prompt() {
    let narrow = Conditions::new().delay(0.04).bottleneck(CAPACITY, 1.0);
    let mut table = Table::new(hosting(Mode::State), start(rules().command::<Noise>(), 0));
    table.network.set_conditions(narrow);
    table.seat(table.joining().feed(wanderer(1)));
    for _ in 0..4 {
        table.guests[0].send(noise(&mut Random::new(1), 50_000));
    }
    table.run(8.0);
    let before = table.server.remote().stats().bytes_in;
    let played = play(&mut table, 15.0);
    let used_share =
        (table.server.remote().stats().bytes_in - before) as f64 / 15.0 / f64::from(CAPACITY);
    assert!(
        used_share > 0.75 && played.prompt_share > 0.9,
        "{used_share}, {}",
        played.prompt_share
    );
}
