//! Frames the menu's pictures: an avatar in a pose, and the scene of a save. The scene's darkroom draws them.

mod easel;

use std::f32::consts::PI;
use std::sync::Arc;

pub use easel::Easel;
use echoform_assets::{BodyPose, Bone, Face, Rigid, Side};
use echoform_render::{Camera, Fov, Look};
use echoform_sim::{Figure, Layer, Poser, Shape, World};
use glam::{Quat, Vec3, vec3};

use crate::scene::picture::{Ground, Picture};
use crate::session::{Costume, Restored};

/// From the front and a little to one side of a body that faces -Z.
pub const FRONT_YAW_RAD: f32 = PI - 0.5;
/// A long lens, which keeps a reaching hand from growing.
const PORTRAIT_FOV_RAD: f32 = 0.35;
const MINIATURE_FOV_RAD: f32 = 0.75;
const ECHO_TINT: Vec3 = vec3(0.8, 0.22, 1.3);

/// From what a camera looks at to the camera, a metre long. A yaw of zero looks along -Z, and a pitch looks down.
fn boom(yaw_rad: f32, pitch_rad: f32) -> Vec3 {
    Quat::from_rotation_y(yaw_rad) * Quat::from_rotation_x(-pitch_rad) * Vec3::Z
}

fn fov(vertical_rad: f32, [width, height]: [u32; 2]) -> Fov {
    Fov::symmetric(vertical_rad, width as f32 / height as f32)
}

/// An avatar that is having its picture made.
#[derive(Clone, Copy)]
pub struct Sitter<'a>(pub &'a Arc<Costume>);

impl Sitter<'_> {
    /// About how tall it is, allowing for a large head.
    pub fn height_m(&self) -> f32 {
        let proportions = self.0.retarget.proportions();
        let eyes_m = proportions.eye_height_m();
        (eyes_m * 1.08).max(2.0 * eyes_m - proportions.rest_position_m(Bone::Head).y).max(0.1)
    }

    /// It in a pose for its own proportions, on a floor round `spot_m`. At a zoom of 1 it has room to reach up.
    pub fn on_a_floor(
        &self,
        (pose, face): (&BodyPose, Face),
        spot_m: Vec3,
        yaw_rad: f32,
        zoom: f32,
        size_px: [u32; 2],
    ) -> Picture {
        let height_m = self.height_m();
        let (span_m, hips_m) = (1.4 * height_m / zoom, pose.hips_m.y);
        // It follows a climb or a flight, but not a jump.
        let target_m = spot_m.with_y((0.5 * height_m).clamp(hips_m - 0.2 * span_m, hips_m + 0.4 * span_m));
        let eye_m = target_m + boom(yaw_rad, 0.2) * span_m / 2.0 / (PORTRAIT_FOV_RAD / 2.0).tan();
        let figure =
            Figure { world_from_stage: Rigid::IDENTITY, pose: *pose, proportions: *self.0.retarget.proportions() };
        Picture {
            size_px,
            camera: Camera::looking_at(eye_m, target_m, fov(PORTRAIT_FOV_RAD, size_px)),
            ground: Ground::Floor { spot_m, height_m },
            bodies: vec![(self.0.clone(), figure, face, Look::default())],
            things: Vec::new(),
            lines: Vec::new(),
        }
    }

    /// Standing at ease.
    pub fn portrait(&self, size_px: [u32; 2]) -> Picture {
        let mut pose = BodyPose::rest(self.0.retarget.proportions());
        for side in Side::BOTH {
            pose.local[Bone::LeftUpperArm.on(side)] = Quat::from_rotation_z(-1.2 * side.sign());
            pose.local[Bone::LeftLowerArm.on(side)] = Quat::from_rotation_y(0.35 * side.sign());
            for bone in Bone::fingers(side).into_iter().skip(1).flatten() {
                pose.local[bone] = Quat::from_rotation_z(-0.3 * side.sign());
            }
        }
        self.on_a_floor((&pose, Face::REST), Vec3::ZERO, FRONT_YAW_RAD, 1.15, size_px)
    }
}

/// The player of a save where they stood, seen from in front and then turned by `turn_rad`.
///
/// The save must have been fitted to `world`.
pub fn miniature(
    size_px: [u32; 2],
    Restored { save, place, wardrobe }: &Restored,
    world: &World,
    turn_rad: f32,
) -> Picture {
    let (state, level) = (save.state(), &place.level);
    let collision = level.at(state.tick());
    let player = state.player().figure(&collision);
    let hips = player.world_joints()[Bone::Hips];
    let away_m = boom(heading_rad(hips.rotation) + FRONT_YAW_RAD + turn_rad, 0.25) * 3.6;
    let free = collision.sweep(Shape::sphere(hips.position, 0.1), away_m, Layer::View).map_or(1.0, |hit| hit.fraction);
    // Pushed in by a wall, it widens to keep the whole body.
    let fov_rad = (2.0 * ((MINIATURE_FOV_RAD / 2.0).tan() / free.max(0.1)).atan()).min(1.6);

    let mut world_from_nodes = level.world_from_nodes().to_vec();
    state.pose_level(level, &mut world_from_nodes);
    let (mut poser, tinted) = (Poser::default(), Look { tint: ECHO_TINT.extend(1.0), ..Look::default() });
    let enemies = (state.enemies().iter()).map(|enemy| {
        (wardrobe.get(enemy.avatar()).clone(), save.enemy_figure(enemy, world, &mut poser), Face::REST, tinted)
    });
    Picture {
        size_px,
        camera: Camera::looking_at(hips.position + away_m * free, hips.position, fov(fov_rad, size_px)),
        ground: Ground::Level(place.clone(), world_from_nodes),
        bodies: enemies
            .chain([(wardrobe.worn.clone(), player, state.player().body().shown_face, Look::default())])
            .collect(),
        things: Vec::new(),
        lines: Vec::new(),
    }
}

/// How far a body is turned about the vertical, judged by its sideways axis, which stays level as it bends.
pub fn heading_rad(rotation: Quat) -> f32 {
    let right = rotation * Vec3::X;
    (-right.z).atan2(right.x)
}
