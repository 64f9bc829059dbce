//! Duel, a fighting game for two. This half knows nothing of Bevy, and the program draws it.

pub mod matches;
pub mod rules;
pub mod udp;
