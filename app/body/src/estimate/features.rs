//! What the network is given at each tick. `trainer/features.py` is the same in Python.

use arrayvec::ArrayVec;
use bytemuck::{Pod, Zeroable};
use echoform_assets::{Bone, Rigid, Side};
use glam::{Quat, Vec3, Vec4};

use super::sample::Sample;
use crate::figure::Limb;
use crate::math::{heading, rotation_vector};

/// The network was trained at this step, and runs at it whatever the tracking's rate.
pub(super) const TICK_S: f32 = 1.0 / 30.0;
pub(super) const INPUTS: usize = 117;
/// The left side's, mirrored, then the right's. They are scaled to be about 1 in lively motion.
pub(super) type Inputs = [[f32; INPUTS]; 2];

pub(super) const SENSORS: [Bone; 11] = {
    use Bone::*;
    [
        Head,
        LeftHand,
        RightHand,
        UpperChest,
        Hips,
        LeftLowerArm,
        RightLowerArm,
        LeftLowerLeg,
        RightLowerLeg,
        LeftFoot,
        RightFoot,
    ]
};
/// The sensors that each side sees: the head, its own hand, the chest, the waist and its own limbs.
const VIEWS: [[usize; 7]; 2] = [[0, 1, 3, 4, 5, 7, 9], [0, 2, 3, 4, 6, 8, 10]];
/// How far the facing turns toward the head's heading in a tick, and how far two trailing points move toward the head.
const FACING_SHARE: f32 = 0.2;
const TRAIL_SHARES: [f32; 2] = [0.12, 0.025];
const LIMIT: f32 = 8.0;
/// The share of `stir_mps` that outlasts a still tick. Lower, and a body stops before it has come to rest.
const STIR_KEPT: f32 = 0.93;
/// With no hands to go by, a turn of the head counts as movement this far from its axis.
const LONE_HEAD_LEVER_M: f32 = 0.1;

/// The last tick, in stage space. Zero before the first.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Senses {
    /// The head's heading, a little late. The network's inputs and outputs are in its space.
    pub(super) facing: Quat,
    /// Of the head and the hands.
    rotations: [Quat; 3],
    /// `w` is 1 for a sensor that was there.
    positions_m: [Vec4; SENSORS.len()],
    trails_m: [Vec3; 2],
    /// For a size of 1.
    pub(super) head_velocity_mps: Vec3,
    /// How fast any sensor has lately moved.
    pub(super) stir_mps: f32,
    /// The time since a sensor came or went.
    pub(super) unchanged_s: f32,
    /// How many ticks there have been, up to 2.
    ticks: u32,
}

/// What a bone's rotation does to its own axis, which is outward for an arm and up for the rest, and to its back.
fn axes(rotation: Quat, bone: Bone) -> [Vec3; 2] {
    let along = match bone {
        Bone::LeftHand | Bone::LeftLowerArm => Vec3::NEG_X,
        Bone::RightHand | Bone::RightLowerArm => Vec3::X,
        _ => Vec3::Y,
    };
    [rotation * along, rotation * Vec3::Z]
}

impl Senses {
    pub(super) fn has_started(&self) -> bool {
        self.ticks != 0
    }

    pub(super) fn recentre(&mut self, new_from_old: Rigid) {
        for rotation in self.rotations.iter_mut().chain([&mut self.facing]) {
            *rotation = new_from_old.rotation * *rotation;
        }
        for point in &mut self.positions_m {
            *point = new_from_old.transform_point(point.truncate()).extend(point.w);
        }
        self.trails_m = self.trails_m.map(|point| new_from_old.transform_point(point));
        self.head_velocity_mps = new_from_old.rotation * self.head_velocity_mps;
    }

    /// Takes in a tick that comes `elapsed_s` after the last.
    pub(super) fn tick(&mut self, sample: &Sample<'_>, elapsed_s: f32) -> Inputs {
        let (head, per_m) = (sample.head, 1.0 / sample.size);
        let joints = SENSORS.map(|bone| sample.joint(bone));
        if !self.has_started() {
            let (facing, trails_m) = (heading(head.rotation), [head.position; 2]);
            *self = Senses { facing, trails_m, unchanged_s: 60.0, ..Senses::zeroed() };
        }
        let last = *self;
        // An upside-down head has no heading, and leaves the facing as it is.
        let sureness = head.rotation.y.powi(2) + head.rotation.w.powi(2);
        let turn_rad = FACING_SHARE * sureness * rotation_vector(heading(last.facing.conjugate() * head.rotation)).y;
        self.facing = (last.facing * Quat::from_rotation_y(turn_rad)).normalize();

        // For each sensor: its place, its axes and its velocity, all but the head's relative to the head.
        let (mut each, mut turning) = ([[Vec3::ZERO; 4]; SENSORS.len()], [[Vec3::ZERO; 2]; 3]);
        self.stir_mps = (last.stir_mps * STIR_KEPT).min(LIMIT);
        self.unchanged_s = (last.unchanged_s + elapsed_s).min(60.0);
        for (index, joint) in joints.into_iter().enumerate() {
            let was_there = last.positions_m[index].w != 0.0;
            if last.has_started() && was_there != joint.is_some() {
                self.unchanged_s = 0.0;
            }
            self.positions_m[index] = joint.map_or(Vec4::ZERO, |joint| joint.position.extend(1.0));
            let Some(joint) = joint else { continue };
            let [along, back] = axes(joint.rotation, SENSORS[index]);
            each[index] = [3.0 * (joint.position - head.position) * per_m + 1.5 * Vec3::Y, along, back, Vec3::ZERO];
            if was_there {
                let velocity_mps = (joint.position - last.positions_m[index].truncate()) * per_m / elapsed_s;
                each[index][3] = velocity_mps - each[0][3];
                self.stir_mps = self.stir_mps.max(velocity_mps.length());
            }
            if index < turning.len() {
                self.rotations[index] = joint.rotation;
                if was_there {
                    let before = axes(last.rotations[index], SENSORS[index]);
                    turning[index] = [along - before[0], back - before[1]].map(|moved| moved * 0.4 / elapsed_s);
                }
            }
        }
        if joints[1].or(joints[2]).is_none() {
            self.stir_mps = self.stir_mps.max(LONE_HEAD_LEVER_M * turn_rad.abs() / elapsed_s);
        }
        each[0][0] = Vec3::Y * 4.0 * (head.position.y * per_m - 1.4);
        self.head_velocity_mps = each[0][3];
        let push = if last.ticks < 2 { Vec3::ZERO } else { 0.2 * (each[0][3] - last.head_velocity_mps) / elapsed_s };
        self.trails_m = [0, 1].map(|trail| last.trails_m[trail].lerp(head.position, TRAIL_SHARES[trail]));
        let [near, far] = self.trails_m.map(|trail_m| (head.position - trail_m) * per_m);
        self.ticks = last.ticks.min(1) + 1;

        let length_m = |limb: Limb| limb.length_m(sample.proportions) * per_m;
        let build = [length_m(Limb::arm(Side::Right)) - 0.53, length_m(Limb::leg(Side::Right)) - 0.84];
        let (local, of_head) = (self.facing.conjugate(), [push, 4.0 * near, 2.0 * far]);
        let inputs = Side::BOTH.map(|side| {
            let (view, mut numbers) = (VIEWS[side as usize], ArrayVec::<f32, INPUTS>::new());
            let vectors = view.iter().flat_map(|&index| each[index]).chain(turning[0]).chain(turning[view[1]]);
            vectors.chain(of_head).for_each(|vector| {
                numbers.extend((local * vector * Vec3::new(side.sign(), 1.0, 1.0)).to_array());
            });
            numbers.extend(view.map(|index| self.positions_m[index].w));
            numbers.extend([last.positions_m[0].w, 12.0 * side.sign() * turn_rad, 3.0 * self.head_velocity_mps.y]);
            numbers.extend(build.map(|extra_m| 15.0 * extra_m));
            std::array::from_fn(|index| numbers[index].clamp(-LIMIT, LIMIT))
        });
        if inputs.as_flattened().iter().any(|number| number.is_nan()) {
            self.ticks = 0;
        }
        inputs
    }
}
