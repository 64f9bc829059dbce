//! What moves a body, in 2D and 3D alike.

use tickwright_core::State;

/// What moves a `Body`.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[state(name = "physics::BodyKind")]
#[non_exhaustive]
pub enum BodyKind {
    /// Gravity, forces, contacts and joints. Writing its `Transform` makes it jump there.
    #[default]
    Dynamic,
    /// Only the game, by its `Velocity` or by writing its `Transform`. It travels there during the
    /// tick, and pushes or carries what it meets.
    Kinematic,
    /// Nothing. Writing its `Transform` makes it jump there.
    Fixed,
}
