//! Coloured triangles, which the level and the props are put together from.

use glam::{Affine3A, Vec2, Vec3, Vec4};

use crate::{Image, Primitive};

/// Neighbouring faces of a band are shaded as one curve when the cosine between them is above this.
const SMOOTH_COSINE: f32 = 0.8;

/// A linear colour from the `0xRRGGBB` of a colour picker.
pub fn srgb(hex: u32) -> Vec3 {
    let [_, rgb @ ..] = hex.to_be_bytes();
    Vec3::from_array(rgb.map(|byte| (f32::from(byte) / 255.0).powf(2.2)))
}

/// The coordinates of each texel's centre, row by row.
pub fn texels([width, height]: [u32; 2]) -> impl Iterator<Item = Vec2> {
    let centre = |index: u32, count: u32| (index as f32 + 0.5) / count as f32;
    (0..height).flat_map(move |y| (0..width).map(move |x| Vec2::new(centre(x, width), centre(y, height))))
}

/// An opaque texture with the linear colour that `color` gives for each texel.
pub fn image([width, height]: [u32; 2], color: impl Fn(Vec2) -> Vec3) -> Image {
    let texel = |uv| {
        let [r, g, b] = color(uv).to_array().map(|value| (value.powf(1.0 / 2.2) * 255.0 + 0.5) as u8);
        [r, g, b, u8::MAX]
    };
    Image { width, height, rgba: texels([width, height]).flat_map(texel).collect(), ..Image::default() }
}

/// A corner of a triangle.
#[derive(Clone, Copy, Debug)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: Vec2,
    pub color: Vec4,
}

impl Vertex {
    /// An opaque vertex with no texture coordinate.
    pub fn new(position: Vec3, normal: Vec3, color: Vec3) -> Vertex {
        Vertex { position, normal, uv: Vec2::ZERO, color: color.extend(1.0) }
    }
}

/// A mesh being put together. Corners are anticlockwise from the front.
#[derive(Clone, Debug, Default)]
pub struct Shape {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u32; 3]>,
}

/// The way that a polygon faces, or zero if it has no area.
pub fn facing(corners: &[Vec3]) -> Vec3 {
    let fan = corners[1..].windows(2).map(|side| (side[0] - corners[0]).cross(side[1] - corners[0]));
    fan.sum::<Vec3>().normalize_or_zero()
}

impl Shape {
    /// Adds a polygon that is convex, or a curved strip whose first and last corners are one of its ends.
    pub fn polygon(&mut self, corners: impl IntoIterator<Item = Vertex>) {
        let mut low = self.vertices.len() as u32;
        self.vertices.extend(corners);
        let mut high = self.vertices.len() as u32 - 1;
        while high - low >= 2 {
            self.triangles.push([low, low + 1, high]);
            if high - low > 2 {
                self.triangles.push([low + 1, high - 1, high]);
                high -= 1;
            }
            low += 1;
        }
    }

    /// Adds a flat polygon of one colour.
    pub fn face(&mut self, corners: &[Vec3], color: Vec3) {
        let normal = facing(corners);
        self.polygon(corners.iter().map(|&position| Vertex::new(position, normal, color)));
    }

    /// Joins two closed rings. It faces outward if they run anticlockwise as seen from beyond `to`.
    pub fn band(&mut self, from: &[Vec3], to: &[Vec3], [from_color, to_color]: [Vec3; 2]) {
        let count = from.len();
        let quad = |i: usize| [from[i], from[(i + 1) % count], to[(i + 1) % count], to[i]];
        let normals: Vec<Vec3> = (0..count).map(|i| facing(&quad(i))).collect();
        for (i, &normal) in normals.iter().enumerate().filter(|(_, normal)| **normal != Vec3::ZERO) {
            let toward =
                |other: Vec3| if normal.dot(other) > SMOOTH_COSINE { (normal + other).normalize() } else { normal };
            let (start, end) = (toward(normals[(i + count - 1) % count]), toward(normals[(i + 1) % count]));
            let looks = [(start, from_color), (end, from_color), (end, to_color), (start, to_color)];
            self.polygon(quad(i).into_iter().zip(looks).map(|(p, (normal, color))| Vertex::new(p, normal, color)));
        }
    }

    /// Adds a closed solid through coloured rings, which run as for [`Shape::band`].
    pub fn loft(&mut self, rings: &[(Vec<Vec3>, Vec3)]) {
        for pair in rings.windows(2) {
            self.band(&pair[0].0, &pair[1].0, [pair[0].1, pair[1].1]);
        }
        let ((first, first_color), (last, last_color)) = (&rings[0], &rings[rings.len() - 1]);
        self.face(&first.iter().rev().copied().collect::<Vec<_>>(), *first_color);
        self.face(last, *last_color);
    }

    /// Adds another shape's triangles.
    pub fn add(&mut self, other: &Shape, self_from_other: Affine3A) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(other.vertices.iter().map(|vertex| Vertex {
            position: self_from_other.transform_point3(vertex.position),
            normal: self_from_other.transform_vector3(vertex.normal).normalize(),
            ..*vertex
        }));
        self.triangles.extend(other.triangles.iter().map(|triangle| triangle.map(|index| first + index)));
    }

    /// The finished triangles.
    pub fn into_primitive(self, material: usize) -> Primitive {
        Primitive {
            positions: self.vertices.iter().map(|vertex| vertex.position).collect(),
            normals: self.vertices.iter().map(|vertex| vertex.normal).collect(),
            uvs: self.vertices.iter().map(|vertex| vertex.uv).collect(),
            colors: self.vertices.iter().map(|vertex| vertex.color).collect(),
            indices: self.triangles.into_flattened(),
            material: Some(material),
            ..Primitive::default()
        }
    }
}
