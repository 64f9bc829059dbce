//! Boxes within boxes around a geometry's triangles, so that a ray is tried against only a few.

use std::fmt;

use tickwright_core::math::{self, Vec3};

use crate::{Bounds, Geometry};

const LEAF_TRIANGLES: usize = 8;

pub struct BoxTree {
    /// Each before those inside it, so that a search needs no stack.
    branches: Vec<Branch>,
    /// Those of each leaf together.
    triangles: Vec<[u32; 3]>,
}

struct Branch {
    bounds: Bounds,
    /// The place of the first branch that is not inside this one.
    after: u32,
    first_triangle: u32,
    /// None, unless it is a leaf.
    triangle_count: u32,
}

/// A walk through a tree.
pub struct Search<'a> {
    tree: &'a BoxTree,
    next: usize,
}

impl BoxTree {
    pub fn new(geometry: &Geometry) -> Self {
        let mut tree = Self { branches: Vec::new(), triangles: geometry.triangles().to_vec() };
        tree.grow(0, tree.triangles.len(), &geometry.positions);
        tree
    }

    /// Halving by count keeps the depth of this recursion to the logarithm.
    fn grow(&mut self, first: usize, count: usize, positions: &[Vec3]) {
        let triangles = &mut self.triangles[first..][..count];
        let corner = |index: &u32| positions[*index as usize];
        let bounds = Bounds::around(triangles.as_flattened().iter().map(corner));
        let place = self.branches.len();
        let first_triangle = first as u32;
        self.branches.push(Branch { bounds, after: 0, first_triangle, triangle_count: 0 });
        if count <= LEAF_TRIANGLES {
            self.branches[place].triangle_count = count as u32;
        } else {
            let axis = (bounds.max - bounds.min).max_position();
            let along = |triangle: &[u32; 3]| triangle.iter().map(corner).sum::<Vec3>()[axis];
            let half = count / 2;
            #[expect(clippy::disallowed_methods, reason = "ties change only the speed of picking")]
            triangles.select_nth_unstable_by(half, |a, b| math::total_cmp(along(a), along(b)));
            self.grow(first, half, positions);
            self.grow(first + half, count - half, positions);
        }
        self.branches[place].after = self.branches.len() as u32;
    }

    pub fn search(&self) -> Search<'_> {
        Search { tree: self, next: 0 }
    }
}

impl<'a> Search<'a> {
    /// The triangles of the next leaf whose box passes a test, as do all the boxes around it.
    pub fn next_leaf(&mut self, passes: impl Fn(Bounds) -> bool) -> Option<&'a [[u32; 3]]> {
        loop {
            let branch = self.tree.branches.get(self.next)?;
            if !passes(branch.bounds) {
                self.next = branch.after as usize;
                continue;
            }
            self.next += 1;
            if branch.triangle_count > 0 {
                let triangles = &self.tree.triangles[branch.first_triangle as usize..];
                return Some(&triangles[..branch.triangle_count as usize]);
            }
        }
    }
}

impl fmt::Debug for BoxTree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "BoxTree({} boxes)", self.branches.len())
    }
}
