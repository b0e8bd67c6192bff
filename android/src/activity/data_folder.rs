//! The folder that `adb` and a USB cable can reach.

use std::fs;
use std::path::{Path, PathBuf};

use android_activity::AndroidApp;

/// The app's external files folder, or its private one on a device that has none.
pub fn prepare(app: &AndroidApp) -> PathBuf {
    let is_usable = |folder: &PathBuf| fs::create_dir_all(folder).is_ok();
    let home = app.external_data_path().filter(is_usable).or_else(|| app.internal_data_path()).unwrap_or_default();
    // A folder that `adb push` has to make belongs to the shell, and the app may then be unable to write to it.
    for shelf in ["avatars", "takes", "saves"] {
        let _ = fs::create_dir_all(home.join(shelf));
    }
    home
}

/// A headset has no command line, so the options of `echoform play` come from `arguments.txt`: one a line, with any
/// value after a space. A file that a value names is looked for in the data folder.
pub fn arguments(home: &Path) -> Vec<String> {
    let Ok(bytes) = fs::read(home.join("arguments.txt")) else { return Vec::new() };
    if let Err(error) = std::env::set_current_dir(home) {
        tracing::warn!("{}: {error}", home.display());
    }
    let text = echoform::assets::text::decode(&bytes);
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.flat_map(|line| line.splitn(2, char::is_whitespace)).map(|part| part.trim().to_owned()).collect()
}
