//! Where loads run.

use std::pin::Pin;

/// One file's reading and parsing, for an [executor](super::Assets::run_on) to run to its end.
pub type LoadTask = Pin<Box<dyn Future<Output = ()> + Send>>;

/// Each load has a pooled thread to itself, so a source that blocks holds up no other.
#[cfg(not(target_family = "wasm"))]
pub fn spawn(task: LoadTask) {
    blocking::unblock(move || pollster::block_on(task)).detach();
}

#[cfg(target_family = "wasm")]
pub fn spawn(task: LoadTask) {
    wasm_bindgen_futures::spawn_local(task);
}
