//! Blending many entities: the column and its pages are found once, and not for each.

use super::Simulation;
use super::blend::Blend;
use super::reparenting::is_transform;
use crate::entity::Entity;
use crate::registry::{AsComponent, AsRelation, ChildOf, PairsOf};
use crate::state::State;
use crate::store::{Column, Mask, RankedView, Step, split};

/// Does what [`Simulation::blended`] does for one component, several times as fast for entities that
/// come in order.
pub struct Blender<'a, T> {
    simulation: &'a Simulation,
    /// Unless a network client has a say.
    column: Option<Column<'a, T>>,
    step: Option<Step>,
    has_jumps: bool,
    /// A run, its page now, and what the last tick overwrote there.
    pages: Option<(u64, RankedView<'a, T>, RankedView<'a, T>)>,
    /// The entities of the same run that may have another parent than before it, if `T` is `Transform`.
    reparented: Option<Mask>,
}

/// The entities of a run that may have changed their parent in the last tick, or since.
fn reparented(simulation: &Simulation, run: u64) -> Option<Mask> {
    let Simulation { world, history, .. } = simulation;
    let column = world.store.column::<PairsOf<ChildOf>>(world.book.find::<AsRelation<ChildOf>>()?);
    Some(column.written_since(history.last_step()?, run))
}

impl Simulation {
    /// A blender of one component.
    pub fn blender<T: State + Blend>(&self) -> Blender<'_, T> {
        let Self { world, history, smoothing, .. } = self;
        let is_plain = smoothing.is_off();
        let column = world.book.find::<AsComponent<T>>().filter(|_| is_plain);
        Blender {
            simulation: self,
            column: column.map(|column| world.store.column(column)),
            step: history.last_step(),
            has_jumps: !(history.last_teleported().is_empty() && world.teleported.is_empty()),
            pages: None,
            reparented: None,
        }
    }
}

impl<'a, T: State + Blend> Blender<'a, T> {
    /// An entity's component, as it is to be drawn.
    #[inline]
    pub fn blended(&mut self, entity: Entity) -> Option<T> {
        self.moving(entity).map(|(value, _)| value)
    }

    /// The same, with whether another fraction, or time alone, may give another value.
    #[inline]
    pub fn moving(&mut self, entity: Entity) -> Option<(T, bool)> {
        let Some(column) = &self.column else { return self.moving_in_client(entity) };
        let (run, slot) = split(entity.0);
        let (_, now, before) = match &self.pages {
            Some(pages) if pages.0 == run => pages,
            _ => {
                if is_transform::<T>() {
                    self.reparented = reparented(self.simulation, run);
                }
                self.pages.insert((run, column.page(run), column.page_before(self.step, run)))
            }
        };
        let now = now.get(slot)?;
        if is_transform::<T>()
            && self.reparented.as_ref().is_some_and(|reparented| reparented.get(slot))
            && let Some(start) = self.simulation.before_reparenting::<T>(entity)
        {
            return Some((start.blend(now, self.simulation.step_fraction()), true));
        }
        match before.get(slot).filter(|before| !before.same(now)) {
            Some(before) if !(self.has_jumps && self.simulation.has_jumped(entity)) => {
                Some((before.blend(now, self.simulation.step_fraction()), true))
            }
            _ => Some((now.clone(), false)),
        }
    }

    /// The error of a prediction can still be fading from an entity that has stopped.
    fn moving_in_client(&self, entity: Entity) -> Option<(T, bool)> {
        let Self { simulation, .. } = self;
        let now = simulation.world.get::<T>(entity)?;
        let is_fading =
            !simulation.smoothing.fade(&simulation.world, entity, now.clone()).same(now);
        let is_moving = is_fading
            || !simulation.previous::<T>(entity)?.same(now)
            || simulation.before_reparenting::<T>(entity).is_some();
        if !is_moving {
            return Some((now.clone(), false));
        }
        simulation.blended(entity).map(|value| (value, true))
    }
}
