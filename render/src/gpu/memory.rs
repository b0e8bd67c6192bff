//! Buffers and images, with the memory behind them.

use ash::vk;
use bytemuck::Pod;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};

use super::Gpu;
use super::owned::Owned;
use crate::{Error, Result};

/// A piece of one of the allocator's blocks.
struct Piece {
    allocation: Allocation,
    gpu: Gpu,
}

impl Piece {
    fn new(gpu: &Gpu, requirements: vk::MemoryRequirements, location: MemoryLocation, linear: bool) -> Result<Piece> {
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let description = AllocationCreateDesc { name: "", requirements, location, linear, allocation_scheme };
        let allocation = gpu.allocator().allocate(&description)?;
        Ok(Piece { allocation, gpu: gpu.clone() })
    }
}

impl Drop for Piece {
    fn drop(&mut self) {
        let _ = self.gpu.allocator().free(std::mem::take(&mut self.allocation));
    }
}

pub(crate) struct Buffer {
    handle: Owned<vk::Buffer>,
    memory: Piece,
    size: usize,
    usage: vk::BufferUsageFlags,
}

impl Buffer {
    pub fn new(gpu: &Gpu, size: usize, usage: vk::BufferUsageFlags, location: MemoryLocation) -> Result<Buffer> {
        // Vulkan has no empty buffers, and a shader's array must have room for one element.
        let size = size.max(256);
        let handle = gpu.create(&vk::BufferCreateInfo::default().size(size as u64).usage(usage))?;
        // SAFETY: the buffer is new, and the memory is allocated to its requirements.
        unsafe {
            let memory = Piece::new(gpu, gpu.device().get_buffer_memory_requirements(handle.raw), location, true)?;
            gpu.device().bind_buffer_memory(handle.raw, memory.allocation.memory(), memory.allocation.offset())?;
            Ok(Buffer { handle, memory, size, usage })
        }
    }

    /// A buffer that the CPU writes and the GPU reads.
    pub fn mapped(gpu: &Gpu, size: usize, usage: vk::BufferUsageFlags) -> Result<Buffer> {
        Buffer::new(gpu, size, usage, MemoryLocation::CpuToGpu)
    }

    /// The source of a copy, holding `bytes`.
    pub fn staging(gpu: &Gpu, bytes: &[u8]) -> Result<Buffer> {
        let mut buffer = Buffer::mapped(gpu, bytes.len(), vk::BufferUsageFlags::TRANSFER_SRC)?;
        buffer.write(0, bytes);
        Ok(buffer)
    }

    pub fn raw(&self) -> vk::Buffer {
        self.handle.raw
    }

    /// The contents of a mapped buffer.
    pub fn bytes(&self) -> &[u8] {
        self.memory.allocation.mapped_slice().unwrap_or_default()
    }

    /// Writes into a mapped buffer, `first` elements from its start.
    pub fn write<T: Pod>(&mut self, first: usize, elements: &[T]) {
        let (offset, bytes) = (first * size_of::<T>(), bytemuck::cast_slice(elements));
        self.memory.allocation.mapped_slice_mut().unwrap_or_default()[offset..][..bytes.len()].copy_from_slice(bytes);
    }

    /// Replaces a mapped buffer's contents. Returns whether it had to grow, which changes its handle.
    pub fn refill<T: Pod>(&mut self, elements: &[T]) -> Result<bool> {
        let grows = size_of_val(elements) > self.size;
        if grows {
            *self = Buffer::mapped(self.handle.gpu(), size_of_val(elements).next_power_of_two(), self.usage)?;
        }
        self.write(0, elements);
        Ok(grows)
    }

    /// Makes a buffer that only the GPU writes hold at least `size`. Returns whether it had to grow, losing its contents.
    pub fn reserve(&mut self, size: usize) -> Result<bool> {
        let grows = size > self.size;
        if grows {
            *self = Buffer::new(self.handle.gpu(), size.next_power_of_two(), self.usage, MemoryLocation::GpuOnly)?;
        }
        Ok(grows)
    }
}

/// The shape of an [`Image`].
#[derive(Clone, Copy)]
pub(crate) struct ImageShape {
    pub size: [u32; 2],
    pub format: vk::Format,
    pub usage: vk::ImageUsageFlags,
    pub layers: u32,
    pub mips: u32,
    pub samples: vk::SampleCountFlags,
}

impl ImageShape {
    pub fn new(size: [u32; 2], format: vk::Format, usage: vk::ImageUsageFlags) -> ImageShape {
        ImageShape { size, format, usage, layers: 1, mips: 1, samples: vk::SampleCountFlags::TYPE_1 }
    }

    /// The same with every mip level, and the uses that filling them takes.
    pub fn mipmapped(self) -> ImageShape {
        let usage = self.usage | vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST;
        ImageShape { mips: self.size[0].max(self.size[1]).max(1).ilog2() + 1, usage, ..self }
    }

    pub fn range(&self) -> vk::ImageSubresourceRange {
        let aspect = match self.format {
            vk::Format::D16_UNORM => vk::ImageAspectFlags::DEPTH,
            vk::Format::D24_UNORM_S8_UINT | vk::Format::D32_SFLOAT_S8_UINT => {
                vk::ImageAspectFlags::DEPTH | vk::ImageAspectFlags::STENCIL
            }
            _ => vk::ImageAspectFlags::COLOR,
        };
        vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(self.mips).layer_count(self.layers)
    }

    /// A view of all of an image that has this shape.
    pub fn view_of(&self, gpu: &Gpu, image: vk::Image) -> Result<Owned<vk::ImageView>> {
        let kind = if self.layers > 1 { vk::ImageViewType::TYPE_2D_ARRAY } else { vk::ImageViewType::TYPE_2D };
        let info = vk::ImageViewCreateInfo::default().image(image).view_type(kind).format(self.format);
        gpu.create(&info.subresource_range(self.range()))
    }
}

pub(crate) struct Image {
    pub view: Owned<vk::ImageView>,
    pub shape: ImageShape,
    handle: Owned<vk::Image>,
    _piece: Option<Piece>,
    _lazy_memory: Option<Owned<vk::DeviceMemory>>,
}

impl Image {
    /// A transient attachment gets lazily allocated memory where there is any: on a tile GPU it then exists only
    /// in the tile.
    pub fn new(gpu: &Gpu, shape: ImageShape) -> Result<Image> {
        let [width, height] = shape.size;
        let limit = gpu.abilities().properties.limits.max_image_dimension2_d;
        if width.min(height) == 0 || width.max(height) > limit {
            let cause = format!("an image of {width} by {height} pixels is outside this GPU's range of 1 to {limit}");
            return Err(Error::Unsupported(cause));
        }
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(shape.format)
            .extent(vk::Extent3D { width, height, depth: 1 })
            .mip_levels(shape.mips)
            .array_layers(shape.layers)
            .samples(shape.samples)
            .usage(shape.usage);
        let handle = gpu.create(&info)?;
        let (mut piece, mut lazy_memory) = (None, None);
        // SAFETY: the image is new, and the memory is allocated to its requirements.
        unsafe {
            let needs = gpu.device().get_image_memory_requirements(handle.raw);
            let transient = shape.usage.contains(vk::ImageUsageFlags::TRANSIENT_ATTACHMENT);
            let (memory, offset) = match lazy_memory_type(&gpu.abilities().memory, needs.memory_type_bits) {
                Some(index) if transient => {
                    let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
                    (lazy_memory.insert(gpu.create(&info)?).raw, 0)
                }
                _ => {
                    let piece = piece.insert(Piece::new(gpu, needs, MemoryLocation::GpuOnly, false)?);
                    (piece.allocation.memory(), piece.allocation.offset())
                }
            };
            gpu.device().bind_image_memory(handle.raw, memory, offset)?;
        }
        Ok(Image { view: shape.view_of(gpu, handle.raw)?, shape, handle, _piece: piece, _lazy_memory: lazy_memory })
    }

    pub fn raw(&self) -> vk::Image {
        self.handle.raw
    }
}

fn lazy_memory_type(memory: &vk::PhysicalDeviceMemoryProperties, allowed: u32) -> Option<u32> {
    (0..memory.memory_type_count).find(|&index| {
        let flags = memory.memory_types[index as usize].property_flags;
        allowed & (1 << index) != 0 && flags.contains(vk::MemoryPropertyFlags::LAZILY_ALLOCATED)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lazy_memory_is_chosen_only_where_the_image_allows_it() {
        let mut memory = vk::PhysicalDeviceMemoryProperties { memory_type_count: 3, ..Default::default() };
        memory.memory_types[0].property_flags = vk::MemoryPropertyFlags::DEVICE_LOCAL;
        memory.memory_types[2].property_flags =
            vk::MemoryPropertyFlags::DEVICE_LOCAL | vk::MemoryPropertyFlags::LAZILY_ALLOCATED;
        assert_eq!(lazy_memory_type(&memory, 0b111), Some(2));
        assert_eq!(lazy_memory_type(&memory, 0b011), None);
    }
}
