//! Structures as levels and classes give them.

use tickwright_core::{Behaviour, Class, Entity, Hooks, Me, Result};

use super::{Placed, Structure};
use crate::error::error;
use crate::{Chart, InSpace};

/// A structure and nothing else.
#[derive(Class, Default)]
#[class(name = "space::Structure")]
pub struct LevelStructure {
    #[class(behaviour)]
    structure: Structure,
}

/// An entity whose class has it is placed as it is spawned, with the checks of
/// [`place`](crate::Verbs::place). Read it afterwards with [`Chart::structure`].
impl Behaviour for Structure {
    fn hooks(hooks: &mut Hooks<'_, Self>) {
        hooks.create(place);
    }
}

fn place(mut me: Me<'_, Structure>) -> Result {
    let entity = me.entity();
    let structure = Structure::clone(&me);
    let world = me.world();
    check(&world.chart()?, entity, &structure)?;
    // The public form is not left on the entity, where a write to it would pass for a move.
    world.remove::<Structure>(entity)?;
    world.insert(entity, Placed(structure))
}

fn check(chart: &Chart<'_>, entity: Entity, structure: &Structure) -> Result {
    if chart.situation(entity).is_some() {
        return Err(error!(Argument, "a class that is a structure places itself; spawn it alone"));
    }
    structure.check_new(&chart.around)
}
