//! Where things are: positions, addresses, reference frames, and motion in those.

mod address;
mod frame;
mod motion;
mod position;
mod reframe;

pub use address::Address;
pub(crate) use address::Star;
pub(crate) use frame::{Anchor, Kind};
pub use frame::{ReferenceFrame, Site};
pub use motion::Motion;
pub(crate) use motion::{Kinematics, turned};
pub use position::{ASTRONOMICAL_UNIT, LIGHT_YEAR, Position};
pub(crate) use reframe::Sphere;
