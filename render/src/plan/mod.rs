//! Works out a frame on the CPU: what each pass can see, the draws that show it, and the data that they read.

mod lamps;
mod meshes;
mod mirror;
mod particles;
mod programs;
mod sun;

use std::f64::consts::TAU;

use glam::{Vec2, Vec4};

pub(crate) use meshes::{MeshDraw, Meshes};
pub(crate) use mirror::Mirror;

use crate::cull::{Sphere, Volume};
use crate::list::Item;
use crate::model::Role;
use crate::uniforms::{self, MOVING_SHADOW_VIEW, NONE, REFLECTED_EYES, STILL_SHADOW_VIEW};
use crate::{Backdrop, Blow, Camera, DrawList, Economy, Quality, daylight};
use programs::Viewer;

/// As many as any Vulkan device can hold in one buffer and compute in one dispatch.
const MAX_PARTICLES: u32 = 4_000_000;

/// The plan of one frame. It is reused, so that its lists stop growing.
pub(crate) struct Plan {
    pub uniforms: uniforms::Frame,
    /// One for each of the list's items.
    pub objects: Vec<uniforms::Object>,
    pub meshes: Meshes,
    pub particles: particles::Particles,
    pub direct: Vec<MeshDraw>,
    pub reflected: Vec<MeshDraw>,
    pub moving_shadows: Vec<MeshDraw>,
    pub still_shadows: Vec<MeshDraw>,
    /// Whether the scenery's shadow map is out of date, and `still_shadows` redraws it.
    pub redraws_still_shadows: bool,
    pub has_moving_shadows: bool,
    casts_shadows: bool,
    pub mirror: Option<Mirror>,
    still_map: sun::StillMap,
}

impl Plan {
    pub fn new() -> Plan {
        let draws = || Vec::with_capacity(256);
        Plan {
            uniforms: Default::default(),
            objects: Vec::with_capacity(256),
            meshes: Meshes::new(),
            particles: particles::Particles::new(),
            direct: draws(),
            reflected: draws(),
            moving_shadows: draws(),
            still_shadows: draws(),
            redraws_still_shadows: false,
            has_moving_shadows: false,
            casts_shadows: true,
            mirror: None,
            still_map: Default::default(),
        }
    }

    /// For pictures that must leave the main view's shadow maps alone.
    pub fn without_shadows() -> Plan {
        Plan { casts_shadows: false, ..Plan::new() }
    }

    /// For when the map itself has been replaced.
    pub fn forget_still_shadows(&mut self) {
        self.still_map = Default::default();
    }

    pub fn make(&mut self, list: &DrawList, quality: &Quality, economy: Economy, views: u32, height_px: u32) {
        let eyes: [Camera; 2] = if views == 1 { [list.eyes[0]; 2] } else { list.eyes };
        let head = eyes[0].world_from_eye.lerp(eyes[1].world_from_eye, 0.5);
        let seen = Volume::of_eyes(&eyes);
        self.objects.clear();
        self.objects.extend(list.items.iter().map(object));
        self.meshes.begin(head.position, quality);

        let has_mirrors = economy.mirror && matches!(list.backdrop, Backdrop::World | Backdrop::Room);
        self.mirror = has_mirrors.then(|| Mirror::nearest(list, &eyes, &seen)).flatten();
        let open_mirror = self.mirror.as_ref().map(|mirror| (mirror.item, mirror.batch));
        self.meshes.gather(list, Viewer::Eyes, &seen, open_mirror, &mut self.direct);
        self.reflected.clear();
        if let Some(mirror) = &mut self.mirror {
            mirror.instance = self.meshes.add_instance(mirror.item);
            let viewer = Viewer::Mirror { eye: mirror.reflected_eye };
            self.meshes.gather(list, viewer, &mirror.volume, open_mirror, &mut self.reflected);
        }

        let mut day = daylight::uniforms(&list.sky);
        if list.backdrop != Backdrop::World {
            day.haze.w = 0.0;
        }
        let toward_sun = day.toward_sun.truncate();
        let moving = sun::moving_view(toward_sun, head, quality);
        self.has_moving_shadows = self.casts_shadows && economy.shadows;
        self.moving_shadows.clear();
        if self.has_moving_shadows {
            self.meshes.gather(list, Viewer::MovingShadows, &moving.volume(), None, &mut self.moving_shadows);
        }
        let has_still_shadows = self.casts_shadows && list.sky.scenery_shadows && list.backdrop == Backdrop::World;
        // A far audience would otherwise pull the map to and fro, and have it redrawn twice in every frame.
        let focus_m = list.wearer_m.unwrap_or(head.position);
        self.redraws_still_shadows = has_still_shadows && self.still_map.update(list, toward_sun, focus_m, quality);
        let still = self.still_map.view;
        self.still_shadows.clear();
        if self.redraws_still_shadows {
            self.meshes.gather(list, Viewer::StillShadows, &still.volume(), None, &mut self.still_shadows);
        }

        let mirror = self.mirror.as_ref();
        let budget = (quality.max_particles.min(MAX_PARTICLES) as f32 * economy.particles.clamp(0.0, 1.0)) as u32;
        self.particles.plan(list, quality, budget, head.position, |bounds| {
            seen.admits(bounds) || mirror.is_some_and(|mirror| mirror.volume.admits(bounds))
        });

        let lamps = lamps::choose(list, head.position);
        let moving_fade = Vec2::new(8.0, 16.0) * f32::from(self.has_moving_shadows);
        let still_fade = Vec2::new(5.0, 10.0 * sun::STILL_MARGIN) * f32::from(has_still_shadows);
        self.uniforms = uniforms::Frame {
            views: Default::default(),
            day,
            shadow_texels: Vec4::new(moving.texel_m, moving.texel_share, still.texel_m, still.texel_share),
            shadow_focus: still.clip_from_world.transform_point3(focus_m).extend(0.0) * 0.5 + 0.5,
            shadow_fades: Vec4::new(moving_fade.x, moving_fade.y, still_fade.x, still_fade.y),
            fade: list.fade.with_w(list.fade.w.clamp(0.0, 1.0)),
            gaze: head.forward().extend(list.vignette.clamp(0.0, 1.0)),
            lamps: lamps.lights,
            blows: newest(&list.blows),
            scenery_light_count: lamps.on_scenery,
            light_count: lamps.count,
            emitter_count: self.particles.emitters.len() as u32,
            newest_trail_slot: list.trails.newest_slot() as u32,
            time_s: list.time_s.rem_euclid(100.0 * TAU) as f32,
            newest_trail_age_s: list.trails.newest_age_s,
            cloud_drift: (list.time_s * 0.0004).rem_euclid(1.0) as f32,
            unused: 0.0,
        };
        let views = &mut self.uniforms.views;
        for (index, eye) in eyes.iter().enumerate() {
            views[index] = eye.view(height_px, None);
            views[REFLECTED_EYES as usize + index] = eye.view(height_px, mirror.map(|mirror| mirror.plane));
        }
        views[MOVING_SHADOW_VIEW as usize].clip_from_world = moving.clip_from_world;
        views[STILL_SHADOW_VIEW as usize].clip_from_world = still.clip_from_world;
    }
}

fn object(item: &Item) -> uniforms::Object {
    let Item { look, model, .. } = item;
    let still_bounds = model.0.still_bounds.map(|bounds| bounds.transformed(&item.world_from_model));
    let Sphere { center, radius_m } = still_bounds.unwrap_or(item.posed_bounds);
    let rim_light = if model.0.role == Role::Level { 0.0 } else { 1.0 };
    uniforms::Object {
        world_from_model: item.world_from_model.into(),
        tint: look.tint,
        glow: look.glow.extend(look.ghost.clamp(0.0, 1.0)),
        dissolve: Vec4::new(look.dissolve, center.y, 1.4 / radius_m.max(1e-6), rim_light),
        first_joint: item.first_joint,
        first_material: item.first_material,
        first_sum: item.morphing.map_or(NONE, |morphing| morphing.first_sum),
        morph_step: model.0.morphs.step,
    }
}

/// The two newest blows, as the shaders take them.
fn newest(blows: &[Blow]) -> [[Vec4; 2]; 2] {
    let mut best = [[Vec4::ZERO, Vec4::W * Blow::LASTS_S]; 2];
    for blow in blows.iter().filter(|blow| blow.age_s >= 0.0 && blow.reach_m > 0.0) {
        if let Some(rank) = best.iter().position(|[_, other]| blow.age_s < other.w) {
            best[rank..].rotate_right(1);
            let direction = blow.direction.normalize_or_zero();
            best[rank] = [blow.position.extend(blow.reach_m.powi(-2)), direction.extend(blow.age_s)];
        }
    }
    best
}
