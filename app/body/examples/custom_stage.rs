//! Adds a stage from outside the crate: a head that sags like a tired puppet's, more the longer it is switched on.
//!
//! `cargo run -p echoform-body --example custom_stage`

use bytemuck::{Pod, Zeroable};
use echoform_assets::Bone;
use echoform_body::{Body, Context, Phase, Pipeline, PipelineState, Registry, Stage, Tracking};
use glam::Quat;
use serde::{Deserialize, Serialize};

/// The settings, which JSON gives.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Droop {
    degrees_per_s: f32,
}

/// What changes from step to step. It lives in the `PipelineState`, so it rewinds and is saved with everything else.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Tiredness {
    degrees: f32,
}

impl Stage for Droop {
    const NAME: &'static str = "droop";
    const PHASE: Phase = Phase::Pose;
    type Memory = Tiredness;

    fn run(&self, tiredness: &mut Tiredness, body: &mut Body<'_>, context: &Context<'_>) {
        tiredness.degrees = (tiredness.degrees + self.degrees_per_s * context.dt_s).min(60.0);
        body.solved.pose.local[Bone::Head] *= Quat::from_rotation_x(-tiredness.degrees.to_radians());
        body.solved.estimated.set(Bone::Head, true);
    }
}

const STAGES: &str =
    r#"{"stages": [{"stage": "calibrate"}, {"stage": "estimate"}, {"stage": "droop", "degrees_per_s": 10}]}"#;

/// Plays for a second, and returns how far below level the avatar then looks.
fn play_a_second(pipeline: &Pipeline, state: &mut PipelineState) -> f32 {
    for _ in 0..120 {
        pipeline.run(state, &Tracking::standing(0.0), &Context::new(1.0 / 120.0));
    }
    -state.shown.pose.joints(&state.proportions)[Bone::Head].forward().y.asin().to_degrees()
}

/// The droop after one second, after two, and after rewinding to the first and playing the second again.
fn demonstrate() -> echoform_assets::Result<[f32; 3]> {
    let pipeline = Pipeline::parse(STAGES, &Registry::default().with::<Droop>())?;
    let mut state = PipelineState::default();
    let first = play_a_second(&pipeline, &mut state);
    let mut kept = state.clone();
    Ok([first, play_a_second(&pipeline, &mut state), play_a_second(&pipeline, &mut kept)])
}

fn main() -> echoform_assets::Result<()> {
    let [first, second, again] = demonstrate()?;
    println!(
        "The head droops {first:.0} degrees after 1 s and {second:.0} after 2 s; rewound and replayed, {again:.0}."
    );
    Ok(())
}

#[test]
fn the_stage_runs_and_rewinds() {
    assert_eq!(demonstrate().unwrap().map(f32::round), [10.0, 20.0, 20.0]);
}
