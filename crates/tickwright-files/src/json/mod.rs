//! State as one line of JSON, with nothing lost, for a tool's output. For a whole save there is
//! [`Save::to_json`](crate::Save::to_json).
//!
//! What JSON's numbers cannot be trusted with is written as text: whole numbers beyond 2⁵³, `"inf"`,
//! `"-inf"` and `"NaN"`. An entity is its number.

mod read;
mod write;

pub use read::Json;
use tickwright_core::document::Sink;
use tickwright_core::{Result, Value};
pub(crate) use write::{Writer, to_text};

/// A value as JSON.
///
/// ```
/// # use tickwright_core::Value;
/// # use tickwright_files::json;
/// let score = Value::map([("goals", 3.into()), ("range", f64::INFINITY.into())]);
/// assert_eq!(json::to_string(&score), r#"{"goals":3,"range":"inf"}"#);
/// ```
pub fn to_string(value: &Value) -> String {
    build(|json| json.value(value)).expect("memory takes whatever is written to it")
}

/// The JSON of what `write` gives to a sink, for data that is too large to be a [`Value`] first.
/// `write` has to give one whole value, closing each list and map that it opens.
///
/// ```
/// # use tickwright_core::*;
/// # use tickwright_files::json;
/// # let mut sim = Simulation::new("meadow", TickRate::hz(60), Rules::new())?;
/// let line = json::build(|json| {
///     json.open_map()?;
///     json.entry("winner", &"red".into())?;
///     json.key("state")?;
///     sim.snapshot().write_document(json)?;
///     json.close()
/// })?;
/// assert!(line.starts_with(r#"{"winner":"red","state":{"#));
/// # Ok::<(), Error>(())
/// ```
pub fn build(write: impl FnOnce(&mut dyn Sink) -> Result) -> Result<String> {
    to_text(|out| write(&mut Writer::new(out, 0)))
}
