//! Movement against values worked out on paper.

use super::*;
use crate::level::testing::{floor, strip};
use crate::{Mode, Presets};

fn on_floor(tuning: Tuning) -> Run {
    Run { tuning, ..Run::new(Scene::new(floor())) }
}

fn presets() -> impl Iterator<Item = Tuning> {
    let presets = Presets::builtin();
    presets.names().map(|name| presets.get(name).unwrap()).collect::<Vec<_>>().into_iter()
}

#[test]
fn stopping_distance() {
    for tuning in presets() {
        let mut run = on_floor(tuning);
        run.forward(1.0, 3.0);
        let (start, speed) = (run.feet(), run.walker.velocity().length());
        assert_near(speed, tuning.max_speed_mps, 1.0e-4);
        run.forward(0.0, 15.0);
        // Speed falls in step with distance down to the stop speed, and from there braking is constant.
        let (friction, stop) = (tuning.friction_per_s, tuning.stop_speed_mps);
        let continuous = (speed - stop) / friction + stop / (2.0 * friction);
        // Each tick brakes before it moves, which loses between half a tick's travel and a whole one.
        assert_near(start.distance(run.feet()), continuous - 0.75 * speed / HZ, 0.25 * speed / HZ);
        assert_eq!(run.walker.velocity(), Vec3::ZERO);
    }
}

#[test]
fn speed_is_in_proportion_to_the_stick() {
    for stick in [0.02, 0.1, 0.5, 1.0, 3.0] {
        let mut run = on_floor(Tuning::default());
        run.forward(stick, 1.0);
        assert_near(run.walker.velocity().length(), 4.5 * stick.min(1.0), 1.0e-4);
    }
}

#[test]
fn jump_height_and_time() {
    for tuning in presets() {
        let mut run = on_floor(tuning);
        let start = run.feet().y;
        run.input.jump = true;
        let path = run.play(5.0);
        assert_near(top(&path) - start, tuning.jump_height_m, 0.0005);
        let flight_s = (8.0 * tuning.jump_height_m / tuning.gravity_mps2).sqrt();
        assert_near(path.iter().filter(|sample| !sample.grounded).count() as f32, flight_s * HZ, 1.0);
        let landings: Vec<f32> = path.iter().filter_map(|sample| sample.events.landed_mps).collect();
        assert!(path[0].events.jumped);
        assert_eq!(landings.len(), 1);
        assert_near(landings[0], tuning.gravity_mps2 * flight_s / 2.0, tuning.gravity_mps2 / HZ);
    }
}

#[test]
fn ideal_strafing_over_ten_hops() {
    for tuning in presets() {
        let mut run = on_floor(tuning);
        run.forward(1.0, 3.0);
        // The best wish leaves just enough room under the air speed for one tick's whole gain.
        let gain = (tuning.air_acceleration_mps2 / HZ).min(tuning.air_speed_mps);
        let along = tuning.air_speed_mps - gain;
        let mut hops = 0;
        while hops < 10 {
            let velocity = run.walker.velocity().with_y(0.0);
            let side = if run.tick.is_multiple_of(2) { 1.0 } else { -1.0 };
            run.input.wish = velocity.normalize().rotate_y(side * (along / velocity.length()).acos());
            run.input.jump = true;
            hops += u32::from(run.step().events.landed_mps.is_some());
        }
        let ticks = 10.0 * ((8.0 * tuning.jump_height_m / tuning.gravity_mps2).sqrt() * HZ).ceil();
        let expected = (tuning.max_speed_mps.powi(2) + ticks * (2.0 * along * gain + gain * gain)).sqrt();
        assert_near(run.walker.velocity().length(), expected, 0.002 * expected);
        assert!(expected > 1.5 * tuning.max_speed_mps);
    }
}

#[test]
fn pushing_on_never_brakes_a_fast_flight() {
    let mut run = on_floor(Tuning::default());
    run.launch(Vec3::new(0.0, 5.0, -30.0));
    run.forward(1.0, 0.9);
    assert_eq!(run.walker.velocity().z, -30.0);
}

#[test]
fn a_frictionless_slide_accelerates_at_g_sine() {
    let slope = 20f32.to_radians();
    let ramp = || Run::new(Scene::new(strip(&[(-50.0, 50.0 * slope.tan()), (50.0, -50.0 * slope.tan())], 9.0)));
    let (mut by_mode, mut by_limit) = (ramp(), ramp());
    (by_mode.input.mode, by_limit.tuning.max_slope_deg) = (Mode::Slide, -1.0);
    for mut run in [by_mode, by_limit] {
        let start = run.feet();
        assert!(run.play(2.0).iter().all(|sample| !sample.grounded));
        assert_near(run.walker.velocity().length(), 9.81 * slope.sin() * 2.0, 0.01);
        assert_near(run.feet().distance(start), 9.81 * slope.sin() * 2.0, 0.01);
    }
}

#[test]
fn flight_keeps_the_callers_velocity_and_reports_the_ground() {
    let mut run = on_floor(Tuning::default());
    run.place([0.0, 1.0, 0.0]);
    run.input.mode = Mode::Fly { gravity_mps2: 0.0 };
    run.launch(Vec3::new(10.0, -1.0, 0.0));
    assert!(run.forward(1.0, 0.9).iter().all(|sample| !sample.events.touched_ground));
    assert!(run.feet().abs_diff_eq(Vec3::new(9.0, 0.1, 0.0), 1.0e-4));
    assert!(run.play(0.2).iter().any(|sample| sample.events.touched_ground));
    assert!(run.walker.velocity().abs_diff_eq(Vec3::X * 10.0, 1.0e-5));
    assert!(!run.walker.is_grounded());
}
