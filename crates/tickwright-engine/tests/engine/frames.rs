//! The order of a frame, pause, the time scale and timers.

use crate::rig::*;

#[derive(State, Clone)]
struct Chime;

fn showing(diary: &Diary) -> Engine {
    let (ticked, fed) = (diary.clone(), diary.clone());
    let rules = Rules::new().system(move |_: Tick| ticked.note("tick"));
    let engine = Engine::boot(Some(Box::new(diary.clone())), rules, options()).unwrap();
    let feed = move |_: &mut Controls<'_>| {
        fed.note("input");
        Ok(())
    };
    engine.with_driver(|local: &mut Local| local.assign(Seat(0), feed)).unwrap();
    engine.on_frame(diary.callback("callback"));
    block_on(engine.start()).unwrap();
    engine
}

fn enter(engine: &Engine) {
    engine.bind(engine.setup(None).build("yard").unwrap()).unwrap();
    engine.show(tickwright_scene::Scene::new(engine.assets())).unwrap();
}

#[test]
fn a_frame_is_input_and_ticks_then_callbacks_then_drawing_as_far_as_there_is_a_level() -> Result {
    let diary = Diary::default();
    let engine = showing(&diary);
    engine.frame(2.0 * TICK)?;
    assert_eq!(diary.read(), "callback 2.0");
    enter(&engine);
    engine.frame(2.0 * TICK)?;
    assert_eq!(diary.read(), "input, tick, input, tick, callback 2.0, draw");
    Ok(())
}

#[test]
fn a_frame_with_no_tick_drains_the_bus_before_its_callbacks() -> Result {
    let diary = Diary::default();
    let (engine, heard) = (showing(&diary), diary.clone());
    engine.bus().subscribe(move |_: &Event<Chime>| heard.note("chime"));
    for expected in ["chime, callback 0.1", "chime, callback 0.1, draw"] {
        engine.bus().emit(Chime);
        engine.frame(0.1 * TICK)?;
        assert_eq!(diary.read(), expected);
        enter(&engine);
    }
    Ok(())
}

#[test]
fn a_callback_that_fails_stops_no_other_and_one_can_remove_and_add_others() -> Result {
    let (diary, engine) = (Diary::default(), playing(Rules::new()));
    engine.on_frame(|_, _| Err("no".into()));
    engine.on_frame(|_, _| std::panic::resume_unwind(Box::new("never")));
    engine.on_frame(|engine, _| engine.frame(TICK));
    let victim = std::rc::Rc::new(std::cell::OnceCell::<Handle>::new());
    let (doomed, mut late) = (victim.clone(), Some(diary.callback("late")));
    engine.on_frame(move |engine, _| {
        doomed.get().unwrap().cancel();
        late.take().map(|late| engine.on_frame(late));
        Ok(())
    });
    victim.set(engine.on_frame(diary.callback("victim"))).unwrap();
    engine.on_frame(diary.callback("last"));
    (0..2).try_for_each(|_| engine.frame(TICK))?;
    assert_eq!((diary.read().as_str(), tick(&engine)), ("last 1.0, last 1.0, late 1.0", 2));
    Ok(())
}

#[test]
fn a_tick_that_fails_leaves_the_loop_with_its_error_and_a_handler_that_fails_does_not() {
    let fail = |world: &mut World| match world.tick().number() {
        3 => Err("the dam broke".into()),
        _ => world.emit(Chime),
    };
    let rules = Rules::new().system(fail).on(|_, _: &Event<Chime>| Err(Error::from("deaf")));
    let (diary, engine) = (Diary::default(), Engine::boot(None, rules, options()).unwrap());
    engine.bind(engine.setup(None).build("yard").unwrap()).unwrap();
    engine.on_teardown(diary.hook("teardown"));
    assert_says(engine.run(), &["tick 3", "the dam broke"]);
    assert_eq!(diary.read(), "teardown");
}

#[test]
fn a_pause_halts_all_but_drawing_and_what_runs_through_it_and_is_announced_once() -> Result {
    let diary = Diary::default();
    let (engine, paused, resumed) = (showing(&diary), diary.clone(), diary.clone());
    engine
        .bus()
        .subscribe(move |event: &Event<Paused>| paused.note(format!("paused: {}", event.reason)));
    engine.bus().subscribe(move |event: &Event<Resumed>| {
        resumed.note(format!("resumed: {}", event.reason));
    });
    engine.on_every_frame(diary.callback("menu"));
    enter(&engine);
    engine.resume("not paused");
    engine.pause("phone");
    engine.pause("again");
    engine.frame(TICK)?;
    assert_eq!(diary.read(), "paused: phone, menu 1.0, draw");
    engine.resume("hung up");
    engine.frame(0.0)?;
    assert_eq!(diary.read(), "resumed: hung up, callback 0.0, menu 0.0, draw");
    Ok(())
}

#[test]
fn the_time_scale_is_for_ticks_and_pausable_callbacks_and_leaves_the_catch_up_limit() -> Result {
    let (diary, engine) = (Diary::default(), playing(Rules::new()));
    engine.on_frame(diary.callback("game"));
    engine.on_every_frame(diary.callback("menu"));
    for (scale, ticks, expected) in [
        (0.5, 1, "game 1.0, menu 2.0"),
        (0.0, 1, "game 0.0, menu 2.0"),
        (50.0, 6, "game 100.0, menu 2.0"),
    ] {
        engine.set_time_scale(scale)?;
        engine.frame(2.0 * TICK)?;
        assert_eq!(
            (tick(&engine), diary.read().as_str(), engine.is_paused()),
            (ticks, expected, false)
        );
    }
    for bad in [-1.0, f64::NAN, f64::INFINITY] {
        assert_says(engine.set_time_scale(bad), &["time scale"]);
        assert_says(engine.frame(bad), &["elapsed time"]);
        assert_says(engine.timers().cooldown(bad), &["timer"]);
    }
    Ok(())
}

#[test]
fn a_driver_can_keep_real_time_under_a_time_scale() -> Result {
    struct Shared(Diary);
    impl Driver for Shared {
        fn advance(&mut self, _: &mut Simulation, seconds: f64) -> Result<u64> {
            self.0.note(format!("{seconds} s"));
            Ok(0)
        }
        fn scale_time(&mut self, scale: f64) -> f64 {
            self.0.note(format!("scale {scale}"));
            1.0
        }
    }
    let (diary, engine) = (Diary::default(), playing(Rules::new()));
    engine.set_driver(Shared(diary.clone()))?;
    engine.set_time_scale(0.25)?;
    engine.frame(2.0)?;
    assert_says(engine.command("step 1000"), &["only local play and replays"]);
    assert_eq!(diary.read(), "scale 0.25, 2 s");
    Ok(())
}

#[test]
fn timers_follow_pause_and_scale_and_can_be_cancelled() -> Result {
    let (diary, engine) = (Diary::default(), playing(Rules::new()));
    let ring = |name| {
        let diary = diary.clone();
        move |_: &Engine| {
            diary.note(name);
            Ok(())
        }
    };
    let timers = engine.timers();
    timers.delay(1.0, ring("delay"))?;
    timers.delay(0.5, ring("cancelled"))?.cancel();
    let (interval, cooldown) = (timers.interval(0.3, ring("interval"))?, timers.cooldown(0.95)?);
    assert_says(timers.interval(0.0, ring("never")), &["longer than 0"]);

    engine.pause("a break");
    engine.frame(10.0)?;
    engine.resume("over");
    engine.set_time_scale(0.1)?;
    (0..9).try_for_each(|_| engine.frame(1.0))?;
    assert_eq!(
        (diary.read().as_str(), cooldown.is_active()),
        ("interval, interval, interval", true)
    );
    engine.frame(1.0)?;
    assert_eq!((diary.read().as_str(), cooldown.is_active()), ("delay", false));
    engine.frame(1e300)?;
    assert_eq!(diary.read().matches("interval").count(), 64);
    timers.cancel_all();
    engine.frame(10.0)?;
    assert!(diary.read().is_empty() && !interval.is_active());
    Ok(())
}

#[test]
fn a_timer_in_the_world_counts_ticks_and_rewinds() -> Result {
    #[derive(State, Clone, Default)]
    struct Bell(Timer, Vec<u64>);
    fn toll(mut bell: ResMut<Bell>, tick: Tick) {
        if tick.number() == 2 {
            bell.0 = Timer::interval(tick, 3.0 * TICK);
        }
        if bell.0.rings(tick) {
            bell.1.push(tick.number());
        }
    }
    let mut sim = Simulation::new(
        "tower",
        TickRate::hz(60),
        Rules::new().resource(Bell::default()).system(toll),
    )?;
    sim.run_ticks(9)?;
    sim.rewind_to(1)?;
    assert!(!sim.world().resource::<Bell>()?.0.is_running(sim.world().tick()));
    sim.run_ticks(11)?;
    assert_eq!(sim.world().resource::<Bell>()?.1, [5, 8, 11]);
    Ok(())
}

#[test]
fn what_is_lent_cannot_be_asked_for_again() -> Result {
    let engine = playing(Rules::new());
    assert_says(engine.with_simulation(|_| engine.with_simulation(|_| ()))?, &["in use already"]);
    assert_says(engine.with_simulation(|_| engine.frame(TICK))?, &["in use already"]);
    engine.frame(TICK)
}

#[test]
fn a_paused_engine_has_its_driver_wait_in_real_time_so_that_connections_live() -> Result {
    struct Connected(Diary);
    impl Driver for Connected {
        fn advance(&mut self, _: &mut Simulation, _: f64) -> Result<u64> {
            self.0.note("advance");
            Ok(0)
        }
        fn wait(&mut self, _: &mut Simulation, seconds: f64) -> Result {
            self.0.note(format!("wait {seconds}"));
            Ok(())
        }
    }
    let (diary, engine) = (Diary::default(), playing(Rules::new()));
    engine.set_driver(Connected(diary.clone()))?;
    engine.set_time_scale(0.5)?;
    engine.pause("a test");
    engine.frame(2.0)?;
    engine.resume("a test");
    engine.frame(2.0)?;
    assert_eq!(diary.read(), "wait 2, advance");
    Ok(())
}
