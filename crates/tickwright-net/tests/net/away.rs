//! A player who is not there has a neutral input, and the rules can tell.

use crate::table::*;

/// It has no `Default`.
#[derive(State, Clone)]
struct Pedal {
    forward: f32,
    buttons: Buttons,
}

#[derive(State, Clone, Default)]
struct Runner {
    speed: f32,
    metres: f32,
    releases: u32,
}

/// With no input at all it would keep its speed.
fn run(pedals: Inputs<Pedal>, mut runner: ResMut<Runner>, tick: Tick) {
    if let Some(pedal) = pedals.get(Seat(0)) {
        runner.speed = 5.0 * pedal.forward;
        runner.releases += u32::from(pedal.buttons.released(FIRE));
    }
    runner.metres += runner.speed * tick.seconds();
}

fn hold_forward(controls: &mut Controls) -> Result {
    let mut buttons = Buttons::default();
    buttons.press(FIRE);
    controls.set_input(Pedal { forward: 1.0, buttons })
}

/// The first guest runs, and the second watches from a seat.
fn track(mode: Mode) -> Table {
    let rules = Rules::new().resource(Runner::default()).system(run);
    let sim = Simulation::new("track", TickRate::hz(60), rules).unwrap();
    let mut table = Table::new(hosting(mode), sim);
    table.network.set_conditions(Conditions::new().delay(0.05));
    table.seat(table.joining().feed(hold_forward));
    table.seat(table.joining());
    table
}

fn runner(table: &Table) -> Runner {
    table.world().resource::<Runner>().unwrap().clone()
}

fn cut(table: &mut Table) {
    table.network.set_conditions_of(table.guests[0].peer, Conditions::partition());
}

#[test]
fn a_runner_whose_link_is_cut_stops_within_a_second_and_lets_go_once() {
    for mode in [Mode::State, Mode::Inputs] {
        let mut table = track(mode);
        let before = runner(&table).metres;
        cut(&mut table);
        table.run(35.0);
        let after = runner(&table);
        assert!(after.metres - before < 5.0, "{mode:?}: it ran {} m", after.metres - before);
        assert_eq!(after.releases, 1);
        assert_eq!(table.guests[1].client.stats().desyncs, 0);
    }
}

#[test]
fn everyones_rules_can_tell_that_a_player_is_away_and_that_they_are_back() {
    for (mode, outage) in [(Mode::State, 1.0), (Mode::Inputs, 1.0), (Mode::State, 15.0)] {
        let mut table = track(mode);
        let seen = |table: &Table| {
            [table.world(), table.guests[1].sim.world()].map(|world| world.is_away(Seat(0)))
        };
        assert_eq!(seen(&table), [false; 2]);
        cut(&mut table);
        table.run(outage);
        assert_eq!(seen(&table), [true; 2]);
        assert!(table.world().players().eq([Seat(1)]));
        table.network.set_conditions(Conditions::new());
        table.run(2.0);
        assert_eq!((seen(&table), runner(&table).speed), ([false; 2], 5.0));
    }
}

#[test]
fn a_player_who_sends_nothing_over_a_poor_link_is_not_away() {
    for mode in MODES {
        let mut table = track(mode);
        table.network.set_conditions(Conditions::new().delay(0.1).jitter(0.05).loss(0.2));
        for _ in 0..20 * 60 {
            table.frame();
            assert!(!table.world().is_away(Seat(1)), "{mode:?}");
        }
    }
}

#[test]
fn a_paused_guest_keeps_its_link_and_is_away_from_a_match_that_goes_on() -> Result {
    for mode in MODES {
        let mut table = track(mode);
        let mut paused = table.guests.remove(0);
        let (before, tick) = (runner(&table).metres, table.server.simulation().tick());
        for _ in 0..30 * 60 {
            paused.client.wait(&mut paused.sim, FRAME)?;
            table.frame();
        }
        assert!(table.world().is_away(Seat(0)) && runner(&table).metres - before < 2.0);
        assert!(table.server.simulation().tick() - tick >= 30 * 60 - 2, "{mode:?}");
        table.guests.insert(0, paused);
        table.run(1.0);
        assert!(!table.world().is_away(Seat(0)) && runner(&table).speed == 5.0);
        assert_eq!(table.server.remote().stats().dropped, 0);
    }
    Ok(())
}

#[test]
fn a_paused_host_keeps_every_link_and_pauses_everyone() -> Result {
    let Table { network, server, mut guests } = track(Mode::State);
    let Guest { client, mut sim, .. } = guests.remove(0);
    let (mut host, guest) = (Host::new(server, client), &mut guests[0]);
    let tick = host.server().simulation().tick();
    for _ in 0..30 * 60 {
        network.advance(FRAME);
        host.wait(&mut sim, FRAME)?;
        guest.client.advance(&mut guest.sim, FRAME)?;
    }
    assert_eq!(
        [host.waiting(), guest.client.waiting()],
        [Some(Waiting::Paused), Some(Waiting::Paused)]
    );
    assert_eq!(host.server().simulation().tick(), tick);
    for _ in 0..60 {
        network.advance(FRAME);
        host.advance(&mut sim, FRAME)?;
        guest.client.advance(&mut guest.sim, FRAME)?;
        assert_eq!(host.server().simulation().world().players().count(), 2);
    }
    assert_eq!(host.server().simulation().tick(), tick + 60);
    assert_eq!((host.waiting(), host.server().remote().stats().dropped), (None, 0));
    Ok(())
}

/// What an input becomes when its player goes away.
fn neutral_of<I: State>(rules: Rules, last: I) -> Option<I> {
    let mut sim = Simulation::new("bench", TickRate::hz(60), rules.input::<I>()).unwrap();
    sim.set_input(Seat(0), last).unwrap();
    sim.run_ticks(1).unwrap();
    sim.set_away(Seat(0), true);
    sim.run_ticks(1000).unwrap();
    assert!(sim.metrics().ticks_skipped > 990, "a neutral input is idle");
    sim.world().inputs::<I>().unwrap().get(Seat(0)).map(|input| input.value.clone())
}

#[test]
fn a_neutral_input_is_the_default_or_the_games_own_and_is_never_a_guess() {
    #[derive(State, Clone, Debug, Default, PartialEq)]
    enum Lean {
        Left,
        #[default]
        Upright,
    }
    #[derive(State, Clone, Debug, PartialEq)]
    enum Gear {
        Forward,
        Reverse,
    }
    #[derive(State, Clone, Debug, PartialEq)]
    struct Ride(Lean, [i8; 2], math::Quat);

    assert_eq!(neutral_of(Rules::new(), Lean::Left), Some(Lean::Upright));
    assert_eq!(neutral_of(Rules::new(), Gear::Reverse), None);
    let aim = math::Quat::from_xyzw(1.0, 0.0, 0.0, 0.0);
    let at_rest = |aim| Some(Ride(Lean::Upright, [0; 2], aim));
    let ride = Ride(Lean::Left, [3, 4], aim);
    assert_eq!(neutral_of(Rules::new(), ride.clone()), at_rest(math::Quat::IDENTITY));
    let keep_aim = Rules::new().neutral_input(|last: &Ride| Ride(Lean::Upright, [0; 2], last.2));
    assert_eq!(neutral_of(keep_aim, ride), at_rest(aim));

    // Rules that keep a velocity from the last input see it go to zero before the input is gone.
    #[derive(State, Clone, Debug, PartialEq)]
    struct Drive(f32, Gear);
    let mut sim = Simulation::new("car", TickRate::hz(60), Rules::new().input::<Drive>()).unwrap();
    sim.set_input(Seat(0), Drive(5.0, Gear::Reverse)).unwrap();
    sim.run_ticks(1).unwrap();
    sim.set_away(Seat(0), true);
    for expected in [Some(Drive(0.0, Gear::Reverse)), None] {
        sim.run_ticks(1).unwrap();
        let inputs = sim.world().inputs::<Drive>().unwrap();
        assert_eq!(inputs.get(Seat(0)).map(|input| input.value.clone()), expected);
    }
}
