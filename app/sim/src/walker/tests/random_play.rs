//! Random input among random geometry, judged by a separate measure of distance.

use echoform_assets::Keys;
use glam::Affine3A;

use super::*;
use crate::Mode;
use crate::level::testing::{block, moved, penetration};

const TICKS_A_ROOM: u64 = 2500;
/// Half the size of the sealed, paper-thin room that everything happens in.
const ROOM_M: Vec3 = Vec3::new(6.0, 4.0, 6.0);

/// Loose triangles, slivers, tilted slabs and crates, in a room whose floor is at 0.
struct Clutter {
    scene: Scene,
    fixed: Triangles,
    /// For each closed box, the transform to where it is the cube from -1 to 1.
    cube_from_scenes: Vec<Affine3A>,
    /// The node and the triangles of each platform.
    movers: Vec<(usize, Triangles)>,
}

fn clutter(random: &mut Random, with_platforms: bool) -> Clutter {
    let mut fixed = block(Vec3::Y * ROOM_M.y, ROOM_M);
    let mut cube_from_scenes = Vec::new();
    for _ in 0..random.range(10.0, 45.0) as u32 {
        let centre = random.point(6.0).with_y(random.range(0.0, 1.6).powi(3));
        if random.chance(0.5) {
            let size = if random.chance(0.1) { 9.0 } else { random.range(0.1, 2.5) };
            let [a, b, c] = [(); 3].map(|()| centre + random.point(size));
            fixed.push([a, b, if random.chance(0.15) { a.midpoint(b) + random.point(0.002) } else { c }]);
        } else {
            let tilt = if random.chance(0.5) { Quat::IDENTITY } else { Quat::from_scaled_axis(random.point(1.0)) };
            let place =
                Affine3A::from_scale_rotation_translation(random.point(1.3).abs() + 0.005, random.yaw() * tilt, centre);
            fixed.extend(moved(&block(Vec3::ZERO, Vec3::ONE), place));
            cube_from_scenes.push(place.inverse());
        }
    }
    let mut scene = Scene::new(fixed.clone());
    let mut movers = Vec::new();
    for _ in 0..if with_platforms { 3 } else { 0 } {
        let triangles = block(Vec3::ZERO, random.point(1.5).abs() + 0.05);
        let [from, to] = [(); 2].map(|()| random.point(5.0).with_y(random.range(-0.5, 2.0)));
        scene = scene.with(triangles.clone()).keyed(vec![0.0, 3.0, 7.0], Keys::Translation(vec![from, to, from]));
        scene = scene.spinning(if random.chance(0.5) { Vec3::Y * random.range(-1.0, 1.0) } else { random.point(0.4) });
        movers.push((scene.0.nodes.len() - 1, triangles));
    }
    Clutter { scene, fixed, cube_from_scenes, movers }
}

impl Clutter {
    fn is_sealed_off(&self, feet: Vec3) -> bool {
        let centre = feet + Vec3::Y * 0.25;
        let in_box = |cube_from_scene: &Affine3A| cube_from_scene.transform_point3(centre).abs().max_element() < 1.0;
        !(centre - Vec3::Y * ROOM_M.y).abs().cmplt(ROOM_M).all() || self.cube_from_scenes.iter().any(in_box)
    }

    fn platform_penetrations(&self, run: &Run, feet: Vec3, height_m: f32) -> Vec<f64> {
        let mut world_from_nodes = run.level.world_from_nodes().to_vec();
        run.level.pose_nodes(run.tick as f64, &mut world_from_nodes);
        let depth =
            |(node, own): &(usize, Triangles)| penetration(feet, height_m, 0.25, &moved(own, world_from_nodes[*node]));
        self.movers.iter().map(depth).collect()
    }

    fn respawn(&self, run: &mut Run, random: &mut Random) {
        loop {
            let feet = random.point(5.5).with_y(random.range(0.0, 5.5));
            let is_clear = self.platform_penetrations(run, feet, 2.3).iter().all(|depth| *depth < -0.04);
            if is_clear && !self.is_sealed_off(feet) && penetration(feet, 2.3, 0.25, &self.fixed) < -0.04 {
                return run.place(feet);
            }
        }
    }
}

fn change_input(run: &mut Run, random: &mut Random) {
    if random.chance(0.02) {
        run.input.wish = random.yaw() * Vec3::X * [0.0, 0.15, 1.0, 1.0][random.range(0.0, 4.0) as usize];
    }
    if random.chance(0.002) {
        run.launch(random.point(1.0) * 10f32.powf(random.range(0.5, 3.0)));
    }
    if random.chance(0.004) {
        let modes = [Mode::Slide, Mode::Fly { gravity_mps2: 3.0 }];
        run.input.mode = modes.get(random.range(0.0, 10.0) as usize).copied().unwrap_or(Mode::Walk);
    }
    run.input.jump = random.chance(0.006);
    run.input.turn_rad = if random.chance(0.01) { random.range(-2.0, 2.0) } else { 0.0 };
    let head = run.input.head + if random.chance(0.002) { random.point(1.0) } else { random.point(0.01) };
    run.input.head = head.clamp(Vec3::new(-2.0, 0.3, -2.0), Vec3::new(2.0, 2.1, 2.0));
}

/// Whether walking or jumping in some direction, standing or crouched, gets anywhere.
fn can_get_away(run: &mut Run) -> bool {
    let (walker, input, tick, start) = (run.walker, run.input, run.tick, run.feet());
    let free = (0..32).any(|attempt| {
        let (wish, head) =
            (Vec3::X.rotate_y(attempt as f32 * 0.4), if attempt < 16 { input.head } else { input.head.with_y(0.5) });
        (run.walker, run.tick) = (walker, tick);
        run.input = WalkInput { wish, head, jump: attempt % 2 == 1, ..WalkInput::default() };
        (0..60).any(|_| run.step().feet.distance(start) > 0.1)
    });
    (run.walker, run.input, run.tick) = (walker, input, tick);
    free
}

/// Plays one room, and gives the deepest penetration of anything fixed, in metres.
fn play_room(seed: u64) -> f64 {
    let mut random = Random(seed);
    let clutter = clutter(&mut random, seed % 3 == 2);
    let mut run = Run::new(Scene(clutter.scene.0.clone()));
    clutter.respawn(&mut run, &mut random);
    let (mut deepest, mut resting_at, mut resting_for) = (f64::MIN, Vec3::ZERO, 0);
    for _ in 0..TICKS_A_ROOM {
        change_input(&mut run, &mut random);
        let sample = run.step();
        let (feet, height_m) = (run.feet(), run.walker.height_m());
        let at = format_args!("seed {seed}, tick {}, {:?}", run.tick, run.walker);
        let depth = penetration(feet, height_m, 0.25, &clutter.fixed);
        deepest = deepest.max(depth);
        assert!(sample.eyes.is_finite(), "not a number: {at}");
        assert!(run.walker.velocity().is_finite(), "not a number: {at}");
        assert!(depth <= 0.005, "{depth} m inside: {at}");
        assert!(!clutter.is_sealed_off(feet), "tunnelled: {at}");

        // Only a squeeze between two things may leave a platform inside the capsule.
        let depths = clutter.platform_penetrations(&run, feet, height_m);
        let touching = depths.iter().chain([&depth]).filter(|depth| **depth > -0.049).count();
        assert!(touching > 1 || depths.iter().all(|depth| *depth <= 0.005), "{depths:?} m inside a platform: {at}");

        (resting_at, resting_for) =
            if feet.distance(resting_at) < 0.02 { (resting_at, resting_for + 1) } else { (feet, 0) };
        if sample.events.crushed || random.chance(0.001) {
            clutter.respawn(&mut run, &mut random);
        } else if resting_for == 40 && depths.iter().all(|depth| *depth < -0.049) {
            assert!(can_get_away(&mut run), "stuck: seed {seed}, tick {}, {:?}", run.tick, run.walker);
        }
    }
    deepest
}

fn play_rooms(ticks: u64) {
    let deepest = (0..ticks / TICKS_A_ROOM).map(play_room).fold(f64::MIN, f64::max);
    println!("{ticks} ticks: the capsule came no nearer than {:.3} mm to anything fixed", -deepest * 1000.0);
}

#[test]
fn nothing_tunnels_sinks_or_sticks() {
    play_rooms(100_000);
}

#[test]
#[ignore = "takes minutes"]
fn nothing_tunnels_sinks_or_sticks_in_ten_million_ticks() {
    play_rooms(10_000_000);
}
