//! How much work a frame may be, and how much it was.

use serde::{Deserialize, Serialize};

use crate::Gpu;

/// A class of hardware.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Preset {
    /// Quest 2 and Quest Pro.
    Quest2,
    /// Quest 3 and 3S, and a PC's integrated GPU.
    Quest3,
    /// A discrete GPU.
    Pc,
}

impl Preset {
    /// The preset that suits a GPU.
    pub fn for_gpu(gpu: &Gpu) -> Preset {
        if gpu.is_discrete() {
            Preset::Pc
        } else if gpu.is_software() || gpu.name().contains("650") {
            // Quest 2 and Pro have an Adreno 650.
            Preset::Quest2
        } else {
            Preset::Quest3
        }
    }

    /// What to call it in a menu.
    pub fn label(self) -> &'static str {
        match self {
            Preset::Quest2 => "Quest 2",
            Preset::Quest3 => "Quest 3",
            Preset::Pc => "PC",
        }
    }
}

/// The figures behind a [`Preset`], which can be adjusted one by one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Quality {
    /// The most particles in a frame. Beyond it, every effect thins out alike.
    pub max_particles: u32,
    /// How many times as many particles the layers marked `refine` get, each smaller and fainter.
    pub particle_density: f32,
    /// The side of the shadow map of things that move, which is drawn every frame.
    pub moving_shadow_px: u32,
    /// The side of the scenery's shadow map, which is drawn only when the viewer has gone far.
    pub still_shadow_px: u32,
    /// How far from the viewer the scenery's shadows reach.
    pub still_shadow_reach_m: f32,
    /// Whether shadows take four filtered samples or two.
    pub wide_shadow_filter: bool,
    /// Characters further away than this are drawn with their simplified mesh.
    pub detail_distance_m: f32,
    /// Whether normal and metallic-roughness maps are drawn. But for a discrete GPU, which always keeps them, only
    /// models that are loaded while this is on have them.
    pub surface_maps: bool,
    /// Whether the layers marked `bloom` are drawn.
    pub bloom: bool,
}

impl From<Preset> for Quality {
    fn from(preset: Preset) -> Quality {
        let quest2 = Quality {
            max_particles: 50_000,
            particle_density: 1.0,
            moving_shadow_px: 1024,
            still_shadow_px: 2048,
            still_shadow_reach_m: 48.0,
            wide_shadow_filter: false,
            detail_distance_m: 6.0,
            surface_maps: false,
            bloom: false,
        };
        match preset {
            Preset::Quest2 => quest2,
            Preset::Quest3 => Quality {
                max_particles: 100_000,
                particle_density: 2.0,
                wide_shadow_filter: true,
                detail_distance_m: 9.0,
                ..quest2
            },
            Preset::Pc => Quality {
                max_particles: 1_000_000,
                particle_density: 8.0,
                moving_shadow_px: 2048,
                still_shadow_px: 4096,
                still_shadow_reach_m: 80.0,
                wide_shadow_filter: true,
                detail_distance_m: 25.0,
                surface_maps: true,
                bloom: true,
            },
        }
    }
}

/// What a frame gives up to be quicker. Unlike [`Quality`], it can change with every frame at no cost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Economy {
    /// The share of [`Quality::max_particles`] that may be drawn.
    pub particles: f32,
    /// Whether a mirror reflects. Otherwise it is polished metal.
    pub mirror: bool,
    /// Whether things that move cast shadows.
    pub shadows: bool,
    /// The share of each side of a headset's images that is drawn in, from 0.25 to 1. See [`Economy::area_px`].
    pub area: f32,
    #[doc(hidden)]
    pub _more: (),
}

impl Economy {
    /// Nothing is given up.
    pub const FULL: Economy = Economy { particles: 1.0, mirror: true, shadows: true, area: 1.0, _more: () };

    /// The size of the top left part of an image that the whole picture is drawn into.
    pub fn area_px(&self, image_px: [u32; 2]) -> [u32; 2] {
        image_px.map(|side| ((side as f32 * self.area.clamp(0.25, 1.0)).round() as u32).max(1))
    }
}

impl Default for Economy {
    fn default() -> Economy {
        Economy::FULL
    }
}

/// What one frame drew, in all its passes. A draw to both eyes counts once.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// Draw calls.
    pub draws: u32,
    /// Triangles, with one for each particle.
    pub triangles: u64,
    /// Particles, not counting their reflections.
    pub particles: u32,
    /// The most instances in any one draw of a mesh.
    pub largest_instancing: u32,
    /// Whether a mirror was in view.
    pub mirror: bool,
    /// The GPU's time for the latest frame that has finished, where the driver measures it.
    pub gpu_ms: Option<f32>,
    /// How long it took to cull, record and submit, after any wait for the GPU or the display.
    pub cpu_ms: f32,
}
