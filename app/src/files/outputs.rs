//! Keeps what a run writes from replacing what it reads, or anything else that it writes.

use std::path::{Path, PathBuf};

use echoform_assets::{Error, Result};

/// A chain of symbolic links that is longer than this is a loop, which opening the file will report.
const MOST_LINKS: usize = 40;

/// Refuses an output that is one of `inputs`, or another output. Each comes with the flag that asked for it.
pub(crate) fn spare_inputs(outputs: &[(&str, &Path)], inputs: &[PathBuf]) -> Result<()> {
    for (index, &(flag, path)) in outputs.iter().enumerate() {
        let refuse = |cause: String| Err(Error::new(format!("{cause}; give {flag} another name")).in_file(path));
        if let Some(input) = inputs.iter().find(|input| is_same_file(path, input)) {
            let alias = if input == path { String::new() } else { format!(", as {}", input.display()) };
            return refuse(format!("this is the input too{alias}"));
        }
        if let Some((other, _)) = outputs[..index].iter().find(|(_, other)| is_same_file(path, other)) {
            return refuse(format!("{other} writes this file too"));
        }
    }
    Ok(())
}

/// Whether two paths are one plain file, or will be once it is made. Devices and pipes lose nothing by being shared.
pub(crate) fn is_same_file(a: &Path, b: &Path) -> bool {
    match (a.metadata(), b.metadata()) {
        (Ok(first), Ok(second)) => {
            first.is_file() && second.is_file() && same_file::is_same_file(a, b).unwrap_or(false)
        }
        (Err(_), Err(_)) => future_place(a).is_some_and(|place| Some(place) == future_place(b)),
        _ => false,
    }
}

/// Where a file that does not exist yet would be made.
fn future_place(path: &Path) -> Option<PathBuf> {
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let path = std::iter::successors(std::path::absolute(path).ok(), follow).take(MOST_LINKS).last()?;
    let (folder, name) = (path.parent()?, path.file_name()?);
    let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
    let ignores_case = cfg!(any(windows, target_os = "macos", target_os = "android"));
    Some(folder.join(if ignores_case { name.to_ascii_lowercase() } else { name.to_owned() }))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_known_by_any_path_to_it() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        std::fs::write(path("a"), "").unwrap();
        std::fs::write(path("b"), "").unwrap();
        std::fs::create_dir(path("inner")).unwrap();
        std::fs::hard_link(path("a"), path("hard")).unwrap();
        std::os::unix::fs::symlink("a", path("soft")).unwrap();
        std::os::unix::fs::symlink("new", path("dangling")).unwrap();
        for (a, b) in [("a", "inner/../a"), ("a", "hard"), ("a", "soft"), ("new", "inner/../new"), ("new", "dangling")]
        {
            assert!(is_same_file(&path(a), &path(b)), "{a} and {b}");
        }
        for (a, b) in [("a", "b"), ("a", "new"), ("new", "inner/new"), ("/dev/null", "/dev/null")] {
            assert!(!is_same_file(&path(a), &path(b)), "{a} and {b}");
        }
    }
}
