//! Takes for tests.

use glam::{Quat, Vec3};

use super::{Take, TakeFrame};
use crate::{BodyPose, Bone, BoneMask, PerBone, Proportions, Rigid};

/// A take at 120 Hz in which `pose` changes the T-pose at each time.
pub fn performed(seconds: f32, mut pose: impl FnMut(f32, &mut TakeFrame)) -> Take {
    let proportions = Proportions::default();
    let frames = (0..=(seconds * 120.0).round() as u32).map(|index| {
        let mut frame = TakeFrame { pose: BodyPose::rest(&proportions), ..TakeFrame::default() };
        pose(index as f32 / 120.0, &mut frame);
        frame
    });
    Take { fps: 120.0, proportions, frames: frames.collect(), ..Take::default() }
}

/// Every bone waves about all three axes while the body walks and the root track turns.
pub fn dance(seconds: f32) -> Take {
    performed(seconds, |time_s, frame| {
        frame.pose.local = PerBone::from_fn(|bone| {
            let phase = Vec3::new(3.1, 4.3, 5.9) * time_s + Vec3::new(1.0, 2.0, 3.0) * f32::from(bone as u8);
            Quat::from_scaled_axis(phase.map(f32::sin) * 0.35)
        });
        frame.pose.hips_m += Vec3::new(0.3 * time_s, 0.05 * (7.0 * time_s).sin(), -0.8 * time_s);
        frame.root = Rigid::new(Vec3::new(2.0 * time_s, 0.0, 0.0), Quat::from_rotation_y(0.5 * time_s));
        frame.estimated = if time_s < 1.0 { BoneMask::subtree(Bone::RightHand) } else { BoneMask::NONE };
    })
}

/// The furthest that any joint is from its place in the other pose.
pub fn distance_m(a: &BodyPose, b: &BodyPose) -> f32 {
    let (a, b) = (a.joints(&Proportions::default()), b.joints(&Proportions::default()));
    Bone::ALL.into_iter().map(|bone| a[bone].position.distance(b[bone].position)).fold(0.0, f32::max)
}
