//! Rows of floors, with the jagged steps between them smoothed into walls.

use std::ops::Range;

use super::floors::{Floors, Way};
use crate::mesh::tiling::Rect;

/// The two ends of a run, as indices.
pub const START: usize = 0;
pub const END: usize = 1;

/// Floors in a row along x, which can be walked between and are under the same doors.
pub struct Run {
    pub z: i32,
    pub is_in_tile: bool,
    pub door_set: u32,
    /// Its floors, as a part of [`Runs::floors`].
    pub floors: Range<usize>,
    pub ends: [End; 2],
}

#[derive(Clone, Copy)]
pub struct End {
    /// The line between cells at which its floors stop.
    pub x: i32,
    /// Whether the ground goes on, in another tile or under other doors.
    pub is_portal: bool,
    /// Of the runs that it leads to in the row before and the row after, the nearest to this end.
    pub before: Option<usize>,
    pub after: Option<usize>,
    /// Where the smoothed wall is, at the row's lesser and at its greater z. Neither is outside `x`.
    pub near_x: i32,
    pub far_x: i32,
}

pub struct Runs {
    /// Row by row.
    pub all: Vec<Run>,
    pub floors: Vec<usize>,
}

pub fn find(floors: &Floors, tile: Rect) -> Runs {
    let mut runs = Runs { all: Vec::new(), floors: Vec::new() };
    let mut run_by_floor = vec![None; floors.all.len()];
    // The rows on either side of the tile have a say in how its walls are smoothed.
    let rows = tile.grown(1).within(floors.window);
    let cells = tile.within(floors.window);
    for z in rows.min.y..rows.max.y {
        for x in cells.min.x..cells.max.x {
            for first in floors.in_cell(floors.window.index_of(x, z)) {
                if floors.all[first].is_kept && run_by_floor[first].is_none() {
                    let run = runs.follow(floors, first, [x, z], tile);
                    for floor in &runs.floors[run.floors.clone()] {
                        run_by_floor[*floor] = Some(runs.all.len());
                    }
                    runs.all.push(run);
                }
            }
        }
    }
    runs.link_rows(floors, &run_by_floor);
    runs.smooth();
    runs
}

impl Runs {
    /// The run that starts with a floor in this cell.
    fn follow(&mut self, floors: &Floors, first: usize, [x, z]: [i32; 2], tile: Rect) -> Run {
        let kept = |floor, way| floors.neighbour(floor, way).filter(|own| floors.all[*own].is_kept);
        let door_set = floors.all[first].door_set;
        let start = self.floors.len();
        let mut last = first;
        let mut end_x = x + 1;
        self.floors.push(first);
        while let Some(next) = kept(last, Way::MoreX)
            && end_x < tile.max.x
            && floors.all[next].door_set == door_set
        {
            self.floors.push(next);
            last = next;
            end_x += 1;
        }
        let end =
            |x, is_portal| End { x, is_portal, before: None, after: None, near_x: x, far_x: x };
        Run {
            z,
            is_in_tile: (tile.min.y..tile.max.y).contains(&z),
            door_set,
            floors: start..self.floors.len(),
            ends: [
                end(x, kept(first, Way::LessX).is_some()),
                end(end_x, kept(last, Way::MoreX).is_some()),
            ],
        }
    }

    fn link_rows(&mut self, floors: &Floors, run_by_floor: &[Option<usize>]) {
        for run in &mut self.all {
            let own = &self.floors[run.floors.clone()];
            let beside = |way| {
                own.iter().filter_map(move |floor| run_by_floor[floors.neighbour(*floor, way)?])
            };
            run.ends[START].before = beside(Way::LessZ).next();
            run.ends[START].after = beside(Way::MoreZ).next();
            run.ends[END].before = beside(Way::LessZ).next_back();
            run.ends[END].after = beside(Way::MoreZ).next_back();
        }
    }

    /// The run in the next row along which the side of this one goes on.
    pub fn after(&self, run: usize, end: usize) -> Option<usize> {
        self.all[run].ends[end].after.filter(|next| self.all[*next].ends[end].before == Some(run))
    }

    /// Cuts the corners off the steps of slanting walls, on which a sliding agent would catch. That takes
    /// away only ground which leads nowhere in the next row.
    fn smooth(&mut self) {
        for index in 0..self.all.len() {
            let run = &self.all[index];
            let near_x = self.smoothed(run, |end| end.before, |end| end.after);
            let far_x = self.smoothed(run, |end| end.after, |end| end.before);
            for end in [START, END] {
                self.all[index].ends[end].near_x = near_x[end];
                self.all[index].ends[end].far_x = far_x[end];
            }
        }
    }

    /// Where a run's ends are, on the line between it and the row ahead.
    fn smoothed(&self, run: &Run, ahead: Beside, behind: Beside) -> [i32; 2] {
        // By how much the row on one side is wider than the run, at an end.
        let overhang = |end: usize, beside: Beside| {
            let own = &run.ends[end];
            let other = &self.all[beside(own)?].ends[end];
            let outwards = if end == START { own.x - other.x } else { other.x - own.x };
            Some(if outwards == 0 && other.is_portal { 1 } else { outwards })
        };
        // An end that is one row long is a step. A longer one is the side of something square.
        let step_behind =
            |end: usize| overhang(end, behind).filter(|_| !run.ends[end].is_portal).unwrap_or(0);
        let mut xs = run.ends.map(|end| end.x);
        for end in [START, END].into_iter().filter(|end| !run.ends[*end].is_portal) {
            let opposite = &run.ends[1 - end];
            match ahead(&run.ends[end]) {
                Some(next) => {
                    let inset = -overhang(end, ahead).unwrap_or(0);
                    if inset == 1 || (inset > 1 && step_behind(end) > 0) {
                        xs[end] = self.all[next].ends[end].x;
                    }
                }
                // The last row of some ground comes to a point. So does a wall that slants out of the tile.
                None => {
                    let is_sliver = opposite.is_portal && run.floors.len() == 1;
                    let is_step = step_behind(end) > step_behind(1 - end).max(0);
                    if is_step || (is_sliver && behind(&run.ends[end]).is_some()) {
                        xs[end] = opposite.x;
                    }
                }
            }
        }
        xs
    }
}

/// Gives the run that an end leads to, in the row before or in the row after.
type Beside = fn(&End) -> Option<usize>;
