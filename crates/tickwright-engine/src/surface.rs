//! Where frames are drawn.

use tickwright_core::Result;
use tickwright_core::math::DVec3;
use tickwright_scene::{Colour, Scene};

use crate::Engine;

/// What a renderer is to the engine.
pub trait Surface {
    /// Runs a frame's user interface, after its callbacks and before the scene follows the world. It is
    /// given the real seconds. An error ends the loop.
    fn interact(&mut self, _engine: &Engine, _seconds: f64) -> Result {
        Ok(())
    }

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
    /// The current level's scene, with its entities where they are to be drawn, if there is one.
    pub scene: Option<&'a Scene>,
    /// The ends of each debug line, and its colour.
    pub lines: &'a [([DVec3; 2], Colour)],
}
