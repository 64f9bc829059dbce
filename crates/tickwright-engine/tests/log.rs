//! The log is the process's, so its test has a process of its own.

use std::sync::mpsc;

use tickwright_core::{Driver, Result, Rules, Simulation};
use tickwright_engine::log::{self, Level, Logger, Record};
use tickwright_engine::{Engine, Options, VERSION};

#[test]
fn the_log_has_what_its_level_lets_through_wherever_it_is_sent() -> Result {
    let (logger, (sender, records)) = (Logger::new("paths"), mpsc::channel::<Record>());
    // Without the time of day.
    let read =
        || Vec::from_iter(records.try_iter().map(|record| record.to_string()[13..].to_owned()));
    log::set_backend(log::null);
    logger.log(Level::Error, "unheard");
    log::set_backend(move |record| _ = sender.send(record.clone()));

    for (level, expected) in Level::ALL.into_iter().zip([5, 4, 3, 2, 1, 0]) {
        log::set_level(level.to_string().parse()?);
        Level::ALL.into_iter().for_each(|level| logger.log(level, "hello"));
        assert_eq!(read().len(), expected);
    }
    log::set_level(Level::Info);
    logger.log(Level::Warn, "a name\nwith \u{1b}[2J in it");
    tracing::info!(target: "own", count = 3, "sheep");
    tracing::info!(target: "quinn::endpoint", "chatter");
    assert_eq!(
        read(),
        ["warn  paths: a name\n    with \\u{1b}[2J in it", "info  own: sheep count=3"]
    );
    drop(logger.span(Level::Info, "a search"));
    assert!(read()[0].starts_with("info  paths: a search took "));

    let engine = Engine::boot(None, Rules::new(), Options::new())?;
    assert_eq!(log::level(), Level::Debug);
    engine.bind(engine.setup(None).build("meadow")?)?;
    engine.logger().log(Level::Debug, "grass");
    engine.on_frame(|_, _| Err("no".into()));
    (0..2).try_for_each(|_| pollster::block_on(engine.start()))?;
    engine.frame(0.0)?;
    (0..2).try_for_each(|_| pollster::block_on(engine.stop()))?;
    let expected = [
        &format!("info  engine: Tickwright {VERSION} is booting"),
        "debug meadow: grass",
        "warn  engine: the engine has been started already",
        "error engine: a frame callback failed: no",
        &format!("info  engine: Tickwright {VERSION} has stopped"),
        "warn  engine: the engine has been stopped already",
    ];
    assert_eq!(read(), expected);

    // A client or a replay puts each level in the place of the last, with no new binding.
    struct Arriving(Option<Simulation>);
    impl Driver for Arriving {
        fn advance(&mut self, simulation: &mut Simulation, _: f64) -> Result<u64> {
            self.0.take().map_or(Ok(()), |next| simulation.replace(next)).map(|()| 0)
        }
    }
    let engine = Engine::boot(None, Rules::new(), Options::new())?;
    engine.bind(engine.setup(None).build("connecting")?)?;
    engine.set_driver(Arriving(Some(engine.setup(None).build("harbour")?)))?;
    pollster::block_on(engine.start())?;
    engine.frame(0.0)?;
    engine.logger().log(Level::Debug, "gulls");
    assert_eq!(read().last().unwrap(), "debug harbour: gulls");

    #[cfg(all(feature = "audio", not(feature = "speakers")))]
    {
        let engine = Engine::boot(None, Rules::new(), Options::new().audio_channels(&["music"]))?;
        pollster::block_on(engine.start())?;
        (0..3).try_for_each(|_| engine.frame(1.0))?;
        assert_eq!(read().iter().filter(|line| line.contains("runs silent")).count(), 1);
    }
    Ok(())
}
