//! What a ship is.

use tickwright::prelude::*;

use crate::flight::Course;
use crate::gunnery::Gun;
use crate::hangar::Hangar;

/// What all ships of one model have in common. Lengths are in metres, and times in seconds.
#[derive(State, Clone, Debug)]
pub struct Design {
    /// The damage that it can take, which is also its tonnage.
    pub hull: u16,
    /// How near a shot has to pass to hit it.
    pub radius: f32,
    /// Its top speed.
    pub speed: f32,
    /// Its acceleration.
    pub thrust: f32,
    /// How far away it notices an enemy.
    pub sensors: f32,
    /// How far it shoots.
    pub range: f32,
    /// What one of its shots does.
    pub damage: u16,
    /// The time between its shots.
    pub reload: f32,
}

/// Fast, frail, and carried by carriers.
pub const FIGHTER: Row<Design> = Row::named("fighter");
/// Slow, and hits hard from far away.
pub const FRIGATE: Row<Design> = Row::named("frigate");
/// Barely armed, but full of fighters.
pub const CARRIER: Row<Design> = Row::named("carrier");

/// Every model. The program carries the file, so it runs from any folder.
pub fn designs() -> DataFile {
    DataFile::new(include_str!("../data/designs.csv"), "data/designs.csv")
}

/// Where a ship is.
#[derive(State, Blend, Clone, Copy, Debug, Default, PartialEq)]
pub struct Position(#[state(precision = 0.5)] pub Vec2);

/// How a ship is moving.
#[derive(State, Blend, Clone, Copy, Debug, Default, PartialEq)]
pub struct Velocity(#[state(precision = 4.0)] pub Vec2);

/// Whose a ship is.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Side(pub Seat);

impl Side {
    const COLOURS: [&str; 4] = ["Red", "Blue", "Green", "Gold"];

    /// The name of the colour that its ships are drawn in. Past four sides, the colours come round again.
    pub fn colour(self) -> &'static str {
        Self::COLOURS[usize::from(self.0.0) % Self::COLOURS.len()]
    }

    /// What it is called when its admiral has no name.
    pub fn name(self) -> String {
        match usize::from(self.0.0) / Self::COLOURS.len() {
            0 => self.colour().into(),
            round => format!("{} {}", self.colour(), round + 1),
        }
    }
}

/// Which [`Design`] a ship is built to.
#[derive(State, Clone, Copy, Debug, PartialEq)]
pub struct Model(pub Row<Design>);

/// How much a ship has been hurt. It is destroyed when that reaches its design's hull.
#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
pub struct Damage(pub u16);

/// The rectangle somewhere in which a ship appears, so that a level can place a whole squadron
/// with one spawn.
#[derive(State, Clone, Copy, Debug, Default)]
pub struct Muster {
    /// Its middle.
    pub at: Vec2,
    /// Its width and height.
    pub size: Vec2,
}

/// How far from the origin the battle may spread, along each axis. An `f32` is good to 6 cm there.
pub const FIELD: f32 = 500_000.0;

/// Whether a place is within [`FIELD`]. One with a NaN in it is not.
pub fn is_on_field(place: Vec2) -> bool {
    place.abs().cmple(Vec2::splat(FIELD)).all()
}

impl Behaviour for Muster {
    fn hooks(hooks: &mut Hooks<Self>) {
        hooks.requires::<Position>();
        hooks.create(Self::place);
    }
}

impl Muster {
    fn place(mut muster: Me<Self>) -> Result {
        let (Self { at, size }, ship) = (*muster, muster.entity());
        if !is_on_field(at.abs() + size.abs() / 2.0) {
            return Err(format!("ships must start within {FIELD} m of the origin").into());
        }
        let world = muster.world();
        let offset = Vec2::new(world.random().range(-0.5..0.5)?, world.random().range(-0.5..0.5)?);
        world.insert(ship, Position(at + offset * size))?;
        world.remove::<Self>(ship).map(drop)
    }
}

/// A fighter, or with another `model` a frigate.
#[derive(Class, Default)]
#[expect(missing_docs, reason = "each field is its type")]
pub struct Ship {
    pub side: Side,
    pub model: Model,
    pub position: Position,
    pub velocity: Velocity,
    pub course: Course,
    pub damage: Damage,
    pub gun: Gun,
    #[class(behaviour)]
    pub muster: Muster,
}

/// A ship with a hangar.
#[derive(Class)]
#[expect(missing_docs, reason = "each field is its type")]
pub struct Carrier {
    #[class(flatten)]
    pub ship: Ship,
    #[class(behaviour)]
    pub hangar: Hangar,
}

impl Default for Model {
    fn default() -> Self {
        Self(FIGHTER)
    }
}

impl Default for Carrier {
    fn default() -> Self {
        Self { ship: Ship { model: Model(CARRIER), ..Ship::default() }, hangar: Hangar::default() }
    }
}
