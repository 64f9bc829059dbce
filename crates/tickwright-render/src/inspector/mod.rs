//! The inspector on a screen. What needs a renderer or an engine is added here: the tabs for drawing and
//! the console, a free camera, and picking and sketches in the scene.

mod console;
mod drawing;

use tickwright_core::math::Vec2;
use tickwright_core::{Entity, Error, Sketch};
use tickwright_engine::Engine;
use tickwright_inspector::{Extension, HIGHLIGHT, Inspector};
use tickwright_scene::Scene;

use self::console::ConsoleTab;
use self::drawing::DrawingTab;
use crate::{Fly, Screen, world_pointer};

const DRAWING: &str = "Drawing";
const CONSOLE: &str = "Console";
/// A click that misses something small by so many points is taken to mean it.
const NEAR_MISS: f32 = 4.0;

#[derive(Default)]
pub struct ScreenInspector {
    panels: Inspector,
    drawing: DrawingTab,
    console: ConsoleTab,
    free_camera: Option<Fly>,
}

/// The additions, for one frame.
struct Additions<'a> {
    screen: &'a Screen,
    engine: &'a Engine,
    drawing: &'a DrawingTab,
    console: &'a mut ConsoleTab,
    free_camera: &'a mut Option<Fly>,
}

impl ScreenInspector {
    pub fn is_open(&self) -> bool {
        self.panels.is_open()
    }

    pub fn open(&mut self, entity: Option<Entity>) {
        self.panels.open();
        if let Some(entity) = entity {
            self.panels.select(entity);
        }
    }

    pub fn report(&mut self, failure: &Error) {
        self.panels.report(failure);
    }

    /// It comes before the game's own interface, which gets the space that is left.
    pub fn show_panels(&mut self, screen: &Screen, engine: &Engine, ui: &mut egui::Ui) {
        let Self { panels, drawing, console, free_camera } = self;
        if panels.is_open() {
            drawing.sample(screen);
        }
        let additions = &mut Additions { screen, engine, drawing, console, free_camera };
        let shown = engine.with_session(|session| panels.show_with(ui, Some(session), additions));
        if shown.is_err() {
            panels.show_with(ui, None, additions);
        }
        // A command needs the session, which the panels have had until now.
        console.run_entered(engine);
        if !panels.is_open() {
            *free_camera = None;
        }
    }

    /// It comes after the game's own interface, and so has the last word on the camera.
    pub fn show_in_world(&mut self, engine: &Engine, ui: &egui::Ui) {
        // The game's interface may have begun another match. With no match or no scene there is nothing to do.
        _ = engine.with_session(|session| self.panels.follow(session));
        if self.is_open() {
            _ = engine.with_scene(|scene| self.show_in_scene(engine, scene, ui));
        }
    }

    fn show_in_scene(&mut self, engine: &Engine, scene: &mut Scene, ui: &egui::Ui) {
        if let Some(camera) = &mut self.free_camera {
            camera.steer(ui);
            // A camera that has a parent cannot be freed, and stays where the game has put it.
            _ = camera.apply(scene);
        }
        let pointer = world_pointer(ui);
        let size = Vec2::new(ui.viewport_rect().width(), ui.viewport_rect().height());
        if pointer.clicked()
            && let Some(click) = pointer.interact_pointer_pos()
            && let Some(entity) = pick(scene, Vec2::new(click.x, click.y), size)
        {
            self.panels.select(entity);
        }
        if let Ok(view) = scene.screen_ray(size / 2.0, size) {
            _ = engine.with_simulation(|simulation| {
                let sketch = self.panels.sketch(simulation.world(), view.origin, view.direction);
                paint(&sketch, scene, size, &ui.painter_at(pointer.rect));
            });
        }
        if let Some(entity) = self.panels.selected()
            && let Some(place) = scene.place_of(entity)
            && let Some(point) = scene.project(place, size)
        {
            let centre = egui::pos2(point.x, point.y);
            ui.painter_at(pointer.rect).circle_stroke(centre, 16.0, (2.0, HIGHLIGHT));
        }
    }
}

fn paint(sketch: &Sketch, scene: &Scene, size: Vec2, painter: &egui::Painter) {
    for line in sketch.lines() {
        if let [Some(from), Some(to)] = line.ends.map(|end| scene.project(end, size)) {
            let [red, green, blue] = line.colour;
            let ends = [from, to].map(|end| egui::pos2(end.x, end.y));
            painter.line_segment(ends, (1.5, egui::Color32::from_rgb(red, green, blue)));
        }
    }
}

fn pick(scene: &Scene, click: Vec2, size: Vec2) -> Option<Entity> {
    let ways = [Vec2::ZERO, Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::NEG_Y];
    ways.into_iter().find_map(|way| {
        let ray = scene.screen_ray(click + way * NEAR_MISS, size).ok()?;
        scene.pick(ray)?.entity
    })
}

impl Extension for Additions<'_> {
    fn tabs(&self) -> &[&'static str] {
        &[DRAWING, CONSOLE]
    }

    fn show_tab(&mut self, name: &str, ui: &mut egui::Ui) {
        if name == DRAWING {
            self.drawing.show(ui, self.screen);
        } else {
            self.console.show(ui);
        }
    }

    fn show_tools(&mut self, ui: &mut egui::Ui) {
        ui.separator();
        let mut is_free = self.free_camera.is_some();
        let toggle = ui.checkbox(&mut is_free, "Free camera");
        let help = "Drag to turn, W A S D Q E to move, and the wheel for speed";
        if toggle.on_hover_text(help).changed() {
            let camera = self.engine.with_scene(|scene| Fly::from_camera(scene));
            *self.free_camera = if is_free { camera.ok() } else { None };
        }
    }
}
