//! A level's own light: its `KHR_lights_punctual`, and the sky that its scene's `extras` ask for.

use std::f32::consts::PI;

use bytemuck::{Pod, Zeroable};
use echoform_assets::{LightKind, Model};
use glam::{Affine3A, Vec3};

use crate::{Light, Sky};

/// Blender exports this many lux or candela for what it draws as one, unless it is told to export that one.
const LUMENS_A_WATT: f32 = 683.0;
/// A file with a sun, or any other light, brighter than these is taken to be in those real units.
const REAL_LUX: f32 = 50.0;
const REAL_CANDELA: f32 = 400.0;
/// With no range of its own, a lamp reaches to where it is this dim.
const DIMMEST: f32 = 0.003;

/// A point or spot light, in the model's space.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Lamp {
    pub position: Vec3,
    /// What a white surface 1 m away gives back.
    color: Vec3,
    reach_m: f32,
    ahead: Vec3,
    /// The cosines from `ahead` at which it is dark and whole.
    cone: [f32; 2],
}

impl Lamp {
    pub fn all_in(model: &Model) -> Vec<Lamp> {
        let lamp = |(light, placed, color): (echoform_assets::Light, Affine3A, Vec3)| {
            let cone = match light.kind {
                LightKind::Point => [-3.0, -2.0],
                LightKind::Spot { inner_rad, outer_rad } => {
                    [outer_rad.cos(), inner_rad.cos().max(outer_rad.cos() + 1e-3)]
                }
                _ => return None,
            };
            let reach_m = light.range_m.unwrap_or((color.max_element() / DIMMEST).sqrt());
            let ahead = placed.transform_vector3(Vec3::NEG_Z).normalize_or(Vec3::NEG_Y);
            Some(Lamp { position: placed.translation.into(), color, reach_m, ahead, cone })
        };
        lights(model).into_iter().filter_map(lamp).collect()
    }

    /// glTF's falloff, softened near by since a vertex stands for the surface round it.
    pub fn light_on(&self, at: Vec3, normal: Vec3) -> Vec3 {
        let (toward, distance_m) = (self.position - at).normalize_and_length();
        let in_range = (1.0 - (distance_m / self.reach_m).powi(4)).max(0.0);
        let in_cone = ((-toward.dot(self.ahead) - self.cone[0]) / (self.cone[1] - self.cone[0])).clamp(0.0, 1.0);
        self.color * (normal.dot(toward).max(0.0) * in_range * in_cone * in_cone / (distance_m * distance_m + 0.25))
    }

    /// As it lights things that move, with no shadow. A spot light is a dimmer lamp that shines all round.
    pub fn unbaked(&self) -> Light {
        let share = ((1.0 - self.cone[0]) / 2.0).clamp(0.0, 1.0).sqrt();
        Light { position: self.position, color: self.color * share, reach_m: self.reach_m }
    }
}

/// Each light, where it is, and its colour in the renderer's units.
fn lights(model: &Model) -> Vec<(echoform_assets::Light, Affine3A, Vec3)> {
    let all = || model.nodes.iter().enumerate().filter_map(|(index, node)| Some((index, node.light?)));
    if all().next().is_none() {
        return Vec::new();
    }
    let real = |kind| if kind == LightKind::Directional { REAL_LUX } else { REAL_CANDELA };
    let unit = if all().any(|(_, light)| light.intensity > real(light.kind)) { LUMENS_A_WATT } else { 1.0 };
    let scale = Extras::of(model).number("light_scale", 1e6).unwrap_or(1.0) / unit / PI;
    let placed = model.model_from_nodes(&model.rest_locals());
    all().map(|(node, light)| (light, placed[node], light.color * (light.intensity * scale).clamp(0.0, 1e6))).collect()
}

impl Sky {
    /// The sky that a level asks for, as `docs/rendering.md` describes, and what was wrong with its asking. One that
    /// says nothing gets [`Sky::DAY`], with its own directional light as the sun if it has one.
    pub fn of_level(model: &Model) -> (Sky, Vec<String>) {
        let mut extras = Extras::of(model);
        let mut sky = extras.sky().unwrap_or(Sky::DAY);
        let suns = lights(model).into_iter().filter(|(light, ..)| light.kind == LightKind::Directional);
        if let Some((_, placed, color)) = suns.max_by(|a, b| a.2.element_sum().total_cmp(&b.2.element_sum())) {
            (sky.toward_sun, sky.sun_color) = (placed.transform_vector3(Vec3::Z).normalize_or(Vec3::Y), color);
        }
        let was = sky.toward_sun.normalize();
        let height = extras.number("sun_height", 90.0).map_or(was.y.asin(), f32::to_radians);
        let bearing = extras.number("sun_bearing", 360.0).map_or(was.x.atan2(-was.z), f32::to_radians);
        sky.toward_sun = Vec3::new(bearing.sin() * height.cos(), height.sin(), -bearing.cos() * height.cos());
        sky.sun_color = extras.color("sun_color").unwrap_or(sky.sun_color) * extras.number("sun", 100.0).unwrap_or(1.0);
        sky.zenith = extras.color("sky_color").unwrap_or(sky.zenith);
        sky.haze = extras.color("ground_color").unwrap_or(sky.haze);
        (sky.horizon, sky.sunset) = extras.color("fog_color").map_or((sky.horizon, sky.sunset), |color| (color, color));
        let fog_per_m = |distance_m: f32| if distance_m > 0.0 { distance_m.max(0.1).recip() } else { 0.0 };
        sky.fog_per_m = extras.number("fog_distance", 1e9).map_or(sky.fog_per_m, fog_per_m);
        sky.ambient *= extras.number("ambient", 100.0).unwrap_or(1.0);
        sky.clouds = extras.number("clouds", 1.0).unwrap_or(sky.clouds);
        extras.number("light_scale", 1e6);
        (sky, extras.warnings)
    }
}

/// Reads a scene's custom properties in each of the forms that Blender writes, and notes those that make no sense.
struct Extras<'a> {
    model: &'a Model,
    warnings: Vec<String>,
}

impl<'a> Extras<'a> {
    fn of(model: &'a Model) -> Extras<'a> {
        Extras { model, warnings: Vec::new() }
    }

    fn read<T>(&mut self, key: &str, wanted: &str, parse: impl Fn(&serde_json::Value) -> Option<T>) -> Option<T> {
        let (_, value) = self.model.extras.iter().rfind(|(name, _)| name.eq_ignore_ascii_case(key))?;
        let parsed = parse(value);
        if parsed.is_none() {
            self.warnings.push(format!("the scene's property {key} is ignored: it must be {wanted}"));
        }
        parsed
    }

    fn number(&mut self, key: &str, most: f32) -> Option<f32> {
        self.read(key, &format!("a number from 0 to {most}"), |value| {
            let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())? as f32;
            (0.0..=most).contains(&number).then_some(number)
        })
    }

    fn color(&mut self, key: &str) -> Option<Vec3> {
        self.read(key, "three linear numbers from 0 to 100, or a colour such as #87ceeb", |value| {
            if let Some(text) = value.as_str() {
                let digits = text.trim().strip_prefix('#').filter(|digits| digits.len() == 6)?;
                let [_, channels @ ..] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
                return Some(Vec3::from(channels.map(|channel| (f32::from(channel) / 255.0).powf(2.2))));
            }
            let channel = |index: usize| value.get(index)?.as_f64().filter(|it| (0.0..=100.0).contains(it));
            Some(glam::DVec3::new(channel(0)?, channel(1)?, channel(2)?).as_vec3())
        })
    }

    fn sky(&mut self) -> Option<Sky> {
        let skies = [("day", Sky::DAY), ("dusk", Sky::DUSK), ("night", Sky::NIGHT), ("studio", Sky::STUDIO)];
        self.read("sky", "day, dusk, night or studio", |value| {
            let name = value.as_str()?.trim();
            skies.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, sky)| sky)
        })
    }
}
