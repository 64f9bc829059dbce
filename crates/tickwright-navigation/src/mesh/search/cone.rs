//! What can be seen from a point, between two rays.

use tickwright_core::math::DVec2;

/// The directions anticlockwise from `right` to `left`, which are less than half a turn apart.
///
/// Each is the way to some vertex and is never rounded to a crossing, so cones that share a ray leave
/// no gap between them.
#[derive(Clone, Copy)]
pub struct Cone {
    pub right: DVec2,
    pub left: DVec2,
}

/// A direction, and how far inside each of a cone's rays it is. Outside is negative.
#[derive(Clone, Copy)]
pub struct Bearing {
    pub direction: DVec2,
    inside_right: f64,
    inside_left: f64,
}

impl Bearing {
    pub fn is_inside(&self) -> bool {
        self.inside_right >= 0.0 && self.inside_left >= 0.0
    }
}

impl Cone {
    /// What a corner hides from a path that arrives with this heading, given its two walls. There is
    /// nothing if the path points into the corner, or goes on along a wall.
    pub fn shadow(heading: DVec2, [onward, back]: [DVec2; 2]) -> Option<Self> {
        let [onward_side, back_side] = [onward, back].map(|wall| heading.perp_dot(wall));
        if back_side > 0.0 && onward_side >= 0.0 {
            return Some(Self { right: heading, left: back });
        }
        if onward_side < 0.0 && back_side <= 0.0 {
            return Some(Self { right: onward, left: heading });
        }
        None
    }

    pub fn bearing(&self, direction: DVec2) -> Bearing {
        Bearing {
            direction,
            inside_right: self.right.perp_dot(direction),
            inside_left: direction.perp_dot(self.left),
        }
    }

    /// The part of it that goes through an edge, if that has any width and leaves the edge's polygon.
    pub fn through(&self, from: Bearing, to: Bearing) -> Option<Self> {
        let right = if from.is_inside() {
            from.direction
        } else if from.inside_right <= 0.0 && to.inside_right >= 0.0 {
            self.right
        } else {
            return None;
        };
        let left = if to.is_inside() {
            to.direction
        } else if from.inside_left >= 0.0 && to.inside_left <= 0.0 {
            self.left
        } else {
            return None;
        };
        let leaves = from.direction.perp_dot(to.direction) > 0.0;
        (leaves && right.perp_dot(left) > 0.0).then_some(Self { right, left })
    }

    /// The length of the shortest way from its apex to a goal that touches an edge within it. All
    /// three places are from the apex.
    pub fn distance_by(&self, [from, to]: [DVec2; 2], mut goal: DVec2) -> f64 {
        let along = to - from;
        // A goal on this side of the edge is as far as its mirror image.
        let before = along.perp_dot(goal - from);
        if before > 0.0 {
            goal -= along.perp() * (2.0 * before / along.length_squared());
        }
        let ray = if self.right.perp_dot(goal) < 0.0 {
            self.right
        } else if goal.perp_dot(self.left) < 0.0 {
            self.left
        } else {
            return goal.length();
        };
        let turn = ray * (from.perp_dot(along) / ray.perp_dot(along));
        turn.length() + turn.distance(goal)
    }
}
