//! A window or a canvas, and the loop that runs an engine in it.

mod frames;
#[cfg(target_family = "wasm")]
pub mod glyphs;
mod input;
#[cfg(target_family = "wasm")]
pub mod page;
#[cfg(target_family = "wasm")]
mod text_entry;

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use tickwright_core::Result;
use tickwright_core::math::UVec2;
use tickwright_engine::Engine;
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use self::frames::FrameLoop;
use crate::error::error;
use crate::{Graphics, Instant, Screen};

/// A window. In a browser it is the page's canvas whose id is `tickwright`.
pub struct Window {
    events: EventLoop<()>,
    attributes: winit::window::WindowAttributes,
}

impl Window {
    /// Connects to the display, which a program can do once. The error is for there being none.
    pub fn open(title: &str) -> Result<Self> {
        // winit panics where the system lacks the library for keyboards.
        let events = tickwright_core::catch_panic(EventLoop::new)?;
        let events = events.map_err(|cause| {
            // It starts with the place in winit's source.
            let cause = cause.to_string();
            error!(
                Missing,
                "{}",
                cause.split_once(": ").map_or(&*cause, |(_, why)| why).trim_end_matches('.')
            )
        })?;
        let attributes = winit::window::Window::default_attributes().with_title(title);
        #[cfg(target_family = "wasm")]
        let attributes = page::adopt_canvas(attributes)?;
        Ok(Self { events, attributes }.size(UVec2::new(1280, 720)))
    }

    /// Its size to begin with, in points. The default is 1280 by 720. A canvas has what the page gives it.
    #[must_use]
    pub fn size(mut self, size: UVec2) -> Self {
        let size = winit::dpi::LogicalSize::new(size.x.max(1), size.y.max(1));
        self.attributes.inner_size = cfg!(not(target_family = "wasm")).then_some(size.into());
        self
    }

    /// Opens a screen in it, and has `boot` make an engine [on that](Screen::boot). It starts the engine,
    /// runs its frames until it quits or the window is closed, and stops it.
    ///
    /// A tick or a driver that fails pauses the game, so that it can be looked into. In a browser this
    /// returns at once, and an error is shown in the page.
    pub fn run(
        self,
        graphics: Graphics,
        boot: impl FnOnce(&Screen) -> Result<Engine> + 'static,
    ) -> Result {
        graphics.validate()?;
        let app = App {
            plan: Some((self.attributes, graphics, Box::new(boot))),
            opening: None,
            frames: None,
            outcome: Ok(()),
        };
        #[cfg(target_family = "wasm")]
        {
            use winit::platform::web::{EventLoopExtWebSys, WaitUntilStrategy};
            // A page's own timers all but stop while it is hidden, and a worker's do not.
            self.events.set_wait_until_strategy(WaitUntilStrategy::Worker);
            self.events.spawn_app(app);
            Ok(())
        }
        #[cfg(not(target_family = "wasm"))]
        {
            let mut app = app;
            let ran = self.events.run_app(&mut app);
            app.outcome.and(ran.map_err(|cause| error!(Io, "the window failed: {cause}")))
        }
    }
}

type Task<T> = Pin<Box<dyn Future<Output = Result<T>>>>;

/// Tasks are looked at in every turn of the loop, and so need no waking.
fn poll<T>(task: &mut Option<Task<T>>) -> Result<Option<T>> {
    let progress =
        task.as_mut().map(|own| own.as_mut().poll(&mut Context::from_waker(Waker::noop())));
    let Some(Poll::Ready(outcome)) = progress else { return Ok(None) };
    *task = None;
    outcome.map(Some)
}

struct App {
    plan: Option<(
        winit::window::WindowAttributes,
        Graphics,
        Box<dyn FnOnce(&Screen) -> Result<Engine>>,
    )>,
    opening: Option<Task<FrameLoop>>,
    frames: Option<FrameLoop>,
    outcome: Result,
}

impl App {
    fn note(&mut self, outcome: Result) {
        if let Err(error) = outcome {
            #[cfg(target_family = "wasm")]
            page::Page::show_failure(&error.to_string());
            self.outcome = std::mem::replace(&mut self.outcome, Ok(())).and(Err(error));
            self.frames.iter_mut().for_each(FrameLoop::stop);
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let Some((attributes, graphics, boot)) = self.plan.take() else { return };
        let window = events.create_window(attributes);
        self.opening = Some(Box::pin(async move {
            let window =
                Arc::new(window.map_err(|cause| error!(Io, "cannot open a window: {cause}"))?);
            let screen = Screen::in_window(&graphics, window.clone()).await?;
            Ok(FrameLoop::new(window, boot(&screen)?, screen))
        }));
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let outcome = self.frames.as_mut().map_or(Ok(()), |frames| frames.hear(&event));
        self.note(outcome);
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        self.frames.iter_mut().for_each(|frames| frames.hear_device(&event));
    }

    /// Where the system ends a program, as macOS does for its menu, this is all the warning there is.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        let Some(mut frames) = self.frames.take() else { return };
        frames.stop();
        let start = Instant::now();
        while !frames.has_stopped() && start.elapsed() < Duration::from_secs(2) {
            self.note(frames.turn());
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let opened =
            poll(&mut self.opening).map(|opened| self.frames = self.frames.take().or(opened));
        self.note(opened);
        let turned = self.frames.as_mut().map_or(Ok(()), FrameLoop::turn);
        self.note(turned);
        self.frames.take_if(|frames| frames.has_stopped());
        if self.plan.is_none() && self.opening.is_none() && self.frames.is_none() {
            return events.exit();
        }
        let soon = || Instant::now() + Duration::from_millis(5);
        events.set_control_flow(ControlFlow::WaitUntil(
            self.frames.as_ref().map_or_else(soon, FrameLoop::next_turn),
        ));
    }
}
