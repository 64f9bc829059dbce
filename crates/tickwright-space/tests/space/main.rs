//! Space, through its public API.

mod bookkeeping;
mod bundles;
mod conics;
mod flight;
mod galaxy;
mod ground;
mod levels;
mod loading_events;
mod on_foot;
mod places;
mod ramps;
mod rig;
mod teleporting;
mod vessels;
mod warp;
