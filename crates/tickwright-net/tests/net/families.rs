//! Children: where they are for a server's sight, and when they are seen with their parents.

use tickwright_core::math::Quat;

use crate::table::*;

/// A hierarchy of the game's own.
#[derive(State, Clone)]
#[state(hierarchy)]
struct Inside;
#[derive(State, Clone)]
struct Cloaked;

/// One player is at the origin, and one at x = 1,000.
fn field() -> Result<Table> {
    let rules = open_rules()
        .relation::<Inside>()
        .component::<Cloaked>()
        .visible_within(100.0)
        .visible_if(|world, _, entity| world.get::<Cloaked>(entity).is_none());
    let mut table = Table::new(hosting(Mode::State), start(rules, 0));
    for x in [0.0, 1000.0] {
        let guest = table.seat(table.joining());
        let eye = walker(table.world(), table.guests[guest].seat()).unwrap();
        table.edit().insert(eye, at(x, 0.0))?;
    }
    Ok(table)
}

fn child_of(parent: Entity) -> Pair<ChildOf> {
    Pair::new(ChildOf, parent)
}

/// For each player, which of these they have.
fn seen<const N: usize>(table: &mut Table, entities: [Entity; N]) -> [[bool; N]; 2] {
    table.run(0.5);
    [0, 1].map(|guest| entities.map(|entity| table.guests[guest].sim.world().contains(entity)))
}

#[test]
fn children_are_seen_where_their_parent_is_as_it_moves_and_as_they_change_parents() -> Result {
    let mut table = field()?;
    let world = table.edit();
    let tank = world.spawn(at(1000.0, 0.0))?;
    let turret = world.spawn((at(0.0, 1.0), child_of(tank)))?;
    let crew = world.spawn((Purse(1), child_of(tank)))?;
    let gun = world.spawn((at(2.0, 0.0), child_of(turret)))?;
    let shell = world.spawn((Purse(2), Pair::new(Inside, gun)))?;
    let all = [tank, turret, crew, gun, shell];
    assert_eq!(seen(&mut table, all), [[false; 5], [true; 5]]);

    table.edit().insert(tank, at(50.0, 0.0))?;
    assert_eq!(seen(&mut table, all), [[true; 5], [false; 5]]);

    let far = table.edit().spawn(at(1000.0, 0.0))?;
    table.edit().reparent(turret, ChildOf, far)?;
    let moved = [false, true, false, true, true];
    assert_eq!(seen(&mut table, all), [moved.map(|moved| !moved), moved]);
    Ok(())
}

#[test]
fn at_the_edge_of_sight_a_family_comes_and_goes_as_one() -> Result {
    let mut table = field()?;
    let world = table.edit();
    let tank = world.spawn(at(120.0, 0.0))?;
    let [bow, stern] = [-3.0, 3.0].map(|x| world.spawn((at(x, 0.0), child_of(tank))).unwrap());
    let mut counts = Vec::new();
    for x in (95..120).rev().chain(95..125) {
        table.edit().insert(tank, at(x.into(), 0.0))?;
        for _ in 0..3 {
            table.frame();
            let world = table.guests[0].sim.world();
            counts.push([tank, bow, stern].iter().filter(|own| world.contains(**own)).count());
        }
    }
    counts.dedup();
    assert_eq!(counts, [0, 3, 0]);
    Ok(())
}

#[test]
fn a_parent_of_the_whole_map_shows_nobody_what_is_far_from_them() -> Result {
    let mut table = field()?;
    let world = table.edit();
    let turned =
        Transform { rotation: Quat::from_rotation_z(std::f32::consts::PI), ..at(0.0, 0.0) };
    let map = world.spawn(turned)?;
    let folder = world.spawn(Purse(0))?;
    let near_the_first = world.spawn((at(5.0, 0.0), child_of(map)))?;
    let near_the_second = world.spawn((at(-1000.0, 0.0), child_of(map)))?;
    let filed = world.spawn((at(1000.0, 0.0), child_of(folder)))?;
    assert_eq!(
        seen(&mut table, [map, near_the_first, near_the_second, filed]),
        [[true, true, false, false], [false, false, true, true]]
    );
    // The second is not told of the map, and so is sent where its child is in the world.
    let far_off = |table: &Table| {
        table.guests[1].sim.world().world_transform(near_the_second).unwrap().translation
    };
    assert!(far_off(&table).distance(at(1000.0, 0.0).translation) < 1.0);
    table.edit().get_mut::<Transform>(map).unwrap().translation.x = 30.0;
    table.run(0.5);
    assert!(far_off(&table).distance(at(1030.0, 0.0).translation) < 1.0);
    Ok(())
}

#[test]
fn a_rule_that_hides_an_entity_hides_its_descendants_but_from_their_owners() -> Result {
    let mut table = field()?;
    let world = table.edit();
    let truck = world.spawn((at(50.0, 0.0), Cloaked))?;
    let load = world.spawn((at(1.0, 0.0), child_of(truck)))?;
    let label = world.spawn((Purse(0), child_of(load)))?;
    let stowaway = world.spawn((at(2.0, 0.0), child_of(truck), Owner(Seat(1))))?;
    let cart = world.spawn(at(10.0, 0.0))?;
    let contraband = world.spawn((Cloaked, child_of(cart)))?;
    assert_eq!(
        seen(&mut table, [truck, load, label, stowaway, cart, contraband]),
        [[false, false, false, false, true, false], [false, false, false, true, true, false]]
    );
    // With no parent to be placed by, it comes with its place in the world.
    assert_eq!(table.guests[1].sim.world().get(stowaway), Some(&at(52.0, 0.0)));
    Ok(())
}

#[test]
fn an_owned_child_sees_from_its_place_in_the_world() -> Result {
    let mut table = field()?;
    let world = table.edit();
    let [ship, bus] = [3000.0, 5000.0].map(|x| world.spawn(at(x, 0.0)).unwrap());
    world.spawn((at(1.0, 0.0), child_of(ship), Owner(Seat(1))))?;
    world.spawn((child_of(bus), Owner(Seat(1))))?;
    let stones = [20.0, 3020.0, 5020.0].map(|x| world.spawn(at(x, 0.0)).unwrap());
    assert_eq!(seen(&mut table, stones), [[true, false, false], [false, true, true]]);
    Ok(())
}

#[test]
fn under_a_budget_no_child_is_there_without_its_parent() -> Result {
    let rules = open_rules().visible_within(100.0).importance(|world, _, entity| {
        if world.objects::<ChildOf>(entity).next().is_some() { 100.0 } else { 1.0 }
    });
    let mut table = Table::new(hosting(Mode::State).bandwidth(4000), start(rules, 0));
    table.seat(table.joining());
    let mut turrets = Vec::new();
    for nth in 0..100 {
        let tank = table.edit().spawn(at(50.0, f64::from(nth) / 3.0))?;
        turrets.push(table.edit().spawn((at(0.0, 1.0), child_of(tank)))?);
    }
    let eye = walker(table.world(), Seat(0)).unwrap();
    for (x, count) in [(0.0, 201), (900.0, 1)] {
        table.edit().insert(eye, at(x, 0.0))?;
        for _ in 0..300 {
            table.frame();
            let world = table.guests[0].sim.world();
            let mut there = turrets.iter().filter(|turret| world.contains(**turret));
            assert!(there.all(|turret| world.objects::<ChildOf>(*turret).next().is_some()));
        }
        assert_eq!(table.guests[0].sim.world().entity_count(), count);
    }
    Ok(())
}

#[test]
fn under_a_budget_no_child_is_left_where_it_was_within_a_parent_that_has_gone() -> Result {
    let mut table = Table::new(hosting(Mode::State).bandwidth(4000), start(open_rules(), 0));
    table.seat(table.joining());
    let mut loads = Vec::new();
    for _ in 0..100 {
        // Places that are all alike would fit the budget.
        let y = table.edit().random().float();
        let truck = table.edit().spawn(at(50.0, y))?;
        loads.push((truck, table.edit().spawn((at(1.0, 0.0), child_of(truck)))?, y));
    }
    table.run(6.0);
    for (truck, load, y) in &loads {
        table.edit().unrelate::<ChildOf>(*load, *truck)?;
        table.edit().insert(*load, at(51.0, *y))?;
        table.edit().despawn(*truck)?;
    }
    for _ in 0..120 {
        table.frame();
        let world = table.guests[0].sim.world();
        assert!(
            loads.iter().all(|(_, load, y)| world.world_transform(*load) == Some(at(51.0, *y)))
        );
    }
    Ok(())
}

#[test]
fn a_child_in_sight_gives_away_no_parent_that_is_out_of_it() -> Result {
    let mut table = field()?;
    let world = table.edit();
    let carrier = world.spawn(at(150.0, 0.0))?;
    let drone = world.spawn((at(-90.0, 0.0), child_of(carrier)))?;
    let cloaked = world.spawn((at(10.0, 0.0), Cloaked))?;
    let passenger = world.spawn((at(10.0, 0.0), Pair::new(Inside, cloaked)))?;
    assert_eq!(seen(&mut table, [carrier, drone, passenger])[0], [false, true, false]);
    assert_eq!(table.guests[0].sim.world().get(drone), Some(&at(60.0, 0.0)));
    Ok(())
}

#[test]
fn a_trail_of_transforms_has_a_childs_places_in_the_world() -> Result {
    let mut sim = start(open_rules().compensate_lag::<Transform>(1.0), 0);
    let sheep = sim.spawn((Sheep("".into()), at(10.0, 0.0)))?;
    let head = sim.spawn((at(0.0, 1.0), child_of(sheep), Trail::<Transform>::default()))?;
    sim.run_ticks(3)?;
    let world = sim.world();
    let moment = world.resource::<Lags>()?.seen_by(Seat(0), world.tick());
    assert_eq!(world.require::<Trail<Transform>>(head)?.at(moment), Some(at(11.0, 1.0)));
    Ok(())
}
