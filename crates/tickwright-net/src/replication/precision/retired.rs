//! Shared templates that have been replaced, kept for their memory. Each can be used again once no client's
//! baseline has it, which is about a round trip later.

use std::collections::VecDeque;

use super::template::Template;

/// A baseline that has a template for longer than this may keep it for ever.
const KEPT_GENERATIONS: u64 = 32;
/// A list may always keep the room for so many.
const SPARE_ITEMS: usize = 1024;

#[derive(Default)]
pub struct RetiredTemplates {
    oldest_first: VecDeque<Retired>,
    /// How many have been asked for since the server last sent.
    asked_count: usize,
    /// Counts the sends.
    generation: u64,
}

struct Retired {
    template: Template,
    generation: u64,
}

impl Retired {
    fn is_unused(&self) -> bool {
        self.template.holder_count() == Some(1)
    }
}

impl RetiredTemplates {
    /// Says that the server is sending again. It drops the templates that it is not likely to use.
    pub fn next_generation(&mut self) {
        self.generation += 1;
        let is_old = |old: &mut Retired| old.generation + KEPT_GENERATIONS < self.generation;
        while self.oldest_first.pop_front_if(is_old).is_some() {}

        let enough = 2 * std::mem::take(&mut self.asked_count);
        while self.oldest_first.get(enough).is_some_and(Retired::is_unused) {
            self.oldest_first.pop_front();
        }
        // One client that stalls makes the list many times as long as it usually is.
        if self.oldest_first.capacity() > 4 * self.oldest_first.len() + SPARE_ITEMS {
            self.oldest_first.shrink_to(2 * self.oldest_first.len());
        }
    }

    pub fn add(&mut self, template: Template) {
        self.oldest_first.push_back(Retired { template, generation: self.generation });
    }

    /// The oldest, if nothing else holds that.
    pub fn take_unused(&mut self) -> Option<Template> {
        self.asked_count += 1;
        let oldest = self.oldest_first.pop_front_if(|oldest| oldest.is_unused())?;
        Some(oldest.template)
    }
}
