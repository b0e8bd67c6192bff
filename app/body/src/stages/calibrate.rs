//! Finds the performer's height and arm length.

use std::ops::RangeInclusive;

use bytemuck::{Pod, Zeroable};
use echoform_assets::{PerBone, Proportions};
use serde::{Deserialize, Serialize};

use crate::estimate::Estimate;
use crate::math::follow;
use crate::stage::within;
use crate::{Body, Context, Phase, Stage, Tracking};

const EYE_HEIGHTS_M: RangeInclusive<f32> = 0.4..=3.0;
const WRIST_SPANS_M: RangeInclusive<f32> = 0.25..=3.0;
/// A head outside this is more likely a seated player's, or a headset on a desk, than a standing player's.
const LIKELY_EYE_HEIGHTS_M: RangeInclusive<f32> = 1.3..=2.1;
const AVERAGE_EYE_HEIGHT_M: f32 = 1.65;
const AVERAGE_SPAN_PER_HEIGHT: f32 = 1.42 / 1.65;
/// Eyes this long above the guessed height are not a jump.
const TALLER_FOR_S: f32 = 1.5;
const RESIZE_LAG_S: f32 = 0.12;

/// Sets the performer's proportions. In order of trust: the source's skeleton, the source's measurements, those taken
/// at [`crate::PipelineState::calibrate`], these settings, and a guess that grows as the player stands or reaches out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Calibrate {
    /// The standing eye height, if known.
    pub eye_height_m: Option<f32>,
    /// The distance between the wrists in a T-pose, if known.
    pub wrist_span_m: Option<f32>,
}

/// Pairs are the eye height and the wrist span. Zero stands for not known.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Memory {
    measured_m: [f32; 2],
    guessed_m: [f32; 2],
    /// The measurements that the proportions have reached.
    applied_m: [f32; 2],
    taller_s: f32,
    /// Whether a skeleton has been seen. It stays the best knowledge when its source drops out.
    has_skeleton: u32,
}

/// The distance between the wrists, if they are held out to the sides at about shoulder height.
pub(crate) fn t_pose_span_m(tracking: &Tracking) -> Option<f32> {
    let (head, [left, right]) = (tracking.head?.position, tracking.wrists);
    let (left, right) = (left?.position, right?.position);
    let raised = [left, right].iter().all(|wrist| (0.72..1.0).contains(&(wrist.y / head.y)));
    let centred = left.midpoint(right).distance(head) < 0.25 * head.y;
    Some(left.distance(right)).filter(|span_m| raised && centred && (0.68..1.05).contains(&(span_m / head.y)))
}

impl Memory {
    fn guess(&mut self, tracking: &Tracking, dt_s: f32) {
        let Some(head) = tracking.head else { return };
        let (eyes_m, is_level) = (head.position.y, head.forward().y.abs() < 0.5);
        let [height_m, span_m] = &mut self.guessed_m;
        let taller = is_level && LIKELY_EYE_HEIGHTS_M.contains(&eyes_m) && eyes_m > *height_m + 0.03;
        self.taller_s = if taller { self.taller_s + dt_s } else { 0.0 };
        let is_first = self.applied_m[0] == 0.0;
        if taller && (is_first || self.taller_s > TALLER_FOR_S) {
            *height_m = eyes_m;
        }
        *span_m = span_m.max(t_pose_span_m(tracking).unwrap_or_default());
    }
}

impl Stage for Calibrate {
    const NAME: &'static str = "calibrate";
    const PHASE: Phase = Phase::Tracking;
    type Memory = Memory;
    const MEASURES_PLAYER: bool = true;

    fn run(&self, memory: &mut Memory, body: &mut Body<'_>, context: &Context<'_>) {
        let tracking = &body.tracking;
        let share = if body.previous.is_some() { follow(context.dt_s, RESIZE_LAG_S) } else { 1.0 };
        if let Some(skeleton) = &tracking.proportions {
            memory.has_skeleton = 1;
            resize(&mut body.proportions, skeleton, share);
            return;
        }
        // A seated player's head says nothing of their height. Seated mode measures it again instead.
        if let Some(head) = tracking.head.filter(|_| body.calibrating && body.last_lift_m == 0.0) {
            memory.measured_m = [head.position.y, t_pose_span_m(tracking).unwrap_or_default()];
            (memory.has_skeleton, memory.applied_m[1], memory.guessed_m[1]) = (0, 0.0, 0.0);
        }
        if memory.has_skeleton != 0 {
            return;
        }
        memory.guess(tracking, context.dt_s);
        let first = |options: &[Option<f32>], range: RangeInclusive<f32>| {
            options.iter().flatten().copied().find(|value| range.contains(value))
        };
        let heights_m =
            [tracking.eye_height_m, Some(memory.measured_m[0]), self.eye_height_m, Some(memory.guessed_m[0])];
        let height_m = first(&heights_m, EYE_HEIGHTS_M).unwrap_or(AVERAGE_EYE_HEIGHT_M);
        let span_m = first(&[tracking.wrist_span_m, Some(memory.measured_m[1]), self.wrist_span_m], WRIST_SPANS_M)
            .unwrap_or(memory.guessed_m[1].max(AVERAGE_SPAN_PER_HEIGHT * height_m));
        if memory.applied_m != [height_m, span_m] {
            let arrived = resize(&mut body.proportions, &Estimate::default().proportions(height_m, span_m), share);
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
