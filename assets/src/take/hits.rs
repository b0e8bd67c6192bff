//! When a take's hands strike.

use glam::Vec3;

use super::{Frames, Marker, Take};
use crate::{Bone, Side};

/// A hand strikes if it gets this fast relative to the hips. A walker's arm swing stays below it.
const STRIKE_SPEED_MPS: f32 = 1.7;
/// The strike lasts while the hand is faster than this.
const MOVING_SPEED_MPS: f32 = 0.9;
/// A hand that ends this much nearer to the chest's axis than it began is being pulled back, not striking.
const RETRACTION_M: f32 = 0.1;
/// A blow still lands as the arm stops at full stretch.
const FOLLOW_THROUGH_S: f32 = 0.08;
/// How long a hit marker lasts when no release follows it.
const UNCLOSED_HIT_S: f32 = 0.3;
/// Between markers, the slower hand strikes too if it has this share of the other's speed.
const SECOND_HAND_SHARE: f32 = 0.7;
/// Hands are looked at this often, whatever the take's frame rate.
const SAMPLE_HZ: f32 = 60.0;

/// A time during which one hand does damage.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HitWindow {
    /// From the start of the take.
    pub start_s: f32,
    /// From the start of the take.
    pub end_s: f32,
    /// The hand.
    pub side: Side,
}

impl Take {
    /// When each hand does damage, in order of start. The edit is not applied: call this on [`Take::edited`].
    ///
    /// Each [`Marker::HIT`] opens a window for the faster hand, until the next [`Marker::RELEASE`]. A take with no
    /// such marker has a window for each fast swing or punch, so one of standing or walking has none.
    pub fn hit_windows(&self) -> Vec<HitWindow> {
        hit_windows(self)
    }
}

/// [`Take::hit_windows`] for any frames.
pub fn hit_windows(take: &dyn Frames) -> Vec<HitWindow> {
    let hands = hand_paths(take);
    let mut windows = if take.markers().iter().any(|marker| marker.name == Marker::HIT) {
        marked(take.markers(), &hands)
    } else {
        Side::BOTH.into_iter().flat_map(|side| swings(&hands[side as usize], side)).collect()
    };
    for window in &mut windows {
        window.end_s = window.end_s.min(take.duration_s() as f32);
    }
    windows.retain(|window| window.start_s < window.end_s);
    windows.sort_by(|a, b| a.start_s.total_cmp(&b.start_s));
    windows
}

/// Each wrist relative to the hips, at [`SAMPLE_HZ`].
fn hand_paths(take: &dyn Frames) -> [Vec<Vec3>; 2] {
    let proportions = take.proportions();
    let samples = ((take.duration_s() * f64::from(SAMPLE_HZ)) as usize).min(super::MAX_FRAMES);
    let wrists = |sample: usize| {
        let pose = take.sample(sample as f64 / f64::from(SAMPLE_HZ)).pose;
        let joints = pose.joints(&proportions);
        (joints[Bone::LeftHand].position - pose.hips_m, joints[Bone::RightHand].position - pose.hips_m)
    };
    let (left, right) = (0..=samples).map(wrists).unzip();
    [left, right]
}

/// The lesser of the speeds just before and just after a sample, so that a tracking jump has none.
fn speed_mps(path: &[Vec3], sample: usize) -> f32 {
    const SPAN: usize = 2;
    let at = |sample: usize| path[sample.min(path.len() - 1)];
    let (before, now, after) = (at(sample.saturating_sub(SPAN)), at(sample), at(sample.saturating_add(SPAN)));
    now.distance(before).min(now.distance(after)) * SAMPLE_HZ / SPAN as f32
}

fn marked(markers: &[Marker], hands: &[Vec<Vec3>; 2]) -> Vec<HitWindow> {
    let mut windows = Vec::new();
    let mut edges = markers.iter().filter(|marker| matches!(&*marker.name, Marker::HIT | Marker::RELEASE)).peekable();
    while let Some(Marker { time_s: start_s, name }) = edges.next() {
        if name != Marker::HIT {
            continue;
        }
        let end_s = match edges.peek() {
            Some(next) if next.name == Marker::RELEASE => next.time_s,
            next => next.map_or(f32::INFINITY, |next| next.time_s).min(start_s + UNCLOSED_HIT_S),
        };
        let samples = (start_s * SAMPLE_HZ) as usize..=((end_s * SAMPLE_HZ) as usize).min(hands[0].len());
        let peaks = hands.each_ref().map(|path| samples.clone().map(|at| speed_mps(path, at)).fold(0.0, f32::max));
        let strikes = |side: &Side| peaks[*side as usize] >= SECOND_HAND_SHARE * peaks[side.other() as usize];
        windows.extend(Side::BOTH.into_iter().filter(strikes).map(|side| HitWindow { start_s: *start_s, end_s, side }));
    }
    windows
}

fn swings(path: &[Vec3], side: Side) -> Vec<HitWindow> {
    let reach_m = |sample: usize| path[sample].with_y(0.0).length();
    let samples: Vec<(usize, f32)> = (0..path.len()).map(|sample| (sample, speed_mps(path, sample))).collect();
    let mut windows: Vec<HitWindow> = Vec::new();
    for run in samples.split(|&(_, speed_mps)| speed_mps < MOVING_SPEED_MPS) {
        // A jab can snap back with no pause, so what comes after the furthest reach is judged apart.
        let Some(furthest) = (0..run.len()).max_by(|&a, &b| reach_m(run[a].0).total_cmp(&reach_m(run[b].0))) else {
            continue;
        };
        for part in [&run[..=furthest], &run[furthest..]] {
            let (first, last) = (part[0].0, part[part.len() - 1].0);
            let fast = part.iter().any(|&(_, speed_mps)| speed_mps >= STRIKE_SPEED_MPS);
            let dropped_m = path[first].y - path[last].y;
            // A chop ends near the body too, but it comes down further than it comes in.
            let pulled_back = reach_m(first) - reach_m(last) > RETRACTION_M.max(dropped_m);
            if !fast || pulled_back || first == last {
                continue;
            }
            let (start_s, end_s) = (first as f32 / SAMPLE_HZ, last as f32 / SAMPLE_HZ + FOLLOW_THROUGH_S);
            match windows.last_mut() {
                Some(open) if open.end_s >= start_s => open.end_s = end_s,
                _ => windows.push(HitWindow { start_s, end_s, side }),
            }
        }
    }
    windows
}

#[cfg(test)]
mod tests {
    use glam::Quat;

    use super::*;
    use crate::take::testing::performed;

    /// A guard, from which the right arm straightens between 1.0 and 1.15 s and folds again by 1.3 s.
    fn jab() -> Take {
        performed(2.0, |time_s, frame| {
            let stretch = (1.0 - (time_s - 1.15).abs() / 0.15).max(0.0);
            frame.pose.local[Bone::RightUpperArm] =
                Quat::from_rotation_y(1.57) * Quat::from_rotation_z(-1.4 * (1.0 - stretch));
            frame.pose.local[Bone::RightLowerArm] = Quat::from_rotation_z(2.6 * (1.0 - stretch));
        })
    }

    #[test]
    fn a_jab_strikes_with_its_hand_on_the_way_out_only() {
        let windows = jab().hit_windows();
        let [window] = windows[..] else { panic!("{windows:?}") };
        assert_eq!(window.side, Side::Right);
        assert!((0.98..1.08).contains(&window.start_s), "{window:?}");
        assert!((1.15..1.26).contains(&window.end_s), "{window:?}");
    }

    #[test]
    fn standing_being_carried_and_a_tracking_jump_do_not_strike() {
        assert_eq!(performed(2.0, |_, _| ()).hit_windows(), []);
        assert_eq!(performed(2.0, |time_s, frame| frame.pose.hips_m.z = -5.0 * time_s).hit_windows(), []);
        let jump = performed(2.0, |time_s, frame| {
            frame.pose.local[Bone::LeftUpperArm] = Quat::from_rotation_y(if time_s < 1.0 { 0.0 } else { -1.5 });
        });
        assert_eq!(jump.hit_windows(), []);
    }

    #[test]
    fn markers_overrule_speed() {
        let mut take = jab();
        for (time_s, name) in [(0.5, Marker::WIND_UP), (0.9, Marker::HIT), (1.4, Marker::RELEASE)] {
            take.add_marker(time_s, name);
        }
        assert_eq!(take.hit_windows(), [HitWindow { start_s: 0.9, end_s: 1.4, side: Side::Right }]);
        take.markers.pop();
        assert_eq!(take.hit_windows()[0].end_s, 0.9 + UNCLOSED_HIT_S);
    }
}
