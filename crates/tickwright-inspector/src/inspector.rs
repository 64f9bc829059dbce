//! The inspector's panels and tabs.

use std::collections::BTreeSet;

use egui::{Key, Modifiers, Panel};
use tickwright_core::math::DVec3;
use tickwright_core::{Entity, Error, FieldPath, Result, Simulation, Sketch, World};
use tickwright_session::Session;

use crate::changes::Changes;
use crate::entities::EntityList;
use crate::events::EventLog;
use crate::inquiry::Inquiry;
use crate::network::NetworkGraphs;
use crate::systems::SystemTimes;
use crate::{details, timeline};

/// Panels that show a match and go back through it. F1 opens and closes them. While they are closed it
/// costs next to nothing but the [timeline](Session::keep_timeline) of local play.
#[derive(Default)]
pub struct Inspector {
    is_open: bool,
    selection: Selection,
    tab: Tab,
    entities: EntityList,
    inquiry: Option<Inquiry>,
    changes: Changes,
    events: EventLog,
    systems: SystemTimes,
    network: NetworkGraphs,
    /// The names of the sketches that are ticked.
    sketches: BTreeSet<&'static str>,
    /// Why the last thing that was asked for could not be done.
    complaint: Option<String>,
}

/// What a renderer or a game adds to the inspector. The session is in use while it is shown.
pub trait Extension {
    /// The names of its tabs, which follow the inspector's own.
    fn tabs(&self) -> &[&'static str] {
        &[]
    }

    /// Shows the tab of this name.
    fn show_tab(&mut self, _name: &str, _ui: &mut egui::Ui) {}

    /// Adds widgets at the end of the row of tabs.
    fn show_tools(&mut self, _ui: &mut egui::Ui) {}
}

/// Adds nothing.
impl Extension for () {}

/// What has been clicked on, in any panel.
#[derive(Default)]
pub(crate) struct Selection {
    pub entity: Option<Entity>,
    /// A field whose last change is to be found.
    pub asked_about: Option<FieldPath>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Tab {
    #[default]
    Changes,
    Events,
    Systems,
    Network,
    Extension(&'static str),
}

impl Inspector {
    /// One that is closed.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether its panels are shown.
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    /// Opens it, as F1 does.
    pub fn open(&mut self) {
        self.is_open = true;
    }

    /// Opens it, to say why the game has stopped.
    pub fn report(&mut self, failure: &Error) {
        self.is_open = true;
        self.complaint = Some(failure.to_string());
    }

    /// The entity whose fields it shows, for a renderer to mark.
    pub fn selected(&self) -> Option<Entity> {
        self.selection.entity
    }

    /// Shows an entity's fields, as after a click on it in the scene.
    pub fn select(&mut self, entity: Entity) {
        self.selection.entity = Some(entity);
    }

    /// The lines of the [sketches](tickwright_core::Rules::sketch) that are ticked, for a renderer to
    /// draw. Its camera is at `eye`, and looks along `forward`.
    pub fn sketch(&mut self, world: &World, eye: DVec3, forward: DVec3) -> Sketch {
        let mut sketch = Sketch::new(eye, forward, self.selected());
        for name in self.sketches.iter().filter(|_| self.is_open) {
            if let Err(error) = world.draw_sketch(name, &mut sketch) {
                self.complaint = Some(error.to_string());
            }
        }
        sketch
    }

    /// Shows its panels, if it is open. Call it in every frame, before the game's own interface, which
    /// then gets the space that is left.
    pub fn show(&mut self, ui: &mut egui::Ui, session: &mut Session) {
        self.show_with(ui, Some(session), &mut ());
    }

    /// Like [`show`](Self::show), with more tabs. Those are shown even while there is no match.
    pub fn show_with(
        &mut self,
        ui: &mut egui::Ui,
        mut session: Option<&mut Session>,
        extension: &mut dyn Extension,
    ) {
        if ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::F1)) {
            self.is_open = !self.is_open;
        }
        if let Some(session) = &mut session {
            self.follow(session);
        }
        if !self.is_open {
            return;
        }
        if ui.input(|input| input.pointer.any_pressed()) {
            self.complaint = None;
        }
        match session {
            Some(session) => self.show_panels(ui, session, extension),
            None => self.show_without_a_match(ui, extension),
        }
    }

    /// Keeps up with a match, as showing it does. Call it too if another match has begun since, so that
    /// the timeline has that one's first ticks.
    pub fn follow(&mut self, session: &mut Session) {
        let is_new_timeline = session.keep_timeline();
        // An answer is about one past, which playing on may change.
        if is_new_timeline || !session.is_paused() {
            self.inquiry = None;
        }
        self.changes.forget_if_stale(session);
        self.events.listen(session.simulation(), self.is_showing(Tab::Events));
        self.systems.watch(session.simulation_mut(), self.is_showing(Tab::Systems));
    }

    fn is_showing(&self, tab: Tab) -> bool {
        self.is_open && self.tab == tab
    }

    fn show_panels(
        &mut self,
        ui: &mut egui::Ui,
        session: &mut Session,
        extension: &mut dyn Extension,
    ) {
        self.network.sample(session, ui.input(|input| input.time));
        // This panel is first, so that what has been typed in it is taken before a click elsewhere acts.
        let details = Panel::right("details").default_size(330.0).show(ui, |ui| {
            let answered = self.show_inquiry(ui, session);
            let edited = details::show(ui, session, &mut self.selection);
            answered.and(edited)
        });
        let time = bottom_panel().show(ui, |ui| {
            let moved = timeline::show(ui, session);
            self.show_tab_row(ui, Some(session.simulation()), extension);
            self.show_tab(ui, session, extension);
            moved
        });
        Panel::left("entities").default_size(200.0).show(ui, |ui| {
            self.entities.show(ui, session.simulation().world(), &mut self.selection);
        });
        if let Err(error) = time.inner.and(details.inner) {
            self.complaint = Some(error.to_string());
        }
    }

    fn show_without_a_match(&mut self, ui: &mut egui::Ui, extension: &mut dyn Extension) {
        bottom_panel().show(ui, |ui| {
            self.show_tab_row(ui, None, extension);
            ui.take_available_space();
            if let Tab::Extension(name) = self.tab {
                extension.show_tab(name, ui);
            } else {
                ui.weak("No match is running.");
            }
        });
    }

    fn show_inquiry(&mut self, ui: &mut egui::Ui, session: &mut Session) -> Result {
        if let Some(field) = self.selection.asked_about.take() {
            self.inquiry = Some(Inquiry::begin(session, field)?);
        }
        if let Some(inquiry) = self.inquiry.take() {
            self.inquiry = inquiry.show(ui, session)?;
        }
        Ok(())
    }

    fn show_tab_row(
        &mut self,
        ui: &mut egui::Ui,
        simulation: Option<&Simulation>,
        extension: &mut dyn Extension,
    ) {
        ui.horizontal(|ui| {
            for tab in [Tab::Changes, Tab::Events, Tab::Systems, Tab::Network] {
                ui.selectable_value(&mut self.tab, tab, format!("{tab:?}"));
            }
            for &name in extension.tabs() {
                ui.selectable_value(&mut self.tab, Tab::Extension(name), name);
            }
            extension.show_tools(ui);
            if let Some(simulation) = simulation {
                self.show_sketch_boxes(ui, simulation.world());
            }
        });
        let failure = simulation.and_then(Simulation::failure);
        if let Some(complaint) = self.complaint.clone().or_else(|| failure.map(Error::to_string)) {
            ui.colored_label(ui.visuals().error_fg_color, complaint);
        }
        ui.separator();
    }

    fn show_sketch_boxes(&mut self, ui: &mut egui::Ui, world: &World) {
        for name in world.sketch_names() {
            let mut is_ticked = self.sketches.remove(name);
            ui.checkbox(&mut is_ticked, name);
            if is_ticked {
                self.sketches.insert(name);
            }
        }
    }

    fn show_tab(
        &mut self,
        ui: &mut egui::Ui,
        session: &mut Session,
        extension: &mut dyn Extension,
    ) {
        ui.take_available_space();
        let is_searching = self.inquiry.as_ref().is_some_and(Inquiry::is_searching);
        match self.tab {
            Tab::Changes => self.changes.show(ui, session, is_searching, &mut self.selection),
            Tab::Events => self.events.show(ui, &mut self.selection),
            Tab::Systems => self.systems.show(ui),
            Tab::Network => self.network.show(ui),
            Tab::Extension(name) => extension.show_tab(name, ui),
        }
    }
}

fn bottom_panel() -> Panel {
    Panel::bottom("time").resizable(true).default_size(180.0)
}
