//! Input sync: heaps of awake bodies, of which one is near the player.

use tickwright::net::Mode;
use tickwright::physics::{Body, Collider, Physics, Velocity};

use super::*;
use crate::ours::{NAME, setup};
use crate::workload::{heap, heaps};

/// The player's, and that of a bot on the server, whose next input the client never guesses.
const SEATS: [Seat; 2] = [Seat(0), Seat(1)];

/// Each seat nudges a cube of the first heap.
fn nudge(_: Entity, (owner, velocity): (&Owner, &mut Velocity), sticks: Inputs<Stick>) {
    if let Some(stick) = sticks.get(owner.0) {
        velocity.linear += stick.0 * 0.01;
    }
}

fn fill(world: &mut World) -> Result {
    let at = |place: [f32; 3]| Transform::at(Vec3::from(place).into());
    let spin = Velocity { angular: Vec3::Y * heap::TABLE_SPIN, ..Velocity::ZERO };
    for table in 0..heaps::HEAPS {
        let top = Collider::cuboid(heaps::TABLE_SIZE.into());
        world.spawn((at(heaps::table(table)), Body::kinematic(), spin, top))?;
    }
    for index in 0..heap::CUBES {
        let owner = SEATS.get(index).copied().map(Owner);
        let cube = Collider::cuboid(Vec3::ONE);
        world.spawn((at(heaps::position(index)), Body::dynamic(), Velocity::ZERO, cube, owner))?;
    }
    Ok(())
}

pub fn predict_region() -> Box<dyn Contender> {
    let rules = Rules::new().plugin(Physics::new()).each(nudge).owned_by(|owner: &Owner| owner.0);
    let rules = rules.predict_within(f64::from(heaps::APART) / 2.0);
    let sim = setup(rules.clone()).fill(fill).build("bench").expect("the rules are valid");
    let hosting = Hosting::new().mode(Mode::Inputs).bots(|_| vec![(SEATS[1], circling)]);
    Box::new(Frames::start(NAME, hosting, sim, || Joining::new(rules.clone())))
}
