//! One activity from its start to the end of the process.

mod data_folder;
mod java;
mod lifecycle;
mod logcat;
#[cfg(feature = "no-unwinder")]
mod no_unwinder;

use std::panic::{AssertUnwindSafe, catch_unwind};

use android_activity::AndroidApp;
use echoform::xr::Host;
use echoform::{Builder, report};

/// Runs on the activity's own thread. The builder is made here, so that a panic in a game's setup is reported too.
pub fn run(app: &AndroidApp, builder: impl FnOnce() -> Builder) -> ! {
    let home = data_folder::prepare(app);
    logcat::start();
    report::catch_panics(home.clone());
    tracing::info!("Echoform {}, with its files in {}", env!("CARGO_PKG_VERSION"), home.display());
    report::note("Device", java::device().unwrap_or_else(|error| format!("unknown: {error}")));
    java::request_missing(app, &java::BODY_AND_HANDS);

    // SAFETY: both pointers are valid while `app` lives, and the runtime is gone when `run_standalone` returns.
    let host = unsafe { Host::android(app.vm_as_ptr(), app.activity_as_ptr()) };
    let mut lifecycle = lifecycle::Lifecycle::new(app);
    let play = || builder().run_standalone(host, home.clone(), &data_folder::arguments(&home), &mut lifecycle);
    // A panic has written its own report.
    if let Ok(Err(error)) = catch_unwind(AssertUnwindSafe(play)) {
        tracing::error!("{error:#}");
        report::fatal(&home, &format!("{error:#}"));
    }
    lifecycle.finish();
    // Android would keep the process for the next start, with the loader still tied to this activity.
    std::process::exit(0)
}
