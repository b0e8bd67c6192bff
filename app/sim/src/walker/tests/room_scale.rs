//! A head that moves in its room, turning, and teleporting.

use super::*;
use crate::level::testing::{block, floor, strip};
use crate::teleport_arc;

/// Takes the head to a place in the stage over a second.
fn move_head(run: &mut Run, to: impl Into<Vec3>) -> Vec<Sample> {
    let (from, to) = (run.input.head, to.into());
    let samples = (1..=120).map(|tick| {
        run.input.head = from.lerp(to, tick as f32 / HZ);
        run.step()
    });
    samples.collect()
}

fn stage_is_unmoved(run: &Run) -> bool {
    run.scene_from_stage().position.length() < 1.0e-4
}

#[test]
fn the_capsule_follows_the_head_and_the_stage_stays() {
    for mut run in Run::anywhere(floor()) {
        move_head(&mut run, [1.0, 1.2, -2.0]);
        assert!(run.feet().abs_diff_eq(Vec3::new(1.0, 0.005, -2.0), 1.0e-4));
        assert!(stage_is_unmoved(&run));
        assert_near(run.walker.height_m(), 1.32, 1.0e-5);
        assert_eq!(run.walker.velocity(), Vec3::ZERO);
    }
}

#[test]
fn walking_in_the_room_climbs_a_step() {
    let mut run = Run::new(Scene::new(floor()).with(block([0.0, 0.1, -2.0], [1.0, 0.1, 1.0])));
    move_head(&mut run, [0.0, 1.65, -2.0]);
    run.play(0.5);
    assert!(run.scene_from_stage().position.abs_diff_eq(Vec3::Y * 0.2, 1.0e-3));
}

#[test]
fn leaning_over_a_table_pushes_nobody_back() {
    let mut run = Run::new(Scene::new(floor()).with(block([0.0, 0.78, -1.5], [1.0, 0.02, 0.5])));
    move_head(&mut run, [0.0, 1.3, -1.6]);
    assert!(stage_is_unmoved(&run));
    assert_eq!(run.walker.head_fade(), 0.0);
    assert_near(run.feet().z, -0.745, 0.001);
    move_head(&mut run, [0.0, 1.65, 0.0]);
    assert!(stage_is_unmoved(&run));
    assert!(run.feet().length() < 0.006);
}

#[test]
fn a_head_in_a_wall_fades_the_view_and_nobody_walks_through() {
    let mut run = Run::new(Scene::new(floor()).with(block([0.0, 2.0, -1.01], [9.0, 2.0, 0.01])));
    for (z, fade) in [(-0.85, 0.0), (-0.925, 0.5), (-0.98, 1.0), (-1.5, 1.0), (-4.0, 1.0)] {
        move_head(&mut run, [0.0, 1.65, z]);
        assert_near(run.walker.head_fade(), fade, 0.01);
        assert_near(run.feet().z, -0.745, 0.001);
        assert_eq!(stage_is_unmoved(&run), z > -4.0);
    }
    move_head(&mut run, [0.0, 1.65, -3.0]);
    assert_eq!(run.walker.head_fade(), 0.0);
}

#[test]
fn a_low_ceiling_takes_a_crouch_and_keeps_it() {
    let mut run = Run::new(Scene::new(floor()).with(block([0.0, 1.75, -4.0], [9.0, 0.5, 2.0])));
    run.forward(1.0, 1.0);
    assert_near(run.feet().z, -1.745, 0.001);
    run.input.head.y = 1.0;
    run.play(0.5);
    run.input.head.y = 1.65;
    assert!(always_grounded(&run.forward(0.0, 0.5)));
    assert!(run.feet().z < -3.0);
    assert_eq!(run.walker.head_fade(), 1.0);
    assert_near(run.walker.height_m(), 1.24, 0.001);
    run.forward(1.0, 1.5);
    assert!(run.feet().z < -7.0);
    assert_eq!(run.walker.head_fade(), 0.0);
    assert_near(run.walker.height_m(), 1.77, 1.0e-5);
}

#[test]
fn turning_pivots_on_the_head_even_while_leaning() {
    let mut run = Run::new(Scene::new(floor()).with(block([0.0, 0.4, -2.0], [9.0, 0.4, 1.0])));
    move_head(&mut run, [2.0, 1.65, -1.3]);
    let (eyes, feet) = (run.eyes(), run.feet());
    run.input.turn_rad = 1.0;
    run.step();
    assert!(run.eyes().abs_diff_eq(eyes, 1.0e-4));
    assert!(run.feet().abs_diff_eq(feet, 1.0e-4));
    assert!(run.faces(Quat::from_rotation_y(-1.0)));
}

#[test]
fn a_recentre_moves_nobody() {
    let mut run = Run::new(Scene::new(floor()));
    move_head(&mut run, [1.0, 1.65, 0.5]);
    let (eyes, new_from_old) = (run.eyes(), Rigid::new(Vec3::new(3.0, 0.0, -1.0), Quat::from_rotation_y(2.0)));
    run.walker.recentre(new_from_old);
    run.input.head = new_from_old.transform_point(run.input.head);
    assert!(run.step().eyes.abs_diff_eq(eyes, 1.0e-4));
    assert!(run.faces(Quat::from_rotation_y(-2.0)));
}

#[test]
fn teleports_land_only_where_the_capsule_fits() {
    let aim = |scene: Scene| {
        let level = scene.level();
        teleport_arc(Vec3::Y, Vec3::NEG_Z, 1.8, &Tuning::default(), &level.at(0))
    };
    let range = 11.0 * (2.0f32 / 9.81).sqrt();
    let open = aim(Scene::new(floor()));
    assert!(open.landing.unwrap().abs_diff_eq(Vec3::new(0.0, 0.005, -range), 0.01));
    assert!(open.points.len() > 8);
    assert!(open.points.last().unwrap().y.abs() < 1.0e-5);

    let beside =
        |centre: [f32; 3], half: [f32; 3]| Scene::new(floor()).with(block(Vec3::from(centre) - Vec3::Z * range, half));
    assert_near(aim(beside([0.6, 2.0, 0.0], [0.5, 2.0, 9.0])).landing.unwrap().x, -0.155, 0.001);
    let slot = beside([0.7, 2.0, 0.0], [0.5, 2.0, 9.0]).with(block([-0.7, 2.0, -range], [0.5, 2.0, 9.0]));
    let low_roof = beside([0.0, 1.5, 0.0], [2.0, 0.1, 2.0]);
    let wall = beside([0.0, 2.0, 2.0], [2.0, 2.0, 0.1]);
    let steep = Scene::new(strip(&[(2.0, 0.0), (5.0, 5.0)], 9.0));
    for scene in [slot, low_roof, wall, steep, Scene::new(Vec::new())] {
        assert_eq!(aim(scene).landing, None);
    }
}
