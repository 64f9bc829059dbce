//! What a state-sync client's prediction simulates, and so what it costs.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::table::*;

/// A count of the work that one machine's rules do.
#[derive(Clone, Default)]
pub struct Visits(Arc<AtomicU64>);

impl Visits {
    fn add(&self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }

    pub fn take(&self) -> u64 {
        self.0.swap(0, Ordering::Relaxed)
    }

    /// Adds a system that visits each sheep, as one that moved it would.
    pub fn count_sheep(&self, rules: Rules) -> Rules {
        let visits = self.clone();
        rules.each(move |_: Entity, _: (&Sheep, &mut Transform)| visits.add())
    }
}

/// At a round trip of 200 ms, with one guest, whose rules count their work.
fn counted(rules_with: impl Fn(&Visits) -> Rules, sheep: u32) -> (Table, Visits) {
    let mut table = Table::new(hosting(Mode::State), start(rules_with(&Visits::default()), sheep));
    table.network.set_conditions(Conditions::new().delay(0.1));
    let visits = Visits::default();
    table.seat(Joining::new(rules_with(&visits)));
    visits.take();
    (table, visits)
}

/// The yard's walkers and sheep, of which none come or go.
fn calm_rules() -> Rules {
    let graze = |_: Entity, (_, place): (&Sheep, &mut Transform)| place.translation.x += 0.5;
    let rules = Rules::new().first_phase(Open).each(graze).component::<Walker>();
    let rules = rules.component::<Plan>().component::<Purse>().grid::<Grass>().join_data::<Name>();
    rules.owned_by(|owner: &Owner| owner.0)
}

fn is_in_view(table: &Table) -> bool {
    table.guests[0].sim.world().entity_count() == table.world().entity_count()
}

#[test]
fn what_is_only_in_view_is_not_simulated() {
    let (mut table, visits) =
        counted(|visits| visits.count_sheep(calm_rules()).predict_owned(), 500);
    table.run(2.0);
    assert!(is_in_view(&table) && table.guests[0].client.stats().rollbacks > 40);
    assert_eq!(visits.take(), 0);
}

#[test]
fn a_system_that_is_never_predicted_does_not_run_on_a_client() {
    for is_marked in [false, true] {
        let (mut table, visits) = counted(
            |visits| {
                let visits = visits.clone();
                let rules = open_rules().predict_owned().system(move || visits.add());
                if is_marked { rules.never_predicted() } else { rules }
            },
            0,
        );
        table.run(1.0);
        assert_eq!(visits.take() == 0, is_marked);
    }
}

#[test]
fn what_is_near_or_touched_is_simulated_and_still_shown_as_the_server_sends_it() -> Result {
    fn touch(world: &mut World, _: Entity, seconds: f64) -> Vec<Entity> {
        assert!((0.0..1.0).contains(&seconds));
        Vec::from_iter(world.entities().filter(|own| world.get::<Plan>(*own) == Some(&Plan(1))))
    }
    let ways: [fn(Rules) -> Rules; 2] =
        [|rules| rules.predict_within(500.0), |rules| rules.touch_finder(touch)];
    for way in ways {
        let (mut table, visits) =
            counted(|visits| way(visits.count_sheep(calm_rules()).predict_owned()), 0);
        table.edit().spawn((Sheep("far".into()), Plan(0), at(0.0, 900.0)))?;
        table.run(1.0);
        assert_eq!(visits.take(), 0);

        let near = table.edit().spawn((Sheep("near".into()), Plan(1), at(0.0, 3.0)))?;
        table.run(1.0);
        assert!(visits.take() > 40);
        let x_in = |world: &World| world.get::<Transform>(near).unwrap().translation.x;
        assert!(x_in(table.guests[0].sim.world()) < x_in(table.world()));
    }
    Ok(())
}

#[test]
fn one_that_stops_being_predicted_does_not_jump_back_before_it_is_handed_back() -> Result {
    let is_marked = |world: &World, _, entity| world.get::<Purse>(entity).is_some();
    let (mut table, _) = counted(|_| calm_rules().predict_if(is_marked), 0);
    let sheep = table.edit().spawn((Sheep("".into()), Purse(0), at(-90.0, 0.0)))?;
    table.run(1.0);
    table.edit().remove::<Purse>(sheep)?;

    let x_in = |world: &World| world.get::<Transform>(sheep).unwrap().translation.x;
    table.until(|table| table.guests[0].sim.world().get::<Purse>(sheep).is_none());
    assert!(x_in(table.guests[0].sim.world()) > x_in(table.world()), "it is still ahead");
    table.run(1.0);
    assert!(x_in(table.guests[0].sim.world()) < x_in(table.world()));
    Ok(())
}
