//! Events that name an entity which is gone.

use crate::table::*;

/// An event that says nothing but whom it names.
#[derive(State, Clone, Debug, PartialEq)]
struct Blame(String, Option<Entity>);
/// A command: a shot from this far away is fired, hits, and is spent, all in one tick.
#[derive(State, Clone)]
struct Snipe(f64);

fn snipe(world: &mut World, shot: &Event<Snipe>) -> Result {
    let bolt = world.spawn(at(shot.0, 0.0))?;
    let victim = walker(world, Seat(0)).unwrap();
    world.emit(Event::new(Blame(format!("{}", shot.0), None)).by(bolt).to(victim))?;
    world.despawn(bolt).map(drop)
}

fn watched(send_every: u32) -> (Table, Entity, Log<Blame>) {
    let rules = rules()
        .event::<Blame>()
        .on(snipe)
        .visible_if(|world, _, entity| world.get::<Plan>(entity).is_none());
    let mut table = Table::new(hosting(Mode::State).send_every(send_every), start(rules, 0));
    table.seat(table.joining());
    let own = walker(table.world(), Seat(0)).unwrap();
    let heard = listen(&table.guests[0].sim);
    (table, own, heard)
}

fn names(heard: &Log<Blame>) -> Vec<String> {
    taken(heard).into_iter().map(|blame| blame.0).collect()
}

#[test]
fn an_event_is_as_hidden_as_the_entity_that_it_names_last_was() -> Result {
    for (send_every, seconds_dead) in [(1, 0.0), (3, 0.0), (1, 2.0)] {
        let (mut table, own, heard) = watched(send_every);
        let world = table.edit();
        let near = world.spawn(at(5.0, 0.0))?;
        let far = world.spawn(at(500.0, 0.0))?;
        let cloaked = world.spawn((at(5.0, 0.0), Plan(0)))?;
        let fled = world.spawn(at(5.0, 0.0))?;
        let turret = world.spawn((at(0.0, 1.0), Pair::new(ChildOf, far)))?;
        table.run(1.0);
        table.edit().insert(fled, at(500.0, 0.0))?;
        for entity in [near, far, cloaked, fled] {
            table.edit().despawn(entity)?;
        }
        table.run(seconds_dead);
        let cast = [near, far, cloaked, fled, turret];
        for (name, entity) in ["near", "far", "cloaked", "fled", "turret"].into_iter().zip(cast) {
            let blame = |named| Event::new(Blame(name.into(), named));
            table.edit().emit(blame(None).by(entity).to(own))?;
            table.edit().emit(blame(None).by(own).to(entity))?;
            table.edit().emit(blame(Some(entity)).by(own))?;
            table.edit().emit(blame(None).by(entity))?;
        }
        table.run(1.0);
        assert_eq!(names(&heard), ["near"; 4], "every {send_every}, dead for {seconds_dead} s");
    }
    Ok(())
}

#[test]
fn what_lives_for_less_than_a_tick_is_hidden_by_where_it_was() -> Result {
    let (mut table, _, heard) = watched(1);
    for distance in [10.0, 500.0] {
        table.edit().emit(Snipe(distance))?;
    }
    table.run(1.0);
    assert_eq!(names(&heard), ["10"]);
    Ok(())
}
