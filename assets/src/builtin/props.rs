//! Things that are held and thrown.

use glam::vec3;

use super::shape::{Shape, srgb};
use crate::{Material, Mesh, Model, Node};

/// The throwing axe. Its grip is at the origin, its handle runs along +Y to 0.40 m and its edge faces -Z.
pub fn axe() -> Model {
    let mut shape = Shape::cuboid(vec3(-0.012, -0.1, -0.016), vec3(0.012, 0.4, 0.016), srgb(0x30343f));
    shape.add(Shape::cuboid(vec3(-0.006, 0.25, -0.17), vec3(0.006, 0.4, 0.0), srgb(0xd0d4dc)));
    Model {
        nodes: vec![Node { name: "axe".into(), mesh: Some(0), ..Node::default() }],
        meshes: vec![Mesh { name: "axe".into(), primitives: vec![shape.into_primitive(0)] }],
        materials: vec![Material::default()],
        ..Model::default()
    }
}
