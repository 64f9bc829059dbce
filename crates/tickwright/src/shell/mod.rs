//! What every game has around its [`Front`]: menus, quick saves, hosting and joining.
//!
//! The engine has the [`Session`], and the shell only tells it what the player has chosen. In each
//! frame [`Shell::update`] follows the match, and then [`Shell::show`] runs the front and the menus.

#[cfg(target_family = "wasm")]
pub mod browser;
mod choices;
mod controls;
mod cover;
mod finding;
mod front;
mod hosting;
mod invitation;
mod joining;
mod keymaps;
mod launch;
mod lobby;
mod matches;
mod menus;
mod messages;
#[cfg(target_family = "wasm")]
mod page_reload;
mod person;
mod progress;
mod rebinding;
mod saves;
#[cfg(test)]
mod tests;
mod widgets;

use std::cell::RefCell;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

pub use front::{Frame, Front, Onlooker, Warp};
pub use hosting::HostRequest;
pub use invitation::Invitation;
#[cfg(not(target_family = "wasm"))]
pub use launch::Remains;
pub use launch::{Launch, Opening};

use self::choices::Choice;
use self::keymaps::Keymaps;
use self::matches::{Match, Purpose};
use self::menus::Menus;
use crate::engine::{Engine, Scenery};
use crate::render::{Screen, egui};
use crate::scene::Scene;
use crate::{Game, Result, Role, Session, Simulation};

/// [`boot`], for some front.
pub type Boot = fn(Game, Launch, &Screen) -> Result<Engine>;

struct Shell<F> {
    game: Game,
    launch: Launch,
    engine: Engine,
    screen: Screen,
    /// The engine has it too, to furnish scenes.
    front: Rc<RefCell<Option<F>>>,
    menus: Menus,
    keymaps: Keymaps,
    /// There is none behind the main menu, where the engine's session is only bots at play.
    current: Option<Match>,
    /// That of the match which it has joined, or last did.
    invitation: Option<Invitation>,
    /// What was last stored for a reload.
    #[cfg(target_family = "wasm")]
    visit: page_reload::Visit,
    /// What is being loaded or saved.
    task: Option<Pin<Box<dyn Future<Output = Result<Finished>>>>>,
    /// How many ticks were played in the matches that have been left.
    earlier_ticks: u64,
    /// Whether it is what has paused the engine.
    holds_pause: bool,
    /// Matches that were hosted and left, whose guests are still being told.
    closing: Vec<Session>,
}

/// What a task of the shell's comes to.
enum Finished {
    Loading(Purpose, Box<Simulation>),
    /// Of the level that follows the one which is over. The travellers have yet to arrive in it.
    LoadingNext(Purpose, Box<Simulation>),
    Restoring(Box<saves::Restored>),
    Saving(Result<saves::Slot>),
    /// The before-save hooks have run on the match that this choice leaves.
    HooksBefore(Choice),
}

/// An engine that plays a game behind the standard menus.
pub fn boot<F: Front>(game: Game, mut launch: Launch, screen: &Screen) -> Result<Engine> {
    let front: Rc<RefCell<Option<F>>> = Rc::default();
    let engine = boot_engine(&game, &launch, screen, &front)?;
    let opening = std::mem::replace(&mut launch.opening, Opening::Menu);
    let mut menus = Menus::new(&game, &launch);
    let keymaps = Keymaps::new(game.name, engine.keymaps());
    if let Err(error) = keymaps.load() {
        menus.explain(messages::CONTROLS_NOT_LOADED, &error);
    }
    let mut shell = Shell {
        game,
        launch,
        engine: engine.clone(),
        screen: screen.clone(),
        front,
        menus,
        keymaps,
        current: None,
        invitation: None,
        #[cfg(target_family = "wasm")]
        visit: page_reload::Visit::default(),
        task: None,
        earlier_ticks: 0,
        holds_pause: false,
        closing: Vec::new(),
    };
    shell.open(opening)?;
    connect(shell, &engine, screen);
    Ok(engine)
}

/// Boots an engine with the game's hooks, and makes the front.
fn boot_engine<F: Front>(
    game: &Game,
    launch: &Launch,
    screen: &Screen,
    front: &Rc<RefCell<Option<F>>>,
) -> Result<Engine> {
    let furnisher = front.clone();
    let furnish = move |scene: &mut Scene, scenery: &Scenery| match &mut *furnisher.borrow_mut() {
        Some(front) => front.furnish(scene, scenery),
        None => Ok(()),
    };
    let options = game.options(&launch.levels).audio_channels(F::CHANNELS).furnish(furnish.clone());
    let engine = screen.boot(game.rules.clone(), options)?;
    game.equip(&engine)?;
    front.replace(Some(F::new(&engine, screen)?));
    // It is the only scene of a game whose levels have none.
    let mut scene = Scene::new(engine.assets());
    furnish(&mut scene, &Scenery::default())?;
    engine.show(scene)?;
    Ok(engine)
}

/// Has the engine's frames and its teardown call the shell.
fn connect<F: Front>(shell: Shell<F>, engine: &Engine, screen: &Screen) {
    let shell = Rc::new(RefCell::new(shell));
    let updated = shell.clone();
    engine.on_every_frame(move |_, seconds| {
        updated.borrow_mut().update(seconds);
        Ok(())
    });
    let shown = shell.clone();
    screen.on_ui(move |_, ui| shown.borrow_mut().show(ui));
    let saved = shell.clone();
    engine.on_teardown(async move |_| {
        let hooks = saved.borrow().before_save();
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
        shell.keep_seat()?;
        shell.leave()
    });
}

impl<F: Front> Shell<F> {
    /// Does what needs no screen, after the frame's ticks.
    fn update(&mut self, seconds: f64) {
        self.see_off_guests(seconds);
        let outcome = self
            .finish_task()
            .and_then(|()| self.go_on_finding(seconds))
            .and_then(|()| self.follow());
        self.report(outcome);
    }

    /// Runs the front, and then the menus over it.
    fn show(&mut self, ui: &mut egui::Ui) -> Result {
        let cover = self.cover();
        let shown = self.show_front(ui, cover.is_some());
        let obeyed = self.show_menus(ui, cover);
        self.report(obeyed);
        self.hold_pause();
        #[cfg(target_family = "wasm")]
        self.keep_visit();
        shown
    }

    /// A player is told of a failure, and can go on. A picture of it would be no use to anyone.
    fn report(&mut self, outcome: Result) {
        let Err(error) = outcome else { return };
        if self.launch.is_for_a_picture {
            self.launch.remains.borrow_mut().failure = Some(error);
            self.engine.quit();
        } else {
            self.menus.complain(&error);
        }
    }

    /// Asks the session something, unless there is none but that behind the main menu.
    fn ask<T>(&self, question: impl FnOnce(&mut Session) -> T) -> Option<T> {
        self.current.as_ref()?;
        self.engine.with_session(question).ok()
    }

    /// The menus offer other things to a player alone, a host and a guest.
    fn is_playing_as(&self, role: Role) -> bool {
        self.ask(|session| session.role()) == Some(role)
    }

    fn finish_task(&mut self) -> Result {
        let Some(task) = &mut self.task else { return Ok(()) };
        let context = &mut Context::from_waker(Waker::noop());
        let Poll::Ready(outcome) = task.as_mut().poll(context) else { return Ok(()) };
        self.task = None;
        match outcome {
            Ok(Finished::Loading(purpose, simulation)) => self.begin(purpose, *simulation),
            Ok(Finished::LoadingNext(purpose, simulation)) => {
                let outcome = self.travel_to(purpose, *simulation);
                self.menus.is_stuck = outcome.is_err();
                outcome
            }
            Ok(Finished::Restoring(restored)) => self.play_save(*restored),
            Ok(Finished::Saving(saved)) => {
                self.tell_of_save(saved);
                Ok(())
            }
            Ok(Finished::HooksBefore(chosen)) => {
                self.launch.is_saved = false;
                self.obey(chosen)
            }
            Err(error) => {
                self.menus.is_stuck = true;
                Err(error)
            }
        }
    }

    fn show_front(&mut self, ui: &mut egui::Ui, is_covered: bool) -> Result {
        let Self { engine, screen, current, .. } = &*self;
        let Some(front) = &mut *self.front.borrow_mut() else { return Ok(()) };
        // There is no session until the first level has loaded.
        let Ok(old_warp) = engine.with_session(|session| Warp::of(session)) else { return Ok(()) };
        let mut warp = old_warp;
        let seat = self.shown_seat();
        let outbox = current.as_ref().and_then(|current| current.outbox.as_ref());
        let scale = if engine.is_paused() { 0.0 } else { engine.time_scale() as f32 };
        let seconds = ui.input(|input| input.unstable_dt) * scale;

        let shown = engine.with_simulation(|simulation| {
            engine.with_scene(|scene| {
                let warp = &mut warp;
                let frame = Frame {
                    simulation,
                    scene,
                    ui,
                    screen,
                    seat,
                    seconds,
                    is_covered,
                    is_played_by_touch: engine.is_played_by_touch(),
                    warp,
                    outbox,
                };
                front.frame(frame)
            })?
        })?;
        if let (Some(old), Some(new)) = (old_warp.wanted, warp.wanted)
            && old != new
        {
            let changed = engine.with_session(|session| session.set_speed(new))?;
            return shown.and(changed);
        }
        shown
    }

    /// A match that keeps nobody else waiting pauses for its menu, and until its scene has loaded. A
    /// pause that is the inspector's or the console's is left to them.
    fn hold_pause(&mut self) {
        let mut is_arriving = false;
        if let Some(current) = &mut self.current {
            current.is_arriving &= self.engine.is_loading();
            is_arriving = current.is_arriving;
        }
        let can_wait = self.ask(|session| session.can_step()).unwrap_or(false);
        let waits = can_wait && (self.menus.is_open || is_arriving);
        if waits && !self.engine.is_paused() {
            self.holds_pause = true;
            self.engine.pause("the menu");
        } else if !waits && self.holds_pause {
            self.holds_pause = false;
            self.engine.resume("the menu");
        }
    }
}
