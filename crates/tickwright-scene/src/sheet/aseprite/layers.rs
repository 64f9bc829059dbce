//! Which layers show, and how strongly.

use aseprite_loader::binary::chunks::layer::{LayerFlags, LayerType};
use tickwright_core::{Error, Result};

use super::document::Document;

/// The library's own constant for this is wrong.
const IS_REFERENCE: u16 = 0x40;
/// Flags of the header. Without them a file has anything there.
const LAYERS_HAVE_OPACITY: u32 = 1;
const GROUPS_HAVE_OPACITY: u32 = 2;

/// What a group hands down to the layers in it.
#[derive(Clone, Copy)]
struct Inherited {
    is_shown: bool,
    opacity: u8,
}

/// Each layer's opacity, which is 0 if it does not show. A layer or a group that is chosen by name
/// shows even if it is hidden.
pub fn opacities(document: &Document<'_>, chosen: Option<&str>) -> Result<Vec<u8>> {
    let chosen: Vec<&str> =
        chosen.iter().flat_map(|names| names.split(',')).map(str::trim).collect();
    let names = || document.layers.iter().map(|layer| layer.name);
    if let Some(unknown) = chosen.iter().find(|name| names().all(|own| own != **name)) {
        return Err(Error::unknown_name("layer", unknown, names()));
    }
    let top = Inherited { is_shown: chosen.is_empty(), opacity: u8::MAX };
    let mut groups: Vec<Inherited> = Vec::new();
    let mut opacities = Vec::new();
    for layer in &document.layers {
        groups.truncate(layer.child_level.into());
        let above = groups.last().copied().unwrap_or(top);
        let is_visible =
            layer.flags.contains(LayerFlags::VISIBLE) && layer.flags.bits() & IS_REFERENCE == 0;
        let is_group = layer.layer_type == LayerType::Group;
        let flag = if is_group { GROUPS_HAVE_OPACITY } else { LAYERS_HAVE_OPACITY };
        let opacity = if document.header.flags & flag == 0 { u8::MAX } else { layer.opacity };
        let own = Inherited {
            is_shown: chosen.contains(&layer.name) || (above.is_shown && is_visible),
            opacity: multiply(above.opacity, opacity),
        };
        groups.push(own);
        opacities.push(if own.is_shown { own.opacity } else { 0 });
    }
    Ok(opacities)
}

pub fn multiply(a: u8, b: u8) -> u8 {
    ((u32::from(a) * u32::from(b) + 127) / 255) as u8
}
