//! Ships, characters and structures, put together from primitives.

use std::collections::BTreeMap;
use std::f32::consts::{FRAC_PI_2, TAU};
use tickwright::prelude::*;
use tickwright::scene::{Colour, Content, Cuboid, Cylinder, NodeId, Scene, Sphere};
use tickwright::space::{Situation, Structure};

use super::stage::{self, Stage};

const WHITE: Colour = Colour::rgb(235, 235, 230);
const ORANGE: Colour = Colour::rgb(232, 106, 38);
const DARK: Colour = Colour::rgb(58, 62, 70);
const GOLD: Colour = Colour::rgb(225, 170, 60);

#[derive(Default)]
pub struct Models(BTreeMap<Entity, Model>);

struct Model {
    kind: Kind,
    root: NodeId,
    /// What moves: a ship's flame, or a character's legs.
    parts: Vec<NodeId>,
}

#[derive(Clone, PartialEq)]
enum Kind {
    Ship,
    Character,
    Structure(Structure),
}

impl Models {
    pub fn update(&mut self, scene: &mut Scene, stage: &Stage<'_>, world: &World) -> Result {
        let (mut before, structures) =
            (std::mem::take(&mut self.0), BTreeMap::from_iter(stage.chart.structures(None)));
        let system = |entity| stage.chart.body_of(entity).map(|body| body.system());
        for entity in stage
            .chart
            .entities()
            .filter(|own| system(*own) == stage.frame.body().map(|body| body.system()))
        {
            let kind = match (stage.chart.situation(entity), structures.get(&entity)) {
                (_, Some(structure)) => Kind::Structure((*structure).clone()),
                (Some(Situation::OnFoot), _) => Kind::Character,
                _ => Kind::Ship,
            };
            let known = before
                .get(&entity)
                .is_some_and(|own| own.kind == kind)
                .then(|| before.remove(&entity))
                .flatten();
            let model =
                self.0.entry(entity).or_insert(known.map_or_else(|| Model::new(scene, kind), Ok)?);
            model.pose(scene, stage, entity, world.tick().number())?;
        }
        before.into_values().try_for_each(|model| scene.dispose(model.root))
    }
}

impl Model {
    fn new(scene: &mut Scene, kind: Kind) -> Result<Self> {
        let root = scene.add((), Transform::IDENTITY)?;
        let mut bench = Bench { scene, parent: root };
        let parts = match &kind {
            Kind::Ship => bench.ship()?,
            Kind::Character => bench.character()?,
            Kind::Structure(structure) => bench.structure(structure).map(|()| Vec::new())?,
        };
        Ok(Self { kind, root, parts })
    }

    fn pose(&self, scene: &mut Scene, stage: &Stage<'_>, entity: Entity, tick: u64) -> Result {
        let motion = stage.motion_of(entity)?;
        scene.set_transform(self.root, stage::transform(&motion))?;
        match (&self.kind, &self.parts[..]) {
            (Kind::Ship, &[flame]) => {
                let throttle = stage.chart.drive(entity).map_or(0.0, |drive| drive.throttle as f32);
                let length = throttle.sqrt() * (1.0 + 0.04 * (tick * 7 % 5) as f32);
                scene.set_visible(flame, throttle > 0.0)?;
                scene.set_transform(
                    flame,
                    Transform {
                        scale: Vec3::new(1.0, length + 0.01, 1.0),
                        ..Transform::at(DVec3::Y)
                    },
                )
            }
            (Kind::Character, legs) => {
                let swing =
                    math::min(motion.velocity.length() / 4.0, 0.7) * math::sin(stage.seconds * 8.0);
                legs.iter().zip([-1.0, 1.0]).try_for_each(|(leg, side)| {
                    let rotation = Quat::from_rotation_x((swing * side) as f32);
                    scene.set_transform(
                        *leg,
                        Transform { rotation, ..Transform::at(DVec3::new(0.13 * side, 0.85, 0.0)) },
                    )
                })
            }
            _ => Ok(()),
        }
    }
}

/// Adds parts under one node.
struct Bench<'a> {
    scene: &'a mut Scene,
    parent: NodeId,
}

impl Bench<'_> {
    fn add(
        &mut self,
        shape: impl Into<Content>,
        place: Transform,
        colour: Colour,
    ) -> Result<NodeId> {
        let node = self.scene.add(shape, place)?;
        self.scene.node_mut(node)?.colour = colour;
        self.scene.set_parent(node, self.parent).map(|()| node)
    }

    fn within(&mut self, place: Transform) -> Result<Bench<'_>> {
        Ok(Bench { parent: self.add((), place, WHITE)?, scene: self.scene })
    }

    /// From one height to another, each with a diameter.
    fn drum(
        &mut self,
        [bottom, top]: [f32; 2],
        [bottom_diameter, top_diameter]: [f32; 2],
        colour: Colour,
    ) -> Result<NodeId> {
        let shape = Cylinder { height: top - bottom, bottom_diameter, top_diameter, segments: 40 };
        self.add(shape, Transform::at(DVec3::Y * f64::from(bottom + top) / 2.0), colour)
    }

    fn block(&mut self, middle: [f32; 3], size: [f32; 3], colour: Colour) -> Result<NodeId> {
        self.add(
            Cuboid::default(),
            Transform { scale: size.into(), ..Transform::at(Vec3::from(middle).into()) },
            colour,
        )
    }

    fn ball(&mut self, middle: [f32; 3], size: [f32; 3], colour: Colour) -> Result<NodeId> {
        self.add(
            Sphere::default(),
            Transform { scale: size.into(), ..Transform::at(Vec3::from(middle).into()) },
            colour,
        )
    }

    /// It is built upright, and then laid to face forwards.
    fn ship(&mut self) -> Result<Vec<NodeId>> {
        let mut hull = self.within(Transform {
            rotation: Quat::from_rotation_x(-FRAC_PI_2),
            ..Transform::IDENTITY
        })?;
        hull.drum([0.9, 2.4], [2.4, 1.2], DARK)?;
        hull.drum([2.4, 11.5], [3.6, 3.6], WHITE)?;
        hull.drum([11.5, 12.5], [3.6, 3.6], ORANGE)?;
        hull.drum([12.5, 15.5], [3.6, 2.4], WHITE)?;
        hull.drum([15.5, 18.0], [2.4, 0.2], ORANGE)?;
        hull.ball([0.0, 13.8, 1.3], [1.1, 1.1, 0.7], DARK)?;
        for quarter in [0.125, 0.375, 0.625, 0.875] {
            let mut side = hull.within(Transform {
                rotation: Quat::from_rotation_y(TAU * quarter),
                ..Transform::IDENTITY
            })?;
            side.block([4.0, -0.2, 0.0], [1.1, 0.7, 1.1], DARK)?;
            let mut leg = side.within(Transform {
                rotation: Quat::from_rotation_z(0.45),
                ..Transform::at(DVec3::X * 4.0)
            })?;
            leg.block([0.0, 2.8, 0.0], [0.5, 5.6, 0.25], ORANGE)?;
        }
        let mut flame = hull.within(Transform::IDENTITY)?;
        for (length, width, colour) in [
            (9.0, 1.5, Colour::rgb(255, 240, 200)),
            (20.0, 2.2, Colour::rgb(255, 150, 60).with_alpha(110)),
        ] {
            let node = flame.drum([-length, 0.0], [0.05, width], colour)?;
            flame.scene.node_mut(node)?.make_unlit();
        }
        Ok(vec![flame.parent])
    }

    fn character(&mut self) -> Result<Vec<NodeId>> {
        self.ball([0.0, 1.18, 0.0], [0.56, 0.86, 0.42], WHITE)?;
        self.ball([0.0, 1.66, 0.0], [0.38; 3], WHITE)?;
        self.ball([0.0, 1.67, -0.08], [0.3, 0.24, 0.28], GOLD)?;
        self.block([0.0, 1.25, 0.27], [0.42, 0.56, 0.2], ORANGE)?;
        let side = |side: f32| {
            self.ball([0.33 * side, 1.14, 0.0], [0.17, 0.72, 0.19], WHITE)?;
            let mut leg = self.within(Transform::IDENTITY)?;
            leg.drum([-0.76, 0.1], [0.18, 0.25], WHITE)?;
            leg.block([0.0, -0.79, -0.04], [0.19, 0.12, 0.3], DARK).map(|_| leg.parent)
        };
        [-1.0, 1.0].into_iter().map(side).collect()
    }

    /// Its disk is drawn as it is touched, on a footing that goes into the ground.
    fn structure(&mut self, structure: &Structure) -> Result {
        let width = 2.0 * structure.radius as f32;
        let depth = math::max(structure.height as f32, 0.0) + 0.3 * width;
        self.drum([-depth, 0.0], [width; 2], Colour::rgb(150, 150, 146))?;
        if structure.ramp > 0.0 {
            let fall = (structure.ramp * Structure::RAMP_SLOPE) as f32;
            let foot = width + 2.0 * structure.ramp as f32;
            // A little low, so that its top does not flicker with the disk's.
            self.drum([-fall, -0.02], [foot, width], Colour::rgb(126, 124, 118))?;
        }
        if structure.asset == "hut" {
            self.ball([0.0, 0.0, -0.5], [6.4, 6.0, 6.4], WHITE)?;
            self.block([0.0, 1.1, 2.4], [1.8, 2.2, 1.8], ORANGE)?;
            self.block([0.0, 1.0, 3.3], [1.1, 1.8, 0.1], DARK)?;
            return self.block([1.0, 4.0, -1.0], [0.06, 3.0, 0.06], DARK).map(drop);
        }
        self.drum([0.0, 0.01], [0.5 * width; 2], GOLD)?;
        self.drum([0.0, 0.02], [0.46 * width; 2], DARK).map(drop)
    }
}
