//! Writing what a step did into the world.

use std::collections::{BTreeMap, BTreeSet};

use tickwright_core::math::Transform;
use tickwright_core::{Entity, Event, Field, Origin, Result, State, World};

use super::dim::survey::BodySpec;
use super::dim::*;

/// How two colliders met, as one of them saw it.
#[derive(Clone, Copy, Default)]
pub struct Impact {
    pub point: Point,
    pub normal: Vector,
    pub speed: f32,
}

/// All that a collider now touches.
pub struct Touches {
    pub collider: Entity,
    /// In spawn order.
    pub others: Vec<Entity>,
    pub tiles: TileTouch,
}

/// Whether a collider touches the tiles, all of which count as one thing.
#[derive(Clone, Copy)]
pub enum TileTouch {
    Unchanged,
    Apart,
    #[allow(dead_code, reason = "3D has no tiles to report")]
    At(Impact),
}

struct Motion {
    entity: Entity,
    transform: Transform,
    velocity: Velocity,
    character: Option<Character>,
    /// Whether it is kinematic and no character, so that its own move comes on top of its parent's.
    is_carried: bool,
}

/// All that a step has to tell. The solver writes nothing else, so a step that fails can be dropped.
#[derive(Default)]
pub struct Outcome {
    motions: Vec<Motion>,
    /// Those whose forces are used up.
    pub pushed: Vec<Entity>,
    /// The bodies that were asleep, or that a predicted tick did not simulate, and that now move.
    pub woken: BTreeSet<Entity>,
    /// The bodies that have come to rest, each with its place in the world.
    pub fallen_asleep: Vec<(Entity, Transform)>,
    /// The colliders whose contacts may have changed, in spawn order.
    pub touches: Vec<Touches>,
    impacts: BTreeMap<(Entity, Entity), Impact>,
    errors: Vec<(Option<Entity>, String)>,
}

impl Outcome {
    /// Has the entity's components made as the spec says.
    pub fn write(&mut self, entity: Entity, spec: &BodySpec) {
        let BodySpec { transform, velocity, character, .. } = *spec;
        let is_carried = spec.is_driven();
        self.motions.push(Motion { entity, transform, velocity, character, is_carried });
    }

    /// Notes how two colliders met, as the first saw it, unless that is known already.
    pub fn impact(&mut self, first: Entity, second: Entity, impact: Impact) {
        self.impacts.entry((first, second)).or_insert(impact);
        self.impacts.entry((second, first)).or_insert(Impact { normal: -impact.normal, ..impact });
    }

    /// How two colliders met in this tick, as the first saw it.
    pub fn impact_of(&self, first: Entity, second: Entity) -> Option<Impact> {
        self.impacts.get(&(first, second)).copied()
    }

    pub fn error(&mut self, entity: impl Into<Option<Entity>>, remedy: &str, problem: &str) {
        self.errors.push((entity.into(), format!("{remedy}: {problem}")));
    }

    /// Gives the bodies that have moved within a parent, each with the place in the world that its
    /// `Transform` now stands for.
    pub fn apply(&self, world: &mut World) -> Result<Vec<(Entity, Transform)>> {
        let children = self.apply_motions(world)?;
        self.apply_sleep(world, &children)?;
        for entity in &self.pushed {
            world.insert(*entity, Forces::default())?;
        }
        for (entity, message) in &self.errors {
            report_error(world, *entity, message)?;
        }
        for Touches { collider, others, tiles } in &self.touches {
            report_triggers(world, *collider, others)?;
            self.report_contacts(world, *collider, others)?;
            Tiles::report(world, *collider, *tiles)?;
        }
        Ok(children)
    }

    /// The bodies that have woken or fallen asleep.
    pub fn changed_activity(&self) -> impl Iterator<Item = Entity> {
        self.woken.iter().copied().chain(self.fallen_asleep.iter().map(|(body, _)| *body))
    }

    /// `children` are those that have been put within their parents, in spawn order.
    fn apply_sleep(&self, world: &mut World, children: &[(Entity, Transform)]) -> Result {
        for body in &self.woken {
            world.remove::<Asleep>(*body)?;
            world.simulate(*body);
        }
        for (body, rest) in &self.fallen_asleep {
            let place = placement::to_world(world, *body, *world.require(*body)?);
            let was_put = children.binary_search_by_key(body, |(child, _)| *child).is_ok();
            // One that its parent has just carried off is not at rest after all.
            if was_put || place.same(rest) {
                world.insert(*body, Asleep)?;
            }
        }
        Ok(())
    }

    fn apply_motions(&self, world: &mut World) -> Result<Vec<(Entity, Transform)>> {
        let mut places = Vec::new();
        let mut within_parent = |world: &World, motion: &Motion| {
            let now = *world.require::<Transform>(motion.entity)?;
            let local = placement::from_world(world, motion.entity, &motion.transform, now);
            places.push((motion.entity, placement::to_world(world, motion.entity, local)));
            Result::Ok(local)
        };
        let has_parent = |motion: &&Motion| world.parent(motion.entity).is_some();
        let (children, roots): (Vec<_>, Vec<_>) = self.motions.iter().partition(has_parent);
        let (carried, mut free): (Vec<_>, Vec<_>) =
            children.into_iter().partition(|own| own.is_carried);

        // What is carried is put within where its parent was, and so goes on with it.
        let locals = carried.iter().map(|motion| within_parent(world, motion));
        let locals = locals.collect::<Result<Vec<_>>>()?;
        for (motion, local) in carried.iter().zip(locals) {
            motion.apply(world, local)?;
        }
        for motion in roots {
            motion.apply(world, motion.transform)?;
        }
        // The rest are put within where their parents have ended up.
        free.sort_by_cached_key(|own| world.lineage(own.entity).count());
        for motion in free {
            let local = within_parent(world, motion)?;
            motion.apply(world, local)?;
        }
        places.sort_by_key(|(child, _)| *child);
        Ok(places)
    }

    fn report_contacts(&self, world: &mut World, collider: Entity, now: &[Entity]) -> Result {
        let is_sensor = world.get::<Sensor>(collider).is_some();
        let now = if is_sensor { &[] } else { now };
        let before = match world.get::<Contacts>(collider) {
            Some(contacts) if contacts.touching != now => contacts.touching.clone(),
            _ => return Ok(()),
        };
        for other in missing(&before, now) {
            emit(world, collider, Some(other), ContactEnded { collider, other })?;
        }
        for other in missing(now, &before) {
            let Impact { point, normal, speed } =
                self.impact_of(collider, other).unwrap_or_default();
            let is_echo = other < collider && world.get::<Contacts>(other).is_some();
            let began = ContactBegan { collider, other, point, normal, speed, is_echo };
            emit(world, collider, Some(other), began)?;
        }
        if let Some(contacts) = world.get_mut::<Contacts>(collider) {
            now.clone_into(&mut contacts.touching);
        }
        Ok(())
    }
}

impl Motion {
    fn apply(&self, world: &mut World, local: Transform) -> Result {
        if let Some(transform) = world.get_mut(self.entity) {
            *transform = local;
        }
        match world.get_mut(self.entity) {
            Some(velocity) => *velocity = self.velocity,
            None => world.insert(self.entity, self.velocity)?,
        }
        match self.character {
            Some(character) => character.store(world, self.entity),
            None => Ok(()),
        }
    }
}

fn report_error(world: &mut World, entity: Option<Entity>, message: &str) -> Result {
    let message = match entity {
        Some(entity) => format!("{}: {message}", world.id(entity)),
        None => message.to_owned(),
    };
    tracing::error!("tick {}, {message}", world.tick().number());
    let mut event = Event::new(PhysicsError { entity, message });
    event.target = entity;
    world.emit::<PhysicsError>(event)
}

fn report_triggers(world: &mut World, sensor: Entity, now: &[Entity]) -> Result {
    let before = match world.get::<Sensor>(sensor) {
        Some(Sensor { inside, .. }) if inside != now => inside.clone(),
        _ => return Ok(()),
    };
    for other in missing(&before, now) {
        emit(world, sensor, Some(other), TriggerEnded { sensor, other })?;
    }
    for other in missing(now, &before) {
        emit(world, sensor, Some(other), TriggerBegan { sensor, other })?;
    }
    if let Some(sensor) = world.get_mut::<Sensor>(sensor) {
        now.clone_into(&mut sensor.inside);
    }
    Ok(())
}

/// Those of one sorted list that another lacks.
fn missing(these: &[Entity], from: &[Entity]) -> impl Iterator<Item = Entity> {
    these.iter().copied().filter(|entity| from.binary_search(entity).is_err())
}

/// The origin is that of the pair, so that a re-run with one more contact elsewhere does not make
/// every later sound of the tick a new one.
pub fn emit<E: State>(
    world: &mut World,
    reporter: Entity,
    other: Option<Entity>,
    data: E,
) -> Result {
    let identity = |entity| world.origin(entity).unwrap_or_else(|| Origin::key(&entity));
    let key = (world.tick().number(), identity(reporter), identity(other.unwrap_or(reporter)));
    let mut event = Event::new(data).to(reporter).with_origin(Origin::key(&key));
    event.sender = other;
    world.emit::<E>(event)
}
