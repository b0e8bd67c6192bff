//! Where the menu and the notices hang in the stage, and where a ray meets the menu.

use echoform_assets::Rigid;
use echoform_render::Camera;
use glam::{Quat, Vec2, Vec3};

/// From the eyes: beyond the hands, and low enough for a relaxed neck.
const MENU_OFFSET_M: Vec3 = Vec3::new(0.0, -0.18, -1.2);
pub(super) const PANEL_WIDTH_M: f32 = 1.3;
const NOTICES_OFFSET_M: Vec3 = Vec3::new(0.0, -0.4, -1.3);
/// A player who has walked this far from the menu gets it in front again.
const MENU_LEASH_M: f32 = 2.6;
/// Notices trail the head by this long. Anything fixed to the view is unpleasant to read.
const NOTICES_LAG_S: f32 = 0.35;

/// The whole sheet's, of which the HUD fills the middle: its letters are then a degree high at arm's length.
pub(super) const WRIST_WIDTH_M: f32 = 0.42;
const ABOVE_WRIST_M: f32 = 0.08;
/// A wrist this near the middle of the view is being read, until it is this far from it. Equal, it would flicker.
const READING_RAD: [f32; 2] = [0.45, 0.65];

/// A panel at `offset_m` from the eyes, by their heading alone, and tilted to face them.
fn facing(head: Rigid, offset_m: Vec3) -> Rigid {
    let heading = echoform_sim::heading(head.rotation);
    Rigid::new(head.position + heading * offset_m, heading * Quat::from_rotation_x(offset_m.y.atan2(-offset_m.z)))
}

#[derive(Debug, Default)]
pub(super) struct Placement {
    /// The panel's pose, and whether that is the menu's.
    placed: Option<(Rigid, bool)>,
    is_reading_wrist: bool,
}

impl Placement {
    /// Brings the panel in front at the next update.
    pub fn reset(&mut self) {
        self.placed = None;
    }

    /// The panel in the stage: the menu stays where it opened, and the notices follow.
    pub fn update(&mut self, head: Rigid, is_menu: bool, dt_s: f32) -> Rigid {
        let wanted = facing(head, if is_menu { MENU_OFFSET_M } else { NOTICES_OFFSET_M });
        let pose = match self.placed {
            Some((pose, true)) if is_menu && pose.position.distance(head.position) < MENU_LEASH_M => pose,
            Some((pose, false)) if !is_menu => pose.lerp(wanted, 1.0 - (-dt_s / NOTICES_LAG_S).exp()),
            _ => wanted,
        };
        self.placed = Some((pose, is_menu));
        pose
    }

    /// A panel over a wrist and facing the eyes, while they look at it.
    pub fn over_wrist(&mut self, head: Rigid, wrist_m: Vec3) -> Option<Rigid> {
        let middle_m = wrist_m + Vec3::Y * ABOVE_WRIST_M;
        let off_rad = head.forward().angle_between(middle_m - head.position);
        self.is_reading_wrist = off_rad < READING_RAD[usize::from(self.is_reading_wrist)];
        let facing = Camera::looking_at(head.position, middle_m, Camera::default().fov).world_from_eye.rotation;
        self.is_reading_wrist.then_some(Rigid::new(middle_m, facing))
    }
}

/// Where a ray meets the front of a panel's plane.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hit {
    /// From (0, 0) at the top left to (1, 1) at the bottom right, and beyond those off the panel.
    pub place: Vec2,
}

impl Hit {
    pub fn find(ray: Rigid, panel: Rigid, size_m: Vec2) -> Option<Hit> {
        let ray = panel.inverse() * ray;
        let distance_m = ray.position.z / -ray.forward().z;
        let point = ray.position + ray.forward() * distance_m;
        let place = Vec2::new(point.x, -point.y) / size_m + 0.5;
        (ray.position.z > 0.0 && ray.forward().z < -0.05).then_some(Hit { place })
    }

    pub fn is_on_panel(&self) -> bool {
        self.place.cmpge(Vec2::ZERO).all() && self.place.cmple(Vec2::ONE).all()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wrist_has_a_panel_only_while_it_is_looked_at() {
        let (eyes_m, wrist_m, mut placement) = (Vec3::Y * 1.6, Vec3::new(0.0, 1.22, -0.3), Placement::default());
        let mut at_pitch =
            |pitch_rad| placement.over_wrist(Rigid::new(eyes_m, Quat::from_rotation_x(pitch_rad)), wrist_m);
        assert_eq!(
            [0.0, -0.2, -0.7, -0.2, 0.0].map(|pitch| at_pitch(pitch).is_some()),
            [false, false, true, true, false]
        );
        let panel = at_pitch(-0.7).unwrap();
        assert!(panel.forward().dot((panel.position - eyes_m).normalize()) > 0.999, "it is read from its +Z side");
    }

    #[test]
    fn the_menu_opens_ahead_stays_put_and_is_hit_from_the_front_only() {
        let head = Rigid::new(Vec3::new(1.0, 1.6, 2.0), Quat::from_rotation_y(1.0) * Quat::from_rotation_x(-1.4));
        let mut placement = Placement::default();
        let panel = placement.update(head, true, 0.01);
        assert_eq!(placement.update(Rigid::new(head.position, Quat::IDENTITY), true, 0.01), panel);

        let size_m = Vec2::new(1.0, 0.5);
        let hit = Hit::find(Rigid::new(head.position, panel.rotation), panel, size_m).unwrap();
        assert!(hit.place.abs_diff_eq(Vec2::splat(0.5), 1e-4));
        let top_left = panel * Rigid::new(Vec3::new(-0.4, 0.2, 1.0), Quat::IDENTITY);
        assert!(Hit::find(top_left, panel, size_m).unwrap().place.abs_diff_eq(Vec2::splat(0.1), 1e-4));
        let behind = panel * Rigid::new(Vec3::NEG_Z, Quat::from_rotation_y(std::f32::consts::PI));
        assert!(Hit::find(behind, panel, size_m).is_none());
    }
}
