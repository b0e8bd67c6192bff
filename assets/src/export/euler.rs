//! Euler angles that change smoothly, as an animator's curves should.

use std::f64::consts::{PI, TAU};

use glam::{DVec3, EulerRot, Quat};

/// The orders to try, as axis numbers from outermost to innermost. The first is the one that most BVH files use.
const ORDERS: [([usize; 3], EulerRot); 3] =
    [([2, 0, 1], EulerRot::ZXY), ([2, 1, 0], EulerRot::ZYX), ([1, 2, 0], EulerRot::YZX)];
/// The sine of 70 degrees. Nearer than that to gimbal lock, small turns make the outer and inner angles swing.
const NEAR_LOCK: f32 = 0.94;

/// The angles of one joint, frame after frame.
#[derive(Clone)]
pub struct EulerCurve {
    /// Axis numbers, from outermost to innermost.
    pub axes: [usize; 3],
    order: EulerRot,
    last_rad: DVec3,
}

/// How near a joint's rotations have come to gimbal lock in each order.
#[derive(Clone, Copy, Default)]
pub struct Locks([f32; ORDERS.len()]);

impl Locks {
    pub fn note(&mut self, rotation: Quat) {
        // An order locks when the rotation carries its innermost axis onto its outermost.
        for (lock, ([outer, _, inner], _)) in self.0.iter_mut().zip(ORDERS) {
            *lock = lock.max((rotation * glam::Vec3::AXES[inner])[outer].abs());
        }
    }

    /// A curve in the usual order unless that comes near gimbal lock, and then in the one that stays furthest.
    pub fn curve(self) -> EulerCurve {
        let scored = self.0.map(|lock| lock.max(NEAR_LOCK)).into_iter().zip(ORDERS);
        let (axes, order) = scored.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(ORDERS[0], |(_, order)| order);
        EulerCurve { axes, order, last_rad: DVec3::ZERO }
    }
}

impl EulerCurve {
    /// Of all the angles that give `rotation`, those nearest to the last frame's, in degrees.
    pub fn next_degrees(&mut self, rotation: Quat) -> DVec3 {
        let plain = DVec3::from(rotation.as_dquat().normalize().to_euler(self.order));
        let flipped = DVec3::new(plain.x + PI, PI - plain.y, plain.z + PI);
        let last = self.last_rad;
        let [plain, flipped] = [plain, flipped].map(|angles| angles + ((last - angles) / TAU).round() * TAU);
        self.last_rad = if flipped.distance(last) < plain.distance(last) { flipped } else { plain };
        self.last_rad.map(f64::to_degrees)
    }
}
