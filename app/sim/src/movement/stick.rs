//! From a thumbstick to a direction.

use glam::{Quat, Vec2, Vec3};

/// The turn about the vertical that faces the way a head or a hand does. It is steady when that points up or down.
pub fn heading(rotation: Quat) -> Quat {
    let (forward, up) = (rotation * Vec3::NEG_Z, rotation * Vec3::Y);
    // Looking down, the top of the head points the way; looking up, the chin. Nearer level, roll must not steer.
    let steepness = ((forward.y.abs() - 0.8) / 0.2).max(0.0);
    let way = forward - up * (forward.y * steepness * steepness * 2.0);
    Quat::from_rotation_y(f32::atan2(-way.x, -way.z))
}

/// The level direction that a stick (right, forward) asks for, relative to a head or a hand and in the same space.
/// Its length is the stick's, up to 1.
pub fn stick_direction(stick: Vec2, relative_to: Quat) -> Vec3 {
    heading(relative_to) * Vec3::new(stick.x, 0.0, -stick.y).clamp_length_max(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_direction_is_steady_through_straight_up_and_down_and_ignores_roll() {
        let yaw = Quat::from_rotation_y(0.7);
        let off = |rotation: Quat| stick_direction(Vec2::Y, yaw * rotation).angle_between(yaw * Vec3::NEG_Z);
        for pitch in -105..=105 {
            assert!(off(Quat::from_rotation_x((pitch as f32).to_radians())) < 1.0e-3, "pitch {pitch}");
        }
        for wobble in [Quat::from_rotation_y(0.02), Quat::from_rotation_y(-0.02), Quat::from_rotation_z(0.02)] {
            assert!(off(Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2) * wobble) < 0.03);
        }
        assert!(off(Quat::from_rotation_x(-0.8) * Quat::from_rotation_z(1.5)) < 1.0e-3);
    }

    #[test]
    fn the_stick_is_analogue_and_no_faster_on_the_diagonal() {
        assert!(stick_direction(Vec2::new(0.3, 0.0), Quat::IDENTITY).abs_diff_eq(Vec3::X * 0.3, 1.0e-6));
        assert!((stick_direction(Vec2::ONE, Quat::IDENTITY).length() - 1.0).abs() < 1.0e-6);
    }
}
