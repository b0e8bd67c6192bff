//! Mends a recording with hindsight: dropouts, jitter, and the joints that were estimated as it was made.

use std::collections::VecDeque;

use echoform_assets::take::{Frames, Packed, Packer, Seen};
use echoform_assets::{BodyPose, Bone, Result, TakeFrame};
use glam::{Quat, Vec3, Vec4};

use super::Progress;
use super::dropouts::Dropouts;
use crate::math::smoothstep;
use crate::stages::Estimate;

/// Each frame is replaced by the parabola that best fits those within this time. Unlike an average, that keeps the
/// peak of a punch. Longer would round off a clap.
const SMOOTHING_S: f64 = 0.045;
/// Jitter is no larger than these. A greater change would be the smoothing ringing round a jump.
const JITTER_M: f32 = 0.005;
const JITTER_RAD: f32 = 0.035;
/// A bone that was shown this far from where it was tracked was animated, and needs none of the mending.
const ANIMATED_RAD: f32 = 0.3;
const PROGRESS_FRAMES: usize = 512;

/// A recording without its jitter and dropouts, and with its estimated joints solved again. Its edit is left out.
pub fn clean(take: &dyn Frames, progress: Progress) -> Result<Packed> {
    let (count, proportions, dropouts) = (take.frame_count(), take.proportions(), Dropouts::find(take));
    let smooth = smoothed(count, take.fps(), |index| dropouts.frame(index));
    let mut packer = Packer::new(take.fps(), &proportions)?;
    let estimate = Estimate::default();
    for (index, (frame, _)) in estimate.hindsight(smooth, take.fps(), &proportions).enumerate() {
        if index.is_multiple_of(PROGRESS_FRAMES) {
            progress(index as f32 / count as f32)?;
        }
        let seen = take.seen(index).map(|seen| mended_too(seen, &take.frame(index).pose, &frame.pose));
        packer.push(&frame, take.face(index).as_ref(), seen.as_ref())?;
    }
    let mut cleaned = packer.finish(&proportions)?;
    (cleaned.markers, cleaned.props) = (take.markers().to_vec(), take.props().into());
    Ok(cleaned)
}

fn smoothed(count: usize, fps: f64, frame: impl Fn(usize) -> TakeFrame) -> impl Iterator<Item = TakeFrame> {
    let most = (SMOOTHING_S * fps) as usize;
    let mut near: VecDeque<TakeFrame> = (0..most.min(count)).map(&frame).collect();
    (0..count).map(move |index| {
        near.extend((index + most < count).then(|| frame(index + most)));
        if index > most {
            near.pop_front();
        }
        let (at, reach) = (index.min(most), most.min(index).min(count - 1 - index));
        let mut smooth = near[at];
        if reach < 2 {
            return smooth;
        }
        let (mut hips_m, mut turns) = (Vec3::ZERO, [Vec4::ZERO; Bone::COUNT]);
        let m = reach as f32;
        for (other, step) in near.range(at - reach..=at + reach).zip(0..) {
            // Savitzky and Golay's weights.
            let weight = 3.0 * (3.0 * m * (m + 1.0) - 1.0 - 5.0 * (step as f32 - m).powi(2))
                / ((2.0 * m + 3.0) * (4.0 * m * m - 1.0));
            hips_m += (other.pose.hips_m - smooth.pose.hips_m) * weight;
            for ((turn, &own), &other) in turns.iter_mut().zip(&smooth.pose.local.0).zip(&other.pose.local.0) {
                *turn += (Vec4::from(other) * own.dot(other).signum() - Vec4::from(own)) * weight;
            }
        }
        smooth.pose.hips_m += hips_m.clamp_length_max(JITTER_M);
        for (own, turn) in smooth.pose.local.0.iter_mut().zip(turns) {
            *own = Quat::from_vec4(Vec4::from(*own) + turn.clamp_length_max(JITTER_RAD / 2.0)).normalize();
        }
        smooth
    })
}

/// Gives what was seen the mending that its tracked parts have had, or it would jump as an animation set in.
fn mended_too(mut seen: Seen, tracked: &BodyPose, mended: &BodyPose) -> Seen {
    let likeness =
        |bone: Bone| 1.0 - smoothstep(0.0, ANIMATED_RAD, seen.pose.local[bone].angle_between(tracked.local[bone]));
    let shares = Bone::ALL.map(likeness);
    seen.pose.hips_m += (mended.hips_m - tracked.hips_m) * shares[Bone::LeftUpperLeg as usize];
    for (bone, share) in Bone::ALL.into_iter().zip(shares) {
        seen.pose.local[bone] *= Quat::IDENTITY.lerp(tracked.local[bone].conjugate() * mended.local[bone], share);
    }
    seen
}
