//! Following a world from outside.

use crate::*;

#[test]
fn a_cursor_yields_the_net_difference_across_more_ticks_than_history_keeps() {
    let mut sim = start(rules().resource(Likes(0)));
    let mut cursor = Cursor::new().follow::<Health>().follow::<Res<Likes>>();
    let [dies, returns, changes] = spawn_all(&mut sim, [Health(1); 3]);
    let origin = sim.world().origin(dies).unwrap();
    assert_eq!(cursor.read(sim.world()).spawned(), [dies, returns, changes]);

    let brief = sim.spawn(Health(1)).unwrap();
    for health in [2, 1] {
        sim.world_mut().insert(returns, Health(health)).unwrap();
        sim.world_mut().insert(changes, Health(health + 5)).unwrap();
        sim.run_ticks(20).unwrap();
    }
    sim.world_mut().despawn(brief).unwrap();
    sim.world_mut().despawn(dies).unwrap();
    let mut copy = reload(&mut sim);
    let found = cursor.read(copy.world());
    assert_eq!((found.spawned(), found.despawned()), (&[][..], &[(dies, origin)][..]));
    assert!(found.changed::<Health>().eq([dies, changes]));
    assert_eq!(found.changed::<Res<Likes>>().len(), 0);

    copy.world_mut().insert_resource(Likes(1)).unwrap();
    let found = cursor.read(copy.world());
    assert_eq!((found.changed::<Health>().len(), found.changed::<Res<Likes>>().len()), (0, 1));
}

#[test]
fn a_cursor_says_when_a_number_means_another_entity() {
    let fire = |mut guns: Query<(), Frozen>, mut deferred: Deferred| {
        guns.each(|gun, ()| _ = deferred.by(gun).spawn(()));
    };
    let (mut sim, mut cursor) = (start(rules().system(fire)), Cursor::new());
    let [first, second] = spawn_all(&mut sim, [(); 2]);
    sim.run_ticks(1).unwrap();
    let shot = Entity::from_number(2);
    for (gun, replaced) in [(first, None), (first, None), (second, Some(shot))] {
        sim.rewind_to(1).unwrap();
        sim.world_mut().insert(gun, Frozen).unwrap();
        sim.run_ticks(1).unwrap();
        assert_eq!(cursor.read(sim.world()).replaced(), replaced.as_slice());
    }
}

#[test]
fn the_same_number_in_another_level_is_another_entity() {
    let fill = |world: &mut World| world.spawn(Health(1)).map(drop);
    let [first, second] =
        ["first", "second"].map(|name| setup(rules()).fill(fill).build(name).unwrap());
    let mut cursor = Cursor::new();
    cursor.read(first.world());
    assert_eq!(cursor.read(second.world()).replaced(), [Entity::from_number(0)]);
}

#[test]
fn following_their_places_misses_no_move_of_a_member_and_leaves_out_the_rest() -> Result {
    use tickwright_core::math::{DVec3, Transform};

    let mut sim = start(rules().component::<Transform>());
    let mut cursor = Cursor::new().follow::<Health>().follow_their_places();
    let entities = spawn_all(&mut sim, [Transform::IDENTITY; 8]);
    // What a reader knows, who reads an entity's transform whenever it has a reason to.
    let mut known = std::collections::BTreeMap::new();
    let random = &mut Random::new("places");
    for _ in 0..1500 {
        for _ in 0..random.whole(1..=3)? {
            let world = sim.world_mut();
            let (entity, other) = (*random.pick(&entities)?, *random.pick(&entities)?);
            let place = Transform::at(DVec3::X * f64::from(random.whole(0..=1)?));
            match random.whole(0..=9)? {
                0 => world.insert(entity, Health(1))?,
                1 | 2 => _ = world.remove::<Health>(entity)?,
                3 => _ = world.remove::<Transform>(entity)?,
                4 if other < entity => world.reparent(entity, ChildOf, other)?,
                _ => world.insert(entity, place)?,
            }
        }
        sim.run_ticks(1)?;
        if random.chance(0.1)? {
            sim.rewind_to(sim.oldest_tick().max(sim.tick().saturating_sub(3)))?;
        } else if random.chance(0.02)? {
            sim = reload(&mut sim);
        }

        let world = sim.world();
        let changes = cursor.read(world);
        let matters = |entity: &Entity| {
            world.get::<Health>(*entity).is_some() || world.all_children(*entity).next().is_some()
        };
        known.retain(|entity, _| matters(entity));
        for moved in changes.changed::<Transform>() {
            assert!(matters(&moved) || world.get::<Transform>(moved).is_none());
            known.remove(&moved);
        }
        for entity in entities.into_iter().filter(matters) {
            let now = world.get::<Transform>(entity).copied();
            assert_eq!(*known.entry(entity).or_insert(now), now);
        }
    }
    Ok(())
}

#[test]
fn following_writes_gives_what_was_written_or_removed_though_it_is_as_it_was() -> Result {
    let mut sim = start(rules());
    let mut cursor = Cursor::new().follow_writes::<Health>();
    let [written, removed, ..] = spawn_all(&mut sim, [Health(1); 40]);
    assert_eq!(cursor.read(sim.world()).changed::<Health>().len(), 40);
    sim.run_ticks(1)?;
    assert_eq!(cursor.read(sim.world()).changed::<Health>().len(), 0);

    sim.world_mut().insert(written, Health(1))?;
    sim.world_mut().remove::<Health>(removed)?;
    sim.run_ticks(1)?;
    assert!(cursor.read(sim.world()).changed::<Health>().eq([written, removed]));
    sim.rewind_to(1)?;
    let undone = Vec::from_iter(cursor.read(sim.world()).changed::<Health>());
    assert!(undone.contains(&written) && undone.contains(&removed));
    assert_eq!(cursor.read(reload(&mut sim).world()).changed::<Health>().len(), 40);
    Ok(())
}
