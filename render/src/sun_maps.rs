//! The two shadow maps.

use std::sync::Arc;

use ash::vk;

use crate::gpu::memory::{Image, ImageShape};
use crate::gpu::owned::Owned;
use crate::pass::{self, PassKind, SHADOW_FORMAT};
use crate::pipeline::{Pass, Passes};
use crate::{Quality, Result};

pub(crate) struct SunMaps {
    /// Differs from that of any that these replace.
    pub id: u64,
    pub pass: Arc<Pass>,
    pub moving: SunMap,
    pub still: SunMap,
    pub sampler: Owned<vk::Sampler>,
    /// Until a pass has cleared them, they may not even be bound.
    pub are_new: bool,
}

pub(crate) struct SunMap {
    pub framebuffer: Owned<vk::Framebuffer>,
    pub image: Image,
}

impl SunMaps {
    pub fn new(passes: &Passes, quality: &Quality) -> Result<SunMaps> {
        let pass = passes.get(PassKind::Shadow)?;
        let gpu = pass.raw.gpu();
        let map = |side: u32| {
            let usage = vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT | vk::ImageUsageFlags::SAMPLED;
            let image = Image::new(gpu, ImageShape::new([side; 2], SHADOW_FORMAT, usage))?;
            Result::<_>::Ok(SunMap { framebuffer: pass::framebuffer(&pass.raw, &[image.view.raw], [side; 2])?, image })
        };
        let sampler = vk::SamplerCreateInfo::default()
            .mag_filter(vk::Filter::LINEAR)
            .min_filter(vk::Filter::LINEAR)
            .address_mode_u(vk::SamplerAddressMode::CLAMP_TO_EDGE)
            .address_mode_v(vk::SamplerAddressMode::CLAMP_TO_EDGE)
            .compare_enable(true)
            .compare_op(vk::CompareOp::GREATER_OR_EQUAL);
        let (moving, still) = (map(quality.moving_shadow_px)?, map(quality.still_shadow_px)?);
        Ok(SunMaps { id: crate::unique(), sampler: gpu.create(&sampler)?, pass, moving, still, are_new: true })
    }
}
