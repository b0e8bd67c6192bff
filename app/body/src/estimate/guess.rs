//! The network's answer for one instant, before it is fitted to the tracked joints and the floor.

use std::ops::Index;

use bytemuck::{Pod, Zeroable, cast_slice};
use echoform_assets::{Bone, Side};
use glam::{Mat3, Quat, Vec3};

use super::features::{Senses, TICK_S};
use super::network::Outputs;
use crate::math::smoothstep;
use crate::tracking::BODY_BONES;

/// A side's outputs are six numbers for each of these, and then its foot's contact.
const TURNED: [Bone; 12] = {
    use Bone::*;
    [
        Hips,
        Spine,
        Chest,
        UpperChest,
        Neck,
        LeftShoulder,
        LeftUpperArm,
        LeftLowerArm,
        LeftHand,
        LeftUpperLeg,
        LeftLowerLeg,
        LeftFoot,
    ]
};
/// While no sensor moves this fast the body takes up new guesses ever more slowly, so a still player's stays still.
const LIVELY_MPS: f32 = 0.12;
/// A sensor that comes or goes changes the guess at once. The body takes this long to catch up.
const ADJUST_S: f32 = 0.8;
/// The fastest that a bone turns: at rest, and added for each metre a second of the fastest sensor. A network that
/// changes its mind, say between kneeling and lying, would otherwise throw the legs across in one tick.
const TURN_RAD_PER_S: [f32; 2] = [1.5, 4.5];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Guess {
    /// In stage space. The head's and the toes' mean nothing.
    rotations: [Quat; BODY_BONES],
    /// The chance that each foot stands still on the floor.
    pub(super) contacts: [f32; 2],
    /// How the head travels over the floor, along X and Z, for a size of 1.
    travel_mps: [f32; 2],
}

impl Index<Bone> for Guess {
    type Output = Quat;

    fn index(&self, bone: Bone) -> &Quat {
        &self.rotations[bone as usize]
    }
}

impl Guess {
    pub(super) const T_POSE: Guess =
        Guess { rotations: [Quat::IDENTITY; BODY_BONES], contacts: [1.0; 2], travel_mps: [0.0; 2] };

    /// `senses` are those of the tick that gave the outputs.
    pub(super) fn new(outputs: &Outputs, senses: &Senses) -> Guess {
        let halves: [&[f32]; 2] = [cast_slice(&outputs[0]), cast_slice(&outputs[1])];
        let vector = |side: Side, index: usize| {
            Vec3::from_slice(&halves[side as usize][3 * index..]) * Vec3::new(side.sign(), 1.0, 1.0)
        };
        let mut guess = Guess::T_POSE;
        for (index, bone) in TURNED.into_iter().enumerate() {
            let [left, right] = Side::BOTH.map(|side| [vector(side, 2 * index), vector(side, 2 * index + 1)]);
            let mut turn = |bone: Bone, rotation: Quat| guess.rotations[bone as usize] = senses.facing * rotation;
            if bone <= Bone::Neck {
                turn(bone, upright(left[0] + right[0], left[1] + right[1]));
            } else if bone <= Bone::LeftHand {
                turn(bone, outstretched(-left[0], left[1]));
                turn(bone.mirrored(), outstretched(right[0], right[1]));
            } else {
                turn(bone, upright(left[0], left[1]));
                turn(bone.mirrored(), upright(right[0], right[1]));
            }
        }
        // Nobody takes a step without moving.
        let stillness = smoothstep(0.5 * LIVELY_MPS, 0.0, senses.stir_mps);
        guess.contacts = halves.map(|half| (1.0 / (1.0 + (-half[6 * TURNED.len()]).exp())).max(stillness));
        guess.travel_mps = [senses.head_velocity_mps.x, senses.head_velocity_mps.z];
        guess
    }

    pub(super) fn travel_mps(&self) -> Vec3 {
        Vec3::new(self.travel_mps[0], 0.0, self.travel_mps[1])
    }

    pub(super) fn lerp(&self, other: &Guess, share: f32) -> Guess {
        let mix = |a: [f32; 2], b: [f32; 2]| [0, 1].map(|index| a[index] + share * (b[index] - a[index]));
        Guess {
            rotations: std::array::from_fn(|bone| self.rotations[bone].lerp(other.rotations[bone], share)),
            contacts: mix(self.contacts, other.contacts),
            travel_mps: mix(self.travel_mps, other.travel_mps),
        }
    }

    /// The guess that follows this one, when the network has said `new` at the tick of `senses`.
    pub(super) fn followed_by(&self, new: &Guess, senses: &Senses) -> Guess {
        let lively = (senses.stir_mps / LIVELY_MPS).powi(2).min(1.0);
        let adjusted = (senses.unchanged_s / ADJUST_S).min(1.0);
        let share = if adjusted < 1.0 { 0.05 + 0.95 * adjusted.powi(3) } else { lively };
        let mut next = Guess { contacts: new.contacts, ..self.lerp(new, share) };
        let limit_rad = (TURN_RAD_PER_S[0] + TURN_RAD_PER_S[1] * senses.stir_mps) * TICK_S;
        for (next, last) in next.rotations.iter_mut().zip(self.rotations) {
            *next = last.rotate_towards(*next, limit_rad).normalize();
        }
        next
    }

    pub(super) fn recentre(&mut self, new_from_old: Quat) {
        self.rotations.iter_mut().for_each(|rotation| *rotation = new_from_old * *rotation);
        let travel_mps = new_from_old * self.travel_mps();
        self.travel_mps = [travel_mps.x, travel_mps.z];
    }
}

/// Makes the first of two axes of unit length, and the second square to it as well.
fn square(first: Vec3, second: Vec3) -> (Vec3, Vec3) {
    let first = first.normalize_or(Vec3::Y);
    (first, second.reject_from_normalized(first).try_normalize().unwrap_or_else(|| first.any_orthonormal_vector()))
}

fn upright(y: Vec3, z: Vec3) -> Quat {
    let (y, z) = square(y, z);
    Quat::from_mat3(&Mat3::from_cols(y.cross(z), y, z))
}

fn outstretched(x: Vec3, z: Vec3) -> Quat {
    let (x, z) = square(x, z);
    Quat::from_mat3(&Mat3::from_cols(x, z.cross(x), z))
}
