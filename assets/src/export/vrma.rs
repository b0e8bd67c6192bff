//! Writes VRM Animation 1.0.

use serde_json::{Map, json};

use super::document::Document;
use super::{check, turned_point, turned_rotation};
use crate::{Bone, Channel, Interpolation, Keys, RawClip, Result, Take};

const EXTENSION: &str = "VRMC_vrm_animation";

/// The bytes of a `.vrma` file whose one animation is called `name`, with the markers in that animation's `extras`.
pub fn vrma(take: &Take, name: &str) -> Result<Vec<u8>> {
    check(take)?;
    let mut document = Document::new();
    let mut human_bones = Map::new();
    for bone in Bone::ALL {
        let mut node = json!({"name": bone.name(), "translation": turned_point(take.proportions.offsets_m[bone])});
        let children = Bone::ALL.into_iter().filter(|child| child.parent() == Some(bone));
        let children: Vec<usize> = children.map(|child| child as usize).collect();
        if !children.is_empty() {
            node["children"] = json!(children);
        }
        human_bones.insert(bone.name().to_owned(), json!({"node": document.push("nodes", node)}));
    }
    let scene = document.push("scenes", json!({"nodes": [Bone::Hips as usize]}));
    document.root.insert("scene".into(), json!(scene));
    document.use_extension(EXTENSION);
    let extension = json!({EXTENSION: {"specVersion": "1.0", "humanoid": {"humanBones": human_bones}}});
    document.root.insert("extensions".into(), extension);

    let poses = || take.frames.iter().map(|frame| &frame.pose);
    let times_s: Vec<f32> = (0..take.frames.len()).map(|frame| (frame as f64 / take.fps) as f32).collect();
    let channel = |bone: Bone, keys| Channel {
        node: bone as usize,
        interpolation: Interpolation::Linear,
        times_s: times_s.clone(),
        keys,
    };
    let mut channels =
        vec![channel(Bone::Hips, Keys::Translation(poses().map(|pose| turned_point(pose.hips_m)).collect()))];
    for bone in Bone::ALL {
        channels.push(channel(bone, Keys::Rotation(poses().map(|pose| turned_rotation(pose.local[bone])).collect())));
    }
    document.animation(&RawClip {
        name: name.to_owned(),
        duration_s: take.duration_s() as f32,
        channels,
        markers: take.markers.clone(),
        _more: (),
    });
    document.into_glb()
}
