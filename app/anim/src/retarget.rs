//! Puts a humanoid pose on a particular avatar's nodes.

use echoform_assets::{
    Avatar, BodyPose, Bone, Channel, Interpolation, Joints, Keys, PerBone, Proportions, RawClip, Rigid, Side, Take,
};
use glam::{Affine3A, Mat3A, Quat, Vec3};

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
    /// As `Bone` on a forearm, and rolls by a share of the wrist's twist.
    Forearm { side: Side, twist_share: f32 },
}

/// An avatar's rig, prepared for posing.
#[derive(Clone, Debug)]
pub struct Retarget {
    proportions: Proportions,
    bone_nodes: PerBone<Option<usize>>,
    drives: Vec<(Drive, Affine3A)>,
    parents: Vec<Option<usize>>,
    body_from_model: Affine3A,
    rest_locals: Vec<Affine3A>,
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
            let forearm = Bone::LeftLowerArm.on(side);
            let Some(forearm_node) = rig.nodes[forearm] else { continue };
            let length_m = rig.proportions.offsets_m[Bone::LeftHand.on(side)].x;
            let twist_nodes = twist_nodes(avatar, forearm_node);
            for &node in &twist_nodes {
                let joint_from_node = on_bone(forearm, node);
                let twist_share = (joint_from_node.translation.x / length_m).clamp(0.2, 0.9);
                drives[node] = (Drive::Forearm { side, twist_share }, joint_from_node);
            }
            if twist_nodes.is_empty() {
                drives[forearm_node].0 = Drive::Forearm { side, twist_share: BARE_FOREARM_TWIST };
            }
        }
        Retarget {
            proportions: rig.proportions,
            bone_nodes: rig.nodes,
            drives,
            parents: model.nodes.iter().map(|node| node.parent).collect(),
            body_from_model: rig.body_from_model,
            rest_locals: model.nodes.iter().map(|node| node.local.to_affine()).collect(),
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
        let twist_rad = Side::BOTH.map(|side| twist_about_x_rad(pose.body.local[Bone::LeftHand.on(side)]));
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
                Drive::Forearm { side, twist_share } => {
                    stage_from_joint(Bone::LeftLowerArm.on(side), twist_rad[side as usize] * twist_share)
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

    /// A take as an animation of the avatar's nodes, in the model's own space, with a key for each frame.
    pub fn clip(&self, take: &Take) -> RawClip {
        let mut tracks = vec![(Vec::new(), Vec::new()); self.node_count()];
        let mut body_from_nodes = self.t_pose.clone();
        for frame in &take.frames {
            let pose = self.fit(&take.proportions, &frame.pose.transformed(frame.root));
            self.stage_from_nodes(&pose.into(), &mut body_from_nodes);
            self.hold_scenery(&mut body_from_nodes);
            for (node, (translations, rotations)) in tracks.iter_mut().enumerate() {
                let body_from_parent =
                    self.parents[node].map_or(self.body_from_model, |parent| body_from_nodes[parent]);
                let local = body_from_parent.inverse() * body_from_nodes[node];
                let rotation = rotation_of(local.matrix3);
                // Importers that blend components, Blender among them, need neighbours on one hemisphere.
                let flipped = rotations.last().is_some_and(|&last: &Quat| last.dot(rotation) < 0.0);
                rotations.push(if flipped { -rotation } else { rotation });
                translations.push(Vec3::from(local.translation));
            }
        }
        let times_s: Vec<f32> = (0..take.frames.len()).map(|frame| (frame as f64 / take.fps) as f32).collect();
        let mut channels = Vec::new();
        for (node, (translations, rotations)) in tracks.into_iter().enumerate() {
            let rest = self.rest_locals[node];
            let parent_scale =
                self.parents[node].map_or(self.body_from_model, |parent| self.t_pose[parent]).x_axis.length();
            let moves = translations.iter().any(|at| at.distance(rest.translation.into()) * parent_scale > 1e-4);
            let turns = rotations.iter().any(|turn| turn.dot(rotation_of(rest.matrix3)).abs() < 1.0 - 1e-7);
            let is_bone = self.bone_nodes.0.contains(&Some(node));
            let keys = [
                moves.then_some(Keys::Translation(translations)),
                (turns || is_bone).then_some(Keys::Rotation(rotations)),
            ];
            channels.extend(keys.into_iter().flatten().filter(|_| !times_s.is_empty()).map(|keys| Channel {
                node,
                interpolation: Interpolation::Linear,
                times_s: times_s.clone(),
                keys,
            }));
        }
        RawClip { name: String::new(), duration_s: take.duration_s() as f32, channels }
    }

    /// Puts the nodes that no bone carries back where the file has them, so that an export moves only the skeleton.
    fn hold_scenery(&self, body_from_nodes: &mut [Affine3A]) {
        for (node, body_from_node) in body_from_nodes.iter_mut().enumerate() {
            let mut ancestry = std::iter::successors(Some(node), |&node| self.parents[node]);
            if !ancestry.any(|node| self.bone_nodes.0.contains(&Some(node))) {
                *body_from_node = self.t_pose[node];
            }
        }
    }
}

/// The nodes on a forearm that exist to spread the wrist's twist.
fn twist_nodes(avatar: &Avatar, forearm_node: usize) -> Vec<usize> {
    let nodes = &avatar.model.nodes;
    let is_bone = |node: usize| avatar.rig.nodes.0.contains(&Some(node));
    (0..nodes.len())
        .filter(|&node| {
            let name = nodes[node].name.to_lowercase();
            let mut ancestry = std::iter::successors(Some(node), |&node| nodes[node].parent);
            !is_bone(node)
                && ["twist", "roll", ".001"].iter().any(|word| name.contains(word))
                && ancestry.find(|&node| is_bone(node)) == Some(forearm_node)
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

fn rotation_of(matrix: Mat3A) -> Quat {
    let rotation = Affine3A { matrix3: matrix, ..Affine3A::IDENTITY }.to_scale_rotation_translation().1;
    if rotation.is_finite() { rotation.normalize() } else { Quat::IDENTITY }
}
