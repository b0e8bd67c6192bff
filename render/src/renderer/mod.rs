//! Draws lists to targets, with two frames in flight.

mod picture;

use std::sync::Arc;
use std::sync::atomic::Ordering;

use ash::vk;

use crate::canvas::{Canvas, Destination};
use crate::frame::Frame;
use crate::gpu::commands::Commands;
use crate::gpu::lock;
use crate::gpu::memory::ImageShape;
use crate::gpu::upload::STREAMED_BYTES;
use crate::library::Library;
use crate::painter::Painter;
use crate::pass::PassKind;
use crate::pipeline::Passes;
use crate::plan::Plan;
use crate::sun_maps::SunMaps;
use crate::ui::UiTextures;
use crate::{DrawList, Economy, Error, Gpu, GpuModel, Pipelines, Quality, Result, Stats, Uploader};
use picture::Pictures;

/// Draws a [`DrawList`] to a headset, a window or an image, all through the same code.
///
/// After an error from drawing, drop it and its targets.
pub struct Renderer {
    painter: Painter,
    passes: Passes,
    /// The first is the next to be recorded.
    frames: [Frame; 2],
    plan: Plan,
    pictures: Option<Box<Pictures>>,
    economy: Economy,
    gpu_ms: Option<f32>,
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
        uploader.0.draws_maps.store(quality.surface_maps, Ordering::Relaxed);
        let frame = || Frame::new(&uploader, quality.max_particles);
        Ok(Renderer {
            frames: [frame()?, frame()?],
            painter: Painter {
                uploader,
                quality,
                panel_pass: passes.get(PassKind::Panel)?,
                maps: SunMaps::new(&passes, &quality)?,
                ui_textures: UiTextures::default(),
                uploads,
            },
            passes,
            plan: Plan::new(),
            pictures: None,
            economy: Economy::FULL,
            gpu_ms: None,
        })
    }

    /// The pipelines of the targets that have been made so far, to build before play and to keep afterwards.
    pub fn pipelines(&self) -> Pipelines {
        self.passes.pipelines(self.quality())
    }

    /// The device that this draws with.
    pub fn gpu(&self) -> &Gpu {
        &self.painter.uploader.0.gpu
    }

    /// What turns models into ones that this can draw. Clone it to load on another thread.
    pub fn uploader(&self) -> &Uploader {
        &self.painter.uploader
    }

    /// The figures in use.
    pub fn quality(&self) -> Quality {
        self.painter.quality
    }

    /// Changes the figures. If they differ, this waits for the GPU.
    pub fn set_quality(&mut self, quality: impl Into<Quality>) -> Result<()> {
        let quality = quality.into();
        if quality != self.painter.quality {
            self.gpu().wait_idle()?;
            self.painter.maps = SunMaps::new(&self.passes, &quality)?;
            self.painter.quality = quality;
            self.plan.forget_still_shadows();
            self.painter.uploader.0.draws_maps.store(quality.surface_maps, Ordering::Relaxed);
        }
        Ok(())
    }

    /// What frames give up to be quicker.
    pub fn economy(&self) -> Economy {
        self.economy
    }

    /// Changes that, from the next frame on. Windows and captures always fill their whole area.
    pub fn set_economy(&mut self, economy: Economy) {
        self.economy = economy;
    }

    /// Sends a few megabytes of a model with the next frame, and returns whether that is all of it. Calling this once a
    /// frame until then, before the model is first drawn, keeps a heavy one from making any frame late.
    pub fn stream(&mut self, model: &GpuModel) -> bool {
        let mut waiting = lock(&model.0.uploads);
        let mut bytes: usize = self.painter.uploads.iter().map(|upload| upload.bytes).sum();
        while bytes < STREAMED_BYTES
            && self.owns(model)
            && let Some(upload) = waiting.pop_front()
        {
            bytes += upload.bytes;
            self.painter.uploads.push(upload);
        }
        waiting.is_empty()
    }

    /// Makes or replaces an interface texture or, given an `origin`, a rectangle of one. `rgba` is premultiplied sRGB.
    pub fn set_ui_texture(&mut self, id: u64, origin: Option<[u32; 2]>, size: [u32; 2], rgba: &[u8]) -> Result<()> {
        self.painter.ui_textures.set(&self.painter.uploader, id, origin, size, rgba, &mut self.painter.uploads)
    }

    /// Frees an interface texture, once the frames that use it have finished.
    pub fn free_ui_texture(&mut self, id: u64) {
        self.painter.ui_textures.free(id);
    }

    /// As [`Canvas::new`], with this renderer's passes.
    pub(crate) fn canvas(&self, shape: ImageShape, images: &[vk::Image], density_maps: &[vk::Image]) -> Result<Canvas> {
        Canvas::new(self.gpu(), &self.passes, shape, images, density_maps)
    }

    fn owns(&self, model: &GpuModel) -> bool {
        Arc::ptr_eq(&model.0.uploader.0, &self.painter.uploader.0)
    }

    fn check_owns(&self, list: &DrawList, target: &Gpu) -> Result<()> {
        if !target.is(self.gpu()) || !list.models().all(|model| self.owns(model)) {
            return Err(Error::Unsupported("a model or a target was made for another renderer".into()));
        }
        Ok(())
    }

    /// Waits until the next frame is free, and returns the semaphore that a window's image may signal for it.
    pub(crate) fn next_frame(&mut self, list: &DrawList, target: &Gpu) -> Result<vk::Semaphore> {
        self.check_owns(list, target)?;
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
        let stats = self.painter.draw(&mut self.frames[0], &mut self.plan, list, to, self.economy, after)?;
        self.frames.swap(0, 1);
        Ok(Stats { gpu_ms: self.gpu_ms, ..stats })
    }
}

impl Drop for Renderer {
    fn drop(&mut self) {
        // A lost device has finished too.
        let _ = self.gpu().wait_idle();
    }
}
