//! Writes Aseprite's own files, so that an artist can open ours and carry on.

use image::RgbaImage;

const FILE_MAGIC: u16 = 0xa5e0;
const FRAME_MAGIC: u16 = 0xf1fa;
const LAYER_CHUNK: u16 = 0x2004;
const CEL_CHUNK: u16 = 0x2005;
const TAGS_CHUNK: u16 = 0x2018;
const HEADER_BYTES: usize = 128;

/// Frames of one size, in one layer, and tags for them.
#[derive(Default)]
pub struct Sheet {
    frames: Vec<Frame>,
    tags: Vec<Tag>,
}

struct Frame {
    picture: RgbaImage,
    milliseconds: u16,
}

struct Tag {
    name: &'static str,
    first: u16,
    last: u16,
}

impl Sheet {
    /// Adds an animation, each of whose frames lasts so long.
    pub fn with(
        mut self,
        name: &'static str,
        milliseconds: u16,
        pictures: impl IntoIterator<Item = RgbaImage>,
    ) -> Self {
        let first = self.frames.len() as u16;
        self.frames.extend(pictures.into_iter().map(|picture| Frame { picture, milliseconds }));
        self.tags.push(Tag { name, first, last: self.frames.len() as u16 - 1 });
        self
    }

    /// Adds a tag with one frame.
    pub fn with_still(self, name: &'static str, picture: RgbaImage) -> Self {
        self.with(name, 100, [picture])
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let (width, height) = self.frames[0].picture.dimensions();
        let mut file = Bytes::default();
        file.words(&[FILE_MAGIC, self.frames.len() as u16, width as u16, height as u16]);
        // 32 bits a pixel, and the flag for layers that have an opacity.
        file.words(&[32, 1]);
        file.zeros(HEADER_BYTES - size_of::<u32>() - file.0.len());
        for (index, frame) in self.frames.iter().enumerate() {
            let mut chunks = if index == 0 { vec![layer(), self.tags()] } else { Vec::new() };
            chunks.push(cel(&frame.picture));
            let mut bytes = Bytes::default();
            bytes.words(&[FRAME_MAGIC, chunks.len() as u16, frame.milliseconds]);
            bytes.zeros(6);
            bytes.0.extend(chunks.concat());
            file.0.extend(bytes.sized());
        }
        file.sized()
    }

    fn tags(&self) -> Vec<u8> {
        let mut chunk = Bytes::default();
        chunk.words(&[TAGS_CHUNK, self.tags.len() as u16]);
        chunk.zeros(8);
        for tag in &self.tags {
            chunk.words(&[tag.first, tag.last]);
            // Forwards, for ever, and in black.
            chunk.zeros(13);
            chunk.text(tag.name);
        }
        chunk.sized()
    }
}

fn layer() -> Vec<u8> {
    const VISIBLE_AND_EDITABLE: u16 = 3;
    let mut chunk = Bytes::default();
    chunk.words(&[LAYER_CHUNK, VISIBLE_AND_EDITABLE]);
    // An image, in no group, with no blend mode.
    chunk.zeros(10);
    chunk.0.push(u8::MAX);
    chunk.zeros(3);
    chunk.text("art");
    chunk.sized()
}

fn cel(picture: &RgbaImage) -> Vec<u8> {
    const COMPRESSED: u16 = 2;
    let mut chunk = Bytes::default();
    // In the first layer, at its corner, and opaque.
    chunk.words(&[CEL_CHUNK, 0, 0, 0]);
    chunk.0.push(u8::MAX);
    chunk.words(&[COMPRESSED]);
    chunk.zeros(7);
    chunk.words(&[picture.width() as u16, picture.height() as u16]);
    chunk.0.extend(miniz_oxide::deflate::compress_to_vec_zlib(picture, 9));
    chunk.sized()
}

#[derive(Default)]
struct Bytes(Vec<u8>);

impl Bytes {
    fn words(&mut self, words: &[u16]) {
        self.0.extend(words.iter().flat_map(|word| word.to_le_bytes()));
    }

    fn zeros(&mut self, count: usize) {
        self.0.resize(self.0.len() + count, 0);
    }

    fn text(&mut self, text: &str) {
        self.words(&[text.len() as u16]);
        self.0.extend(text.bytes());
    }

    /// A file, a frame and a chunk each begin with their size, which counts itself.
    fn sized(self) -> Vec<u8> {
        let size = (size_of::<u32>() + self.0.len()) as u32;
        [&size.to_le_bytes()[..], &self.0].concat()
    }
}
