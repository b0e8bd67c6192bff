//! Everything that the pipeline remembers about one player.

use bytemuck::Zeroable;
use echoform_assets::{BodyPose, Bone, BoneMask, Face, Proportions, Rigid};
use glam::Quat;
use serde::{Deserialize, Serialize};

use crate::calibration::Sizing;
use crate::face::Expression;
use crate::figure::Figure;
use crate::math::heading;
use crate::memory::{Memory, Places};
use crate::tracking::is_plausible;
use crate::{Calibration, Emotion, Solved};

/// One player's body and every stage's memory, as plain data: copy it to keep it, and copy it back to rewind.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct PipelineState {
    /// The body after estimation and before mirror, delay and blending: what a take holds.
    pub performed: Solved,
    /// The body after every stage: what the avatar does.
    pub shown: Solved,
    /// The performer's measurements, which both poses are for.
    pub proportions: Proportions,
    /// How far seated mode has raised the body. Raise the wearer's view and controllers by as much.
    pub lift_m: f32,
    pub(crate) calibrating: bool,
    /// Which list of stages `memory` is laid out for; zero before the first step.
    pub(crate) layout: u32,
    pub(crate) memory: Memory,
    // New fields go last, for formats that store them by position.
    /// The face that goes with `performed`, unless nothing gave one or asked for one.
    #[serde(default)]
    pub performed_face: Option<Face>,
    /// The face that goes with `shown`, natural blinks included.
    #[serde(default)]
    pub shown_face: Face,
    /// Which stage has which part of `memory`. A state from version 1 has none.
    #[serde(default)]
    pub(crate) places: Places,
    /// Whether the next step is to be run as a first one.
    #[serde(default)]
    pub(crate) restarting: bool,
    #[serde(default)]
    pub(crate) sizing: Sizing,
    #[serde(default)]
    pub(crate) expression: Expression,
}

impl Clone for PipelineState {
    fn clone(&self) -> PipelineState {
        PipelineState { places: self.places.clone(), ..*self }
    }

    /// In place, since every step does it: the derived one goes by way of the stack.
    fn clone_from(&mut self, source: &PipelineState) {
        PipelineState {
            performed: self.performed,
            shown: self.shown,
            performed_face: self.performed_face,
            shown_face: self.shown_face,
            proportions: self.proportions,
            lift_m: self.lift_m,
            calibrating: self.calibrating,
            layout: self.layout,
            memory: self.memory,
            places: _,
            restarting: self.restarting,
            sizing: self.sizing,
            expression: self.expression,
        } = *source;
        self.places.clone_from(&source.places);
    }
}

impl Default for PipelineState {
    /// An average adult in a T-pose, until the first step.
    fn default() -> PipelineState {
        let proportions = Proportions::default();
        let rest = Solved { pose: BodyPose::rest(&proportions), estimated: BoneMask::ALL };
        PipelineState {
            performed: rest,
            shown: rest,
            performed_face: None,
            shown_face: Face::REST,
            proportions,
            lift_m: 0.0,
            calibrating: false,
            layout: 0,
            memory: Memory::zeroed(),
            places: Places::new(),
            restarting: false,
            sizing: Sizing::default(),
            expression: Expression::default(),
        }
    }
}

impl PipelineState {
    /// Has the next step measure the player, who stands upright, with arms out if those are to be measured too.
    pub fn calibrate(&mut self) {
        self.calibrating = true;
    }

    /// What the player was last measured as, if they have asked to be.
    pub fn calibration(&self) -> Option<Calibration> {
        self.sizing.measured
    }

    /// Whether the height in `proportions` is only a guess from where the head has been.
    pub fn height_is_guessed(&self) -> bool {
        self.sizing.is_guessed
    }

    /// Shows an emotion, or none, until the next call. [`crate::Tracking::expression`] comes before it.
    pub fn express(&mut self, emotion: Option<Emotion>) {
        self.expression.asked = emotion;
    }

    /// What [`PipelineState::express`] was last given.
    pub fn emotion(&self) -> Option<Emotion> {
        self.expression.asked
    }

    /// The turn about the vertical from -Z to where the performer's hips face.
    pub fn heading(&self) -> Quat {
        heading(self.performed.pose.local[Bone::Hips])
    }

    /// The performer's eyes after validation, bridging and seated mode, so never missing.
    pub fn eyes(&self) -> Rigid {
        Figure::new(&self.performed.pose, &self.proportions).eyes(&self.proportions)
    }

    /// Whether the poses and proportions are those of a body, which a damaged save's may not be.
    pub fn is_valid(&self) -> bool {
        is_sound(&self.performed.pose)
            && is_sound(&self.shown.pose)
            && is_plausible(&self.proportions)
            && self.lift_m.abs() < 10.0
            && self.expression.is_valid()
            && self.performed_face.iter().chain([&self.shown_face]).all(|face| face.gaze_rad.is_finite())
    }
}

pub(crate) fn is_sound(pose: &BodyPose) -> bool {
    pose.hips_m.length_squared() < 1e10 && pose.local.0.iter().all(|local| (local.length_squared() - 1.0).abs() < 0.1)
}
