//! What every game has around its [`Front`]: menus, quick saves, hosting and joining.

#[cfg(target_family = "wasm")]
pub mod browser;
mod front;
#[cfg(not(target_family = "wasm"))]
mod hosting;
mod invitation;
mod launch;
mod matches;
mod menus;
#[cfg(test)]
mod tests;
#[cfg(target_family = "wasm")]
mod visit;
mod widgets;
mod words;

use std::cell::RefCell;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

pub use front::{Frame, Front, Onlooker, Warp};
pub use invitation::Invitation;
#[cfg(not(target_family = "wasm"))]
pub use launch::Remains;
pub use launch::{Launch, Opening};

use self::matches::Mode;
use self::menus::{Choice, Menus};
use crate::engine::{Engine, Scenery};
use crate::render::{Screen, egui};
use crate::scene::Scene;
use crate::{Game, Recorder, Result, Simulation};

/// [`boot`], for some front.
pub type Boot = fn(Game, Launch, &Screen) -> Result<Engine>;

struct Shell<F> {
    game: Game,
    launch: Launch,
    engine: Engine,
    screen: Screen,
    /// The engine has it too, to furnish scenes.
    front: Rc<RefCell<Option<F>>>,
    mode: Mode,
    menus: Menus,
    /// That of the match which it has joined, or last did.
    invitation: Option<Invitation>,
    /// What was last stored for a reload.
    #[cfg(target_family = "wasm")]
    visit: visit::Visit,
    /// What is being loaded or saved.
    errand: Option<Pin<Box<dyn Future<Output = Result<Errand>>>>>,
    recorder: Option<Recorder>,
    /// The tick that was last counted towards the launch's.
    tick: Option<u64>,
    /// Whether it is what has paused the engine.
    holds_pause: bool,
    /// Whether the match's scene has yet to load.
    is_arriving: bool,
    #[cfg(not(target_family = "wasm"))]
    closing: Vec<crate::net::Host>,
}

enum Errand {
    Loaded(Mode, Box<Simulation>),
    Saved(Result),
    /// The before-save hooks have run on the match that this choice leaves.
    ReadyFor(Choice),
}

/// An engine that plays a game behind the standard menus.
pub fn boot<F: Front>(game: Game, mut launch: Launch, screen: &Screen) -> Result<Engine> {
    let front: Rc<RefCell<Option<F>>> = Rc::default();
    let own = front.clone();
    let furnish = move |scene: &mut Scene, scenery: &Scenery| {
        own.borrow_mut().as_mut().map_or(Ok(()), |own| own.furnish(scene, scenery))
    };
    let options = game.options(&launch.levels).audio_channels(F::CHANNELS).furnish(furnish.clone());
    let engine = screen.boot(game.rules.clone(), options)?;
    game.equip(&engine)?;
    front.replace(Some(F::new(&engine, screen)?));
    // It is the only scene of a game whose levels have none.
    let mut scene = Scene::new(engine.assets());
    furnish(&mut scene, &Scenery::default()).and_then(|()| engine.show(scene))?;

    let opening = std::mem::replace(&mut launch.opening, Opening::Menu);
    let mut shell = Shell {
        menus: Menus::new(&game, &launch),
        game,
        launch,
        engine: engine.clone(),
        screen: screen.clone(),
        front,
        mode: Mode::Menu,
        invitation: None,
        #[cfg(target_family = "wasm")]
        visit: visit::Visit::default(),
        errand: None,
        recorder: None,
        tick: None,
        holds_pause: false,
        is_arriving: false,
        #[cfg(not(target_family = "wasm"))]
        closing: Vec::new(),
    };
    shell.open(opening)?;
    let shell = Rc::new(RefCell::new(shell));
    let own = shell.clone();
    screen.on_ui(move |_, ui| own.borrow_mut().frame(ui));
    let own = shell.clone();
    engine.on_teardown(async move |_| {
        let hooks = own.borrow().before_save();
        if let Some(hooks) = hooks {
            hooks.await;
        }
        Ok(())
    });
    engine.on_teardown(async move |_| {
        let shell = &mut *shell.borrow_mut();
        // The engine's options hold the front, which may hold the engine.
        shell.front.take();
        #[cfg(target_family = "wasm")]
        shell.keep_seat();
        shell.leave()
    });
    Ok(engine)
}

impl<F: Front> Shell<F> {
    fn frame(&mut self, ui: &mut egui::Ui) -> Result {
        let seconds = ui.input(|input| input.unstable_dt);
        #[cfg(not(target_family = "wasm"))]
        self.closing.retain_mut(|host| {
            host.server().advance(seconds.into()).is_ok() && !host.server().is_closed()
        });
        let followed = self.finish_errand().and_then(|()| self.follow());
        let cover = self.cover();
        let shown = self.show_front(ui, seconds, cover.is_some());
        let chosen = self.show_menus(ui, cover);
        self.hold_pause();
        #[cfg(not(target_family = "wasm"))]
        self.hold_lobby();
        #[cfg(target_family = "wasm")]
        self.keep_visit();
        match followed.and(chosen) {
            Err(error) if self.launch.is_for_a_picture => {
                self.launch.remains.borrow_mut().failure = Some(error);
                self.engine.quit();
            }
            Err(error) => self.menus.complain(&error),
            Ok(()) => {}
        }
        shown
    }

    fn finish_errand(&mut self) -> Result {
        let progress = self
            .errand
            .as_mut()
            .map(|own| own.as_mut().poll(&mut Context::from_waker(Waker::noop())));
        let Some(Poll::Ready(outcome)) = progress else { return Ok(()) };
        self.errand = None;
        match outcome {
            Ok(Errand::Loaded(mode, simulation)) => self.begin(mode, *simulation),
            Ok(Errand::Saved(Err(error))) => {
                self.menus.explain(words::failure_to_save(&error), &error);
                Ok(())
            }
            Ok(Errand::Saved(Ok(()))) => {
                self.menus.has_save = true;
                self.menus.tell("Saved");
                Ok(())
            }
            Ok(Errand::ReadyFor(chosen)) => {
                self.launch.is_saved = false;
                self.obey(chosen)
            }
            Err(error) => {
                self.menus.is_stuck = true;
                Err(error)
            }
        }
    }

    fn show_front(&mut self, ui: &mut egui::Ui, seconds: f32, is_covered: bool) -> Result {
        let (engine, screen, seat) = (&self.engine, &self.screen, self.seat());
        let seconds = if engine.is_paused() { 0.0 } else { seconds * engine.time_scale() as f32 };
        let Some(front) = &mut *self.front.borrow_mut() else { return Ok(()) };
        // There is no simulation until the first level has loaded.
        let Some(before) = self.warp() else { return Ok(()) };
        let warp = &mut before.clone();
        let shown = engine.with_simulation(|simulation| {
            engine.with_scene(|scene| {
                front.frame(Frame {
                    simulation,
                    scene,
                    ui,
                    screen,
                    seat,
                    seconds,
                    is_covered,
                    warp,
                })
            })?
        })?;
        match before.wanted.zip(warp.wanted) {
            Some((old, new)) if old != new => shown.and(self.set_warp(new)),
            _ => shown,
        }
    }

    /// A game on this machine alone waits for its player, and for its level. A pause that is the
    /// inspector's or the console's is left to them.
    fn hold_pause(&mut self) {
        let is_local = matches!(self.mode, Mode::Alone(_) | Mode::Replay);
        self.is_arriving &= self.engine.is_loading();
        let waits = is_local && (self.menus.is_open || self.is_arriving);
        if waits && !self.engine.is_paused() {
            self.holds_pause = true;
            self.engine.pause("the menu");
        } else if !waits && std::mem::take(&mut self.holds_pause) {
            self.engine.resume("the menu");
        }
    }
}
