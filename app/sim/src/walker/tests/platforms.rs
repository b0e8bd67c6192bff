//! Riding, leaving and being pushed by things that move.

use echoform_assets::Keys;

use super::*;
use crate::PlatformId;
use crate::level::testing::{block, floor, strip};

fn deck() -> Scene {
    Scene::new(strip(&[(-6.0, 0.0), (6.0, 0.0)], 6.0))
}

/// How far the feet wander over the platform in a while.
fn drift(run: &mut Run, seconds: f32) -> f32 {
    let on_platform = |run: &Run| {
        let collision = run.level.at(run.tick);
        collision
            .world_from_platform(run.walker.platform())
            .inverse()
            .transform_point(run.walker.feet(&collision) + Vec3::Y * 0.25)
    };
    let start = on_platform(run);
    let distances = (0..(seconds * HZ) as u32).map(|_| {
        assert!(run.step().grounded, "at tick {}", run.tick);
        assert_ne!(run.walker.platform(), PlatformId::GROUND, "at tick {}", run.tick);
        on_platform(run).distance(start)
    });
    distances.fold(0.0, f32::max)
}

#[test]
fn lifts_and_turntables_are_ridden_without_drift() {
    let mut random = Random(3);
    for _ in 0..4 {
        let stops = [[0.0; 3], [0.0; 3], [6.0, 8.0, 0.0], [0.0, 0.0, 3.0], [0.0, 0.0, 3.0], [9.0; 3]].map(Vec3::from);
        let lift = deck().keyed(vec![0.0, 2.0, 6.0, 10.0, 12.0, 30.0], Keys::Translation(stops.to_vec()));
        for scene in [lift, deck().spinning(Vec3::Y * 0.5), deck().gliding(Vec3::NEG_Y * 0.4)] {
            let mut run = Run::new(scene.placed(random.point(20.0), random.yaw()));
            run.forward(1.0, 0.4);
            run.forward(0.0, 1.0);
            assert!(drift(&mut run, 18.0) < 1.0e-4);
        }
    }
}

#[test]
fn a_turntable_turns_its_rider_and_a_seesaw_does_not_tip_one() {
    let mut run = Run::new(deck().spinning(Vec3::Y * 0.5));
    run.play(2.0);
    assert!(run.faces(Quat::from_rotation_y(0.5 * (run.tick - 1) as f32 / HZ)));

    let mut run = Run::new(deck().spinning(Vec3::new(0.1, 0.0, 0.1)));
    run.place([2.0, 0.0, 2.0]);
    run.play(0.5);
    assert!(drift(&mut run, 4.0) < 1.0e-4);
    assert!(run.faces(Quat::IDENTITY));
    assert!((run.scene_from_stage().rotation * Vec3::Y).abs_diff_eq(Vec3::Y, 1.0e-5));
    assert!(run.play(2.0).iter().any(|sample| !sample.grounded), "it has tipped past 45 degrees");
}

#[test]
fn a_jump_inherits_the_platforms_velocity_and_comes_down_on_the_same_spot() {
    for velocity in [Vec3::new(5.0, 0.0, 2.0), Vec3::Y * 3.0, Vec3::new(1.0, -3.0, 0.0)] {
        let mut run = Run::new(deck().gliding(velocity));
        run.place(velocity * run.tick as f32 / HZ + Vec3::Y * 0.05);
        run.play(0.5);
        assert!(run.walker.velocity().abs_diff_eq(velocity, 1.0e-3));
        assert_eq!(run.walker.ground_velocity(), Vec3::ZERO);
        run.input.jump = true;
        let (start, path) = (run.feet(), run.play(1.5));
        let relative: Vec<Vec3> =
            (path.iter().zip(1..)).map(|(at, tick)| at.feet - start - velocity * tick as f32 / HZ).collect();
        assert_near(relative.iter().map(|offset| offset.y).fold(0.0, f32::max), 1.0, 0.002);
        assert!(relative.last().unwrap().length() < 0.002, "{velocity}: {}", relative.last().unwrap());
        assert_eq!(path.iter().filter(|sample| sample.events.landed_mps.is_some()).count(), 1);
    }
}

#[test]
fn changing_platform_never_moves_the_body_in_the_world() {
    let mut scene = Scene::new(floor()).with(block([0.0, -0.1, 0.0], [2.0, 0.11, 2.0])).spinning(Vec3::Y * 0.3);
    scene.node().local.translation = Vec3::NEG_Z * 5.0;
    let mut run = Run::new(scene);
    run.input.wish = Vec3::NEG_Z * 0.3;
    let mut changes = 0;
    for _ in 0..1200 {
        let (eyes, facing, platform) = (run.eyes(), run.scene_from_stage().forward(), run.walker.platform());
        assert!(run.step().eyes.distance(eyes) < 2.5 / HZ);
        assert!(run.scene_from_stage().forward().distance(facing) < 0.31 / HZ);
        changes += u32::from(run.walker.platform() != platform);
    }
    assert!(changes >= 2);
    assert_eq!(run.walker.platform(), PlatformId::GROUND);
}

#[test]
fn a_moving_wall_pushes_and_at_last_crushes_but_never_through_a_wall() {
    for speed in [0.5, 5.0, 20.0] {
        let ahead = Vec3::new(-1.5 - speed / 2.0, 1.0, 0.0);
        let scene = Scene::new(floor()).with(block([5.01, 2.0, 0.0], [0.01, 2.0, 9.0]));
        let mut run = Run::new(scene.with(block(ahead, [1.0, 1.0, 3.0])).gliding(Vec3::X * speed));
        loop {
            let (sample, face) = (run.step(), ahead.x + 1.0 + speed * run.tick as f32 / HZ);
            assert!(sample.feet.x < 4.75);
            assert!(sample.feet.y > 0.0);
            assert!(face < 5.0);
            if sample.events.crushed {
                assert!(face > 4.5);
                break;
            }
            assert!(face > 4.49 || sample.feet.x > face + 0.25, "{speed}");
        }
    }
}

#[test]
fn a_lift_picks_up_who_stands_over_it_and_a_ceiling_ducks_them_before_it_crushes() {
    let scene = Scene::new(floor()).with(block([0.0, 5.1, 0.0], [9.0, 0.1, 9.0]));
    let mut run = Run::new(scene.with(block([0.0, -2.0, 0.0], [2.0, 1.0, 2.0])).gliding(Vec3::Y));
    assert!(always_grounded(&run.play(2.5)));
    assert_ne!(run.walker.platform(), PlatformId::GROUND);
    assert!(run.feet().abs_diff_eq(Vec3::Y * 2.005, 1.0e-3));
    assert!(run.play(2.0).iter().all(|sample| !sample.events.crushed));
    assert!(run.walker.height_m() < 1.0);
    assert_eq!(run.walker.head_fade(), 1.0);
    assert!(run.play(0.7).iter().any(|sample| sample.events.crushed));
}

#[test]
fn a_wall_sweeps_a_rider_off_instead_of_letting_it_through() {
    let mut run = Run::new(deck().gliding(Vec3::X * 2.0).with(block([4.0, 1.2, 0.0], [0.01, 1.0, 9.0])));
    run.play(3.0);
    assert_near(run.feet().x, 3.735, 0.001);
}

#[test]
fn a_platform_that_cuts_back_to_its_start_flings_nobody() {
    let one_way = Keys::Translation(vec![Vec3::ZERO, Vec3::X * 2.0]);
    let mut run = Run::new(deck().keyed(vec![0.0, 1.0], one_way));
    for _ in 0..200 {
        let before = run.feet();
        assert!(run.step().feet.distance(before) < 2.1 / HZ);
        assert!(run.walker.velocity().length() < 2.1);
    }
}
