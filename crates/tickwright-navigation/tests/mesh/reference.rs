//! Shortest paths on one storey the slow way: Dijkstra's search of the whole visibility graph.

use std::f64::consts::{PI, TAU};

use crate::*;

const TOLERANCE: f64 = 1e-7;

pub struct Reference {
    polygons: Vec<Vec<DVec2>>,
    /// The polygons' corners, and the links' ends.
    points: Vec<DVec2>,
    costs: Vec<Vec<f64>>,
}

impl Reference {
    pub fn new(mesh: &NavMesh, extra_cost: f64) -> Self {
        let open = mesh.polygons().filter(|polygon| !polygon.is_closed);
        let polygons: Vec<Vec<_>> =
            open.map(|polygon| polygon.corners.into_iter().map(from_above).collect()).collect();
        let mut reference = Self { polygons, points: Vec::new(), costs: Vec::new() };

        let links: Vec<_> = mesh.links().filter(|link| !link.is_closed).collect();
        let mut points: Vec<_> =
            links.iter().flat_map(|own| [own.from, own.to].map(from_above)).collect();
        for corner in reference.polygons.concat() {
            let is_reflex = (PI + 1e-6..TAU - 1e-6).contains(&reference.angle_at(corner));
            if is_reflex && !points.contains(&corner) {
                points.push(corner);
            }
        }
        let costs_from =
            |from: &DVec2| points.iter().map(|to| reference.walk(*from, *to)).collect();
        let mut costs: Vec<Vec<f64>> = points.iter().map(costs_from).collect();
        for (index, link) in links.iter().enumerate() {
            let [from, to] = [2 * index, 2 * index + 1];
            let cost = points[from].distance(points[to]) + extra_cost;
            costs[from][to] = math::min(costs[from][to], cost);
            if link.is_two_way {
                costs[to][from] = math::min(costs[to][from], cost);
            }
        }
        reference.points = points;
        reference.costs = costs;
        reference
    }

    /// How much of a turn around a corner is ground, in radians.
    fn angle_at(&self, corner: DVec2) -> f64 {
        let in_polygon = |own: &Vec<DVec2>| {
            let index = own.iter().position(|point| *point == corner)?;
            let [next, last] =
                [1, own.len() - 1].map(|step| own[(index + step) % own.len()] - corner);
            Some(math::atan2(next.perp_dot(last).abs(), next.dot(last)))
        };
        self.polygons.iter().filter_map(in_polygon).sum()
    }

    /// The distance, if polygons cover all of the line, and otherwise infinity.
    pub fn walk(&self, from: DVec2, to: DVec2) -> f64 {
        let mut covered: Vec<_> =
            self.polygons.iter().filter_map(|own| clip(own, from, to)).collect();
        covered.sort_by(|a, b| math::total_cmp(a.start, b.start));
        let mut reached = 0.0;
        for part in covered {
            if part.start <= reached {
                reached = math::max(reached, part.end);
            }
        }
        if reached == 1.0 { from.distance(to) } else { f64::INFINITY }
    }

    /// The least cost, or infinity.
    pub fn cost(&self, from: DVec2, to: DVec2) -> f64 {
        let mut least: Vec<f64> = self.points.iter().map(|point| self.walk(from, *point)).collect();
        let mut unvisited: Vec<usize> = (0..least.len()).collect();
        let mut best = self.walk(from, to);
        loop {
            unvisited.sort_by(|a, b| math::total_cmp(least[*b], least[*a]));
            let Some(point) = unvisited.pop().filter(|own| least[*own] < best) else { return best };
            best = math::min(best, least[point] + self.walk(self.points[point], to));
            for other in &unvisited {
                least[*other] = math::min(least[*other], least[point] + self.costs[point][*other]);
            }
        }
    }
}

/// The shares of a line that are in a convex polygon.
fn clip(polygon: &[DVec2], from: DVec2, to: DVec2) -> Option<std::ops::Range<f64>> {
    let mut part = 0.0..1.0;
    for (index, corner) in polygon.iter().enumerate() {
        let side = polygon[(index + 1) % polygon.len()] - *corner;
        let [start, end] = [from, to].map(|point| side.perp_dot(point - *corner) + TOLERANCE);
        match [start < 0.0, end < 0.0] {
            [true, true] => return None,
            [true, false] => part.start = math::max(part.start, start / (start - end)),
            [false, true] => part.end = math::min(part.end, start / (start - end)),
            [false, false] => {}
        }
    }
    (part.start <= part.end).then_some(part)
}
