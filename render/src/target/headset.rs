//! Drawing straight into a headset runtime's swapchain.

use ash::vk;

use super::WindowTarget;
use crate::canvas::{Canvas, Destination};
use crate::gpu::commands::{Region, Use};
use crate::gpu::memory::ImageShape;
use crate::{DrawList, Error, Gpu, Renderer, Result, Stats};

/// The images of an OpenXR swapchain.
#[derive(Clone, Copy, Debug)]
pub struct HeadsetImages<'a> {
    /// `R8G8B8A8_SRGB` or `B8G8R8A8_SRGB`. A runtime would take any that is not sRGB for linear.
    pub format: vk::Format,
    /// The width and height of one eye.
    pub size: [u32; 2],
    /// Colour attachments with two layers and one sample. To be shown in a window too, they must be transfer sources.
    pub images: &'a [vk::Image],
    /// For fixed foveation, a two-layer fragment density map for each image; otherwise none.
    pub density_maps: &'a [vk::Image],
}

/// A headset's swapchain. Each image is left in `COLOR_ATTACHMENT_OPTIMAL`, as OpenXR asks.
pub struct HeadsetTarget {
    canvas: Canvas,
    images: Vec<vk::Image>,
    gpu: Gpu,
}

impl HeadsetTarget {
    /// Prepares to draw into a swapchain.
    ///
    /// # Safety
    ///
    /// The images are as [`HeadsetImages`] describes, belong to the renderer's device, and outlive this.
    pub unsafe fn new(renderer: &Renderer, swapchain: &HeadsetImages<'_>) -> Result<HeadsetTarget> {
        let HeadsetImages { format, size, images, density_maps } = *swapchain;
        if ![vk::Format::R8G8B8A8_SRGB, vk::Format::B8G8R8A8_SRGB].contains(&format) {
            return Err(Error::Unsupported(format!("a headset's swapchain must be 8-bit sRGB, not {format:?}")));
        }
        if !density_maps.is_empty() && (density_maps.len() != images.len() || !renderer.gpu().supports_foveation()) {
            return Err(Error::Unsupported("foveation needs a GPU that supports it, and a map for each image".into()));
        }
        let shape = ImageShape { layers: 2, ..ImageShape::new(size, format, vk::ImageUsageFlags::COLOR_ATTACHMENT) };
        let canvas = renderer.canvas(shape, images, density_maps)?;
        Ok(HeadsetTarget { canvas, images: images.to_vec(), gpu: renderer.gpu().clone() })
    }
}

impl Drop for HeadsetTarget {
    fn drop(&mut self) {
        let _ = self.gpu.wait_idle();
    }
}

impl Renderer {
    /// Draws both eyes into the image that the runtime has handed over. The middle of the left eye is also copied to
    /// `desktop`, if that has an image free: the headset never waits for a monitor. Follow it with
    /// [`WindowTarget::present_copy`].
    pub fn draw_to_headset(
        &mut self,
        target: &mut HeadsetTarget,
        image: usize,
        list: &DrawList,
        desktop: Option<&mut WindowTarget>,
    ) -> Result<Stats> {
        let no_image = || Error::Unsupported(format!("the headset's swapchain has no image {image}"));
        let eyes = *target.images.get(image).ok_or_else(no_image)?;
        self.next_frame(list, &target.gpu)?;
        let copy = desktop.and_then(|window| window.take_free_image(self));

        let size = self.economy().area_px(target.canvas.size);
        let to = Destination { canvas: &target.canvas, image, window: copy.map(|copy| copy.sync), size };
        self.draw(list, to, |commands| {
            let Some(copy) = copy else { return };
            commands.transition(eyes, Use::Attachment, Use::CopySource);
            commands.transition(copy.image, Use::Discarded, Use::CopyTarget);
            commands.blit(middle(eyes, size, copy.size), Region::whole(copy.image, copy.size));
            commands.transition(copy.image, Use::CopyTarget, Use::Presented);
            commands.transition(eyes, Use::CopySource, Use::Attachment);
        })
    }
}

/// The largest centred part of an image that has the window's shape.
fn middle(image: vk::Image, [width, height]: [u32; 2], [window_width, window_height]: [u32; 2]) -> Region {
    let size = [
        width.min(height * window_width / window_height).max(1),
        height.min(width * window_height / window_width).max(1),
    ];
    Region { image, mip: 0, origin: [(width - size[0]) / 2, (height - size[1]) / 2], size }
}
