//! Which optional extensions to enable, and which of them the headset really supports.

use std::ffi::c_void;
use std::ptr;

use openxr::{ExtensionSet, sys};

use crate::Result;
use crate::error::During;
use crate::raw::{blank, check, link};

const VISEMES_EXTENSION: &str = "XR_META_face_tracking_visemes";

/// `XrSystemFaceTrackingVisemesPropertiesMETA`, which `openxr` lacks.
#[repr(C)]
struct VisemeProperties {
    ty: i32,
    next: *mut c_void,
    supported: sys::Bool32,
}

impl VisemeProperties {
    const TYPE: i32 = 1_000_541_001;
}

/// What a runtime and its headset offer. A flag is set only if both the extension and the system support it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Capabilities {
    /// The runtime's name and version.
    pub runtime: String,
    /// The headset's name.
    pub headset: String,
    /// The recommended width and height of one eye's image.
    pub eye_size: [u32; 2],
    /// The extensions that were enabled.
    pub extensions: Vec<String>,
    /// Every extension that the runtime has.
    pub offered_extensions: Vec<String>,
    /// `XR_FB_body_tracking`: 70 joints.
    pub body: bool,
    /// `XR_META_body_tracking_full_body`: 84 joints.
    pub full_body: bool,
    /// `XR_META_body_tracking_fidelity`.
    pub body_fidelity: bool,
    /// `XR_META_body_tracking_calibration`.
    pub body_height: bool,
    /// `XR_EXT_hand_tracking`.
    pub hands: bool,
    /// `XR_HTCX_vive_tracker_interaction`.
    pub trackers: bool,
    /// `XR_FB_display_refresh_rate`.
    pub refresh_rates: bool,
    /// `XR_FB_foveation` with the three extensions that Vulkan needs for it.
    pub foveation: bool,
    /// `XR_EXT_user_presence`.
    pub presence: bool,
    /// `XR_FB_face_tracking2` from cameras.
    pub face_camera: bool,
    /// `XR_FB_face_tracking2` from the microphone.
    pub face_microphone: bool,
    /// `XR_META_face_tracking_visemes`.
    pub(crate) visemes: bool,
    /// `XR_EXT_eye_gaze_interaction`.
    pub gaze: bool,
    /// The `ALPHA_BLEND` blend mode, or `XR_FB_passthrough`.
    pub passthrough: bool,
}

/// Every offered extension that this crate uses, provided that what it builds on is offered too.
pub(crate) fn choose_extensions(offered: &ExtensionSet) -> ExtensionSet {
    let mut chosen = ExtensionSet::default();
    macro_rules! take {
        ($condition:expr => $($name:ident),+) => { $(chosen.$name = $condition && offered.$name;)+ };
    }
    take!(true => khr_vulkan_enable2, ext_local_floor, ext_user_presence, ext_performance_settings);
    take!(true => fb_display_refresh_rate, fb_color_space, fb_passthrough);
    take!(true => fb_face_tracking2, ext_eye_gaze_interaction);
    let is_visemes = |name: &&Vec<u8>| offered.fb_face_tracking2 && text(name) == VISEMES_EXTENSION;
    chosen.other.extend(offered.other.iter().find(is_visemes).cloned());
    take!(true => fb_body_tracking, ext_hand_tracking, htcx_vive_tracker_interaction);
    take!(offered.fb_body_tracking =>
        meta_body_tracking_full_body, meta_body_tracking_fidelity, meta_body_tracking_calibration);
    take!(offered.ext_hand_tracking => ext_hand_tracking_data_source, fb_hand_tracking_aim);
    let foveation = offered.fb_foveation
        && offered.fb_foveation_configuration
        && offered.fb_foveation_vulkan
        && offered.fb_swapchain_update_state;
    take!(foveation => fb_foveation, fb_foveation_configuration, fb_foveation_vulkan, fb_swapchain_update_state);
    #[cfg(target_os = "android")]
    take!(true => khr_android_create_instance, khr_android_thread_settings);
    chosen
}

fn text(name: &[u8]) -> String {
    String::from_utf8_lossy(name).trim_end_matches('\0').to_owned()
}

pub(crate) fn names(extensions: &ExtensionSet) -> Vec<String> {
    extensions.names().into_iter().map(text).collect()
}

/// Asks the system about each enabled extension.
pub(crate) fn query(instance: &openxr::Instance, system: openxr::SystemId, on: &ExtensionSet) -> Result<Capabilities> {
    let mut body = blank!(sys::SystemBodyTrackingPropertiesFB);
    let mut full_body = blank!(sys::SystemPropertiesBodyTrackingFullBodyMETA);
    let mut fidelity = blank!(sys::SystemPropertiesBodyTrackingFidelityMETA);
    let mut calibration = blank!(sys::SystemPropertiesBodyTrackingCalibrationMETA);
    let mut hands = blank!(sys::SystemHandTrackingPropertiesEXT);
    let mut presence = blank!(sys::SystemUserPresencePropertiesEXT);
    let mut face = blank!(sys::SystemFaceTrackingProperties2FB);
    let mut gaze = blank!(sys::SystemEyeGazeInteractionPropertiesEXT);
    let mut visemes = blank!(VisemeProperties);
    let mut passthrough = blank!(sys::SystemPassthroughPropertiesFB);
    let (mut chain, extensions) = (ptr::null_mut(), names(on));
    if on.fb_passthrough {
        // The registry gives this one a constant `next`, so it ends the chain.
        chain = ptr::from_mut(&mut passthrough).cast();
    }
    if extensions.iter().any(|name| name == VISEMES_EXTENSION) {
        link(&mut chain, &mut visemes, |answer| &mut answer.next);
    }
    macro_rules! ask {
        ($($extension:ident: $answer:ident),+) => {
            $(if on.$extension { link(&mut chain, &mut $answer, |answer| &mut answer.next); })+
        };
    }
    ask!(fb_body_tracking: body, meta_body_tracking_full_body: full_body, meta_body_tracking_fidelity: fidelity);
    ask!(meta_body_tracking_calibration: calibration, ext_hand_tracking: hands, ext_user_presence: presence);
    ask!(fb_face_tracking2: face, ext_eye_gaze_interaction: gaze);
    let mut properties = sys::SystemProperties { next: chain, ..blank!(sys::SystemProperties) };
    // SAFETY: every structure in the chain is tagged, and lives to the end of this function.
    check(unsafe { (instance.fp().get_system_properties)(instance.as_raw(), system, &mut properties) })
        .during("xrGetSystemProperties")?;

    let runtime = instance.properties().during("xrGetInstanceProperties")?;
    let name: Vec<u8> = properties.system_name.iter().map(|c| c.to_ne_bytes()[0]).take_while(|&c| c != 0).collect();
    let has_body = bool::from(body.supports_body_tracking);
    Ok(Capabilities {
        runtime: format!("{} {}", runtime.runtime_name, runtime.runtime_version),
        headset: text(&name),
        extensions,
        body: has_body,
        full_body: has_body && full_body.supports_full_body_tracking.into(),
        body_fidelity: has_body && fidelity.supports_body_tracking_fidelity.into(),
        body_height: has_body && calibration.supports_height_override.into(),
        hands: hands.supports_hand_tracking.into(),
        trackers: on.htcx_vive_tracker_interaction,
        refresh_rates: on.fb_display_refresh_rate,
        foveation: on.fb_foveation,
        presence: presence.supports_user_presence.into(),
        face_camera: face.supports_visual_face_tracking.into(),
        face_microphone: face.supports_audio_face_tracking.into(),
        visemes: visemes.supported.into(),
        gaze: gaze.supports_eye_gaze_interaction.into(),
        passthrough: passthrough.supports_passthrough.into(),
        ..Capabilities::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_extension_is_left_off_without_what_it_builds_on() {
        let mut offered = ExtensionSet::default();
        offered.meta_body_tracking_full_body = true;
        offered.fb_hand_tracking_aim = true;
        offered.fb_foveation = true;
        offered.htc_passthrough = true;
        offered.other.push(format!("{VISEMES_EXTENSION}\0").into_bytes());
        assert_eq!(choose_extensions(&offered), ExtensionSet::default());
        offered.fb_body_tracking = true;
        assert_eq!(choose_extensions(&offered).names().len(), 2);
    }
}
