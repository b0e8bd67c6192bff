//! Keeps a GPU model for each thing that the session has loaded, preparing new ones off the frame's thread.

use std::sync::Arc;
use std::thread::JoinHandle;

use echoform_render::{GpuModel, Renderer, Result, Uploader};

/// A model on its way to the GPU.
pub(super) enum Load {
    Preparing(JoinHandle<Result<GpuModel>>),
    Streaming(GpuModel),
    Ready(GpuModel),
    Failed,
}

impl Load {
    pub fn start(prepare: impl FnOnce() -> Result<GpuModel> + Send + 'static) -> Load {
        std::thread::Builder::new().name("models".into()).spawn(prepare).map_or(Load::Failed, Load::Preparing)
    }

    /// Moves it along without blocking. Returns why it has just failed, if it has.
    pub fn advance(&mut self, renderer: &mut Renderer) -> Option<String> {
        match std::mem::replace(self, Load::Failed) {
            Load::Preparing(worker) if worker.is_finished() => match worker.join() {
                Ok(Ok(model)) => *self = Load::Streaming(model),
                Ok(Err(error)) => return Some(error.to_string()),
                Err(_) => return Some("preparing it failed; see the log".into()),
            },
            Load::Streaming(model) if renderer.stream(&model) => *self = Load::Ready(model),
            unchanged => *self = unchanged,
        }
        None
    }

    /// Blocks for the model, unless it fails.
    pub fn wait(self) -> Option<GpuModel> {
        match self {
            Load::Preparing(worker) => worker.join().ok()?.ok(),
            Load::Streaming(model) | Load::Ready(model) => Some(model),
            Load::Failed => None,
        }
    }
}

/// The models of one kind of thing, known by which `Arc` they came from.
pub(super) struct Models<T> {
    entries: Vec<(Arc<T>, Load)>,
    prepare: fn(&Uploader, &T) -> Result<GpuModel>,
}

impl<T: Send + Sync + 'static> Models<T> {
    pub fn new(prepare: fn(&Uploader, &T) -> Result<GpuModel>) -> Models<T> {
        Models { entries: Vec::new(), prepare }
    }

    /// The thing's model, once all of it is on the GPU.
    pub fn get(&self, thing: &Arc<T>) -> Option<&GpuModel> {
        match self.find(thing)? {
            Load::Ready(model) => Some(model),
            _ => None,
        }
    }

    /// Prepares a model on this thread, unless there is one.
    pub fn load_now(&mut self, thing: &Arc<T>, uploader: &Uploader) -> Result<GpuModel> {
        if let Some(model) = self.get(thing) {
            return Ok(model.clone());
        }
        let model = (self.prepare)(uploader, thing)?;
        self.entries.push((thing.clone(), Load::Ready(model.clone())));
        Ok(model)
    }

    /// Starts to prepare a model, unless that has been done or tried.
    pub fn ask_for(&mut self, thing: &Arc<T>, uploader: &Uploader) {
        if self.find(thing).is_none() {
            let (prepare, uploader, owned) = (self.prepare, uploader.clone(), thing.clone());
            self.entries.push((thing.clone(), Load::start(move || prepare(&uploader, &owned))));
        }
    }

    /// Draws the thing with another model from now on.
    pub fn replace(&mut self, thing: &Arc<T>, model: GpuModel) {
        self.entries.retain(|(known, _)| !Arc::ptr_eq(known, thing));
        self.entries.push((thing.clone(), Load::Ready(model)));
    }

    /// Moves loads along, and forgets what no one else holds. Returns why a load has just failed, if one has.
    pub fn advance(&mut self, renderer: &mut Renderer) -> Option<String> {
        self.entries.retain(|(thing, _)| Arc::strong_count(thing) > 1);
        self.entries.iter_mut().fold(None, |problem, (_, load)| load.advance(renderer).or(problem))
    }

    fn find(&self, thing: &Arc<T>) -> Option<&Load> {
        self.entries.iter().find(|(known, _)| Arc::ptr_eq(known, thing)).map(|(_, load)| load)
    }
}
