//! Showing the ships, their shots and their wrecks. Each kind is one crowd, and so one draw call.

use tickwright::Frame;
use tickwright::prelude::*;
use tickwright::render::egui::Pos2;
use tickwright::scene::{Colour, Material, Member, NodeId, Scene};

use super::{in_space, livery, models};
use crate::gunnery::Shot;
use crate::hangar::Flying;
use crate::ships::{CARRIER, Design, FIGHTER, FRIGATE, Model, Position, Side, Velocity};
use crate::wrecks::Wreck;

const SELECTED: Colour = Colour::rgb(140, 255, 170);
const CHARRED: Colour = Colour::rgb(70, 62, 60);

pub struct Crowds {
    ships: [(Row<Design>, NodeId); 3],
    shots: NodeId,
    wrecks: NodeId,
    rings: NodeId,
}

impl Crowds {
    pub fn new(scene: &mut Scene) -> Result<Self> {
        let mut add = |mesh| scene.add(mesh, Transform::IDENTITY);
        let mut ship = |hulls| add(models::ship(hulls, models::plating())?);
        let ships = [
            (FIGHTER, ship(models::FIGHTER)?),
            (FRIGATE, ship(models::FRIGATE)?),
            (CARRIER, ship(models::CARRIER)?),
        ];
        Ok(Self {
            ships,
            wrecks: ship(models::WRECK)?,
            shots: add(models::ship(models::BOLT, Material::unlit(Colour::WHITE))?)?,
            rings: add(models::ring(0.88)?)?,
        })
    }

    /// The ship whose hull was last drawn at a point of the screen.
    pub fn ship_at(&self, frame: &Frame<'_>, point: Pos2) -> Option<Entity> {
        let ray = frame.scene.screen_ray(Vec2::new(point.x, point.y), frame.size()).ok()?;
        let is_ships = |node| self.ships.iter().any(|(_, own)| *own == node);
        frame.scene.pick_where(ray, is_ships)?.entity
    }

    pub fn fill(
        &self,
        Frame { simulation, scene, .. }: &mut Frame<'_>,
        selected: &[Entity],
        size: f32,
    ) -> Result {
        let (world, designs) = (simulation.world(), simulation.world().table::<Design>()?);
        let (mut places, mut velocities) =
            (simulation.blender::<Position>(), simulation.blender::<Velocity>());
        for (design, node) in self.ships {
            let (crowd, radius) = (emptied(scene, node)?, designs[design].radius);
            for (ship, (&side, model)) in &world.query::<(&Side, &Model), Flying>()? {
                if model.0 == design
                    && let Some((Position(at), velocity)) =
                        places.blended(ship).zip(velocities.blended(ship))
                {
                    // A ship that stands still faces the middle of the field.
                    let heading = velocity.0 - Vec2::X * math::copysign(1.0, at.x);
                    crowd.push(
                        Member::new(placed(at, heading, radius * size), livery(side)).of(ship),
                    );
                }
            }
        }

        let rings = emptied(scene, self.rings)?;
        for &ship in selected {
            if let Some((Position(at), model)) = places.blended(ship).zip(world.get::<Model>(ship))
            {
                rings.push(
                    Member::new(
                        placed(at, Vec2::X, 1.6 * designs[model.0].radius * size),
                        SELECTED,
                    )
                    .of(ship),
                );
            }
        }

        let (crowd, mut shots) = (emptied(scene, self.shots)?, simulation.blender::<Shot>());
        for (entity, now) in &world.query::<&Shot, ()>()? {
            let Shot { position, velocity, side, damage, .. } =
                shots.blended(entity).unwrap_or(*now);
            let [red, green, blue, _] = livery(side).to_array().map(|part| part / 2 + 128);
            let place = placed(position, velocity, (3.5 + f32::from(damage) * 0.7) * size);
            crowd.push(Member::new(place, Colour::rgb(red, green, blue)).of(entity));
        }

        let (crowd, mut wrecks) = (emptied(scene, self.wrecks)?, simulation.blender::<Wreck>());
        for (entity, now) in &world.query::<&Wreck, ()>()? {
            let Wreck { position, velocity, radius, life } = wrecks.blended(entity).unwrap_or(*now);
            let mut place = placed(position, velocity, radius * size * math::min(life, 1.0));
            place.rotation *= Quat::from_rotation_x(6.0 * life / radius);
            crowd.push(Member::new(place, CHARRED).of(entity));
        }
        Ok(())
    }
}

fn emptied(scene: &mut Scene, node: NodeId) -> Result<&mut Vec<Member>> {
    let crowd = scene.crowd(node)?;
    crowd.clear();
    Ok(crowd)
}

/// Halfway between +X and the heading is the rotation from one to the other, with no angle needed.
fn placed(at: Vec2, heading: Vec2, size: f32) -> Transform {
    let half = (heading + Vec2::X * heading.length()).normalize_or(Vec2::Y);
    Transform {
        translation: in_space(at),
        rotation: Quat::from_xyzw(0.0, -half.y, 0.0, half.x),
        scale: Vec3::splat(size),
    }
}
