//! A camera for two dimensions.

use tickwright_core::Result;
use tickwright_core::math::{self, DVec2, Transform, UVec2};
use tickwright_scene::{Camera, Orthographic, Scene};

use super::{drag, world_pointer, zoom};
use crate::error::error;

/// How far in front of the XY plane it is. It sees as far behind.
const DISTANCE: f32 = 500.0;
/// How far in front of it sounds are heard from, as a share of the height that it shows. From the plane itself, all
/// would be wholly to the left or the right.
const EARS: f64 = 0.25;
/// The seconds in which a shake loses about two thirds of its strength.
const SHAKE_SECONDS: f64 = 0.12;
/// In radians a second, along X and Y. They are out of step, so that it does not shake along a line.
const SHAKE_RATES: DVec2 = DVec2::new(71.0, 89.0);
/// The least and the most units that steering shows.
const STEERED_VIEWS: [f64; 2] = [0.25, 1e6];

/// A camera that looks straight at the XY plane, and shows each pixel of a sheet as a whole number of the
/// screen's.
///
/// ```
/// # use tickwright_core::math::*;
/// # use tickwright_render::Camera2d;
/// # use tickwright_scene::*;
/// # let mut scene = Scene::new(&Assets::embedded(&[]));
/// let mut camera = Camera2d::new(DVec2::new(20.0, 11.0));
/// camera.target = DVec2::new(30.0, 8.0);
/// camera.apply(&mut scene, UVec2::new(1920, 1080), 1.0 / 60.0)?; // Once a frame.
/// assert_eq!(camera.zoom(), 6.0);
/// # Ok::<(), tickwright_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera2d {
    /// The place that it is to have in the middle.
    pub target: DVec2,
    /// The width and the height that it is to show, in units. A screen of any shape shows at least that.
    pub view: DVec2,
    /// The most units that it may show along either side, as when a server sends only what is near. Where
    /// that takes a larger zoom, it comes before the view and whole pixels. The default is infinite.
    pub largest_view: f64,
    /// Whether the zoom is rounded down to a whole number, if it is above 1. By default it is.
    pub whole_pixels: bool,
    /// The seconds in which it makes up about two thirds of what it lags by. The default is 0.08.
    pub lag: f64,
    /// The least and the greatest corner of all that it may show, such as those of the map. Where the
    /// screen is larger than that, it is in the middle.
    pub bounds: Option<[DVec2; 2]>,
    /// What it has in the middle, once it has looked.
    centre: Option<DVec2>,
    zoom: f64,
    /// From the bottom of the screen to its top, in units.
    height: f64,
    shake_units: f64,
    seconds: f64,
}

impl Camera2d {
    /// One that shows at least so many units each way.
    pub fn new(view: DVec2) -> Self {
        Self {
            target: DVec2::ZERO,
            view,
            largest_view: f64::INFINITY,
            whole_pixels: true,
            lag: 0.08,
            bounds: None,
            centre: None,
            zoom: 1.0,
            height: view.y,
            shake_units: 0.0,
            seconds: 0.0,
        }
    }

    /// One that shows all of a rectangle, such as a whole map.
    pub fn around([min, max]: [DVec2; 2]) -> Self {
        Self { target: min.midpoint(max), ..Self::new(max - min) }
    }

    /// How many of the screen's pixels wide a sheet's pixel was, when it was last applied.
    pub fn zoom(&self) -> f64 {
        self.zoom
    }

    /// Shakes it by up to so many units, which dies away in a third of a second.
    pub fn shake(&mut self, units: f64) {
        self.shake_units = math::max(self.shake_units, units);
    }

    /// Lets a drag move it, and the wheel or a pinch zoom about the pointer.
    pub fn steer(&mut self, ui: &egui::Ui) {
        let pointer = world_pointer(ui);
        let screen = ui.viewport_rect();
        let units_per_point = self.height / f64::from(screen.height());
        let in_units = |points: egui::Vec2| {
            DVec2::new(points.x.into(), f64::from(-points.y)) * units_per_point
        };
        let drag = drag(&pointer);
        let side = self.view.max_element();
        let factor = (side * zoom(&pointer)).clamp(STEERED_VIEWS[0], STEERED_VIEWS[1]) / side;
        if factor == 1.0 && !pointer.dragged() && drag == egui::Vec2::ZERO {
            return;
        }
        let aim = pointer.hover_pos().map_or(DVec2::ZERO, |at| in_units(at - screen.center()));
        let centre = self.centre.take().unwrap_or(self.target);
        self.target = centre - in_units(drag) + aim * (1.0 - factor);
        if factor != 1.0 {
            // It goes on from what is shown, which a whole zoom made more than was asked for.
            let shape = DVec2::new(screen.aspect_ratio().into(), 1.0);
            self.view = shape * self.height * factor;
            self.whole_pixels = false;
        }
    }

    /// Moves on by so many seconds, and makes the scene's active camera this one. It adds one if the scene has
    /// none. `pixels` is [`Screen::scene_size`](crate::Screen::scene_size).
    pub fn apply(&mut self, scene: &mut Scene, pixels: UVec2, seconds: f64) -> Result {
        let Self { target, view, .. } = *self;
        if !(target.is_finite() && view.is_finite() && view.min_element() > 0.0) {
            let needs = "a finite target and a view above zero";
            return Err(error!(Argument, "a camera needs {needs}, not {target} and {view}"));
        }
        let pixels = pixels.max(UVec2::ONE).as_dvec2();
        let pixels_per_unit = f64::from(scene.pixels_per_unit());
        self.zoom = (pixels / (view * pixels_per_unit)).min_element();
        if self.whole_pixels && self.zoom > 1.0 {
            // A view that fits exactly is not to lose a step by rounding.
            self.zoom = (self.zoom + 1e-9).floor();
        }
        if self.largest_view > 0.0 {
            let least_zoom = pixels.max_element() / (self.largest_view * pixels_per_unit);
            self.zoom = math::max(self.zoom, least_zoom);
        }
        let scale = self.zoom * pixels_per_unit;
        let shown = pixels / scale;
        self.height = shown.y;

        let centre = self.chase(shown, seconds) + self.tremble(seconds);
        // With a corner of the screen on a whole pixel, all that stands still moves as one.
        let corner = ((centre - shown / 2.0) * scale).round() / scale;
        let place = Transform::at((corner + shown / 2.0).extend(DISTANCE.into()));
        let lens = Orthographic::default().height(shown.y as f32).far(2.0 * DISTANCE);
        if let Some(camera) = scene.active_camera() {
            scene.set_camera(camera, Camera::Orthographic(lens))?;
            scene.set_transform(camera, place)?;
        } else {
            let camera = scene.add(lens, place)?;
            scene.set_active_camera(camera)?;
        }
        scene.set_ears_ahead(f64::from(DISTANCE) - EARS * shown.y);
        Ok(())
    }

    /// Moves the middle towards the target.
    fn chase(&mut self, shown: DVec2, seconds: f64) -> DVec2 {
        let confine = |centre: DVec2| {
            let Some([min, max]) = self.bounds else { return centre };
            let play = ((max - min - shown) / 2.0).max(DVec2::ZERO);
            centre.max(min.midpoint(max) - play).min(min.midpoint(max) + play)
        };
        let target = confine(self.target);
        let kept = if self.lag > 0.0 { math::exp(-seconds / self.lag) } else { 0.0 };
        // What has jumped off the screen is not chased.
        let near = self.centre.filter(|centre| (*centre - target).abs().cmplt(shown).all());
        let centre = near.map_or(target, |centre| confine(target.lerp(centre, kept)));
        *self.centre.insert(centre)
    }

    /// How far the shake has it from its place.
    fn tremble(&mut self, seconds: f64) -> DVec2 {
        self.seconds += seconds;
        self.shake_units *= math::exp(-seconds / SHAKE_SECONDS);
        (SHAKE_RATES * self.seconds).map(math::sin) * self.shake_units
    }
}
