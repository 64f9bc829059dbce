//! The steps that a simulation can go back over. The pages themselves are with their columns.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::entity::Entity;
use crate::journal::Journal;
use crate::matching::Simulated;
use crate::store::Step;
use crate::world::{Opaques, World};

/// One tick, or one skip of many.
#[derive(Default)]
pub struct Entry {
    /// The boundaries before and after.
    pub from: u64,
    pub to: u64,
    /// The entity counter before.
    counter: u64,
    pub journal: Journal,
    /// In order.
    teleported: Vec<Entity>,
}

/// The boundary that a prediction began at.
pub struct PredictionBase {
    pub tick: u64,
    /// As real ticks left it.
    pub opaques: Opaques,
    /// The entities that were simulated from the first.
    pub simulated: Simulated,
}

pub struct History {
    depth: u64,
    /// The steps from `first` on.
    entries: VecDeque<Entry>,
    first: Step,
    /// The earliest boundary that a caller may go back to. Steps before it are kept only to re-run
    /// from a keyframe. It is a tick, since a re-run may join skips and so take fewer steps.
    floor: u64,
    /// Opaque state as it was before some of the steps, in order. There is one at or before `floor`.
    keyframes: VecDeque<(Step, Opaques)>,
    /// The ticks that the last two rewinds went to, the latest last.
    rewinds: [Option<u64>; 2],
    /// While there is one, no step is forgotten and no keyframe is kept.
    prediction: Option<PredictionBase>,
    spare: Vec<Entry>,
}

impl History {
    pub fn new(depth: u32) -> Self {
        let (entries, keyframes, spare) = Default::default();
        Self {
            depth: depth.into(),
            entries,
            first: 0,
            floor: 0,
            keyframes,
            rewinds: [None; 2],
            prediction: None,
            spare,
        }
    }

    pub fn is_on(&self) -> bool {
        self.depth > 0
    }

    pub fn depth(&self) -> u32 {
        self.depth as u32
    }

    pub fn last_teleported(&self) -> &[Entity] {
        self.entries.back().map_or(&[], |entry| &entry.teleported)
    }

    pub fn teleported_since(&self, tick: u64) -> impl Iterator<Item = Entity> {
        let later = self.entries.iter().rev().take_while(move |entry| entry.to > tick);
        later.flat_map(|entry| &entry.teleported).copied()
    }

    pub fn counter_before_last_step(&self) -> Option<u64> {
        self.entries.back().map(|entry| entry.counter)
    }

    /// Makes the world as it is the first boundary.
    pub fn begin(&mut self, world: &mut World) {
        world.store.seal(0, Step::MAX);
        self.floor = world.tick.number;
        world.sealed_counter = world.counter;
        world.teleported.clear();
        self.keep_keyframe(world);
    }

    pub fn prediction(&self) -> Option<&PredictionBase> {
        self.prediction.as_ref()
    }

    pub fn begin_prediction(&mut self, world: &World, simulated: Simulated) {
        let opaques = world.opaques.clone();
        self.prediction = Some(PredictionBase { tick: world.tick.number, opaques, simulated });
    }

    pub fn end_prediction(&mut self) {
        self.prediction = None;
    }

    /// The step that has yet to be sealed.
    pub fn next_step(&self) -> Step {
        self.first + self.entries.len() as u64
    }

    /// The earliest boundary in reach.
    pub fn oldest_tick(&self) -> u64 {
        self.floor
    }

    pub fn journal(&self, tick: u64) -> Option<&Journal> {
        let entry = self.entries.get((self.step_at(tick) - self.first) as usize)?;
        (tick >= self.floor).then_some(&entry.journal)
    }

    /// The last step, if it is kept.
    pub fn last_step(&self) -> Option<Step> {
        self.entries.back().map(|_| self.next_step() - 1)
    }

    /// Closes a step of so many ticks. Its journal is taken, and an empty one left in its place.
    pub fn seal(&mut self, world: &mut World, ticks: u64, journal: &mut Journal) {
        let step = self.next_step();
        let mut entry = self.spare.pop().unwrap_or_default();
        entry.from = world.tick.number;
        entry.to = world.tick.number + ticks;
        entry.counter = std::mem::replace(&mut world.sealed_counter, world.counter);
        world.tick.number = entry.to;
        std::mem::swap(&mut entry.journal, journal);
        std::mem::swap(&mut entry.teleported, &mut world.teleported);
        #[expect(clippy::disallowed_methods, reason = "ties are identical")]
        entry.teleported.sort_unstable();
        self.entries.push_back(entry);

        if self.prediction.is_none() {
            self.forget_old_steps(world);
        }
        if cfg!(debug_assertions) {
            world.validate_ownership();
        }
        world.store.seal(step, self.first);
    }

    /// Keeps as many steps as the depth, and those back to the keyframe before them.
    fn forget_old_steps(&mut self, world: &World) {
        if let Some(beyond) = (self.entries.len() as u64).checked_sub(self.depth + 1) {
            self.floor = self.floor.max(self.entries[beyond as usize].to);
        }
        let floor = self.step_at(self.floor);
        let is_due =
            self.keyframes.back().is_some_and(|(last, _)| self.next_step() - last >= self.depth);
        if is_due || self.next_rewind() == Some(world.tick.number) {
            self.keep_keyframe(world);
        }
        while self.keyframes.get(1).is_some_and(|(second, _)| *second <= floor) {
            self.keyframes.pop_front();
        }
        let oldest = self.keyframes.front().map_or(floor, |(step, _)| *step);
        while self.first < oldest {
            let entry = self.entries.pop_front().expect("the oldest step is at most the next");
            self.recycle(entry);
            self.first += 1;
        }
    }

    pub fn note_rewind(&mut self, tick: u64) {
        self.rewinds = [self.rewinds[1], Some(tick)];
    }

    /// Where the next rewind will go, if they keep their stride, as those of a networked game mostly do. With a
    /// keyframe there, it has no tick to re-run but its own.
    fn next_rewind(&self) -> Option<u64> {
        let [Some(before), Some(last)] = self.rewinds else { return None };
        last.checked_add(last.checked_sub(before)?)
    }

    /// Keeps the opaque state as it is at this boundary.
    pub fn keep_keyframe(&mut self, world: &World) {
        let is_kept = self.keyframes.back().is_some_and(|(last, _)| *last == self.next_step());
        if self.is_on() && self.prediction.is_none() && !world.opaques.is_empty() && !is_kept {
            self.keyframes.push_back((self.next_step(), world.opaques.clone()));
        }
    }

    /// The step that holds this tick.
    fn step_at(&self, tick: u64) -> Step {
        self.first + self.entries.partition_point(|entry| entry.to <= tick) as u64
    }

    /// Where to re-run from, if the opaque state at `tick` can be had in no other way.
    pub fn detour(&self, world: &World, tick: u64) -> Option<u64> {
        if let Some(base) = &self.prediction {
            return Some(base.tick).filter(|base| *base < tick && !world.opaques.is_empty());
        }
        let step = self.step_at(tick);
        let (kept, opaques) = self.keyframes.iter().rfind(|(kept, _)| *kept <= step)?;
        let unwritten =
            opaques.iter().zip(&world.opaques).all(|(then, now)| Arc::ptr_eq(then, now));
        (*kept < step && !unwritten).then(|| self.entries[(kept - self.first) as usize].from)
    }

    /// Puts the world back to a boundary, with the opaque state of the last keyframe up to there, or of a
    /// prediction's base. `undone` is given each undone tick's number and journal, latest first.
    pub fn unwind(
        &mut self,
        world: &mut World,
        tick: u64,
        mut undone: impl FnMut(u64, &mut Journal),
    ) {
        while let Some(mut entry) = self.entries.pop_back_if(|entry| entry.from >= tick) {
            world.sealed_counter = entry.counter;
            undone(entry.from, &mut entry.journal);
            self.recycle(entry);
        }
        // A skip wrote nothing, so going back into one only shortens it.
        self.entries.back_mut().into_iter().for_each(|entry| entry.to = tick);
        let step = self.next_step();
        while self.keyframes.pop_back_if(|(kept, _)| *kept > step).is_some() {}
        if let Some(base) = &self.prediction {
            debug_assert!(base.tick <= tick, "a prediction is ended before its base is undone");
            world.opaques.clone_from(&base.opaques);
        } else if let Some((_, opaques)) = self.keyframes.back() {
            world.opaques.clone_from(opaques);
        }
        world.store.rewind(step);
        world.tick.number = tick;
        world.counter = world.sealed_counter;
        world.abandon_tick();
    }

    fn recycle(&mut self, mut entry: Entry) {
        entry.journal.clear();
        entry.teleported.clear();
        self.spare.push(entry);
    }
}
