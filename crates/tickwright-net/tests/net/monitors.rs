//! Monitors on a client in state sync report what happened in the game, and not what came into view.

use std::collections::BTreeSet;

use crate::table::*;

fn watching(rules: Rules) -> Rules {
    rules
        .query::<(), In<Transform>>()
        .query::<(), Out<Transform>>()
        .query::<(), In<Pair<Follows>>>()
        .query::<(), Out<Pair<Follows>>>()
        .query::<(), In<Purse>>()
        .query::<(), Out<Purse>>()
}

fn passing<F: Filter>(world: &World) -> impl Iterator<Item = Entity> {
    let entities = world.query::<(), F>().unwrap();
    entities.iter().map(|(entity, ())| entity).collect::<Vec<_>>().into_iter()
}

/// What `In<F>` and `Out<F>` report after any frame of the next two seconds.
fn reports<F: Filter>(table: &mut Table) -> [Vec<Entity>; 2] {
    let (mut began, mut stopped) = (BTreeSet::new(), BTreeSet::new());
    for _ in 0..120 {
        table.frame();
        let world = table.guests[0].sim.world();
        began.extend(passing::<In<F>>(world));
        stopped.extend(passing::<Out<F>>(world));
    }
    [began, stopped].map(Vec::from_iter)
}

const NOTHING: [Vec<Entity>; 2] = [Vec::new(), Vec::new()];

#[test]
fn spawns_and_despawns_are_reported_and_coming_into_view_and_leaving_it_are_not() -> Result {
    for has_feed in [false, true] {
        let mut table = Table::new(hosting(Mode::State), start(watching(rules()), 0));
        table.network.set_conditions(Conditions::new().delay(0.05).loss(0.2));
        table.seat(table.joining());
        if has_feed {
            table.guests[0].client.assign(Seat(0), |_: &mut Controls<'_>| Ok(()))?;
        }
        let unit = table.edit().spawn(at(5.0, 0.0))?;
        assert_eq!(reports::<Transform>(&mut table), [vec![unit], vec![]]);
        for (x, is_there) in [(500.0, false), (5.0, true)] {
            table.edit().insert(unit, at(x, 0.0))?;
            assert_eq!(reports::<Transform>(&mut table), NOTHING);
            assert_eq!(table.guests[0].sim.world().contains(unit), is_there);
        }
        table.edit().despawn(unit)?;
        assert_eq!(reports::<Transform>(&mut table), [vec![], vec![unit]]);
    }
    Ok(())
}

#[test]
fn what_was_there_before_a_client_joined_is_not_reported() -> Result {
    let mut table = Table::new(hosting(Mode::State), start(watching(open_rules()), 0));
    let stone = table.edit().spawn(at(5.0, 0.0))?;
    table.run(1.0);
    table.invite(table.joining().seats(0));
    assert_eq!(reports::<Transform>(&mut table), NOTHING);
    assert!(table.guests[0].sim.world().contains(stone));
    Ok(())
}

#[test]
fn a_pair_is_not_reported_because_its_object_left_view_or_came_back() -> Result {
    let mut table = Table::new(hosting(Mode::State), start(watching(rules()), 0));
    table.seat(table.joining());
    let [lamb, ewe] = [5.0, 6.0].map(|x| table.edit().spawn(at(x, 0.0)).unwrap());
    table.run(1.0);
    table.edit().relate(lamb, Follows(1), ewe)?;
    assert_eq!(reports::<Pair<Follows>>(&mut table), [vec![lamb], vec![]]);
    for (x, pairs) in [(500.0, 0), (6.0, 1)] {
        table.edit().insert(ewe, at(x, 0.0))?;
        assert_eq!(reports::<Pair<Follows>>(&mut table), NOTHING);
        assert_eq!(table.guests[0].sim.world().objects::<Follows>(lamb).count(), pairs);
    }
    table.edit().despawn(ewe)?;
    assert_eq!(reports::<Pair<Follows>>(&mut table), [vec![], vec![lamb]]);
    Ok(())
}

#[test]
fn a_component_for_owners_is_not_reported_because_its_entity_changed_hands() -> Result {
    let rules = watching(open_rules().owner_only::<Purse>());
    let mut table = Table::new(hosting(Mode::State), start(rules, 0));
    let chest = table.edit().spawn((Purse(9), Owner(Seat(1))))?;
    table.seat(table.joining());
    for (seat, purse) in [(0, Some(&Purse(9))), (1, None)] {
        table.edit().insert(chest, Owner(Seat(seat)))?;
        assert_eq!(reports::<Purse>(&mut table), NOTHING);
        assert_eq!(table.guests[0].sim.world().get(chest), purse);
    }
    Ok(())
}

#[test]
fn a_predicted_spawn_is_reported_once_and_so_is_its_end() -> Result {
    let mut table = Table::new(hosting(Mode::State), start(watching(rules()), 0));
    table.network.set_conditions(Conditions::new().delay(0.1));
    table.seat(table.joining());
    let mut stick = Stick::default();
    stick.buttons.press(FIRE);
    table.guests[0].sim.set_input(Seat(0), stick)?;
    let [began, stopped] = reports::<Transform>(&mut table);
    let provisional =
        |entities: Vec<Entity>| Vec::from_iter(entities.iter().map(|own| own.is_provisional()));
    assert_eq!([began, stopped].map(provisional), [[true], [false]]);
    Ok(())
}

#[test]
fn a_prediction_does_not_blow_up_what_left_view() -> Result {
    fn collect_bounties(dead: Query<(), Out<Grass>>, mut purses: Query<&mut Purse>) {
        purses.each(|_, purse| purse.0 += dead.count() as u64);
    }
    let mut table = Table::new(hosting(Mode::State), start(rules().system(collect_bounties), 0));
    table.network.set_conditions(Conditions::new().delay(0.1));
    let unit = table.edit().spawn((Grass(0), at(5.0, 0.0)))?;
    table.seat(table.joining());
    let own = walker(table.world(), Seat(0)).unwrap();
    table.edit().insert(unit, at(500.0, 0.0))?;
    for _ in 0..60 {
        table.frame();
        assert_eq!(table.guests[0].sim.world().get(own), Some(&Purse(7)));
    }
    Ok(())
}

#[test]
fn a_client_lists_what_came_into_view_and_what_left_it() -> Result {
    let mut table = Table::new(hosting(Mode::State), start(rules(), 0));
    table.seat(table.joining());
    let crossings = |table: &mut Table| {
        let (mut entered, mut left) = (Vec::new(), Vec::new());
        for _ in 0..30 {
            table.frame();
            entered.extend_from_slice(table.guests[0].client.entered_view());
            left.extend_from_slice(table.guests[0].client.left_view());
        }
        [entered, left]
    };
    let unit = table.edit().spawn(at(5.0, 0.0))?;
    assert_eq!(crossings(&mut table), NOTHING);
    table.edit().insert(unit, at(500.0, 0.0))?;
    assert_eq!(crossings(&mut table), [vec![], vec![unit]]);
    table.edit().insert(unit, at(5.0, 0.0))?;
    assert_eq!(crossings(&mut table), [vec![unit], vec![]]);
    table.edit().despawn(unit)?;
    assert_eq!(crossings(&mut table), NOTHING);
    Ok(())
}
