//! One instant of a performance, as packets.

use echoform_assets::{BodyPose, Bone, Face, FaceShape, Preset, Proportions, Rigid, Side};
use glam::{EulerRot, Quat, Vec2, Vec3};
use rosc::{OscPacket, OscType};

use super::osc::{message, pack};
use super::unity::{self, EYES, LOOKS, capitalised, flipped};
use crate::PipelineState;

const HALF_EYE_GAP_M: f32 = 0.031;
/// A receiver turns the eye bones as it is told, and a drawn eye leaves its socket past about this.
const MOST_EYE_TURN_RAD: f32 = 0.2;
/// VRChat's trackers from the first, numbered as SlimeVR numbers them.
const TRACKERS: [Bone; 5] = [Bone::Hips, Bone::LeftFoot, Bone::RightFoot, Bone::LeftLowerLeg, Bone::RightLowerLeg];

/// How a face is sent. A model that has both kinds would move twice if it were sent both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Expressions {
    /// As VRM's presets, which every model has.
    Presets,
    /// As ARKit's 52 shapes, beside any presets that the face has of its own.
    PerfectSync,
}

/// What is sent of one instant.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Performance {
    /// On the sender's clock. Keep it small, since it is sent in 32 bits.
    pub time_s: f64,
    /// Where the stage is in the receiver's scene.
    pub root: Rigid,
    /// In the stage.
    pub pose: BodyPose,
    /// Whose pose it is.
    pub proportions: Proportions,
    /// The face.
    pub face: Face,
}

impl Performance {
    /// The shown body and face, with the stage at the origin.
    pub fn of(state: &PipelineState, time_s: f64) -> Performance {
        let (pose, proportions, face) = (state.shown.pose, state.proportions, state.shown_face);
        Performance { time_s, root: Rigid::IDENTITY, pose, proportions, face }
    }

    /// The root, every bone and the face for a VMC receiver, in packets of at most 1,472 bytes.
    pub fn vmc_packets(&self, expressions: Expressions) -> Vec<Vec<u8>> {
        let posed = |address: &str, name: String, pose: Rigid| {
            message(address, [OscType::String(name)].into_iter().chain(flipped(pose).to_array().map(OscType::Float)))
        };
        let mut messages = vec![
            message("/VMC/Ext/T", [OscType::Float(self.time_s as f32)]),
            // Loaded, calibrated, in the ordinary mode, and tracking.
            message("/VMC/Ext/OK", [1, 3, 0, 1].map(OscType::Int)),
            posed("/VMC/Ext/Root/Pos", "root".to_owned(), self.root),
        ];
        let bones = Bone::ALL.map(|bone| {
            let offset_m = if bone == Bone::Hips { self.pose.hips_m } else { self.proportions.offsets_m[bone] };
            (unity::name(bone), Rigid::new(offset_m, self.pose.local[bone]))
        });
        let face = self.face.shapes_as_gaze();
        let gaze_rad = face.gaze_rad.clamp_length_max(MOST_EYE_TURN_RAD);
        let eyes = Side::BOTH.map(|side| {
            let offset_m = self.proportions.eyes_from_head_m + Vec3::X * HALF_EYE_GAP_M * side.sign();
            let turn = Quat::from_euler(EulerRot::YXZ, gaze_rad.x, -gaze_rad.y, 0.0);
            (EYES[side as usize].to_owned(), Rigid::new(offset_m, turn))
        });
        messages.extend(bones.into_iter().chain(eyes).map(|(name, pose)| posed("/VMC/Ext/Bone/Pos", name, pose)));
        let blend = |(name, weight): (String, f32)| message("/VMC/Ext/Blend/Val", [name.into(), weight.into()]);
        messages.extend(weights(&face, expressions).into_iter().map(blend));
        messages.push(message("/VMC/Ext/Blend/Apply", []));
        pack(messages)
    }

    /// The hips, feet and knees for VRChat, with the head by which it aligns them, all in the stage.
    pub fn vrchat_packets(&self) -> Vec<Vec<u8>> {
        let joints = self.pose.joints(&self.proportions);
        let trackers = (1..).zip(TRACKERS).map(|(number, bone)| (number.to_string(), joints[bone]));
        let tracker = |(name, joint): (String, Rigid)| -> [OscPacket; 2] {
            let Rigid { position, rotation } = flipped(joint);
            let (y, x, z) = rotation.to_euler(EulerRot::YXZ);
            [("position", position.to_array()), ("rotation", [x, y, z].map(f32::to_degrees))]
                .map(|(what, values)| message(&format!("/tracking/trackers/{name}/{what}"), values.map(OscType::Float)))
        };
        pack(trackers.chain([("head".to_owned(), joints[Bone::Head])]).flat_map(tracker).collect())
    }
}

/// Each expression by the name that the most receivers know.
fn weights(face: &Face, expressions: Expressions) -> Vec<(String, f32)> {
    let Vec2 { x, y } = face.gaze_rad / Face::FULL_GAZE_RAD;
    let [left, right, down, up] = [x, -x, y, -y].map(|weight| weight.clamp(0.0, 1.0));
    let presets = |face: Face| Preset::ALL.map(|preset| (preset.name_in_vrm0().to_owned(), face.preset(preset)));
    if expressions == Expressions::Presets {
        let looks = LOOKS.map(str::to_owned).into_iter().zip([left, right, down, up]);
        return presets(face.shapes_as_presets()).into_iter().chain(looks).collect();
    }
    let mut face = *face;
    for (shape, [on_left, on_right]) in [
        (FaceShape::EyeLookOutLeft, [left, right]),
        (FaceShape::EyeLookInLeft, [right, left]),
        (FaceShape::EyeLookDownLeft, [down; 2]),
        (FaceShape::EyeLookUpLeft, [up; 2]),
    ] {
        face.set_shape(shape, on_left);
        face.set_shape(shape.mirrored(), on_right);
    }
    presets(face)
        .into_iter()
        .chain(FaceShape::ALL.map(|shape| (capitalised(shape.name()), face.shape(shape))))
        .collect()
}
