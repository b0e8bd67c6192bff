//! Echoform's multiview Vulkan renderer. It draws a list of plain things, and knows no game and no OpenXR.
//!
//! Open a [`Gpu`], make a [`Renderer`], load models through its [`Uploader`], and each frame fill a [`DrawList`] and
//! draw it to a [`HeadsetTarget`], a [`WindowTarget`] or an [`OffscreenTarget`]. `examples/view.rs` is a whole program.
//!
//! It is built for tile GPUs. After a little computing and a small shadow pass, both eyes are drawn, lit, tone mapped
//! and resolved in one pass, from which nothing is read back. A steady frame allocates nothing and never waits for the
//! device to be idle.

// This crate is the Vulkan edge. All handles are behind the owners in `gpu`.
#![allow(unsafe_code)]

mod camera;
mod canvas;
mod compute;
mod cull;
mod daylight;
mod error;
mod frame;
mod gpu;
mod level_lights;
mod library;
mod lighting;
mod list;
mod model;
mod noise;
mod painter;
mod pass;
mod pipeline;
mod plan;
mod program;
mod quality;
mod recipe;
mod record;
mod renderer;
mod sun_maps;
mod target;
mod ui;
mod uniforms;

use std::sync::atomic::{AtomicU64, Ordering};

/// The Vulkan bindings whose types [`VulkanHooks`], [`RawHandles`] and [`HeadsetImages`] use.
pub use ash;
pub use camera::{Camera, Fov};
pub use error::{Error, Result};
pub use gpu::{Gpu, GpuOptions, RawHandles, ValidationLog, VulkanHooks};
pub use lighting::{Backdrop, Light, Sky};
pub use list::{Aura, Blow, Burst, DrawList, Emitters, Look, Moment, Panel, Shapes, Source, Trails, Ui, UiVertex};
pub use model::{GpuModel, Paint, Uploader};
pub use pipeline::Pipelines;
pub use quality::{Economy, Preset, Quality, Stats};
pub use renderer::Renderer;
pub use target::{HeadsetImages, HeadsetTarget, OffscreenTarget, WindowTarget};

/// A number above zero that has not been given out before.
fn unique() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}
