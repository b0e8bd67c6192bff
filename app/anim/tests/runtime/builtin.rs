//! The built-in clips and graph.

use echoform_anim::{GraphState, builtin};
use echoform_assets::{Bone, Joints, Proportions, Side};
use glam::{Vec3, Vec3Swizzles};

use crate::rig::{Player, angle_between};

const DT_S: f32 = 1.0 / 120.0;

const BASE_KEYS: [&str; 15] = [
    "jump",
    "fall",
    "land",
    "turn_small_up",
    "turn_small_down",
    "turn_small_left",
    "turn_small_right",
    "turn_large_up",
    "turn_large_down",
    "turn_large_left",
    "turn_large_right",
    "turn_back",
    "burn",
    "burn_roll",
    "fly",
];

fn character() -> Player {
    Player::of(builtin::character_graph())
}

pub fn joints(player: &mut Player) -> Joints {
    player.pose().to_body().joints(&Proportions::default())
}

/// Over two seconds at a velocity: the median speed over the ground of the ball of a foot that is on the floor, and
/// how low a ball gets, relative to standing.
pub fn slide_and_depth(player: &mut Player, right: f32, forward: f32) -> (f32, f32) {
    let standing_m = Proportions::default().rest_position_m(Bone::LeftToes).y;
    let mut before = joints(player.set("right", right).set("forward", forward).play(1.0));
    let mut balls = Vec::new();
    for _ in 0..240 {
        let now = joints(player.advance(DT_S));
        for toes in Side::BOTH.map(|side| Bone::LeftToes.on(side)) {
            let velocity = (now[toes].position - before[toes].position) / DT_S + Vec3::new(right, 0.0, -forward);
            balls.push((now[toes].position.y - standing_m, velocity.xz().length()));
        }
        before = now;
    }
    balls.sort_by(|a, b| a.0.total_cmp(&b.0));
    let depth_m = balls[0].0;
    balls.truncate(balls.len() / 5);
    balls.sort_by(|a, b| a.1.total_cmp(&b.1));
    (balls[balls.len() / 2].1, depth_m)
}

#[test]
fn feet_stay_planted_at_every_speed_and_heading() {
    let mut failures = Vec::new();
    for speed in [0.3, 0.6, 1.0, 1.4, 2.0, 2.8, 3.6, 4.5, 6.0] {
        for sixteenth in 0..16 {
            let (right, forward) = (sixteenth as f32 * std::f32::consts::TAU / 16.0).sin_cos();
            let (slide_mps, depth_m) = slide_and_depth(&mut character(), right * speed, forward * speed);
            let exact = sixteenth % 2 == 0 && [0.6, 1.4, 2.8, 4.5, 6.0].contains(&speed);
            let (share, most_depth_m) = if exact { (0.02, 0.004) } else { (0.3, 0.04) };
            let case = format!("{speed} m/s at {sixteenth}/16: slides {slide_mps} m/s, {depth_m} m from the floor");
            failures.extend((slide_mps > share * speed || depth_m.abs() > most_depth_m).then_some(case));
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn footsteps_alternate_and_fall_when_that_foot_is_down() {
    let mut player = character();
    assert!(player.play(8.0).events.is_empty());
    for step in 0..1200 {
        let heard = player.events.len();
        let body = joints(player.set("forward", 1.0 + step as f32 / 300.0).advance(DT_S));
        if let Some(event) = player.events.get(heard) {
            let foot = if event == "footstep_left" { Bone::LeftFoot } else { Bone::RightFoot };
            assert!(body[foot].position.y < 0.125, "{event}: {:?}", body[foot]);
            assert!(body[foot].position.z < -0.1, "{event}: {:?}", body[foot]);
        }
    }
    assert!((22..32).contains(&player.events.len()), "{}", player.events.len());
    assert!(player.events.windows(2).all(|pair| pair[0] != pair[1]));
}

#[test]
fn every_loop_closes_and_no_clip_snaps() {
    let (clips, mut pose) = (builtin::clips(), builtin::character_graph().skeleton().rest().clone());
    for name in clips.names() {
        let clip = clips.get(name).unwrap();
        let mut at = |time_s: f32| {
            clip.sample(time_s, &mut pose);
            pose.to_body()
        };
        let mut frames: Vec<_> = (0..=(clip.duration_s() / DT_S) as usize).map(|step| at(step as f32 * DT_S)).collect();
        for bone in Bone::ALL {
            let seam = angle_between(frames[0].local[bone], at(clip.duration_s()).local[bone]);
            assert!(!clip.is_looping() || seam < 2e-3, "{name}: {bone:?} is {seam} apart at the seam");
        }
        frames.extend(clip.is_looping().then(|| at(DT_S)));
        for (bone, pair) in Bone::ALL.into_iter().flat_map(|bone| frames.windows(2).map(move |pair| (bone, pair))) {
            let turn = angle_between(pair[0].local[bone], pair[1].local[bone]);
            assert!(turn < 0.36, "{name}: {bone:?} turns {turn} in a step");
        }
    }
}

#[test]
fn every_state_is_reached_from_every_other_without_a_pop_while_the_other_layers_are_busy() {
    let mut player = character();
    let running = player.set("forward", 3.0).set("look_yaw", 0.5).play(0.5).press("throw").play(0.35).state.clone();
    for (from, to) in
        BASE_KEYS.into_iter().flat_map(|from| BASE_KEYS.map(|to| (from, to))).filter(|(from, to)| from != to)
    {
        player.state = running.clone();
        player.press(from).press("hit");
        let before = joints(player.advance(0.12));
        let after = joints(player.press(to).press("punch").press("hit").advance(0.0));
        for bone in Bone::ALL {
            let pop_m = before[bone].position.distance(after[bone].position);
            assert!(pop_m < 0.002, "{from} to {to}: {bone:?} pops {pop_m} m");
        }
        assert_eq!(player.state_name(), if to == "land" { "move" } else { to });
    }
}

#[test]
fn a_throw_winds_back_then_releases_fast_above_the_shoulder_while_the_legs_run() {
    for (right, forward) in [(0.0, 0.0), (0.0, 4.5), (3.0, 0.0)] {
        let [mut player, mut runner] = [character(), character()];
        player.set("right", right).set("forward", forward).play(1.0);
        runner.state = player.state.clone();
        let socket = player.graph.socket("hand_right").unwrap();
        let mut path = Vec::new();
        player.press("throw");
        while player.count("release") == 0 {
            let body = joints(player.advance(DT_S));
            // Standing, the hips join in over planted feet.
            let strayed_m =
                body[Bone::LeftFoot].position.distance(joints(runner.advance(DT_S))[Bone::LeftFoot].position);
            assert!(strayed_m < if right + forward == 0.0 { 0.025 } else { 1e-5 }, "{strayed_m}");
            path.push(player.graph.locate_socket(socket, &body).position);
        }
        let [.., before, hand] = path[..] else { panic!("released at once") };
        let velocity = (hand - before) / DT_S;
        assert!(path.iter().any(|point| point.z > 0.2), "no wind-up");
        assert!(hand.y > 1.5, "{hand} at {velocity}");
        assert!(hand.z < -0.3, "{hand} at {velocity}");
        assert!(hand.x.abs() < 0.35, "{hand} at {velocity}");
        assert!(velocity.z < -5.0, "{hand} at {velocity}");
        assert_eq!(player.play(2.0).count("release"), 1);
    }
}

#[test]
fn a_punch_casts_its_fireball_at_full_reach_straight_ahead() {
    let mut player = character();
    player.press("punch");
    while player.count("fireball") == 0 {
        player.advance(DT_S);
    }
    let hand = joints(&mut player)[Bone::RightHand].position;
    assert!(hand.z < -0.6, "{hand}");
    assert!(hand.x.abs() < 0.2, "{hand}");
    assert!((1.2..1.6).contains(&hand.y), "{hand}");
}

#[test]
fn the_head_looks_where_it_is_told() {
    for (yaw, pitch) in [(0.6, 0.0), (-1.2, 0.0), (0.0, 0.7), (0.7, -0.4)] {
        let gaze = joints(character().set("look_yaw", yaw).set("look_pitch", pitch).play(1.0))[Bone::Head].forward();
        assert!((gaze.x.atan2(-gaze.z) - yaw).abs() < 0.12, "{gaze}");
        assert!((gaze.y.asin() - pitch).abs() < 0.12, "{gaze}");
    }
}

#[test]
fn flight_lies_head_first_and_a_burn_ends_in_it() {
    let mut player = character();
    for _ in 0..2 {
        let body = joints(player.press("turn_back").play(0.6).press("burn_roll").play(1.5));
        assert!((body[Bone::Head].position - body[Bone::Hips].position).normalize().z < -0.85);
        assert_eq!(player.graph.current_state(&player.state, "base"), Some("fly"));
    }
}

#[test]
fn a_state_is_small() {
    assert!(size_of::<GraphState>() <= 2560, "{}", size_of::<GraphState>());
}
