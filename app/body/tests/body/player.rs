//! A player whom the tests move, and motions to move them with.

use echoform_assets::{BodyPose, Bone, Joints, PerBone, Proportions, Rigid, Side};
use echoform_body::{Context, Fingers, Pipeline, PipelineState, Solved, Tracking, wrist_from_hand_joint};
use glam::{Quat, Vec3};

pub const DT_S: f32 = 1.0 / 120.0;

#[derive(Clone, Default)]
pub struct Player {
    pub pipeline: Pipeline,
    pub state: PipelineState,
    pub history: Vec<Solved>,
}

impl Player {
    pub fn with(stage: &str, enabled: bool) -> Player {
        let mut player = Player::default();
        assert!(player.pipeline.set_enabled(stage, enabled));
        player
    }

    /// Runs one step and returns the shown joints.
    pub fn step(&mut self, tracking: &Tracking) -> Joints {
        self.step_in(tracking, Context::new(DT_S))
    }

    pub fn step_in(&mut self, tracking: &Tracking, context: Context<'_>) -> Joints {
        let history = &self.history;
        let past = |ago_s: f32| history.get(history.len().saturating_sub((ago_s / DT_S).round() as usize)).copied();
        self.pipeline.run(&mut self.state, tracking, &Context { past: Some(&past), ..context });
        self.history.push(self.state.performed);
        self.state.shown.pose.joints(&self.state.proportions)
    }

    /// The shown joints of each step, for `motion` as a function of the time from now.
    pub fn play(&mut self, seconds: f32, mut motion: impl FnMut(f32) -> Tracking) -> Vec<Joints> {
        (0..(seconds / DT_S).round() as usize).map(|step| self.step(&motion(step as f32 * DT_S))).collect()
    }

    /// The shown joints after holding one sample.
    pub fn hold(&mut self, seconds: f32, tracking: &Tracking) -> Joints {
        self.play(seconds, |_| *tracking).pop().unwrap()
    }
}

pub fn at(x: f32, y: f32, z: f32) -> Rigid {
    Rigid::new(Vec3::new(x, y, z), Quat::IDENTITY)
}

/// Eyes that turn about the neck of a player who stands at the origin.
pub fn looking(yaw_rad: f32, pitch_rad: f32) -> Rigid {
    let rotation = Quat::from_rotation_y(yaw_rad) * Quat::from_rotation_x(pitch_rad);
    Rigid::new(Vec3::new(0.0, 1.55, 0.09) + rotation * Vec3::new(0.0, 0.1, -0.09), rotation)
}

/// Hands in front of the belly, thumbs up, as when holding controllers.
pub fn ready() -> Tracking {
    let wrist =
        |side: Side| Rigid::new(Vec3::new(0.2 * side.sign(), 1.15, -0.15), Quat::from_rotation_z(-1.4 * side.sign()));
    Tracking::three_point(0.0, looking(0.0, 0.0), Side::BOTH.map(|side| Some(wrist(side))))
}

pub fn t_pose(eye_height_m: f32, span_m: f32) -> Tracking {
    let wrist = |side: Side| wrist_from_hand_joint(at(0.5 * span_m * side.sign(), 0.86 * eye_height_m, 0.1), side);
    Tracking::three_point(0.0, at(0.0, eye_height_m, 0.0), Side::BOTH.map(|side| Some(wrist(side))))
}

/// A lopsided dance in which every bone moves.
pub fn dance(time_s: f32) -> BodyPose {
    let wave = |seed: f32| (time_s * (1.5 + 0.3 * seed.sin()) + seed).sin();
    let sway = |bone: Bone| Vec3::from([1.0, 2.3, 3.7].map(|axis| wave(axis * (1.0 + bone as u8 as f32)))) * 0.1;
    let mut pose = BodyPose {
        hips_m: Vec3::new(0.2 * wave(0.0), 0.93, 0.0),
        local: PerBone::from_fn(|bone| Quat::from_scaled_axis(sway(bone))),
    };
    for side in Side::BOTH {
        let (sign, phase) = (side.sign(), 2.0 + side.sign());
        pose.local[Bone::LeftUpperArm.on(side)] *= Quat::from_rotation_z(-sign * (0.9 + 0.3 * wave(phase)));
        pose.local[Bone::LeftLowerArm.on(side)] = Quat::from_rotation_y(sign * (1.1 + 0.4 * wave(phase + 1.0)));
        pose.local[Bone::LeftUpperLeg.on(side)] *= Quat::from_rotation_x(0.35);
        pose.local[Bone::LeftLowerLeg.on(side)] = Quat::from_rotation_x(-0.7 - 0.1 * wave(phase));
        pose.local[Bone::LeftFoot.on(side)] *= Quat::from_rotation_x(0.35);
        Fingers::curled(side, [0.0, 1.0, 2.0, 3.0, 4.0].map(|finger| 0.4 + 0.3 * wave(finger))).apply(&mut pose, side);
    }
    pose
}

pub fn tracked_dance(time_s: f32) -> Tracking {
    Tracking::from_pose(&dance(time_s), &Proportions::default(), time_s.into())
}

/// The greatest distance between the same joint of two bodies.
pub fn gap_m(a: &Joints, b: &Joints) -> f32 {
    a.iter().map(|(bone, joint)| joint.position.distance(b[bone].position)).fold(0.0, f32::max)
}

/// The farthest that any joint moves in one step.
pub fn largest_step_m(frames: &[Joints]) -> f32 {
    frames.windows(2).map(|pair| gap_m(&pair[0], &pair[1])).fold(0.0, f32::max)
}

#[track_caller]
pub fn assert_below(value: f32, limit: f32, what: &str) {
    assert!(value < limit, "{what}: {value} is not below {limit}");
}
