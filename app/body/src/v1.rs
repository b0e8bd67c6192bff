//! The state as version 1 saves hold it. These types never change.

use serde::Deserialize;

use crate::Solved;

/// [`crate::PipelineState`] in a version 1 save. Convert it with `From`: each stage then finds its memory, if that still
/// means the same and the save was made with the default list of stages or with the list that runs it.
#[derive(Clone, Debug, Deserialize)]
pub struct PipelineState {
    performed: Solved,
    shown: Solved,
    proportions: echoform_assets::Proportions,
    lift_m: f32,
    calibrating: bool,
    /// A hash of the list of stages, which is all that says whose memory is where.
    layout: u32,
    #[serde(with = "serde_big_array::BigArray")]
    memory: [u64; 512],
}

impl From<PipelineState> for crate::PipelineState {
    fn from(old: PipelineState) -> crate::PipelineState {
        let PipelineState { performed, shown, proportions, lift_m, calibrating, layout, memory } = old;
        let memory = crate::memory::Memory::from_words(&memory);
        crate::PipelineState { performed, shown, proportions, lift_m, calibrating, layout, memory, ..Self::default() }
    }
}
