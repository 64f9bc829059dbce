//! Running behaviours' hooks.

use super::callbacks::{Hook, HookGroup};
use super::rulebook::Rulebook;
use super::site::Site;
use super::{RunningHook, World};
use crate::entity::Entity;
use crate::error::{Result, error};
use crate::events::PackedEvent;
use crate::random::mix;
use crate::time::Idle;

/// How deep hooks of any kind may nest on all entities together, to spare the thread's stack.
const MAX_NESTING: usize = 256;

impl World {
    /// Does nothing if the entity no longer has the behaviour.
    pub(crate) fn run_hook(
        &mut self,
        hook: &Hook,
        entity: Entity,
        event: Option<&PackedEvent>,
    ) -> Result {
        if !self.store.shape(hook.column).contains(entity.0) {
            return Ok(());
        }
        let cause = mix(self.cause_of(entity), event.map_or(0, |event| event.origin.0));
        let outer = self.origins.enter(hook.key, cause);
        let outcome = self.nest(RunningHook { entity, is_operation: false }, |world| {
            world.acting_as(&hook.name, Some(entity), |world| (hook.run)(world, entity, event))
        });
        self.origins.resume(outer);
        outcome.map_err(|error| error.by(&hook.name).on(entity))
    }

    /// Runs a hook inside those that are running, unless that would be too deep.
    pub(super) fn nest<R>(
        &mut self,
        hook: RunningHook,
        run: impl FnOnce(&mut Self) -> Result<R>,
    ) -> Result<R> {
        if self.nesting.len() == MAX_NESTING {
            return Err(
                error!(Limit, "hooks would nest more than {MAX_NESTING} deep").on(hook.entity)
            );
        }
        self.nesting.push(hook);
        let outcome = run(self);
        self.nesting.pop();
        outcome
    }

    /// Calls `run` with each hook of each simulated member of the groups' classes whose number is below
    /// `end`: entities in spawn order, and an entity's hooks in its class's order.
    pub(crate) fn each_hook(
        &mut self,
        groups: &[HookGroup],
        end: u64,
        mut run: impl FnMut(&mut Self, &Hook, Entity) -> Result,
    ) -> Result {
        let mut members = std::mem::take(&mut self.scratch.members);
        members.clear();
        for (group, HookGroup { class, .. }) in groups.iter().enumerate() {
            let class = self.store.shape(*class);
            if let Some(simulated) = self.simulated() {
                let earlier = simulated.take_while(|entity| entity.0 < end);
                let of_class = earlier.filter(|entity| class.contains(entity.0));
                members.extend(of_class.map(|entity| (entity, group)));
            } else {
                let numbers = class.numbers().take_while(|number| *number < end);
                members.extend(numbers.map(|number| (Entity(number), group)));
            }
        }
        #[expect(clippy::disallowed_methods, reason = "ties are identical")]
        members.sort_unstable();
        for &(entity, group) in &members {
            groups[group].hooks.iter().try_for_each(|hook| run(self, hook, entity))?;
        }
        self.scratch.members = members;
        Ok(())
    }

    /// Updates the entities that there were when the counter stood at `end`.
    pub(crate) fn update_behaviours(
        &mut self,
        book: &Rulebook,
        site: &Site<'_>,
        end: u64,
    ) -> Result {
        self.each_hook(&book.updates, end, |world, hook, entity| {
            site.judge(world.run_hook(hook, entity, None))
        })
    }

    pub(crate) fn behaviours_idle(&self) -> Idle {
        let groups =
            self.book.updates.iter().filter(|group| self.store.shape(group.class).len() > 0);
        let idle = |hook: &Hook| hook.idle.map_or(Idle::No, |idle| idle(self));
        groups.flat_map(|group| &group.hooks).map(idle).min().unwrap_or(Idle::Always)
    }
}
