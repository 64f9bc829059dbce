//! Saves. `docs/saves.md` is their manual, and `docs/formats.md` has the format.

mod as_json;
#[cfg(all(feature = "browser", target_family = "wasm"))]
mod local_storage;
mod locked;
mod slots;
mod storage;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufWriter, Read, Write};
use std::path::Path;

pub use locked::LockedSave;
pub use slots::{Slot, Slots, data_folder, make_data_folder};
pub use storage::Storage;
use tickwright_core::{Field, Result, Rules, Setup, Simulation, Snapshot};

use crate::chunk::{self, ChunkReader, ChunkWriter, Format, Kind, read_up_to};
use crate::error::{cannot, error, in_file};
use crate::user_files::FileKind;
use crate::user_files::lock::Lock;
use crate::{Compression, Header, Level, json, text};

/// A [`Snapshot`] in an envelope, for a file.
///
/// ```
/// # use tickwright_core::*;
/// # use tickwright_files::Save;
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("quick.save");
/// let mut sim = Simulation::new("meadow", TickRate::hz(60), Rules::new())?;
/// sim.run_ticks(10)?;
/// Save::new(&mut sim).write(&path)?;
///
/// let mut loaded = Save::read(&path)?.restore(Rules::new())?;
/// assert_eq!(loaded.hash(), sim.hash());
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Save {
    format_version: u32,
    header: Header,
    /// A file has it among the header's custom fields. Here it is apart, since those are the game's.
    level_file: Option<String>,
    snapshot: Snapshot,
}

impl Save {
    /// The version of the format that this build writes, for saves and replays alike.
    pub const VERSION: u32 = chunk::VERSION;

    /// Saves a simulation as it is. This costs only a snapshot: the rest of the work is in
    /// [`write`](Self::write), which can be done on another thread.
    pub fn new(simulation: &mut Simulation) -> Self {
        Self::of_parts(Self::VERSION, Header::of(simulation), simulation.snapshot())
    }

    /// The version of the format that it was read from. It is always written in the [latest](Self::VERSION).
    pub fn format_version(&self) -> u32 {
        self.format_version
    }

    /// Its envelope.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The game's own part of the envelope.
    pub fn custom_mut(&mut self) -> &mut BTreeMap<String, String> {
        &mut self.header.custom
    }

    /// Its state.
    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    /// The path of the level that it takes [tables, constants or prefabs](tickwright_core::LevelData)
    /// from, if it takes any. It holds none of those itself.
    pub fn level_file(&self) -> Option<&str> {
        self.level_file.as_deref()
    }

    /// Builds a simulation that carries on from it, at the tick rate that it was saved at. A save
    /// from an earlier version of the game is [migrated](Rules::migration).
    ///
    /// Any [level file](Self::level_file) is read from disk, unless the rules have that level's data already.
    pub fn restore(&self, rules: Rules) -> Result<Simulation> {
        self.restore_with(rules, |setup| setup)
    }

    /// The same, with a [`Setup`] that `adjust` has changed, to give it threads, for one.
    pub fn restore_with(
        &self,
        rules: Rules,
        adjust: impl FnOnce(Setup) -> Setup,
    ) -> Result<Simulation> {
        let rules = match self.level_file() {
            None => rules.with_level_data(None)?,
            Some(path) if rules.level_data().is_some_and(|data| data.level == path) => rules,
            Some(path) => Level::read_for_save(path)?.rules(rules)?,
        };
        self.restore_under(rules, adjust)
    }

    /// Restores it under rules that have the level's data that it is to have.
    pub(crate) fn restore_under(
        &self,
        rules: Rules,
        adjust: impl FnOnce(Setup) -> Setup,
    ) -> Result<Simulation> {
        let simulation = adjust(self.header.setup(rules)).restore(&self.snapshot)?;
        self.snapshot.check_id_allocator(&simulation)?;
        Ok(simulation)
    }

    /// Writes a file: JSON if its name ends in `.json`, and otherwise compressed bytes. Whatever
    /// happens meanwhile, the path holds either what it held before or the whole of this.
    ///
    /// A save holds the seed and every secret of its world, so on Unix only its owner can read it.
    ///
    /// # Errors
    /// It replaces no file that is not a save, nor the checkpoint of a server that is running.
    pub fn write(&self, path: impl AsRef<Path>) -> Result {
        let path = path.as_ref();
        Lock::check_free(path).map_err(cannot("write the save")).map_err(in_file(path))?;
        self.replace(path)
    }

    fn replace(&self, path: &Path) -> Result {
        let is_json = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
        let write = || {
            let partial = FileKind::SAVE.begin(path).map_err(cannot("write the save"))?;
            let mut out = BufWriter::new(partial.file());
            if is_json {
                // The text goes out as it is made, since it is many times the size of the state.
                as_json::write(self, &mut out)?;
            } else {
                let bytes = self.to_bytes(Compression::default())?;
                out.write_all(&bytes).map_err(cannot("write the save"))?;
            }
            out.flush().map_err(cannot("write the save"))?;
            drop(out);
            partial.commit().map_err(cannot("write the save"))
        };
        write().map_err(in_file(path))
    }

    /// Reads a file in either form, and checks it.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let read = || {
            let file = File::open(path).map_err(cannot("read the file"))?;
            let size = file.metadata().map_err(cannot("read the file"))?.len();
            Self::read_from(file, size.try_into().unwrap_or(usize::MAX))
        };
        read().map_err(in_file(path))
    }

    /// Its bytes, which are checksummed.
    pub fn to_bytes(&self, compression: Compression) -> Result<Vec<u8>> {
        let (header, state) = (self.stored_header().to_bytes(), self.snapshot.to_bytes()?);
        let mut chunks = ChunkWriter::new(Format::Save);
        chunks.write(Kind::Header, self.header.tick, &header, Compression::None)?;
        chunks.write(Kind::State, self.header.tick, &state, compression)?;
        Ok(chunks.take())
    }

    /// It as JSON, for people to read and edit. Nothing is lost, and there is no checksum.
    pub fn to_json(&self) -> Result<String> {
        json::to_text(|out| as_json::write(self, out))
    }

    /// Reads either form, and checks it.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::read_from(bytes, bytes.len())
    }

    /// The input has at least `known_size` bytes. For a pipe, that is none.
    fn read_from(mut input: impl Read, known_size: usize) -> Result<Self> {
        let start = read_up_to(&mut input, 256)?;
        let input = (&start[..]).chain(input);
        if as_json::is_json(&start) {
            return read_json(input, known_size);
        }
        let mut chunks = ChunkReader::new(input, Format::Save)?;
        let header = Header::from_bytes(&chunks.next()?.expect(Kind::Header)?)?;
        let snapshot = Snapshot::from_bytes(&chunks.next()?.expect(Kind::State)?)?;
        chunks.finish().map(|()| Self::of_parts(chunks.version, header, snapshot))
    }

    /// The header as a file has it.
    fn stored_header(&self) -> Header {
        let mut header = self.header.clone();
        if let Some(path) = &self.level_file {
            header.custom.insert(Header::LEVEL_FILE.into(), path.clone());
        }
        header
    }

    /// Where the two say the same thing, the state is right: it is what gets edited.
    fn of_parts(format_version: u32, mut header: Header, snapshot: Snapshot) -> Self {
        Self {
            format_version,
            level_file: header.take_level_file(),
            header: Header { level: snapshot.name().into(), tick: snapshot.tick(), ..header },
            snapshot,
        }
    }
}

fn read_json(input: impl Read, known_size: usize) -> Result<Save> {
    as_json::check_size(known_size)?;
    let mut bytes = Vec::with_capacity(known_size);
    let mut input = input.take(as_json::MAX_BYTES as u64 + 1);
    input.read_to_end(&mut bytes).map_err(cannot("read the file"))?;
    as_json::check_size(bytes.len())?;
    bytes.shrink_to_fit();
    let text = text::decode(Path::new(""), &bytes);
    as_json::read(&text.map_err(|cause| error!(Data, "{}", cause.message()))?)
}
