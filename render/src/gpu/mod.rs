//! The Vulkan device, and owners that free what is made from it.

pub(crate) mod census;
pub(crate) mod commands;
mod create;
pub(crate) mod layouts;
pub(crate) mod memory;
pub(crate) mod owned;
pub(crate) mod upload;
mod validation;

use std::mem::ManuallyDrop;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ash::vk;
use gpu_allocator::vulkan::Allocator;
use raw_window_handle::RawDisplayHandle;

pub use create::VulkanHooks;
pub use validation::ValidationLog;

use crate::Result;

/// What to ask of Vulkan.
#[derive(Clone, Copy, Debug, Default)]
pub struct GpuOptions {
    /// The display that windows will be on, if there are to be any.
    pub display: Option<RawDisplayHandle>,
    /// Turns on Khronos's validation layer, which must be installed. `ECHOFORM_VALIDATION=1` does too.
    pub validation: bool,
    #[doc(hidden)]
    pub _more: (),
}

/// The handles that an OpenXR session is bound to.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RawHandles {
    /// The instance.
    pub instance: vk::Instance,
    /// The GPU.
    pub physical_device: vk::PhysicalDevice,
    /// The device.
    pub device: vk::Device,
    /// The family of the one queue, whose index in it is 0.
    pub queue_family: u32,
}

/// A Vulkan 1.1 device with multiview. Clones share it, and it lives until the last of them and of its resources.
///
/// The queue is used only inside calls on a [`Renderer`](crate::Renderer) or a target, and when those are dropped.
/// Make those calls on the thread that calls OpenXR, which uses the queue too.
#[derive(Clone)]
pub struct Gpu(Arc<Shared>);

struct Shared {
    device: ash::Device,
    physical: vk::PhysicalDevice,
    queue: Mutex<vk::Queue>,
    allocator: ManuallyDrop<Mutex<Allocator>>,
    abilities: Abilities,
    // Last, so that it is dropped after the device is destroyed.
    instance: create::Instance,
}

/// What the chosen GPU offers.
pub(crate) struct Abilities {
    pub name: String,
    pub properties: vk::PhysicalDeviceProperties,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    pub queue_family: u32,
    pub timestamp_bits: u32,
    pub depth_format: vk::Format,
    pub anisotropy: bool,
    pub density_maps: bool,
    pub presents: bool,
    /// Whether a census was asked for, and the driver will say how long its shaders are.
    pub describes_shaders: bool,
}

impl Gpu {
    /// Opens the best GPU there is. `ECHOFORM_GPU` chooses another, by part of its name.
    pub fn new(options: &GpuOptions) -> Result<Gpu> {
        create::open(options, None)
    }

    /// Opens the GPU that an OpenXR runtime asks for, letting it create the instance and the device.
    pub fn with_hooks(options: &GpuOptions, hooks: &dyn VulkanHooks) -> Result<Gpu> {
        create::open(options, Some(hooks))
    }

    /// The handles, which stay valid while any clone of this lives.
    pub fn raw(&self) -> RawHandles {
        RawHandles {
            instance: self.instance().handle(),
            physical_device: self.0.physical,
            device: self.device().handle(),
            queue_family: self.abilities().queue_family,
        }
    }

    /// The GPU's name, as its driver gives it.
    pub fn name(&self) -> &str {
        &self.abilities().name
    }

    /// Whether the "GPU" is a driver that draws on the CPU.
    pub fn is_software(&self) -> bool {
        self.abilities().properties.device_type == vk::PhysicalDeviceType::CPU
    }

    /// Whether fragment density maps can be attached, which fixed foveation needs.
    pub fn supports_foveation(&self) -> bool {
        self.abilities().density_maps
    }

    /// What the validation layer has objected to. The log outlives the device, so it also sees leaks.
    pub fn validation_log(&self) -> ValidationLog {
        self.0.instance.log.clone()
    }

    /// Blocks until the GPU has finished all that it was given.
    pub fn wait_idle(&self) -> Result<()> {
        // SAFETY: the lock gives this thread the queue.
        Ok(unsafe { self.device().queue_wait_idle(*self.queue()) }?)
    }

    pub(crate) fn is_discrete(&self) -> bool {
        self.abilities().properties.device_type == vk::PhysicalDeviceType::DISCRETE_GPU
    }

    pub(crate) fn is(&self, other: &Gpu) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(crate) fn entry(&self) -> &ash::Entry {
        &self.0.instance.entry
    }

    pub(crate) fn instance(&self) -> &ash::Instance {
        &self.0.instance.raw
    }

    pub(crate) fn device(&self) -> &ash::Device {
        &self.0.device
    }

    pub(crate) fn abilities(&self) -> &Abilities {
        &self.0.abilities
    }

    pub(crate) fn queue(&self) -> MutexGuard<'_, vk::Queue> {
        lock(&self.0.queue)
    }

    fn allocator(&self) -> MutexGuard<'_, Allocator> {
        lock(&self.0.allocator)
    }
}

impl std::fmt::Debug for Gpu {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_tuple("Gpu").field(&self.name()).finish()
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        // SAFETY: every resource holds a `Gpu`, so none is left, and the allocator is not used again.
        unsafe {
            let _ = self.device.device_wait_idle();
            ManuallyDrop::drop(&mut self.allocator);
            self.device.destroy_device(None);
        }
    }
}

/// Locks a mutex whose data stays usable even if a thread panicked while holding it.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use std::ffi::{CStr, c_void};

    use super::*;
    use crate::{DrawList, Error, OffscreenTarget, Preset, Renderer};

    /// A real device, on which one function has been replaced.
    fn gpu_with(name: &CStr, replacement: *const c_void, validation: bool) -> Gpu {
        let mut gpu = Gpu::new(&GpuOptions { validation, ..GpuOptions::default() }).unwrap();
        let shared = Arc::get_mut(&mut gpu.0).unwrap();
        let (instance, device) = (&shared.instance.raw, shared.device.handle());
        // SAFETY: the replacement has the function's signature, and the rest are the device's own.
        shared.device = unsafe {
            let real =
                |name: &CStr| instance.get_device_proc_addr(device, name.as_ptr()).map_or(std::ptr::null(), |f| f as _);
            ash::Device::load_with(|wanted| if wanted == name { replacement } else { real(wanted) }, device)
        };
        gpu
    }

    #[test]
    fn a_lost_device_is_an_error_each_time_and_can_still_be_dropped() {
        extern "system" fn lost(_: vk::Queue, _: u32, _: *const vk::SubmitInfo<'_>, _: vk::Fence) -> vk::Result {
            vk::Result::ERROR_DEVICE_LOST
        }
        let mut renderer = Renderer::new(&gpu_with(c"vkQueueSubmit", lost as _, false), Preset::Quest2).unwrap();
        let mut target = OffscreenTarget::new(&renderer, [8, 8]).unwrap();
        for _ in 0..3 {
            assert_eq!(renderer.draw_offscreen(&mut target, &DrawList::default()), Err(Error::DeviceLost));
        }
    }

    /// Every other test relies on the log being empty, so this one shows that it need not be.
    #[test]
    fn the_validation_log_hears_of_a_leak() {
        extern "system" fn forget(_: vk::Device, _: vk::Fence, _: *const vk::AllocationCallbacks<'_>) {}
        let gpu = gpu_with(c"vkDestroyFence", forget as _, true);
        let log = gpu.validation_log();
        drop((gpu.create(&vk::FenceCreateInfo::default()).unwrap(), gpu));
        assert!(
            log.messages().iter().any(|message| message.contains("has not been destroyed")),
            "{:?}",
            log.messages()
        );
    }
}
