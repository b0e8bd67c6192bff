//! Many inputs: finding them, naming their outputs, and working on them side by side.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use echoform_assets::{Error, Result};

use crate::files::export::Format;
use crate::files::home::extension;
use crate::files::outputs::spare_inputs;

/// What is taken from a folder.
const MOTION_EXTENSIONS: [&str; 8] = ["take", "bvh", "vrma", "glb", "gltf", "vrm", "fbx", "jsonl"];
/// Each worker may hold a long take, so a large machine does not use all its cores.
const MOST_WORKERS: usize = 8;

/// The files that are named, with each folder's motion files in order of name. Folders within it are not entered.
pub fn files(inputs: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for input in inputs {
        if !input.is_dir() {
            files.push(input.clone());
            continue;
        }
        let listed = input.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut found: Vec<PathBuf> = listed.map_err(|error| Error::from(error).in_file(input))?;
        let is_hidden = |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        found.retain(|path| MOTION_EXTENSIONS.contains(&&*extension(path)) && !is_hidden(path) && !path.is_dir());
        if found.is_empty() {
            return Err(Error::new("the folder has no motion files").in_file(input));
        }
        found.sort();
        files.append(&mut found);
    }
    Ok(files)
}

/// A file in `folder` for each input, under the input's own name.
pub fn outputs(inputs: &[PathBuf], folder: &Path, format: Format) -> Result<Vec<PathBuf>> {
    let mut taken = HashMap::new();
    let output = |input| {
        let name = Path::new(Path::file_name(input).unwrap_or_default()).with_extension(format.extension());
        // Many disks do not tell names apart by their case.
        match taken.insert(name.as_os_str().to_ascii_lowercase(), input) {
            Some(other) => {
                let cause =
                    format!("both {} and {} would be written here; rename one", other.display(), input.display());
                Err(Error::new(cause).in_file(folder.join(name)))
            }
            None => Ok(folder.join(name)),
        }
    };
    inputs.iter().map(PathBuf::as_path).map(output).collect()
}

/// [`spare_inputs`] for thousands of files. Only those of one size and age can be the same.
pub fn spare_all(outputs: &[PathBuf], inputs: &[PathBuf]) -> Result<()> {
    let likeness = |path: &Path| path.metadata().ok().map(|file| (file.len(), file.modified().ok()));
    let mut alike: HashMap<_, Vec<PathBuf>> = HashMap::new();
    inputs.iter().for_each(|input| alike.entry(likeness(input)).or_default().push(input.clone()));
    outputs.iter().try_for_each(|output| {
        alike.get(&likeness(output)).map_or(Ok(()), |inputs| spare_inputs(&[("OUT", output)], inputs))
    })
}

/// The result of `work` for each of `0..count`, in order.
pub fn in_parallel<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let next = AtomicUsize::new(0);
    let worker = || -> Vec<(usize, T)> {
        let indices =
            std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&index| index < count);
        indices.map(|index| (index, work(index))).collect()
    };
    let workers = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_WORKERS).min(count);
    let mut results = std::thread::scope(|scope| {
        let others: Vec<_> = (1..workers).map(|_| scope.spawn(worker)).collect();
        let mut results = worker();
        for other in others {
            results.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_by_key(|result| result.0);
    results.into_iter().map(|result| result.1).collect()
}
