//! Ticks that fail.

use crate::fixture::*;

/// 1 fails and 2 panics.
#[derive(State, Clone, Default)]
struct Fuse(u32);

impl Fuse {
    fn burn(&self) -> Result {
        assert!(self.0 != 2, "bang");
        if self.0 == 1 { Err("fizz".into()) } else { Ok(()) }
    }
}

impl Behaviour for Fuse {
    fn hooks(hooks: &mut Hooks<Self>) {
        hooks.update(|me| me.burn());
    }
}

#[derive(Class, Default)]
struct Bomb {
    #[class(behaviour)]
    fuse: Fuse,
}

fn light(_: Entity, fuse: &Fuse) -> Result {
    fuse.burn()
}

fn scan(mut fuses: Query<&Fuse>) -> Result {
    fuses.try_each(|_, fuse| fuse.burn())
}

#[derive(State, Clone)]
struct Strict;

impl Phase for Strict {
    fn command(&mut self, world: &mut World, command: &Command) -> Result<Next> {
        let Order(order) = command.get().unwrap();
        note(world, order);
        Fuse(order).burn().map(|()| Next::stay())
    }
}

#[test]
fn a_failure_names_its_place_and_the_world_goes_back_to_the_boundary() -> Result {
    for (fuse, kind) in [(1, ErrorKind::Game), (2, ErrorKind::Panic)] {
        let base = || churning().class::<Bomb>();
        for (rules, name) in
            [(base().each(light), "light"), (base().system(scan), "scan"), (base(), "Fuse")]
        {
            let mut sim = build(rules);
            sim.run_ticks(9)?;
            let (sealed, heard) = (sim.hash(), predicted_pings(sim.bus()));
            let bomb = sim.spawn(Bomb { fuse: Fuse(fuse) })?;
            sim.world_mut().emit(Ping(0))?;
            let error = sim.run_ticks(5).unwrap_err();
            let place = (error.kind(), error.tick(), error.system(), error.entity());
            assert_eq!(place, (kind, Some(9), Some(name), Some(bomb)));
            assert_eq!((sim.hash(), heard.take()), (sealed, vec![]));
        }
    }
    Ok(())
}

#[test]
fn it_refuses_to_step_until_it_is_rewound_or_resumed() -> Result {
    let mut sim = build(rules().first_phase(Strict));
    [5, 1, 6].into_iter().try_for_each(|order| sim.send(None, Order(order)))?;
    assert_eq!(sim.run_ticks(1).unwrap_err().system(), Some("Strict"));
    for outcome in [sim.run_ticks(1).map(drop), sim.advance(1.0).map(drop), sim.rerun_to(0)] {
        assert_eq!(refusal(outcome), ErrorKind::Halted);
    }
    sim.resume()?;
    sim.run_ticks(1)?;
    assert_eq!(notes(&sim), ["5", "6"]);

    sim.send(None, Order(2))?;
    assert_eq!(refusal(sim.run_ticks(1)), ErrorKind::Panic);
    sim.rewind_to(1)?;
    assert!(sim.failure().is_none());
    assert_eq!(sim.run_ticks(1)?, 1);
    Ok(())
}

#[test]
fn resuming_after_a_correction_drops_no_innocent_command() -> Result {
    for (removed, handled) in [(1, &["5", "6"][..]), (5, &["6"])] {
        let mut sim = build(rules().first_phase(Strict));
        [5, 1, 6].into_iter().try_for_each(|order| sim.send(None, Order(order)))?;
        sim.run_ticks(1).unwrap_err();
        sim.undone_journal(0).unwrap().retain_commands(|c| c.get() != Some(Order(removed)));
        sim.resume()?;
        sim.run_ticks(1)?;
        assert_eq!(notes(&sim), handled);
    }
    Ok(())
}

#[test]
fn with_history_off_it_can_only_be_replaced() -> Result {
    let mut sim = setup(churning().each(light)).history(0).build("test")?;
    let before = sim.snapshot();
    sim.spawn(Fuse(1))?;
    sim.run_ticks(1).unwrap_err();
    assert_eq!(refusal(sim.resume()), ErrorKind::Halted);
    assert_eq!(refusal(sim.rewind_to(0)), ErrorKind::OutOfReach);
    assert_eq!(refusal(sim.run_ticks(1)), ErrorKind::Halted);
    assert_eq!(refusal(setup(sim.rules()).restore(&sim.snapshot())), ErrorKind::Halted);
    assert_eq!(setup(sim.rules()).restore(&before)?.run_ticks(1)?, 1);
    Ok(())
}

#[test]
fn the_rules_may_have_errors_logged_and_the_writes_kept() -> Result {
    fn spend(_: Entity, count: &mut Count) -> Result {
        count.0 += 1;
        Err("overdrawn".into())
    }
    let mut sim = build(rules().each(spend).class::<Bomb>().on_error(OnError::Log));
    let entities = [sim.spawn(Count(0))?, sim.spawn(Count(0))?];
    let log = logged(|| assert_eq!(sim.run_ticks(2).unwrap(), 2));
    assert!(log.contains("tick 1, `spend`, test-1: overdrawn"), "{log}");
    assert_eq!(entities.map(|entity| sim.world().get(entity)), [Some(&Count(2)); 2]);

    sim.spawn(Bomb { fuse: Fuse(2) })?;
    logged(|| assert_eq!(refusal(sim.run_ticks(1)), ErrorKind::Panic));
    Ok(())
}

#[test]
fn a_panic_while_asking_whether_the_rules_are_idle_fails_the_tick() {
    let mut sim = build(rules().system(|| {}).named("sleeper").idle(|_| panic!("bang")));
    let error = sim.run_ticks(1).unwrap_err();
    assert_eq!((error.kind(), error.system()), (ErrorKind::Panic, Some("sleeper")));
    assert_eq!(refusal(sim.run_ticks(1)), ErrorKind::Halted);
}
