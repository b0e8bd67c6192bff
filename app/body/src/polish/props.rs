//! Carries props over to another body.

use echoform_assets::take::{Frames, Place, PropTrack};
use echoform_assets::{Proportions, TakeFrame};
use glam::Vec3;

use super::build::{Build, hip_height_m};
use crate::math::smoothstep;

/// A thrown prop leaves the new body's hand, and is back on its own path after this long. A catch is the reverse.
const HANDOVER_S: f64 = 0.3;

/// The performer's props beside `fitted`, which has the frames of `performed` on `build`.
///
/// The room grows with the legs, as travel does, and a grip with the hand.
pub fn refitted(
    tracks: &[PropTrack],
    performer: &Proportions,
    build: &Build,
    fitted: &dyn Frames,
    performed: impl Fn(usize) -> TakeFrame,
) -> Vec<PropTrack> {
    let room = hip_height_m(&build.proportions) / hip_height_m(performer);
    let grip = build.hand_m / Build::average(performer).hand_m;
    let scaled = |mut place: Place| {
        match &mut place {
            Place::Held { hand_from_prop, .. } => hand_from_prop.position *= grip,
            Place::Loose(origin_from_prop) => origin_from_prop.position *= room,
        }
        place
    };
    let miss_m = |index: usize, held: Place| {
        let index = index.min(fitted.frame_count() - 1);
        let (old, new) = (performed(index), fitted.frame(index));
        (new.root * scaled(held).in_stage(&new, &build.proportions)).position
            - (old.root * held.in_stage(&old, performer)).position * room
    };
    let refit = |track: &PropTrack| {
        let mut keys: Vec<_> = track.keys.iter().map(|&(frame, place)| (frame, place.map(scaled))).collect();
        let reach = (HANDOVER_S * fitted.fps()).max(1.0) as f32;
        let ease = |keys: &mut dyn Iterator<Item = &mut (u32, Option<Place>)>, edge: u32, miss_m: Vec3| {
            for (frame, place) in keys {
                let share = 1.0 - smoothstep(0.0, reach, frame.abs_diff(edge) as f32);
                let Some(Place::Loose(loose)) = place.as_mut().filter(|_| share > 0.0) else { break };
                loose.position += miss_m * share;
            }
        };
        for (at, pair) in track.keys.windows(2).enumerate() {
            let (edge, (before, after)) = (pair[1].0, keys.split_at_mut(at + 1));
            match (pair[0].1, pair[1].1) {
                (Some(held @ Place::Held { .. }), Some(Place::Loose(_))) => {
                    ease(&mut after.iter_mut(), edge, miss_m(edge as usize, held));
                }
                (Some(Place::Loose(_)), Some(held @ Place::Held { .. })) => {
                    ease(&mut before.iter_mut().rev(), edge, miss_m(edge as usize, held));
                }
                _ => (),
            }
        }
        let (bounds_m, drift) = (track.bounds_m.map(|corner_m| corner_m * room), track.drift.scaled(room));
        PropTrack { keys, bounds_m, drift, ..track.emptied() }
    };
    tracks.iter().map(refit).collect()
}
