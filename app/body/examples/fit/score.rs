//! Runs a model over captures and measures its error.

use echoform_assets::{Bone, Proportions, Rigid, Side};
use echoform_body::stages::Estimate;
use echoform_body::{Context, Pipeline, PipelineState, Registry, Tracking};
use glam::Vec3;
use serde_json::{Value, json};

use crate::capture::{Capture, FPS, Limbs};

pub const JOINT_NAMES: [&str; 6] = ["shoulders", "elbows", "wrists", "hips", "knees", "ankles"];
const BONES: [Bone; 6] = {
    use Bone::*;
    [LeftUpperArm, LeftLowerArm, LeftHand, LeftUpperLeg, LeftLowerLeg, LeftFoot]
};

/// The estimator alone, with one model in it.
pub struct Solver {
    estimate: Estimate,
    pipeline: Pipeline,
}

fn limbs(state: &PipelineState) -> Limbs {
    let (pose, body): (_, &Proportions) = (&state.performed.pose, &state.proportions);
    let mut joints = [Rigid::new(pose.hips_m, pose.local[Bone::Hips]); Bone::LeftThumbMetacarpal as usize];
    for index in 1..joints.len() {
        let bone = Bone::ALL[index];
        joints[index] =
            joints[bone.parent().unwrap_or(bone) as usize] * Rigid::new(body.offsets_m[bone], pose.local[bone]);
    }
    std::array::from_fn(|joint| joints[BONES[joint % 6].on(Side::BOTH[joint / 6]) as usize].position)
}

impl Solver {
    pub fn new(model: &Value) -> Solver {
        let stages = json!({ "stages": [{ "stage": "estimate", "model": model }] }).to_string();
        let pipeline = Pipeline::parse(&stages, &Registry::default()).expect("the model has the estimator's shape");
        Solver { estimate: pipeline.settings().expect("the stage was just listed"), pipeline }
    }

    /// Solves every `stride`th sample, and calls `visit` with the estimate and the truth of every `every`th of those.
    pub fn run(&self, capture: &Capture, stride: usize, every: usize, mut visit: impl FnMut(&Limbs, &Limbs)) {
        let mut state = PipelineState::default();
        state.proportions = self.estimate.proportions(capture.eye_height_m, capture.wrist_span_m);
        let context = Context::new(stride as f32 / FPS as f32);
        for (index, (tracking, truth)) in capture.samples.iter().step_by(stride).enumerate() {
            self.pipeline.run(&mut state, tracking, &context);
            if index % every == 0 {
                visit(&limbs(&state), truth);
            }
        }
    }

    /// How far the pelvis and the chest lean when only a level head is tracked.
    pub fn standing_lean_rad(&self) -> [f32; 2] {
        let mut state = PipelineState::default();
        state.proportions = self.estimate.proportions(1.65, 1.42);
        self.pipeline.run(&mut state, &Tracking::standing(0.0), &Context::new(1.0));
        let joints = state.performed.pose.joints(&state.proportions);
        [Bone::Hips, Bone::UpperChest].map(|bone| (joints[bone].rotation * Vec3::Y).z)
    }

    /// The mean error of each of [`JOINT_NAMES`] in centimetres, then the acceleration as a multiple of the true one.
    pub fn score(&self, capture: &Capture, stride: usize) -> [f32; 7] {
        let mut frames = Vec::new();
        self.run(capture, stride, 2 / stride.min(2), |estimate, truth| frames.push([*estimate, *truth]));
        let mut score = [0.0; 7];
        for [estimate, truth] in &frames {
            (0..12).for_each(|joint| {
                score[joint % 6] += 50.0 * estimate[joint].distance(truth[joint]) / frames.len() as f32
            });
        }
        let acceleration = |which: usize| -> f32 {
            let at = |three: &[[Limbs; 2]], joint: usize| {
                three[0][which][joint] - 2.0 * three[1][which][joint] + three[2][which][joint]
            };
            frames.windows(3).flat_map(|three| (0..12).map(move |joint| at(three, joint).length())).sum()
        };
        score[6] = acceleration(0) / acceleration(1);
        score
    }
}
