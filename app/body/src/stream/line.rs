//! One line of a pose stream, as JSON spells it.

use std::collections::BTreeMap;

use echoform_assets::{Bone, Error, Face, FaceShape, PerBone, Preset, Result};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::math::up_to;
use crate::{
    Emotion, RawBody, RawController, RawFace, RawHand, RawPose, RawRemote, RawTracking, TrackerRole, Unavailable,
};

/// JSON writes what is not a number as `null`, and that is worth replaying too.
type Pose = [Option<f32>; 7];

/// The value of a key that other programs use too, in forms of their own, which the first release passed over.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Shared<T> {
    Ours(T),
    #[serde(skip_serializing)]
    Foreign(IgnoredAny),
}

impl<T> Shared<T> {
    fn ours(self) -> Option<T> {
        if let Shared::Ours(value) = self { Some(value) } else { None }
    }
}

macro_rules! line {
    ($($key:ident: $type:ty,)*) => {
        #[derive(Default, Serialize, Deserialize)]
        pub(super) struct Line {
            $(#[serde(default, skip_serializing_if = "Option::is_none")] $key: Option<$type>,)*
            #[serde(flatten, skip_serializing)]
            pub(super) unknown: BTreeMap<String, IgnoredAny>,
        }

        pub(super) const KEYS: &[&str] = &[$(stringify!($key),)*];
    };
}

line! {
    t: f64,
    eye_height: f32,
    wrist_span: f32,
    fb_skeleton: Vec<Pose>,
    head: Pose,
    left_wrist: Pose,
    right_wrist: Pose,
    left_controller: RawController,
    right_controller: RawController,
    left_hand: Vec<Pose>,
    right_hand: Vec<Pose>,
    trackers: BTreeMap<TrackerRole, Pose>,
    fb_body: Vec<Pose>,
    no_body: Unavailable,
    fb_face: Vec<Option<f32>>,
    fb_face_eyes_follow: bool,
    fb_visemes: Vec<Option<f32>>,
    gaze: Shared<Pose>,
    expression: Shared<Emotion>,
    vmc_bones: BTreeMap<Bone, Pose>,
    vmc_face: BTreeMap<String, f32>,
    vmc_gaze: [f32; 2],
    calibrate: bool,
}

fn written(pose: RawPose) -> Pose {
    pose.map(|number| number.is_finite().then_some(number))
}

fn read(pose: Pose) -> RawPose {
    pose.map(|number| number.unwrap_or(f32::NAN))
}

fn read_weights<const COUNT: usize>(key: &str, weights: Option<Vec<Option<f32>>>) -> Result<Option<[f32; COUNT]>> {
    let wrong = |weights: Vec<_>| Error::new(format!("has {} weights, not {COUNT}", weights.len())).at(key);
    let weights = weights.map(<[_; COUNT]>::try_from).transpose().map_err(wrong)?;
    Ok(weights.map(|weights| weights.map(|weight| weight.unwrap_or(f32::NAN))))
}

/// The weights that are not zero, by name.
fn named_weights(face: &Face) -> BTreeMap<String, f32> {
    let shapes = FaceShape::ALL.into_iter().map(|shape| (shape.name(), face.shape(shape)));
    let presets = Preset::ALL.into_iter().map(|preset| (preset.name(), face.preset(preset)));
    shapes.chain(presets).filter(|&(_, weight)| weight > 0.0).map(|(name, weight)| (name.to_owned(), weight)).collect()
}

impl Line {
    fn remote(&self) -> Result<Option<RawRemote>> {
        let mut face = self.vmc_gaze.map(|gaze_rad| Face { gaze_rad: gaze_rad.into(), ..Face::REST });
        if let Some(weights) = &self.vmc_face {
            let face = face.get_or_insert_default();
            if let Some((name, _)) = weights.iter().find(|&(name, &weight)| !face.set_named(name, weight)) {
                return Err(
                    Error::new(format!("`{name:.40}` is neither an ARKit shape nor a VRM preset")).at("vmc_face")
                );
            }
        }
        let bones = PerBone::from_fn(|bone| self.vmc_bones.as_ref()?.get(&bone).copied().map(read));
        Ok((face.is_some() || self.vmc_bones.is_some()).then_some(RawRemote { bones, face, _more: () }))
    }

    /// Each key that has a foreign value, with what it should be.
    pub(super) fn foreign(&self) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
        let gaze = matches!(self.gaze, Some(Shared::Foreign(_))).then_some(("gaze", "a pose of seven numbers"));
        let moods = ("expression", "happy, angry, sad, relaxed or surprised");
        gaze.into_iter().chain(matches!(self.expression, Some(Shared::Foreign(_))).then_some(moods))
    }

    /// The first line of a stream: what holds for all of it.
    pub(super) fn header(raw: &RawTracking) -> Option<Line> {
        let Line { eye_height, wrist_span, fb_skeleton, .. } = Line::new(raw);
        (eye_height.is_some() || wrist_span.is_some() || fb_skeleton.is_some()).then(|| Line {
            eye_height,
            wrist_span,
            fb_skeleton,
            ..Line::default()
        })
    }

    pub(super) fn new(raw: &RawTracking) -> Line {
        let list = |poses: &[RawPose]| (!poses.is_empty()).then(|| poses.iter().copied().map(written).collect());
        let [left_wrist, right_wrist] = raw.wrists.map(|wrist| wrist.map(written));
        let [left_hand, right_hand] = raw.hands.each_ref().map(|hand| list(hand.as_ref()?));
        let [left_controller, right_controller] = raw.controllers.map(|held| {
            let held = held.filter(|held| held.grip.iter().all(|number| number.is_finite()))?;
            Some(RawController { trigger: up_to(held.trigger, 1.0), squeeze: up_to(held.squeeze, 1.0), ..held })
        });
        let trackers = TrackerRole::ALL.into_iter().zip(raw.trackers);
        let trackers: BTreeMap<_, _> = trackers.filter_map(|(role, pose)| Some((role, written(pose?)))).collect();
        let weights = |weights: &[f32]| weights.iter().map(|&weight| weight.is_finite().then_some(weight)).collect();
        let vmc_face = raw.vmc.and_then(|remote| remote.face);
        let given = |(bone, pose): (Bone, &Option<RawPose>)| Some((bone, written((*pose)?)));
        Line {
            t: Some(raw.time_s),
            eye_height: raw.eye_height_m,
            wrist_span: raw.wrist_span_m,
            fb_skeleton: list(&raw.fb_skeleton),
            head: raw.head.map(written),
            left_wrist,
            right_wrist,
            left_controller,
            right_controller,
            left_hand,
            right_hand,
            trackers: (!trackers.is_empty()).then_some(trackers),
            fb_body: list(&raw.fb_body),
            no_body: raw.no_body,
            fb_face: raw.fb_face.map(|face| weights(&face.weights)),
            fb_face_eyes_follow: raw.fb_face.and_then(|face| face.eyes_follow.then_some(true)),
            fb_visemes: raw.fb_face.and_then(|face| Some(weights(&face.visemes?))),
            gaze: raw.gaze.map(written).map(Shared::Ours),
            expression: raw.expression.map(Shared::Ours),
            vmc_bones: raw.vmc.map(|remote| remote.bones.iter().filter_map(given).collect()),
            vmc_face: vmc_face.as_ref().map(named_weights),
            vmc_gaze: vmc_face.map(|face| face.gaze_rad).filter(|gaze_rad| gaze_rad.is_finite()).map(Into::into),
            calibrate: raw.calibrate.then_some(true),
            unknown: BTreeMap::new(),
        }
    }

    /// The sample, and whether the line gave it a time.
    pub(super) fn into_raw(self) -> Result<(RawTracking, bool)> {
        let vmc = self.remote()?;
        let body = |key: &str, poses: Option<Vec<Pose>>| match poses {
            None => Ok(RawBody::new()),
            Some(poses) if [0, 70, 84].contains(&poses.len()) => Ok(poses.into_iter().map(read).collect()),
            Some(poses) => Err(Error::new(format!("has {} poses, not 70 or 84", poses.len())).at(key)),
        };
        let hand = |key: &str, poses: Option<Vec<Pose>>| -> Result<Option<RawHand>> {
            let wrong = |poses: Vec<Pose>| Error::new(format!("has {} poses, not 26", poses.len())).at(key);
            poses.map(|poses| <[Pose; 26]>::try_from(poses).map(|poses| poses.map(read)).map_err(wrong)).transpose()
        };
        for (key, length_m) in [("eye_height", self.eye_height), ("wrist_span", self.wrist_span)] {
            if let Some(length_m) = length_m.filter(|length_m| !(0.0..=3.0).contains(length_m)) {
                return Err(Error::new(format!("is {length_m}, but must be in metres, from 0 to 3")).at(key));
            }
        }
        let trackers = self.trackers.unwrap_or_default();
        let (weights, visemes) = (read_weights("fb_face", self.fb_face)?, read_weights("fb_visemes", self.fb_visemes)?);
        let fb_face = (weights.is_some() || visemes.is_some()).then(|| RawFace {
            weights: weights.unwrap_or([0.0; _]),
            eyes_follow: self.fb_face_eyes_follow.unwrap_or_default(),
            visemes,
            ..RawFace::default()
        });
        let raw = RawTracking {
            time_s: self.t.unwrap_or_default(),
            head: self.head.map(read),
            wrists: [self.left_wrist.map(read), self.right_wrist.map(read)],
            controllers: [self.left_controller, self.right_controller],
            hands: [hand("left_hand", self.left_hand)?, hand("right_hand", self.right_hand)?],
            trackers: TrackerRole::ALL.map(|role| trackers.get(&role).copied().map(read)),
            fb_body: body("fb_body", self.fb_body)?,
            fb_skeleton: body("fb_skeleton", self.fb_skeleton)?,
            no_body: self.no_body,
            fb_face,
            vmc,
            gaze: self.gaze.and_then(Shared::ours).map(read),
            expression: self.expression.and_then(Shared::ours),
            eye_height_m: self.eye_height,
            wrist_span_m: self.wrist_span,
            calibrate: self.calibrate.unwrap_or_default(),
            ..RawTracking::default()
        };
        Ok((raw, self.t.is_some()))
    }
}
