//! The order of what is blended: furthest first, whichever mesh it is of.

use std::ops::Range;

use tickwright_core::math;

use super::{Batch, View};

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
    layers: Vec<Layer>,
}

struct Layer {
    depth: f32,
    batch: usize,
    instance: u32,
}

impl Blending {
    /// Merges batches that are each in order already.
    pub fn order(&mut self, batches: &[Batch], view: &View) {
        self.layers.clear();
        for (batch, own) in batches.iter().enumerate().filter(|(_, own)| own.blends()) {
            let instances = own.seen.clone().zip(own.depths(view));
            self.layers.extend(instances.map(|(instance, depth)| Layer { depth, batch, instance }));
        }
        #[expect(clippy::disallowed_methods, reason = "no two have the same instance")]
        self.layers.sort_unstable_by(|a, b| {
            math::total_cmp(b.depth, a.depth).then(a.instance.cmp(&b.instance))
        });

        self.runs.clear();
        for &Layer { batch, instance, .. } in &self.layers {
            match self.runs.last_mut() {
                Some(run) if run.batch == batch => run.instances.end += 1,
                _ => self.runs.push(BlendedRun { batch, instances: instance..instance + 1 }),
            }
        }
    }
}
