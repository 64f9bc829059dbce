//! Reading and writing through queries. The model compares what they yield.

use crate::*;

#[test]
fn several_entities_are_written_at_once_if_they_are_distinct_and_match() {
    let mut sim = start(rules());
    let all: Vec<_> = (0..1500).map(|n| sim.spawn(Health(n)).unwrap()).collect();
    sim.world_mut().insert(all[7], Frozen).unwrap();
    let mut query = sim.world_mut().query_mut::<&mut Health, Not<Frozen>>().unwrap();
    let [far, near] = query.get_many_mut([all[1400], all[3]]).unwrap();
    std::mem::swap(far, near);
    assert_eq!([3, 1400].map(|n| query.get(all[n]).unwrap().0), [1400, 3]);
    assert_eq!(refusal(query.get_many_mut([all[1], all[1]])).kind(), ErrorKind::Argument);
    assert_eq!(refusal(query.get_many_mut([all[1], all[7]])).entity(), Some(all[7]));
}

#[test]
fn a_reader_beside_a_writer_sees_the_values_from_when_the_system_began() {
    fn shift(mut writer: Query<&mut Health>, reader: Query<&Health>) {
        let mut before = reader.iter().map(|(_, health)| health.0);
        let mut carried = 0;
        writer.each(|_, own| own.0 = std::mem::replace(&mut carried, before.next().unwrap()));
    }
    let healths = |sim: &Simulation| -> Vec<u32> {
        sim.world().query::<&Health, ()>().unwrap().iter().map(|(_, health)| health.0).collect()
    };
    let mut sim = start(rules().system(shift));
    let [_, second, ..] = spawn_all(&mut sim, [1, 2, 3, 4].map(Health));
    sim.run_ticks(3).unwrap();
    assert_eq!(healths(&sim), [0, 0, 0, 1]);
    sim.rewind_to(1).unwrap();
    sim.world_mut().despawn(second).unwrap();
    sim.run_ticks(1).unwrap();
    assert_eq!(healths(&sim), [0, 0, 2]);
}

#[test]
fn two_writers_of_one_component_are_refused() {
    let rules = rules().system(|_: Query<&mut Health>, _: Query<&mut Health, Frozen>| {});
    assert_eq!(refusal(setup(rules).build("test")).kind(), ErrorKind::Rules);
    let mut sim = start(crate::rules());
    assert!(sim.world_mut().query_mut::<(&mut Health, &mut Health), ()>().is_err());
}

#[test]
fn an_optional_tuple_is_given_only_when_all_of_it_is_there() {
    let mut sim = start(rules());
    spawn_all(
        &mut sim,
        [(Some(Health(1)), None), (Some(Health(2)), Some(Frozen)), (None, Some(Frozen))],
    );
    let mut found = Vec::new();
    let mut query = sim.world_mut().query_mut::<Option<(&mut Health, &Frozen)>, ()>().unwrap();
    query.each(|_, both| found.push(both.map(|(health, _)| health.0)));
    assert_eq!(found, [None, Some(2), None]);
}

#[test]
fn a_failing_visit_stops_and_names_its_entity() {
    let mut sim = start(rules());
    let [_, second, third] = spawn_all(&mut sim, [1, 0, 1].map(Health));
    let outcome = sim.world_mut().query_mut::<&mut Health, ()>().unwrap().try_each(|_, health| {
        health.0 = health.0.checked_sub(1).ok_or("it has none to lose")?;
        Ok(())
    });
    assert_eq!(refusal(outcome).entity(), Some(second));
    assert_eq!(sim.world().get(third), Some(&Health(1)));
}
