//! What all of a renderer's models and frames share.

use std::collections::HashMap;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use ash::vk;
use echoform_assets::Wrap;
use gpu_allocator::MemoryLocation;

use crate::gpu::census::Census;
use crate::gpu::layouts::Layouts;
use crate::gpu::memory::{self, Buffer};
use crate::gpu::owned::Owned;
use crate::gpu::upload::{self, Upload};
use crate::gpu::{Gpu, lock};
use crate::{Result, noise, uniforms};

/// How many avatars at a time can give off particles. They share one buffer, so that all particles are one draw.
pub(crate) const SURFACE_SLOTS: u32 = 24;
/// How many points each of those has on its surface.
pub(crate) const SURFACE_POINTS: u32 = 16_384;

/// Whether a texture is magnified without smoothing, and how it wraps.
type Sampling = (bool, [Wrap; 2]);

pub(crate) struct Library {
    pub gpu: Gpu,
    pub layouts: Layouts,
    pub census: Option<Census>,
    /// Whether the renderer's quality draws normal and metallic-roughness maps.
    pub draws_maps: AtomicBool,
    pub surface_points: Arc<Buffer>,
    pub noise: Arc<memory::Image>,
    pub white: Arc<memory::Image>,
    /// Bilinear, and clamped at the edges.
    pub table_sampler: Owned<vk::Sampler>,
    samplers: Mutex<HashMap<Sampling, Owned<vk::Sampler>>>,
    pub free_surfaces: Mutex<Vec<u32>>,
}

impl Library {
    pub fn new(gpu: &Gpu, uploads: &mut Vec<Upload>) -> Result<Library> {
        let size = (SURFACE_SLOTS * SURFACE_POINTS) as usize * size_of::<uniforms::SurfacePoint>();
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::TRANSFER_DST;
        let table_sampler = vk::SamplerCreateInfo::default()
            .mag_filter(vk::Filter::LINEAR)
            .min_filter(vk::Filter::LINEAR)
            .address_mode_u(vk::SamplerAddressMode::CLAMP_TO_EDGE)
            .address_mode_v(vk::SamplerAddressMode::CLAMP_TO_EDGE);
        Ok(Library {
            gpu: gpu.clone(),
            layouts: Layouts::new(gpu)?,
            census: Census::if_asked_for(gpu)?,
            draws_maps: AtomicBool::new(false),
            surface_points: Arc::new(Buffer::new(gpu, size, usage, MemoryLocation::GpuOnly)?),
            noise: upload::texture(gpu, vk::Format::R8G8B8A8_UNORM, [noise::SIDE; 2], &noise::pixels(), uploads)?,
            white: upload::texture(gpu, vk::Format::R8G8B8A8_SRGB, [1, 1], &[255; 4], uploads)?,
            table_sampler: gpu.create(&table_sampler)?,
            samplers: Mutex::default(),
            free_surfaces: Mutex::new((0..SURFACE_SLOTS).rev().map(|slot| slot * SURFACE_POINTS).collect()),
        })
    }

    /// A trilinear sampler that lives as long as this.
    pub fn sampler(&self, nearest: bool, wrap: [Wrap; 2]) -> Result<vk::Sampler> {
        let mut samplers = lock(&self.samplers);
        if let Some(sampler) = samplers.get(&(nearest, wrap)) {
            return Ok(sampler.raw);
        }
        let [across, down] = wrap.map(|wrap| match wrap {
            Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
            Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
            Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        });
        let gpu = &self.gpu;
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(if nearest { vk::Filter::NEAREST } else { vk::Filter::LINEAR })
            .min_filter(vk::Filter::LINEAR)
            .mipmap_mode(vk::SamplerMipmapMode::LINEAR)
            .max_lod(vk::LOD_CLAMP_NONE)
            .address_mode_u(across)
            .address_mode_v(down)
            // On the CPU, anisotropic filtering would take most of the frame.
            .anisotropy_enable(gpu.abilities().anisotropy && !nearest && !gpu.is_software())
            .max_anisotropy(if gpu.is_discrete() { 16.0 } else { 4.0 });
        Ok(samplers.entry((nearest, wrap)).or_insert(gpu.create(&info)?).raw)
    }
}
