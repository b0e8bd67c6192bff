//! The frame's budgets, and the scene's behaviour, on whatever Vulkan driver there is.

use std::time::{Duration, Instant};

use allocation_counter::measure;
use echoform_body::Tracking;
use echoform_render::{Camera, DrawList, Fov, Gpu, GpuOptions, OffscreenTarget, Preset, Quality, Renderer, Stats};
use echoform_sim::{Action, Command, SpotKind};
use glam::{Vec2, Vec3};

use super::Workload;
use crate::builder::Builder;
use crate::files::home::Shelf;
use crate::files::settings::{Skeletons, Trail};
use crate::fronts::screen::Screen;
use crate::scene::picture::{Ground, Orders, Picture, Print};
use crate::scene::{self, Shot};

fn renderer(quality: impl Into<Quality>) -> Renderer {
    Renderer::new(&Gpu::new(&GpuOptions::default()).unwrap(), quality).unwrap()
}

#[test]
fn four_echoes_and_the_mirror_fit_a_quest_2_and_allocate_nothing() {
    let mut renderer = renderer(Preset::Quest2);
    let mut target = OffscreenTarget::stereo(&renderer, [32, 36]).unwrap();
    let mut workload = Workload::new(renderer.uploader()).unwrap();
    let (shot, mut list) = (workload.shot(Fov::symmetric(1.7, 0.9)), DrawList::default());
    // The player's choice of background does not take the level and its mirror out of the measurement.
    list.backdrop = echoform_render::Backdrop::Transparent;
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
            assert!(stats.draws <= 60, "{stats:?}");
            assert!(stats.triangles <= 400_000, "{stats:?}");
            assert!(stats.mirror, "{stats:?}");
            assert!((49_000..=50_000).contains(&stats.particles), "{stats:?}");
        }
    }
    let echoes =
        workload.session.game.state().enemies().iter().filter(|enemy| enemy.is_echo() && enemy.solidity() == 1.0);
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
    (workload.session.settings.skeletons, workload.session.settings.trail_always) = (Skeletons::Beside, true);
    // Long enough for the changed settings to have been written.
    for _ in 0..60 {
        workload.frame(&shot, &mut renderer, &mut list);
    }
    workload.session.finish_jobs(true);
    for (action, frames) in
        [(Action::Throw, 90), (Action::Teleport, 10), (Action::Thrust, 150), (Action::Rewind, 120), (Action::Jump, 30)]
    {
        let allocations = measure(|| {
            workload.session.command(Command::Press(action));
            (0..frames).for_each(|_| _ = workload.frame(&shot, &mut renderer, &mut list));
            workload.session.command(Command::Release(action));
        });
        assert_eq!(allocations.count_total, 0, "during {action:?}");
    }
}

#[test]
fn a_fireball_allocates_nothing_from_the_punch_to_the_burst() {
    let mut renderer = renderer(Preset::Quest2);
    let mut workload = Workload::new(renderer.uploader()).unwrap();
    let (shot, mut list) = (workload.shot(Fov::symmetric(1.7, 0.9)), DrawList::default());
    let spots = workload.session.game.world().level.spots();
    let dummy_m = spots.iter().find(|spot| spot.kind == SpotKind::Dummy).unwrap().platform_from_spot.position;
    workload.session.command(Command::DismissEchoes);
    workload.session.command(Command::Place(dummy_m + Vec3::X * 4.0));
    let mut frames_in_flight = |frames: usize| {
        let is_flying = |_: &usize| {
            workload.frame(&shot, &mut renderer, &mut list);
            !workload.session.game.state().fireballs().is_empty()
        };
        (0..frames).filter(is_flying).count()
    };
    // The echoes dissolve first.
    frames_in_flight(90);
    let mut flown = 0;
    assert_eq!(measure(|| flown = frames_in_flight(500)).count_total, 0);
    assert!((10..400).contains(&flown), "a fireball flew for {flown} frames");
}

#[test]
fn a_rewound_tick_looks_the_same_whichever_way_it_was_reached() {
    let mut renderer = renderer(Preset::Quest2);
    let mut target = OffscreenTarget::new(&renderer, [128, 96]).unwrap();
    let mut workload = Workload::new(renderer.uploader()).unwrap();
    let (session, mut list) = (&mut workload.session, DrawList::default());
    session.settings.trail = Trail::Off;
    let mut screen = Screen::new(renderer.uploader(), session.view(), &Builder::new()).unwrap();
    let shot = Shot::new(scene::portrait(session.view(), 4.0 / 3.0), false);
    let mut picture_at = |ticks_back| {
        session.command(Command::Scrub { ticks_back });
        session.frame_of_one_step(&Tracking::standing(session.clock_s()));
        screen.build(session, &shot, &mut renderer, &mut list).unwrap();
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
    let session = &mut workload.session;
    let mut screen = Screen::new(renderer.uploader(), session.view(), &Builder::new()).unwrap();
    session.front.benchmark = true;
    let deadline = Instant::now() + Duration::from_secs(600);
    let stats = renderer.draw_offscreen(&mut target, &list).unwrap();
    while session.front.benchmark || screen.benchmark.is_some() {
        assert!(Instant::now() < deadline, "the benchmark never ended");
        screen.build(session, &shot, &mut renderer, &mut list).unwrap();
        screen.drawn(session, &stats);
        std::thread::sleep(Duration::from_millis(5));
    }
    session.finish_jobs(true);
    let report = std::fs::read_to_string(session.home.folder(Shelf::Exports).join("benchmark-001.txt")).unwrap();
    assert!(
        ["CPU, ms", "GPU, ms", "Draws", "Triangles", renderer.gpu().name()].iter().all(|part| report.contains(part)),
        "{report}"
    );
}

#[test]
fn a_menus_picture_waits_for_a_frame_with_time_and_shows_the_avatar_on_nothing() {
    let mut renderer = renderer(Preset::Quest2);
    let mut target = OffscreenTarget::new(&renderer, [32, 32]).unwrap();
    let mut workload = Workload::new(renderer.uploader()).unwrap();
    let session = &mut workload.session;
    let mut screen = Screen::new(renderer.uploader(), session.view(), &Builder::new()).unwrap();
    let figure = session.game.player_figure(1.0);
    let chest_m = figure.world_joints()[echoform_assets::Bone::Chest].position;
    let (print, mut orders) = (Print::default(), Orders::default());
    let picture = Picture {
        size_px: [32, 32],
        camera: Camera::looking_at(chest_m - Vec3::Z * 2.0, chest_m, Fov::symmetric(0.9, 1.0)),
        ground: Ground::Floor { spot_m: chest_m.with_y(0.0), height_m: 1.8 },
        bodies: vec![(session.view().wardrobe.worn.clone(), figure, Default::default(), Default::default())],
        things: Vec::new(),
        lines: Vec::new(),
    };
    orders.add(&print, picture);

    let mut list = DrawList::default();
    list.backdrop = echoform_render::Backdrop::Color(Vec3::Y);
    let mut stats = renderer.draw_offscreen(&mut target, &list).unwrap();
    for (busy_ms, is_drawn) in [(10.5, false), (4.0, true)] {
        (stats.cpu_ms, stats.gpu_ms) = (1.0, Some(busy_ms));
        screen.drawn(session, &stats);
        screen.develop(&mut orders, &mut renderer, 1.0 / 90.0).unwrap();
        assert_eq!(print.texture().is_some(), is_drawn, "after a frame of {busy_ms} ms");
    }

    let corners = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
    let vertices = corners.map(|at| echoform_render::UiVertex { position: at, uv: at, color: [255; 4] });
    list.overlay.size_points = Vec2::ONE;
    list.overlay.add(print.texture().unwrap(), [Vec2::ZERO, Vec2::ONE], vertices, &[0, 1, 2, 0, 2, 3]);
    let (shown, _) = renderer.capture(&mut target, &list).unwrap();
    let pixels = shown.rgba.as_chunks::<4>().0;
    assert!(pixels[0][0] < 8, "the backdrop shows at the corner: {:?}", pixels[0]);
    assert!(pixels[16 * 32 + 16][0] > 20, "the avatar shows in the middle: {:?}", pixels[16 * 32 + 16]);
}
