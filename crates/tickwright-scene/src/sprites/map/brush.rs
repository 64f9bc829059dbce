//! What a cell looks like, worked out once for all the cells that are alike.

use tickwright_core::math::{self, DVec2, IVec2, UVec2, Vec2, Vec4};
use tickwright_tiles::{Bounds, Cell, Flips, Layer, Look, Picture, Piece, TileId, Tiles};

use crate::sheet::with_clear_colour;
use crate::sprites::Quad;
use crate::sprites::library::Library;

#[derive(Default)]
pub struct Brush {
    /// From the back to the front.
    pub stamps: Vec<Stamp>,
    /// Its colour from afar.
    pub mean: [u8; 4],
}

/// One tile, as it is laid.
pub struct Stamp {
    pub tile: TileId,
    pub depth: u16,
    /// One, unless it is animated.
    steps: Vec<Step>,
}

struct Step {
    /// There is none for a tile that looks like nothing, or whose image has not loaded.
    face: Option<Face>,
    end_milliseconds: u64,
}

/// A rectangle of an image, or a plain colour.
#[derive(Clone, Copy)]
pub struct Face {
    /// Its corners and flags are not filled in.
    pub quad: Quad,
    /// In the order of a quad's. A brush's are in cells, from the lower left of its own.
    pub corners: [DVec2; 4],
}

impl Brush {
    pub fn new(cell: Cell, layer: &Layer, tiles: &Tiles<'_>, library: &mut Library) -> Self {
        let in_cell = |piece: &Piece| {
            let Bounds { corner, size } = tiles.bounds(layer, IVec2::ZERO, piece);
            Bounds {
                corner: (corner - layer.origin) / layer.cell_size,
                size: size / layer.cell_size,
            }
        };
        let stamps = tiles.pieces(cell).map(|piece| Stamp::new(piece, in_cell, tiles, library));
        let stamps: Vec<_> = stamps.collect();
        let means = stamps.iter().filter_map(|stamp| stamp.face(0)).map(|face| face.mean(library));
        let mean = means.fold(Vec4::ZERO, |behind, front| front + behind * (1.0 - front.w));
        let mean = (mean.truncate() / math::max(mean.w, 1e-6)).extend(mean.w);
        Self { stamps, mean: (mean * 255.0).round().to_array().map(|channel| channel as u8) }
    }

    /// In cells, how far it reaches outside its own.
    pub fn overhang(&self) -> f64 {
        let faces = self.stamps.iter().flat_map(|stamp| &stamp.steps).flat_map(|step| &step.face);
        let outside = |corner: DVec2| (corner - 0.5).abs().max_element() - 0.5;
        faces.flat_map(|face| face.corners).map(outside).fold(0.0, math::max)
    }
}

impl Stamp {
    /// `bounds` says where each frame of a piece lies.
    pub fn new(
        piece: Piece,
        bounds: impl Fn(&Piece) -> Bounds,
        tiles: &Tiles<'_>,
        library: &mut Library,
    ) -> Self {
        let mut face = |index| {
            let mut shown = piece;
            shown.tile.index = index;
            let mut face = Face::new(tiles.tile_set(piece.tile)?.look(index)?, library)?;
            face.lay(piece.flips, bounds(&shown));
            face.quad.colour[3] = (f32::from(face.quad.colour[3]) * piece.opacity).round() as u8;
            Some(face)
        };
        let mut steps = Vec::new();
        let mut end_milliseconds = 0;
        for frame in tiles.info(piece.tile).iter().flat_map(|info| &info.animation) {
            end_milliseconds += u64::from(frame.milliseconds);
            steps.push(Step { face: face(frame.index), end_milliseconds });
        }
        if end_milliseconds == 0 {
            steps = vec![Step { face: face(piece.tile.index), end_milliseconds: 1 }];
        }
        Self { tile: piece.tile, depth: piece.depth, steps }
    }

    /// What it shows so long after the level began.
    #[inline]
    pub fn face(&self, milliseconds: u64) -> Option<&Face> {
        if let [only] = &self.steps[..] {
            return only.face.as_ref();
        }
        let in_cycle = milliseconds % self.steps.last()?.end_milliseconds;
        self.steps.iter().find(|step| in_cycle < step.end_milliseconds)?.face.as_ref()
    }
}

impl Face {
    /// One that fills the square from (0, 0) to (1, 1), but for any part that is outside its image.
    fn new(look: Look<'_>, library: &mut Library) -> Option<Self> {
        let (quad, part) = match look {
            Look::Colour(colour) => (Quad { colour, ..Quad::PLAIN }, DVec2::ONE),
            Look::Picture { image, corner, size, colour_key } => {
                let loaded = library.request_whole(&with_clear_colour(image, colour_key).into())?;
                let inside = size.min(loaded.sheet.frames[0].stored_size.saturating_sub(corner));
                if inside.min_element() == 0 {
                    return None;
                }
                let quad = Quad::of(&loaded.sheet.image, loaded.first_texel, corner, inside);
                (quad, inside.as_dvec2() / size.as_dvec2())
            }
        };
        let in_image = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|corner| corner * part);
        Some(Self { quad, corners: in_image.map(|corner| DVec2::new(corner.x, 1.0 - corner.y)) })
    }

    pub fn of_picture(picture: &Picture, library: &mut Library) -> Option<Self> {
        let Picture { ref image, corner, size, colour_key, .. } = *picture;
        Self::new(Look::Picture { image, corner, size, colour_key }, library)
    }

    fn lay(&mut self, flips: Flips, Bounds { corner, size }: Bounds) {
        self.corners =
            self.corners.map(|own| corner + flips.apply(own.as_vec2()).as_dvec2() * size);
    }

    /// Its colour at a place from (0, 0) at the top left of its picture up to (1, 1), each part from 0 to 1.
    pub fn colour_at(&self, place: Vec2, library: &Library) -> Vec4 {
        let Quad { first_texel, stride, size, colour, .. } = self.quad;
        let size = UVec2::from(size.map(u32::from));
        let within = (place * size.as_vec2()).as_uvec2().min(size - 1);
        let texel = library.texel(first_texel + within.y * stride + within.x);
        Vec4::from(texel.map(f32::from)) * Vec4::from(colour.map(f32::from)) / (255.0 * 255.0)
    }

    /// The mean of some of its pixels, each multiplied by its opacity.
    fn mean(&self, library: &Library) -> Vec4 {
        // An odd number does not fall in step with dithering.
        const SIDE: u32 = 7;
        let places = (0..SIDE * SIDE).map(|nth| UVec2::new(nth % SIDE, nth / SIDE).as_vec2() + 0.5);
        let colours = places.map(|place| self.colour_at(place / SIDE as f32, library));
        let weighted = colours.map(|colour| (colour.truncate() * colour.w).extend(colour.w));
        weighted.sum::<Vec4>() / (SIDE * SIDE) as f32
    }
}
