//! Runs and smoothing over a row of frames.

use std::ops::{Add, Mul, Range};

use crate::math::smoothstep;

/// The ranges of `0..count` in which `is_on` holds.
pub fn runs(count: usize, is_on: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for index in (0..count).filter(|&index| is_on(index)) {
        match runs.last_mut() {
            Some(run) if run.end == index => run.end += 1,
            _ => runs.push(index..index + 1),
        }
    }
    runs
}

/// How far each frame between runs follows the last frame of the run before, and the first of the run after.
///
/// `progress` never falls. A run's pull ends when that has changed by `reach`; across a shorter gap it passes straight to
/// the next run's. The two weights add up to one at most.
pub fn pulls(
    runs: &[Range<usize>],
    count: usize,
    progress: impl Fn(usize) -> f32 + Copy,
    reach: f32,
) -> impl Iterator<Item = (usize, [(usize, f32); 2])> {
    (0..=runs.len()).filter(move |_| !runs.is_empty()).flat_map(move |gap| {
        let (before, after) = (gap.checked_sub(1).map(|run| runs[run].end - 1), runs.get(gap).map(|run| run.start));
        (before.map_or(0, |before| before + 1)..after.unwrap_or(count)).map(move |index| {
            let away = |edge: Option<usize>| edge.map(|edge| (progress(index) - progress(edge)).abs());
            let handed_over = match (away(before), away(after)) {
                (Some(since), Some(until)) => smoothstep(0.0, (since + until).max(1e-9), since),
                (Some(_), None) => 0.0,
                (None, _) => 1.0,
            };
            let pull = |edge: Option<usize>, share: f32| {
                (edge.unwrap_or(index), away(edge).map_or(0.0, |away| share * (1.0 - smoothstep(0.0, reach, away))))
            };
            (index, [pull(before, 1.0 - handed_over), pull(after, handed_over)])
        })
    })
}

/// A bell-shaped average over `reach` frames each way, which narrows toward the ends so as not to lag there.
pub fn blur<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(values: &mut [T], reach: f32) {
    let source = values.to_vec();
    for (index, value) in values.iter_mut().enumerate() {
        let reach = reach.min(1.0 + index.min(source.len() - 1 - index) as f32);
        let mut total = 1.0;
        for step in (1..).take_while(|&step| (step as f32) < reach) {
            let weight = 1.0 - smoothstep(0.0, reach, step as f32);
            *value = *value + (source[index - step] + source[index + step]) * weight;
            total += 2.0 * weight;
        }
        *value = *value * total.recip();
    }
}
