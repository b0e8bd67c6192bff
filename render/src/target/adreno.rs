//! Builds every pipeline on Mesa's driver for the Quest's GPU, in the foveated pass and with validation.

use std::io::Write;
use std::path::Path;
use std::process::Command;

use ash::vk::{self, ImageUsageFlags as Usage};
use echoform_assets::builtin;
use glam::{Affine3A, Vec3, vec3};

use crate::gpu::memory::{Image, ImageShape};
use crate::{
    Aura, Camera, DrawList, Economy, Fov, Gpu, GpuOptions, HeadsetImages, HeadsetTarget, Look, Preset, Renderer,
};

/// The most instructions in a shader of the Quest 2 preset, by its stage and a part of its pipeline's name.
const LIMITS: [(&str, &str, u32); 5] =
    [("FS", "", 800), ("VS", "", 700), ("Binning VS", "", 700), ("FS", "Scenery", 500), ("FS", "Sky", 200)];

#[test]
fn every_pipeline_is_valid_on_adreno_and_within_its_limit() {
    let Some(census) = std::env::var_os(crate::gpu::census::VARIABLE) else { return run_again_on_adreno() };
    let gpu = Gpu::new(&GpuOptions { validation: true, ..GpuOptions::default() }).unwrap();
    assert!(gpu.supports_foveation(), "{gpu:?}");
    let mut renderer = Renderer::new(&gpu, Preset::Quest2).unwrap();
    let layered =
        |size, format, usage| Image::new(&gpu, ImageShape { layers: 2, ..ImageShape::new(size, format, usage) });
    let (size, format) = ([1440, 1584], vk::Format::R8G8B8A8_SRGB);
    let eyes = layered(size, format, Usage::COLOR_ATTACHMENT).unwrap();
    let density = layered([45, 50], vk::Format::R8G8_UNORM, Usage::FRAGMENT_DENSITY_MAP_EXT).unwrap();
    hand_over(&renderer, &density);
    let images = HeadsetImages { format, size, images: &[eyes.raw()], density_maps: &[density.raw()] };
    // SAFETY: the images were made just above, and are dropped after the target.
    let mut target = unsafe { HeadsetTarget::new(&renderer, &images) }.unwrap();

    renderer.pipelines().build().unwrap();
    let census = std::fs::read_to_string(census).unwrap();
    let shaders: Vec<Vec<&str>> = census.lines().map(|line| line.split('\t').collect()).collect();
    for (stage, part, limit) in LIMITS {
        let matching = shaders.iter().filter(|fields| fields[2] == stage && fields[1].contains(part));
        let (count, name) = matching.map(|fields| (fields[3].parse::<u32>().unwrap(), fields[1])).max().unwrap();
        writeln!(std::io::stderr(), "longest {part} {stage}: {count} instructions, in {name}").unwrap();
        assert!(count <= limit, "{name} is over {limit}");
    }

    let list = busy_scene(&renderer);
    for (preset, area) in [(Preset::Quest2, 1.0), (Preset::Quest2, 0.7), (Preset::Pc, 1.0)] {
        renderer.set_quality(preset).unwrap();
        renderer.set_economy(Economy { area, ..Economy::FULL });
        renderer.pipelines().build().unwrap();
        assert!(renderer.draw_to_headset(&mut target, 0, &list, None).unwrap().mirror);
    }
    // Runtimes' density maps are R8G8_UNORM, which Vulkan obliges a driver to take. This one does, but does not list it.
    let is_unlisted = |message: &String| message.contains("R8G8_UNORM") && message.contains("FRAGMENT_DENSITY_MAP_BIT");
    let (unlisted, others): (Vec<_>, Vec<_>) = gpu.validation_log().messages().into_iter().partition(is_unlisted);
    assert!(unlisted.len() <= 4, "{unlisted:?}");
    assert_eq!(others.first(), None);
}

fn run_again_on_adreno() {
    let (program, scratch) = (std::env::current_exe().unwrap(), tempfile::tempdir().unwrap());
    let status = Command::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/with-adreno"))
        .arg(&program)
        .arg("every_pipeline_is_valid_on_adreno")
        .env(crate::gpu::census::VARIABLE, scratch.path().join("census"))
        .env("SHOW", std::env::join_paths([program.parent().unwrap(), scratch.path()]).unwrap())
        .status();
    match status.map(|status| status.code()) {
        Ok(Some(77)) | Err(_) if std::env::var_os("CI").is_none() => {
            // Past the harness, which hides what a passing test prints.
            writeln!(std::io::stderr(), "SKIPPED the Adreno driver: tests/with-adreno cannot run here").unwrap()
        }
        code => assert_eq!(code.unwrap(), Some(0)),
    }
}

/// Leaves a density map in the layout that a runtime hands it over in.
fn hand_over(renderer: &Renderer, density: &Image) {
    let mut frame = crate::frame::Frame::new(renderer.uploader(), 0).unwrap();
    let barrier = vk::ImageMemoryBarrier::default()
        .image(density.raw())
        .subresource_range(density.shape.range())
        .new_layout(vk::ImageLayout::FRAGMENT_DENSITY_MAP_OPTIMAL_EXT);
    let (commands, all) = (frame.begin().unwrap(), vk::PipelineStageFlags::ALL_COMMANDS);
    // SAFETY: the buffer is being recorded, and the image outlives it.
    unsafe { commands.device.cmd_pipeline_barrier(commands.raw, all, all, Default::default(), &[], &[], &[barrier]) }
    frame.submit(None).unwrap();
    frame.reclaim().unwrap();
}

fn busy_scene(renderer: &Renderer) -> DrawList {
    let (doll, mut list) = (builtin::doll(), DrawList::default());
    list.add(&renderer.uploader().level(&builtin::level()).unwrap(), Affine3A::IDENTITY, Look::default());
    let (model, plain) = (renderer.uploader().avatar(&doll).unwrap(), Look::default());
    let aura = list.effects.find("cloud").map(|effect| Aura { effect, tint: Vec3::ONE, strength: 1.0 });
    for look in
        [plain, Look { ghost: 1.0, ..plain }, Look { dissolve: 0.5, ..plain }, Look { solid: false, aura, ..plain }]
    {
        list.add(&model, Affine3A::from_translation(vec3(0.0, 0.0, -6.0)) * doll.rig.body_from_model, look);
        list.morph(|_| &[1.0]);
    }
    let head = Camera::looking_at(vec3(0.0, 1.6, -4.0), vec3(0.0, 1.3, -8.0), Fov::symmetric(1.5, 1.0));
    list.set_stereo(head.stereo(0.064));
    list.vignette = 0.5;
    list
}
