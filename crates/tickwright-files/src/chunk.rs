//! The container of saves and replays: a signature, a version, and a chain of checksummed chunks.
//! `docs/formats.md` defines it.

use std::io::{self, Read, Seek, SeekFrom};

use tickwright_core::{Error, Field, Result, State};
use twox_hash::XxHash3_64;

use crate::error::{cannot, error};

/// The version of both formats.
pub const VERSION: u32 = 3;
/// No LZ4 block grows by more than this when it is decompressed.
const MAX_RATIO: u64 = 255;

const SIGNATURE_BYTES: usize = 8;
const FRAME_BYTES: usize = 28;
const CHECK_BYTES: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Save,
    Replay,
}

impl Format {
    /// Anything that treats the file as text spoils the first byte or the last four.
    fn signature(self) -> &'static [u8; SIGNATURE_BYTES] {
        match self {
            Self::Save => b"\x89TWS\r\n\x1a\n",
            Self::Replay => b"\x89TWR\r\n\x1a\n",
        }
    }

    pub fn of(start: &[u8]) -> Option<Self> {
        [Self::Save, Self::Replay].into_iter().find(|format| start.starts_with(format.signature()))
    }

    /// Whether a file that starts with these bytes is of this format, even if it is cut short.
    pub fn could_start_with(self, start: &[u8]) -> bool {
        Self::of(start) == Some(self) || self.signature().starts_with(start)
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Save => "save",
            Self::Replay => "replay",
        }
    }

    pub fn check_version(self, version: u32) -> Result {
        match version {
            1..=VERSION => Ok(()),
            _ => Err(error!(
                Version,
                "the {} is in format version {version}, and this build reads versions 1 to {VERSION}",
                self.noun()
            )),
        }
    }

    /// The error for a file that starts with these bytes, and is not of this format.
    pub fn foreign(self, start: &[u8]) -> Error {
        let noun = self.noun();
        match Self::of(start) {
            _ if start.is_empty() => error!(Data, "the file is empty"),
            _ if self.signature().starts_with(start) => error!(Data, "the file is cut short"),
            Some(other) => error!(Data, "this is a {}, not a {noun}", other.noun()),
            None if start.windows(3).take(4).any(|name| name == &self.signature()[1..4]) => {
                error!(Data, "the {noun} is damaged at its start, as by being copied as text")
            }
            None => error!(Data, "this is not a Tickwright {noun}"),
        }
    }
}

/// How the bytes of a save are stored.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compression {
    /// As they are.
    None,
    /// As an LZ4 block.
    #[default]
    Lz4,
}

impl Compression {
    /// Returns how the bytes were stored: those that LZ4 cannot shorten stay as they are.
    fn append(self, bytes: &[u8], out: &mut Vec<u8>) -> Self {
        if self == Self::Lz4 {
            // Unlike `resize`, a new zeroed buffer leaves the pages that are not needed untouched.
            let start = out.len();
            let mut room = vec![0; start + lz4_flex::block::get_maximum_output_size(bytes.len())];
            let size = lz4_flex::block::compress_into(bytes, &mut room[start..]);
            let size = size.expect("there is room for the worst case");
            if size < bytes.len() {
                room[..start].copy_from_slice(out);
                room.truncate(start + size);
                *out = room;
                return self;
            }
        }
        out.extend_from_slice(bytes);
        Self::None
    }
}

#[derive(State, Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Header,
    State,
    Steps,
    End,
}

impl Kind {
    /// Of a chunk, compressed or not.
    fn check_size(self, size: usize) -> Result {
        let (noun, most) = match self {
            Self::Header | Self::End => ("an envelope", 16),
            Self::State | Self::Steps => ("state", 2000),
        };
        match size <= most << 20 {
            true => Ok(()),
            false => Err(error!(Limit, "{size} bytes of {noun} is over the limit of {most} MiB")),
        }
    }
}

/// What comes before a chunk's bytes.
#[derive(State, Clone, Copy)]
pub struct Frame {
    pub kind: Kind,
    compression: Compression,
    /// The boundary that the file has reached with this chunk.
    pub tick: u64,
    stored_size: u32,
    size: u32,
    checksum: u64,
}

/// Where a chunk starts. Each frame's check is seeded with the one before, so a chunk that has been
/// moved, repeated or taken from another file does not pass.
#[derive(Clone, Copy)]
pub struct Position {
    pub offset: u64,
    seed: u64,
}

/// Makes the bytes of a file.
pub struct ChunkWriter {
    out: Vec<u8>,
    seed: u64,
}

impl ChunkWriter {
    pub fn new(format: Format) -> Self {
        let out = [&format.signature()[..], &VERSION.to_le_bytes()].concat();
        Self { seed: XxHash3_64::oneshot(&out), out }
    }

    pub fn write(
        &mut self,
        kind: Kind,
        tick: u64,
        bytes: &[u8],
        compression: Compression,
    ) -> Result {
        kind.check_size(bytes.len())?;
        // The frame is filled in last, so that the bytes can be compressed straight into their place.
        let start = self.out.len();
        self.out.resize(start + FRAME_BYTES + CHECK_BYTES, 0);
        let compression = compression.append(bytes, &mut self.out);
        let (head, stored) = self.out[start..].split_at_mut(FRAME_BYTES + CHECK_BYTES);
        let (stored_size, size, checksum) =
            (stored.len() as u32, bytes.len() as u32, XxHash3_64::oneshot(stored));
        let mut frame = Frame { kind, compression, tick, stored_size, size, checksum }.to_bytes();
        self.seed = XxHash3_64::oneshot_with_seed(self.seed, &frame);
        frame.extend(self.seed.to_le_bytes());
        head.copy_from_slice(&frame);
        Ok(())
    }

    /// What has been written since the last time.
    pub fn take(&mut self) -> Vec<u8> {
        self.out.shrink_to_fit();
        std::mem::take(&mut self.out)
    }
}

/// Why there is no next chunk.
pub enum Stop {
    /// The file ends just before it.
    End,
    /// The file ends inside it.
    Cut,
    Failed(Error),
}

impl From<Stop> for Error {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::End | Stop::Cut => error!(Data, "the file is cut short"),
            Stop::Failed(error) => error,
        }
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// A chunk whose checksum is right.
pub struct Chunk {
    pub frame: Frame,
    pub position: Position,
    stored: Vec<u8>,
}

impl Chunk {
    pub fn bytes(self) -> Result<Vec<u8>> {
        if self.frame.compression == Compression::None {
            return Ok(self.stored);
        }
        let size = self.frame.size as usize;
        let bytes = lz4_flex::block::decompress(&self.stored, size).ok();
        bytes
            .filter(|bytes| bytes.len() == size)
            .ok_or_else(|| damaged(self.position, "it does not decompress"))
    }

    pub fn expect(self, kind: Kind) -> Result<Vec<u8>> {
        if self.frame.kind == kind { self.bytes() } else { Err(self.misplaced()) }
    }

    pub fn misplaced(&self) -> Error {
        damaged(self.position, "the chunk there is out of place")
    }
}

pub struct ChunkReader<R> {
    input: R,
    /// Of the format.
    pub version: u32,
    pub position: Position,
}

impl<R: Read> ChunkReader<R> {
    pub fn new(mut input: R, format: Format) -> Result<Self> {
        let start = read_up_to(&mut input, SIGNATURE_BYTES + 4)?;
        if Format::of(&start) != Some(format) {
            return Err(format.foreign(&start));
        }
        let version = u32::from_bytes(&start[SIGNATURE_BYTES..]).map_err(|_| Stop::Cut)?;
        format.check_version(version)?;
        Ok(Self {
            input,
            version,
            position: Position { offset: start.len() as u64, seed: XxHash3_64::oneshot(&start) },
        })
    }

    pub fn next(&mut self) -> Result<Chunk, Stop> {
        let (position, bytes) =
            (self.position, read_up_to(&mut self.input, FRAME_BYTES + CHECK_BYTES)?);
        if bytes.len() < FRAME_BYTES + CHECK_BYTES {
            return Err(if bytes.is_empty() { Stop::End } else { Stop::Cut });
        }
        let (frame, check) = bytes.split_at(FRAME_BYTES);
        let seed = XxHash3_64::oneshot_with_seed(position.seed, frame);
        let frame = Frame::from_bytes(frame).ok().filter(|_| seed.to_le_bytes() == check);
        let frame = frame.ok_or_else(|| damaged(position, "a checksum is wrong"))?;

        frame.kind.check_size(frame.size.max(frame.stored_size) as usize)?;
        let ratio = if frame.compression == Compression::None { 1 } else { MAX_RATIO };
        if u64::from(frame.size) > u64::from(frame.stored_size) * ratio {
            return Err(
                damaged(position, "the chunk there claims more bytes than it can hold").into()
            );
        }
        let stored = read_up_to(&mut self.input, frame.stored_size as usize)?;
        if stored.len() < frame.stored_size as usize {
            return Err(Stop::Cut);
        }
        if XxHash3_64::oneshot(&stored) != frame.checksum {
            return Err(damaged(position, "a checksum is wrong").into());
        }
        self.position =
            Position { offset: position.offset + (bytes.len() + stored.len()) as u64, seed };
        Ok(Chunk { frame, position, stored })
    }

    /// Sees that nothing follows.
    pub fn finish(&mut self) -> Result {
        match read_up_to(&mut self.input, 1)?.is_empty() {
            true => Ok(()),
            false => Err(damaged(self.position, "more follows its end")),
        }
    }
}

impl<R: Read + Seek> ChunkReader<R> {
    pub fn read_at(&mut self, position: Position) -> Result<Chunk> {
        self.input.seek(SeekFrom::Start(position.offset)).map_err(cannot("read the file"))?;
        self.position = position;
        Ok(self.next()?)
    }
}

/// A size that a file claims is not trusted with much memory before the bytes have come.
pub fn read_up_to(input: &mut impl Read, size: usize) -> Result<Vec<u8>> {
    const TRUSTED: usize = 4 << 20;
    let mut bytes = Vec::with_capacity(size.min(TRUSTED));
    let read: io::Result<_> = input.take(size as u64).read_to_end(&mut bytes);
    read.map(|_| bytes).map_err(cannot("read the file"))
}

fn damaged(Position { offset, .. }: Position, why: &str) -> Error {
    error!(Data, "the file is damaged from byte {offset} on: {why}")
}
