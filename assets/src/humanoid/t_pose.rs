//! Straightens any rest pose into the exact T-pose, and measures it.

use glam::{Quat, Vec3};

use super::map::LIMBS;
use super::names::Part;
use super::stance::{Stance, angle, squared, swing, t_pose_direction, twist_rad};
use super::tree::{Tree, least, surface};
use crate::{Bone, Model, PerBone, Proportions, Side};

/// What a reference pose is.
#[derive(Clone, Copy, PartialEq)]
pub enum Reference {
    /// An avatar's rest pose, which its surface fits.
    Modelled,
    /// A motion file's rest pose.
    Calibration,
    /// The mean of a motion's frames, for a file with no rest pose.
    Mean,
}

/// A rest pose's elbow or knee shows which way it hinges once it is bent this much; a mean pose's, at the second angle.
const CLEAR_BEND_RAD: [f32; 2] = [0.26, 0.05];
/// A rest pose that seems to need more twist than this has a kink, not a hinge.
const MOST_HINGE_TWIST_RAD: f32 = 1.05;
/// How far a bone's own axes may be from the body's in a mean pose, and still be taken to be the same.
const MOST_MEAN_LEAN_RAD: f32 = 0.5;

/// Knuckles are never spread quite evenly, so a hand that points this well is left as it is.
const STRAIGHT_HAND_RAD: f32 = 0.005;

const TRUNK: [Bone; 6] = [Bone::Hips, Bone::Spine, Bone::Chest, Bone::UpperChest, Bone::Neck, Bone::Head];

/// For each bone, the rotation that takes it from the reference pose to the T-pose in body space.
pub fn turns(model: &Model, tree: &Tree, stance: Stance, reference: Reference) -> PerBone<Quat> {
    let mut solver = Solver { model, tree, stance, reference, turns: PerBone([stance.upright(); Bone::COUNT]) };
    if reference == Reference::Mean {
        solver.square_trunk();
    }
    for side in Side::BOTH {
        solver.inherit(Bone::LeftShoulder.on(side));
        solver.straighten_limb(LIMBS[0].map(|bone| bone.on(side)), Vec3::NEG_Z);
        solver.straighten_limb(LIMBS[1].map(|bone| bone.on(side)), Vec3::Z);
        solver.flatten_hand(side);
        Bone::fingers(side).into_iter().flatten().for_each(|bone| solver.straighten_finger(bone));
        solver.flatten_foot(side);
    }
    PerBone(solver.turns.0.map(Quat::normalize))
}

struct Solver<'a> {
    model: &'a Model,
    tree: &'a Tree,
    stance: Stance<'a>,
    reference: Reference,
    turns: PerBone<Quat>,
}

impl Solver<'_> {
    fn inherit(&mut self, bone: Bone) {
        self.turns[bone] = self.turns[bone.parent().unwrap_or(bone)];
    }

    /// Turns `bone` the least that points the reference pose's vector `along` the T-pose's way.
    fn aim(&mut self, bone: Bone, along: Vec3) {
        self.turns[bone] = swing(self.turns[bone] * along, t_pose_direction(bone)) * self.turns[bone];
    }

    fn twist(&mut self, bone: Bone, axis: Vec3, angle_rad: f32) {
        self.turns[bone] = Quat::from_axis_angle(axis, angle_rad) * self.turns[bone];
    }

    /// A performer's mean pose stoops and looks aside, but riggers lay a trunk bone's axes along the body's.
    fn square_trunk(&mut self) {
        for bone in TRUNK {
            self.inherit(bone);
            if let Some(node) = self.stance.map[bone] {
                let rotation = self.stance.node_rotation(node);
                let turned = self.turns[bone] * rotation;
                if squared(turned).angle_between(turned) < MOST_MEAN_LEAN_RAD {
                    self.turns[bone] = squared(turned) * rotation.conjugate();
                }
            }
        }
    }

    /// `folds_toward` is where the lower bone goes when the limb bends from the T-pose.
    fn straighten_limb(&mut self, [upper, lower, end]: [Bone; 3], folds_toward: Vec3) {
        let (first, second) = (self.stance.between(upper, lower), self.stance.between(lower, end));
        self.inherit(upper);
        self.aim(upper, first);
        let is_mean = self.reference == Reference::Mean;
        let twist = twist_rad(self.turns[upper] * second, folds_toward, t_pose_direction(upper));
        if angle(first, second) > CLEAR_BEND_RAD[usize::from(is_mean)]
            && (is_mean || twist.abs() < MOST_HINGE_TWIST_RAD)
        {
            self.twist(upper, t_pose_direction(upper), twist);
        }
        self.inherit(lower);
        self.aim(lower, second);
        self.inherit(end);
    }

    fn flatten_hand(&mut self, side: Side) {
        let (hand, outward) = (Bone::LeftHand.on(side), Vec3::X * side.sign());
        let knuckles = Bone::fingers(side).into_iter().skip(1).filter(|finger| self.stance.map[finger[0]].is_some());
        let knuckles: Vec<Vec3> = knuckles.map(|finger| self.stance.between(hand, finger[0])).collect();
        let forearm = self.stance.between(Bone::LeftLowerArm.on(side), hand);
        // Knuckles that are beside the wrist, not beyond it, say nothing of where the hand points.
        let along = Some(knuckles.iter().sum::<Vec3>()).filter(|&along| angle(along, forearm) < 1.3);
        let along = along.or_else(|| self.end_direction(hand));
        self.aim(
            hand,
            along.filter(|&along| angle(self.turns[hand] * along, outward) > STRAIGHT_HAND_RAD).unwrap_or_default(),
        );
        if let [index, .., little] = knuckles[..]
            && (self.turns[hand] * (index - little)).with_x(0.0).length() > 0.02 * forearm.length()
        {
            let roll = twist_rad(self.turns[hand] * (index - little), Vec3::NEG_Z, outward);
            self.twist(hand, outward, roll);
            // A modelled wrist is shaped to its hand, and twist shows less at the elbow.
            if self.reference == Reference::Modelled {
                self.twist(Bone::LeftLowerArm.on(side), outward, roll);
            }
        }
    }

    fn straighten_finger(&mut self, bone: Bone) {
        self.inherit(bone);
        let next = Bone::ALL.into_iter().find(|&next| next.parent() == Some(bone) && self.stance.map[next].is_some());
        let along = next.map(|next| self.stance.between(bone, next)).or_else(|| self.end_direction(bone));
        self.aim(bone, along.unwrap_or_default());
    }

    /// Where a bone with no next bone points: at its tip, or else along the same local axis as its parent does.
    fn end_direction(&self, bone: Bone) -> Option<Vec3> {
        let (stance, parent) = (self.stance, bone.parent()?);
        let (node, parent_node) = (stance.map[bone]?, stance.map[parent]?);
        let previous = stance.between(parent, bone);
        let is_tip = |&node: &usize| self.tree.children[node].is_empty() && self.is_end_marker(node);
        let tips = self.tree.descendants(node).into_iter().filter(is_tip);
        let tips = tips.map(|tip| stance.node_position(tip) - stance.node_position(node));
        let tip = least(tips.filter(|tip| tip.length() > 0.1 * previous.length()), |tip| angle(tip, previous));
        let same_axis = stance.node_rotation(node) * (stance.node_rotation(parent_node).conjugate() * previous);
        tip.into_iter().chain([same_axis]).find(|&along| angle(along, previous) < 1.3)
    }

    fn is_end_marker(&self, node: usize) -> bool {
        matches!(self.tree.part(node), Part::Tip | Part::Finger(_))
    }

    /// A foot either stands flat under a splayed leg, or tilts with it: keeps whichever is flatter, and points it ahead.
    fn flatten_foot(&mut self, side: Side) {
        let (stance, foot) = (self.stance, Bone::LeftFoot.on(side));
        let Some(node) = stance.map[foot] else { return };
        let furthest = least(self.tree.descendants(node), |other| -self.tree.distance(node, other));
        let from_ankle = |other: usize| stance.node_position(other) - stance.node_position(node);
        let is_ahead = |toe: &Vec3| (self.turns[foot] * *toe).with_y(0.0).length() > 0.04 * stance.leg_length();
        let toe = [stance.map[Bone::LeftToes.on(side)], furthest].into_iter().flatten().map(from_ankle).find(is_ahead);

        let points = surface(self.model, stance.space_from_nodes, node);
        let tilt = |turn: Quat| match toe {
            // A solid rests flat where its middle is lowest.
            _ if points.len() >= 8 => {
                let heights = || points.iter().map(|&point| (turn * (point - stance.node_position(node))).y);
                heights().sum::<f32>() / points.len() as f32 - heights().fold(f32::MAX, f32::min)
            }
            Some(toe) => (turn * toe).x.abs(),
            None => 0.0,
        };
        let (flat, with_leg) = (self.turns[Bone::Hips], self.turns[foot]);
        let shin = stance.between(Bone::LeftLowerLeg.on(side), foot);
        let leg_stands = angle(flat * shin, Vec3::NEG_Y) < 0.45;
        // A body that is modelled with both knees bent, as one with a dog's legs is, has its soles on the floor.
        let thigh = stance.between(Bone::LeftUpperLeg.on(side), Bone::LeftLowerLeg.on(side));
        let crouches = self.reference == Reference::Modelled
            && angle(thigh, shin) > CLEAR_BEND_RAD[0]
            && angle(flat * (thigh + shin), Vec3::NEG_Y) < 0.45
            && stance.asymmetry() < 0.03;
        if crouches || (leg_stands && tilt(flat) < tilt(with_leg) + 1e-4 * stance.leg_length()) {
            self.turns[foot] = flat;
        }
        let yaw = toe.map_or(0.0, |toe| twist_rad(self.turns[foot] * toe, Vec3::NEG_Z, Vec3::Y));
        if yaw.abs() < 1.0 {
            self.twist(foot, Vec3::Y, yaw);
        }
        self.inherit(Bone::LeftToes.on(side));
    }
}

/// The nearest bone above `bone` that has a node.
pub fn mapped_parent(map: &PerBone<Option<usize>>, bone: Bone) -> Option<Bone> {
    std::iter::successors(bone.parent(), |bone| bone.parent()).find(|&bone| map[bone].is_some())
}

/// Each joint relative to its parent in the T-pose, in the file's units. The hips' is zero.
pub fn offsets(stance: Stance, turns: &PerBone<Quat>) -> PerBone<Vec3> {
    let (map, average) = (stance.map, Proportions::default());
    let mut at = PerBone::<Vec3>::default();
    for bone in Bone::ALL.into_iter().filter(|&bone| map[bone].is_some()) {
        if let Some(parent) = mapped_parent(map, bone) {
            at[bone] = at[parent] + turns[parent] * stance.between(parent, bone);
        }
    }
    let height = |bone: Bone| average.rest_position_m(bone).y;
    let scale = |[_, middle, end]: [Bone; 3]| stance.between(middle, end).length() / average.offsets_m[end].length();
    for bone in Bone::ALL.into_iter().filter(|&bone| map[bone].is_none()) {
        let parent = bone.parent().unwrap_or(bone);
        at[bone] = match bone.on(Side::Left) {
            Bone::LeftShoulder => {
                let arm = at[Bone::LeftUpperArm.on(bone.side().unwrap_or(Side::Left))];
                arm.with_x(at[parent].x + (arm.x - at[parent].x) / 6.0)
            }
            Bone::LeftToes => at[parent] + average.offsets_m[bone] * scale(LIMBS[1]),
            _ if bone.is_finger() => at[parent] + average.offsets_m[bone] * scale(LIMBS[0]),
            _ => {
                let above = TRUNK.into_iter().find(|&above| above > bone && map[above].is_some()).unwrap_or(Bone::Head);
                at[parent].lerp(at[above], (height(bone) - height(parent)) / (height(above) - height(parent)))
            }
        };
    }
    PerBone::from_fn(|bone| at[bone] - at[bone.parent().unwrap_or(bone)])
}

/// Puts the hips `hips_y` above the floor, and keeps made-up toes out of it.
pub fn stand(offsets: &mut PerBone<Vec3>, map: &PerBone<Option<usize>>, hips_y: f32) {
    offsets[Bone::Hips] = Vec3::Y * hips_y;
    for side in Side::BOTH.into_iter().filter(|&side| map[Bone::LeftToes.on(side)].is_none()) {
        let ankle_y = hips_y + LIMBS[1].iter().map(|bone| offsets[bone.on(side)].y).sum::<f32>();
        offsets[Bone::LeftToes.on(side)].y = -0.75 * ankle_y;
    }
}
