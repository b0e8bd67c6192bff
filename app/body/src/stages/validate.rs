//! Drops what cannot be true.

use echoform_assets::{Bone, Rigid};
use glam::Vec4;
use serde::{Deserialize, Serialize};

use crate::sources::raw::sound;
use crate::stage::within;
use crate::tracking::{BODY_BONES, is_plausible};
use crate::{Body, Context, Phase, Stage};

/// A sample may be this much newer than the step says, as when a frame re-runs the last step.
const SHORTEST_STEP_S: f32 = 1.0 / 120.0;

/// Withdraws points that are not numbers or that move faster than a body can. [`super::Bridge`] covers for them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Validate {
    /// The fastest that a head moves.
    pub head_speed_mps: f32,
    /// The fastest that any other joint moves. A hard throw reaches about 20.
    pub limb_speed_mps: f32,
    /// A point that stays where it jumped to is believed after this long.
    pub patience_s: f32,
}

impl Default for Validate {
    fn default() -> Validate {
        Validate { head_speed_mps: 12.0, limb_speed_mps: 30.0, patience_s: 0.1 }
    }
}

impl Stage for Validate {
    const NAME: &'static str = "validate";
    const PHASE: Phase = Phase::Tracking;
    /// Each point's last good position, and in `w` how much longer that counts.
    type Memory = [Vec4; BODY_BONES];

    fn run(&self, memory: &mut Self::Memory, body: &mut Body<'_>, context: &Context<'_>) {
        let tracking = &mut body.tracking;
        let step_s = context.dt_s.max(SHORTEST_STEP_S);
        for (&bone, last) in Bone::ALL.iter().zip(memory) {
            last.w = (last.w - context.dt_s).max(0.0);
            let Some(point) = tracking.point(bone) else { continue };
            let limit_m = step_s * if bone == Bone::Head { self.head_speed_mps } else { self.limb_speed_mps };
            let point = sound(point)
                .filter(|point| last.w == 0.0 || point.position.distance_squared(last.truncate()) <= limit_m * limit_m);
            if let Some(point) = point {
                *last = point.position.extend(self.patience_s);
            }
            tracking.set_point(bone, point);
        }
        for fingers in &mut tracking.fingers {
            fingers.take_if(|fingers| !fingers.0.iter().all(|joint| (joint.length_squared() - 1.0).abs() < 0.05));
        }
        tracking.proportions.take_if(|proportions| !is_plausible(proportions));
    }

    fn recentre(&self, memory: &mut Self::Memory, new_from_old: Rigid) {
        for last in memory {
            *last = new_from_old.transform_point(last.truncate()).extend(last.w);
        }
    }

    fn check(&self) -> Result<(), String> {
        within("head_speed_mps", self.head_speed_mps, 1.0..=1000.0)?;
        within("limb_speed_mps", self.limb_speed_mps, 1.0..=1000.0)?;
        within("patience_s", self.patience_s, 0.0..=5.0)
    }
}
