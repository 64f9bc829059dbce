//! A body's ground, as tiles that are the finer the nearer they are.
//!
//! A cube is blown up into a ball, and each face is quartered again and again. Each tile has a skirt that
//! hangs from its edges, which hides the cracks where it meets a coarser one.

use std::collections::BTreeMap;
use std::f64::consts::FRAC_PI_4;
use std::sync::Arc;

use tickwright::prelude::*;
use tickwright::scene::{Material, Mesh, NodeId, Scene, Triangles};
use tickwright::space::{Body, Motion};

use super::{palette, stage};

/// The squares along a tile's side, and the least that one of those measures, in metres.
const SQUARES: u32 = 24;
const FINEST: f64 = 0.6;
/// A tile is quartered when the eye is within so many of its widths.
const NEARNESS: f64 = 2.0;
/// A ball is round once its faces have been quartered so often.
const FIRST_LEVEL: u8 = 1;
/// So many tiles are kept that are not in use.
const SPARE: usize = 300;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    level: u8,
    face: u8,
    place: [u32; 2],
}

struct Tile {
    node: NodeId,
    /// Its vertices are measured from here, so that they are exact in `f32`.
    middle: DVec3,
    /// The last update that it was of use to.
    used: u64,
}

pub struct Terrain {
    body: Arc<Body>,
    material: Arc<Material>,
    tiles: BTreeMap<Key, Tile>,
    shown: Vec<Key>,
    updates: u64,
}

impl Key {
    fn quarters(self) -> [Self; 4] {
        let quarter = |[x, y]: [u32; 2]| [2 * self.place[0] + x, 2 * self.place[1] + y];
        [[0, 0], [1, 0], [0, 1], [1, 1]].map(|own| Self {
            level: self.level + 1,
            place: quarter(own),
            ..self
        })
    }

    /// The direction at a share of the way across it, each way.
    fn direction(self, within: [f64; 2]) -> DVec3 {
        let axes = [0, 1, 2].map(|axis| DVec3::AXES[(usize::from(self.face) + axis) % 3]);
        let (sign, count) = (if self.face < 3 { 1.0 } else { -1.0 }, f64::from(1u32 << self.level));
        // The tangent evens the tiles out.
        let [x, y] = [0, 1].map(|axis| {
            math::tan(
                FRAC_PI_4 * (2.0 * (f64::from(self.place[axis]) + within[axis]) / count - 1.0),
            )
        });
        ((axes[0] + axes[1] * x) * sign + axes[2] * y).normalize()
    }

    fn width(self, body: &Body) -> f64 {
        2.0 * FRAC_PI_4 * body.radius() / f64::from(1u32 << self.level)
    }
}

impl Terrain {
    pub fn new(body: Arc<Body>) -> Self {
        let mut material = Material::default();
        (material.metallic, material.roughness) = (0.0, 1.0);
        Self {
            body,
            material: Arc::new(material),
            tiles: BTreeMap::new(),
            shown: Vec::new(),
            updates: 0,
        }
    }

    pub fn is_of(&self, body: &Arc<Body>) -> bool {
        Arc::ptr_eq(&self.body, body) || self.body == *body
    }

    /// Shows the tiles that suit an eye, making no more than the budget allows. Coarser ones stand in for
    /// the rest.
    pub fn update(
        &mut self,
        scene: &mut Scene,
        pose: Motion,
        eye: DVec3,
        mut budget: usize,
    ) -> Result {
        let (eye, before) =
            (pose.rotation.conjugate() * (eye - pose.position), std::mem::take(&mut self.shown));
        self.updates += 1;
        let mut open: Vec<_> = (0..6).map(|face| Key { level: 0, face, place: [0; 2] }).collect();
        open.iter().try_for_each(|key| self.use_tile(scene, *key))?;
        while !open.is_empty() {
            for key in std::mem::take(&mut open) {
                let missing =
                    key.quarters().iter().filter(|own| !self.tiles.contains_key(own)).count();
                if missing > budget || !self.is_too_coarse(key, eye) {
                    self.shown.push(key);
                    continue;
                }
                budget -= missing;
                key.quarters().into_iter().try_for_each(|own| self.use_tile(scene, own))?;
                open.extend(key.quarters());
            }
        }
        before.iter().try_for_each(|key| scene.set_visible(self.tiles[key].node, false))?;
        for Tile { node, middle, .. } in self.shown.iter().map(|key| &self.tiles[key]) {
            let place = Motion { position: pose.position + pose.rotation * *middle, ..pose };
            scene.set_visible(*node, true)?;
            scene.set_transform(*node, stage::transform(&place))?;
        }
        self.tidy(scene)
    }

    pub fn dispose(self, scene: &mut Scene) -> Result {
        self.tiles.into_values().try_for_each(|tile| scene.dispose(tile.node))
    }

    fn is_too_coarse(&self, key: Key, eye: DVec3) -> bool {
        let (width, middle) = (key.width(&self.body), self.tiles[&key].middle);
        // One that is well over the horizon cannot be seen at all.
        let (radius, relief) = (self.body.radius(), self.body.facts().relief);
        let to_horizon = |height: f64| {
            math::max(height * height - (radius - relief) * (radius - relief), 0.0).sqrt()
        };
        let is_in_sight =
            eye.distance(middle) - width < to_horizon(eye.length()) + to_horizon(radius + relief);
        // A whole body is worth more tiles than its share of the view, since its edge shows.
        let nearness = if key.level < 4 { 3.0 * NEARNESS } else { NEARNESS };
        let is_near =
            eye.distance(middle) < nearness * width && width > 2.0 * FINEST * f64::from(SQUARES);
        key.level < FIRST_LEVEL || (is_in_sight && is_near)
    }

    fn use_tile(&mut self, scene: &mut Scene, key: Key) -> Result {
        if let Some(tile) = self.tiles.get_mut(&key) {
            tile.used = self.updates;
            return Ok(());
        }
        let middle = self.ground(key.direction([0.5; 2]));
        let node = scene.add(Arc::new(self.mesh(key, middle)?), Transform::IDENTITY)?;
        self.tiles.insert(key, Tile { node, middle, used: self.updates });
        scene.set_visible(node, false)
    }

    fn tidy(&mut self, scene: &mut Scene) -> Result {
        let mut spare: Vec<_> = self
            .tiles
            .iter()
            .filter(|(_, tile)| tile.used < self.updates)
            .map(|(key, tile)| (tile.used, *key))
            .collect();
        spare.sort();
        let oldest = spare.iter().rev().skip(SPARE).filter_map(|(_, key)| self.tiles.remove(key));
        oldest.into_iter().try_for_each(|tile| scene.dispose(tile.node))
    }

    /// This is the very function that ships land on.
    fn ground(&self, direction: DVec3) -> DVec3 {
        direction * (self.body.radius() + self.body.terrain_height(direction))
    }

    /// Its grid has one more ring around it, which gives its edges their normals and is then folded down
    /// as its skirt.
    fn mesh(&self, key: Key, middle: DVec3) -> Result<Mesh> {
        const SIDE: u32 = SQUARES + 3;
        let grid = || (0..SIDE).flat_map(|y| (0..SIDE).map(move |x| [x, y]));
        let share = |own: u32| (f64::from(own) - 1.0) / f64::from(SQUARES);
        let points: Vec<_> =
            grid().map(|place| self.ground(key.direction(place.map(share)))).collect();
        let (at, hem) = (
            |x: u32, y: u32| points[(y * SIDE + x) as usize],
            2.0 * key.width(&self.body) / f64::from(SQUARES),
        );

        let (mut positions, mut normals, mut colours) = (Vec::new(), Vec::new(), Vec::new());
        for place in grid() {
            let [x, y] = place.map(|own| own.clamp(1, SIDE - 2));
            let (point, normal) = (
                at(x, y),
                (at(x + 1, y) - at(x - 1, y)).cross(at(x, y + 1) - at(x, y - 1)).normalize(),
            );
            let drop =
                if [x, y] == place { 0.0 } else { math::min(hem, self.body.radius() / 50.0) };
            positions.push((point - point.normalize() * drop - middle).as_vec3());
            normals.push(normal.as_vec3());
            colours.push(palette::ground(&self.body, point, normal).extend(1.0));
        }
        let corners = grid()
            .filter(|place| place.iter().all(|own| own + 1 < SIDE))
            .map(|[x, y]| y * SIDE + x);
        let indices = corners
            .flat_map(|own| [[own, own + 1, own + SIDE + 1], [own, own + SIDE + 1, own + SIDE]])
            .collect();
        Mesh::smooth(Triangles { positions, indices }, normals, colours, self.material.clone())
    }
}
