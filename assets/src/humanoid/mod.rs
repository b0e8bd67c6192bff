//! Finds the humanoid in a model: its bones, its exact T-pose, and its measurements.

mod even;
pub(crate) mod find;
mod fingers;
pub(crate) mod map;
pub(crate) mod measure;
mod mend;
pub(crate) mod names;
pub(crate) mod overrides;
mod plausible;
mod rest;
mod shape;
pub(crate) mod stance;
mod stumps;
pub(crate) mod t_pose;
pub(crate) mod tree;

use std::path::Path;

use glam::{Affine3A, Quat, Vec3};

use crate::{Avatar, Bone, Error, FoundBy, Model, PerBone, Proportions, Result, Rig, Transform, limits};
use find::Found;
use overrides::Overrides;
use stance::{Stance, squared, twist_rad};
use t_pose::Reference;
use tree::{BoneMap, Tree};

/// Reads a glTF, GLB, VRM or FBX humanoid, with the `NAME.bones.json` beside it if there is one.
pub fn read_avatar(path: &Path) -> Result<Avatar> {
    Avatar::from_model_at(path, crate::read_model(path)?)
}

/// Reads a glTF, GLB, VRM or FBX humanoid that has no side files.
pub fn parse_avatar(name: impl Into<String>, bytes: &[u8]) -> Result<Avatar> {
    Avatar::from_model(name, crate::parse_model(bytes)?)
}

impl Avatar {
    /// Finds the model's bones and its T-pose. Nodes that do not nest as the bones do are moved, and renumbered.
    pub fn from_model(name: impl Into<String>, model: Model) -> Result<Avatar> {
        rig(name.into(), model, &Overrides::default())
    }

    /// [`Avatar::from_model`] for a model read from `path`, with the `NAME.bones.json` beside it if there is one.
    pub fn from_model_at(path: &Path, model: Model) -> Result<Avatar> {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let overrides = overrides::read(path, &model)?;
        rig(name, model, &overrides).map_err(|error| error.in_file(path))
    }
}

fn rig(name: String, mut model: Model, overrides: &Overrides) -> Result<Avatar> {
    limits::at_most(model.nodes.len(), limits::AVATAR_NODES, "nodes in an avatar")?;
    limits::at_most(model.triangle_count(), limits::AVATAR_TRIANGLES, "triangles in an avatar")?;
    let Found { mut map, by: found_by, warnings } = stumps::find_or_add(&mut model, &overrides.bones)?;
    model.warnings.extend(warnings);
    even::even_out(&mut model, &map)?;
    let mut tree = Tree::new(&model);
    let mut reference = rest::reference_pose(&model, &map);
    let stance = Stance { map: &map, space_from_nodes: &reference };
    check_lengths(stance)?;
    if found_by != FoundBy::VrmMap && overrides.bones.is_empty() && stance.is_on_all_fours() {
        let unnamed = find::unnamed(&tree);
        let also = if unnamed.is_empty() { String::new() } else { format!(", and no {}", find::list(&unnamed)) };
        return Err(Error::new(format!("not a humanoid: it stands on all fours; found no upright spine{also}")));
    }
    if model.vrm.is_some() && found_by != FoundBy::VrmMap {
        model.warnings.push("its VRM humanoid map is incomplete, so its bones were guessed".into());
    }
    if let Some(former) = mend::mend(&mut model, &tree, &mut map) {
        reference = former.into_iter().map(|node| reference[node]).collect();
        tree = Tree::new(&model);
    }
    let stance = Stance { map: &map, space_from_nodes: &reference };
    let turns = t_pose::turns(&model, &tree, stance, Reference::Modelled);
    let upright = model_upright(&model, &map);
    let t_pose = t_pose_locals(&model, stance, &turns, upright);

    let upright_from_nodes = measure::transformed(&model.model_from_nodes(&t_pose), Affine3A::from_quat(upright));
    let flattened = || Error::new("one of its joints is scaled to nothing");
    let is_sound = |node: &Affine3A| node.is_finite() && node.translation.length_squared().is_finite();
    if !upright_from_nodes.iter().all(is_sound) {
        return Err(flattened());
    }
    let standing = Stance { map: &map, space_from_nodes: &upright_from_nodes };
    let hips = standing.position(Bone::Hips).unwrap_or_default();
    let floor = hips.with_y(measure::floor_y(&model, &tree, standing, 0.0));
    let mut offsets_m = t_pose::offsets(stance, &turns);
    t_pose::stand(&mut offsets_m, &map, hips.y - floor.y);
    let measured = Proportions { offsets_m, eyes_from_head_m: measure::eyes_from_head(&model, &tree, standing) };
    let eye_height = measured.eye_height_m();
    let unit_m = overrides.eye_height_m.map_or(measure::unit_m(eye_height), |height_m| height_m / eye_height);
    let body_from_model = Affine3A::from_scale_rotation_translation(Vec3::splat(unit_m), upright, -floor * unit_m);

    let proportions = measured.scaled(unit_m);
    check_proportions(&proportions)?;
    if !body_from_model.inverse().is_finite() {
        return Err(flattened());
    }
    Ok(Avatar { name, model, rig: Rig { nodes: map, body_from_model, t_pose, proportions, found_by } })
}

/// Refuses a body whose eyes are underground, or that has a joint far from the rest.
pub(crate) fn check_proportions(proportions: &Proportions) -> Result<()> {
    let height_m = proportions.eye_height_m();
    let stands = height_m > 0.01;
    match proportions.offsets_m.iter().find(|(_, offset)| !(0.0..5.0 * height_m).contains(&offset.length())) {
        _ if !stands => Err(Error::new("not a humanoid: its head is not above its feet")),
        Some((bone, _)) => Err(Error::new(format!("not a humanoid: its {} is far from its body", bone.name()))),
        None => Ok(()),
    }
}

/// Refuses a skeleton with a limb of no length, which has no direction to follow.
pub(crate) fn check_lengths(stance: Stance) -> Result<()> {
    let bones = map::limbs().flat_map(|[a, b, c]| [(a, b), (b, c)]).chain([(Bone::Hips, Bone::Head)]);
    let lengths = (stance.leg_length() * 0.01).max(1e-7)..stance.leg_length() * 50.0;
    match bones.into_iter().find(|&(from, to)| !lengths.contains(&stance.between(from, to).length())) {
        None => Ok(()),
        Some((from, to)) => {
            let length = stance.between(from, to).length();
            Err(Error::new(format!("not a humanoid: it is {length} units from {} to {}", from.name(), to.name())))
        }
    }
}

/// Turns the model's own space to stand along +Y and face -Z. Its clips play in that space, so it keeps to the axes.
fn model_upright(model: &Model, map: &BoneMap) -> Quat {
    let model_from_nodes = model.model_from_nodes(&model.rest_locals());
    let stance = Stance { map, space_from_nodes: &model_from_nodes };
    if stance.asymmetry() < 0.03 && stance.slouch_rad() < 0.5 {
        return squared(stance.measured_upright());
    }
    // The nodes were left in some frame of a swim or a fall, which says nothing against glTF's +Y being up.
    let right = stance.between(Bone::LeftUpperLeg, Bone::RightUpperLeg);
    squared(Quat::from_rotation_y(twist_rad(right, Vec3::X, Vec3::Y)))
}

/// Every node's transform relative to its parent once each bone has made its turn. The hips stay where they are.
fn t_pose_locals(model: &Model, reference: Stance, turns: &PerBone<Quat>, upright: Quat) -> Vec<Transform> {
    let mut bones = vec![None; model.nodes.len()];
    reference.map.iter().for_each(|(bone, node)| node.iter().for_each(|&node| bones[node] = Some(bone)));
    let mut locals = model.rest_locals();
    let mut model_from_nodes: Vec<Affine3A> = Vec::with_capacity(locals.len());
    let mut in_body = vec![false; locals.len()];
    for (index, node) in model.nodes.iter().enumerate() {
        let model_from_parent = node.parent.map_or(Affine3A::IDENTITY, |parent| model_from_nodes[parent]);
        let space_from_node = reference.space_from_nodes[index];
        if let Some(parent) = node.parent.filter(|&parent| in_body[parent]) {
            let posed = reference.space_from_nodes[parent].inverse() * space_from_node;
            // Keep the file's own numbers wherever the reference pose is the nodes' own.
            if posed.is_finite() && !is_same(posed, node.local) {
                locals[index] = Transform::from_affine(posed);
            }
            in_body[index] = true;
        }
        if let Some(bone) = bones[index] {
            let turned =
                model_from_parent.inverse() * Affine3A::from_quat(upright.conjugate() * turns[bone]) * space_from_node;
            let unscaled = turned * Affine3A::from_scale(locals[index].scale.signum());
            locals[index].rotation = Transform::from_affine(unscaled).rotation;
            in_body[index] = true;
        }
        model_from_nodes.push(model_from_parent * locals[index].to_affine());
    }
    locals
}

fn is_same(matrix: Affine3A, local: Transform) -> bool {
    let other = local.to_affine();
    matrix.matrix3.abs_diff_eq(other.matrix3, 1e-4 * local.scale.abs().max_element())
        && matrix.translation.distance(other.translation) <= 1e-3 * other.translation.length() + 1e-6
}
