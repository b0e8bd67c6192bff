//! Drawing to a window, through resizes and minimising.

use std::sync::Arc;
use std::time::{Duration, Instant};

use ash::{khr, vk};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use crate::canvas::{Canvas, Destination};
use crate::frame::WindowSync;
use crate::gpu::commands::Use;
use crate::gpu::memory::ImageShape;
use crate::gpu::owned::Owned;
use crate::{DrawList, Error, Gpu, Renderer, Result, Stats};

/// A hidden window may never free an image, and must not freeze the program.
const ACQUIRE_TIMEOUT_NS: u64 = 250_000_000;
/// Beside a headset, a window that is being dragged to a new size is left until it has rested, since that waits for the GPU.
const COPY_RESIZE_DELAY: Duration = Duration::from_millis(200);
const FORMATS: [vk::Format; 3] =
    [vk::Format::B8G8R8A8_SRGB, vk::Format::R8G8B8A8_SRGB, vk::Format::A8B8G8R8_SRGB_PACK32];

/// A window's surface and swapchain. It keeps the window alive.
pub struct WindowTarget {
    swapchain: Option<Swapchain>,
    surface: vk::SurfaceKHR,
    surfaces: khr::surface::Instance,
    swapchains: khr::swapchain::Device,
    size: [u32; 2],
    resized_at: Option<Instant>,
    stale: bool,
    paced: bool,
    failed: bool,
    /// Signals when the display has finished reading the image in `copying`.
    freed: Owned<vk::Fence>,
    copying: Option<Copying>,
    gpu: Gpu,
    _window: Arc<dyn Send + Sync>,
}

struct Swapchain {
    raw: vk::SwapchainKHR,
    /// None when frames are copied to the window instead of drawn in it.
    canvas: Option<Canvas>,
    size: [u32; 2],
    images: Vec<vk::Image>,
    /// One for each image, since only acquiring an image again shows that its last present has finished waiting.
    rendered: Vec<Owned<vk::Semaphore>>,
}

/// How far an image has got with a headset's frame.
#[derive(Clone, Copy)]
enum Copying {
    Acquired(Acquired),
    Submitted(Acquired),
}

/// A window's image, from acquiring it to presenting it.
#[derive(Clone, Copy)]
pub(super) struct Acquired {
    index: u32,
    pub image: vk::Image,
    pub size: [u32; 2],
    pub sync: WindowSync,
}

impl WindowTarget {
    /// Prepares to draw in a window whose inside is `size` pixels. The [`Gpu`] must have been opened for its display.
    pub fn new<W>(renderer: &Renderer, window: Arc<W>, size: [u32; 2]) -> Result<WindowTarget>
    where
        W: HasDisplayHandle + HasWindowHandle + Send + Sync + 'static,
    {
        let gpu = renderer.gpu();
        let cannot_present = || {
            Error::Unsupported(format!(
                "{} cannot draw to this display; ECHOFORM_GPU picks another by name",
                gpu.name()
            ))
        };
        if !gpu.abilities().presents {
            return Err(cannot_present());
        }
        let (Ok(display), Ok(handle)) = (window.display_handle(), window.window_handle()) else {
            return Err(Error::SurfaceLost);
        };
        let freed = gpu.create(&vk::FenceCreateInfo::default())?;
        // SAFETY: the handles stay valid while the window lives, and the target holds it.
        let surface = unsafe {
            ash_window::create_surface(gpu.entry(), gpu.instance(), display.as_raw(), handle.as_raw(), None)
        }?;
        let target = WindowTarget {
            swapchain: None,
            surface,
            surfaces: khr::surface::Instance::new(gpu.entry(), gpu.instance()),
            swapchains: khr::swapchain::Device::new(gpu.instance(), gpu.device()),
            size,
            resized_at: None,
            freed,
            copying: None,
            stale: true,
            paced: true,
            failed: false,
            gpu: gpu.clone(),
            _window: window,
        };
        let raw = gpu.raw();
        // SAFETY: the GPU and the surface are of one instance.
        let supported = unsafe {
            target.surfaces.get_physical_device_surface_support(raw.physical_device, raw.queue_family, surface)
        }?;
        if supported { Ok(target) } else { Err(cannot_present()) }
    }

    /// Readies it for [`Renderer::draw_to_window`] ahead of the first frame, so that [`Renderer::pipelines`] has its own.
    pub fn prepare(&mut self, renderer: &Renderer) -> Result<()> {
        if self.size.contains(&0) { Ok(()) } else { self.rebuild(renderer, true) }
    }

    /// Whether [`Renderer::draw_to_window`] waits for the monitor, as it does at first. Beside a headset it must not, and
    /// then skips a frame that the monitor has no image free for.
    pub fn set_paced(&mut self, paced: bool) {
        self.stale |= std::mem::replace(&mut self.paced, paced) != paced;
    }

    /// Follows the window to a new size. While either side is zero, nothing is drawn.
    pub fn resize(&mut self, size: [u32; 2]) {
        if std::mem::replace(&mut self.size, size) != size {
            (self.stale, self.resized_at) = (true, Some(Instant::now()));
        }
    }

    /// Shows what [`Renderer::draw_to_headset`] copied here, and readies an image for its next frame. This can take a
    /// while, so call it after the headset's frame has been handed over. A window that fails is logged and left alone.
    pub fn present_copy(&mut self, renderer: &Renderer) {
        if !self.failed
            && self.gpu.is(renderer.gpu())
            && let Err(error) = self.try_present_copy(renderer)
        {
            tracing::warn!("the desktop window no longer follows the headset: {error}");
            self.failed = true;
        }
    }

    fn try_present_copy(&mut self, renderer: &Renderer) -> Result<()> {
        if let Some(Copying::Submitted(image)) = self.copying.take_if(|it| matches!(it, Copying::Submitted(_))) {
            self.present(image)?;
        }
        if self.copying.is_none() && self.resized_at.is_none_or(|at| at.elapsed() > COPY_RESIZE_DELAY) {
            // SAFETY: no acquire is waiting to signal the fence.
            unsafe { self.gpu.device().reset_fences(&[self.freed.raw]) }?;
            self.copying = self.acquire(renderer, None)?.map(Copying::Acquired);
        }
        Ok(())
    }

    /// An image to copy a headset's frame into, if the display has finished with one. The caller must submit that.
    pub(super) fn take_free_image(&mut self, renderer: &Renderer) -> Option<Acquired> {
        let Some(Copying::Acquired(image)) = self.copying.filter(|_| self.gpu.is(renderer.gpu())) else { return None };
        // SAFETY: the fence is live.
        let is_free = unsafe { self.gpu.device().get_fence_status(self.freed.raw) } == Ok(true);
        is_free.then(|| self.copying = Some(Copying::Submitted(image))).map(|()| image)
    }

    /// With a semaphore to signal, the image is to be drawn in. Without, it is for a copy, and signals `freed`.
    fn acquire(&mut self, renderer: &Renderer, signal: Option<vk::Semaphore>) -> Result<Option<Acquired>> {
        let drawn = signal.is_some();
        if self.size.contains(&0) {
            return Ok(None);
        }
        if self.stale || self.swapchain.as_ref().is_none_or(|swapchain| swapchain.canvas.is_some() != drawn) {
            self.rebuild(renderer, drawn)?;
        }
        let Some(swapchain) = &self.swapchain else { return Ok(None) };
        let timeout_ns = if drawn && self.paced { ACQUIRE_TIMEOUT_NS } else { 0 };
        let fence = if drawn { vk::Fence::null() } else { self.freed.raw };
        // SAFETY: the semaphore's last wait has finished, since its frame has been reclaimed; the fence was reset.
        match unsafe {
            self.swapchains.acquire_next_image(swapchain.raw, timeout_ns, signal.unwrap_or_default(), fence)
        } {
            Ok((index, suboptimal)) => {
                self.stale |= suboptimal;
                let sync = WindowSync { waits: drawn, rendered: swapchain.rendered[index as usize].raw };
                Ok(Some(Acquired { index, image: swapchain.images[index as usize], size: swapchain.size, sync }))
            }
            Err(vk::Result::NOT_READY | vk::Result::TIMEOUT) => Ok(None),
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => {
                self.stale = true;
                Ok(None)
            }
            Err(error) => Err(error.into()),
        }
    }

    fn present(&mut self, image: Acquired) -> Result<()> {
        let Some(swapchain) = &self.swapchain else { return Ok(()) };
        let (rendered, swapchains, indices) = ([image.sync.rendered], [swapchain.raw], [image.index]);
        let info =
            vk::PresentInfoKHR::default().wait_semaphores(&rendered).swapchains(&swapchains).image_indices(&indices);
        // SAFETY: the image was acquired, the semaphore's signal is submitted, and the lock gives this thread the queue.
        match unsafe { self.swapchains.queue_present(*self.gpu.queue(), &info) } {
            Ok(false) => {}
            Ok(true) | Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => self.stale = true,
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }

    fn rebuild(&mut self, renderer: &Renderer, drawn: bool) -> Result<()> {
        self.gpu.wait_idle()?;
        self.destroy_swapchain();
        let physical = self.gpu.raw().physical_device;
        // SAFETY: these only read from a live surface.
        let (limits, formats, modes) = unsafe {
            (
                self.surfaces.get_physical_device_surface_capabilities(physical, self.surface)?,
                self.surfaces.get_physical_device_surface_formats(physical, self.surface)?,
                self.surfaces.get_physical_device_surface_present_modes(physical, self.surface)?,
            )
        };
        let (least, most) = (limits.min_image_extent, limits.max_image_extent);
        let size = match limits.current_extent {
            vk::Extent2D { width: u32::MAX, .. } => {
                [self.size[0].max(least.width).min(most.width), self.size[1].max(least.height).min(most.height)]
            }
            vk::Extent2D { width, height } => [width, height],
        };
        if size.contains(&0) {
            return Ok(());
        }
        let color_space = vk::ColorSpaceKHR::SRGB_NONLINEAR;
        let format =
            FORMATS.into_iter().find(|&format| formats.contains(&vk::SurfaceFormatKHR { format, color_space }));
        let format = format.ok_or_else(|| Error::Unsupported("the display offers no 8-bit sRGB format".into()))?;
        let usage = if drawn { vk::ImageUsageFlags::COLOR_ATTACHMENT } else { vk::ImageUsageFlags::TRANSFER_DST };
        if !limits.supported_usage_flags.contains(usage) {
            return Err(Error::Unsupported("the display does not let a picture be copied to a window".into()));
        }
        // On its own, a window sets the pace. Beside a headset it must not.
        let unpaced = [vk::PresentModeKHR::MAILBOX, vk::PresentModeKHR::IMMEDIATE];
        let mode = unpaced
            .into_iter()
            .find(|mode| !(drawn && self.paced) && modes.contains(mode))
            .unwrap_or(vk::PresentModeKHR::FIFO);
        let most_images = if limits.max_image_count == 0 { u32::MAX } else { limits.max_image_count };
        // The lowest bit that is offered, which is "opaque" wherever that is.
        let alphas = limits.supported_composite_alpha.as_raw();
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(self.surface)
            .min_image_count(limits.min_image_count.max(3).min(most_images))
            .image_format(format)
            .image_color_space(color_space)
            .image_extent(vk::Extent2D { width: size[0], height: size[1] })
            .image_array_layers(1)
            .image_usage(usage)
            .pre_transform(limits.current_transform)
            .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(alphas & alphas.wrapping_neg()))
            .present_mode(mode)
            .clipped(true);
        // SAFETY: the surface has no other swapchain, and `info` keeps within its limits.
        let raw = unsafe { self.swapchains.create_swapchain(&info, None) }?;
        let swapchain =
            self.swapchain.insert(Swapchain { raw, canvas: None, size, images: Vec::new(), rendered: Vec::new() });
        // SAFETY: the swapchain is live.
        swapchain.images = unsafe { self.swapchains.get_swapchain_images(raw) }?;
        for _ in &swapchain.images {
            swapchain.rendered.push(self.gpu.create(&vk::SemaphoreCreateInfo::default())?);
        }
        if drawn {
            swapchain.canvas = Some(renderer.canvas(ImageShape::new(size, format, usage), &swapchain.images, &[])?);
        }
        self.stale = false;
        Ok(())
    }

    /// The queue must be idle.
    fn destroy_swapchain(&mut self) {
        self.stale = true;
        if self.copying.take().is_some() {
            // SAFETY: the fence is live. After a timeout or a lost device there is nothing better to do than go on.
            let _ = unsafe { self.gpu.device().wait_for_fences(&[self.freed.raw], true, ACQUIRE_TIMEOUT_NS) };
        }
        if let Some(Swapchain { raw, canvas, rendered: _outlives_it, .. }) = self.swapchain.take() {
            drop(canvas);
            // SAFETY: no frame uses its images, and their views are gone.
            unsafe { self.swapchains.destroy_swapchain(raw, None) }
        }
    }
}

impl Drop for WindowTarget {
    fn drop(&mut self) {
        let _ = self.gpu.wait_idle();
        self.destroy_swapchain();
        // SAFETY: its swapchain is gone, and the window is not yet.
        unsafe { self.surfaces.destroy_surface(self.surface, None) }
    }
}

impl Renderer {
    /// Draws a frame and presents it, at the display's pace. It gives nothing if the window is minimised, hidden or
    /// in the middle of a resize.
    pub fn draw_to_window(&mut self, window: &mut WindowTarget, list: &DrawList) -> Result<Option<Stats>> {
        let signal = self.next_frame(list, &window.gpu)?;
        let Some(acquired) = window.acquire(self, Some(signal))? else { return Ok(None) };
        let Some(canvas) = window.swapchain.as_ref().and_then(|swapchain| swapchain.canvas.as_ref()) else {
            return Ok(None);
        };
        let to = Destination { canvas, image: acquired.index as usize, window: Some(acquired.sync), size: canvas.size };
        let stats =
            self.draw(list, to, |commands| commands.transition(acquired.image, Use::Attachment, Use::Presented))?;
        window.present(acquired)?;
        Ok(Some(stats))
    }
}
