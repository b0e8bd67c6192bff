//! What arms and legs have in common.

use glam::Vec3;

use super::sample::Sample;
use crate::figure::{Figure, Limb};
use crate::math::arc;

/// A limb that is straighter than its elbow or knee being this far out of line bends the way that its hinge does.
const HINGE_M: f32 = 0.05;

/// Places the elbow or knee and the end where the limb's rotations carry them.
pub(super) fn attach(figure: &mut Figure, limb: Limb, sample: &Sample<'_>) {
    figure.attach(limb.lower, sample.proportions);
    figure.attach(limb.end, sample.proportions);
}

pub(super) fn is_tracked(limb: Limb, sample: &Sample<'_>) -> bool {
    sample.joint(limb.upper).is_some() && sample.joint(limb.lower).is_some()
}

/// Where the elbow or knee points once the posed limb has swung to `target_m`, as a tracker on it says or else as it
/// does now. Its length is about how far the joint is out of line.
pub(super) fn pole_m(figure: &Figure, limb: Limb, target_m: Vec3, sample: &Sample<'_>) -> Vec3 {
    let (root, hinge_m) = (figure[limb.upper], limb.bulge * HINGE_M * sample.size);
    if let Some(tracker) = sample.joint(limb.lower) {
        return tracker.position - root.position + tracker.rotation * hinge_m;
    }
    let swing = arc(figure[limb.end].position - root.position, target_m - root.position);
    swing * (figure[limb.lower].position - root.position + root.rotation * hinge_m)
}
