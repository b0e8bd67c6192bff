//! What the two shadow maps cover.

use std::hash::{DefaultHasher, Hash, Hasher};

use echoform_assets::Rigid;
use glam::{Mat3, Mat4, Vec3, Vec3Swizzles};

use crate::cull::Volume;
use crate::model::Role;
use crate::{DrawList, Quality};

/// Things that move have shadows this far to either side of a spot a little ahead of the viewer.
const MOVING_REACH_M: f32 = 12.0;
const MOVING_LEAD_M: f32 = 5.0;
/// The still map is this much wider than its reach, so that the viewer can go some way before it is redrawn.
pub(super) const STILL_MARGIN: f32 = 1.25;

/// A box of the world as the sun sees it. Depth is 1 toward the sun.
#[derive(Clone, Copy, Default)]
pub(super) struct SunView {
    pub clip_from_world: Mat4,
    pub texel_m: f32,
    /// One texel as a share of the map's side.
    pub texel_share: f32,
}

impl SunView {
    fn new(toward_sun: Vec3, center: Vec3, reach_m: f32, depth_m: f32, size_px: u32) -> SunView {
        let across = Vec3::Y.cross(toward_sun).normalize_or(Vec3::X);
        let sun_from_world = Mat3::from_cols(across, toward_sun.cross(across), toward_sun).transpose();
        // A low sun sees the ground foreshortened, so a shorter box covers as much of it with finer texels.
        let half = Vec3::new(reach_m, reach_m * (toward_sun.y.abs() + 0.2).min(1.0), depth_m * 2.0);
        // Moving by whole texels keeps edges from crawling.
        let step = (half.xy() * 2.0 / size_px as f32).extend(half.z / 64.0);
        let origin = (sun_from_world * center / step).round() * step;
        let clip_from_world = Mat4::from_translation(Vec3::Z * 0.5)
            * Mat4::from_scale(half.recip())
            * Mat4::from_translation(-origin)
            * Mat4::from_mat3(sun_from_world);
        SunView { clip_from_world, texel_m: step.x, texel_share: 1.0 / size_px as f32 }
    }

    pub fn volume(&self) -> Volume {
        Volume::of_box(self.clip_from_world)
    }
}

pub(super) fn moving_view(toward_sun: Vec3, head: Rigid, quality: &Quality) -> SunView {
    let center = head.position + head.forward() * MOVING_LEAD_M - Vec3::Y * 0.5;
    SunView::new(toward_sun, center, MOVING_REACH_M, 50.0, quality.moving_shadow_px)
}

/// The scenery's map, and what it was drawn from.
#[derive(Default)]
pub(super) struct StillMap {
    pub view: SunView,
    drawn_from: Option<u64>,
}

impl StillMap {
    /// Returns whether the map must be redrawn, because the scenery or the sun has changed or the viewer has strayed.
    pub fn update(&mut self, list: &DrawList, toward_sun: Vec3, head: Vec3, quality: &Quality) -> bool {
        let mut hasher = DefaultHasher::new();
        toward_sun.to_array().map(f32::to_bits).hash(&mut hasher);
        for item in list.items.iter().filter(|item| item.model.0.role == Role::Level && item.casts_shadow()) {
            (item.model.0.id, item.world_from_model.to_cols_array().map(f32::to_bits)).hash(&mut hasher);
        }
        let scenery = Some(hasher.finish());
        let strayed = (self.view.clip_from_world.transform_point3(head) - Vec3::Z * 0.5).abs().max_element();
        let redraws = self.drawn_from != scenery || strayed > 1.0 - 1.0 / STILL_MARGIN;
        if redraws {
            let reach_m = quality.still_shadow_reach_m * STILL_MARGIN;
            self.view = SunView::new(toward_sun, head, reach_m, reach_m * 3.0, quality.still_shadow_px);
            self.drawn_from = scenery;
        }
        redraws
    }
}
