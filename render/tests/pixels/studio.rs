//! What the tests share: one renderer, simple models, and ways to measure a picture.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use echoform_assets::{Image, Material, Mesh, Model, Node, Primitive};
use echoform_render::{
    Camera, DrawList, Fov, Gpu, GpuModel, GpuOptions, OffscreenTarget, Preset, Renderer, Sky, Stats,
};
use glam::{Vec2, Vec3, vec3};

pub const SIDE: u32 = 128;

/// Shared, because a software driver takes seconds to compile its shaders.
pub fn renderer() -> MutexGuard<'static, Renderer> {
    static RENDERER: LazyLock<Mutex<Renderer>> =
        LazyLock::new(|| Mutex::new(Renderer::new(&validated_gpu(), Preset::Quest2).unwrap()));
    RENDERER.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn validated_gpu() -> Gpu {
    Gpu::new(&GpuOptions { validation: true, ..GpuOptions::default() }).unwrap()
}

/// Nothing, in the dark, seen from 2 m in front of the origin, where the picture spans -2 to 2 m.
pub fn dark_list() -> DrawList {
    let mut list = DrawList::default();
    list.sky = Sky::BLACK;
    list.set_camera(Camera::looking_at(Vec3::Z * 2.0, Vec3::ZERO, Fov::symmetric(90f32.to_radians(), 1.0)));
    list
}

pub fn shoot(list: &DrawList) -> Picture {
    let mut renderer = renderer();
    let target = OffscreenTarget::new(&renderer, [SIDE; 2]).unwrap();
    capture(&mut renderer, target, list)
}

pub fn capture(renderer: &mut Renderer, mut target: OffscreenTarget, list: &DrawList) -> Picture {
    let (image, stats) = renderer.capture(&mut target, list).unwrap();
    assert_eq!(renderer.gpu().validation_log().messages().first(), None);
    Picture { image, stats, camera: list.eyes[0] }
}

pub struct Picture {
    pub image: Image,
    pub stats: Stats,
    camera: Camera,
}

impl Picture {
    pub fn pixel(&self, x: u32, y: u32) -> [u8; 3] {
        let [r, g, b, alpha] = self.image.rgba.as_chunks().0[(y * self.image.width + x) as usize];
        assert_eq!(alpha, 255);
        [r, g, b]
    }

    /// The pixel that shows a point of the world to the first eye.
    pub fn at(&self, point: Vec3) -> [u8; 3] {
        let place = self.camera.project(point).unwrap() * SIDE as f32;
        self.pixel(place.x as u32, place.y as u32)
    }

    /// The same with its alpha.
    pub fn rgba_at(&self, point: Vec3) -> [u8; 4] {
        let place = (self.camera.project(point).unwrap() * SIDE as f32).as_uvec2();
        self.image.rgba.as_chunks().0[(place.y * self.image.width + place.x) as usize]
    }

    /// The light of one channel in one view: how many whole pixels' worth there is, and where its middle is in pixels.
    pub fn light(&self, view: u32, channel: usize) -> (f32, Vec2) {
        let (mut sum, mut moment) = (0.0, Vec2::ZERO);
        for (x, y) in (0..SIDE * SIDE).map(|index| (index % SIDE, index / SIDE)) {
            let light = (f32::from(self.pixel(view * SIDE + x, y)[channel]) / 255.0).powf(2.2);
            sum += light;
            moment += (Vec2::new(x as f32, y as f32) + 0.5) * light;
        }
        (sum, moment / sum)
    }
}

pub fn is_near(pixel: [u8; 3], expected: [u8; 3]) -> bool {
    pixel.iter().zip(expected).all(|(&value, expected)| value.abs_diff(expected) <= 2)
}

pub fn unlit(color: Vec3) -> Material {
    Material { base_color: color.extend(1.0), unlit: true, ..Material::default() }
}

/// A texture with a left and a right half.
pub fn stripes(left: [u8; 4], right: [u8; 4]) -> Image {
    Image { width: 32, height: 1, rgba: [left.repeat(16), right.repeat(16)].concat(), ..Image::default() }
}

/// A square round the origin that faces +Z.
pub fn square(side_m: f32, material: Material) -> Model {
    let corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)];
    let primitive = Primitive {
        positions: corners.map(|(x, y)| vec3(x, y, 0.0) * side_m).to_vec(),
        normals: vec![Vec3::Z; 4],
        uvs: corners.map(|(x, y)| Vec2::new(0.5 + x, 0.5 - y)).to_vec(),
        indices: vec![0, 1, 2, 0, 2, 3],
        material: Some(0),
        ..Primitive::default()
    };
    Model {
        nodes: vec![Node { mesh: Some(0), ..Node::default() }],
        meshes: vec![Mesh { name: String::new(), primitives: vec![primitive], ..Mesh::default() }],
        materials: vec![material],
        ..Model::default()
    }
}

pub fn prop(model: &Model) -> GpuModel {
    renderer().uploader().prop(model).unwrap()
}

pub fn level(model: &Model) -> GpuModel {
    renderer().uploader().level(model).unwrap()
}
