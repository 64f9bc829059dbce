//! State as data, with none of the game's types.

use std::collections::{BTreeMap, BTreeSet};

use tickwright_core::math::Vec3;

use crate::*;

#[derive(State, Clone, Debug, Default, PartialEq)]
enum Stance {
    #[default]
    Idle,
    Guard {
        post: Entity,
        range: f32,
    },
}

#[derive(State, Clone, Debug, Default, PartialEq)]
struct Kit {
    stance: Stance,
    place: Vec3,
    level: u8,
    extremes: (i128, u128),
    twice: Option<Option<i8>>,
    stock: BTreeMap<String, u16>,
    ranks: BTreeMap<i32, char>,
    seen: BTreeSet<u8>,
}

#[derive(Class, Default)]
struct Soldier {
    kit: Kit,
}

fn spawn(sim: &mut Simulation, kit: Value) -> Result<Entity> {
    sim.world_mut().spawn_named("Soldier", &Value::map([("kit", kit)]))
}

#[test]
fn what_is_inspected_spawns_an_equal_entity() {
    let mut sim = start(rules().class::<Soldier>());
    for twice in [None, Some(None), Some(Some(-1))] {
        let kit = Kit {
            stance: Stance::Guard { post: Entity::from_number(0), range: 0.1 },
            place: Vec3::new(1.0, f32::INFINITY, -2.5),
            level: 255,
            extremes: (i128::MIN, u128::MAX),
            twice,
            stock: [("rope".into(), 2)].into(),
            ranks: [(-1, 'é')].into(),
            seen: [3, 1].into(),
        };
        let first = sim.spawn(kit.clone()).unwrap();
        let data = sim.world().inspect(first).unwrap().get("Kit").unwrap().clone();
        let second = spawn(&mut sim, data).unwrap();
        assert_eq!(sim.world().get(second), Some(&kit));
    }
}

#[test]
fn fields_left_out_keep_their_defaults_and_entities_go_by_id() {
    let mut sim = start(rules().class::<Soldier>());
    let post = sim.spawn(Id::new("gate")).unwrap();
    let guard = Value::map([("post", "gate".into()), ("range", 4.into())]);
    let soldier =
        spawn(&mut sim, Value::map([("stance", Value::map([("Guard", guard)]))])).unwrap();
    let expected = Kit { stance: Stance::Guard { post, range: 4.0 }, ..Kit::default() };
    assert_eq!(sim.world().get(soldier), Some(&expected));
}

#[test]
fn a_spawn_by_name_takes_an_id_and_tags() {
    let mut sim = start(rules().class::<Soldier>());
    let state = Value::map([("kit", Value::map([("level", 3.into())]))]);
    let mut enlist =
        || sim.world_mut().spawn_named_with("Soldier", &state, (Id::new("ann"), Tag::new("new")));
    let soldier = enlist().unwrap();
    assert_eq!(refusal(enlist()).kind(), ErrorKind::Id);
    let world = sim.world();
    assert_eq!((world.find("ann"), world.entity_count()), (Some(soldier), 1));
    assert_eq!(world.tags(soldier), ["new"]);
    assert_eq!(world.get(soldier), Some(&Kit { level: 3, ..Kit::default() }));
}

#[test]
fn a_wrong_value_is_refused_with_its_path_and_changes_nothing() {
    let mut sim = start(rules().class::<Soldier>());
    let hash = sim.hash();
    for (field, value) in [
        ("level", 256.into()),
        ("level", (-1).into()),
        ("level", 1.5.into()),
        ("levle", 1.into()),
        ("stance", "Guard".into()),
        ("stance", "Asleep".into()),
        ("place", Value::List(vec![1.into()])),
        ("place", Value::map([("x", 1e300.into())])),
        ("ranks", Value::List(vec![Value::List(vec![1.into(), "a".into()]); 2])),
        ("ranks", Value::List(vec![1.into()])),
        ("seen", Value::List(vec![1.into(), 1.into()])),
        ("ranks", Value::map([("1", "a".into()), ("01", "b".into())])),
    ] {
        let error = refusal(spawn(&mut sim, Value::map([(field, value)])));
        assert!(error.path().starts_with(&["kit".into(), field.into()]), "{field}: {error}");
    }
    assert_eq!(sim.hash(), hash);
}
