//! `play`.

use std::cell::RefCell;
use std::rc::Rc;

use super::arguments::Play;
use super::outputs::Kind;
use super::report::{Verdict, remark};
use super::{Custom, Game, interrupt, outputs, progress};
use crate::engine::{Engine, log};
use crate::game::Levels;
use crate::{Recorder, Recording, Result, Save, Simulation};

pub const DEFAULT_TICKS: u64 = 600;
/// How far the console can rewind.
const CONSOLE_HISTORY: u32 = 600;

pub fn play(game: &Game, options: &Play) -> Result<Verdict> {
    let Play { start, run, record, record_changes, ticks } = options;
    // A save can be carried on in place, since the old one stays whole until the new one is.
    outputs::check(Kind::Save, &run.save, [&start.level, record])?;
    outputs::check(Kind::Replay, record, [&start.level, &start.load])?;
    let others = [&start.level, &start.load, record, &run.save];
    outputs::check(Kind::Screenshot, &run.display.screenshot, others)?;
    let history = run.display.console.then_some(CONSOLE_HISTORY);
    let levels = Levels { history, ..start.levels(game, run.threads()) };
    let mut sim = start.simulation(&levels)?;
    #[cfg(feature = "window")]
    if let Some(venue) = super::window::Venue::find(game, &run.display, "bots play headless") {
        return venue.play(options, levels, sim);
    }
    #[cfg(not(feature = "window"))]
    super::do_without(&run.display, "bots play headless")?;

    let mut custom = Custom::new();
    let mut earlier_replay = None;
    let (speed, kept) = if run.display.console {
        if record.is_some() {
            return Err("with no window, `--console` cannot be used with `--record`".into());
        }
        let hooked;
        (sim, hooked) = play_with_console(game, levels, sim, options)?;
        (0.0, hooked.map(|own| custom = own))
    } else {
        interrupt::listen();
        let recording = Recording::new().with_changes(*record_changes);
        let mut recorder =
            record.as_ref().map(|path| recording.to_file(path, &mut sim)).transpose()?;
        earlier_replay = recorder.as_ref().and_then(Recorder::earlier);
        let speed =
            play_flat_out(game, &levels, &mut sim, &mut recorder, ticks.unwrap_or(DEFAULT_TICKS));
        // The replay of a run that failed leads up to the failure.
        let recorded = recorder.map_or(Ok(()), |recorder| recorder.finish(&mut sim));
        let speed = speed?;
        let hooked = match run.save.is_some() && game.engine.is_some() {
            true => run_save_hooks(game, &levels, &mut sim).map(|own| custom = own),
            false => Ok(()),
        };
        (speed, recorded.and(hooked))
    };
    let saved = game.save(&mut sim, run, custom).and(kept);
    let mut report = game.summary(sim.hash(), &sim, speed, run.threads());
    if let Some(path) = earlier_replay {
        report.row("earlier_replay", path.display().to_string());
    }
    report.print(run.json)?;
    saved.map(|()| Verdict::Success)
}

/// Gives the ticks in a second.
fn play_flat_out(
    game: &Game,
    levels: &Levels,
    sim: &mut Simulation,
    recorder: &mut Option<Recorder>,
    ticks: u64,
) -> Result<f64> {
    let mut bots = game.local(sim.world());
    progress::run_ticks(ticks, |count| {
        let mut ran = progress::run_bots(&mut bots, sim, count)?;
        while ran < count
            && !interrupt::has_come()
            && let Some(mut next) = levels.after(sim)?
        {
            if let Some(recorder) = recorder {
                recorder.switch(sim, &mut next)?;
            }
            *sim = next;
            bots = game.local(sim.world());
            ran += progress::run_bots(&mut bots, sim, count - ran)?;
        }
        Ok(ran)
    })
}

/// Runs the engine at the game's own speed, and gives the simulation as it was left, with what the
/// before-save hooks made of it, or what went wrong at the end.
fn play_with_console(
    game: &Game,
    levels: Levels,
    sim: Simulation,
    Play { ticks, run, .. }: &Play,
) -> Result<(Simulation, Result<Custom>)> {
    let engine = Engine::boot(None, game.rules.clone(), game.options(&levels))?;
    let mut progress =
        Progress { levels, game: game.clone(), ticks_left: *ticks, tick: sim.tick() };
    engine.set_driver(game.local(sim.world()))?;
    engine.bind(sim)?;
    // A callback's error is only logged, and this one has to be the run's.
    let (left, failure) = (Rc::new(RefCell::new(None)), Rc::new(RefCell::new(Ok(()))));
    let (keeper, failed) = (left.clone(), failure.clone());
    engine.on_frame(move |engine, _| {
        let goes_on = progress.follow(engine);
        if !matches!(goes_on, Ok(true)) {
            *failed.borrow_mut() = goes_on.map(drop);
            engine.quit();
        }
        Ok(())
    });
    game.equip(&engine)?;
    // These are two, so that a before-save hook which fails does not cost the match.
    let custom = Rc::new(RefCell::new(Custom::new()));
    if run.save.is_some() {
        let custom = custom.clone();
        engine.on_teardown(async move |engine| {
            engine.save().await.map(|save| custom.borrow_mut().clone_from(&save.header().custom))
        });
    }
    engine.on_teardown(async move |engine| engine.bind(None).map(|sim| *keeper.borrow_mut() = sim));
    interrupt::quit_on_it(&engine);
    listen_to_terminal(&engine)?;
    remark("The console is listening. `help` lists its commands.");
    let ran = engine.run();
    failure.replace(Ok(()))?;
    let Some(sim) = left.take() else {
        return ran.and(Err("the game has unbound its simulation".into()));
    };
    Ok((sim, ran.map(|()| custom.take())))
}

/// What the before-save hooks make of a match that was played with no engine. They are given a copy,
/// in an engine that is never started, so that asking for a save changes no result.
fn run_save_hooks(game: &Game, levels: &Levels, sim: &mut Simulation) -> Result<Custom> {
    // That an engine boots for this is no news at the usual level.
    let level = if log::level() == log::Level::Info { log::Level::Warn } else { log::level() };
    let options = game.options(levels).log_level(level);
    let engine = Engine::boot(None, game.rules.clone(), options)?;
    engine.bind(levels.restore(&Save::new(sim), "the match")?)?;
    game.equip(&engine)?;
    pollster::block_on(engine.save()).map(|save| save.header().custom.clone())
}

pub fn listen_to_terminal(engine: &Engine) -> Result {
    engine.console().ok_or("this game has no console")?.listen_to_terminal()
}

/// How far a run in an engine has got.
struct Progress {
    levels: Levels,
    game: Game,
    ticks_left: Option<u64>,
    tick: u64,
}

impl Progress {
    /// Goes on to the next level if that is due, and says whether there is more to play.
    fn follow(&mut self, engine: &Engine) -> Result<bool> {
        let (tick, is_over) = engine.with_simulation(|sim| (sim.tick(), sim.is_over()))?;
        self.ticks_left =
            self.ticks_left.map(|left| left.saturating_sub(tick.saturating_sub(self.tick)));
        self.tick = tick;
        if self.ticks_left == Some(0) {
            return Ok(false);
        }
        let Some(next) = engine.with_simulation(|sim| self.levels.after(sim))?? else {
            return Ok(!is_over);
        };
        self.tick = next.tick();
        engine.set_driver(self.game.local(next.world()))?;
        engine.bind(next).map(|_| true)
    }
}
