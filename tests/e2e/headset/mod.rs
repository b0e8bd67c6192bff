//! The binary in a headset: on Monado, behind the test layer, with both validation layers on.

mod body;
mod controllers;
mod face;
mod monado;
mod picture;
mod report;
mod session;

use echoform_assets::{BodyPose, Bone, Proportions, Rigid, Side, Take, TakeFrame, take};
use glam::{Quat, Vec3};
use monado::Headset;

/// The poses that the layer's performer holds.
#[derive(Clone, Copy)]
enum Stance {
    T,
    /// Twisted and bent, with one leg raised and the right hand a fist: nothing that head and hands alone would give.
    Kick,
    /// Upright, with the right hand held out toward the middle of the menu.
    Pointing,
    /// Upright, with the left palm turned to the face.
    PalmToFace,
}

impl Stance {
    fn pose(self) -> BodyPose {
        let mut pose = BodyPose::rest(&Proportions::default());
        let (x, y, z) = (Quat::from_rotation_x, Quat::from_rotation_y, Quat::from_rotation_z);
        let turns: &[(Bone, Quat)] = match self {
            Stance::T => &[],
            Stance::Kick => &[
                (Bone::Hips, y(0.5)),
                (Bone::Spine, y(-0.3) * x(-0.2)),
                (Bone::Head, y(-0.3)),
                (Bone::LeftUpperArm, y(-0.4) * z(0.3)),
                (Bone::LeftLowerArm, y(-1.3)),
                (Bone::LeftHand, z(-0.5)),
                (Bone::RightUpperArm, y(0.6) * z(-0.9)),
                (Bone::RightLowerArm, y(0.9)),
                (Bone::RightHand, x(0.8)),
                (Bone::RightUpperLeg, x(1.2)),
                (Bone::RightLowerLeg, x(-1.0)),
                (Bone::RightFoot, x(-0.3)),
            ],
            Stance::Pointing => &[(Bone::LeftUpperArm, z(1.4)), (Bone::RightUpperArm, y(1.7) * z(-0.15))],
            Stance::PalmToFace => {
                &[(Bone::LeftUpperArm, y(-1.7) * z(0.4)), (Bone::LeftLowerArm, z(-1.5)), (Bone::LeftHand, x(3.1))]
            }
        };
        for &(bone, turn) in turns {
            pose.local[bone] = turn;
        }
        if let Stance::Kick = self {
            pose.hips_m += Vec3::new(0.2, 0.0, -0.1);
            Bone::fingers(Side::Right)[1..].as_flattened().iter().for_each(|&bone| pose.local[bone] = z(-1.2));
        }
        pose
    }

    /// Where the eyes are, and the right hand's ray: from near the shoulder through the index finger's knuckle.
    fn eyes_and_ray(self) -> (Vec3, Rigid) {
        let proportions = Proportions::default();
        let joints = self.pose().joints(&proportions);
        let eyes = joints[Bone::Head].transform_point(proportions.eyes_from_head_m);
        let knuckle = joints[Bone::RightIndexProximal].position;
        let direction = (knuckle - eyes - Vec3::new(0.15, -0.2, 0.08)).normalize();
        (eyes, Rigid::new(knuckle, Quat::from_rotation_arc(Vec3::NEG_Z, direction)))
    }

    /// Has the layer's performer hold this pose.
    fn take_up(self, headset: &mut Headset) {
        self.take_up_at(headset, Rigid::IDENTITY);
    }

    fn take_up_at(self, headset: &mut Headset, place: Rigid) {
        let frames = vec![TakeFrame { pose: self.pose().transformed(place), ..TakeFrame::default() }];
        perform(headset, Take { fps: 1.0, frames, ..Take::default() });
    }
}

/// Has the layer's performer repeat this motion.
fn perform(headset: &mut Headset, motion: Take) {
    let path = headset.product.path(&format!("performer-{}.take", headset.situation.stamp));
    take::write(&path, &motion).unwrap();
    headset.situation.motion = Some(path);
    headset.publish();
}

/// Starts playing on the bare floor.
fn start(headset: &mut Headset, more_args: &[&str]) {
    prepare(headset);
    headset.start(&[&["--level", "floor.gltf", "--no-mirror"], more_args].concat());
}

/// Writes a bare floor, which the software driver draws quickly, and settings if there are none.
fn prepare(headset: &Headset) {
    let corners = [[-1, -1], [-1, 1], [1, 1], [-1, -1], [1, 1], [1, -1]];
    let numbers = corners.into_iter().flat_map(|[x, z]| [x, 0, z]).map(|number: i8| f32::from(number) * 60.0);
    headset.product.write("floor.bin", numbers.flat_map(f32::to_le_bytes).collect::<Vec<_>>());
    let floor = serde_json::json!({
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0, 1]}],
        "nodes": [{"mesh": 0}, {"name": "spawn"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{
            "bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC3", "min": [-60, 0, -60], "max": [60, 0, 60]
        }],
        "bufferViews": [{"buffer": 0, "byteLength": 72}],
        "buffers": [{"uri": "floor.bin", "byteLength": 72}],
    });
    headset.product.write("floor.gltf", floor.to_string());
    if !headset.product.path("home/settings.json").exists() {
        settings(headset, serde_json::json!({}));
    }
}

/// Writes these settings, with the cheapest picture unless they give its size.
fn settings(headset: &Headset, mut chosen: serde_json::Value) {
    chosen["quality"] = "quest2".into();
    chosen["avatar_look"] = "solid".into();
    chosen["render_scale"] = chosen["render_scale"].as_f64().unwrap_or(0.25).into();
    headset.product.write("home/settings.json", chosen.to_string());
}
