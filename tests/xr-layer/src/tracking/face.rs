//! `XR_FB_face_tracking2` and META's visemes.

use openxr::sys::{self, FaceTrackingDataSource2FB as Source, Handle, Result as Code};

use super::chain;
use crate::state::with;

pub const VISEME_PROPERTIES: i32 = 1_000_541_001;
const VISEMES: i32 = 1_000_541_000;

/// `XrFaceTrackingVisemesMETA`.
#[repr(C)]
struct Visemes {
    header: sys::BaseOutStructure,
    is_valid: sys::Bool32,
    weights: [f32; 15],
}

pub unsafe extern "system" fn create_tracker(
    _: sys::Session,
    info: *const sys::FaceTrackerCreateInfo2FB,
    tracker: *mut sys::FaceTracker2FB,
) -> Code {
    // SAFETY: the caller passes a structure with as many sources as it says, and a place for the handle.
    let (sources, tracker) = unsafe {
        let count = (*info).requested_data_source_count as usize;
        (std::slice::from_raw_parts((*info).requested_data_sources, count), &mut *tracker)
    };
    with(|layer| {
        layer.log(format_args!("ask for a face tracker {sources:?}"));
        if layer.face_source.is_some() {
            return layer.misuse("a second face tracker", Code::ERROR_LIMIT_REACHED);
        }
        if sources.is_empty() || (layer.situation.no_face_camera && sources.contains(&Source::VISUAL)) {
            return layer.misuse("a face tracker on a sensor that is not there", Code::ERROR_FEATURE_UNSUPPORTED);
        }
        if layer.situation.face_refused {
            return Code::ERROR_PERMISSION_INSUFFICIENT;
        }
        layer.face_source = Some(if sources.contains(&Source::VISUAL) { Source::VISUAL } else { Source::AUDIO });
        *tracker = sys::FaceTracker2FB::from_raw(0xFACE);
        Code::SUCCESS
    })
}

pub unsafe extern "system" fn destroy_tracker(_: sys::FaceTracker2FB) -> Code {
    with(|layer| {
        layer.face_source = None;
        layer.log("destroy face tracker");
    });
    Code::SUCCESS
}

pub unsafe extern "system" fn get_weights(
    _: sys::FaceTracker2FB,
    info: *const sys::FaceExpressionInfo2FB,
    found: *mut sys::FaceExpressionWeights2FB,
) -> Code {
    // SAFETY: the caller passes both structures, room for as many weights as it says, and a valid chain.
    with(|layer| unsafe {
        let found = &mut *found;
        let Some(source) = layer.face_source.filter(|_| (found.weight_count, found.confidence_count) == (70, 2)) else {
            return layer.misuse("no face tracker, or the wrong number of weights", Code::ERROR_VALIDATION_FAILURE);
        };
        let weights = std::slice::from_raw_parts_mut(found.weights, 70);
        weights.fill(0.0);
        layer.situation.face_weights.iter().for_each(|&(index, weight)| weights[index] = weight);
        std::slice::from_raw_parts_mut(found.confidences, 2).fill(1.0);
        (found.is_valid, found.data_source, found.time) = (layer.has_focus().into(), source, (*info).time);
        found.is_eye_following_blendshapes_valid = (source == Source::VISUAL).into();
        for (_, link) in chain(found.next).filter(|link| link.0.into_raw() == VISEMES) {
            let visemes = &mut *link.cast::<Visemes>();
            visemes.is_valid = (source == Source::AUDIO).into();
            visemes.weights = std::array::from_fn(|index| f32::from(index == layer.situation.viseme));
        }
        Code::SUCCESS
    })
}
