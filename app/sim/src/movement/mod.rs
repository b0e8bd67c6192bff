//! Quake's rules for turning a wish into a velocity. They know nothing of the level.

mod stick;
mod tuning;

use glam::DVec3;

pub use stick::{heading, stick_direction};
pub use tuning::{Presets, Tuning};

/// A level velocity after a time on the ground. `wish` is level, and no longer than 1.
pub(crate) fn on_ground(velocity: DVec3, wish: DVec3, tuning: &Tuning, dt_s: f64) -> DVec3 {
    let stop_speed = f64::from(tuning.stop_speed_mps);
    let braking = velocity.length().max(stop_speed) * f64::from(tuning.friction_per_s);
    let braked = velocity.move_towards(DVec3::ZERO, braking * dt_s);
    let wanted_speed = wish.length() * f64::from(tuning.max_speed_mps);
    // Friction has a floor at the stop speed. Without the same floor here, a light touch on the stick would lose to it.
    let acceleration = wanted_speed.max(stop_speed) * f64::from(tuning.acceleration_per_s);
    accelerate(braked, wish.normalize_or_zero(), wanted_speed, acceleration * dt_s)
}

/// A velocity after a time steering in the air, gravity aside.
pub(crate) fn in_air(velocity: DVec3, wish: DVec3, tuning: &Tuning, dt_s: f64) -> DVec3 {
    let wanted_speed = (wish.length() * f64::from(tuning.max_speed_mps)).min(f64::from(tuning.air_speed_mps));
    accelerate(velocity, wish.normalize_or_zero(), wanted_speed, f64::from(tuning.air_acceleration_mps2) * dt_s)
}

/// The upward speed of a jump from ground that is already lifting the character at `climb_mps`.
pub(crate) fn jump_speed(climb_mps: f64, tuning: &Tuning) -> f64 {
    let from_level = (2.0 * f64::from(tuning.gravity_mps2) * f64::from(tuning.jump_height_m)).sqrt();
    // Running up a steep slope rises as fast as a jump does, which would then never leave it.
    from_level.max(climb_mps + from_level / 2.0)
}

/// Only the speed along `direction` is limited, and nothing is ever taken away. That is why strafing gains speed.
fn accelerate(velocity: DVec3, direction: DVec3, wanted_speed: f64, most_gain: f64) -> DVec3 {
    velocity + direction * (wanted_speed - velocity.dot(direction)).clamp(0.0, most_gain.max(0.0))
}
