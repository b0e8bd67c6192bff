//! One layer of the network, which is nearly all of its work.
//!
//! It uses the widest vectors that the processor has, since those that every x86 has take four times the instructions.

use std::array::from_fn;

use arrayvec::ArrayVec;
use bytemuck::{Zeroable, cast_slice_mut};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use wide::f32x4;

/// The most inputs that one half of a layer may have.
const MOST_INPUTS: usize = 256;
/// This many outputs are summed at once. More would not stay in registers.
const BLOCK: usize = 32;

/// The left half's numbers, then the right's.
pub(super) type Halves<const FOURS: usize> = [[f32x4; FOURS]; 2];

/// What one input adds to a block: the sum's weights, then the difference's. No load of them spans two cache lines.
#[derive(PartialEq)]
#[repr(align(64))]
struct Row([[f32; BLOCK / 2]; 4]);

/// An input that is not zero, with the sum of its halves and their difference.
type Active = (u32, f32, f32);

/// A layer weighs the sum of its halves and their difference, in half the multiplications of a plain one as wide.
#[derive(PartialEq)]
pub(super) struct Layer<const FOURS: usize> {
    bias: [f32x4; FOURS],
    /// For each block of outputs, for each input. The last block is filled up with zeros.
    rows: Vec<Row>,
}

impl<const FOURS: usize> Layer<FOURS> {
    /// Takes a layer from the start of `bytes`.
    pub(super) fn read(bytes: &mut &[u8], inputs: usize) -> Option<Self> {
        let outputs = 4 * FOURS;
        let head = bytes.split_off(..4 * (3 + outputs))?.as_chunks::<4>().0;
        let steps = bytes.split_off(..4 * inputs * outputs)?.as_chunks::<2>().0;
        let number = |index: usize| f32::from_le_bytes(head[index]);
        let weight = |block: usize, input: usize, part: usize, lane: usize| {
            let output = BLOCK * block + BLOCK / 2 * (part % 2) + lane;
            let step = || i16::from_le_bytes(steps[(part / 2 * inputs + input) * outputs + output]);
            if output < outputs { f32::from(step()) * number(2) } else { 0.0 }
        };
        let row = |row: usize| Row(from_fn(|part| from_fn(|lane| weight(row / inputs, row % inputs, part, lane))));
        let fits = [head[0], head[1]].map(|size| u32::from_le_bytes(size) as usize) == [inputs, outputs];
        (fits && (2..head.len()).all(|index| number(index).abs() < 1e3)).then(|| Layer {
            bias: from_fn(|four| f32x4::from_array(from_fn(|lane| number(3 + 4 * four + lane)))),
            rows: (0..outputs.div_ceil(BLOCK) * inputs).map(row).collect(),
        })
    }

    /// The input is `parts` end to end.
    pub(super) fn apply(&self, parts: &[[&[f32]; 2]]) -> Halves<FOURS> {
        // Missing sensors and resting units are zero, and need no work.
        let mut active = ArrayVec::<Active, MOST_INPUTS>::new();
        let mut inputs = 0;
        for [left, right] in parts {
            for (&left, &right) in left.iter().zip(*right) {
                if left != 0.0 || right != 0.0 {
                    active.push((inputs, left + right, left - right));
                }
                inputs += 1;
            }
        }
        let (mut halves, mut sums) = (Halves::<FOURS>::zeroed(), [[f32x4::ZERO; BLOCK / 4]; 2]);
        for (block, rows) in self.rows.chunks_exact(inputs as usize).enumerate() {
            dispatch!(Level::new(), simd => weigh(simd, rows, &active, cast_slice_mut(&mut sums)));
            for (four, (&even, &odd)) in (BLOCK / 4 * block..FOURS).zip(sums[0].iter().zip(&sums[1])) {
                let even = even + self.bias[four];
                (halves[0][four], halves[1][four]) = (even + odd, even - odd);
            }
        }
        halves
    }

    pub(super) fn rectified(&self, parts: &[[&[f32]; 2]]) -> Halves<FOURS> {
        let mut halves = self.apply(parts);
        halves.as_flattened_mut().iter_mut().for_each(|four| *four = four.fast_max(f32x4::ZERO));
        halves
    }
}

/// Sums one block. Only what is inlined into `dispatch!` gets the wider instructions, so nothing here is a closure.
#[inline(always)]
fn weigh<S: Simd>(simd: S, rows: &[Row], active: &[Active], out: &mut [[f32; BLOCK / 2]]) {
    let zero = f32x16::splat(simd, 0.0);
    let (mut even_low, mut even_high, mut odd_low, mut odd_high) = (zero, zero, zero, zero);
    for &(input, even, odd) in active {
        let (Row(row), even, odd) = (&rows[input as usize], f32x16::splat(simd, even), f32x16::splat(simd, odd));
        even_low = f32x16::load_array_ref(simd, &row[0]).mul_add(even, even_low);
        even_high = f32x16::load_array_ref(simd, &row[1]).mul_add(even, even_high);
        odd_low = f32x16::load_array_ref(simd, &row[2]).mul_add(odd, odd_low);
        odd_high = f32x16::load_array_ref(simd, &row[3]).mul_add(odd, odd_high);
    }
    out.copy_from_slice(&[even_low.to_array(), even_high.to_array(), odd_low.to_array(), odd_high.to_array()]);
}
