//! A small game, and a diary of what happens in it.

use std::sync::{Arc, Mutex};

pub use pollster::block_on;
pub use tickwright_core::*;
pub use tickwright_engine::*;

/// Of the engine's default rate.
pub const TICK: f64 = 1.0 / 60.0;

#[derive(Clone, Default)]
pub struct Diary(Arc<Mutex<Vec<String>>>);

impl Diary {
    pub fn note(&self, entry: impl ToString) {
        self.0.lock().unwrap().push(entry.to_string());
    }

    /// The entries since it was last read.
    pub fn read(&self) -> String {
        std::mem::take(&mut *self.0.lock().unwrap()).join(", ")
    }

    pub fn hook(&self, entry: &'static str) -> impl AsyncFn(&Engine) -> Result + use<> {
        let diary = self.clone();
        async move |_| {
            wait().await;
            diary.note(entry);
            if entry.ends_with('!') { Err(entry.into()) } else { Ok(()) }
        }
    }

    pub fn callback(&self, name: &'static str) -> impl FnMut(&Engine, f64) -> Result + use<> {
        let diary = self.clone();
        move |_, seconds| {
            diary.note(format!("{name} {:.1}", seconds / TICK));
            Ok(())
        }
    }
}

impl Surface for Diary {
    fn draw(&mut self, picture: Picture<'_>) -> Result {
        if picture.scene.is_some() {
            self.note(if picture.lines.is_empty() { "draw" } else { "draw with lines" });
        }
        Ok(())
    }

    fn close(&mut self) -> Result {
        self.note("close");
        Err("the surface would not close".into())
    }
}

/// Is not ready the first time that it is asked.
pub async fn wait() {
    let mut is_ready = false;
    std::future::poll_fn(move |context| {
        context.waker().wake_by_ref();
        if std::mem::replace(&mut is_ready, true) { ().into() } else { std::task::Poll::Pending }
    })
    .await;
}

pub fn options() -> Options {
    Options::new().log_level(log::Level::None)
}

/// An engine that has started, with a simulation bound.
pub fn playing(rules: Rules) -> Engine {
    let engine = Engine::boot(None, rules, options()).unwrap();
    engine.bind(engine.setup(None).build("yard").unwrap()).unwrap();
    block_on(engine.start()).unwrap();
    engine
}

pub fn tick(engine: &Engine) -> u64 {
    engine.with_simulation(|sim| sim.tick()).unwrap()
}

#[track_caller]
pub fn assert_says<T>(outcome: Result<T>, words: &[&str]) {
    let said = outcome.err().expect("it should have been refused").to_string();
    words.iter().for_each(|part| assert!(said.contains(part), "no {part:?} in: {said}"));
}
