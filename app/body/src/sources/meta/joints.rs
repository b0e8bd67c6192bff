//! Meta's joints: their order, and how their axes lie at rest.

use echoform_assets::{Bone, Side};
use glam::{Mat3, Quat, Vec3};

use crate::sources::hands;
use crate::tracking::BODY_BONES;

/// Which of Meta's joints a bone is.
pub(super) fn joint_of(bone: Bone) -> usize {
    let right = usize::from(bone.side() == Some(Side::Right));
    let (arm, hand, leg) = (8 + 5 * right, 18 + 26 * right, 70 + 7 * right);
    match bone.on(Side::Left) {
        Bone::Hips => 1,
        Bone::Spine => 2,
        Bone::Chest => 4,
        Bone::UpperChest => 5,
        Bone::Neck => 6,
        Bone::Head => 7,
        Bone::LeftShoulder => arm,
        Bone::LeftUpperArm => arm + 2,
        Bone::LeftLowerArm => arm + 3,
        Bone::LeftHand => hand + hands::WRIST,
        Bone::LeftUpperLeg => leg,
        Bone::LeftLowerLeg => leg + 1,
        Bone::LeftFoot => leg + 3,
        Bone::LeftToes => leg + 6,
        finger => hand + hands::finger_joint(finger as usize - BODY_BONES),
    }
}

/// The parent of one of Meta's joints, other than the root.
pub(super) fn parent_joint(joint: usize) -> usize {
    match joint {
        8 | 13 => 5,
        19 => 11,
        45 => 16,
        70 | 77 => 1,
        18..70 if matches!((joint - 18) % 26, 0 | 2 | 6 | 11 | 16 | 21) => joint - (joint - 18) % 26 + hands::WRIST,
        _ => joint - 1,
    }
}

/// How a joint's axes lie in a T-pose that faces -Z.
pub(super) fn rest_axes(bone: Bone) -> Quat {
    let (right, up, forward) = (Vec3::X, Vec3::Y, Vec3::NEG_Z);
    let (x, y) = match bone.on(Side::Left) {
        _ if bone.side().is_none() => (-up, forward),
        Bone::LeftShoulder | Bone::LeftUpperArm | Bone::LeftLowerArm => (right, forward),
        Bone::LeftUpperLeg | Bone::LeftLowerLeg => (up, -forward),
        Bone::LeftFoot | Bone::LeftToes => (forward, up),
        _ => (right, -up),
    };
    let (left, stray) = (Quat::from_mat3(&Mat3::from_cols(x, y, x.cross(y))), stray(bone.on(Side::Right)));
    match bone.side() {
        // The right side's axes are the left's, turned half round X.
        Some(Side::Right) => stray * Quat::from_xyzw(1.0, 0.0, 0.0, 0.0) * left,
        _ => Quat::from_xyzw(stray.x, -stray.y, -stray.z, stray.w) * left,
    }
}

/// How far Meta's own T-pose, once its limbs and fingers are straight, turns a joint of the trunk or the right side
/// from the body's axes.
fn stray(bone: Bone) -> Quat {
    use Bone::*;
    let degrees = match bone {
        Spine | Chest | UpperChest => [2.0, 0.0, 0.0],
        Neck => [-17.0, 0.0, 0.0],
        RightShoulder => [0.0, -28.0, 0.0],
        RightUpperArm | RightLowerArm => [31.0, 0.0, 0.0],
        RightHand => [-7.4, 4.6, 4.5],
        RightThumbMetacarpal | RightThumbDistal => [-83.0, 0.0, 0.0],
        RightThumbProximal => [-73.0, 0.0, 0.0],
        RightIndexProximal | RightIndexIntermediate | RightIndexDistal => [-9.0, 0.0, 0.0],
        RightMiddleProximal | RightMiddleIntermediate | RightMiddleDistal => [-5.0, 0.0, 0.0],
        RightRingProximal | RightRingIntermediate | RightRingDistal => [2.0, 0.0, 0.0],
        RightLittleProximal | RightLittleIntermediate | RightLittleDistal => [10.0, 0.0, 0.0],
        RightFoot => [0.0, -7.0, -20.0],
        RightToes => [0.0, -14.0, -10.0],
        _ => [0.0; 3],
    };
    let is_thumb = matches!(bone, RightThumbMetacarpal | RightThumbProximal | RightThumbDistal);
    let splay = Quat::from_rotation_y(if is_thumb { std::f32::consts::FRAC_PI_4 } else { 0.0 });
    splay * Quat::from_scaled_axis(Vec3::from(degrees.map(f32::to_radians)))
}

/// For a bone that a T-pose holds straight: the joint at its far end, and the way that it points.
pub(super) fn straight(bone: Bone) -> Option<(usize, Vec3)> {
    let outward = Vec3::X * bone.side()?.sign();
    match bone.on(Side::Left) {
        Bone::LeftUpperArm | Bone::LeftLowerArm => Some((joint_of(Bone::ALL[bone as usize + 1]), outward)),
        Bone::LeftUpperLeg | Bone::LeftLowerLeg => Some((joint_of(Bone::ALL[bone as usize + 1]), Vec3::NEG_Y)),
        Bone::LeftThumbMetacarpal | Bone::LeftThumbProximal | Bone::LeftThumbDistal => {
            Some((joint_of(bone) + 1, outward + Vec3::NEG_Z))
        }
        _ => bone.is_finger().then_some((joint_of(bone) + 1, outward)),
    }
}
