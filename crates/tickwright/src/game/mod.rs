//! A game as a program.

mod level_origin;
mod levels;
mod map_folder;
mod online;
mod player_key;
mod seats_bot;

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::Arc;

pub use self::level_origin::LevelOrigin;
use self::levels::First;
pub use self::levels::Levels;
pub use self::online::{HostSettings, Hosted, Target, bad_link};
use crate::engine::{Engine, Options, log};
use crate::net::{Hosting, HubAddress};
#[cfg(feature = "window")]
use crate::render::{Backend, Graphics};
use crate::scene::Assets;
#[cfg(feature = "window")]
use crate::shell::{self, Front};
use crate::{Feed, Local, Occupant, Result, Rules, Seat, Setup, World};

/// A game as a program: its rules, its default level and its bots, behind the standard command line
/// and menus.
///
/// ```no_run
/// # use tickwright::prelude::*;
/// # fn rules() -> Rules { Rules::new() }
/// # const MEADOW: &str = "";
/// fn main() -> std::process::ExitCode {
///     Game::new("grazing", rules(), MEADOW)
///         .outcome(|world| format!("{} sheep are left", world.entity_count()))
///         .run()
/// }
/// ```
#[derive(Clone)]
#[must_use]
pub struct Game {
    pub(crate) name: &'static str,
    pub(crate) about: Option<&'static str>,
    pub(crate) rules: Rules,
    assets: Assets,
    level: First,
    next_level: fn(&World) -> Option<String>,
    has_console: bool,
    pub(crate) setup: fn(Setup) -> Setup,
    pub(crate) engine: Option<fn(&Engine) -> Result>,
    pub(crate) bots: seats_bot::Bots,
    hosting: fn(Hosting) -> Hosting,
    own_hub: Option<&'static str>,
    /// What the command line or the page's address gives in its place.
    pub(crate) chosen_hub: Option<HubAddress>,
    /// Whether the player has asked for everything to go through the hub's relay.
    pub(crate) is_relayed: bool,
    page: Option<&'static str>,
    pub(crate) outcome: Option<fn(&World) -> String>,
    pub(crate) subcommands: Vec<Subcommand>,
    #[cfg(feature = "window")]
    pub(crate) shell: shell::Boot,
    #[cfg(feature = "window")]
    graphics: fn(Graphics) -> Graphics,
}

/// Its name, the line that `--help` has for it, and what it does.
pub type Subcommand = (&'static str, &'static str, fn(&[OsString]) -> Result<String>);

impl Game {
    /// A game whose default level has this text. Use `include_str!`, so that the program carries it
    /// and runs from any folder. The name goes to the [rules](Rules::game) too.
    pub fn new(name: &'static str, rules: Rules, level: &'static str) -> Self {
        let rules = rules.game(name);
        Self {
            name,
            about: None,
            rules,
            assets: Assets::embedded(&[]),
            level: First::Text(level),
            next_level: |_| None,
            has_console: true,
            setup: |setup| setup,
            engine: None,
            bots: Arc::new(|_| Vec::new()),
            hosting: |own| own,
            own_hub: None,
            chosen_hub: None,
            is_relayed: false,
            page: None,
            outcome: None,
            subcommands: Vec::new(),
            #[cfg(feature = "window")]
            shell: shell::boot::<shell::Onlooker>,
            #[cfg(feature = "window")]
            graphics: |own| own,
        }
    }

    /// A game that has assets, and whose default level is the one at this path among them. Use
    /// [`Assets::embedded`], so that the program carries them.
    pub fn with_assets(
        name: &'static str,
        rules: Rules,
        assets: Assets,
        level: &'static str,
    ) -> Self {
        Self { assets, level: First::Asset(level), ..Self::new(name, rules, "") }
    }

    /// Says which level follows one that is over, by its path among the assets. It is not asked if
    /// the rules have named one with [`World::go_to`].
    pub fn next_level(self, next_level: fn(&World) -> Option<String>) -> Self {
        Self { next_level, ..self }
    }

    /// Changes the [`Setup`] of each simulation that the game makes: of a level, a save, a replay or a
    /// match that it joins. Use it for more history, or another limit on catching up. The command
    /// line's seed and threads are set after this.
    pub fn setup(self, setup: fn(Setup) -> Setup) -> Self {
        Self { setup, ..self }
    }

    /// Gives an engine the game's hooks, callbacks and console commands, before it starts.
    pub fn engine(self, engine: fn(&Engine) -> Result) -> Self {
        Self { engine: Some(engine), ..self }
    }

    /// Leaves out the debug [console](crate::engine::Console).
    pub fn without_console(self) -> Self {
        Self { has_console: false, ..self }
    }

    /// Changes how it is drawn. A back end that the player asks for is set after this.
    #[cfg(feature = "window")]
    pub fn graphics(self, graphics: fn(Graphics) -> Graphics) -> Self {
        Self { graphics, ..self }
    }

    /// Says what a person sees, hears and does. With none, its window shows the bots at play.
    #[cfg(feature = "window")]
    pub fn front<F: Front>(self) -> Self {
        Self { shell: shell::boot::<F>, ..self }
    }

    /// Sets the line that `--help` starts with.
    pub fn about(self, about: &'static str) -> Self {
        Self { about: Some(about), ..self }
    }

    /// Says who plays when no person does: given a level's world, a bot for each of its seats. One
    /// that [joins as](Feed::joins_as) something is seated for you. A server has just those seats, unless
    /// [`hosting`](Self::hosting) says how many there are.
    pub fn bots<B: Feed + 'static>(self, bots: fn(&World) -> Vec<(Seat, B)>) -> Self {
        let boxed = |(seat, bot): (Seat, B)| (seat, Box::new(bot) as Box<dyn Feed>);
        Self { bots: Arc::new(move |world| bots(world).into_iter().map(boxed).collect()), ..self }
    }

    /// Says how it is hosted, by a player or by `serve`. What the command line asks for is set after this.
    pub fn hosting(self, hosting: fn(Hosting) -> Hosting) -> Self {
        Self { hosting, ..self }
    }

    /// Names the [hub](crate::net::Hub) through which its players find each other by room code, with the
    /// address that `tickwright hub` prints. A game that names none contacts none, unless it is given `--hub`.
    pub fn hub(self, address: &'static str) -> Self {
        Self { own_hub: Some(address), ..self }
    }

    /// Says where its web build is, as in `https://example.org/grazing/`, so that a host has a link to give.
    pub fn page(self, url: &'static str) -> Self {
        Self { page: Some(url), ..self }
    }

    /// Says how a match stands, in a line for the summary of a run, the envelope of a save and the
    /// result screen, which breaks it at each `; `.
    pub fn outcome(self, outcome: fn(&World) -> String) -> Self {
        Self { outcome: Some(outcome), ..self }
    }

    /// Adds a command of the game's own, in place of any standard one with its name. It is given the
    /// arguments from that name on, and what it returns is printed.
    pub fn subcommand(
        mut self,
        name: &'static str,
        about: &'static str,
        run: fn(&[OsString]) -> Result<String>,
    ) -> Self {
        self.subcommands.push((name, about, run));
        self
    }

    /// Does what the program's arguments say, or in a browser the page's address. Return the result
    /// from `main`.
    pub fn run(self) -> ExitCode {
        log::set_level(log::Level::Info);
        #[cfg(not(target_family = "wasm"))]
        return crate::cli::run(self);
        #[cfg(target_family = "wasm")]
        shell::browser::run(self)
    }

    /// Its own levels, on one thread.
    pub(crate) fn levels(&self) -> Levels {
        Levels {
            rules: self.rules.clone(),
            assets: self.assets.clone(),
            first: self.level,
            next: self.next_level,
            setup: self.setup,
            chosen: None,
            seed: None,
            threads: 1,
            history: None,
        }
    }

    /// What an engine for these levels boots with.
    pub(crate) fn options(&self, levels: &Levels) -> Options {
        let options =
            Options::new().assets(levels.scenery()).log_level(log::level()).setup(self.setup);
        if self.has_console { options } else { options.console(None) }
    }

    /// Gives an engine that has booted what the game has for it.
    pub(crate) fn equip(&self, engine: &Engine) -> Result {
        engine.before_save(async |engine, custom| {
            engine.with_session(|session| LevelOrigin::of_session(session).write_to(custom))
        });
        self.engine.map_or(Ok(()), |equip| equip(engine))
    }

    /// How it is drawn, for a player who has asked for this back end.
    #[cfg(feature = "window")]
    pub(crate) fn graphics_for(&self, backend: Backend) -> Graphics {
        let graphics = (self.graphics)(Graphics::new());
        if backend == Backend::Auto { graphics } else { graphics.backend(backend) }
    }

    /// A driver with the bots of a level in their seats, who play it by themselves.
    pub(crate) fn test_bots(&self, world: &World) -> Local {
        self.seat_bots(world, Occupant::TestBot)
    }

    /// A driver with the bots of a level in their seats, as players of this sort.
    pub(crate) fn seat_bots(&self, world: &World, occupant: Occupant) -> Local {
        let mut driver = Local::new();
        for (seat, bot) in (self.bots)(world) {
            driver.assign_as(seat, occupant, bot);
        }
        driver
    }
}
