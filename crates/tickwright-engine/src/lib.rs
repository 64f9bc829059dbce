//! What a Tickwright game has around its simulation: the frame loop, input, levels, audio, logging
//! and a console. All of it works headless. Games use it as `tickwright::engine`.
//!
//! Nothing here blocks or reads a clock, but [`Engine::run`] and the log, so a browser can drive it.
//!
//! ```
//! # use tickwright_core::*;
//! use tickwright_engine::{Engine, Options};
//!
//! let engine = Engine::boot(None, Rules::new(), Options::new())?;
//! engine.on_start(async |engine| engine.bind(engine.setup(None).build("yard")?).map(drop));
//! engine.on_frame(|engine, _| {
//!     if engine.with_simulation(|sim| sim.tick())? >= 3 {
//!         engine.quit();
//!     }
//!     Ok(())
//! });
//! engine.run()?;
//! # Ok::<(), Error>(())
//! ```

#[cfg(feature = "audio")]
mod audio;
mod console;
mod engine;
mod error;
mod hooks;
mod input;
mod level;
pub mod log;
mod options;
mod surface;
mod timers;

#[cfg(feature = "audio")]
pub use audio::{Audio, Cue, Sound, Voice};
pub use console::Console;
pub use engine::{Engine, LoadedLevel, Paused, Resumed};
pub use hooks::Handle;
pub use input::{
    Action, Actions, Bindings, Control, Device, Finger, FingerPhase, Key, Keymap, KeymapRow, Mouse,
    Pad, Player, Signal, Touch, TouchControls, TouchShape,
};
#[cfg(feature = "sprites")]
pub use level::load_sheets;
pub use level::{
    Scenery, check_exits, full_path, is_map, load_data_models, load_models, load_scenery,
    read_level, read_level_data,
};
pub use options::Options;
pub use surface::{Picture, Surface};
pub use timers::Timers;

/// The engine's version.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Whether this build is for a browser.
pub const IS_BROWSER: bool = cfg!(all(target_family = "wasm", target_os = "unknown"));
