//! What can be stored, how types are known, resources and constants.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU32, Ordering};

use tickwright_core::math::{Quat, Vec3};

use crate::*;

#[derive(State, Clone, Debug, PartialEq)]
enum Order {
    Hold,
    Follow(Entity, f32),
    Then { next: Box<Order> },
}

#[derive(State, Clone, Debug, PartialEq)]
struct Timer<T>(T);

struct AsNumber;

impl Adapter for AsNumber {
    type Foreign = NonZeroU32;
    type Stored = u32;

    fn store(value: &NonZeroU32) -> u32 {
        value.get()
    }
    fn restore(stored: u32) -> Result<NonZeroU32> {
        NonZeroU32::new(stored).ok_or("it cannot be zero".into())
    }
}

#[derive(State, Clone, Debug, PartialEq)]
struct Everything {
    order: Order,
    timer: Timer<i16>,
    maybe: Option<Entity>,
    list: Vec<Entity>,
    queue: VecDeque<u8>,
    text: String,
    array: [Entity; 2],
    map: BTreeMap<Entity, Entity>,
    set: BTreeSet<Entity>,
    place: (Vec3, Quat),
    #[state(with = AsNumber)]
    foreign: NonZeroU32,
}

fn everything(number: u64) -> Everything {
    let entity = Entity::from_number(number);
    Everything {
        order: Order::Then { next: Order::Follow(entity, 2.0).into() },
        timer: Timer(-3),
        maybe: Some(entity),
        list: vec![entity],
        queue: [1, 2].into(),
        text: "né".into(),
        array: [entity; 2],
        map: [(entity, entity)].into(),
        set: [entity].into(),
        place: (Vec3::X, Quat::IDENTITY),
        foreign: NonZeroU32::MIN,
    }
}

fn hash_with<T: State>(component: T) -> Hash {
    let mut sim = start(Rules::new().component::<T>());
    sim.spawn(component).unwrap();
    sim.hash()
}

#[test]
fn one_derive_serves_every_role() {
    let rules = Rules::new().component::<Everything>().relation::<Everything>();
    let heard = |world: &mut World, _: &Event<Everything>| world.insert_resource(everything(4));
    let mut sim = start(rules.resource(everything(0)).command::<Everything>().on(heard));
    let a = sim.spawn(everything(1)).unwrap();
    sim.world_mut().relate(a, everything(2), a).unwrap();
    sim.world_mut().emit::<Everything>(everything(3)).unwrap();
    sim.send(None, everything(3)).unwrap();
    let mut copy = reload(&mut sim);
    copy.run_ticks(1).unwrap();
    assert_eq!(copy.world().get(a), Some(&everything(1)));
    assert_eq!(copy.world().pair(a, a), Some(&everything(2)));
    assert_eq!(copy.world().resource::<Everything>().unwrap(), &everything(4));
}

#[test]
fn every_field_is_hashed_and_compared() {
    let edits: [fn(&mut Everything); 11] = [
        |all| all.order = Order::Hold,
        |all| all.timer.0 = 0,
        |all| all.maybe = None,
        |all| all.list.clear(),
        |all| all.queue.swap(0, 1),
        |all| all.text.push('!'),
        |all| all.array[1] = Entity::from_number(1),
        |all| all.map.values_mut().for_each(|value| *value = Entity::from_number(1)),
        |all| all.set.clear(),
        |all| all.place.0.z = -0.0,
        |all| all.foreign = NonZeroU32::MAX,
    ];
    for edit in edits {
        let mut edited = everything(0);
        edit(&mut edited);
        assert!(!edited.same(&everything(0)), "{edited:?}");
        assert_ne!(hash_with(edited), hash_with(everything(0)));
    }
}

#[test]
fn every_nan_hashes_alike() {
    let other = f32::from_bits(0xffc0_1234);
    assert_eq!(hash_with(Timer(f32::NAN)), hash_with(Timer(other)));
    assert_eq!(hash_with(Timer((true, f64::NAN))), hash_with(Timer((true, -f64::NAN))));
    assert_eq!(hash_with(Timer(f64::NAN)), hash_with(Timer(f64::from_bits(0x7ff0 << 48 | 1))));
    assert_ne!(hash_with(Timer(f32::NAN)), hash_with(Timer(f32::INFINITY)));
}

#[test]
fn entities_are_remapped_wherever_they_are_nested() {
    let mut all = everything(1);
    all.visit_entities(|entity| *entity = Entity::from_number(entity.number() + 5));
    assert_eq!(all, everything(6));
}

#[derive(State, Clone)]
#[state(name = "Health")]
struct Renamed(u32);

#[test]
fn a_type_is_known_by_its_pinned_name() {
    assert_eq!(hash_with(Renamed(3)), hash_with(Health(3)));
    assert_ne!(hash_with(Likes(3)), hash_with(Health(3)));
    assert_eq!(Timer::<Health>::name(), "Timer<Health>");
    assert_ne!(Timer::<Vec<u8>>::name(), Timer::<Vec<u16>>::name());
}

#[test]
fn the_order_of_registration_changes_no_hash() {
    let forwards = Rules::new().component::<Health>().query::<&Name, In<(Name, Health)>>();
    let backwards = Rules::new().query::<&Name, In<(Health, Name)>>().component::<Frozen>();
    let [a, b] = [forwards, backwards].map(|rules| {
        let mut sim = start(rules);
        sim.spawn((Health(1), Name("a".into()))).unwrap();
        sim.run_ticks(1).unwrap();
        sim.hash()
    });
    assert_eq!(a, b);
}

#[test]
fn two_types_of_one_name_are_refused_at_the_start() {
    let error = refusal(setup(rules().component::<Renamed>()).build("test"));
    assert!(error.to_string().contains("Health"), "{error}");
}

#[test]
fn a_mentioned_type_registers_itself_and_another_is_refused_with_the_line_to_add() {
    let mut sim = start(Rules::new().system(|_: Query<&Health>| {}));
    let (a, hash) = (sim.spawn(Health(1)).unwrap(), sim.hash());
    let world = sim.world_mut();
    for (error, line) in [
        (refusal(world.spawn((Health(1), Frozen))), ".component::<Frozen>()"),
        (refusal(world.query::<&Name, ()>()), ".component::<Name>()"),
        (refusal(world.relate(a, Likes(0), a)), ".relation::<Likes>()"),
        (refusal(world.insert_resource(Frozen)), ".resource(Frozen"),
        (refusal(world.grid::<Health>()), ".grid::<Health>()"),
    ] {
        assert_eq!(error.kind(), ErrorKind::Unregistered);
        assert!(error.to_string().contains(line), "{error}");
    }
    assert_eq!(sim.hash(), hash);
}

#[test]
fn a_resource_rewinds() {
    let mut sim =
        start(Rules::new().resource(Health(0)).system(|mut own: ResMut<Health>| own.0 += 1));
    sim.run_ticks(5).unwrap();
    sim.rewind_to(2).unwrap();
    assert_eq!(sim.world().resource::<Health>().unwrap(), &Health(2));
}

#[test]
fn a_constant_is_never_copied_and_is_in_the_fingerprint_alone() {
    static COPIES: AtomicU32 = AtomicU32::new(0);
    #[derive(State)]
    struct Map(u8);
    impl Clone for Map {
        fn clone(&self) -> Self {
            COPIES.fetch_add(1, Ordering::Relaxed);
            Self(self.0)
        }
    }
    let [mut a, mut b] = [1, 2].map(|tile| start(Rules::new().constant(Map(tile))));
    assert_eq!(a.hash(), b.hash());
    assert_ne!(a.fingerprint(), b.fingerprint());
    a.run_ticks(2).unwrap();
    assert_eq!(reload(&mut a).world().constant::<Map>().unwrap().0, 1);
    assert_eq!(COPIES.load(Ordering::Relaxed), 0);
}

#[test]
fn a_row_is_found_by_name_after_its_table_has_grown() {
    #[derive(State, Clone)]
    struct Kind(Row<Health>);
    let rules = Rules::new().component::<Kind>();
    let mut sim = start(rules.clone().table([("tank", Health(9))]));
    let tank = sim.spawn(Kind(Row::named("tank"))).unwrap();
    let longer = (0..20).map(|n| (format!("scout {n}"), Health(n)));
    let rules = rules.table(longer.chain([("tank".into(), Health(90))]));
    let copy = setup(rules).restore(&sim.snapshot()).unwrap();
    let (table, kind) = (copy.world().table().unwrap(), copy.world().get::<Kind>(tank).unwrap());
    assert_eq!(table.get(kind.0).unwrap(), &Health(90));
    assert!(refusal(table.row("tnak")).to_string().contains("tank"));
}

#[test]
fn two_types_with_one_name_are_refused_even_as_fields() {
    #[derive(State, Clone)]
    #[state(name = "Health")]
    struct Namesake;
    #[derive(State, Clone)]
    struct Holder(Vec<Namesake>);
    let error = refusal(setup(rules().component::<Holder>()).build("test"));
    assert!(error.message().contains("two types are named `Health`"), "{error}");
}

#[test]
fn the_line_to_add_spells_a_type_as_the_code_does() {
    #[derive(State, Clone)]
    #[state(name = "Pinned")]
    struct Renamed<T>(T);
    let mut sim = start(rules());
    let error = refusal(sim.spawn(Renamed(Health(0))));
    assert!(error.message().contains("`.component::<Renamed<Health>>()`"), "{error}");
    let error = refusal(sim.world_mut().emit(Renamed((0u8, Frozen))));
    assert!(error.message().contains("`.event::<Renamed<(u8, Frozen)>>()`"), "{error}");
}

#[test]
fn a_bundle_can_hold_what_only_a_spawn_takes() {
    #[derive(Bundle)]
    struct Guard {
        health: Health,
        #[bundle(spawn_only)]
        labels: (Id, Tag),
    }
    let mut sim = start(rules());
    let guard =
        sim.spawn(Guard { health: Health(3), labels: (Id::new("bo"), Tag::new("watch")) }).unwrap();
    assert!(sim.world().tagged("watch").eq(sim.world().find("bo")));
    assert_eq!(sim.world().query::<&Guard, ()>().unwrap().get(guard), Some((&Health(3),)));
}

#[test]
fn a_table_can_stand_for_a_map_whose_keys_are_newtypes() {
    #[derive(State, Clone, Debug, Default, PartialEq)]
    struct Scores(BTreeMap<Seat, u32>);
    #[derive(Class, Default)]
    struct Board {
        scores: Scores,
    }
    let mut sim = start(rules().class::<Board>());
    let state = Value::map([("scores", Value::map([("2", Value::from(5))]))]);
    let board = sim.world_mut().spawn_named("Board", &state).unwrap();
    assert_eq!(sim.world().get(board), Some(&Scores([(Seat(2), 5)].into())));
}

#[test]
fn the_name_of_a_row_has_at_most_31_bytes() {
    let named = |bytes| setup(rules().table([("x".repeat(bytes), Health(0))])).build("test");
    named(31).unwrap();
    let error = refusal(named(32));
    assert!(error.message().contains("over 31 bytes"), "{error}");
}
