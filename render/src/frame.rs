//! All that one frame in flight owns: its commands, the buffers that it reads, and what it must keep alive.

use std::sync::Arc;

use ash::vk;
use gpu_allocator::MemoryLocation;
use vk::BufferUsageFlags as Usage;

use crate::gpu::commands::{Commands, Region, Use};
use crate::gpu::layouts::{Binding, Sets};
use crate::gpu::memory::{Buffer, Image, ImageShape};
use crate::gpu::owned::Owned;
use crate::gpu::upload::Upload;
use crate::list::trails::{SLOT_ROWS, SLOTS};
use crate::plan::Plan;
use crate::sun_maps::SunMaps;
use crate::ui::UiTexture;
use crate::{DrawList, GpuModel, Result, Sky, Ui, Uploader, daylight, uniforms};

/// Two timestamps, and room to spare: after a multiview pass Mesa's software driver writes one for each view, and
/// crashes if they do not fit.
const QUERIES: u32 = 8;
const END_QUERY: u32 = 4;

pub(crate) struct Frame {
    pool: Owned<vk::CommandPool>,
    commands: vk::CommandBuffer,
    fence: Owned<vk::Fence>,
    in_flight: bool,
    timestamps: Option<Owned<vk::QueryPool>>,
    /// For a window to signal when its image is free.
    pub acquired: Owned<vk::Semaphore>,

    pub set: Sets,
    /// The shadow maps that the set points to, once it has been filled.
    set_is_for: Option<u64>,
    uniforms: Buffer,
    objects: Buffer,
    joints: Buffer,
    emitters: Buffer,
    trails: Buffer,
    trail_stamps: [u64; SLOTS + 1],
    materials: Buffer,
    morph_jobs: Buffer,
    pub morph_sums: Buffer,
    particles: Buffer,
    sky: SkyTable,
    pub instances: Buffer,
    pub shapes: Buffer,
    pub shapes_on_top: Buffer,
    pub panel: UiBuffers,
    pub overlay: UiBuffers,

    pub uploads: Vec<Upload>,
    pub models: Vec<GpuModel>,
    pub ui_textures: Vec<Arc<UiTexture>>,
}

/// The sky without its details, which is worked out again only when the sky changes.
struct SkyTable {
    image: Image,
    staging: Buffer,
    of: Option<Sky>,
    is_waiting: bool,
}

pub(crate) struct UiBuffers {
    pub vertices: Buffer,
    pub indices: Buffer,
}

/// The semaphores that tie a frame to a window's image.
#[derive(Clone, Copy)]
pub(crate) struct WindowSync {
    /// Whether the frame waits for [`Frame::acquired`], which it need not if the image is known to be free.
    pub waits: bool,
    pub rendered: vk::Semaphore,
}

impl Frame {
    /// With room for this many particles, so that it need not grow in play.
    pub fn new(uploader: &Uploader, particles: u32) -> Result<Frame> {
        let gpu = &uploader.0.gpu;
        let pool = vk::CommandPoolCreateInfo::default().queue_family_index(gpu.abilities().queue_family);
        let pool = gpu.create(&pool.flags(vk::CommandPoolCreateFlags::TRANSIENT))?;
        let commands = vk::CommandBufferAllocateInfo::default().command_pool(pool.raw).command_buffer_count(1);
        let queries = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(QUERIES);
        // Sized so that no ordinary scene makes them grow.
        let buffer = |kilobytes: usize, usage| Buffer::mapped(gpu, kilobytes << 10, usage);
        let ui = || {
            Ok::<_, crate::Error>(UiBuffers {
                vertices: buffer(256, Usage::VERTEX_BUFFER)?,
                indices: buffer(128, Usage::INDEX_BUFFER)?,
            })
        };
        let computed =
            |bytes| Buffer::new(gpu, bytes, Usage::STORAGE_BUFFER | Usage::TRANSFER_DST, MemoryLocation::GpuOnly);
        let sampled = vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST;
        let sky = SkyTable {
            image: Image::new(gpu, ImageShape::new(daylight::TABLE_SIZE, vk::Format::R16G16B16A16_SFLOAT, sampled))?,
            staging: Buffer::mapped(gpu, daylight::TABLE_BYTES, Usage::TRANSFER_SRC)?,
            of: None,
            is_waiting: false,
        };
        Ok(Frame {
            // SAFETY: the pool is new, and frees the buffer with itself.
            commands: unsafe { gpu.device().allocate_command_buffers(&commands) }?[0],
            pool,
            fence: gpu.create(&vk::FenceCreateInfo::default())?,
            in_flight: false,
            timestamps: (gpu.abilities().timestamp_bits > 0).then(|| gpu.create(&queries)).transpose()?,
            acquired: gpu.create(&vk::SemaphoreCreateInfo::default())?,
            set: uploader.0.layouts.frame_set()?,
            set_is_for: None,
            uniforms: Buffer::mapped(gpu, size_of::<uniforms::Frame>(), Usage::UNIFORM_BUFFER)?,
            objects: buffer(32, Usage::STORAGE_BUFFER)?,
            joints: buffer(256, Usage::STORAGE_BUFFER)?,
            emitters: buffer(256, Usage::STORAGE_BUFFER)?,
            trails: Buffer::mapped(gpu, (SLOTS + 1) * SLOT_ROWS * size_of::<glam::Vec4>(), Usage::STORAGE_BUFFER)?,
            trail_stamps: [0; SLOTS + 1],
            materials: buffer(128, Usage::STORAGE_BUFFER)?,
            morph_jobs: buffer(32, Usage::STORAGE_BUFFER)?,
            morph_sums: computed(2 << 20)?,
            particles: computed(particles.min(1 << 20) as usize * uniforms::PARTICLE_BYTES)?,
            sky,
            instances: buffer(128, Usage::VERTEX_BUFFER)?,
            shapes: buffer(64, Usage::VERTEX_BUFFER)?,
            shapes_on_top: buffer(64, Usage::VERTEX_BUFFER)?,
            panel: ui()?,
            overlay: ui()?,
            uploads: Vec::new(),
            models: Vec::with_capacity(256),
            ui_textures: Vec::with_capacity(32),
        })
    }

    /// Waits for this frame's last use, lets go of what that kept alive, and returns its time on the GPU.
    pub fn reclaim(&mut self) -> Result<Option<f32>> {
        if !self.in_flight {
            return Ok(None);
        }
        let device = self.pool.gpu().device();
        // SAFETY: the fence was submitted, and once it has signalled nothing uses it.
        unsafe {
            device.wait_for_fences(&[self.fence.raw], true, u64::MAX)?;
            device.reset_fences(&[self.fence.raw])?;
        }
        self.in_flight = false;
        self.uploads.clear();
        self.models.clear();
        self.ui_textures.clear();
        Ok(self.gpu_ms())
    }

    fn gpu_ms(&self) -> Option<f32> {
        let (gpu, pool) = (self.pool.gpu(), self.timestamps.as_ref()?);
        let read = |query| {
            let mut ticks = [0u64];
            // SAFETY: the query is in the pool, and its frame has finished.
            let result = unsafe {
                gpu.device().get_query_pool_results(pool.raw, query, &mut ticks, vk::QueryResultFlags::TYPE_64)
            };
            result.ok().map(|()| ticks[0])
        };
        let ticks = read(END_QUERY)?.wrapping_sub(read(0)?) & u64::MAX >> (64 - gpu.abilities().timestamp_bits);
        Some(ticks as f32 * gpu.abilities().properties.limits.timestamp_period * 1e-6)
    }

    /// Copies a frame's data to where the GPU reads it.
    pub fn fill(&mut self, list: &DrawList, plan: &Plan, uploader: &Uploader, maps: &SunMaps) -> Result<()> {
        self.uniforms.write(0, &[plan.uniforms]);
        let has_grown = self.objects.refill(&plan.objects)?
            | self.joints.refill(&list.joints)?
            | self.emitters.refill(&plan.particles.emitters)?
            | self.materials.refill(&list.materials)?
            | self.morph_jobs.refill(&list.morphs.jobs)?
            | self.morph_sums.reserve(list.morphs.sums as usize * size_of::<uniforms::MorphSum>())?
            | self.particles.reserve(plan.particles.count as usize * uniforms::PARTICLE_BYTES)?;
        self.sky.is_waiting = self.sky.of.replace(list.sky) != Some(list.sky);
        if self.sky.is_waiting {
            daylight::table(&list.sky).enumerate().for_each(|(index, texel)| self.sky.staging.write(index, &[texel]));
        }
        self.instances.refill(&plan.meshes.instances)?;
        self.shapes.refill(&list.shapes.0)?;
        self.shapes_on_top.refill(&list.on_top.0)?;
        self.panel.refill(&list.panel.ui)?;
        self.overlay.refill(&list.overlay)?;
        for (index, (slot, stamp)) in list.trails.slots.iter().zip(&mut self.trail_stamps).enumerate() {
            if std::mem::replace(stamp, slot.stamp) != slot.stamp {
                self.trails.write(index * SLOT_ROWS, &list.trails.rows[index * SLOT_ROWS..][..slot.rows]);
            }
        }
        if self.set_is_for.replace(maps.id) != Some(maps.id) || has_grown {
            self.bind(uploader, maps)?;
        }
        Ok(())
    }

    fn bind(&self, uploader: &Uploader, maps: &SunMaps) -> Result<()> {
        let bindings = [
            Binding::Uniform(&self.uniforms),
            Binding::Storage(&self.objects),
            Binding::Storage(&self.joints),
            Binding::Storage(&self.emitters),
            Binding::Storage(&self.trails),
            Binding::Storage(&uploader.0.surface_points),
            Binding::Texture(&maps.moving.image),
            Binding::Texture(&maps.still.image),
            Binding::Sampler(maps.sampler.raw),
            Binding::Texture(&uploader.0.noise),
            Binding::Sampler(uploader.0.sampler(false, Default::default())?),
            Binding::Texture(&self.sky.image),
            Binding::Sampler(uploader.0.table_sampler.raw),
            Binding::Storage(&self.materials),
            Binding::Storage(&self.morph_sums),
            Binding::Storage(&self.morph_jobs),
            Binding::Storage(&self.particles),
        ];
        self.set.write(0, &bindings);
        Ok(())
    }

    /// Starts recording, which the frame must have been reclaimed for.
    pub fn begin(&self) -> Result<Commands<'_>> {
        let device = self.pool.gpu().device();
        let once = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the frame is not in flight.
        unsafe {
            device.reset_command_pool(self.pool.raw, vk::CommandPoolResetFlags::empty())?;
            device.begin_command_buffer(self.commands, &once)?;
            if let Some(pool) = &self.timestamps {
                device.cmd_reset_query_pool(self.commands, pool.raw, 0, QUERIES);
                device.cmd_write_timestamp(self.commands, vk::PipelineStageFlags::TOP_OF_PIPE, pool.raw, 0);
            }
        }
        let commands = Commands { device, raw: self.commands };
        if self.sky.is_waiting {
            let table = self.sky.image.raw();
            commands.transition(table, Use::Discarded, Use::CopyTarget);
            commands.copy_to_image(&self.sky.staging, Region::whole(table, daylight::TABLE_SIZE));
            commands.transition(table, Use::CopyTarget, Use::Sampled);
        }
        Ok(commands)
    }

    pub fn submit(&mut self, window: Option<WindowSync>) -> Result<()> {
        let gpu = self.pool.gpu();
        let (commands, acquired) = ([self.commands], [self.acquired.raw]);
        let mut info = vk::SubmitInfo::default().command_buffers(&commands);
        if let Some(WindowSync { waits, rendered }) = &window {
            info = info.signal_semaphores(std::slice::from_ref(rendered));
            if *waits {
                // The first timestamp waits too, or the GPU's time would read as the display's period.
                info = info.wait_semaphores(&acquired).wait_dst_stage_mask(&[vk::PipelineStageFlags::ALL_COMMANDS]);
            }
        }
        // SAFETY: the buffer was begun, the fence is unsignalled, and the lock gives this thread the queue.
        unsafe {
            if let Some(pool) = &self.timestamps {
                gpu.device().cmd_write_timestamp(
                    self.commands,
                    vk::PipelineStageFlags::BOTTOM_OF_PIPE,
                    pool.raw,
                    END_QUERY,
                );
            }
            gpu.device().end_command_buffer(self.commands)?;
            gpu.device().queue_submit(*gpu.queue(), &[info], self.fence.raw)?;
        }
        self.in_flight = true;
        Ok(())
    }
}

impl UiBuffers {
    fn refill(&mut self, ui: &Ui) -> Result<()> {
        self.vertices.refill(&ui.vertices)?;
        self.indices.refill(&ui.indices).map(drop)
    }
}
