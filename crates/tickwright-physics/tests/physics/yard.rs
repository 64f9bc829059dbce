//! A scene with a bit of everything, and orders that disturb it.

use crate::*;

#[derive(State, Clone)]
pub enum Order {
    Kick(Entity, Vec3),
    Move(Entity, DVec3),
    Despawn(Entity),
    Freeze(Entity),
    Drop(DVec3),
}

impl Order {
    pub fn random(random: &mut Random) -> Result<Self> {
        let entity = Entity::from_number(random.whole(1..=30)?);
        let above = DVec3::new(random.range(-2.0..2.0)?, 4.0, random.range(-2.0..2.0)?);
        Ok(match random.whole(0..=5)? {
            0 => Self::Move(entity, above),
            1 => Self::Despawn(entity),
            2 => Self::Freeze(entity),
            3 => Self::Drop(above),
            _ => Self::Kick(entity, above.as_vec3() * 1000.0),
        })
    }

    fn obey(self, world: &mut World) -> Result {
        match self {
            Self::Kick(entity, impulse) if world.contains(entity) => {
                let mut forces = Forces::default();
                forces.impulse = impulse;
                world.insert(entity, forces)
            }
            Self::Move(entity, to) if world.contains(entity) => {
                world.insert(entity, Transform::at(to))
            }
            Self::Freeze(entity) if world.contains(entity) => world.insert(entity, Body::fixed()),
            Self::Despawn(entity) => world.despawn(entity).map(drop),
            Self::Drop(at) => {
                world.spawn((Transform::at(at), Body::dynamic(), octahedron(0.6))).map(drop)
            }
            _ => Ok(()),
        }
    }
}

/// The sum of the speeds of all impacts, which brings the events into the hash.
#[derive(State, Clone)]
pub struct Din(pub f32);

fn obey(orders: Commands<Order>, mut deferred: Deferred) {
    for (_, order) in orders.iter() {
        let order = Order::clone(&order);
        deferred.run(|world| order.obey(world));
    }
}

fn listen(world: &mut World, contact: &Event<ContactBegan>) -> Result {
    world.resource_mut::<Din>().map(|din| din.0 += contact.speed)
}

pub fn rules_with(physics: Physics) -> Rules {
    Rules::new().plugin(physics).resource(Din(0.0)).system(obey).idle(|_| Idle::Always).on(listen)
}

pub fn rules() -> Rules {
    rules_with(Physics::new())
}

/// A wall that a ball hits at about tick 35, a chain, a sensor, and a character who walks into it all.
pub fn fill(world: &mut World) -> Result {
    world.spawn((Transform::IDENTITY, square(200.0)))?;
    for row in 0..4 {
        for column in -2..=2 {
            let cube = cube(0.0, 0.5 + f64::from(row), 1.05 * f64::from(column));
            world.spawn((cube, Contacts::default()))?;
        }
    }
    let throw = Velocity::linear(Vec3::new(15.0, 3.0, 0.3));
    world.spawn((at(-10.0, 2.0, 0.0), Body::dynamic().ccd(), throw, Collider::ball(0.9)))?;

    let hinge = Joint::hinge(Vec3::Z).anchors(Vec3::NEG_X, DVec3::new(3.0, 4.0, 0.0));
    let arm = world.spawn((cube(4.0, 4.0, 0.0), hinge))?;
    world.spawn((at(0.0, 0.7, 0.0), Collider::cylinder(0.2, 0.5), Pair::new(ChildOf, arm)))?;
    world
        .spawn((cube(4.0, 4.0, 1.5), Joint::ball().to(arm).anchors(Vec3::NEG_Z, DVec3::Z * 0.5)))?;

    world.spawn((at(2.0, 1.0, 0.0), Collider::ball(2.0), Sensor::default()))?;
    let mut walker = Character::default();
    walker.wanted = Vec3::new(-3.0, -1.0, 0.0);
    world.spawn((at(4.0, 0.92, -2.0), walker, Collider::capsule(0.4, 1.8))).map(drop)
}

pub fn start() -> Result<Simulation> {
    setup(rules()).fill(fill).build("yard")
}

/// Runs both, and compares them after every tick.
#[track_caller]
pub fn assert_stay_equal(one: &mut Simulation, other: &mut Simulation, ticks: u64) {
    for _ in 0..ticks {
        one.run_ticks(1).unwrap();
        other.run_ticks(1).unwrap();
        assert_eq!(one.hash(), other.hash(), "at tick {}", one.tick());
    }
}
