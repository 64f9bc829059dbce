//! The tiles that are placed freely in a layer of objects. They are sorted with the sprites.

use tickwright_core::math::{self, DVec2};
use tickwright_tiles::{Bounds, Decoration, LayerKind, Piece, Tiles};

use super::MapCopy;
use super::brush::Stamp;
use super::drawing::Lighting;
use crate::preparation::View;
use crate::sprites::index::{Cell, Index};
use crate::sprites::library::Library;
use crate::sprites::sorting::SortKey;
use crate::sprites::{Quad, Sprites};

#[derive(Default)]
pub struct Decorations {
    placed: Vec<Placed>,
    index: Index,
}

struct Placed {
    /// Its place among all the map's.
    number: u32,
    /// Its corners are in units from `corner`, before it is turned.
    stamp: Stamp,
    corner: DVec2,
    /// The cosine and the sine of its angle.
    turn: DVec2,
}

impl Decorations {
    pub fn add(
        &mut self,
        number: u32,
        decoration: &Decoration,
        tiles: &Tiles<'_>,
        library: &mut Library,
    ) {
        let Decoration { tile, flips, corner, size, angle, opacity, .. } = *decoration;
        let mut piece = Piece::new(tile, flips);
        piece.opacity = opacity;
        let bounds = |_: &Piece| Bounds { corner: DVec2::ZERO, size: size.as_dvec2() };
        let stamp = Stamp::new(piece, bounds, tiles, library);
        let turn = DVec2::new(math::cos(angle.into()), math::sin(angle.into()));
        self.index.file(self.placed.len() as u32, Some(Cell::of(corner, size.length())));
        self.placed.push(Placed { number, stamp, corner, turn });
    }
}

impl MapCopy {
    /// Visits each decoration that is seen, in no order.
    pub fn search_decorations(
        &self,
        sprites: &Sprites,
        view: &View,
        mut visit: impl FnMut(SortKey, Quad),
    ) {
        let milliseconds = sprites.clock.milliseconds();
        for copy in &self.layers {
            let LayerKind::Objects { sorts_by_height } = copy.layer.kind else { continue };
            let Some(lighting) = Lighting::of(&copy.layer, sprites.sampling) else { continue };
            let origin = self.origin(copy, view);
            let seen = view.footprint_on_plane().map(|corners| corners.map(|own| own - origin));
            copy.decorations.index.search(seen, |index| {
                let Placed { number, stamp, corner, turn } =
                    &copy.decorations.placed[index as usize];
                let Some(face) = stamp.face(milliseconds) else { return };
                let corner = origin + *corner;
                let quad = lighting.quad(face, view, |own| corner + turn.rotate(own));
                if quad.is_seen_by(view) {
                    let place = corner.extend(0.0);
                    visit(
                        SortKey::of_decoration(
                            *number,
                            copy.layer.order,
                            sorts_by_height,
                            place,
                            view,
                        ),
                        quad,
                    );
                }
            });
        }
    }
}
