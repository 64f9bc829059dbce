//! Drawing between ticks. The previous value is read from the last tick's undo record.

use super::Simulation;
use super::reparenting::{Past, carried_over};
use crate::math::{DQuat, DVec2, DVec3, Quat, Transform, Vec2, Vec3, Vec4};
use crate::registry::PairsOf;
use crate::registry::{AsComponent, AsRelation};
use crate::store::Step;
use crate::{ChildOf, Entity, State, World};

/// A value that can be drawn part of the way from one tick to the next.
///
/// Floats, vectors and quaternions of them, [`Transform`] and arrays of these blend. Derive it for
/// a struct, and mark each field that should simply take the newer value:
///
/// ```
/// # use tickwright_core::{math::Vec2, *};
/// #[derive(State, Blend, Clone)]
/// struct Shot {
///     position: Vec2,
///     #[blend(skip)]
///     damage: u16,
/// }
///
/// let before = Shot { position: Vec2::ZERO, damage: 10 };
/// let after = Shot { position: Vec2::new(8.0, 0.0), damage: 9 };
/// let drawn = before.blend(&after, 0.25);
/// assert_eq!((drawn.position.x, drawn.damage), (2.0, 9));
/// ```
///
/// Nothing lies between two variants, so it cannot be derived for an enum:
///
/// ```compile_fail
/// # use tickwright_core::*;
/// #[derive(Blend)]
/// enum Door { Open, Shut }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be blended between ticks",
    note = "derive `Blend` for a struct of your own, and mark a field that should take the newer value `#[blend(skip)]`"
)]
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

impl<T: Blend, const N: usize> Blend for [T; N] {
    #[inline]
    fn blend(&self, next: &Self, fraction: f64) -> Self {
        std::array::from_fn(|index| self[index].blend(&next[index], fraction))
    }
}

/// `value + (wrong - right) * weight`, made of blends alone: a predicted value, with what is left
/// of a wrong prediction's error. Whatever does not blend is as it is in `value`.
pub(super) fn with_error<T: Blend>(value: &T, wrong: &T, right: &T, weight: f64) -> T {
    // What does not blend is taken from the second operand, so that always descends from `value`.
    let middle = wrong.blend(value, 0.5);
    // Reflecting `right` in the middle of the other two gives `value + wrong - right`.
    let with_whole_error = right.blend(&middle, 2.0);
    value.blend(&with_whole_error, weight)
}

/// Drawing between ticks.
impl Simulation {
    /// The value that a component had before the last tick, if the entity has it now.
    ///
    /// That is the current value if it is new, if the entity [teleported](crate::World::mark_teleported),
    /// if no tick has run since the simulation was built, or if history is off. A [`Transform`] is within
    /// the parent that the entity had then, which [`blended`](Self::blended) allows for.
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

    /// Where an entity that has changed its parent is blended from, if `T` is `Transform`.
    pub(super) fn before_reparenting<T: State>(&self, entity: Entity) -> Option<T> {
        if let Some(capture) = self.smoothing.capture_before(entity) {
            return carried_over(capture, &self.world, entity);
        }
        let past = BeforeLastStep { simulation: self, step: self.history.last_step()? };
        carried_over(&past, &self.world, entity)
    }

    /// A component, so far from its previous value to its present one.
    fn between<T: State + Blend>(&self, entity: Entity, fraction: f64) -> Option<T> {
        let now = self.world.get::<T>(entity)?;
        if let Some(start) = self.before_reparenting::<T>(entity) {
            return Some(start.blend(now, fraction));
        }
        let end = self.smoothing.next::<T>(&self.world, entity).unwrap_or(now);
        Some(self.previous::<T>(entity)?.blend(end, fraction))
    }

    /// A component, blended from its previous value by the [step fraction](Self::step_fraction).
    /// A [`Transform`] is within the entity's present parent, even if it has just come from another.
    ///
    /// In a network client it is between two of the server's states, or if it is predicted, has the
    /// error of a wrong prediction faded out of it. For many entities, use a [`blender`](Self::blender).
    pub fn blended<T: State + Blend>(&self, entity: Entity) -> Option<T> {
        let fraction = self.smoothing.fraction(entity).unwrap_or(self.step_fraction());
        let value = self.between::<T>(entity, fraction)?;
        Some(self.smoothing.fade(&self.world, entity, value))
    }

    /// Where in the world an entity is, `fraction` of the way through the last tick: as one of the
    /// rules' [locators](crate::Rules::locator) says, or else by its [`Transform`], within its parents.
    pub fn locate(&self, entity: Entity, fraction: f64) -> Option<DVec3> {
        let local = |own| {
            let transform = self.between::<Transform>(own, fraction)?;
            Some(self.smoothing.fade(&self.world, own, transform))
        };
        self.world.compose(entity, fraction, local).map(|transform| transform.translation)
    }
}

/// The world as the last step's undo record has it.
struct BeforeLastStep<'a> {
    simulation: &'a Simulation,
    step: Step,
}

impl Past for BeforeLastStep<'_> {
    fn number(&self, _: &World, entity: Entity) -> Option<u64> {
        Some(entity.0)
    }

    fn has_jumped(&self, entity: Entity) -> bool {
        self.simulation.has_jumped(entity)
    }

    fn transform(&self, world: &World, number: u64) -> Option<Transform> {
        let column = world.store.column::<Transform>(world.book.find::<AsComponent<Transform>>()?);
        column.as_of(self.step, number).copied()
    }

    fn parent(&self, world: &World, number: u64) -> Option<u64> {
        let column =
            world.store.column::<PairsOf<ChildOf>>(world.book.find::<AsRelation<ChildOf>>()?);
        column.as_of(self.step, number)?.0.first().map(|(parent, _)| parent.0)
    }
}

#[cfg(test)]
mod tests {
    use super::with_error;
    use crate::Blend;

    #[derive(Blend, Debug, PartialEq)]
    struct Fighter {
        place: f32,
        #[blend(skip)]
        health: u8,
    }

    #[test]
    fn a_fading_error_does_not_bring_back_a_mispredicted_field_that_does_not_blend() {
        let wrong = Fighter { place: 14.0, health: 100 };
        let right = Fighter { place: 10.0, health: 80 };
        let now = Fighter { place: 11.0, health: 70 };
        assert_eq!(with_error(&now, &wrong, &right, 0.5), Fighter { place: 13.0, health: 70 });
    }
}
