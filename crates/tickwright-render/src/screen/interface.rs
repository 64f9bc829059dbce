//! A frame's user interface: the inspector, the game's own, and the progress of loading.

use std::cell::{Cell, RefCell};
use std::sync::{Arc, Mutex, PoisonError};

use egui::epaint::{ClippedPrimitive, Galley, Shape};
use egui::{Align2, Rect, TexturesDelta};
use tickwright_core::catch_panic;
use tickwright_core::math::UVec2;
use tickwright_core::{Entity, Error, Event, Result};
use tickwright_engine::Engine;
use tickwright_scene::{PreloadProgress, Scene};

use super::Screen;
use super::touch::TouchScreen;
use crate::inspector::ScreenInspector;
use crate::labels::{Canvas, Labels};

/// How long a preload that has gone quiet keeps its bar.
const QUIET_SECONDS: f32 = 20.0;

pub struct Interface {
    pub context: egui::Context,
    /// What has come for the next frame.
    pub input: RefCell<egui::RawInput>,
    /// What the last asked of the window.
    pub requests: RefCell<egui::PlatformOutput>,
    pub hooks: RefCell<Vec<Box<dyn FnMut(&Engine, &mut egui::Ui) -> Result>>>,
    pub wants_cursor: Cell<bool>,
    pub hides_touch_controls: Cell<bool>,
    pub touch: RefCell<TouchScreen>,
    pub asked_to_inspect: Cell<Option<Option<Entity>>>,
    pub labels: RefCell<Labels>,
    #[cfg(feature = "sprites")]
    pub icons: RefCell<super::icons::Icons>,
    inspector: RefCell<ScreenInspector>,
    /// With the seconds since that was heard.
    loading: Arc<Mutex<Option<(PreloadProgress, f32)>>>,
    time: Cell<f64>,
    overlay: RefCell<Overlay>,
    texts: RefCell<Vec<(Arc<Galley>, Rect)>>,
}

/// The interface, ready to be painted.
#[derive(Default)]
pub struct Overlay {
    pub primitives: Vec<ClippedPrimitive>,
    pub textures: TexturesDelta,
    pub pixel_ratio: f32,
    pub seconds: f64,
}

impl Drop for Overlay {
    /// egui takes it for a fault if one that has not been painted is dropped, as it is after an error.
    fn drop(&mut self) {
        self.textures.clear();
    }
}

impl Interface {
    pub fn new() -> Self {
        let context = egui::Context::default();
        // A player's name may be in any script.
        #[cfg(not(target_family = "wasm"))]
        context.add_font_provider(Arc::new(egui_system_font_provider::SystemFontProvider::new()));
        #[cfg(target_family = "wasm")]
        crate::window::glyphs::install(&context);
        context.set_theme(egui::Theme::Dark);
        context.options_mut(|options| {
            // A second pass would run the game's hooks twice in a frame.
            options.max_passes = std::num::NonZero::<usize>::MIN;
            options.zoom_with_keyboard = false;
        });
        context.all_styles_mut(|style| {
            style.interaction.selectable_labels = false;
            style.visuals.widgets.noninteractive.fg_stroke.color = egui::Color32::from_gray(205);
            style.visuals.widgets.inactive.fg_stroke.color = egui::Color32::from_gray(220);
        });
        Self {
            context,
            input: RefCell::default(),
            requests: RefCell::default(),
            hooks: RefCell::default(),
            wants_cursor: Cell::new(false),
            hides_touch_controls: Cell::new(false),
            touch: RefCell::default(),
            asked_to_inspect: Cell::new(None),
            labels: RefCell::default(),
            #[cfg(feature = "sprites")]
            icons: RefCell::default(),
            inspector: RefCell::default(),
            loading: Arc::default(),
            time: Cell::new(0.0),
            overlay: RefCell::default(),
            texts: RefCell::default(),
        }
    }

    pub fn connect(&self, engine: &Engine) {
        let loading = self.loading.clone();
        engine.bus().subscribe(move |progress: &Event<PreloadProgress>| {
            let unfinished = (progress.done < progress.total).then(|| (progress.data.clone(), 0.0));
            *loading.lock().unwrap_or_else(PoisonError::into_inner) = unfinished;
        });
    }

    pub fn run(&self, screen: &Screen, engine: &Engine, seconds: f64) {
        self.time.update(|time| time + seconds);
        self.wants_cursor.set(false);
        self.hides_touch_controls.set(false);
        let mut input = self.input.borrow_mut().take();
        let is_touch = engine.is_played_by_touch();
        self.touch.borrow_mut().adapt(&self.context, is_touch, &mut input.events);
        let whole = screen.size().as_vec2();
        // With no area it keeps the layout that it had.
        let whole = Rect::from_min_max([0.0; 2].into(), whole.to_array().into());
        input.screen_rect = input.screen_rect.or(whole.is_positive().then_some(whole));
        input.time = Some(self.time.get());
        let output = self.context.run_ui(input, |ui| {
            // A phone's notch and its rounded corners cover the scene, but none of the interface.
            let safe_area = ui.content_rect();
            if safe_area == ui.viewport_rect() {
                self.show(screen, engine, ui);
            } else {
                let mut inset = ui.new_child(egui::UiBuilder::new().max_rect(safe_area));
                self.show(screen, engine, &mut inset);
            }
            self.labels.borrow_mut().prepare(engine, &self.context, seconds);
        });

        let mut texts = self.texts.borrow_mut();
        texts.clear();
        for clipped in &output.shapes {
            if let Shape::Text(text) = &clipped.shape {
                let place = text.visual_bounding_rect().intersect(clipped.clip_rect);
                texts.extend(place.is_positive().then(|| (text.galley.clone(), place)));
            }
        }
        self.requests.replace(output.platform_output);
        let overlay = &mut *self.overlay.borrow_mut();
        overlay.primitives = self.context.tessellate(output.shapes, output.pixels_per_point);
        overlay.textures.append(output.textures_delta);
        (overlay.pixel_ratio, overlay.seconds) = (output.pixels_per_point, seconds);
    }

    fn show(&self, screen: &Screen, engine: &Engine, ui: &mut egui::Ui) {
        let mut inspector = self.inspector.borrow_mut();
        if let Some(entity) = self.asked_to_inspect.take() {
            inspector.open(entity);
        }
        inspector.show_panels(screen, engine, ui);
        // A hook may add another.
        let mut hooks = self.hooks.take();
        for hook in &mut hooks {
            if let Err(error) = catch_panic(|| hook(engine, ui)).flatten() {
                tracing::error!("the user interface failed: {error}");
            }
        }
        self.hooks.borrow_mut().splice(..0, hooks);
        inspector.show_in_world(engine, ui);
        if inspector.is_open() {
            self.wants_cursor.set(false);
            self.hides_touch_controls.set(true);
        }
        self.show_touch_controls(engine, ui);
        let loading = &mut *self.loading.lock().unwrap_or_else(PoisonError::into_inner);
        // Nothing is heard of a preload that is dropped.
        loading.iter_mut().for_each(|(_, quiet)| *quiet += ui.input(|input| input.unstable_dt));
        loading.take_if(|(_, quiet)| *quiet > QUIET_SECONDS && !engine.is_loading());
        match loading {
            Some((PreloadProgress { done, total, .. }, _)) => {
                show_loading(
                    ui,
                    *done as f32 / *total as f32,
                    &format!("Loaded {done} of {total}"),
                );
            }
            None if engine.is_loading() => show_loading(ui, 0.0, "Loading"),
            None => {}
        }
    }

    fn show_touch_controls(&self, engine: &Engine, ui: &egui::Ui) {
        let mut touch = self.touch.borrow_mut();
        if engine.is_played_by_touch() && !self.hides_touch_controls.get() {
            touch.show_controls(engine, ui, self.wants_cursor.get());
        } else {
            touch.hide_controls();
        }
    }

    /// Opens the inspector, which says why the game has been paused.
    pub fn report(&self, failure: &Error) {
        self.inspector.borrow_mut().report(failure);
    }

    /// With the labels of the scene that is about to be drawn, on a screen of this size, under the rest.
    pub fn take_overlay(&self, scene: Option<&Scene>, size: UVec2) -> Overlay {
        let mut overlay = self.overlay.take();
        let mut labels = self.labels.borrow_mut();
        if let Some(scene) = scene {
            let canvas = Canvas { scene, pixels: size.as_vec2(), pixel_ratio: overlay.pixel_ratio };
            let shapes = labels.paint(&canvas, &mut self.texts.borrow_mut());
            if !shapes.is_empty() {
                let mut primitives = self.context.tessellate(shapes, overlay.pixel_ratio);
                primitives.append(&mut overlay.primitives);
                overlay.primitives = primitives;
            }
        }
        labels.end_frame();
        overlay
    }

    pub fn texts(&self) -> Vec<(String, Rect)> {
        self.texts.borrow().iter().map(|(galley, place)| (galley.text().into(), *place)).collect()
    }
}

fn show_loading(ui: &egui::Ui, share: f32, text: &str) {
    let area =
        egui::Area::new(egui::Id::unique("loading")).anchor(Align2::CENTER_BOTTOM, [0.0, -48.0]);
    area.interactable(false).show(ui, |ui| {
        ui.add(egui::ProgressBar::new(share).desired_width(280.0).text(text));
    });
}
