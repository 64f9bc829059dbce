//! Where frames are drawn.

use tickwright_core::Result;
use tickwright_core::math::DVec3;
use tickwright_scene::Scene;

/// What a renderer is to the engine.
pub trait Surface {
    /// Draws a frame. An error ends the loop.
    fn draw(&mut self, picture: Picture<'_>) -> Result;

    /// Lets go of its window and its device, as the last step of a stop.
    fn close(&mut self) -> Result {
        Ok(())
    }
}

/// What is in a frame.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Picture<'a> {
    /// The current level's scene, with its entities where they are to be drawn.
    pub scene: &'a Scene,
    /// The ends of each debug line.
    pub lines: &'a [[DVec3; 2]],
}
