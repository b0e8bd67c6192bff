//! The data folder, where settings, takes, saves, avatars and exports live.

use std::path::{Path, PathBuf};

use echoform_assets::{Error, Result};

/// A folder inside the data folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shelf {
    Avatars,
    Takes,
    Enemies,
    Saves,
    Exports,
}

impl Shelf {
    fn folder_name(self) -> &'static str {
        match self {
            Shelf::Avatars => "avatars",
            Shelf::Takes => "takes",
            Shelf::Enemies => "enemies",
            Shelf::Saves => "saves",
            Shelf::Exports => "exports",
        }
    }

    fn extensions(self) -> &'static [&'static str] {
        match self {
            Shelf::Avatars => &["glb", "gltf", "vrm", "fbx"],
            Shelf::Takes => &["take", "bvh", "vrma", "fbx"],
            Shelf::Enemies => &["json"],
            Shelf::Saves => &["save"],
            Shelf::Exports => &["glb", "bvh", "vrma", "fbx"],
        }
    }
}

/// A file's extension in lower case.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// What to call a file in a menu or a notice.
pub(crate) fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// The data folder. Nothing is created until something is written.
#[derive(Clone, Debug)]
pub(crate) struct Home {
    root: PathBuf,
}

impl Home {
    /// `given`, else `ECHOFORM_HOME`, else the platform's data folder.
    pub fn find(given: Option<PathBuf>) -> Home {
        let from_environment = std::env::var_os("ECHOFORM_HOME").filter(|root| !root.is_empty()).map(PathBuf::from);
        Home {
            root: given.or(from_environment).unwrap_or_else(|| dirs::data_dir().unwrap_or_default().join("echoform")),
        }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn settings_path(&self) -> PathBuf {
        self.root.join("settings.json")
    }

    pub fn folder(&self, shelf: Shelf) -> PathBuf {
        self.root.join(shelf.folder_name())
    }

    /// Where a file of this name goes, with its folder made. Whatever the name, the path is on the shelf.
    pub fn path_for(&self, shelf: Shelf, name: &str, extension: &str) -> Result<PathBuf> {
        let folder = self.folder(shelf);
        std::fs::create_dir_all(&folder).map_err(|error| Error::from(error).in_file(&folder))?;
        Ok(folder.join(format!("{}.{extension}", plain_name(name))))
    }

    /// Has `write` make a new file, with the lowest number after the name that none has yet. A failure leaves none.
    pub fn write_numbered<T>(
        &self,
        shelf: Shelf,
        name: &str,
        extension: &str,
        write: impl FnOnce(&Path) -> Result<T>,
    ) -> Result<(PathBuf, T)> {
        let path = self.numbered_path_for(shelf, name, extension)?;
        // If it cannot be removed either, the first error is the one that says why.
        let written = write(&path).inspect_err(|_| drop(std::fs::remove_file(&path)))?;
        Ok((path, written))
    }

    fn numbered_path_for(&self, shelf: Shelf, name: &str, extension: &str) -> Result<PathBuf> {
        let name = before_number(name);
        // A deleted take's name is not used again while it has an export, which the new take's would replace.
        let exported: Vec<String> = self.list(Shelf::Exports).iter().map(|path| stem(path)).collect();
        for name in (1..100_000).map(|number| format!("{name}-{number:03}")).filter(|name| !exported.contains(name)) {
            let path = self.path_for(shelf, &name, extension)?;
            // Claimed at once, because two threads may be looking for a name at the same time.
            match std::fs::File::create_new(&path) {
                Ok(_) => return Ok(path),
                Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => {}
                Err(error) => return Err(Error::from(error).in_file(path)),
            }
        }
        Err(Error::new("there is no free name left").in_file(self.folder(shelf)))
    }

    /// The files on a shelf, newest first.
    pub fn list(&self, shelf: Shelf) -> Vec<PathBuf> {
        let entries = std::fs::read_dir(self.folder(shelf)).into_iter().flatten().flatten();
        let mut files: Vec<_> = entries
            .filter(|entry| shelf.extensions().contains(&extension(&entry.path()).as_str()))
            .filter_map(|entry| {
                Some((std::fs::metadata(entry.path()).ok().filter(|file| file.len() > 0)?, entry.path()))
            })
            .map(|(file, path)| (file.modified().ok(), path))
            .collect();
        files.sort_by(|a, b| b.cmp(a));
        files.into_iter().map(|(_, path)| path).collect()
    }
}

/// Whether [`Home::write_numbered`] could have given this path for the name.
pub(crate) fn is_numbered_after(path: &Path, name: &str) -> bool {
    stem(path).rsplit_once('-').is_some_and(|(own, number)| own == before_number(name) && number.parse::<u32>().is_ok())
}

/// Short enough to leave room for a number.
fn before_number(name: &str) -> String {
    plain_name(name).chars().take(48).collect()
}

/// A name that is one ordinary file name on every platform.
fn plain_name(name: &str) -> String {
    let kept = |c: char| if c.is_alphanumeric() || " -_()".contains(c) { c } else { '_' };
    let name: String = name.trim().chars().take(56).map(kept).collect();
    let unnumbered = name.trim_end_matches(|c: char| c.is_ascii_digit()).to_lowercase();
    let is_windows_device = ["con", "prn", "aux", "nul", "com", "lpt"].contains(&unnumbered.as_str());
    if name.is_empty() || is_windows_device { format!("_{name}") } else { name }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_leaves_its_shelf() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::find(Some(folder.path().to_owned()));
        for name in ["../../up", "/root", "..", "", r"C:\up", "a/b", "NUL", "nul\0", "tâke ü"] {
            let path = home.path_for(Shelf::Takes, name, "take").unwrap();
            assert_eq!(path.parent(), Some(home.folder(Shelf::Takes).as_path()), "{name}");
        }
        assert_eq!(plain_name("tâke ü"), "tâke ü");
        assert_eq!(plain_name("COM1"), "_COM1");
    }

    #[test]
    fn a_failed_write_leaves_no_empty_take() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::find(Some(folder.path().to_owned()));
        assert!(home.write_numbered(Shelf::Takes, "take", "take", |_| Err::<(), _>(Error::new("no space"))).is_err());
        assert_eq!(std::fs::read_dir(home.folder(Shelf::Takes)).unwrap().count(), 0);
    }

    #[test]
    fn a_numbered_name_is_never_given_twice() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::find(Some(folder.path().to_owned()));
        std::fs::write(home.path_for(Shelf::Exports, "take-002", "bvh").unwrap(), "HIERARCHY").unwrap();
        let names = [(); 2].map(|()| stem(&home.numbered_path_for(Shelf::Takes, "take", "take").unwrap()));
        assert_eq!(names, ["take-001", "take-003"]);
        let long = "x".repeat(80);
        let paths = [(); 2].map(|()| home.numbered_path_for(Shelf::Takes, &long, "take").unwrap());
        assert!(paths[0] != paths[1]);
        assert!(is_numbered_after(&paths[1], &long));
    }
}
