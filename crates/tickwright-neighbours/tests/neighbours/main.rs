//! The spatial index, by itself and as derived data.

mod costs;
mod following;
mod searches;
