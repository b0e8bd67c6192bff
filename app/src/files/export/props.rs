//! What a take's props look like, and their nodes in a GLB.

use std::collections::HashMap;

use echoform_assets::export::Glb;
use echoform_assets::take::PropTrack;
use echoform_assets::{Material, Mesh, Model, Node, Primitive, Result, builtin};
use glam::{BVec3, Vec3, Vec4};

use super::Clip;

/// The built-in axe, or else a box of the prop's size to swap the real model in for.
pub(crate) fn model(track: &PropTrack) -> Model {
    if track.model == PropTrack::AXE {
        return builtin::axe();
    }
    let mut cuboid = Primitive { material: Some(0), ..Primitive::default() };
    for (axis, is_high) in (0..3).flat_map(|axis| [(axis, false), (axis, true)]) {
        let first = cuboid.positions.len() as u32;
        cuboid
            .indices
            .extend(if is_high { [0, 1, 3, 0, 3, 2] } else { [0, 3, 1, 0, 2, 3] }.map(|corner| first + corner));
        for corner in 0..4 {
            let mut high = BVec3::FALSE;
            for (step, is_high) in [is_high, corner & 1 == 1, corner & 2 == 2].into_iter().enumerate() {
                high.set((axis + step) % 3, is_high);
            }
            cuboid.positions.push(Vec3::select(high, track.bounds_m[1], track.bounds_m[0]));
            cuboid.normals.push(Vec3::AXES[axis] * if is_high { 1.0 } else { -1.0 });
        }
    }
    let base_color = Vec4::new(0.8, 0.45, 0.18, 1.0);
    Model {
        nodes: vec![Node { name: "stand-in".into(), mesh: Some(0), ..Node::default() }],
        meshes: vec![Mesh { name: "stand-in".into(), primitives: vec![cuboid], ..Mesh::default() }],
        materials: vec![Material { name: "stand-in".into(), base_color, ..Material::default() }],
        ..Model::default()
    }
}

/// Adds a node for each prop, which clips share where they name it alike. Gives each clip's slots, and how many there are.
pub(super) fn add(glb: &mut Glb, clips: &[Clip], avatar: &Model) -> Result<(Vec<Vec<usize>>, usize)> {
    let (mut known, mut slots) = (HashMap::new(), Vec::new());
    for (_, take) in clips {
        let mut own: Vec<usize> = Vec::new();
        for track in take.props() {
            let base = if track.name.is_empty() { "prop" } else { &track.name };
            let is_free = |name: &String| {
                avatar.node_named(name).is_none() && known.get(name).is_none_or(|slot| !own.contains(slot))
            };
            let mut names = (1..).map(|number| if number == 1 { base.to_owned() } else { format!("{base} {number}") });
            let name = names.find(is_free).unwrap_or_default();
            if !known.contains_key(&name) {
                let mut model = model(track);
                // Importers rename the second of two nodes with one name, which might be the one that moves.
                model.nodes.iter_mut().for_each(|node| node.name = format!("{name} mesh"));
                known.insert(name.clone(), glb.add_prop(&name, Some(&model))?);
            }
            own.push(known[&name]);
        }
        slots.push(own);
    }
    Ok((slots, known.len()))
}
