//! The built-in level.

use glam::{Vec3, vec3};

use super::shape::{Shape, srgb};
use crate::{Channel, Interpolation, Keys, Material, Mesh, Model, Node, RawClip, Transform};

/// The playground. The spawn is at the origin facing -Z, on a flat floor at y = 0.
pub fn level() -> Model {
    let mut model = Model { materials: vec![Material::default()], ..Model::default() };
    let mut add = |name: &str, translation: Vec3, shape: Option<Shape>| {
        let mesh = shape.map(|shape| {
            model.meshes.push(Mesh { name: name.into(), primitives: vec![shape.into_primitive(0)] });
            model.meshes.len() - 1
        });
        let local = Transform { translation, ..Transform::IDENTITY };
        model.nodes.push(Node { name: name.into(), mesh, local, ..Node::default() });
        model.nodes.len() - 1
    };
    let grey = srgb(0x8088a0);
    add("floor", Vec3::ZERO, Some(Shape::cuboid(vec3(-30.0, -1.0, -30.0), vec3(30.0, 0.0, 30.0), grey)));
    let mut glass = Shape::default();
    glass.face(&[vec3(-4.0, 0.0, 0.0), vec3(4.0, 0.0, 0.0), vec3(4.0, 3.5, 0.0), vec3(-4.0, 3.5, 0.0)], Vec3::ONE);
    let mirror = add("mirror", vec3(0.0, 0.0, -8.5), Some(glass));
    let at = vec3(12.0, 0.1, 0.0);
    let lift = add("lift", at, Some(Shape::cuboid(vec3(-1.5, -0.2, -1.5), vec3(1.5, 0.0, 1.5), grey)));
    add("spawn", Vec3::ZERO, None);
    add("place_studio", Vec3::ZERO, None);
    add("dummy", vec3(-14.0, 0.0, 0.0), None);
    add("axe_1", vec3(6.0, 1.0, -7.0), None);
    model.nodes[mirror].extras.insert("mirror".into(), true.into());
    let keys = Keys::Translation(vec![at, at + Vec3::Y * 6.0, at]);
    let channel = Channel { node: lift, interpolation: Interpolation::Linear, times_s: vec![0.0, 6.0, 12.0], keys };
    model.clips.push(RawClip { name: "lift".into(), duration_s: 12.0, channels: vec![channel] });
    model
}
