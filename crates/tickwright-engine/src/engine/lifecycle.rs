//! Starting, stopping and saving, and the hooks of those.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::task::Poll;

use tickwright_core::Result;
use tickwright_files::Save;
use tickwright_session::Session;

use super::{Engine, borrow};
use crate::error::{catch, error};
use crate::hooks::{Hooks, Task};
use crate::{Handle, VERSION};

#[derive(Clone, Copy, Default, PartialEq)]
enum Life {
    #[default]
    Booted,
    Starting,
    Running,
    Stopping,
    Stopped,
}

type Hook = dyn for<'a> Fn(&'a Engine) -> Task<'a>;
type Custom = BTreeMap<String, String>;
type SaveHook = dyn for<'a> Fn(&'a Engine, &'a mut Custom) -> Task<'a>;

#[derive(Default)]
pub struct Lifecycle {
    life: Cell<Life>,
    before_start: Hooks<Hook>,
    start: Hooks<Hook>,
    teardown: Hooks<Hook>,
    before_save: Hooks<SaveHook>,
}

fn boxed(hook: impl AsyncFn(&Engine) -> Result + 'static) -> Rc<Hook> {
    let hook = Rc::new(hook);
    Rc::new(move |engine| {
        let hook = hook.clone();
        Box::pin(async move { hook(engine).await })
    })
}

/// Makes a hook's panic its error.
async fn guarded(mut hook: Task<'_>) -> Result {
    let poll =
        |context: &mut std::task::Context<'_>| match catch(|| Ok(hook.as_mut().poll(context))) {
            Ok(progress) => progress,
            Err(panic) => Poll::Ready(Err(panic)),
        };
    std::future::poll_fn(poll).await
}

/// Starting and stopping. Hooks of one kind run in the order in which they were added, and each is
/// awaited before the next.
impl Engine {
    /// Adds a hook that runs before the frame loop starts.
    pub fn before_start(&self, hook: impl AsyncFn(&Engine) -> Result + 'static) -> Handle {
        self.0.lifecycle.before_start.add(boxed(hook))
    }

    /// Adds one that runs once the loop has started. Frames go on while it waits.
    pub fn on_start(&self, hook: impl AsyncFn(&Engine) -> Result + 'static) -> Handle {
        self.0.lifecycle.start.add(boxed(hook))
    }

    /// Adds one that runs when the loop has stopped, while all else is still there.
    pub fn on_teardown(&self, hook: impl AsyncFn(&Engine) -> Result + 'static) -> Handle {
        self.0.lifecycle.teardown.add(boxed(hook))
    }

    /// Adds one that runs before a [`save`](Self::save), and can fill in the custom part of its envelope.
    pub fn before_save(
        &self,
        hook: impl AsyncFn(&Engine, &mut BTreeMap<String, String>) -> Result + 'static,
    ) -> Handle {
        let hook = Rc::new(hook);
        self.0.lifecycle.before_save.add(Rc::new(move |engine, custom| {
            let hook = hook.clone();
            Box::pin(async move { hook(engine, custom).await })
        }))
    }

    /// Runs the before-start hooks, lets [frames](Self::frame) run, and runs the start hooks.
    ///
    /// # Errors
    /// The first hook to fail ends it, and the engine is then to be stopped. It cannot start again
    /// after that. Starting twice only warns.
    pub async fn start(&self) -> Result {
        self.check_not_stopped()?;
        let Lifecycle { life, before_start, start, .. } = &self.0.lifecycle;
        if life.get() != Life::Booted {
            tracing::warn!("the engine has been started already");
            return Ok(());
        }
        life.set(Life::Starting);
        self.run_hooks(before_start, Life::Starting).await?;
        if life.get() == Life::Starting {
            life.set(Life::Running);
            self.update_hearing();
        }
        self.run_hooks(start, Life::Running).await
    }

    /// The rest are passed over if the engine is stopped meanwhile.
    async fn run_hooks(&self, hooks: &Hooks<Hook>, during: Life) -> Result {
        for (_, hook) in hooks.iter() {
            if self.0.lifecycle.life.get() == during {
                guarded(hook(self)).await?;
            }
        }
        Ok(())
    }

    /// Whether it has started, and has not been stopped.
    pub fn is_running(&self) -> bool {
        self.0.lifecycle.life.get() == Life::Running
    }

    /// Halts the loop and runs the teardown hooks. Then it lets go of the console; of the timers and
    /// tasks; of the match, which it [leaves](Session::leave), and its scene; and of the audio and the surface.
    ///
    /// # Errors
    /// A failure is logged and skips nothing, and the first is returned. Stopping twice only warns.
    pub async fn stop(&self) -> Result {
        let Lifecycle { life, teardown, .. } = &self.0.lifecycle;
        if matches!(life.get(), Life::Stopping | Life::Stopped) {
            tracing::warn!("the engine has been stopped already");
            return Ok(());
        }
        life.set(Life::Stopping);
        self.update_hearing();
        let mut outcome = Ok(());
        let mut note = |what: &str, step: Result| {
            let step = step.inspect_err(|error| tracing::error!("{what} failed: {error}"));
            if outcome.is_ok() {
                outcome = step;
            }
        };
        for (_, hook) in teardown.iter() {
            note("a teardown hook", guarded(hook(self)).await);
        }
        if let Some(console) = self.console() {
            console.close();
        }
        self.forget_hooks();
        note("leaving the match", self.leave_match());
        note("dropping the scene", borrow(&self.0.stage, "scene").map(|mut stage| *stage = None));
        #[cfg(feature = "audio")]
        if let Some(audio) = self.audio() {
            audio.close();
        }
        let surface = borrow(&self.0.surface, "surface").map(|mut surface| surface.take());
        note(
            "closing the surface",
            surface.and_then(|own| own.map_or(Ok(()), |mut own| own.close())),
        );
        life.set(Life::Stopped);
        tracing::info!("Tickwright {VERSION} has stopped");
        outcome
    }

    fn leave_match(&self) -> Result {
        match self.set_session(None)? {
            Some(mut session) => session.leave(),
            None => Ok(()),
        }
    }

    /// They may hold clones of the engine, which would keep it for ever.
    fn forget_hooks(&self) {
        let Lifecycle { before_start, start, teardown, before_save, .. } = &self.0.lifecycle;
        [before_start, start, teardown].into_iter().for_each(Hooks::clear);
        before_save.clear();
        self.0.frames.clear();
        self.0.timers.cancel_all();
    }

    /// Runs the before-save hooks, and [saves](Session::save) the match. If a hook fails there is no save.
    pub async fn save(&self) -> Result<Save> {
        let mut custom = Custom::new();
        for (_, hook) in self.0.lifecycle.before_save.iter() {
            guarded(hook(self, &mut custom)).await?;
        }
        let mut save = self.with_session(Session::save)??;
        save.custom_mut().append(&mut custom);
        Ok(save)
    }

    pub(super) fn is_stopping(&self) -> bool {
        self.0.lifecycle.life.get() == Life::Stopping
    }

    pub(super) fn has_stopped(&self) -> bool {
        self.0.lifecycle.life.get() == Life::Stopped
    }

    pub(super) fn check_not_stopped(&self) -> Result {
        match self.0.lifecycle.life.get() {
            Life::Stopped => Err(error!(Halted, "the engine has stopped; boot another")),
            _ => Ok(()),
        }
    }
}
