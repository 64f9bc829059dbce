//! What a client draws as an entity changes its parent.

use crate::table::*;

/// How far from a place an entity strays, as it is drawn within its parent over the next second.
fn stray(table: &mut Table, entity: Entity, x: f64) -> f64 {
    let mut most = 0.0;
    for _ in 0..60 {
        table.frame();
        let sim = &table.guests[0].sim;
        let own = sim.blended::<Transform>(entity).unwrap();
        assert!(
            sim.blender::<Transform>()
                .blended(entity)
                .unwrap()
                .translation
                .abs_diff_eq(own.translation, 1e-9)
        );
        let parent = sim.world().objects::<ChildOf>(entity).next();
        let above = parent.and_then(|(parent, _)| sim.blended::<Transform>(parent));
        most = math::max(most, ((above.unwrap_or_default() * own).translation.x - x).abs());
    }
    most
}

#[test]
fn what_is_loaded_and_put_down_stays_where_it_is_whether_or_not_it_is_predicted() -> Result {
    for (mode, is_predicted) in [(Mode::State, false), (Mode::State, true), (Mode::Inputs, true)] {
        let mut table =
            Table::new(hosting(mode).send_every(3), start(open_rules().predict_owned(), 0));
        table.network.set_conditions(Conditions::new().delay(0.1));
        let truck = table.edit().spawn(at(100.0, 0.0))?;
        let load = table.edit().spawn(at(101.0, 0.0))?;
        if is_predicted {
            table.edit().insert(load, Owner(Seat(0)))?;
        }
        table.seat(table.joining());

        table.edit().relate(load, ChildOf, truck)?;
        table.edit().insert(load, at(1.0, 0.0))?;
        let boarding = stray(&mut table, load, 101.0);
        assert_eq!(table.guests[0].sim.world().get(load), Some(&at(1.0, 0.0)));
        table.edit().unrelate::<ChildOf>(load, truck)?;
        table.edit().insert(load, at(101.0, 0.0))?;
        let leaving = stray(&mut table, load, 101.0);
        assert!(
            boarding < 1e-6 && leaving < 1e-6,
            "{mode:?}, {is_predicted}: {boarding}, {leaving}"
        );
    }
    Ok(())
}

#[test]
fn a_prediction_that_boards_before_the_server_does_stays_where_it_is() -> Result {
    /// Has whatever is a seat's and has a purse board the entity with a plan.
    #[derive(State, Clone)]
    struct Hop;
    fn hop(
        hops: Commands<Hop>,
        mut loads: Query<(&Purse, &Owner, &mut Transform)>,
        trucks: Query<&Plan>,
        mut deferred: Deferred,
    ) {
        for _ in hops.iter() {
            loads.each(|load, (_, _, place)| {
                let Some((truck, _)) = trucks.iter().next() else { return };
                *place = at(place.translation.x - 100.0, 0.0);
                deferred.relate(load, ChildOf, truck);
            });
        }
    }
    for mode in [Mode::State, Mode::Inputs] {
        let mut table =
            Table::new(hosting(mode), start(open_rules().system(hop).predict_owned(), 0));
        table.network.set_conditions(Conditions::new().delay(0.1));
        table.seat(table.joining());
        let owned: Vec<_> =
            table.world().query::<&Owner, ()>()?.iter().map(|(own, _)| own).collect();
        owned.into_iter().try_for_each(|own| table.edit().despawn(own).map(drop))?;
        table.edit().spawn((at(100.0, 0.0), Plan(0)))?;
        let load = table.edit().spawn((at(101.0, 0.0), Purse(0), Owner(Seat(0))))?;
        table.run(1.0);
        let mut unsent = Some(Hop);
        table.guests[0].client.assign(Seat(0), move |controls: &mut Controls<'_>| {
            unsent.take().map_or(Ok(()), |hop| controls.send(hop))
        })?;
        let most = stray(&mut table, load, 101.0);
        assert_eq!(table.world().get(load), Some(&at(1.0, 0.0)));
        assert!(most < 1e-6, "{mode:?}: {most}");
    }
    Ok(())
}
