//! The frames of an engine that is running in a window.

use std::sync::Arc;
use std::time::Duration;

use tickwright_core::{ErrorKind, Result};
use tickwright_engine::Engine;
use winit::event::{DeviceEvent, WindowEvent};
use winit::window::Window;

use super::input::{self, Input};
use super::{Task, poll};
use crate::screen::Output;
use crate::{Instant, Screen};

/// The shortest frame, where the display sets no pace.
const SHORTEST: Duration = Duration::from_millis(3);
/// A window that cannot be seen draws nothing, and may not be let to. Its game goes on, in frames of this length.
const UNSEEN: Duration = Duration::from_millis(50);

pub struct FrameLoop {
    window: Arc<Window>,
    engine: Engine,
    screen: Screen,
    input: Input,
    starting: Option<Task<()>>,
    stopping: Option<Task<()>>,
    is_stopping: bool,
    is_occluded: bool,
    /// Whether it is that, or minimised, or has no area.
    is_unseen: bool,
    last_frame: Instant,
    /// When it asked to draw, if it has yet to be let.
    asked_at: Option<Instant>,
}

impl FrameLoop {
    pub fn new(window: Arc<Window>, engine: Engine, screen: Screen) -> Self {
        #[cfg(target_family = "wasm")]
        super::page::connect(&engine, &screen);
        let own = engine.clone();
        Self {
            input: Input::new(&window, &screen),
            starting: Some(Box::pin(async move { own.start().await })),
            stopping: None,
            is_stopping: false,
            is_occluded: false,
            is_unseen: false,
            last_frame: Instant::now(),
            asked_at: None,
            window,
            engine,
            screen,
        }
    }

    pub fn hear(&mut self, event: &WindowEvent) -> Result {
        match event {
            WindowEvent::RedrawRequested => {
                self.asked_at = None;
                return self.frame(self.is_unseen);
            }
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.stop(),
            WindowEvent::Occluded(is_occluded) => self.is_occluded = *is_occluded,
            WindowEvent::Touch(touch) => {
                self.screen.touch(&self.engine, input::finger(&self.screen, touch));
            }
            _ => self.input.hear(&self.window, &self.engine, event),
        }
        Ok(())
    }

    pub fn hear_device(&mut self, event: &DeviceEvent) {
        self.input.hear_device(&self.engine, event);
    }

    /// Does what is due between frames.
    pub fn turn(&mut self) -> Result {
        if self.is_stopping {
            // A teardown hook may be waiting for a task.
            return poll(&mut self.stopping).and(self.engine.frame(0.0));
        }
        let was_running = self.engine.is_running();
        poll(&mut self.starting)?;
        if self.engine.is_running() && !was_running {
            #[cfg(target_family = "wasm")]
            super::page::uncover();
            // However long the hooks took before the first frame, none of that is game time.
            self.last_frame = Instant::now();
        }
        match self.asked_at {
            _ if self.engine.has_quit()
                || (self.starting.is_none() && !self.engine.is_running()) =>
            {
                self.stop();
            }
            _ if Instant::now() < self.next_turn() => {}
            Some(_) => {
                self.asked_at = Some(Instant::now());
                self.frame(true)?;
            }
            None => {
                self.asked_at = Some(Instant::now());
                self.window.request_redraw();
            }
        }
        Ok(())
    }

    pub fn next_turn(&self) -> Instant {
        match self.asked_at {
            _ if self.is_stopping => Instant::now() + SHORTEST,
            Some(then) => then + UNSEEN,
            None if self.is_unseen => self.last_frame + UNSEEN,
            None => self.last_frame + SHORTEST,
        }
    }

    pub fn stop(&mut self) {
        if !std::mem::replace(&mut self.is_stopping, true) {
            let engine = self.engine.clone();
            self.stopping = Some(Box::pin(async move { engine.stop().await }));
        }
    }

    pub fn has_stopped(&self) -> bool {
        self.is_stopping && self.stopping.is_none()
    }

    fn frame(&mut self, is_hidden: bool) -> Result {
        if self.is_stopping {
            return Ok(());
        }
        let Self { window, engine, screen, input, .. } = self;
        match &mut *screen.0.output.borrow_mut() {
            Output::Pane(pane) => pane.is_hidden = is_hidden,
            #[cfg(not(target_family = "wasm"))]
            Output::Offscreen(..) => {}
        }
        let then = std::mem::replace(&mut self.last_frame, Instant::now());
        input.before_frame(window, screen);
        let outcome = engine.frame((self.last_frame - then).as_secs_f64());
        input.after_frame(window, engine, screen);
        self.is_unseen = self.is_occluded
            || window.is_minimized() == Some(true)
            || screen.size().min_element() == 0;
        match outcome {
            Err(error) if !screen.0.has_failed.get() && !engine.is_paused() => {
                tracing::error!("{error}");
                engine.pause("a failure");
                if error.kind() != ErrorKind::Network {
                    screen.0.interface.report(&error);
                }
                Ok(())
            }
            outcome => outcome,
        }
    }
}
