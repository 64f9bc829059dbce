//! The engine. Each file here adds one part of its work.

mod campaign;
mod frame;
mod levels;
mod lifecycle;
#[cfg(not(target_family = "wasm"))]
mod run;
mod session;

use std::cell::{Cell, RefCell, RefMut};
use std::rc::Rc;

pub use frame::{Paused, Resumed};
pub use levels::LoadedLevel;
use tickwright_core::{Bus, Result, Rules, Setup, TickRate};
use tickwright_scene::{Assets, Scene};

use self::frame::Loop;
use self::levels::Stage;
use self::lifecycle::Lifecycle;
use self::session::SessionSlot;
use crate::error::error;
use crate::input::{Hearing, Switchboard};
use crate::log::{self, Logger};
use crate::{
    Action, Bindings, Console, Control, Device, Keymap, Options, Player, Scenery, Signal, Surface,
    Timers, VERSION,
};

/// A game's frame loop, and all that is in it. Clones are the same engine, on the same thread.
///
/// Its session, simulation, scene and driver are lent to closures, so that nothing holds them while a hook
/// waits. Asking for one that is lent already is an error.
#[derive(Clone)]
pub struct Engine(Rc<Parts>);

struct Parts {
    rules: Rules,
    options: Options,
    assets: Assets,
    bus: Bus,
    lifecycle: Lifecycle,
    frames: Loop,
    timers: Timers,
    input: RefCell<Switchboard>,
    console: Option<Console>,
    #[cfg(feature = "audio")]
    audio: Option<crate::Audio>,
    surface: RefCell<Option<Box<dyn Surface>>>,

    session: SessionSlot,
    stage: RefCell<Option<Stage>>,
    /// What that is of, or is being loaded for.
    scenery: RefCell<Scenery>,
    scenery_turn: Cell<u64>,
    awaits_scenery: Cell<bool>,
    logger: RefCell<Logger>,
}

fn borrow<'a, T>(part: &'a RefCell<T>, name: &str) -> Result<RefMut<'a, T>> {
    part.try_borrow_mut().map_err(|_| error!(Argument, "the engine's {name} is in use already"))
}

impl Engine {
    /// An engine that has yet to be [started](Self::start), with no scene and no simulation. With no
    /// surface it draws nothing.
    pub fn boot(surface: Option<Box<dyn Surface>>, rules: Rules, options: Options) -> Result<Self> {
        options.validate()?;
        let log_level = match options.log_level {
            Some(level) => level,
            None => log::level_from_environment()?.unwrap_or(log::Level::Debug),
        };
        log::set_level(log_level);
        tracing::info!("Tickwright {VERSION} is booting");
        Ok(Self(Rc::new(Parts {
            rules,
            assets: options.assets.clone().unwrap_or_else(|| Assets::embedded(&[])),
            bus: Bus::new(),
            lifecycle: Lifecycle::default(),
            frames: Loop::default(),
            timers: Timers::default(),
            input: RefCell::default(),
            console: options.console.as_deref().map(Console::new),
            #[cfg(feature = "audio")]
            audio: match &options.audio_channels[..] {
                [] => None,
                channels => Some(crate::Audio::open(channels)?),
            },
            surface: RefCell::new(surface),
            session: SessionSlot::default(),
            stage: RefCell::new(None),
            scenery: RefCell::default(),
            scenery_turn: Cell::new(0),
            awaits_scenery: Cell::new(false),
            logger: RefCell::new(Logger::new("game")),
            options,
        })))
    }

    /// The game's rules.
    pub fn rules(&self) -> Rules {
        self.0.rules.clone()
    }

    /// The outer bus. It has the engine's own events, and those of whichever simulation is bound.
    pub fn bus(&self) -> &Bus {
        &self.0.bus
    }

    /// The cache of assets.
    pub fn assets(&self) -> &Assets {
        &self.0.assets
    }

    /// The timers.
    pub fn timers(&self) -> &Timers {
        &self.0.timers
    }

    /// The debug console, unless it was turned off.
    pub fn console(&self) -> Option<&Console> {
        self.0.console.as_ref()
    }

    /// The audio, if it was booted with [channels](Options::audio_channels).
    #[cfg(feature = "audio")]
    pub fn audio(&self) -> Option<&crate::Audio> {
        self.0.audio.as_ref()
    }

    /// A logger whose category is the name of the current level.
    pub fn logger(&self) -> Logger {
        self.0.logger.borrow().clone()
    }

    /// Adds a local player, who has one device or else all of them, for as long as a clone is kept.
    pub fn player<A: Action>(&self, bindings: Bindings<A>, device: Option<Device>) -> Player<A> {
        let player = Player::new(bindings, device);
        self.0.input.borrow_mut().connect(player.listener(), Hearing::WhileTicking);
        player
    }

    /// Adds a player whose actions are read once a frame, and not once a tick, such as those of a camera.
    /// Unlike any other, it is heard while the game is paused too.
    pub fn frame_player<A: Action>(&self, bindings: Bindings<A>) -> Player<A> {
        let player = Player::new(bindings, None);
        self.0.input.borrow_mut().connect(player.listener(), Hearing::Always);
        player
    }

    /// The controls of each player that there is, in the order in which they were added, for a screen
    /// that shows them or changes them.
    pub fn keymaps(&self) -> Vec<Keymap> {
        self.0.input.borrow().keymaps()
    }

    /// The key or button that went down last since this was last called, paused or not. It is for a
    /// screen on which a player chooses one.
    pub fn take_last_press(&self) -> Option<Control> {
        self.0.input.borrow_mut().take_last_press()
    }

    /// Takes what a window has to say of the keyboard and the mouse. While no tick can run, it is lost.
    pub fn signal(&self, signal: Signal) {
        self.0.input.borrow_mut().pass_on(signal);
    }

    /// Whether the screen has been touched since a key, a button or a stick was last used. A phone is
    /// played so from the start. It is for wording hints, such as "tap" for "click".
    pub fn is_played_by_touch(&self) -> bool {
        self.switchboard().is_played_by_touch()
    }

    pub(crate) fn switchboard(&self) -> std::cell::Ref<'_, Switchboard> {
        self.0.input.borrow()
    }

    /// The setup of a simulation to [bind](Self::bind), at this rate or else the engine's.
    pub fn setup(&self, rate: Option<TickRate>) -> Setup {
        (self.0.options.adjust)(Setup::new(rate.unwrap_or(self.0.options.tick_rate), self.rules()))
    }

    /// Lends the current level's scene. It is an error of the kind `Missing` if there is none.
    pub fn with_scene<T>(&self, work: impl FnOnce(&mut Scene) -> T) -> Result<T> {
        let mut stage = borrow(&self.0.stage, "scene")?;
        let scene = stage.as_mut().map(|stage| &mut stage.scene);
        scene.map(work).ok_or_else(|| error!(Missing, "there is no level, and so no scene"))
    }

    /// Input is heard only while it can reach a tick.
    fn update_hearing(&self) {
        let is_ticking = self.is_running() && self.has_session() && !self.is_paused();
        self.0.input.borrow_mut().set_ticking(is_ticking);
    }
}
