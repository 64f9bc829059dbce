//! Entropy coding: an update's records in as few bits as can be.
//!
//! A record goes as its difference from its base, or if it has none, from the last of its kind in the
//! same update. Each difference is a series of small numbers, which an adaptive range coder packs. What
//! the coder has learned is part of the baseline, so even a small update gains by those before it.
//!
//! | File | Job |
//! |---|---|
//! | `entries.rs` | Which records an update speaks of, and what has become of each |
//! | `templates.rs` | A record's exact bytes: which parts it has, and which of those have changed |
//! | `parts.rs` | One that has, word by word |
//! | `curves.rs` | Its rounded floats |
//! | `lists.rs` | A tick's events, which are no part of an update |
//! | `models.rs` | What has been learned of each of those |
//! | `numbers.rs` | A whole number as bits |
//! | `range_coder.rs` | Bits as fractions of bits |
//!
//! Each file has the writer's half and the reader's, which have to use the same models in the same order.

mod curves;
mod entries;
mod lists;
mod models;
mod numbers;
mod parts;
mod range_coder;
mod templates;

use tickwright_core::__replication::Layout;
use tickwright_core::{Error, Result};

use self::curves::RecentCurves;
use self::entries::LastEntry;
pub use self::entries::{Action, Address};
pub use self::lists::{pack_list, unpack_list};
pub use self::models::Models;
use self::range_coder::{Decoder, Encoder};
use self::templates::RecentTemplates;
use super::baseline::{Base, Version};
use super::precision::{Curve, Template};
use crate::error::{error, malformed};
use crate::limits;

/// What a writer or a reader works with. It is kept between updates only for its memory.
#[derive(Default)]
pub struct Workspace {
    /// After an update, they have learned from it.
    pub models: Models,
    last_entry: LastEntry,
    recent_templates: RecentTemplates,
    recent_curves: RecentCurves,
    /// What a part is expected to be, where that is not just what it was.
    guess: Vec<u8>,
    /// The one that is being read.
    record: Vec<u8>,
}

impl Workspace {
    fn begin(&mut self, models: &Models, layout: &Layout) {
        self.models.copy_from(models);
        self.last_entry = LastEntry::default();
        self.recent_templates.clear();
        self.recent_curves.reset(layout.precisions().len());
    }
}

/// Writes one update's records.
pub struct RecordWriter<'a> {
    encoder: Encoder,
    workspace: &'a mut Workspace,
    layout: &'a Layout,
    tick: u64,
}

impl<'a> RecordWriter<'a> {
    /// It adds to `bytes`, and starts from these models.
    pub fn new(
        bytes: Vec<u8>,
        workspace: &'a mut Workspace,
        models: &Models,
        layout: &'a Layout,
        tick: u64,
    ) -> Self {
        workspace.begin(models, layout);
        Self { encoder: Encoder::new(bytes), workspace, layout, tick }
    }

    pub fn bits_written(&self) -> usize {
        self.encoder.bits_written()
    }

    /// Follows an entry that sets a record.
    #[inline]
    pub fn version(&mut self, base: Option<&Base>, version: Version<'_>) {
        self.template(base, version.template);
        if !version.curves.is_empty() {
            self.curves(base, version);
        }
    }
}

/// Reads one update's records. The bytes may be anything, and a few of them can describe a huge record,
/// so everything is charged against what a client may hold before it is allocated.
pub struct RecordReader<'a> {
    decoder: Decoder<'a>,
    workspace: &'a mut Workspace,
    layout: &'a Layout,
    tick: u64,
    free_bytes: usize,
}

impl<'a> RecordReader<'a> {
    pub fn new(
        bytes: &'a [u8],
        workspace: &'a mut Workspace,
        models: &Models,
        layout: &'a Layout,
        tick: u64,
        free_bytes: usize,
    ) -> Self {
        workspace.begin(models, layout);
        Self { decoder: Decoder::new(bytes), workspace, layout, tick, free_bytes }
    }

    /// Reads what follows an entry that sets a record, and replaces `curves` by the record's.
    #[inline]
    pub fn version(&mut self, base: Option<&Base>, curves: &mut Vec<Curve>) -> Result<Template> {
        let template = self.template(base)?;
        curves.clear();
        if !template.floats().is_empty() {
            self.charge(template.rounded_bytes())?;
            self.curves(base, &template, curves)?;
        }
        Ok(template)
    }

    #[inline]
    pub fn charge(&mut self, bytes: usize) -> Result {
        self.free_bytes = self.free_bytes.checked_sub(bytes).ok_or_else(too_large)?;
        Ok(())
    }

    #[inline]
    fn check_for_end(&self) -> Result {
        if self.decoder.is_exhausted() {
            return Err(malformed("an update is cut short"));
        }
        Ok(())
    }
}

#[cold]
fn too_large() -> Error {
    error!(
        Limit,
        "the server's state is more than a client can hold: {} MiB in one update, or {} MiB in all",
        limits::MESSAGE_BYTES >> 20,
        limits::CLIENT_BYTES >> 20
    )
}
