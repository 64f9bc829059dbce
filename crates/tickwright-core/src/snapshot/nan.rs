//! Finding NaNs, for check mode.

use super::diff::Diff;
use super::difference::Difference;
use crate::error::Result;
use crate::image::FrozenWorld;
use crate::state::find_nan;

impl FrozenWorld {
    /// The first NaN in the pages that it does not share with an earlier world.
    pub fn first_nan(&self, earlier: Option<&Self>) -> Result<Option<Difference>> {
        for column in &self.encode(earlier).columns {
            let (schema, messages) = (&column.kind.schema, &self.head.catalog.messages);
            let cells = column
                .pages
                .iter()
                .filter(|page| may_have_nan(&page.bytes))
                .flat_map(|page| column.cells_of(page));
            for (number, bytes) in cells.filter(|(_, bytes)| may_have_nan(bytes)) {
                if find_nan(&schema.read_stored(bytes, messages)?, &mut Vec::new()).is_some() {
                    let diff = Diff::of_images(
                        earlier.unwrap_or(self).checked_image()?,
                        self.checked_image()?,
                    );
                    return Ok(diff.first_nan(column, number));
                }
            }
        }
        Ok(None)
    }
}

/// A canonical NaN ends in `0x7fc00000` or `0x7ff80000`.
fn may_have_nan(bytes: &[u8]) -> bool {
    let is_nan = |word: &[u8; 4]| u32::from_le_bytes(*word) | 0x0038_0000 == 0x7ff8_0000;
    bytes.array_windows().fold(false, |any, word| any | is_nan(word))
}
