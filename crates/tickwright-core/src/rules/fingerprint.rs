//! One number for everything in the rules that two peers have to agree on.

use super::{HookGroup, Rulebook};
use crate::store::digest;
use crate::{Field, Hash, Simulation, TickRate, math};

impl Simulation {
    /// Goes up with each release that changes what some tick or hash comes to. It is in the
    /// [fingerprint](Self::fingerprint), so a replay verifies only under the version that recorded it.
    pub const VERSION: u32 = 2;
}

impl Rulebook {
    /// What has no order of its own is sorted, so that the order of registration does not count.
    pub fn fingerprint(&self, rate: TickRate) -> Hash {
        self.fingerprint_of_build(rate, math::is_glam_portable())
    }

    fn fingerprint_of_build(&self, rate: TickRate, is_glam_portable: bool) -> Hash {
        let out = &mut Vec::new();
        (Simulation::VERSION, self.version, rate.tick_seconds(), self.on_error as u8).encode(out);
        is_glam_portable.encode(out);
        self.id_allocator.as_ref().map(|allocator| allocator.sample.clone()).encode(out);
        self.input.as_ref().is_some_and(|input| input.has_own_predictor).encode(out);
        self.input.as_ref().is_some_and(|input| input.has_own_neutral).encode(out);

        let types = self.types.values().map(|known| {
            let mut schema = Vec::new();
            known.schema.encode(&mut schema);
            (
                known.name.clone(),
                schema,
                known.messages.iter().map(|role| *role as u8).collect::<Vec<_>>(),
            )
        });
        sorted(types).encode(out);
        let is_hierarchy =
            |spec: &super::ColumnSpec| spec.relation.is_some_and(|r| r.is_hierarchy());
        sorted(self.columns.iter().map(|spec| (spec.label(), is_hierarchy(spec)))).encode(out);
        sorted(self.constants.iter().map(|known| (known.name.clone(), known.digest))).encode(out);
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
            let lives =
                class.lives.iter().flat_map(|(create, destroy)| create.iter().chain(destroy));
            let tags = sorted(class.tags.iter().map(|tag| (*tag).to_owned()));
            let answerers =
                class.operations.iter().map(|(_, column, _)| self.columns[column.index()].key);
            (
                class.name.to_owned(),
                tags,
                parts.collect::<Vec<_>>(),
                lives.map(|hook| hook.key).collect::<Vec<_>>(),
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
