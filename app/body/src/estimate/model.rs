//! The estimator's numbers. `examples/fit` finds them, and `data/estimator.json` holds them.

use std::sync::LazyLock;

use echoform_assets::{Bone, Proportions, Side};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::cues::{EVEN, ODD};

pub(super) static FITTED: LazyLock<Model> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../data/estimator.json")).expect("the built-in estimator is valid")
});

/// Lengths are for a body whose eyes are 1.65 m up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Model {
    pub(super) build: Build,
    pub(super) facing: Facing,
    pub(super) trunk: Trunk,
    pub(super) elbow: Elbow,
    pub(super) gait: Gait,
}

/// The shape of a body of which only the eye height and the wrist span are known.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Build {
    eyes_above_head_m: f32,
    /// Out from, below and behind the head joint.
    shoulder_m: [f32; 3],
    /// The share of any span beyond the average that is in the shoulders.
    span_in_shoulders: f32,
    upper_arm_share: f32,
    /// Out from the middle, and above the floor.
    hip_m: [f32; 2],
    thigh_share: f32,
    ankle_m: f32,
}

/// Which way the body faces.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Facing {
    /// How quickly the body takes up the head's attitude, for each metre a second that the hands move.
    pub(super) settle_per_m: f32,
    /// Votes for forward from the sum of the hands' positions, finger, back and thumb directions.
    pub(super) ahead: [f32; 4],
    /// Votes for rightward from their differences.
    pub(super) across: [f32; 4],
    pub(super) travel: f32,
    pub(super) lag_s: f32,
}

/// Each angle of the trunk as a weighted sum of the cues.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Trunk {
    pub(super) chest_pitch: [f32; EVEN],
    pub(super) pelvis_pitch: [f32; EVEN],
    pub(super) chest_roll: [f32; ODD],
    pub(super) pelvis_roll: [f32; ODD],
    pub(super) chest_twist: [f32; ODD],
    pub(super) pelvis_twist: [f32; ODD],
    /// How much of the head's turn the neck shares.
    pub(super) neck_share: f32,
    /// An arm pulls on its shoulder beyond this share of its length.
    pub(super) taut: f32,
    /// How hard the elbow that the hand's direction implies pulls or pushes on the shoulder.
    pub(super) elbow_pull: f32,
    /// How far those pulls turn the chest and the pelvis about each axis.
    pub(super) chest_give: [f32; 3],
    pub(super) pelvis_give: [f32; 3],
    pub(super) lag_s: [f32; 2],
}

/// Where a right elbow points, in the chest's space.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Elbow {
    pub(super) bias: Vec3,
    /// Added for each arm's length that the wrist is to the right of, above and behind the shoulder.
    pub(super) by_wrist: [Vec3; 3],
    /// The weights of the hand's finger, back and thumb directions.
    pub(super) by_hand: [f32; 3],
    /// Added to those as the arm straightens.
    pub(super) by_hand_straight: [f32; 3],
    pub(super) lag_s: f32,
}

/// Where feet belong, and how they step there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Gait {
    /// From the middle to each foot: standing, added by a crouch, and taken away by speed.
    pub(super) stance_m: [f32; 3],
    /// How far behind the balance point the ankles are: standing, and added by a crouch.
    pub(super) behind_m: [f32; 2],
    /// Where the balance point is, from beneath the hips to beneath the head.
    pub(super) under_head: f32,
    /// How far a foot goes forward as its own hand goes back: standing, and added by speed.
    pub(super) arm_swing: [f32; 2],
    /// A foot this far from where it belongs takes a step: standing, and added by speed.
    pub(super) slack_m: [f32; 2],
    /// How strongly the stride cues, and the arms' swing, say which foot's turn it is.
    pub(super) turn: [f32; 3],
    /// How much sooner a foot lifts in its turn, and how much faster it then swings.
    pub(super) in_turn: [f32; 2],
    /// How high a step is: at least, and for each metre of its length.
    pub(super) lift_m: [f32; 2],
    /// Where it belongs runs ahead of the body by this long, when choosing to step and when landing.
    pub(super) lead_s: [f32; 2],
    /// A step's duration: standing, and added by speed.
    pub(super) step_s: [f32; 2],
    /// The share of its length that a leg is kept short by: when it trails in a stride, and in a jump.
    pub(super) soft_knee: [f32; 2],
    /// How far out the knees point.
    pub(super) knees_out: f32,
}

impl Build {
    pub(super) fn proportions(&self, eye_height_m: f32, wrist_span_m: f32) -> Proportions {
        let mut body = Proportions::default();
        let (scale, average_span_m) = (eye_height_m / body.eye_height_m(), body.wrist_span_m());
        let head_m = body.eye_height_m() - self.eyes_above_head_m;
        let (ankle_m, toes_m) = (self.ankle_m, body.rest_position_m(Bone::LeftToes).y);
        let [out_m, below_m, behind_m] = self.shoulder_m;
        let half_span_m = (0.5 * wrist_span_m / scale).clamp(0.3 * average_span_m, 0.75 * average_span_m);
        let out_m = out_m + self.span_in_shoulders * (half_span_m - 0.5 * average_span_m);

        body.eyes_from_head_m.y = self.eyes_above_head_m;
        body.offsets_m[Bone::Hips].y = self.hip_m[1] - body.offsets_m[Bone::LeftUpperLeg].y;
        let spine = [Bone::Spine, Bone::Chest, Bone::UpperChest, Bone::Neck, Bone::Head];
        let stretch =
            (head_m - body.offsets_m[Bone::Hips].y) / spine.iter().map(|&bone| body.offsets_m[bone].y).sum::<f32>();
        spine.iter().for_each(|&bone| body.offsets_m[bone].y *= stretch);
        let chest_m = body.rest_position_m(Bone::UpperChest).y;
        for side in Side::BOTH {
            let (arm_m, leg_m) = (half_span_m - out_m, self.hip_m[1] - ankle_m);
            for (bone, [x, y, z]) in [
                (Bone::LeftShoulder, [0.03, head_m - below_m - chest_m, behind_m]),
                (Bone::LeftUpperArm, [out_m - 0.03, 0.0, 0.0]),
                (Bone::LeftLowerArm, [arm_m * self.upper_arm_share, 0.0, 0.0]),
                (Bone::LeftHand, [arm_m * (1.0 - self.upper_arm_share), 0.0, 0.0]),
                (Bone::LeftUpperLeg, [self.hip_m[0], body.offsets_m[Bone::LeftUpperLeg].y, 0.0]),
                (Bone::LeftLowerLeg, [0.0, -leg_m * self.thigh_share, 0.0]),
                (Bone::LeftFoot, [0.0, -leg_m * (1.0 - self.thigh_share), 0.0]),
                (Bone::LeftToes, [0.0, toes_m - ankle_m, body.offsets_m[Bone::LeftToes].z]),
            ] {
                body.offsets_m[bone.on(side)] = Vec3::new(x * side.sign(), y, z);
            }
        }
        body.scaled(scale)
    }
}
