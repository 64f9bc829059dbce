//! Saves. `docs/saves.md` is their manual, and `docs/formats.md` has the format.

#[cfg(all(feature = "browser", target_family = "wasm"))]
mod local_storage;
mod slots;
mod storage;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

pub use slots::{Slot, Slots};
pub use storage::Storage;
use tickwright_core::{Error, Field, Result, Rules, Setup, Simulation, Snapshot, Value};

use crate::atomic::Readers;
use crate::chunk::{self, ChunkReader, ChunkWriter, Format, Kind, read_up_to};
use crate::error::{cannot, error, in_file};
use crate::{Compression, Header, atomic, json, text};

/// The most bytes in a save as JSON, which takes ten to twenty times its size in memory to read.
const MAX_JSON_BYTES: usize = 512 << 20;
/// What a save as JSON calls itself.
const JSON_FORMAT: &str = "tickwright save";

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
    header: Header,
    snapshot: Snapshot,
}

impl Save {
    /// The version of the format that this build writes, for saves and replays alike.
    pub const VERSION: u32 = chunk::VERSION;

    /// Saves a simulation as it is. This costs only a snapshot: the rest of the work is in
    /// [`write`](Self::write), which can be done on another thread.
    pub fn new(simulation: &mut Simulation) -> Self {
        Self { header: Header::of(simulation), snapshot: simulation.snapshot() }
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

    /// Builds a simulation that carries on from it, at the tick rate that it was saved at. A save
    /// from an earlier version of the game is [migrated](Rules::migration).
    pub fn restore(&self, rules: Rules) -> Result<Simulation> {
        self.restore_with(rules, |setup| setup)
    }

    /// The same, with a [`Setup`] that `adjust` has changed, to give it threads or an allocator.
    pub fn restore_with(
        &self,
        rules: Rules,
        adjust: impl FnOnce(Setup) -> Setup,
    ) -> Result<Simulation> {
        adjust(self.header.setup(rules)).restore(&self.snapshot)
    }

    /// Writes a file: JSON if its name ends in `.json`, and otherwise compressed bytes. Whatever
    /// happens meanwhile, the path holds either what it held before or the whole of this.
    pub fn write(&self, path: impl AsRef<Path>) -> Result {
        self.write_for(Readers::Usual, path.as_ref())
    }

    pub(crate) fn write_for(&self, readers: Readers, path: &Path) -> Result {
        let bytes = match path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"))
        {
            true => self.to_json().map(String::into_bytes),
            false => self.to_bytes(Compression::default()),
        };
        bytes
            .and_then(|bytes| {
                atomic::write_for(readers, path, &bytes).map_err(cannot("write the save"))
            })
            .map_err(in_file(path))
    }

    /// Reads a file in either form, and checks it.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        File::open(path)
            .map_err(cannot("read the file"))
            .and_then(Self::read_from)
            .map_err(in_file(path))
    }

    /// Its bytes, which are checksummed.
    pub fn to_bytes(&self, compression: Compression) -> Result<Vec<u8>> {
        let (header, state) = (self.header.to_bytes(), self.snapshot.to_bytes()?);
        let mut chunks = ChunkWriter::new(Format::Save);
        chunks.write(Kind::Header, self.header.tick, &header, Compression::None)?;
        chunks.write(Kind::State, self.header.tick, &state, compression)?;
        Ok(chunks.take())
    }

    /// It as JSON, for people to read and edit. Nothing is lost, and there is no checksum.
    pub fn to_json(&self) -> Result<String> {
        let save = Value::map([
            ("format", JSON_FORMAT.into()),
            ("version", Self::VERSION.into()),
            ("header", Value::of(&self.header)?),
            ("state", self.snapshot.to_value()?),
        ]);
        let text = json::spread(&save, 3) + "\n";
        check_json_size(text.len()).map(|()| text)
    }

    /// Reads either form, and checks it.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::read_from(bytes)
    }

    fn read_from(mut input: impl Read) -> Result<Self> {
        let start = read_up_to(&mut input, 256)?;
        let mut input = (&start[..]).chain(input);
        if is_json(&start) {
            return Self::from_json(&read_up_to(&mut input, MAX_JSON_BYTES + 1)?);
        }
        let mut chunks = ChunkReader::new(input, Format::Save)?;
        let header = Header::from_bytes(&chunks.next()?.expect(Kind::Header)?)?;
        let snapshot = Snapshot::from_bytes(&chunks.next()?.expect(Kind::State)?)?;
        chunks.finish().map(|()| Self::of_parts(header, snapshot))
    }

    fn from_json(bytes: &[u8]) -> Result<Self> {
        check_json_size(bytes.len())?;
        let text = text::decode(Path::new(""), bytes)
            .map_err(|cause| error!(Data, "{}", cause.message()))?;
        // Looking for the words first spares parsing a large file of another sort.
        let save =
            text.contains(JSON_FORMAT).then(|| json::parse(text.trim_start_matches('\u{feff}')));
        let save = save.transpose()?.filter(|save| save.get("format") == Some(&JSON_FORMAT.into()));
        let save = save.ok_or_else(|| error!(Data, "this is JSON, but not a Tickwright save"))?;
        let part = |key| save.get(key).ok_or_else(|| error!(Data, "`{key}` is missing"));
        let within = |key: &'static str| {
            move |error: Error| Error::new(error.kind(), format_args!("in `{key}`, {error}"))
        };
        Format::Save.check_version(part("version")?.to().map_err(within("version"))?)?;
        let header = part("header")?.to().map_err(within("header"))?;
        Ok(Self::of_parts(header, Snapshot::from_value(part("state")?).map_err(within("state"))?))
    }

    /// Where the two say the same thing, the state is right: it is what gets edited.
    fn of_parts(header: Header, snapshot: Snapshot) -> Self {
        Self {
            header: Header { level: snapshot.name().into(), tick: snapshot.tick(), ..header },
            snapshot,
        }
    }
}

/// Whether the first thing in it is a brace, in UTF-8 or UTF-16, with or without a byte-order mark.
fn is_json(start: &[u8]) -> bool {
    let is_blank = |byte: &&u8| {
        byte.is_ascii_whitespace() || matches!(byte, 0 | 0xef | 0xbb | 0xbf | 0xfe | 0xff)
    };
    start.iter().find(|byte| !is_blank(byte)) == Some(&b'{')
}

fn check_json_size(size: usize) -> Result {
    match size {
        ..=MAX_JSON_BYTES => Ok(()),
        _ => Err(error!(Limit, "a save as JSON has at most {} MiB", MAX_JSON_BYTES >> 20)),
    }
}
