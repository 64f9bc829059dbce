//! Nothing hidden reaches a client, in random worlds under random rules.
//!
//! The oracle works out from the server's world alone, and the slow way, what the client has to be
//! shown and what it may be. The two differ by the tenth for which an entity stays in view.

use std::collections::{BTreeMap, BTreeSet};

use tickwright_core::math::{DVec3, Quat};

use crate::table::*;

const RANGE: f64 = 40.0;
const TICKS: u64 = 60;

/// On every entity: the tick that it was written for, so a client's copy says which state it is from.
#[derive(State, Clone)]
struct Dated(u64);
/// Hidden from the seats that have a bit.
#[derive(State, Clone)]
struct Cloak(u8);
/// A hierarchy of the game's own.
#[derive(State, Clone)]
#[state(hierarchy)]
struct Inside;

// Each holds a word that the second run changes, if the client is never to have it.
#[derive(State, Clone)]
struct Cargo(u32);
#[derive(State, Clone)]
struct Orders(u32);
#[derive(State, Clone)]
struct Scheme(u32);
#[derive(State, Clone)]
struct Bond(u32);
/// An event, with its number and perhaps an entity that it names.
#[derive(State, Clone)]
struct Rumour(u32, u32, Option<Entity>);

#[derive(Clone, Copy)]
struct Terms {
    by_distance: bool,
    by_cloak: bool,
    seats: u16,
}

impl Terms {
    fn rules(self) -> Rules {
        let mut rules = Rules::new()
            .component::<Transform>()
            .component::<Dated>()
            .component::<Cloak>()
            .component::<Cargo>()
            .component::<Orders>()
            .component::<Scheme>()
            .relation::<Inside>()
            .relation::<Bond>()
            .event::<Rumour>()
            .owned_by(|owner: &Owner| owner.0)
            .owner_only::<Orders>()
            .server_only::<Scheme>();
        if self.by_distance {
            rules = rules.visible_within(RANGE);
        }
        if self.by_cloak {
            rules = rules.visible_if(|world, seat, entity| !is_cloaked(world, seat, entity));
        }
        rules
    }
}

/// A cloak with its top bit set hides the parent of what has it too.
fn is_cloaked(world: &World, seat: Seat, entity: Entity) -> bool {
    let has_bits = |own, bits| world.get::<Cloak>(own).is_some_and(|cloak| cloak.0 & bits == bits);
    let mut parts = world.subjects::<ChildOf>(entity).map(|(part, _)| part);
    has_bits(entity, 1 << seat.0) || parts.any(|part| has_bits(part, 1 << seat.0 | 0x80))
}

struct Oracle<'w> {
    world: &'w World,
    terms: Terms,
}

impl Oracle<'_> {
    fn child_of(&self, entity: Entity) -> Option<Entity> {
        self.world.parent(entity)
    }

    fn containers(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        let inside = self.world.objects::<Inside>(entity).map(|(parent, _)| parent);
        self.child_of(entity).into_iter().chain(inside)
    }

    /// The one that places it.
    fn parent(&self, entity: Entity) -> Option<Entity> {
        let is_placed = self.world.get::<Transform>(entity).is_some();
        if is_placed { self.child_of(entity) } else { self.containers(entity).next() }
    }

    fn place(&self, entity: Entity) -> Option<DVec3> {
        if self.world.get::<Transform>(entity).is_none() {
            return self.place(self.parent(entity)?);
        }
        let chain = std::iter::successors(Some(entity), |own| self.child_of(*own));
        let frames = chain.filter_map(|own| self.world.get::<Transform>(own));
        Some(frames.fold(DVec3::ZERO, |point, frame| frame.transform_point(point)))
    }

    fn owns(&self, entity: Entity) -> bool {
        self.world.get::<Owner>(entity).is_some_and(|owner| owner.0.0 < self.terms.seats)
    }

    fn is_allowed(&self, entity: Entity) -> bool {
        let passes = (0..self.terms.seats).any(|seat| !is_cloaked(self.world, Seat(seat), entity));
        let parent_passes = || self.containers(entity).all(|parent| self.is_allowed(parent));
        !self.terms.by_cloak || self.owns(entity) || (passes && parent_passes())
    }

    fn eyes(&self) -> Vec<DVec3> {
        let owned = self.world.entities().filter(|entity| self.owns(*entity));
        owned.filter_map(|eye| self.place(eye)).collect()
    }

    fn is_in_sight(&self, entity: Entity, eyes: &[DVec3], range: f64) -> bool {
        let Some(place) = self.place(entity).filter(|_| self.terms.by_distance) else {
            return self.is_allowed(entity);
        };
        let is_near = eyes.iter().any(|eye| eye.distance(place) <= range);
        let is_with_parent = self.parent(entity).is_some_and(|parent| {
            self.place(parent).is_some_and(|there| there.distance(place) <= RANGE)
                && self.is_in_sight(parent, eyes, range)
        });
        self.owns(entity) || (self.is_allowed(entity) && (is_near || is_with_parent))
    }

    fn visible(&self, range: f64) -> BTreeSet<Entity> {
        let eyes = self.eyes();
        self.world.entities().filter(|own| self.is_in_sight(*own, &eyes, range)).collect()
    }
}

/// What the oracle has found so far.
#[derive(Default)]
struct Findings {
    /// By tick.
    may_see: BTreeMap<u64, BTreeSet<Entity>>,
    owned: BTreeSet<(u64, Entity)>,
    /// The despawned that were not hidden as they last were.
    died_in_sight: BTreeSet<Entity>,
    /// Events, by number.
    may_hear: BTreeSet<u32>,
    must_hear: BTreeSet<u32>,
    /// The numbers of all the words that have been written, and of those that the client may have.
    words: u32,
    open_words: BTreeSet<u32>,
}

struct Trial {
    table: Table,
    terms: Terms,
    random: Random,
    /// Every entity that there has been. A parent is older than its children, so there is no cycle.
    cast: Vec<Entity>,
    /// In the second run: the words that stay as they were in the first.
    kept_words: Option<BTreeSet<u32>>,
    findings: Findings,
    /// This tick's events, with their words and their ends.
    emitted: Vec<(u32, Vec<Entity>)>,
    /// This tick's despawned, each with where it was and whether the rules allowed it.
    despawned: Vec<(Entity, bool)>,
}

/// The high half of a word is what the second run changes, and the low half is its number.
fn number_of(word: u32) -> u32 {
    word & 0xffff
}

impl Trial {
    fn word(&mut self) -> u32 {
        self.findings.words += 1;
        let number = self.findings.words;
        let is_changed = self.kept_words.as_ref().is_some_and(|kept| !kept.contains(&number));
        number | if is_changed { 0x5ec2_0000 } else { 0 }
    }

    fn oracle(&self) -> Oracle<'_> {
        Oracle { world: self.table.world(), terms: self.terms }
    }

    fn living(&mut self) -> Result<Entity> {
        let all: Vec<_> = self.table.world().entities().collect();
        self.random.pick(&all).copied()
    }

    fn transform(&mut self) -> Result<Transform> {
        let reach = *self.random.pick(&[3.0, 40.0, 200.0])?;
        let place = at(self.random.range(-reach..reach)?, self.random.range(-9.0..9.0)?);
        Ok(Transform { rotation: Quat::from_rotation_z(self.random.float() as f32 * 6.0), ..place })
    }

    fn spawn(&mut self) -> Result {
        let parts = (Cargo(self.word()), Orders(self.word()), Scheme(self.word()));
        let entity = self.table.edit().spawn(parts)?;
        self.cast.push(entity);
        if self.random.chance(0.8)? {
            let transform = self.transform()?;
            self.table.edit().insert(entity, transform)?;
        }
        (0..2).try_for_each(|_| self.change(entity))
    }

    fn change(&mut self, entity: Entity) -> Result {
        let (other, transform, word) = (self.living()?, self.transform()?, self.word());
        let (kind, bits) = (self.random.whole(0..=11)?, self.random.word() as u8);
        let world = self.table.edit();
        match kind {
            0 | 1 if other < entity => world.reparent(entity, ChildOf, other)?,
            2 if other < entity => world.reparent(entity, Inside, other)?,
            3 => world.relate(entity, Bond(word), other)?,
            4 => world.insert(entity, Cloak(bits))?,
            5 => _ = world.remove::<Cloak>(entity)?,
            6 => world.insert(entity, Owner(Seat(u16::from(bits % 8))))?,
            7 => _ = world.remove::<Transform>(entity)?,
            8 => {
                let parents: Vec<_> =
                    world.objects::<ChildOf>(entity).map(|(own, _)| own).collect();
                for parent in parents {
                    world.unrelate::<ChildOf>(entity, parent)?;
                }
            }
            _ => world.insert(entity, transform)?,
        }
        Ok(())
    }

    /// It is as likely to name one of the newest entities, living or not, as any other.
    fn emit(&mut self) -> Result {
        let mut ends = [None; 3];
        for end in &mut ends {
            let newest = &self.cast[self.cast.len() - 3..];
            let among = if self.random.chance(0.5)? { newest } else { &self.cast };
            *end = Some(*self.random.pick(among)?).filter(|_| self.random.word().is_multiple_of(2));
        }
        let word = self.word();
        let mut event = Event::new(Rumour(number_of(word), word, ends[2]));
        event.sender = ends[0];
        event.target = ends[1];
        self.emitted.push((number_of(word), ends.into_iter().flatten().collect()));
        self.table.edit().emit(event)
    }

    fn play_tick(&mut self) -> Result {
        let mut eyes = self.oracle().eyes();
        while self.table.world().entity_count() < 30 || self.random.chance(0.4)? {
            self.spawn()?;
        }
        for _ in 0..3 {
            let entity = self.living()?;
            self.change(entity)?;
            self.emit()?;
        }
        let newest = *self.cast.last().unwrap();
        let victim = if self.random.chance(0.5)? { newest } else { self.living()? };
        let oracle = self.oracle();
        eyes.extend(oracle.eyes());
        let everyone = self.table.world().entities();
        let judged = everyone.map(|own| (own, oracle.is_in_sight(own, &eyes, RANGE * 1.1)));
        self.despawned = judged.collect();
        self.table.edit().despawn(victim)?;

        let tick = self.table.server.simulation().tick() + 1;
        for entity in self.table.world().entities().collect::<Vec<_>>() {
            self.table.edit().insert(entity, Dated(tick))?;
        }
        self.table.server.step()?;
        self.judge_tick(tick);
        Ok(())
    }

    fn judge_tick(&mut self, tick: u64) {
        let oracle = Oracle { world: self.table.world(), terms: self.terms };
        let (world, findings) = (oracle.world, &mut self.findings);
        let (must_see, may_see) = (oracle.visible(RANGE), oracle.visible(RANGE * 1.1));
        for (entity, was_in_sight) in self.despawned.drain(..) {
            if was_in_sight && !world.contains(entity) {
                findings.died_in_sight.insert(entity);
            }
        }
        for (number, ends) in self.emitted.drain(..) {
            if ends.iter().all(|end| may_see.contains(end) || findings.died_in_sight.contains(end))
            {
                findings.may_hear.insert(number);
                findings.open_words.insert(number);
            }
            if ends.iter().all(|end| must_see.contains(end)) {
                findings.must_hear.insert(number);
            }
        }
        for entity in may_see.iter().copied() {
            let mut words = vec![world.get::<Cargo>(entity).unwrap().0];
            if oracle.owns(entity) {
                findings.owned.insert((tick, entity));
                words.push(world.get::<Orders>(entity).unwrap().0);
            }
            let bonds = world.objects::<Bond>(entity).filter(|(other, _)| may_see.contains(other));
            words.extend(bonds.map(|(_, bond)| bond.0));
            findings.open_words.extend(words.into_iter().map(number_of));
        }
        findings.may_see.insert(tick, may_see);
    }

    fn check_client(&mut self) {
        self.table.frame_without_server();
        let world = self.table.guests[0].sim.world();
        for entity in world.entities() {
            let Dated(tick) = *world.get(entity).unwrap();
            assert!(self.findings.may_see[&tick].contains(&entity), "{entity:?} at tick {tick}");
            let is_owned = self.findings.owned.contains(&(tick, entity));
            assert_eq!(world.get::<Orders>(entity).is_some(), is_owned);
            assert!(world.get::<Scheme>(entity).is_none());
        }
    }
}

/// Gives what the oracle found, and every byte that the client was sent.
fn run(seed: u64, kept_words: Option<BTreeSet<u32>>) -> Result<(Findings, Vec<u8>)> {
    let mut random = Random::new(seed);
    let (by_distance, by_cloak) = *random.pick(&[(true, false), (true, true), (false, true)])?;
    let terms = Terms { by_distance, by_cloak, seats: *random.pick(&[0, 1, 1, 2])? };
    let sim = Simulation::new("secrets", TickRate::hz(60), terms.rules())?;
    let mut table = Table::seeded(seed, hosting(Mode::State), sim);
    table.seat(table.joining().seats(terms.seats));
    table.network.set_conditions(Conditions::new().delay(0.03).jitter(0.02).loss(0.1));
    let heard = listen::<Rumour>(&table.guests[0].sim);
    let (cast, findings, emitted, despawned) = Default::default();
    let mut trial = Trial { table, terms, random, cast, kept_words, findings, emitted, despawned };
    for _ in 0..TICKS {
        trial.play_tick()?;
        trial.check_client();
    }

    trial.table.network.set_conditions(Conditions::new());
    trial.table.run(1.5);
    let shown: BTreeSet<_> = trial.table.guests[0].sim.world().entities().collect();
    assert!(shown.is_superset(&trial.oracle().visible(RANGE)));
    assert!(shown.is_subset(&trial.oracle().visible(RANGE * 1.1)));
    let heard: BTreeSet<_> = taken(&heard).iter().map(|rumour| rumour.0).collect();
    let Findings { may_hear, must_hear, .. } = &trial.findings;
    assert_eq!(heard.difference(may_hear).next(), None, "it heard what is hidden");
    assert_eq!(must_hear.difference(&heard).next(), None, "it did not hear what it saw");
    Ok((trial.findings, taken(&trial.table.guests[0].received)))
}

#[test]
fn nothing_hidden_reaches_a_client_or_changes_a_byte_that_it_is_sent() {
    let is_sound = |seed: u64| {
        let (findings, bytes) = run(seed, None).unwrap();
        assert!(!findings.must_hear.is_empty() && findings.may_hear.len() < 3 * TICKS as usize);
        let (_, with_other_secrets) = run(seed, Some(findings.open_words)).unwrap();
        assert!(bytes == with_other_secrets, "a hidden word changed what was sent");
    };
    let failed = (0..48).filter(|seed| std::panic::catch_unwind(|| is_sound(*seed)).is_err());
    assert_eq!(failed.take(3).collect::<Vec<_>>(), [0; 0], "these seeds failed");
}
