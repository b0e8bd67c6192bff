//! Keeps a GPU model for each thing that the session has loaded, preparing new ones off the frame's thread.

use std::sync::Arc;
use std::thread::JoinHandle;

use echoform_render::{GpuModel, Renderer, Result, Uploader};

enum Load {
    Preparing(JoinHandle<Result<GpuModel>>),
    Streaming(GpuModel),
    Ready(GpuModel),
    Failed,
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
            let worker = std::thread::Builder::new().name("models".into()).spawn(move || prepare(&uploader, &owned));
            self.entries.push((thing.clone(), worker.map_or(Load::Failed, Load::Preparing)));
        }
    }

    /// Moves loads along, and forgets what no one else holds. Returns why a load has just failed, if one has.
    pub fn advance(&mut self, renderer: &mut Renderer) -> Option<String> {
        self.entries.retain(|(thing, _)| Arc::strong_count(thing) > 1);
        let mut problem = None;
        for (_, load) in &mut self.entries {
            *load = match std::mem::replace(load, Load::Failed) {
                Load::Preparing(worker) if worker.is_finished() => match worker.join() {
                    Ok(Ok(model)) => Load::Streaming(model),
                    Ok(Err(error)) => {
                        problem = Some(error.to_string());
                        Load::Failed
                    }
                    Err(_) => {
                        problem = Some("preparing it failed; see the log".into());
                        Load::Failed
                    }
                },
                Load::Streaming(model) if renderer.stream(&model) => Load::Ready(model),
                unchanged => unchanged,
            };
        }
        problem
    }

    fn find(&self, thing: &Arc<T>) -> Option<&Load> {
        self.entries.iter().find(|(known, _)| Arc::ptr_eq(known, thing)).map(|(_, load)| load)
    }
}
