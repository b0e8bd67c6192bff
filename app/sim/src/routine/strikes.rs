//! Finds the blows, kicks and throws in a take.

use echoform_assets::{Bone, Joints, Marker, Side, Take};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::figure::fist_m;

/// An echo stops following the player this long before a blow, which is what lets it be dodged.
const COMMITMENT_S: f32 = 0.35;
/// It stands so that its fist stops this far short of the middle of the player.
const FOLLOW_THROUGH_M: f32 = 0.1;
const NEAREST_M: f32 = 0.45;
/// Where an echo with no blows stands to perform, and one that throws if it has the choice.
const AUDIENCE_M: f32 = 1.5;
const THROWING_M: f32 = 4.0;
/// The arm's swing from this long before a throw until this long after is the throw, and not a blow as well.
const THROW_SPAN_S: [f32; 2] = [0.6, 0.4];
/// A kick starts with the foot this far out from the hip and this far above the other, in lengths of the leg.
const KICK_START: [f32; 2] = [0.55, 0.35];
/// It gets at least this far out, which takes a leg that is nearly straight and within 35 degrees of level.
const KICK_REACH: f32 = 0.8;
/// Slower than this, relative to the hips, it is a stretch.
const KICK_MPS: f32 = 2.5;
/// A kick still lands as the leg stops at full stretch.
const KICK_HOLD_S: f32 = 0.1;
/// Arms fling about for balance this long either side of a kick.
const KICK_MARGIN_S: f32 = 0.25;

/// A time during which a hand has a weapon.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Hold {
    pub(super) side: Side,
    pub(super) weapon: String,
    pub(super) start_s: f32,
    pub(super) end_s: Option<f32>,
    pub(super) is_thrown: bool,
}

impl Hold {
    pub(super) fn has(&self, side: Side, time_s: f32) -> bool {
        self.side == side && self.start_s <= time_s && self.end_s.is_none_or(|end_s| time_s < end_s)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Blow {
    /// With the fist, or what is in it.
    Hand,
    Kick,
    /// It starts and ends as the weapon leaves the hand.
    Throw,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Strike {
    pub blow: Blow,
    pub side: Side,
    pub start_s: f32,
    pub end_s: f32,
    /// Level, in the move's space: from the hips as it commits to the fist or foot at its furthest, or along a throw.
    pub reach_m: Vec3,
}

impl Strike {
    /// From this time until it ends, the echo neither turns nor closes in.
    pub fn commit_s(&self) -> f32 {
        self.start_s - COMMITMENT_S
    }

    /// How far from the player to stand for a blow.
    pub fn stand_off_m(strike: Option<&Strike>) -> f32 {
        strike.map_or(AUDIENCE_M, |strike| (strike.reach_m.length() + FOLLOW_THROUGH_M).max(NEAREST_M))
    }

    /// The fist or the foot.
    pub fn striker_m(&self, joints: &Joints) -> Vec3 {
        match self.blow {
            Blow::Kick => joints[Bone::LeftToes.on(self.side)].position,
            Blow::Hand | Blow::Throw => fist_m(joints, self.side),
        }
    }
}

/// In order of start.
pub(super) fn find(take: &Take, holds: &[Hold]) -> Vec<Strike> {
    let joints: Vec<Joints> = take.frames.iter().map(|frame| frame.pose.joints(&take.proportions)).collect();
    let at = |time_s: f32| &joints[((f64::from(time_s) * take.fps) as usize).min(joints.len() - 1)];
    let strike = |blow, side, start_s, end_s| Strike { blow, side, start_s, end_s, reach_m: Vec3::NEG_Z };
    let hands: Vec<_> = take.hit_windows().iter().map(|it| strike(Blow::Hand, it.side, it.start_s, it.end_s)).collect();
    let overlap = |a: &Strike, b: &Strike, [before_s, after_s]: [f32; 2]| {
        a.end_s >= b.start_s - before_s && a.start_s <= b.end_s + after_s
    };

    // Markers say when a take strikes, whatever with.
    let is_marked = take.markers.iter().any(|marker| marker.name == Marker::HIT);
    let kicks = Side::BOTH.into_iter().flat_map(|side| {
        kicks(&joints, side, take.fps as f32)
            .into_iter()
            .map(move |[start_s, end_s]| strike(Blow::Kick, side, start_s, end_s))
    });
    let mut all: Vec<_> =
        kicks.filter(|kick| !is_marked || hands.iter().any(|hand| overlap(hand, kick, [0.0; 2]))).collect();
    let throws = holds.iter().filter_map(|hold| Some((hold.side, hold.end_s.filter(|_| hold.is_thrown)?)));
    let throws = throws.filter(|&(_, time_s)| time_s > 0.0 && f64::from(time_s) <= take.duration_s());
    all.extend(throws.map(|(side, time_s)| strike(Blow::Throw, side, time_s, time_s)));
    let span_s = |other: &Strike| if other.blow == Blow::Kick { [KICK_MARGIN_S; 2] } else { THROW_SPAN_S };
    let blows: Vec<_> = hands.into_iter().filter(|hand| !all.iter().any(|it| overlap(hand, it, span_s(it)))).collect();
    all.extend(blows);

    for strike in &mut all {
        let own = *strike;
        strike.reach_m = if own.blow == Blow::Throw {
            let swing_m = own.striker_m(at(own.end_s + 0.03)) - own.striker_m(at(own.end_s - 0.1));
            swing_m.with_y(0.0).normalize_or(Vec3::NEG_Z) * THROWING_M
        } else {
            let frames = (f64::from(own.start_s) * take.fps) as usize..=(f64::from(own.end_s) * take.fps) as usize;
            let origin_m = at(own.commit_s())[Bone::Hips].position;
            let reaches_m =
                frames.filter_map(|index| joints.get(index)).map(|it| (own.striker_m(it) - origin_m).with_y(0.0));
            reaches_m.max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or(Vec3::NEG_Z)
        };
    }
    all.sort_by(|a, b| a.start_s.total_cmp(&b.start_s));
    all
}

/// The start and end of each time that a leg is flung up and out. A runner's never gets both high and straight.
fn kicks(joints: &[Joints], side: Side, fps: f32) -> Vec<[f32; 2]> {
    let [hip, knee, ankle] = [Bone::LeftUpperLeg, Bone::LeftLowerLeg, Bone::LeftFoot].map(|bone| bone.on(side));
    let Some(first) = joints.first() else { return Vec::new() };
    let length_m =
        first[hip].position.distance(first[knee].position) + first[knee].position.distance(first[ankle].position);
    let leg_m = |frame: usize| joints[frame][ankle].position - joints[frame][hip].position;
    let out_m = |frame: usize| leg_m(frame).with_y(leg_m(frame).y.max(0.0)).length();
    let is_raised = |&frame: &usize| {
        let other_y = joints[frame][ankle.mirrored()].position.y;
        out_m(frame) > KICK_START[0] * length_m && joints[frame][ankle].position.y > other_y + KICK_START[1] * length_m
    };
    let frames: Vec<usize> = (1..joints.len()).collect();
    let kick = |run: &[usize]| {
        let furthest = run.iter().copied().max_by(|&a, &b| out_m(a).total_cmp(&out_m(b)))?;
        let is_fast = (run[0]..=furthest).any(|frame| leg_m(frame).distance(leg_m(frame - 1)) * fps > KICK_MPS);
        let is_out = out_m(furthest) > KICK_REACH * length_m;
        (is_fast && is_out).then_some([run[0] as f32 / fps, furthest as f32 / fps + KICK_HOLD_S])
    };
    frames.split(|frame| !is_raised(frame)).filter_map(kick).collect()
}
