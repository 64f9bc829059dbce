//! The shape of every polygon.

use tickwright_core::math::{DVec2, IVec2};

use crate::mesh::tiling::Rect;

/// Two sides along x, at a lesser and a greater z. One of them may have no length.
#[derive(Clone, Copy)]
pub struct Trapezoid {
    pub near_z: i32,
    pub far_z: i32,
    /// Where each side starts and ends.
    pub near_x: [i32; 2],
    pub far_x: [i32; 2],
}

impl Trapezoid {
    pub fn of_rect(Rect { min, max }: Rect) -> Self {
        Self { near_z: min.y, far_z: max.y, near_x: [min.x, max.x], far_x: [min.x, max.x] }
    }

    /// Anticlockwise.
    pub fn corners(&self) -> [IVec2; 4] {
        [
            IVec2::new(self.near_x[0], self.near_z),
            IVec2::new(self.near_x[1], self.near_z),
            IVec2::new(self.far_x[1], self.far_z),
            IVec2::new(self.far_x[0], self.far_z),
        ]
    }

    /// The start and the end of each side, anticlockwise.
    pub fn sides(&self) -> [[IVec2; 2]; 4] {
        let [a, b, c, d] = self.corners();
        [[a, b], [b, c], [c, d], [d, a]]
    }

    /// The rectangle around it.
    pub fn cells(&self) -> Rect {
        Rect {
            min: IVec2::new(self.near_x[0].min(self.far_x[0]), self.near_z),
            max: IVec2::new(self.near_x[1].max(self.far_x[1]), self.far_z),
        }
    }

    pub fn centre(&self) -> DVec2 {
        self.corners().into_iter().map(IVec2::as_dvec2).sum::<DVec2>() / 4.0
    }

    /// Whether a point is in it, or is outside by no more than `slack` along each axis.
    pub fn holds(&self, point: DVec2, slack: f64) -> bool {
        let [near_z, far_z] = [self.near_z, self.far_z].map(f64::from);
        if point.y < near_z - slack || point.y > far_z + slack {
            return false;
        }
        let share = ((point.y - near_z) / (far_z - near_z)).clamp(0.0, 1.0);
        let [start, end] = [0, 1].map(|end| {
            f64::from(self.near_x[end]) + f64::from(self.far_x[end] - self.near_x[end]) * share
        });
        start - slack <= point.x && point.x <= end + slack
    }

    /// The point of it that is nearest to another.
    pub fn nearest(&self, point: DVec2) -> DVec2 {
        if self.holds(point, 0.0) {
            return point;
        }
        let on_sides = self
            .sides()
            .map(|[from, to]| nearest_on_segment(from.as_dvec2(), to.as_dvec2(), point));
        let nearer = |best: DVec2, other: DVec2| {
            if other.distance_squared(point) < best.distance_squared(point) { other } else { best }
        };
        on_sides.into_iter().fold(on_sides[0], nearer)
    }
}

pub fn nearest_on_segment(from: DVec2, to: DVec2, point: DVec2) -> DVec2 {
    let along = to - from;
    let progress = along.dot(point - from);
    if progress <= 0.0 {
        return from;
    }
    if progress >= along.length_squared() {
        return to;
    }
    from + along * (progress / along.length_squared())
}
