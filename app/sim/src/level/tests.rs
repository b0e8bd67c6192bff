use echoform_assets::{Interpolation, Keys};
use glam::{Quat, Vec3};

use super::testing::{Random, Scene, block, fixed_triangles, floor, quad, strip};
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
    assert_eq!(feet.y, 0.0, "{feet}");
    assert!((2.5..6.0).contains(&feet.length()), "{feet}");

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

    let mut scene = Scene::new(block(Vec3::ZERO, Vec3::ONE)).extra("mass", 1);
    scene.node().local.translation = Vec3::X * 1.0e9;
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
fn gates_go_by_their_numbers() {
    let listed = ["gate_10", "place_roof", "gate_02", "Gate.9", "gate", "gate_01", "gate_finish"];
    let level = listed.into_iter().fold(Scene::new(floor()), |scene, name| scene.marker(name, Vec3::Y)).level();
    let found: Vec<_> = level.spots().iter().map(|spot| spot.name.as_str()).collect();
    assert_eq!(found, ["gate", "roof", "gate_01", "gate_02", "Gate.9", "gate_10", "gate_finish"]);
}

#[test]
fn platforms_loop_and_constant_keys_make_none() {
    let there_and_back = Keys::Translation(vec![Vec3::ZERO, Vec3::X * 4.0, Vec3::ZERO]);
    let scene = Scene::new(floor()).keyed(vec![0.0, 1.0], Keys::Translation(vec![Vec3::Y; 2]));
    let level = scene.with(block(Vec3::ZERO, Vec3::ONE)).keyed(vec![0.0, 1.0, 2.0], there_and_back).level();
    assert!(!level.has_platform(PlatformId(2)));
    assert_eq!(level.spawn().position.y, 1.0);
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
            assert!(hit.point.distance(top) < 1.0e-3, "round {round}, tick {tick}");
            assert!(!hit.front, "round {round}, tick {tick}");
        }
    }
}

#[test]
fn a_numbered_spawn_counts_unless_there_is_a_plain_one() {
    let numbered = || Scene::new(floor()).marker("spawn.001", Vec3::X * 5.0).marker("spawner", Vec3::Z);
    assert_eq!(numbered().level().spawn().position, Vec3::X * 5.0);
    let both = numbered().marker("spawn", Vec3::X).level();
    assert_eq!(both.spawn().position, Vec3::X);
    assert_eq!(both.warnings(), [r#"there are 2 spawns, and only "spawn" is used"#]);
}

#[test]
fn a_gateway_is_no_gate() {
    let names = ["Gateway", "gates", "gate", "Gate.001", "gate2", "GateFinish"];
    let level = names.iter().fold(Scene::new(floor()), |scene, name| scene.marker(name, Vec3::ZERO)).level();
    assert_eq!(Vec::from_iter(level.spots().iter().map(|spot| &*spot.name)), names[2..]);
}

#[test]
fn what_a_level_asks_for_and_does_not_get_is_a_warning() {
    let warning = |scene: Scene| scene.level().warnings().concat();
    let cube = || Scene::new(floor()).with(block(Vec3::Y, Vec3::splat(0.5)));
    let dummies = (0..5).fold(cube(), |scene, _| scene.marker("dummy", Vec3::ZERO));
    assert_eq!(warning(dummies), "there are 5 spots for training dummies, and only the first 4 are used");
    assert!(warning(cube().extra("mass", "heavy")).contains(r#"stays where it is: mass is "heavy", not a number"#));
    assert!(warning(cube().extra("mass", 1).extra("bounce", 2)).contains("bounce is 2, not a number from 0 to 1"));
    assert!(warning(cube().extra("mass", 1).extra("asleep", "yes")).contains(r#"asleep is "yes", neither true nor"#));
    assert!(warning(Scene::new(floor()).extra("mass", 1)).contains("some thickness"));
    let lift = cube().extra("mass", 1).gliding(Vec3::X).level();
    assert!(lift.warnings().concat().ends_with("is animated, so its mass is ignored"));
    assert!(lift.props().is_empty());
    assert!(
        warning(cube().keyed(vec![0.0, 1.0], Keys::Scale(vec![Vec3::ONE, Vec3::splat(2.0)]))).contains("keys of scale")
    );
    assert!(warning(cube().gliding(Vec3::X).gliding(Vec3::Y)).contains("which an earlier one moves"));
    assert_eq!(warning(cube().extra("Mass", "2.5")) + &warning(cube().extra("mass", 0)), "");
    assert_eq!(warning(cube().extra("mass", "0")), "");
}

#[test]
fn a_cubic_scale_that_never_changes_is_no_warning() {
    let mut scene =
        Scene::new(floor()).keyed(vec![0.0, 1.0], Keys::Scale([Vec3::ZERO, Vec3::ONE, Vec3::ZERO].repeat(2)));
    scene.0.clips[0].channels[0].interpolation = Interpolation::Cubic;
    assert_eq!(scene.level().warnings(), [""; 0]);
}

#[test]
fn a_prop_is_its_node_and_that_nodes_children_and_no_part_of_the_ground() {
    let mut scene =
        Scene::new(floor()).marker("table", Vec3::X).extra("mass", 8).with(block(Vec3::Y, [1.0, 0.5, 0.25]));
    scene.node().parent = Some(2);
    let level = scene.level();
    let [prop] = level.props() else { panic!("one prop") };
    assert!(prop.home.position.abs_diff_eq(Vec3::X + Vec3::Y, 1e-5));
    assert!(prop.bounds_m[1].abs_diff_eq(Vec3::new(1.0, 0.5, 0.25), 1e-5));
    assert_eq!(level.looks().iter().map(|look| look.moves).collect::<Vec<_>>(), [false, false, true, true]);
    assert_eq!(level.bounds().1.y, 0.0);
}

#[test]
fn gravel_that_is_too_fine_is_coarsened_and_keeps_its_height() {
    let height = |x: i32, z: i32| 0.02 + 0.004 * ((x * 7 + z * 13) as f32).sin();
    let corner = |x: i32, z: i32| Vec3::new(x as f32 * 0.004, height(x, z), z as f32 * 0.004);
    let cells = (0..120).flat_map(|x| (0..120).map(move |z| (x, z)));
    let gravel =
        cells.flat_map(|(x, z)| quad([corner(x, z), corner(x, z + 1), corner(x + 1, z + 1), corner(x + 1, z)]));
    let level = Scene::new(floor()).with(gravel.collect()).level();
    assert!(level.warnings()[0].contains("too dense for real time near (0.25, 0.25, 0.25)"), "{:?}", level.warnings());
    assert!(fixed_triangles(&level).len() < 200);
    let height_m = |x| level.at(0).ray(Vec3::new(x, 1.0, 0.2), Vec3::NEG_Y * 2.0, Layer::Characters).unwrap().point.y;
    assert!((height_m(0.2) - 0.02).abs() < 0.004);
    assert_eq!(height_m(3.0), 0.0);
}
