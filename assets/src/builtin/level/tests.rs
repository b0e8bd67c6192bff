use glam::{Vec3, Vec3Swizzles};

use super::outline::{bearing, raised};
use super::*;

/// The triangles, in world space, of the nodes that do not have this extra.
fn triangles_without(model: &Model, key: &str, value: impl Into<serde_json::Value>) -> Vec<[Vec3; 3]> {
    let (world_from_nodes, value) = (model.model_from_nodes(&model.rest_locals()), value.into());
    let mut triangles = Vec::new();
    for (node, world_from_node) in model.nodes.iter().zip(world_from_nodes) {
        let mesh = node.mesh.filter(|_| node.extras.get(key) != Some(&value));
        for primitive in mesh.iter().flat_map(|&mesh| &model.meshes[mesh].primitives) {
            let corner = |index: u32| world_from_node.transform_point3(primitive.positions[index as usize]);
            triangles.extend(primitive.indices.as_chunks::<3>().0.iter().map(|triangle| triangle.map(corner)));
        }
    }
    triangles
}

/// The height of the highest triangle under a point.
fn ground_m(triangles: &[[Vec3; 3]], p: Vec3) -> Option<f32> {
    let height = |&[a, b, c]: &[Vec3; 3]| {
        let areas = Vec3::from([(b, c), (c, a), (a, b)].map(|(from, to)| (to - from).xz().perp_dot((p - from).xz())));
        let shares = areas / areas.element_sum();
        (areas.element_sum().abs() > 1e-3 && shares.min_element() >= -1e-4)
            .then(|| shares.dot(Vec3::new(a.y, b.y, c.y)))
    };
    triangles.iter().filter_map(height).filter(|&y| y <= p.y).reduce(f32::max)
}

#[test]
fn it_fits_the_triangle_budget_and_every_number_is_sound() {
    let model = level();
    let drawn = triangles_without(&model, "visible", false).len();
    assert!(drawn <= 70_000, "{drawn} triangles");
    let cube = model.meshes.iter().position(|mesh| mesh.name == "cube");
    assert_eq!(model.nodes.iter().filter(|node| node.mesh == cube).count(), cubes::COUNT);
    for mesh in &model.meshes {
        for primitive in &mesh.primitives {
            assert!(primitive.positions.iter().all(|position| position.is_finite()), "{}", mesh.name);
            assert!(primitive.normals.iter().all(|normal| normal.is_normalized()), "{}", mesh.name);
        }
    }
}

#[test]
fn the_spawn_has_eight_metres_of_flat_open_floor() {
    let solid = triangles_without(&level(), "collide", "none");
    for degrees in (0..360).step_by(10) {
        for radius_m in [0.0, 3.0, 6.0, 8.0] {
            let height_m = ground_m(&solid, raised(bearing(degrees as f32, radius_m), 10.0));
            assert_eq!(height_m, Some(0.0), "{radius_m} m out on bearing {degrees}");
        }
    }
}

#[test]
fn every_place_stands_on_ground_with_room_overhead() {
    let model = level();
    let solid = triangles_without(&model, "collide", "none");
    let nodes = model.nodes.iter().zip(model.model_from_nodes(&model.rest_locals()));
    let places: Vec<_> = nodes.filter(|(node, _)| node.name.starts_with("place_") || node.name == "dummy").collect();
    assert!(places.len() >= 8);
    for (node, world_from_node) in places {
        let feet = Vec3::from(world_from_node.translation);
        let drop_m = feet.y - ground_m(&solid, feet + Vec3::Y * 2.2).unwrap_or(f32::MIN);
        assert!((-0.001..0.15).contains(&drop_m), "{} is {drop_m} m above the ground", node.name);
    }
}

#[test]
fn the_bridges_lead_to_every_area_with_no_gap_or_step() {
    let solid = triangles_without(&level(), "collide", "none");
    let ends = [course::CENTRE + Vec3::X * 96.0, platforms::CENTRE, arena::CENTRE].map(|end| (Vec3::ZERO, end));
    let branches = [(arena::CENTRE, terrain::LANDING - Vec3::Z * 3.0), (yard::CENTRE.with_z(0.0), yard::CENTRE)];
    for (from, to) in ends.into_iter().chain(branches) {
        let steps = (from.distance(to) * 2.0) as u16;
        for p in (0..=steps).map(|step| from.lerp(to, f32::from(step) / f32::from(steps))) {
            assert!(ground_m(&solid, p + Vec3::Y * 2.2).is_some_and(|y| y.abs() < 0.15), "at {p}");
        }
    }
}

#[test]
fn platforms_end_their_loop_where_they_began() {
    let model = level();
    let pose = |time_s: f32| {
        let mut locals = model.rest_locals();
        model.clips[0].sample(time_s, &mut locals);
        locals
    };
    let (start, middle, end) = (pose(0.0), pose(10.0), pose(model.clips[0].duration_s));
    for name in ["lift", "ferry", "turntable", "pusher", "seesaw"] {
        let [start, middle, end] =
            [&start, &middle, &end].map(|pose| pose[model.node_named(name).unwrap()].to_affine());
        assert!(start.abs_diff_eq(end, 1e-4), "{name}");
        assert!(!start.abs_diff_eq(middle, 0.1), "{name}");
    }
}
