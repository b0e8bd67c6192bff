//! A whole body from the bones that another program sent, whichever its model lacks and however it is built.

use echoform_assets::{BodyPose, Bone, BoneMask, PerBone, Proportions, Side};
use glam::Vec3;

use crate::Tracking;
use crate::math::arc;
use crate::sources::raw::{RawRemote, checked};
use crate::tracking::{BODY_BONES, is_plausible};

/// A sender with no model gives every bone but the hips less of an offset than this.
const NO_OFFSET_M: f32 = 1e-3;
const TOES_ABOVE_FLOOR_M: f32 = 0.02;

#[derive(Clone, Copy, Debug)]
pub(super) struct Sent {
    pub(super) pose: BodyPose,
    pub(super) proportions: Proportions,
    /// The bones whose rotations are known.
    known: BoneMask,
}

/// Whether a VRM model may lack a bone. It then moves with its parent.
fn is_optional(bone: Bone) -> bool {
    use Bone::*;
    matches!(bone.on(Side::Left), Spine | Chest | UpperChest | Neck | LeftShoulder | LeftToes)
}

impl Sent {
    /// `None` unless there are hips, and the rest could be a body's.
    pub(super) fn new(remote: &RawRemote) -> Option<Sent> {
        let (given, average) = (PerBone(remote.bones.0.map(|pose| pose.and_then(checked))), Proportions::default());
        let hips = given[Bone::Hips]?;
        let placed = PerBone::from_fn(|bone| {
            given[bone].map(|pose| pose.position).filter(|at| bone != Bone::Hips && at.length() > NO_OFFSET_M)
        });
        let trunk_m = |offset_m: &dyn Fn(Bone) -> Vec3| {
            Bone::ALL[1..=Bone::Head as usize].iter().map(|&it| offset_m(it).length()).sum::<f32>()
        };
        let size = match placed[Bone::Head] {
            Some(_) => trunk_m(&|bone| placed[bone].unwrap_or_default()) / trunk_m(&|bone| average.offsets_m[bone]),
            None => 1.0,
        };

        let (mut proportions, mut known) = (average.scaled(size), BoneMask::NONE.with(Bone::Hips));
        // Where each bone that the model lacks has been put, from the nearest one that it has.
        let mut inserted_m = PerBone::<Vec3>::default();
        for (bone, parent) in Bone::ALL.into_iter().filter_map(|bone| Some((bone, bone.parent()?))) {
            let offset_m = &mut proportions.offsets_m[bone];
            match (given[bone], placed[bone]) {
                (None, _) => inserted_m[bone] = inserted_m[parent] + *offset_m,
                (_, Some(at_m)) if is_optional(parent) || given[parent].is_some() => {
                    *offset_m = at_m - inserted_m[parent]
                }
                _ => {}
            }
            let follows = known.contains(parent) && (given[bone].is_some() || is_optional(bone));
            known.set(bone, if bone.is_finger() { given[bone].is_some() } else { follows });
        }
        let local = PerBone(given.0.map(|pose| pose.unwrap_or_default().rotation));
        let mut sent = Sent { pose: BodyPose { hips_m: hips.position, local }, proportions, known };
        sent.straighten();

        let proportions = &mut sent.proportions;
        proportions.offsets_m[Bone::Hips].y +=
            TOES_ABOVE_FLOOR_M * size - proportions.rest_position_m(Bone::LeftToes).y;
        if hips.position.length() < NO_OFFSET_M {
            sent.pose.hips_m = proportions.offsets_m[Bone::Hips];
        }
        is_plausible(proportions).then_some(sent)
    }

    /// A model's limbs are seldom quite straight at rest, and ours are. This changes the rest, and moves no joint.
    fn straighten(&mut self) {
        for side in Side::BOTH {
            for (upper, direction) in [(Bone::LeftUpperArm, Vec3::X * side.sign()), (Bone::LeftUpperLeg, Vec3::NEG_Y)] {
                for at in [0, 1].map(|part| upper.on(side) as usize + part) {
                    let (offset_m, local) = (&mut self.proportions.offsets_m.0[at + 1], &mut self.pose.local.0);
                    let turn = arc(direction, *offset_m);
                    *offset_m = direction * offset_m.length();
                    (local[at], local[at + 1]) = (local[at] * turn, turn.conjugate() * local[at + 1]);
                }
            }
        }
    }

    pub(super) fn tracking(&self, time_s: f64) -> Tracking {
        let mut tracking = Tracking::from_pose(&self.pose, &self.proportions, time_s);
        let unknown = Bone::ALL[..BODY_BONES].iter().filter(|&&bone| bone != Bone::Head && !self.known.contains(bone));
        unknown.for_each(|&bone| tracking.set_point(bone, None));
        for side in Side::BOTH {
            let has_fingers = Bone::fingers(side).as_flattened().iter().any(|&bone| self.known.contains(bone));
            tracking.fingers[side as usize].take_if(|_| !has_fingers);
        }
        tracking
    }
}
