//! A client is sent as much as its bandwidth allows, and no more, whatever the state is kept in.

use tickwright_core::math::UVec2;

use crate::table::*;

/// The bytes in a second that the first guest is sent.
fn rate(table: &mut Table, seconds: f64) -> f64 {
    taken(&table.guests[0].received);
    table.run(seconds);
    taken(&table.guests[0].received).len() as f64 / seconds
}

#[derive(State, Clone, PartialEq)]
struct Noise(Vec<u32>);

fn noise(random: &mut Random, words: usize) -> Noise {
    Noise((0..words).map(|_| random.word()).collect())
}

#[test]
fn a_large_bandwidth_is_used() -> Result {
    let hiss = |mut all: Query<&mut Noise>, mut random: ResMut<Random>| {
        all.each(|_, own| *own = noise(&mut random, 250));
    };
    let hosting = hosting(Mode::State).bandwidth(4_000_000);
    let mut table = Table::new(hosting, start(open_rules().system(hiss), 0));
    for _ in 0..250 {
        table.edit().spawn(Noise(Vec::new()))?;
    }
    table.seat(table.joining());
    let rate = rate(&mut table, 1.0);
    assert!((3.8e6..4.4e6).contains(&rate), "{rate}");
    Ok(())
}

#[test]
fn grids_and_resources_keep_within_the_budget_beside_entities_and_all_arrive() -> Result {
    fn churn(world: &mut World) -> Result {
        let tick = world.tick().number();
        world.insert_resource(Plan(tick))?;
        if tick < 400 {
            let mut random = Random::new(tick);
            world.insert_resource(noise(&mut random, 200))?;
            world.reset_grid(UVec2::splat(64), |_, _| Grass(random.word() as u16))?;
        }
        Ok(())
    }
    let rules = open_rules().resource(Noise(Vec::new())).resource(Plan(0)).system(churn);
    let rules = rules.each(|_: Entity, purse: &mut Purse, tick: Tick| purse.0 = tick.number());
    let mut table = Table::new(hosting(Mode::State).bandwidth(20_000), start(rules, 0));
    table.network.set_conditions(Conditions::new().delay(0.04).loss(0.02));
    table.seat(table.joining());
    let own = walker(table.world(), Seat(0)).unwrap();
    table.run(4.0);
    let mut bytes = 0.0;
    for _ in 0..40 {
        bytes += rate(&mut table, 0.25) / 4.0;
        let (now, shown) = (table.server.simulation().tick(), table.guests[0].sim.world());
        assert!(now - shown.require::<Purse>(own)?.0 < 10);
        assert!(now - shown.resource::<Plan>()?.0 < 15);
    }
    assert!((150_000.0..230_000.0).contains(&bytes), "{bytes} bytes in 10 s");

    table.run(8.0);
    let (shown, truth) = (table.guests[0].sim.world(), table.world());
    assert!(shown.grid::<Grass>()?.iter().eq(truth.grid()?.iter()));
    assert!(shown.resource::<Noise>()? == truth.resource()?);
    Ok(())
}

#[test]
fn a_grid_that_keeps_changing_its_size_under_a_budget_always_has_all_its_cells() {
    let resize = |world: &mut World| {
        let mut random = Random::new(world.tick().number());
        let height = [40, 40, 20, 40, 40, 40, 33][world.tick().number() as usize / 2 % 7];
        world.reset_grid(UVec2::new(30, height), |_, _| Grass(random.word() as u16))
    };
    let hosting = hosting(Mode::State).bandwidth(30_000);
    let mut table = Table::new(hosting, start(open_rules().system(resize), 0));
    table.network.set_conditions(Conditions::new().delay(0.1).loss(0.2));
    table.seat(table.joining());
    for _ in 0..600 {
        table.frame();
        let grid = table.guests[0].sim.world().grid::<Grass>().unwrap();
        assert_eq!(grid.iter().count(), grid.size().element_product() as usize);
    }
    assert_eq!(table.guests[0].reason(), None);
}
