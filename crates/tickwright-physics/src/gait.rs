//! What the solver needs to know of a character to move it.

#[derive(Clone, Copy)]
pub struct Gait {
    /// In radians.
    pub max_slope: f32,
    /// In metres.
    pub step_height: f32,
    /// Whether it passes through one-way colliders from above too.
    pub drops_through: bool,
    /// Whether it stands on things, and goes with those that move.
    pub rides: bool,
}
