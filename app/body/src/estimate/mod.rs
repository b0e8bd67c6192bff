//! Makes a whole body from whatever is tracked, using only the present and the past.
//!
//! The trunk hangs from the head, at angles that a small linear model predicts from the head and hands. The arms then
//! reach the wrists, and the feet step to stay beneath the body. A tracked joint replaces its estimate.

mod arms;
mod cues;
mod handover;
mod legs;
mod model;
mod trunk;

use bytemuck::{Pod, Zeroable};
use echoform_assets::{Bone, Proportions, Rigid, Side};
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use self::model::{FITTED, Model};
use crate::figure::{Figure, Limb};
use crate::math::{Glide, follow, heading};
use crate::{Body, Context, Phase, Stage, Tracking, hand_joint_from_wrist};

/// How long an arm takes to drop when its wrist is lost, and to come back when it is found.
const ARM_EASE_S: [f32; 2] = [0.7, 0.3];

/// Estimates every joint that is not tracked. A head is enough.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Estimate {
    /// Numbers from `examples/fit`, in place of the built-in ones.
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<Box<Model>>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Memory {
    cues: cues::Memory,
    trunk: trunk::Memory,
    arms: [arms::Memory; 2],
    legs: legs::Memory,
    handover: handover::Memory,
    hand_glides: [Glide; 2],
    hands_given: [u64; 2],
}

/// What every part of one step's solution starts from.
struct Frame<'a> {
    tracking: &'a Tracking,
    proportions: &'a Proportions,
    /// The head joint.
    head: Rigid,
    dt_s: f32,
    is_first: bool,
    /// The performer's height as a multiple of the average.
    size: f32,
    standing_head_m: f32,
    standing_hip_m: f32,
}

impl Frame<'_> {
    /// How far a filter moves toward its input in this step: all the way in the first.
    fn follow(&self, lag_s: f32) -> f32 {
        if self.is_first { 1.0 } else { follow(self.dt_s, lag_s) }
    }
}

impl Estimate {
    /// The likeliest body with this standing eye height and this distance between its wrists in a T-pose.
    pub fn proportions(&self, eye_height_m: f32, wrist_span_m: f32) -> Proportions {
        self.model().build.proportions(eye_height_m, wrist_span_m)
    }

    fn model(&self) -> &Model {
        self.model.as_deref().unwrap_or(&FITTED)
    }
}

impl Stage for Estimate {
    const NAME: &'static str = "estimate";
    const PHASE: Phase = Phase::Estimation;
    type Memory = Memory;

    fn run(&self, memory: &mut Memory, body: &mut Body<'_>, context: &Context<'_>) {
        let (model, proportions) = (self.model(), &body.proportions);
        let previous = body.previous.map(|previous| &previous.pose);
        let last_figure = || previous.map(|pose| Figure::new(pose, proportions));
        let standing_head_m = proportions.rest_position_m(Bone::Head).y.max(0.01);
        let eye_height_m = standing_head_m + proportions.eyes_from_head_m.y;
        let eyes = (body.tracking.head.or_else(|| Some(last_figure()?.eyes(proportions))))
            .unwrap_or(Rigid::new(Vec3::Y * eye_height_m, Quat::IDENTITY));
        let frame = Frame {
            tracking: &body.tracking,
            proportions,
            head: Rigid::new(eyes.transform_point(-proportions.eyes_from_head_m), eyes.rotation.normalize()),
            dt_s: context.dt_s,
            is_first: previous.is_none(),
            size: eye_height_m / 1.65,
            standing_head_m,
            standing_hip_m: proportions.rest_position_m(Bone::LeftUpperLeg).y,
        };

        let given = Side::BOTH.map(|side| Some(hand_joint_from_wrist(frame.tracking.wrists[side as usize]?, side)));
        let facing = if frame.is_first { heading(eyes.rotation) } else { memory.cues.facing };
        // A hand that comes or goes eases across, so that neither the arm nor the trunk that it steers jumps.
        let hands = Side::BOTH.map(|side| {
            let (index, is_given) = (side as usize, given[side as usize].is_some());
            let hand = given[index].unwrap_or_else(|| arms::hanging(facing, side, &frame));
            let changed = std::mem::replace(&mut memory.hands_given[index], is_given.into()) != u64::from(is_given);
            if let Some(last) = changed.then(last_figure).flatten() {
                memory.hand_glides[index] = Glide::new(last[Limb::arm(side).end], hand);
            }
            memory.hand_glides[index].apply(hand, frame.dt_s, ARM_EASE_S[usize::from(is_given)])
        });
        if frame.is_first {
            (memory.cues, memory.trunk) = (cues::Memory::new(frame.head, hands), trunk::Memory::UPRIGHT);
        }

        let cues = memory.cues.update(&model.facing, &frame, hands, given != [None; 2]);
        let mut figure = memory.trunk.solve(&model.trunk, &frame, &cues, hands);
        for side in Side::BOTH {
            memory.arms[side as usize].solve(&model.elbow, &frame, &mut figure, side, hands[side as usize]);
        }
        memory.legs.solve(&model.gait, &frame, &cues, &mut figure);
        memory.handover.ease(&mut figure, previous, &frame);

        figure.store(&mut body.solved.pose);
        memory.handover.fingers(body, context.dt_s);
        body.solved.estimated = !body.tracking.tracked();
    }

    fn recentre(&self, memory: &mut Memory, new_from_old: Rigid) {
        memory.cues.recentre(new_from_old);
        memory.legs.recentre(new_from_old);
        memory.handover.recentre(new_from_old);
        memory.hand_glides.iter_mut().for_each(|glide| glide.recentre(new_from_old));
    }
}
