//! What only Java offers: permissions, the device's name, and closing the activity.

use android_activity::AndroidApp;
use jni::errors::Result;
use jni::objects::{JObject, JObjectArray, JString, JValue};
use jni::refs::Global;
use jni::{Env, JavaVM, jni_sig, jni_str};

/// Some versions of the Quest's system grant these on install, and some do not.
pub const BODY_AND_HANDS: [&str; 2] = ["com.oculus.permission.BODY_TRACKING", "com.oculus.permission.HAND_TRACKING"];
pub const FACE_VOICE_AND_EYES: [&str; 3] =
    ["com.oculus.permission.FACE_TRACKING", "android.permission.RECORD_AUDIO", "com.oculus.permission.EYE_TRACKING"];
/// `PackageManager.PERMISSION_GRANTED`.
const GRANTED: i32 = 0;

fn with_activity<T>(app: &AndroidApp, job: impl FnOnce(&mut Env, &JObject) -> Result<T>) -> Result<T> {
    JavaVM::singleton()?.attach_current_thread(|env| {
        let activity: jni::sys::jobject = app.activity_as_ptr().cast();
        // SAFETY: this is a global reference that lives as long as `app`, and the cast only borrows it.
        let activity = unsafe { env.as_cast_raw::<Global<JObject>>(&activity)? };
        job(env, &activity)
    })
}

fn is_granted(app: &AndroidApp, permission: &str) -> Result<bool> {
    with_activity(app, |env, activity| {
        let name = JString::from_str(env, permission)?;
        let check = (jni_str!("checkSelfPermission"), jni_sig!((java.lang.String) -> int));
        Ok(env.call_method(activity, check.0, check.1, &[JValue::Object(&name)])?.i()? == GRANTED)
    })
}

/// Tells the report which permissions the app has.
pub fn note_permissions(app: &AndroidApp) {
    let describe = |permission: &str| match is_granted(app, permission) {
        Ok(granted) => format!("{permission}: {}\n", if granted { "granted" } else { "not granted" }),
        Err(error) => format!("{permission}: {error}\n"),
    };
    let lines: String = BODY_AND_HANDS.into_iter().chain(FACE_VOICE_AND_EYES).map(describe).collect();
    echoform::report::note("Permissions", lines);
}

/// Shows the system's dialogue if it is needed, without waiting: tracking is tried again whenever focus returns.
pub fn request_missing(app: &AndroidApp, permissions: &[&str]) {
    note_permissions(app);
    let missing: Vec<_> = permissions.iter().filter(|name| !is_granted(app, name).unwrap_or(false)).collect();
    if missing.is_empty() {
        return;
    }
    tracing::info!("Asking for {missing:?}");
    let asked = with_activity(app, |env, activity| {
        let first = JString::from_str(env, missing[0])?;
        let names = JObjectArray::<JString>::new(env, missing.len(), &first)?;
        for (index, name) in missing.iter().enumerate().skip(1) {
            let name = JString::from_str(env, name)?;
            names.set_element(env, index, &name)?;
        }
        let request = (jni_str!("requestPermissions"), jni_sig!((java.lang.String[], int) -> void));
        env.call_method(activity, request.0, request.1, &[JValue::Object(&names), JValue::Int(0)]).map(drop)
    });
    asked.unwrap_or_else(|error| tracing::warn!("could not ask for {missing:?}: {error}"));
}

/// The maker, the model and the system's build, as Android joins them.
pub fn device() -> Result<String> {
    JavaVM::singleton()?.attach_current_thread(|env| {
        let name =
            env.get_static_field(jni_str!("android/os/Build"), jni_str!("FINGERPRINT"), jni_sig!(java.lang.String))?;
        env.cast_local::<JString>(name.l()?)?.try_to_string(env)
    })
}

/// Asks Android to pause, stop and destroy the activity.
pub fn finish(app: &AndroidApp) -> Result<()> {
    with_activity(app, |env, activity| {
        env.call_method(activity, jni_str!("finish"), jni_sig!(() -> void), &[]).map(drop)
    })
}
