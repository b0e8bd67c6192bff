//! Chooses a GPU and opens it.

use std::ffi::CStr;
use std::mem::ManuallyDrop;
use std::sync::{Arc, Mutex};

use ash::{ext, khr, vk};
use gpu_allocator::AllocationSizes;
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};

use super::{Abilities, Gpu, GpuOptions, Shared, ValidationLog};
use crate::{Error, Result};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// Lets an OpenXR runtime create the instance and the device, as `XR_KHR_vulkan_enable2` has it. An error is the
/// message to show.
///
/// # Safety
///
/// Each method must return a live handle, made as `info` describes (more extensions are fine), that nothing else
/// will destroy.
pub unsafe trait VulkanHooks {
    /// `xrCreateVulkanInstanceKHR`.
    fn create_instance(&self, entry: &ash::Entry, info: &vk::InstanceCreateInfo<'_>) -> Result<vk::Instance, String>;

    /// `xrGetVulkanGraphicsDevice2KHR`.
    fn physical_device(&self, instance: vk::Instance) -> Result<vk::PhysicalDevice, String>;

    /// `xrCreateVulkanDeviceKHR`.
    fn create_device(
        &self,
        entry: &ash::Entry,
        physical_device: vk::PhysicalDevice,
        info: &vk::DeviceCreateInfo<'_>,
    ) -> Result<vk::Device, String>;
}

/// Owns the instance, the loader behind it and the messenger that reports to `log`.
pub(super) struct Instance {
    pub raw: ash::Instance,
    pub log: ValidationLog,
    messenger: Option<vk::DebugUtilsMessengerEXT>,
    pub entry: ash::Entry,
}

impl Instance {
    fn new(options: &GpuOptions, hooks: Option<&dyn VulkanHooks>) -> Result<Instance> {
        // SAFETY: the system's loader is trusted to be one.
        let entry = unsafe { ash::Entry::load() }.map_err(|error| Error::NoVulkan(error.to_string()))?;
        let validation = options.validation || std::env::var_os("ECHOFORM_VALIDATION").is_some_and(|on| on == "1");
        let mut extensions = match options.display {
            Some(display) => ash_window::enumerate_required_extensions(display)?.to_vec(),
            None => Vec::new(),
        };
        let log = ValidationLog::default();
        let application = vk::ApplicationInfo::default().application_name(c"Echoform").api_version(vk::API_VERSION_1_1);
        let layers = [VALIDATION_LAYER.as_ptr()];
        let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut checks = vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
        let mut lifetime_messenger = log.messenger_info();
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        if validation {
            extensions.extend([ext::debug_utils::NAME.as_ptr(), ext::validation_features::NAME.as_ptr()]);
            info = info.enabled_layer_names(&layers).push_next(&mut checks).push_next(&mut lifetime_messenger);
        }
        let info = info.enabled_extension_names(&extensions);

        let raw = match hooks {
            Some(hooks) => {
                let handle = hooks.create_instance(&entry, &info).map_err(Error::Unsupported)?;
                // SAFETY: the hooks promise a live instance.
                unsafe { ash::Instance::load(entry.static_fn(), handle) }
            }
            // SAFETY: `info` and all that it points to are alive.
            None => unsafe { entry.create_instance(&info, None) }.map_err(|result| match result {
                vk::Result::ERROR_LAYER_NOT_PRESENT => {
                    Error::Unsupported("Vulkan validation needs its layer: install vulkan-validationlayers".into())
                }
                vk::Result::ERROR_EXTENSION_NOT_PRESENT => Error::NoVulkan("no driver can draw to this display".into()),
                other => other.into(),
            })?,
        };
        let mut instance = Instance { raw, log, messenger: None, entry };
        if validation {
            let utilities = ext::debug_utils::Instance::new(&instance.entry, &instance.raw);
            // SAFETY: the log outlives the messenger, which `drop` destroys.
            let messenger = unsafe { utilities.create_debug_utils_messenger(&instance.log.messenger_info(), None) }?;
            instance.messenger = Some(messenger);
        }
        Ok(instance)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: the device and all surfaces are gone, since they keep this alive.
        unsafe {
            if let Some(messenger) = self.messenger {
                ext::debug_utils::Instance::new(&self.entry, &self.raw).destroy_debug_utils_messenger(messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}

pub(super) fn open(options: &GpuOptions, hooks: Option<&dyn VulkanHooks>) -> Result<Gpu> {
    let instance = Instance::new(options, hooks)?;
    let windowed = options.display.is_some();
    let (physical, abilities) = match hooks {
        Some(hooks) => {
            let physical = hooks.physical_device(instance.raw.handle()).map_err(Error::Unsupported)?;
            (physical, examine(&instance.raw, physical, windowed)?)
        }
        None => choose(&instance.raw, windowed)?,
    };
    let device = create_device(&instance, physical, &abilities, hooks)?;
    let allocator = Allocator::new(&AllocatorCreateDesc {
        instance: instance.raw.clone(),
        device: device.clone(),
        physical_device: physical,
        debug_settings: Default::default(),
        buffer_device_address: false,
        // The default blocks are 256 MB, which a headset would feel.
        allocation_sizes: AllocationSizes::new(32 << 20, 16 << 20),
    })
    // SAFETY: nothing has been made from the device.
    .inspect_err(|_| unsafe { device.destroy_device(None) })?;
    // SAFETY: the device was created with this one queue.
    let queue = Mutex::new(unsafe { device.get_device_queue(abilities.queue_family, 0) });
    tracing::debug!("drawing with {}", abilities.name);
    let allocator = ManuallyDrop::new(Mutex::new(allocator));
    Ok(Gpu(Arc::new(Shared { device, physical, queue, allocator, abilities, instance })))
}

fn choose(instance: &ash::Instance, windowed: bool) -> Result<(vk::PhysicalDevice, Abilities)> {
    let wanted = std::env::var("ECHOFORM_GPU").unwrap_or_default().to_lowercase();
    let mut refusal = Error::NoVulkan("no GPU was found".into());
    let mut usable = Vec::new();
    // SAFETY: the instance is live.
    for physical in unsafe { instance.enumerate_physical_devices() }.unwrap_or_default() {
        match examine(instance, physical, windowed) {
            Ok(abilities) if abilities.name.to_lowercase().contains(&wanted) => usable.push((physical, abilities)),
            Ok(abilities) => {
                refusal = Error::Unsupported(format!("ECHOFORM_GPU matches no GPU; there is {}", abilities.name));
            }
            Err(error) => refusal = error,
        }
    }
    let rank = |abilities: &Abilities| match abilities.properties.device_type {
        vk::PhysicalDeviceType::DISCRETE_GPU => 0,
        vk::PhysicalDeviceType::CPU => 2,
        _ => 1,
    };
    usable.into_iter().min_by_key(|(_, abilities)| (!abilities.presents, rank(abilities))).ok_or(refusal)
}

fn examine(instance: &ash::Instance, physical: vk::PhysicalDevice, windowed: bool) -> Result<Abilities> {
    // SAFETY: these only read from a live GPU, and the 1.1 query waits until the version is known to allow it.
    unsafe {
        let properties = instance.get_physical_device_properties(physical);
        let name = properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned();
        let lacks = |what: &str| Error::Unsupported(format!("{name} lacks {what}: update its driver"));
        if properties.api_version < vk::API_VERSION_1_1 {
            return Err(lacks("Vulkan 1.1"));
        }
        if properties.limits.max_per_stage_descriptor_storage_buffers < super::layouts::STORAGE_BUFFERS {
            return Err(lacks("enough storage buffers"));
        }
        let extensions = instance.enumerate_device_extension_properties(physical)?;
        let offers = |name: &CStr| extensions.iter().any(|offered| offered.extension_name_as_c_str() == Ok(name));

        let mut multiview = vk::PhysicalDeviceMultiviewFeatures::default();
        let mut density = vk::PhysicalDeviceFragmentDensityMapFeaturesEXT::default();
        let mut features = vk::PhysicalDeviceFeatures2::default().push_next(&mut multiview);
        if offers(ext::fragment_density_map::NAME) {
            features = features.push_next(&mut density);
        }
        instance.get_physical_device_features2(physical, &mut features);
        let anisotropy = features.features.sampler_anisotropy == vk::TRUE;
        if multiview.multiview == vk::FALSE {
            return Err(lacks("multiview"));
        }

        let families = instance.get_physical_device_queue_family_properties(physical);
        let family = families
            .iter()
            .position(|family| family.queue_flags.contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE));
        let family = family.ok_or_else(|| lacks("a graphics queue"))?;

        // Floating-point depth is more exact far away, but takes twice the room in a tile.
        let mut depth_formats = [vk::Format::D32_SFLOAT_S8_UINT, vk::Format::D24_UNORM_S8_UINT];
        if cfg!(target_os = "android") {
            depth_formats.reverse();
        }
        let depth_format = depth_formats.into_iter().find(|&format| {
            let features = instance.get_physical_device_format_properties(physical, format).optimal_tiling_features;
            features.contains(vk::FormatFeatureFlags::DEPTH_STENCIL_ATTACHMENT)
        });
        Ok(Abilities {
            depth_format: depth_format.ok_or_else(|| lacks("a depth and stencil format"))?,
            name,
            properties,
            memory: instance.get_physical_device_memory_properties(physical),
            queue_family: family as u32,
            timestamp_bits: families[family].timestamp_valid_bits,
            anisotropy,
            density_maps: density.fragment_density_map == vk::TRUE
                && density.fragment_density_map_non_subsampled_images == vk::TRUE,
            presents: windowed && offers(khr::swapchain::NAME),
            describes_shaders: takes_census() && offers(khr::pipeline_executable_properties::NAME),
        })
    }
}

fn takes_census() -> bool {
    std::env::var_os(super::census::VARIABLE).is_some()
}

fn create_device(
    instance: &Instance,
    physical: vk::PhysicalDevice,
    abilities: &Abilities,
    hooks: Option<&dyn VulkanHooks>,
) -> Result<ash::Device> {
    let queues =
        [vk::DeviceQueueCreateInfo::default().queue_family_index(abilities.queue_family).queue_priorities(&[1.0])];
    let features = vk::PhysicalDeviceFeatures::default()
        .sampler_anisotropy(abilities.anisotropy)
        .occlusion_query_precise(takes_census())
        .pipeline_statistics_query(takes_census());
    let mut shaders =
        vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default().pipeline_executable_info(true);
    let mut multiview = vk::PhysicalDeviceMultiviewFeatures::default().multiview(true);
    let mut density = vk::PhysicalDeviceFragmentDensityMapFeaturesEXT::default()
        .fragment_density_map(true)
        .fragment_density_map_non_subsampled_images(true);
    let mut extensions = Vec::new();
    let mut info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_features(&features)
        .push_next(&mut multiview);
    if abilities.presents {
        extensions.push(khr::swapchain::NAME.as_ptr());
    }
    if abilities.density_maps {
        extensions.push(ext::fragment_density_map::NAME.as_ptr());
        info = info.push_next(&mut density);
    }
    if abilities.describes_shaders {
        extensions.push(khr::pipeline_executable_properties::NAME.as_ptr());
        info = info.push_next(&mut shaders);
    }
    let info = info.enabled_extension_names(&extensions);
    match hooks {
        Some(hooks) => {
            let handle = hooks.create_device(&instance.entry, physical, &info).map_err(Error::Unsupported)?;
            // SAFETY: the hooks promise a live device of this instance.
            Ok(unsafe { ash::Device::load(instance.raw.fp_v1_0(), handle) })
        }
        // SAFETY: `info` asks only for what `examine` found.
        None => Ok(unsafe { instance.raw.create_device(physical, &info, None) }?),
    }
}
