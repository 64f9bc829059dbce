//! A snapshot as bytes. `docs/formats.md` defines them.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Held, Snapshot};
use crate::error::{Result, error};
use crate::image::{Catalog, Column, ColumnType, FrozenWorld, Head, Image, MAX_COLUMNS};
use crate::journal::Arrivals;
use crate::state::{Decoder, Field, Schema, Walk};
use crate::store::{EncodedPage, Frozen};

/// Bytes.
impl Snapshot {
    /// The version of the form of a snapshot, as bytes and as a [`Value`](crate::Value).
    pub const VERSION: u32 = 2;

    /// Its bytes, which start with their version. Equal states give equal bytes on every machine.
    ///
    /// They have no checksum and are not compressed: a save adds both.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let image = self.boundary()?;
        self.check_pending()?;
        let pages = image.columns.iter().map(|column| column.pages.len()).sum::<usize>();
        let mut bytes = Vec::with_capacity(image.size() + 300 * (pages + image.columns.len()));
        encode_head(&image.head, image.columns.len(), &mut bytes);
        for Column { kind, pages } in &image.columns {
            encode_column(kind, pages.len(), &mut bytes);
            pages.iter().for_each(|page| page.encode(&mut bytes));
        }
        self.encode_tail(&mut bytes);
        Ok(bytes)
    }

    /// The bytes of [`to_bytes`](Self::to_bytes) in pieces, so that a server can spread the work of
    /// sending a large world over many ticks. For a snapshot that was taken from a simulation, each
    /// piece is at most a page, and is encoded when it is asked for.
    ///
    /// Nothing is validated here. Where `to_bytes` would fail, [`from_bytes`](Self::from_bytes)
    /// refuses the joined pieces.
    pub fn into_pieces(self) -> Box<dyn Iterator<Item = Vec<u8>> + Send> {
        fn piece(encode: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
            let mut bytes = Vec::new();
            encode(&mut bytes);
            bytes
        }
        let Held::Frozen(FrozenWorld { head, columns }) = self.world.clone() else {
            return Box::new(self.to_bytes().into_iter());
        };
        let first = piece(|out| encode_head(&head, columns.len(), out));
        let columns = columns.into_iter().flat_map(|(kind, frozen)| {
            let pages = frozen.map(Frozen::into_pages);
            let count = pages.as_ref().map_or(0, ExactSizeIterator::len);
            let pages = pages.into_iter().flatten().map(|page| piece(|out| page.encode(out)));
            [piece(|out| encode_column(&kind, count, out))].into_iter().chain(pages)
        });
        let last = std::iter::once_with(move || piece(|out| self.encode_tail(out)));
        Box::new([first].into_iter().chain(columns).chain(last))
    }

    fn encode_tail(&self, out: &mut Vec<u8>) {
        self.pending.encode(out);
        (self.blobs(), self.releases_ids).encode(out);
    }

    /// Reads bytes from anywhere, and checks that they are of a world that there could be: with no
    /// pair that dangles, no cycle in a hierarchy, and no entity beyond the counter.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (image, (pending, blobs, releases_ids)) = Decoder::whole(bytes, |input| {
            let version = u32::decode(input)?;
            check_version(version)?;
            let (name, tick, counter) = <(String, _, _)>::decode(input)?;
            let catalog = decode_catalog(version, input)?;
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

fn encode_head(Head { name, tick, counter, catalog }: &Head, columns: usize, out: &mut Vec<u8>) {
    (Snapshot::VERSION, name.to_string(), *tick, *counter).encode(out);
    catalog.encode(out);
    (columns as u64).encode(out);
}

fn encode_column(kind: &ColumnType, pages: usize, out: &mut Vec<u8>) {
    kind.encode(out);
    (pages as u64).encode(out);
}

fn decode_catalog(version: u32, input: &mut Decoder<'_>) -> Result<Catalog> {
    if version > 1 {
        return Catalog::decode(input);
    }
    let (game, version, messages, tables) = Field::decode(input)?;
    Ok(Catalog {
        game,
        version,
        messages,
        tables,
        classes: BTreeMap::new(),
        has_id_allocator: false,
    })
}

fn decode_column(input: &mut Decoder<'_>) -> Result<Column> {
    let kind = Arc::new(Field::decode(input)?);
    let pages = (0..input.length(false)?).map(|_| EncodedPage::decode(input));
    Ok(Column { kind, pages: pages.collect::<Result<_>>()? })
}

pub(super) fn check_version(version: u32) -> Result {
    match version {
        1..=Snapshot::VERSION => Ok(()),
        _ => Err(error!(
            Version,
            "the state is in format version {version}, and this build reads versions 1 to {}",
            Snapshot::VERSION
        )),
    }
}
