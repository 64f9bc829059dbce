//! How a surface takes light, in glTF's metallic-roughness model.

use std::fmt;
use std::sync::Arc;

use tickwright_core::math::glam::Affine2;
use tickwright_core::math::{Vec3, Vec4};

use crate::Colour;

/// A surface. Colours here are linear, and each factor multiplies its texture.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Material {
    /// Its name, which may be empty.
    pub name: String,
    /// The colour and opacity.
    pub base_colour: Vec4,
    /// In sRGB, with a linear alpha.
    pub base_colour_texture: Option<Texture>,
    /// From 0 to 1.
    pub metallic: f32,
    /// From 0 to 1.
    pub roughness: f32,
    /// Roughness in green, and metalness in blue.
    pub metallic_roughness_texture: Option<Texture>,
    /// Normals in tangent space.
    pub normal_texture: Option<Texture>,
    /// Multiplies the X and Y of those normals.
    pub normal_scale: f32,
    /// How much indirect light arrives, in red.
    pub occlusion_texture: Option<Texture>,
    /// How much of that occlusion applies, from 0 to 1.
    pub occlusion_strength: f32,
    /// The light that it gives off, which may be above 1.
    pub emissive: Vec3,
    /// In sRGB.
    pub emissive_texture: Option<Texture>,
    /// What its opacity means.
    pub alpha: Alpha,
    /// Whether its back is seen, and picked, too.
    pub double_sided: bool,
    /// Whether it shows its base colour whatever the light.
    pub unlit: bool,
}

impl Material {
    /// A material that shows one colour whatever the light, for a flame, a spark or a laser. It is
    /// blended if the colour is not opaque. A node's own colour tints it, so white serves for any.
    ///
    /// For a primitive or a model that is already in a scene, use [`Node::make_unlit`](crate::Node::make_unlit).
    pub fn unlit(colour: Colour) -> Self {
        let base_colour = colour.linear();
        let alpha = if base_colour.w < 1.0 { Alpha::Blend } else { Alpha::Opaque };
        Self { base_colour, alpha, unlit: true, ..Self::default() }
    }
}

/// Matt, white and opaque, as a primitive is.
impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            base_colour: Vec4::ONE,
            base_colour_texture: None,
            metallic: 0.0,
            roughness: 0.8,
            metallic_roughness_texture: None,
            normal_texture: None,
            normal_scale: 1.0,
            occlusion_texture: None,
            occlusion_strength: 1.0,
            emissive: Vec3::ZERO,
            emissive_texture: None,
            alpha: Alpha::Opaque,
            double_sided: false,
            unlit: false,
        }
    }
}

/// What a material's opacity means.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Alpha {
    /// Nothing.
    Opaque,
    /// Below this the surface is not there, and otherwise it is opaque.
    Mask(f32),
    /// How much it hides of what is behind.
    Blend,
}

/// An image, and how a surface reads it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Texture {
    /// Textures of one model share each image.
    pub image: Arc<Image>,
    /// How it is filtered and repeated.
    pub sampler: Sampler,
    /// Which of [`Geometry::uvs`](crate::Geometry::uvs) places it.
    pub uv_set: usize,
    /// From those coordinates to the image's.
    pub uv_transform: Affine2,
}

/// Decoded pixels.
#[non_exhaustive]
pub struct Image {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// Four bytes a pixel, in rows from the top.
    pub rgba: Vec<u8>,
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({} by {})", self.width, self.height)
    }
}

/// How a texture is filtered and repeated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Sampler {
    /// Where a texel is larger than a pixel.
    pub magnify: Sampling,
    /// Where it is smaller.
    pub minify: Sampling,
    /// Between mipmaps, if it uses them.
    pub mipmaps: Option<Sampling>,
    /// Along U, and along V.
    pub wrap: [Wrap; 2],
}

/// How a value between texels is found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sampling {
    /// It is the nearest one's.
    Nearest,
    /// It is a blend of those around.
    Linear,
}

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The texture again.
    Repeat,
    /// Its mirror image.
    Mirror,
    /// More of the edge.
    Clamp,
}
