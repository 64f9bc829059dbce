//! How to boot an engine.

use tickwright_core::{Result, Setup, TickRate};
use tickwright_scene::{Assets, Scene};

use crate::error::error;
use crate::{Scenery, log};

/// The options of [`Engine::boot`](crate::Engine::boot). None of them changes a simulation's results
/// but the tick rate: what does, such as a large world, is in the rules.
#[must_use]
pub struct Options {
    pub(crate) assets: Option<Assets>,
    pub(crate) log_level: Option<log::Level>,
    pub(crate) console: Option<String>,
    pub(crate) tick_rate: TickRate,
    pub(crate) adjust: Box<dyn Fn(Setup) -> Setup>,
    pub(crate) furnish: Box<dyn Fn(&mut Scene, &Scenery) -> Result>,
    #[cfg(feature = "audio")]
    pub(crate) audio_channels: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}

impl Options {
    /// The defaults.
    pub fn new() -> Self {
        Self {
            assets: None,
            log_level: None,
            console: Some("tickwright".into()),
            tick_rate: TickRate::hz(60),
            adjust: Box::new(|setup| setup),
            furnish: Box::new(|_, _| Ok(())),
            #[cfg(feature = "audio")]
            audio_channels: Vec::new(),
        }
    }

    /// Where levels, models and sounds come from. By default there are none.
    pub fn assets(self, assets: Assets) -> Self {
        Self { assets: Some(assets), ..self }
    }

    /// The level of the process's [log](crate::log). The default is what the environment variable
    /// `TICKWRIGHT_LOG` says, or else `Debug`.
    pub fn log_level(self, log_level: log::Level) -> Self {
        Self { log_level: Some(log_level), ..self }
    }

    /// The name that the [`Console`](crate::Console) goes by, or `None` to have no console. The default
    /// is `tickwright`.
    pub fn console(self, namespace: Option<&str>) -> Self {
        Self { console: namespace.map(str::to_owned), ..self }
    }

    /// The rate of simulations and levels that name none. The default is 60 a second.
    pub fn tick_rate(self, tick_rate: TickRate) -> Self {
        Self { tick_rate, ..self }
    }

    /// Changes the [`Setup`] of each simulation, to give it threads, a seed or more history.
    pub fn setup(self, adjust: impl Fn(Setup) -> Setup + 'static) -> Self {
        Self { adjust: Box::new(adjust), ..self }
    }

    /// Finishes each level's scene: adds its lights and cameras, or gives it a supplier of meshes.
    pub fn furnish(self, furnish: impl Fn(&mut Scene, &Scenery) -> Result + 'static) -> Self {
        Self { furnish: Box::new(furnish), ..self }
    }

    /// The names of the [`Audio`](crate::Audio)'s channels. With none, the default, there is no audio.
    #[cfg(feature = "audio")]
    pub fn audio_channels(self, names: &[&str]) -> Self {
        Self { audio_channels: names.iter().map(|name| name.to_string()).collect(), ..self }
    }

    pub(crate) fn validate(&self) -> Result {
        let seconds = self.tick_rate.tick_seconds();
        if !(seconds.is_finite() && seconds > 0.0) {
            return Err(error!(
                Argument,
                "a tick must be finite and longer than 0 s, not {seconds}"
            ));
        }
        // A browser has the console as a global variable.
        let is_identifier = |name: &str| {
            name.starts_with(|first: char| !first.is_ascii_digit())
                && name.chars().all(|each| each.is_ascii_alphanumeric() || each == '_')
        };
        match &self.console {
            Some(name) if !is_identifier(name) => Err(error!(
                Argument,
                "the console's namespace must be letters, digits and `_`, with no digit first, not {name:?}"
            )),
            _ => Ok(()),
        }
    }
}
