//! What a level's markers spawn.

use tickwright::net::Trail;
use tickwright::physics::{Body, Collider, Contacts, Forces, Sensor, Velocity};
use tickwright::prelude::*;
use tickwright::scene::Visual;

/// The collision group of what is fixed.
pub const SCENERY: u32 = 1;
/// That of what moves.
pub const MOVING: u32 = 2;
/// Below this many metres something has left the pitch.
pub const ABYSS: f64 = -10.0;
const CRATE_SIZE: f32 = 1.0;

/// One of the two.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Team {
    /// It has the even seats.
    #[default]
    Red,
    /// It has the odd ones.
    Blue,
}

impl Team {
    /// The team of a seat.
    pub fn of(seat: Seat) -> Self {
        if seat.0.is_multiple_of(2) { Self::Red } else { Self::Blue }
    }

    /// The other.
    pub fn opponent(self) -> Self {
        if self == Self::Red { Self::Blue } else { Self::Red }
    }
}

/// Something that scores.
#[derive(State, Clone, Copy, Debug, Default)]
pub struct Prize {
    /// What it is worth in a goal.
    pub points: u32,
    /// Where it began.
    pub home: DVec3,
}

impl Behaviour for Prize {
    fn hooks(hooks: &mut Hooks<Self>) {
        hooks.requires::<Transform>();
        hooks.create(|mut prize| -> Result {
            let entity = prize.entity();
            prize.home = prize.world().require::<Transform>(entity)?.translation;
            Ok(())
        });
    }
}

/// A floor, a wall or a ramp. Its marker's mesh gives it its shape and its looks.
#[derive(Class, Default)]
pub struct Solid {
    transform: Transform,
    collider: Collider,
}

/// What a ball and a crate have in common.
#[derive(Class, Default)]
struct Loose {
    transform: Transform,
    velocity: Velocity,
    forces: Forces,
    contacts: Contacts,
    trail: Trail<Transform>,
}

/// It is worth three, and comes back after a goal.
#[derive(Class)]
pub struct Ball {
    #[class(flatten)]
    loose: Loose,
    body: Body,
    collider: Collider,
    visual: Visual,
    #[class(behaviour)]
    prize: Prize,
}

impl Default for Ball {
    fn default() -> Self {
        Self {
            loose: Loose::default(),
            body: Body::dynamic().damping(0.3, 0.5),
            collider: Collider::ball(0.7).density(5.0).restitution(0.6).groups(MOVING),
            visual: Visual::new("pieces.glb#ball"),
            prize: Prize { points: 3, ..Prize::default() },
        }
    }
}

/// It is worth one, once.
#[derive(Class)]
pub struct Crate {
    #[class(flatten)]
    loose: Loose,
    body: Body,
    collider: Collider,
    visual: Visual,
    #[class(behaviour)]
    prize: Prize,
}

impl Default for Crate {
    fn default() -> Self {
        Self {
            loose: Loose::default(),
            body: Body::dynamic(),
            collider: Collider::cuboid(Vec3::splat(CRATE_SIZE))
                .density(10.0)
                .friction(0.2)
                .groups(MOVING),
            visual: Visual::new("pieces.glb#crate"),
            prize: Prize { points: 1, ..Prize::default() },
        }
    }
}

/// How many rows of crates a [`Stack`] has, up to 16.
#[derive(State, Clone, Copy, Default)]
pub struct Rows(u8);

impl Behaviour for Rows {
    fn hooks(hooks: &mut Hooks<Self>) {
        hooks.requires::<Transform>();
        hooks.create(|mut stack| -> Result {
            let (Rows(rows @ ..=16), entity) = (*stack, stack.entity()) else {
                return Err("a stack has at most 16 rows".into());
            };
            let foot = *stack.world().require::<Transform>(entity)?;
            for (row, nth) in (0..rows).flat_map(|row| (row..rows).map(move |nth| (row, nth))) {
                let along = f64::from(nth) - f64::from(row + rows - 1) / 2.0;
                let place =
                    DVec3::new(0.0, f64::from(row) + 0.5, along * 1.05) * f64::from(CRATE_SIZE);
                let mut piece = Crate::default();
                piece.loose.transform = foot * Transform::at(place);
                stack.world().spawn(piece)?;
            }
            Ok(())
        });
    }
}

/// A triangle of crates, which stands on its marker.
#[derive(Class, Default)]
pub struct Stack {
    transform: Transform,
    #[class(behaviour)]
    rows: Rows,
}

/// A cube that its marker stretches. Its team defends it.
#[derive(Class, Default)]
pub struct Goal {
    transform: Transform,
    collider: Collider,
    sensor: Sensor,
    team: Team,
}

/// The middle of the line on which a team's runners begin.
#[derive(Class, Default)]
pub struct Start {
    transform: Transform,
    team: Team,
}

/// Where a team's marker of some class is.
pub fn place_of<C: Class>(world: &World, team: Team) -> Option<DVec3> {
    let marker = world.of_class::<C>().find(|marker| world.get(*marker) == Some(&team))?;
    world.get::<Transform>(marker).map(|own| own.translation)
}

/// Puts a prize back where it began.
pub fn send_home(world: &mut World, prize: Entity) -> Result {
    let home = world.require::<Prize>(prize)?.home;
    world.mark_teleported(prize);
    world.insert(prize, (Transform::at(home), Velocity::ZERO))
}

/// Brings back what has been knocked over a wall.
pub fn fetch_strays(prize: Entity, (_, place): (&Prize, &Transform), mut deferred: Deferred) {
    if place.translation.y < ABYSS {
        deferred.run(move |world| send_home(world, prize));
    }
}
