//! One number for everything in the rules that two peers have to agree on.

use crate::digest::digest;
use crate::hash::Hash;
use crate::math;
use crate::registry::ColumnSpec;
use crate::state::Field;
use crate::time::TickRate;
use crate::world::{Constant, HookGroup, Rulebook};

/// See [`Simulation::VERSION`](crate::Simulation::VERSION), which says when to raise this.
pub const ENGINE_VERSION: u32 = 3;

impl Rulebook {
    /// That of the game's own rules and of its level's data, if it has any.
    pub fn fingerprint(&self, rate: TickRate) -> Hash {
        let own = self.own_fingerprint(rate);
        let Some(data) = &self.level_data else { return own };
        let out = &mut own.0.to_bytes();
        let from_level = |known: &Constant| Some((known.name(), known.from_level.as_ref()?.digest));
        sorted(self.constants.iter().filter_map(from_level)).encode(out);
        data.prefabs.encode(out);
        Hash(digest(out))
    }

    /// The part that is the same in every level.
    pub fn own_fingerprint(&self, rate: TickRate) -> Hash {
        self.fingerprint_of_build(rate, math::is_glam_portable())
    }

    /// What has no order of its own is sorted, so that the order of registration does not count.
    fn fingerprint_of_build(&self, rate: TickRate, is_glam_portable: bool) -> Hash {
        let out = &mut Vec::new();
        (ENGINE_VERSION, self.version, rate.tick_seconds(), self.on_error as u8).encode(out);
        is_glam_portable.encode(out);
        self.id_allocator.as_ref().map(|allocator| allocator.sample.clone()).encode(out);
        self.input.as_ref().is_some_and(|input| input.has_custom_predictor).encode(out);
        self.input.as_ref().is_some_and(|input| input.has_custom_neutral).encode(out);

        let types = self.types.iter().map(|(_, known)| {
            let mut schema = Vec::new();
            known.schema.encode(&mut schema);
            (
                known.name.clone(),
                schema,
                known.messages.iter().map(|role| *role as u8).collect::<Vec<_>>(),
            )
        });
        sorted(types).encode(out);
        let is_hierarchy = |spec: &ColumnSpec| spec.relation.is_some_and(|r| r.is_hierarchy());
        sorted(self.columns.iter().map(|spec| (spec.label(), is_hierarchy(spec)))).encode(out);
        let own = |known: &Constant| Some((known.name(), known.own.as_ref()?.digest));
        sorted(self.constants.iter().filter_map(own)).encode(out);
        sorted(self.opaques.iter().map(|known| (known.name.to_owned(), known.version.to_owned())))
            .encode(out);

        // What can be idle counts, since a replay and a server say which ticks were skipped.
        let systems = self
            .systems
            .iter()
            .map(|system| (system.stage as u8, system.name.clone(), system.idle.is_some()));
        systems.collect::<Vec<_>>().encode(out);
        sorted(self.classes.iter().map(|class| {
            let parts = class
                .parts
                .iter()
                .map(|part| (self.columns[part.column.index()].key, part.default.clone()));
            let hooks =
                class.lifecycles.iter().flat_map(|hooks| hooks.create.iter().chain(&hooks.destroy));
            let tags = sorted(class.tags.iter().map(|tag| (*tag).to_owned()));
            let answerers =
                class.operations.iter().map(|answer| self.columns[answer.column.index()].key);
            (
                class.name.to_owned(),
                tags,
                parts.collect::<Vec<_>>(),
                hooks.map(|hook| hook.key).collect::<Vec<_>>(),
                sorted(answerers),
            )
        }))
        .encode(out);
        self.hook_keys(&self.updates).encode(out);
        for (event, listeners) in &self.listeners {
            let handlers: Vec<_> = listeners.handlers.iter().map(|handler| handler.key).collect();
            (*event, handlers, self.hook_keys(&listeners.behaviours)).encode(out);
        }
        Hash(digest(out))
    }

    fn hook_keys(&self, groups: &[HookGroup]) -> Vec<(u128, Vec<(u64, bool)>)> {
        let keys = |group: &HookGroup| {
            group.hooks.iter().map(|hook| (hook.key, hook.idle.is_some())).collect()
        };
        sorted(groups.iter().map(|group| (self.columns[group.class.index()].key, keys(group))))
    }
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.collect();
    items.sort();
    items
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A build has one glam, so no test of the public API can see both.
    #[test]
    fn whether_glam_is_portable_is_in_it() {
        let (book, rate) = (Rulebook::new(), TickRate::hz(60));
        assert_ne!(book.fingerprint_of_build(rate, true), book.fingerprint_of_build(rate, false));
        #[cfg(feature = "scalar-math")]
        assert_eq!(book.fingerprint(rate), book.fingerprint_of_build(rate, true));
    }
}
