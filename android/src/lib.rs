//! The entry point on Meta Quest, for Echoform or for a game that is built on it. `android/build` makes the APK.
//!
//! A game's library names its builder once, and `android/build --game FOLDER` packages it:
//!
//! ```
//! echoform_android::main!(echoform::Builder::new());
//! ```
#![allow(unsafe_code, reason = "this crate is the Android edge")]

#[cfg(target_os = "android")]
mod activity;

#[cfg(target_os = "android")]
#[doc(hidden)]
pub use {activity::run, android_activity::AndroidApp};

/// Makes the library a Quest app that plays the `echoform::Builder` which the expression gives. On other platforms it
/// does nothing.
#[macro_export]
macro_rules! main {
    ($builder:expr) => {
        // SAFETY: android-activity declares this name with this signature, and a library has one entry point.
        #[cfg(target_os = "android")]
        #[unsafe(no_mangle)]
        fn android_main(app: $crate::AndroidApp) {
            $crate::run(&app, || $builder)
        }
    };
}

#[cfg(feature = "plain")]
main!(echoform::built_in_games(echoform::Builder::new()));
