//! Asks a headset that is its own computer for the clocks and the scheduling that a frame needs.

use openxr::sys::{self, PerfSettingsDomainEXT as Domain};

use crate::raw::check;

/// Call it on the thread that runs the frames. These are wishes, which a runtime may refuse with no harm done.
pub(crate) fn ask_for_speed(session: &openxr::Session<openxr::Vulkan>) {
    let extensions = session.instance().exts();
    if let Some(performance) = extensions.ext_performance_settings {
        // The highest level that does not overheat the headset in time.
        let level = sys::PerfSettingsLevelEXT::SUSTAINED_HIGH;
        for domain in [Domain::CPU, Domain::GPU] {
            // SAFETY: the session is alive, and the other arguments are plain values.
            let code = unsafe { (performance.perf_settings_set_performance_level)(session.as_raw(), domain, level) };
            log(format_args!("the {domain:?} level {level:?}"), code);
        }
    }
    #[cfg(target_os = "android")]
    if let Some(threads) = extensions.khr_android_thread_settings {
        unsafe extern "C" {
            safe fn gettid() -> i32;
        }
        // One thread steps the game and draws it.
        for role in [sys::AndroidThreadTypeKHR::APPLICATION_MAIN, sys::AndroidThreadTypeKHR::RENDERER_MAIN] {
            // SAFETY: the session is alive, and the thread is this one.
            let code = unsafe { (threads.set_android_application_thread)(session.as_raw(), role, gettid() as u32) };
            log(format_args!("the frame thread to be {role:?}"), code);
        }
    }
}

fn log(wish: std::fmt::Arguments, code: sys::Result) {
    if let Err(code) = check(code) {
        tracing::warn!("The runtime refused {wish}: XR_{code:?}");
    }
}
