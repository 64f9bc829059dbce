//! Drawing between ticks. The previous value is read from the last tick's undo record.

use super::Simulation;
use crate::math::{DQuat, DVec2, DVec3, Quat, Transform, Vec2, Vec3, Vec4};
use crate::rules::AsComponent;
use crate::{Entity, State, World};

/// A value that can be drawn part of the way from one tick to the next.
pub trait Blend {
    /// The value `fraction` of the way from this to `next`. To fade an error, a client also asks for
    /// a fraction of 2: as far beyond `next` again.
    #[must_use]
    fn blend(&self, next: &Self, fraction: f64) -> Self;
}

macro_rules! blends {
    ($($($ty:ty),* => |$from:ident, $to:ident, $fraction:ident: $float:ty| $blend:expr;)*) => {$($(
        impl Blend for $ty {
            #[inline]
            fn blend(&self, next: &Self, fraction: f64) -> Self {
                let ($from, $to, $fraction) = (*self, *next, fraction as $float);
                $blend
            }
        }
    )*)*};
}

blends! {
    f32, Vec2, Vec3, Vec4 => |from, to, t: f32| from + (to - from) * t;
    f64, DVec2, DVec3 => |from, to, t: f64| from + (to - from) * t;
    // Over the few degrees of most ticks the chord is as good as the arc, and needs no sines.
    Quat => |from, to, t: f32| if from.dot(to) > 0.999 { from.lerp(to, t) } else { from.slerp(to, t) };
    DQuat => |from, to, t: f64| from.slerp(to, t);
    Transform => |from, to, t: f64| Transform {
        translation: from.translation.blend(&to.translation, t),
        rotation: from.rotation.blend(&to.rotation, t),
        scale: from.scale.blend(&to.scale, t),
    };
}

/// Drawing between ticks.
impl Simulation {
    /// The value that a component had before the last tick, if the entity has it now.
    ///
    /// That is the current value if it is new, if the entity [teleported](crate::World::mark_teleported),
    /// if no tick has run since the simulation was built, or if history is off.
    pub fn previous<T: State>(&self, entity: Entity) -> Option<&T> {
        let column = self.world.store.column::<T>(self.world.book.find::<AsComponent<T>>()?);
        let current = column.get(entity.0)?;
        if let Some(previous) = self.smoothing.previous(&self.world, entity) {
            return Some(previous.unwrap_or(current));
        }
        let step = self.history.last_step().filter(|_| !self.has_jumped(entity));
        Some(step.and_then(|step| column.before(step, entity.0)).unwrap_or(current))
    }

    pub(super) fn has_jumped(&self, entity: Entity) -> bool {
        self.history.last_teleported().binary_search(&entity).is_ok()
            || self.world.teleported.contains(&entity)
    }

    /// A component, blended from its previous value by the [step fraction](Self::step_fraction).
    ///
    /// In a network client it is between two of the server's states, or if it is predicted, has the
    /// error of a wrong prediction faded out of it. For many entities, use a [`blender`](Self::blender).
    pub fn blended<T: State + Blend>(&self, entity: Entity) -> Option<T> {
        let fraction = self.smoothing.fraction(entity).unwrap_or(self.step_fraction());
        let value = self.previous::<T>(entity)?.blend(self.world.get(entity)?, fraction);
        Some(self.smoothing.fade(&self.world, entity, value))
    }

    /// Where an entity is, `fraction` of the way through the last tick: as one of the rules'
    /// [locators](crate::Rules::locator) says, or else by its [`Transform`].
    pub fn locate(&self, entity: Entity, fraction: f64) -> Option<DVec3> {
        located(&self.world, entity, fraction).or_else(|| {
            let (from, to) =
                (self.previous::<Transform>(entity)?, self.world.get::<Transform>(entity)?);
            Some(from.translation.blend(&to.translation, fraction))
        })
    }
}

/// Whether any entity's place may be worked out, and so change with nothing written.
pub fn has_locators(world: &World) -> bool {
    !world.book.locators.is_empty()
}

/// Where the first of the rules' locators that knows an entity says it is.
pub fn located(world: &World, entity: Entity, fraction: f64) -> Option<DVec3> {
    world.book.locators.iter().find_map(|locate| locate(world, entity, fraction))
}
