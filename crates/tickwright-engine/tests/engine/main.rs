//! The engine, headless, with frames of whatever length a test likes.

#[cfg(feature = "audio")]
mod audio;
mod console;
mod exports;
mod frames;
mod input;
mod keymaps;
mod level_data;
mod levels;
mod lifecycle;
mod rig;
mod sessions;
#[cfg(feature = "sprites")]
mod sprites;
mod touch;
