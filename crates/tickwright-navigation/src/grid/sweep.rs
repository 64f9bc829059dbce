//! Moving in a straight line among tiles. Places are counted in tiles, and a graph is that for size 1.

use tickwright_core::math::{self, DVec2, IVec2, UVec2};

use super::graph::Graph;

/// A body that just fits between two walls touches neither, if it is this much narrower.
const SLACK: f64 = 1e-6;
/// The share of its radius by which a disc may graze a corner.
const GRAZE: f64 = 1e-4;
/// The least radius that a disc slides with. A thinner one could step over a wall.
pub const LEAST_RADIUS: f64 = 0.05;
/// The share of its radius that a disc moves by at once, which keeps its centre out of any wall.
const MOST_STEP: f64 = 0.5;
/// The share of its radius that a disc may be left in a wall by, where two walls push it to and fro.
const MOST_OVERLAP: f64 = 0.01;

/// Whether a square that moves from one place to another touches only tiles that cost from 1 to `most`.
/// One of no size is stopped by a corner that it only grazes, so it does not slip between two.
pub fn is_clear(graph: &Graph, from: DVec2, to: DVec2, half_width: f64, most: u8) -> bool {
    all_swept(graph, from, to, half_width, |tile| (1..=most).contains(&graph.cost_at(tile)))
}

/// Whether a disc that moves from one place to another touches the corner of no wall.
pub fn misses_corners(graph: &Graph, from: DVec2, to: DVec2, radius: f64) -> bool {
    let step = to - from;
    let is_missed = |corner: DVec2| {
        let share = (corner - from).dot(step) / step.length_squared();
        // One that is level with an end, or beyond it, is no nearer than to a disc that stands there.
        !(0.0 < share && share < 1.0)
            || corner.distance(from + step * share) >= radius * (1.0 - GRAZE)
    };
    all_swept(graph, from, to, radius, |tile| {
        let corners =
            [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|own| (tile + own).as_dvec2());
        graph.cost_at(tile) != 0 || corners.into_iter().all(is_missed)
    })
}

/// Whether both places are on the map, and each tile that a square touches between them passes a test.
#[inline]
fn all_swept(
    graph: &Graph,
    from: DVec2,
    to: DVec2,
    half_width: f64,
    passes: impl Fn(IVec2) -> bool,
) -> bool {
    let half_width = math::max(half_width - SLACK, SLACK);
    let size = graph.size().as_dvec2();
    let is_on_map = |place: DVec2| place.cmpge(DVec2::ZERO).all() && place.cmplt(size).all();
    if !is_on_map(from) || !is_on_map(to) {
        return false;
    }
    let (left, right) = if from.x <= to.x { (from, to) } else { (to, from) };
    let step = right - left;
    let share_at = |x: f64| ((x - left.x) / step.x).clamp(0.0, 1.0);
    for column in floor(left.x - half_width)..=floor(right.x + half_width) {
        // The part of the way for which the square is over this column.
        let (mut enters, mut leaves) = (left.y, right.y);
        if step.x > 0.0 {
            enters = left.y + step.y * share_at(f64::from(column) - half_width);
            leaves = left.y + step.y * share_at(f64::from(column) + 1.0 + half_width);
        }
        let first = floor(math::min(enters, leaves) - half_width);
        let last = floor(math::max(enters, leaves) + half_width);
        if !(first..=last).all(|row| passes(IVec2::new(column, row))) {
            return false;
        }
    }
    true
}

/// The tiles of a path at which an agent has to turn, and its last. `wide` is the graph that it was
/// found on. No short cut is over dearer ground than the cheapest that it leaves out, so none costs more.
pub fn smooth(graph: &Graph, wide: &Graph, tiles: &[UVec2]) -> Vec<UVec2> {
    let cost = |tile: UVec2| wide.cost_at(tile.as_ivec2());
    let mut turns = Vec::new();
    let Some(mut from) = tiles.first().copied() else { return turns };
    let mut corner = from;
    let mut cheapest = cost(from);
    // The cheapest since the last corner.
    let mut cheapest_of_leg = cheapest;
    for (index, &tile) in tiles.iter().enumerate().skip(1) {
        cheapest_of_leg = cheapest_of_leg.min(cost(tile));
        let came_by = tile.as_ivec2() - tiles[index - 1].as_ivec2();
        let goes_on = |next: &UVec2| next.as_ivec2() - tile.as_ivec2() == came_by;
        if tiles.get(index + 1).is_some_and(goes_on) {
            continue;
        }
        cheapest = cheapest.min(cheapest_of_leg);
        let can_cut =
            || is_clear(graph, wide.centre(from), wide.centre(tile), wide.half_width(), cheapest);
        if corner != from && !can_cut() {
            turns.push(corner);
            from = corner;
            cheapest = cheapest_of_leg;
        }
        corner = tile;
        cheapest_of_leg = cost(tile);
    }
    turns.push(corner);
    turns
}

/// Where a disc comes to that moves by `step`, and slides along the walls that it meets.
#[inline]
pub fn slide(graph: &Graph, from: DVec2, step: DVec2, radius: f64) -> DVec2 {
    if has_room(graph, from, step.abs().max_element() + radius) {
        return from + step;
    }
    slide_by_walls(graph, from, step, math::max(radius, LEAST_RADIUS))
}

/// Whether there is surely no wall within `reach` of a place, each way.
#[inline]
pub fn has_room(graph: &Graph, place: DVec2, reach: f64) -> bool {
    reach < 1.0 && graph.node_at(tile_of(place)).is_some_and(|node| graph.is_in_the_open(node))
}

fn slide_by_walls(graph: &Graph, from: DVec2, step: DVec2, radius: f64) -> DVec2 {
    // Nothing goes further than across the map, which bounds the loop.
    let step = step.clamp_length_max(f64::from(graph.size().element_sum()));
    let parts = (step.length() / (radius * MOST_STEP)) as u32 + 1;
    let mut place = from;
    for _ in 0..parts {
        match fit(graph, place + step / f64::from(parts), radius) {
            Some(next) if next != place => place = next,
            _ => break,
        }
    }
    place
}

/// A place nearby at which a disc overlaps no wall, unless its centre is in one or there is no room.
pub fn fit(graph: &Graph, mut place: DVec2, radius: f64) -> Option<DVec2> {
    // Leaving one wall can lead into another, as in a corner.
    for _ in 0..4 {
        let Some(wall) = nearest_wall(graph, place, radius - SLACK) else { return Some(place) };
        place = wall + (place - wall).try_normalize()? * radius;
    }
    nearest_wall(graph, place, radius * (1.0 - MOST_OVERLAP)).is_none().then_some(place)
}

/// The nearest point of any wall that is within `reach`.
fn nearest_wall(graph: &Graph, place: DVec2, reach: f64) -> Option<DVec2> {
    let mut nearest = None;
    let mut least_squared = reach * reach;
    let low = tile_of(place - reach);
    let high = tile_of(place + reach);
    for y in low.y..=high.y {
        for x in low.x..=high.x {
            let tile = IVec2::new(x, y);
            if graph.cost_at(tile) != 0 {
                continue;
            }
            let point = place.max(tile.as_dvec2()).min(tile.as_dvec2() + 1.0);
            if point.distance_squared(place) < least_squared {
                least_squared = point.distance_squared(place);
                nearest = Some(point);
            }
        }
    }
    nearest
}

#[inline]
pub fn tile_of(place: DVec2) -> IVec2 {
    IVec2::new(floor(place.x), floor(place.y))
}

/// Without SSE4.1 the standard one is a call, and a cast is a dozen instructions. What is far off any map, or NaN, stays off it.
#[inline]
fn floor(number: f64) -> i32 {
    const FAR: f64 = (1 << 30) as f64;
    /// A sum with this has no room for a fraction, and its lowest bits are the whole number.
    const ROUNDER: f64 = (3_u64 << 51) as f64;
    let number = if number < FAR { number } else { FAR };
    let number = if number > -FAR { number } else { -FAR };
    let rounded = number + ROUNDER;
    math::to_bits(rounded) as i32 - i32::from(rounded - ROUNDER > number)
}

#[cfg(test)]
mod tests {
    #[test]
    fn floor_is_the_standard_one_on_any_map() {
        for quarters in (-9..9).chain([-4_000_001, 4_000_001]) {
            let number = f64::from(quarters) / 4.0;
            for near in [number.next_down(), number, number.next_up()] {
                assert_eq!(f64::from(super::floor(near)), near.floor(), "{near}");
            }
        }
        assert_eq!([f64::NAN, 1e300, -1e300].map(super::floor), [1 << 30, 1 << 30, -1 << 30]);
    }
}
