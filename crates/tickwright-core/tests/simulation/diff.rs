//! Comparing two states.

use crate::fixture::*;

#[derive(State, Clone, Default)]
struct Cargo {
    crates: Vec<(String, f32)>,
}
#[derive(Class, Default)]
struct Barge {
    cargo: Cargo,
}
#[derive(State, Clone)]
struct Tows(u8);

const TUG: Entity = Entity::from_number(0);
const BARGE: Entity = Entity::from_number(1);

fn harbour() -> Simulation {
    let rules = rules()
        .class::<Barge>()
        .relation::<Tows>()
        .grid::<Ping>()
        .paged_vec::<Pong>()
        .input::<Order>();
    let fill = |world: &mut World| {
        world.spawn(Id::new("tug"))?;
        world.spawn(Barge {
            cargo: Cargo { crates: vec![("salt".into(), 0.0), ("tar".into(), f32::NAN)] },
        })?;
        world.relate(TUG, Tows(1), BARGE)?;
        world.reset_grid(math::UVec2::new(40, 40), |_, _| Ping(0))
    };
    setup(rules).fill(fill).build("harbour").unwrap()
}

fn lines(change: impl FnOnce(&mut Simulation) -> Result) -> Vec<String> {
    let (mut left, mut right) = (harbour(), harbour());
    change(&mut right).unwrap();
    let diff = left.snapshot().diff(&right.snapshot()).unwrap();
    diff.iter().map(|difference| difference.to_string()).collect()
}

#[test]
fn equal_states_have_no_differences_though_they_hold_nans() {
    assert!(lines(|_| Ok(())).is_empty());
}

#[test]
fn a_difference_has_its_entity_class_component_path_and_both_values() -> Result {
    let (mut left, mut right) = (harbour(), harbour());
    right.world_mut().get_mut::<Cargo>(BARGE).unwrap().crates[0].1 = -0.0;
    let diff = left.snapshot().diff(&right.snapshot())?;
    let [only] = &diff.iter().collect::<Vec<_>>()[..] else { panic!("{diff}") };
    assert_eq!(
        (only.entity, only.class.as_deref(), only.subject),
        (Some(BARGE), Some("Barge"), Subject::Component)
    );
    assert_eq!(
        only.to_string(),
        "harbour-1 (Barge), component `Cargo.crates.0.1`: 0.0 against -0.0"
    );
    Ok(())
}

#[test]
fn every_kind_of_state_is_compared() {
    let cases: [(fn(&mut Simulation) -> Result, &[&str]); 12] = [
        (
            |sim| sim.world_mut().relate(TUG, Tows(2), BARGE),
            &["tug, relation `Tows.harbour-1`: 1 against 2"],
        ),
        (
            |sim| sim.world_mut().relate(TUG, Tows(3), TUG),
            &["tug, relation `Tows.tug`: absent against 3"],
        ),
        (
            |sim| sim.world_mut().insert(TUG, Count(4)),
            &["tug, component `Count`: absent against 4"],
        ),
        (
            |sim| sim.world_mut().insert(TUG, Tag::new("red")),
            &["tug, entity `tags`: absent against [\"red\"]"],
        ),
        (|sim| sim.world_mut().insert_resource(Count(9)), &["resource `Count`: 0 against 9"]),
        (
            |sim| sim.world_mut().random().set_words([1; 4]),
            &["resource `Random.words.0`", "words.1", "words.2", "words.3"],
        ),
        (
            |sim| sim.world_mut().emit(Ping(8)),
            &["resource `tickwright::Events.0`: absent against {\"payload\": {\"Ping\": 8}"],
        ),
        (
            |sim| {
                sim.world_mut()
                    .grid_mut::<Ping>()
                    .map(|mut grid| grid.get_mut(2, 30).unwrap().0 = 5)
            },
            &["grid `Ping.1202`: 0 against 5"],
        ),
        (
            |sim| sim.world_mut().paged_vec_mut().map(|mut list| list.push(Pong(6))),
            &["vector `Pong.0`: absent against 6"],
        ),
        (
            |sim| sim.spawn(Barge::default()).map(drop),
            &[
                "simulation `counter`: 2 against 3",
                "harbour-2 (Barge), entity `exists`: false against true",
            ],
        ),
        (
            |sim| sim.send(Seat(1), Order(2)).and(sim.set_input(Seat(1), Order(3))),
            &["pending `commands.0`", "pending `inputs.0`: absent against [1, {\"Order\": 3}]"],
        ),
        (|sim| sim.run_ticks(2).map(drop), &["simulation `tick`: 0 against 2"]),
    ];
    for (change, expected) in cases {
        let lines = lines(change);
        assert!(
            lines.len() == expected.len()
                && lines.iter().zip(expected).all(|(line, part)| line.contains(part)),
            "{lines:#?}"
        );
    }
}

#[test]
fn states_differ_just_when_their_hashes_do_and_a_snapshot_has_its_simulations_hash() {
    for_seeds(30, |random| {
        let mut sims = [build(churning()), build(churning())];
        for sim in &mut sims {
            sim.run_ticks(5).unwrap();
            let entity = Entity::from_number(random.whole(3..=4).unwrap());
            match random.whole(0..=2).unwrap() {
                0 => _ = sim.world_mut().despawn(entity),
                1 => _ = sim.world_mut().insert(entity, Count(1)),
                _ => {}
            }
            assert_eq!(sim.snapshot().hash().unwrap(), sim.hash());
        }
        let [left, right] = &mut sims;
        assert_eq!(
            left.snapshot().diff(&right.snapshot()).unwrap().is_empty(),
            left.hash() == right.hash()
        );
    });
}

#[test]
fn two_versions_of_a_type_are_compared_by_name() -> Result {
    #[derive(State, Clone)]
    #[state(name = "Hull")]
    struct Old {
        points: u8,
        plates: u8,
    }
    #[derive(State, Clone)]
    #[state(name = "Hull")]
    struct New {
        plates: u64,
        points: u8,
        paint: bool,
    }
    let old = build(rules().resource(Old { points: 1, plates: 2 })).snapshot();
    let new = build(rules().resource(New { plates: 2, points: 1, paint: true })).snapshot();
    assert_eq!(old.diff(&new)?.to_string(), "resource `Hull.paint`: absent against true");
    Ok(())
}
