//! What an engine's frames are drawn on.

mod commands;
#[cfg(feature = "sprites")]
mod icons;
mod interface;
#[cfg(not(target_family = "wasm"))]
mod offscreen;
mod painter;
mod pane;
#[cfg(not(target_family = "wasm"))]
mod picture_file;
mod touch;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

#[cfg(not(target_family = "wasm"))]
pub use offscreen::Screenshot;
use tickwright_core::math::UVec2;
use tickwright_core::{Entity, Result, Rules};
use tickwright_engine::{Engine, Finger, Options, Picture, Surface};
use winit::window::Window;

use self::interface::Interface;
use self::painter::Painter;
use self::pane::Pane;
use crate::error::error;
use crate::gpu::Gpu;
use crate::{Backend, DrawStats, Graphics, Pass};

/// A window, a canvas or a texture, with its device, its user interface and the inspector. Clones are
/// the same screen.
#[derive(Clone)]
pub struct Screen(pub(crate) Rc<Parts>);

pub(crate) struct Parts {
    pub gpu: Gpu,
    pub interface: Interface,
    pub output: RefCell<Output>,
    painter: RefCell<Painter>,
    stats: Cell<DrawStats>,
    follows_pixel_ratio: bool,
    /// Whether drawing has failed, as against a tick.
    pub has_failed: Cell<bool>,
}

pub(crate) enum Output {
    Pane(Pane),
    /// It has a texture only while a screenshot is being taken, and draws nothing otherwise.
    #[cfg(not(target_family = "wasm"))]
    Offscreen(UVec2, Option<wgpu::TextureView>),
}

impl Screen {
    pub(crate) async fn in_window(graphics: &Graphics, window: Arc<Window>) -> Result<Self> {
        let (gpu, surface) = Gpu::open(graphics, Some(&window)).await?;
        let pane = Pane::new(&gpu, window, surface.expect("a window is given a surface"))?;
        Ok(Self::new(gpu, graphics, pane.format(), Output::Pane(pane)))
    }

    fn new(gpu: Gpu, graphics: &Graphics, format: wgpu::TextureFormat, output: Output) -> Self {
        Self(Rc::new(Parts {
            interface: Interface::new(),
            output: RefCell::new(output),
            painter: RefCell::new(Painter::new(&gpu, graphics, format)),
            stats: Cell::default(),
            follows_pixel_ratio: graphics.follows_pixel_ratio,
            has_failed: Cell::new(false),
            gpu,
        }))
    }

    /// [Boots](Engine::boot) an engine that draws here.
    pub fn boot(&self, rules: Rules, options: Options) -> Result<Engine> {
        let engine = Engine::boot(Some(Box::new(Attachment(self.clone()))), rules, options)?;
        self.0.interface.connect(&engine);
        commands::add(self, &engine).map(|()| engine)
    }

    /// Adds to the user interface of every frame, paused or not. It is given the space that the
    /// inspector leaves. Its error is logged.
    pub fn on_ui(&self, show: impl FnMut(&Engine, &mut egui::Ui) -> Result + 'static) {
        self.0.interface.hooks.borrow_mut().push(Box::new(show));
    }

    /// Adds drawing of the game's own to every frame.
    pub fn add_pass(&self, pass: impl Pass + 'static) -> Result {
        let painter = self.0.painter.try_borrow_mut();
        let mut painter =
            painter.map_err(|_| error!(Argument, "a pass cannot be added from inside one"))?;
        painter.renderer.passes.push(Box::new(pass));
        Ok(())
    }

    /// For this frame, hides the cursor and gives the mouse to the engine's players, unless the
    /// inspector is open. On a touch screen, a drag is then the mouse's motion.
    pub fn capture_cursor(&self) {
        self.0.interface.wants_cursor.set(true);
    }

    /// For this frame, takes a touch screen's sticks and buttons away, as a menu over the game does.
    pub fn hide_touch_controls(&self) {
        self.0.interface.hides_touch_controls.set(true);
    }

    /// Takes what a finger has done, as a window or a test may say. It goes to a stick or a button of
    /// the engine that it [booted](Self::boot), or else to the user interface in the next frame.
    pub fn touch(&self, engine: &Engine, finger: Finger) {
        let Interface { touch, input, context, .. } = &self.0.interface;
        touch.borrow_mut().hear(engine, context, finger, &mut input.borrow_mut().events);
    }

    /// Opens the inspector, as F1 does, perhaps at an entity.
    pub fn inspect(&self, entity: Option<Entity>) {
        self.0.interface.asked_to_inspect.set(Some(entity));
    }

    /// Gives the user interface a key, a click or some text in the next frame, as a test may.
    pub fn send(&self, event: egui::Event) {
        self.0.interface.input.borrow_mut().events.push(event);
    }

    /// Each text that the last frame showed, and where, in points.
    pub fn texts(&self) -> Vec<(String, egui::Rect)> {
        self.0.interface.texts()
    }

    /// Its size in pixels.
    pub fn size(&self) -> UVec2 {
        match &*self.0.output.borrow() {
            Output::Pane(pane) => pane.size(),
            #[cfg(not(target_family = "wasm"))]
            Output::Offscreen(size, _) => *size,
        }
    }

    /// The pixels that the scene has. They are fewer if it does not
    /// [follow the pixel ratio](Graphics::follow_pixel_ratio).
    pub fn scene_size(&self) -> UVec2 {
        let pixel_ratio = self.0.interface.context.pixels_per_point();
        painter::scene_size(self.size(), pixel_ratio, self.0.follows_pixel_ratio)
    }

    /// The back end that it draws through.
    pub fn backend(&self) -> Backend {
        self.0.gpu.backend
    }

    /// What the last frame that was drawn took.
    pub fn stats(&self) -> DrawStats {
        self.0.stats.get()
    }

    fn draw(&self, picture: Picture<'_>) -> Result {
        let Parts { gpu, interface, output, painter, stats, .. } = &*self.0;
        let mut overlay = interface.take_overlay(picture.scene, self.size());
        let mut painter = painter.borrow_mut();
        painter.update_textures(gpu, &mut overlay);
        let (frame, view) = match &mut *output.borrow_mut() {
            Output::Pane(pane) => {
                let frame = pane.next_frame(gpu)?;
                let view = frame.as_ref().map(|own| own.texture.create_view(&Default::default()));
                (frame, view)
            }
            #[cfg(not(target_family = "wasm"))]
            Output::Offscreen(_, view) => (None, view.clone()),
        };
        if let Some(view) = view {
            let drawn = painter.paint(gpu, &view, picture, &mut overlay)?;
            stats.set(DrawStats { frame_seconds: overlay.seconds, ..drawn });
        }
        if let (Output::Pane(pane), Some(frame)) = (&*output.borrow(), frame) {
            pane.present(gpu, frame);
        }
        painter.free_textures(&mut overlay);
        gpu.check()
    }
}

/// A screen, as its engine has it.
struct Attachment(Screen);

impl Surface for Attachment {
    fn interact(&mut self, engine: &Engine, seconds: f64) -> Result {
        self.0.0.interface.run(&self.0, engine, seconds);
        Ok(())
    }

    fn draw(&mut self, picture: Picture<'_>) -> Result {
        let Self(screen) = self;
        screen.0.has_failed.set(true);
        screen.draw(picture).inspect(|()| screen.0.has_failed.set(false))
    }

    /// Hooks and passes may hold the screen, which would keep it for ever.
    fn close(&mut self) -> Result {
        let Self(Screen(parts)) = self;
        parts.interface.hooks.take();
        parts.painter.borrow_mut().renderer.passes.clear();
        Ok(())
    }
}
