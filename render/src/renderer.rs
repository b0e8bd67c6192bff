//! Draws lists to targets, with two frames in flight.

use std::sync::Arc;
use std::time::Instant;

use ash::vk;

use crate::frame::{Frame, WindowSync};
use crate::gpu::commands::Commands;
use crate::gpu::lock;
use crate::gpu::upload::{STREAMED_BYTES, Upload};
use crate::library::Library;
use crate::pass::PassKind;
use crate::pipeline::{Pass, Passes};
use crate::plan::Plan;
use crate::record::Recorder;
use crate::sun_maps::SunMaps;
use crate::target::Canvas;
use crate::ui::UiTextures;
use crate::{DrawList, Error, Gpu, GpuModel, Pipelines, Quality, Result, Stats, Uploader};

/// Draws a [`DrawList`] to a headset, a window or an image, all through the same code.
///
/// After an error from drawing, drop it and its targets.
pub struct Renderer {
    uploader: Uploader,
    quality: Quality,
    pub(crate) passes: Passes,
    panel_pass: Arc<Pass>,
    maps: SunMaps,
    ui_textures: UiTextures,
    /// The first is the next to be recorded.
    frames: [Frame; 2],
    plan: Plan,
    uploads: Vec<Upload>,
    gpu_ms: Option<f32>,
}

/// Where a frame goes.
pub(crate) struct Destination<'a> {
    pub canvas: &'a Canvas,
    pub image: usize,
    pub window: Option<WindowSync>,
}

impl Renderer {
    /// A renderer with nothing loaded.
    pub fn new(gpu: &Gpu, quality: impl Into<Quality>) -> Result<Renderer> {
        Renderer::with_pipeline_cache(gpu, quality, &[])
    }

    /// The same, but quicker to start, given an earlier run's [`Pipelines::cache`]. Other bytes are ignored.
    pub fn with_pipeline_cache(gpu: &Gpu, quality: impl Into<Quality>, cache: &[u8]) -> Result<Renderer> {
        let (quality, mut uploads) = (quality.into(), Vec::new());
        let uploader = Uploader(Arc::new(Library::new(gpu, &mut uploads)?));
        let passes = Passes::new(&uploader, cache)?;
        Ok(Renderer {
            quality,
            panel_pass: passes.get(PassKind::Panel)?,
            maps: SunMaps::new(&passes, &quality)?,
            passes,
            ui_textures: UiTextures::default(),
            frames: [Frame::new(&uploader)?, Frame::new(&uploader)?],
            plan: Plan::new(),
            uploads,
            uploader,
            gpu_ms: None,
        })
    }

    /// The pipelines of the targets that have been made so far, to build before play and to keep afterwards.
    pub fn pipelines(&self) -> Pipelines {
        self.passes.pipelines()
    }

    /// The device that this draws with.
    pub fn gpu(&self) -> &Gpu {
        &self.uploader.0.gpu
    }

    /// What turns models into ones that this can draw. Clone it to load on another thread.
    pub fn uploader(&self) -> &Uploader {
        &self.uploader
    }

    /// The figures in use.
    pub fn quality(&self) -> Quality {
        self.quality
    }

    /// Changes the figures. If they differ, this waits for the GPU.
    pub fn set_quality(&mut self, quality: impl Into<Quality>) -> Result<()> {
        let quality = quality.into();
        if quality != self.quality {
            self.gpu().wait_idle()?;
            self.maps = SunMaps::new(&self.passes, &quality)?;
            self.quality = quality;
            self.plan.forget_still_shadows();
            self.frames.iter_mut().for_each(Frame::invalidate_set);
        }
        Ok(())
    }

    /// Sends a few megabytes of a model with the next frame, and returns whether that is all of it. Calling this once a
    /// frame until then, before the model is first drawn, keeps a heavy one from making any frame late.
    pub fn stream(&mut self, model: &GpuModel) -> bool {
        let mut waiting = lock(&model.0.uploads);
        let mut bytes: usize = self.uploads.iter().map(|upload| upload.bytes).sum();
        while bytes < STREAMED_BYTES
            && self.owns(model)
            && let Some(upload) = waiting.pop_front()
        {
            bytes += upload.bytes;
            self.uploads.push(upload);
        }
        waiting.is_empty()
    }

    /// Makes or replaces an interface texture or, given an `origin`, a rectangle of one. `rgba` is premultiplied sRGB.
    pub fn set_ui_texture(&mut self, id: u64, origin: Option<[u32; 2]>, size: [u32; 2], rgba: &[u8]) -> Result<()> {
        self.ui_textures.set(&self.uploader, id, origin, size, rgba, &mut self.uploads)
    }

    /// Frees an interface texture, once the frames that use it have finished.
    pub fn free_ui_texture(&mut self, id: u64) {
        self.ui_textures.free(id);
    }

    fn owns(&self, model: &GpuModel) -> bool {
        Arc::ptr_eq(&model.0.uploader.0, &self.uploader.0)
    }

    /// Waits until the next frame is free, and returns the semaphore that a window's image may signal for it.
    pub(crate) fn next_frame(&mut self, list: &DrawList, target: &Gpu) -> Result<vk::Semaphore> {
        if !target.is(self.gpu()) || !list.models().all(|model| self.owns(model)) {
            return Err(Error::Unsupported("a model or a target was made for another renderer".into()));
        }
        self.gpu_ms = self.frames[0].reclaim()?.or(self.gpu_ms);
        Ok(self.frames[0].acquired.raw)
    }

    /// Draws the frame that [`Renderer::next_frame`] freed. `after` records what the target does with the image.
    pub(crate) fn draw(
        &mut self,
        list: &DrawList,
        to: Destination<'_>,
        after: impl FnOnce(Commands<'_>),
    ) -> Result<Stats> {
        let started = Instant::now();
        self.plan.make(list, &self.quality, to.canvas.views, to.canvas.size[1]);
        let redraws_panel =
            !list.panel.ui.is_empty() && self.ui_textures.fit_panel(&self.uploader, &self.panel_pass, &list.panel)?;

        let frame = &mut self.frames[0];
        frame.fill(list, &self.plan, &self.uploader, &self.maps)?;
        frame.uploads.append(&mut self.uploads);
        frame.ui_textures.extend(self.ui_textures.all().cloned());
        for model in list.models() {
            if frame.models.last().is_none_or(|last| last.0.id != model.0.id) {
                frame.uploads.extend(lock(&model.0.uploads).drain(..));
                frame.models.push(model.clone());
            }
        }

        let commands = frame.begin()?;
        Upload::record_all(&frame.uploads, commands);
        let mut recorder = Recorder {
            commands,
            layout: self.uploader.0.layouts.pipeline.raw,
            frame,
            list,
            plan: &self.plan,
            ui_textures: &self.ui_textures,
            stats: Stats::default(),
            bound: vk::Pipeline::null(),
        };
        recorder.all(&self.maps, redraws_panel.then_some(&*self.panel_pass), to.canvas, to.image)?;
        let counted = recorder.stats;
        after(commands);
        frame.submit(to.window)?;
        self.frames.swap(0, 1);
        Ok(Stats {
            particles: self.plan.particles.count,
            mirror: self.plan.mirror.is_some(),
            gpu_ms: self.gpu_ms,
            cpu_ms: started.elapsed().as_secs_f32() * 1e3,
            ..counted
        })
    }
}

impl Drop for Renderer {
    fn drop(&mut self) {
        // A lost device has finished too.
        let _ = self.gpu().wait_idle();
    }
}
