//! The solver that a prediction starts from, about once a frame.

use tickwright_core::World;

use super::dim::index::{Index, Mover};
use super::dim::survey::Survey;
use super::{Solver, Step, Work, measure};

impl Solver {
    /// It holds only the platforms that are simulated. An empty one would first meet a platform where the
    /// game has moved it to in the next tick, and leave its riders a tick behind.
    pub(super) fn cut_down(&self, world: &World) -> Option<Self> {
        let survey = Survey::of(world).ok()?;
        let mut solver = Self { memory: self.memory.clone(), ..Self::default() };
        Index::with(&survey, measure, |index| {
            // What a server has sent is no change: it has woken there whatever it had to.
            solver.seen = Some(self.seen.as_ref().unwrap_or(&index.entries).clone());
            solver.memory.gravity = survey.gravity;

            let work = Work { changed: Vec::new(), moving: index.moving_bodies(world) };
            let mut step = Step::new(&mut solver, &survey, index, &work);
            for body in &work.moving {
                if index.entries.get(*body).is_some_and(|entry| entry.mover == Mover::Game) {
                    step.hold_body(*body);
                }
            }
            step.complete_bodies();
            step.place_misplaced();
        });
        Some(solver)
    }
}
