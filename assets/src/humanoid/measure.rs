//! Finds the floor, the eyes and the unit of a body in the T-pose.

use glam::{Affine3A, Vec3};

use super::find::named;
use super::names::Part;
use super::stance::Stance;
use super::tree::{Tree, surface};
use crate::{Bone, Model, Proportions, Side};

/// The leg of [`Proportions::default`], from hip to ankle.
pub const AVERAGE_LEG_M: f32 = 0.84;
/// Eyes at these heights are taken to be in metres, as glTF asks.
const PLAUSIBLE_EYES_M: std::ops::Range<f32> = 0.2..6.0;

/// The height of the soles. The stance is upright, and `origin_y` is the height of the file's own origin.
pub fn floor_y(model: &Model, tree: &Tree, stance: Stance, origin_y: f32) -> f32 {
    let lowest = |points: &mut dyn Iterator<Item = Vec3>| points.map(|point| point.y).reduce(f32::min);
    let both = |bone: Bone| Side::BOTH.into_iter().filter_map(move |side| stance.map[bone.on(side)]);
    let leg = stance.leg_length();
    let ankle_y = lowest(&mut both(Bone::LeftFoot).map(|foot| stance.node_position(foot))).unwrap_or(0.0);
    let soles = lowest(&mut both(Bone::LeftLowerLeg).flat_map(|shin| surface(model, stance.space_from_nodes, shin)));
    let joints = lowest(
        &mut both(Bone::LeftFoot).flat_map(|foot| tree.descendants(foot)).map(|node| stance.node_position(node)),
    );
    let stands_on_origin =
        (0.02 * leg..0.3 * leg).contains(&(ankle_y - origin_y)) && joints.is_none_or(|y| y > origin_y - 0.02 * leg);
    match soles {
        Some(y) if (-0.1 * leg..leg).contains(&(ankle_y - y)) => y,
        _ if stands_on_origin => origin_y,
        // A toe joint is about 2 cm above the sole, and an ankle about 8.
        _ => joints
            .map_or(ankle_y - 0.095 * leg, |y| (y - 0.024 * leg).max(ankle_y - 0.3 * leg).min(ankle_y - 0.06 * leg)),
    }
}

/// The point between the eyes relative to the head joint, for an upright stance.
pub fn eyes_from_head(model: &Model, tree: &Tree, stance: Stance) -> Vec3 {
    let average = Proportions::default().eyes_from_head_m * stance.leg_length() / AVERAGE_LEG_M;
    let Some(head) = stance.map[Bone::Head] else { return average };
    let from_head = |point: Vec3| (point - stance.node_position(head)).with_x(0.0);
    let reach = stance.between(Bone::LeftFoot, Bone::Head).length();
    let is_on_head = |eyes: &Vec3| eyes.length() < reach && eyes.length() > 0.01 * reach && eyes.y > -0.03 * reach;

    // Exporters fill in (0, 0.06, 0) when the author sets no viewpoint, so one must be ahead of the joint to count.
    let declared = model.vrm.as_ref().and_then(|vrm| vrm.viewpoint);
    let declared = declared.map(|at| from_head(stance.space_from_nodes[head].transform_point3(at)));
    let eye = |side: Side| {
        let mapped = model.vrm.as_ref().and_then(|vrm| vrm.eyes[side as usize]);
        mapped.or_else(|| named(tree, &[Part::Eye], Some(side), None)).map(|eye| stance.node_position(eye))
    };
    let joints = eye(Side::Left).zip(eye(Side::Right)).map(|(left, right)| from_head(left.midpoint(right)));
    let known = [declared.filter(|eyes| eyes.z < -0.005 * reach), joints].into_iter().flatten().find(is_on_head);

    let skull: Vec<Vec3> =
        surface(model, stance.space_from_nodes, head).iter().map(|&at| at - stance.node_position(head)).collect();
    let most = |measure: &dyn Fn(&Vec3) -> Option<f32>| skull.iter().filter_map(measure).reduce(f32::max);
    // Eyes are about half-way up the head, which is little taller than it is wide, whatever hat it wears.
    let height = most(&|at| Some(at.y))
        .zip(most(&|at| Some(at.x.abs())))
        .map(|(top, half_width)| 0.42 * top.min(3.0 * half_width));
    let Some(y) = known.map(|eyes| eyes.y).or(height).filter(|&y| y < reach) else { return average };
    let face = most(&|at| ((at.y - y).abs() < 0.5 * y.abs()).then_some(-at.z)).or_else(|| most(&|at| Some(-at.z)));
    let z = known.map_or(-0.8 * face.unwrap_or(0.0), |eyes| eyes.z);
    Some(Vec3::new(0.0, y, z)).filter(is_on_head).unwrap_or(average)
}

/// The metres in one of the file's units, given the height of the eyes in those.
pub fn unit_m(eye_height: f32) -> f32 {
    if PLAUSIBLE_EYES_M.contains(&eye_height) {
        return 1.0;
    }
    let units_m = [0.01, 0.001, 100.0, 0.0254, 0.1, 10.0, 0.0001];
    let human = units_m.into_iter().find(|unit_m| (0.7..2.4).contains(&(eye_height * unit_m)));
    human.unwrap_or(Proportions::default().eye_height_m() / eye_height)
}

/// The nodes of a pose, each moved by `outer_from_inner`.
pub fn transformed(inner_from_nodes: &[Affine3A], outer_from_inner: Affine3A) -> Vec<Affine3A> {
    inner_from_nodes.iter().map(|&inner_from_node| outer_from_inner * inner_from_node).collect()
}
