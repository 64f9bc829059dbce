//! What the inspector can draw of agents.

use std::collections::BTreeMap;

use tickwright_core::math::{DVec2, UVec2};
use tickwright_core::{Result, Sketch, World};

use super::agent::{Agent, Goal, Route, Status};
use super::shared_fields::LEAST_MEMBERS;
use crate::{GridPaths, Terrain, TileMap};

const PATH: [u8; 3] = [255, 210, 60];
const JUMP: [u8; 3] = [255, 110, 220];
const BLOCKED: [u8; 3] = [255, 70, 60];
const FLOW: [u8; 3] = [90, 200, 255];
/// A field is drawn for so many tiles each way from the middle of the view.
const FIELD_REACH: f64 = 40.0;

/// Each agent's own path, and for one that is blocked a line to its goal.
pub fn paths(world: &World, sketch: &mut Sketch) -> Result {
    for (entity, (agent, route)) in &world.query::<(&Agent, Option<&Route>), ()>()? {
        let Some(mut from) = Goal::Entity(entity).place(world) else { continue };
        if let Status::Blocked(_) = agent.status
            && let Some(goal) = agent.goal.and_then(|goal| goal.place(world))
        {
            sketch.line(from, goal, BLOCKED);
        }
        for waypoint in route.into_iter().flat_map(Route::waypoints) {
            sketch.line(from, waypoint.place, if waypoint.is_jump { JUMP } else { PATH });
            from = waypoint.place;
        }
    }
    Ok(())
}

/// The field to the selected agent's goal, or else to the largest party's. Several could not be read.
pub fn field<T: Terrain>(world: &World, sketch: &mut Sketch) -> Result {
    let selected = sketch.selected().and_then(|entity| world.get::<Agent>(entity));
    let agent = match selected.filter(|agent| agent.goal.is_some()) {
        Some(agent) => Some(*agent),
        None => of_largest_party(world)?,
    };
    let Some(agent) = agent else { return Ok(()) };
    world.with_derived(|map: &GridPaths<T>| _ = draw_field(world, map, &agent, sketch))
}

/// One of its members.
fn of_largest_party(world: &World) -> Result<Option<Agent>> {
    let agents = world.query::<&Agent, ()>()?;
    let mut parties = BTreeMap::<_, Vec<&Agent>>::new();
    for (_, agent) in agents.iter().filter(|(_, agent)| !agent.is_done()) {
        parties.entry(agent.goal.map(Goal::key)).or_default().push(agent);
    }
    let largest = parties.into_values().max_by_key(Vec::len);
    Ok(largest.filter(|members| members.len() >= LEAST_MEMBERS).map(|members| *members[0]))
}

fn draw_field(world: &World, map: &TileMap, agent: &Agent, sketch: &mut Sketch) -> Option<()> {
    let goal = map.footing(agent.goal?.place(world)?, agent.radius.into()).ok()?;
    let mut field = map.field(goal.tile, goal.size).ok()?;
    let layout = map.layout();
    let focus =
        layout.in_tiles(sketch.focus_on(layout.origin, layout.plane.raise(DVec2::ZERO, 1.0)));
    let focus = focus.max(DVec2::ZERO).min(map.size().as_dvec2());
    let low = (focus - FIELD_REACH).as_uvec2();
    let high = (focus + FIELD_REACH).as_uvec2().min(map.size());
    for tile in (low.y..high.y).flat_map(|y| (low.x..high.x).map(move |x| UVec2::new(x, y))) {
        let Some(next) = field.next(tile) else { continue };
        let centre = tile.as_dvec2() + f64::from(goal.size) / 2.0;
        let half = (next.as_dvec2() - tile.as_dvec2()).normalize() * 0.35;
        let barb = half.perp() / 2.0;
        for tail in [centre - half, centre + barb, centre - barb] {
            sketch.line(layout.in_world(tail), layout.in_world(centre + half), FLOW);
        }
    }
    Some(())
}
