//! The inspector. It knows nothing of any game, and costs next to nothing while it is closed.

mod changes;
mod console;
mod details;
mod entities;
mod events;
mod fields;
mod graphs;
mod systems;
mod time;

use egui::{Color32, Key, Modifiers, Panel};
use tickwright_core::math::Vec2;
use tickwright_core::{Entity, Error, FieldPath};
use tickwright_engine::Engine;

use self::time::Time;
use crate::{Fly, Screen, world_pointer};

const MARK: Color32 = Color32::from_rgb(255, 210, 80);

#[derive(Default)]
pub struct Inspector {
    is_open: bool,
    wishes: Wishes,
    time: Time,
    entities: entities::List,
    tab: Tab,
    changes: changes::Changes,
    events: events::Events,
    systems: systems::Systems,
    graphs: graphs::Graphs,
    console: console::Console,
    free_camera: Option<Fly>,
    /// Why the last thing that was asked for could not be done.
    complaint: Option<String>,
}

/// What any panel may ask for.
#[derive(Default)]
struct Wishes {
    selected: Option<Entity>,
    /// The field whose last change is to be found.
    question: Option<FieldPath>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Tab {
    #[default]
    Changes,
    Events,
    Systems,
    Network,
    Drawing,
    Console,
}

impl Inspector {
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    pub fn open(&mut self, entity: Option<Entity>) {
        self.is_open = true;
        self.wishes.selected = entity.or(self.wishes.selected);
    }

    pub fn report(&mut self, failure: &Error) {
        (self.is_open, self.complaint) = (true, Some(failure.to_string()));
    }

    /// It comes before the game's own interface, which gets the space that is left.
    pub fn show_panels(&mut self, screen: &Screen, engine: &Engine, ui: &mut egui::Ui) {
        self.time.follow(engine);
        self.is_open ^= ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::F1));
        self.changes.forget_unless_paused(engine);
        let shown = Some(self.tab).filter(|_| self.is_open);
        self.events.listen(engine, shown == Some(Tab::Events));
        self.systems.watch(engine, shown == Some(Tab::Systems));
        if !self.is_open {
            self.free_camera = None;
            return;
        }
        self.graphs.sample(screen, engine, ui.input(|input| input.time));
        if ui.input(|input| input.pointer.any_pressed()) {
            self.complaint = None;
        }
        // It is first, so that what has been typed in it is taken before a click elsewhere acts.
        let right = Panel::right("details").default_size(330.0).show(ui, |ui| {
            let answered = self.time.show_answer(engine, self.wishes.question.take(), ui);
            let can_edit = self.time.is_live();
            answered.and(
                engine.with_simulation(|sim| details::show(sim, can_edit, &mut self.wishes, ui))?,
            )
        });
        let bottom = Panel::bottom("time").resizable(true).default_size(180.0).show(ui, |ui| {
            let timed = self.time.show(engine, ui);
            self.show_tabs(engine, ui);
            self.show_tab(screen, engine, ui);
            timed
        });
        let left = Panel::left("entities").default_size(200.0).show(ui, |ui| {
            engine.with_simulation(|sim| self.entities.show(sim.world(), &mut self.wishes, ui))
        });
        if let Err(error) = bottom.inner.and(left.inner).and(right.inner) {
            self.complaint = Some(error.to_string());
        }
    }

    fn show_tabs(&mut self, engine: &Engine, ui: &mut egui::Ui) {
        use Tab::*;
        ui.horizontal(|ui| {
            for tab in [Changes, Events, Systems, Network, Drawing, Console] {
                ui.selectable_value(&mut self.tab, tab, format!("{tab:?}"));
            }
            ui.separator();
            let mut is_free = self.free_camera.is_some();
            let toggle = ui.checkbox(&mut is_free, "Free camera");
            if toggle
                .on_hover_text("Drag to turn, W A S D Q E to move, and the wheel for speed")
                .changed()
            {
                self.free_camera =
                    engine.with_scene(|scene| Fly::from_camera(scene)).ok().filter(|_| is_free);
            }
        });
        let failure =
            engine.with_simulation(|sim| sim.failure().map(ToString::to_string)).ok().flatten();
        if let Some(complaint) = self.complaint.as_ref().or(failure.as_ref()) {
            ui.colored_label(ui.visuals().error_fg_color, complaint);
        }
        ui.separator();
    }

    fn show_tab(&mut self, screen: &Screen, engine: &Engine, ui: &mut egui::Ui) {
        ui.take_available_space();
        match self.tab {
            Tab::Changes => self.changes.show(engine, &mut self.time, &mut self.wishes, ui),
            Tab::Events => self.events.show(&mut self.wishes, ui),
            Tab::Systems => self.systems.show(ui),
            Tab::Network => self.graphs.show_network(ui),
            Tab::Drawing => self.graphs.show_drawing(screen, ui),
            Tab::Console => self.console.show(engine, ui),
        }
    }

    /// It comes after the game's own interface, and so has the last word on the camera.
    pub fn show_in_world(&mut self, engine: &Engine, ui: &egui::Ui) {
        // That may have begun another match, whose first ticks are to be had too.
        self.time.follow(engine);
        if !self.is_open {
            return;
        }
        let (pointer, size) =
            (world_pointer(ui), Vec2::from(<[f32; 2]>::from(ui.viewport_rect().size())));
        _ = engine.with_scene(|scene| {
            if let Some(camera) = &mut self.free_camera {
                camera.steer(ui);
                _ = camera.apply(scene);
            }
            if let Some(click) = pointer.interact_pointer_pos().filter(|_| pointer.clicked()) {
                // A click that just misses something small is taken to mean it.
                let around = [[0.0, 0.0], [4.0, 0.0], [-4.0, 0.0], [0.0, 4.0], [0.0, -4.0]];
                let pick = |aside: [f32; 2]| {
                    scene
                        .pick(
                            scene
                                .screen_ray(Vec2::new(click.x, click.y) + Vec2::from(aside), size)
                                .ok()?,
                        )?
                        .entity
                };
                self.wishes.selected = around.into_iter().find_map(pick).or(self.wishes.selected);
            }
            let place = self
                .wishes
                .selected
                .and_then(|entity| scene.project(scene.place_of(entity)?, size));
            if let Some(place) = place {
                ui.painter_at(pointer.rect).circle_stroke(
                    place.to_array().into(),
                    16.0,
                    (2.0, MARK),
                );
            }
        });
    }
}

/// Shows only those of many rows of one line each that are in view.
fn rows(
    ui: &mut egui::Ui,
    area: egui::ScrollArea,
    count: usize,
    show: impl FnOnce(&mut egui::Ui, std::ops::Range<usize>),
) {
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
    area.auto_shrink(false).show_rows(ui, ui.spacing().interact_size.y, count, show);
}
