//! Links, with their ends on the mesh.

use std::collections::BTreeMap;
use std::ops::Range;

use tickwright_core::Entity;

use super::{Location, Surface};
use crate::mesh::Link;

/// One way along a link.
#[derive(Clone, Copy)]
pub struct Jump {
    pub link: Entity,
    pub from: Location,
    pub to: Location,
    /// In cells. It is at least the distance, or the search's estimates could be too high.
    pub cost: f64,
    pub is_two_way: bool,
    /// Whether it is the way back along a two-way link.
    pub is_return: bool,
}

#[derive(Default)]
pub struct Jumps {
    /// In the order of the polygons that they start in.
    pub all: Vec<Jump>,
}

impl Jumps {
    pub fn new(links: &BTreeMap<Entity, Link>, surface: &Surface) -> Self {
        let mut all = Vec::new();
        for jump in links.iter().filter_map(|(entity, link)| Jump::new(*entity, link, surface)) {
            all.push(jump);
            if jump.is_two_way {
                all.push(Jump { from: jump.to, to: jump.from, is_return: true, ..jump });
            }
        }
        all.sort_by_key(|jump| jump.from.polygon);
        Self { all }
    }

    /// The indices of those that start in a polygon.
    pub fn starting_in(&self, polygon: u32) -> Range<usize> {
        let first = self.all.partition_point(|jump| jump.from.polygon < polygon);
        let count =
            self.all[first..].iter().take_while(|jump| jump.from.polygon == polygon).count();
        first..first + count
    }
}

impl Jump {
    fn new(entity: Entity, link: &Link, surface: &Surface) -> Option<Self> {
        if !(0.0..f32::INFINITY).contains(&link.extra_cost) {
            return None;
        }
        // An end under a door stays there while the door is closed.
        let end = |place| surface.locate(surface.settings.in_cells(place), |_| true);
        let from = end(link.from)?;
        let to = end(link.to)?;
        let extra_cost = f64::from(link.extra_cost) / surface.settings.cell_size;
        let cost = from.point.distance(to.point) + extra_cost;
        Some(Self { link: entity, from, to, cost, is_two_way: link.is_two_way, is_return: false })
    }

    /// Whether neither end is under a closed door.
    pub fn is_open(&self, surface: &Surface) -> bool {
        !surface.face(self.from.polygon).is_closed && !surface.face(self.to.polygon).is_closed
    }
}
