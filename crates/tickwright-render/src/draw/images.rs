//! Images on the GPU, with their mipmaps.

use std::borrow::Cow;

use tickwright_core::math::UVec2;

use super::storage::{texture, view, write_level};
use crate::gpu::Gpu;

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Srgb,
    Linear,
}

/// An image that is too large for the device starts at the first mipmap that is not.
pub fn upload(gpu: &Gpu, size: UVec2, rgba: &[u8], encoding: Encoding) -> wgpu::TextureView {
    let most = gpu.device.limits().max_texture_dimension_2d;
    let mut levels = std::iter::successors(Some((size, Cow::Borrowed(rgba))), |(size, rgba)| {
        let half = (*size / 2).max(UVec2::ONE);
        (half != *size).then(|| (half, halve(*size, half, rgba, encoding).into()))
    })
    .skip_while(|(size, _)| size.max_element() > most)
    .peekable();
    let size = levels.peek().map_or(UVec2::ONE, |(size, _)| *size);
    let format = match encoding {
        Encoding::Srgb => wgpu::TextureFormat::Rgba8UnormSrgb,
        Encoding::Linear => wgpu::TextureFormat::Rgba8Unorm,
    };
    let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
    let mip_level_count = size.max_element().ilog2() + 1;
    let view =
        view(gpu, &wgpu::TextureDescriptor { mip_level_count, ..texture(size, format, usage) });
    for (level, (size, rgba)) in (0..).zip(levels) {
        write_level(gpu, view.texture(), level, size, &rgba);
    }
    view
}

/// Each pixel is the mean of four. Light is near enough to the square of an sRGB value.
fn halve(size: UVec2, half: UVec2, rgba: &[u8], encoding: Encoding) -> Vec<u8> {
    let pixels = rgba.as_chunks::<4>().0;
    let at = |place: UVec2| {
        let place = place.min(size - 1);
        pixels[place.y as usize * size.x as usize + place.x as usize]
    };
    let mean = |place: UVec2| -> [u8; 4] {
        let four = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|step| at(2 * place + step));
        std::array::from_fn(|channel| {
            let values = four.map(|pixel| f32::from(pixel[channel]));
            let mean = match encoding == Encoding::Srgb && channel < 3 {
                true => (values.iter().map(|own| own * own).sum::<f32>() / 4.0).sqrt(),
                false => values.iter().sum::<f32>() / 4.0,
            };
            (mean + 0.5) as u8
        })
    };
    (0..half.y).flat_map(|y| (0..half.x).map(move |x| UVec2::new(x, y))).flat_map(mean).collect()
}
