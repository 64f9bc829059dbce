//! How to draw.

use std::fmt;
use std::str::FromStr;

use tickwright_core::{Error, Result};

use crate::error::error;

/// The graphics interface to draw through. As text it is its name in lower case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it")]
pub enum Backend {
    /// Vulkan, Metal or DX12, and then GL. In a browser, WebGPU and then WebGL2.
    #[default]
    Auto,
    Vulkan,
    Metal,
    Dx12,
    Gl,
    WebGpu,
    WebGl2,
}

impl Backend {
    /// After the first, in order of preference.
    pub(crate) const ALL: [Self; 7] =
        [Self::Auto, Self::Vulkan, Self::Metal, Self::Dx12, Self::Gl, Self::WebGpu, Self::WebGl2];

    fn name(self) -> &'static str {
        ["auto", "vulkan", "metal", "dx12", "gl", "webgpu", "webgl2"][self as usize]
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Backend {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|own| own.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| Error::unknown_name("back end", name, Self::ALL.map(Self::name)))
    }
}

/// The options of a [`Screen`](crate::Screen).
#[derive(Clone, Debug)]
#[must_use]
pub struct Graphics {
    pub(crate) backend: Backend,
    pub(crate) probe_seconds: f64,
    pub(crate) is_antialiased: bool,
    pub(crate) follows_pixel_ratio: bool,
    pub(crate) features: Option<wgpu::Features>,
}

impl Default for Graphics {
    fn default() -> Self {
        Self::new()
    }
}

impl Graphics {
    /// The defaults.
    pub fn new() -> Self {
        Self {
            backend: Backend::Auto,
            probe_seconds: 3.0,
            is_antialiased: true,
            follows_pixel_ratio: true,
            features: None,
        }
    }

    /// Forces a back end. It is then an error if that cannot start.
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// How long a browser has to say whether it has WebGPU. The default is 3 seconds.
    pub fn probe_wait(self, seconds: f64) -> Self {
        Self { probe_seconds: seconds, ..self }
    }

    /// Whether edges are smoothed, with four samples a pixel. By default they are.
    pub fn antialias(self, is_antialiased: bool) -> Self {
        Self { is_antialiased, ..self }
    }

    /// Whether the scene has a pixel for each of a dense display's. By default it has. Otherwise it
    /// has one for each point, and is stretched.
    pub fn follow_pixel_ratio(self, follows_pixel_ratio: bool) -> Self {
        Self { follows_pixel_ratio, ..self }
    }

    /// Asks the adapter for just these features, and not for all that it has.
    pub fn features(self, features: wgpu::Features) -> Self {
        Self { features: Some(features), ..self }
    }

    pub(crate) fn validate(&self) -> Result {
        match self.probe_seconds {
            seconds if seconds.is_finite() && seconds > 0.0 => Ok(()),
            seconds => Err(error!(
                Argument,
                "the wait for WebGPU must be finite and above 0, not {seconds}"
            )),
        }
    }
}
