//! The hash of a world.

use std::ops::Range;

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
    fn key(n: usize) -> u64 {
        let z = (n as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ (z >> 31)
    }
    fn product(n: usize, block: &[u8]) -> u128 {
        let mut padded = [0; 16];
        padded[..block.len()].copy_from_slice(block);
        let block = u128::from_le_bytes(padded);
        u128::from((block as u64).wrapping_add(key(2 * n)))
            * u128::from(((block >> 64) as u64).wrapping_add(key(2 * n + 1)))
    }
    fn sum(terms: impl Iterator<Item = u128>) -> u128 {
        terms.fold(0, u128::wrapping_add)
    }
    fn page(label: &str, run: u64, slots: Range<usize>, value: &[u8]) -> u128 {
        let blocks = value.chunks(16).enumerate();
        let condensed = match value.len() {
            0..=16 => value,
            17..=128 => &sum(blocks.map(|(n, block)| product(2048 + n, block))).to_le_bytes(),
            _ => &h(&[value]),
        };
        let factor = u128::from_le_bytes(h(&[&h(&[label.as_bytes()]), &run.to_le_bytes()])) | 1;
        sum(slots.map(|slot| product(slot, condensed))).wrapping_mul(factor)
    }
    #[derive(State, Clone)]
    struct Medium([f32; 13]);
    #[derive(State, Clone)]
    struct Large([f32; 33]);
    #[derive(State, Clone)]
    struct Singles([f32; 3]);
    #[derive(State, Clone)]
    struct Mixed(u8, f32);
    #[derive(State, Clone)]
    struct Word(Option<String>);

    let rules = Rules::new().component::<Singles>().component::<Mass>().component::<Mixed>();
    let rules = rules.component::<Medium>().component::<Large>();
    let mut sim = setup(rules.component::<Word>()).seed(0).build("plan")?;
    let (odd_nan, origin) = (f32::from_bits(0xffc0_1234), Origin::key(&0u8));
    let numbers = (0..2048 + 20).map(|_| sim.spawn(origin)).collect::<Result<Vec<_>>>()?;
    // Enough values for a vectorised group and a remainder, with a NaN in each.
    for entity in &numbers[2048 + 1..2048 + 11] {
        let bundle = (Singles([1.0, -0.0, odd_nan]), Mass(odd_nan.into()), Mixed(7, odd_nan));
        sim.world_mut().insert(*entity, (bundle, Word(Some("é".into()))))?;
        sim.world_mut().insert(*entity, (Medium([odd_nan; 13]), Large([1.0; 33])))?;
    }
    sim.run_ticks(3)?;

    let nan = 0x7fc0_0000u32.to_le_bytes();
    let origin = twox_hash::XxHash3_64::oneshot(&[0]).to_le_bytes();
    let tens = |label, value: &[u8]| page(label, 1, 1..11, value);
    let words = [0u32, 1684164658, 3653269916, 2939563536, 2141751570].map(u32::to_le_bytes);
    let pages = [
        page("entity:origin", 0, 0..2048, &origin),
        page("entity:origin", 1, 0..20, &origin),
        tens("component:Singles", &[[0, 0, 0x80, 0x3f], [0, 0, 0, 0x80], nan].concat()),
        tens("component:Mass", &0x7ff8_0000_0000_0000u64.to_le_bytes()),
        tens("component:Mixed", &[&[7][..], &nan].concat()),
        tens("component:Word", &[&[1][..], &2u64.to_le_bytes(), "é".as_bytes()].concat()),
        tens("component:Medium", &nan.repeat(13)),
        tens("component:Large", &[0, 0, 0x80, 0x3f].repeat(33)),
        page("resource:Random", 0, 0..1, words.as_flattened()),
        page("resource:tickwright::Events", 0, 0..1, &[0; 8]),
        page("resource:tickwright::Phases", 0, 0..1, &[0; 9]),
        page("resource:tickwright::Seats", 0, 0..1, &[0; 8]),
        page("resource:tickwright::Minted", 0, 0..1, &[0; 8]),
    ];
    let sum = sum(pages.into_iter()).to_le_bytes();
    let (tick, counter) = (3u64.to_le_bytes(), 2068u64.to_le_bytes());
    let expected = h(&[&2u32.to_le_bytes(), &h(&[b"plan"]), &tick, &counter, &sum]);
    assert_eq!(sim.hash().as_u128(), u128::from_le_bytes(expected));
    assert_eq!(sim.snapshot().hash()?, sim.hash());
    Ok(())
}

/// A sum of products is blind to some changes if its keys are related. These are the small, regular
/// changes that games make: a unit moved between fields or entities, and values that swap places.
#[test]
fn worlds_that_differ_by_transfers_and_swaps_have_different_hashes() -> Result {
    #[derive(State, Clone)]
    struct Purse([u64; 4]);

    let mut sim = setup(Rules::new().component::<Purse>()).build("bank")?;
    let owners = sim.world_mut().spawn_batch((0..2051).map(|_| Purse([0; 4])))?;
    sim.run_ticks(1)?;
    let places = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 2), (2048, 0), (2049, 2)];
    let mut hashes = BTreeSet::new();
    let worlds = 3usize.pow(places.len() as u32);
    for world in 0..worlds {
        for (digit, (owner, field)) in (0..).zip(places) {
            let amount = [0, 1, 1 << 63][world / 3usize.pow(digit) % 3];
            sim.world_mut().get_mut::<Purse>(owners[owner]).unwrap().0[field] = amount;
        }
        hashes.insert(sim.hash().as_u128());
    }
    assert_eq!(hashes.len(), worlds);
    Ok(())
}
