//! Coloured triangles, and the simple solids that the level and the props are put together from.

use glam::{Vec2, Vec3};

use crate::{Image, Primitive};

/// A linear colour from the `0xRRGGBB` of a colour picker.
pub fn srgb(hex: u32) -> Vec3 {
    let [_, rgb @ ..] = hex.to_be_bytes();
    Vec3::from_array(rgb.map(|byte| (f32::from(byte) / 255.0).powf(2.2)))
}

/// A square texture with the linear colour that `color` gives for each texel's coordinates.
pub fn image(size: u32, color: impl Fn(Vec2) -> Vec3) -> Image {
    let texel = |index: u32| {
        let linear = color((Vec2::new((index % size) as f32, (index / size) as f32) + 0.5) / size as f32);
        let [r, g, b] = linear.to_array().map(|value| (value.powf(1.0 / 2.2) * 255.0 + 0.5) as u8);
        [r, g, b, u8::MAX]
    };
    Image { width: size, height: size, rgba: (0..size * size).flat_map(texel).collect(), ..Image::default() }
}

/// A corner of a triangle.
#[derive(Clone, Copy, Debug)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub color: Vec3,
}

/// A mesh being put together.
#[derive(Clone, Debug, Default)]
pub struct Shape {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u32; 3]>,
}

impl Shape {
    /// A box between two opposite corners.
    pub fn cuboid(min: Vec3, max: Vec3, color: Vec3) -> Shape {
        let mut shape = Shape::default();
        let ring =
            |y| [(min.x, min.z), (min.x, max.z), (max.x, max.z), (max.x, min.z)].map(|(x, z)| Vec3::new(x, y, z));
        let (low, high) = (ring(min.y), ring(max.y));
        for i in 0..4 {
            shape.face(&[low[i], low[(i + 1) % 4], high[(i + 1) % 4], high[i]], color);
        }
        shape.face(&high, color);
        shape.face(&[low[3], low[2], low[1], low[0]], color);
        shape
    }

    /// Adds a flat convex polygon, anticlockwise from the front.
    pub fn face(&mut self, corners: &[Vec3], color: Vec3) {
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize();
        let first = self.vertices.len() as u32;
        self.vertices.extend(corners.iter().map(|&position| Vertex { position, normal, color }));
        self.triangles.extend((2..corners.len() as u32).map(|i| [first, first + i - 1, first + i]));
    }

    /// Adds another shape's triangles.
    pub fn add(&mut self, other: Shape) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(other.vertices);
        self.triangles.extend(other.triangles.iter().map(|triangle| triangle.map(|index| first + index)));
    }

    /// The finished triangles.
    pub fn into_primitive(self, material: usize) -> Primitive {
        Primitive {
            positions: self.vertices.iter().map(|vertex| vertex.position).collect(),
            normals: self.vertices.iter().map(|vertex| vertex.normal).collect(),
            uvs: vec![Vec2::ZERO; self.vertices.len()],
            colors: self.vertices.iter().map(|vertex| vertex.color.extend(1.0)).collect(),
            indices: self.triangles.into_flattened(),
            material: Some(material),
            ..Primitive::default()
        }
    }
}
