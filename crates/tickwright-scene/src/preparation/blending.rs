//! The order of what is blended: furthest first, whichever mesh it is of.

use std::ops::Range;

use tickwright_core::math;

use super::{Batch, Instance, View};

/// Blended instances of one batch that nothing of another comes between, so one call can draw them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BlendedRun {
    /// The batch's place among the frame's [batches](super::Preparation::batches).
    pub batch: usize,
    /// Where the instances are in the frame's buffer.
    pub instances: Range<u32>,
}

#[derive(Default)]
pub struct Blending {
    pub runs: Vec<BlendedRun>,
    /// The blended instances of every batch, while they are being sorted.
    unsorted: Vec<Instance>,
    layers: Vec<Layer>,
}

/// Stands for an instance in the sort, since it is smaller to move.
pub struct Layer {
    pub depth: f32,
    pub batch: usize,
    /// The instance's place among those that are unsorted.
    pub index: u32,
}

pub fn sort_furthest_first(layers: &mut [Layer]) {
    #[expect(clippy::disallowed_methods, reason = "no two have the same index")]
    layers.sort_unstable_by(|a, b| math::total_cmp(b.depth, a.depth).then(a.index.cmp(&b.index)));
}

impl Blending {
    /// Sorts the blended instances of all the batches together, and hands them back in that order. So
    /// each batch ends up sorted too, and the instances of a run are neighbours in the frame's buffer.
    pub fn order(&mut self, batches: &mut [Batch], view: &View) {
        self.take_instances(batches, view);
        sort_furthest_first(&mut self.layers);
        self.return_instances(batches);
    }

    fn take_instances(&mut self, batches: &mut [Batch], view: &View) {
        self.unsorted.clear();
        self.layers.clear();
        for (place, batch) in batches.iter_mut().enumerate().filter(|(_, batch)| batch.blends()) {
            let first = self.unsorted.len();
            self.unsorted.append(batch.blended_instances());
            for (index, instance) in (first as u32..).zip(&self.unsorted[first..]) {
                let depth = batch.depth_of(instance, view);
                self.layers.push(Layer { depth, batch: place, index });
            }
        }
    }

    fn return_instances(&mut self, batches: &mut [Batch]) {
        self.runs.clear();
        for layer in &self.layers {
            let batch = &mut batches[layer.batch];
            let place = batch.seen.start + batch.blended_instances().len() as u32;
            batch.blended_instances().push(self.unsorted[layer.index as usize]);
            match self.runs.last_mut() {
                Some(run) if run.batch == layer.batch => run.instances.end += 1,
                _ => self.runs.push(BlendedRun { batch: layer.batch, instances: place..place + 1 }),
            }
        }
    }
}
