//! The images that both eyes are drawn to, and their fixed foveation.

use std::ptr;

use ash::vk::{self, Handle as _};
use openxr::SwapchainUsageFlags as Usage;
use openxr::sys::{self, Handle as _};

use crate::error::During;
use crate::raw::{blank, check};
use crate::{Error, ErrorKind, Result};

/// The compositor reads any other 8-bit format as linear, which would band.
const FORMATS: [vk::Format; 2] = [vk::Format::R8G8B8A8_SRGB, vk::Format::B8G8R8A8_SRGB];

/// The runtime's images. They belong to the session, and must be idle and without views when it is dropped.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Images {
    /// An 8-bit sRGB format.
    pub format: vk::Format,
    /// The size of one eye.
    pub extent: vk::Extent2D,
    /// Each has one sample and two layers, left eye first. It comes and must go in `COLOR_ATTACHMENT_OPTIMAL`.
    pub color: Vec<vk::Image>,
    /// With foveation, a two-layer `R8G8_UNORM` fragment density map for each colour image, which the runtime fills and
    /// keeps in `FRAGMENT_DENSITY_MAP_OPTIMAL_EXT`. Otherwise empty.
    pub density_maps: Vec<vk::Image>,
}

/// How coarsely the edges of the view are shaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Foveation {
    Off,
    Low,
    Medium,
    High,
}

/// What stays the same when the images are made again.
#[derive(Clone, Copy)]
pub(crate) struct Plan {
    pub recommended: [u32; 2],
    pub largest: [u32; 2],
    pub copy_source: bool,
    pub foveated: bool,
}

pub(crate) struct Swapchain {
    pub plan: Plan,
    pub chain: openxr::Swapchain<openxr::Vulkan>,
    pub images: Images,
}

impl Swapchain {
    pub fn new(session: &openxr::Session<openxr::Vulkan>, plan: Plan, scale: f32) -> Result<Swapchain> {
        let Plan { recommended, largest, copy_source, foveated } = plan;
        let [width, height] = [0, 1].map(|axis| ((recommended[axis] as f32 * scale) as u32).max(16).min(largest[axis]));
        let extent = vk::Extent2D { width, height };
        let offered = session.enumerate_swapchain_formats().during("xrEnumerateSwapchainFormats")?;
        let format = FORMATS.into_iter().find(|format| offered.contains(&(format.as_raw() as u32)));
        let format =
            format.ok_or_else(|| Error::new(ErrorKind::Unsupported, "the runtime has no 8-bit sRGB format"))?;
        let foveation = sys::SwapchainCreateInfoFoveationFB {
            flags: sys::SwapchainCreateFoveationFlagsFB::FRAGMENT_DENSITY_MAP,
            ..blank!(sys::SwapchainCreateInfoFoveationFB)
        };
        let copied = if copy_source { Usage::TRANSFER_SRC } else { Usage::EMPTY };
        let info = sys::SwapchainCreateInfo {
            next: if foveated { ptr::from_ref(&foveation).cast() } else { ptr::null() },
            usage_flags: Usage::COLOR_ATTACHMENT | Usage::SAMPLED | copied,
            format: format.as_raw().into(),
            sample_count: 1,
            width: extent.width,
            height: extent.height,
            face_count: 1,
            array_size: 2,
            mip_count: 1,
            ..blank!(sys::SwapchainCreateInfo)
        };
        let mut handle = sys::Swapchain::NULL;
        // SAFETY: the session is alive and every pointer is to a local. The wrapper then owns the new handle.
        let chain = unsafe {
            check((session.instance().fp().create_swapchain)(session.as_raw(), &info, &mut handle))
                .during("xrCreateSwapchain")?;
            openxr::Swapchain::from_raw(session.clone(), handle)
        };
        let (color, density_maps) = enumerate(&chain, foveated).during("xrEnumerateSwapchainImages")?;
        Ok(Swapchain { plan, chain, images: Images { format, extent, color, density_maps } })
    }

    pub fn set_foveation(&self, session: &openxr::Session<openxr::Vulkan>, level: Foveation) -> openxr::Result<()> {
        let functions = session.instance().exts().fb_swapchain_update_state;
        let Some(functions) = functions.filter(|_| !self.images.density_maps.is_empty()) else { return Ok(()) };
        let level = match level {
            Foveation::Off => openxr::FoveationLevelFB::NONE,
            Foveation::Low => openxr::FoveationLevelFB::LOW,
            Foveation::Medium => openxr::FoveationLevelFB::MEDIUM,
            Foveation::High => openxr::FoveationLevelFB::HIGH,
        };
        let dynamic = openxr::FoveationDynamicFB::DISABLED;
        let profile = Some(openxr::FoveationLevelProfile { level, vertical_offset: 0.0, dynamic });
        // A profile may be destroyed as soon as it has been applied.
        let profile = session.create_foveation_profile(profile)?;
        let state = blank!(sys::SwapchainStateFoveationFB);
        let state = sys::SwapchainStateFoveationFB { profile: profile.as_raw(), ..state };
        // SAFETY: the swapchain and the profile are alive, and `state` starts with the base header.
        check(unsafe { (functions.update_swapchain)(self.chain.as_raw(), ptr::from_ref(&state).cast()) }).map(drop)
    }
}

fn enumerate(
    chain: &openxr::Swapchain<openxr::Vulkan>,
    foveated: bool,
) -> openxr::Result<(Vec<vk::Image>, Vec<vk::Image>)> {
    let enumerate = chain.instance().fp().enumerate_swapchain_images;
    let mut count = 0;
    // SAFETY: with a capacity of zero, only `count` is written.
    check(unsafe { enumerate(chain.as_raw(), 0, &mut count, ptr::null_mut()) })?;
    let mut images = vec![blank!(sys::SwapchainImageVulkanKHR); count as usize];
    let mut maps = vec![blank!(sys::SwapchainImageFoveationVulkanFB); if foveated { images.len() } else { 0 }];
    for (image, map) in images.iter_mut().zip(&mut maps) {
        image.next = ptr::from_mut(map).cast();
    }
    // SAFETY: `images` holds `count` tagged structures, and `maps` does not move until the call returns.
    check(unsafe { enumerate(chain.as_raw(), count, &mut count, images.as_mut_ptr().cast()) })?;
    if maps.iter().any(|map| map.image == 0) {
        maps.clear();
    }
    let density_map = |map: &sys::SwapchainImageFoveationVulkanFB| vk::Image::from_raw(map.image);
    Ok((images.iter().map(|it| vk::Image::from_raw(it.image)).collect(), maps.iter().map(density_map).collect()))
}
