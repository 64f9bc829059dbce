//! A snapshot as bytes. `docs/formats.md` defines them.

use std::sync::Arc;

use super::column::Column;
use super::validate::MAX_COLUMNS;
use super::{Head, Image, Snapshot};
use crate::error::error;
use crate::state::{Decoder, Packed, Schema, Walk};
use crate::store::EncodedPage;
use crate::{Command, Field, Result, Seat};

/// What is pending besides edits.
pub(super) type Arrivals = (Vec<Command>, Vec<(Seat, Packed)>);

/// Bytes.
impl Snapshot {
    /// The version of the form of a snapshot, as bytes and as a [`Value`](crate::Value).
    pub const VERSION: u32 = 1;

    /// Its bytes, which start with their version. Equal states give equal bytes on every machine.
    ///
    /// They have no checksum and are not compressed: a save adds both.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let image = self.boundary()?;
        self.check_pending()?;
        let pages = image.columns.iter().map(|column| column.pages.len()).sum::<usize>();
        let mut bytes = Vec::with_capacity(image.size() + 300 * (pages + image.columns.len()));
        let (out, Head { name, tick, counter, catalog }) = (&mut bytes, &image.head);
        (Self::VERSION, name.to_string(), *tick, *counter).encode(out);
        catalog.encode(out);
        (image.columns.len() as u64).encode(out);
        for Column { kind, pages } in &image.columns {
            kind.encode(out);
            (pages.len() as u64).encode(out);
            pages.iter().for_each(|page| page.encode(out));
        }
        self.pending.encode(out);
        (self.blobs(), self.releases_ids).encode(out);
        Ok(bytes)
    }

    /// Reads bytes from anywhere, and checks that they are of a world that there could be: with no
    /// pair that dangles, no cycle in a hierarchy, and no entity beyond the counter.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (image, (pending, blobs, releases_ids)) = Decoder::whole(bytes, |input| {
            check_version(Field::decode(input)?)?;
            let (name, tick, counter, catalog) = <(String, _, _, _)>::decode(input)?;
            let head = Head { name: name.into(), tick, counter, catalog: Arc::new(catalog) };
            let count = input.length(false)?;
            if count > MAX_COLUMNS {
                return Err(error!(Limit, "there are over {MAX_COLUMNS} columns"));
            }
            let columns = (0..count).map(|_| decode_column(input)).collect::<Result<_>>()?;
            Ok((Image { head, columns }, Field::decode(input)?))
        })?;
        Self::checked(image, pending, blobs, releases_ids)
    }

    pub(super) fn arrivals(&self) -> Vec<u8> {
        [self.pending.commands.to_bytes(), self.pending.inputs.to_bytes()].concat()
    }

    pub(super) fn check_pending(&self) -> Result {
        let (arrivals, messages) = (self.arrivals(), &self.head().catalog.messages);
        Walk::new(messages, arrivals.len()).check(&Schema::of::<Arrivals>(), 1, &arrivals)?;
        if self.pending.has_edits() { self.edited().map(drop) } else { Ok(()) }
    }
}

fn decode_column(input: &mut Decoder<'_>) -> Result<Column> {
    let kind = Arc::new(Field::decode(input)?);
    let pages = (0..input.length(false)?).map(|_| EncodedPage::decode(input));
    Ok(Column { kind, pages: pages.collect::<Result<_>>()? })
}

pub(super) fn check_version(version: u32) -> Result {
    match version {
        Snapshot::VERSION => Ok(()),
        _ => Err(error!(
            Version,
            "the state is in format version {version}, and this build reads version {}",
            Snapshot::VERSION
        )),
    }
}
