//! Bends the end of one motion into the start of another, so that pose and velocity both meet.

use glam::{Quat, Vec3};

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
    gap: Difference,
    outgoing: Difference,
    incoming: Difference,
}

impl Seam {
    /// Joins `before`, sampled at times up to zero, to `after`, sampled at times from zero.
    pub fn new(blend_s: f64, before: impl Fn(f64) -> BodyPose, after: impl Fn(f64) -> BodyPose) -> Seam {
        let (last, first) = (before(0.0), after(0.0));
        Seam {
            blend_s,
            gap: Difference::between(&last, &first),
            outgoing: Difference::between(&before(-VELOCITY_WINDOW_S), &last),
            incoming: Difference::between(&first, &after(VELOCITY_WINDOW_S)),
        }
    }

    /// Corrects the outgoing motion's pose at `remaining_s` before the join.
    pub fn apply(&self, pose: &mut BodyPose, remaining_s: f64) {
        if remaining_s >= self.blend_s {
            return;
        }
        // The two Hermite curves that start flat: one ends at height 1, the other with slope 1.
        let t = (1.0 - remaining_s / self.blend_s) as f32;
        let height = t * t * (3.0 - 2.0 * t);
        let slope = t * t * (t - 1.0) * (self.blend_s / VELOCITY_WINDOW_S) as f32;
        let correction = |gap: Vec3, outgoing: Vec3, incoming: Vec3| gap * height + (incoming - outgoing) * slope;
        let Seam { gap, outgoing, incoming, .. } = self;
        pose.hips_m += correction(gap.hips_m, outgoing.hips_m, incoming.hips_m);
        for bone in Bone::ALL {
            let turn = correction(gap.turns[bone], outgoing.turns[bone], incoming.turns[bone]);
            pose.local[bone] = (Quat::from_scaled_axis(turn) * pose.local[bone]).normalize();
        }
    }
}
