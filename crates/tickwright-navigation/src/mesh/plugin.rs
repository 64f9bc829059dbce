//! What navigation meshes add to a game's rules.

use std::f32::consts::FRAC_PI_4;

use tickwright_core::math::{DVec2, Transform};
use tickwright_core::{Plugin, Result, Rules, State, World};
use tickwright_physics::{Body, Character, Collider, Sensor};

use super::settings::Settings;
use super::{Door, Link, NavMesh, sketch};

/// The plugin, and how it bakes: `Rules::new().plugin(MeshNavigation::new())`.
///
/// It is also a resource, so a level can have its own. Settings that make no sense are an error when
/// the simulation is built, or else when the mesh is next read.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[state(name = "navigation::MeshNavigation")]
#[non_exhaustive]
#[must_use]
pub struct MeshNavigation {
    /// How far the mesh keeps from walls and ledges, in metres. It starts at 0.4.
    pub agent_radius: f32,
    /// The headroom that ground needs, in metres. It starts at 1.8.
    pub agent_height: f32,
    /// The steepest ground, in radians. It starts at 45°, as a `Character`'s does.
    pub max_slope: f32,
    /// The highest step, in metres. It starts at 0.3, as a `Character`'s does.
    pub step_height: f32,
    /// How finely the level is sampled, in metres. It starts at 0.2. Half the size finds narrower gaps,
    /// and takes four times as long to bake.
    pub cell_size: f32,
    /// Only colliders that are in one of these groups are baked. It starts as all.
    pub groups: u32,
    /// The least and the greatest x and z that are baked, if not all.
    pub bounds: Option<[DVec2; 2]>,
}

impl Default for MeshNavigation {
    fn default() -> Self {
        Self::new()
    }
}

impl MeshNavigation {
    /// A mesh for agents of a person's size.
    pub const fn new() -> Self {
        Self {
            agent_radius: 0.4,
            agent_height: 1.8,
            max_slope: FRAC_PI_4,
            step_height: 0.3,
            cell_size: 0.2,
            groups: u32::MAX,
            bounds: None,
        }
    }

    /// Sets how far the mesh keeps from walls and ledges.
    pub const fn agent_radius(self, agent_radius: f32) -> Self {
        Self { agent_radius, ..self }
    }

    /// Sets the headroom that ground needs.
    pub const fn agent_height(self, agent_height: f32) -> Self {
        Self { agent_height, ..self }
    }

    /// Sets the steepest ground, in radians.
    pub const fn max_slope(self, max_slope: f32) -> Self {
        Self { max_slope, ..self }
    }

    /// Sets the highest step.
    pub const fn step_height(self, step_height: f32) -> Self {
        Self { step_height, ..self }
    }

    /// Sets how finely the level is sampled.
    pub const fn cell_size(self, cell_size: f32) -> Self {
        Self { cell_size, ..self }
    }

    /// Bakes only the colliders that are in one of these groups.
    pub const fn groups(self, groups: u32) -> Self {
        Self { groups, ..self }
    }

    /// Bakes only what is from `min` to `max` in x and z, such as the town on an endless floor.
    pub const fn bounds(self, min: DVec2, max: DVec2) -> Self {
        Self { bounds: Some([min, max]), ..self }
    }
}

impl Plugin for MeshNavigation {
    fn add_to(self, rules: Rules) -> Rules {
        rules
            .with_plugin_data(|first: &mut Self| *first = self)
            .resource_from(checked_settings)
            .component::<Transform>()
            .component::<Collider>()
            .component::<Sensor>()
            .component::<Body>()
            .component::<Character>()
            .component::<Door>()
            .component::<Link>()
            .derived::<NavMesh>()
            .sketch("Mesh", sketch::draw)
    }
}

fn checked_settings(world: &mut World) -> Result<MeshNavigation> {
    let first = *world.plugin_data::<MeshNavigation>();
    Settings::new(&first)?;
    Ok(first)
}
