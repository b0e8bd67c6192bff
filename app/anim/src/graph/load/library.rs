//! Where a graph's clips come from: the program, and the files that the graph names. Each file is read once.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use echoform_assets::{Avatar, Error, Model, Result, Take, read_avatar, read_model, read_motion};

use super::unknown;
use crate::{Clip, Clips, Retarget, Skeleton};

pub(super) struct Library {
    pub skeleton: Skeleton,
    /// The program's clips, which files hide.
    pub supplied: Clips,
    /// Every path read or tried.
    pub tried: Vec<PathBuf>,
    folder: PathBuf,
    skeleton_path: Option<PathBuf>,
    files: Vec<File>,
    /// The files in which a bare name is looked for.
    searched: Vec<usize>,
}

struct File {
    path: PathBuf,
    content: Content,
    /// By their place in the file. Many of a graph's clips may be cut from one.
    converted: RefCell<HashMap<usize, Arc<Clip>>>,
}

enum Content {
    /// The skeleton's model, or one whose nodes have the skeleton's names.
    Nodes(Box<Model>),
    Humanoid(Box<Avatar>),
    /// One motion, which has its file's name less the extension.
    Motion(String, Box<Take>),
}

impl File {
    fn names(&self) -> Vec<&str> {
        let model = match &self.content {
            Content::Nodes(model) => model,
            Content::Humanoid(avatar) => &avatar.model,
            Content::Motion(name, _) => return vec![name],
        };
        model.clips.iter().map(|clip| clip.name.as_str()).collect()
    }
}

impl Library {
    pub fn new(folder: &Path, skeleton: Skeleton, supplied: Clips) -> Library {
        let folder = folder.to_owned();
        Library {
            skeleton,
            supplied,
            tried: Vec::new(),
            folder,
            skeleton_path: None,
            files: Vec::new(),
            searched: Vec::new(),
        }
    }

    pub fn take_skeleton_from(&mut self, name: &str) -> Result<()> {
        let path = self.folder.join(name);
        self.tried.push(path.clone());
        let model = read_nodes(&path)?;
        self.skeleton = Skeleton::from_model(&model);
        self.skeleton_path = Some(path.clone());
        self.files.push(File { path, content: Content::Nodes(Box::new(model)), converted: RefCell::default() });
        self.searched.push(0);
        Ok(())
    }

    pub fn search_too(&mut self, name: &str) -> Result<()> {
        let file = self.open(name)?;
        self.searched.push(file);
        Ok(())
    }

    /// Every name that [`Library::find`] knows.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.searched.iter().flat_map(|&file| self.files[file].names()).chain(self.supplied.names())
    }

    pub fn find(&self, name: &str) -> Result<Option<Arc<Clip>>> {
        for file in self.searched.iter().map(|&file| &self.files[file]) {
            if let Some(index) = file.names().iter().position(|&own| own == name) {
                return self.convert(file, index).map(Some);
            }
        }
        let clip = self.supplied.get(name);
        match clip.map(|clip| clip.joint_count()) {
            Some(count) if count != self.skeleton.joint_count() => Err(Error::new(format!(
                "clip `{name}` has {count} joints, and the skeleton has {}",
                self.skeleton.joint_count()
            ))),
            _ => Ok(clip.cloned()),
        }
    }

    /// A clip of one file. If it holds just one, `name` only has to match when it is `explicit`.
    pub fn find_in(&mut self, file: &str, name: &str, explicit: bool) -> Result<Arc<Clip>> {
        let file = self.open(file)?;
        let (file, names) = (&self.files[file], self.files[file].names());
        let only = (names.len() == 1 && !explicit).then_some(0);
        match names.iter().position(|&own| own == name).or(only) {
            Some(index) => self.convert(file, index),
            None => Err(Error::new(unknown("clip", name, names)).in_file(&file.path)),
        }
    }

    fn open(&mut self, name: &str) -> Result<usize> {
        let path = self.folder.join(name);
        if let Some(index) = self.files.iter().position(|file| file.path == path) {
            return Ok(index);
        }
        self.tried.push(path.clone());
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let content = if !["glb", "gltf", "vrm", "fbx"].iter().any(|&known| extension == known) {
            let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            Content::Motion(name, Box::new(read_motion(&path, None)?))
        } else if self.skeleton.proportions().is_some() {
            Content::Humanoid(Box::new(read_avatar(&path)?))
        } else {
            Content::Nodes(Box::new(read_nodes(&path)?))
        };
        self.files.push(File { path, content, converted: RefCell::default() });
        Ok(self.files.len() - 1)
    }

    fn convert(&self, file: &File, index: usize) -> Result<Arc<Clip>> {
        if let Some(clip) = file.converted.borrow().get(&index) {
            return Ok(clip.clone());
        }
        let clip = match &file.content {
            Content::Nodes(model) => self.by_node_names(model, index),
            Content::Humanoid(avatar) => {
                avatar.clip_at_own_rate(&avatar.model.clips[index]).and_then(|take| self.retargeted(&take))
            }
            Content::Motion(_, take) => self.retargeted(take),
        };
        let clip = Arc::new(clip.map_err(|error| error.in_file(&file.path))?);
        file.converted.borrow_mut().insert(index, clip.clone());
        Ok(clip)
    }

    fn by_node_names(&self, model: &Model, index: usize) -> Result<Clip> {
        let mut raw = model.clips[index].clone();
        // Names may be empty or repeated, so they only decide when the hierarchies differ.
        if !self.skeleton.names().eq(model.nodes.iter().map(|node| node.name.as_str())) {
            raw.channels.retain_mut(|channel| {
                self.skeleton.joint(&model.nodes[channel.node].name).map(|joint| channel.node = joint).is_some()
            });
            if raw.channels.is_empty() {
                return Err(Error::new(format!("clip `{}` animates no node with a name in the skeleton", raw.name)));
            }
        }
        Ok(Clip::from_raw(&self.skeleton, &raw))
    }

    fn retargeted(&self, take: &Take) -> Result<Clip> {
        if let Some(proportions) = self.skeleton.proportions() {
            return Ok(Clip::from_take(proportions, take));
        }
        let Some(path) = &self.skeleton_path else {
            return Err(Error::new("a body's motion needs the humanoid skeleton, or a `skeleton` that is an avatar"));
        };
        let avatar = read_avatar(path).map_err(|cause| Error::new(format!("cannot retarget it to {cause}")))?;
        let raw = Retarget::new(&avatar).clip(&take.edited());
        let mut model = avatar.model;
        model.clips = vec![raw];
        self.by_node_names(&model, 0)
    }
}

/// An avatar is read as one, since that may re-parent its bones, and retargeted clips rely on it.
fn read_nodes(path: &Path) -> Result<Model> {
    read_avatar(path).map(|avatar| avatar.model).or_else(|_| read_model(path))
}
