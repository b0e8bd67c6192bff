//! The images that a frame is drawn into.

use std::sync::Arc;

use ash::vk;

use crate::frame::WindowSync;
use crate::gpu::memory::{Image, ImageShape};
use crate::gpu::owned::Owned;
use crate::pass::{self, PassKind, SAMPLES};
use crate::pipeline::{Pass, Passes};
use crate::{Gpu, Result};

/// Where a frame goes.
pub(crate) struct Destination<'a> {
    pub canvas: &'a Canvas,
    pub image: usize,
    pub window: Option<WindowSync>,
    /// The top left part of the canvas that the picture fills.
    pub size: [u32; 2],
}

/// What the scene's pass needs to draw into a set of images. Its owner waits for the GPU before dropping it.
pub(crate) struct Canvas {
    pub pass: Arc<Pass>,
    pub size: [u32; 2],
    pub views: u32,
    framebuffers: Vec<Owned<vk::Framebuffer>>,
    _image_views: Vec<Owned<vk::ImageView>>,
    _multisampled: [Image; 2],
}

impl Canvas {
    /// `images` have `shape`, and there is either a density map for each or none.
    pub fn new(
        gpu: &Gpu,
        passes: &Passes,
        shape: ImageShape,
        images: &[vk::Image],
        density_maps: &[vk::Image],
    ) -> Result<Canvas> {
        let kind = PassKind::Scene { format: shape.format, views: shape.layers, foveated: !density_maps.is_empty() };
        let pass = passes.get(kind)?;
        let transient = |format, usage| {
            Image::new(
                gpu,
                ImageShape {
                    format,
                    usage: vk::ImageUsageFlags::TRANSIENT_ATTACHMENT | usage,
                    samples: SAMPLES,
                    ..shape
                },
            )
        };
        let color = transient(shape.format, vk::ImageUsageFlags::COLOR_ATTACHMENT)?;
        let depth = transient(gpu.abilities().depth_format, vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT)?;

        let (mut framebuffers, mut image_views) = (Vec::new(), Vec::new());
        for (index, &image) in images.iter().enumerate() {
            let first_view = image_views.len();
            image_views.push(shape.view_of(gpu, image)?);
            if let Some(&map) = density_maps.get(index) {
                image_views.push(ImageShape { format: vk::Format::R8G8_UNORM, ..shape }.view_of(gpu, map)?);
            }
            let own = image_views[first_view..].iter().map(|view| view.raw);
            let attachments: Vec<_> = [color.view.raw, depth.view.raw].into_iter().chain(own).collect();
            framebuffers.push(pass::framebuffer(&pass.raw, &attachments, shape.size)?);
        }
        let (size, views) = (shape.size, shape.layers);
        Ok(Canvas { pass, size, views, framebuffers, _image_views: image_views, _multisampled: [color, depth] })
    }

    pub fn framebuffer(&self, image: usize) -> vk::Framebuffer {
        self.framebuffers[image].raw
    }
}
