//! Echoform's entry point on Meta Quest. `android/build` makes the APK; on other platforms this crate is empty.
#![cfg(target_os = "android")]
#![allow(unsafe_code)]

mod data_folder;
mod lifecycle;
mod logcat;
#[cfg(feature = "no-unwinder")]
mod no_unwinder;
mod permissions;

use android_activity::AndroidApp;
use echoform_xr::Host;

/// Runs on a thread of its own, once for each activity that the process is given. Returning finishes the activity.
// SAFETY: android-activity declares this name with this signature, and nothing else defines it.
#[unsafe(no_mangle)]
fn android_main(app: AndroidApp) {
    let home = data_folder::prepare(&app);
    logcat::start(&home);
    tracing::info!("Echoform {}, with its files in {}", env!("CARGO_PKG_VERSION"), home.display());
    if let Err(error) = permissions::request_missing(&app) {
        tracing::warn!("could not ask for the tracking permissions: {error}");
    }
    // SAFETY: both pointers are valid while `app` lives, and the runtime is gone when `run_standalone` returns.
    let host = unsafe { Host::android(app.vm_as_ptr(), app.activity_as_ptr()) };
    let mut lifecycle = lifecycle::Lifecycle::new(&app);
    if let Err(error) =
        echoform::headset::run_standalone(host, home.clone(), &data_folder::arguments(&home), &mut lifecycle)
    {
        logcat::fatal(&home, &format!("{error:#}"));
    }
}
