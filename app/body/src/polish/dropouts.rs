//! Bridges the gaps in a hand's or the head's tracking, now that it is known where they end.

use std::ops::Range;

use echoform_assets::take::Frames;
use echoform_assets::{Bone, Rigid, TakeFrame};
use glam::Vec3;

use super::build::{ARMS, LIMBS};
use crate::figure::Figure;
use crate::math::smoothstep;

/// What a hand did while it was lost for longer than this cannot be guessed, so the estimator's arm stays.
const LONGEST_S: f64 = 1.5;
/// Live, a part that is found again eases back for this long, which is bridged too.
const EASING_S: f64 = 0.3;
/// The velocity at each end is measured over this long.
const VELOCITY_S: f64 = 1.0 / 30.0;
/// A bridge carries on an end's velocity as if it were at most this long, or a fast hand would fly far off.
const COASTING_S: f64 = 0.6;
const PARTS: [Bone; 3] = [Bone::Head, Bone::LeftHand, Bone::RightHand];

/// A take's dropouts.
pub struct Dropouts<'a> {
    take: &'a dyn Frames,
    /// For each of [`PARTS`], the sound frames on either side of each gap, in order.
    gaps: [Vec<Range<usize>>; 3],
}

impl<'a> Dropouts<'a> {
    pub fn find(take: &'a dyn Frames) -> Dropouts<'a> {
        let frames = |seconds: f64| (seconds * take.fps()).round() as usize;
        let (mut gaps, mut last_sound) = (<[Vec<Range<usize>>; 3]>::default(), [None; 3]);
        for index in 0..take.frame_count() {
            let estimated = take.frame(index).estimated;
            for part in (0..PARTS.len()).filter(|&part| !estimated.contains(PARTS[part])) {
                let before = last_sound[part].replace(index);
                let Some(before) = before.filter(|&before| (2..=frames(LONGEST_S)).contains(&(index - before))) else {
                    continue;
                };
                // The easing after a flicker hides next to nothing, and is sooner done.
                let after = (index + frames(EASING_S).min(2 * (index - before))).min(take.frame_count() - 1);
                match gaps[part].last_mut() {
                    Some(gap) if gap.end > before && after - gap.start <= frames(LONGEST_S + EASING_S) => {
                        gap.end = after
                    }
                    Some(gap) if gap.end > before => gap.end = before,
                    _ => gaps[part].push(before..after),
                }
            }
        }
        Dropouts { take, gaps }
    }

    /// A frame with its gaps bridged.
    pub fn frame(&self, index: usize) -> TakeFrame {
        let (mut frame, proportions) = (self.take.frame(index), self.take.proportions());
        let gap = |part: usize| {
            let gaps = &self.gaps[part];
            gaps.get(gaps.partition_point(|gap| gap.end <= index)).filter(|gap| gap.start < index)
        };
        let figure = |index: usize| Figure::new(&self.take.frame(index).pose, &proportions);
        let wrists = [1, 2].map(|part| match gap(part) {
            Some(gap) => Some(self.across(gap, index, |index| figure(index)[PARTS[part]])),
            None => gap(0).map(|_| figure(index)[PARTS[part]]),
        });
        if let Some(gap) = gap(0) {
            let share = smoothstep(gap.start as f32, gap.end as f32, index as f32);
            frame.pose = self.take.frame(gap.start).pose.lerp(&self.take.frame(gap.end).pose, share);
            frame.pose.hips_m = self.across(gap, index, |index| figure(index)[Bone::Hips]).position;
        }
        // What is bridged is as good as tracked, and must not be estimated over.
        (0..PARTS.len()).filter(|&part| gap(part).is_some()).for_each(|part| frame.estimated.set(PARTS[part], false));
        if wrists.iter().any(Option::is_some) {
            let mut figure = Figure::new(&frame.pose, &proportions);
            for (arm, wrist) in LIMBS[ARMS..].iter().zip(wrists).filter_map(|(arm, wrist)| Some((*arm, wrist?))) {
                figure.reach(arm, wrist.position, &proportions);
                figure[arm.end].rotation = wrist.rotation;
            }
            figure.store(&mut frame.pose);
        }
        frame
    }

    /// A joint on the curve that leaves one side of a gap and meets the other, at the velocities that they have.
    fn across(&self, gap: &Range<usize>, index: usize, joint: impl Fn(usize) -> Rigid) -> Rigid {
        let step = ((VELOCITY_S * self.take.fps()).round() as usize).max(1);
        let (from, to) = (joint(gap.start), joint(gap.end));
        let coasting = (gap.len() as f32).min((COASTING_S * self.take.fps()) as f32) / step as f32;
        let leaving_m: Vec3 = (from.position - joint(gap.start.saturating_sub(step)).position) * coasting;
        let meeting_m: Vec3 =
            (joint((gap.end + step).min(self.take.frame_count() - 1)).position - to.position) * coasting;
        let t = (index - gap.start) as f32 / gap.len() as f32;
        let mut between = from.lerp(to, smoothstep(0.0, 1.0, t));
        between.position += (leaving_m * (1.0 - t) - meeting_m * t) * (t * (1.0 - t));
        between
    }
}
