//! A face from `XR_FB_face_tracking2`, and a gaze from `XR_EXT_eye_gaze_interaction`.

use echoform_assets::{Face, FaceShape, Preset, Rigid};
use glam::Vec2;

use super::raw::{RawFace, RawTracking, checked};
use crate::math::up_to;

/// ARKit's shapes on the left, each with Meta's weight for it. In both lists the right one comes next.
const SIDED: [(FaceShape, usize); 16] = {
    use FaceShape::*;
    [
        (BrowDownLeft, 0),
        (CheekSquintLeft, 4),
        (MouthDimpleLeft, 10),
        (EyeBlinkLeft, 12),
        (JawLeft, 25),
        (EyeSquintLeft, 28),
        (MouthFrownLeft, 30),
        (MouthSmileLeft, 32),
        (MouthPressLeft, 38),
        (MouthStretchLeft, 42),
        (MouthLowerDownLeft, 51),
        (MouthLeft, 53),
        (NoseSneerLeft, 55),
        (BrowOuterUpLeft, 57),
        (EyeWideLeft, 59),
        (MouthUpperUpLeft, 61),
    ]
};

/// ARKit's shapes that have no side, each the mean of these weights.
const WHOLE: [(FaceShape, &[usize]); 12] = {
    use FaceShape::*;
    [
        (CheekPuff, &[2, 3]),
        (MouthShrugLower, &[8]),
        (MouthShrugUpper, &[9]),
        (BrowInnerUp, &[22, 23]),
        (JawOpen, &[24]),
        (JawForward, &[27]),
        (MouthFunnel, &[34, 35, 36, 37]),
        (MouthPucker, &[40, 41]),
        (MouthRollLower, &[44, 46]),
        (MouthRollUpper, &[45, 47]),
        (MouthClose, &[50]),
        (TongueOut, &[68]),
    ]
};

/// The first of the two weights, one for each eye, that look each way.
const LOOK_DOWN: usize = 14;
const LOOK_LEFT: usize = 16;
const LOOK_RIGHT: usize = 18;
const LOOK_UP: usize = 20;
/// The last five visemes.
const VOWELS: [Preset; 5] = [Preset::Aa, Preset::Ee, Preset::Ih, Preset::Oh, Preset::Ou];

/// The face, if anything tracks it or the eyes of this `head`.
pub(super) fn convert(raw: &RawTracking, head: Option<Rigid>) -> Option<Face> {
    let mut face = raw.fb_face.as_ref().map(from_weights);
    if let (Some(head), Some(gaze)) = (head, raw.gaze.and_then(checked)) {
        let along = head.rotation.conjugate() * gaze.forward();
        face.get_or_insert_default().gaze_rad = Vec2::new((-along.x).atan2(-along.z), -along.y.clamp(-1.0, 1.0).asin());
    }
    face
}

fn from_weights(raw: &RawFace) -> Face {
    let weights = raw.weights.map(|weight| up_to(weight, 1.0));
    let mut face = Face::REST;
    for (left, index) in SIDED {
        face.set_shape(left, weights[index]);
        face.set_shape(left.mirrored(), weights[index + 1]);
    }
    for (shape, indices) in WHOLE {
        face.set_shape(shape, indices.iter().map(|&index| weights[index]).sum::<f32>() / indices.len() as f32);
    }
    // The weights speak too, so both at once would open the mouth twice.
    if let Some(visemes) = raw.visemes.filter(|_| face == Face::REST) {
        VOWELS.into_iter().zip(&visemes[10..]).for_each(|(vowel, &weight)| face.set_preset(vowel, weight));
    }
    if raw.eyes_follow {
        let look = |first: usize| weights[first].midpoint(weights[first + 1]);
        face.gaze_rad =
            Vec2::new(look(LOOK_LEFT) - look(LOOK_RIGHT), look(LOOK_DOWN) - look(LOOK_UP)) * Face::FULL_GAZE_RAD;
    }
    face
}
