//! What 2D physics adds to a game's rules.

use tickwright_core::math::{Transform, Vec2};
use tickwright_core::{Plugin, Result, Rules, State, World};
use tickwright_tiles::{GridLayout, TileOutlines, TileShape};

use super::*;

/// A resource with the acceleration of every dynamic body. A [`Platformer`] has its own.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[state(name = "physics2d::Gravity")]
pub struct Gravity(pub Vec2);

impl Default for Gravity {
    fn default() -> Self {
        Self(Vec2::new(0.0, -9.81))
    }
}

/// The plugin: `Rules::new().plugin(Physics::new())`.
///
/// It gives the rules a `Grid<TileShape>`, which is empty until a level or the game fills it, and the
/// `GridLayout::XY` unless something else gives a layout.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Physics {
    gravity: Gravity,
    tiles: TileMaterial,
}

impl Physics {
    /// Physics with the Earth's gravity along -Y.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the [`Gravity`] that a simulation starts with. A game that is seen from above has none.
    pub fn gravity(mut self, gravity: Vec2) -> Self {
        self.gravity = Gravity(gravity);
        self
    }

    /// Sets the [`TileMaterial`] that a simulation starts with.
    pub fn tiles(mut self, tiles: TileMaterial) -> Self {
        self.tiles = tiles;
        self
    }
}

impl Plugin for Physics {
    fn add_to(self, rules: Rules) -> Rules {
        let rules = rules
            .resource(self.gravity)
            .resource(self.tiles)
            .resource_from(|world| given_or(world, GridLayout::XY))
            .resource_from(|world| given_or(world, TileOutlines::default()))
            .grid::<TileShape>()
            .component::<Transform>()
            .component::<Body>()
            .component::<Velocity>()
            .component::<Forces>()
            // What a sleeper rests on does not go to the next level with it.
            .level_bound::<Asleep>()
            .component::<StaysAwake>()
            .component::<Collider>()
            .component::<Contacts>()
            .component::<Sensor>()
            .component::<Joint>()
            .component::<Platformer>()
            .component::<TopDown>()
            .component::<HitBox>()
            .event::<ContactBegan>()
            .event::<ContactEnded>()
            .event::<TileContactBegan>()
            .event::<TileContactEnded>()
            .event::<TriggerBegan>()
            .event::<TriggerEnded>()
            .event::<PhysicsError>()
            .derived::<Colliders>()
            .derived::<HitBoxes>()
            .platform_finder(platforms::under);
        single::solver::add_to(rules)
    }
}

/// The value that the rules have already given a resource, so that the order of plugins does not matter.
fn given_or<T: State>(world: &World, default: T) -> Result<T> {
    Ok(world.resource().cloned().unwrap_or(default))
}
