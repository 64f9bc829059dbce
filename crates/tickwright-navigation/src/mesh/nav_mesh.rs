//! The mesh as a game reads it.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use tickwright_core::math::{DVec2, DVec3, Transform};
use tickwright_core::{
    Changes, ChildOf, Cursor, Derivation, Entity, Field, Pair, Res, Result, State, World,
};
use tickwright_physics::{Body, Character, Collider, Sensor};

use super::level::Level;
use super::search::{Route, Scratch, Search};
use super::settings::Settings;
use super::surface::{Islands, Jumps, Location, Surface};
use super::tiling::from_above;
use super::{Door, Link, MeshNavigation};
use crate::{Agent, NoPath, Waypoint};

/// In cells. A waypoint that is no further from the one before is left out.
const SAME_PLACE: f64 = 1e-3;
/// In cells. It is further than any mesh reaches, and its square is finite.
const LONGEST_STEP: f64 = 1e9;

/// The ground that agents can walk on.
///
/// It is derived data: a system takes `Derived<NavMesh>`, and a hook calls `world.derived::<NavMesh>()`.
/// It is baked when it is first read, and after that only where a fixed collider has changed.
#[derive(Default)]
pub struct NavMesh {
    baked_with: Option<MeshNavigation>,
    level: Level,
    links: BTreeMap<Entity, Link>,
    pub(super) surface: Surface,
    pub(super) jumps: Jumps,
    islands: Islands,
    /// One for each search that has run at the same time as others.
    spare_scratch: Mutex<Vec<Scratch>>,
}

/// A place on open ground, from [`NavMesh::locate`] or [`NavMesh::slide`].
///
/// It remembers its polygon, which saves looking for it. One from before the mesh changed is located
/// again when it is used. It is not state: keep its `place`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    /// Where it is, at the ground's height.
    pub place: DVec3,
    polygon: u32,
}

/// The shortest way between two places.
#[derive(State, Clone, Debug, Default, PartialEq)]
#[state(name = "navigation::MeshPath")]
#[non_exhaustive]
pub struct MeshPath {
    /// Where it turns, takes off and lands, and last the goal. The start is not among them.
    pub waypoints: Vec<Waypoint>,
    /// In metres, seen from above, with its jumps but not their extra cost.
    pub length: f64,
    /// How many times the search looked into a polygon. It is the same on every machine.
    pub effort: u32,
}

impl NavMesh {
    /// The open ground under a place, or else the nearest within reach. So the place may be an agent's
    /// feet or its middle, against a wall or in a jump.
    ///
    /// The reach is one and a half times the agent's radius and two cells to the side, three times its
    /// height down, and half its height up. The error speaks of the place as a goal.
    pub fn locate(&self, place: DVec3) -> Result<Spot, NoPath> {
        let at = self.location(place)?;
        Ok(self.spot(at, place))
    }

    /// The shortest path, seen from above, between the spots that [`locate`](Self::locate) gives.
    /// A goal that cannot be reached costs no search.
    pub fn path(&self, from: DVec3, to: DVec3) -> Result<MeshPath, NoPath> {
        if !to.is_finite() {
            return Err(NoPath::NotFinite);
        }
        let start = self.location(from).map_err(NoPath::of_start)?;
        let goal = self.location_outside_solids(to)?;
        if !self.islands.connects(start.polygon, goal.polygon) {
            return Err(NoPath::Unreachable);
        }
        let route = self.search(start, goal).ok_or(NoPath::Unreachable)?;
        Ok(self.path_along(&route, self.spot(start, from).place, self.spot(goal, to).place))
    }

    /// Whether there is a path, through the doors and links as they now are. It makes no search.
    pub fn can_reach(&self, from: Spot, to: Spot) -> bool {
        let ends = self.location_of(from).zip(self.location_of(to));
        ends.is_some_and(|(from, to)| self.islands.connects(from.polygon, to.polygon))
    }

    /// Takes a step in x and z, and slides along the walls and closed doors that it meets. It never
    /// leaves the mesh, and takes no link. A step that is not finite goes nowhere.
    pub fn slide(&self, from: Spot, step: DVec2) -> Spot {
        let Some(start) = self.location_of(from) else { return from };
        let here = self.spot(start, from.place);
        let in_cells = step / self.surface.settings.cell_size;
        if step == DVec2::ZERO || !in_cells.length_squared().is_finite() {
            return here;
        }
        let wanted = here.place + DVec3::new(step.x, 0.0, step.y);
        let target = if in_cells.length() > LONGEST_STEP {
            start.point + in_cells.normalize() * LONGEST_STEP
        } else {
            from_above(self.surface.settings.in_cells(wanted))
        };
        self.spot(self.surface.slide(start, target), wanted)
    }

    /// Whether an agent can walk straight to a place, and is then on its storey.
    pub fn is_clear(&self, from: Spot, to: DVec3) -> bool {
        let to = self.surface.settings.in_cells(to);
        let Some(start) = self.location_of(from).filter(|_| to.length_squared().is_finite()) else {
            return false;
        };
        let trace = self.surface.trace(start, from_above(to));
        trace.has_arrived && self.surface.is_standing(to.y - self.surface.height(trace.end))
    }

    /// How many tiles this copy of the mesh has baked. If it keeps rising, something with a collider and
    /// no body is being moved. It is not state, so no tick may go by it.
    pub fn tiles_baked(&self) -> u64 {
        self.level.bake_count()
    }

    /// As [`locate`](Self::locate), but a place that is in a solid is not taken to mean the ground beside it.
    pub(crate) fn locate_outside_solids(&self, place: DVec3) -> Result<Spot, NoPath> {
        Ok(self.spot(self.location_outside_solids(place)?, place))
    }

    /// In metres.
    pub(crate) fn cell_size(&self) -> f64 {
        self.surface.settings.cell_size
    }

    fn location_outside_solids(&self, place: DVec3) -> Result<Location, NoPath> {
        let settings = &self.surface.settings;
        let at = self.location(place)?;
        let in_cells = settings.in_cells(place);
        let waist = in_cells.with_y(self.surface.height(at) + settings.agent_height / 2.0);
        if at.point != from_above(in_cells) && self.level.holds(waist, settings) {
            return Err(NoPath::GoalBlocked);
        }
        Ok(at)
    }

    fn location(&self, place: DVec3) -> Result<Location, NoPath> {
        if !place.is_finite() {
            return Err(NoPath::NotFinite);
        }
        if self.surface.faces.is_empty() {
            return Err(NoPath::EmptyMap);
        }
        let place = self.surface.settings.in_cells(place);
        self.surface.locate(place, |face| !face.is_closed).ok_or_else(|| {
            let is_shut_in = self.surface.locate(place, |_| true).is_some();
            if is_shut_in || self.level.surrounds(place) {
                NoPath::GoalBlocked
            } else {
                NoPath::GoalOffMap
            }
        })
    }

    fn location_of(&self, Spot { place, polygon }: Spot) -> Option<Location> {
        let in_cells = self.surface.settings.in_cells(place);
        let is_open = self.surface.faces.get(polygon as usize).is_some_and(|face| !face.is_closed);
        if is_open && self.surface.is_on(polygon, in_cells) {
            return Some(Location { polygon, point: from_above(in_cells) });
        }
        self.location(place).ok()
    }

    /// If it is straight under the place that was wanted, it has that very x and z.
    fn spot(&self, at: Location, wanted: DVec3) -> Spot {
        let mut place = self.place(at);
        if from_above(self.surface.settings.in_cells(wanted)) == at.point {
            place = wanted.with_y(place.y);
        }
        Spot { place, polygon: at.polygon }
    }

    pub(super) fn place(&self, at: Location) -> DVec3 {
        self.surface.settings.in_metres(at.point, self.surface.height(at))
    }

    fn search(&self, start: Location, goal: Location) -> Option<Route> {
        let spare = || self.spare_scratch.lock().unwrap_or_else(PoisonError::into_inner);
        let mut scratch = spare().pop().unwrap_or_default();
        let Self { surface, jumps, islands, .. } = self;
        let [start, goal] = [start, goal].map(|at| Location { point: surface.nudged(at), ..at });
        let route =
            Search { surface, jumps, islands, scratch: &mut scratch, goal, effort: 0 }.run(start);
        spare().push(scratch);
        route
    }

    fn path_along(&self, route: &Route, start: DVec3, goal: DVec3) -> MeshPath {
        let mut path = MeshPath { effort: route.effort, ..MeshPath::default() };
        let same_place = SAME_PLACE * self.surface.settings.cell_size;
        let mut last = start;
        for (index, stop) in route.stops.iter().enumerate() {
            let is_goal = index + 1 == route.stops.len();
            let place = if is_goal { goal } else { self.place(stop.at) };
            let length = from_above(place).distance(from_above(last));
            let is_needed = is_goal || stop.is_jump || length > same_place;
            if is_needed {
                path.waypoints.push(Waypoint { place, is_jump: stop.is_jump });
                path.length += length;
                last = place;
            }
        }
        path
    }

    /// Says whether any link changed.
    fn follow_links(&mut self, world: &World, changes: &Changes) -> bool {
        for entity in changes.changed::<Link>() {
            match world.get::<Link>(entity) {
                Some(link) => self.links.insert(entity, *link),
                None => self.links.remove(&entity),
            };
        }
        changes.changed::<Link>().len() > 0
    }
}

impl Derivation for NavMesh {
    fn sources() -> Cursor {
        Cursor::new()
            .follow::<Res<'static, MeshNavigation>>()
            .follow::<Transform>()
            .follow::<Pair<ChildOf>>()
            .follow::<Collider>()
            .follow::<Sensor>()
            .follow::<Body>()
            .follow::<Character>()
            .follow::<Agent>()
            .follow::<Door>()
            .follow::<Link>()
    }

    fn update(&mut self, world: &World, changes: &Changes) -> Result {
        let wanted = world.resource::<MeshNavigation>()?;
        let is_new = !self.baked_with.is_some_and(|old| old.same(wanted));
        let (settings, affected) = if is_new {
            self.baked_with = Some(*wanted);
            self.level = Level::default();
            (Settings::new(wanted)?, world.entities().collect())
        } else {
            (self.surface.settings, self.level.affected(world, changes))
        };

        let is_rebuilt = self.level.catch_up(world, affected, &settings)? || is_new;
        if is_rebuilt {
            self.surface = Surface::new(self.level.tiles(), settings);
            self.islands = Islands::new(&self.surface);
        }
        let have_jumps_changed = self.follow_links(world, changes) || is_rebuilt;
        if have_jumps_changed {
            self.jumps = Jumps::new(&self.links, &self.surface);
        }
        let may_doors_differ = is_rebuilt || changes.changed::<Door>().len() > 0;
        let have_doors_changed = may_doors_differ && self.surface.follow_doors(world);
        if have_jumps_changed || have_doors_changed {
            self.islands.join(&self.surface, &self.jumps)?;
        }
        Ok(())
    }
}
