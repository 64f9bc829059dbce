//! What a game puts on its entities.

mod body;
mod collider;
mod forces;
mod joint;
mod shape;
mod touching;

pub use body::{Asleep, Body, StaysAwake, Velocity};
pub use collider::Collider;
pub use forces::Forces;
pub use joint::{Joint, JointKind};
pub use shape::{Points, Shape};
pub use touching::{Contacts, Sensor};
