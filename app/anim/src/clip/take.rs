//! Clips from a performer's motion.

use echoform_assets::{BodyPose, Bone, Joints, Proportions, Side, Take};
use glam::Vec3;

use super::Clip;
use crate::Skeleton;

impl Clip {
    /// A take, which any BVH, VRMA or humanoid glTF clip can be read as, for [`Skeleton::humanoid`] with these
    /// `proportions`. Limbs keep their directions, travel scales with the legs, and planted feet stay on the floor.
    /// The take's edits are applied, and its markers are kept.
    pub fn from_take(proportions: &Proportions, take: &Take) -> Clip {
        let take = &take.edited();
        let scale = leg_length_m(proportions) / leg_length_m(&take.proportions).max(1e-6);
        let intervals = take.frames.len().saturating_sub(1).max(1);
        let rest = Skeleton::humanoid(proportions).rest().clone();
        let clip = Clip::from_frames(&rest, take.duration_s() as f32, intervals, |time_s, pose| {
            let source = take.sample(f64::from(time_s)).pose;
            let mut body = BodyPose { hips_m: source.hips_m * scale, ..source };
            body.hips_m.y += clearance_m(&source, &take.proportions) * scale - clearance_m(&body, proportions);
            pose.set_body(&body);
        });
        clip.with_markers(take.markers.clone())
    }
}

fn leg_length_m(proportions: &Proportions) -> f32 {
    proportions.offsets_m[Bone::LeftLowerLeg].length() + proportions.offsets_m[Bone::LeftFoot].length()
}

/// The joint of a foot that is least above its standing height, and by how much.
fn lowest(joints: &Joints, proportions: &Proportions) -> (Bone, f32) {
    let soles = Side::BOTH.into_iter().flat_map(|side| [Bone::LeftFoot.on(side), Bone::LeftToes.on(side)]);
    let heights = soles.map(|bone| (bone, joints[bone].position.y - proportions.rest_position_m(bone).y));
    heights.fold((Bone::LeftFoot, f32::INFINITY), |low, next| if next.1 < low.1 { next } else { low })
}

fn clearance_m(body: &BodyPose, proportions: &Proportions) -> f32 {
    lowest(&body.joints(proportions), proportions).1
}

/// How fast the ground passes under a humanoid's gait: the lower foot's median speed relative to the gait's own
/// travel, over the part of `span_s` in which it is on the floor.
pub(crate) fn planted_speed_mps(clip: &Clip, skeleton: &Skeleton, span_s: [f32; 2]) -> Option<f32> {
    const SAMPLES: usize = 90;
    let proportions = skeleton.proportions()?;
    let step_s = (span_s[1] - span_s[0]) / SAMPLES as f32;
    let mut pose = skeleton.rest().clone();
    let frames: Vec<Joints> = (0..=SAMPLES)
        .map(|sample| {
            clip.sample(span_s[0] + sample as f32 * step_s, &mut pose);
            pose.to_body().joints(proportions)
        })
        .collect();
    let travel: Vec3 = (frames[SAMPLES][Bone::Hips].position - frames[0][Bone::Hips].position) / SAMPLES as f32;
    let mut contacts: Vec<(f32, f32)> = frames
        .windows(2)
        .map(|pair| {
            let (bone, height_m) = lowest(&pair[0], proportions);
            (height_m, (travel + pair[0][bone].position - pair[1][bone].position).with_y(0.0).length() / step_s.abs())
        })
        .collect();
    contacts.sort_by(|a, b| a.0.total_cmp(&b.0));
    let floor_m = contacts[0].0 + 0.04 * leg_length_m(proportions);
    contacts.retain(|contact| contact.0 <= floor_m);

    contacts.sort_by(|a, b| a.1.total_cmp(&b.1));
    contacts.get(contacts.len() / 2).map(|contact| contact.1)
}
