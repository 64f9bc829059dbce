//! Tickwright's renderer, window and canvas. Games use it as `tickwright::render`.
//!
//! A [`Screen`] draws an engine's frames: in a [`Window`], which in a browser is the page's canvas,
//! or offscreen. F1 opens the inspector on any of them.
//!
//! ```no_run
//! # use tickwright_core::{math::*, *};
//! # use tickwright_engine::Options;
//! # use tickwright_scene::*;
//! use tickwright_render::{Graphics, Orbit, Window};
//!
//! Window::open("A ball")?.run(Graphics::new(), |screen| {
//!     let engine = screen.boot(Rules::new(), Options::new())?;
//!     let mut scene = Scene::new(engine.assets());
//!     scene.add(Sphere::default(), Transform::IDENTITY)?;
//!     let mut orbit = Orbit::around(&scene);
//!     engine.show(scene)?;
//!     screen.on_ui(move |engine, ui| {
//!         ui.label("Drag to turn it.");
//!         orbit.steer(ui);
//!         engine.with_scene(|scene| orbit.apply(scene))?
//!     });
//!     Ok(engine)
//! })?;
//! # Ok::<(), Error>(())
//! ```

mod cameras;
mod draw;
mod error;
mod gpu;
mod graphics;
mod inspector;
mod labels;
mod screen;
mod window;

#[cfg(feature = "sprites")]
pub use cameras::Camera2d;
pub use cameras::{Fly, Follow, Orbit, Steer, world_pointer};
pub use draw::{DrawStats, Pass, PassContext};
pub use egui;
pub use graphics::{Backend, Graphics};
pub use labels::{Bar, Label};
pub use screen::Screen;
#[cfg(not(target_family = "wasm"))]
pub use screen::Screenshot;
pub use wgpu;
pub use window::Window;
#[cfg(target_family = "wasm")]
pub use window::page::Page;

#[allow(clippy::disallowed_types, reason = "frames are paced and timed from outside the ticks")]
type Instant = web_time::Instant;
