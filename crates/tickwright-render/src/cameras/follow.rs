//! A camera that follows.

use tickwright_core::math::{self, DVec3, Quat, Vec3};
use tickwright_core::{Entity, Result};
use tickwright_scene::{Ray, Scene};

use super::place_camera;

/// A camera behind something that moves. It comes closer where the scenery is in the way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Follow {
    /// How far behind it is.
    pub distance: f64,
    /// The seconds in which it makes up about two thirds of what it lags by, at any frame rate.
    pub lag: f64,
    /// What it looks at, once it has looked.
    focus: Option<DVec3>,
}

impl Follow {
    /// One that is so far behind, and lags by a twentieth of a second.
    pub fn new(distance: f64) -> Self {
        Self { distance, lag: 0.05, focus: None }
    }

    /// Moves on by so many seconds, looks the way of `rotation` at `target`, and puts the scene's active
    /// camera there. It adds one if the scene has none.
    ///
    /// It stays in front of the entities that are walls, and of what is neither an entity nor a crowd.
    pub fn apply(
        &mut self,
        scene: &mut Scene,
        target: DVec3,
        rotation: Quat,
        seconds: f64,
        is_wall: impl Fn(Entity) -> bool,
    ) -> Result {
        let kept = if self.lag > 0.0 { math::exp(-seconds / self.lag) } else { 0.0 };
        // What has jumped further than the camera is away is not chased.
        let near = self.focus.filter(|focus| focus.distance(target) < self.distance);
        let focus = *self.focus.insert(near.map_or(target, |focus| target.lerp(focus, kept)));
        let back = (rotation * Vec3::Z).as_dvec3();
        let is_scenery = |id| {
            scene.owner(id).is_none_or(&is_wall)
                && scene.node(id).is_ok_and(|own| own.crowd().is_none())
        };
        let wall = scene.pick_where(Ray::new(focus, back).up_to(self.distance / 0.9), is_scenery);
        place_camera(
            scene,
            focus + back * wall.map_or(self.distance, |wall| 0.9 * wall.distance),
            rotation,
        )
    }
}
