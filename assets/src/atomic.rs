//! Replacing a file so that a crash or a full disk leaves either the old one or the new one.

use std::io::{BufWriter, Write};
use std::path::Path;

use crate::{Error, Result};

/// Replaces the file at `path` with `bytes`, or fails and leaves it as it was.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    write_atomically_with(path, |out| Ok(out.write_all(bytes)?))
}

/// Replaces the file at `path` with what `write` writes, or fails and leaves it as it was.
pub fn write_atomically_with(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    replace(path, write).map_err(|error| error.in_file(path))
}

fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Opened by us, so that it gets the user's usual permissions and its errors do not name the temporary file.
    let mut partial = tempfile::Builder::new()
        .prefix(".")
        .suffix(".partial")
        .make_in(folder, |path| std::fs::File::create_new(path))?;
    let mut out = BufWriter::with_capacity(1 << 16, partial.as_file_mut());
    write(&mut out)?;
    out.into_inner().map_err(|error| Error::new(error.error()))?.sync_all()?;
    partial.persist(path).map_err(|error| Error::new(error.error))?;
    // The rename is only safe from a power cut once its folder is synced. Not every system can do that.
    let _ = std::fs::File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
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
}
