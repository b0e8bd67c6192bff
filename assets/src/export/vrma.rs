//! Writes VRM Animation 1.0.

use std::io::Write;
use std::path::Path;

use glam::{EulerRot, Quat};
use serde_json::{Map, json};

use super::animation::Property;
use super::document::{Document, append};
use super::tracks::{Timing, Track};
use super::{turned_point, turned_rotation};
use crate::{BodyPose, Bone, Face, FaceShape, Marker, PerBone, Preset, Proportions, Result, Take};

const EXTENSION: &str = "VRMC_vrm_animation";

/// The bytes of a `.vrma` file whose one animation is called `name`, with the markers in that animation's `extras`.
pub fn vrma(take: &Take, name: &str) -> Result<Vec<u8>> {
    let mut vrma = Vrma::start(&take.proportions, Timing::new(name, take.fps, &take.markers), Document::new(None));
    for (index, frame) in take.frames.iter().enumerate() {
        vrma.push(&frame.pose, take.faces.get(index).unwrap_or(&Face::REST))?;
    }
    let mut file = Vec::new();
    vrma.finish(&mut file)?;
    Ok(file)
}

/// A `.vrma` file that is made a frame at a time, in little memory however long it is.
pub struct Vrma {
    document: Document,
    timing: Timing,
    hips: Track,
    bones: PerBone<Track>,
    /// One for each of [`Face::weights`].
    weights: Vec<Track>,
    gaze: Track,
}

impl Vrma {
    /// Starts an animation called `name`. Keys wait in an unnamed file in `scratch_folder` once there are many.
    pub fn new(proportions: &Proportions, name: &str, fps: f64, markers: &[Marker], scratch_folder: &Path) -> Vrma {
        Vrma::start(proportions, Timing::new(name, fps, markers), Document::new(Some(scratch_folder)))
    }

    fn start(proportions: &Proportions, timing: Timing, mut document: Document) -> Vrma {
        let mut human_bones = Map::new();
        for bone in Bone::ALL {
            let mut node = json!({"name": bone.name(), "translation": turned_point(proportions.offsets_m[bone])});
            for child in Bone::ALL.into_iter().filter(|child| child.parent() == Some(bone)) {
                append(&mut node["children"], json!(child as usize));
            }
            human_bones.insert(bone.name().to_owned(), json!({"node": document.push("nodes", node)}));
        }
        let scene = document.push("scenes", json!({"nodes": [Bone::Hips as usize]}));
        document.root.insert("scene".into(), json!(scene));
        *document.extension(EXTENSION) = json!({"specVersion": "1.0", "humanoid": {"humanBones": human_bones}});
        Vrma {
            document,
            timing,
            hips: Track::new(Property::Translation, None),
            bones: PerBone::from_fn(|_| Track::new(Property::Rotation, None)),
            weights: (0..Face::WEIGHTS).map(|_| Track::new(Property::Translation, Some(&[0.0; 3]))).collect(),
            gaze: Track::new(Property::Rotation, Some(&Quat::IDENTITY.to_array())),
        }
    }

    /// Adds the next frame. The pose is in stage space.
    pub fn push(&mut self, pose: &BodyPose, face: &Face) -> Result<()> {
        let document = &mut self.document;
        self.hips.push(&turned_point(pose.hips_m).to_array(), document)?;
        for bone in Bone::ALL {
            self.bones[bone].push(&turned_rotation(pose.local[bone]).to_array(), document)?;
        }
        for (track, weight) in self.weights.iter_mut().zip(face.weights) {
            track.push(&[f32::from(weight) / f32::from(u16::MAX), 0.0, 0.0], document)?;
        }
        self.gaze.push(&Quat::from_euler(EulerRot::YXZ, face.gaze_rad.x, face.gaze_rad.y, 0.0).to_array(), document)?;
        self.timing.frame_count += 1;
        Ok(())
    }

    /// Writes the file. Only the parts of the face that moved get a node.
    pub fn finish(self, out: &mut dyn Write) -> Result<()> {
        let Vrma { mut document, timing, hips, bones, weights, gaze } = self;
        let mut tracks = vec![(Bone::Hips as usize, hips)];
        tracks.extend(bones.0.into_iter().enumerate());
        let mut add = |name: &str, track: Track, document: &mut Document| {
            let node = document.push("nodes", json!({"name": name}));
            append(&mut document.root["scenes"][0]["nodes"], json!(node));
            tracks.push((node, track));
            json!({"node": node})
        };
        // Avatars that have ARKit's shapes as custom expressions mostly spell them as Unity's tools do.
        let capitalised = |name: &str| name[..1].to_uppercase() + &name[1..];
        let shapes = FaceShape::ALL.map(|shape| ("custom", capitalised(shape.name())));
        let names = shapes.into_iter().chain(Preset::ALL.map(|preset| ("preset", preset.name().to_owned())));
        for ((group, name), track) in names.zip(weights).filter(|(_, track)| track.matters()) {
            let node = add(&format!("expression {name}"), track, &mut document);
            document.extension(EXTENSION)["expressions"][group][name] = node;
        }
        if gaze.matters() {
            let node = add("gaze", gaze, &mut document);
            document.extension(EXTENSION)["lookAt"] = node;
        }
        timing.write(tracks, &mut document)?;
        document.write(out)
    }
}
