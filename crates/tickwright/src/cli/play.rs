//! `play`.

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;

use super::arguments::Play;
use super::outputs::Kind;
use super::report::{Verdict, remark};
use super::{Custom, Game, interrupt, outputs, progress};
use crate::engine::{Engine, log};
use crate::game::Levels;
use crate::{AnyDriver, Recorder, Recording, Result, Session};

pub const DEFAULT_TICKS: u64 = 600;
/// How far the console can rewind.
const CONSOLE_HISTORY: u32 = 600;

/// A match that has been played with no window, and left.
struct Played {
    session: Session,
    ticks_per_second: f64,
    /// What the before-save hooks made of it.
    custom: Custom,
    /// Where the replay that was at the recording's path has gone.
    earlier_replay: Option<PathBuf>,
    /// What went wrong at the end, which must cost neither the save nor the summary.
    ending: Result,
}

pub fn play(game: &Game, options: &Play) -> Result<Verdict> {
    check_outputs(options)?;
    let Play { start, run, .. } = options;
    let history = run.display.console.then_some(CONSOLE_HISTORY);
    let levels = Levels { history, ..start.levels(game, run.threads()) };
    let simulation = start.simulation(&levels)?;
    // A save's scenes and models are where its levels are.
    let levels = if start.load.is_some() { levels.following(&simulation) } else { levels };
    #[cfg(feature = "window")]
    if let Some(venue) = super::window::Venue::find(game, &run.display, "bots play headless") {
        return venue.play(options, levels, simulation);
    }
    #[cfg(not(feature = "window"))]
    super::do_without(&run.display, "bots play headless")?;

    let bots = game.test_bots(simulation.world());
    let session = Session::new(simulation, bots);
    let mut played = if run.display.console {
        play_with_console(game, levels, session, options)?
    } else {
        play_flat_out(game, &levels, session, options)?
    };
    let saved = game.save(&mut played.session, run, played.custom);
    let mut report = game.summary_of(&mut played.session, played.ticks_per_second, run.threads());
    if let Some(path) = played.earlier_replay {
        report.row("earlier_replay", path.display().to_string());
    }
    report.print(run.json)?;
    saved.and(played.ending)?;
    Ok(Verdict::Success)
}

fn check_outputs(Play { start, run, record, .. }: &Play) -> Result {
    // A save can be carried on in place, since the old one stays whole until the new one is.
    outputs::check(Kind::Save, &run.save, [&start.level, record])?;
    outputs::check(Kind::Replay, record, [&start.level, &start.load])?;
    let others = [&start.level, &start.load, record, &run.save];
    outputs::check(Kind::Screenshot, &run.display.screenshot, others)
}

fn play_flat_out(
    game: &Game,
    levels: &Levels,
    mut session: Session,
    options: &Play,
) -> Result<Played> {
    interrupt::listen();
    if let Some(path) = &options.record {
        session.record(Recording::new().with_changes(options.record_changes), path)?;
    }
    let earlier_replay = session.recorder().and_then(Recorder::earlier);
    // A level that cannot be gone on to ends the run, and the one before it is still there to be saved.
    let mut going_on = Ok(true);
    let speed = progress::run_ticks(options.ticks.unwrap_or(DEFAULT_TICKS), |count| {
        let mut ran = progress::run_unless_interrupted(&mut session, count)?;
        while ran < count && !interrupt::has_come() {
            going_on = go_to_next_level(game, levels, &mut session);
            if !matches!(going_on, Ok(true)) {
                break;
            }
            ran += progress::run_unless_interrupted(&mut session, count - ran)?;
        }
        Ok(ran)
    });
    // A run that failed is left too, so that its replay leads up to the failure.
    let left = session.leave();
    let mut ending = going_on.and(left);
    let ticks_per_second = speed?;

    let mut custom = Custom::new();
    if options.run.save.is_some() && game.engine.is_some() {
        match run_save_hooks(game, levels, &mut session) {
            Ok(hooked) => custom = hooked,
            Err(error) => ending = ending.and(Err(error)),
        }
    }
    Ok(Played { session, ticks_per_second, custom, earlier_replay, ending })
}

/// If the level is over and another follows it, goes on to that with its own bots, and says so.
fn go_to_next_level(game: &Game, levels: &Levels, session: &mut Session) -> Result<bool> {
    let Some(next) = levels.after(session.simulation())? else { return Ok(false) };
    if let Some(driver) = session.driver_mut() {
        *driver = AnyDriver::new(game.test_bots(next.world()));
    }
    session.change_level(next)?;
    Ok(true)
}

/// What an engine's callbacks and hooks have for the command that started it.
#[derive(Default)]
struct Handback {
    session: Option<Session>,
    custom: Custom,
    /// A callback's error is only logged, and this one has to be the run's.
    failure: Option<crate::Error>,
}

/// Runs an engine at the game's own speed.
fn play_with_console(
    game: &Game,
    levels: Levels,
    session: Session,
    options: &Play,
) -> Result<Played> {
    if options.record.is_some() {
        return Err("with no window, `--console` cannot be used with `--record`".into());
    }
    let engine = Engine::boot(None, game.rules.clone(), game.options(&levels))?;
    engine.set_session(session)?;
    let handback = Rc::new(RefCell::new(Handback::default()));
    quit_when_done(&engine, game.clone(), levels, options.ticks, handback.clone());
    game.equip(&engine)?;
    hand_back_at_teardown(&engine, options.run.save.is_some(), &handback);
    interrupt::quit_on_it(&engine);
    listen_to_terminal(&engine)?;
    remark("The console is listening. `help` lists its commands.");

    let ran = engine.run();
    let Handback { session, custom, failure } = handback.take();
    let ending = failure.map_or(ran, Err);
    let Some(session) = session else {
        return ending.and(Err("the game has unbound its simulation".into()));
    };
    Ok(Played { session, ticks_per_second: 0.0, custom, earlier_replay: None, ending })
}

/// Has an engine go from level to level, until the last is over or so many ticks have been played.
fn quit_when_done(
    engine: &Engine,
    game: Game,
    levels: Levels,
    most_ticks: Option<u64>,
    handback: Rc<RefCell<Handback>>,
) {
    let goes_on = move |session: &mut Session| {
        if most_ticks.is_some_and(|most| session.stats().ticks_played >= most) {
            return Ok(false);
        }
        go_to_next_level(&game, &levels, session)?;
        Ok(!session.is_over())
    };
    engine.on_frame(move |engine, _| {
        match engine.with_session(&goes_on).flatten() {
            Ok(true) => return Ok(()),
            Ok(false) => {}
            Err(failure) => handback.borrow_mut().failure = Some(failure),
        }
        engine.quit();
        Ok(())
    });
}

fn hand_back_at_teardown(engine: &Engine, is_saved: bool, handback: &Rc<RefCell<Handback>>) {
    // These are two hooks, so that a before-save hook which fails does not cost the match.
    if is_saved {
        let handback = handback.clone();
        engine.on_teardown(async move |engine| {
            let save = engine.save().await?;
            handback.borrow_mut().custom.clone_from(&save.header().custom);
            Ok(())
        });
    }
    let handback = handback.clone();
    engine.on_teardown(async move |engine| {
        handback.borrow_mut().session = engine.set_session(None)?;
        Ok(())
    });
}

/// What the before-save hooks make of a match that was played with no engine. They are given a copy,
/// in an engine that is never started, so that asking for a save changes no result.
fn run_save_hooks(game: &Game, levels: &Levels, session: &mut Session) -> Result<Custom> {
    // That an engine boots for this is no news at the usual level.
    let level = if log::level() == log::Level::Info { log::Level::Warn } else { log::level() };
    let options = game.options(levels).log_level(level);
    let engine = Engine::boot(None, game.rules.clone(), options)?;
    // The match's own rules have its level's data, which so need not be read again.
    let levels = Levels { rules: session.simulation().rules(), ..levels.clone() };
    engine.bind(pollster::block_on(levels.restore(&session.save()?, "the match"))?)?;
    game.equip(&engine)?;
    pollster::block_on(engine.save()).map(|save| save.header().custom.clone())
}

pub fn listen_to_terminal(engine: &Engine) -> Result {
    engine.console().ok_or("this game has no console")?.listen_to_terminal()
}
