//! Where one directional light's shadows are: three maps, each of a larger sphere ahead of the eye.

use tickwright_core::math::{self, Mat4, Vec3};

use super::view::View;

/// How many shadow maps there are.
pub const CASCADES: usize = 3;
/// The width and height of each shadow map, in texels.
pub const MAP_SIZE: u32 = 2048;
/// The share of the light's reach at which each map ends.
const ENDS: [f32; CASCADES] = [0.1, 0.3, 1.0];
/// How many of the largest sphere's radii towards the light a thing can be, and still cast.
const HEADROOM: f32 = 4.0;

/// The cascaded shadow maps of one directional light. Each covers a larger sphere ahead of the eye.
#[derive(Clone, Copy, Debug)]
pub struct Shadows {
    /// The light's own axes. It shines along the last.
    axes: [Vec3; 3],
    /// The maps, nearest first.
    pub cascades: [Cascade; CASCADES],
    /// The radius, about the last one's centre, that all of them are within.
    extent: f32,
}

/// What one shadow map covers.
#[derive(Clone, Copy, Debug)]
pub struct Cascade {
    centre: Vec3,
    radius: f32,
    /// The depth from the eye at which the next takes over.
    pub end: f32,
}

impl Shadows {
    pub(super) fn new(view: &View, direction: Vec3, reach: f32) -> Self {
        let (across, up) = direction.any_orthonormal_pair();
        let cascades: [_; CASCADES] = std::array::from_fn(|nth| {
            let start = nth.checked_sub(1).map_or(0.0, |before| ENDS[before] * reach);
            let end = ENDS[nth] * reach;
            let radius = (view.girth + view.spread * end).extend((end - start) / 2.0).length();
            let mut cascade = Cascade { centre: view.forward * (start + end) / 2.0, radius, end };
            // It moves by whole texels of the world, or the shadows' edges would crawl.
            let centre = view.eye + cascade.centre.as_dvec3();
            for axis in [across, up] {
                let excess = centre.dot(axis.as_dvec3()).rem_euclid(cascade.texel().into());
                cascade.centre -= axis * excess as f32;
            }
            cascade
        });
        let reaches =
            cascades.map(|own| own.centre.distance(cascades[CASCADES - 1].centre) + own.radius);
        Self {
            axes: [across, up, direction],
            cascades,
            extent: reaches.into_iter().fold(0.0, math::max),
        }
    }

    /// The matrix from places relative to the eye to a map's clip space, with depth from 0 nearest the
    /// light.
    ///
    /// # Panics
    /// If `nth` is not below [`CASCADES`].
    pub fn to_clip(self, nth: usize) -> Mat4 {
        let ([x, y, z], Cascade { centre, radius, .. }) = (self.axes, self.cascades[nth]);
        let headroom = HEADROOM * self.cascades[CASCADES - 1].radius;
        let row = |axis: Vec3, offset: f32| axis.extend(offset - axis.dot(centre));
        let depth = row(z, headroom) / (headroom + radius);
        Mat4::from_cols(row(x, 0.0) / radius, row(y, 0.0) / radius, depth, Vec3::ZERO.extend(1.0))
            .transpose()
    }

    /// Whether a sphere may shade anything in a map.
    #[inline]
    pub(super) fn reach(&self, centre: Vec3, radius: f32) -> bool {
        let largest = &self.cascades[CASCADES - 1];
        let (offset, reach) = (centre - largest.centre, self.extent + radius);
        let along = offset.dot(self.axes[2]);
        (offset - self.axes[2] * along).length_squared() <= reach * reach
            && (-reach - HEADROOM * largest.radius..=reach).contains(&along)
    }
}

impl Cascade {
    /// The width of one texel of its map, in the world.
    pub fn texel(&self) -> f32 {
        2.0 * self.radius / MAP_SIZE as f32
    }
}
