use echoform_assets::{Interpolation, Keys};
use glam::{Quat, Vec3};

use super::testing::{Random, Scene, block, floor, strip};
use super::*;

fn error(scene: &Scene) -> String {
    Level::new(&scene.0).err().unwrap().to_string()
}

#[test]
fn the_spawn_node_gives_the_feet_and_an_upright_heading() {
    let mut scene = Scene::new(floor()).marker("Spawn", Vec3::X).placed(Vec3::Y * 3.0, Quat::from_rotation_y(1.0));
    scene.node().local.rotation = Quat::from_rotation_x(0.4);
    let spawn = scene.level().spawn();
    assert!(spawn.position.abs_diff_eq(Vec3::Y * 3.0 + Quat::from_rotation_y(1.0) * Vec3::X, 1.0e-5));
    assert!(spawn.rotation.abs_diff_eq(Quat::from_rotation_y(1.0), 1.0e-5));
}

#[test]
fn without_a_spawn_node_the_start_is_open_floor_near_the_middle() {
    assert_eq!(Scene::new(floor()).level().spawn().position, Vec3::ZERO);

    // A pillar stands in the middle of a tiled hall with a roof.
    let tiles: Vec<_> = (-10..=10).map(|ahead| (ahead as f32, 0.0)).collect();
    let hall = Scene::new(strip(&tiles, 10.0)).with(block([0.0, 5.0, 0.0], [2.0, 5.0, 2.0]));
    let feet = hall.with(block([0.0, 10.2, 0.0], [10.0, 0.2, 10.0])).level().spawn().position;
    assert!(feet.y == 0.0 && (2.5..6.0).contains(&feet.length()), "{feet}");

    let upside_down = Scene::new(strip(&[(5.0, 2.0), (-5.0, 2.0)], 5.0));
    assert!(upside_down.level().spawn().position.abs_diff_eq(Vec3::Y * 2.0, 1.0e-5));
    assert!(Scene::new(Vec::new()).level().spawn().is_finite());
}

#[test]
fn extras_choose_layers_and_are_inherited() {
    let mut scene = Scene::new(floor()).extra("collide", "Characters").extra("visible", 0);
    scene = scene.with(block([0.0, 2.0, 0.0], [1.0, 0.1, 1.0]));
    scene.node().parent = Some(1);
    scene = scene.with(block([5.0, 2.0, 0.0], [1.0, 0.1, 1.0])).extra("collide", "projectiles").extra("mirror", true);
    let level = scene.level();
    let height =
        |x, layer| level.at(0).ray(Vec3::new(x, 9.0, 0.0), Vec3::NEG_Y * 10.0, layer).map(|hit| hit.point.y.round());
    assert_eq!([height(0.0, Layer::Characters), height(0.0, Layer::Projectiles)], [Some(2.0), None]);
    assert_eq!([height(5.0, Layer::Characters), height(5.0, Layer::Projectiles)], [Some(0.0), Some(2.0)]);
    assert_eq!(height(0.0, Layer::View), None);
    let looks: Vec<_> = level.looks().iter().map(|look| (look.visible, look.mirror)).collect();
    assert_eq!(looks, [(true, false), (false, false), (false, false), (true, true)]);
}

#[test]
fn faults_name_the_node_and_the_cause() {
    let mut scene = Scene::new(floor()).extra("collide", "players");
    scene.node().name = "Fence".to_owned();
    assert_eq!(
        error(&scene),
        r#"node "Fence", collide: "players" is not "all", "characters", "projectiles" or "none""#
    );

    let mut scene = Scene::new(floor());
    scene.node().local.scale = Vec3::splat(1.0e38);
    assert!(error(&scene).contains("from the origin"));

    let mut scene = Scene::new(vec![floor()[0]; 5000]);
    let copy = scene.node().clone();
    scene.0.nodes.extend(vec![copy; 1000]);
    assert!(error(&scene).starts_with("5005000 triangles collide"));
}

#[test]
fn spots_are_found_by_name_and_ride_their_platform() {
    let mut scene = Scene::new(floor()).marker("dummy.001", Vec3::X).marker("place_Roof", Vec3::Y).marker("é", Vec3::Y);
    scene = scene.with(block(Vec3::ZERO, Vec3::ONE)).gliding(Vec3::Y);
    scene.node().name = "axel".to_owned();
    scene = scene.marker("axe", Vec3::Z);
    scene.node().parent = Some(5);
    let level = scene.level();
    let found: Vec<_> = level.spots().iter().map(|spot| (spot.name.as_str(), spot.kind)).collect();
    assert_eq!(found, [("dummy.001", SpotKind::Dummy), ("Roof", SpotKind::Place), ("axe", SpotKind::Axe)]);
    let axe = &level.spots()[2];
    let world_from_axe = level.world_from_platform(axe.platform, 240) * axe.platform_from_spot;
    assert!(world_from_axe.position.abs_diff_eq(Vec3::new(0.0, 2.0, 1.0), 1.0e-5));
}

#[test]
fn platforms_loop_and_constant_keys_make_none() {
    let there_and_back = Keys::Translation(vec![Vec3::ZERO, Vec3::X * 4.0, Vec3::ZERO]);
    let scene = Scene::new(floor()).keyed(vec![0.0, 1.0], Keys::Translation(vec![Vec3::Y; 2]));
    let level = scene.with(block(Vec3::ZERO, Vec3::ONE)).keyed(vec![0.0, 1.0, 2.0], there_and_back).level();
    assert!(!level.has_platform(PlatformId(2)) && level.spawn().position.y == 1.0);
    let a_year = 120 * 3600 * 24 * 365;
    for tick in [60, 180, 300, a_year + 60] {
        assert!(level.world_from_platform(PlatformId(1), tick).position.abs_diff_eq(Vec3::X * 2.0, 1.0e-5));
    }
}

#[test]
fn nested_scaled_and_mirrored_platforms_collide_where_they_are_drawn() {
    let mut random = Random(1);
    for round in 0..30 {
        let mut scene = Scene::new(Vec::new()).placed(random.point(20.0), random.yaw()).spinning(random.point(1.0));
        scene.0.nodes[0].local.scale = Vec3::new(if round % 2 == 0 { 2.0 } else { -2.0 }, 2.0, 2.0);
        scene = scene.with(block(Vec3::X * 3.0, Vec3::ONE));
        scene.node().parent = Some(1);
        scene.node().local.scale = Vec3::new(1.0, 0.3, 2.0);
        scene = scene.keyed(vec![0.0, 2.0, 3.0], Keys::Translation((0..9).map(|_| random.point(9.0)).collect()));
        scene.0.clips[1].channels[0].interpolation = Interpolation::Cubic;
        let level = scene.level();
        let mut world_from_nodes = level.world_from_nodes().to_vec();
        for tick in (0..1000).step_by(37) {
            level.pose_nodes(tick as f64, &mut world_from_nodes);
            let [centre, top] = [0.0, 1.0].map(|y| world_from_nodes[2].transform_point3(Vec3::new(3.0, y, 0.0)));
            let hit = level.at(tick).ray(centre, (top - centre) * 2.0, Layer::Characters).unwrap();
            assert!(hit.point.distance(top) < 1.0e-3 && !hit.front, "round {round}, tick {tick}");
        }
    }
}
