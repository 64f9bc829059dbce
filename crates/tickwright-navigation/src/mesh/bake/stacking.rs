//! Stacking runs into as few trapezoids as follow their walls.

use super::floors::Floors;
use super::ground::{Ground, Plane};
use super::runs::{END, Run, Runs, START};
use super::tile::TilePolygon;
use super::trapezoid::Trapezoid;
use crate::mesh::tiling::Rect;

pub fn polygons(runs: &Runs, floors: &Floors, planes: &[Plane]) -> Vec<TilePolygon> {
    let mut polygons = Vec::new();
    let mut is_stacked = vec![false; runs.all.len()];
    for first in 0..runs.all.len() {
        if is_stacked[first] || !runs.all[first].is_in_tile {
            continue;
        }
        let mut strip = Vec::new();
        for run in std::iter::successors(Some(first), |run| next_in_strip(runs, *run)) {
            is_stacked[run] = true;
            strip.push(&runs.all[run]);
        }
        let mut rest = &strip[..];
        while !rest.is_empty() {
            let fits =
                |count: &usize| [START, END].iter().all(|end| is_straight(&rest[..*count], *end));
            let (stack, above) = rest.split_at((2..=rest.len()).rev().find(fits).unwrap_or(1));
            polygons.push(TilePolygon {
                shape: shape_of(stack),
                ground: ground_of(stack, runs, floors, planes),
                doors: floors.door_sets[stack[0].door_set as usize].clone(),
            });
            rest = above;
        }
    }
    polygons
}

/// The run in the next row that both sides of this one go on along, without a jump.
fn next_in_strip(runs: &Runs, run: usize) -> Option<usize> {
    let next = runs.after(run, START).filter(|next| runs.after(run, END) == Some(*next))?;
    let [own, other] = [run, next].map(|index| &runs.all[index]);
    let is_flush = |end: usize| own.ends[end].far_x == other.ends[end].near_x;
    let goes_on = other.is_in_tile && other.door_set == own.door_set;
    (goes_on && is_flush(START) && is_flush(END)).then_some(next)
}

/// Whether one line will do for a side of these runs. It may give up less than a cell of ground, and
/// take less than half a cell that is not ground. It has to follow a portal exactly.
fn is_straight(stack: &[&Run], end: usize) -> bool {
    let rows = stack.len() as i32;
    let first_x = stack[0].ends[end].near_x;
    let across = stack[stack.len() - 1].ends[end].far_x - first_x;
    let inwards = if end == START { 1 } else { -1 };
    // Distances from the line are multiplied by its length, or rather by its longer extent.
    let cell = rows.max(across.abs());
    (1..).zip(stack).all(|(row, run)| {
        let given_up = inwards * (across * row - (run.ends[end].far_x - first_x) * rows);
        if run.ends[end].is_portal {
            return across == 0 && given_up == 0;
        }
        given_up < cell && -2 * given_up < cell
    })
}

fn shape_of(stack: &[&Run]) -> Trapezoid {
    let [first, last] = [stack[0], stack[stack.len() - 1]];
    Trapezoid {
        near_z: first.z,
        far_z: last.z + 1,
        near_x: first.ends.map(|end| end.near_x),
        far_x: last.ends.map(|end| end.far_x),
    }
}

fn ground_of(stack: &[&Run], runs: &Runs, floors: &Floors, planes: &[Plane]) -> Ground {
    let Rect { min, max } = shape_of(stack).cells();
    let planes_of_cells = stack.iter().flat_map(|run| {
        let own = &runs.floors[run.floors.clone()];
        // A cell that is beside the run has the plane of the nearest that is in it.
        (min.x..max.x).map(move |x| {
            let index = (x - run.ends[START].x).clamp(0, own.len() as i32 - 1);
            floors.all[own[index as usize]].plane(planes)
        })
    });
    Ground::new(Rect { min, max }, planes_of_cells)
}
