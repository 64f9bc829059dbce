//! What the index knows of one entity.

use tickwright_core::math::Transform;
use tickwright_core::{Entity, Field, State};
use twox_hash::XxHash3_64;

use super::dim::placement::{self, Placement};
use super::dim::survey::{BodySpec, Role, Survey};
use super::dim::{BodyKind, Collider, Joint, Tiles};
use super::{Bounds, SUPPORT_GAP};

/// Gives the box around a collider whose shape is at a place in the world, unless it is not valid.
/// The solver of each precision has its own.
pub type Measure = fn(&Collider, Role, &Transform) -> Option<Bounds>;

/// How the body that an entity is part of takes part in a tick.
#[derive(State, Clone, Copy, PartialEq)]
pub enum Activity {
    /// It has no body, or a fixed one.
    Fixed,
    Asleep,
    Awake,
    /// Its body is not valid.
    Refused,
}

/// What moves the body that an entity is part of, when that is awake.
#[derive(State, Clone, Copy, PartialEq)]
pub enum Mover {
    Nothing,
    Game,
    Character,
    Solver,
}

impl Mover {
    pub fn of(spec: &BodySpec) -> Self {
        match spec.body.kind {
            BodyKind::Dynamic => Self::Solver,
            BodyKind::Kinematic if spec.character.is_some() => Self::Character,
            BodyKind::Kinematic => Self::Game,
            BodyKind::Fixed => Self::Nothing,
        }
    }
}

/// An entity with a body, a collider or a joint. It changes whenever one of those does, except that the
/// motion of what is awake is left out.
#[derive(State, Clone)]
pub struct Entry {
    pub activity: Activity,
    pub mover: Mover,
    /// Its own, or that of its nearest ancestor that has one.
    pub body: Option<Entity>,
    /// Its collider's.
    pub role: Option<Role>,
    pub has_joint: bool,
    /// The other end of its joint.
    pub joined: Option<Entity>,
    /// Around its collider, if that is dormant.
    pub bounds: Option<Bounds>,
    /// In the world, if it is a dormant body.
    pub pose: Option<Transform>,
    /// Whether its body, or its dormant collider, is not valid.
    pub is_faulty: bool,
    /// A digest of what its collider lists, if that reports. A list that the game has replaced is a change.
    listed: Option<u64>,
    /// Of all the rest that the solver reads of it.
    digest: u64,
}

impl Entry {
    pub fn read(survey: &Survey<'_>, entity: Entity, measure: Measure) -> Option<Self> {
        if !survey.is_physical(entity) {
            return None;
        }
        let placement = Placement::of(survey.world, entity);
        let body = placement.body.and_then(|body| survey.body(body));
        let own_body = body.filter(|_| placement.body == Some(entity));
        let collider = survey.collider(entity);
        let joint = survey.world.get::<Joint>(entity);
        let activity = activity_of(survey, placement.body.zip(body));
        let mut entry = Self {
            activity,
            mover: body.as_ref().map_or(Mover::Nothing, Mover::of),
            body: placement.body,
            role: collider.map(|(_, role)| role),
            has_joint: joint.is_some(),
            joined: joint.and_then(|joint| joint.other),
            bounds: None,
            pose: None,
            is_faulty: activity == Activity::Refused,
            listed: None,
            digest: 0,
        };
        entry.read_list(survey, entity);

        let mut bytes = Vec::with_capacity(512);
        placement.local.encode(&mut bytes);
        own_body.map(|spec| spec.body).encode(&mut bytes);
        joint.copied().encode(&mut bytes);
        if let Some((collider, _)) = collider {
            collider.summarise(&mut bytes);
        }
        if entry.is_dormant() {
            let in_world = placement.in_world(survey.world);
            in_world.encode(&mut bytes);
            own_body.encode(&mut bytes);
            entry.pose = own_body.map(|spec| spec.transform);
            if let Some((collider, role)) = collider {
                entry.bounds = measure(collider, role, &placement::of_shape(collider, &in_world));
                entry.is_faulty = entry.bounds.is_none();
            }
            if let Some(bounds) = entry.bounds.filter(|_| activity == Activity::Asleep) {
                Tiles::summarise(survey.world, &bounds.loosened(SUPPORT_GAP), &mut bytes);
            }
        }
        entry.digest = XxHash3_64::oneshot(&bytes);
        Some(entry)
    }

    /// Takes in what its collider lists now, and nothing else. Given whose entry this is.
    pub fn read_list(&mut self, survey: &Survey<'_>, entity: Entity) {
        let mix = |digest, other: &Entity| {
            XxHash3_64::oneshot_with_seed(digest, &other.number().to_le_bytes())
        };
        let list = survey.listed(entity).filter(|_| self.reports());
        self.listed = list.map(|list| list.iter().fold(0, mix));
    }

    pub fn is_awake(&self) -> bool {
        self.activity == Activity::Awake
    }

    /// Whether it is fixed or asleep.
    pub fn is_dormant(&self) -> bool {
        matches!(self.activity, Activity::Fixed | Activity::Asleep)
    }

    /// Given whose entry this is.
    pub fn is_sleeping_body(&self, entity: Entity) -> bool {
        self.activity == Activity::Asleep && self.body == Some(entity)
    }

    /// Whether its collider keeps a list of what it touches.
    pub fn reports(&self) -> bool {
        self.role.is_some_and(Role::reports)
    }

    pub fn is_solid(&self) -> bool {
        matches!(self.role, Some(Role::Silent | Role::Reporting))
    }
}

fn activity_of(survey: &Survey<'_>, body: Option<(Entity, BodySpec)>) -> Activity {
    let Some((entity, spec)) = body else { return Activity::Fixed };
    if spec.check().is_err() {
        Activity::Refused
    } else if spec.body.kind == BodyKind::Fixed {
        Activity::Fixed
    } else if survey.is_asleep(entity) {
        Activity::Asleep
    } else {
        Activity::Awake
    }
}
