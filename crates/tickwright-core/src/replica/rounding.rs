//! Which of a record's floats have a stated precision. Rounding them is up to the network.

use super::{Layout, Parts};
use crate::error::error;
use crate::state::{FloatFinder, Precisions};
use crate::{Result, Rules};

/// A record has no more rounded floats than this. Any that follow are exact.
const MOST_ROUNDED_FLOATS: usize = 1 << 16;

/// A float in a record that need only be near the server's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RoundedFloat {
    /// From the start of the record.
    pub offset: u32,
    /// The place of its part, and how many rounded floats come before it there. These stay the same
    /// when other parts come, go or grow.
    pub place: u16,
    /// See `place`.
    pub ordinal: u16,
    /// The position of its precision in [`Layout::precisions`].
    pub subject: u16,
    /// Otherwise it is an `f32`.
    pub is_f64: bool,
    /// It and the next three are a quaternion.
    pub begins_rotation: bool,
}

/// Every precision that holds for some rules: those `stated`, and those of their types' attributes. It
/// is an error if one makes no sense.
pub fn precisions_of(rules: &Rules, stated: &Precisions) -> Result<Precisions> {
    let mut precisions = Precisions::new();
    for (kind, _) in &rules.0.description().columns {
        kind.schema.list_precisions(stated, &mut precisions)?;
    }
    if let Some(subject) = stated.keys().find(|subject| !precisions.contains_key(*subject)) {
        return Err(error!(
            Rules,
            "`{subject}` has a precision, but is in none of the rules' components, relations, \
             resources, grids or vectors. Register it, say with `.component::<…>()`. Events are \
             always sent exactly"
        ));
    }
    Ok(precisions)
}

/// Precision.
impl Layout {
    /// The same, with what [`precisions_of`] has given.
    #[must_use]
    pub fn with_precisions(mut self, precisions: &Precisions) -> Self {
        for place in &mut self.places {
            place.float_finder = FloatFinder::new(&place.kind.schema, precisions);
        }
        self.precisions = precisions.values().copied().collect();
        self
    }

    /// Each precision, in order of its subject's name.
    pub fn precisions(&self) -> &[f64] {
        &self.precisions
    }

    /// Whether any of a record's parts is of a type that can have a float with a precision.
    #[inline]
    pub fn may_round(&self, record: &[u8]) -> bool {
        let mut places =
            Parts::of(record).filter_map(|part| self.places.get(usize::from(part.place)));
        !self.precisions.is_empty() && places.any(|place| place.float_finder.is_some())
    }

    /// Replaces `floats` by those of a record that have a precision, in order. The bytes may be
    /// anything, and those of the floats themselves make no difference.
    pub fn find_rounded(&self, record: &[u8], floats: &mut Vec<RoundedFloat>) {
        floats.clear();
        for part in Parts::of(record) {
            let Some(place) = self.places.get(usize::from(part.place)) else { continue };
            let Some(finder) = &place.float_finder else { continue };
            let mut values = part.bytes.clone();
            let mut count = 1;
            if !place.kind.role.is_by_entity() {
                // A page begins with its count of values.
                let Some(word) = record[part.bytes].first_chunk() else { continue };
                count = u32::from_le_bytes(*word);
                values.start += word.len();
            }
            let first = floats.len();
            finder.find(&record[values.clone()], count.into(), &mut |found| {
                if floats.len() < MOST_ROUNDED_FLOATS {
                    floats.push(RoundedFloat {
                        offset: (values.start + found.offset) as u32,
                        place: part.place,
                        ordinal: (floats.len() - first) as u16,
                        subject: found.subject,
                        is_f64: found.is_f64,
                        begins_rotation: found.begins_rotation
                            && floats.len() + 4 <= MOST_ROUNDED_FLOATS,
                    });
                }
            });
        }
    }
}
