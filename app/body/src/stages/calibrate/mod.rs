//! Finds the performer's height and arm length.

mod guess;

use std::ops::RangeInclusive;

use bytemuck::{Pod, Zeroable};
use echoform_assets::{Bone, PerBone, Proportions};
use serde::{Deserialize, Serialize};

use self::guess::Evidence;
use crate::calibration::{AVERAGE_EYE_HEIGHT_M, likeliest_body};
use crate::math::follow;
use crate::stage::within;
use crate::tracking::{LEGS, t_pose_span_m};
use crate::{Body, Calibration, Context, Phase, Stage};

const EYE_HEIGHTS_M: RangeInclusive<f32> = 0.4..=3.0;
const WRIST_SPANS_M: RangeInclusive<f32> = 0.25..=3.0;
/// A skeleton whose height is out by more than this share is not this player's.
const SAME_SIZE: f32 = 0.06;
const RESIZE_LAG_S: f32 = 0.12;

/// Sets the performer's proportions. In order of trust: the source's skeleton, the source's measurements, those taken
/// at [`crate::PipelineState::calibrate`], these settings, and a guess from how the player stands and reaches. A
/// runtime only guesses its skeleton, so one that belies a measurement is scaled to it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Calibrate {
    /// The standing eye height, if known.
    pub eye_height_m: Option<f32>,
    /// The distance between the wrists in a T-pose, if known.
    pub wrist_span_m: Option<f32>,
}

/// Pairs are the eye height and the wrist span. Zero stands for not known. Version 1 saves hold all but `evidence`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Memory {
    measured_m: [f32; 2],
    guessed_m: [f32; 2],
    /// The measurements that the proportions have reached.
    applied_m: [f32; 2],
    _unused: f32,
    /// Whether a skeleton has been seen. It stays the best knowledge when its source drops out.
    has_skeleton: u32,
    evidence: Evidence,
}

/// The first of `options` that is known.
fn first(options: &[Option<f32>], range: RangeInclusive<f32>) -> Option<f32> {
    options.iter().flatten().copied().find(|value| range.contains(value))
}

fn differ(height_m: f32, known_m: f32) -> bool {
    (height_m / known_m - 1.0).abs() > SAME_SIZE
}

impl Memory {
    fn measure(&mut self, body: &Body<'_>, dt_s: f32) {
        let tracking = &body.tracking;
        let Some(head) = tracking.head else { return };
        self.evidence.sit(head, body.is_seated, body.calibrating, dt_s);
        if !body.calibrating || (tracking.proportions.is_some() && !tracking.size_is_guessed) {
            return;
        }
        if !body.is_seated && body.last_lift_m == 0.0 {
            self.measured_m = [head.position.y, t_pose_span_m(tracking).unwrap_or_default()];
            (self.has_skeleton, self.applied_m[1], self.guessed_m[1]) = (0, 0.0, 0.0);
        } else if !body.sizing.is_guessed {
            // A seated player's head says nothing of their height, so what was known of it holds.
            self.measured_m = [body.proportions.eye_height_m(), body.proportions.wrist_span_m()];
        }
    }

    fn wear(&mut self, mut skeleton: Proportions, body: &mut Body<'_>, share: f32) {
        let own_m = skeleton.eye_height_m();
        let known_m = first(&[body.tracking.eye_height_m, Some(self.measured_m[0])], EYE_HEIGHTS_M);
        let height_m = known_m.unwrap_or_else(|| self.evidence.standing_m(own_m));
        let is_wrong = body.tracking.size_is_guessed && differ(own_m, height_m);
        if is_wrong {
            skeleton = skeleton.scaled(height_m / own_m);
            // They are where a body of the wrong size would have them.
            let misplaced = (body.tracking.guessed & LEGS).with(Bone::Hips);
            misplaced.iter().for_each(|bone| body.tracking.set_joint(bone, None));
        }
        (self.has_skeleton, self.applied_m[1], body.sizing.is_guessed) = (1, 0.0, is_wrong && known_m.is_none());
        resize(&mut body.proportions, &skeleton, share);
    }
}

impl Stage for Calibrate {
    const NAME: &'static str = "calibrate";
    const PHASE: Phase = Phase::Tracking;
    type Memory = Memory;
    const MEASURES_PLAYER: bool = true;

    fn run(&self, memory: &mut Memory, body: &mut Body<'_>, context: &Context<'_>) {
        let share = if body.previous.is_some() { follow(context.dt_s, RESIZE_LAG_S) } else { 1.0 };
        memory.measure(body, context.dt_s);
        let [measured_m, measured_span_m] = memory.measured_m.map(Some);
        body.sizing.measured = first(&[measured_m], EYE_HEIGHTS_M)
            .map(|eye_height_m| Calibration { eye_height_m, wrist_span_m: first(&[measured_span_m], WRIST_SPANS_M) });
        if let Some(skeleton) = body.tracking.proportions {
            return memory.wear(skeleton, body, share);
        }
        let tracking = &body.tracking;
        let is_another_body = |height_m: f32| differ(body.proportions.eye_height_m(), height_m);
        if memory.has_skeleton != 0 && !tracking.eye_height_m.is_some_and(is_another_body) {
            return;
        }
        memory.has_skeleton = 0;

        let known_m = first(&[tracking.eye_height_m, measured_m, self.eye_height_m], EYE_HEIGHTS_M);
        body.sizing.is_guessed = known_m.is_none();
        let [guessed_m, guessed_span_m] = &mut memory.guessed_m;
        if let Some(head) = tracking.head.filter(|_| !tracking.guessed.contains(Bone::Head)) {
            memory.evidence.weigh(guessed_m, head, memory.applied_m[0] == 0.0, context.dt_s);
        }
        let height_m = known_m.unwrap_or_else(|| {
            first(&[Some(memory.evidence.standing_m(*guessed_m))], EYE_HEIGHTS_M).unwrap_or(AVERAGE_EYE_HEIGHT_M)
        });
        *guessed_span_m = guessed_span_m.max(t_pose_span_m(tracking).unwrap_or_default());
        let span_m = first(&[tracking.wrist_span_m, measured_span_m, self.wrist_span_m], WRIST_SPANS_M)
            .unwrap_or_else(|| guessed_span_m.max(memory.evidence.span_m(tracking, height_m, known_m.is_some())));
        if memory.applied_m != [height_m, span_m] {
            let arrived = resize(&mut body.proportions, &likeliest_body(height_m, span_m), share);
            memory.applied_m = [height_m, if arrived { span_m } else { 0.0 }];
        }
    }

    fn check(&self) -> Result<(), String> {
        self.eye_height_m.map_or(Ok(()), |height_m| within("eye_height_m", height_m, EYE_HEIGHTS_M))?;
        self.wrist_span_m.map_or(Ok(()), |span_m| within("wrist_span_m", span_m, WRIST_SPANS_M))
    }
}

/// Moves part of the way to `target`, and says whether it has arrived.
fn resize(proportions: &mut Proportions, target: &Proportions, share: f32) -> bool {
    let pairs = proportions.offsets_m.0.iter().zip(&target.offsets_m.0);
    let gap_m2 = pairs.map(|(now, wanted)| now.distance_squared(*wanted)).sum::<f32>()
        + proportions.eyes_from_head_m.distance_squared(target.eyes_from_head_m);
    let arrived = share >= 1.0 || gap_m2 < 1e-8;
    *proportions = match arrived {
        true => *target,
        false => Proportions {
            offsets_m: PerBone::from_fn(|bone| proportions.offsets_m[bone].lerp(target.offsets_m[bone], share)),
            eyes_from_head_m: proportions.eyes_from_head_m.lerp(target.eyes_from_head_m, share),
        },
    };
    arrived
}
