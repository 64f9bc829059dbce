//! What is seen where there is nothing.

use crate::Colour;

/// What is behind everything in a scene. It gives no light.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Backdrop {
    /// Towards the world's +Y.
    pub above: Colour,
    /// Level with the camera.
    pub horizon: Colour,
    /// Towards its -Y.
    pub below: Colour,
}

impl From<Colour> for Backdrop {
    fn from(colour: Colour) -> Self {
        Self { above: colour, horizon: colour, below: colour }
    }
}

/// A dark grey.
impl Default for Backdrop {
    fn default() -> Self {
        Colour::rgb(36, 40, 48).into()
    }
}
