//! Joining tiles into one mesh.

use std::iter::Peekable;
use std::sync::Arc;

use tickwright_core::math::IVec2;

use super::{Edge, Face, MaybeEdge, PlacedTile, Surface};
use crate::mesh::bake::{Border, Portal, Tile, portals_between};
use crate::mesh::settings::Settings;

impl Surface {
    /// All its doors are open.
    pub fn new(tiles: Vec<Arc<Tile>>, settings: Settings) -> Self {
        let mut surface = Self { settings, ..Self::default() };
        let mut borders: Vec<Border> = Vec::new();
        for tile in tiles.iter().filter(|tile| !tile.polygons.is_empty()) {
            let index = surface.tiles.len() as u32;
            let first_polygon = surface.faces.len() as u32;
            for polygon in &tile.polygons {
                if !polygon.doors.is_empty() {
                    surface.doorways.push(surface.faces.len() as u32);
                }
                surface.faces.push(Face { edges: 0..0, tile: index, is_closed: false });
            }
            borders.extend(tile.borders.iter().map(|own| own.renumbered(first_polygon)));
            surface.tile_by_key.insert(tile.key, index);
            surface.tiles.push(PlacedTile { tile: tile.clone(), first_polygon });
        }
        let between_tiles = portals_between(borders, |polygon| surface.baked(polygon), &settings);
        let neighbours = surface.add_edges(between_tiles);
        surface.pair_edges(&neighbours);
        for edge in 0..surface.edges.len() as u32 {
            surface.mark_corner(edge);
        }
        surface
    }

    /// Cuts each polygon's sides at its portals, and gives the polygon beyond each edge.
    fn add_edges(&mut self, between_tiles: Vec<Portal>) -> Vec<Option<u32>> {
        let within_tiles: Vec<_> = (self.tiles.iter())
            .flat_map(|own| {
                own.tile.portals.iter().map(|portal| portal.renumbered(own.first_polygon))
            })
            .collect();
        let mut sources = [within_tiles, between_tiles].map(|own| own.into_iter().peekable());
        let mut neighbours = Vec::new();
        let mut portals = Vec::new();
        for polygon in 0..self.faces.len() as u32 {
            portals.clear();
            for source in &mut sources {
                take_portals(source, polygon, &mut portals);
            }
            let sides = self.baked(polygon).shape.sides();
            let along = |own: &Portal| own.from.manhattan_distance(sides[usize::from(own.side)][0]);
            portals.sort_by_key(|portal| (portal.side, along(portal)));

            let first = self.edges.len() as u32;
            let mut add = |from: IVec2, neighbour: Option<u32>| {
                let [twin, across, corner] = [MaybeEdge::NONE; 3];
                self.edges.push(Edge { from: from.as_dvec2(), polygon, twin, across, corner });
                neighbours.push(neighbour);
            };
            for (side, [start, end]) in (0..).zip(sides) {
                let mut reached = start;
                for portal in portals.iter().filter(|portal| portal.side == side) {
                    // Storeys are too far apart to share a portal. If two ever did, the first has it.
                    if along(portal) < reached.manhattan_distance(start) {
                        continue;
                    }
                    if portal.from != reached {
                        add(reached, None);
                    }
                    add(portal.from, Some(portal.neighbour));
                    reached = portal.to;
                }
                if reached != end {
                    add(reached, None);
                }
            }
            self.faces[polygon as usize].edges = first..self.edges.len() as u32;
        }
        neighbours
    }

    fn pair_edges(&mut self, neighbours: &[Option<u32>]) {
        for (edge, neighbour) in (0..).zip(neighbours) {
            let polygon = self.edge(edge).polygon;
            // Two convex polygons share one edge at most, and the earlier of them pairs it.
            let Some(neighbour) = neighbour.filter(|other| *other > polygon) else { continue };
            let leads_back = |other: &u32| neighbours[*other as usize] == Some(polygon);
            let Some(twin) = self.face(neighbour).edges.clone().find(leads_back) else { continue };
            for [own, other] in [[edge, twin], [twin, edge]] {
                self.edges[own as usize].twin = MaybeEdge(other);
                self.edges[own as usize].across = MaybeEdge(other);
            }
        }
    }
}

fn take_portals(
    source: &mut Peekable<impl Iterator<Item = Portal>>,
    polygon: u32,
    portals: &mut Vec<Portal>,
) {
    while let Some(portal) = source.next_if(|portal| portal.polygon == polygon) {
        portals.push(portal);
    }
}
