//! Adding agents to the rules.

use std::collections::BTreeSet;

use tickwright_core::{Arrival, Idle, Plugin, Result, Rules, Stage, State, World};

use super::agent::{Agent, Arrived, Blocked, Goal, Jumping, Route, Stride};
use super::budget::Backlog;
use super::roster::{Resting, Roster};
use super::shared_fields::Beacon;
use super::turn::TurnLength;
use super::{sketches, tick};
#[cfg(feature = "mesh")]
use crate::mesh::{MeshNavigation, NavMesh};
use crate::{GridLayout, GridPaths, Terrain};

/// The plugin that moves each [`Agent`], on a grid or on a mesh.
///
/// Agents move after the game's systems, in their turn among its per-entity systems, and before
/// behaviours and physics. One that is `Inanimate` does not move.
#[must_use]
pub struct Agents {
    add_ground: Box<dyn FnOnce(Rules) -> Rules>,
    budget: u32,
    turn_length: u32,
}

/// It is a constant, so that rules with another are not taken for the same.
#[derive(State, Clone, Copy)]
#[state(name = "tickwright::AgentBudget")]
pub(super) struct Budget(pub u32);

impl Agents {
    /// On the world's grid of `T`, which starts with this layout.
    pub fn on_grid<T: Terrain>(layout: GridLayout) -> Self {
        let add_ground = move |rules: Rules| {
            let rules = rules.resource(layout).derived::<GridPaths<T>>();
            let rules = rules.sketch("Field", sketches::field::<T>);
            add_system(rules, |world| tick::run(world, |paths: &GridPaths<T>| &**paths))
        };
        Self { add_ground: Box::new(add_ground), budget: 20_000, turn_length: 1 }
    }

    /// On the world's navigation mesh, which is baked with these settings.
    #[cfg(feature = "mesh")]
    pub fn on_mesh(baking: MeshNavigation) -> Self {
        let add_ground = move |rules: Rules| {
            add_system(rules.plugin(baking), |world| tick::run(world, |mesh: &NavMesh| mesh))
        };
        Self { add_ground: Box::new(add_ground), budget: 4000, turn_length: 1 }
    }

    /// Sets how many tiles or polygons the searches for paths may expand in a tick in which agents
    /// steer, on average. Flow fields have as many again. The default is 20,000 on a grid and 4,000 on a mesh, and the least is 1.
    pub fn budget(mut self, nodes: u32) -> Self {
        self.budget = nodes.max(1);
        self
    }

    /// Has agents steer only once in so many ticks, and keep their velocities in between. They still move
    /// in every tick, and never into a wall. The default is 1, which is also the least.
    ///
    /// Steering is most of what an agent costs. The less often a horde steers, the more tightly it packs.
    pub fn steer_every(mut self, ticks: u32) -> Self {
        self.turn_length = ticks.max(1);
        self
    }
}

impl Plugin for Agents {
    fn add_to(self, rules: Rules) -> Rules {
        let rules = rules
            .constant(Budget(self.budget))
            .constant(TurnLength(self.turn_length))
            .resource(Backlog::default())
            .derived::<Roster>()
            .derived::<Resting>()
            .level_bound::<Stride>()
            .level_bound::<Route>()
            .level_bound::<Beacon>()
            .settle_travellers(forget_old_goals)
            .sketch("Paths", sketches::paths)
            .event::<Arrived>()
            .event::<Blocked>()
            .event::<Jumping>();
        (self.add_ground)(rules)
    }
}

fn add_system(rules: Rules, system: fn(&mut World) -> Result) -> Rules {
    rules.system_in(Stage::PerEntity, system).named("agents").idle(idle)
}

/// A goal means nothing in another level, unless it is an entity that has come too.
fn forget_old_goals(world: &mut World, arrival: &Arrival) -> Result {
    let travellers = BTreeSet::from_iter(arrival.travellers());
    for traveller in &travellers {
        let Some(agent) = world.get_mut::<Agent>(*traveller) else { continue };
        let goal = agent.goal;
        agent.stop();
        agent.is_resting = false;
        if let Some(Goal::Entity(companion)) = goal
            && travellers.contains(&companion)
        {
            agent.go_to(companion);
        }
    }
    Ok(())
}

fn idle(world: &World) -> Idle {
    if tick::is_idle(world).unwrap_or(false) { Idle::Always } else { Idle::No }
}
