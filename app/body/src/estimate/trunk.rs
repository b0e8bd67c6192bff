//! The neck, spine and pelvis.

use echoform_assets::Bone;
use glam::Vec3;

use super::guess::Guess;
use super::sample::Sample;
use crate::figure::Figure;
use crate::math::{arc, level};
use crate::tracking::BODY_BONES;

/// How far above the floor the hips are when they rest on it.
const LOWEST_HIPS_M: f32 = 0.09;
/// The share of its length that the neck leans by, at most, to bring the chest to its tracker.
const NECK_GIVE: f32 = 0.5;

/// Gives every bone its tracked or guessed rotation, and hangs the trunk and the roots of the limbs from the head.
pub(super) fn solve(guess: &Guess, sample: &Sample<'_>) -> Figure {
    let mut figure = Figure::default();
    for &bone in &Bone::ALL[..BODY_BONES] {
        figure[bone].rotation = sample.joint(bone).map_or(guess[bone], |joint| joint.rotation);
    }
    figure[Bone::Head] = sample.head;
    figure.hang_trunk(sample.proportions);
    if let (Some(chest), None) = (sample.joint(Bone::UpperChest), sample.joint(Bone::Neck)) {
        let neck_m = sample.head.position - figure[Bone::Neck].position;
        let gap_m = (figure[Bone::UpperChest].position - chest.position).clamp_length_max(NECK_GIVE * neck_m.length());
        figure[Bone::Neck].rotation = arc(neck_m, neck_m + gap_m) * figure[Bone::Neck].rotation;
        figure.hang_trunk(sample.proportions);
    }
    if let Some(hips_m) = sample.joint(Bone::Hips).map(|hips| hips.position).or_else(|| off_floor(&figure, sample)) {
        swing_hips(&mut figure, hips_m, sample);
    }
    figure
}

/// Where the hips must go to clear the floor, if they do not.
fn off_floor(figure: &Figure, sample: &Sample<'_>) -> Option<Vec3> {
    let (head_m, hips) = (sample.head.position, figure[Bone::Hips]);
    let lowest_m =
        hips.position.y.min(figure[Bone::LeftUpperLeg].position.y).min(figure[Bone::RightUpperLeg].position.y);
    let sunk_m = LOWEST_HIPS_M * sample.size - lowest_m;
    (sunk_m > 0.0).then(|| {
        let trunk_m = hips.position - head_m;
        let rise_m = (trunk_m.y + sunk_m).min(trunk_m.y.max(0.0));
        // An upright trunk could tip any way. It is nudged to slide the hips forward, as on sitting down, and where the
        // way is still in doubt it tips less rather than flip.
        let away_m = level(trunk_m + 2.0 * sunk_m * hips.forward());
        let away = away_m / away_m.length().max(0.1 * sample.size);
        head_m + Vec3::Y * rise_m + away * (trunk_m.length_squared() - rise_m * rise_m).max(0.0).sqrt()
    })
}

/// Swings the bones of the trunk that are not tracked, so that the hips come toward `target_m`.
fn swing_hips(figure: &mut Figure, target_m: Vec3, sample: &Sample<'_>) {
    let free = |bone: &Bone| sample.tracking.joint(*bone).is_none();
    let bones = [Bone::Hips, Bone::Spine, Bone::Chest, Bone::UpperChest, Bone::Neck].into_iter().filter(free);
    // What is above a tracked chest is in place already.
    let bones = bones.filter(|&bone| bone != Bone::Neck || free(&Bone::UpperChest));
    let along = |bone: Bone| figure[Bone::ALL[bone as usize + 1]].position - figure[bone].position;
    let span_m: Vec3 = bones.clone().map(along).sum();
    if span_m.length_squared() > 0.01 {
        let swing = arc(span_m, span_m + figure[Bone::Hips].position - target_m);
        let collars = [Bone::LeftShoulder, Bone::RightShoulder].into_iter().filter(|_| free(&Bone::UpperChest));
        bones.chain(collars.filter(free)).for_each(|bone| figure[bone].rotation = swing * figure[bone].rotation);
        figure.hang_trunk(sample.proportions);
    }
}
