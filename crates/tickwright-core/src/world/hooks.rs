//! Running behaviours' hooks.

use std::any::TypeId;

use super::World;
use crate::error::error;
use crate::events::Queued;
use crate::random::mix;
use crate::rules::{Answer, Hook, HookGroup, Rulebook, Site, function_name};
use crate::{Entity, Idle, Operation, Result};

/// How deep operations may nest on one entity.
const MAX_CALLS: usize = 32;
/// How deep hooks of any kind may nest on all entities together, to spare the thread's stack.
const MAX_NESTING: usize = 256;

/// Operations.
impl World {
    /// Calls an operation on an entity, and gives the answer of the behaviour that has one.
    ///
    /// Calls nest 32 deep on one entity, and 256 deep in all. If the behaviour fails, what it had
    /// written by then stays.
    pub fn call<O: Operation>(&mut self, entity: Entity, operation: O) -> Result<O::Reply> {
        if !self.contains(entity) {
            return Err(self.no_such(entity));
        }
        let operations = self.class_spec(entity).map_or(&[][..], |class| &class.operations);
        let answer = (operations.iter())
            .find(|(id, column, _)| {
                *id == TypeId::of::<O>() && self.store.shape(*column).contains(entity.0)
            })
            .and_then(|(.., answer)| answer.clone().downcast::<Answer<O>>().ok())
            .ok_or_else(|| {
                error!(Missing, "no behaviour answers `{}`", function_name::<O>()).on(entity)
            })?;
        if self.nesting.iter().filter(|call| **call == (entity, true)).count() == MAX_CALLS {
            let name = function_name::<O>();
            return Err(
                error!(Limit, "`{name}` would nest calls more than {MAX_CALLS} deep").on(entity)
            );
        }
        self.nest(entity, true, |world| answer(world, entity, operation))
    }

    /// Does nothing if the entity no longer has the behaviour.
    pub(crate) fn run_hook(
        &mut self,
        hook: &Hook,
        entity: Entity,
        event: Option<&Queued>,
    ) -> Result {
        if !self.store.shape(hook.column).contains(entity.0) {
            return Ok(());
        }
        let cause = mix(self.cause_of(entity), event.map_or(0, |event| event.origin.0));
        let outer = self.origins.enter(hook.key, cause);
        let outcome = self.nest(entity, false, |world| {
            world.acting_as(&hook.name, Some(entity), |world| (hook.run)(world, entity, event))
        });
        self.origins.resume(outer);
        outcome.map_err(|error| error.by(&hook.name).on(entity))
    }

    fn nest<R>(
        &mut self,
        entity: Entity,
        is_call: bool,
        run: impl FnOnce(&mut Self) -> Result<R>,
    ) -> Result<R> {
        if self.nesting.len() == MAX_NESTING {
            return Err(error!(Limit, "hooks would nest more than {MAX_NESTING} deep").on(entity));
        }
        self.nesting.push((entity, is_call));
        let outcome = run(self);
        self.nesting.pop();
        outcome
    }

    /// Calls `run` with each hook of each member of the groups' classes whose number is below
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
            let numbers = self.store.shape(*class).numbers().take_while(|number| *number < end);
            members.extend(numbers.map(|number| (Entity(number), group)));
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
