//! Eyes and their projections.

use echoform_assets::Rigid;
use glam::{Affine3A, Mat3, Mat4, Quat, Vec2, Vec3, Vec4};

/// Nothing nearer than this is drawn. There is no far limit.
const NEAR_M: f32 = 0.04;

/// The angles from straight ahead to each edge of the picture, in radians, as OpenXR gives them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fov {
    /// Usually negative.
    pub left: f32,
    /// Usually positive.
    pub right: f32,
    /// Usually positive.
    pub up: f32,
    /// Usually negative.
    pub down: f32,
}

impl Fov {
    /// A centred view of this height, for a picture `aspect` times as wide as it is high.
    pub fn symmetric(vertical_rad: f32, aspect: f32) -> Fov {
        let up = vertical_rad / 2.0;
        let right = (up.tan() * aspect).atan();
        Fov { left: -right, right, up, down: -up }
    }

    /// The middle of the picture and half its size, on a plane 1 m ahead.
    pub(crate) fn window(self) -> (Vec2, Vec2) {
        let (low, high) = (Vec2::new(self.left.tan(), self.down.tan()), Vec2::new(self.right.tan(), self.up.tan()));
        ((low + high) / 2.0, (high - low) / 2.0)
    }
}

/// One eye, which looks along its -Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Where it is.
    pub world_from_eye: Rigid,
    /// How much it sees.
    pub fov: Fov,
}

impl Default for Camera {
    fn default() -> Camera {
        Camera { world_from_eye: Rigid::IDENTITY, fov: Fov::symmetric(1.2, 1.0) }
    }
}

impl Camera {
    /// An upright camera at `position` that faces `target`.
    pub fn looking_at(position: Vec3, target: Vec3, fov: Fov) -> Camera {
        let back = (position - target).normalize_or(Vec3::Z);
        let right = Vec3::Y.cross(back).normalize_or(Vec3::X);
        let rotation = Quat::from_mat3(&Mat3::from_cols(right, back.cross(right), back));
        Camera { world_from_eye: Rigid { position, rotation }, fov }
    }

    /// A left and a right eye, `separation_m` apart, either side of this one.
    pub fn stereo(self, separation_m: f32) -> [Camera; 2] {
        [-0.5, 0.5].map(|side| {
            let position = self.world_from_eye.transform_point(Vec3::X * side * separation_m);
            Camera { world_from_eye: Rigid { position, ..self.world_from_eye }, ..self }
        })
    }

    /// The unit direction through a place in the picture, from (0, 0) at its top left to (1, 1) at its bottom right.
    pub fn ray(&self, place: Vec2) -> Vec3 {
        let (middle, half) = self.fov.window();
        self.world_from_eye.rotation * (middle + half * Vec2::new(2.0, -2.0) * (place - 0.5)).extend(-1.0).normalize()
    }

    /// Where a point is in the picture, as [`Camera::ray`] measures it, unless it is behind the eye.
    pub fn project(&self, point: Vec3) -> Option<Vec2> {
        let clip = self.clip_from_eye() * self.world_from_eye.inverse().transform_point(point).extend(1.0);
        (clip.w > 0.0).then(|| Vec2::new(clip.x, clip.y) / clip.w * 0.5 + 0.5)
    }

    /// Vulkan's clip space, with y down, and depth from 1 at the near plane to 0 at infinity.
    fn clip_from_eye(&self) -> Mat4 {
        let (middle, half) = self.fov.window();
        Mat4::from_cols(
            Vec4::X / half.x,
            Vec4::NEG_Y / half.y,
            Vec4::new(middle.x / half.x, -middle.y / half.y, 0.0, -1.0),
            Vec4::Z * NEAR_M,
        )
    }

    /// This eye for the shaders, or its reflection in a plane whose normal points to its side.
    pub(crate) fn view(&self, height_px: u32, mirror: Option<Vec4>) -> crate::uniforms::View {
        let world_from_eye = mirror.map_or(Affine3A::IDENTITY, reflection) * self.world_from_eye.to_affine();
        let mut clip_from_world = self.clip_from_eye() * Mat4::from(world_from_eye.inverse());
        if let Some(plane) = mirror {
            // The mirror becomes the near plane, which clips what is behind it at no cost. The factor keeps depth
            // above zero out to 78 degrees from straight ahead.
            let mut rows = clip_from_world.transpose();
            rows.z_axis = rows.w_axis - plane * 0.2;
            clip_from_world = rows.transpose();
        }
        let (middle, half) = self.fov.window();
        let direction = |in_eye: Vec3| world_from_eye.transform_vector3(in_eye).extend(0.0);
        crate::uniforms::View {
            clip_from_world,
            eye: world_from_eye.translation.extend(2.0 * half.y.abs() / height_px as f32),
            ahead: direction(middle.extend(-1.0)),
            across: direction(Vec3::X * half.x),
            down: direction(Vec3::NEG_Y * half.y),
        }
    }
}

/// The reflection in the plane where `plane.dot(point.extend(1.0))` is zero.
pub(crate) fn reflection(plane: Vec4) -> Affine3A {
    let normal = plane.truncate();
    let [x, y, z] = Vec3::AXES.map(|axis| axis.reflect(normal));
    Affine3A::from_mat3_translation(Mat3::from_cols(x, y, z), -2.0 * plane.w * normal)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ray_projects_back_to_its_place_in_a_lopsided_view() {
        let fov = Fov { left: -0.9, right: 0.6, up: 0.7, down: -0.95 };
        let camera = Camera::looking_at(Vec3::new(1.0, 2.0, 3.0), Vec3::new(-4.0, 0.0, 1.0), fov);
        for place in [Vec2::ZERO, Vec2::ONE, Vec2::new(0.2, 0.9)] {
            let point = camera.world_from_eye.position + camera.ray(place) * 7.0;
            assert!(camera.project(point).unwrap().abs_diff_eq(place, 1e-5));
        }
        assert!(camera.ray(Vec2::ZERO).y > camera.ray(Vec2::Y).y, "the top of the picture is up");
    }
}
