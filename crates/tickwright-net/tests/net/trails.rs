//! Everywhere that the yard's sheep have been, so that no client can show one anywhere else.

use tickwright_core::math::DVec3;

use crate::table::*;

/// By the entity's number. A sheep's places are 25 times the precision apart.
#[derive(Default)]
pub struct Trails(Vec<Vec<DVec3>>);

impl Trails {
    /// Notes where the server has each sheep, and sees that every guest has each where it has been.
    pub fn check(&mut self, table: &Table) {
        for_each_sheep(table.world(), |number, place| {
            self.0.resize(self.0.len().max(number + 1), Vec::new());
            if self.0[number].last() != Some(&place) {
                self.0[number].push(place);
            }
        });
        for guest in &table.guests {
            for_each_sheep(guest.sim.world(), |number, shown| {
                let is_near = |place: &DVec3| place.abs_diff_eq(shown, PRECISION);
                assert!(self.0[number].iter().rev().any(is_near), "sheep {number} is at {shown}");
            });
        }
    }
}

fn for_each_sheep(world: &World, mut visit: impl FnMut(usize, DVec3)) {
    let mut flock = world.query::<(&Sheep, &Transform), ()>().unwrap();
    flock.each(|sheep, (_, place)| visit(sheep.number() as usize, place.translation));
}
