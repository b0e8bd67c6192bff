//! What each colour means. They are linear.

use glam::{Vec3, vec3};

/// The player, and whatever is theirs to use.
pub const PLAYER: Vec3 = vec3(0.08, 0.72, 1.0);
/// The player's past: the double and the trail.
pub const PAST: Vec3 = vec3(0.42, 0.4, 1.0);
pub const ECHO: Vec3 = vec3(1.0, 0.06, 0.38);
pub const DUMMY: Vec3 = vec3(1.0, 0.42, 0.06);
pub const FIRE: Vec3 = vec3(1.0, 0.36, 0.07);
/// What an echo's outline gains as it winds up.
pub const WARNING: Vec3 = vec3(2.4, 1.5, 0.2);
pub const HURT: Vec3 = vec3(0.55, 0.01, 0.03);
pub const SHADE: Vec3 = vec3(0.005, 0.005, 0.025);
/// In the debug skeletons.
pub const RAW: Vec3 = vec3(1.0, 1.0, 1.0);
pub const TRACKED: Vec3 = vec3(0.1, 1.0, 0.35);
pub const ESTIMATED: Vec3 = vec3(1.0, 0.6, 0.05);
