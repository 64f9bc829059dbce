//! Ctrl-C and SIGTERM, which stop a run at its next tick, so that its files are still written.

#![expect(clippy::disallowed_types, reason = "the clock times signals, from outside the ticks")]

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use crate::engine::Engine;
use crate::{Result, Simulation};

/// A signal that comes this long after the first ends the process, in case a tick never does. One
/// that comes sooner is no sign of impatience: `timeout` sends two at once.
const PATIENCE: Duration = Duration::from_secs(2);
/// What a shell reports for a program that Ctrl-C has killed.
const KILLED: i32 = 130;

static FIRST_SIGNAL: OnceLock<Instant> = OnceLock::new();

/// From here on a signal only asks for a stop.
pub fn listen() {
    listen_with(|| ());
}

/// The same, and calls this on each signal, from another thread.
pub fn listen_with(on_signal: impl Fn() + Send + 'static) {
    set_handler(move || {
        if FIRST_SIGNAL.get_or_init(Instant::now).elapsed() > PATIENCE {
            std::process::exit(KILLED);
        }
        on_signal();
    });
}

/// A handler that the game has set goes on being called too.
#[cfg(unix)]
fn set_handler(handler: impl Fn() + Send + 'static) {
    use std::io::{IsTerminal, stderr};

    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    use signal_hook::iterator::Signals;

    // `nohup` takes the terminal away, and what it starts is meant to outlast a hang-up.
    let hang_up = stderr().is_terminal().then_some(SIGHUP);
    if let Ok(mut signals) = Signals::new([SIGINT, SIGTERM].into_iter().chain(hang_up)) {
        std::thread::spawn(move || signals.forever().for_each(|_| handler()));
    }
}

#[cfg(windows)]
fn set_handler(handler: impl Fn() + Send + 'static) {
    _ = ctrlc::set_handler(handler);
}

/// Begins to listen for Ctrl-C and SIGTERM, and gives what waits for one. It is for a tool that runs until it is
/// stopped, and so listens before it says that it is ready.
pub fn wait_for_signal() -> impl FnOnce() {
    let (sender, signals) = std::sync::mpsc::channel();
    listen_with(move || _ = sender.send(()));
    move || _ = signals.recv()
}

/// Whether a stop has been asked for.
pub fn has_come() -> bool {
    FIRST_SIGNAL.get().is_some()
}

/// Has an engine quit on a signal, even while it is paused.
pub fn quit_on_it(engine: &Engine) {
    listen();
    engine.on_every_frame(|engine, _| {
        if has_come() {
            engine.quit();
        }
        Ok(())
    });
}

/// An error after a signal, for a command whose success would say that it had seen every tick.
pub fn check_none(what: &str, sim: &Simulation) -> Result {
    if has_come() {
        return Err(format!("{what} was interrupted at tick {}", sim.tick()).into());
    }
    Ok(())
}
