//! Copies to the GPU's own memory. Any thread can prepare one; a frame's command buffer then carries it out.

use std::sync::Arc;

use ash::vk;
use gpu_allocator::MemoryLocation;

use super::Gpu;
use super::commands::{Commands, Region, Use};
use super::memory::{Buffer, Image, ImageShape};
use crate::Result;

/// About the most that one copy holds, and that [`crate::Renderer::stream`] sends with one frame.
pub(crate) const STREAMED_BYTES: usize = 4 << 20;

/// A copy that is waiting to be recorded, or to finish.
pub(crate) struct Upload {
    staging: Buffer,
    pub bytes: usize,
    to: Destination,
}

enum Destination {
    Buffer { buffer: Arc<Buffer>, offset: usize },
    Image { image: Arc<Image>, origin: [u32; 2], size: [u32; 2], was: Use, is_last: bool },
}

impl Upload {
    pub fn to_buffer(gpu: &Gpu, buffer: &Arc<Buffer>, offset: usize, bytes: &[u8]) -> Result<Upload> {
        let to = Destination::Buffer { buffer: buffer.clone(), offset };
        Ok(Upload { staging: Buffer::staging(gpu, bytes)?, bytes: bytes.len(), to })
    }

    /// Replaces a rectangle of a texture that has been filled before.
    pub fn patch(gpu: &Gpu, image: &Arc<Image>, origin: [u32; 2], size: [u32; 2], rgba: &[u8]) -> Result<Upload> {
        let to = Destination::Image { image: image.clone(), origin, size, was: Use::Sampled, is_last: true };
        Ok(Upload { staging: Buffer::staging(gpu, rgba)?, bytes: rgba.len(), to })
    }

    /// Records copies, after the draws that read what they replace and before those that read the result.
    pub fn record_all(uploads: &[Upload], commands: Commands<'_>) {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
        if uploads.is_empty() {
            return;
        }
        let shaders = Stage::VERTEX_SHADER | Stage::COMPUTE_SHADER;
        commands
            .barrier((shaders | Stage::TRANSFER, Access::TRANSFER_WRITE), (Stage::TRANSFER, Access::TRANSFER_WRITE));
        uploads.iter().for_each(|upload| upload.record(commands));
        let reads = Access::VERTEX_ATTRIBUTE_READ | Access::INDEX_READ | Access::SHADER_READ;
        commands.barrier((Stage::TRANSFER, Access::TRANSFER_WRITE), (Stage::VERTEX_INPUT | shaders, reads));
    }

    fn record(&self, commands: Commands<'_>) {
        match &self.to {
            Destination::Buffer { buffer, offset } => commands.copy_buffer(&self.staging, buffer, *offset, self.bytes),
            Destination::Image { image, origin, size, was, is_last } => {
                commands.transition(image.raw(), *was, Use::CopyTarget);
                commands.copy_to_image(&self.staging, Region { origin: *origin, ..Region::whole(image.raw(), *size) });
                if *is_last {
                    commands.fill_mips(image, Use::CopyTarget);
                }
            }
        }
    }
}

/// A buffer in the GPU's memory that will hold `elements` once `uploads` have run.
pub(crate) fn buffer<T: bytemuck::Pod>(
    gpu: &Gpu,
    usage: vk::BufferUsageFlags,
    elements: &[T],
    uploads: &mut Vec<Upload>,
) -> Result<Arc<Buffer>> {
    let usage = usage | vk::BufferUsageFlags::TRANSFER_DST;
    let buffer = Arc::new(Buffer::new(gpu, size_of_val(elements), usage, MemoryLocation::GpuOnly)?);
    for (index, part) in bytemuck::cast_slice(elements).chunks(STREAMED_BYTES).enumerate() {
        uploads.push(Upload::to_buffer(gpu, &buffer, index * STREAMED_BYTES, part)?);
    }
    Ok(buffer)
}

/// A mipmapped texture that will hold `rgba` once `uploads` have run.
pub(crate) fn texture(
    gpu: &Gpu,
    format: vk::Format,
    size: [u32; 2],
    rgba: &[u8],
    uploads: &mut Vec<Upload>,
) -> Result<Arc<Image>> {
    check_pixels(size, rgba)?;
    let image = Arc::new(Image::new(gpu, ImageShape::new(size, format, vk::ImageUsageFlags::SAMPLED).mipmapped())?);
    let ([width, height], row_bytes) = (size, (4 * size[0] as usize).max(1));
    let band_rows = STREAMED_BYTES.div_ceil(row_bytes);
    for (band, top) in rgba.chunks(band_rows * row_bytes).zip((0..).step_by(band_rows)) {
        let (rows, was) = ((band.len() / row_bytes) as u32, if top == 0 { Use::Discarded } else { Use::CopyTarget });
        let to = Destination::Image {
            image: image.clone(),
            origin: [0, top],
            size: [width, rows],
            was,
            is_last: top + rows == height,
        };
        uploads.push(Upload { staging: Buffer::staging(gpu, band)?, bytes: band.len(), to });
    }
    Ok(image)
}

pub(crate) fn check_pixels([width, height]: [u32; 2], rgba: &[u8]) -> Result<()> {
    if rgba.len() as u128 != u128::from(width) * u128::from(height) * 4 {
        let cause = format!("a texture of {width} by {height} pixels came with {} bytes", rgba.len());
        return Err(crate::Error::Unsupported(cause));
    }
    Ok(())
}
