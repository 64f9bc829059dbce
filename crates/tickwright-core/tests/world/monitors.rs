//! `In`, `Out` and `Changed`.

use crate::*;

fn watching() -> Rules {
    rules().query::<(), In<Health>>().query::<(), Out<Health>>().query::<(), Changed<Health>>()
}

fn reports(sim: &Simulation) -> [Vec<Entity>; 3] {
    [passing::<In<Health>>(sim), passing::<Out<Health>>(sim), passing::<Changed<Health>>(sim)]
}

#[test]
fn the_net_difference_of_a_tick_is_reported_for_one_tick_at_any_history_length() {
    fn stir(world: &mut World) -> Result {
        let [gains, loses, dies, changes, same, blinks, brief] =
            std::array::from_fn(|number| Entity::from_number(number as u64));
        if world.tick().number() == 1 {
            world.insert(gains, Health(1))?;
            world.remove::<Health>(loses)?;
            world.despawn(dies)?;
            world.insert(changes, Health(2))?;
            world.insert(same, Health(1))?;
            world.remove::<Health>(blinks)?;
            world.insert(blinks, Health(1))?;
            world.spawn(Health(1))?;
            world.despawn(brief)?;
        }
        Ok(())
    }
    for history in [0, 1, 8] {
        let mut sim = setup(watching().system(stir)).history(history).build("test").unwrap();
        let gains = sim.spawn(()).unwrap();
        let [loses, dies, changes, ..] = spawn_all(&mut sim, [Health(1); 5]);
        sim.run_ticks(2).unwrap();
        let expected = [vec![gains], vec![loses, dies], vec![changes]];
        assert_eq!(reports(&sim), expected);
        assert_eq!(reports(&reload(&mut sim)), expected);
        sim.run_ticks(1).unwrap();
        assert_eq!(reports(&sim), [[]; 3]);
    }
}

#[test]
fn equal_means_equal_canonical_bytes() {
    #[derive(State, Clone)]
    struct Speed(f32);
    let mut sim = start(Rules::new().query::<(), Changed<Speed>>());
    let [zero, nan] = spawn_all(&mut sim, [0.0, f32::NAN].map(Speed));
    sim.run_ticks(1).unwrap();
    sim.world_mut().insert(zero, Speed(-0.0)).unwrap();
    sim.world_mut().insert(nan, Speed(-f32::NAN)).unwrap();
    sim.run_ticks(1).unwrap();
    assert_eq!(passing::<Changed<Speed>>(&sim), [zero]);
}

#[test]
fn the_despawned_are_read_and_filtered_by_their_last_values_and_the_living_written() {
    type Fallen = (Out<Name>, Not<Frozen>);
    let mut sim = start(rules().query::<&Health, Fallen>());
    let unit = |frozen| (Name::default(), Health(1), frozen);
    let [dead, frozen, living] = spawn_all(&mut sim, [None, Some(Frozen), None].map(unit));
    sim.run_ticks(1).unwrap();
    let world = sim.world_mut();
    world.insert(dead, Health(5)).unwrap();
    world.despawn(dead).unwrap();
    world.despawn(frozen).unwrap();
    world.remove::<Name>(living).unwrap();
    sim.run_ticks(1).unwrap();
    let mut copy = reload(&mut sim);
    let mut fallen = copy.world_mut().query_mut::<&mut Health, Fallen>().unwrap();
    fallen.each(|_, health| health.0 += 1);
    assert!(fallen.iter().eq([(dead, &Health(5)), (living, &Health(2))]));
}

#[test]
fn a_filter_on_a_relation_asks_about_the_present_beside_a_monitor_of_it() {
    type Lonely = (Out<Pair<Likes>>, Not<Pair<Likes>>);
    let mut sim = start(rules().query::<Pair<&Likes>, Lonely>());
    let [gone, stays] = spawn_all(&mut sim, [(); 2]);
    let lonely = sim.spawn(Pair::new(Likes(7), gone)).unwrap();
    sim.spawn([gone, stays].map(|object| Pair::new(Likes(0), object))).unwrap();
    sim.run_ticks(1).unwrap();
    sim.world_mut().despawn(gone).unwrap();
    sim.run_ticks(1).unwrap();
    let lost = sim.world().query::<Pair<&Likes>, Lonely>().unwrap();
    assert!(lost.iter().eq([(lonely, Pair { object: gone, data: &Likes(7) })]));
}

#[test]
fn what_will_be_reported_is_in_the_hash() {
    let [a, b] = [1, 2].map(|first| {
        let mut sim = start(watching());
        let entity = sim.spawn(Health(first)).unwrap();
        sim.run_ticks(1).unwrap();
        sim.world_mut().insert(entity, Health(2)).unwrap();
        [(); 2].map(|()| sim.run_ticks(1).map(|_| sim.hash()).unwrap())
    });
    assert!(a[0] != b[0] && a[1] == b[1]);
}

#[test]
fn a_monitor_that_the_rules_lack_is_refused_with_the_line_to_add() {
    let error = refusal(start(watching()).world().query::<(), Changed<Name>>());
    assert!(error.to_string().contains(".query::<"), "{error}");
}

#[test]
fn a_changed_with_nothing_to_watch_is_refused() {
    let hopeless =
        [rules().query::<(), (Health, Changed)>(), rules().query::<Option<&Health>, Changed>()];
    for rules in hopeless {
        assert_eq!(refusal(setup(rules).build("test")).kind(), ErrorKind::Rules);
    }
}
