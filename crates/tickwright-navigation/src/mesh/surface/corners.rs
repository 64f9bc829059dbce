//! The polygons around a vertex, and the vertices at which a shortest path can turn.

use std::iter::successors;

use tickwright_core::math::DVec2;

use super::{Edge, MaybeEdge, Surface};

impl Surface {
    /// The edges that start where this one does, anticlockwise from it, as far as a wall.
    pub fn fan_from(&self, first: u32) -> impl Iterator<Item = u32> {
        self.fan_through(first, |edge| edge.across)
    }

    /// All the edges that start where this one does, and are not parted from it by a wall.
    pub fn fan(&self, edge: u32) -> impl Iterator<Item = u32> {
        self.fan_from(self.fan_start(edge, |edge| edge.across))
    }

    /// The same, were all doors open.
    pub fn whole_fan(&self, edge: u32) -> impl Iterator<Item = u32> {
        self.fan_through(self.fan_start(edge, |edge| edge.twin), |edge| edge.twin)
    }

    fn fan_through(&self, first: u32, beyond: fn(&Edge) -> MaybeEdge) -> impl Iterator<Item = u32> {
        successors(Some(first), move |edge| {
            beyond(self.edge(self.previous(*edge))).get().filter(|next| *next != first)
        })
    }

    fn fan_start(&self, edge: u32, beyond: fn(&Edge) -> MaybeEdge) -> u32 {
        let clockwise = successors(Some(edge), |own| {
            let twin = beyond(self.edge(*own)).get()?;
            Some(self.next(twin)).filter(|next| *next != edge)
        });
        clockwise.last().unwrap_or(edge)
    }

    /// The directions of the two walls that leave the start of this one: itself, and the one before.
    /// The ground is anticlockwise from the first to the second.
    pub fn walls_at(&self, wall: u32) -> [DVec2; 2] {
        let last = self.fan_from(wall).last().unwrap_or(wall);
        let vertex = self.edge(wall).from;
        [self.end(wall) - vertex, self.edge(self.previous(last)).from - vertex]
    }

    /// If this is a wall, and the ground spans over half a turn at its start, makes that a corner.
    pub(super) fn mark_corner(&mut self, edge: u32) {
        let own = self.edge(edge);
        if own.across.get().is_some() || self.face(own.polygon).is_closed {
            return;
        }
        let [onward, back] = self.walls_at(edge);
        if onward.perp_dot(back) >= 0.0 {
            return;
        }
        let mut next = Some(edge);
        while let Some(own) = next {
            self.edges[own as usize].corner = MaybeEdge(edge);
            next = self.edge(self.previous(own)).across.get();
        }
    }
}
