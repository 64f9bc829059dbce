//! Lines that show what has no looks of its own, such as a path, for a debugger to draw.

use crate::math::DVec3;
use crate::{Entity, Result, Rules, World};

/// A sketch takes no more lines than this, so that a large world does not stall the frame.
const MOST_LINES: usize = 60_000;
/// What is nearer to the eye than this is cut off, since it cannot be projected.
const NEAR: f64 = 0.05;

/// The lines of one frame, and the view that they are for.
pub struct Sketch {
    eye: DVec3,
    forward: DVec3,
    selected: Option<Entity>,
    lines: Vec<SketchLine>,
}

/// A line in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SketchLine {
    /// Both are in front of the eye.
    pub ends: [DVec3; 2],
    /// Red, green and blue, in sRGB.
    pub colour: [u8; 3],
}

impl Sketch {
    /// An empty one, for a camera at `eye` that looks along `forward`.
    pub fn new(eye: DVec3, forward: DVec3, selected: Option<Entity>) -> Self {
        Self { eye, forward: forward.normalize_or_zero(), selected, lines: Vec::new() }
    }

    /// The entity that is being inspected.
    pub fn selected(&self) -> Option<Entity> {
        self.selected
    }

    /// Where the camera is. Draw what is near first, since a sketch takes only 60,000 lines.
    pub fn eye(&self) -> DVec3 {
        self.eye
    }

    /// The point of a plane that is in the middle of the view, or else the one that is nearest to the eye.
    pub fn focus_on(&self, point: DVec3, normal: DVec3) -> DVec3 {
        let height = (self.eye - point).dot(normal);
        let distance = -height / self.forward.dot(normal);
        if distance.is_finite() && distance > 0.0 {
            self.eye + self.forward * distance
        } else {
            self.eye - normal * height
        }
    }

    /// Adds as much of a line as is in front of the eye.
    pub fn line(&mut self, from: DVec3, to: DVec3, colour: [u8; 3]) {
        let [from_depth, to_depth] =
            [from, to].map(|end| (end - self.eye).dot(self.forward) - NEAR);
        let cut = || from.lerp(to, from_depth / (from_depth - to_depth));
        let ends = match (from_depth >= 0.0, to_depth >= 0.0) {
            (true, true) => [from, to],
            (true, false) => [from, cut()],
            (false, true) => [cut(), to],
            (false, false) => return,
        };
        if self.lines.len() < MOST_LINES && ends.iter().all(|end| end.is_finite()) {
            self.lines.push(SketchLine { ends, colour });
        }
    }

    /// What has been added.
    pub fn lines(&self) -> &[SketchLine] {
        &self.lines
    }
}

#[derive(Clone)]
struct Sketcher {
    name: &'static str,
    draw: fn(&World, &mut Sketch) -> Result,
}

#[derive(Clone, Default)]
struct Sketchers(Vec<Sketcher>);

/// Sketches.
impl Rules {
    /// Adds something that the inspector can draw over the scene, under this name. `draw` runs between
    /// ticks, and only while it is ticked there.
    ///
    /// ```
    /// # use tickwright_core::{math::*, *};
    /// let rules = Rules::new().sketch("Facing", |world, sketch| {
    ///     for (_, own) in &world.query::<&Transform, ()>()? {
    ///         sketch.line(own.translation, own.translation + own.forward().as_dvec3(), [255, 0, 0]);
    ///     }
    ///     Ok(())
    /// });
    /// ```
    pub fn sketch(self, name: &'static str, draw: fn(&World, &mut Sketch) -> Result) -> Self {
        self.with_plugin_data(|all: &mut Sketchers| {
            all.0.retain(|known| known.name != name);
            all.0.push(Sketcher { name, draw });
        })
    }
}

/// Sketches.
impl World {
    /// The names of the rules' [sketches](Rules::sketch).
    pub fn sketch_names(&self) -> Vec<&'static str> {
        self.plugin_data::<Sketchers>().0.iter().map(|sketcher| sketcher.name).collect()
    }

    /// Adds the lines of the sketch of this name, if there is one.
    pub fn draw_sketch(&self, name: &str, sketch: &mut Sketch) -> Result {
        match self.plugin_data::<Sketchers>().0.iter().find(|sketcher| sketcher.name == name) {
            Some(sketcher) => (sketcher.draw)(self, sketch),
            None => Ok(()),
        }
    }
}
