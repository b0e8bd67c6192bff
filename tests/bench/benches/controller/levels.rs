//! Generated levels.

use echoform_assets::{Mesh, Model, Node, Primitive, Transform};
use glam::Vec3;

fn level(positions: Vec<Vec3>, indices: Vec<u32>, spawn: Vec3) -> Model {
    let local = Transform { translation: spawn, ..Transform::IDENTITY };
    Model {
        nodes: vec![
            Node { mesh: Some(0), ..Node::default() },
            Node { name: "spawn".to_owned(), local, ..Node::default() },
        ],
        meshes: vec![Mesh {
            primitives: vec![Primitive { positions, indices, ..Primitive::default() }],
            ..Mesh::default()
        }],
        ..Model::default()
    }
}

/// Rolling ground around the origin, two triangles a cell.
pub fn hills(cells: u32, cell_m: f32) -> Model {
    let along = |index: u32| (index as f32 - cells as f32 / 2.0) * cell_m;
    let vertex = |index: u32| {
        let (x, z) = (along(index % (cells + 1)), along(index / (cells + 1)));
        Vec3::new(x, 1.5 * (0.3 * x).sin() + (0.4 * z).sin(), z)
    };
    let cell = |index: u32| [0, cells + 1, 1, 1, cells + 1, cells + 2].map(|corner| index + index / cells + corner);
    level((0..(cells + 1).pow(2)).map(vertex).collect(), (0..cells * cells).flat_map(cell).collect(), Vec3::Y * 0.1)
}

/// A floor with two walls that meet at 19 degrees, 6 m ahead.
pub fn corner() -> Model {
    let floor = [[-9.0, 0.0, 9.0], [9.0, 0.0, 9.0], [9.0, 0.0, -9.0], [-9.0, 0.0, -9.0]];
    let wall = |x: f32| [[0.0, 0.0, -6.0], [x, 0.0, 0.0], [x, 4.0, 0.0], [0.0, 4.0, -6.0]];
    let positions = [floor, wall(-1.0), wall(1.0)].into_iter().flatten().map(Vec3::from).collect();
    level(positions, (0..3).flat_map(|quad| [0, 1, 2, 0, 2, 3].map(|corner| 4 * quad + corner)).collect(), Vec3::ZERO)
}
