//! An OpenXR API layer that serves tracking, passthrough and faults to Echoform's tests.
//!
//! It stands between the program and Monado, which tracks no body and never misbehaves. A test names a folder in
//! [`FOLDER_VARIABLE`], and keeps a [`Situation`] there that the layer reads at every `xrPollEvent`. The layer
//! appends the calls that matter to [`CALLS_FILE`], and a line starting with [`MISUSE`] for each broken rule.
#![allow(unsafe_code, reason = "an API layer is all OpenXR edge")]

mod below;
mod compositor;
mod dispatch;
mod lifecycle;
mod performer;
mod photograph;
mod situation;
mod state;
mod tracking;

pub use situation::{BodyFault, Link, Recentre, Situation, SkeletonForm};

/// The layer's name, for `XR_ENABLE_API_LAYERS`.
pub const NAME: &str = "XR_APILAYER_ECHOFORM_test";
/// The environment variable that names the layer's folder.
pub const FOLDER_VARIABLE: &str = "ECHOFORM_XR_LAYER";
/// The [`Situation`] as JSON. Replace it by renaming.
pub const SITUATION_FILE: &str = "situation.json";
/// The log of calls, one a line.
pub const CALLS_FILE: &str = "calls.log";
/// The left eye's newest picture while [`Situation::photographs`] is set: sRGB bytes with alpha last, row by row.
pub const PICTURE_FILE: &str = "left-eye.rgba";
/// Starts a line of the log that reports a broken rule of the specification.
pub const MISUSE: &str = "MISUSE";

/// What a Quest 3 has, besides [`BODY`].
pub const META: [&str; 3] =
    ["XR_META_body_tracking_full_body", "XR_META_body_tracking_fidelity", "XR_META_body_tracking_calibration"];
/// The 70 joints of the upper body.
pub const BODY: &str = "XR_FB_body_tracking";
/// Vive trackers, at revision 2: there are no ankle roles.
pub const TRACKERS: &str = "XR_HTCX_vive_tracker_interaction";
/// Whether the headset is being worn.
pub const PRESENCE: &str = "XR_EXT_user_presence";

/// Face weights, visemes and eye gaze.
pub const FACE: [&str; 3] = ["XR_FB_face_tracking2", "XR_META_face_tracking_visemes", "XR_EXT_eye_gaze_interaction"];
/// The room as a layer of its own.
pub const PASSTHROUGH: &str = "XR_FB_passthrough";
/// The levels of the CPU and the GPU.
pub const PERFORMANCE: &str = "XR_EXT_performance_settings";

/// The manifest that makes the loader offer `extensions` from the layer built at `library`.
pub fn manifest(library: &std::path::Path, extensions: &[&str]) -> String {
    let extensions: Vec<_> =
        extensions.iter().map(|name| serde_json::json!({"name": name, "extension_version": "1"})).collect();
    let layer = serde_json::json!({
        "name": NAME,
        "library_path": library,
        "api_version": "1.0",
        "implementation_version": "1",
        "description": "Body tracking and faults for Echoform's tests",
        "instance_extensions": extensions,
    });
    serde_json::json!({"file_format_version": "1.0.0", "api_layer": layer}).to_string()
}
