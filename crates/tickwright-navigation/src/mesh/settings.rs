//! The plugin's settings, checked and measured in cells.

use std::ops::RangeInclusive;

use tickwright_core::math::{self, DVec2, DVec3, IVec2};
use tickwright_core::{Error, ErrorKind, Result};

use super::MeshNavigation;
use super::tiling::Rect;

/// How many cells the mesh can be from the origin. Within it, a `f64` is exact to 10⁻⁷ of a cell.
const FARTHEST: f64 = (1 << 27) as f64;
/// A tile is baked with a margin of the agent's radius, which must not dwarf it.
const MOST_CELLS_IN_RADIUS: f32 = 32.0;
/// The share by which a slope, a step or a ceiling may be past its limit, so that one that was built
/// to the limit is not lost to rounding.
const LEEWAY: f64 = 1e-4;

/// Lengths are in cells.
#[derive(Clone, Copy, Default)]
pub struct Settings {
    /// In metres.
    pub cell_size: f64,
    pub agent_radius: f64,
    pub agent_height: f64,
    pub step_height: f64,
    /// The rise of the steepest ground over its run.
    pub max_gradient: f64,
    pub groups: u32,
    pub bounds: Rect,
}

impl Settings {
    pub fn new(given: &MeshNavigation) -> Result<Self> {
        check("cell_size", given.cell_size, 0.001..=1000.0)?;
        check("agent_radius", given.agent_radius, 0.0..=MOST_CELLS_IN_RADIUS * given.cell_size)?;
        check("agent_height", given.agent_height, 0.001..=10_000.0)?;
        check("max_slope", given.max_slope, 0.0..=1.5)?;
        check("step_height", given.step_height, 0.0..=given.agent_height / 2.0)?;

        // Written as `f32`, 0.2 is 0.200000003, and walls at round places would not be between cells.
        let cell_size = (f64::from(given.cell_size) * 1e6).round() / 1e6;
        let cells = |metres: f32| f64::from(metres) / cell_size;
        let settings = Self {
            cell_size,
            agent_radius: cells(given.agent_radius) * (1.0 - LEEWAY),
            agent_height: cells(given.agent_height) * (1.0 - LEEWAY),
            step_height: cells(given.step_height) * (1.0 + LEEWAY) + LEEWAY,
            max_gradient: math::tan(f64::from(given.max_slope)) * (1.0 + LEEWAY) + LEEWAY,
            groups: given.groups,
            bounds: bounds_in_cells(given.bounds, cell_size)?,
        };
        // Otherwise the next cell of a slope could not be told from the storey above.
        if settings.greatest_rise() > settings.storey_gap() {
            return Err(refusal(format!(
                "a `cell_size` of {} is too coarse for its `max_slope`, `step_height` and \
                 `agent_height`; make it smaller",
                given.cell_size
            )));
        }
        Ok(settings)
    }

    /// How much the ground can rise from one cell to the next: a step, and a slope along the diagonal.
    pub fn greatest_rise(&self) -> f64 {
        self.step_height + 1.5 * self.max_gradient
    }

    /// Two grounds that touch, seen from above, are one storey if their heights differ by no more.
    pub fn storey_gap(&self) -> f64 {
        (self.agent_height + self.step_height) / 2.0
    }

    /// How far to the side of a place its ground may be. That is enough for a place on a wall's face,
    /// or in a corner.
    pub fn reach(&self) -> f64 {
        1.5 * self.agent_radius + 2.0
    }

    /// How far beyond a tile a collider can matter to it: the agent's radius, two cells in which
    /// touching corners are parted, and one by which walls are smoothed.
    pub fn margin(&self) -> i32 {
        self.agent_radius.ceil() as i32 + 3
    }

    pub fn in_cells(&self, metres: DVec3) -> DVec3 {
        metres / self.cell_size
    }

    pub fn in_metres(&self, point: DVec2, height: f64) -> DVec3 {
        DVec3::new(point.x, height, point.y) * self.cell_size
    }
}

fn bounds_in_cells(bounds: Option<[DVec2; 2]>, cell_size: f64) -> Result<Rect> {
    let [min, max] = bounds.unwrap_or([DVec2::NEG_INFINITY, DVec2::INFINITY]);
    if !min.cmplt(max).all() {
        return Err(refusal(format!(
            "`bounds` must go from less to more, not from {min} to {max}"
        )));
    }
    let nearest = |metres: f64| (metres / cell_size).clamp(-FARTHEST, FARTHEST).round() as i32;
    let cell = |place: DVec2| IVec2::from_array(place.to_array().map(nearest));
    Ok(Rect { min: cell(min), max: cell(max) })
}

fn check(name: &str, value: f32, allowed: RangeInclusive<f32>) -> Result {
    if allowed.contains(&value) {
        return Ok(());
    }
    let (least, most) = allowed.into_inner();
    Err(refusal(format!("`{name}` must be from {least} to {most}, not {value}")))
}

fn refusal(why: String) -> Error {
    Error::new(ErrorKind::Argument, format_args!("`MeshNavigation` cannot bake: {why}"))
}
