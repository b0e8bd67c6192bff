//! Slopes, steps, walls and corners.

use super::*;
use crate::level::testing::{block, floor, penetration, quad, strip};
use crate::move_capsule;

fn ramp(degrees: f32) -> Triangles {
    strip(&[(-5.0, 0.0), (2.0, 0.0), (62.0, 60.0 * degrees.to_radians().tan())], 20.0)
}

fn stairs(rise: f32, tread: f32) -> Triangles {
    let steps = (0..8).flat_map(|step| [0, 1].map(|up| (1.0 + tread * step as f32, rise * (step + up) as f32)));
    strip(&[(-5.0, 0.0)].into_iter().chain(steps).chain([(300.0, rise * 8.0)]).collect::<Vec<_>>(), 20.0)
}

fn ledge(height: f32, lean: f32) -> Triangles {
    strip(&[(-5.0, 0.0), (2.0, 0.0), (2.0 + lean, height), (60.0, height)], 20.0)
}

#[test]
fn seams_cause_no_bounce_and_no_ripple() {
    let tiles: Vec<_> = (-10..160).map(|tile| (tile as f32 / 2.0, 0.0)).collect();
    for mut run in Run::anywhere(strip(&tiles, 1.0)) {
        run.forward(1.0, 1.0);
        let path = run.play(4.0);
        assert!(always_grounded(&path), "{}", spread(&path));
        assert!(spread(&path).y < 2.0e-5, "{}", spread(&path));
        path.windows(2).for_each(|pair| assert_near((pair[0].feet.z - pair[1].feet.z) * HZ, 4.5, 0.003));
    }
}

#[test]
fn gentle_slopes_are_stood_on_without_creep_even_after_a_jump() {
    for degrees in [10.0f32, 40.0, 45.0] {
        let rise = 10.0 * degrees.to_radians().tan();
        for mut run in Run::anywhere(strip(&[(-10.0, -rise - 0.2), (10.0, rise - 0.2)], 20.0)) {
            let before = run.play(3.0);
            run.input.jump = true;
            run.play(1.5);
            assert!(always_grounded(&before), "{degrees}");
            assert_eq!(spread(&before), Vec3::ZERO, "{degrees}");
            assert!(run.feet().distance(before[0].feet) < 2.0e-4, "{degrees}");
            assert!(run.walker.is_grounded(), "{degrees}");
        }
    }
}

#[test]
fn gentle_slopes_are_walked_up_and_down_without_leaving_them() {
    for degrees in [44.0, 45.0, -40.0, -45.0] {
        for mut run in Run::anywhere(ramp(degrees)) {
            let path = run.forward(1.0, 4.0);
            assert!(always_grounded(&path), "{degrees}: {}", run.feet());
            assert!(run.feet().y.abs() > 12.0, "{degrees}: {}", run.feet());
            assert_near(run.eyes().y - run.feet().y, 1.645, 0.001);
        }
    }
}

#[test]
fn steep_slopes_cannot_be_climbed_by_pushing_or_jumping_and_are_slid_down() {
    for degrees in [46.0, 60.0, 80.0] {
        for mut run in Run::anywhere(ramp(degrees)) {
            assert!(top(&run.forward(1.0, 2.0)) < 0.02, "{degrees}");
            assert!(spread(&run.play(0.5)).max_element() < 1.0e-4, "{degrees}");
            for _ in 0..600 {
                run.input.jump = true;
                assert!(run.step().feet.y < 1.5, "{degrees}");
            }
            run.place([0.0, 5.0, -2.0 - 4.0 / degrees.to_radians().tan()]);
            run.play(3.0);
            assert!(run.feet().y < 0.02, "{degrees}: {}", run.feet());
        }
    }
}

#[test]
fn stairs_are_taken_at_any_speed_without_leaving_the_ground() {
    for (rise, tread) in [(0.2, 0.28), (0.3, 0.3), (0.08, 0.4), (0.2, 0.18), (-0.2, 0.28), (-0.3, 0.3), (-0.3, 0.8)] {
        for speed in [0.3, 0.9, 4.5, 25.0] {
            for mut run in Run::anywhere(stairs(rise, tread)).take(4) {
                run.tuning.max_speed_mps = speed;
                let path = run.forward(1.0, (2.0 + 8.0 * tread) / speed + 0.3);
                assert!(always_grounded(&path), "{rise} by {tread} at {speed}");
                assert!(
                    (run.feet().y - 8.0 * rise - 0.005).abs() < 0.001,
                    "{rise} by {tread} at {speed}: {}",
                    run.feet()
                );
                assert!(path.iter().all(|sample| sample.events.bumped_mps == 0.0), "{rise} by {tread} at {speed}");
            }
        }
    }
}

#[test]
fn a_step_is_taken_at_a_glancing_angle() {
    for mut run in Run::anywhere(ledge(0.3, 0.0)) {
        run.place([-15.0, 0.0, -1.5]);
        run.input.wish = Vec3::new(1.0, 0.0, -0.1);
        run.play(3.0);
        assert_near(run.feet().y, 0.305, 0.001);
    }
}

#[test]
fn sloping_risers_and_thin_rails_are_steps_too() {
    let rail = [floor(), strip(&[(2.0, 0.0), (2.0, 0.2)], 20.0)].concat();
    for ground in [ledge(0.25, 0.05), ledge(0.25, 0.2), ledge(0.25, -0.05), rail] {
        for stick in [0.1, 1.0] {
            for mut run in Run::anywhere(ground.clone()).take(4) {
                let path = run.forward(stick, 1.0 / stick);
                assert!(run.feet().z < -4.0, "{stick}: {}", run.feet());
                assert!(always_grounded(&path), "{stick}: {}", run.feet());
            }
        }
    }
}

#[test]
fn the_view_is_eased_over_a_step() {
    for height in [0.3, -0.3] {
        let mut run = Run::new(Scene::new(ledge(height, 0.0)));
        let path = run.forward(1.0, 2.0);
        let fastest =
            |y: fn(&Sample) -> f32| path.windows(2).map(|pair| (y(&pair[1]) - y(&pair[0])).abs()).fold(0.0, f32::max);
        let (feet, eyes) = (fastest(|sample| sample.feet.y), fastest(|sample| sample.eyes.y));
        assert!(feet > 0.08, "{height}: {feet} {eyes}");
        assert!(eyes < 0.03, "{height}: {feet} {eyes}");
        assert_near(run.eyes().y, 1.65 + height, 0.001);
    }
}

#[test]
fn a_tall_ledge_is_a_wall_until_it_is_jumped() {
    for height in [0.32, 0.4, 0.9] {
        for mut run in Run::anywhere(ledge(height, 0.0)) {
            assert!(top(&run.forward(1.0, 2.0)) < 0.01);
            assert!(run.feet().z < -1.74);
            run.input.jump = true;
            run.play(2.0);
            assert_near(run.feet().y, height + 0.005, 0.001);
        }
    }
}

#[test]
fn a_cliff_is_fallen_off_with_a_moment_left_to_jump() {
    for (stick, wait_s, jumps) in [(1.0, 0.05, true), (1.0, 0.15, false), (0.05, 0.15, false)] {
        let mut run = Run::new(Scene::new(ledge(-5.0, 0.0)));
        run.input.wish = Vec3::NEG_Z * stick;
        while run.step().grounded {}
        assert!(run.feet().y > -0.08);
        assert_eq!(run.walker.velocity().y, 0.0);
        assert!(run.play(wait_s).iter().all(|sample| !sample.grounded));
        run.input.jump = true;
        assert_eq!(run.step().events.jumped, jumps);
    }
}

#[test]
fn a_jump_pressed_just_before_landing_is_kept() {
    for (wait_s, jumps) in [(0.5, 0), (0.85, 1)] {
        let mut run = Run::new(Scene::new(floor()));
        run.input.jump = true;
        run.play(wait_s);
        run.input.jump = true;
        assert_eq!(run.play(2.0).iter().filter(|sample| sample.events.jumped).count(), jumps);
    }
}

#[test]
fn snapping_cancels_no_jump_and_no_launch() {
    for degrees in [44.0, -40.0] {
        let mut run = Run::new(Scene::new(ramp(degrees)));
        run.forward(1.0, 1.0);
        run.input.jump = true;
        assert!(run.play(0.4).iter().all(|sample| !sample.grounded));
    }
    let mut run = Run::new(Scene::new(floor()));
    run.launch(Vec3::Y * 0.5);
    assert_near(top(&run.play(0.5)), 0.005 + 0.25 / (2.0 * 9.81), 0.0005);

    for (speed, flies) in [(4.5, false), (20.0, true)] {
        let mut run = Run::new(Scene::new(strip(&[(-5.0, 0.0), (8.0, 0.0), (12.0, 2.0), (90.0, 2.0)], 5.0)));
        run.tuning.max_speed_mps = speed;
        assert_eq!(top(&run.forward(1.0, 3.5)) > 2.1, flies);
    }
}

#[test]
fn root_motion_keeps_to_the_ground_down_stairs() {
    let mut run = Run::new(Scene::new(stairs(-0.2, 0.28)));
    for _ in 0..240 {
        run.walker.set_ground_velocity(Vec3::NEG_Z * 3.0);
        assert!(run.step().grounded);
    }
    assert_near(run.feet().y, -1.595, 0.001);
}

#[test]
fn no_speed_goes_through_a_thin_wall() {
    let wall = [(-50.0, 0.0), (6.0, 0.0), (6.0, 100.0), (6.01, 100.0), (6.01, 0.0), (100.0, 0.0)];
    for (speed, up) in [(50.0, 4.0), (300.0, 4.0), (300.0, 0.0), (1.0e30, 0.0)] {
        for mut run in Run::anywhere(strip(&wall, 500.0)) {
            run.launch(Vec3::new(0.02 * speed, up, -speed));
            let nearest = run.play(1.5).iter().map(|sample| sample.feet.z).fold(0.0, f32::min);
            assert_near(6.0 + nearest - 0.25, 0.005, 0.0003);
        }
    }
}

#[test]
fn a_wall_takes_only_the_velocity_that_goes_into_it() {
    let mut run = Run::new(Scene::new(ledge(30.0, 0.0)));
    run.launch(Vec3::new(3.0, 8.0, -20.0));
    let bump = run.play(0.5).iter().map(|sample| sample.events.bumped_mps).sum();
    assert!(run.walker.velocity().abs_diff_eq(Vec3::new(3.0, 8.0 - 9.81 / 2.0, 0.0), 1.0e-4));
    assert_near(bump, 20.0, 1.0e-3);
}

#[test]
fn corners_do_not_shake_and_can_be_left() {
    for half_width in [0.4, 1.0, 6.0, 20.0] {
        let wall = |x: f32| quad([[0.0, 0.0, -6.0], [x, 0.0, 0.0], [x, 4.0, 0.0], [0.0, 4.0, -6.0]].map(Vec3::from));
        for mut run in Run::anywhere([floor(), wall(-half_width), wall(half_width)].concat()) {
            run.forward(1.0, 3.0);
            assert!(spread(&run.play(1.0)).max_element() < 1.0e-5);
            assert_near(run.feet().z, -6.0 + 0.255 * half_width.hypot(6.0) / half_width, 0.002);
            let stuck = run.feet();
            run.forward(-1.0, 0.5);
            assert!(run.feet().distance(stuck) > 1.5);
        }
    }
}

#[test]
fn a_crevice_is_ground_to_walk_along_and_jump_out_of() {
    for mut run in Run::anywhere(strip(&[(-2.0, 3.0), (0.0, -1.0), (2.0, 3.0)], 20.0)) {
        run.play(1.0);
        assert_eq!(spread(&run.play(1.0)), Vec3::ZERO);
        assert!(run.walker.is_grounded());
        run.input.wish = Vec3::X;
        assert!(always_grounded(&run.play(1.0)), "{}", run.feet());
        assert!(run.feet().x > 3.0, "{}", run.feet());
        let start = run.feet().y;
        run.input.jump = true;
        assert_near(top(&run.play(1.0)) - start, 1.0, 0.01);
    }
}

#[test]
fn a_leaning_wall_beside_a_slope_is_slid_along() {
    for (lean, degrees) in [(2.0, 20.0), (2.0, -20.0), (-2.0, 20.0), (-2.0, -20.0)] {
        let rise = 40.0 * f32::to_radians(degrees).tan();
        let side =
            [[1.0, -rise, 40.0], [1.0, rise, -40.0], [1.0 + lean, rise + 6.0, -40.0], [1.0 + lean, 6.0 - rise, 40.0]];
        for mut run in Run::anywhere([strip(&[(-40.0, -rise), (40.0, rise)], 9.0), quad(side.map(Vec3::from))].concat())
        {
            run.input.wish = Vec3::new(1.0, 0.0, -1.0);
            assert!(always_grounded(&run.play(3.0)), "{lean} {degrees}: {}", run.feet());
            assert!(run.feet().z < -7.0, "{lean} {degrees}: {}", run.feet());
        }
    }
}

#[test]
fn a_walker_placed_inside_things_gets_out() {
    let table = block([5.0, 0.8, 0.0], [0.6, 0.02, 0.6]);
    let slot = [block([9.7, 2.0, 0.0], [0.1, 2.0, 0.5]), block([10.3, 2.0, 0.0], [0.1, 2.0, 0.5])].concat();
    let all = [ledge(9.0, 0.0), table, slot].concat();
    for feet in [[0.0, -0.6, 0.0], [0.0, 0.0, -1.9], [0.0, -0.1, -1.99], [5.0, 0.0, 0.0], [10.0, 0.0, 0.0]] {
        let mut run = Run::new(Scene::new(all.clone()));
        run.place(feet);
        assert!(penetration(run.step().feet, run.walker.height_m(), 0.25, &all) <= 0.0, "{feet:?}");
        run.play(1.0);
        assert!(run.walker.is_grounded(), "{feet:?}: {}", run.feet());
        assert!(run.feet().distance(feet.into()) < 1.2, "{feet:?}: {}", run.feet());
    }
}

#[test]
fn only_the_characters_layer_stops_a_walker() {
    for (collide, stops) in [("characters", true), ("projectiles", false), ("none", false)] {
        let mut run =
            Run::new(Scene::new(floor()).with(block([0.0, 1.0, -2.0], [9.0, 1.0, 0.1])).extra("collide", collide));
        run.forward(1.0, 1.0);
        assert_eq!(run.feet().z > -2.0, stops);
    }
}

#[test]
fn falling_far_below_the_level_is_reported() {
    let mut run = Run::new(Scene::new(strip(&[(-1.0, 0.0), (1.0, 0.0)], 1.0)));
    let path = run.forward(1.0, 4.0);
    assert_near(path.iter().find(|sample| sample.events.fell_out).unwrap().feet.y, -30.4, 0.2);
}

#[test]
fn input_that_is_not_numbers_is_ignored() {
    let mut run = Run::new(Scene::new(floor()));
    let before = run.walker;
    run.input = WalkInput { wish: Vec3::NAN, turn_rad: f32::INFINITY, head: Vec3::NAN, ..WalkInput::default() };
    run.launch(Vec3::NAN);
    run.place(Vec3::INFINITY);
    run.step();
    assert_eq!(run.walker.base, before.base);
    assert_eq!(run.walker.anchor, before.anchor);
    assert!(run.walker.is_grounded());
    assert!(!Walker { velocity: glam::DVec3::NAN, ..before }.is_valid(&run.level));
}

#[test]
fn the_capsule_alone_gives_its_place_its_walls_and_its_ground() {
    let level = Scene::new(ledge(0.2, 0.0)).with(block([0.0, 2.0, -5.0], [9.0, 2.0, 1.0])).level();
    let go = |feet, by| move_capsule(feet, 1.8, by, &Tuning::default(), &level.at(0));
    let landed = go(Vec3::Y * 3.0, Vec3::NEG_Y * 9.0);
    assert!(landed.feet.abs_diff_eq(Vec3::Y * 0.005, 1.0e-5));
    assert!(landed.normals.is_empty());
    let walked = go(landed.feet + Vec3::NEG_Z * 1.5, Vec3::new(1.0, 0.0, -2.8));
    assert!(walked.feet.abs_diff_eq(Vec3::new(1.0, 0.205, -3.745), 1.0e-4), "{walked:?}");
    assert_eq!((walked.normals.as_slice(), walked.ground.unwrap().0), (&[Vec3::Z][..], Vec3::Y));
}
