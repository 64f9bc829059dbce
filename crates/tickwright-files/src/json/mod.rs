//! A [`Value`] as JSON, with nothing lost. A save is too large to be one, so text is written and
//! read a part at a time.

mod read;
mod write;

pub use read::Json;
use tickwright_core::__files::Sink;
use tickwright_core::{Result, Snapshot, Value};
pub use write::{Writer, to_text};

/// A value as one line of JSON.
///
/// What JSON's numbers cannot be trusted with is written as text: whole numbers beyond 2⁵³, `"inf"`,
/// `"-inf"` and `"NaN"`. An entity is its number.
pub fn to_json(value: &Value) -> String {
    to_text(|out| Writer::new(out, 0).value(value)).expect("memory takes whatever is written to it")
}

/// The same for an object of these entries and one more, `state`, which holds a whole snapshot.
pub fn to_json_with_state(entries: &[(String, Value)], state: &Snapshot) -> Result<String> {
    to_text(|out| {
        let mut json = Writer::new(out, 0);
        json.open_map()?;
        entries.iter().try_for_each(|(key, value)| json.entry(key, value))?;
        json.key("state")?;
        state.__write_document(&mut json)?;
        json.close()
    })
}
