//! Small levels for tests, and a measure of distance that shares no code with the collision queries.

use echoform_assets::{Channel, Interpolation, Keys, Mesh, Model, Node, Primitive, RawClip, Transform};
use glam::{Affine3A, DVec3, Quat, Vec3};

use super::Level;

pub type Triangles = Vec<[Vec3; 3]>;

/// A surface through (distance ahead, height) points, facing up and back.
pub fn strip(profile: &[(f32, f32)], half_width: f32) -> Triangles {
    let corner = |(ahead, height): (f32, f32), side: f32| Vec3::new(side * half_width, height, -ahead);
    let span = |pair: &[(f32, f32)]| {
        quad([corner(pair[0], -1.0), corner(pair[0], 1.0), corner(pair[1], 1.0), corner(pair[1], -1.0)])
    };
    profile.windows(2).flat_map(span).collect()
}

pub fn quad([a, b, c, d]: [Vec3; 4]) -> Triangles {
    vec![[a, b, c], [a, c, d]]
}

pub fn floor() -> Triangles {
    strip(&[(-500.0, 0.0), (500.0, 0.0)], 500.0)
}

/// A closed box, facing out.
pub fn block(centre: impl Into<Vec3>, half: impl Into<Vec3>) -> Triangles {
    let (centre, half) = (centre.into(), half.into());
    let side = |axis: usize, sign: f32| {
        let (out, u, v) = (Vec3::AXES[axis] * sign, Vec3::AXES[(axis + 1) % 3] * sign, Vec3::AXES[(axis + 2) % 3]);
        quad([-u - v, u - v, u + v, v - u].map(|corner| centre + (out + corner) * half))
    };
    (0..3).flat_map(|axis| [side(axis, 1.0), side(axis, -1.0)]).flatten().collect()
}

pub fn moved(triangles: &[[Vec3; 3]], by: Affine3A) -> Triangles {
    triangles.iter().map(|corners| corners.map(|corner| by.transform_point3(corner))).collect()
}

/// A model under construction. Every node is a child of one root, which places the whole level.
pub struct Scene(pub Model);

impl Scene {
    pub fn new(triangles: Triangles) -> Scene {
        Scene(Model { nodes: vec![Node::default()], ..Model::default() }).with(triangles)
    }

    pub fn placed(mut self, translation: Vec3, rotation: Quat) -> Scene {
        self.0.nodes[0].local = Transform { translation, rotation, scale: Vec3::ONE };
        self
    }

    pub fn with(mut self, triangles: Triangles) -> Scene {
        let positions: Vec<Vec3> = triangles.into_iter().flatten().collect();
        let primitive = Primitive { indices: (0..positions.len() as u32).collect(), positions, ..Primitive::default() };
        self.0.nodes.push(Node { parent: Some(0), mesh: Some(self.0.meshes.len()), ..Node::default() });
        self.0.meshes.push(Mesh { primitives: vec![primitive], ..Mesh::default() });
        self
    }

    pub fn marker(mut self, name: &str, translation: Vec3) -> Scene {
        let local = Transform { translation, ..Transform::IDENTITY };
        self.0.nodes.push(Node { name: name.to_owned(), parent: Some(0), local, ..Node::default() });
        self
    }

    /// The newest node.
    pub fn node(&mut self) -> &mut Node {
        self.0.nodes.last_mut().unwrap()
    }

    pub fn extra(mut self, key: &str, value: impl Into<serde_json::Value>) -> Scene {
        self.node().extras.insert(key.to_owned(), value.into());
        self
    }

    /// Gives the newest node a clip of its own.
    pub fn keyed(mut self, times_s: Vec<f32>, keys: Keys) -> Scene {
        let duration_s = *times_s.last().unwrap();
        let channel = Channel { node: self.0.nodes.len() - 1, interpolation: Interpolation::Linear, times_s, keys };
        self.0.clips.push(RawClip { duration_s, channels: vec![channel], ..RawClip::default() });
        self
    }

    /// Moves the newest node at a steady velocity for a minute.
    pub fn gliding(self, velocity_mps: Vec3) -> Scene {
        self.keyed(vec![0.0, 60.0], Keys::Translation(vec![Vec3::ZERO, velocity_mps * 60.0]))
    }

    /// Turns the newest node steadily for a minute.
    pub fn spinning(self, axis_rad_per_s: Vec3) -> Scene {
        let times_s: Vec<f32> = (0..=480).map(|key| key as f32 / 8.0).collect();
        let turns = times_s.iter().map(|time_s| Quat::from_scaled_axis(axis_rad_per_s * *time_s)).collect();
        self.keyed(times_s, Keys::Rotation(turns))
    }

    pub fn level(&self) -> Level {
        Level::new(&self.0).unwrap()
    }
}

/// The distance from a segment to a triangle, by searching along the segment, where it has one minimum.
pub fn distance(a: DVec3, b: DVec3, triangle: &[Vec3; 3]) -> f64 {
    let at = |part: f64| point_distance(a.lerp(b, part), triangle.map(Vec3::as_dvec3));
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..if a == b { 0 } else { 20 } {
        let middle = (low + high) / 2.0;
        if at(middle) < at(middle + 1.0e-7) { high = middle + 1.0e-7 } else { low = middle }
    }
    at(low).min(at(high.min(1.0)))
}

fn point_distance(point: DVec3, [a, b, c]: [DVec3; 3]) -> f64 {
    let (u, v, w) = (b - a, c - a, point - a);
    let gram = u.dot(u) * v.dot(v) - u.dot(v).powi(2);
    let s = (v.dot(v) * w.dot(u) - u.dot(v) * w.dot(v)) / gram;
    let t = (u.dot(u) * w.dot(v) - u.dot(v) * w.dot(u)) / gram;
    if s >= 0.0 && t >= 0.0 && s + t <= 1.0 {
        return (w - u * s - v * t).length();
    }
    let to_edge = |from: DVec3, to: DVec3| {
        let part = (point - from).dot(to - from) / from.distance_squared(to);
        point.distance(from.lerp(to, part.clamp(0.0, 1.0)))
    };
    to_edge(a, b).min(to_edge(b, c)).min(to_edge(c, a))
}

/// How far an upright capsule is inside the nearest of some triangles, or how far clear, down to -0.05.
pub fn penetration(feet: Vec3, height_m: f32, radius_m: f32, triangles: &[[Vec3; 3]]) -> f64 {
    let (low, high) = (feet + Vec3::Y * radius_m, feet + Vec3::Y * (height_m - radius_m));
    let reach = radius_m + 0.05;
    let near = |[a, b, c]: &&[Vec3; 3]| {
        a.min(*b).min(*c).cmple(high + reach).all() && a.max(*b).max(*c).cmpge(low - reach).all()
    };
    let depths = triangles
        .iter()
        .filter(near)
        .map(|triangle| f64::from(radius_m) - distance(low.as_dvec3(), high.as_dvec3(), triangle));
    depths.fold(-0.05, f64::max)
}

/// A seeded generator (SplitMix64).
pub struct Random(pub u64);

impl Random {
    pub fn range(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        low + (high - low) * ((mixed >> 40) as f32 / (1 << 24) as f32)
    }

    pub fn chance(&mut self, probability: f32) -> bool {
        self.range(0.0, 1.0) < probability
    }

    /// In a cube around the origin.
    pub fn point(&mut self, half: f32) -> Vec3 {
        Vec3::new(self.range(-half, half), self.range(-half, half), self.range(-half, half))
    }

    pub fn yaw(&mut self) -> Quat {
        Quat::from_rotation_y(self.range(0.0, std::f32::consts::TAU))
    }
}

/// The triangles that stand still and stop characters.
pub fn fixed_triangles(level: &Level) -> Triangles {
    let faces = level.platform(0).soup.faces().iter().filter(|face| face.layers & crate::Layer::Characters.bit() != 0);
    faces.map(|face| *face.triangle.vertices()).collect()
}
