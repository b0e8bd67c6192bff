//! Asking for the tracking permissions, which some versions of the Quest's system grant on install and some do not.

use android_activity::AndroidApp;
use jni::errors::Result;
use jni::objects::{JObject, JObjectArray, JString, JValue};
use jni::refs::Global;
use jni::{JavaVM, jni_sig, jni_str};

const PERMISSIONS: [&str; 2] = ["com.oculus.permission.BODY_TRACKING", "com.oculus.permission.HAND_TRACKING"];
/// `PackageManager.PERMISSION_GRANTED`.
const GRANTED: i32 = 0;

/// Shows the system's dialogue if it is needed, without waiting: tracking is tried again whenever focus returns.
pub fn request_missing(app: &AndroidApp) -> Result<()> {
    JavaVM::singleton()?.attach_current_thread(|env| {
        let activity: jni::sys::jobject = app.activity_as_ptr().cast();
        // SAFETY: this is a global reference that lives as long as `app`, and the cast only borrows it.
        let activity = unsafe { env.as_cast_raw::<Global<JObject>>(&activity)? };
        let mut missing = Vec::new();
        for permission in PERMISSIONS {
            let name = JString::from_str(env, permission)?;
            let check = (jni_str!("checkSelfPermission"), jni_sig!((java.lang.String) -> int));
            if env.call_method(&*activity, check.0, check.1, &[JValue::Object(&name)])?.i()? != GRANTED {
                tracing::info!("asking for {permission}");
                missing.push(name);
            }
        }
        if let Some(first) = missing.first() {
            let names = JObjectArray::<JString>::new(env, missing.len(), first)?;
            for (index, name) in missing.iter().enumerate() {
                names.set_element(env, index, name)?;
            }
            let request = (jni_str!("requestPermissions"), jni_sig!((java.lang.String[], int) -> void));
            env.call_method(&*activity, request.0, request.1, &[JValue::Object(&names), JValue::Int(0)])?;
        }
        Ok(())
    })
}
