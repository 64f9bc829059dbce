//! On one machine.
