//! Uploads the textures that a model's batches use, each once.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use ash::vk;
use echoform_assets::{Model, SurfaceMap, Wrap};

use super::materials::{NORMAL_MAP, Texture};
use super::{Batch, shrink};
use crate::gpu::memory::Image;
use crate::gpu::upload::{self, Upload};
use crate::{Gpu, Result};

/// The largest side of a texture on a GPU with no memory of its own. One of 4096 takes 85 MB of a Quest's.
const SHARED_MEMORY_TEXTURE_PX: u32 = 2048;

pub(super) struct Uploaded {
    pub image: Arc<Image>,
    pub nearest: bool,
    pub wrap: [Wrap; 2],
}

pub(super) fn upload(
    gpu: &Gpu,
    model: &Model,
    maps: &[SurfaceMap],
    batches: &[Batch],
    uploads: &mut Vec<Upload>,
) -> Result<BTreeMap<Texture, Uploaded>> {
    let (mut all, mut decoded_pixels) = (BTreeMap::new(), 0);
    for texture in batches.iter().flat_map(|batch| batch.style.textures).flatten() {
        if all.contains_key(&texture) {
            continue;
        }
        let source = match texture {
            Texture::Color(index) | Texture::Mask(index) => Cow::Borrowed(&model.images[index]),
            Texture::Map(index) => Cow::Owned(maps[index].decode(&mut decoded_pixels).unwrap_or_else(|error| {
                tracing::warn!("a normal or metallic-roughness map is left out: {error}");
                let is_normal = batches.iter().any(|batch| batch.style.textures[NORMAL_MAP] == Some(texture));
                let rgba = if is_normal { vec![128, 128, 255, 255] } else { vec![255; 4] };
                echoform_assets::Image { width: 1, height: 1, rgba, ..Default::default() }
            })),
        };
        let is_color = matches!(texture, Texture::Color(_));
        let format = if is_color { vk::Format::R8G8B8A8_SRGB } else { vk::Format::R8G8B8A8_UNORM };
        let (size, rgba) =
            shrink::to_fit(&source, if gpu.is_discrete() { u32::MAX } else { SHARED_MEMORY_TEXTURE_PX })?;
        let image = upload::texture(gpu, format, size, &rgba, uploads)?;
        all.insert(texture, Uploaded { image, nearest: source.nearest, wrap: source.wrap });
    }
    Ok(all)
}
