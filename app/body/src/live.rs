//! Fits a performer's pose to an avatar that they wear.

use echoform_anim::{AvatarPose, Retarget};
use echoform_assets::{BodyPose, Bone, Proportions, Side};
use glam::Vec3;

use crate::figure::{Figure, Limb};
use crate::math::{heading, level};
use crate::tracking::BODY_BONES;

/// Arms are stretched no further than this to match the wearer's span, or shrunk no further than its inverse.
const MAX_ARM_SCALE: f32 = 3.0;
/// An avatar's shoulders are not where the wearer's are, so its arms give this much more before a hand falls short.
const MAX_STRETCH: f32 = 1.15;

/// The performer's `pose` on an avatar, which is scaled to their eye height and whose arms are scaled to their span.
/// Its eyes and wrists are where the performer's are, and its feet where theirs are, as far as its limbs reach.
pub fn fit_live(retarget: &Retarget, pose: &BodyPose, performer: &Proportions) -> AvatarPose {
    let scale = performer.eye_height_m() / retarget.proportions().eye_height_m().max(1e-3);
    let avatar = retarget.proportions().scaled(scale);
    let arms_m: f32 = Side::BOTH.map(|side| Limb::arm(side).length_m(&avatar)).iter().sum();
    let arm_scale = 1.0 + (performer.wrist_span_m() - avatar.wrist_span_m()) / arms_m;
    let arm_scale = arm_scale.clamp(1.0 / MAX_ARM_SCALE, MAX_ARM_SCALE);
    let mut avatar = avatar.with_arms_scaled(arm_scale);

    let wanted = Figure::new(pose, performer);
    let mut figure = wanted;
    for &bone in &Bone::ALL[..BODY_BONES] {
        if let Some(parent) = bone.parent().filter(|_| !retarget.has(bone)) {
            figure[bone].rotation = figure[parent].rotation;
        }
    }
    let eyes = wanted.eyes(performer);
    figure[Bone::Head].position = eyes.transform_point(-avatar.eyes_from_head_m);
    figure.hang_trunk(&avatar);

    let mut stretch = 1.0_f32;
    for side in Side::BOTH {
        let arm = Limb::arm(side);
        let (wrist_m, length_m) = (wanted[arm.end].position, arm.length_m(&avatar));
        if retarget.has(Bone::LeftShoulder.on(side)) {
            figure.shrug(side, wrist_m, length_m, &avatar);
        }
        stretch = stretch.max(wrist_m.distance(figure[arm.upper].position) / length_m).min(MAX_STRETCH);
    }
    avatar = avatar.with_arms_scaled(stretch);

    for side in Side::BOTH {
        let (arm, leg) = (Limb::arm(side), Limb::leg(side));
        figure.reach(arm, wanted[arm.end].position, &avatar);

        // A fixed offset on the foot keeps a planted foot planted, and puts it beneath a body that a large head has
        // pushed back.
        let foot = wanted[leg.end];
        let from_eyes_m = |body: &Proportions| {
            body.rest_position_m(leg.end) - body.rest_position_m(Bone::Head) - body.eyes_from_head_m
        };
        let own_m = from_eyes_m(&avatar) - from_eyes_m(performer);
        let stance_m = heading(foot.rotation) * level(own_m);
        let ankle_m = foot.position + stance_m + foot.rotation * Vec3::Y * own_m.y;
        figure.reach(leg, ankle_m, &avatar);
    }
    let mut body = *pose;
    figure.store(&mut body);
    AvatarPose { body, scale, arm_scale: arm_scale * stretch }
}
