//! Puts a humanoid pose on a particular avatar's nodes.

mod export;

use echoform_assets::{Avatar, BodyPose, Bone, Joints, PerBone, Proportions, Rigid, Side, Transform};
use glam::{Affine3A, Quat, Vec3};

pub(crate) use export::{Locals, rotation_of};

/// The share of the wrist's twist that a forearm takes when the avatar has no twist bones.
const BARE_FOREARM_TWIST: f32 = 0.5;

/// A pose for one avatar, with the scaling that fits the avatar to its wearer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AvatarPose {
    /// The hips' position is in the stage's metres, whatever `scale` is.
    pub body: BodyPose,
    /// How many times its own size the avatar is drawn.
    pub scale: f32,
    /// How many times longer again its upper arms and forearms are.
    pub arm_scale: f32,
}

impl From<BodyPose> for AvatarPose {
    /// The pose on the avatar at its own size.
    fn from(body: BodyPose) -> AvatarPose {
        AvatarPose { body, scale: 1.0, arm_scale: 1.0 }
    }
}

#[derive(Clone, Copy, Debug)]
enum Drive {
    /// Keeps its place on its parent; the matrix is `parent_from_node`.
    Carried { parent: usize },
    /// Keeps its place on a bone; the matrix is `joint_from_node` in the T-pose.
    Bone(Bone),
    /// As `Bone` on an upper arm or a forearm, and rolls by a share of the twist of the bone `of`.
    Twist { bone: Bone, of: Bone, share: f32 },
}

/// An avatar's rig, prepared for posing.
#[derive(Clone, Debug)]
pub struct Retarget {
    proportions: Proportions,
    bone_nodes: PerBone<Option<usize>>,
    drives: Vec<(Drive, Affine3A)>,
    parents: Vec<Option<usize>>,
    body_from_model: Affine3A,
    rest_locals: Vec<Transform>,
    /// Each node's `body_from_node` in the T-pose.
    t_pose: Vec<Affine3A>,
}

impl Retarget {
    /// Works out once how each of the avatar's nodes follows the bones.
    pub fn new(avatar: &Avatar) -> Retarget {
        let (model, rig) = (&avatar.model, &avatar.rig);
        let t_pose: Vec<_> =
            model.model_from_nodes(&rig.t_pose).iter().map(|&node| rig.body_from_model * node).collect();
        let on_bone =
            |bone: Bone, node: usize| Affine3A::from_translation(-rig.proportions.rest_position_m(bone)) * t_pose[node];
        let mut drives: Vec<_> = (model.nodes.iter().enumerate())
            .map(|(index, node)| match node.parent {
                Some(parent) => (Drive::Carried { parent }, rig.t_pose[index].to_affine()),
                // Whatever hangs from no bone, such as a prop, travels with the body.
                None => (Drive::Bone(Bone::Hips), on_bone(Bone::Hips, index)),
            })
            .collect();
        for (bone, node) in rig.nodes.iter() {
            if let Some(node) = *node {
                drives[node] = (Drive::Bone(bone), on_bone(bone, node));
            }
        }
        for side in Side::BOTH {
            let [upper, lower, hand] =
                [Bone::LeftUpperArm, Bone::LeftLowerArm, Bone::LeftHand].map(|bone| bone.on(side));
            // An upper arm's twist bones hold its twist back near the shoulder; a forearm's lead up to the wrist's.
            for (bone, end, of, at_root) in [(upper, lower, upper, -1.0), (lower, hand, hand, 0.0)] {
                let Some(bone_node) = rig.nodes[bone] else { continue };
                let length_m = rig.proportions.offsets_m[end].length().max(1e-4);
                let twist_nodes = twist_nodes(avatar, bone_node);
                for &node in &twist_nodes {
                    let joint_from_node = on_bone(bone, node);
                    let along = (joint_from_node.translation.x.abs() / length_m).clamp(0.2, 0.9);
                    drives[node] = (Drive::Twist { bone, of, share: at_root + along }, joint_from_node);
                }
                if twist_nodes.is_empty() && bone == lower {
                    drives[bone_node].0 = Drive::Twist { bone, of, share: BARE_FOREARM_TWIST };
                }
            }
        }
        Retarget {
            proportions: rig.proportions,
            bone_nodes: rig.nodes,
            drives,
            parents: model.nodes.iter().map(|node| node.parent).collect(),
            body_from_model: rig.body_from_model,
            rest_locals: model.rest_locals(),
            t_pose,
        }
    }

    /// The avatar's measurements at its own size.
    pub fn proportions(&self) -> &Proportions {
        &self.proportions
    }

    /// Whether the avatar has a node for `bone`. One that it lacks cannot turn.
    pub fn has(&self, bone: Bone) -> bool {
        self.bone_nodes[bone].is_some()
    }

    /// How many nodes the avatar's model has.
    pub fn node_count(&self) -> usize {
        self.drives.len()
    }

    /// Where the avatar's joints are in the stage.
    pub fn joints(&self, pose: &AvatarPose) -> Joints {
        let proportions = self.proportions.scaled(pose.scale).with_arms_scaled(pose.arm_scale);
        let mut wanted = pose.body.local;
        let mut joints = PerBone([Rigid::new(pose.body.hips_m, wanted[Bone::Hips]); Bone::COUNT]);
        for bone in Bone::ALL {
            let Some(parent) = bone.parent() else { continue };
            wanted[bone] = wanted[parent] * wanted[bone];
            // A missing bone stays rigid with its parent, and its children still point where they should.
            let rotation = if self.has(bone) { wanted[bone] } else { joints[parent].rotation };
            joints[bone] = Rigid::new(joints[parent].transform_point(proportions.offsets_m[bone]), rotation);
        }
        joints
    }

    /// Fills `stage_from_nodes`, which must be [`Retarget::node_count`] long.
    pub fn stage_from_nodes(&self, pose: &AvatarPose, stage_from_nodes: &mut [Affine3A]) {
        let joints = self.joints(pose);

        let stage_from_joint = |bone: Bone, roll_rad: f32| {
            let is_arm = matches!(bone.on(Side::Left), Bone::LeftUpperArm | Bone::LeftLowerArm);
            let scale = Vec3::new(if is_arm { pose.arm_scale } else { 1.0 }, 1.0, 1.0) * pose.scale;
            let Rigid { position, mut rotation } = joints[bone];
            if roll_rad != 0.0 {
                rotation *= Quat::from_rotation_x(roll_rad);
            }
            Affine3A::from_scale_rotation_translation(scale, rotation, position)
        };
        for (node, &(drive, fixed)) in self.drives.iter().enumerate() {
            let carrier = match drive {
                Drive::Carried { parent } => stage_from_nodes[parent],
                Drive::Bone(bone) => stage_from_joint(bone, 0.0),
                Drive::Twist { bone, of, share } => {
                    stage_from_joint(bone, share * twist_about_x_rad(pose.body.local[of]))
                }
            };
            stage_from_nodes[node] = carrier * fixed;
        }
    }

    /// A performer's pose on the avatar at its own size. Limbs keep their directions, travel grows with the
    /// length of the legs, and the feet are on the floor whenever the performer's are.
    pub fn fit(&self, performer: &Proportions, pose: &BodyPose) -> BodyPose {
        let hip_height_m = |body: &Proportions| body.rest_position_m(Bone::LeftUpperLeg).y.max(1e-3);
        let ratio = hip_height_m(&self.proportions) / hip_height_m(performer);
        let mut fitted = BodyPose { hips_m: pose.hips_m * ratio, local: pose.local };
        let wanted_m = foot_clearance_m(&pose.joints(performer), performer) * ratio;
        fitted.hips_m.y += wanted_m - foot_clearance_m(&self.joints(&fitted.into()), &self.proportions);
        fitted
    }
}

/// The nodes on a bone that exist to spread its twist.
fn twist_nodes(avatar: &Avatar, bone_node: usize) -> Vec<usize> {
    let nodes = &avatar.model.nodes;
    let is_bone = |node: usize| avatar.rig.nodes.0.contains(&Some(node));
    (0..nodes.len())
        .filter(|&node| {
            let name = nodes[node].name.to_lowercase();
            let mut ancestry = std::iter::successors(Some(node), |&node| nodes[node].parent);
            !is_bone(node)
                && ["twist", "roll", ".001"].iter().any(|word| name.contains(word))
                && ancestry.find(|&node| is_bone(node)) == Some(bone_node)
        })
        .collect()
}

/// From -180 to 180 degrees.
fn twist_about_x_rad(rotation: Quat) -> f32 {
    let sign = if rotation.w < 0.0 { -1.0 } else { 1.0 };
    2.0 * (rotation.x * sign).atan2(rotation.w * sign)
}

/// How far the lowest ankle or toe joint is above its height in the T-pose.
fn foot_clearance_m(joints: &Joints, proportions: &Proportions) -> f32 {
    [Bone::LeftFoot, Bone::LeftToes, Bone::RightFoot, Bone::RightToes]
        .map(|bone| joints[bone].position.y - proportions.rest_position_m(bone).y)
        .into_iter()
        .fold(f32::INFINITY, f32::min)
}
