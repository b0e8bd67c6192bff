//! `VRMC_node_constraint`.

use glam::Vec3;
use serde_json::Value;

use super::optional_node;
use crate::gltf::scene::Places;
use crate::gltf::schema::Document;
use crate::gltf::values::fraction;
use crate::{Constraint, ConstraintKind, Model};

pub fn read(document: &Document, places: &Places, model: &mut Model) {
    for (at, node) in document.nodes.iter().enumerate() {
        let (Some(extension), Ok(Some(place))) = (&node.extensions.constraint, places.get(at)) else { continue };
        match constraint(place, &extension["constraint"], places) {
            Some(_) if model.nodes[place].parent.is_none() => {
                model.warnings.push(format!("the constraint of nodes[{at}] is left out: the node has no parent"))
            }
            Some(constraint) => model.constraints.push(constraint),
            None => {
                model.warnings.push(format!("the constraint of nodes[{at}] is left out: its source or axis is wrong"))
            }
        }
    }
}

fn constraint(node: usize, kinds: &Value, places: &Places) -> Option<Constraint> {
    let (name, fields) = ["rotation", "roll", "aim"].into_iter().find_map(|name| Some((name, kinds.get(name)?)))?;
    let kind = match name {
        "roll" => ConstraintKind::Roll(axis(&fields["rollAxis"])?),
        "aim" => ConstraintKind::Aim(axis(&fields["aimAxis"])?),
        _ => ConstraintKind::Rotation,
    };
    let source = optional_node(&fields["source"], places).filter(|&source| source != node)?;
    Some(Constraint { node, source, kind, weight: fraction(&fields["weight"]).unwrap_or(1.0) })
}

/// From `X`, `PositiveX`, `NegativeX` and their like.
fn axis(name: &Value) -> Option<Vec3> {
    let name = name.as_str()?;
    let axis = Vec3::AXES[['X', 'Y', 'Z'].iter().position(|&letter| name.ends_with(letter))?];
    Some(if name.starts_with("Negative") { -axis } else { axis })
}
