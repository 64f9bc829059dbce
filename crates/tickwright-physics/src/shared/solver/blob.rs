//! The solver as bytes: a seal, then what it knows of the world, then Rapier's state.

use tickwright_core::{Entity, Error, ErrorKind, Field, Opaque, Result, State, World};
use twox_hash::XxHash3_64;

use super::dim::Vector;
use super::dim::index::{Entries, Entry};
use super::dim::survey::{BodySpec, ColliderSpec, JointSpec};
use super::engine::Engine;
use super::{Known, Memory, Solver, precision, rapier, specifics};
use crate::complaints::Complaints;
use crate::roster::{Handle, Roster, Saved};

/// Seeds the seal. Raise it when the bytes come to mean something else.
const LAYOUT: u64 = 3;
/// It has no [`Additions`]. Its engine holds the whole world, and only that knows which bodies sleep.
const SECOND_LAYOUT: u64 = 2;
/// It is like the second, but its bodies and colliders have Rapier's own limits and no hooks.
const FIRST_LAYOUT: u64 = 1;

/// What every layout has of our own.
#[derive(State, Clone)]
struct Basics {
    gravity: Vector,
    bodies: Vec<Saved<BodySpec>>,
    colliders: Vec<Saved<ColliderSpec>>,
    joints: Vec<Saved<JointSpec>>,
    ground: Option<Handle>,
    brief_touches: Vec<(Entity, Entity)>,
}

#[derive(State, Clone, Default)]
struct Additions {
    seen: Option<Vec<(Entity, Entry)>>,
    complaints: Complaints,
    most_held: u64,
    has_runaways: bool,
}

/// Rapier reads damaged bytes without complaint, and later panics or never returns. So it is given
/// only what we wrote, whatever has been done to the blob's own checksum.
fn seal(layout: u64, contents: &[u8]) -> [u8; 8] {
    XxHash3_64::oneshot_with_seed(layout, contents).to_le_bytes()
}

impl Opaque for Solver {
    const NAME: &'static str = precision::NAME;
    const VERSION: &'static str = rapier::VERSION;

    fn rebuild(world: &World) -> Self {
        let empty = Self::default();
        if world.is_partial() { empty.cut_down(world).unwrap_or(empty) } else { empty }
    }

    fn for_prediction(&self, world: &World) -> Option<Self> {
        self.cut_down(world)
    }

    fn save(&self) -> Vec<u8> {
        let contents = postcard::to_stdvec(&(self.own_parts().to_bytes(), &self.engine))
            .expect("every shape that a collider can have is serialisable");
        [&seal(LAYOUT, &contents)[..], &contents].concat()
    }

    fn load(bytes: &[u8]) -> Result<Self> {
        let unreadable = || Error::new(ErrorKind::Data, "it is damaged, or of another layout");
        let (found, contents) = bytes.split_first_chunk().ok_or_else(unreadable)?;
        let is_sealed = |layout: &u64| *found == seal(*layout, contents);
        let layouts = [LAYOUT, SECOND_LAYOUT, FIRST_LAYOUT];
        let layout = layouts.into_iter().find(is_sealed).ok_or_else(unreadable)?;
        let (own, mut engine): (&[u8], Engine) =
            postcard::from_bytes(contents).map_err(|error| Error::new(ErrorKind::Data, error))?;
        for (handle, collider) in engine.colliders.iter() {
            engine.scenery.place(handle, collider, &engine.bodies);
        }
        if layout == FIRST_LAYOUT {
            specifics::migrate(&mut engine);
        }
        if layout <= SECOND_LAYOUT {
            return Ok(Self::from_parts(engine, Basics::from_bytes(own)?, Additions::default()));
        }
        let (basics, additions) = Field::from_bytes(own)?;
        Ok(Self::from_parts(engine, basics, additions))
    }
}

impl Solver {
    fn own_parts(&self) -> (Basics, Additions) {
        let Self { known, memory, seen, .. } = self;
        let basics = Basics {
            gravity: memory.gravity,
            bodies: known.bodies.save(),
            colliders: known.colliders.save(),
            joints: known.joints.save(),
            ground: known.ground,
            brief_touches: memory.brief_touches.clone(),
        };
        let additions = Additions {
            seen: seen.as_ref().map(Entries::save),
            complaints: memory.complaints.clone(),
            most_held: known.most_held,
            has_runaways: known.has_runaways,
        };
        (basics, additions)
    }

    fn from_parts(engine: Engine, basics: Basics, additions: Additions) -> Self {
        let Basics { gravity, bodies, colliders, joints, ground, brief_touches } = basics;
        let Additions { seen, complaints, most_held, has_runaways } = additions;
        let known = Known {
            bodies: Roster::load(bodies),
            colliders: Roster::load(colliders),
            joints: Roster::load(joints),
            ground,
            most_held,
            has_runaways,
            tiles_digest: None,
        };
        let memory = Memory { gravity, brief_touches, complaints };
        Self { engine, known, memory, seen: seen.map(Entries::load) }
    }
}
