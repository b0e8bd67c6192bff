//! Fits a guess to what is known: bones keep their lengths, tracked joints their places, and feet the floor.

use bytemuck::{Pod, Zeroable};
use echoform_assets::{BodyPose, Rigid, Side};

use super::arms::Arm;
use super::feet::Feet;
use super::guess::Guess;
use super::handover::Handover;
use super::legs::Leg;
use super::sample::Sample;
use super::{limbs, trunk};
use crate::figure::{Figure, Limb};

/// Zero at first.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Solver {
    arms: [Arm; 2],
    legs: [Leg; 2],
    pub(super) feet: Feet,
    pub(super) handover: Handover,
}

impl Solver {
    /// `previous` is what the last step gave, unless this is the first.
    pub(super) fn solve(&mut self, guess: &Guess, previous: Option<&BodyPose>, sample: &Sample<'_>) -> Figure {
        let mut figure = trunk::solve(guess, sample);
        for side in Side::BOTH {
            self.arms[side as usize].solve(&mut figure, side, guess, previous, sample);
            limbs::attach(&mut figure, Limb::leg(side), sample);
        }
        let ankles = self.feet.place(&figure, guess, sample);
        for side in Side::BOTH {
            self.legs[side as usize].solve(&mut figure, side, ankles[side as usize], sample);
        }
        self.handover.ease(&mut figure, previous, sample);
        figure
    }

    pub(super) fn recentre(&mut self, new_from_old: Rigid) {
        self.arms.iter_mut().for_each(|arm| arm.recentre(new_from_old));
        self.legs.iter_mut().for_each(|leg| leg.recentre(new_from_old));
        self.feet.recentre(new_from_old);
        self.handover.recentre(new_from_old);
    }
}
