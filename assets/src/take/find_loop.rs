//! The start and end that make the best loop.

use std::collections::VecDeque;
use std::ops::{Range, RangeInclusive};

use glam::Vec3;

use super::version::Version;
use super::{Edit, Frames};
use crate::Bone;

/// A loop is at least a running stride. The longest keeps the search's cost in step with the take's length.
const LENGTH_S: RangeInclusive<f64> = 0.5..=10.0;
const SEARCH_HZ: f64 = 30.0;
/// Velocities count as the distance that they cover in this long.
const VELOCITY_S: f64 = 0.1;
/// A mismatch this small cannot be seen, so below it the livelier loop wins.
const UNSEEN_M: f32 = 0.005;
/// The joints that are compared, and how much each counts. A foot in the wrong place shows most.
const JOINTS: [(Bone, f32); 9] = [
    (Bone::Head, 1.0),
    (Bone::LeftHand, 1.0),
    (Bone::RightHand, 1.0),
    (Bone::LeftLowerLeg, 1.0),
    (Bone::RightLowerLeg, 1.0),
    (Bone::LeftFoot, 2.0),
    (Bone::RightFoot, 2.0),
    (Bone::LeftToes, 2.0),
    (Bone::RightToes, 2.0),
];

/// Each joint's place round the hips, and its velocity.
type Likeness = [[Vec3; 2]; JOINTS.len()];

/// The range of recorded time, within what `edit` keeps, whose two ends match best in pose and velocity. None if too
/// little is kept.
///
/// A mismatch is judged against how much happens in between, or standing still would always win.
pub fn find_loop(take: &dyn Frames, edit: &Edit) -> Option<Range<f64>> {
    let (version, proportions) = (Version { take, edit }, take.proportions());
    let likeness = |time_s: f64| -> Likeness {
        let [before, now, after] =
            [-0.5, 0.0, 0.5].map(|share| version.at(time_s + share * VELOCITY_S).frame.pose.joints(&proportions));
        let spot_m = now[Bone::Hips].position.with_y(0.0);
        JOINTS.map(|(bone, weight)| {
            [now[bone].position - spot_m, after[bone].position - before[bone].position].map(|part| part * weight)
        })
    };
    let kept = edit.kept(take.duration_s());
    let mut best: Option<(f32, Range<f64>, &Range<f64>)> = None;
    for range in &kept {
        // Each start that is still near enough, with the furthest that the body has been from it since.
        let mut starts: VecDeque<(f64, Likeness, f32)> = VecDeque::new();
        for step in 0..=((range.end - range.start) * SEARCH_HZ) as usize {
            let end_s = range.start + step as f64 / SEARCH_HZ;
            let end = likeness(end_s);
            starts.pop_front_if(|start| end_s - start.0 > *LENGTH_S.end());
            for (start_s, start, furthest_m) in &mut starts {
                let gap_m = distance_m(start, &end);
                *furthest_m = furthest_m.max(gap_m);
                let score = (gap_m + UNSEEN_M) / (*furthest_m + UNSEEN_M);
                if end_s - *start_s >= *LENGTH_S.start() && best.as_ref().is_none_or(|best| score < best.0) {
                    best = Some((score, *start_s..end_s, range));
                }
            }
            starts.push_back((end_s, end, 0.0));
        }
    }
    let (_, found, range) = best?;
    let start = likeness(found.start);
    let ends_s = (-4..=4).map(|step| (found.end + f64::from(step) / (4.0 * SEARCH_HZ)).min(range.end));
    let (_, end_s) =
        ends_s.map(|end_s| (distance_m(&start, &likeness(end_s)), end_s)).min_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(found.start..end_s)
}

fn distance_m(a: &Likeness, b: &Likeness) -> f32 {
    let squares = a.as_flattened().iter().zip(b.as_flattened()).map(|(a, b)| a.distance_squared(*b));
    (squares.sum::<f32>() / (2 * JOINTS.len()) as f32).sqrt()
}
