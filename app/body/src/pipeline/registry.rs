//! The kinds of stage that a list may name.

use std::sync::Arc;

use echoform_assets::{Error, Result, Rigid, text};
use serde_json::Value;

use crate::memory::{self, Memory};
use crate::stage::memory_bytes;
use crate::{Body, Context, Phase, Stage, stages};

/// A [`Stage`] with its types erased.
pub(super) trait AnyStage: Send + Sync {
    fn run(&self, memory: &mut [u8], body: &mut Body<'_>, context: &Context<'_>);
    fn recentre(&self, memory: &mut [u8], new_from_old: Rigid);
    fn settings(&self) -> Value;
}

fn memory_of<S: Stage>(bytes: &mut [u8]) -> &mut S::Memory {
    const { assert!(align_of::<S::Memory>() <= align_of::<Memory>(), "a stage's memory is aligned to at most 16") };
    bytemuck::from_bytes_mut(&mut bytes[..size_of::<S::Memory>()])
}

impl<S: Stage> AnyStage for S {
    fn run(&self, memory: &mut [u8], body: &mut Body<'_>, context: &Context<'_>) {
        Stage::run(self, memory_of::<S>(memory), body, context);
    }

    fn recentre(&self, memory: &mut [u8], new_from_old: Rigid) {
        Stage::recentre(self, memory_of::<S>(memory), new_from_old);
    }

    fn settings(&self) -> Value {
        serde_json::to_value(self).unwrap_or_default()
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Kind {
    pub(super) name: &'static str,
    pub(super) phase: Phase,
    pub(super) memory_bytes: usize,
    pub(super) memory_version: u32,
    pub(super) measures_player: bool,
    pub(super) is_built_in: bool,
    pub(super) build: fn(&Value) -> Result<Arc<dyn AnyStage>>,
}

impl Kind {
    pub(super) fn of<S: Stage>() -> Kind {
        Kind {
            name: S::NAME,
            phase: S::PHASE,
            memory_bytes: memory_bytes::<S>(),
            memory_version: S::MEMORY_VERSION,
            measures_player: S::MEASURES_PLAYER,
            is_built_in: false,
            build: |settings| {
                let stage: S = serde_path_to_error::deserialize(settings).map_err(Error::new)?;
                stage.check().map_err(Error::new)?;
                Ok(Arc::new(stage))
            },
        }
    }

    pub(super) fn key(&self) -> u32 {
        memory::key(self.name, self.memory_version, self.memory_bytes)
    }
}

/// The stages that JSON may name. The default has the built-in ones.
#[derive(Clone, Debug)]
pub struct Registry(Vec<Kind>);

impl Default for Registry {
    fn default() -> Registry {
        use stages::*;
        let tracking = [Kind::of::<Validate>, Kind::of::<Bridge>, Kind::of::<Smooth>, Kind::of::<Calibrate>];
        let body = [Kind::of::<Seated>, Kind::of::<Estimate>];
        let pose = [Kind::of::<Delay>, Kind::of::<Mirror>, Kind::of::<Blend>, Kind::of::<GiveWay>, Kind::of::<Blink>];
        Registry(tracking.iter().chain(&body).chain(&pose).map(|kind| Kind { is_built_in: true, ..kind() }).collect())
    }
}

impl Registry {
    /// Adds a stage, or replaces the one with its name.
    pub fn with<S: Stage>(mut self) -> Registry {
        self.0.retain(|kind| kind.name != S::NAME);
        self.0.push(Kind::of::<S>());
        self
    }

    pub(super) fn find(&self, name: &str) -> Result<Kind> {
        self.0.iter().find(|kind| kind.name == name).copied().ok_or_else(|| {
            let nearest = text::nearest(name, self.0.iter().map(|kind| kind.name)).unwrap_or_default();
            Error::new(format!("no stage is called `{name}`; the nearest is `{nearest}`"))
        })
    }
}
