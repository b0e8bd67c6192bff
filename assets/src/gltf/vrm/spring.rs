//! Spring bones and their colliders.

use glam::Vec3;
use serde_json::Value;

use super::optional_node;
use crate::gltf::accessor::Data;
use crate::gltf::scene::Places;
use crate::gltf::values::{fraction, index, items, number, unity_vector, vector};
use crate::{Collider, ColliderShape, Model, Result, Spring, SpringJoint};

/// The most that a step may test, which is a hundred times what a heavy avatar asks for.
const MOST_PAIRS: usize = 1_000_000;

pub fn read_version_1(extension: &Value, places: &Places, data: &Data, model: &mut Model) -> Result<()> {
    let mut left_out = 0;
    let collider = |source: &Value| {
        let extended = shape(&source["extensions"]["VRMC_springBone_extended_collider"]["shape"]);
        let found = optional_node(&source["node"], places).zip(extended.or_else(|| shape(&source["shape"])));
        left_out += usize::from(found.is_none());
        found.map(|(node, shape)| add_collider(Collider { node, shape }, &mut model.colliders))
    };
    let colliders: Vec<Option<usize>> = items(&extension["colliders"]).map(collider).collect();
    let group = |group: &Value| items(&group["colliders"]).filter_map(|it| *colliders.get(index(it)?)?).collect();
    let groups: Vec<Vec<usize>> = items(&extension["colliderGroups"]).map(group).collect();

    for source in items(&extension["springs"]) {
        let mut spring = spring(source, &source["name"], &groups, places, data)?;
        let listed: Vec<&Value> = items(&source["joints"]).collect();
        for pair in listed.windows(2) {
            let [node, tail] = [pair[0], pair[1]].map(|joint| optional_node(&joint["node"], places));
            let mut above_tail = tail.into_iter().flat_map(|tail| model.lineage(tail)).skip(1);
            match node.filter(|&node| above_tail.any(|above| above == node)) {
                Some(node) => {
                    let joint = joint(pair[0], &pair[0]["stiffness"], vector(&pair[0]["gravityDir"]));
                    spring.joints.push(SpringJoint { node, tail, ..joint });
                }
                None => left_out += 1,
            }
        }
        model.springs.push(spring);
    }
    finish(left_out, model);
    Ok(())
}

pub fn read_version_0(animation: &Value, places: &Places, data: &Data, model: &mut Model) -> Result<()> {
    let group = |group: &Value| {
        let Some(node) = optional_node(&group["node"], places) else { return Vec::new() };
        let sphere = |source: &Value| {
            let ends = [unity_vector(&source["offset"]).unwrap_or_default(); 2];
            let shape = ColliderShape::Capsule { ends, radius: size(&source["radius"]), keeps_inside: false };
            add_collider(Collider { node, shape }, &mut model.colliders)
        };
        items(&group["colliders"]).map(sphere).collect()
    };
    let groups: Vec<Vec<usize>> = items(&animation["colliderGroups"]).map(group).collect();
    let mut children = vec![Vec::new(); model.nodes.len()];
    model.nodes.iter().enumerate().for_each(|(at, node)| node.parent.iter().for_each(|&up| children[up].push(at)));

    let (mut swings, mut left_out) = (vec![false; model.nodes.len()], 0);
    for source in items(&animation["boneGroups"]) {
        let mut spring = spring(source, &source["comment"], &groups, places, data)?;
        // The key is misspelt in the specification.
        let shared = joint(source, &source["stiffiness"], unity_vector(&source["gravityDir"]));
        let roots = || items(&source["bones"]).filter(|root| index(root).is_some()).map(|it| optional_node(it, places));
        left_out += roots().filter(Option::is_none).count();
        let mut pending: Vec<usize> = roots().flatten().collect();
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut swings[node], true) {
                spring.joints.push(SpringJoint { node, tail: children[node].first().copied(), ..shared });
                pending.extend(&children[node]);
            }
        }
        model.springs.push(spring);
    }
    finish(left_out, model);
    Ok(())
}

fn finish(left_out: usize, model: &mut Model) {
    model.springs.retain(|spring| !spring.joints.is_empty());
    if left_out > 0 {
        model
            .warnings
            .push(format!("spring joints or colliders that name a wrong node are left out: it has {left_out}"));
    }
    let pairs: usize = model.springs.iter().map(|spring| spring.joints.len() * spring.colliders.len()).sum();
    if pairs > MOST_PAIRS {
        model.springs.iter_mut().for_each(|spring| spring.colliders.clear());
        model.warnings.push(format!("its colliders are left out: they make {pairs} tests; the limit is {MOST_PAIRS}"));
    }
}

/// A spring with no joints yet.
fn spring(source: &Value, name: &Value, groups: &[Vec<usize>], places: &Places, data: &Data) -> Result<Spring> {
    let mut colliders = Vec::new();
    for group in items(&source["colliderGroups"]).filter_map(|group| groups.get(index(group)?)) {
        data.spend(group.len(), size_of::<usize>())?;
        colliders.extend(group);
    }
    let name = name.as_str().unwrap_or_default().to_owned();
    Ok(Spring { name, colliders, center: optional_node(&source["center"], places), ..Spring::default() })
}

fn joint(source: &Value, stiffness: &Value, gravity: Option<Vec3>) -> SpringJoint {
    SpringJoint {
        stiffness: number(stiffness).unwrap_or(1.0).max(0.0),
        drag: fraction(&source["dragForce"]).unwrap_or(0.5),
        gravity: gravity.unwrap_or(Vec3::NEG_Y) * number(&source["gravityPower"]).unwrap_or(0.0),
        radius: size(&source["hitRadius"]),
        ..SpringJoint::default()
    }
}

fn shape(shape: &Value) -> Option<ColliderShape> {
    let (kind, source) = ["sphere", "capsule", "plane"].into_iter().find_map(|kind| Some((kind, shape.get(kind)?)))?;
    let point = |key: &str| vector(&source[key]).unwrap_or_default();
    Some(match kind {
        "plane" => ColliderShape::Plane { point: point("offset"), normal: point("normal").normalize_or(Vec3::Z) },
        _ => ColliderShape::Capsule {
            ends: [point("offset"), point(if kind == "sphere" { "offset" } else { "tail" })],
            radius: size(&source["radius"]),
            keeps_inside: source["inside"] == true,
        },
    })
}

fn size(value: &Value) -> f32 {
    number(value).unwrap_or(0.0).max(0.0)
}

fn add_collider(collider: Collider, colliders: &mut Vec<Collider>) -> usize {
    colliders.push(collider);
    colliders.len() - 1
}
