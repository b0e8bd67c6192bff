//! Bounding spheres, and the volumes that they are tested against.

use glam::{Affine3A, Mat4, Vec2, Vec3, Vec3A, Vec4, Vec4Swizzles};

use crate::camera::{Camera, reflection};

/// A ball.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Sphere {
    pub center: Vec3,
    pub radius_m: f32,
}

impl Sphere {
    /// A sphere round all of `spheres`, centred on their bounding box.
    pub(crate) fn around(spheres: impl Iterator<Item = Sphere> + Clone) -> Sphere {
        let grow = |(low, high): (Vec3, Vec3), sphere: Sphere| {
            (low.min(sphere.center - sphere.radius_m), high.max(sphere.center + sphere.radius_m))
        };
        let (low, high) = spheres.clone().fold((Vec3::MAX, Vec3::MIN), grow);
        let center = low * 0.5 + high * 0.5;
        let radius_m = spheres.map(|sphere| sphere.center.distance(center) + sphere.radius_m).fold(0.0, f32::max);
        Sphere { center, radius_m }
    }

    pub(crate) fn around_points(points: impl Iterator<Item = Vec3> + Clone) -> Sphere {
        Sphere::around(points.map(|center| Sphere { center, radius_m: 0.0 }))
    }

    pub(crate) fn transformed(self, transform: &Affine3A) -> Sphere {
        self.scaled(transform, largest_scale(transform))
    }

    /// As [`Sphere::transformed`], with the transform's [`largest_scale`] already known.
    pub(crate) fn scaled(self, transform: &Affine3A, scale: f32) -> Sphere {
        Sphere { center: transform.transform_point3(self.center), radius_m: self.radius_m * scale }
    }
}

pub(crate) fn largest_scale(transform: &Affine3A) -> f32 {
    let axes = transform.matrix3;
    axes.x_axis.length_squared().max(axes.y_axis.length_squared()).max(axes.z_axis.length_squared()).sqrt()
}

/// Four planes, laid out to be tested together. Their normals point inward.
#[derive(Clone, Copy, Debug)]
struct Planes(Mat4);

impl Planes {
    const EVERYWHERE: Planes = Planes(Mat4::ZERO);

    fn new([a, b, c, d]: [Vec4; 4]) -> Planes {
        Planes(Mat4::from_cols(a, b, c, d).transpose())
    }

    fn admit(&self, sphere: Sphere) -> bool {
        (self.0 * sphere.center.extend(1.0)).cmpge(Vec4::splat(-sphere.radius_m)).all()
    }
}

/// A convex space, outside which nothing shows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Volume([Planes; 3]);

impl Volume {
    /// One frustum that holds all that either eye sees, even when the displays are canted.
    pub fn of_eyes(eyes: &[Camera; 2]) -> Volume {
        Volume([Planes::new(frustum(eyes)), Planes::EVERYWHERE, Planes::EVERYWHERE])
    }

    /// What either eye sees in a rectangular mirror whose `plane` faces them.
    pub fn through_mirror(eyes: &[Camera; 2], plane: Vec4, corners: [Vec3; 4]) -> Volume {
        let reflect = reflection(plane);
        let reflected_frustum = frustum(eyes).map(|side| Mat4::from(reflect).transpose() * side);
        let behind = eyes.map(|eye| reflect.transform_point3(eye.world_from_eye.position));
        let middle = corners.iter().sum::<Vec3>() / 4.0;
        let edges = std::array::from_fn(|edge| {
            let (start, end) = (corners[edge], corners[(edge + 1) % 4]);
            let [first, second] = behind.map(|eye| {
                let normal = (start - eye).cross(end - eye).normalize_or_zero();
                let inward = normal * normal.dot(middle - eye).signum();
                inward.extend(-inward.dot(eye))
            });
            // Both planes hold the edge, so beyond it one of them admits all that the other does.
            if first.dot((start * 2.0 - behind[1]).extend(1.0)) >= 0.0 { first } else { second }
        });
        Volume([Planes::new(reflected_frustum), Planes::new(edges), Planes::new([plane; 4])])
    }

    /// The box that an orthographic projection sees.
    pub fn of_box(clip_from_world: Mat4) -> Volume {
        let rows = clip_from_world.transpose();
        let unit = |plane: Vec4| plane / plane.xyz().length();
        let (x, y, z, w) = (rows.x_axis, rows.y_axis, rows.z_axis, rows.w_axis);
        let (sides, ends) = ([w + x, w - x, w + y, w - y], [z, z, w - z, w - z]);
        Volume([Planes::new(sides.map(unit)), Planes::new(ends.map(unit)), Planes::EVERYWHERE])
    }

    pub fn admits(&self, sphere: Sphere) -> bool {
        self.0.iter().all(|planes| planes.admit(sphere))
    }

    /// False if all the corners are outside any one plane.
    pub fn admits_polygon(&self, corners: &[Vec3]) -> bool {
        self.0.iter().all(|planes| {
            let depths = corners.iter().map(|corner| planes.0 * corner.extend(1.0));
            depths.fold(Vec4::MIN, Vec4::max).cmpge(Vec4::ZERO).all()
        })
    }
}

fn frustum(eyes: &[Camera; 2]) -> [Vec4; 4] {
    let head = eyes[0].world_from_eye.rotation.slerp(eyes[1].world_from_eye.rotation, 0.5);
    let (mut low, mut high) = (Vec2::MAX, Vec2::MIN);
    for eye in eyes {
        for corner in [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE] {
            let ray = head.inverse() * eye.ray(corner);
            if ray.z > -1e-3 {
                // Wider than any one frustum can be.
                return [Vec4::ZERO; 4];
            }
            let tangent = ray.truncate() / -ray.z;
            (low, high) = (low.min(tangent), high.max(tangent));
        }
    }
    let inward = [(1.0, 0.0, low.x), (-1.0, 0.0, -high.x), (0.0, 1.0, low.y), (0.0, -1.0, -high.y)];
    inward.map(|normal| {
        let normal = head * Vec3A::from(normal).normalize();
        let [left, right] = eyes.map(|eye| normal.dot(eye.world_from_eye.position.into()));
        normal.extend(-left.min(right))
    })
}

#[cfg(test)]
mod tests {
    use glam::Quat;

    use super::*;
    use crate::Fov;

    fn canted_eyes() -> [Camera; 2] {
        let fov = Fov { left: -0.9, right: 0.7, up: 0.8, down: -0.9 };
        let mut eyes = Camera::looking_at(Vec3::new(0.3, 1.6, 2.0), Vec3::new(0.0, 1.2, 0.0), fov).stereo(0.064);
        eyes[0].world_from_eye.rotation *= Quat::from_rotation_y(0.17);
        eyes[1].world_from_eye.rotation *= Quat::from_rotation_y(-0.17);
        eyes
    }

    fn speck(center: Vec3) -> Sphere {
        Sphere { center, radius_m: 1e-3 }
    }

    #[test]
    fn one_frustum_holds_the_corners_of_both_eyes_and_nothing_behind() {
        let eyes = canted_eyes();
        let volume = Volume::of_eyes(&eyes);
        for eye in eyes {
            for (corner, distance_m) in [(Vec2::ZERO, 0.05), (Vec2::X, 90.0), (Vec2::Y, 90.0), (Vec2::ONE, 0.05)] {
                assert!(volume.admits(speck(eye.world_from_eye.position + eye.ray(corner) * distance_m)));
            }
        }
        assert!(!volume.admits(Sphere { center: Vec3::new(0.3, 1.6, 5.0), radius_m: 0.5 }));
        assert!(!volume.admits(Sphere { center: Vec3::new(20.0, 1.6, 0.0), radius_m: 1.0 }));
    }

    #[test]
    fn a_mirror_admits_what_either_eye_sees_in_it() {
        let eyes = canted_eyes();
        let corners = [(-0.5, 0.5), (0.5, 0.5), (0.5, 2.0), (-0.5, 2.0)].map(|(x, y)| Vec3::new(x, y, 0.0));
        let volume = Volume::through_mirror(&eyes, Vec4::Z, corners);
        for (eye, corner) in eyes.iter().flat_map(|eye| corners.map(|corner| (eye, corner))) {
            let bounced = (corner - eye.world_from_eye.position).reflect(Vec3::Z);
            assert!(volume.admits(speck(corner + bounced * 10.0)));
        }
        assert!(!volume.admits(speck(Vec3::new(0.0, 1.2, -1.0))), "behind the glass");
        assert!(!volume.admits(speck(Vec3::new(2.0, 1.2, 1.0))), "off to the side");
    }
}
