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
// The network was trained with these scales and middles, so changing one means training it again.
const PLACE_PER_M: f32 = 3.0;
/// Centres a sensor's height, since most are half a metre below the head.
const PLACE_LIFT: f32 = 1.5;
const HEIGHT_PER_M: f32 = 4.0;
const MIDDLE_HEIGHT_M: f32 = 1.4;
const RISE_PER_MPS: f32 = 3.0;
/// For how fast an axis turns, for the head's acceleration, and for the facing's turn in one tick.
const TURNING_S: f32 = 0.4;
const PUSH_PER_MPS2: f32 = 0.2;
const FACING_PER_RAD: f32 = 12.0;
const TRAILS_PER_M: [f32; 2] = [4.0, 2.0];
const BUILD_PER_M: f32 = 15.0;
const MIDDLE_ARM_M: f32 = 0.53;
const MIDDLE_LEG_M: f32 = 0.84;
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
            let place = PLACE_PER_M * (joint.position - head.position) * per_m + PLACE_LIFT * Vec3::Y;
            each[index] = [place, along, back, Vec3::ZERO];
            if was_there {
                let velocity_mps = (joint.position - last.positions_m[index].truncate()) * per_m / elapsed_s;
                each[index][3] = velocity_mps - each[0][3];
                self.stir_mps = self.stir_mps.max(velocity_mps.length());
            }
            if index < turning.len() {
                self.rotations[index] = joint.rotation;
                if was_there {
                    let before = axes(last.rotations[index], SENSORS[index]);
                    turning[index] = [along - before[0], back - before[1]].map(|moved| moved * TURNING_S / elapsed_s);
                }
            }
        }
        if joints[1].or(joints[2]).is_none() {
            self.stir_mps = self.stir_mps.max(LONE_HEAD_LEVER_M * turn_rad.abs() / elapsed_s);
        }
        each[0][0] = Vec3::Y * HEIGHT_PER_M * (head.position.y * per_m - MIDDLE_HEIGHT_M);
        self.head_velocity_mps = each[0][3];
        let gain_mps = each[0][3] - last.head_velocity_mps;
        let push = if last.ticks < 2 { Vec3::ZERO } else { PUSH_PER_MPS2 * gain_mps / elapsed_s };
        self.trails_m = [0, 1].map(|trail| last.trails_m[trail].lerp(head.position, TRAIL_SHARES[trail]));
        let [near, far] = self.trails_m.map(|trail_m| (head.position - trail_m) * per_m);
        self.ticks = last.ticks.min(1) + 1;

        let length_m = |limb: Limb| limb.length_m(sample.proportions) * per_m;
        let build = [length_m(Limb::arm(Side::Right)) - MIDDLE_ARM_M, length_m(Limb::leg(Side::Right)) - MIDDLE_LEG_M];
        let (local, of_head) = (self.facing.conjugate(), [push, TRAILS_PER_M[0] * near, TRAILS_PER_M[1] * far]);
        let inputs = Side::BOTH.map(|side| {
            let (view, mut numbers) = (VIEWS[side as usize], ArrayVec::<f32, INPUTS>::new());
            let vectors = view.iter().flat_map(|&index| each[index]).chain(turning[0]).chain(turning[view[1]]);
            vectors.chain(of_head).for_each(|vector| {
                numbers.extend((local * vector * Vec3::new(side.sign(), 1.0, 1.0)).to_array());
            });
            numbers.extend(view.map(|index| self.positions_m[index].w));
            let (turn, rise) = (FACING_PER_RAD * side.sign() * turn_rad, RISE_PER_MPS * self.head_velocity_mps.y);
            numbers.extend([last.positions_m[0].w, turn, rise]);
            numbers.extend(build.map(|extra_m| BUILD_PER_M * extra_m));
            std::array::from_fn(|index| numbers[index].clamp(-LIMIT, LIMIT))
        });
        if inputs.as_flattened().iter().any(|number| number.is_nan()) {
            self.ticks = 0;
        }
        inputs
    }
}
