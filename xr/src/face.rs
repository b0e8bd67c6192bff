//! `XR_FB_face_tracking2`, with META's visemes.

use std::ffi::c_void;
use std::ops::Range;
use std::ptr;

use openxr::sys::{self, FaceTrackingDataSource2FB as Source, Handle};

use crate::Capabilities;
use crate::raw::{Complaint, blank, check};

/// The eight `EYES_LOOK_*` weights.
const EYES_LOOK: Range<usize> = 14..22;

/// Which of the sensors that watch or hear the user's face may be read. Turn one on only at the user's own wish.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FaceSensors {
    /// The cameras that see the face.
    pub camera: bool,
    /// The microphone, from which the runtime infers the mouth.
    pub microphone: bool,
    /// The cameras that follow the eyes.
    pub gaze: bool,
    #[doc(hidden)]
    pub _more: (),
}

/// One frame's expression. Every weight is from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Face {
    /// In the order of `XrFaceExpression2FB`.
    pub weights: [f32; 70],
    /// The eight `EYES_LOOK_*` weights are known. Otherwise they are zero.
    pub eyes_follow: bool,
    /// In the order of `XrFaceTrackingVisemeMETA`, where the runtime has them.
    pub visemes: Option<[f32; 15]>,
}

/// Whether the runtime is tracking the face, and why not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FaceStatus {
    /// Neither the camera nor the microphone is allowed.
    #[default]
    Off,
    /// The headset has none of the sensors that are allowed.
    Unsupported,
    /// The user has not granted the permission. It is tried again each time that focus returns.
    Refused,
    /// The runtime has no face now.
    Inactive,
    /// Weights are arriving.
    Active,
}

/// `XrFaceTrackingVisemesMETA`, which `openxr` lacks.
#[repr(C)]
struct Visemes {
    ty: i32,
    next: *mut c_void,
    is_valid: sys::Bool32,
    weights: [f32; 15],
}

impl Visemes {
    const TYPE: i32 = 1_000_541_000;
}

/// Owns a face tracker, which `openxr` does not wrap. A process can have only one.
pub(crate) struct FaceTracker {
    _session: openxr::Session<openxr::Vulkan>,
    functions: openxr::raw::FaceTracking2FB,
    handle: sys::FaceTracker2FB,
    has_visemes: bool,
    complaint: Complaint,
}

impl FaceTracker {
    /// A tracker on those allowed sensors that the headset has, or why there is none.
    pub fn new(
        session: &openxr::Session<openxr::Vulkan>,
        offered: &Capabilities,
        allowed: FaceSensors,
    ) -> Result<FaceTracker, FaceStatus> {
        if !allowed.camera && !allowed.microphone {
            return Err(FaceStatus::Off);
        }
        let camera = (allowed.camera && offered.face_camera).then_some(Source::VISUAL);
        let microphone = (allowed.microphone && offered.face_microphone).then_some(Source::AUDIO);
        let mut sources: Vec<_> = camera.into_iter().chain(microphone).collect();
        let functions = session.instance().exts().fb_face_tracking2.filter(|_| !sources.is_empty());
        let functions = functions.ok_or(FaceStatus::Unsupported)?;
        let info = sys::FaceTrackerCreateInfo2FB {
            face_expression_set: sys::FaceExpressionSet2FB::DEFAULT,
            requested_data_source_count: sources.len() as u32,
            requested_data_sources: sources.as_mut_ptr(),
            ..blank!(sys::FaceTrackerCreateInfo2FB)
        };
        let (mut handle, mut complaint) = (sys::FaceTracker2FB::NULL, Complaint::default());
        // SAFETY: the session is alive, and every pointer is to a local.
        let created = check(unsafe { (functions.create_face_tracker2)(session.as_raw(), &info, &mut handle) });
        complaint.log("xrCreateFaceTracker2FB", created).map_err(|code| status(code, FaceStatus::Unsupported))?;
        Ok(FaceTracker { _session: session.clone(), functions, handle, has_visemes: offered.visemes, complaint })
    }

    /// The face at `time`. Without `gaze`, where the eyes look is left out even if the runtime gives it.
    pub fn read(&mut self, time: openxr::Time, gaze: bool) -> Result<Face, FaceStatus> {
        let (mut weights, mut confidences, mut visemes) = ([0.0; 70], [0.0; 2], blank!(Visemes));
        let mut found = sys::FaceExpressionWeights2FB {
            next: if self.has_visemes { ptr::from_mut(&mut visemes).cast() } else { ptr::null_mut() },
            weight_count: weights.len() as u32,
            weights: weights.as_mut_ptr(),
            confidence_count: confidences.len() as u32,
            confidences: confidences.as_mut_ptr(),
            ..blank!(sys::FaceExpressionWeights2FB)
        };
        let info = sys::FaceExpressionInfo2FB { time, ..blank!(sys::FaceExpressionInfo2FB) };
        // SAFETY: the tracker is alive, both arrays are as long as stated, and the chain is of a local.
        let read = check(unsafe { (self.functions.get_face_expression_weights2)(self.handle, &info, &mut found) });
        self.complaint.log("xrGetFaceExpressionWeights2FB", read).map_err(|code| status(code, FaceStatus::Inactive))?;
        if !bool::from(found.is_valid) {
            return Err(FaceStatus::Inactive);
        }
        let eyes_follow = gaze && found.is_eye_following_blendshapes_valid.into();
        if !eyes_follow {
            weights[EYES_LOOK].fill(0.0);
        }
        let unit = |weight: f32| if weight > 0.0 { weight.min(1.0) } else { 0.0 };
        Ok(Face {
            weights: weights.map(unit),
            eyes_follow,
            visemes: bool::from(visemes.is_valid).then(|| visemes.weights.map(unit)),
        })
    }
}

fn status(code: sys::Result, otherwise: FaceStatus) -> FaceStatus {
    if code == sys::Result::ERROR_PERMISSION_INSUFFICIENT { FaceStatus::Refused } else { otherwise }
}

impl Drop for FaceTracker {
    fn drop(&mut self) {
        // SAFETY: this is the handle's only owner, and `self._session` has kept its parent alive.
        unsafe { (self.functions.destroy_face_tracker2)(self.handle) };
    }
}
