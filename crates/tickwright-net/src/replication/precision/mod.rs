//! Precision: sending a float only when the client's idea of it has strayed too far.
//!
//! A record's floats that have a stated precision are taken out of it, which leaves a [`Template`]. In
//! place of each, a client has a [`Curve`], from which both ends work out the same value for any tick.
//! That is dead reckoning. The server compares that value with the truth for each update, and moves the
//! curve only if they differ by more than the precision. So what moves smoothly costs next to nothing.
//!
//! A curve can also be the float's exact bits. It is so for what has come to rest, for what the client
//! predicts, and for what cannot be rounded well enough, such as a NaN or a huge number.
//!
//! Curves are each client's own, since one that was shared would show a newcomer where an entity had been
//! while it was hidden. What the truth is, and how it is moving, is worked out once for all.
//!
//! | File | Job | Runs on |
//! |---|---|---|
//! | `template.rs` | A record with holes for its rounded floats, and filling those | both ends |
//! | `curve.rs` | One float's value at any tick | both ends |
//! | `reading.rs` | The truth: a record as the world has it, with each float's recent motion | the server, once |
//! | `retired.rs` | Using the memory of old templates again | the server |
//! | `fitting.rs` | Keeping a client's curves within the precision of the truth | the server, for each client |

mod curve;
mod fitting;
mod reading;
mod retired;
mod template;

pub use self::curve::{Curve, MOST_POINTS, Point, Quantiser};
pub use self::fitting::{Fit, Fitting};
pub use self::reading::{Reading, ReadingBuffers, SendTime};
pub use self::template::{Counterparts, Template};
