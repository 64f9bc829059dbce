//! What a level leaves out has its default, however deep it is.

use std::collections::{BTreeMap, BTreeSet};

use tickwright_core::math::{Quat, Vec3};
use tickwright_core::*;
use tickwright_files::{Level, Save};

#[derive(State, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Foe {
    hp: u32,
    boss: bool,
    loot: Option<u8>,
}

impl Default for Foe {
    fn default() -> Self {
        Self { hp: 10, boss: true, loot: Some(3) }
    }
}

fn foe(hp: u32) -> Foe {
    Foe { hp, ..Foe::default() }
}

/// Its default is nearer than that of `Foe`.
#[derive(State, Clone, Debug, PartialEq)]
struct Squad {
    leader: Foe,
}

impl Default for Squad {
    fn default() -> Self {
        Self { leader: Foe { hp: 99, boss: false, loot: None } }
    }
}

#[derive(State, Clone, Debug, PartialEq)]
enum Plan {
    Wait {
        ticks: u32,
        loudly: bool,
    },
    Send(Foe),
    Ambush {
        with: Foe,
        #[state(default = 4)]
        delay: u8,
    },
}

impl Default for Plan {
    fn default() -> Self {
        Self::Wait { ticks: 5, loudly: true }
    }
}

/// It has no default.
#[derive(State, Clone, Debug, PartialEq)]
struct Door {
    width: u8,
    #[state(default = true)]
    locked: bool,
}

#[derive(State, Clone, Debug, Default, PartialEq)]
struct Waves {
    list: Vec<Foe>,
    map: BTreeMap<String, Foe>,
    pairs: BTreeMap<u8, Vec<Foe>>,
    set: BTreeSet<Foe>,
    option: Option<Box<Foe>>,
    tuples: Vec<(u8, Foe)>,
    squads: Vec<Squad>,
    plans: Vec<Plan>,
    doors: Vec<Door>,
    places: Vec<(Vec3, Quat)>,
    speed: f32,
}

#[derive(State, Clone, Debug, PartialEq)]
struct Twins([Foe; 2]);

#[derive(State, Clone, Debug, PartialEq)]
struct Fear(u8);

impl Default for Fear {
    fn default() -> Self {
        Self(6)
    }
}

#[derive(Class)]
struct Camp {
    twins: Twins,
}

impl Default for Camp {
    fn default() -> Self {
        Self { twins: Twins([foe(20), foe(30)]) }
    }
}

fn build(text: &str) -> Result<Simulation> {
    let rules = Rules::new().resource(Waves::default()).class::<Camp>().component::<Foe>();
    let level = Level::parse(&format!("name = 'camp'\n{text}"), "camp.toml")?;
    Ok(level.build(rules.relation::<Foe>().relation::<Fear>())?)
}

#[test]
fn defaults_apply_inside_every_kind_of_value() -> Result {
    let sim = build(
        r#"
        [resources.Waves]
        list = [{ hp = 1 }, {}]
        map.first = { hp = 2 }
        pairs = [[7, [{ hp = 3 }]]]
        set = [{ hp = 4 }]
        option = { hp = 5 }
        tuples = [[0, { hp = 6 }]]
        squads = [{ leader.hp = 7 }]
        plans = [{ Send.hp = 8 }, { Ambush.with.hp = 9 }, { Ambush = {} }, { Wait.ticks = 1 }]
        doors = [{ width = 2 }]
        places = [[{ x = 1 }, {}]]
        "#,
    )?;
    let expected = Waves {
        list: vec![foe(1), foe(10)],
        map: [("first".into(), foe(2))].into(),
        pairs: [(7, vec![foe(3)])].into(),
        set: [foe(4)].into(),
        option: Some(Box::new(foe(5))),
        tuples: vec![(0, foe(6))],
        squads: vec![Squad { leader: Foe { hp: 7, boss: false, loot: None } }],
        plans: vec![
            Plan::Send(foe(8)),
            Plan::Ambush { with: foe(9), delay: 4 },
            Plan::Ambush { with: foe(10), delay: 4 },
            Plan::Wait { ticks: 1, loudly: true },
        ],
        doors: vec![Door { width: 2, locked: true }],
        places: vec![(Vec3::X, Quat::IDENTITY)],
        speed: 0.0,
    };
    assert_eq!(sim.world().resource::<Waves>()?, &expected);
    Ok(())
}

#[test]
fn defaults_apply_to_arrays_added_components_and_relations() -> Result {
    let sim = build(
        r#"
        [[spawn]]
        class = "Camp"
        id = "home"
        [[spawn]]
        class = "Camp"
        state = { twins = [{ boss = false }, {}], Foe.hp = 1 }
        relations = [
            { relation = "Foe", object = "home", data.hp = 2 },
            { relation = "Fear", object = "home" },
        ]
        "#,
    )?;
    let (world, [home, camp]) = (sim.world(), [0, 1].map(Entity::from_number));
    assert_eq!(world.get(camp), Some(&Twins([Foe { boss: false, ..foe(20) }, foe(30)])));
    assert_eq!(world.get(camp), Some(&foe(1)));
    assert_eq!(world.objects::<Foe>(camp).collect::<Vec<_>>(), [(home, &foe(2))]);
    assert_eq!(world.objects::<Fear>(camp).collect::<Vec<_>>(), [(home, &Fear(6))]);
    assert_eq!(Value::map([("hp", 1.into())]).to::<Foe>()?, foe(1));
    Ok(())
}

#[test]
fn a_field_with_no_default_is_still_asked_for() {
    crate::assert_says(build("resources.Waves.doors = [{}]"), &["the field `width` is missing"]);
}

#[test]
fn a_save_gets_the_defaults_of_new_fields_at_any_depth() -> Result {
    #[derive(State, Clone)]
    #[state(name = "Foe")]
    struct OldFoe {
        hp: u32,
    }
    #[derive(State, Clone)]
    #[state(name = "Deep")]
    struct Old(BTreeMap<u8, Vec<Option<(u8, OldFoe)>>>);
    #[derive(State, Clone, Debug, PartialEq)]
    struct Deep(BTreeMap<u8, Vec<Option<(u8, Foe, Fear, String)>>>);

    let old = Old([(1, vec![Some((2, OldFoe { hp: 3 }))])].into());
    let mut sim = Simulation::new("deep", TickRate::hz(1), Rules::new().resource(old))?;
    let save = Save::from_bytes(Save::new(&mut sim).to_json()?.as_bytes())?;
    let new = save.restore(Rules::new().resource(Deep(BTreeMap::new())))?;
    let expected = Deep([(1, vec![Some((2, foe(3), Fear(6), String::new()))])].into());
    assert_eq!(new.world().resource::<Deep>()?, &expected);
    Ok(())
}

#[test]
fn a_number_that_is_none_or_does_not_fit_is_a_mistake_but_infinity_is_meant() -> Result {
    for (number, cause) in [
        ("nan", "camp.toml:2:25: `nan` is not a number"),
        ("-nan", "camp.toml:2:25: `nan` is not a number"),
        ("1e39", "too large for a 32-bit float"),
        ("1e999", "the number is too large"),
    ] {
        crate::assert_says(build(&format!("resources.Waves.speed = {number}")), &[cause]);
    }
    crate::assert_says(build("resources.Waves.places = [[[0, +nan, 0], {}]]"), &["not a number"]);
    let endless = build("resources.Waves.speed = inf")?;
    assert_eq!(endless.world().resource::<Waves>()?.speed, f32::INFINITY);
    Ok(())
}
