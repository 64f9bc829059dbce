//! What a game puts on its entities.

mod body;
mod character;
mod collider;
mod forces;
mod geometry;
mod joint;
mod touching;

pub use body::{Asleep, Body, StaysAwake, Velocity};
pub use character::Character;
pub use collider::{Collider, Shape};
pub use forces::Forces;
pub use geometry::Vertices;
pub use joint::{Joint, JointKind};
pub use touching::{Contacts, Sensor};
