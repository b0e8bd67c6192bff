//! Everything that lives and dies with one OpenXR session: the runtime, the GPU and what draws on it.
#![allow(unsafe_code, reason = "this is where Vulkan's handles pass between the renderer and OpenXR")]

use anyhow::Result;
use echoform_render::ash::{self, vk};
use echoform_render::{
    Backdrop, Camera, DrawList, Economy, Gpu, GpuOptions, HeadsetImages, HeadsetTarget, Renderer, Stats, VulkanHooks,
    WindowTarget,
};
use echoform_xr::{Capabilities, Foveation, Frame, Graphics, Pose, Runtime, Session, SessionConfig};

use super::governor::{Allowance, Governor};
use super::{Window, face};
use crate::files::home::Home;
use crate::files::settings::Settings;
use crate::{report, scene};

struct Hooks<'a>(&'a Runtime);

// SAFETY: the runtime makes each handle as `info` describes, and leaves destroying it to the caller.
unsafe impl VulkanHooks for Hooks<'_> {
    fn create_instance(&self, entry: &ash::Entry, info: &vk::InstanceCreateInfo) -> Result<vk::Instance, String> {
        // SAFETY: the renderer passes what it would pass to `vkCreateInstance`.
        unsafe { self.0.create_vulkan_instance(entry, info) }.map_err(|error| error.to_string())
    }

    fn physical_device(&self, instance: vk::Instance) -> Result<vk::PhysicalDevice, String> {
        // SAFETY: the renderer passes the instance that `create_instance` gave it.
        unsafe { self.0.vulkan_physical_device(instance) }.map_err(|error| error.to_string())
    }

    fn create_device(
        &self,
        entry: &ash::Entry,
        gpu: vk::PhysicalDevice,
        info: &vk::DeviceCreateInfo,
    ) -> Result<vk::Device, String> {
        // SAFETY: the renderer passes the GPU that it was given, and what it would pass to `vkCreateDevice`.
        unsafe { self.0.create_vulkan_device(entry, gpu, info) }.map_err(|error| error.to_string())
    }
}

/// Opens the GPU that the headset is connected to.
pub(crate) fn open_gpu(runtime: &Runtime, options: &GpuOptions) -> echoform_render::Result<Gpu> {
    Gpu::with_hooks(options, &Hooks(runtime))
}

/// The settings that the runtime has been told.
#[derive(Clone, Copy, PartialEq)]
struct Applied {
    render_scale: f32,
    foveation: Option<u8>,
    refresh_rate_hz: Option<f32>,
    body_height_m: Option<f32>,
    passthrough: bool,
}

/// The fields are dropped in this order: views before their images, and the session before its device.
pub(super) struct Link {
    target: Option<HeadsetTarget>,
    desktop: Option<WindowTarget>,
    pub session: Session,
    pub renderer: Renderer,
    applied: Applied,
    governor: Governor,
    /// The width of the mirror window over its height, if there is one.
    pub mirror_aspect: Option<f32>,
    /// Something that the player asked for and cannot have, until they have been told.
    pub refusal: Option<String>,
    runtime: Runtime,
}

impl Link {
    /// `last_head` is where an earlier session left the player.
    pub fn open(
        runtime: Runtime,
        settings: &Settings,
        last_head: Option<Pose>,
        home: &Home,
        window: Option<&dyn Window>,
    ) -> Result<Link> {
        note_runtime(runtime.capabilities());
        let gpu = open_gpu(&runtime, &window.map(|window| window.gpu_options()).unwrap_or_default())?;
        report::note("GPU", gpu.name());
        let renderer = scene::renderer(&gpu, home, settings)?;
        let unshown = |error: &echoform_render::Error| tracing::warn!("The mirror window stays empty: {error}");
        let mut desktop = window.and_then(|window| window.target(&renderer).inspect_err(unshown).ok());
        desktop.iter_mut().for_each(|desktop| desktop.set_paced(false));
        let mirror_aspect = window.filter(|_| desktop.is_some()).map(|window| aspect(window.size()));

        let mut config = SessionConfig::default();
        (config.render_scale, config.last_head) = (settings.render_scale, last_head);
        (config.copy_source, config.density_maps) = (desktop.is_some(), gpu.supports_foveation());
        let echoform_render::RawHandles { instance, physical_device, device, queue_family, .. } = gpu.raw();
        // SAFETY: the runtime made these, `renderer` keeps them alive for longer, and only this thread uses the queue.
        let session =
            unsafe { Session::new(&runtime, Graphics { instance, physical_device, device, queue_family }, &config) }?;

        let (offered, size) = (runtime.capabilities(), session.images().extent);
        let (headset, runtime_name) = (&offered.headset, &offered.runtime);
        tracing::info!("{headset} on {runtime_name}, with {} at {}x{} an eye", gpu.name(), size.width, size.height);
        let applied = Applied {
            render_scale: settings.render_scale,
            foveation: None,
            refresh_rate_hz: None,
            body_height_m: None,
            passthrough: false,
        };
        let mut link = Link {
            target: None,
            desktop,
            session,
            renderer,
            applied,
            governor: Governor::default(),
            mirror_aspect,
            refusal: None,
            runtime,
        };
        link.follow(settings)?;
        Ok(link)
    }

    pub fn offered(&self) -> &Capabilities {
        self.runtime.capabilities()
    }

    /// Passes on whichever settings have changed. Call it between frames.
    pub fn follow(&mut self, settings: &Settings) -> Result<()> {
        let mut was = self.applied;
        let foveation = settings.foveation.saturating_add(self.governor.allowance().more_foveation).min(3);
        self.applied = Applied {
            render_scale: settings.render_scale,
            foveation: Some(foveation),
            refresh_rate_hz: settings.refresh_rate_hz,
            body_height_m: settings.body_height_m,
            passthrough: settings.passthrough,
        };
        if was.render_scale != settings.render_scale {
            self.target = None;
            self.renderer.gpu().wait_idle()?;
            self.session.set_render_scale(settings.render_scale)?;
            was.foveation = None;
        }
        if self.target.is_none() {
            let images = self.session.images();
            let size = [images.extent.width, images.extent.height];
            let images = HeadsetImages {
                format: images.format,
                size,
                images: &images.color,
                density_maps: &images.density_maps,
            };
            // SAFETY: the images are the session's, and the target is always dropped before they are.
            self.target = Some(unsafe { HeadsetTarget::new(&self.renderer, &images) }?);
        }
        if was.foveation != Some(foveation) {
            let level = [Foveation::Off, Foveation::Low, Foveation::Medium, Foveation::High][usize::from(foveation)];
            self.session.set_foveation(level).unwrap_or_else(|error| tracing::warn!("{error}"));
        }
        if was.refresh_rate_hz != settings.refresh_rate_hz {
            match self.session.request_refresh_rate(settings.refresh_rate_hz.unwrap_or(0.0)) {
                Some(rate_hz) if rate_hz > 0.0 => tracing::info!("Asked for a refresh rate of {rate_hz:.0} Hz"),
                Some(_) => {}
                None => tracing::info!("This runtime chooses the refresh rate itself"),
            }
        }
        if was.body_height_m != settings.body_height_m && !self.session.set_body_height(settings.body_height_m) {
            tracing::info!("This runtime does not take a height for body tracking");
        }
        if was.passthrough != settings.passthrough {
            let set = self.session.set_passthrough(settings.passthrough);
            self.refusal = set.err().map(|error| format!("Your room cannot be shown, because {error}"));
        }
        self.session.set_face_sensors(face::sensors(settings));
        Ok(())
    }

    /// Sets how much the next frames draw, from the GPU's time as a share of the refresh period. `None` draws it all.
    pub fn govern(&mut self, load: Option<f32>, dt_s: f32) {
        match load {
            Some(load) => self.governor.update(load, dt_s),
            None => self.governor = Governor::default(),
        }
        let Allowance { particles, mirror, shadows, area, .. } = self.governor.allowance();
        self.renderer.set_economy(Economy { particles, mirror, shadows, area, ..Economy::FULL });
        report::economy(self.governor.level());
    }

    pub fn resize_mirror(&mut self, size: [u32; 2]) {
        self.desktop.iter_mut().for_each(|desktop| desktop.resize(size));
        self.mirror_aspect = self.mirror_aspect.map(|_| aspect(size));
    }

    /// Draws the list if the frame is to be seen, and ends the frame. With an `audience`, the mirror window shows the
    /// list again from their camera, in place of a copy of the eye.
    pub fn show(
        &mut self,
        frame: &Frame,
        list: &mut DrawList,
        audience: Option<(Camera, Backdrop)>,
    ) -> Result<Option<Stats>> {
        let Some(target) = self.target.as_mut().filter(|_| frame.eyes.is_some()) else {
            self.session.end_frame()?;
            return Ok(None);
        };
        let (image, size) = (self.session.acquire_image()?, self.session.images().extent);
        self.session.set_drawn_size(self.renderer.economy().area_px([size.width, size.height]));
        let copy_to = self.desktop.as_mut().filter(|_| audience.is_none());
        let mut stats = self.renderer.draw_to_headset(target, image, list, copy_to)?;
        self.session.end_frame()?;
        match (&mut self.desktop, audience) {
            (Some(desktop), Some((camera, backdrop))) => {
                list.turn_to_audience(camera);
                list.backdrop = backdrop;
                // One GPU draws both.
                let second_ms = self.renderer.draw_to_window(desktop, list)?.and_then(|second| second.gpu_ms);
                stats.gpu_ms = stats.gpu_ms.map(|first_ms| first_ms + second_ms.unwrap_or(0.0));
            }
            (Some(desktop), None) => desktop.present_copy(&self.renderer),
            (None, _) => {}
        }
        Ok(Some(stats))
    }
}

/// A minimised window has no size.
fn aspect(size: [u32; 2]) -> f32 {
    size[0].max(1) as f32 / size[1].max(1) as f32
}

/// Before anything else can fail.
fn note_runtime(has: &Capabilities) {
    report::note("Runtime", &has.runtime);
    report::note("Headset", format_args!("{}, {}x{} an eye", has.headset, has.eye_size[0], has.eye_size[1]));
    report::note("Extensions", has.extensions.join("\n"));
    let unused = has.offered_extensions.iter().filter(|name| !has.extensions.contains(name));
    report::note("Also offered", Vec::from_iter(unused.map(String::as_str)).join(" "));
}

impl Drop for Link {
    fn drop(&mut self) {
        // The runtime is about to free images that the GPU may still be drawing to. A lost device is idle too.
        let _ = self.renderer.gpu().wait_idle();
    }
}
