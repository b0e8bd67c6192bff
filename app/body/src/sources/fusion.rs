//! Picks the best source for each part of the body, and hides the changes from one to another.

use echoform_assets::Side;

use super::handover::Hand;
use super::meta::{FULL_BODY_JOINTS, Skeleton};
use super::raw::{RawBody, RawTracking, Unavailable, checked};
use super::remote::Remote;
use super::status::{HandSource, Source, Status};
use super::trackers::Mounts;
use super::{controllers, face, hands};
use crate::math::{LONGEST_STEP_S, follow, up_to};
use crate::tracking::t_pose_span_m;
use crate::{Fingers, Tracking};

/// Touch sensors are on or off, and fingers take about this long to follow.
const CURL_LAG_S: f32 = 0.04;
/// A T-pose held this long calibrates trackers that await it.
const T_POSE_S: f32 = 1.0;

/// Turns [`RawTracking`] into [`Tracking`], live and in a replay alike. It does not allocate.
#[derive(Clone, Debug, Default)]
pub struct Fusion {
    status: Status,
    time_s: Option<f64>,
    reported: RawBody,
    skeleton: Option<Skeleton>,
    mounts: Mounts,
    t_pose_s: f32,
    eye_height_m: Option<f32>,
    wrist_span_m: Option<f32>,
    generation: u8,
    hands: [Hand; 2],
    curls: [Option<[f32; 5]>; 2],
    remote: Remote,
    /// Whether a head or a body has ever been given, so that another program only fills in.
    has_headset: bool,
}

impl Fusion {
    /// What the last sample was made from.
    pub fn status(&self) -> Status {
        self.status
    }

    /// Converts the next sample.
    pub fn convert(&mut self, raw: &RawTracking) -> Tracking {
        let elapsed_s = self.time_s.replace(raw.time_s).map_or(0.0, |last_s| (raw.time_s - last_s) as f32);
        let dt_s = up_to(elapsed_s, LONGEST_STEP_S);
        let mut tracking = Tracking::default();
        (tracking.time_s, tracking.head) = (raw.time_s, raw.head.and_then(checked));

        let new_skeleton = self.update_skeleton(raw);
        let skeleton = self.skeleton.as_mut().filter(|_| !raw.fb_body.is_empty());
        let joints = skeleton.and_then(|skeleton| {
            skeleton.convert(&raw.fb_body, &mut tracking).then(|| skeleton.joint_count.min(raw.fb_body.len()))
        });
        let hands = Side::BOTH.map(|side| {
            let source = choose_hand(raw, side, &mut self.curls[side as usize], &mut tracking, dt_s);
            let switched = source != self.status.hands[side as usize] || (new_skeleton && source == HandSource::Body);
            self.hands[side as usize].ease(switched, side, &mut tracking, dt_s);
            source
        });

        (tracking.face, tracking.expression) = (face::convert(raw, tracking.head), raw.expression);

        self.eye_height_m = raw.eye_height_m.or(self.eye_height_m);
        self.wrist_span_m = raw.wrist_span_m.or(self.wrist_span_m);
        let calibrated = self.calibrate_if_asked(raw, &tracking, dt_s);
        (tracking.eye_height_m, tracking.wrist_span_m) = (self.eye_height_m, self.wrist_span_m);
        let (trackers, uncalibrated_trackers) = self.mounts.convert(raw, &mut tracking);

        self.has_headset |= tracking.head.is_some();
        let uses_remote = if self.has_headset {
            self.remote.fill(&mut tracking, raw.vmc.as_ref())
        } else {
            self.remote.replace(&mut tracking, raw.vmc.as_ref());
            tracking.head.is_some()
        };

        let source = match joints {
            Some(FULL_BODY_JOINTS) => Source::FullBody,
            Some(_) => Source::UpperBody,
            None if uses_remote && !self.has_headset => Source::Remote,
            None if trackers > 0 => Source::Trackers,
            None if tracking.head.is_some() => Source::HeadAndHands,
            None => Source::None,
        };
        let no_body = match joints {
            Some(_) => None,
            None if raw.fb_body.is_empty() => raw.no_body,
            None => Some(Unavailable::Unusable),
        };
        self.generation = self.generation.wrapping_add(u8::from(new_skeleton || calibrated));
        tracking.generation = self.generation;
        self.status = Status { source, hands, no_body, trackers, uncalibrated_trackers, uses_remote };
        tracking
    }

    /// Returns whether the skeleton changed.
    fn update_skeleton(&mut self, raw: &RawTracking) -> bool {
        let same = bytemuck::cast_slice::<_, u32>(&raw.fb_skeleton) == bytemuck::cast_slice::<_, u32>(&self.reported);
        let mut skeleton = None;
        if !raw.fb_skeleton.is_empty() && !same {
            self.reported.clone_from(&raw.fb_skeleton);
            skeleton = Skeleton::from_t_pose(&raw.fb_skeleton);
        }
        if skeleton.is_none() && self.skeleton.as_ref().is_none_or(|known| known.joint_count < raw.fb_body.len()) {
            skeleton = Skeleton::from_sample(&raw.fb_body);
        }
        skeleton.map(|skeleton| self.skeleton = Some(skeleton)).is_some()
    }

    /// Returns whether it did.
    fn calibrate_if_asked(&mut self, raw: &RawTracking, tracking: &Tracking, dt_s: f32) -> bool {
        let span_m = t_pose_span_m(tracking);
        let awaited = self.status.uncalibrated_trackers > 0 && span_m.is_some();
        self.t_pose_s = if awaited { self.t_pose_s + dt_s } else { 0.0 };
        let Some(eyes) = tracking.head.filter(|_| raw.calibrate || self.t_pose_s >= T_POSE_S) else { return false };
        // Without a T-pose the player may be seated, which only the stages know.
        (self.eye_height_m, self.wrist_span_m, self.t_pose_s) = (span_m.and(Some(eyes.position.y)), span_m, 0.0);
        self.mounts.calibrate(raw, tracking);
        true
    }
}

/// Fills in the wrist and fingers, unless the body has. `eased_curls` follow a controller's inputs.
fn choose_hand(
    raw: &RawTracking,
    side: Side,
    eased_curls: &mut Option<[f32; 5]>,
    tracking: &mut Tracking,
    dt_s: f32,
) -> HandSource {
    let index = side as usize;
    let seen = raw.hands[index].as_ref().and_then(|hand| hands::convert(hand, side));
    let held = raw.controllers[index].as_ref().and_then(|held| Some((checked(held.grip)?, controllers::curls(held))));
    let share = follow(dt_s, CURL_LAG_S);
    *eased_curls = held.map(|(_, curls)| {
        let before = eased_curls.unwrap_or(curls);
        std::array::from_fn(|finger| before[finger] + (curls[finger] - before[finger]) * share)
    });
    let best = [
        (HandSource::Body, tracking.wrists[index]),
        (HandSource::Wrist, raw.wrists[index].and_then(checked)),
        (HandSource::Hand, seen.map(|(wrist, _)| wrist)),
        (HandSource::Controller, held.map(|(grip, _)| controllers::wrist(grip, side))),
    ];
    let (source, wrist) = best.into_iter().find(|(_, wrist)| wrist.is_some()).unwrap_or_default();
    tracking.wrists[index] = wrist;
    tracking.fingers[index] =
        (tracking.fingers[index].or_else(|| seen?.1)).or_else(|| eased_curls.map(|curls| Fingers::curled(side, curls)));
    source
}
