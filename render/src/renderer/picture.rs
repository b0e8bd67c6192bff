//! Drawing a scene into one of the interface's textures, as for a thumbnail.

use ash::vk;

use crate::canvas::{Canvas, Destination};
use crate::frame::Frame;
use crate::gpu::commands::Use;
use crate::gpu::memory::{Image, ImageShape};
use crate::plan::Plan;
use crate::{DrawList, Renderer, Result};

/// What pictures are drawn with. It is apart from the main view's frames, so that neither waits for the other.
pub(super) struct Pictures {
    frame: Frame,
    plan: Plan,
    /// One for each of the latest sizes, the newest last.
    canvases: Vec<(Canvas, Image)>,
}

const KEPT_SIZES: usize = 4;

impl Renderer {
    /// Draws the list's first eye into the interface texture `id`, which is made or resized to suit. It has no shadows,
    /// and nothing is read back. Call it at most once between frames, since it waits for the picture before.
    pub fn draw_picture(&mut self, id: u64, size: [u32; 2], list: &DrawList) -> Result<()> {
        self.check_owns(list, self.gpu())?;
        let mut pictures = match self.pictures.take() {
            Some(pictures) => pictures,
            None => {
                let frame = Frame::new(self.uploader(), 0)?;
                Box::new(Pictures { frame, plan: Plan::without_shadows(), canvases: Vec::new() })
            }
        };
        let drawn = self.draw_with(&mut pictures, id, size, list);
        self.pictures = Some(pictures);
        drawn
    }

    fn draw_with(&mut self, pictures: &mut Pictures, id: u64, size: [u32; 2], list: &DrawList) -> Result<()> {
        let Pictures { frame, plan, canvases } = pictures;
        frame.reclaim()?;
        if canvases.iter().all(|(canvas, _)| canvas.size != size) {
            let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC;
            let image = Image::new(self.gpu(), ImageShape::new(size, vk::Format::R8G8B8A8_SRGB, usage))?;
            canvases.push((self.canvas(image.shape, &[image.raw()], &[])?, image));
            canvases.drain(..canvases.len().saturating_sub(KEPT_SIZES));
        }
        let Some((canvas, image)) = canvases.iter().find(|(canvas, _)| canvas.size == size) else { return Ok(()) };
        let texture = self.painter.ui_textures.for_picture(&self.painter.uploader, id, size)?;
        let to = Destination { canvas, image: 0, window: None, size };
        self.painter.draw(frame, plan, list, to, crate::Economy::FULL, |commands| {
            commands.transition(image.raw(), Use::Attachment, Use::CopySource);
            commands.transition(texture.image.raw(), Use::Discarded, Use::CopyTarget);
            commands.copy_image(image, &texture.image);
            commands.fill_mips(&texture.image, Use::CopyTarget);
        })?;
        Ok(())
    }
}
