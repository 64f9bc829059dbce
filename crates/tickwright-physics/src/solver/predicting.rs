//! The solver that a predicting client starts from, each time the server's state comes.

use tickwright_core::World;

use super::{Solver, Step};
use crate::BodyKind;
use crate::survey::Survey;

impl Solver {
    /// It knows where the kinematic bodies are. An empty one would first meet a platform where the
    /// game has moved it to in the next tick, and leave its riders a tick behind.
    pub(super) fn for_prediction(world: &World) -> Self {
        let mut solver = Self::default();
        let Ok(survey) = &Survey::of(world) else { return solver };
        let Self { engine, known } = &mut solver;
        let mut step = Step::new(engine, known, survey);
        for (entity, spec) in survey.bodies() {
            let is_driven = spec.body.kind == BodyKind::Kinematic && spec.character.is_none();
            if is_driven && super::bodies::check(&spec).is_ok() && spec.velocity.check().is_ok() {
                let handle = step.add_body(entity, &spec);
                step.known.bodies.set(entity, Some(spec), Some(handle));
            }
        }
        solver
    }
}
