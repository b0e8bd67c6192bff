//! The built-in enemies, and their moves as takes of the built-in clips.

use echoform_anim::{Skeleton, builtin};
use echoform_assets::{BodyPose, Bone, Error, Marker, Proportions, Result, Take, TakeFrame};
use glam::Quat;

use crate::figure::eased;

pub(super) const DESIGNS: [&str; 3] = [
    include_str!("../../data/enemies/boxer.json"),
    include_str!("../../data/enemies/thrower.json"),
    include_str!("../../data/enemies/brute.json"),
];
const FPS: f32 = 60.0;
/// When the punch's clip has both fists up, which is how the kick is stood for.
const GUARD_S: f32 = 0.64;

pub(super) fn take(name: &str) -> Result<Take> {
    let (clip, hit_s, release_s) = match name {
        "punch" => ("punch", 0.25, 0.43),
        "kick" => ("punch", 0.3, 0.5),
        "chop" => ("throw", 0.28, 0.49),
        "throw" => ("throw", 0.26, 0.36),
        _ => return Err(Error::new(format!("{name:?} is not punch, kick, chop or throw"))),
    };
    let (clips, proportions) = (builtin::clips(), Proportions::default());
    let clip = clips.get(clip).ok_or_else(|| Error::new(format!("there is no built-in clip {clip:?}")))?;
    let mut pose = Skeleton::humanoid(&proportions).rest().clone();
    let frames = (0..=(clip.duration_s() * FPS) as usize).map(|frame| {
        let time_s = frame as f32 / FPS;
        clip.sample(if name == "kick" { GUARD_S } else { time_s }, &mut pose);
        TakeFrame {
            pose: if name == "kick" { kick(pose.to_body(), time_s) } else { pose.to_body() },
            ..TakeFrame::default()
        }
    });
    let mut take = Take { fps: FPS.into(), proportions, frames: frames.collect(), ..Take::default() };
    take.add_marker(hit_s, Marker::HIT);
    take.add_marker(release_s, Marker::RELEASE);
    Ok(take)
}

/// A front kick from a guard: the knee comes up, the shin snaps out and back, and the trunk leans away.
fn kick(mut pose: BodyPose, time_s: f32) -> BodyPose {
    let between = |from_s: f32, to_s: f32| eased(((time_s - from_s) / (to_s - from_s)).clamp(0.0, 1.0));
    let (raised, out) = (between(0.05, 0.32) - between(0.52, 0.85), between(0.28, 0.4) - between(0.46, 0.6));
    let leg = [(Bone::RightUpperLeg, 1.55), (Bone::RightLowerLeg, -1.8 + 1.7 * out), (Bone::RightFoot, -0.5 * out)];
    for (bone, forward_rad) in leg {
        pose.local[bone] = pose.local[bone].slerp(Quat::from_rotation_x(forward_rad), raised);
    }
    pose.local[Bone::Spine] *= Quat::from_rotation_x(0.15 * raised + 0.15 * out);
    pose
}
