//! Finds and opens the OpenXR loader library.

use std::env;
use std::path::{Path, PathBuf};

use crate::{Error, ErrorKind, Result};

const FILE_NAMES: &[&str] = if cfg!(windows) {
    &["openxr_loader.dll"]
} else if cfg!(target_os = "android") {
    &["libopenxr_loader.so"]
} else {
    &["libopenxr_loader.so.1", "libopenxr_loader.so"]
};

const INSTALL_A_LOADER: &str = if cfg!(windows) {
    "build with the feature built-in-loader, or put Khronos's openxr_loader.dll beside the program"
} else if cfg!(target_os = "android") {
    "build the APK again, with libopenxr_loader.so in it"
} else {
    "install one (Debian and Ubuntu: apt install libopenxr-loader1), or put libopenxr_loader.so.1 beside the program"
};

pub(crate) const START_A_RUNTIME: &str = if cfg!(target_os = "android") {
    "run this on a headset, with its system software up to date"
} else {
    "start SteamVR and choose Settings > OpenXR > Set SteamVR as OpenXR runtime, or start another OpenXR runtime"
};

/// What the operating system must tell the loader: nothing on a PC, the activity on Android.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(target_os = "android"), derive(Default))]
#[non_exhaustive]
pub struct Host {
    #[cfg(target_os = "android")]
    java_vm: *mut std::ffi::c_void,
    #[cfg(target_os = "android")]
    activity: *mut std::ffi::c_void,
}

impl Host {
    /// The host of an Android activity.
    ///
    /// # Safety
    /// `java_vm` is the process's `JavaVM`, and `activity` a global reference to the activity that outlives every
    /// [`Runtime`](crate::Runtime) made with it.
    #[cfg(target_os = "android")]
    pub unsafe fn android(java_vm: *mut std::ffi::c_void, activity: *mut std::ffi::c_void) -> Host {
        Host { java_vm, activity }
    }

    #[cfg(target_os = "android")]
    pub(crate) fn platform(&self) -> impl openxr::PlatformInfo {
        // SAFETY: the caller of `Host::android` vouched for both pointers.
        unsafe { openxr::AndroidPlatformInfo::new(self.java_vm, self.activity) }
    }

    #[cfg(not(target_os = "android"))]
    pub(crate) fn platform(&self) -> impl openxr::PlatformInfo {}
}

/// Opens the first loader that works: the one beside the program, the system's, SteamVR's, then any that is built in.
pub(crate) fn open(host: &Host) -> Result<(openxr::Entry, PathBuf)> {
    let program = env::current_exe().ok();
    let beside = program.as_deref().and_then(Path::parent).filter(|_| cfg!(not(target_os = "android")));
    let not_started = |code| {
        let cause = format!("the OpenXR loader did not initialise (XR_{code:?})");
        Error::new(ErrorKind::NoRuntime, cause).with_fix(START_A_RUNTIME)
    };
    let mut cause = None;
    for path in candidates(beside, &steamvr_folders()) {
        // SAFETY: a library of this name is an OpenXR loader, whose exports have the specified signatures.
        match unsafe { openxr::Entry::load_from(&path, &host.platform()) } {
            Ok(entry) => return Ok((entry, path)),
            Err(openxr::EntryError::Xr(code)) => return Err(not_started(code)),
            Err(openxr::EntryError::Load(error)) => cause = cause.or_else(|| explain(&path, &error)),
        }
    }
    #[cfg(all(windows, feature = "built-in-loader"))]
    if let Some(program) = program {
        // The loader is C++. Microsoft's linker adds that library by itself, and GNU's does not. That one also reads
        // libraries in order, and would come to openxr-sys's copy of the loader too late.
        #[cfg_attr(target_env = "gnu", link(name = "openxr_loader", kind = "static", modifiers = "-bundle"))]
        #[cfg_attr(target_env = "gnu", link(name = "stdc++", kind = "static", modifiers = "-bundle"))]
        unsafe extern "C" {}
        // SAFETY: this is the `xrGetInstanceProcAddr` of Khronos's loader.
        let entry = unsafe { openxr::Entry::from_get_instance_proc_addr(openxr_sys::get_instance_proc_addr, &()) };
        return Ok((entry.map_err(not_started)?, program));
    }
    let cause = cause.unwrap_or_else(|| "no OpenXR loader is installed".to_owned());
    Err(Error::new(ErrorKind::NoLoader, cause).with_fix(INSTALL_A_LOADER))
}

/// The system's reason for not opening a loader that should be there. An APK always holds one, under its bare name.
fn explain(path: &Path, error: &dyn std::error::Error) -> Option<String> {
    let is_there = cfg!(target_os = "android") || (path.is_absolute() && path.exists());
    let causes = std::iter::successors(Some(error), |error| error.source());
    let detail = causes.last().filter(|_| is_there)?;
    Some(format!("the OpenXR loader {} cannot be opened ({detail})", path.display()))
}

fn candidates(beside_program: Option<&Path>, steamvr: &[PathBuf]) -> Vec<PathBuf> {
    let binaries = if cfg!(windows) { "bin/win64" } else { "bin/linux64" };
    // A bare file name makes the system search its own library path.
    let folders = beside_program.map(Path::to_owned).into_iter().chain([PathBuf::new()]);
    let folders = folders.chain(steamvr.iter().map(|folder| folder.join(binaries)));
    folders.flat_map(|folder| FILE_NAMES.iter().map(move |name| folder.join(name))).collect()
}

fn folder_from_env(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn config_folder() -> Option<PathBuf> {
    if cfg!(windows) {
        return folder_from_env("LOCALAPPDATA");
    }
    folder_from_env("XDG_CONFIG_HOME").or_else(|| Some(folder_from_env("HOME")?.join(".config")))
}

/// Where SteamVR says that it is, then where Steam puts it by default.
fn steamvr_folders() -> Vec<PathBuf> {
    let registry = config_folder().and_then(|folder| std::fs::read(folder.join("openvr/openvrpaths.vrpath")).ok());
    let mut folders = registry.map(|text| registered_folders(&text)).unwrap_or_default();
    let (base, steam) = if cfg!(windows) { ("ProgramFiles(x86)", "Steam") } else { ("HOME", ".steam/steam") };
    folders.extend(folder_from_env(base).map(|base| base.join(steam).join("steamapps/common/SteamVR")));
    folders
}

fn registered_folders(vrpath: &[u8]) -> Vec<PathBuf> {
    let vrpath = vrpath.strip_prefix("\u{feff}".as_bytes()).unwrap_or(vrpath);
    let json: serde_json::Value = serde_json::from_slice(vrpath).unwrap_or_default();
    json["runtime"].as_array().into_iter().flatten().filter_map(|folder| folder.as_str()).map(PathBuf::from).collect()
}

/// Whether the loader is sure to find no runtime. Asking it would print half a screen of its own errors.
pub(crate) fn no_runtime_is_chosen() -> bool {
    if cfg!(not(target_os = "linux")) || folder_from_env("XR_RUNTIME_JSON").is_some() {
        return false;
    }
    let shared = env::var_os("XDG_CONFIG_DIRS").unwrap_or_default();
    let fixed = ["/etc/xdg", "/etc", "/usr/etc", "/usr/local/etc"].map(PathBuf::from);
    let folders = config_folder().into_iter().chain(env::split_paths(&shared)).chain(fixed);
    let mut files = folders.filter_map(|folder| folder.join("openxr/1").read_dir().ok()).flatten().flatten();
    !files.any(|file| file.file_name().to_string_lossy().starts_with("active_runtime."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_goes_from_the_program_to_the_system_to_steamvr() {
        let steamvr = registered_folders(br#"{"external_drivers": null, "runtime": ["/games/SteamVR"]}"#);
        let found = candidates(Some(Path::new("/opt/app")), &steamvr);
        let firsts: Vec<_> = found.iter().step_by(FILE_NAMES.len()).collect();
        assert_eq!(firsts.len(), 3);
        assert_eq!(*firsts[0], Path::new("/opt/app").join(FILE_NAMES[0]));
        assert_eq!(*firsts[1], Path::new(FILE_NAMES[0]));
        assert!(firsts[2].starts_with("/games/SteamVR/bin"));
    }

    #[test]
    fn a_damaged_steamvr_registry_names_no_folder() {
        for text in ["", "[1]", "{\"runtime\": null}", "{\"runtime\": [3]}", "{\"runtime\""] {
            assert!(registered_folders(text.as_bytes()).is_empty(), "{text}");
        }
    }
}
