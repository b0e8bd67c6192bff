//! Covers for tracking that drops out.

use bytemuck::{Pod, Zeroable};
use echoform_assets::{Bone, BoneMask, Rigid, Side};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::figure::Figure;
use crate::math::{Glide, Timed};
use crate::stage::within;
use crate::tracking::INNER_BONES;
use crate::{Body, Context, Fingers, Phase, Stage};

const POINTS: [Bone; 3] = [Bone::Head, Bone::LeftHand, Bone::RightHand];

/// Holds a lost head or wrist where it was, and eases it back when it is found. A held wrist travels with the head;
/// when its time is up the estimator lowers the arm.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Bridge {
    /// How long a wrist is held. A head is held until it returns.
    pub hold_s: f32,
    /// How long the way back takes.
    pub ease_s: f32,
}

impl Default for Bridge {
    fn default() -> Bridge {
        Bridge { hold_s: 1.0, ease_s: 0.3 }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Memory {
    /// The last output, and for how long it has been held.
    last: [Timed; 3],
    glides: [Glide; 3],
    known_joints: u64,
    had_fingers: [u32; 2],
}

impl Stage for Bridge {
    const NAME: &'static str = "bridge";
    const PHASE: Phase = Phase::Tracking;
    type Memory = Memory;

    fn run(&self, memory: &mut Memory, body: &mut Body<'_>, context: &Context<'_>) {
        let head_lost = body.tracking.head.is_none();
        let mut carried_m = Vec3::ZERO;
        for ((bone, last), glide) in POINTS.into_iter().zip(&mut memory.last).zip(&mut memory.glides) {
            let (before, held_s) = (last.pose(), last.time_s);
            let point = match (body.tracking.point(bone), before) {
                (Some(point), _) => {
                    if let Some(before) = before.filter(|_| held_s > 0.0) {
                        *glide = Glide::new(before, point);
                    }
                    Some((glide.apply(point, context.dt_s, self.ease_s), 0.0))
                }
                (None, Some(before)) if head_lost || held_s < self.hold_s => {
                    body.tracking.guessed.set(bone, true);
                    Some((Rigid::new(before.position + carried_m, before.rotation), held_s + context.dt_s.max(1e-6)))
                }
                (None, _) => None,
            };
            if let (Bone::Head, Some((now, _)), Some(before)) = (bone, point, before) {
                carried_m = now.position - before.position;
            }
            *last = point.map_or(Timed::zeroed(), |(point, held_s)| Timed::new(point, held_s));
            body.tracking.set_point(bone, point.map(|(point, _)| point));
        }
        if let Some(previous) = body.previous {
            for side in Side::BOTH {
                let (hand, fingers) = (Bone::LeftHand.on(side), &mut body.tracking.fingers[side as usize]);
                let held = memory.last[1 + side as usize].time_s > 0.0;
                if held && fingers.is_none() && memory.had_fingers[side as usize] != 0 {
                    *fingers = Some(Fingers::of(&previous.pose, side));
                    body.tracking.guessed = body.tracking.guessed | BoneMask::subtree(hand);
                }
            }
            // With the head gone too there is nothing to estimate from, so the whole body holds.
            let joints = BoneMask(memory.known_joints) & INNER_BONES;
            if head_lost && joints != BoneMask::NONE {
                let figure = Figure::new(&previous.pose, &body.proportions);
                joints.iter().for_each(|bone| body.tracking.set_joint(bone, Some(figure[bone])));
                body.tracking.guessed = body.tracking.guessed | joints;
            }
        }
        memory.known_joints = body.tracking.known_joints().0;
        memory.had_fingers = body.tracking.fingers.each_ref().map(|fingers| u32::from(fingers.is_some()));
    }

    fn recentre(&self, memory: &mut Memory, new_from_old: Rigid) {
        memory.last.iter_mut().for_each(|last| last.recentre(new_from_old));
        memory.glides.iter_mut().for_each(|glide| glide.recentre(new_from_old));
    }

    fn check(&self) -> Result<(), String> {
        within("hold_s", self.hold_s, 0.0..=60.0)?;
        within("ease_s", self.ease_s, 0.0..=10.0)
    }
}
