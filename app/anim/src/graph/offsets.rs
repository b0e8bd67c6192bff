//! The difference between two poses, packed small enough to live in a graph's state.

use arrayvec::ArrayVec;
use serde::{Deserialize, Serialize};
use wide::{f32x4, i32x4};

use crate::curve::decay;
use crate::simd::{Group, LANES, Quatx4, Vec3x4};
use crate::{Mask, Pose, Skeleton};

/// Offsets and velocities below these are rounding, and take no room.
const LEAST_OFFSET: f32 = 1e-5;
const LEAST_VELOCITY: f32 = 1e-3;
/// About how far, for each unit of velocity, a joint drifts before it is braked.
const DRIFT_S: f32 = 0.02;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Property {
    Translation,
    Rotation,
    Scale,
}

/// One property of four joints in one layer. Rotations are vectors of axis times angle, in the parent's frame.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Block {
    pub layer: u8,
    property: Property,
    group: u16,
    offset_unit: f32,
    velocity_unit: f32,
    offset: [[i16; LANES]; 3],
    velocity: [[i8; LANES]; 3],
}

/// A pose, and the same `step_s` later (or earlier, if that is negative).
pub(super) struct Motion<'a> {
    pub now: &'a Pose,
    pub next: &'a Pose,
    pub step_s: f32,
}

impl Property {
    fn difference(self, of: &Group, from: &Group) -> Vec3x4 {
        match self {
            Property::Translation => of.translation - from.translation,
            Property::Scale => of.scale - from.scale,
            Property::Rotation if of.rotation == from.rotation => Vec3x4::ZERO,
            Property::Rotation => (of.rotation * from.rotation.conjugate()).to_rotation_vector(),
        }
    }

    /// How fast `offset`, the difference of `of` from `from`, changes when one of them has moved for `step_s`.
    fn rate(self, offset: Vec3x4, of: &Group, from: &Group, step_s: f32) -> Vec3x4 {
        let mut moved = self.difference(of, from);
        if self == Property::Rotation {
            // Past half a turn the vector flips to the far side; go on round instead.
            let angle = moved.dot(moved).sqrt();
            let flipped = offset.dot(moved).simd_lt(f32x4::splat(-6.0));
            moved = moved * flipped.select(f32x4::ONE - f32x4::TAU / angle, f32x4::ONE);
        }
        (moved - offset) * f32x4::splat(1.0 / step_s)
    }
}

impl Block {
    pub fn is_valid(&self) -> bool {
        self.offset_unit.abs() < 1e9 && self.velocity_unit.abs() < 1e9
    }

    /// About how far something would jump if the block were dropped.
    fn size(&self, reaches: &[f32]) -> f32 {
        let reach = reaches.get(usize::from(self.group)).filter(|_| self.property != Property::Translation);
        (self.offset_unit * f32::from(i16::MAX) + self.velocity_unit * f32::from(i8::MAX) * DRIFT_S)
            * reach.unwrap_or(&1.0)
    }
}

/// For each group, the longest chain of bones that one of its joints swings. A last joint swings one like its own.
pub(super) fn reaches(skeleton: &Skeleton) -> Vec<f32> {
    let lengths: Vec<f32> = skeleton.rest().iter().map(|local| local.translation.length()).collect();
    let mut reaches = vec![0.0_f32; lengths.len()];
    for joint in (0..lengths.len()).rev() {
        if reaches[joint] == 0.0 {
            reaches[joint] = lengths[joint];
        }
        if let Some(parent) = skeleton.parent(joint) {
            reaches[parent] = reaches[parent].max(reaches[joint] + lengths[joint]);
        }
    }
    reaches.chunks(LANES).map(|group| group.iter().copied().fold(1e-3, f32::max)).collect()
}

/// Replaces a layer's blocks with the difference of `old` from `new`, where `mask` lets it show.
pub(super) fn store<const BLOCKS: usize>(
    blocks: &mut ArrayVec<Block, BLOCKS>,
    layer: u8,
    mask: Option<&Mask>,
    reaches: &[f32],
    old: &Motion,
    new: &Motion,
) {
    blocks.retain(|block| block.layer != layer);
    for (group, (old_now, new_now)) in (0..=u16::MAX).zip(old.now.groups.iter().zip(&new.now.groups)) {
        let index = usize::from(group);
        let shown = mask.map_or(f32x4::ONE, |mask| mask.groups[index].simd_gt(f32x4::ZERO) & f32x4::ONE);
        for property in [Property::Translation, Property::Rotation, Property::Scale] {
            let offset = property.difference(old_now, new_now);
            let velocity = property.rate(offset, &old.next.groups[index], new_now, old.step_s)
                + property.rate(offset, old_now, &new.next.groups[index], new.step_s);
            let (offset, velocity) = (offset * shown, velocity * shown);
            if largest(offset) < LEAST_OFFSET && largest(velocity) < LEAST_VELOCITY {
                continue;
            }
            let (offset_unit, offset) = quantise(offset, f32::from(i16::MAX), |whole| whole as i16);
            let (velocity_unit, velocity) = quantise(velocity, f32::from(i8::MAX), |whole| whole as i8);
            let block = Block { layer, property, group, offset_unit, velocity_unit, offset, velocity };
            if blocks.try_push(block).is_err()
                && let Some(smallest) = blocks.iter_mut().min_by(|a, b| a.size(reaches).total_cmp(&b.size(reaches)))
                && smallest.size(reaches) < block.size(reaches)
            {
                *smallest = block;
            }
        }
    }
}

/// Adds to `pose` what is left of a layer's blocks after `elapsed_s` of `duration_s`.
pub(super) fn apply(blocks: &[Block], layer: u8, elapsed_s: f32, duration_s: f32, pose: &mut Pose) {
    for block in blocks.iter().filter(|block| block.layer == layer) {
        let Some(group) = pose.groups.get_mut(usize::from(block.group)) else { continue };
        let (offset, velocity) =
            (restore(&block.offset, block.offset_unit), restore(&block.velocity, block.velocity_unit));
        let left = decay(offset, velocity, elapsed_s, duration_s);
        match block.property {
            Property::Translation => group.translation = group.translation + left,
            Property::Rotation => group.rotation = Quatx4::from_rotation_vector(left) * group.rotation,
            Property::Scale => group.scale = group.scale + left,
        }
    }
}

fn largest(vectors: Vec3x4) -> f32 {
    vectors.x.abs().fast_max(vectors.y.abs()).fast_max(vectors.z.abs()).to_array().into_iter().fold(0.0, f32::max)
}

fn quantise<T>(vectors: Vec3x4, steps: f32, narrow: fn(i32) -> T) -> (f32, [[T; LANES]; 3]) {
    let unit = largest(vectors).max(1e-9) / steps;
    let scaled = vectors * f32x4::splat(1.0 / unit);
    (unit, [scaled.x, scaled.y, scaled.z].map(|lanes| lanes.round_int().to_array().map(narrow)))
}

#[inline(always)]
fn restore<T: Copy + Into<i32>>([x, y, z]: &[[T; LANES]; 3], unit: f32) -> Vec3x4 {
    let lanes = |&[a, b, c, d]: &[T; LANES]| i32x4::from_array([a.into(), b.into(), c.into(), d.into()]).round_float();
    Vec3x4 { x: lanes(x), y: lanes(y), z: lanes(z) } * f32x4::splat(unit)
}
