//! Bends the end of one motion into the start of another, so that pose and velocity both meet.

use glam::{Quat, Vec3};

use super::version::Moment;
use crate::{BodyPose, Bone, PerBone};

/// Velocities are measured over this long, which is enough to see past tracking noise.
const VELOCITY_WINDOW_S: f64 = 1.0 / 60.0;

/// What must be added to one pose to get another.
struct Difference {
    hips_m: Vec3,
    /// Axis times angle, in the parent's space.
    turns: PerBone<Vec3>,
}

impl Difference {
    fn between(from: &BodyPose, to: &BodyPose) -> Difference {
        let turn = |bone: Bone| {
            let turn = to.local[bone] * from.local[bone].conjugate();
            if turn.w < 0.0 { -turn } else { turn }.to_scaled_axis()
        };
        // Only height: travel along the floor is the timeline's to join up.
        Difference { hips_m: Vec3::Y * (to.hips_m.y - from.hips_m.y), turns: PerBone::from_fn(turn) }
    }
}

/// A correction that grows from nothing over the last `blend_s` before a join.
///
/// It is added to the outgoing motion. A cross-fade would need frames from beyond the join, which a loop of the
/// whole take does not have.
pub struct Seam {
    blend_s: f64,
    /// How much higher the floor is after the join.
    rise_m: f32,
    gap: Difference,
    outgoing: Difference,
    incoming: Difference,
}

impl Seam {
    /// Joins `before`, sampled at times up to zero, to `after`, sampled at times from zero.
    pub fn new(blend_s: f64, before: impl Fn(f64) -> Moment, after: impl Fn(f64) -> Moment) -> Seam {
        let (last, first) = (before(0.0), after(0.0));
        Seam {
            blend_s,
            rise_m: first.floor_m - last.floor_m,
            gap: Difference::between(&last.frame.pose, &first.frame.pose),
            outgoing: Difference::between(&before(-VELOCITY_WINDOW_S).frame.pose, &last.frame.pose),
            incoming: Difference::between(&first.frame.pose, &after(VELOCITY_WINDOW_S).frame.pose),
        }
    }

    /// How much of the gap is closed at `remaining_s` before the join.
    pub fn share(&self, remaining_s: f64) -> f32 {
        let t = if remaining_s < self.blend_s { (1.0 - remaining_s / self.blend_s) as f32 } else { 0.0 };
        t * t * (3.0 - 2.0 * t)
    }

    /// Corrects the outgoing motion at `remaining_s` before the join.
    pub fn apply(&self, moment: &mut Moment, remaining_s: f64) {
        if remaining_s >= self.blend_s {
            return;
        }
        // The two Hermite curves that start flat: one ends at height 1, the other with slope 1.
        let (t, height) = ((1.0 - remaining_s / self.blend_s) as f32, self.share(remaining_s));
        let slope = t * t * (t - 1.0) * (self.blend_s / VELOCITY_WINDOW_S) as f32;
        let correction = |gap: Vec3, outgoing: Vec3, incoming: Vec3| gap * height + (incoming - outgoing) * slope;
        let (Seam { gap, outgoing, incoming, .. }, pose) = (self, &mut moment.frame.pose);
        moment.floor_m += self.rise_m * height;
        pose.hips_m += correction(gap.hips_m, outgoing.hips_m, incoming.hips_m);
        for bone in Bone::ALL {
            let turn = correction(gap.turns[bone], outgoing.turns[bone], incoming.turns[bone]);
            pose.local[bone] = (Quat::from_scaled_axis(turn) * pose.local[bone]).normalize();
        }
    }
}
