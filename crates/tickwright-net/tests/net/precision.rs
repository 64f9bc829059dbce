//! Floats with a stated precision: what a client is shown, and what that costs.

use std::collections::BTreeMap;

use tickwright_core::math::{DVec3, Quat, UVec2, Vec2, Vec3};

use crate::table::*;

const PLACE: f64 = 0.01;
const ROTATION: f64 = 0.001;
const LEVEL: f64 = 0.1;

/// The tick that the state is from.
#[derive(State, Clone)]
struct Date(u64);
/// While it holds, nothing moves.
#[derive(State, Clone)]
struct Frozen(bool);

#[derive(State, Clone, Copy)]
enum Gait {
    Glides,
    Bounces,
    Trembles,
    StopsAndGoes,
    Tumbles,
    /// It takes values that cannot be rounded.
    Misbehaves,
}

#[derive(State, Clone, Debug, PartialEq)]
struct Level(f32);

#[derive(State, Clone, Debug, PartialEq)]
enum Reading {
    None,
    One(#[state(precision = LEVEL)] f64),
    Two { exact: f32, level: Option<Level> },
}

/// Floats in every sort of place, beside some that have no precision.
#[derive(State, Clone, Debug, PartialEq)]
struct Gauge {
    exact: f32,
    name: String,
    #[state(precision = LEVEL)]
    list: Vec<Vec2>,
    reading: Reading,
    by_key: BTreeMap<u8, Level>,
}

#[derive(State, Clone, Debug, PartialEq)]
struct Tether(Level);

fn still_rules() -> Rules {
    Rules::new()
        .resource(Date(0))
        .resource(Frozen(false))
        .resource(Level(0.0))
        .grid::<Level>()
        .component::<Transform>()
        .component::<Gait>()
        .component::<Gauge>()
        .relation::<Tether>()
        .system(|mut date: ResMut<Date>, tick: Tick| date.0 = tick.number())
        .server_only::<Gait>()
        .transform_precision(PLACE, ROTATION)
        .precision::<Level>(LEVEL)
}

fn stir(world: &mut World) -> Result {
    if world.resource::<Frozen>()?.0 {
        return Ok(());
    }
    let tick = world.tick().number();
    let mut random = world.random().fork();
    let entities: Vec<_> = world.entities().collect();
    for &entity in &entities {
        let gait = *world.require::<Gait>(entity)?;
        let transform = step(*world.require(entity)?, gait, tick + entity.number(), &mut random)?;
        world.insert(entity, transform)?;
    }
    let wave = math::sin(tick as f32 / 9.0) * 5.0;
    world.insert_resource(Level(wave))?;
    world.reset_grid(UVec2::new(3, 2 + tick as u32 / 40 % 2), |x, _| Level(wave * x as f32))?;
    for &entity in entities.iter().step_by(7) {
        world.insert(entity, gauge(tick + entity.number(), wave))?;
    }
    world.relate(entities[1], Tether(Level(wave)), entities[2])?;
    if random.chance(0.2)? {
        world.despawn(*random.pick(&entities[3..])?)?;
        spawn(world, &mut random)?;
    }
    if random.chance(0.1)? {
        world.remove::<Gauge>(*random.pick(&entities[..3])?)?;
    }
    Ok(())
}

fn step(mut own: Transform, gait: Gait, phase: u64, random: &mut Random) -> Result<Transform> {
    let seconds = (phase % 40) as f64 / 20.0;
    match gait {
        Gait::Glides => own.translation += DVec3::new(0.137, -0.0004, 3.1),
        Gait::Bounces => own.translation.y = 9.8 * seconds * (1.0 - seconds / 2.0),
        Gait::Trembles => own.translation.x += random.range(-0.03..0.03)?,
        Gait::StopsAndGoes if phase % 70 < 30 => own.translation.z += 0.0731,
        Gait::StopsAndGoes => {}
        Gait::Tumbles => {
            let turn = Quat::from_scaled_axis(Vec3::new(0.02, 0.11, -0.05));
            own.rotation = (turn * own.rotation).normalize();
            own.scale.x += 0.001;
        }
        Gait::Misbehaves => {
            let odd =
                [f64::NAN, f64::INFINITY, -f64::MAX, 1e300, 9.3e16, -9.3e16, 1e-320, -0.0, 0.3];
            own.translation.x = *random.pick(&odd)?;
            own.rotation = Quat::from_xyzw(*random.pick(&odd)? as f32, 0.0, 0.0, seconds as f32);
        }
    }
    Ok(own)
}

fn gauge(phase: u64, wave: f32) -> Gauge {
    let reading = match phase / 11 % 4 {
        0 => Reading::None,
        1 => Reading::One(wave.into()),
        2 => Reading::Two { exact: wave, level: None },
        _ => Reading::Two { exact: 1.0, level: Some(Level(wave)) },
    };
    Gauge {
        exact: (phase / 5) as f32 / 1000.0,
        name: "x".repeat(phase as usize / 17 % 4),
        list: (0..phase / 13 % 4).map(|nth| Vec2::new(wave, 1e7 * nth as f32 + wave)).collect(),
        reading,
        by_key: (0..phase as u8 / 19 % 3).map(|key| (key, Level(-wave))).collect(),
    }
}

fn spawn(world: &mut World, random: &mut Random) -> Result {
    use Gait::*;
    let gait = *random.pick(&[Glides, Bounces, Trembles, StopsAndGoes, Tumbles, Misbehaves])?;
    let x = random.pick(&[1.0, 1e4, 1e12])? * random.float();
    let entity = world.spawn((gait, at(x, 0.0)))?;
    if entity.number() > 3 && random.chance(0.2)? {
        world.relate(entity, ChildOf, Entity::from_number(0))?;
    }
    Ok(())
}

fn menagerie(rules: Rules, seed: u64, count: u32) -> Simulation {
    let fill = move |world: &mut World| {
        let mut random = Random::new(seed);
        (0..count).try_for_each(|_| spawn(world, &mut random))
    };
    Setup::new(TickRate::hz(20), rules).seed(seed).fill(fill).build("menagerie").unwrap()
}

/// One record's floats, each with how far off it may be.
#[derive(Clone, Debug, Default)]
struct Floats(Vec<(f64, f64)>);

impl Floats {
    fn add<F: Into<f64>>(&mut self, values: impl IntoIterator<Item = F>, precision: f64) {
        self.0.extend(values.into_iter().map(|value| (value.into(), precision)));
    }

    fn of(world: &World, entity: Entity) -> Self {
        let mut floats = Self::default();
        let transform = world.get::<Transform>(entity).unwrap();
        floats.add(transform.translation.to_array(), PLACE);
        floats.add(transform.rotation.to_array(), ROTATION);
        floats.add([transform.rotation.as_dquat().length_squared()], 3e-4);
        floats.add(transform.scale.to_array(), 0.0);
        floats.add(world.objects::<Tether>(entity).map(|(_, tether)| tether.0.0), LEVEL);
        let Some(gauge) = world.get::<Gauge>(entity) else { return floats };
        floats.add([gauge.exact, gauge.name.len() as f32], 0.0);
        floats.add(gauge.list.iter().flat_map(Vec2::to_array), LEVEL);
        floats.add(gauge.by_key.values().map(|level| level.0), LEVEL);
        match &gauge.reading {
            Reading::None => {}
            Reading::One(value) => floats.add([*value], LEVEL),
            Reading::Two { exact, level } => {
                floats.add([*exact], 0.0);
                floats.add(level.iter().map(|level| level.0), LEVEL);
            }
        }
        floats
    }

    /// With a `share` of 0 they have to be the same.
    fn are_near(&self, truth: &Self, share: f64) -> bool {
        let is_near = |(&(shown, precision), &(truth, _)): (&(f64, f64), &(f64, f64))| {
            shown.same(&truth) || (share * precision > 0.0 && (shown - truth).abs() <= precision)
        };
        self.0.len() == truth.0.len() && self.0.iter().zip(&truth.0).all(is_near)
    }
}

/// By entity, and with none for the resource and the grid.
type Census = BTreeMap<Option<Entity>, Floats>;

fn census(world: &World) -> Census {
    let mut rest = Floats::default();
    rest.add([world.resource::<Level>().unwrap().0], LEVEL);
    rest.add(world.grid::<Level>().unwrap().iter().map(|level| level.0), LEVEL);
    let entities = world.entities().map(|entity| (Some(entity), Floats::of(world, entity)));
    entities.chain([(None, rest)]).collect()
}

#[track_caller]
fn assert_near(shown: &Census, truth: &Census, share: f64) {
    assert!(shown.keys().eq(truth.keys()));
    for ((entity, shown), truth) in shown.iter().zip(truth.values()) {
        assert!(shown.are_near(truth, share), "{entity:?} is {shown:?}, and not {truth:?}");
    }
}

fn bytes_in(table: &mut Table, seconds: f64) -> usize {
    taken(&table.guests[0].received);
    table.run(seconds);
    taken(&table.guests[0].received).len()
}

#[test]
fn a_client_is_within_the_precision_in_any_weather_and_comes_to_rest_exactly() -> Result {
    for seed in 0..12 {
        let hosting = hosting(Mode::State).send_every(1 + seed as u32 % 3);
        let mut table =
            Table::seeded(seed, hosting, menagerie(still_rules().system(stir), seed, 60));
        let calm = || Conditions::new().delay(0.08);
        let storm = || calm().delay(0.03).loss(0.2).jitter(0.1).reordering(0.2).duplication(0.1);
        table.network.set_conditions(if seed % 4 == 0 { storm() } else { calm() });
        table.invite(table.joining());

        let mut history = BTreeMap::new();
        let mut ticks_shown = Vec::new();
        for frame in 0..720 {
            if frame == 400 {
                table.network.set_conditions(storm());
            }
            table.frame();
            history
                .entry(table.world().resource::<Date>()?.0)
                .or_insert_with(|| census(table.world()));
            let shown = table.guests[0].sim.world();
            let tick = shown.resource::<Date>()?.0;
            if tick > 0 && ticks_shown.last() != Some(&tick) {
                assert_near(&census(shown), &history[&tick], 1.0);
                ticks_shown.push(tick);
            }
        }
        assert!(ticks_shown.len() > 30, "seed {seed}");

        table.edit().insert_resource(Frozen(true))?;
        table.run(3.0);
        assert_near(&census(table.guests[0].sim.world()), &census(table.world()), 0.0);
        table.network.set_conditions(calm());
        table.run(1.0);
        // Only the heartbeat and the date are left.
        assert!(bytes_in(&mut table, 1.0) < 20 * 50, "seed {seed}");
    }
    Ok(())
}

#[test]
fn what_waits_for_bandwidth_stays_where_it_has_been_and_does_not_run_on() -> Result {
    for seed in 0..3 {
        let hosting = hosting(Mode::State).bandwidth([4000, 8000, 16_000][seed as usize]);
        let mut table =
            Table::seeded(seed, hosting, menagerie(still_rules().system(stir), seed, 150));
        table.network.set_conditions(Conditions::new().delay(0.05).loss(0.1 * (seed % 2) as f64));
        table.invite(table.joining());
        let mut history = vec![census(table.world())];
        let mut oldest = 0;
        for _ in 0..200 {
            table.run(0.05);
            history.push(census(table.world()));
            let world = table.guests[0].sim.world();
            // A pair is there only once its object is.
            for entity in world.entities().filter(|entity| entity.number() != 1) {
                let shown = Floats::of(world, entity);
                let had = |past: &Census| {
                    past.get(&Some(entity)).is_some_and(|truth| shown.are_near(truth, 1.0))
                };
                let age = history.iter().rev().position(had);
                oldest =
                    oldest.max(age.unwrap_or_else(|| panic!("{entity:?} was never {shown:?}")));
            }
        }
        assert!(seed > 0 || oldest > 8, "nothing had to wait");
    }
    Ok(())
}

#[test]
fn a_paused_match_is_shown_exactly() -> Result {
    let mut table = Table::new(hosting(Mode::State), menagerie(still_rules().system(stir), 1, 30));
    table.seat(table.joining());
    table.server.set_paused(true);
    table.run(1.0);
    assert_near(&census(table.guests[0].sim.world()), &census(table.world()), 0.0);
    Ok(())
}

#[test]
fn what_moves_evenly_costs_next_to_nothing_however_far_out() {
    let glide = |_: Entity, own: &mut Transform| own.translation += DVec3::new(0.137, -0.021, 3.1);
    let [none, many] = [0, 500].map(|count| {
        let sim = menagerie(still_rules().each(glide), 1, count);
        let mut table = Table::new(hosting(Mode::State), sim);
        table.seat(table.joining());
        table.run(8.0);
        bytes_in(&mut table, 10.0)
    });
    // That is a third of a bit for each in each update.
    assert!(many < none + 500 * 200 / 24, "{many} against {none}");
}

#[test]
fn a_steady_update_allocates_nothing_for_each_record() {
    let shake = |_: Entity, own: &mut Transform, tick: Tick| {
        own.translation.y = math::sin(tick.number() as f64);
        own.scale.x += 0.01;
    };
    let [few, many] = [100, 1000].map(|count| {
        let mut table =
            Table::new(hosting(Mode::State), menagerie(still_rules().each(shake), 1, count));
        table.network.set_conditions(Conditions::new().delay(0.05));
        table.seat(table.joining());
        let frames = (0..60).map(|_| {
            table.frame_without_server();
            allocation_counter::measure(|| _ = table.server.advance(FRAME).unwrap()).count_total
        });
        frames.sum::<u64>() / 20
    });
    assert!(many < few + 50, "{many} in each update, against {few}");
}

#[test]
fn a_client_reports_no_change_while_a_float_stays_within_its_precision() -> Result {
    let shiver = |_: Entity, own: &mut Transform, tick: Tick| {
        own.translation.y = 0.004 * (tick.number() % 2) as f64;
    };
    let mut table = Table::new(hosting(Mode::State), menagerie(still_rules().each(shiver), 1, 5));
    table.seat(table.joining());
    let mut cursor = Cursor::new().follow::<Transform>();
    assert_eq!(cursor.read(table.guests[0].sim.world()).changed::<Transform>().len(), 5);
    for _ in 0..100 {
        table.frame();
        assert_eq!(cursor.read(table.guests[0].sim.world()).changed::<Transform>().len(), 0);
    }
    Ok(())
}

#[test]
fn rounding_changes_neither_what_is_predicted_nor_the_servers_state() {
    let drift = |_: Entity, (_, own): (&Walker, &mut Transform)| own.translation.z += 0.123_456;
    let [exact, rounded] = [rules(), rules().transform_precision(0.3, 0.1)].map(|rules| {
        let mut table = Table::new(hosting(Mode::State), start(rules.each(drift), 20));
        table.network.set_conditions(Conditions::new().delay(0.05));
        table.seat(table.joining().feed(wanderer(1)));
        let own = walker(table.world(), Seat(0)).unwrap();
        let mut drawn = Vec::new();
        for _ in 0..300 {
            table.frame();
            drawn.push(table.guests[0].sim.blended::<Transform>(own).unwrap());
        }
        let server = table.server.simulation_mut();
        (drawn, server.hash(), server.fingerprint())
    });
    assert!(exact == rounded);
}

#[test]
fn where_an_entity_was_while_it_was_hidden_changes_no_byte_that_is_sent() {
    let [one, other] = [0.0, 0.37].map(|swerve| {
        let rules = open_rules()
            .visible_if(|world, _, _| world.tick().number() >= 120)
            .transform_precision(PLACE, ROTATION);
        let mut table = Table::new(hosting(Mode::State), start(rules, 0));
        (0..2).for_each(|_| _ = table.seat(table.joining()));
        let watched = walker(table.world(), Seat(1)).unwrap();
        for _ in 0..300 {
            let ticks = table.server.simulation().tick() as f64 - 119.0;
            let x = if ticks < 0.0 { swerve * ticks * ticks } else { 0.21 * ticks };
            table.edit().insert(watched, at(x, 0.0)).unwrap();
            table.frame();
        }
        assert!(table.guests[0].sim.world().contains(watched));
        taken(&table.guests[0].received)
    });
    assert!(one == other);
}

#[test]
fn other_precisions_are_refused_in_state_sync_with_the_cause_and_are_nothing_to_input_sync() {
    let coarser = rules().transform_precision(0.5, 0.001);
    for (theirs, cause) in [(rules(), "has no precision"), (coarser, "has a precision of 0.5")] {
        let mut table = Table::new(hosting(Mode::State), start(rounded_rules(), 0));
        table.invite(Joining::new(theirs.clone()));
        table.until(|table| table.guests[0].reason() == Some(Reason::Rules));
        let said = table.guests[0].client.farewell().unwrap().to_string();
        assert!(said.contains("for `Transform.") && said.contains(cause), "{said}");
        assert_says(table.server.switch(start(theirs.clone(), 0), false), &[cause]);

        let mut table = Table::new(hosting(Mode::Inputs), start(rounded_rules(), 20));
        table.seat(Joining::new(theirs));
        table.finish(Mode::Inputs);
    }
}

#[test]
fn a_precision_that_makes_no_sense_is_an_error() {
    #[derive(State, Clone)]
    struct Count(#[state(precision = 1)] u32);

    let serve = |rules| Server::new(rules, SimulatedNetwork::new(0).server());
    for precision in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert_says(serve(still_rules().precision::<Level>(precision)), &["`Level`", "above zero"]);
    }
    assert_says(serve(Rules::new().precision::<Level>(0.1)), &["`Level`", "Register it"]);
    assert_says(serve(Rules::new().component::<Count>()), &["`Count.0`", "no float"]);
    assert_says(serve(rules().without_origins()), &["without_origins", "prediction"]);
}

#[test]
fn without_origins_each_entity_and_event_still_has_one_of_its_own() {
    let mut table = Table::new(hosting(Mode::State), start(open_rules().without_origins(), 20));
    table.seat(table.joining());
    let heard = Log::default();
    let log = heard.clone();
    let listener = move |chime: &Event<Chime>| log.lock().unwrap().push(chime.origin);
    table.guests[0].sim.bus().subscribe(listener);
    table.run(2.0);

    let world = table.guests[0].sim.world();
    let mut origins = taken(&heard);
    origins.extend(world.entities().map(|entity| world.origin(entity)));
    let count = origins.len();
    origins.sort();
    origins.dedup();
    assert!(count > 30 && origins.len() == count);
}

#[test]
fn without_origins_a_command_still_reaches_what_it_names_or_is_rejected() {
    let mut table = Table::new(hosting(Mode::State), start(open_rules().without_origins(), 0));
    table.seat(table.joining());
    let mut spawn_sheep = || table.edit().spawn((Sheep("".into()), at(1.0, 1.0))).unwrap();
    let [named, gone] = [spawn_sheep(), spawn_sheep()];
    table.until(|table| table.guests[0].sim.world().contains(gone));

    table.guests[0].send(Act::Despawn(named));
    table.guests[0].send(Act::Despawn(gone));
    table.edit().despawn(gone).unwrap();
    table.run(1.0);
    assert!(!table.world().contains(named));
    assert_eq!(table.guests[0].rejections(), ["what it names is gone, or out of sight"]);
}

#[test]
fn what_is_behind_an_adapter_is_exact_within_a_rounded_type() {
    struct Fraction;

    impl Adapter for Fraction {
        type Foreign = f32;
        type Stored = Level;

        fn store(fraction: &f32) -> Level {
            Level(*fraction)
        }
        fn restore(Level(fraction): Level) -> Result<f32> {
            if (0.0..=1.0).contains(&fraction) { Ok(fraction) } else { Err("no fraction".into()) }
        }
    }

    #[derive(State, Clone)]
    struct Tank {
        #[state(with = Fraction)]
        full: f32,
        litres: f32,
    }

    let fill = |_: Entity, tank: &mut Tank, tick: Tick| {
        tank.full = (tick.number() % 40).min(20) as f32 / 20.0;
        tank.litres = 100.0 * tank.full;
    };
    let rules = open_rules().each(fill).precision::<Tank>(0.25).precision::<Level>(0.25);
    let mut sim = start(rules, 0);
    let tank = sim.spawn(Tank { full: 0.0, litres: 0.0 }).unwrap();
    let mut table = Table::new(hosting(Mode::State), sim);
    table.seat(table.joining());
    for _ in 0..300 {
        table.frame();
        let shown = table.guests[0].sim.world().get::<Tank>(tank).unwrap();
        assert!((100.0 * shown.full - shown.litres).abs() <= 0.25);
    }
}
