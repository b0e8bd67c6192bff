//! Which joints move each point of the doll's skin.

use glam::{Vec3, Vec3Swizzles};

use super::anatomy::Anatomy;
use super::skeleton::{JOINT_COUNT, twist_joint};
use crate::builtin::field::{ease, limb};
use crate::{Bone, Side};

/// The pull of every joint, summing to one.
pub struct Weights([f32; JOINT_COUNT]);

impl Weights {
    pub fn rigid(joint: usize) -> Weights {
        Weights(std::array::from_fn(|index| f32::from(index == joint)))
    }

    /// Hands `share` of one joint's pull on to another.
    fn pass(&mut self, from: usize, to: usize, share: f32) {
        let amount = self.0[from] * share;
        self.0[from] -= amount;
        self.0[to] += amount;
    }

    /// Gives `share` of the whole to one joint.
    fn give(&mut self, to: usize, share: f32) {
        self.0.iter_mut().for_each(|weight| *weight *= 1.0 - share);
        self.0[to] += share;
    }

    /// The four strongest joints, strongest first, and their weights.
    pub fn strongest(mut self) -> ([u16; 4], [f32; 4]) {
        let mut take = || {
            let joint = (0..JOINT_COUNT).fold(0, |best, joint| if self.0[joint] > self.0[best] { joint } else { best });
            (joint as u16, std::mem::take(&mut self.0[joint]))
        };
        let chosen = [take(), take(), take(), take()];
        let total: f32 = chosen.iter().map(|(_, weight)| weight).sum();
        (chosen.map(|(joint, _)| joint), chosen.map(|(_, weight)| weight / total))
    }
}

/// The weights of a point of the body's right half. Those on the plane of symmetry follow only the spine.
pub fn body(anatomy: &Anatomy, p: Vec3) -> Weights {
    let mut weights = Weights::rigid(Bone::Hips as usize);
    for (bone, from_y, to_y) in [(Bone::Spine, 1.00, 1.14), (Bone::Chest, 1.13, 1.26), (Bone::UpperChest, 1.25, 1.37)] {
        weights.give(bone as usize, ease(from_y, to_y, p.y));
    }
    weights.give(Bone::RightShoulder as usize, ease(0.03, 0.16, p.x) * ease(1.28, 1.42, p.y));
    weights.give(Bone::Neck as usize, ease(1.475, 1.535, p.y - p.z * 0.3) * ease(0.11, 0.05, p.x));
    weights.give(Bone::Head as usize, ease(1.535, 1.600, p.y - p.z * 0.3));
    if p.x > 0.25 || p.y > 1.15 {
        arm(&mut weights, anatomy, p);
    } else {
        leg(&mut weights, p);
    }
    weights
}

fn leg(weights: &mut Weights, p: Vec3) {
    let [thigh, shin, foot, toes] =
        [Bone::RightUpperLeg, Bone::RightLowerLeg, Bone::RightFoot, Bone::RightToes].map(|bone| bone as usize);
    let below_crease = ease(0.075, -0.085, p.y - 0.905 - (p.x - 0.09) * 0.45 + p.z.max(0.0) * 0.1);
    let off_middle = ease(0.0, 0.05, p.x).max(ease(0.85, 0.78, p.y) * ease(0.0, 0.008, p.x));
    weights.give(thigh, below_crease * off_middle);
    // A joint's outside stretches over a short way, to keep its point; its inside folds over a longer one.
    let knee_m = 0.045 + 0.025 * ease(-0.03, 0.04, p.z);
    weights.pass(thigh, shin, ease(knee_m, -knee_m, p.y - 0.50));
    weights.pass(shin, foot, ease(0.125, 0.060, p.y));
    weights.pass(foot, toes, ease(-0.105, -0.150, p.z));
}

fn arm(weights: &mut Weights, anatomy: &Anatomy, p: Vec3) {
    let [upper, lower, wrist] = [Bone::RightUpperArm, Bone::RightLowerArm, Bone::RightHand].map(|bone| bone as usize);
    let (in_arm, twist) = (anatomy.in_arm(p), twist_joint(Side::Right));
    let near_arm = ease(0.115, 0.05, in_arm.yz().length()).max(ease(0.19, 0.23, p.x));
    weights.give(upper, ease(-0.07, 0.07, in_arm.x + in_arm.y * 0.35) * near_arm);
    let elbow_m = 0.032 + 0.018 * ease(0.02, -0.03, in_arm.z);
    weights.pass(upper, lower, ease(-elbow_m, elbow_m, in_arm.x - anatomy.elbow_m));
    weights.pass(lower, twist, ease(0.01, 0.17, in_arm.x - anatomy.elbow_m));
    weights.pass(twist, wrist, ease(-0.040, 0.016, in_arm.x - anatomy.wrist_m));
    if in_arm.x > anatomy.wrist_m - 0.01 {
        hand(weights, anatomy, anatomy.in_hand(p));
    }
}

fn hand(weights: &mut Weights, anatomy: &Anatomy, p: Vec3) {
    let wrist = Bone::RightHand as usize;
    let [thumb, fingers @ ..] = &anatomy.fingers;
    // Neighbours share the skin between their knuckles, and none beyond the web.
    let gaps = fingers.map(|finger| (p.z - finger.points[0].z).abs());
    let nearest = gaps.into_iter().fold(f32::MAX, f32::min);
    let overlap_m = 0.0008 + 0.012 * ease(0.112, 0.092, p.x);
    let claims = gaps.map(|gap| ease(overlap_m, 0.0, gap - nearest));
    let beside_palm = gap_from_palm(p, fingers[0].points[0]) - thumb.distance(0, p);
    let in_thumb = ease(-0.012, 0.016, beside_palm) * ease(-0.012, 0.016, thumb.past(0, p));
    weights.pass(wrist, thumb.bones[0] as usize, in_thumb);
    let in_palm = weights.0[wrist];
    for (finger, claim) in fingers.iter().zip(claims) {
        let past_knuckle = ease(-0.013, 0.013, finger.past(0, p) + p.y.min(0.0) * 0.3);
        let amount = in_palm * claim / claims.iter().sum::<f32>() * past_knuckle;
        weights.0[wrist] -= amount;
        weights.0[finger.bones[0] as usize] += amount;
    }
    for finger in &anatomy.fingers {
        let [base, middle, tip] = finger.bones.map(|bone| bone as usize);
        weights.pass(base, middle, ease(-0.008, 0.008, finger.past(1, p)));
        weights.pass(middle, tip, ease(-0.007, 0.007, finger.past(2, p)));
    }
}

/// How far a point of hand space is from the part of the palm that stays with the index finger.
fn gap_from_palm(p: Vec3, index_knuckle: Vec3) -> f32 {
    let metacarpal = limb(p, [0.01, 0.004, -0.008], 0.014, index_knuckle, 0.012);
    metacarpal.min((index_knuckle.z + 0.012 - p.z).max(0.0) * 2.0)
}
