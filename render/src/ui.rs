//! The interface's textures, and the texture that the panel is drawn into.

use std::sync::Arc;

use ash::vk;
use echoform_assets::Wrap;

use crate::gpu::layouts::{Binding, Sets};
use crate::gpu::memory::{Image, ImageShape};
use crate::gpu::owned::Owned;
use crate::gpu::upload::{self, Upload};
use crate::pass::{self, UI_FORMAT};
use crate::pipeline::Pass;
use crate::{Error, Panel, Result, Uploader};

const MAX_PANEL_PX: f32 = 4096.0;

pub(crate) struct UiTexture {
    pub set: Sets,
    /// For the panel's texture: a framebuffer on its first mip level, and the view that that needs.
    pub target: Option<(Owned<vk::Framebuffer>, Owned<vk::ImageView>)>,
    pub image: Arc<Image>,
}

#[derive(Default)]
pub(crate) struct UiTextures {
    by_id: Vec<(u64, Arc<UiTexture>)>,
    pub panel: Option<Arc<UiTexture>>,
    /// A digest of what the panel's texture holds. A notice stays the same for hundreds of frames.
    panel_digest: Option<u32>,
}

impl UiTexture {
    fn new(uploader: &Uploader, image: Arc<Image>) -> Result<UiTexture> {
        let set = uploader.0.layouts.batch_sets(1)?;
        set.write(0, &[Binding::Texture(&image), Binding::Sampler(uploader.0.sampler(false, [Wrap::Clamp; 2])?)]);
        Ok(UiTexture { set, target: None, image })
    }
}

impl UiTextures {
    pub fn get(&self, id: u64) -> Option<&Arc<UiTexture>> {
        self.by_id.iter().find(|(known, _)| *known == id).map(|(_, texture)| texture)
    }

    pub fn all(&self) -> impl Iterator<Item = &Arc<UiTexture>> {
        self.by_id.iter().map(|(_, texture)| texture).chain(&self.panel)
    }

    pub fn set(
        &mut self,
        uploader: &Uploader,
        id: u64,
        origin: Option<[u32; 2]>,
        size: [u32; 2],
        rgba: &[u8],
        uploads: &mut Vec<Upload>,
    ) -> Result<()> {
        upload::check_pixels(size, rgba)?;
        self.panel_digest = None;
        let gpu = &uploader.0.gpu;
        let fits = |texture: &&Arc<UiTexture>| match origin {
            Some(origin) => {
                (0..2).all(|axis| origin[axis].saturating_add(size[axis]) <= texture.image.shape.size[axis])
            }
            None => size == texture.image.shape.size,
        };
        match (self.get(id).filter(fits), origin) {
            (Some(_), _) if rgba.is_empty() => {}
            (Some(texture), _) => {
                uploads.push(Upload::patch(gpu, &texture.image, origin.unwrap_or_default(), size, rgba)?)
            }
            (None, Some(_)) => return Err(Error::Unsupported(format!("a patch lies outside interface texture {id}"))),
            (None, None) => {
                self.replace(uploader, id, upload::texture(gpu, UI_FORMAT, size, rgba, uploads)?)?;
            }
        }
        Ok(())
    }

    /// The texture `id`, at this size, for a picture to be copied into.
    pub fn for_picture(&mut self, uploader: &Uploader, id: u64, size: [u32; 2]) -> Result<Arc<UiTexture>> {
        self.panel_digest = None;
        if let Some(texture) = self.get(id).filter(|texture| texture.image.shape.size == size) {
            return Ok(texture.clone());
        }
        let shape = ImageShape::new(size, UI_FORMAT, vk::ImageUsageFlags::SAMPLED).mipmapped();
        self.replace(uploader, id, Arc::new(Image::new(&uploader.0.gpu, shape)?))
    }

    fn replace(&mut self, uploader: &Uploader, id: u64, image: Arc<Image>) -> Result<Arc<UiTexture>> {
        let texture = Arc::new(UiTexture::new(uploader, image)?);
        self.free(id);
        self.by_id.push((id, texture.clone()));
        Ok(texture)
    }

    pub fn free(&mut self, id: u64) {
        self.panel_digest = None;
        self.by_id.retain(|(known, _)| *known != id);
    }

    /// Makes the panel's texture the size that it asks for, and tells whether it has to be drawn again.
    pub fn fit_panel(&mut self, uploader: &Uploader, pass: &Pass, panel: &Panel) -> Result<bool> {
        let digest = Some(panel.ui.digest());
        let has_changed = std::mem::replace(&mut self.panel_digest, digest) != digest;
        let size = (panel.ui.size_points * panel.pixels_per_point)
            .to_array()
            .map(|side| (side.min(MAX_PANEL_PX).round() as u32).max(1));
        if self.panel.as_ref().is_some_and(|texture| texture.image.shape.size == size) {
            return Ok(has_changed);
        }
        let gpu = &uploader.0.gpu;
        let shape =
            ImageShape::new(size, UI_FORMAT, vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::SAMPLED);
        // The panel is read from near by, so three levels keep its text from sparkling.
        let image = Image::new(gpu, ImageShape { mips: shape.mipmapped().mips.min(3), ..shape.mipmapped() })?;
        let view = shape.view_of(gpu, image.raw())?;
        let target = Some((pass::framebuffer(&pass.raw, &[view.raw], size)?, view));
        self.panel = Some(Arc::new(UiTexture { target, ..UiTexture::new(uploader, Arc::new(image))? }));
        Ok(true)
    }
}
