//! The small types and shorthands that most topics share.

use std::io;
use std::sync::{Arc, Mutex};

pub use tickwright_core::*;

#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
pub struct Count(pub u64);

#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
pub struct Ping(pub u32);

#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
pub struct Pong(pub u32);

#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
pub struct Order(pub u32);

/// What the rules did, in order. It is state, so a rewind takes notes back.
#[derive(State, Clone, Default)]
pub struct Notes(pub Vec<String>);

pub fn rules() -> Rules {
    let rules = Rules::new().resource(Notes::default()).resource(Count(0)).component::<Count>();
    rules.event::<Ping>().event::<Pong>().command::<Order>()
}

pub fn setup(rules: Rules) -> Setup {
    Setup::new(TickRate::hz(20), rules)
}

pub fn build(rules: Rules) -> Simulation {
    setup(rules).build("test").unwrap()
}

/// Rules whose every tick depends on all before it.
pub fn churning() -> Rules {
    rules().system(|world: &mut World| -> Result {
        let word = u64::from(world.random().word());
        let total = world.resource_mut::<Count>()?;
        total.0 = total.0.wrapping_mul(31).wrapping_add(word);
        let oldest = world.entities().next().filter(|_| word % 3 == 0);
        oldest.map(|entity| world.despawn(entity)).transpose()?;
        world.spawn(Count(word)).map(drop)
    })
}

pub fn note(world: &mut World, text: impl ToString) {
    world.resource_mut::<Notes>().unwrap().0.push(text.to_string());
}

pub fn notes(sim: &Simulation) -> Vec<String> {
    sim.world().resource::<Notes>().unwrap().0.clone()
}

pub fn count(sim: &Simulation) -> u64 {
    sim.world().resource::<Count>().unwrap().0
}

#[track_caller]
pub fn refusal<T>(outcome: Result<T>) -> ErrorKind {
    outcome.err().expect("it should have been refused").kind()
}

/// What the outside has been told.
#[derive(Clone)]
pub struct Heard<T>(Arc<Mutex<Vec<T>>>);

impl<T> Heard<T> {
    pub fn new() -> Self {
        Self(Arc::default())
    }

    pub fn push(&self, item: T) {
        self.0.lock().unwrap().push(item);
    }

    pub fn take(&self) -> Vec<T> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

pub fn confirmed_pings(bus: &Bus) -> Heard<u32> {
    let heard = Heard::new();
    let own = heard.clone();
    bus.subscribe(move |ping: &Event<Ping>| own.push(ping.0));
    heard
}

pub fn predicted_pings(bus: &Bus) -> Heard<(u32, Prediction)> {
    let heard = Heard::new();
    let own = heard.clone();
    bus.subscribe_predicted(move |ping: &Event<Ping>, news| own.push((ping.0, news)));
    heard
}

/// Emits a ping for each order, on behalf of nobody.
pub fn echo(orders: Commands<Order>, mut deferred: Deferred) {
    orders.iter().for_each(|(_, order)| deferred.emit(Ping(order.0)));
}

impl io::Write for Heard<u8> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// What `run` logs.
pub fn logged(run: impl FnOnce()) -> String {
    let log = Heard::<u8>::new();
    let writer = log.clone();
    let subscriber = tracing_subscriber::fmt().with_writer(move || writer.clone()).finish();
    tracing::subscriber::with_default(subscriber, run);
    String::from_utf8(log.take()).unwrap()
}

/// Runs a check with a generator for each seed, and says which seed failed.
pub fn for_seeds(seeds: u32, check: impl Fn(&mut Random)) {
    struct Running(u32);
    impl Drop for Running {
        fn drop(&mut self) {
            if std::thread::panicking() {
                eprintln!("failed with seed {}", self.0);
            }
        }
    }
    for seed in 0..seeds {
        let _running = Running(seed);
        check(&mut Random::new(seed));
    }
}

/// Opaque state that remembers all that it was given.
#[derive(Clone, Debug, PartialEq)]
pub struct Cache(pub u64);

impl Opaque for Cache {
    const NAME: &'static str = "cache";
    const VERSION: &'static str = "1";

    fn rebuild(_: &World) -> Self {
        Self(0)
    }
    fn save(&self) -> Vec<u8> {
        self.0.to_le_bytes().to_vec()
    }
    fn load(bytes: &[u8]) -> Result<Self> {
        Ok(Self(u64::from_le_bytes(bytes.try_into().map_err(|_| "not eight bytes")?)))
    }
}
