//! Writing files so that a crash, a full disk or a second run spoils none.

use std::collections::BTreeSet;
use std::fs::{File, TryLockError};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use crate::{Error, Result};

const PARTIAL_SUFFIX: &str = ".partial";
const PARTIAL_LETTERS: usize = 6;
/// A partial file that no lock speaks for is taken as abandoned once it has not changed for this long.
const ABANDONED_AFTER: Duration = Duration::from_secs(600);

/// Replaces the file at `path` with `bytes`, or fails and leaves it as it was.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    write_atomically_with(path, |out| Ok(out.write_all(bytes)?))
}

/// Replaces the file at `path` with what `write` writes, or fails and leaves it as it was.
pub fn write_atomically_with(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    replace(path, write).map_err(|error| error.in_file(path))
}

/// Creates or empties a file that is to be written bit by bit, unless another run is still writing it.
pub fn create_exclusively(path: &Path) -> Result<File> {
    let create = || {
        let file = File::options().write(true).create(true).truncate(false).open(path)?;
        // A pipe or a device can be shared, and cannot be emptied.
        if file.metadata()?.is_file() {
            if let Err(TryLockError::WouldBlock) = file.try_lock() {
                return Err(Error::new("another run is writing this file; give this one another name"));
            }
            file.set_len(0)?;
        }
        Ok(file)
    };
    create().map_err(|error| error.in_file(path))
}

fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    sweep_once(folder);
    // Opened by us, so that it gets the user's usual permissions and its errors do not name the temporary file.
    let mut partial = tempfile::Builder::new()
        .prefix(".")
        .rand_bytes(PARTIAL_LETTERS)
        .suffix(PARTIAL_SUFFIX)
        .make_in(folder, |path| File::create_new(path))?;
    // The lock dies with the process, which is how a later run knows what a kill left. Not every disk has locks.
    let _ = partial.as_file().try_lock();
    let mut out = BufWriter::with_capacity(1 << 16, partial.as_file_mut());
    write(&mut out)?;
    out.into_inner().map_err(|error| Error::new(error.error()))?.sync_all()?;
    partial.persist(path).map_err(|error| Error::new(error.error))?;
    // The rename is only safe from a power cut once its folder is synced. Not every system can do that.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

/// Removes the partial files that killed runs left in a folder. Once a run, or a film would list it for each picture.
fn sweep_once(folder: &Path) {
    static SWEPT: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    if SWEPT.lock().unwrap_or_else(PoisonError::into_inner).insert(folder.to_owned()) {
        for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
            let name = entry.file_name();
            let letters = name.to_str().and_then(|name| name.strip_prefix('.')?.strip_suffix(PARTIAL_SUFFIX));
            let is_ours = letters.is_some_and(|letters| letters.len() == PARTIAL_LETTERS)
                && entry.file_type().is_ok_and(|kind| kind.is_file());
            if is_ours && is_abandoned(&entry.path()).unwrap_or(false) {
                // Whatever stops this, the write that follows will report.
                let _ = std::fs::remove_file(entry.path());
            }
        }
    }
}

fn is_abandoned(partial: &Path) -> std::io::Result<bool> {
    let file = File::open(partial)?;
    let metadata = file.metadata()?;
    Ok(match file.try_lock() {
        Err(TryLockError::WouldBlock) => false,
        // An empty one may be a moment old, and about to be locked.
        Ok(()) if metadata.len() > 0 => true,
        _ => metadata.modified()?.elapsed().is_ok_and(|age| age > ABANDONED_AFTER),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("settings.json");
        write_atomically(&path, b"old").unwrap();
        let error = write_atomically_with(&path, |out| {
            out.write_all(&[0; 100_000])?;
            Err(Error::new("no space left"))
        });
        assert!(error.unwrap_err().to_string().ends_with("settings.json: no space left"));
        assert_eq!(std::fs::read(&path).unwrap(), b"old");
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn what_a_killed_run_left_is_removed_and_what_a_live_one_is_writing_is_not() {
        let folder = tempfile::tempdir().unwrap();
        let paths = [".killed.partial", ".living.partial", ".my notes.partial"].map(|name| folder.path().join(name));
        paths.iter().for_each(|path| std::fs::write(path, "half").unwrap());
        let living = File::open(&paths[1]).unwrap();
        living.lock().unwrap();
        write_atomically(&folder.path().join("a.bvh"), b"whole").unwrap();
        assert_eq!(paths.map(|path| path.exists()), [false, true, true]);
    }

    #[test]
    fn a_second_writer_is_refused_and_empties_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.take");
        let mut first = create_exclusively(&path).unwrap();
        first.write_all(b"first").unwrap();
        assert!(create_exclusively(&path).unwrap_err().to_string().contains("another run is writing"));
        drop(first);
        assert_eq!(std::fs::read(&path).unwrap(), b"first");
        assert_eq!(create_exclusively(&path).unwrap().metadata().unwrap().len(), 0);
    }
}
