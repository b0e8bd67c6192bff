//! Works out a frame on the CPU: what each pass can see, the draws that show it, and the data that they read.

mod meshes;
mod mirror;
mod particles;
mod sun;

use std::f64::consts::TAU;

use glam::{Vec3, Vec4};

pub(crate) use meshes::{MeshDraw, Meshes};
pub(crate) use mirror::Mirror;

use crate::cull::{Sphere, Volume};
use crate::list::Item;
use crate::model::Role;
use crate::uniforms::{self, MAX_LIGHTS, MOVING_SHADOW_VIEW, REFLECTED_EYES, STILL_SHADOW_VIEW};
use crate::{Camera, DrawList, Light, Quality};
use meshes::Viewer;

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
            mirror: None,
            still_map: Default::default(),
        }
    }

    /// For when the map itself has been replaced.
    pub fn forget_still_shadows(&mut self) {
        self.still_map = Default::default();
    }

    pub fn make(&mut self, list: &DrawList, quality: &Quality, views: u32, height_px: u32) {
        let eyes: [Camera; 2] = if views == 1 { [list.eyes[0]; 2] } else { list.eyes };
        let head = eyes[0].world_from_eye.lerp(eyes[1].world_from_eye, 0.5);
        let seen = Volume::of_eyes(&eyes);
        self.objects.clear();
        self.objects.extend(list.items.iter().map(object));
        self.meshes.begin(head.position, quality);

        self.mirror = Mirror::nearest(list, &eyes, &seen);
        let open_mirror = self.mirror.as_ref().map(|mirror| (mirror.item, mirror.batch));
        self.meshes.gather(list, Viewer::Eyes, &seen, open_mirror, &mut self.direct);
        self.reflected.clear();
        if let Some(mirror) = &mut self.mirror {
            mirror.instance = self.meshes.add_instance(mirror.item);
            let viewer = Viewer::Mirror { eye: mirror.reflected_eye };
            self.meshes.gather(list, viewer, &mirror.volume, open_mirror, &mut self.reflected);
        }

        let toward_sun = list.sky.toward_sun.normalize_or(Vec3::Y);
        let moving = sun::moving_view(toward_sun, head, quality);
        self.meshes.gather(list, Viewer::MovingShadows, &moving.volume(), None, &mut self.moving_shadows);
        self.redraws_still_shadows = self.still_map.update(list, toward_sun, head.position, quality);
        let still = self.still_map.view;
        if self.redraws_still_shadows {
            self.meshes.gather(list, Viewer::StillShadows, &still.volume(), None, &mut self.still_shadows);
        }

        let mirror = self.mirror.as_ref();
        self.particles.plan(list, quality, head.position, |bounds| {
            seen.admits(bounds) || mirror.is_some_and(|mirror| mirror.volume.admits(bounds))
        });

        let sky = &list.sky;
        let (lights, light_count) = brightest(&list.lights, head.position);
        self.uniforms = uniforms::Frame {
            views: Default::default(),
            toward_sun: toward_sun.extend(0.0),
            sun_color: sky.sun_color.extend(0.0),
            zenith: sky.zenith.extend(sky.stars),
            horizon: sky.horizon.extend(sky.clouds),
            sunset: sky.sunset.extend(sky.ambient),
            haze: sky.haze.extend(sky.fog_per_m),
            shadow_texels: Vec4::new(moving.texel_m, 1.0 / moving.size_px, still.texel_m, 1.0 / still.size_px),
            shadow_focus: still.clip_from_world.transform_point3(head.position).with_z(sun::STILL_MARGIN).extend(0.0),
            fade: list.fade.with_w(list.fade.w.clamp(0.0, 1.0)),
            gaze: head.forward().extend(list.vignette.clamp(0.0, 1.0)),
            lights,
            light_count,
            wide_shadow_filter: quality.wide_shadow_filter.into(),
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
        unused: [0; 3],
    }
}

/// The lamps that look brightest from `viewer`, as the shaders take them, and how many there are.
fn brightest(lights: &[Light], viewer: Vec3) -> ([[Vec4; 2]; MAX_LIGHTS], u32) {
    let mut best = [(0.0, [Vec4::ZERO; 2]); MAX_LIGHTS];
    for light in lights.iter().filter(|light| light.reach_m > 0.0) {
        let score = light.color.element_sum() / (light.position.distance_squared(viewer) + light.reach_m.powi(2));
        if let Some(rank) = best.iter().position(|&(other, _)| score > other) {
            best[rank..].rotate_right(1);
            best[rank] = (score, [light.position.extend(light.reach_m.powi(-2)), light.color.extend(0.0)]);
        }
    }
    (best.map(|(_, light)| light), best.iter().filter(|(score, _)| *score > 0.0).count() as u32)
}
