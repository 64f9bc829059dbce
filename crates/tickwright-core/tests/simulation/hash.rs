//! The hash of a world.

use std::collections::BTreeSet;

use crate::fixture::*;

#[derive(State, Clone)]
struct Mass(f64);

#[derive(State, Clone)]
struct Lobby;

impl Phase for Lobby {}

fn after(edit: impl FnOnce(&mut World, Entity) -> Result) -> u128 {
    let mut sim = build(rules().component::<Mass>().phase::<Lobby>());
    let entity = sim.spawn(()).unwrap();
    sim.spawn(()).unwrap();
    sim.hash();
    edit(sim.world_mut(), entity).unwrap();
    sim.hash().as_u128()
}

#[test]
fn everything_in_the_world_counts() {
    let hashes = [
        after(|_, _| Ok(())),
        after(|world, entity| world.insert(entity, Count(0))),
        after(|world, entity| world.insert(entity, Count(1))),
        after(|world, _| world.insert(Entity::from_number(1), Count(1))),
        after(|world, entity| world.insert(entity, Mass(0.0))),
        after(|world, entity| world.insert(entity, Mass(-0.0))),
        after(|world, entity| world.insert(entity, Tag::new("red"))),
        after(|world, entity| world.relate(entity, ChildOf, Entity::from_number(1))),
        after(|world, entity| world.despawn(entity).map(drop)),
        after(|world, _| world.spawn(()).and_then(|new| world.despawn(new)).map(drop)),
        after(|world, _| world.insert_resource(Count(1))),
        after(|world, _| world.emit(Ping(0))),
        after(|world, _| world.push_phase(Lobby)),
        after(|world, _| world.random().chance(0.5).map(drop)),
    ];
    assert_eq!(BTreeSet::from(hashes).len(), hashes.len());
}

#[test]
fn every_nan_is_one() {
    let with = |mass| after(|world, entity| world.insert(entity, Mass(mass)));
    assert_eq!(with(f64::NAN), with(f64::from_bits(0xfff8_0000_0000_0123)));
}

#[test]
fn an_empty_column_adds_nothing() {
    assert_eq!(build(rules()).hash(), build(rules().component::<Mass>()).hash());
    let emptied = after(|world, entity| {
        world.insert(entity, Mass(1.0))?;
        world.remove::<Mass>(entity).map(drop)
    });
    assert_eq!(emptied, after(|_, _| Ok(())));
}

#[test]
fn history_threads_and_earlier_hashing_do_not_count() -> Result {
    let mut hashes = BTreeSet::new();
    for (history, threads, stride) in [(0, 1, 1), (0, 1, 600), (8, 2, 1), (50, 3, 30)] {
        let mut sim = setup(churning()).history(history).threads(threads).build("test")?;
        while sim.tick() < 600 {
            sim.hash();
            sim.run_ticks(stride)?;
        }
        hashes.insert(sim.hash().as_u128());
    }
    assert_eq!(hashes.len(), 1);
    Ok(())
}

/// Works one out by `docs/hash.md` alone, for every way in which values are encoded.
#[test]
fn the_hash_follows_its_written_definition() -> Result {
    fn h(parts: &[&[u8]]) -> [u8; 16] {
        twox_hash::XxHash3_128::oneshot(&parts.concat()).to_le_bytes()
    }
    fn page(label: &str, run: u64, slots: impl Iterator<Item = usize>, values: &[u8]) -> u128 {
        let mut mask = [0; 256];
        slots.for_each(|slot| mask[slot / 8] |= 1 << (slot % 8));
        u128::from_le_bytes(h(&[&h(&[label.as_bytes()]), &run.to_le_bytes(), &h(&[&mask]), values]))
    }
    #[derive(State, Clone)]
    struct Singles([f32; 3]);
    #[derive(State, Clone)]
    struct Mixed(u8, f32);
    #[derive(State, Clone)]
    struct Word(Option<String>);

    let rules = Rules::new().component::<Singles>().component::<Mass>().component::<Mixed>();
    let mut sim = setup(rules.component::<Word>()).seed(0).build("plan")?;
    let (odd_nan, origin) = (f32::from_bits(0xffc0_1234), Origin::key(&0u8));
    let numbers = (0..2048 + 20).map(|_| sim.spawn(origin)).collect::<Result<Vec<_>>>()?;
    // Enough values for a vectorised group and a remainder, with a NaN in each.
    for entity in &numbers[2048 + 1..2048 + 11] {
        let bundle = (Singles([1.0, -0.0, odd_nan]), Mass(odd_nan.into()), Mixed(7, odd_nan));
        sim.world_mut().insert(*entity, (bundle, Word(Some("é".into()))))?;
    }
    sim.run_ticks(3)?;

    let (nan, key) =
        (0x7fc0_0000u32.to_le_bytes(), twox_hash::XxHash3_64::oneshot(&[0]).to_le_bytes());
    let tens = |label, value: &[u8]| page(label, 1, 1..11, &value.repeat(10));
    let words = [0u32, 1684164658, 3653269916, 2939563536, 2141751570].map(u32::to_le_bytes);
    let pages = [
        page("entity:origin", 0, 0..2048, &key.repeat(2048)),
        page("entity:origin", 1, 0..20, &key.repeat(20)),
        tens("component:Singles", &[[0, 0, 0x80, 0x3f], [0, 0, 0, 0x80], nan].concat()),
        tens("component:Mass", &0x7ff8_0000_0000_0000u64.to_le_bytes()),
        tens("component:Mixed", &[&[7][..], &nan].concat()),
        tens("component:Word", &[&[1][..], &2u64.to_le_bytes(), "é".as_bytes()].concat()),
        page("resource:Random", 0, 0..1, words.as_flattened()),
        page("resource:tickwright::Events", 0, 0..1, &[0; 8]),
        page("resource:tickwright::Phases", 0, 0..1, &[0; 9]),
        page("resource:tickwright::Seats", 0, 0..1, &[0; 8]),
        page("resource:tickwright::Minted", 0, 0..1, &[0; 8]),
    ];
    let sum = pages.into_iter().fold(0, u128::wrapping_add).to_le_bytes();
    let (tick, counter) = (3u64.to_le_bytes(), 2068u64.to_le_bytes());
    let expected = h(&[&1u32.to_le_bytes(), &h(&[b"plan"]), &tick, &counter, &sum]);
    assert_eq!(sim.hash().as_u128(), u128::from_le_bytes(expected));
    Ok(())
}
