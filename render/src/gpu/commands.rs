//! Recording into a command buffer.

use ash::vk;
use bytemuck::Pod;

use super::layouts::ALL_STAGES;
use super::memory::{Buffer, Image};

/// What an image is being used for, which gives its layout and what a barrier must wait for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Use {
    /// Its contents can go, once earlier work has finished with them.
    Discarded,
    CopySource,
    CopyTarget,
    Sampled,
    Attachment,
    Presented,
}

impl Use {
    fn scope(self) -> (vk::ImageLayout, vk::PipelineStageFlags, vk::AccessFlags) {
        use vk::{AccessFlags as Access, ImageLayout as Layout, PipelineStageFlags as Stage};
        let shaders = Stage::VERTEX_SHADER | Stage::FRAGMENT_SHADER;
        match self {
            Use::Discarded => (Layout::UNDEFINED, Stage::TRANSFER | shaders, Access::empty()),
            Use::CopySource => (Layout::TRANSFER_SRC_OPTIMAL, Stage::TRANSFER, Access::TRANSFER_READ),
            Use::CopyTarget => (Layout::TRANSFER_DST_OPTIMAL, Stage::TRANSFER, Access::TRANSFER_WRITE),
            Use::Sampled => (Layout::SHADER_READ_ONLY_OPTIMAL, shaders, Access::SHADER_READ),
            Use::Attachment => {
                (Layout::COLOR_ATTACHMENT_OPTIMAL, Stage::COLOR_ATTACHMENT_OUTPUT, Access::COLOR_ATTACHMENT_WRITE)
            }
            Use::Presented => (Layout::PRESENT_SRC_KHR, Stage::BOTTOM_OF_PIPE, Access::empty()),
        }
    }
}

/// A rectangle of one mip level of a colour image's first layer.
#[derive(Clone, Copy)]
pub(crate) struct Region {
    pub image: vk::Image,
    pub mip: u32,
    pub origin: [u32; 2],
    pub size: [u32; 2],
}

impl Region {
    pub fn whole(image: vk::Image, size: [u32; 2]) -> Region {
        Region { image, mip: 0, origin: [0; 2], size }
    }

    fn corners(&self) -> [vk::Offset3D; 2] {
        let ([x, y], [width, height]) = (self.origin.map(|v| v as i32), self.size.map(|v| v as i32));
        [vk::Offset3D { x, y, z: 0 }, vk::Offset3D { x: x + width, y: y + height, z: 1 }]
    }

    fn layers(&self, count: u32) -> vk::ImageSubresourceLayers {
        vk::ImageSubresourceLayers::default()
            .aspect_mask(vk::ImageAspectFlags::COLOR)
            .mip_level(self.mip)
            .layer_count(count)
    }

    fn buffer_copy(&self, layers: u32) -> vk::BufferImageCopy {
        vk::BufferImageCopy::default()
            .image_subresource(self.layers(layers))
            .image_offset(self.corners()[0])
            .image_extent(vk::Extent3D { width: self.size[0], height: self.size[1], depth: 1 })
    }
}

/// A command buffer that is being recorded, on this thread alone.
///
/// Every method is sound for the same reason: the frame that owns the buffer keeps each resource that it is given
/// until the buffer has run.
#[derive(Clone, Copy)]
pub(crate) struct Commands<'a> {
    pub device: &'a ash::Device,
    pub raw: vk::CommandBuffer,
}

impl Commands<'_> {
    /// Moves some mip levels, of all layers, from one use to the next.
    pub fn transition_mips(self, image: vk::Image, mips: std::ops::Range<u32>, from: Use, to: Use) {
        let ((old_layout, after, written), (new_layout, before, access)) = (from.scope(), to.scope());
        let range = vk::ImageSubresourceRange::default()
            .aspect_mask(vk::ImageAspectFlags::COLOR)
            .base_mip_level(mips.start)
            .level_count(mips.len() as u32)
            .layer_count(vk::REMAINING_ARRAY_LAYERS);
        let barrier = vk::ImageMemoryBarrier::default()
            .image(image)
            .subresource_range(range)
            .old_layout(old_layout)
            .new_layout(new_layout)
            .src_access_mask(written)
            .dst_access_mask(access)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED);
        // SAFETY: see the type.
        unsafe { self.device.cmd_pipeline_barrier(self.raw, after, before, Default::default(), &[], &[], &[barrier]) }
    }

    pub fn transition(self, image: vk::Image, from: Use, to: Use) {
        self.transition_mips(image, 0..1, from, to);
    }

    /// Makes one kind of access wait for another, in all memory.
    pub fn barrier(
        self,
        earlier: (vk::PipelineStageFlags, vk::AccessFlags),
        later: (vk::PipelineStageFlags, vk::AccessFlags),
    ) {
        let barrier = vk::MemoryBarrier::default().src_access_mask(earlier.1).dst_access_mask(later.1);
        // SAFETY: see the type.
        unsafe {
            self.device.cmd_pipeline_barrier(self.raw, earlier.0, later.0, Default::default(), &[barrier], &[], &[])
        }
    }

    pub fn copy_buffer(self, from: &Buffer, to: &Buffer, to_offset: usize, size: usize) {
        let region = vk::BufferCopy::default().dst_offset(to_offset as u64).size(size as u64);
        // SAFETY: see the type.
        unsafe { self.device.cmd_copy_buffer(self.raw, from.raw(), to.raw(), &[region]) }
    }

    pub fn copy_to_image(self, from: &Buffer, to: Region) {
        let layout = vk::ImageLayout::TRANSFER_DST_OPTIMAL;
        // SAFETY: see the type.
        unsafe { self.device.cmd_copy_buffer_to_image(self.raw, from.raw(), to.image, layout, &[to.buffer_copy(1)]) }
    }

    /// Copies every layer, one after another.
    pub fn copy_from_image(self, from: &Image, to: &Buffer) {
        let copy = Region::whole(from.raw(), from.shape.size).buffer_copy(from.shape.layers);
        let layout = vk::ImageLayout::TRANSFER_SRC_OPTIMAL;
        // SAFETY: see the type.
        unsafe { self.device.cmd_copy_image_to_buffer(self.raw, from.raw(), layout, to.raw(), &[copy]) }
    }

    /// Copies the first level's bytes to an image of the same size, whatever their formats make of them.
    pub fn copy_image(self, from: &Image, to: &Image) {
        let whole = Region::whole(from.raw(), from.shape.size).buffer_copy(1);
        let layers = whole.image_subresource;
        let copy = vk::ImageCopy::default().src_subresource(layers).dst_subresource(layers).extent(whole.image_extent);
        let (source, target) = (vk::ImageLayout::TRANSFER_SRC_OPTIMAL, vk::ImageLayout::TRANSFER_DST_OPTIMAL);
        // SAFETY: see the type.
        unsafe { self.device.cmd_copy_image(self.raw, from.raw(), source, to.raw(), target, &[copy]) }
    }

    pub fn zero(self, buffer: &Buffer, bytes: usize) {
        // SAFETY: see the type.
        unsafe { self.device.cmd_fill_buffer(self.raw, buffer.raw(), 0, bytes as u64, 0) }
    }

    pub fn blit(self, from: Region, to: Region) {
        let blit = vk::ImageBlit::default()
            .src_subresource(from.layers(1))
            .src_offsets(from.corners())
            .dst_subresource(to.layers(1))
            .dst_offsets(to.corners());
        let (source, target) = (vk::ImageLayout::TRANSFER_SRC_OPTIMAL, vk::ImageLayout::TRANSFER_DST_OPTIMAL);
        // SAFETY: see the type.
        unsafe {
            self.device.cmd_blit_image(self.raw, from.image, source, to.image, target, &[blit], vk::Filter::LINEAR)
        }
    }

    /// Fills each mip level from the one above, given the use of the first, and leaves them all ready to sample.
    pub fn fill_mips(self, image: &Image, first: Use) {
        let level =
            |mip| Region { mip, ..Region::whole(image.raw(), image.shape.size.map(|side| (side >> mip).max(1))) };
        self.transition(image.raw(), first, Use::CopySource);
        for mip in 1..image.shape.mips {
            self.transition_mips(image.raw(), mip..mip + 1, Use::Discarded, Use::CopyTarget);
            self.blit(level(mip - 1), level(mip));
            self.transition_mips(image.raw(), mip..mip + 1, Use::CopyTarget, Use::CopySource);
        }
        self.transition_mips(image.raw(), 0..image.shape.mips, Use::CopySource, Use::Sampled);
    }

    /// Begins a pass over the top left `size` of the framebuffer, clearing it to `color` and to the far plane, which is 0.
    pub fn begin_pass(self, pass: vk::RenderPass, framebuffer: vk::Framebuffer, size: [u32; 2], color: [f32; 4]) {
        // Read as a depth and a stencil value, the bits of black are two zeros.
        let clear = [color, [0.0; 4]].map(|float32| vk::ClearValue { color: vk::ClearColorValue { float32 } });
        let info = vk::RenderPassBeginInfo::default()
            .render_pass(pass)
            .framebuffer(framebuffer)
            .render_area(rectangle([0; 2], size))
            .clear_values(&clear);
        // SAFETY: see the type.
        unsafe { self.device.cmd_begin_render_pass(self.raw, &info, vk::SubpassContents::INLINE) }
        self.set_viewport(size, 1.0);
        self.set_scissor([0; 2], size);
    }

    pub fn end_pass(self) {
        // SAFETY: see the type.
        unsafe { self.device.cmd_end_render_pass(self.raw) }
    }

    pub fn set_viewport(self, [width, height]: [u32; 2], max_depth: f32) {
        let viewport = vk::Viewport::default().width(width as f32).height(height as f32).max_depth(max_depth);
        // SAFETY: see the type.
        unsafe { self.device.cmd_set_viewport(self.raw, 0, &[viewport]) }
    }

    pub fn set_scissor(self, origin: [u32; 2], size: [u32; 2]) {
        // SAFETY: see the type.
        unsafe { self.device.cmd_set_scissor(self.raw, 0, &[rectangle(origin, size)]) }
    }

    pub fn bind_pipeline(self, pipeline: vk::Pipeline) {
        // SAFETY: see the type.
        unsafe { self.device.cmd_bind_pipeline(self.raw, vk::PipelineBindPoint::GRAPHICS, pipeline) }
    }

    pub fn bind_set(self, layout: vk::PipelineLayout, index: u32, set: vk::DescriptorSet) {
        let graphics = vk::PipelineBindPoint::GRAPHICS;
        // SAFETY: see the type.
        unsafe { self.device.cmd_bind_descriptor_sets(self.raw, graphics, layout, index, &[set], &[]) }
    }

    pub fn bind_kernel(self, pipeline: vk::Pipeline) {
        // SAFETY: see the type.
        unsafe { self.device.cmd_bind_pipeline(self.raw, vk::PipelineBindPoint::COMPUTE, pipeline) }
    }

    pub fn bind_set_to_compute(self, layout: vk::PipelineLayout, index: u32, set: vk::DescriptorSet) {
        let compute = vk::PipelineBindPoint::COMPUTE;
        // SAFETY: see the type.
        unsafe { self.device.cmd_bind_descriptor_sets(self.raw, compute, layout, index, &[set], &[]) }
    }

    pub fn dispatch(self, across: u32, down: u32) {
        // SAFETY: see the type.
        unsafe { self.device.cmd_dispatch(self.raw, across, down, 1) }
    }

    pub fn bind_vertices(self, binding: u32, buffer: &Buffer) {
        // SAFETY: see the type.
        unsafe { self.device.cmd_bind_vertex_buffers(self.raw, binding, &[buffer.raw()], &[0]) }
    }

    pub fn bind_indices(self, buffer: &Buffer, kind: vk::IndexType) {
        // SAFETY: see the type.
        unsafe { self.device.cmd_bind_index_buffer(self.raw, buffer.raw(), 0, kind) }
    }

    pub fn push(self, layout: vk::PipelineLayout, constants: &impl Pod) {
        // SAFETY: see the type.
        unsafe { self.device.cmd_push_constants(self.raw, layout, ALL_STAGES, 0, bytemuck::bytes_of(constants)) }
    }

    pub fn draw(self, vertices: std::ops::Range<u32>, instances: std::ops::Range<u32>) {
        let (vertex_count, instance_count) = (vertices.len() as u32, instances.len() as u32);
        // SAFETY: see the type.
        unsafe { self.device.cmd_draw(self.raw, vertex_count, instance_count, vertices.start, instances.start) }
    }

    pub fn draw_indexed(self, indices: std::ops::Range<u32>, instances: std::ops::Range<u32>) {
        let (index_count, instance_count) = (indices.len() as u32, instances.len() as u32);
        // SAFETY: see the type. Indices are checked against their vertices before they reach a buffer.
        unsafe {
            self.device.cmd_draw_indexed(self.raw, index_count, instance_count, indices.start, 0, instances.start)
        }
    }
}

fn rectangle([x, y]: [u32; 2], [width, height]: [u32; 2]) -> vk::Rect2D {
    vk::Rect2D { offset: vk::Offset2D { x: x as i32, y: y as i32 }, extent: vk::Extent2D { width, height } }
}
