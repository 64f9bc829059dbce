//! Materials, and their textures.

use std::sync::Arc;

use gltf::json::material::AlphaMode;
use gltf::json::texture::{self, MagFilter, MinFilter, WrappingMode};
use gltf::json::{self, Index};
use tickwright_core::Result;
use tickwright_core::math::Vec3;

use super::{Document, at, known};
use crate::error::error;
use crate::{Alpha, Image, Material, Sampler, Sampling, Texture, Wrap};

type Images = [Option<Arc<Image>>];

impl Document<'_> {
    pub(super) fn material(&self, json: &json::Material, images: &Images) -> Result<Arc<Material>> {
        let texture = |reference: Option<(Index<json::Texture>, u32)>| {
            reference.map(|(index, uv_set)| self.texture(index, uv_set, images)).transpose()
        };
        let plain = |info: &Option<texture::Info>| {
            texture(info.as_ref().map(|info| (info.index, info.tex_coord)))
        };
        let pbr = &json.pbr_metallic_roughness;
        let (normal, occlusion) = (json.normal_texture.as_ref(), json.occlusion_texture.as_ref());
        let extensions = json.extensions.as_ref();
        let glow = extensions.and_then(|all| all.emissive_strength.as_ref());
        Ok(Arc::new(Material {
            name: json.name.clone().unwrap_or_default(),
            base_colour: pbr.base_color_factor.0.into(),
            base_colour_texture: plain(&pbr.base_color_texture)?,
            metallic: pbr.metallic_factor.0,
            roughness: pbr.roughness_factor.0,
            metallic_roughness_texture: plain(&pbr.metallic_roughness_texture)?,
            normal_texture: texture(normal.map(|info| (info.index, info.tex_coord)))?,
            normal_scale: normal.map_or(1.0, |info| info.scale),
            occlusion_texture: texture(occlusion.map(|info| (info.index, info.tex_coord)))?,
            occlusion_strength: occlusion.map_or(1.0, |info| info.strength.0),
            emissive: Vec3::from(json.emissive_factor.0)
                * glow.map_or(1.0, |glow| glow.emissive_strength.0),
            emissive_texture: plain(&json.emissive_texture)?,
            alpha: match known(&json.alpha_mode, "alphaMode")? {
                AlphaMode::Opaque => Alpha::Opaque,
                AlphaMode::Mask => Alpha::Mask(json.alpha_cutoff.unwrap_or_default().0),
                AlphaMode::Blend => Alpha::Blend,
            },
            double_sided: json.double_sided,
            unlit: extensions.is_some_and(|all| all.unlit.is_some()),
        }))
    }

    fn texture(&self, index: Index<json::Texture>, set: u32, images: &Images) -> Result<Texture> {
        if set > 1 {
            return Err(error!(Limit, "it uses TEXCOORD_{set}, and only two sets are supported"));
        }
        let json = at(&self.json.textures, index, "texture")?;
        let image = at(images, json.source, "image")?.clone().expect("a texture's image is used");
        let sampler = match json.sampler {
            Some(index) => sampler(at(&self.json.samplers, index, "sampler")?),
            None => sampler(&texture::Sampler::default()),
        };
        Ok(Texture { image, sampler: sampler?, uv_set: set as usize })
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
