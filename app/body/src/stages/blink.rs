//! Keeps a face alive where nothing tracks it.

use bytemuck::{Pod, Zeroable};
use echoform_assets::Preset;
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::face::{idle_face, lids};
use crate::{Body, Context, Phase, Stage};

/// Lids that a source has moved are left to it for this long. Few people go longer without blinking.
const TRACKED_LIDS_S: f32 = 15.0;
const TRACKED_GAZE_S: f32 = 2.0;
/// The clock starts again after a whole number of the idle face's periods, long before it loses precision.
const LAP_S: f32 = 1400.0;

/// Adds natural blinks unless a source moves the lids, and small eye movements unless one moves the eyes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Blink {}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Memory {
    clock_s: f32,
    lids_tracked_s: f32,
    gaze_tracked_s: f32,
}

impl Stage for Blink {
    const NAME: &'static str = "blink";
    const PHASE: Phase = Phase::Pose;
    type Memory = Memory;

    fn run(&self, memory: &mut Memory, body: &mut Body<'_>, context: &Context<'_>) {
        let is_free = |tracked_s: &mut f32, moves: bool, for_s: f32| {
            *tracked_s = if moves { for_s } else { (tracked_s.min(for_s) - context.dt_s).max(0.0) };
            *tracked_s == 0.0
        };
        memory.clock_s = if (0.0..LAP_S).contains(&memory.clock_s) { memory.clock_s + context.dt_s } else { 0.0 };
        let (face, idle) = (&mut body.face, idle_face(0, memory.clock_s.into()));
        if is_free(&mut memory.lids_tracked_s, lids(face) > 0.2, TRACKED_LIDS_S) {
            face.set_preset(Preset::Blink, face.preset(Preset::Blink).max(idle.preset(Preset::Blink)));
        }
        if is_free(&mut memory.gaze_tracked_s, face.shapes_as_gaze().gaze_rad != Vec2::ZERO, TRACKED_GAZE_S) {
            face.gaze_rad = idle.gaze_rad;
        }
    }
}
