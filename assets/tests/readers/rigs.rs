//! One body, rigged in each common tool's names and conventions.

mod misleading;
mod reports;

use echoform_assets::{Avatar, Bone, Mesh, Model, Node, PerBone, Primitive, Proportions, Side, Skin, Transform};
use glam::{Affine3A, Quat, Vec3, vec3};

/// A tool's names. `@` stands for the side, `#` for the finger and `%` for its joint; an empty name is no bone.
pub struct Family {
    pub name: &'static str,
    sides: [&'static str; 2],
    /// In the order of [`Bone::ALL`]: the trunk, then one arm, then one leg.
    bones: [&'static str; 14],
    finger: &'static str,
    fingers: [&'static str; 5],
    joints: [&'static str; 3],
    extras: &'static [Extra],
}

/// What a tool adds to the plain skeleton.
pub enum Extra {
    /// A deforming joint part of the way from a bone's parent to it, in the chain.
    Between(Bone, &'static str, f32),
    /// A deforming joint in the same place, off to the side of the chain.
    Beside(Bone, &'static str, f32),
    /// A joint on the root, in a bone's place, that nothing follows.
    Control(Bone, &'static str),
    /// A bone that hangs from another than its parent, or from the root.
    Hangs(Bone, Option<Bone>),
}

use Bone::*;
use Extra::*;

const ENGLISH: [&str; 5] = ["Thumb", "Index", "Middle", "Ring", "Pinky"];
const LOWER_CASE: [&str; 5] = ["thumb", "index", "middle", "ring", "pinky"];
const SHORT: [&str; 5] = ["Thumb", "Index", "Mid", "Ring", "Pinky"];
const DIGITS: [&str; 3] = ["1", "2", "3"];

#[rustfmt::skip]
pub const FAMILIES: [Family; 10] = [
    Family {
        name: "Mixamo", sides: ["Left", "Right"], finger: "mixamorig1:@Hand#%", fingers: ENGLISH, joints: DIGITS,
        bones: ["mixamorig1:Hips", "mixamorig1:Spine", "mixamorig1:Spine1", "mixamorig1:Spine2", "mixamorig1:Neck",
            "mixamorig1:Head", "mixamorig1:@Shoulder", "mixamorig1:@Arm", "mixamorig1:@ForeArm", "mixamorig1:@Hand",
            "mixamorig1:@UpLeg", "mixamorig1:@Leg", "mixamorig1:@Foot", "mixamorig1:@ToeBase"],
        extras: &[],
    },
    Family {
        name: "Unreal", sides: ["l", "r"], finger: "#_0%_@", fingers: LOWER_CASE, joints: DIGITS,
        bones: ["pelvis", "spine_01", "spine_03", "spine_05", "neck_01", "head", "clavicle_@", "upperarm_@",
            "lowerarm_@", "hand_@", "thigh_@", "calf_@", "foot_@", "ball_@"],
        extras: &[Between(Chest, "spine_02", 0.5), Between(UpperChest, "spine_04", 0.5), Between(Head, "neck_02", 0.5),
            Between(LeftIndexProximal, "index_metacarpal_@", 0.3), Between(LeftRingProximal, "ring_metacarpal_@", 0.3),
            Beside(LeftLowerArm, "upperarm_twist_01_@", 0.4), Beside(LeftHand, "lowerarm_twist_01_@", 0.6),
            Beside(LeftMiddleProximal, "wrist_inner_@", 0.1), Beside(LeftLowerLeg, "thigh_fwd_@", 0.1),
            Beside(LeftFoot, "calf_knee_@", 0.05), Beside(LeftToes, "ankle_bck_@", 0.1),
            Control(LeftHand, "ik_hand_@"), Control(LeftFoot, "ik_foot_@")],
    },
    Family {
        name: "Rigify with its controls", sides: ["L", "R"], finger: "DEF-#.0%.@", joints: DIGITS,
        fingers: ["thumb", "f_index", "f_middle", "f_ring", "f_pinky"],
        bones: ["DEF-spine", "DEF-spine.001", "DEF-spine.002", "DEF-spine.003", "DEF-spine.004", "DEF-spine.006",
            "DEF-shoulder.@", "DEF-upper_arm.@", "DEF-forearm.@", "DEF-hand.@", "DEF-thigh.@", "DEF-shin.@",
            "DEF-foot.@", "DEF-toe.@"],
        extras: &[Between(Head, "DEF-spine.005", 0.5), Between(LeftLowerArm, "DEF-upper_arm.@.001", 0.5),
            Between(LeftHand, "DEF-forearm.@.001", 0.5), Between(LeftLowerLeg, "DEF-thigh.@.001", 0.5),
            Between(LeftFoot, "DEF-shin.@.001", 0.5), Hangs(LeftShoulder, None), Hangs(LeftUpperArm, None),
            Hangs(LeftUpperLeg, None), Hangs(LeftIndexProximal, None), Control(Head, "head"), Control(Neck, "neck"),
            Control(Hips, "hips"), Control(Chest, "chest"), Control(LeftShoulder, "shoulder.@"),
            Control(LeftHand, "hand_ik.@"), Control(LeftHand, "ORG-hand.@"), Control(LeftToes, "toe.@"),
            Control(LeftIndexProximal, "f_index.01.@"), Control(LeftUpperArm, "upper_arm_parent.@")],
    },
    Family {
        name: "VRoid", sides: ["L", "R"], finger: "J_Bip_@_#%", joints: DIGITS,
        fingers: ["Thumb", "Index", "Middle", "Ring", "Little"],
        bones: ["J_Bip_C_Hips", "J_Bip_C_Spine", "J_Bip_C_Chest", "J_Bip_C_UpperChest", "J_Bip_C_Neck", "J_Bip_C_Head",
            "J_Bip_@_Shoulder", "J_Bip_@_UpperArm", "J_Bip_@_LowerArm", "J_Bip_@_Hand", "J_Bip_@_UpperLeg",
            "J_Bip_@_LowerLeg", "J_Bip_@_Foot", "J_Bip_@_ToeBase"],
        extras: &[Beside(LeftLowerArm, "J_Sec_@_TopsUpperArmInside", 0.3), Beside(LeftLowerLeg, "J_Sec_@_SkirtBack", 0.3)],
    },
    Family {
        name: "Character Creator", sides: ["L", "R"], finger: "CC_Base_@_#%", fingers: SHORT, joints: DIGITS,
        bones: ["CC_Base_Hip", "CC_Base_Waist", "CC_Base_Spine01", "CC_Base_Spine02", "CC_Base_NeckTwist01",
            "CC_Base_Head", "CC_Base_@_Clavicle", "CC_Base_@_Upperarm", "CC_Base_@_Forearm", "CC_Base_@_Hand",
            "CC_Base_@_Thigh", "CC_Base_@_Calf", "CC_Base_@_Foot", "CC_Base_@_ToeBase"],
        extras: &[Between(Head, "CC_Base_NeckTwist02", 0.5), Beside(LeftLowerArm, "CC_Base_@_UpperarmTwist01", 0.0),
            Beside(LeftHand, "CC_Base_@_ElbowShareBone", 0.0), Beside(LeftFoot, "CC_Base_@_KneeShareBone", 0.0),
            Beside(LeftToes, "CC_Base_@_ToeBaseShareBone", 1.0)],
    },
    Family {
        name: "Daz", sides: ["l", "r"], finger: "@#%", fingers: SHORT, joints: DIGITS,
        bones: ["hip", "abdomenLower", "chestLower", "chestUpper", "neckLower", "head", "@Collar", "@ShldrBend",
            "@ForearmBend", "@Hand", "@ThighBend", "@Shin", "@Foot", "@Toe"],
        extras: &[Between(Chest, "abdomenUpper", 0.5), Between(Head, "neckUpper", 0.5),
            Between(LeftLowerArm, "@ShldrTwist", 0.45), Between(LeftHand, "@ForearmTwist", 0.5),
            Between(LeftLowerLeg, "@ThighTwist", 0.45), Between(LeftIndexProximal, "@Carpal1", 0.2),
            Beside(LeftToes, "@Metatarsals", 0.2)],
    },
    Family {
        name: "Biped", sides: ["L", "R"], finger: "Bip001 @ Finger#%", joints: ["", "1", "2"],
        fingers: ["0", "1", "2", "3", "4"],
        bones: ["Bip001 Pelvis", "Bip001 Spine", "Bip001 Spine1", "Bip001 Spine2", "Bip001 Neck", "Bip001 Head",
            "Bip001 @ Clavicle", "Bip001 @ UpperArm", "Bip001 @ Forearm", "Bip001 @ Hand", "Bip001 @ Thigh",
            "Bip001 @ Calf", "Bip001 @ Foot", "Bip001 @ Toe0"],
        extras: &[Hangs(LeftUpperLeg, Some(Spine)), Hangs(LeftShoulder, Some(Neck))],
    },
    Family {
        name: "plain English", sides: ["Left", "Right"], finger: "", fingers: ENGLISH, joints: DIGITS,
        bones: ["Hips", "Spine", "Chest", "", "", "Head", "", "@ arm", "@ elbow", "@ wrist", "@ leg", "@ knee",
            "@ ankle", ""],
        extras: &[],
    },
    Family {
        name: "SMPL", sides: ["left", "right"], finger: "@_#%", fingers: LOWER_CASE, joints: DIGITS,
        bones: ["pelvis", "spine1", "spine2", "spine3", "neck", "head", "@_collar", "@_shoulder", "@_elbow", "@_wrist",
            "@_hip", "@_knee", "@_ankle", "@_foot"],
        extras: &[],
    },
    Family {
        name: "Mixamo, through Sketchfab and three.js", sides: ["Left", "Right"], finger: "mixamorig@Hand#%_012",
        fingers: ENGLISH, joints: DIGITS,
        bones: ["mixamorigHips_01", "mixamorigSpine_02", "mixamorigSpine1_03", "mixamorigSpine2_04", "mixamorigNeck_05",
            "mixamorigHead_06", "mixamorig@Shoulder_07", "mixamorig@Arm_08", "mixamorig@ForeArm_09",
            "mixamorig@Hand_010", "mixamorig@UpLeg_055", "mixamorig@Leg_056", "mixamorig@Foot_057",
            "mixamorig@ToeBase_058"],
        extras: &[],
    },
];

impl Family {
    fn sided(&self, name: &str, bone: Bone) -> String {
        name.replace('@', self.sides[bone.side().unwrap_or(Side::Left) as usize])
    }

    pub fn name_of(&self, bone: Bone) -> Option<String> {
        let name = match bone.on(Side::Left) as usize {
            at @ ..10 => self.bones[at].to_owned(),
            at @ ..18 => self.bones[at - 4].to_owned(),
            at => self.finger.replace('#', self.fingers[(at - 22) / 3]).replace('%', self.joints[(at - 22) % 3]),
        };
        (!name.is_empty()).then(|| self.sided(&name, bone))
    }

    pub fn nests_properly(&self) -> bool {
        !self.extras.iter().any(|extra| matches!(extra, Hangs(..)))
    }
}

/// A bone's own axes in the T-pose: arbitrary, but the same along a limb, as a rigger has them.
pub fn axes(bone: Bone) -> Quat {
    let thumb = f32::from(bone.name().contains("Thumb"));
    let limb = bone.side().map_or(0.0, Side::sign)
        * if bone.on(Side::Left) < LeftUpperLeg || bone.is_finger() { 1.0 } else { 2.0 };
    Quat::from_scaled_axis(vec3(0.9, -0.7 * limb, 0.4 + thumb))
}

/// Arms down at 45 degrees, elbows bent, palms rolled, fingers curled and legs splayed.
pub fn a_pose() -> PerBone<Quat> {
    PerBone::from_fn(|bone| {
        let outward = bone.side().map_or(0.0, Side::sign);
        match bone.on(Side::Left) {
            LeftUpperArm => Quat::from_rotation_z(-0.8 * outward) * Quat::from_rotation_y(0.15 * outward),
            LeftLowerArm => Quat::from_rotation_y(0.5 * outward) * Quat::from_rotation_x(0.3),
            LeftHand => Quat::from_rotation_z(-0.2 * outward),
            LeftUpperLeg => Quat::from_rotation_z(0.12 * outward),
            LeftFoot => Quat::from_rotation_z(-0.12 * outward) * Quat::from_rotation_y(-0.2 * outward),
            _ if bone.is_finger() && !bone.name().contains("Thumb") => Quat::from_rotation_z(-0.3 * outward),
            _ => Quat::IDENTITY,
        }
    })
}

/// The average body in `pose`, with a box skinned to each deforming joint. `model_from_body` is its root's transform.
pub fn build(family: &Family, pose: &PerBone<Quat>, model_from_body: Transform) -> Model {
    let proportions = Proportions::default();
    let body = echoform_assets::BodyPose { hips_m: proportions.offsets_m[Hips], local: *pose };
    let joints = body.joints(&proportions);
    let mut rig = Builder::default();
    rig.model.nodes.push(Node { name: "Armature".into(), local: model_from_body, ..Node::default() });
    rig.body_from_nodes.push(Affine3A::IDENTITY);
    let mut nodes = PerBone([0; Bone::COUNT]);
    for bone in Bone::ALL {
        let above = bone.parent().unwrap_or(Hips);
        nodes[bone] = nodes[above];
        let Some(name) = family.name_of(bone) else { continue };
        let along = |fraction| {
            let position = joints[above].position.lerp(joints[bone].position, fraction);
            Affine3A::from_rotation_translation(joints[above].rotation * axes(above), position)
        };
        let own = joints[bone].to_affine() * Affine3A::from_quat(axes(bone));
        let mut parent = nodes[above];
        for extra in family.extras {
            let (Between(of, ..) | Beside(of, ..) | Control(of, _) | Hangs(of, _)) = *extra;
            match *extra {
                _ if of != bone.on(Side::Left) => {}
                Between(_, name, at) => parent = rig.joint(family.sided(name, bone), parent, along(at), None),
                Beside(_, name, at) => _ = rig.joint(family.sided(name, bone), nodes[above], along(at), None),
                Control(_, name) => _ = rig.node(family.sided(name, bone), 0, own),
                Hangs(_, from) => parent = from.map_or(0, |from| nodes[from]),
            }
        }
        let rest_y = proportions.rest_position_m(bone).y;
        let corners = match bone.on(Side::Left) {
            LeftFoot => Some([vec3(-0.045, -rest_y, -0.2), vec3(0.045, -0.02, 0.06)]),
            Head => Some([vec3(-0.08, -0.04, -0.11), vec3(0.08, 0.17, 0.09)]),
            _ => None,
        };
        nodes[bone] = rig.joint(name, parent, own, corners.map(|corners| (joints[bone].to_affine(), corners)));
    }
    rig.model.nodes.push(Node { name: "Body".into(), mesh: Some(0), skin: Some(0), ..Node::default() });
    let meshes = vec![Mesh { name: "Body".into(), primitives: vec![rig.surface], ..Mesh::default() }];
    Model { meshes, skins: vec![rig.skin], ..rig.model }
}

#[derive(Default)]
struct Builder {
    model: Model,
    body_from_nodes: Vec<Affine3A>,
    skin: Skin,
    surface: Primitive,
}

impl Builder {
    fn node(&mut self, name: String, parent: usize, body_from_node: Affine3A) -> usize {
        let local = Transform::from_affine(self.body_from_nodes[parent].inverse() * body_from_node);
        self.model.nodes.push(Node { name, parent: Some(parent), local, ..Node::default() });
        self.body_from_nodes.push(body_from_node);
        self.model.nodes.len() - 1
    }

    fn joint(&mut self, name: String, parent: usize, place: Affine3A, shape: Option<(Affine3A, [Vec3; 2])>) -> usize {
        let node = self.node(name, parent, place);
        let (body_from_box, [low, high]) = shape.unwrap_or((place, [Vec3::splat(-0.005), Vec3::splat(0.005)]));
        for corner in 0..8 {
            let corner = Vec3::select(glam::bvec3(corner & 1 > 0, corner & 2 > 0, corner & 4 > 0), high, low);
            self.surface.indices.extend([self.surface.positions.len() as u32; 3]);
            self.surface.positions.push(body_from_box.transform_point3(corner));
            self.surface.normals.push(Vec3::Y);
            self.surface.joints.push([self.skin.joints.len() as u16, 0, 0, 0]);
            self.surface.weights.push([1.0, 0.0, 0.0, 0.0]);
        }
        self.skin.joints.push(node);
        self.skin.joint_from_bind.push(place.inverse());
        node
    }
}

/// Where each of an avatar's bones is in its T-pose, in body space.
pub fn t_pose(avatar: &Avatar) -> PerBone<Option<Transform>> {
    let placed = avatar.model.model_from_nodes(&avatar.rig.t_pose);
    PerBone::from_fn(|bone| {
        avatar.rig.nodes[bone].map(|node| Transform::from_affine(avatar.rig.body_from_model * placed[node]))
    })
}

/// Unlike `angle_between`, this resolves hundredths of a degree.
pub fn degrees_between(a: Quat, b: Quat) -> f32 {
    2.0 * (a * b.conjugate()).xyz().length().min(1.0).asin().to_degrees()
}
