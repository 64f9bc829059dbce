//! An orchard with four planted faults, and check mode finding each.
//!
//! ```sh
//! cargo run --release --package tickwright --example four_faults
//! ```

use std::sync::atomic::{AtomicI32, AtomicU32, Ordering::Relaxed};

use tickwright::prelude::*;
use tickwright::{Checker, Finding, Local};

#[derive(State, Clone, Default)]
struct Growth {
    height: f32,
    water: u32,
}

#[derive(State, Clone, Default)]
struct Crop {
    apples: u32,
    crate_number: u32,
    picked_at: u64,
    weight_each: f32,
}

#[derive(Class, Default)]
struct Tree {
    growth: Growth,
    crop: Crop,
}

fn grow(_: Entity, (growth, crop): (&mut Growth, &mut Crop), mut random: ResMut<Random>) -> Result {
    growth.height += random.range(0.0..0.1)?;
    crop.apples += u32::from(growth.height > 2.0);
    Ok(())
}

/// A static is not in the world, so a rewind does not take it back.
fn number_crates(_: Entity, crop: &mut Crop) {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    if crop.apples > 0 && crop.crate_number == 0 {
        crop.crate_number = NEXT.fetch_add(1, Relaxed);
    }
}

/// No two runs of a tick are at the same time.
#[expect(clippy::disallowed_types, reason = "the lint finds this one before check mode can")]
fn stamp_harvest(_: Entity, crop: &mut Crop) {
    if crop.apples == 3 {
        let now = std::time::SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        crop.picked_at = now.as_nanos() as u64;
    }
}

/// A tree with no apples has no grams, and 0 / 0 is not a number.
fn weigh(_: Entity, (crop, growth): (&mut Crop, &Growth)) {
    if growth.height > 1.5 {
        let grams = crop.apples as f32 * 120.0;
        crop.weight_each = grams / crop.apples as f32;
    }
}

/// The water goes to whichever trees are reached first, and that is up to the threads.
fn irrigate(mut trees: Query<&mut Growth>, tick: Tick) {
    let tank = AtomicI32::new(if tick.number() % 10 == 9 { 1000 } else { 0 });
    trees.par_each(|_, growth| growth.water += u32::from(tank.fetch_sub(1, Relaxed) > 0));
}

fn sound() -> Rules {
    Rules::new().class::<Tree>().each(grow)
}

fn faults() -> [(&'static str, Rules); 4] {
    [
        ("A static counter", sound().each(number_crates)),
        ("A clock", sound().each(stamp_harvest)),
        ("A NaN", sound().each(weigh)),
        ("A result that depends on the threads", sound().system(irrigate)),
    ]
}

fn orchard(rules: Rules) -> Result<Simulation> {
    let plant =
        |world: &mut World| (0..3000).try_for_each(|_| world.spawn(Tree::default()).map(drop));
    Setup::new(TickRate::hz(20), rules).fill(plant).build("orchard")
}

fn check(rules: Rules) -> Result<Option<Finding>> {
    Checker::new(&mut orchard(rules)?)?.run_ticks(&mut Local::new(), 60)
}

fn main() -> Result {
    for (fault, rules) in faults() {
        println!("{fault}\n{}\n", check(rules)?.ok_or("the fault was not found")?);
    }
    Ok(())
}

#[test]
fn each_fault_is_named_by_its_tick_system_entity_and_field() -> Result {
    use tickwright::Trial;

    // The first tick after which some tree passes a test, and the first tree that does.
    let first = |test: fn(&Growth, &Crop) -> bool| {
        let mut sim = orchard(sound()).unwrap();
        loop {
            sim.run_ticks(1).unwrap();
            let trees = sim.world().query::<(&Growth, &Crop), ()>().unwrap();
            if let Some((tree, _)) = trees.iter().find(|(_, (growth, crop))| test(growth, crop)) {
                return (sim.tick() - 1, tree);
            }
        }
    };
    let expected = [
        (Trial::Rewind, "number_crates", "Crop.crate_number", first(|_, crop| crop.apples > 0)),
        (Trial::Rewind, "stamp_harvest", "Crop.picked_at", first(|_, crop| crop.apples == 3)),
        (Trial::Nan, "weigh", "Crop.weight_each", first(|growth, _| growth.height > 1.5)),
        (Trial::Threads, "irrigate", "Growth.water", (9, Entity::from_number(48))),
    ];
    for ((_, rules), (trial, system, field, (tick, tree))) in faults().into_iter().zip(expected) {
        let finding = check(rules)?.ok_or("nothing was found")?;
        let difference = finding.difference.clone().ok_or("no field was named")?;
        assert_eq!((finding.trial, finding.tick, &*finding.system), (trial, tick, system));
        assert_eq!((difference.entity, difference.field()), (Some(tree), field.into()));
        assert_eq!(difference.class.as_deref(), Some("Tree"));
    }
    assert!(check(sound())?.is_none());
    Ok(())
}
