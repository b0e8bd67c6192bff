//! Guesses the size of a player who has not been measured, and thinks again when the evidence turns.

use std::ops::RangeInclusive;

use bytemuck::{Pod, Zeroable};
use echoform_assets::Rigid;
use glam::Vec3;

use crate::Tracking;
use crate::calibration::AVERAGE_EYE_HEIGHT_M;
use crate::math::follow;

const AVERAGE_SPAN_M: f32 = 1.42;
/// Lower than this is more likely a headset on a desk than a small child's.
const LIKELY_EYE_HEIGHTS_M: RangeInclusive<f32> = 0.9..=2.5;
/// A standing player's eyes wander by this much.
const SAME_HEIGHT_M: f32 = 0.03;
/// Eyes this long above the guess are neither a jump nor a headset being adjusted.
const TALLER_FOR_S: f32 = 2.0;
/// Eyes below the guess must stay there twice as long as they were at it, within these bounds.
const SHORTER_FOR_S: RangeInclusive<f32> = 4.0..=60.0;
/// Eyes below this share of the guess are crouching or sitting, however long they stay.
const LOWEST_STANCE: f32 = 0.8;
/// Seated mode with eyes above this was switched on by a player who had yet to sit.
const HIGHEST_SEAT_M: f32 = 1.5;
/// Standing up raises the eyes by at least the first, and a tall player's by about the second.
const RISE_M: [f32; 2] = [0.2, 0.35];
/// A player is taken to be sitting for this long after seated mode is switched off.
const STILL_SITTING_S: f32 = 30.0;
const EYES_FROM_HEAD_M: Vec3 = Vec3::new(0.0, 0.07, -0.09);
/// Between the shoulders, as a share of the eye height.
const SHOULDERS_BELOW_EYES: f32 = 0.13;

/// Zero stands for not known.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Evidence {
    /// How long the eyes have been at the guessed height.
    support_s: f32,
    /// The other height that they are most often at, and by how long it leads the rest.
    rival_m: f32,
    rival_s: f32,
    sitting_m: f32,
    sitting_left_s: f32,
    /// The span that the farthest reach of one arm implies.
    reach_m: f32,
}

impl Evidence {
    /// Notes the height of the chair, which says nothing of the player's.
    pub(super) fn sit(&mut self, eyes: Rigid, is_seated: bool, afresh: bool, dt_s: f32) {
        self.sitting_left_s = if is_seated { STILL_SITTING_S } else { (self.sitting_left_s - dt_s).max(0.0) };
        if afresh || self.sitting_left_s == 0.0 {
            self.sitting_m = 0.0;
        }
        if is_seated && self.sitting_m == 0.0 && eyes.position.y <= HIGHEST_SEAT_M {
            self.sitting_m = eyes.position.y;
        }
    }

    /// A standing height, unless `height_m` is no more than the chair explains.
    pub(super) fn standing_m(&self, height_m: f32) -> f32 {
        match self.sitting_m > 0.0 && height_m < self.sitting_m + RISE_M[0] {
            true => AVERAGE_EYE_HEIGHT_M.max(self.sitting_m + RISE_M[1]),
            false => height_m,
        }
    }

    /// Keeps or replaces `guess_m`. With `is_first`, one look is enough.
    pub(super) fn weigh(&mut self, guess_m: &mut f32, eyes: Rigid, is_first: bool, dt_s: f32) {
        let eyes_m = eyes.position.y + (EYES_FROM_HEAD_M.y - (eyes.rotation * EYES_FROM_HEAD_M).y);
        let is_upright = (eyes.rotation * Vec3::Y).y > 0.86;
        if !is_upright || !LIKELY_EYE_HEIGHTS_M.contains(&eyes_m) || self.standing_m(eyes_m) != eyes_m {
            return;
        }
        if is_first {
            *guess_m = eyes_m;
        }
        if (eyes_m - *guess_m).abs() < SAME_HEIGHT_M {
            (self.support_s, self.rival_s) = (self.support_s + dt_s, (self.rival_s - dt_s).max(0.0));
        } else if (eyes_m - self.rival_m).abs() < SAME_HEIGHT_M {
            self.rival_m += (eyes_m - self.rival_m) * follow(dt_s, 0.5);
            self.rival_s += dt_s;
        } else if eyes_m > LOWEST_STANCE * *guess_m {
            self.rival_s = (self.rival_s - dt_s).max(0.0);
            if self.rival_s == 0.0 || (eyes_m > *guess_m && self.rival_m < *guess_m) {
                (self.rival_m, self.rival_s) = (eyes_m, 0.0);
            }
        }
        let shorter_for_s = (2.0 * self.support_s).max(*SHORTER_FOR_S.start()).min(*SHORTER_FOR_S.end());
        if self.rival_s > if self.rival_m > *guess_m { TALLER_FOR_S } else { shorter_for_s } {
            (*guess_m, self.support_s, self.rival_m, self.rival_s) = (self.rival_m, 0.0, 0.0, 0.0);
        }
    }

    /// The likeliest span. Low eyes may be a sitting adult's, so a short player's arms grow as far as they reach.
    pub(super) fn span_m(&mut self, tracking: &Tracking, height_m: f32, is_known: bool) -> f32 {
        let by_height_m = AVERAGE_SPAN_M / AVERAGE_EYE_HEIGHT_M * height_m;
        let Some(eyes) = tracking.head.filter(|_| !is_known && height_m < HIGHEST_SEAT_M) else { return by_height_m };
        let shoulders_m =
            eyes.transform_point(-EYES_FROM_HEAD_M).with_y(eyes.position.y - SHOULDERS_BELOW_EYES * height_m);
        for wrist in tracking.wrists.iter().flatten() {
            // Any farther, and it is a controller that has been put down.
            let span_m =
                Some(2.0 * wrist.position.distance(shoulders_m)).filter(|&span_m| span_m < 1.1 * AVERAGE_SPAN_M);
            self.reach_m = self.reach_m.max(span_m.unwrap_or_default()).min(AVERAGE_SPAN_M);
        }
        by_height_m.max(self.reach_m)
    }
}
