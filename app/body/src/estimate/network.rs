//! The network's layers, and the file that holds them. `trainer/network.py` is the same in Python.
//!
//! It has a left and a right half, which share their weights, so a mirrored performance gives the mirrored body.

use bytemuck::cast_slice;
use wide::f32x4;

use super::features::{INPUTS, Inputs};
use super::layer::{Halves, Layer};

const MAGIC: &[u8] = b"EFBODY01";
const NOT_WEIGHTS: &str = "is not a whole file of weights from this version's trainer";

// Widths of one half, in fours.
const WIDE: usize = 32;
const PAST: usize = 24;
const FUTURE: usize = 16;
const OUTPUTS: usize = 20;

/// What the network remembers of earlier ticks; zero at first.
pub(super) type Past = Halves<PAST>;
/// What it remembers of later ticks, as it goes backward through a take; zero at first.
pub(super) type Future = Halves<FUTURE>;
/// What it makes of one tick and those before it.
pub(super) type Thought = Halves<WIDE>;
pub(super) type Outputs = Halves<OUTPUTS>;

fn flat<const FOURS: usize>(halves: &Halves<FOURS>) -> [&[f32]; 2] {
    [cast_slice(&halves[0]), cast_slice(&halves[1])]
}

/// A gated recurrent unit. `GATES` is three times `FOURS`.
#[derive(PartialEq)]
struct Recurrence<const FOURS: usize, const GATES: usize> {
    given: Layer<GATES>,
    held: Layer<GATES>,
}

impl<const FOURS: usize, const GATES: usize> Recurrence<FOURS, GATES> {
    fn read(bytes: &mut &[u8]) -> Option<Self> {
        Some(Recurrence { given: Layer::read(bytes, 4 * WIDE)?, held: Layer::read(bytes, 4 * FOURS)? })
    }

    fn advance(&self, memory: &mut Halves<FOURS>, input: &Halves<WIDE>) {
        let (given, held) = (self.given.apply(&[flat(input)]), self.held.apply(&[flat(memory)]));
        let sigmoid = |x: f32x4| f32x4::ONE / (f32x4::ONE + (-x).fast_min(f32x4::splat(40.0)).exp());
        for ((memory, given), held) in memory.iter_mut().zip(&given).zip(&held) {
            for (four, memory) in memory.iter_mut().enumerate() {
                let recall = sigmoid(given[four] + held[four]);
                let keep = sigmoid(given[FOURS + four] + held[FOURS + four]);
                let new = sigmoid((given[2 * FOURS + four] + recall * held[2 * FOURS + four]) * 2.0) * 2.0 - 1.0;
                // The limits only ever bind on a damaged save's memory.
                *memory = (new + keep * (*memory - new)).max(-f32x4::ONE).min(f32x4::ONE);
            }
        }
    }
}

#[derive(PartialEq)]
pub(super) struct Network {
    sense: Layer<WIDE>,
    past: Recurrence<PAST, { 3 * PAST }>,
    think: Layer<WIDE>,
    pose: Layer<OUTPUTS>,
    future: Recurrence<FUTURE, { 3 * FUTURE }>,
    rethink: Layer<WIDE>,
    repose: Layer<OUTPUTS>,
}

impl Network {
    /// Reads the trainer's file.
    pub(super) fn parse(bytes: &[u8]) -> Result<Network, &'static str> {
        let read = |bytes: &mut &[u8]| {
            let network = Network {
                sense: Layer::read(bytes, INPUTS)?,
                past: Recurrence::read(bytes)?,
                think: Layer::read(bytes, 4 * (WIDE + PAST))?,
                pose: Layer::read(bytes, 4 * WIDE)?,
                future: Recurrence::read(bytes)?,
                rethink: Layer::read(bytes, 4 * (WIDE + FUTURE))?,
                repose: Layer::read(bytes, 4 * WIDE)?,
            };
            bytes.is_empty().then_some(network)
        };
        bytes.strip_prefix(MAGIC).and_then(|mut bytes| read(&mut bytes)).ok_or(NOT_WEIGHTS)
    }

    /// Takes in one tick.
    pub(super) fn think(&self, past: &mut Past, inputs: &Inputs) -> Thought {
        let sensed = self.sense.rectified(&[[&inputs[0], &inputs[1]]]);
        self.past.advance(past, &sensed);
        self.think.rectified(&[flat(&sensed), flat(past)])
    }

    /// The pose one tick later, so that there is always one to move toward.
    pub(super) fn foresee(&self, thought: &Thought) -> Outputs {
        self.pose.apply(&[flat(thought)])
    }

    /// Takes in one tick, going backward.
    pub(super) fn look_back(&self, future: &mut Future, thought: &Thought) {
        self.future.advance(future, thought);
    }

    /// The pose at the tick that was last looked back on.
    pub(super) fn reconsider(&self, future: &Future, thought: &Thought) -> Outputs {
        self.repose.apply(&[flat(&self.rethink.rectified(&[flat(thought), flat(future)]))])
    }
}
