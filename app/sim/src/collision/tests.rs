use glam::Vec3;

use super::*;
use crate::level::testing::{Random, Scene, block, distance, floor, strip};

#[test]
fn sweeps_stop_at_the_first_touch_on_triangles_of_any_size() {
    let mut random = Random(2);
    let mut hits = 0;
    for round in 0..3000 {
        let size = [0.05, 1.0, 10.0, 100.0, 1000.0][round % 5];
        let triangle = [(); 3].map(|()| random.point(size));
        let target = triangle[0].lerp(triangle[1], random.range(0.0, 1.0)).lerp(triangle[2], random.range(-0.02, 0.5));
        let (a, radius) = (target + random.point(3.0), random.range(0.0, 0.4));
        let b = if round % 4 == 0 { a } else { a + random.point(1.0) };
        let motion = (target + random.point(0.5) - a) * random.range(0.5, 3.0);
        let gap = |part: f32| {
            let moved = motion.as_dvec3() * f64::from(part);
            distance(a.as_dvec3() + moved, b.as_dvec3() + moved, &triangle) - f64::from(radius)
        };
        if gap(0.0) < 0.001 {
            continue;
        }
        let level = Scene::new(vec![triangle]).marker("spawn", Vec3::ZERO).level();
        let hit = level.at(0).sweep(Shape::capsule(a, b, radius), motion, Layer::Projectiles);
        let free = hit.map_or(1.0, |hit| hit.fraction);
        assert!((0..=20).all(|step| gap(free * step as f32 / 20.0) > -2.0e-5), "round {round} goes through");
        if let Some(hit) = hit {
            hits += 1;
            assert!(gap(free) < 1.2e-4, "round {round} stops {} short", gap(free));
            assert!(distance(hit.point.as_dvec3(), hit.point.as_dvec3(), &triangle) < 2.0e-4);
            assert!(hit.normal.is_normalized());
            assert!(hit.normal.dot(motion) < 0.0);
        }
    }
    assert!(hits > 1000, "{hits}");
}

#[test]
fn no_ray_slips_through_a_seam() {
    let tiles: Vec<_> = (0..20).map(|ahead| (ahead as f32, 0.0)).collect();
    let level = Scene::new(strip(&tiles, 1.0)).level();
    for step in 1..38 {
        let hit = level.at(0).ray(Vec3::new(0.0, 1.0, step as f32 * -0.5), Vec3::NEG_Y * 4.0, Layer::View).unwrap();
        assert_eq!((hit.fraction, hit.normal, hit.front), (0.25, Vec3::Y, true));
    }
}

#[test]
fn an_overlap_gives_the_way_out_and_a_sweep_may_take_it() {
    let level = Scene::new(floor()).level();
    let (collision, sunk) = (level.at(0), Shape::sphere(Vec3::Y * 0.25, 0.5));
    let overlap = collision.overlap(sunk, Layer::Characters).unwrap();
    assert_eq!((overlap.depth_m, overlap.normal, overlap.point), (0.25, Vec3::Y, Vec3::ZERO));
    assert_eq!(collision.sweep(sunk, Vec3::Y, Layer::Characters), None);
    assert_eq!(collision.sweep(sunk, Vec3::NEG_Y, Layer::Characters).unwrap().fraction, 0.0);
    let impaled = collision.overlap(Shape::capsule(Vec3::NEG_Y * 0.25, Vec3::Y, 0.5), Layer::Characters).unwrap();
    assert_eq!((impaled.depth_m, impaled.normal), (0.75, Vec3::Y));
}

#[test]
fn a_hit_names_its_platform_and_that_has_a_velocity() {
    let level = Scene::new(floor()).with(block(Vec3::ZERO, Vec3::ONE)).gliding(Vec3::Y * 2.0).level();
    let collision = level.at(120);
    let hit = collision.sweep(Shape::sphere(Vec3::Y * 9.0, 1.0), Vec3::NEG_Y * 10.0, Layer::Projectiles).unwrap();
    assert!(hit.point.abs_diff_eq(Vec3::Y * 3.0, 1.0e-5));
    assert_ne!(hit.platform, PlatformId::GROUND);
    assert!(collision.platform_velocity(hit.platform, hit.point).abs_diff_eq(Vec3::Y * 2.0, 1.0e-3));
}

#[test]
fn queries_that_are_not_numbers_find_nothing() {
    let level = Scene::new(floor()).level();
    for bad in [Vec3::NAN, Vec3::INFINITY] {
        assert_eq!(level.at(0).ray(Vec3::Y, bad, Layer::View), None);
        assert_eq!(level.at(0).sweep(Shape::sphere(bad, 1.0), Vec3::NEG_Y, Layer::View), None);
        assert_eq!(level.at(0).sweep(Shape::sphere(Vec3::Y * 2.0, 1.0), bad, Layer::View), None);
        assert_eq!(level.at(0).overlap(Shape::sphere(bad, 1.0), Layer::View), None);
    }
}
