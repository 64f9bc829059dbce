//! Cameras.

use tickwright_core::math::{self, DVec2, DVec3};

/// What a node sees, along its own -Z with its +Y up. The surface gives the aspect ratio.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Camera {
    /// What is farther is smaller.
    Perspective(Perspective),
    /// Distance does not change size.
    Orthographic(Orthographic),
}

/// A camera whose rays spread from one point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Perspective {
    /// The angle from the bottom of the view to its top, in radians. The default is 45 degrees.
    pub fov_y: f32,
    /// The least depth that is seen. The default is 0.1.
    pub near: f32,
    /// The greatest depth that is seen. The default is infinity.
    pub far: f32,
}

/// A camera whose rays are parallel.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Orthographic {
    /// The distance from the bottom of the view to its top. The default is 10.
    pub height: f32,
    /// The least depth that is seen. The default is 0.
    pub near: f32,
    /// The greatest depth that is seen. The default is 1000.
    pub far: f32,
}

/// Setters.
impl Perspective {
    /// Returns this camera with [`fov_y`](#structfield.fov_y) changed.
    #[must_use]
    pub const fn fov_y(mut self, fov_y: f32) -> Self {
        self.fov_y = fov_y;
        self
    }

    /// Returns this camera with [`near`](#structfield.near) changed.
    #[must_use]
    pub const fn near(mut self, near: f32) -> Self {
        self.near = near;
        self
    }

    /// Returns this camera with [`far`](#structfield.far) changed.
    #[must_use]
    pub const fn far(mut self, far: f32) -> Self {
        self.far = far;
        self
    }
}

/// Setters.
impl Orthographic {
    /// Returns this camera with [`height`](#structfield.height) changed.
    #[must_use]
    pub const fn height(mut self, height: f32) -> Self {
        self.height = height;
        self
    }

    /// Returns this camera with [`near`](#structfield.near) changed.
    #[must_use]
    pub const fn near(mut self, near: f32) -> Self {
        self.near = near;
        self
    }

    /// Returns this camera with [`far`](#structfield.far) changed.
    #[must_use]
    pub const fn far(mut self, far: f32) -> Self {
        self.far = far;
        self
    }
}

impl Default for Perspective {
    fn default() -> Self {
        Self { fov_y: std::f32::consts::FRAC_PI_4, near: 0.1, far: f32::INFINITY }
    }
}

impl Default for Orthographic {
    fn default() -> Self {
        Self { height: 10.0, near: 0.0, far: 1000.0 }
    }
}

impl Camera {
    /// The least and the greatest depth that is seen.
    pub(crate) fn depths(&self) -> [f32; 2] {
        match *self {
            Self::Perspective(Perspective { near, far, .. })
            | Self::Orthographic(Orthographic { near, far, .. }) => [near, far],
        }
    }

    /// The origin of a ray in the camera's own axes, and how far it goes for each unit of depth.
    /// `point` is from the middle of the view, in units of half its height.
    pub(crate) fn ray_through(&self, point: DVec2) -> (DVec3, DVec3) {
        match self {
            Self::Perspective(lens) => {
                let spread = math::tan(f64::from(lens.fov_y) / 2.0);
                (DVec3::ZERO, (point * spread).extend(-1.0))
            }
            Self::Orthographic(lens) => {
                ((point * f64::from(lens.height) / 2.0).extend(0.0), DVec3::NEG_Z)
            }
        }
    }
}
