//! The faults that have been reported and are still there.
//!
//! The solver meets a faulty collider each time that its body wakes, and is to report it once.

use tickwright_core::{Entity, State};

/// What of an entity's is at fault.
#[derive(State, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    Body,
    Mass,
    Collider,
    Joint,
    JointExtras,
    Tiles,
}

impl Fault {
    /// What physics does about it.
    pub fn remedy(self) -> &'static str {
        match self {
            Self::Body => "its body is left out",
            Self::Mass => "it may not answer to forces",
            Self::Collider => "its collider is left out",
            Self::Joint => "its joint is left out",
            Self::JointExtras => "part of its joint is left out",
            Self::Tiles => "tiles are left out",
        }
    }
}

#[derive(State, Clone)]
struct Complaint {
    entity: Entity,
    fault: Fault,
    problem: String,
}

/// In order of entity, and then of fault.
#[derive(State, Clone, Default)]
pub struct Complaints(Vec<Complaint>);

impl Complaints {
    /// Notes a problem, and says whether it is news.
    pub fn raise(&mut self, entity: Entity, fault: Fault, problem: &str) -> bool {
        match self.find(entity, fault) {
            Ok(at) if self.0[at].problem == problem => return false,
            Ok(at) => self.0[at].problem = problem.into(),
            Err(at) => self.0.insert(at, Complaint { entity, fault, problem: problem.into() }),
        }
        true
    }

    pub fn withdraw(&mut self, entity: Entity, fault: Fault) {
        if let Ok(at) = self.find(entity, fault) {
            self.0.remove(at);
        }
    }

    pub fn are_about(&self, entity: Entity) -> bool {
        self.0.binary_search_by_key(&entity, |complaint| complaint.entity).is_ok()
    }

    fn find(&self, entity: Entity, fault: Fault) -> Result<usize, usize> {
        self.0.binary_search_by_key(&(entity, fault), |own| (own.entity, own.fault))
    }
}
