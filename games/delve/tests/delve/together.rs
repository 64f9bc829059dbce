//! Over a simulated network.
