//! Reading from the components what the solver should hold.

use tickwright_core::math::{Transform, Vec3};
use tickwright_core::{ChildOf, Entity, Not, Pair, Query, Result, State, World};

use crate::placement::{self, Placement};
use crate::roster::{Handle, Roster};
use crate::*;

#[derive(State, Clone, Copy)]
pub struct BodySpec {
    pub body: Body,
    pub character: Option<Character>,
    /// In the world.
    pub transform: Transform,
    pub velocity: Velocity,
}

/// What a collider or the end of a joint is fastened to. It names a handle and not an entity, so
/// that when a body is made anew, all that hangs on it differs and is made anew too.
#[derive(State, Clone, Copy, PartialEq)]
pub enum Mount {
    World,
    Body(Handle),
    /// A body that was refused or despawned, or is out of a client's view.
    Absent,
    NotABody,
}

#[derive(State, Clone, Copy, PartialEq)]
pub enum Role {
    Silent,
    Reporting,
    Sensor,
}

#[derive(State, Clone)]
pub struct ColliderSpec {
    pub collider: Collider,
    pub role: Role,
    pub mount: Mount,
    /// Of the shape, on its mount.
    pub place: Transform,
}

#[derive(State, Clone, Copy)]
pub struct JointSpec {
    pub joint: Joint,
    pub own: Mount,
    pub other: Mount,
}

type Parent = Option<Pair<&'static ChildOf>>;
type Moving<T> = (&'static T, (&'static Transform, Parent), Option<&'static Velocity>);
type Colliding = (
    (&'static Collider, &'static Transform),
    (Option<&'static Sensor>, Option<&'static Contacts>),
    Parent,
);

/// A world's physical components. Every list is in spawn order.
pub struct Survey<'w> {
    world: &'w World,
    pub gravity: Vec3,
    bodies: Query<'w, Moving<Body>, Not<Character>>,
    characters: Query<'w, Moving<Character>>,
    colliders: Query<'w, Colliding>,
    joints: Query<'w, &'static Joint>,
    forces: Query<'w, &'static Forces>,
    staying_awake: Query<'w, (), StaysAwake>,
}

impl<'w> Survey<'w> {
    pub fn of(world: &'w World) -> Result<Self> {
        Ok(Self {
            world,
            gravity: world.resource::<Gravity>()?.0,
            bodies: world.query()?,
            characters: world.query()?,
            colliders: world.query()?,
            joints: world.query()?,
            forces: world.query()?,
            staying_awake: world.query()?,
        })
    }

    pub fn tick_seconds(&self) -> f64 {
        self.world.tick().rate().tick_seconds()
    }

    pub fn bodies(&self) -> impl Iterator<Item = (Entity, BodySpec)> {
        let spec = |body, character, transform, velocity: Option<&Velocity>| BodySpec {
            body,
            character,
            transform,
            velocity: velocity.copied().unwrap_or_default(),
        };
        let bodies = self.bodies.iter().map(move |(entity, (body, (local, parent), velocity))| {
            let transform = self.in_world(entity, local, parent.is_some());
            (entity, spec(*body, None, transform, velocity))
        });
        let characters =
            self.characters.iter().map(move |(entity, (own, (local, parent), velocity))| {
                let transform = self.in_world(entity, local, parent.is_some());
                (entity, spec(Body::kinematic(), Some(*own), transform, velocity))
            });
        merge(bodies, characters)
    }

    /// `bodies` has to be up to date.
    pub fn colliders(
        &self,
        bodies: &Roster<BodySpec>,
    ) -> impl Iterator<Item = (Entity, ColliderSpec)> {
        self.colliders.iter().map(|(entity, ((collider, transform), listeners, parent))| {
            let role = match listeners {
                (Some(_), _) => Role::Sensor,
                (None, Some(_)) => Role::Reporting,
                (None, None) => Role::Silent,
            };
            // Nearly all are on a body of their own or stand alone, and need no walk up a hierarchy.
            let (mount, local) = match bodies.handle(entity) {
                Some(own) => {
                    let transform = self.in_world(entity, transform, parent.is_some());
                    (Mount::Body(own), Placement::of_body(entity, &transform).local)
                }
                None if parent.is_none() && !self.is_body(entity) => (Mount::World, *transform),
                None => {
                    let Placement { body, local } = Placement::of(self.world, entity);
                    (body.map_or(Mount::World, |body| self.mount(body, bodies)), local)
                }
            };
            let place = placement::of_shape(collider, &local);
            (entity, ColliderSpec { collider: collider.clone(), role, mount, place })
        })
    }

    /// `bodies` has to be up to date.
    pub fn joints(&self, bodies: &Roster<BodySpec>) -> impl Iterator<Item = (Entity, JointSpec)> {
        self.joints.iter().map(|(entity, joint)| {
            let own = self.mount(Placement::of(self.world, entity).body.unwrap_or(entity), bodies);
            let other = joint.other.map_or(Mount::World, |other| self.mount(other, bodies));
            (entity, JointSpec { joint: *joint, own, other })
        })
    }

    pub fn pushes(&self) -> impl Iterator<Item = (Entity, &Forces)> {
        self.forces.iter().filter(|(_, forces)| !forces.is_nothing())
    }

    /// The bodies that can move and have declined to sleep.
    pub fn staying_awake(&self, bodies: &Roster<BodySpec>) -> impl Iterator<Item = Handle> {
        self.staying_awake.iter().filter_map(|(entity, ())| {
            let (spec, handle) = bodies.get(Placement::of(self.world, entity).body?)?;
            (spec.body.kind != BodyKind::Fixed).then_some(handle)
        })
    }

    /// The entity's own body, or that of its nearest ancestor that has one.
    pub fn body_of(&self, entity: Entity, bodies: &Roster<BodySpec>) -> Option<Handle> {
        bodies.handle(entity).or_else(|| bodies.handle(Placement::of(self.world, entity).body?))
    }

    fn in_world(&self, entity: Entity, local: &Transform, has_parent: bool) -> Transform {
        if has_parent { placement::to_world(self.world, entity, *local) } else { *local }
    }

    fn is_body(&self, entity: Entity) -> bool {
        self.bodies.contains(entity) || self.characters.contains(entity)
    }

    fn mount(&self, entity: Entity, bodies: &Roster<BodySpec>) -> Mount {
        match bodies.handle(entity) {
            Some(handle) => Mount::Body(handle),
            None if self.is_body(entity) || !self.world.contains(entity) => Mount::Absent,
            None => Mount::NotABody,
        }
    }
}

/// Makes one list in spawn order of two.
fn merge<T>(
    first: impl Iterator<Item = (Entity, T)>,
    second: impl Iterator<Item = (Entity, T)>,
) -> impl Iterator<Item = (Entity, T)> {
    let mut first = first.peekable();
    let mut second = second.peekable();
    std::iter::from_fn(move || match (first.peek(), second.peek()) {
        (Some((one, _)), Some((another, _))) if another < one => second.next(),
        (Some(_), _) => first.next(),
        (None, _) => second.next(),
    })
}
