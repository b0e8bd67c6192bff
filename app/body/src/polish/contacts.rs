//! Finds when feet, hands, knees and seat rest on the floor.

use std::collections::VecDeque;
use std::ops::Range;

use echoform_assets::take::{Edit, Frames, MAX_FRAMES, Timeline};
use echoform_assets::{Bone, BoneMask, Side};
use glam::Vec3;

use super::build::{Build, SUPPORTS, hip_height_m};
use super::signal::runs;

const SAMPLE_HZ: f64 = 60.0;
/// A speed is measured from this many samples before to as many after, which sees past a capture's noise.
const SPEED_SPAN: usize = 2;
/// The first of [`SUPPORTS`] that are looked at. The feet's four come first.
const POINTS: usize = 9;
/// A shorter contact is a foot that brushes past, or one that turns back on a treadmill.
const SHORTEST: usize = 5;
/// A break no longer than this is noise.
const LONGEST_FLICKER: usize = 3;
/// What has crept too far is let go for this long, to catch up.
const CATCH_UP: usize = 14;
/// A contact holds until the part is this many times as high or as fast as it may be to begin one.
const HYSTERESIS: f32 = 1.6;
/// The limits below are for a body whose hip joints are this high.
const HIP_M: f32 = 0.9;

/// How near to the floor and how slow a part must be to rest on it, and how far it may then creep.
struct Limits {
    clearance_m: f32,
    speed_mps: f32,
    creep_m: f32,
}

fn limits(bone: Bone) -> Limits {
    match bone.on(Side::Left) {
        Bone::LeftFoot | Bone::LeftToes => Limits { clearance_m: 0.05, speed_mps: 0.22, creep_m: 0.08 },
        // A wrist rolls over its fingers while they stay.
        Bone::LeftHand => Limits { clearance_m: 0.08, speed_mps: 0.7, creep_m: 0.25 },
        _ => Limits { clearance_m: 0.06, speed_mps: 0.2, creep_m: 0.12 },
    }
}

/// A time during which a part of the body rests on the floor.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// A foot, a hand, a lower leg for its knee, or the hips for the seat.
    pub bone: Bone,
    /// In the recording's time.
    pub span_s: Range<f64>,
}

impl Contact {
    /// Whether an entry of [`Edit::ignored_contacts`] names this one.
    pub fn is_named_by(&self, &(bone, time_s): &(Bone, f64)) -> bool {
        bone == self.bone && self.span_s.contains(&time_s)
    }
}

/// Every contact of a recording.
#[derive(Clone, Debug)]
pub struct Contacts {
    sample_hz: f64,
    /// What touches in each sample, with heel and toes apart.
    touching: Vec<BoneMask>,
    all: Vec<Contact>,
}

impl Contacts {
    /// Looks through the whole of a recording. Of `edit`, only what it says to show counts, and not when or how.
    pub fn find(take: &dyn Frames, edit: &Edit) -> Contacts {
        let mut whole = Edit::default();
        (whole.root_motion, whole.tracked_only, whole.upper_body) =
            (edit.root_motion, edit.tracked_only, edit.upper_body);
        let sample_hz = sample_hz(take.duration_s());
        let mut touching = touching(&Timeline::over(take, &whole), sample_hz);
        let count = touching.len();
        for &bone in &SUPPORTS[..POINTS] {
            for gap in runs(count, |sample| !touching[sample].contains(bone)) {
                if gap.len() <= LONGEST_FLICKER && gap.start > 0 && gap.end < count {
                    touching[gap].iter_mut().for_each(|mask| mask.set(bone, true));
                }
            }
            for run in runs(count, |sample| touching[sample].contains(bone)) {
                if run.len() < SHORTEST && run.start > 0 && run.end < count {
                    touching[run].iter_mut().for_each(|mask| mask.set(bone, false));
                }
            }
        }
        let mut all = Vec::new();
        for &bone in SUPPORTS[..POINTS].iter().filter(|bone| bone.on(Side::Left) != Bone::LeftToes) {
            let spans = runs(count, |sample| touching[sample] & parts(bone) != BoneMask::NONE);
            let time_s = |sample: usize| (sample as f64 - 0.5) / sample_hz;
            all.extend(spans.into_iter().map(|run| Contact { bone, span_s: time_s(run.start)..time_s(run.end) }));
        }
        Contacts { sample_hz, touching, all }
    }

    /// Each part's contacts together, in order of time.
    pub fn all(&self) -> &[Contact] {
        &self.all
    }

    /// Forgets those that `edit` switches off.
    pub(super) fn without_ignored(mut self, edit: &Edit) -> Contacts {
        for contact in self.all.extract_if(.., |contact| edit.ignored_contacts.iter().any(|it| contact.is_named_by(it)))
        {
            let [start, end] =
                [contact.span_s.start, contact.span_s.end].map(|time_s| (time_s * self.sample_hz).ceil() as usize);
            self.touching[start..end].iter_mut().for_each(|mask| *mask = *mask & !parts(contact.bone));
        }
        self
    }

    /// What touches the floor at a recorded time.
    pub(super) fn at(&self, time_s: f64) -> BoneMask {
        self.touching
            .get((time_s * self.sample_hz).round() as usize)
            .or(self.touching.last())
            .copied()
            .unwrap_or_default()
    }
}

/// A take of few frames a second can last for months, and is looked at less often.
fn sample_hz(duration_s: f64) -> f64 {
    SAMPLE_HZ.min(MAX_FRAMES as f64 / duration_s)
}

/// A foot is its heel and its toes.
pub(super) fn parts(bone: Bone) -> BoneMask {
    if bone.on(Side::Left) == Bone::LeftFoot { BoneMask::subtree(bone) } else { BoneMask::NONE.with(bone) }
}

/// How one point stands.
#[derive(Clone, Copy, Default)]
struct Watch {
    /// Where its contact began.
    anchor_m: Option<Vec3>,
    /// No contact begins before this sample.
    free_until: usize,
}

fn touching(timeline: &Timeline, sample_hz: f64) -> Vec<BoneMask> {
    let build = Build::average(&timeline.proportions());
    let size = hip_height_m(&build.proportions) / HIP_M;
    let last = (timeline.duration_s() * sample_hz).round() as usize;
    let look = |sample: usize| -> [(Vec3, f32); POINTS] {
        let (frame, floor_m) = timeline.sample_with_floor(sample as f64 / sample_hz);
        let figure = build.figure(&frame.pose);
        std::array::from_fn(|point| {
            let bone = SUPPORTS[point];
            (figure[bone].position / size, (build.clearance_m(&figure, bone) - floor_m.y) / size)
        })
    };
    let mut near: VecDeque<_> = (0..SPEED_SPAN.min(last + 1)).map(look).collect();
    let mut watches = [Watch::default(); POINTS];
    let touching = (0..=last).map(|now| {
        near.extend((now + SPEED_SPAN <= last).then(|| look(now + SPEED_SPAN)));
        if now > SPEED_SPAN {
            near.pop_front();
        }
        let points = near[now.min(SPEED_SPAN)];
        let crept = std::array::from_fn::<_, POINTS, _>(|point| {
            let crept_m = watches[point].anchor_m.map_or(0.0, |anchor_m| anchor_m.distance(points[point].0));
            crept_m / limits(SUPPORTS[point]).creep_m
        });
        let mut mask = BoneMask::NONE;
        for (point, watch) in watches.iter_mut().enumerate() {
            // A foot that slides is let go whole; one that pivots, only at the end that swings.
            if crept[point] > 1.0 || (point < 4 && crept[point ^ 1] > 1.0 && crept[point] > 0.5) {
                watch.free_until = now + CATCH_UP;
            }
            let ((position_m, clearance_m), limits) = (points[point], limits(SUPPORTS[point]));
            let moved_m = near[0][point].0.distance(near[near.len() - 1][point].0);
            let speed_mps = moved_m * sample_hz as f32 / (near.len() - 1).max(1) as f32;
            let ease = if watch.anchor_m.is_some() { HYSTERESIS } else { 1.0 };
            // A heel that is well above the toes is off the floor, however low a capture has put both.
            let is_raised = point < 4 && clearance_m - points[point ^ 1].1 > 0.03 * ease;
            let rests = clearance_m < limits.clearance_m * ease && speed_mps < limits.speed_mps * ease && !is_raised;
            watch.anchor_m = (rests && now >= watch.free_until).then(|| watch.anchor_m.unwrap_or(position_m));
            mask.set(SUPPORTS[point], watch.anchor_m.is_some());
        }
        mask
    });
    touching.collect()
}

#[cfg(test)]
mod tests {
    use echoform_assets::limits::DURATION_S;
    use echoform_assets::take::FPS_RANGE;

    use super::*;

    #[test]
    fn only_a_take_that_outlasts_any_animation_is_sampled_less_often() {
        assert_eq!([0.0, f64::from(DURATION_S)].map(sample_hz), [SAMPLE_HZ; 2]);
        let longest_s = MAX_FRAMES as f64 / FPS_RANGE.start();
        assert_eq!((longest_s * sample_hz(longest_s)).round() as usize, MAX_FRAMES);
    }
}
