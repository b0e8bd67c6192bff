//! Hides the step in the pose when joints start or stop being tracked.

use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};
use echoform_assets::{BodyPose, Bone, Rigid, Side};
use glam::Quat;

use super::sample::Sample;
use crate::figure::{Figure, Limb};
use crate::math::{Glide, smoothstep};
use crate::tracking::BODY_BONES;
use crate::{Body, Fingers};

const HANDOVER_S: f32 = 0.4;
/// Makes any set of joints differ from fresh memory's, so that the pose of an older save is eased from too.
const HAS_RUN: u64 = 1 << 63;

static RELAXED: LazyLock<[Fingers; 2]> = LazyLock::new(|| Side::BOTH.map(Fingers::relaxed));

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Handover {
    /// What turned each bone from the new solution to the old one, in the bone's own space.
    offsets: [Quat; BODY_BONES],
    ankles: [Glide; 2],
    /// Which joints were given and by whom, and which of them were seen.
    given: [u64; 2],
    left_s: f32,
    fingers_given: [u16; 2],
    fingers_left_s: [f32; 2],
}

impl Handover {
    pub(super) fn recentre(&mut self, new_from_old: Rigid) {
        self.ankles.iter_mut().for_each(|glide| glide.recentre(new_from_old));
    }

    /// Eases `figure` from the last pose if its sources have changed. The head and the wrists stay where they are.
    pub(super) fn ease(&mut self, figure: &mut Figure, previous: Option<&BodyPose>, sample: &Sample<'_>) {
        let (tracking, proportions) = (sample.tracking, sample.proportions);
        let seen = tracking.known_joints() & !tracking.guessed;
        let given = [tracking.known_joints().0 | u64::from(tracking.generation) << 56, seen.0 | HAS_RUN];
        if let Some(previous) = previous.filter(|_| given != self.given) {
            let old = Figure::new(previous, proportions);
            for (bone, offset) in Bone::ALL.into_iter().zip(&mut self.offsets) {
                *offset = figure[bone].rotation.conjugate() * old[bone].rotation;
            }
            self.ankles = [Bone::LeftFoot, Bone::RightFoot].map(|foot| Glide::new(old[foot], figure[foot]));
            self.left_s = HANDOVER_S;
        }
        (self.given, self.left_s) = (given, (self.left_s - sample.dt_s).max(0.0));
        if self.left_s == 0.0 {
            return;
        }
        let (wanted, share) = (*figure, smoothstep(0.0, HANDOVER_S, self.left_s));
        for (bone, offset) in Bone::ALL.into_iter().zip(self.offsets) {
            if !matches!(bone, Bone::Head | Bone::LeftHand | Bone::RightHand) {
                figure[bone].rotation *= Quat::IDENTITY.lerp(offset, share);
            }
        }
        figure.hang_trunk(proportions);
        for side in Side::BOTH {
            let (arm, leg) = (Limb::arm(side), Limb::leg(side));
            figure.reach(arm, wanted[arm.end].position, proportions);
            let ankle = self.ankles[side as usize].apply(wanted[leg.end], sample.dt_s, HANDOVER_S);
            figure.reach(leg, ankle.position, proportions);
        }
    }

    /// Poses the fingers, which relax when nothing tracks them.
    pub(super) fn fingers(&mut self, body: &mut Body<'_>, dt_s: f32) {
        for side in Side::BOTH {
            let given = body.tracking.fingers[side as usize];
            let held = body.tracking.guessed.contains(Bone::LeftThumbDistal.on(side));
            let source = u16::from(given.is_some()) + u16::from(held);
            let left_s = &mut self.fingers_left_s[side as usize];
            if std::mem::replace(&mut self.fingers_given[side as usize], source) != source && body.previous.is_some() {
                *left_s = HANDOVER_S;
            }
            let mut fingers = given.unwrap_or_else(|| RELAXED[side as usize]);
            if let Some(previous) = body.previous.filter(|_| *left_s > dt_s) {
                // Each step closes the share of the gap that an ease from the start would have.
                let kept = smoothstep(0.0, HANDOVER_S, *left_s - dt_s) / smoothstep(0.0, HANDOVER_S, *left_s);
                fingers = fingers.lerp(&Fingers::of(&previous.pose, side), kept);
            }
            *left_s = (*left_s - dt_s).max(0.0);
            fingers.apply(&mut body.solved.pose, side);
        }
    }
}
