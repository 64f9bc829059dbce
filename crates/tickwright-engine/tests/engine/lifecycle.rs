//! Boot, start and stop.

use std::task::{Context, Waker};

use crate::rig::*;

fn booted(diary: &Diary) -> Engine {
    Engine::boot(Some(Box::new(diary.clone())), Rules::new(), options()).unwrap()
}

#[test]
fn an_engine_boots_with_no_scene_and_no_simulation_and_bad_options_are_refused() {
    let engine = booted(&Diary::default());
    assert!(!engine.is_running() && engine.console().unwrap().namespace() == "tickwright");
    assert_says(engine.with_simulation(|_| ()), &["no simulation"]);
    assert_says(engine.with_scene(|_| ()), &["no scene"]);

    let boot = |options| Engine::boot(None, Rules::new(), options);
    assert_says(boot(options().tick_rate(TickRate::hz(0))), &["a tick must be finite"]);
    assert_says(boot(options().console(Some("my game"))), &["namespace", "my game"]);
    assert_says(boot(options().console(None)).unwrap().command("help"), &["turned off"]);
}

#[test]
fn a_simulation_has_the_engines_rate_unless_it_has_its_own() -> Result {
    let engine = Engine::boot(None, Rules::new(), options().tick_rate(TickRate::hz(10)))?;
    let rate = |rate| engine.setup(rate).build("yard").map(|sim| sim.rate().ticks_in(1));
    assert_eq!((rate(None)?, rate(Some(TickRate::hz(30)))?), (10, 30));
    Ok(())
}

#[test]
fn binding_detaches_the_old_simulation_and_attaches_the_new_though_they_have_one_name() -> Result {
    let engine = playing(Rules::new());
    let old = engine.bind(Simulation::new("yard", TickRate::hz(5), Rules::new())?)?.unwrap();
    assert!(!old.is_attached() && engine.with_simulation(|sim| sim.is_attached())?);

    let mut namesake = Simulation::new("taken", TickRate::hz(5), Rules::new())?;
    namesake.attach_to(engine.bus())?;
    assert_says(engine.bind(engine.setup(None).build("taken")?), &["another simulation named"]);
    assert!(engine.with_simulation(|sim| sim.name() == "yard" && sim.is_attached())?);
    Ok(())
}

#[test]
fn before_start_hooks_are_awaited_then_frames_run_while_start_hooks_are() -> Result {
    let diary = Diary::default();
    let engine = booted(&diary);
    engine.on_start(diary.hook("start 1"));
    engine.on_start(diary.hook("start 2"));
    engine.before_start(diary.hook("before 1"));
    let removed = engine.before_start(diary.hook("removed"));
    engine.before_start(diary.hook("before 2"));
    engine.on_frame(diary.callback("frame"));
    removed.cancel();
    removed.cancel();

    let mut start = std::pin::pin!(engine.start());
    while start.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending() {
        engine.frame(TICK)?;
    }
    assert_eq!(diary.read(), "before 1, before 2, frame 1.0, start 1, frame 1.0, start 2");
    Ok(())
}

#[test]
fn no_event_drains_before_the_start() -> Result {
    let diary = Diary::default();
    let (engine, heard) = (booted(&diary), diary.clone());
    engine.bus().subscribe(move |event: &Event<Paused>| heard.note(&event.reason));
    engine.bind(engine.setup(None).build("yard")?)?;
    engine.pause("early");
    engine.frame(1.0)?;
    assert_says(engine.command("step"), &["not running"]);
    block_on(engine.start())?;
    assert_eq!(diary.read(), "");
    engine.frame(0.0)?;
    assert_eq!(diary.read(), "early");
    Ok(())
}

#[test]
fn starting_or_stopping_twice_does_nothing_and_starting_after_a_stop_is_an_error() -> Result {
    let (diary, engine) = (Diary::default(), Engine::boot(None, Rules::new(), options())?);
    engine.on_start(diary.hook("start"));
    engine.on_teardown(diary.hook("teardown"));
    (0..2).try_for_each(|_| block_on(engine.start()))?;
    (0..2).try_for_each(|_| block_on(engine.stop()))?;
    assert_eq!(diary.read(), "start, teardown");
    assert_says(block_on(engine.start()), &["has stopped"]);
    Ok(())
}

#[test]
fn a_stop_goes_in_its_order_skips_nothing_and_returns_the_first_failure() -> Result {
    struct Dropped(Diary, &'static str);
    impl Drop for Dropped {
        fn drop(&mut self) {
            self.0.note(self.1);
        }
    }
    let diary = Diary::default();
    let engine = booted(&diary);
    engine.bind(engine.setup(None).build("yard")?)?;
    engine.on_frame(diary.callback("frame"));
    engine.on_teardown(async |engine| engine.frame(1.0).and(engine.with_simulation(|_| ())));
    engine.on_teardown(diary.hook("first!"));
    engine.on_teardown(diary.hook("second!"));
    engine.on_teardown(diary.hook("third"));
    let [timer, command] = ["timer", "console"].map(|name| Dropped(diary.clone(), name));
    engine.timers().delay(9.0, move |_| Err({ timer }.1.into()))?;
    engine.console().unwrap().add_command("own", "", move |_, _| Ok({ &command }.1.into()))?;

    block_on(engine.start())?;
    assert_says(block_on(engine.stop()), &["first!"]);
    assert_eq!(diary.read(), "first!, second!, third, console, timer, close");
    assert_says(engine.with_simulation(|_| ()), &["no simulation"]);
    Ok(())
}

#[test]
fn run_stops_the_engine_when_it_quits_when_a_hook_fails_and_when_a_task_stops_it() {
    let enders: [(fn(&Engine), &str); 3] = [
        (
            |engine| _ = engine.timers().delay(0.05, |engine| engine.command("quit").map(drop)),
            "not close",
        ),
        (|engine| _ = engine.on_start(async |_| Err("no level".into())), "no level"),
        (|engine| engine.spawn(async |engine| engine.stop().await), ""),
    ];
    for (end, failure) in enders {
        let diary = Diary::default();
        let engine = booted(&diary);
        engine.on_teardown(diary.hook("teardown"));
        end(&engine);
        let said = engine.run().err().map_or(String::new(), |error| error.to_string());
        assert!(said.contains(failure) && said.is_empty() == failure.is_empty(), "{said}");
        assert_eq!(diary.read(), "teardown, close");
    }
}

#[test]
fn before_save_hooks_fill_the_envelope_in_order_and_one_that_fails_leaves_no_save() -> Result {
    let engine = playing(Rules::new());
    for letter in ['a', 'b'] {
        engine.before_save(async move |_, custom| {
            wait().await;
            custom.entry("letters".into()).or_default().push(letter);
            Ok(())
        });
    }
    let veto = engine.before_save(async |_, _| Err("not now".into()));
    assert_says(block_on(engine.save()), &["not now"]);
    veto.cancel();
    let bug = engine.before_save(async |_, _| std::panic::resume_unwind(Box::new("a bug")));
    assert_says(block_on(engine.save()), &["a bug"]);
    bug.cancel();
    assert_eq!(block_on(engine.save())?.header().custom["letters"], "ab");
    Ok(())
}

#[test]
fn a_panic_in_a_feed_or_a_hook_still_ends_in_a_whole_stop() {
    fn blow_up<T>() -> T {
        std::panic::resume_unwind(Box::new("a bug"))
    }
    let faults: [fn(&Engine); 3] = [
        |engine| {
            let feed = Box::new(|_: &mut Controls<'_>| blow_up());
            engine.with_driver(|local: &mut Local| local.assign(Seat(0), feed)).unwrap();
        },
        |engine| _ = engine.on_start(async |_| blow_up()),
        |engine| {
            engine.on_teardown(async |_| blow_up());
            engine.quit();
        },
    ];
    for fault in faults {
        let diary = Diary::default();
        let engine = booted(&diary);
        engine.bind(engine.setup(None).build("yard").unwrap()).unwrap();
        fault(&engine);
        engine.on_teardown(diary.hook("teardown"));
        assert_says(engine.run(), &["a bug"]);
        assert_eq!(diary.read(), "teardown, close");
    }
}

#[test]
fn once_a_task_has_begun_a_stop_no_callback_runs_and_a_teardown_hook_can_wait_for_a_task() {
    for is_stopped_by_a_task in [false, true] {
        let (diary, engine) =
            (Diary::default(), Engine::boot(None, Rules::new(), options()).unwrap());
        engine.on_frame(diary.callback("frame"));
        engine.on_teardown(async |engine| {
            let (sender, done) = std::sync::mpsc::channel();
            engine.spawn(async move |_| sender.send(()).map_err(|_| "unheard".into()));
            while done.try_recv().is_err() {
                wait().await;
            }
            Ok(())
        });
        match is_stopped_by_a_task {
            true => engine.spawn(async |engine| engine.stop().await),
            false => engine.quit(),
        }
        engine.run().unwrap();
        assert_eq!(diary.read(), "");
    }
}

#[test]
fn a_subscriber_that_panics_stops_neither_the_engine_nor_the_other_subscribers() -> Result {
    let (diary, engine) = (Diary::default(), playing(Rules::new()));
    engine.bus().subscribe(|_: &Event<Resumed>| std::panic::resume_unwind(Box::new("a bug")));
    let own = diary.clone();
    engine.bus().subscribe(move |_: &Event<Resumed>| own.note("resumed"));
    engine.command("pause").and(engine.command("resume"))?;
    (0..3).try_for_each(|_| engine.frame(TICK))?;
    assert_eq!(diary.read(), "resumed");
    assert!(engine.with_simulation(|sim| sim.tick())? >= 2);
    Ok(())
}
