//! Text and bars in the world.
//!
//! They are asked for at any time in a frame, and go through two steps. Text is laid out, and entities
//! are found, as the user interface ends. They are put on the screen only as the scene is drawn, since
//! the camera may move until then.

mod bar;
mod label;

use std::collections::VecDeque;
use std::sync::Arc;

use egui::epaint::{ClippedShape, Galley, Shape};
use egui::{Align2, Color32, Pos2, Rect, vec2};
use tickwright_core::math::{self, DVec3, Transform, Vec2};
use tickwright_core::{Blender, Entity, Simulation};
use tickwright_engine::Engine;
use tickwright_scene::{Anchor, Colour, Scene};

pub use self::bar::Bar;
pub use self::label::Label;
use crate::Screen;

const MOST_FLOATING: usize = 256;
const FLOAT_SECONDS: f32 = 0.9;
/// In heights of its line: how far floating text rises, and how far to either side it may drift.
const RISE: f32 = 2.6;
const DRIFT: f32 = 1.8;

/// Text and bars in the world. They are drawn over the scene and under the user interface, and take no clicks.
impl Screen {
    /// Shows text over a place, an entity or a node, in this frame.
    pub fn show_label(&self, anchor: impl Into<Anchor>, label: Label) {
        self.0.interface.labels.borrow_mut().fixed.push(Text::new(anchor.into(), label));
    }

    /// Shows a bar over a place, an entity or a node, in this frame.
    pub fn show_bar(&self, anchor: impl Into<Anchor>, bar: Bar) {
        self.0.interface.labels.borrow_mut().bars.push((anchor.into(), bar));
    }

    /// Starts text that rises and fades by itself, as a number for damage does. It starts where an entity
    /// is now, and does not follow it. Of more than 256 at once, the oldest go.
    pub fn float_label(&self, anchor: impl Into<Anchor>, label: Label) {
        self.0.interface.labels.borrow_mut().float(Text::new(anchor.into(), label));
    }
}

#[derive(Default)]
pub struct Labels {
    bars: Vec<(Anchor, Bar)>,
    fixed: Vec<Text>,
    /// The oldest first.
    floating: VecDeque<Text>,
    /// Where the latest floating text goes, from 0 at the left to 1 at the right.
    lane: f32,
}

struct Text {
    anchor: Anchor,
    label: Label,
    /// It is laid out afresh in each frame, since the fonts' texture may have been rebuilt.
    galley: Option<Arc<Galley>>,
    /// The share of its life for which it has floated.
    age: f32,
    /// From -1 to 1.
    drift: f32,
}

/// What labels are drawn on.
pub struct Canvas<'a> {
    pub scene: &'a Scene,
    pub pixels: Vec2,
    pub pixel_ratio: f32,
}

impl Labels {
    fn float(&mut self, text: Text) {
        if self.floating.len() == MOST_FLOATING {
            self.floating.pop_front();
        }
        // Steps of the golden ratio keep each well away from the last few, with which it would overlap.
        self.lane = (self.lane + 0.618).fract();
        self.floating.push_back(Text { drift: 2.0 * self.lane - 1.0, ..text });
    }

    /// Does what has to be done within a frame of the user interface, which is of so many real seconds.
    pub fn prepare(&mut self, engine: &Engine, context: &egui::Context, seconds: f64) {
        if self.bars.is_empty() && self.fixed.is_empty() && self.floating.is_empty() {
            return;
        }
        let game_seconds = if engine.is_paused() { 0.0 } else { seconds * engine.time_scale() };
        self.floating.retain_mut(|text| {
            // One that is new is seen at least once, however long the frame.
            if text.galley.is_some() {
                text.age += game_seconds as f32 / FLOAT_SECONDS;
            }
            text.age < 1.0
        });
        for text in self.fixed.iter_mut().chain(&mut self.floating) {
            text.galley = Some(text.label.lay_out(context));
        }
        // With no simulation, no entity has a place.
        _ = engine.with_simulation(|simulation| self.locate(simulation));
    }

    /// Turns each entity that is an anchor into its place. One that has none is left, and is not drawn.
    fn locate(&mut self, simulation: &Simulation) {
        let mut blender = simulation.blender::<Transform>();
        let texts = self.fixed.iter_mut().chain(&mut self.floating).map(|text| &mut text.anchor);
        for anchor in self.bars.iter_mut().map(|(anchor, _)| anchor).chain(texts) {
            if let Anchor::Entity(entity) = *anchor
                && let Some(place) = drawn_place(entity, simulation, &mut blender)
            {
                *anchor = Anchor::Place(place);
            }
        }
    }

    /// The frame's shapes. Each text that is shown is added to `shown`, with where it is.
    pub fn paint(
        &self,
        canvas: &Canvas<'_>,
        shown: &mut Vec<(Arc<Galley>, Rect)>,
    ) -> Vec<ClippedShape> {
        let screen = canvas.rect();
        let mut bars = egui::Mesh::default();
        for (anchor, bar) in &self.bars {
            if let Some(top) = canvas.project(*anchor, bar.above) {
                bar.paint(top + bar.shift, screen, canvas.pixel_ratio, &mut bars);
            }
        }
        let clipped = |shape: Shape| ClippedShape::new(screen, shape);
        let mut shapes = Vec::from_iter((!bars.is_empty()).then(|| clipped(Shape::mesh(bars))));
        for text in self.fixed.iter().chain(&self.floating) {
            let Some((galley, area)) = text.place(canvas) else { continue };
            shapes.extend(text.label.shapes(galley, area.min, text.opacity()).map(clipped));
            shown.push((galley.clone(), area));
        }
        shapes
    }

    /// Forgets what was for one frame.
    pub fn end_frame(&mut self) {
        self.bars.clear();
        self.fixed.clear();
    }
}

impl Text {
    fn new(anchor: Anchor, label: Label) -> Self {
        Self { anchor, label, galley: None, age: 0.0, drift: 0.0 }
    }

    /// Its letters and where they are, if that is on the screen.
    fn place(&self, canvas: &Canvas<'_>) -> Option<(&Arc<Galley>, Rect)> {
        let galley = self.galley.as_ref()?;
        let foot = canvas.project(self.anchor, self.label.above)? + self.label.shift;
        // It leaps up, and slows to a stop.
        let left = 1.0 - self.age;
        let whole_flight = vec2(self.drift * DRIFT, -RISE) * galley.size().y;
        let flight = whole_flight * (1.0 - left * left * left);
        let area = Align2::CENTER_BOTTOM.anchor_size(foot + flight, galley.size());
        (area.is_finite() && canvas.rect().intersects(area)).then_some((galley, area))
    }

    /// It fades in the last third of its life.
    fn opacity(&self) -> f32 {
        math::min(3.0 * (1.0 - self.age), 1.0)
    }
}

impl Canvas<'_> {
    fn rect(&self) -> Rect {
        let size = self.pixels / self.pixel_ratio;
        Rect::from_min_size(Pos2::ZERO, vec2(size.x, size.y))
    }

    fn project(&self, anchor: Anchor, above: f32) -> Option<Pos2> {
        let place = match anchor {
            Anchor::Place(place) => place,
            Anchor::Node(id) => {
                self.scene.node(id).ok().filter(|node| node.is_shown())?.matrix().translation
            }
            Anchor::Entity(_) => return None,
        };
        let pixel = self.scene.project(place + DVec3::Y * f64::from(above), self.pixels)?;
        Some(Pos2::new(pixel.x, pixel.y) / self.pixel_ratio)
    }
}

/// Where an entity's node is, or would be if it had one. Unlike [`Simulation::locate`], it is right for
/// an entity that a network client interpolates.
fn drawn_place(
    entity: Entity,
    simulation: &Simulation,
    blender: &mut Blender<'_, Transform>,
) -> Option<DVec3> {
    let world = simulation.world();
    let mut place = None;
    for own in world.lineage(entity) {
        let local = blender.blended(own);
        let within = place.unwrap_or_default();
        if let Some(in_world) = world.located_transform(own, simulation.step_fraction(), local) {
            return Some(in_world.transform_point(within));
        }
        place = local.map(|local| local.transform_point(within)).or(place);
    }
    place
}

fn ink(colour: Colour) -> Color32 {
    let [red, green, blue, alpha] = colour.to_array();
    Color32::from_rgba_unmultiplied(red, green, blue, alpha)
}
