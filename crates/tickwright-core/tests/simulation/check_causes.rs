//! Check mode names the true kind of cause, whichever trial happens to show a fault first.

#![expect(clippy::disallowed_types, reason = "an unordered map is the fault")]

use std::collections::HashMap;

use crate::fixture::*;

fn first_key(keys: u64) -> u64 {
    let map: HashMap<u64, ()> = (0..keys).map(|key| (key, ())).collect();
    map.into_keys().next().unwrap()
}

fn cause(rules: Rules) -> (Trial, String) {
    let mut checker = Checker::new(&mut build(rules)).unwrap();
    let finding = checker.run_ticks(&mut Local::new(), 200).unwrap().expect("there is a fault");
    (finding.trial, finding.system)
}

#[test]
fn the_first_key_of_a_hash_map_is_never_put_down_to_a_save_or_to_threads() {
    fn pick(mut count: ResMut<Count>) {
        count.0 = first_key(2);
    }
    // This one mostly gives the usual result, as a tie that seldom matters does.
    fn seldom(mut count: ResMut<Count>) {
        count.0 = u64::from(first_key(6) == 0);
    }
    for _ in 0..100 {
        assert_eq!(cause(rules().system(pick)), (Trial::Rewind, "pick".into()));
        assert_eq!(cause(rules().system(seldom)), (Trial::Rewind, "seldom".into()));
    }
}

#[test]
fn nor_is_it_beside_a_parallel_query() {
    fn pick(mut all: Query<&mut Count>, mut count: ResMut<Count>) {
        all.par_each(|_, own| own.0 += 1);
        count.0 = first_key(2);
    }
    for _ in 0..100 {
        assert_eq!(cause(rules().system(pick)), (Trial::Rewind, "pick".into()));
    }
}

#[test]
fn nor_is_one_that_a_memo_keeps() {
    struct Chosen(u64);
    impl Default for Chosen {
        fn default() -> Self {
            Self(first_key(3))
        }
    }
    fn pick(world: &mut World) -> Result {
        let chosen = world.memo::<Chosen>().lock().unwrap().0;
        world.resource_mut::<Count>()?.0 = chosen;
        Ok(())
    }
    for _ in 0..100 {
        assert_eq!(cause(rules().system(pick)), (Trial::Rewind, "pick".into()));
    }
}

#[test]
fn a_memo_that_remembers_a_tick_is_not_put_down_to_a_save() {
    fn age(world: &mut World) -> Result {
        let now = world.tick().number();
        let first = *world.memo::<Option<u64>>().lock().unwrap().get_or_insert(now);
        world.resource_mut::<Count>()?.0 = now - first;
        Ok(())
    }
    assert_eq!(cause(rules().system(age)), (Trial::Derived, "age".into()));
}
