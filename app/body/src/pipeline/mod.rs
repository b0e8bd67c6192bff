//! An ordered list of stages, read from JSON and run once a step.

mod registry;
mod released;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use bytemuck::Zeroable;
use echoform_assets::{Error, Face, Result, Rigid, text};
use serde::Deserialize;
use serde_json::{Map, Value};

pub use self::registry::Registry;
use self::registry::{AnyStage, Kind};
use crate::math::{LONGEST_STEP_S, up_to};
use crate::memory::{self, Memory, Places, ROOM_BYTES};
use crate::stages::Seated;
use crate::state::is_sound;
use crate::tracking::is_plausible;
use crate::{Body, Context, Phase, PipelineState, Stage, Tracking};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    stages: Vec<Map<String, Value>>,
}

#[derive(Clone)]
struct Slot {
    kind: Kind,
    stage: Arc<dyn AnyStage>,
    enabled: bool,
    memory: Range<usize>,
}

/// The stages between tracking and the avatar, with their settings. What changes from step to step is in
/// [`PipelineState`], so one pipeline serves any number of players.
#[derive(Clone)]
pub struct Pipeline {
    slots: Vec<Slot>,
    places: Places,
    /// Tells in one comparison whether a state's memory is laid out for these slots.
    layout: u32,
}

impl std::fmt::Debug for Pipeline {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_map().entries(self.switches()).finish()
    }
}

impl Default for Pipeline {
    /// Every built-in stage, with seated mode, mirror, delay and blend off.
    fn default() -> Pipeline {
        Pipeline::parse(Pipeline::DEFAULT_JSON, &Registry::default()).expect("the built-in pipeline is valid")
    }
}

impl Pipeline {
    /// The default pipeline, as a file to start from.
    pub const DEFAULT_JSON: &str = include_str!("../../data/pipeline.json");

    /// Reads a JSON file.
    pub fn load(path: &Path, registry: &Registry) -> Result<Pipeline> {
        Pipeline::build(text::read_json(path)?, registry).map_err(|error| error.in_file(path))
    }

    /// Reads JSON such as [`Pipeline::DEFAULT_JSON`].
    pub fn parse(json: &str, registry: &Registry) -> Result<Pipeline> {
        Pipeline::build(text::parse_json(json)?, registry)
    }

    fn build(file: File, registry: &Registry) -> Result<Pipeline> {
        let mut slots = Vec::new();
        for (index, entry) in file.stages.into_iter().enumerate() {
            slots.push(Slot::new(entry, &slots, registry).map_err(|error| error.at(format!("stages[{index}]")))?);
        }
        if !slots.iter().any(|slot| slot.kind.phase == Phase::Estimation) {
            return Err(Error::new("the `estimate` stage is missing, so nothing would make a pose").at("stages"));
        }
        let places = memory::places(slots.iter().map(|slot| (slot.kind.key(), slot.memory.clone())));
        let layout = memory::hash(slots.iter().flat_map(|slot| slot.kind.key().to_le_bytes()).map(u32::from));
        Ok(Pipeline { slots, places, layout })
    }

    /// The name of each stage that can be switched, in order, and whether it is on.
    pub fn switches(&self) -> impl Iterator<Item = (&'static str, bool)> + '_ {
        let switchable = self.slots.iter().filter(|slot| slot.kind.phase != Phase::Estimation);
        switchable.map(|slot| (slot.kind.name, slot.enabled))
    }

    /// Switches a stage on or off. Returns whether there is such a stage to switch.
    pub fn set_enabled(&mut self, name: &str, enabled: bool) -> bool {
        let slot = self.slots.iter_mut().find(|slot| slot.kind.name == name && slot.kind.phase != Phase::Estimation);
        slot.map(|slot| slot.enabled = enabled).is_some()
    }

    /// The settings of the stage of this type, if the pipeline has one.
    pub fn settings<S: Stage>(&self) -> Option<S> {
        let slot = self.slots.iter().find(|slot| slot.kind.name == S::NAME)?;
        serde_json::from_value(slot.stage.settings()).ok()
    }

    /// Replaces the settings of the stage of this type. Its memory and its switch stay as they are.
    pub fn configure<S: Stage>(&mut self, settings: &S) -> Result<()> {
        let slot = self.slots.iter_mut().find(|slot| slot.kind.name == S::NAME);
        let slot = slot.ok_or_else(|| Error::new(format!("the pipeline has no `{}` stage", S::NAME)))?;
        slot.stage = (slot.kind.build)(&serde_json::to_value(settings).map_err(Error::new)?)?;
        Ok(())
    }

    /// Advances one player by one step. It does not allocate, and always leaves a usable pose. If another list of stages
    /// last ran `state`, the stages that both have keep their memory.
    pub fn run(&self, state: &mut PipelineState, tracking: &Tracking, context: &Context<'_>) {
        let context = Context { dt_s: up_to(context.dt_s, LONGEST_STEP_S), ..*context };
        if !self.try_run(state, tracking, &context) {
            // Something that is not a number got in. Start afresh, and failing that keep the last pose.
            state.layout = 0;
            if !state.is_valid() {
                *state = PipelineState::default();
            }
            if !self.try_run(state, tracking, &context) {
                state.layout = 0;
            }
        }
    }

    fn try_run(&self, state: &mut PipelineState, tracking: &Tracking, context: &Context<'_>) -> bool {
        self.adopt(state);
        let started = !std::mem::take(&mut state.restarting);
        let mut body = Body {
            tracking: *tracking,
            proportions: state.proportions,
            solved: state.performed,
            face: Face::REST,
            lift_m: 0.0,
            last_lift_m: state.lift_m,
            calibrating: std::mem::take(&mut state.calibrating),
            previous: started.then_some(&state.performed),
            is_seated: self.slots.iter().any(|slot| slot.enabled && slot.kind.name == Seated::NAME),
            sizing: state.sizing,
        };
        let (mut performed, mut performed_face) = (state.performed, None);
        for slot in &self.slots {
            let memory = state.memory.at(&slot.memory);
            match slot.enabled {
                true => slot.stage.run(memory, &mut body, context),
                false => memory.fill(0),
            }
            if slot.kind.phase == Phase::Estimation {
                performed = body.solved;
                let Tracking { face, expression, .. } = body.tracking;
                performed_face = state.expression.advance(face, expression, !started, context.dt_s);
                body.face = performed_face.unwrap_or_default();
            }
        }
        let Body { solved, face, proportions, lift_m, sizing, .. } = body;
        let sound = is_sound(&performed.pose)
            && is_sound(&solved.pose)
            && is_plausible(&proportions)
            && face.gaze_rad.is_finite();
        if sound {
            (state.performed, state.shown, state.proportions, state.lift_m) = (performed, solved, proportions, lift_m);
            (state.performed_face, state.shown_face, state.sizing) = (performed_face, face, sizing);
        }
        sound
    }

    /// Lays a state's memory out for this list.
    fn adopt(&self, state: &mut PipelineState) {
        if state.layout == self.layout {
            return;
        }
        let (old, places) = (std::mem::replace(&mut state.memory, Memory::zeroed()), self.places_in(state));
        for slot in &self.slots {
            match old.find(&places, slot.kind.key()) {
                Some(remembered) => state.memory.put(&slot.memory, remembered),
                // The built-in estimator eases from the last pose. Another may take its memory to go with that pose.
                None => {
                    let eases = slot.kind.is_built_in && !places.is_empty();
                    state.restarting |= slot.kind.phase == Phase::Estimation && !eases;
                }
            }
        }
        (state.layout, state.places) = (self.layout, self.places.clone());
    }

    fn places_in(&self, state: &PipelineState) -> Places {
        match state.layout {
            0 => Places::new(),
            _ if state.places.is_empty() => released::places(state.layout, self.slots.iter().map(|slot| slot.kind)),
            _ => state.places.clone(),
        }
    }

    /// Gives `state`, which may be from somebody else's save, the measurements of the player whom `live` has followed.
    pub fn keep_measurements(&self, live: &PipelineState, state: &mut PipelineState) {
        if live.layout == 0 {
            return;
        }
        if state.layout == 0 {
            return state.clone_from(live);
        }
        let mut live = live.clone();
        self.adopt(&mut live);
        self.adopt(state);
        for slot in self.slots.iter().filter(|slot| slot.kind.measures_player) {
            state.memory.put(&slot.memory, live.memory.at(&slot.memory));
        }
        (state.proportions, state.lift_m, state.sizing) = (live.proportions, live.lift_m, live.sizing);
    }

    /// Carries the state over when the stage's origin moves, so that no filter sees a jump and no foot steps.
    pub fn recentre(&self, state: &mut PipelineState, new_from_old: Rigid) {
        for solved in [&mut state.performed, &mut state.shown] {
            solved.pose = solved.pose.transformed(new_from_old);
        }
        if state.layout != 0 {
            self.adopt(state);
            for slot in self.slots.iter().filter(|slot| slot.enabled) {
                slot.stage.recentre(state.memory.at(&slot.memory), new_from_old);
            }
        }
    }
}

impl Slot {
    fn new(mut entry: Map<String, Value>, earlier: &[Slot], registry: &Registry) -> Result<Slot> {
        let Some(Value::String(name)) = entry.remove("stage") else {
            return Err(Error::new("`stage` must name a stage, as in {\"stage\": \"mirror\"}"));
        };
        let kind = registry.find(&name)?;
        let enabled = entry.remove("enabled").map_or(Some(true), |enabled| enabled.as_bool());
        let enabled = enabled.ok_or_else(|| Error::new("`enabled` must be true or false"))?;
        let start = earlier.last().map_or(0, |slot| slot.memory.end);
        let memory = start..start + kind.memory_bytes;
        let estimated = earlier.iter().any(|slot| slot.kind.phase == Phase::Estimation);
        let complaint = match kind.phase {
            _ if earlier.iter().any(|slot| slot.kind.name == name) => "is listed twice",
            _ if memory.end > ROOM_BYTES => "needs more memory than the earlier stages have left",
            Phase::Tracking if estimated => "changes the tracking, so it must come before `estimate`",
            Phase::Estimation if estimated => "is a second estimator",
            Phase::Estimation if !enabled => "cannot be switched off",
            Phase::Pose if !estimated => "changes the pose, so it must come after `estimate`",
            _ => return Ok(Slot { kind, stage: (kind.build)(&Value::Object(entry))?, enabled, memory }),
        };
        Err(Error::new(format!("`{name}` {complaint}")))
    }
}
