//! One owner for every plain Vulkan handle.

use ash::vk;

use super::Gpu;
use crate::Result;

/// A handle that a device creates from one description, and destroys.
pub(crate) trait Handle: Copy {
    /// # Safety
    ///
    /// The handle is this device's, and the GPU has finished with it.
    unsafe fn destroy(self, device: &ash::Device);
}

/// The description of a [`Handle`].
pub(crate) trait Description {
    type Handle: Handle;

    /// # Safety
    ///
    /// The description is valid for this device.
    unsafe fn create(&self, device: &ash::Device) -> ash::prelude::VkResult<Self::Handle>;
}

macro_rules! handles {
    ($($handle:ident: $destroy:ident $(, $info:ident, $create:ident)?;)*) => {$(
        impl Handle for vk::$handle {
            unsafe fn destroy(self, device: &ash::Device) {
                // SAFETY: the caller's promise.
                unsafe { device.$destroy(self, None) }
            }
        }
        $(impl Description for vk::$info<'_> {
            type Handle = vk::$handle;

            unsafe fn create(&self, device: &ash::Device) -> ash::prelude::VkResult<vk::$handle> {
                // SAFETY: the caller's promise.
                unsafe { device.$create(self, None) }
            }
        })?
    )*};
}

handles! {
    Buffer: destroy_buffer, BufferCreateInfo, create_buffer;
    CommandPool: destroy_command_pool, CommandPoolCreateInfo, create_command_pool;
    DescriptorPool: destroy_descriptor_pool, DescriptorPoolCreateInfo, create_descriptor_pool;
    DescriptorSetLayout: destroy_descriptor_set_layout, DescriptorSetLayoutCreateInfo, create_descriptor_set_layout;
    DeviceMemory: free_memory, MemoryAllocateInfo, allocate_memory;
    Fence: destroy_fence, FenceCreateInfo, create_fence;
    Framebuffer: destroy_framebuffer, FramebufferCreateInfo, create_framebuffer;
    Image: destroy_image, ImageCreateInfo, create_image;
    ImageView: destroy_image_view, ImageViewCreateInfo, create_image_view;
    Pipeline: destroy_pipeline;
    PipelineCache: destroy_pipeline_cache, PipelineCacheCreateInfo, create_pipeline_cache;
    PipelineLayout: destroy_pipeline_layout, PipelineLayoutCreateInfo, create_pipeline_layout;
    QueryPool: destroy_query_pool, QueryPoolCreateInfo, create_query_pool;
    RenderPass: destroy_render_pass, RenderPassCreateInfo, create_render_pass;
    Sampler: destroy_sampler, SamplerCreateInfo, create_sampler;
    Semaphore: destroy_semaphore, SemaphoreCreateInfo, create_semaphore;
    ShaderModule: destroy_shader_module, ShaderModuleCreateInfo, create_shader_module;
}

/// Destroys its handle when dropped. Whoever holds it keeps it until the frames that use it have finished.
pub(crate) struct Owned<T: Handle> {
    pub raw: T,
    gpu: Gpu,
}

impl<T: Handle> Owned<T> {
    /// Takes over a handle that was just created on `gpu`.
    pub fn adopt(gpu: &Gpu, raw: T) -> Owned<T> {
        Owned { raw, gpu: gpu.clone() }
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }
}

impl<T: Handle> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: this is the only owner, and frames in flight hold on to the owners that they use.
        unsafe { self.raw.destroy(self.gpu.device()) }
    }
}

impl Gpu {
    pub(crate) fn create<D: Description>(&self, description: &D) -> Result<Owned<D::Handle>> {
        // SAFETY: descriptions are built in this crate, by builders whose lifetimes keep their pointers alive.
        Ok(Owned::adopt(self, unsafe { description.create(self.device()) }?))
    }
}
