//! Random changes, rewinds and rebuilds, against a naive model.
//!
//! A failure names its seed. `MODEL_SEEDS=17..18` runs that one, and a wider range runs more.

mod change;
mod compare;
mod naive;
mod oracle;

use std::collections::BTreeMap;
use std::panic::catch_unwind;
use std::sync::{Arc, Mutex};

use tickwright_core::*;

use self::change::Change;
use self::compare::{Census, Reader, compare, compare_derived, watch};
use self::naive::{Column, Model};
use crate::{Docked, Frozen, Health, Name, rules, setup};

const STEPS: usize = 120;

#[derive(State, Clone)]
#[state(hierarchy)]
struct Orbits(u32);

struct Dice(Random);

impl Dice {
    fn below(&mut self, end: u64) -> u64 {
        u64::from(self.0.word()) % end.max(1)
    }

    fn one_in(&mut self, odds: u64) -> bool {
        self.below(odds) == 0
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        *self.0.pick(items).unwrap()
    }
}

/// Changes, each with whether the model found it valid.
type Batch = Vec<(Change, bool)>;

fn make(batch: &Batch, world: &mut World) {
    for (change, is_valid) in batch {
        assert_eq!(change.make(world).is_ok(), *is_valid, "{change:?}");
    }
}

/// What the systems do in one tick. A tick with no script is idle.
#[derive(Default)]
struct Script {
    direct: Batch,
    healths_after_direct: Option<Vec<(Entity, u32)>>,
    deferred: Batch,
    /// The entities whose numbers are multiples of this each get a child, in a parallel query.
    breeders: Option<u64>,
    /// What the last system should find.
    expected: Option<Model>,
}

#[derive(Clone, Default)]
struct Scripts(Arc<Mutex<BTreeMap<u64, Arc<Script>>>>);

impl Scripts {
    fn at(&self, tick: Tick) -> Arc<Script> {
        self.0.lock().unwrap().get(&tick.number()).cloned().unwrap_or_default()
    }

    fn add<M>(&self, rules: Rules, name: &str, system: impl System<M>) -> Rules {
        let scripts = self.0.clone();
        rules.system(system).named(name).idle(move |world| {
            let scripts = scripts.lock().unwrap();
            let next = scripts.range(world.tick().number()..).next();
            next.map_or(Idle::Always, |(tick, _)| Idle::Until(*tick))
        })
    }

    fn rules(&self) -> Rules {
        let [a, b, c, d, e] = std::array::from_fn(|_| self.clone());
        let rules = watch(rules()).paged_vec::<Health>().derived::<Census>().on_error(OnError::Log);
        let rules = self.add(rules, "direct", move |world: &mut World| {
            make(&a.at(world.tick()).direct, world);
        });
        // These are lent copies of the column, which have to keep up with it.
        let aliased = move |_: Query<&mut Health, Frozen>,
                            mut draft: Query<&mut Health, Not<Frozen>>,
                            copy: Query<(&Health, Option<&Frozen>)>,
                            tick: Tick| {
            let script = e.at(tick);
            let Some(expected) = &script.healths_after_direct else { return };
            let found = copy.iter().map(|(entity, (health, _))| (entity, health.0));
            assert!(found.eq(expected.iter().copied()), "the reader's copy");
            let thawed = copy.iter().filter(|(_, (_, frozen))| frozen.is_none());
            let thawed: Vec<_> = thawed.map(|(entity, (health, _))| (entity, health.0)).collect();
            let found = draft.iter().map(|(entity, health)| (entity, health.0));
            assert!(found.eq(thawed.iter().copied()), "the second writer's draft");
            // Writing a value as it is has it merged, and changes nothing.
            thawed.iter().step_by(300).for_each(|(entity, _)| _ = draft.get_mut(*entity));
        };
        let rules = self.add(rules, "aliased", aliased);
        let rules = self.add(rules, "deferred", move |mut deferred: Deferred, tick: Tick| {
            b.at(tick).deferred.iter().for_each(|(change, _)| change.defer(&mut deferred));
        });
        let breed = move |mut parents: Query<&Health>, mut deferred: Deferred, tick: Tick| {
            let Some(every) = c.at(tick).breeders else { return };
            parents.par_each_with(&mut deferred, |parent, health, task| {
                if parent.number().is_multiple_of(every) {
                    let child = task.spawn(Name(health.0.to_string()));
                    task.relate(child, Docked(0), parent);
                }
            });
        };
        self.add(self.add(rules, "breed", breed), "compare", move |world: &mut World| {
            if let Some(model) = &d.at(world.tick()).expected {
                compare(world, model, &mut Dice(Random::new(model.now.next)));
                compare_derived(world, &model.now);
            }
        })
    }
}

/// A boundary, and the edits that followed it.
#[derive(Default)]
struct Boundary {
    model: Model,
    hash: Option<Hash>,
    edits: Batch,
}

struct Trial {
    dice: Dice,
    scripts: Scripts,
    sim: Simulation,
    has_history: bool,
    model: Model,
    /// By tick.
    boundaries: Vec<Boundary>,
    reader: Reader,
    /// Some trials hash all the time, and some so rarely that much has changed in between.
    hash_odds: u64,
}

impl Trial {
    fn new(seed: u64) -> Self {
        let (mut dice, scripts) = (Dice(Random::new(seed)), Scripts::default());
        Self {
            hash_odds: dice.pick(&[1, 3, 15]),
            sim: setup(scripts.rules()).build("model").unwrap(),
            has_history: true,
            model: Model::default(),
            boundaries: vec![Boundary::default()],
            reader: Reader::new(),
            dice,
            scripts,
        }
    }

    fn step(&mut self) {
        match self.dice.below(16) {
            0..=2 => self.edit(),
            3 => self.idle(),
            4 | 5 if self.has_history => self.rewind_and_rerun(),
            6 if self.has_history => self.rewind_and_play_on(),
            7 => self.rebuild(),
            _ => self.tick(),
        }
        self.look();
    }

    fn batch(&mut self, is_deferred: bool) -> Batch {
        let mut batch = Batch::new();
        for _ in 0..self.dice.pick(&[0, 1, 3, 12]) {
            for change in self.dice.changes(&self.model.now) {
                let is_valid = self.model.apply(&change);
                if is_deferred && !is_valid && matches!(change, Change::Spawn { .. }) {
                    self.model.now.next += 1;
                }
                batch.push((change, is_valid));
            }
        }
        batch
    }

    fn edit(&mut self) {
        let batch = self.batch(false);
        make(&batch, self.sim.world_mut());
        self.boundaries.last_mut().unwrap().edits.extend(batch);
    }

    fn tick(&mut self) {
        let direct = self.batch(false);
        let parts = self.model.now.living.parts.iter();
        let healths = parts.filter_map(|(entity, [health, ..])| Some((*entity, (*health)?)));
        let healths_after_direct = Some(healths.collect());
        let deferred = self.batch(true);
        let breeders = self.dice.one_in(6).then_some(97);
        let living = self.model.now.living.parts.iter();
        let parents =
            living.filter(|(e, _)| breeders.is_some_and(|n| e.number().is_multiple_of(n)));
        let births = parents.filter_map(|(parent, [health, ..])| {
            let (parts, pairs) = ([None, Some((*health)?), None], vec![(Column::Docked, *parent)]);
            Some(Change::Spawn { parts, pairs, id: None })
        });
        births.collect::<Vec<_>>().iter().for_each(|birth| assert!(self.model.apply(birth)));
        let expected = self.dice.one_in(5).then(|| self.model.clone());
        let script = Script { direct, healths_after_direct, deferred, breeders, expected };
        self.scripts.0.lock().unwrap().insert(self.sim.tick(), script.into());
        self.run(1);
    }

    fn idle(&mut self) {
        let ticks = 1 + self.dice.below(5);
        self.run(ticks);
    }

    fn run(&mut self, ticks: u64) {
        self.sim.run_ticks(ticks).unwrap_or_else(|error| panic!("{error}"));
        for _ in 0..ticks {
            self.model.end_tick();
            self.boundaries.push(Boundary { model: self.model.clone(), ..Boundary::default() });
        }
    }

    /// Goes back to some tick in reach, and leaves the model there too.
    fn rewind(&mut self) {
        let tick = self.sim.tick() - self.dice.below(self.sim.tick() - self.sim.oldest_tick() + 1);
        self.sim.rewind_to(tick).unwrap();
        self.model = self.boundaries[tick as usize].model.clone();
        if self.dice.one_in(self.hash_odds) {
            self.note_hash();
        }
        if self.dice.one_in(2) {
            self.compare();
        }
    }

    fn rewind_and_rerun(&mut self) {
        let (tick, model) = (self.sim.tick(), self.model.clone());
        self.rewind();
        self.sim.rerun_to(tick).unwrap_or_else(|error| panic!("{error}"));
        self.model = model;
    }

    fn rewind_and_play_on(&mut self) {
        self.rewind();
        let tick = self.sim.tick();
        self.scripts.0.lock().unwrap().split_off(&tick);
        self.boundaries.truncate(tick as usize + 1);
        self.boundaries[tick as usize].edits.clear();
        if self.dice.one_in(2) {
            self.edit();
        }
        self.tick();
    }

    fn other_setup(&mut self) -> (Setup, bool) {
        let (history, threads) = (self.dice.pick(&[0, 1, 3, 8, 20]), self.dice.pick(&[1, 1, 3]));
        (setup(self.sim.rules()).history(history).threads(threads), history > 0)
    }

    fn rebuild(&mut self) {
        let (setup, has_history) = self.other_setup();
        let mut rebuilt = setup.restore(&self.sim.snapshot()).unwrap();
        assert_eq!(rebuilt.hash(), self.sim.hash(), "the hash of a rebuilt world");
        if self.dice.one_in(2) {
            (self.sim, self.has_history) = (rebuilt, has_history);
        }
    }

    fn note_hash(&mut self) {
        let (hash, tick) = (self.sim.hash(), self.sim.tick());
        assert_eq!(hash, *self.boundaries[tick as usize].hash.get_or_insert(hash), "tick {tick}");
    }

    fn compare(&mut self) {
        compare(self.sim.world(), &self.model, &mut self.dice);
        if self.dice.one_in(3) {
            self.reader.compare(self.sim.world(), &self.model.now);
        }
    }

    fn look(&mut self) {
        self.compare();
        if self.dice.one_in(self.hash_odds) {
            match self.boundaries.last().unwrap().edits.is_empty() {
                true => self.note_hash(),
                false => _ = self.sim.hash(),
            }
            // That hash was corrected write by write, and this one is worked out from nothing.
            assert_eq!(self.sim.hash(), self.sim.snapshot().hash().unwrap(), "the hash from bytes");
        }
    }

    /// Plays what now stands once more, with no rewind or rebuild.
    fn compare_with_a_straight_run(mut self) {
        let mut straight = self.other_setup().0.build("model").unwrap();
        for (tick, Boundary { hash, edits, .. }) in self.boundaries.iter().enumerate() {
            straight.run_ticks(tick.min(1) as u64).unwrap_or_else(|error| panic!("{error}"));
            assert!(hash.is_none_or(|hash| hash == straight.hash()), "the hash at tick {tick}");
            make(edits, straight.world_mut());
        }
        assert_eq!(straight.hash(), self.sim.hash(), "the last hash");
    }
}

#[test]
fn a_world_agrees_with_a_naive_model_through_changes_rewinds_and_rebuilds() {
    #[expect(clippy::disallowed_methods, reason = "it only chooses the seeds")]
    let seeds = std::env::var("MODEL_SEEDS").unwrap_or("0..10".into());
    let (first, end) = seeds.split_once("..").expect("MODEL_SEEDS is a range");
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        let outcome = catch_unwind(|| {
            let mut trial = Trial::new(seed);
            (0..STEPS).for_each(|_| trial.step());
            trial.compare_with_a_straight_run();
        });
        assert!(outcome.is_ok(), "seed {seed} failed: MODEL_SEEDS={seed}..{}", seed + 1);
    }
}
