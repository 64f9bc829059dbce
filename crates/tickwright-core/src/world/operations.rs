//! Operations: typed calls on an entity, which one of its behaviours answers.

use std::any::TypeId;
use std::sync::Arc;

use super::{RunningHook, World};
use crate::entity::Entity;
use crate::error::{Result, error};
use crate::registry::function_name;

/// How deep operations may nest on one entity.
const MAX_CALLS: usize = 32;

/// A typed call on an entity, answered at once by one of its behaviours. See [`World::call`].
pub trait Operation: 'static {
    /// What the answer is.
    type Reply;
}

pub type Answer<O> =
    Box<dyn Fn(&mut World, Entity, O) -> Result<<O as Operation>::Reply> + Send + Sync>;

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
        let Some(answer) = self.answer_of::<O>(entity) else {
            return Err(
                error!(Missing, "no behaviour answers `{}`", function_name::<O>()).on(entity)
            );
        };
        let call = RunningHook { entity, is_operation: true };
        let depth = self.nesting.iter().filter(|running| **running == call).count();
        if depth == MAX_CALLS {
            let name = function_name::<O>();
            return Err(
                error!(Limit, "`{name}` would nest calls more than {MAX_CALLS} deep").on(entity)
            );
        }
        self.nest(call, |world| answer(world, entity, operation))
    }

    /// The answer that the entity's class has, if the entity still has the behaviour that gives it.
    fn answer_of<O: Operation>(&self, entity: Entity) -> Option<Arc<Answer<O>>> {
        let operations = &self.class_spec(entity)?.operations;
        let spec = operations.iter().find(|spec| {
            spec.type_id == TypeId::of::<O>() && self.store.shape(spec.column).contains(entity.0)
        })?;
        spec.answer.clone().downcast().ok()
    }
}
