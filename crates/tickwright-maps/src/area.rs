//! The shape that an object has in the editor.

use std::f32::consts::TAU;

use tickwright_core::State;
use tickwright_core::math::{self, DVec3, Transform, Vec2};

/// The shape of an entity's object in its map, in units, around the entity's `Transform`. A class that has
/// a field of this type is given it.
#[derive(State, Clone, Debug, Default, PartialEq)]
#[state(name = "maps::Area")]
pub enum Area {
    /// It has no size.
    #[default]
    Point,
    /// One with this width and height. A tile object and an LDtk entity are rectangles.
    Rectangle(Vec2),
    /// The same.
    Ellipse(Vec2),
    /// Its corners.
    Polygon(Vec<Vec2>),
    /// The points of an open line, such as a patrol's path.
    Polyline(Vec<Vec2>),
}

impl Area {
    /// The width and height of the box around it.
    pub fn size(&self) -> Vec2 {
        match self {
            Self::Point => Vec2::ZERO,
            Self::Rectangle(size) | Self::Ellipse(size) => *size,
            Self::Polygon(points) | Self::Polyline(points) => {
                let furthest = |pick: fn(Vec2, Vec2) -> Vec2| points.iter().copied().reduce(pick);
                furthest(Vec2::max).unwrap_or_default() - furthest(Vec2::min).unwrap_or_default()
            }
        }
    }

    /// Where the points of a polygon or a line are in the world, for an entity with this transform.
    pub fn points(&self, transform: &Transform) -> impl Iterator<Item = DVec3> {
        let points = match self {
            Self::Polygon(points) | Self::Polyline(points) => &points[..],
            _ => &[],
        };
        let Transform { translation, rotation, .. } = *transform;
        points.iter().map(move |point| translation + (rotation * point.extend(0.0)).as_dvec3())
    }

    /// Whether a place in the world is inside it, for an entity with this transform. Nothing is inside a line.
    pub fn contains(&self, transform: &Transform, place: DVec3) -> bool {
        let offset = (place - transform.translation).as_vec3();
        let point = (transform.rotation.inverse() * offset).truncate();
        match self {
            Self::Point | Self::Polyline(_) => false,
            Self::Rectangle(size) => point.abs().cmple(*size / 2.0).all(),
            Self::Ellipse(size) => (point * 2.0 / *size).length_squared() <= 1.0,
            Self::Polygon(corners) => {
                let edges = corners.iter().zip(corners.iter().cycle().skip(1));
                let is_crossed = |(from, to): &(&Vec2, &Vec2)| {
                    let is_level = (from.y > point.y) != (to.y > point.y);
                    is_level
                        && point.x < from.x + (to.x - from.x) * (point.y - from.y) / (to.y - from.y)
                };
                edges.filter(is_crossed).count() % 2 == 1
            }
        }
    }

    /// A rectangle whose shorter sides are half circles.
    pub(crate) fn capsule(size: Vec2) -> Self {
        const HALF_CIRCLE_SIDES: u8 = 8;

        let radius = size.min_element() / 2.0;
        let end = size / 2.0 - radius;
        let along = if size.x > size.y { Vec2::X } else { Vec2::Y };
        let half = (0..=HALF_CIRCLE_SIDES).map(|step| {
            let angle = TAU / 2.0 * f32::from(step) / f32::from(HALF_CIRCLE_SIDES);
            end + (along * math::sin(angle) - along.perp() * math::cos(angle)) * radius
        });
        Self::Polygon(half.clone().chain(half.map(|corner| -corner)).collect())
    }

    /// Polygons that fill it. A line has a strip of this thickness under each of its parts.
    pub(crate) fn polygons(&self, thickness: f32) -> Vec<Vec<Vec2>> {
        const ELLIPSE_CORNERS: u8 = 16;

        match self {
            Self::Point => Vec::new(),
            Self::Rectangle(size) => {
                let corners = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]];
                vec![corners.map(|corner| Vec2::from(corner) * *size).to_vec()]
            }
            Self::Ellipse(size) => {
                let angles = (0..ELLIPSE_CORNERS)
                    .map(|step| TAU * f32::from(step) / f32::from(ELLIPSE_CORNERS));
                vec![
                    angles
                        .map(|angle| Vec2::new(math::cos(angle), math::sin(angle)) * *size / 2.0)
                        .collect(),
                ]
            }
            Self::Polygon(corners) => vec![corners.clone()],
            Self::Polyline(points) => {
                let strip = |[from, to]: &[Vec2; 2]| {
                    let across = (*to - *from).normalize_or_zero().perp() * thickness;
                    let down = if across.y > 0.0 { -across } else { across };
                    vec![*from, *to, *to + down, *from + down]
                };
                points.array_windows().map(strip).collect()
            }
        }
    }
}
