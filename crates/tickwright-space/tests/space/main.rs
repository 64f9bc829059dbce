//! Space, through its public API.

mod bookkeeping;
mod conics;
mod flight;
mod galaxy;
mod ground;
mod on_foot;
mod places;
mod rig;
mod warp;
