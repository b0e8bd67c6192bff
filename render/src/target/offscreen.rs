//! Drawing to an image in memory.

use ash::vk;
use gpu_allocator::MemoryLocation;

use crate::canvas::{Canvas, Destination};
use crate::gpu::commands::Use;
use crate::gpu::memory::{Buffer, Image, ImageShape};
use crate::{Backdrop, DrawList, Gpu, Renderer, Result, Stats};

/// An image of one view or two, which needs no display.
pub struct OffscreenTarget {
    canvas: Canvas,
    image: Image,
    pixels: Buffer,
    gpu: Gpu,
}

impl OffscreenTarget {
    /// One view of this width and height.
    pub fn new(renderer: &Renderer, size: [u32; 2]) -> Result<OffscreenTarget> {
        OffscreenTarget::with_views(renderer, size, 1)
    }

    /// Both eyes, each of this width and height, drawn in one multiview pass as for a headset.
    pub fn stereo(renderer: &Renderer, size: [u32; 2]) -> Result<OffscreenTarget> {
        OffscreenTarget::with_views(renderer, size, 2)
    }

    fn with_views(renderer: &Renderer, size: [u32; 2], layers: u32) -> Result<OffscreenTarget> {
        let gpu = renderer.gpu();
        let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC;
        let image = Image::new(gpu, ImageShape { layers, ..ImageShape::new(size, vk::Format::R8G8B8A8_SRGB, usage) })?;
        let bytes = size[0] as usize * size[1] as usize * 4 * layers as usize;
        Ok(OffscreenTarget {
            canvas: renderer.canvas(image.shape, &[image.raw()], &[])?,
            pixels: Buffer::new(gpu, bytes, vk::BufferUsageFlags::TRANSFER_DST, MemoryLocation::GpuToCpu)?,
            image,
            gpu: gpu.clone(),
        })
    }
}

impl Drop for OffscreenTarget {
    fn drop(&mut self) {
        let _ = self.gpu.wait_idle();
    }
}

impl Renderer {
    /// Draws a frame that no one will see, and does not wait for it: for measuring.
    pub fn draw_offscreen(&mut self, target: &mut OffscreenTarget, list: &DrawList) -> Result<Stats> {
        self.next_frame(list, &target.gpu)?;
        let size = self.economy().area_px(target.canvas.size);
        self.draw(list, Destination { canvas: &target.canvas, image: 0, window: None, size }, |_| ())
    }

    /// Draws a frame and waits for its sRGB pixels. Two views are side by side, the left eye's on the left. Alpha is
    /// straight with [`Backdrop::Transparent`], and otherwise premultiplied.
    pub fn capture(
        &mut self,
        target: &mut OffscreenTarget,
        list: &DrawList,
    ) -> Result<(echoform_assets::Image, Stats)> {
        self.next_frame(list, &target.gpu)?;
        let to = Destination { canvas: &target.canvas, image: 0, window: None, size: target.canvas.size };
        let stats = self.draw(list, to, |commands| {
            commands.transition(target.image.raw(), Use::Attachment, Use::CopySource);
            let copy = (vk::PipelineStageFlags::TRANSFER, vk::AccessFlags::TRANSFER_WRITE);
            commands.barrier(copy, copy);
            commands.copy_from_image(&target.image, &target.pixels);
            commands.barrier(copy, (vk::PipelineStageFlags::HOST, vk::AccessFlags::HOST_READ));
        })?;
        target.gpu.wait_idle()?;

        let ([width, height], views) = (target.canvas.size, target.canvas.views);
        let rows: Vec<&[u8]> = target.pixels.bytes().chunks(width as usize * 4).collect();
        let side_by_side = (0..height).flat_map(|row| (0..views).map(move |view| (view * height + row) as usize));
        let mut rgba = side_by_side.map(|row| rows[row]).collect::<Vec<_>>().concat();
        if list.backdrop == Backdrop::Transparent {
            rgba.as_chunks_mut().0.iter_mut().filter(|pixel| pixel[3] < u8::MAX).for_each(straighten);
        }
        Ok((echoform_assets::Image { width: width * views, height, rgba, ..Default::default() }, stats))
    }
}

/// Undoes premultiplying. Straight alpha cannot add light without hiding anything, so a glow gets the least that holds it.
fn straighten(pixel: &mut [u8; 4]) {
    let light = [0, 1, 2].map(|channel| (f32::from(pixel[channel]) / 255.0).powf(2.2));
    let alpha = light.into_iter().fold(f32::from(pixel[3]) / 255.0, f32::max);
    let [red, green, blue] = light.map(|light| (light / alpha.max(1e-6)).powf(1.0 / 2.2));
    *pixel = [red, green, blue, alpha].map(|value| (value * 255.0 + 0.5) as u8);
}
