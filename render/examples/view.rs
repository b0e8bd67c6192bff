//! Draws the built-in level, with an avatar at rest in it, to a PNG.
//!
//! ```text
//! view OUT.png [eye=X,Y,Z] [target=X,Y,Z] [fov=DEGREES] [size=W,H] [level=FILE|none] [avatar=FILE|none]
//!      [at=X,Y,Z] [turn=DEGREES] [axe=X,Y,Z] [preset=quest2|quest3|pc] [sky=studio] [light=X,Y,Z]
//!      [effects=FILE.json] [effect=NAME] [age=S] [velocity=X,Y,Z] [aura=NAME] [struck=S] [OUT2.png [eye=..] ..]
//! ```
//!
//! `light` is one white light from that direction and nothing else, on grey, with the avatar where its file has it:
//! for comparing with other renderers.
//! An effect is shown at the target: fired `age` seconds ago, and from an emitter that has come at `velocity`.
//! An aura replaces the avatar's triangles, and was hit at the target `struck` seconds ago.
//! Each further PNG starts from the settings of the one before, and shares the models.

use std::collections::HashMap;
use std::error::Error;
use std::path::Path;

use echoform_assets::effect::Effects;
use echoform_assets::{builtin, read_avatar, read_model};
use echoform_render::{Aura, Backdrop, Blow, Burst, Moment, Sky, Source, Trails};
use echoform_render::{Camera, DrawList, Fov, Gpu, GpuOptions, Look, OffscreenTarget, Preset, Renderer};
use glam::{Affine3A, Quat, Vec3};

type Settings = HashMap<String, String>;

fn main() -> Result<(), Box<dyn Error>> {
    let mut shots: Vec<(String, Settings)> = Vec::new();
    for argument in std::env::args().skip(1) {
        match (argument.split_once('='), shots.last_mut()) {
            (Some((key, value)), Some((_, settings))) => drop(settings.insert(key.into(), value.into())),
            (_, last) => {
                let settings = last.map(|(_, settings)| settings.clone()).unwrap_or_default();
                shots.push((argument, settings));
            }
        }
    }
    let (_, first) = shots.first().ok_or("usage: view OUT.png [eye=X,Y,Z] [target=X,Y,Z] ...")?;
    let setting = |key| first.get(key).map(String::as_str);

    let gpu = Gpu::new(&GpuOptions::default())?;
    let preset = match setting("preset") {
        Some("quest2") => Preset::Quest2,
        Some("pc") => Preset::Pc,
        _ => Preset::Quest3,
    };
    let mut renderer = Renderer::new(&gpu, preset)?;
    let uploader = renderer.uploader().clone();
    let mut list = DrawList::default();
    let level = match setting("level") {
        Some("none") => None,
        Some(file) => {
            let model = read_model(Path::new(file))?;
            list.sky = Sky::of_level(&model).0;
            Some(uploader.baked_level(&model, &[])?.0)
        }
        None => Some(uploader.level(&builtin::level())?),
    };
    let avatar = match setting("avatar") {
        Some("none") => None,
        Some(file) => Some(read_avatar(Path::new(file))?),
        None => Some(builtin::doll()),
    };
    let avatar =
        avatar.map(|avatar| uploader.avatar(&avatar).map(|model| (model, avatar.rig.body_from_model))).transpose()?;
    let axe = uploader.prop(&builtin::axe())?;

    if let Some(file) = setting("effects") {
        list.effects = Effects::read(Path::new(file))?;
    }
    for (file, settings) in &shots {
        let [width, height] = numbers(settings, "size", [960.0, 540.0])?;
        let fov = Fov::symmetric(numbers(settings, "fov", [55.0])?[0].to_radians(), width / height);
        let (eye, target) = (numbers(settings, "eye", [1.5, 1.6, 3.0])?, numbers(settings, "target", [0.0, 1.1, 0.0])?);
        list.clear();
        choose_light(settings, &mut list)?;
        list.set_camera(Camera::looking_at(eye.into(), target.into(), fov));
        if let Some(level) = &level {
            list.add(level, Affine3A::IDENTITY, Look::default());
        }
        if let Some((model, body_from_model)) = &avatar {
            let turn = Quat::from_rotation_y(numbers(settings, "turn", [180.0])?[0].to_radians());
            let world_from_body = Affine3A::from_rotation_translation(turn, numbers(settings, "at", [0.0; 3])?.into());
            let effect = settings.get("aura").and_then(|name| list.effects.find(name));
            let aura = effect.map(|effect| Aura { effect, tint: Vec3::new(0.08, 0.72, 1.0), strength: 1.0 });
            let look = Look { shadow: !settings.contains_key("light"), solid: aura.is_none(), aura, ..Look::default() };
            let (_, facing, _) = body_from_model.to_scale_rotation_translation();
            let as_in_file = settings.contains_key("light").then(|| Affine3A::from_quat(facing));
            list.add(model, world_from_body * as_in_file.unwrap_or(*body_from_model), look);
            let ([age_s], position) = (numbers(settings, "struck", [Blow::LASTS_S])?, target.into());
            list.blows.push(Blow { position, direction: Vec3::X, age_s, reach_m: 0.5, ..Blow::default() });
        }
        if settings.contains_key("axe") {
            list.add(
                &axe,
                Affine3A::from_translation(Vec3::from(numbers(settings, "axe", [0.0; 3])?)),
                Look::default(),
            );
        }
        show_effect(settings, target.into(), &mut list)?;
        let mut target = OffscreenTarget::new(&renderer, [width as u32, height as u32])?;
        let (picture, stats) = renderer.capture(&mut target, &list)?;
        image::save_buffer(file, &picture.rgba, picture.width, picture.height, image::ColorType::Rgba8)?;
        println!("{file}: {} draws, {} triangles", stats.draws, stats.triangles);
    }
    Ok(())
}

fn choose_light(settings: &Settings, list: &mut DrawList) -> Result<(), String> {
    if settings.get("sky").is_some_and(|name| name == "studio") {
        list.sky = Sky::STUDIO;
    }
    if settings.contains_key("light") {
        (list.sky, list.backdrop) = (Sky::BLACK, Backdrop::Color(Vec3::splat(0.216)));
        (list.sky.toward_sun, list.sky.sun_color) = (numbers(settings, "light", [0.0; 3])?.into(), Vec3::ONE);
        list.sky.roll_off = 0.0;
    }
    Ok(())
}

fn show_effect(settings: &Settings, position: Vec3, list: &mut DrawList) -> Result<(), String> {
    let Some(name) = settings.get("effect") else { return Ok(()) };
    let effect = list.effects.find(name).ok_or(format!("there is no effect named {name}"))?;
    let ([age_s], velocity) = (numbers(settings, "age", [0.2])?, Vec3::from(numbers(settings, "velocity", [0.0; 3])?));
    let (direction, tint) = ((-velocity).normalize_or(Vec3::Y), Vec3::new(0.1, 0.7, 1.0));
    list.bursts.push(Burst { effect, position, direction, age_s, seed: 0, tint, scale: 1.0 });
    list.trails.clear();
    list.trails.update(list.time_s, |moment, emitters| {
        let time_s = if let Moment::Past(step) = moment { step as f32 / Trails::RATE_HZ as f32 } else { 0.0 };
        emitters.point(Source { id: 0, effect, tint }, position + velocity * time_s, direction, 1.0);
    });
    Ok(())
}

fn numbers<const N: usize>(settings: &Settings, key: &str, default: [f32; N]) -> Result<[f32; N], String> {
    let Some(text) = settings.get(key) else { return Ok(default) };
    let numbers: Option<Vec<f32>> = text.split(',').map(|number| number.parse().ok()).collect();
    numbers.and_then(|numbers| numbers.try_into().ok()).ok_or(format!("{key} takes {N} numbers with commas between"))
}
