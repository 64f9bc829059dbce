//! One game, played with every detour that the API allows, against the same game run straight.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::fixture::*;

#[derive(Clone, Copy)]
pub struct Variant {
    pub skips: bool,
    pub opaque: bool,
}

/// The next tick in which the game acts by itself.
#[derive(State, Clone)]
struct Alarm(u64);

#[derive(State, Clone)]
struct Mote(u32);

/// A command whose handling fails.
#[derive(State, Clone)]
struct Bomb;

#[derive(State, Clone)]
struct Playing;

impl Phase for Playing {
    fn command(&mut self, world: &mut World, command: &Command) -> Result<Next> {
        let seats = world.seats().count() as u64;
        stir(world.resource_mut()?, seats + command.get::<Order>().map_or(0, |o| o.0.into()));
        command.get::<Bomb>().map_or(Ok(Next::stay()), |_| Err("boom".into()))
    }
    fn idle(&self, _: &World) -> Idle {
        Idle::Always
    }
}

fn stir(total: &mut Count, word: u64) {
    total.0 = total.0.wrapping_mul(0x100_0000_01b3).wrapping_add(word + 1);
}

fn ring(world: &mut World) -> Result {
    let now = world.tick().number();
    if world.resource::<Alarm>()?.0 == now {
        let wait = world.random().whole(1..=12u32)?;
        world.insert_resource(Alarm(now + u64::from(wait)))?;
        world.spawn(Mote(wait))?;
        world.emit(Ping(wait))?;
    }
    Ok(())
}

fn watch(changed: Query<&Mote, Changed>, gone: Query<&Mote, Out>, mut total: ResMut<Count>) {
    changed.iter().for_each(|(_, mote)| stir(&mut total, mote.0.into()));
    gone.iter().for_each(|(entity, mote)| stir(&mut total, entity.number() + u64::from(mote.0)));
}

fn steer(inputs: Inputs<Order>, mut total: ResMut<Count>) {
    for input in inputs.iter().filter(|input| input.is_real || input.value.0 > 0) {
        stir(&mut total, u64::from(input.value.0) * 2 + u64::from(input.is_real));
    }
}

fn solve(mut cache: OpaqueMut<Cache>, mut total: ResMut<Count>) {
    if cache.0 % 256 != total.0 % 256 {
        stir(&mut total, cache.0 >> 8);
        cache.0 = (cache.0.wrapping_mul(77) ^ total.0) << 8 | (total.0 % 256);
    }
}

/// `fuse` holds a tick that fails once, after everything has written.
fn game(Variant { skips, opaque }: Variant, fuse: Arc<AtomicU64>) -> Rules {
    let idle = move |_: &World| if skips { Idle::Always } else { Idle::No };
    let mut rules = (rules().resource(Alarm(0)).first_phase(Playing))
        .command::<Bomb>()
        .join_data::<Count>()
        .predict_input(|last: &Order| Order(last.0 / 2))
        .system(ring)
        .idle(|world| Idle::Until(world.resource::<Alarm>().unwrap().0))
        .system(watch)
        .idle(idle)
        .system(steer)
        .idle(idle)
        .on(|world: &mut World, ping: &Event<Ping>| {
            stir(world.resource_mut().unwrap(), ping.0.into());
        });
    if opaque {
        rules = rules.system_in(Stage::Physics, solve).idle(|world| {
            let (cache, total) = (world.opaque::<Cache>(), world.resource::<Count>());
            if cache.unwrap().0 % 256 == total.unwrap().0 % 256 { Idle::Always } else { Idle::No }
        });
    }
    let blow = move |tick: Tick| -> Result {
        let lit = fuse.compare_exchange(tick.number(), u64::MAX, Relaxed, Relaxed);
        lit.map_or(Ok(()), |_| Err("blown".into()))
    };
    rules.system_in(Stage::Physics, blow).idle(idle)
}

/// Something from outside. No edit depends on what commands and inputs do, so that each means the
/// same after a correction.
#[derive(Clone, Copy)]
enum Act {
    Send(u32),
    Input(Seat, u32),
    Join(Seat),
    Leave(Seat),
    Spawn(u32),
    Set(u32),
    Despawn,
    Emit(u32),
    Draw,
}

impl Act {
    fn random(random: &mut Random) -> Self {
        use Act::*;
        let (n, seat) = (random.word() % 9, Seat(random.word() as u16 % 3));
        let acts = [
            Send(n),
            Input(seat, n),
            Join(seat),
            Leave(seat),
            Spawn(n),
            Set(n),
            Despawn,
            Emit(n),
            Draw,
        ];
        *random.pick(&acts).unwrap()
    }

    fn perform(self, sim: &mut Simulation) -> Result {
        let first = sim.world().entities().next();
        match (self, first) {
            (Self::Send(n), _) => sim.send(None, Order(n))?,
            (Self::Input(seat, n), _) => sim.set_input(seat, Order(n))?,
            (Self::Join(seat), _) => sim.join(seat, Count(1))?,
            (Self::Leave(seat), _) => sim.leave(seat),
            (Self::Spawn(n), _) => _ = sim.spawn(Mote(n))?,
            (Self::Set(n), Some(first)) => sim.world_mut().insert(first, Mote(n))?,
            (Self::Despawn, Some(first)) => _ = sim.world_mut().despawn(first)?,
            (Self::Emit(n), _) => sim.world_mut().emit(Ping(n))?,
            (Self::Draw, _) => _ = sim.world_mut().random().word(),
            (_, None) => {}
        }
        Ok(())
    }
}

struct Trial<'a> {
    random: &'a mut Random,
    variant: Variant,
    setup: Setup,
    depth: u64,
    sim: Simulation,
    fuse: Arc<AtomicU64>,
    /// What should have come into each tick.
    script: BTreeMap<u64, Vec<Act>>,
}

impl Trial<'_> {
    fn between(&mut self, low: u64, high: u64) -> u64 {
        self.random.whole(low..=high).unwrap()
    }

    fn act(&mut self, act: Act) -> Result {
        self.script.entry(self.sim.tick()).or_default().push(act);
        act.perform(&mut self.sim)
    }

    /// Compares with a run that never skips and keeps no history.
    fn check(&mut self, with_pending: bool) -> Result {
        let rules = game(Variant { skips: false, ..self.variant }, Arc::new(u64::MAX.into()));
        let (mut straight, now) = (setup(rules).history(0).build("test")?, self.sim.tick());
        for (tick, acts) in self.script.range(..now + u64::from(with_pending)) {
            straight.run_ticks(tick - straight.tick())?;
            acts.iter().try_for_each(|act| act.perform(&mut straight))?;
        }
        straight.run_ticks(now - straight.tick())?;
        assert_eq!(self.sim.hash(), straight.hash(), "at tick {now}");
        assert_eq!(self.sim.world().opaque::<Cache>().ok(), straight.world().opaque().ok());
        Ok(())
    }

    /// Goes forward to a tick, with a failure on the way if luck has it.
    fn reach(&mut self, end: u64, go: fn(&mut Simulation, u64) -> Result) -> Result {
        let now = self.sim.tick();
        if end > now && self.between(0, 3) == 0 {
            match self.between(0, 1) {
                0 => self.sim.send(None, Bomb)?,
                _ => self.fuse.store(self.random.whole(now..=end - 1)?, Relaxed),
            }
        }
        if let Err(error) = go(&mut self.sim, end) {
            assert_eq!((error.kind(), error.tick()), (ErrorKind::Game, Some(self.sim.tick())));
            self.check(false)?;
            self.sim.resume()?;
            go(&mut self.sim, end)?;
        }
        self.fuse.store(u64::MAX, Relaxed);
        assert_eq!(self.sim.tick(), end);
        Ok(())
    }

    fn play(&mut self) -> Result {
        let end = self.sim.tick() + self.between(1, 9);
        self.reach(end, |sim, end| sim.run_ticks(end - sim.tick()).map(drop))
    }

    fn rewind(&mut self) -> Result {
        let oldest = self.sim.oldest_tick();
        let tick = self.between(oldest, self.sim.tick());
        self.sim.rewind_to(tick)?;
        assert_eq!(self.sim.oldest_tick(), oldest, "a rewind leaves the reach alone");
        self.check(false)
    }

    fn correct(&mut self, end: u64) {
        let (tick, n) = (self.between(self.sim.tick(), end - 1), self.random.word() % 9);
        let acts = self.script.entry(tick).or_default();
        let journal = self.sim.undone_journal(tick).unwrap();
        journal.retain_commands(|command| command.get::<Order>().is_none());
        acts.retain(|act| !matches!(act, Act::Send(_)));
        if n % 2 == 0 {
            journal.send(None, Order(n));
            acts.push(Act::Send(n));
        } else {
            journal.set_input(Seat(1), Order(n));
            acts.push(Act::Input(Seat(1), n));
        }
    }

    fn wander(&mut self) -> Result {
        let end = self.sim.tick();
        self.rewind()?;
        for _ in 0..self.between(0, 4) {
            let now = self.sim.tick();
            match self.between(0, 3) {
                0 => self.rewind()?,
                1 if now < end => self.correct(end),
                2 => self.act(Act::Send(7)).and_then(|()| self.rewind())?,
                _ if now < end => {
                    let tick = self.between(now, end - 1);
                    self.reach(tick, Simulation::rerun_to)?;
                    self.check(false)?;
                }
                _ => {}
            }
            assert_eq!(self.sim.latest_tick(), end);
        }
        if self.between(0, 3) > 0 {
            return self.reach(end, Simulation::rerun_to);
        }
        self.script.split_off(&self.sim.tick());
        self.play()
    }

    fn run(mut self) -> Result {
        for _ in 0..30 {
            match self.between(0, 9) {
                0..=2 => {
                    let act = Act::random(self.random);
                    self.act(act)?;
                }
                3..=5 => {
                    let before = self.sim.oldest_tick();
                    self.play()?;
                    let promised = before.max(self.sim.tick().saturating_sub(self.depth));
                    assert!(self.sim.oldest_tick() <= promised);
                }
                6..=8 => self.wander()?,
                _ => self.sim = self.setup.clone().restore(&self.sim.snapshot())?,
            }
            self.check(true)?;
        }
        Ok(())
    }
}

pub fn equals_a_straight_run(variant: Variant) {
    for_seeds(40, |random| {
        let (fuse, depth) = (Arc::new(AtomicU64::new(u64::MAX)), random.whole(1..=12u32).unwrap());
        let setup = setup(game(variant, fuse.clone())).history(depth);
        let (sim, script) = (setup.clone().build("test").unwrap(), BTreeMap::new());
        Trial { random, variant, setup, depth: depth.into(), sim, fuse, script }.run().unwrap();
    });
}
