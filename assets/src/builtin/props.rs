//! Things that are held and thrown.

use std::f32::consts::TAU;

use glam::{Vec3, vec3};

use super::shape::{Shape, srgb};
use crate::{Material, Mesh, Model, Node};

/// The throwing axe. Its grip is at the origin, its handle runs along +Y to 0.40 m and its edge faces -Z.
pub fn axe() -> Model {
    let (blade, edge) = head();
    let materials = vec![
        Material { name: "handle".into(), roughness: 0.5, ..Material::default() },
        Material { name: "steel".into(), metallic: 0.45, roughness: 0.3, ..Material::default() },
        Material { name: "edge".into(), emissive: srgb(0x4fe3ff) * 2.6, ..Material::default() },
    ];
    let primitives = [handle(), blade, edge].into_iter().zip(0..).map(|(shape, index)| shape.into_primitive(index));
    Model {
        nodes: vec![Node { name: "axe".into(), mesh: Some(0), ..Node::default() }],
        meshes: vec![Mesh { name: "axe".into(), primitives: primitives.collect(), ..Mesh::default() }],
        materials,
        ..Model::default()
    }
}

fn handle() -> Shape {
    let (grip, shell, copper) = (srgb(0x263049), srgb(0xc2dafa), srgb(0xf08a3c));
    // Height, how far the centre leans toward the edge, radius, and the colour from here up.
    let stations = [
        (-0.100, 0.010, 0.013, copper),
        (-0.090, 0.009, 0.021, copper),
        (-0.076, 0.005, 0.018, grip),
        (-0.050, 0.001, 0.015, grip),
        (0.020, 0.0, 0.0165, grip),
        (0.075, -0.002, 0.015, copper),
        (0.085, -0.002, 0.017, shell),
        (0.170, -0.006, 0.015, shell),
        (0.280, -0.001, 0.016, grip),
        (0.400, 0.002, 0.014, grip),
    ];
    let rings = stations.map(|(y, lean, radius, _): (f32, f32, f32, Vec3)| {
        let angles = (0..14).map(|corner| corner as f32 * TAU / 14.0);
        angles.map(|angle| vec3(angle.sin() * radius * 0.78, y, angle.cos() * radius - lean)).collect::<Vec<_>>()
    });
    let mut shape = Shape::default();
    for (pair, (.., color)) in rings.windows(2).zip(stations) {
        shape.band(&pair[0], &pair[1], [color; 2]);
    }
    shape.face(&rings[0].iter().rev().copied().collect::<Vec<_>>(), copper);
    shape.face(&rings[rings.len() - 1], grip);
    shape
}

/// The bearded blade, and its glowing edge.
fn head() -> (Shape, Shape) {
    let (dark, steel) = (srgb(0x3a4258), srgb(0xc2dafa));
    // From the spike to the edge: z, the lowest and highest y, half the thickness, and how far the section bows forward.
    let sections: [([f32; 5], Vec3); 10] = [
        ([0.075, 0.338, 0.342, 0.001, 0.0], steel),
        ([0.030, 0.322, 0.376, 0.011, 0.0], dark),
        ([0.019, 0.305, 0.388, 0.017, 0.0], dark),
        ([-0.022, 0.305, 0.388, 0.017, 0.0], steel),
        ([-0.036, 0.317, 0.380, 0.011, 0.004], steel),
        ([-0.068, 0.306, 0.382, 0.009, 0.006], steel),
        ([-0.094, 0.270, 0.392, 0.0075, 0.012], steel),
        ([-0.108, 0.232, 0.402, 0.0065, 0.022], dark),
        ([-0.124, 0.218, 0.410, 0.0030, 0.024], Vec3::ZERO),
        ([-0.135, 0.208, 0.416, 0.0002, 0.026], Vec3::ZERO),
    ];
    let rings = sections.map(|([z, low, high, half_thickness, bow], _)| {
        let point = |step: u8, side: f32| {
            let along = f32::from(step) / 5.0;
            let lean = (high - low) * (along - 0.5) * bow * 4.0;
            vec3(side * half_thickness, low + (high - low) * along, z - bow * 4.0 * along * (1.0 - along) - lean)
        };
        (0..6).map(|step| point(step, -1.0)).chain((0..6).rev().map(|step| point(step, 1.0))).collect::<Vec<_>>()
    });
    let (mut blade, mut edge) = (Shape::default(), Shape::default());
    for (pair, (_, color)) in rings.windows(2).zip(sections) {
        let part = if color == Vec3::ZERO { &mut edge } else { &mut blade };
        part.band(&pair[0], &pair[1], [color; 2]);
    }
    (blade, edge)
}
