//! The connection to a runtime, and the Vulkan objects that only it may create.

use std::path::PathBuf;

use ash::vk::{self, Handle};
use openxr::sys::{self, platform::VkGetInstanceProcAddr};

use crate::error::During;
use crate::loader::{self, START_A_RUNTIME};
use crate::{Capabilities, Error, ErrorKind, Host, Result, capabilities};

pub(crate) const STEREO: openxr::ViewConfigurationType = openxr::ViewConfigurationType::PRIMARY_STEREO;

/// A runtime that has a headset. A process can have one at a time.
pub struct Runtime {
    pub(crate) instance: openxr::Instance,
    pub(crate) system: openxr::SystemId,
    pub(crate) largest_eye_size: [u32; 2],
    pub(crate) blend_modes: Vec<openxr::EnvironmentBlendMode>,
    capabilities: Capabilities,
}

/// The Vulkan objects that a session draws with. The runtime submits to queue 0 of the family during frame calls, so
/// no other thread may use that queue meanwhile.
#[derive(Clone, Copy, Debug)]
pub struct Graphics {
    /// From [`Runtime::create_vulkan_instance`].
    pub instance: vk::Instance,
    /// From [`Runtime::vulkan_physical_device`].
    pub physical_device: vk::PhysicalDevice,
    /// From [`Runtime::create_vulkan_device`].
    pub device: vk::Device,
    /// A family that supports graphics.
    pub queue_family: u32,
}

impl Runtime {
    /// The loader library that [`Runtime::connect`] would use. A bare file name is the system's, and the
    /// program's own path means that it is built in.
    pub fn find_loader(host: &Host) -> Result<PathBuf> {
        Ok(loader::open(host)?.1)
    }

    /// Finds the loader, the active runtime and its headset. The runtime shows `application` to its user.
    pub fn connect(host: &Host, application: &str) -> Result<Runtime> {
        let (entry, _) = loader::open(host)?;
        let no_runtime = |cause: String| Error::new(ErrorKind::NoRuntime, cause).with_fix(START_A_RUNTIME);
        if loader::no_runtime_is_chosen() {
            return Err(no_runtime("no OpenXR runtime is set as the active one".into()));
        }
        let silent = |code| no_runtime(format!("no OpenXR runtime answered (XR_{code:?})"));
        let offered = entry.enumerate_extensions().map_err(silent)?;
        let extensions = capabilities::choose_extensions(&offered);
        if !extensions.khr_vulkan_enable2 {
            return Err(Error::new(ErrorKind::Unsupported, "the OpenXR runtime lacks XR_KHR_vulkan_enable2")
                .with_fix("use a runtime that supports Vulkan, such as SteamVR"));
        }
        let info = openxr::ApplicationInfo {
            application_name: &application[..application.floor_char_boundary(sys::MAX_APPLICATION_NAME_SIZE - 1)],
            engine_name: "Echoform",
            // 1.0 with extensions reaches every runtime; SteamVR has refused 1.1.
            api_version: openxr::Version::new(1, 0, openxr::CURRENT_API_VERSION.patch()),
            ..Default::default()
        };
        let instance = entry.create_instance(&info, &extensions, &[], &host.platform()).map_err(silent)?;
        let system = instance.system(openxr::FormFactor::HEAD_MOUNTED_DISPLAY).map_err(|code| {
            let runtime = instance.properties().map_or("the OpenXR runtime".into(), |it| it.runtime_name);
            Error::new(ErrorKind::NoHeadset, format!("{runtime} sees no headset (XR_{code:?})"))
                .with_fix("connect the headset and wake it")
        })?;

        let views = instance.enumerate_view_configuration_views(system, STEREO);
        let [left, right] = views.during("xrEnumerateViewConfigurationViews")?[..] else {
            return Err(Error::new(ErrorKind::Unsupported, "the headset does not have two views"));
        };
        // Both eyes are layers of one image, so they share a size.
        let eye_size = [
            left.recommended_image_rect_width.max(right.recommended_image_rect_width),
            left.recommended_image_rect_height.max(right.recommended_image_rect_height),
        ];
        let largest_eye_size = [
            left.max_image_rect_width.min(right.max_image_rect_width),
            left.max_image_rect_height.min(right.max_image_rect_height),
        ];
        // The specification demands this call before a session is created.
        let vulkan = instance.graphics_requirements::<openxr::Vulkan>(system);
        let vulkan = vulkan.during("xrGetVulkanGraphicsRequirements2KHR")?;
        tracing::debug!("the runtime wants Vulkan {} or later", vulkan.min_api_version_supported);

        let blend_modes = instance.enumerate_environment_blend_modes(system, STEREO);
        let blend_modes = blend_modes.during("xrEnumerateEnvironmentBlendModes")?;
        let mut capabilities = capabilities::query(&instance, system, &extensions)?;
        (capabilities.eye_size, capabilities.offered_extensions) = (eye_size, capabilities::names(&offered));
        capabilities.passthrough |= blend_modes.contains(&openxr::EnvironmentBlendMode::ALPHA_BLEND);
        Ok(Runtime { instance, system, largest_eye_size, blend_modes, capabilities })
    }

    /// What this runtime and headset offer.
    pub fn capabilities(&self) -> &Capabilities {
        &self.capabilities
    }

    /// `vkCreateInstance`, with whatever the runtime needs added. The caller destroys the instance.
    ///
    /// # Safety
    /// `info` is valid for `vkCreateInstance`.
    pub unsafe fn create_vulkan_instance(
        &self,
        entry: &ash::Entry,
        info: &vk::InstanceCreateInfo,
    ) -> Result<vk::Instance> {
        let info = std::ptr::from_ref(info).cast();
        // SAFETY: the caller vouches for `info`.
        let created = unsafe { self.instance.create_vulkan_instance(self.system, proc_addr(entry), info) };
        let handle = created.during("xrCreateVulkanInstanceKHR")?.map_err(|code| refused("vkCreateInstance", code))?;
        Ok(vk::Instance::from_raw(handle as u64))
    }

    /// The GPU that the headset is connected to.
    ///
    /// # Safety
    /// `instance` came from [`Runtime::create_vulkan_instance`] and is alive.
    pub unsafe fn vulkan_physical_device(&self, instance: vk::Instance) -> Result<vk::PhysicalDevice> {
        // SAFETY: the caller vouches for `instance`.
        let found = unsafe { self.instance.vulkan_graphics_device(self.system, instance.as_raw() as _) };
        let advise = |error: Error| error.with_fix("run the program on the GPU that the headset is plugged into");
        Ok(vk::PhysicalDevice::from_raw(found.during("xrGetVulkanGraphicsDevice2KHR").map_err(advise)? as u64))
    }

    /// `vkCreateDevice`, with whatever the runtime needs added. The caller destroys the device.
    ///
    /// # Safety
    /// `physical_device` came from [`Runtime::vulkan_physical_device`], and `info` is valid for `vkCreateDevice` on it.
    pub unsafe fn create_vulkan_device(
        &self,
        entry: &ash::Entry,
        physical_device: vk::PhysicalDevice,
        info: &vk::DeviceCreateInfo,
    ) -> Result<vk::Device> {
        let (gpu, info) = (physical_device.as_raw() as _, std::ptr::from_ref(info).cast());
        // SAFETY: the caller vouches for both arguments.
        let created = unsafe { self.instance.create_vulkan_device(self.system, proc_addr(entry), gpu, info) };
        let handle = created.during("xrCreateVulkanDeviceKHR")?.map_err(|code| refused("vkCreateDevice", code))?;
        Ok(vk::Device::from_raw(handle as u64))
    }
}

fn proc_addr(entry: &ash::Entry) -> VkGetInstanceProcAddr {
    let function = entry.static_fn().get_instance_proc_addr;
    // SAFETY: both types are `vkGetInstanceProcAddr`; they differ only in how they spell the instance handle.
    unsafe { std::mem::transmute::<vk::PFN_vkGetInstanceProcAddr, VkGetInstanceProcAddr>(function) }
}

fn refused(call: &str, code: i32) -> Error {
    Error::new(ErrorKind::Unsupported, format!("{call} failed with VK_{:?}", vk::Result::from_raw(code)))
        .with_fix("update the graphics driver")
}
