//! What physics adds to a game's rules.

use tickwright_core::math::{Transform, Vec3};
use tickwright_core::{Plugin, Rules, State};

use super::*;

/// The acceleration of every dynamic body, in metres a second squared. It is a resource, so a level
/// or a system can change it.
#[derive(State, Clone, Copy, Debug, PartialEq)]
pub struct Gravity(pub Vec3);

impl Default for Gravity {
    fn default() -> Self {
        Self(Vec3::new(0.0, -9.81, 0.0))
    }
}

/// The plugin: `Rules::new().plugin(Physics::new())`.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Physics {
    gravity: Gravity,
    #[cfg(feature = "large-world")]
    is_large: bool,
}

impl Physics {
    /// Physics in `f32`, with the Earth's gravity along -Y.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the [`Gravity`] that a simulation starts with.
    pub fn gravity(mut self, gravity: Vec3) -> Self {
        self.gravity = Gravity(gravity);
        self
    }

    /// Solves in `f64`, which is slower, and as steady 10,000 km from the origin as at it. The
    /// choice is in the fingerprint.
    #[cfg(feature = "large-world")]
    pub fn large_world(mut self, is_large: bool) -> Self {
        self.is_large = is_large;
        self
    }
}

impl Plugin for Physics {
    fn add_to(self, rules: Rules) -> Rules {
        let rules = rules
            .resource(self.gravity)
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
            .component::<Character>()
            .event::<ContactBegan>()
            .event::<ContactEnded>()
            .event::<TriggerBegan>()
            .event::<TriggerEnded>()
            .event::<PhysicsError>()
            .derived::<Colliders>()
            .platform_finder(platforms::under);
        #[cfg(feature = "large-world")]
        if self.is_large {
            return double::solver::add_to(rules);
        }
        single::solver::add_to(rules)
    }
}
