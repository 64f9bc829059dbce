//! Spawning many entities at once.
//!
//! A batch leaves the world just as spawning its bundles one by one would. Where they are all alike
//! and no hook runs, it checks only the first, and then fills each column a page at a time.

use std::ops::Range;

use super::World;
use super::bundle::{Bundle, Check, Writer};
use crate::entity::Entity;
use crate::error::Result;
use crate::registry::ENTITIES;
use crate::store::{RUN, split};

/// A batch that can be written a column at a time.
struct Bulk {
    class: Option<usize>,
}

impl World {
    /// Adds an entity for each bundle, in order, as [`spawn`](Self::spawn) would.
    ///
    /// It is several times as fast for components, tuples and derived bundles of them, and classes
    /// that have no tags or hooks. After an error, the entities that came before it remain.
    ///
    /// ```
    /// # use tickwright_core::{*, math::Vec3};
    /// # #[derive(State, Clone)] struct Position(Vec3);
    /// # #[derive(State, Clone)] struct Tree;
    /// # let rules = Rules::new().component::<Position>().component::<Tree>();
    /// # let mut sim = Simulation::new("forest", TickRate::hz(60), rules)?;
    /// # let world = sim.world_mut();
    /// let trees = world.spawn_batch((0..10_000).map(|x| (Tree, Position(Vec3::X * x as f32))))?;
    /// assert_eq!(trees.len(), 10_000);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn spawn_batch<B: Bundle>(
        &mut self,
        bundles: impl IntoIterator<Item = B>,
    ) -> Result<Vec<Entity>> {
        let first = self.counter;
        let mut bundles = bundles.into_iter().peekable();
        match self.plan_bulk(first, bundles.peek())? {
            Some(bulk) => self.spawn_in_bulk(first, &bulk, bundles)?,
            None => return bundles.map(|bundle| self.spawn(bundle)).collect(),
        }
        Ok((first..self.counter).map(Entity).collect())
    }

    /// Spawns with numbers that have been set aside, from `first` on. Like single deferred spawns, each
    /// is tried whatever becomes of the others. It gives the first error.
    pub(super) fn spawn_batch_as<B: Bundle>(&mut self, first: u64, bundles: Vec<B>) -> Result {
        if let Some(bulk) = self.plan_bulk(first, bundles.first())? {
            let (_, slot) = split(first);
            if bundles.len() <= RUN - slot {
                return self.spawn_in_run(first, &bulk, bundles);
            }
            return self.spawn_in_bulk(first, &bulk, bundles.into_iter());
        }
        let mut outcome = Ok(());
        for (number, bundle) in (first..).zip(bundles) {
            outcome = outcome.and(self.spawn_as(Entity(number), bundle));
        }
        outcome
    }

    /// Checks the first bundle for all of them, unless they have to be spawned one by one.
    fn plan_bulk<B: Bundle>(&self, first: u64, bundle: Option<&B>) -> Result<Option<Bulk>> {
        let Some(bundle) = bundle.filter(|_| B::IS_UNIFORM) else { return Ok(None) };
        let mut check = Check::new(self, Entity(first), true);
        bundle.check(&mut check)?;
        let class = check.class;
        let has_hooks = class.is_some_and(|class| !self.book.classes[class].lifecycles.is_empty());
        if has_hooks || self.book.id_allocator.is_some() {
            return Ok(None);
        }
        Ok(Some(Bulk { class }))
    }

    fn spawn_in_bulk<B: Bundle>(
        &mut self,
        mut first: u64,
        bulk: &Bulk,
        mut bundles: impl Iterator<Item = B>,
    ) -> Result {
        loop {
            let (_, slot) = split(first);
            let page: Vec<B> = bundles.by_ref().take(RUN - slot).collect();
            if page.is_empty() {
                return Ok(());
            }
            let count = page.len() as u64;
            self.spawn_in_run(first, bulk, page)?;
            first += count;
        }
    }

    /// Spawns some bundles whose numbers, from `first` on, are all in one run.
    fn spawn_in_run<B: Bundle>(&mut self, first: u64, bulk: &Bulk, bundles: Vec<B>) -> Result {
        self.admit_all(first..first + bundles.len() as u64, bulk)?;
        B::write_all(bundles, &mut Writer { world: self, entity: Entity(first) });
        Ok(())
    }

    fn admit_all(&mut self, numbers: Range<u64>, bulk: &Bulk) -> Result {
        self.check_number(Entity(numbers.end - 1))?;
        self.counter = self.counter.max(numbers.end);
        let entity = Entity(numbers.start);
        let origins = numbers.map(|number| self.next_origin(Entity(number), bulk.class)).collect();
        Writer { world: self, entity }.extend(ENTITIES, origins);
        Ok(())
    }
}
