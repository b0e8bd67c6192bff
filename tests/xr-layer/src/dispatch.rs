//! Joins the loader's chain, and hands out the layer's functions in place of the next one's.
//!
//! Every hook trusts its pointers as a runtime does: the specification makes the caller answerable for them.

use std::ffi::{CStr, c_char};

use openxr::sys::{self, pfn};

use crate::below::{NEXT, next_function};
use crate::{BODY, FACE, META, PASSTHROUGH, PERFORMANCE, PRESENCE, TRACKERS};
use crate::{compositor, lifecycle, photograph, state, tracking};

#[unsafe(no_mangle)]
unsafe extern "system" fn xrNegotiateLoaderApiLayerInterface(
    _: *const sys::NegotiateLoaderInfo,
    _: *const c_char,
    request: *mut sys::NegotiateApiLayerRequest,
) -> sys::Result {
    // SAFETY: the loader passes a structure to fill in.
    let request = unsafe { &mut *request };
    request.layer_interface_version = 1;
    request.layer_api_version = sys::Version::new(1, 0, 0);
    request.get_instance_proc_addr = Some(get_instance_proc_addr);
    request.create_api_layer_instance = Some(create_instance);
    sys::Result::SUCCESS
}

/// Keeps the layer's own extensions from Monado, which would refuse them.
unsafe extern "system" fn create_instance(
    info: *const sys::InstanceCreateInfo,
    chain: *const sys::ApiLayerCreateInfo,
    instance: *mut sys::Instance,
) -> sys::Result {
    // SAFETY: the loader passes valid structures, and a link for this layer.
    unsafe {
        let (mut info, mut chain) = (*info, *chain);
        let link = *chain.next_info;
        chain.next_info = link.next;
        let text = |name: *const c_char| CStr::from_ptr(name).to_string_lossy().into_owned();
        let names = (0..info.enabled_extension_count as usize).map(|index| *info.enabled_extension_names.add(index));
        let is_own = |name: &str| {
            [&[BODY, TRACKERS, PRESENCE, PASSTHROUGH, PERFORMANCE][..], &META, &FACE].concat().contains(&name)
        };
        let (own, passed): (Vec<_>, Vec<_>) = names.partition(|&name| is_own(&text(name)));
        (info.enabled_extension_count, info.enabled_extension_names) = (passed.len() as u32, passed.as_ptr());
        let result = link.next_create_api_layer_instance.expect("a next layer")(&info, &chain, instance);
        *NEXT.lock().expect("no hook has panicked") = link.next_get_instance_proc_addr.map(|next| (next, *instance));
        state::start(own.into_iter().map(text).collect());
        result
    }
}

/// Functions of the layer's extensions that a program must be able to look up, but that Echoform has no use for.
const NOT_SERVED: [&str; 7] = [
    "PassthroughStartFB",
    "PassthroughLayerPauseFB",
    "PassthroughLayerResumeFB",
    "PassthroughLayerSetStyleFB",
    "CreateGeometryInstanceFB",
    "DestroyGeometryInstanceFB",
    "GeometryInstanceSetTransformFB",
];

extern "system" fn not_served() -> sys::Result {
    sys::Result::ERROR_FEATURE_UNSUPPORTED
}

unsafe extern "system" fn get_instance_proc_addr(
    _: sys::Instance,
    name: *const c_char,
    function: *mut Option<pfn::VoidFunction>,
) -> sys::Result {
    // SAFETY: the caller passes a string and a place for the answer, and will call a hook by its own type.
    unsafe {
        let name = CStr::from_ptr(name);
        macro_rules! hooks {
            ($($name:ident => $hook:path,)*) => {
                match name.to_str().unwrap_or_default().strip_prefix("xr") {
                    $(Some(stringify!($name)) => Some(std::mem::transmute::<pfn::$name, pfn::VoidFunction>($hook)),)*
                    Some(name) if NOT_SERVED.contains(&name) => {
                        Some(std::mem::transmute::<extern "system" fn() -> sys::Result, pfn::VoidFunction>(not_served))
                    }
                    _ => next_function(name),
                }
            };
        }
        *function = hooks! {
            GetInstanceProcAddr => get_instance_proc_addr,
            GetSystem => lifecycle::get_system,
            PollEvent => lifecycle::poll_event,
            CreateSession => lifecycle::create_session,
            DestroySession => lifecycle::destroy_session,
            BeginSession => lifecycle::begin_session,
            EndSession => lifecycle::end_session,
            WaitFrame => lifecycle::wait_frame,
            PerfSettingsSetPerformanceLevelEXT => lifecycle::set_performance_level,
            EndFrame => compositor::end_frame,
            EnumerateEnvironmentBlendModes => compositor::enumerate_blend_modes,
            CreatePassthroughFB => compositor::create_passthrough,
            PassthroughPauseFB => compositor::pause_passthrough,
            DestroyPassthroughFB => compositor::destroy_passthrough,
            CreatePassthroughLayerFB => compositor::create_passthrough_layer,
            DestroyPassthroughLayerFB => compositor::destroy_passthrough_layer,
            CreateSwapchain => photograph::create_swapchain,
            AcquireSwapchainImage => photograph::acquire_image,
            ReleaseSwapchainImage => photograph::release_image,
            SyncActions => lifecycle::sync_actions,
            ApplyHapticFeedback => lifecycle::apply_haptic_feedback,
            GetSystemProperties => tracking::system::get_system_properties,
            CreateFaceTracker2FB => tracking::face::create_tracker,
            DestroyFaceTracker2FB => tracking::face::destroy_tracker,
            GetFaceExpressionWeights2FB => tracking::face::get_weights,
            CreateBodyTrackerFB => tracking::body::create_tracker,
            DestroyBodyTrackerFB => tracking::body::destroy_tracker,
            LocateBodyJointsFB => tracking::body::locate_joints,
            GetBodySkeletonFB => tracking::body::get_skeleton,
            RequestBodyTrackingFidelityMETA => tracking::body::request_fidelity,
            SuggestBodyTrackingCalibrationOverrideMETA => tracking::body::suggest_height,
            ResetBodyTrackingCalibrationMETA => tracking::body::reset_height,
            SuggestInteractionProfileBindings => tracking::devices::suggest_bindings,
            CreateActionSpace => tracking::devices::create_action_space,
            CreateReferenceSpace => tracking::devices::create_reference_space,
            GetActionStatePose => tracking::devices::get_action_state_pose,
            LocateSpace => tracking::devices::locate_space,
            LocateViews => tracking::devices::locate_views,
            CreateHandTrackerEXT => tracking::devices::create_hand_tracker,
            LocateHandJointsEXT => tracking::devices::locate_hand_joints,
        };
        if (*function).is_some() { sys::Result::SUCCESS } else { sys::Result::ERROR_FUNCTION_UNSUPPORTED }
    }
}
