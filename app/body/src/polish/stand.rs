//! Stands a body of other proportions as the performer stood, before any limb is bent.

use std::ops::Range;

use echoform_assets::Bone;
use glam::{Quat, Vec3};

use super::build::{Build, SUPPORTS, hip_height_m, shifted};
use super::pin::Shot;
use super::settle;
use super::signal::blur;
use crate::math::{level, smoothstep};
use crate::tracking::BODY_BONES;

const HEIGHT_BLUR_S: f32 = 0.12;
const TURN_BLUR_S: f32 = 0.24;
/// The waist bends this much at most, to bring both halves of the body to the floor.
const LEAN_RAD: f32 = 0.8;
/// A half of the body is on the floor below the first of these heights, and has no say in the lean above the second.
const NEAR_FLOOR_M: [f32; 2] = [0.05, 0.45];
/// Where the upper body's parts start in [`SUPPORTS`].
const UPPER: usize = 7;
/// What turns as the waist bends. The arms keep their directions.
const LEANING: [Bone; 7] =
    [Bone::Spine, Bone::Chest, Bone::UpperChest, Bone::Neck, Bone::Head, Bone::LeftShoulder, Bone::RightShoulder];

/// Bends the waist, raises or lowers the body, and tips a large head, so that what is low on the performer is as low.
pub fn stand(shots: &mut [Shot], performer: &Build, build: &Build, fps: f32) {
    let mut leans: Vec<Vec3> = shots.iter().map(|shot| lean(shot, performer, build)).collect();
    blur(&mut leans, TURN_BLUR_S * fps);
    for (Shot { figure, .. }, lean) in shots.iter_mut().zip(leans).filter(|(_, lean)| *lean != Vec3::ZERO) {
        LEANING
            .into_iter()
            .for_each(|bone| figure[bone].rotation = Quat::from_scaled_axis(lean) * figure[bone].rotation);
        Bone::ALL[1..BODY_BONES].iter().for_each(|&bone| figure.attach(bone, &build.proportions));
    }
    let mut rises_m: Vec<f32> =
        shots.iter().map(|shot| support(shot, 0..SUPPORTS.len(), performer, build).rise_m).collect();
    blur(&mut rises_m, HEIGHT_BLUR_S * fps);
    shots.iter_mut().zip(rises_m).for_each(|(shot, rise_m)| shot.figure = shifted(&shot.figure, Vec3::Y * rise_m));
    let mut tips_rad: Vec<f32> = shots.iter().map(|shot| settle::head_tip_rad(&shot.figure, build)).collect();
    blur(&mut tips_rad, TURN_BLUR_S * fps);
    shots.iter_mut().zip(tips_rad).for_each(|(shot, tip_rad)| settle::tip_head(&mut shot.figure, tip_rad));
}

struct Support {
    /// The height of the performer's lowest part.
    lowest_m: f32,
    /// What makes the new body's lowest parts as low.
    rise_m: f32,
}

fn support(shot: &Shot, among: Range<usize>, performer: &Build, build: &Build) -> Support {
    let ratio = hip_height_m(&build.proportions) / hip_height_m(&performer.proportions);
    let wanted_m = |bone: Bone| match shot.touching.contains(bone) {
        true => 0.0,
        false => performer.clearance_m(&shot.performed, bone).max(0.0),
    };
    let lowest_m = SUPPORTS[among.clone()].iter().map(|&bone| wanted_m(bone)).fold(f32::MAX, f32::min);
    let (mut rise_m, mut total) = (0.0, 0.0);
    for &bone in &SUPPORTS[among] {
        let wanted_m = wanted_m(bone);
        // In the air no part leads for long, so more of them have a say.
        let weight = ((lowest_m - wanted_m) / (0.03 + 0.4 * lowest_m)).exp();
        rise_m += (wanted_m * ratio - build.clearance_m(&shot.figure, bone)) * weight;
        total += weight;
    }
    Support { lowest_m, rise_m: rise_m / total }
}

/// The turn at the waist, as axis times angle, with which long arms on short legs can both rest on the floor.
fn lean(shot: &Shot, performer: &Build, build: &Build) -> Vec3 {
    let [lower, upper] = [0..UPPER, UPPER..SUPPORTS.len()].map(|among| support(shot, among, performer, build));
    let nearness = |half: &Support| 1.0 - smoothstep(NEAR_FLOOR_M[0], NEAR_FLOOR_M[1], half.lowest_m);
    let mut figure = shifted(&shot.figure, Vec3::Y * lower.rise_m);
    let tip_rad = settle::head_tip_rad(&figure, build);
    settle::tip_head(&mut figure, tip_rad);
    let lift_m = ((upper.rise_m - lower.rise_m) * nearness(&upper)).max(-build.head.clearance_m(&figure));
    let trunk_m = figure[Bone::LeftUpperArm].position.midpoint(figure[Bone::RightUpperArm].position)
        - figure[Bone::Spine].position;
    // An upright trunk cannot raise the shoulders by turning, so it is not asked to.
    let lever_m2 = level(trunk_m).length_squared() + 0.1 * trunk_m.length_squared();
    (trunk_m.cross(Vec3::Y) * lift_m / lever_m2.max(1e-6)).clamp_length_max(LEAN_RAD) * nearness(&lower)
}
