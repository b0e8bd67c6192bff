//! Works out what a BVH file leaves unsaid: its rest pose, its unit, which way is up and where the floor is.

use std::f32::consts::PI;

use glam::{Affine3A, Quat, Vec3, Vec4};

use super::bvh::Bvh;
use super::follow::Follower;
use super::{calibrate, dropped};
use crate::humanoid::find::{self, Found};
use crate::humanoid::measure::{self, AVERAGE_LEG_M};
use crate::humanoid::overrides::Overrides;
use crate::humanoid::stance::{Stance, swing};
use crate::humanoid::t_pose::{self, Reference};
use crate::humanoid::tree::{BoneMap, Tree, least};
use crate::humanoid::{check_lengths, check_proportions};
use crate::{Bone, Error, FoundBy, PerBone, Proportions, Result, Rigid, Side, Take};

/// Statistics of the motion use at most about this many frames.
const SAMPLED_FRAMES: usize = 1000;
/// Metres, centimetres, millimetres, inches, the CMU database's unit, decimetres and feet.
const UNITS_M: [f32; 7] = [1.0, 0.01, 0.001, 0.0254, 0.0254 / 0.45, 0.1, 0.3048];
const FURTHEST_M: f32 = 100_000.0;
/// A unit is believed if it makes the legs this long, from hip to ankle.
const HUMAN_LEG_M: std::ops::Range<f32> = 0.6..1.1;

/// A BVH file's motion, with what was inferred to read it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Capture {
    /// The motion.
    pub take: Take,
    /// The name of each bone's joint.
    pub joints: PerBone<Option<String>>,
    /// How the bones were found.
    pub found_by: FoundBy,
    /// The length of the file's unit.
    pub unit_m: f32,
    /// The file's axis that points up.
    pub up: Vec3,
    /// What the T-pose was worked out from, in words.
    pub rest_pose: &'static str,
    /// What was doubtful, worked round or left out.
    pub warnings: Vec<String>,
}

pub fn interpret(bvh: &Bvh, overrides: &Overrides) -> Result<Capture> {
    let mut tree = Tree::new(&bvh.skeleton);
    let zero = bvh.skeleton.model_from_nodes(&bvh.skeleton.rest_locals());
    let first = placed(bvh, 0);
    // A first frame is always a body's pose, which a zero pose need not be.
    tree.positions = first.iter().map(|node| node.translation.into()).collect();
    let Found { mut map, by: found_by, mut warnings } = find::find(&bvh.skeleton, &tree, &overrides.bones)?;
    warnings.extend(bvh.warnings());
    warnings.extend(dropped::other_joints(&bvh.skeleton, &tree, &map, bvh.moving_nodes()));
    drop_stub_fingers(&mut map);
    let stance = |space_from_nodes| Stance { map: &map, space_from_nodes };
    check_lengths(stance(&first))?;

    let is_standing = |pose: Stance| pose.slouch_rad() < 0.5 && pose.asymmetry() < 0.08 && check_lengths(pose).is_ok();
    let zero_is_exact = is_standing(stance(&zero)) && stance(&zero).off_t_pose_rad() < 0.02;
    let opens_on_t_pose = is_standing(stance(&first)) && stance(&first).off_t_pose_rad() < 0.3;
    let mean;
    let (reference, kind, rest_pose) =
        if opens_on_t_pose && !zero_is_exact && !(is_standing(stance(&zero)) && opens_in_motion(bvh)) {
            (stance(&first), Reference::Calibration, "the first frame")
        } else if is_standing(stance(&zero)) {
            (stance(&zero), Reference::Calibration, "the zero pose")
        } else {
            mean = mean_pose(bvh, map[Bone::Hips].unwrap_or(0));
            (stance(&mean), Reference::Mean, "the mean of the frames")
        };
    // A file with VRM's names and an exact T-pose follows the conventions that Echoform writes, and needs no guesses.
    let has_vrm_names = map
        .iter()
        .all(|(bone, node)| node.is_none_or(|node| bvh.skeleton.nodes[node].name.eq_ignore_ascii_case(bone.name())));
    let is_ours = zero_is_exact && has_vrm_names && reference.up().y > 0.9;

    let turns = t_pose::turns(&bvh.skeleton, &tree, reference, kind);
    let measured = measure_body(bvh, &tree, reference, &turns, is_ours);
    let chosen_unit_m = overrides.eye_height_m.map(|height_m| height_m / measured.eye_height_m());
    let unit_m = chosen_unit_m.unwrap_or(unit_m(reference.leg_length(), is_ours));
    let proportions = measured.scaled(unit_m);
    check_proportions(&proportions)?;
    let up = if is_ours { Vec3::Y } else { up_axis(bvh, &map, stance(&zero).up()) };
    let stage_from_file =
        Quat::from_rotation_y(PI) * if up == Vec3::NEG_Y { Quat::from_rotation_z(PI) } else { swing(up, Vec3::Y) };

    let follower = Follower::new(&tree, reference, &turns, &proportions);
    let mut nodes = Vec::new();
    let frame = |frame| {
        pose(bvh, frame, &mut nodes);
        follower.frame(|node| {
            Rigid::new(stage_from_file * nodes[node].position * unit_m, stage_from_file * nodes[node].rotation)
        })
    };
    let frames = (0..bvh.frame_count()).map(frame).collect();
    let mut take = Take { fps: frame_rate(bvh.frame_time_s), proportions, frames, ..Take::default() };
    if let Some(frame) = take.frames.iter().position(|frame| frame.pose.hips_m.length() > FURTHEST_M) {
        let cause = format!("the body is over {FURTHEST_M} m from the origin, so a number is damaged");
        return Err(Error::new(cause).at(format!("frame {}", frame + 1)));
    }
    if !is_ours {
        // A T-pose put in front of a capture is there to be measured, and would be a jolt to watch.
        if opens_on_t_pose && bvh.frame_count() > 10 && !opens_in_motion(bvh) {
            take.frames[0] = take.frames[1];
        }
        calibrate::align_hinges(&mut take);
        calibrate::level_feet(&mut take);
        calibrate::stand_on_floor(&mut take);
    }
    let joints = PerBone::from_fn(|bone| map[bone].map(|node| bvh.skeleton.nodes[node].name.clone()));
    Ok(Capture { take, joints, found_by, unit_m, up, rest_pose, warnings })
}

/// Overwrites `nodes` with each one's place in the file's space.
fn pose(bvh: &Bvh, frame: usize, nodes: &mut Vec<Rigid>) {
    bvh.pose(frame, nodes);
    compose(bvh, nodes);
}

fn compose(bvh: &Bvh, nodes: &mut [Rigid]) {
    for (index, node) in bvh.skeleton.nodes.iter().enumerate() {
        nodes[index] = node.parent.map_or(nodes[index], |parent| nodes[parent] * nodes[index]);
    }
}

fn placed(bvh: &Bvh, frame: usize) -> Vec<Affine3A> {
    let mut nodes = Vec::new();
    pose(bvh, frame, &mut nodes);
    nodes.into_iter().map(Rigid::to_affine).collect()
}

fn sampled_frames(bvh: &Bvh) -> impl Iterator<Item = usize> {
    (0..bvh.frame_count()).step_by(bvh.frame_count().div_ceil(SAMPLED_FRAMES))
}

/// Whether the first frame leads into the second as the second does into the third.
fn opens_in_motion(bvh: &Bvh) -> bool {
    let change = |frame: usize| {
        let (mut before, mut after) = (Vec::new(), Vec::new());
        bvh.pose(frame, &mut before);
        bvh.pose(frame + 1, &mut after);
        before.iter().zip(&after).map(|(a, b)| a.rotation.angle_between(b.rotation)).sum::<f32>()
    };
    bvh.frame_count() < 3 || change(0) < 0.5 + 4.0 * change(1)
}

/// Captures with no gloves often keep one joint of a finger, which holds only noise.
fn drop_stub_fingers(map: &mut BoneMap) {
    for [base, middle, _] in Side::BOTH.into_iter().flat_map(Bone::fingers) {
        map[base] = map[middle].and(map[base]);
    }
}

/// Each joint's mean transform relative to its parent, with the hips and what carries them left unturned.
fn mean_pose(bvh: &Bvh, hips: usize) -> Vec<Affine3A> {
    let mut sums = vec![(Vec3::ZERO, Vec4::ZERO); bvh.skeleton.nodes.len()];
    let (mut locals, count) = (Vec::new(), sampled_frames(bvh).count() as f32);
    for frame in sampled_frames(bvh) {
        bvh.pose(frame, &mut locals);
        for ((position, rotation), local) in sums.iter_mut().zip(&locals) {
            *position += local.position / count;
            *rotation += Vec4::from(local.rotation) * 1f32.copysign(rotation.dot(local.rotation.into()));
        }
    }
    let mean =
        |&(position, rotation): &(Vec3, Vec4)| Rigid::new(position, Quat::from_vec4(rotation.normalize_or(Vec4::W)));
    let mut nodes: Vec<Rigid> = sums.iter().map(mean).collect();
    for node in std::iter::successors(Some(hips), |&node| bvh.skeleton.nodes[node].parent) {
        nodes[node].rotation = Quat::IDENTITY;
    }
    compose(bvh, &mut nodes);
    nodes.into_iter().map(Rigid::to_affine).collect()
}

/// The performer, in the file's units.
fn measure_body(bvh: &Bvh, tree: &Tree, reference: Stance, turns: &PerBone<Quat>, is_ours: bool) -> Proportions {
    let mut body = Proportions { offsets_m: t_pose::offsets(reference, turns), ..Proportions::default() };
    // Each node goes where the bone that carries it puts it.
    let carrier = |node: usize| {
        tree.lineage(node).find_map(|node| Bone::ALL.into_iter().find(|&bone| reference.map[bone] == Some(node)))
    };
    let place = |node: usize| {
        let bone = carrier(node).unwrap_or(Bone::Hips);
        let from_joint = reference.node_position(node) - reference.position(bone).unwrap_or_default();
        Affine3A::from_translation(body.rest_position_m(bone) + turns[bone] * from_joint)
    };
    let body_from_nodes: Vec<Affine3A> = (0..tree.parents.len()).map(place).collect();
    let t_pose = Stance { map: reference.map, space_from_nodes: &body_from_nodes };
    let origin_y = if is_ours { -reference.position(Bone::Hips).unwrap_or_default().y } else { f32::MAX };
    t_pose::stand(&mut body.offsets_m, t_pose.map, -measure::floor_y(&bvh.skeleton, tree, t_pose, origin_y));
    body.eyes_from_head_m = measure::eyes_from_head(&bvh.skeleton, tree, t_pose);
    body
}

fn unit_m(leg_length: f32, is_ours: bool) -> f32 {
    // Echoform writes metres or centimetres, of a child or a giant as well.
    let ours = UNITS_M[..2].iter().copied().find(|unit_m| is_ours && (0.1..3.0).contains(&(leg_length * unit_m)));
    let human = UNITS_M.into_iter().find(|unit_m| HUMAN_LEG_M.contains(&(leg_length * unit_m)));
    ours.or(human).unwrap_or(AVERAGE_LEG_M / leg_length)
}

/// The axis along which the body mostly stands. A floor at zero and the zero pose decide for one that lies down.
fn up_axis(bvh: &Bvh, map: &BoneMap, zero_pose_up: Vec3) -> Vec3 {
    let poses: Vec<(Vec3, Vec<Vec3>)> = sampled_frames(bvh)
        .map(|frame| {
            let stance = Stance { map, space_from_nodes: &placed(bvh, frame) };
            let joints = Bone::ALL.into_iter().filter_map(|bone| stance.position(bone));
            (stance.up(), joints.map(|joint| joint / stance.leg_length()).collect())
        })
        .collect();
    let mean_up = poses.iter().map(|pose| pose.0).sum::<Vec3>() / poses.len() as f32;
    let evidence = |axis: Vec3| {
        let lowest = poses.iter().flat_map(|pose| &pose.1).map(|joint| joint.dot(axis)).fold(f32::MAX, f32::min);
        let floor = if lowest.abs() < 0.25 {
            0.3
        } else if lowest < 0.0 {
            -0.3
        } else {
            0.0
        };
        let custom = if axis == Vec3::Y {
            0.3
        } else if axis == Vec3::Z {
            0.0
        } else {
            -0.4
        };
        mean_up.dot(axis) + 0.2 * zero_pose_up.dot(axis).max(0.0) + floor + custom
    };
    least([Vec3::Y, Vec3::Z, Vec3::X, Vec3::NEG_Y, Vec3::NEG_Z, Vec3::NEG_X], |axis| -evidence(axis)).unwrap_or(Vec3::Y)
}

/// Frame times are written to a few digits: 0.008333 means 120 a second.
fn frame_rate(frame_time_s: f64) -> f64 {
    let whole = frame_time_s.recip().round();
    if (whole * frame_time_s - 1.0).abs() < 2e-4 { whole } else { frame_time_s.recip() }
}
