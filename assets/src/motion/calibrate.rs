//! Learns from a capture's motion what its rest pose could not show: how its limbs hinge and where its soles are.

use glam::{Quat, Vec3};

use crate::humanoid::map::LIMBS;
use crate::humanoid::stance::{angle, swing, t_pose_direction, twist_rad};
use crate::{Bone, Joints, Side, Take};

/// Statistics of the motion use at most about this many frames.
const SAMPLED_FRAMES: usize = 2000;
/// Feet that seem to stand tilted by less than this are left alone, and by more than the second are not standing.
const FOOT_TILT_RAD: std::ops::Range<f32> = 0.05..0.6;

/// How far a flat foot's toe joint may be below its ankle, in eye heights.
const TOE_DROP: std::ops::Range<f32> = 0.012..0.062;
/// A hinge that is rolled by less than this is left alone, and by more than the second is no hinge.
const HINGE_ROLL_RAD: std::ops::Range<f32> = 0.05..1.8;

fn samples(take: &Take) -> Vec<Joints> {
    let frames = take.frames.iter().step_by(take.frames.len().div_ceil(SAMPLED_FRAMES).max(1));
    frames.map(|frame| frame.pose.joints(&take.proportions)).collect()
}

fn percentile(values: impl Iterator<Item = f32>, fraction: f32) -> Option<f32> {
    let mut values: Vec<f32> = values.collect();
    values.sort_by(f32::total_cmp);
    values.get((values.len() as f32 * fraction) as usize).copied()
}

/// Rolls each limb's rest pose so that elbows fold forward and knees back. A straight limb does not show its roll:
/// CMU's elbows are 30 degrees off, which would wring an avatar's upper arm. No joint moves.
pub fn align_hinges(take: &mut Take) {
    for (limb, folds_toward) in LIMBS.into_iter().zip([Vec3::NEG_Z, Vec3::Z]) {
        for [upper, lower, end] in Side::BOTH.map(|side| limb.map(|bone| bone.on(side))) {
            let along = t_pose_direction(upper);
            let folds = take.frames.iter().map(|frame| (frame.pose.local[lower] * along).reject_from_normalized(along));
            let fold = folds.sum::<Vec3>() / take.frames.len() as f32;
            let roll_rad = twist_rad(folds_toward, fold, along);
            if fold.length() < 0.15 || !HINGE_ROLL_RAD.contains(&roll_rad.abs()) {
                continue;
            }
            let old_from_new = Quat::from_axis_angle(along, roll_rad);
            for local in take.frames.iter_mut().map(|frame| &mut frame.pose.local) {
                local[upper] *= old_from_new;
                local[lower] = old_from_new.conjugate() * local[lower] * old_from_new;
                local[end] = old_from_new.conjugate() * local[end];
            }
        }
    }
}

/// A skeleton has no soles, so its rest pose only hints at how they lie. They are flat when the ankle is at its lowest.
pub fn level_feet(take: &mut Take) {
    let samples = samples(take);
    let height = take.proportions.eye_height_m();
    for side in Side::BOTH {
        let (shin, foot, toes) = (Bone::LeftLowerLeg.on(side), Bone::LeftFoot.on(side), Bone::LeftToes.on(side));
        let standing = || samples.iter().filter(|joints| (joints[shin].rotation * Vec3::Y).y > 0.85);
        let Some(low) = percentile(standing().map(|joints| joints[foot].position.y), 0.1) else { continue };
        let planted = standing().filter(|joints| joints[foot].position.y < low + 0.006 * height);
        let ups: Vec<Vec3> = planted.map(|joints| joints[foot].rotation.conjugate() * Vec3::Y).collect();
        let up = Vec3::from([0, 1, 2].map(|axis| percentile(ups.iter().map(|up| up[axis]), 0.5).unwrap_or(0.0)));
        // The joints stay where they are: only what counts as flat changes.
        let old_from_new = swing(Vec3::Y, up);
        let offsets_m = &mut take.proportions.offsets_m;
        let levelled = old_from_new.conjugate() * offsets_m[toes];
        // A dancer's lowest ankle may be on tiptoe, and a sitter's on the heel.
        if ups.len() < 3 || !FOOT_TILT_RAD.contains(&angle(up, Vec3::Y)) || !TOE_DROP.contains(&(-levelled.y / height))
        {
            continue;
        }
        offsets_m[Bone::Hips].y += 0.5 * (offsets_m[toes].y - levelled.y);
        offsets_m[toes] = levelled;
        for frame in &mut take.frames {
            frame.pose.local[foot] *= old_from_new;
            frame.pose.local[toes] = old_from_new.conjugate() * frame.pose.local[toes] * old_from_new;
        }
    }
}

/// Lifts or lowers the whole take so that its lowest sole is usually on y = 0.
pub fn stand_on_floor(take: &mut Take) {
    let floor_m = usual_sole_height_m(take);
    take.frames.iter_mut().for_each(|frame| frame.pose.hips_m.y -= floor_m);
}

/// Some files rest with their hips at the origin, and yet play with their feet there. `origin_m` is how far above the
/// rest pose's soles that is. The take is put on whichever of the two floors its own feet are nearer.
pub fn choose_floor(take: &mut Take, origin_m: f32) {
    if origin_m.abs() > 0.3 * take.proportions.offsets_m[Bone::Hips].y && usual_sole_height_m(take) / origin_m > 0.5 {
        take.frames.iter_mut().for_each(|frame| frame.pose.hips_m.y -= origin_m);
    }
}

fn usual_sole_height_m(take: &Take) -> f32 {
    let soles = [Bone::LeftFoot, Bone::RightFoot, Bone::LeftToes, Bone::RightToes];
    let heights = soles.map(|bone| (bone, take.proportions.rest_position_m(bone).y));
    let lowest = |joints: &Joints| {
        heights.iter().map(|&(bone, height)| joints[bone].position.y - height).fold(f32::MAX, f32::min)
    };
    percentile(samples(take).iter().map(lowest), 0.1).unwrap_or(0.0)
}
