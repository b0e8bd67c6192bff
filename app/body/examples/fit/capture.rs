//! What a headset would have seen of a CMU capture, and where the limbs really were.
//!
//! This reads the BVH's own joints and not a `Take`, because CMU splits the wrist in two: `Hand` only twists, so it
//! would give the elbow away, and `FingerBase`, at the same point, bends as well.

use std::error::Error;
use std::f32::consts::{FRAC_PI_2, PI};
use std::path::Path;

use echoform_assets::{Rigid, Side};
use echoform_body::Tracking;
use glam::{Quat, Vec3};

const METRES_PER_UNIT: f32 = 0.0254 / 0.45;
const EYES_FROM_HEAD_M: Vec3 = Vec3::new(0.0, 0.1, -0.09);
const TOES_ABOVE_FLOOR_M: f32 = 0.02;
/// The first frame is an added T-pose, and the next few settle from it.
const SKIPPED_FRAMES: usize = 30;
pub const FPS: usize = 120;
const LIMB_JOINTS: [&str; 6] = ["Arm", "ForeArm", "Hand", "UpLeg", "Leg", "Foot"];

/// Shoulder, elbow, wrist, hip, knee and ankle; left, then right.
pub type Limbs = [Vec3; 12];

pub struct Capture {
    pub eye_height_m: f32,
    pub wrist_span_m: f32,
    pub samples: Vec<(Tracking, Limbs)>,
}

/// How a copy of a capture differs from the original.
#[derive(Clone, Copy)]
pub struct Variation {
    pub mirrored: bool,
    /// Multiples of the length of the arms, the legs, the trunk and the collarbones.
    pub scales: [f32; 4],
    /// People hold their heads, and wear their headsets, at different angles.
    pub head_pitch_rad: f32,
    /// Starting later shows whether the steps fall into time from anywhere in a stride.
    pub late_frames: usize,
}

impl Variation {
    pub const NONE: Variation = Variation { mirrored: false, scales: [1.0; 4], head_pitch_rad: 0.0, late_frames: 0 };

    fn scale(&self, joint: &str) -> f32 {
        match joint.trim_start_matches("Left").trim_start_matches("Right") {
            "ForeArm" | "Hand" => self.scales[0],
            "Leg" | "Foot" => self.scales[1],
            "Spine" | "Spine1" | "Neck1" | "Head" => self.scales[2],
            "Arm" => self.scales[3],
            _ => 1.0,
        }
    }
}

#[derive(Default)]
struct Joint {
    name: String,
    parent: Option<usize>,
    offset: Vec3,
    channels: Vec<String>,
}

pub struct Bvh {
    pub name: String,
    joints: Vec<Joint>,
    frames: Vec<Vec<f32>>,
}

impl Bvh {
    /// `None` unless the file is of the release that opens on a T-pose.
    pub fn read(path: &Path) -> Result<Option<Bvh>, Box<dyn Error>> {
        let text = std::fs::read_to_string(path)?;
        let (hierarchy, motion) = text.split_once("MOTION").ok_or("no MOTION section")?;
        let (mut joints, mut open) = (Vec::<Joint>::new(), Vec::new());
        for line in hierarchy.lines() {
            match (line.split_whitespace().collect::<Vec<_>>().as_slice(), joints.last_mut()) {
                (["ROOT" | "JOINT" | "End", name], _) => {
                    joints.push(Joint { name: name.to_string(), parent: open.last().copied(), ..Joint::default() });
                    open.push(joints.len() - 1);
                }
                (["OFFSET", x, y, z], Some(joint)) => joint.offset = Vec3::new(x.parse()?, y.parse()?, z.parse()?),
                (["CHANNELS", _, names @ ..], Some(joint)) => {
                    joint.channels = names.iter().map(|&name| name.into()).collect()
                }
                (["}"], _) => drop(open.pop()),
                _ => {}
            }
        }
        let rows = motion.lines().filter(|line| !line.trim().is_empty()).skip(2);
        let frames =
            rows.map(|row| row.split_whitespace().map(str::parse).collect()).collect::<Result<Vec<Vec<f32>>, _>>()?;
        let is_the_release = joints.iter().any(|joint| joint.name == "LeftFingerBase")
            && frames.len() > 2 * SKIPPED_FRAMES
            && frames[0].iter().skip(3).all(|degrees| degrees.fract() == 0.0);
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Ok(is_the_release.then_some(Bvh { name, joints, frames }))
    }

    /// CMU names a file `subject_trial`.
    pub fn subject(&self) -> &str {
        self.name.split('_').next().unwrap_or_default()
    }

    /// Every joint, turned to face -Z, in metres.
    fn pose(&self, frame: &[f32], variation: &Variation) -> Vec<Rigid> {
        let (mut posed, mut values) = (Vec::<Rigid>::new(), frame.iter());
        for joint in &self.joints {
            let mut local = Rigid::new(joint.offset * variation.scale(&joint.name), Quat::IDENTITY);
            for (channel, &value) in joint.channels.iter().zip(&mut values) {
                let axis = "XYZ".find(&channel[..1]).unwrap_or_default();
                match channel.ends_with("position") {
                    true => local.position[axis] = value * variation.scales[1],
                    false => local.rotation *= Quat::from_axis_angle(Vec3::AXES[axis], value.to_radians()),
                }
            }
            local.position *= METRES_PER_UNIT;
            posed.push(
                joint.parent.map_or(Rigid::new(Vec3::ZERO, Quat::from_rotation_y(PI)), |parent| posed[parent]) * local,
            );
        }
        posed
    }

    pub fn capture(&self, variation: &Variation) -> Capture {
        let find = |name: &str| self.joints.iter().position(|joint| joint.name == name).unwrap_or_default();
        let sided = |name: &str| ["Left", "Right"].map(|side| find(&format!("{side}{name}")));
        let (head, hands, toes, limbs) = (find("Head"), sided("FingerBase"), sided("ToeBase"), LIMB_JOINTS.map(sided));
        let poses: Vec<_> = self.frames.iter().map(|frame| self.pose(frame, variation)).collect();
        let lowest_m = |pose: &Vec<Rigid>| pose[toes[0]].position.y.min(pose[toes[1]].position.y) - TOES_ABOVE_FLOOR_M;
        let mut floors_m: Vec<f32> = poses[1..].iter().map(lowest_m).collect();
        floors_m.sort_by(f32::total_cmp);
        let floor_m = floors_m[floors_m.len() / 20];

        let flip = if variation.mirrored { -1.0 } else { 1.0 };
        let place = |Rigid { position: p, rotation: q }: Rigid| {
            Rigid::new(Vec3::new(flip * p.x, p.y - floor_m, p.z), Quat::from_xyzw(q.x, flip * q.y, flip * q.z, q.w))
        };
        let source = |side: usize| side ^ usize::from(variation.mirrored);
        let eyes = |pose: &[Rigid], pitch_rad: f32| {
            let rotation = pose[head].rotation * poses[0][head].rotation.conjugate() * Quat::from_rotation_x(pitch_rad);
            Rigid::new(pose[head].position + rotation * EYES_FROM_HEAD_M, rotation)
        };
        let sample = |pose: &Vec<Rigid>| {
            let wrists = Side::BOTH.map(|side| {
                let hand = pose[hands[source(side as usize)]];
                let to_fingers = Quat::from_rotation_y(flip * side.sign() * FRAC_PI_2);
                Some(place(Rigid::new(hand.position, hand.rotation * to_fingers)))
            });
            let truth = std::array::from_fn(|joint| place(pose[limbs[joint % 6][source(joint / 6)]]).position);
            (Tracking::three_point(0.0, place(eyes(pose, variation.head_pitch_rad)), wrists), truth)
        };
        Capture {
            eye_height_m: eyes(&poses[0], 0.0).position.y - lowest_m(&poses[0]),
            wrist_span_m: poses[0][hands[0]].position.distance(poses[0][hands[1]].position),
            samples: poses[SKIPPED_FRAMES + variation.late_frames.min(poses.len() / 8)..].iter().map(sample).collect(),
        }
    }
}
