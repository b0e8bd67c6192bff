//! An avatar's bulk, measured from its mesh.

use echoform_anim::Retarget;
use echoform_assets::{Avatar, Bone, PerBone, Side};
use glam::{Affine3A, Vec3};

use super::build::{Build, Ellipsoid, LIMBS};

/// This share of a part's vertices may lie outside it on each side, so that a plume or a pouch does not count.
const OUTLIERS: f32 = 0.04;
/// A part with fewer vertices keeps an average adult's shape.
const FEWEST_VERTICES: usize = 8;
/// About this many vertices of each primitive are looked at.
const SAMPLES: usize = 4096;
/// A wrist on the floor is at most this share of a leg's length up, or a mitten would look like a stilt.
const THICKEST_HAND: f32 = 0.11;

/// An avatar as [`super::play`] needs it: its skeleton, and the size of its head, trunk and hands.
#[derive(Clone, Debug)]
pub struct Physique {
    pub(super) retarget: Retarget,
    pub(super) build: Build,
}

impl Physique {
    /// Measures an avatar. It reads the mesh, so do it once, as the avatar loads.
    pub fn new(avatar: &Avatar) -> Physique {
        let (retarget, flesh) = (Retarget::new(avatar), flesh(avatar));
        let proportions = &avatar.rig.proportions;
        let mut build = Build::average(proportions);
        build.bones = Bone::ALL.into_iter().filter(|&bone| retarget.has(bone)).collect();
        let measured = |average: Ellipsoid, bones: &[Bone]| match bounds_m(bones.iter().map(|&bone| &flesh[bone])) {
            Some([low_m, high_m]) => Ellipsoid {
                centre_m: low_m.midpoint(high_m) - proportions.rest_position_m(average.bone),
                radii_m: ((high_m - low_m) / 2.0).max(Vec3::splat(1e-3)),
                ..average
            },
            None => average,
        };
        build.head = measured(build.head, &[Bone::Head]);
        build.chest = measured(build.chest, &[Bone::Spine, Bone::Chest, Bone::UpperChest]);
        build.pelvis = measured(build.pelvis, &[Bone::Hips]);
        let hand = Bone::fingers(Side::Right).into_iter().skip(1).flatten().chain([Bone::RightHand]);
        if let Some([low_m, high_m]) = bounds_m(hand.map(|bone| &flesh[bone])) {
            let wrist_m = proportions.rest_position_m(Bone::RightHand);
            build.hand_m = (high_m.x - wrist_m.x).max(0.25 * build.hand_m);
            build.wrist_m =
                (wrist_m.y - low_m.y).max(0.5 * build.wrist_m).min(THICKEST_HAND * LIMBS[0].length_m(proportions));
        }
        Physique { retarget, build }
    }
}

/// The vertices that each bone carries, in the T-pose. Hair, tails and what a hand holds are left out.
fn flesh(avatar: &Avatar) -> PerBone<Vec<Vec3>> {
    let (model, rig) = (&avatar.model, &avatar.rig);
    let body_from_nodes: Vec<Affine3A> =
        model.model_from_nodes(&rig.t_pose).iter().map(|&node| rig.body_from_model * node).collect();
    let mut own: Vec<Option<Bone>> = vec![None; model.nodes.len()];
    rig.nodes.iter().filter_map(|(bone, node)| Some((bone, (*node)?))).for_each(|(bone, node)| own[node] = Some(bone));
    let mut carriers = own.clone();
    for (index, node) in model.nodes.iter().enumerate() {
        carriers[index] = own[index].or(node.parent.and_then(|parent| carriers[parent]));
    }
    let is_hand = |bone: &Bone| bone.on(Side::Left) == Bone::LeftHand || bone.is_finger();

    let mut flesh = PerBone::<Vec<Vec3>>::default();
    for (index, node) in model.nodes.iter().enumerate() {
        for primitive in node.mesh.iter().flat_map(|&mesh| &model.meshes[mesh].primitives) {
            let skin = node.skin.map(|skin| &model.skins[skin]).filter(|_| !primitive.joints.is_empty());
            for vertex in (0..primitive.positions.len()).step_by(primitive.positions.len() / SAMPLES + 1) {
                let (bone, body_from_mesh) = match skin {
                    Some(skin) => {
                        let pulls = primitive.joints[vertex].into_iter().zip(primitive.weights[vertex]);
                        let slot = pulls.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |pull| usize::from(pull.0));
                        let joint = skin.joints[slot];
                        (
                            own[joint].or(carriers[joint].filter(is_hand)),
                            body_from_nodes[joint] * skin.joint_from_bind[slot],
                        )
                    }
                    None => (carriers[index].filter(|bone| !is_hand(bone)), body_from_nodes[index]),
                };
                if let Some(bone) = bone {
                    flesh[bone].push(body_from_mesh.transform_point3(primitive.positions[vertex]));
                }
            }
        }
    }
    flesh
}

/// The least and greatest corner of a box round nearly all the points.
fn bounds_m<'a>(parts: impl Iterator<Item = &'a Vec<Vec3>>) -> Option<[Vec3; 2]> {
    let mut points: Vec<Vec3> = parts.flatten().copied().filter(|point| point.is_finite()).collect();
    let last = points.len().checked_sub(1).filter(|&last| last + 1 >= FEWEST_VERTICES)?;
    let outside = (last as f32 * OUTLIERS) as usize;
    Some([outside, last - outside].map(|rank| {
        Vec3::from(
            [0, 1, 2].map(|axis| points.select_nth_unstable_by(rank, |a, b| a[axis].total_cmp(&b[axis])).1[axis]),
        )
    }))
}
