//! Moving straight over the mesh, and sliding along its walls.

use tickwright_core::math::DVec2;

use super::{Location, Surface};
use crate::mesh::bake::nearest_on_segment;

/// In cells. A line that is so near a wall only grazes it, as every shortest path does.
const GRAZE: f64 = 1e-3;

/// Where a straight walk ends.
pub struct Trace {
    pub end: Location,
    pub has_arrived: bool,
}

impl Surface {
    /// Walks straight towards a target, as far as the first wall.
    pub fn trace(&self, start: Location, target: DVec2) -> Trace {
        let mut polygon = start.polygon;
        let mut origin = self.nudged(start);
        // Each corner that the walk goes round is nearer the target than the last, so it ends.
        let mut last_corner_distance = f64::INFINITY;
        // A line crosses a polygon once. The bound is for where rounding has it otherwise.
        for _ in 0..2 * self.edges.len() {
            let shape = &self.baked(polygon).shape;
            let nearest = shape.nearest(target);
            if nearest.distance_squared(target) <= GRAZE * GRAZE {
                return self.arrive(Location { polygon, point: nearest }, target);
            }
            let heading = target - origin;
            let Some(exit) = self.exit(polygon, origin, heading) else { break };
            if let Some(twin) = self.edge(exit).across.get() {
                polygon = self.edge(twin).polygon;
                continue;
            }
            let is_nearer = |own: &Location| own.point.distance(target) < last_corner_distance;
            let Some(corner) = self.past_corner(exit, origin, target).filter(is_nearer) else {
                let point = self.crossing(exit, origin, heading);
                return Trace { end: Location { polygon, point }, has_arrived: false };
            };
            last_corner_distance = corner.point.distance(target);
            polygon = corner.polygon;
            origin = self.nudged(corner);
        }
        let point = self.baked(polygon).shape.nearest(origin);
        Trace { end: Location { polygon, point }, has_arrived: false }
    }

    /// The target may be just over the polygon's side. A step that small must not be lost.
    fn arrive(&self, at: Location, target: DVec2) -> Trace {
        Trace { end: self.descend(at, target), has_arrived: true }
    }

    /// Walks straight towards a target, and then along the walls for as long as that leads nearer.
    pub fn slide(&self, start: Location, target: DVec2) -> Location {
        self.descend(self.trace(start, target).end, target)
    }

    fn descend(&self, mut at: Location, target: DVec2) -> Location {
        at.point = self.baked(at.polygon).shape.nearest(target);
        // Each polygon is nearer than the last, so none comes twice.
        while at.point != target
            && let Some(nearer) = self.nearer_neighbour(at, target)
        {
            at = nearer;
        }
        at
    }

    /// Of the polygons that touch this point, the one that comes nearest the target, if it comes nearer.
    fn nearer_neighbour(&self, at: Location, target: DVec2) -> Option<Location> {
        let mut best = at;
        let mut consider = |edge: u32| {
            let polygon = self.edge(edge).polygon;
            let point = self.baked(polygon).shape.nearest(target);
            if point.distance_squared(target) < best.point.distance_squared(target) {
                best = Location { polygon, point };
            }
        };
        let touches = |point: DVec2| point.distance_squared(at.point) <= GRAZE * GRAZE;
        for edge in self.face(at.polygon).edges.clone() {
            let own = self.edge(edge);
            if touches(own.from) {
                self.fan(edge).for_each(&mut consider);
            } else if let Some(twin) = own.across.get()
                && touches(nearest_on_segment(own.from, self.end(edge), at.point))
            {
                consider(twin);
            }
        }
        (best.polygon != at.polygon).then_some(best)
    }

    /// The edge through which a line leaves a polygon.
    fn exit(&self, polygon: u32, origin: DVec2, heading: DVec2) -> Option<u32> {
        let is_left = |point: DVec2| heading.perp_dot(point - origin) > 0.0;
        let mut edges = self.face(polygon).edges.clone();
        edges.find(|edge| !is_left(self.edge(*edge).from) && is_left(self.end(*edge)))
    }

    fn crossing(&self, edge: u32, origin: DVec2, heading: DVec2) -> DVec2 {
        let [from, to] = [self.edge(edge).from, self.end(edge)];
        let [right, left] = [from, to].map(|end| heading.perp_dot(end - origin));
        from.lerp(to, right / (right - left))
    }

    /// If a line only grazes an end of a wall, that end, in the polygon where the line goes on.
    fn past_corner(&self, wall: u32, origin: DVec2, target: DVec2) -> Option<Location> {
        let is_grazed = |edge: &u32| {
            let vertex = self.edge(*edge).from;
            nearest_on_segment(origin, target, vertex).distance_squared(vertex) <= GRAZE * GRAZE
        };
        let leads_on = |edge: &u32| {
            let vertex = self.edge(*edge).from;
            let first_side = (self.end(*edge) - vertex).normalize();
            let last_side = (self.edge(self.previous(*edge)).from - vertex).normalize();
            let onward = target - vertex;
            first_side.perp_dot(onward) >= -GRAZE && onward.perp_dot(last_side) >= -GRAZE
        };
        let ends = [wall, self.next(wall)].into_iter().filter(is_grazed);
        let edge = self.edge(ends.flat_map(|end| self.fan(end)).find(leads_on)?);
        Some(Location { polygon: edge.polygon, point: edge.from })
    }
}
