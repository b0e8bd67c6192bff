//! A body or a face that another program tracks.

mod figure;

use bytemuck::Zeroable;
use echoform_assets::{Bone, BoneMask, Face, Rigid, Side};
use glam::{Quat, Vec2};

use self::figure::Sent;
use super::handover::Hand;
use super::raw::RawRemote;
use crate::Tracking;
use crate::math::{Glide, LONGEST_STEP_S, follow, heading, level, smoothstep, up_to};
use crate::tracking::{INNER_BONES, LEGS};

/// How long the head takes to go between the sender's and the one that it stands in for.
const SWITCH_S: f32 = 0.5;
/// Poses that come further apart than the first start to be eased, and from the second wholly are.
const SLOW_SENDER_S: [f32; 2] = [1.0 / 55.0, 1.0 / 40.0];
/// A longer wait is a pose that was held, not a slow sender.
const HELD_S: f32 = 0.15;
/// The sender lags the headset, so the turn and the scale between them are averaged over this long.
const ALIGNMENT_LAG_S: f32 = 2.0;

/// Brings a [`RawRemote`] into tracking, and hides its coming and going. It does not allocate.
#[derive(Clone, Debug, Default)]
pub struct Remote {
    time_s: Option<f64>,
    /// The newest body, and that with the steps between a slow sender's poses eased.
    body: Option<(Sent, Sent)>,
    unchanged_s: f32,
    interval_s: f32,
    /// The turn and the scale from the sender's space to a headset's.
    alignment: Option<(Quat, f32)>,
    head: Option<(Rigid, Glide)>,
    hands: [Hand; 2],
    switching_s: f32,
}

impl Remote {
    /// Makes the sender's body the whole of `tracking` while there is one, as in place of a simulated player.
    pub fn replace(&mut self, tracking: &mut Tracking, remote: Option<&RawRemote>) {
        let had_body = self.body.is_some();
        let (body, dt_s) = self.advance(remote, tracking.time_s);
        if let Some(body) = body {
            let own = std::mem::replace(tracking, body);
            (tracking.face, tracking.expression, tracking.generation) = (own.face, own.expression, own.generation);
        }
        fill_face(&mut tracking.face, remote);
        let switched = had_body != body.is_some();
        self.switching_s = if switched && self.head.is_some() { SWITCH_S } else { (self.switching_s - dt_s).max(0.0) };
        if body.is_some() && self.switching_s > 0.0 {
            // They would not fit a head and hands that are still on their way.
            INNER_BONES.iter().for_each(|bone| tracking.set_joint(bone, None));
        }
        self.head = tracking.head.map(|head| {
            let (last, glide) = self.head.unwrap_or((head, Glide::zeroed()));
            let mut glide = if switched { Glide::new(last, head) } else { glide };
            (glide.apply(head, dt_s, SWITCH_S), glide)
        });
        tracking.head = self.head.map(|(head, _)| head);
        Side::BOTH.into_iter().for_each(|side| self.hands[side as usize].ease(switched, side, tracking, dt_s));
    }

    /// Adds what `tracking` lacks or only guesses, beneath its head. Returns whether any of the body was the sender's.
    pub(super) fn fill(&mut self, tracking: &mut Tracking, remote: Option<&RawRemote>) -> bool {
        let (body, dt_s) = self.advance(remote, tracking.time_s);
        fill_face(&mut tracking.face, remote);
        let (Some(eyes), Some(body)) = (tracking.head, body) else { return false };
        let Some(sent_eyes) = body.head else { return false };
        let turn = heading(eyes.rotation * sent_eyes.rotation.conjugate());
        let scale = (eyes.position.y / sent_eyes.position.y.max(0.1)).clamp(0.5, 2.0);
        let ((old_turn, old_scale), share) = (self.alignment.unwrap_or((turn, scale)), follow(dt_s, ALIGNMENT_LAG_S));
        let (turn, scale) =
            *self.alignment.insert((old_turn.lerp(turn, share), old_scale + (scale - old_scale) * share));
        let origin_m = level(eyes.position - turn * sent_eyes.position * scale);
        let placed = |joint: Rigid| Rigid::new(origin_m + turn * joint.position * scale, turn * joint.rotation);

        // A limb comes whole from one source, so that two never pull it apart.
        let (seen, mut wanted) = (tracking.tracked(), INNER_BONES & !LEGS);
        for side in Side::BOTH {
            let [arm, leg] = [Bone::LeftShoulder, Bone::LeftUpperLeg].map(|root| BoneMask::subtree(root.on(side)));
            let (hand, index) = (Bone::LeftHand.on(side), side as usize);
            wanted = if seen & leg == BoneMask::NONE { wanted | leg } else { wanted };
            wanted = if seen.contains(hand) { wanted & !arm } else { wanted.with(hand) };
            tracking.fingers[index] = tracking.fingers[index].or(body.fingers[index]);
        }
        let mut is_used = false;
        for (bone, joint) in (wanted & !seen).iter().filter_map(|bone| Some((bone, body.point(bone)?))) {
            tracking.set_point(bone, Some(placed(joint)));
            tracking.guessed.set(bone, false);
            is_used = true;
        }
        is_used
    }

    /// The sender's body in its own space, and the time since the last call.
    fn advance(&mut self, remote: Option<&RawRemote>, time_s: f64) -> (Option<Tracking>, f32) {
        let dt_s = self.time_s.replace(time_s).map_or(0.0, |last_s| (time_s - last_s) as f32);
        let dt_s = up_to(dt_s, LONGEST_STEP_S);
        self.unchanged_s += dt_s;
        self.body = remote.and_then(Sent::new).map(|new| {
            let (old, eased) = self.body.unwrap_or((new, new));
            if new.pose != old.pose {
                let waited_s = std::mem::take(&mut self.unchanged_s);
                self.interval_s += if waited_s < HELD_S { 0.2 * (waited_s - self.interval_s) } else { 0.0 };
            }
            let lag_s = self.interval_s * smoothstep(SLOW_SENDER_S[0], SLOW_SENDER_S[1], self.interval_s);
            let mut next = new;
            if lag_s > 0.0 {
                next.pose = eased.pose.lerp(&new.pose, follow(dt_s, lag_s));
            }
            (new, next)
        });
        self.alignment.take_if(|_| self.body.is_none());
        (self.body.map(|(_, eased)| eased.tracking(time_s)), dt_s)
    }
}

/// A headset may have the eyes and not the face, or the face and not the eyes.
fn fill_face(face: &mut Option<Face>, remote: Option<&RawRemote>) {
    if let Some(sent) = remote.and_then(|remote| remote.face) {
        let own = face.get_or_insert_default();
        own.weights = if own.weights == Face::REST.weights { sent.weights } else { own.weights };
        own.gaze_rad = if own.gaze_rad == Vec2::ZERO { sent.gaze_rad } else { own.gaze_rad };
    }
}
