//! A shape somewhere in the world, to look for hit boxes in.

use tickwright_core::Entity;
use tickwright_core::math::{DVec2, Transform, Vec2, Vec3};

use super::HitBox;
use crate::limits;
use crate::physics2d::rapier::parry::query::{DefaultQueryDispatcher, QueryDispatcher};
use crate::physics2d::single::specifics::shapes;
use crate::physics2d::{Shape, facing, flat, rp};

/// A part of the plane, and which hit boxes count in it. [`HitBoxes`](super::HitBoxes) answers it.
///
/// One with a number that is not finite or a shape that is not valid holds nothing.
#[derive(Clone)]
#[must_use]
pub struct Area {
    /// There is none if it was given nonsense.
    pub(super) figure: Option<Figure>,
    pub(super) groups: u32,
    pub(super) ignored: Option<Entity>,
}

impl Area {
    /// A point, such as the mouse's.
    pub fn point(point: DVec2) -> Self {
        Self::circle(point, 0.0)
    }

    /// A disc.
    pub fn circle(centre: DVec2, radius: f32) -> Self {
        let form = limits::amount("radius", radius).map(|()| Form::Circle(rp::Ball::new(radius)));
        Self::new(form.ok().and_then(|form| Figure::new(form, centre, rp::Rotation::IDENTITY)))
    }

    /// An upright box of this width and height.
    pub fn rectangle(centre: DVec2, size: Vec2) -> Self {
        Self::of(&HitBox::rectangle(size), &Transform::at(centre.extend(0.0)))
    }

    /// Any shape: what a hit box would cover at this transform in the world.
    pub fn of(hit_box: &HitBox, at: &Transform) -> Self {
        Self::new(Figure::of(hit_box, at))
    }

    pub(super) fn new(figure: Option<Figure>) -> Self {
        Self { figure, groups: u32::MAX, ignored: None }
    }

    /// Counts only the hit boxes that are in one of these groups.
    pub fn meets(self, groups: u32) -> Self {
        Self { groups, ..self }
    }

    /// Leaves out this entity's hit box.
    pub fn ignoring(self, entity: Entity) -> Self {
        Self { ignored: Some(entity), ..self }
    }

    /// Tries one hit box as if it were at this transform in the world, such as where a lagging player saw it.
    pub fn overlaps(&self, hit_box: &HitBox, at: &Transform) -> bool {
        let (Some(own), Some(other)) = (&self.figure, Figure::of(hit_box, at)) else {
            return false;
        };
        self.groups & hit_box.groups != 0 && own.overlaps(&other)
    }
}

/// A shape with its place.
#[derive(Clone)]
pub struct Figure {
    form: Form,
    origin: DVec2,
    rotation: rp::Rotation,
    /// Wide enough to cover the rounding of a far place to `f32`.
    pub bounds: rp::Aabb,
}

/// The two usual shapes need no allocation.
#[derive(Clone)]
enum Form {
    Circle(rp::Ball),
    Rectangle(rp::Cuboid),
    Other(rp::SharedShape),
}

impl Form {
    fn of(shape: &Shape, scale: Vec3) -> Option<Self> {
        let stretch = scale.truncate().abs();
        match *shape {
            Shape::Circle { radius } if stretch.x == stretch.y => {
                limits::size("radius", radius * stretch.x).ok()?;
                Some(Self::Circle(rp::Ball::new(radius * stretch.x)))
            }
            Shape::Rectangle { size } => {
                let size = size * stretch;
                limits::size("width", size.x).and(limits::size("height", size.y)).ok()?;
                Some(Self::Rectangle(rp::Cuboid::new(size / 2.0)))
            }
            _ => shapes::build(shape, scale).ok().map(Self::Other),
        }
    }

    fn shape(&self) -> &dyn rp::Shape {
        match self {
            Self::Circle(circle) => circle,
            Self::Rectangle(rectangle) => rectangle,
            Self::Other(shape) => &**shape,
        }
    }
}

impl Figure {
    pub fn of(hit_box: &HitBox, at: &Transform) -> Option<Self> {
        limits::rotation("rotation", at.rotation).ok()?;
        let origin = flat(at.transform_point(hit_box.offset.as_dvec2().extend(0.0)));
        Self::new(Form::of(&hit_box.shape, at.scale)?, origin, facing(at.rotation))
    }

    fn new(form: Form, origin: DVec2, rotation: rp::Rotation) -> Option<Self> {
        limits::point("origin", origin).ok()?;
        let bounds = form.shape().compute_aabb(&rp::Pose::from_parts(origin.as_vec2(), rotation));
        let margin = (bounds.mins.abs() + bounds.maxs.abs()) * 1e-6;
        Some(Self { form, origin, rotation, bounds: bounds.add_half_extents(margin) })
    }

    /// Those that only touch count too.
    pub fn overlaps(&self, other: &Self) -> bool {
        let offset = self.rotation.inverse() * (other.origin - self.origin).as_vec2();
        let relative = rp::Pose::from_parts(offset, self.rotation.inverse() * other.rotation);
        let test = DefaultQueryDispatcher.intersection_test(
            &relative,
            self.form.shape(),
            other.form.shape(),
        );
        test.is_ok_and(|found| found.intersecting)
    }
}
