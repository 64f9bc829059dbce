//! Where an agent can stand, and which of those places it can walk between.

use std::collections::BTreeMap;
use std::ops::Range;

use tickwright_core::Entity;
use tickwright_core::math;

use super::ground::Plane;
use super::raster::Interval;
use super::spans::{Span, Spans};
use crate::mesh::settings::Settings;
use crate::mesh::tiling::Rect;

/// Distances are counted in these steps along an axis and a diagonal, whose ratio is near √2.
const STRAIGHT: u16 = 5;
const DIAGONAL: u16 = 7;
/// In cells. A door has to stand higher than this over a floor to close it, so that it does not close
/// the storey that it touches from below.
const LEAST_DOOR_HEIGHT: f64 = 0.05;
/// Each looks one cell further, which [`Settings::margin`] allows for.
const PARTING_PASSES: u32 = 2;

/// The four ways out of a cell, in order round it.
#[derive(Clone, Copy)]
pub enum Way {
    LessX,
    LessZ,
    MoreX,
    MoreZ,
}

/// The top of a span, with headroom over it.
pub struct Floor {
    height: f64,
    ceiling: f64,
    plane: u32,
    /// The height of a level face that the plane comes out of in this cell, or else minus infinity.
    base: f64,
    neighbours: [Option<u32>; 4],
    /// Whether it is far enough from walls and ledges.
    pub is_kept: bool,
    /// An index into [`Floors::door_sets`].
    pub door_set: u32,
}

pub struct Floors {
    pub window: Rect,
    /// Cell by cell, and upwards in each.
    pub all: Vec<Floor>,
    /// Where each cell's floors start, and then where the last's end.
    starts: Vec<u32>,
    /// Each set of doors that is over some floor. The first is empty.
    pub door_sets: Vec<Vec<Entity>>,
}

impl Floor {
    pub fn plane(&self, planes: &[Plane]) -> Plane {
        planes[self.plane as usize].at_least(self.base)
    }
}

impl Floors {
    pub fn new(spans: &Spans<'_>, settings: &Settings) -> Self {
        let window = spans.window;
        let all = Vec::with_capacity(window.cell_count());
        let mut floors = Self { window, all, starts: vec![0], door_sets: vec![Vec::new()] };
        let mut column = Vec::new();
        for cell in 0..window.cell_count() {
            column.clear();
            column.extend(spans.column(cell));
            column.sort_by(|a, b| math::total_cmp(a.heights.low, b.heights.low));
            floors.add_column(&column, settings);
        }
        for z in window.min.y..window.max.y {
            for x in window.min.x..window.max.x {
                let cell = window.index_of(x, z);
                if x > window.min.x {
                    floors.connect(cell, window.index_of(x - 1, z), Way::LessX, spans, settings);
                }
                if z > window.min.y {
                    floors.connect(cell, window.index_of(x, z - 1), Way::LessZ, spans, settings);
                }
            }
        }
        floors
    }

    /// The spans come lowest first.
    fn add_column(&mut self, mut column: &[Span], settings: &Settings) {
        while let Some((&(mut merged), mut above)) = column.split_first() {
            // A gap that is too low to stand in is as good as solid.
            while let Some((next, rest)) = above.split_first()
                && next.heights.low - merged.heights.high < settings.agent_height
            {
                merged.absorb(next);
                above = rest;
            }
            // What is too steep is stepped over, if it is low enough.
            if let Some(footing) = merged.footing
                && merged.heights.high - footing.heights.high <= settings.step_height
            {
                self.all.push(Floor {
                    height: merged.heights.high,
                    ceiling: above.first().map_or(f64::INFINITY, |next| next.heights.low),
                    plane: footing.plane,
                    base: highest_level_face(
                        &column[..column.len() - above.len()],
                        footing.heights,
                    ),
                    neighbours: [None; 4],
                    is_kept: true,
                    door_set: 0,
                });
            }
            column = above;
        }
        self.starts.push(self.all.len() as u32);
    }

    /// Connects the floors of two cells. The way from the first to the second is one of the lesser.
    fn connect(
        &mut self,
        cell: usize,
        other: usize,
        way: Way,
        spans: &Spans<'_>,
        settings: &Settings,
    ) {
        let axis = way as usize;
        let rise = |floor: &Floor| spans.planes[floor.plane as usize].gradient[axis].abs();
        let mut candidates = self.in_cell(other);
        for own in self.in_cell(cell) {
            let from = &self.all[own];
            // Both are in order of height, so what is too low for this floor is for the next too.
            while !candidates.is_empty()
                && self.all[candidates.start].ceiling - from.height < settings.agent_height
            {
                candidates.start += 1;
            }
            let Some(next) = candidates.clone().next() else { return };
            let to = &self.all[next];
            let climb = settings.step_height + math::max(rise(from), rise(to));
            let has_headroom = from.ceiling - to.height >= settings.agent_height;
            if has_headroom && (to.height - from.height).abs() <= climb {
                self.all[own].neighbours[axis] = Some(next as u32);
                self.all[next].neighbours[axis + 2] = Some(own as u32);
            }
        }
    }

    pub fn in_cell(&self, cell: usize) -> Range<usize> {
        self.starts[cell] as usize..self.starts[cell + 1] as usize
    }

    pub fn neighbour(&self, floor: usize, way: Way) -> Option<usize> {
        self.all[floor].neighbours[way as usize].map(|index| index as usize)
    }

    /// The floors of the eight cells around, each of which it may have no way to.
    fn around(&self, floor: usize) -> impl Iterator<Item = Option<usize>> {
        let turns = [
            [Way::LessX, Way::LessZ],
            [Way::LessZ, Way::MoreX],
            [Way::MoreX, Way::MoreZ],
            [Way::MoreZ, Way::LessX],
        ];
        turns.into_iter().flat_map(move |[first, second]| {
            let beside = self.neighbour(floor, first);
            let one_way = beside.and_then(|own| self.neighbour(own, second));
            let other_way =
                self.neighbour(floor, second).and_then(|own| self.neighbour(own, first));
            [beside, one_way.filter(|_| one_way == other_way)]
        })
    }

    /// Drops the floors that are within the agent's radius of a wall or a ledge.
    pub fn erode(&mut self, settings: &Settings) {
        let is_near = self.near(|floor| self.around(floor).any(|own| own.is_none()), settings);
        for (floor, is_near) in self.all.iter_mut().zip(is_near) {
            floor.is_kept = !is_near;
        }
    }

    /// Adds a door to the floors on which an agent would touch it. It has these heights in each cell.
    pub fn mark_door(&mut self, door: Entity, heights: &[Interval], settings: &Settings) {
        let mut touches = vec![false; self.all.len()];
        for (cell, heights) in heights.iter().enumerate() {
            for floor in self.in_cell(cell) {
                let height = self.all[floor].height;
                if heights.high > height + LEAST_DOOR_HEIGHT
                    && heights.low < height + settings.agent_height
                {
                    touches[floor] = true;
                    self.around(floor).flatten().for_each(|own| touches[own] = true);
                }
            }
        }
        let is_near = self.near(|floor| touches[floor], settings);
        let mut sets_with_door = BTreeMap::new();
        for (floor, _) in self.all.iter_mut().zip(is_near).filter(|(_, is_near)| *is_near) {
            floor.door_set = *sets_with_door.entry(floor.door_set).or_insert_with(|| {
                let mut doors = self.door_sets[floor.door_set as usize].clone();
                doors.push(door);
                self.door_sets.push(doors);
                self.door_sets.len() as u32 - 1
            });
        }
    }

    /// Which floors are within the agent's radius of something, given those that touch it. It is a
    /// chamfer distance transform: one sweep forwards, and one back.
    fn near(&self, touches: impl Fn(usize) -> bool, settings: &Settings) -> Vec<bool> {
        let floors = 0..self.all.len();
        let mut distances: Vec<u16> =
            floors.clone().map(|floor| if touches(floor) { 0 } else { u16::MAX }).collect();
        let mut relax = |floor: usize, first: Way, then: Way| {
            let Some(beside) = self.neighbour(floor, first) else { return };
            let mut least = distances[floor].min(distances[beside].saturating_add(STRAIGHT));
            if let Some(diagonal) = self.neighbour(beside, then) {
                least = least.min(distances[diagonal].saturating_add(DIAGONAL));
            }
            distances[floor] = least;
        };
        for floor in floors.clone() {
            relax(floor, Way::LessX, Way::LessZ);
            relax(floor, Way::LessZ, Way::MoreX);
        }
        for floor in floors.rev() {
            relax(floor, Way::MoreX, Way::MoreZ);
            relax(floor, Way::MoreZ, Way::LessX);
        }
        // What touches is always near, so that two floors side by side are never parted by a thin wall.
        let radius = ((settings.agent_radius * f64::from(STRAIGHT)).ceil() as u16).max(1);
        let mut is_near: Vec<_> = distances.into_iter().map(|distance| distance < radius).collect();
        // Parting one pair can make another.
        for _ in 0..PARTING_PASSES {
            let is_left = |floor: usize| self.all[floor].is_kept && !is_near[floor];
            let pinched = (0..self.all.len()).filter(|own| self.is_pinched(*own, is_left));
            for floor in Vec::from_iter(pinched) {
                is_near[floor] = true;
            }
        }
        is_near
    }

    /// Whether, of the floors that are left, it touches one in the next row only at a corner. A place
    /// there would be on two pieces of ground, with no way between them.
    fn is_pinched(&self, floor: usize, is_left: impl Fn(usize) -> bool) -> bool {
        let Some(ahead) = self.neighbour(floor, Way::MoreZ) else { return false };
        let is_left_beside = |own: usize, way: Way| self.neighbour(own, way).is_some_and(&is_left);
        let pinches = |way: Way| !is_left_beside(floor, way) && is_left_beside(ahead, way);
        is_left(floor) && !is_left(ahead) && (pinches(Way::LessX) || pinches(Way::MoreX))
    }
}

/// The highest level footing that is within a sloping face's heights.
fn highest_level_face(spans: &[Span], face: Interval) -> f64 {
    let footings = spans.iter().filter_map(|span| span.footing).map(|own| own.heights);
    let level = footings.filter(|own| own.low == own.high && own.high > face.low);
    level.map(|own| own.high).fold(f64::NEG_INFINITY, math::max)
}
