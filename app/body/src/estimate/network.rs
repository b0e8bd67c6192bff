//! The network's layers, and the file that holds them. `trainer/network.py` is the same in Python.
//!
//! It has a left and a right half, which share their weights, so a mirrored performance gives the mirrored body.

use std::array::from_fn;

use arrayvec::ArrayVec;
use bytemuck::{Zeroable, cast_slice};
use wide::f32x4;

use super::features::{INPUTS, Inputs};

const MAGIC: &[u8] = b"EFBODY01";
const NOT_WEIGHTS: &str = "is not a whole file of weights from this version's trainer";

// Widths of one half, in fours.
const WIDE: usize = 32;
const PAST: usize = 24;
const FUTURE: usize = 16;
const OUTPUTS: usize = 20;

/// The left half's numbers, then the right's.
type Halves<const FOURS: usize> = [[f32x4; FOURS]; 2];
/// What the network remembers of earlier ticks; zero at first.
pub(super) type Past = Halves<PAST>;
/// What it remembers of later ticks, as it goes backward through a take; zero at first.
pub(super) type Future = Halves<FUTURE>;
/// What it makes of one tick and those before it.
pub(super) type Thought = Halves<WIDE>;
pub(super) type Outputs = Halves<OUTPUTS>;

/// A layer weighs the sum of its halves and their difference, in half the multiplications of a plain one as wide.
#[derive(PartialEq)]
struct Layer<const FOURS: usize> {
    bias: [f32x4; FOURS],
    /// For each sixteen outputs, for each input: the sum's weights, then the difference's.
    weights: Vec<[f32x4; 8]>,
}

impl<const FOURS: usize> Layer<FOURS> {
    /// Takes a layer from the start of `bytes`.
    fn read(bytes: &mut &[u8], inputs: usize) -> Option<Self> {
        let outputs = 4 * FOURS;
        let head = bytes.split_off(..4 * (3 + outputs))?.as_chunks::<4>().0;
        let steps = bytes.split_off(..4 * inputs * outputs)?.as_chunks::<2>().0;
        let number = |index: usize| f32::from_le_bytes(head[index]);
        let four = |block: usize, input: usize, part: usize| {
            let first = (part / 4 * inputs + input) * outputs + 16 * block + 4 * (part % 4);
            f32x4::from_array(from_fn(|lane| f32::from(i16::from_le_bytes(steps[first + lane])))) * number(2)
        };
        let fits = [head[0], head[1]].map(|size| u32::from_le_bytes(size) as usize) == [inputs, outputs];
        (fits && (2..head.len()).all(|index| number(index).abs() < 1e3)).then(|| Layer {
            bias: from_fn(|four| f32x4::from_array(from_fn(|lane| number(3 + 4 * four + lane)))),
            weights: (0..FOURS / 4 * inputs)
                .map(|row| from_fn(|part| four(row / inputs, row % inputs, part)))
                .collect(),
        })
    }

    /// The input is `parts` end to end.
    fn apply(&self, parts: &[[&[f32]; 2]]) -> Halves<FOURS> {
        // Missing sensors and resting units are zero, and need no work.
        let mut active = ArrayVec::<(usize, f32x4, f32x4), { 4 * (WIDE + PAST) }>::new();
        let mut inputs = 0;
        for [left, right] in parts {
            for (&left, &right) in left.iter().zip(*right) {
                if left != 0.0 || right != 0.0 {
                    active.push((inputs, f32x4::splat(left + right), f32x4::splat(left - right)));
                }
                inputs += 1;
            }
        }
        let mut halves = Halves::<FOURS>::zeroed();
        for (block, weights) in self.weights.chunks_exact(inputs).enumerate() {
            let mut sums = [f32x4::ZERO; 8];
            for &(input, even, odd) in active.as_slice() {
                let row = &weights[input];
                // Written out, so that the sums stay in registers in a debug build too.
                sums = [
                    row[0].mul_add(even, sums[0]),
                    row[1].mul_add(even, sums[1]),
                    row[2].mul_add(even, sums[2]),
                    row[3].mul_add(even, sums[3]),
                    row[4].mul_add(odd, sums[4]),
                    row[5].mul_add(odd, sums[5]),
                    row[6].mul_add(odd, sums[6]),
                    row[7].mul_add(odd, sums[7]),
                ];
            }
            for part in 0..4 {
                let four = 4 * block + part;
                let (even, odd) = (sums[part] + self.bias[four], sums[4 + part]);
                (halves[0][four], halves[1][four]) = (even + odd, even - odd);
            }
        }
        halves
    }

    fn rectified(&self, parts: &[[&[f32]; 2]]) -> Halves<FOURS> {
        let mut halves = self.apply(parts);
        halves.as_flattened_mut().iter_mut().for_each(|four| *four = four.fast_max(f32x4::ZERO));
        halves
    }
}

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
