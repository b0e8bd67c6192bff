//! Reads back what the program hands to the compositor, alpha included.

use ash::vk::{self, Handle};
use openxr::sys::{self, Result as Code};

use crate::PICTURE_FILE;
use crate::below::next;
use crate::state::{Binding, with};

pub unsafe extern "system" fn create_swapchain(
    session: sys::Session,
    info: *const sys::SwapchainCreateInfo,
    swapchain: *mut sys::Swapchain,
) -> Code {
    // SAFETY: the caller's arguments are passed on.
    unsafe {
        let mut info = *info;
        with(|layer| {
            layer.camera.size = vk::Extent3D { width: info.width, height: info.height, depth: 1 };
            if layer.situation.photographs {
                info.usage_flags |= sys::SwapchainUsageFlags::TRANSFER_SRC;
            }
        });
        next!(CreateSwapchain(session, &info, swapchain))
    }
}

pub unsafe extern "system" fn acquire_image(
    swapchain: sys::Swapchain,
    info: *const sys::SwapchainImageAcquireInfo,
    index: *mut u32,
) -> Code {
    // SAFETY: the caller's arguments are passed on.
    let (code, index) = unsafe { (next!(AcquireSwapchainImage(swapchain, info, index)), *index) };
    with(|layer| layer.camera.acquired = index as usize);
    code
}

pub unsafe extern "system" fn release_image(
    swapchain: sys::Swapchain,
    info: *const sys::SwapchainImageReleaseInfo,
) -> Code {
    // SAFETY: the caller's arguments are passed on. During this call the queue and the image are the runtime's to use.
    with(|layer| unsafe {
        if let Some(binding) = layer.camera.binding.filter(|_| layer.situation.photographs) {
            let (ty, mut count) = (sys::SwapchainImageVulkanKHR::TYPE, 0);
            let mut images = [sys::SwapchainImageVulkanKHR { ty, next: std::ptr::null_mut(), image: 0 }; 8];
            next!(EnumerateSwapchainImages(swapchain, 8, &mut count, images.as_mut_ptr().cast()));
            let image = vk::Image::from_raw(images[layer.camera.acquired].image);
            let pixels = read_left_eye(binding, image, layer.camera.size).expect("a working device");
            echoform_assets::write_atomically(&layer.folder.join(PICTURE_FILE), &pixels).expect("a writable folder");
        }
        next!(ReleaseSwapchainImage(swapchain, info))
    })
}

/// # Safety
/// `image` is a colour attachment and a transfer source of this size, and nothing else is using the queue.
unsafe fn read_left_eye(binding: Binding, image: vk::Image, size: vk::Extent3D) -> ash::prelude::VkResult<Vec<u8>> {
    use vk::ImageLayout as Layout;
    let bytes = u64::from(size.width * size.height * 4);
    // SAFETY: the caller vouches for the handles, and all that is made here is destroyed once the queue is idle.
    unsafe {
        let entry = ash::Entry::load().expect("the program has loaded Vulkan");
        let instance = ash::Instance::load(entry.static_fn(), binding.instance);
        let device = ash::Device::load(instance.fp_v1_0(), binding.device);
        let queue = device.get_device_queue(binding.queue_family, 0);

        let info = vk::BufferCreateInfo::default().size(bytes).usage(vk::BufferUsageFlags::TRANSFER_DST);
        let buffer = device.create_buffer(&info, None)?;
        let types = instance.get_physical_device_memory_properties(binding.physical_device).memory_types;
        let readable = types.iter().position(|it| it.property_flags.contains(vk::MemoryPropertyFlags::HOST_COHERENT));
        let info = vk::MemoryAllocateInfo::default()
            .allocation_size(device.get_buffer_memory_requirements(buffer).size)
            .memory_type_index(readable.expect("every device has such memory") as u32);
        let memory = device.allocate_memory(&info, None)?;
        device.bind_buffer_memory(buffer, memory, 0)?;

        let info = vk::CommandPoolCreateInfo::default().queue_family_index(binding.queue_family);
        let pool = device.create_command_pool(&info, None)?;
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        let commands = device.allocate_command_buffers(&info)?;
        let colour = vk::ImageAspectFlags::COLOR;
        let change = |from, to| {
            let range = vk::ImageSubresourceRange::default().aspect_mask(colour).level_count(1).layer_count(1);
            let barrier = vk::ImageMemoryBarrier::default()
                .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
                .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE)
                .old_layout(from)
                .new_layout(to)
                .image(image)
                .subresource_range(range);
            let all = vk::PipelineStageFlags::ALL_COMMANDS;
            device.cmd_pipeline_barrier(commands[0], all, all, Default::default(), &[], &[], &[barrier]);
        };
        device.begin_command_buffer(commands[0], &Default::default())?;
        change(Layout::COLOR_ATTACHMENT_OPTIMAL, Layout::TRANSFER_SRC_OPTIMAL);
        let left = vk::ImageSubresourceLayers::default().aspect_mask(colour).layer_count(1);
        let whole = vk::BufferImageCopy::default().image_subresource(left).image_extent(size);
        device.cmd_copy_image_to_buffer(commands[0], image, Layout::TRANSFER_SRC_OPTIMAL, buffer, &[whole]);
        change(Layout::TRANSFER_SRC_OPTIMAL, Layout::COLOR_ATTACHMENT_OPTIMAL);
        device.end_command_buffer(commands[0])?;
        device.queue_submit(queue, &[vk::SubmitInfo::default().command_buffers(&commands)], vk::Fence::null())?;
        device.queue_wait_idle(queue)?;

        let mapped = device.map_memory(memory, 0, bytes, Default::default())?;
        let pixels = std::slice::from_raw_parts(mapped.cast(), bytes as usize).to_vec();
        device.destroy_command_pool(pool, None);
        device.destroy_buffer(buffer, None);
        device.free_memory(memory, None);
        Ok(pixels)
    }
}
