//! Materials, and their textures.

use std::sync::Arc;

use gltf::json::material::AlphaMode;
use gltf::json::texture::{self, MagFilter, MinFilter, WrappingMode};
use gltf::json::{self, Index};
use serde::Deserialize;
use tickwright_core::Result;
use tickwright_core::math::glam::Affine2;
use tickwright_core::math::{self, Vec2, Vec3};

use super::extensions::{Others, TEXTURE_TRANSFORM};
use super::{Document, at, check_finite, images, known};
use crate::error::error;
use crate::{Alpha, Image, Material, Sampler, Sampling, Texture, Wrap};

type Images = [Option<Arc<Image>>];

/// What a material says of one of its textures. The `gltf` crate has three types for it.
struct Reference<'a> {
    index: Index<json::Texture>,
    uv_set: u32,
    extensions: Option<&'a Others>,
}

macro_rules! reference {
    ($info:expr) => {
        $info.as_ref().map(|info| Reference {
            index: info.index,
            uv_set: info.tex_coord,
            extensions: info.extensions.as_ref().map(|all| &all.others),
        })
    };
}

/// `KHR_texture_transform`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TextureTransform {
    offset: [f32; 2],
    rotation: f32,
    scale: Option<[f32; 2]>,
    tex_coord: Option<u32>,
}

impl TextureTransform {
    fn matrix(&self) -> Result<Affine2> {
        let scale = self.scale.map_or(Vec2::ONE, Vec2::from);
        let (sin, cos) = (math::sin(self.rotation), math::cos(self.rotation));
        // The angle is anticlockwise as the image is seen, and V goes down.
        let along_u = Vec2::new(cos, -sin) * scale.x;
        let along_v = Vec2::new(sin, cos) * scale.y;
        let matrix = Affine2::from_cols(along_u, along_v, self.offset.into());
        check_finite(&matrix.to_cols_array())?;
        Ok(matrix)
    }
}

impl Document<'_> {
    pub(super) fn material(&self, json: &json::Material, images: &Images) -> Result<Arc<Material>> {
        let texture = |reference: Option<Reference<'_>>| {
            reference.map(|reference| self.texture(&reference, images)).transpose()
        };
        let pbr = &json.pbr_metallic_roughness;
        let (normal, occlusion) = (json.normal_texture.as_ref(), json.occlusion_texture.as_ref());
        let extensions = json.extensions.as_ref();
        let glow = extensions.and_then(|all| all.emissive_strength.as_ref());
        Ok(Arc::new(Material {
            name: json.name.clone().unwrap_or_default(),
            base_colour: pbr.base_color_factor.0.into(),
            base_colour_texture: texture(reference!(pbr.base_color_texture))?,
            metallic: pbr.metallic_factor.0,
            roughness: pbr.roughness_factor.0,
            metallic_roughness_texture: texture(reference!(pbr.metallic_roughness_texture))?,
            normal_texture: texture(reference!(normal))?,
            normal_scale: normal.map_or(1.0, |info| info.scale),
            occlusion_texture: texture(reference!(occlusion))?,
            occlusion_strength: occlusion.map_or(1.0, |info| info.strength.0),
            emissive: Vec3::from(json.emissive_factor.0)
                * glow.map_or(1.0, |glow| glow.emissive_strength.0),
            emissive_texture: texture(reference!(json.emissive_texture))?,
            alpha: match known(&json.alpha_mode, "alphaMode")? {
                AlphaMode::Opaque => Alpha::Opaque,
                AlphaMode::Mask => Alpha::Mask(json.alpha_cutoff.unwrap_or_default().0),
                AlphaMode::Blend => Alpha::Blend,
            },
            double_sided: json.double_sided,
            unlit: extensions.is_some_and(|all| all.unlit.is_some()),
        }))
    }

    fn texture(&self, reference: &Reference<'_>, images: &Images) -> Result<Texture> {
        let transform: TextureTransform =
            TEXTURE_TRANSFORM.on(reference.extensions)?.unwrap_or_default();
        let set = transform.tex_coord.unwrap_or(reference.uv_set);
        if set > 1 {
            return Err(error!(Limit, "it uses TEXCOORD_{set}, and only two sets are supported"));
        }
        let json = at(&self.json.textures, reference.index, "texture")?;
        let image =
            at(images, images::source(json)?, "image")?.clone().expect("a texture's image is used");
        let sampler = match json.sampler {
            Some(index) => sampler(at(&self.json.samplers, index, "sampler")?),
            None => sampler(&texture::Sampler::default()),
        };
        Ok(Texture {
            image,
            sampler: sampler?,
            uv_set: set as usize,
            uv_transform: transform.matrix()?,
        })
    }
}

fn sampler(json: &texture::Sampler) -> Result<Sampler> {
    use Sampling::{Linear, Nearest};
    let magnify = match json.mag_filter.map(|filter| known(&filter, "magFilter")).transpose()? {
        Some(MagFilter::Nearest) => Nearest,
        Some(MagFilter::Linear) | None => Linear,
    };
    let min_filter = json.min_filter.map(|filter| known(&filter, "minFilter")).transpose()?;
    let (minify, mipmaps) = match min_filter {
        Some(MinFilter::Nearest) => (Nearest, None),
        Some(MinFilter::Linear) => (Linear, None),
        Some(MinFilter::NearestMipmapNearest) => (Nearest, Some(Nearest)),
        Some(MinFilter::LinearMipmapNearest) => (Linear, Some(Nearest)),
        Some(MinFilter::NearestMipmapLinear) => (Nearest, Some(Linear)),
        Some(MinFilter::LinearMipmapLinear) | None => (Linear, Some(Linear)),
    };
    let wrap = [known(&json.wrap_s, "wrapS")?, known(&json.wrap_t, "wrapT")?];
    let wrap = wrap.map(|mode| match mode {
        WrappingMode::Repeat => Wrap::Repeat,
        WrappingMode::MirroredRepeat => Wrap::Mirror,
        WrappingMode::ClampToEdge => Wrap::Clamp,
    });
    Ok(Sampler { magnify, minify, mipmaps, wrap })
}
