//! The One Euro filter: a low-pass whose cut-off rises with speed.

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use echoform_assets::{Bone, Rigid};
use serde::{Deserialize, Serialize};

use crate::math::{Timed, smoothstep};
use crate::stage::within;
use crate::tracking::BODY_BONES;
use crate::{Body, Context, Phase, Stage};

/// Turning at one radian a second counts as moving this fast: about a hand's length.
const LEVER_M: f32 = 0.15;
/// The cut-off of the filter's own estimate of speed.
const SPEED_CUTOFF_HZ: f32 = 2.0;

/// Takes the tremble out of slow joints. The head is never filtered, and nor is a joint that moves fast.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Smooth {
    /// The cut-off at rest. Lower is steadier and lags more.
    pub min_cutoff_hz: f32,
    /// How much the cut-off rises for each metre a second.
    pub beta_hz_per_mps: f32,
    /// From this speed up a joint passes unchanged.
    pub bypass_speed_mps: f32,
}

impl Default for Smooth {
    fn default() -> Smooth {
        Smooth { min_cutoff_hz: 2.0, beta_hz_per_mps: 25.0, bypass_speed_mps: 1.0 }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Memory {
    /// Each point's last output, with its speed in place of the time.
    points: [Timed; BODY_BONES],
    generation: [u32; 4],
}

impl Stage for Smooth {
    const NAME: &'static str = "smooth";
    const PHASE: Phase = Phase::Tracking;
    type Memory = Memory;

    fn run(&self, memory: &mut Memory, body: &mut Body<'_>, context: &Context<'_>) {
        let dt_s = context.dt_s.max(1e-3);
        let gain = |cutoff_hz: f32| 1.0 / (1.0 + 1.0 / (TAU * cutoff_hz * dt_s));
        let generation = u32::from(body.tracking.generation);
        let continues = std::mem::replace(&mut memory.generation[0], generation) == generation;
        for (&bone, last) in Bone::ALL.iter().zip(&mut memory.points).filter(|(bone, _)| **bone != Bone::Head) {
            let Some(point) = body.tracking.point(bone) else {
                *last = Timed::zeroed();
                continue;
            };
            let Some(before) = last.pose().filter(|_| continues) else {
                *last = Timed::new(point, 0.0);
                continue;
            };
            let turn_rad = 2.0 * (before.rotation.conjugate() * point.rotation).xyz().length();
            let now_mps = (point.position.distance(before.position) + LEVER_M * turn_rad) / dt_s;
            let speed_mps = last.time_s + (now_mps - last.time_s) * gain(SPEED_CUTOFF_HZ);
            let bypass = smoothstep(0.6 * self.bypass_speed_mps, self.bypass_speed_mps, now_mps);
            let share = gain(self.min_cutoff_hz + self.beta_hz_per_mps * speed_mps);
            let smoothed = if bypass < 1.0 { before.lerp(point, share + (1.0 - share) * bypass) } else { point };
            *last = Timed::new(smoothed, speed_mps);
            body.tracking.set_point(bone, Some(smoothed));
        }
    }

    fn recentre(&self, memory: &mut Memory, new_from_old: Rigid) {
        memory.points.iter_mut().for_each(|last| last.recentre(new_from_old));
    }

    fn check(&self) -> Result<(), String> {
        within("min_cutoff_hz", self.min_cutoff_hz, 0.01..=1000.0)?;
        within("beta_hz_per_mps", self.beta_hz_per_mps, 0.0..=10_000.0)?;
        within("bypass_speed_mps", self.bypass_speed_mps, 0.01..=1000.0)
    }
}
