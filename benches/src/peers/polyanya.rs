//! `polyanya`, on the very polygons that we baked.

use std::collections::BTreeSet;

use polyanya::{Mesh, Polygon, Vertex};
use tickwright::math::{DVec3, Vec2};
use tickwright::navigation::mesh::IndexedMesh;

use crate::harness::Contender;
use crate::ours::yard_mesh;

/// In a vertex's list of polygons, it stands for a wall.
const OUTSIDE: u32 = u32::MAX;

fn from_above(place: DVec3) -> Vec2 {
    Vec2::new(place.x as f32, place.z as f32)
}

/// A polygon at one of its vertices, with the vertices before and after that.
#[derive(Clone, Copy)]
struct Wedge {
    polygon: u32,
    before: u32,
    after: u32,
}

fn convert(ours: &IndexedMesh) -> Mesh {
    let mut wedges = vec![Vec::new(); ours.vertices.len()];
    let mut sides = BTreeSet::new();
    for (polygon, corners) in (0..).zip(&ours.polygons) {
        for (nth, &corner) in corners.iter().enumerate() {
            let before = corners[(nth + corners.len() - 1) % corners.len()];
            let after = corners[(nth + 1) % corners.len()];
            wedges[corner as usize].push(Wedge { polygon, before, after });
            sides.insert([corner, after]);
        }
    }
    let vertices = ours.vertices.iter().zip(wedges).map(|(place, wedges)| {
        let angle =
            |wedge: &Wedge| from_above(ours.vertices[wedge.after as usize] - *place).to_angle();
        Vertex::new(from_above(*place), fan(wedges, angle))
    });
    let polygons = ours.polygons.iter().map(|corners| {
        let next = corners.iter().cycle().skip(1);
        let ways_out =
            corners.iter().zip(next).filter(|(one, next)| sides.contains(&[**next, **one]));
        Polygon::new(corners.clone(), ways_out.count() <= 1)
    });
    Mesh::new(vertices.collect(), polygons.collect()).expect("the mesh is valid")
}

/// The polygons round a vertex, anticlockwise.
fn fan(mut wedges: Vec<Wedge>, angle: impl Fn(&Wedge) -> f32) -> Vec<u32> {
    wedges.sort_by(|one, other| angle(one).total_cmp(&angle(other)));
    let mut polygons = Vec::new();
    for (wedge, next) in wedges.iter().zip(wedges.iter().cycle().skip(1)) {
        polygons.push(wedge.polygon);
        if wedge.before != next.after {
            polygons.push(OUTSIDE);
        }
    }
    polygons
}

struct Searches {
    mesh: Mesh,
    problems: Vec<[DVec3; 2]>,
    length: f64,
}

pub fn mesh_paths() -> Box<dyn Contender> {
    let (ours, problems) = yard_mesh();
    let mut mesh = convert(&ours);
    mesh.bake();
    Box::new(Searches { mesh, problems, length: 0.0 })
}

impl Contender for Searches {
    fn name(&self) -> &'static str {
        "polyanya"
    }

    fn run(&mut self) {
        let length = |&[from, to]: &[DVec3; 2]| {
            let path = self.mesh.path(from_above(from), from_above(to));
            f64::from(path.expect("each has a path").length)
        };
        self.length = self.problems.iter().map(length).sum();
    }

    fn outcome(&mut self) -> u64 {
        (100.0 * self.length / self.problems.len() as f64).round() as u64
    }
}
