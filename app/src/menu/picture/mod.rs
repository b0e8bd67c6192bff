//! The menu's pictures: an avatar in a pose, and a miniature of a scene.
//!
//! They are drawn on the CPU, on a worker. That keeps extra passes off a headset's GPU, and shows avatars and levels
//! that were never uploaded to it.

mod easel;
mod raster;

use std::f32::consts::PI;

use echoform_anim::AvatarPose;
use echoform_assets::{BodyPose, Bone, Joints, Rigid, Side};
use echoform_body::fit_live;
use echoform_sim::{Figure, Poser, World};
use egui::{Color32, ColorImage};
use glam::{Affine3A, Quat, Vec2, Vec3, Vec3Swizzles, vec3};

pub use easel::Easel;
pub use raster::{Camera, Raster};

use super::kit::theme::CYAN;
use crate::session::{Costume, Restored};
use raster::Cutaway;

/// From the front and a little to one side of a body that faces -Z.
pub const FRONT_YAW_RAD: f32 = PI - 0.5;
/// How much of a level is in a miniature.
const MINIATURE_RADIUS_M: f32 = 2.8;
const ENEMY_TINT: Vec3 = vec3(0.8, 0.22, 1.3);

/// An avatar that is having its picture made.
#[derive(Clone, Copy)]
pub struct Sitter<'a>(pub &'a Costume);

impl Sitter<'_> {
    /// About how tall it is, allowing for a large head.
    pub fn height_m(&self) -> f32 {
        let proportions = self.0.retarget.proportions();
        let eyes_m = proportions.eye_height_m();
        (eyes_m * 1.08).max(2.0 * eyes_m - proportions.rest_position_m(Bone::Head).y).max(0.1)
    }

    /// A camera that has room for it to reach up, standing at `spot_m`.
    pub fn camera(&self, spot_m: Vec3, yaw_rad: f32, zoom: f32) -> Camera {
        let height_m = self.height_m();
        Camera {
            target_m: spot_m + Vec3::Y * 0.5 * height_m,
            yaw_rad,
            pitch_rad: 0.24,
            height_m: 1.4 * height_m / zoom,
        }
    }

    fn draw(&self, raster: &mut Raster, world_from_stage: Rigid, pose: &AvatarPose, tint: Vec3) {
        let mut stage_from_nodes = vec![Affine3A::IDENTITY; self.0.retarget.node_count()];
        self.0.retarget.stage_from_nodes(pose, &mut stage_from_nodes);
        let nodes: Vec<_> = stage_from_nodes.iter().map(|&node| Some(world_from_stage.to_affine() * node)).collect();
        raster.model(&self.0.avatar.model, &nodes, tint, None);
    }

    /// Finishes a picture of it in this pose, on a lit floor that is ruled so that travel shows.
    pub fn on_a_floor(&self, mut raster: Raster, pose: &BodyPose, spot_m: Vec3) -> ColorImage {
        self.draw(&mut raster, Rigid::IDENTITY, &(*pose).into(), Vec3::ONE);
        let (joints, height_m) = (self.0.retarget.joints(&(*pose).into()), self.height_m());
        raster.finish(|at_m| floor(at_m / height_m, spot_m.xz() / height_m, &joints, height_m))
    }

    /// Standing at ease.
    pub fn portrait(&self, size: [usize; 2]) -> ColorImage {
        let mut pose = BodyPose::rest(self.0.retarget.proportions());
        for side in Side::BOTH {
            pose.local[Bone::LeftUpperArm.on(side)] = Quat::from_rotation_z(-1.2 * side.sign());
            pose.local[Bone::LeftLowerArm.on(side)] = Quat::from_rotation_y(0.35 * side.sign());
            for bone in Bone::fingers(side).into_iter().skip(1).flatten() {
                pose.local[bone] = Quat::from_rotation_z(-0.3 * side.sign());
            }
        }
        self.on_a_floor(Raster::new(size, self.camera(Vec3::ZERO, FRONT_YAW_RAD, 1.15)), &pose, Vec3::ZERO)
    }
}

/// The floor's colour at a point. Both points are measured in the sitter's heights.
fn floor(at: Vec2, middle: Vec2, joints: &Joints, height_m: f32) -> Color32 {
    let pool = 1.0 - at.distance_squared(middle) / 0.5;
    if pool <= 0.0 {
        return Color32::TRANSPARENT;
    }
    let from_rule = (at * 4.0 - (at * 4.0).round()).abs().min_element();
    let rule = (1.0 - from_rule / 0.035).max(0.0);
    let shade = |bone: Bone| {
        let joint = joints[bone].position / height_m;
        (1.0 - at.distance(joint.xz()) / (0.11 + 0.25 * joint.y.abs())).max(0.0) / (1.0 + 3.0 * joint.y.abs())
    };
    let shadow: f32 =
        [Bone::LeftFoot, Bone::LeftToes, Bone::RightFoot, Bone::RightToes, Bone::Hips].map(shade).iter().sum();
    CYAN.gamma_multiply(pool * pool * (0.2 + 0.3 * rule) * (1.0 - shadow).max(0.0))
}

/// The level round the player of a save, seen from in front and then turned by `turn_rad`.
///
/// The save must have been fitted to `world`.
pub fn miniature(
    size: [usize; 2],
    Restored { save, place, wardrobe }: &Restored,
    world: &World,
    turn_rad: f32,
) -> ColorImage {
    let state = save.state();
    let player = state.player().figure(&place.level.at(state.tick()));
    let hips = player.world_joints()[Bone::Hips];
    let feet_m = vec3(hips.position.x, player.world_from_stage.position.y, hips.position.z);
    let yaw_rad = heading_rad(hips.rotation) + FRONT_YAW_RAD + turn_rad;
    let height_m = (4.0 * size[1] as f32 / size[0] as f32).max(2.9);
    let mut raster = Raster::new(size, Camera { target_m: feet_m + Vec3::Y * 0.7, yaw_rad, pitch_rad: 0.42, height_m });

    let mut world_from_nodes = place.level.world_from_nodes().to_vec();
    place.level.pose_nodes(state.tick() as f64, &mut world_from_nodes);
    let shown = world_from_nodes.into_iter().zip(place.level.looks()).map(|(node, look)| look.visible.then_some(node));
    let cutaway = Cutaway { centre_m: feet_m, radius_m: MINIATURE_RADIUS_M };
    raster.model(&place.model, &shown.collect::<Vec<_>>(), Vec3::ONE, Some(cutaway));

    let mut stand = |costume: &Costume, figure: &Figure, tint: Vec3| {
        let pose = fit_live(&costume.retarget, &figure.pose, &figure.proportions);
        Sitter(costume).draw(&mut raster, figure.world_from_stage, &pose, tint);
    };
    stand(&wardrobe.worn, &player, Vec3::ONE);
    let mut poser = Poser::default();
    for enemy in state.enemies() {
        let figure = save.enemy_figure(enemy, world, &mut poser);
        if figure.world_joints()[Bone::Hips].position.distance(feet_m) < MINIATURE_RADIUS_M {
            stand(wardrobe.get(enemy.avatar()), &figure, ENEMY_TINT);
        }
    }
    raster.finish(|_| Color32::TRANSPARENT)
}

/// How far a body is turned about the vertical, judged by its sideways axis, which stays level as it bends.
pub fn heading_rad(rotation: Quat) -> f32 {
    let right = rotation * Vec3::X;
    (-right.z).atan2(right.x)
}
