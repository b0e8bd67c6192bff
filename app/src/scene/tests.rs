//! The frame's budgets, and the scene's behaviour, on whatever Vulkan driver there is.

use std::time::{Duration, Instant};

use allocation_counter::measure;
use echoform_assets::effect::Effects;
use echoform_body::Tracking;
use echoform_render::{Camera, DrawList, Fov, Gpu, GpuOptions, OffscreenTarget, Preset, Quality, Renderer, Stats};
use echoform_sim::{Action, Command};
use glam::Vec3;

use super::emitters::Names;
use super::{Scene, Shot};
use crate::bench::Workload;
use crate::home::Shelf;
use crate::settings::{Skeletons, Trail};

fn renderer(quality: impl Into<Quality>) -> Renderer {
    Renderer::new(&Gpu::new(&GpuOptions::default()).unwrap(), quality).unwrap()
}

#[test]
fn every_effect_that_the_game_names_is_built_in() {
    assert!(Names::new(&Effects::builtin()).all().iter().all(Option::is_some));
}

#[test]
fn four_echoes_and_the_mirror_fit_a_quest_2_and_allocate_nothing() {
    let mut renderer = renderer(Preset::Quest2);
    let mut target = OffscreenTarget::stereo(&renderer, [32, 36]).unwrap();
    let mut workload = Workload::new(renderer.uploader()).unwrap();
    let (shot, mut list) = (workload.shot(Fov::symmetric(1.7, 0.9)), DrawList::default());
    // The first frame uploads the models, and the third, which reuses its resources, frees their staging memory.
    for frame in 0..9 {
        let mut stats = Stats::default();
        let allocations = measure(|| {
            workload.frame(&shot, &mut renderer, &mut list);
            stats = renderer.draw_offscreen(&mut target, &list).unwrap();
        })
        .count_total;
        if frame == 0 {
            assert!(allocations > 0, "the allocator is not counting");
        } else if frame >= 3 {
            assert_eq!(allocations, 0, "in frame {frame}");
            assert!(stats.draws <= 60 && stats.triangles <= 400_000, "{stats:?}");
            assert!(stats.mirror && (49_000..=50_000).contains(&stats.particles), "{stats:?}");
        }
    }
    let echoes = workload.app.game.state().enemies().iter().filter(|enemy| enemy.is_echo() && enemy.solidity() == 1.0);
    assert_eq!(echoes.count(), 4);

    // From far enough to see them all.
    let camera = Camera::looking_at(Vec3::new(0.0, 60.0, 260.0), Vec3::ZERO, Fov::symmetric(1.7, 0.9));
    workload.frame(&Shot::new(camera, false), &mut renderer, &mut list);
    let stats = renderer.draw_offscreen(&mut target, &list).unwrap();
    assert!(stats.largest_instancing >= 2500, "the cubes are one draw: {stats:?}");
}

#[test]
fn fighting_flying_and_rewinding_allocate_nothing_on_the_way_to_the_list() {
    let mut renderer = renderer(Preset::Quest2);
    let mut workload = Workload::new(renderer.uploader()).unwrap();
    let (shot, mut list) = (workload.shot(Fov::symmetric(1.7, 0.9)), DrawList::default());
    (workload.app.settings.skeletons, workload.app.settings.trail_always) = (Skeletons::Beside, true);
    // Long enough for the changed settings to have been written.
    for _ in 0..60 {
        workload.frame(&shot, &mut renderer, &mut list);
    }
    workload.app.finish_jobs(true);
    for (action, frames) in
        [(Action::Throw, 90), (Action::Teleport, 10), (Action::Thrust, 150), (Action::Rewind, 120), (Action::Jump, 30)]
    {
        let allocations = measure(|| {
            workload.app.command(Command::Press(action));
            (0..frames).for_each(|_| _ = workload.frame(&shot, &mut renderer, &mut list));
            workload.app.command(Command::Release(action));
        });
        assert_eq!(allocations.count_total, 0, "during {action:?}");
    }
}

#[test]
fn a_rewound_tick_looks_the_same_whichever_way_it_was_reached() {
    let mut renderer = renderer(Preset::Quest2);
    let mut target = OffscreenTarget::new(&renderer, [128, 96]).unwrap();
    let mut workload = Workload::new(renderer.uploader()).unwrap();
    let (app, mut list) = (&mut workload.app, DrawList::default());
    app.settings.trail = Trail::Off;
    let mut scene = Scene::new(renderer.uploader(), app).unwrap();
    let shot = Shot::new(super::portrait(app, 4.0 / 3.0), false);
    let mut picture_at = |ticks_back| {
        app.command(Command::Scrub { ticks_back });
        app.frame_of_one_step(&Tracking::standing(app.clock_s()));
        scene.build(app, &shot, &mut renderer, &mut list).unwrap();
        let (picture, stats) = renderer.capture(&mut target, &list).unwrap();
        assert!(stats.particles > 1000);
        picture.rgba
    };
    let [first, earlier, again] = [250, 330, 250].map(&mut picture_at);
    // Emitters may be listed in another order, which rounds overlapping particles differently.
    let differing = |a: &[u8], b: &[u8]| a.iter().zip(b).filter(|(a, b)| a.abs_diff(**b) > 12).count();
    assert!(differing(&first, &earlier) > 300);
    assert!(differing(&first, &again) < 10, "{} values differ", differing(&first, &again));
}

#[test]
fn the_menus_benchmark_writes_a_report() {
    let mut renderer = renderer(Preset::Quest2);
    let mut target = OffscreenTarget::new(&renderer, [32, 32]).unwrap();
    let mut workload = Workload::new(renderer.uploader()).unwrap();
    let (shot, mut list) = (Shot::new(Camera::default(), true), DrawList::default());
    let app = &mut workload.app;
    let mut scene = Scene::new(renderer.uploader(), app).unwrap();
    app.requests.benchmark = true;
    let deadline = Instant::now() + Duration::from_secs(600);
    let stats = renderer.draw_offscreen(&mut target, &list).unwrap();
    while app.requests.benchmark || scene.benchmark.is_some() {
        assert!(Instant::now() < deadline, "the benchmark never ended");
        scene.build(app, &shot, &mut renderer, &mut list).unwrap();
        scene.drawn(app, &stats);
        std::thread::sleep(Duration::from_millis(5));
    }
    app.finish_jobs(true);
    let report = std::fs::read_to_string(app.home.folder(Shelf::Exports).join("benchmark-001.txt")).unwrap();
    assert!(
        ["CPU, ms", "GPU, ms", "Draws", "Triangles", renderer.gpu().name()].iter().all(|part| report.contains(part)),
        "{report}"
    );
}
