//! The body path for one player: every stage, estimation, and retargeting down to the avatar's nodes.

use echoform_anim::Retarget;
use echoform_assets::{BodyPose, Bone, PerBone, Proportions, Side, builtin};
use echoform_bench::Bench;
use echoform_body::{Context, Pipeline, PipelineState, Tracking, fit_live};
use glam::{Affine3A, Quat, Vec3};

const STEPS: usize = 240;
const DT_S: f32 = 1.0 / 120.0;

/// A body that walks in a circle with every bone swaying. It loops after `STEPS`.
fn pose(step: usize) -> BodyPose {
    let phase = step as f32 / STEPS as f32 * std::f32::consts::TAU;
    let sway = |bone: Bone| Vec3::from([1.0, 2.3, 3.7].map(|seed| (phase + seed * f32::from(bone as u8)).sin())) * 0.15;
    let hips_m = Vec3::new(0.3 * phase.cos(), 0.95, 0.3 * phase.sin());
    let mut pose = BodyPose { hips_m, local: PerBone::from_fn(|bone| Quat::from_scaled_axis(sway(bone))) };
    for side in Side::BOTH {
        pose.local[Bone::LeftUpperArm.on(side)] *= Quat::from_rotation_z(-side.sign());
        pose.local[Bone::LeftLowerArm.on(side)] *= Quat::from_rotation_y(side.sign());
    }
    pose
}

fn main() {
    let mut bench = Bench::start();
    let retarget = Retarget::new(&builtin::doll());
    let mut nodes = vec![Affine3A::IDENTITY; retarget.node_count()];
    let whole: Vec<_> = (0..STEPS).map(|step| Tracking::from_pose(&pose(step), &Proportions::default(), 0.0)).collect();
    let three_points = |whole: &Tracking| {
        let mut tracking = Tracking::three_point(0.0, whole.head.unwrap_or_default(), whole.wrists);
        tracking.fingers = whole.fingers;
        tracking
    };
    let three_points: Vec<_> = whole.iter().map(three_points).collect();

    let with_trackers = |(three_points, whole): (&Tracking, &Tracking)| {
        use Bone::*;
        let mut tracking = *three_points;
        for bone in [Hips, UpperChest, LeftLowerArm, RightLowerArm, LeftLowerLeg, RightLowerLeg, LeftFoot, RightFoot] {
            tracking.set_joint(bone, whole.joint(bone));
        }
        tracking
    };
    let trackers: Vec<_> = three_points.iter().zip(&whole).map(with_trackers).collect();

    let (animation, earlier) = (pose(0), PipelineState::default().performed);
    let past = |_: f32| Some(earlier);
    let mut everything = Pipeline::default();
    for (name, _) in Pipeline::default().switches() {
        everything.set_enabled(name, true);
    }
    let plain = Context::new(DT_S);
    let busy =
        Context { animation: Some(&animation), legs_weight: 0.5, upper_body_weight: 0.5, past: Some(&past), ..plain };
    for (name, samples, pipeline, context) in [
        ("head and hands", &three_points, &Pipeline::default(), plain),
        ("eight trackers", &trackers, &Pipeline::default(), plain),
        ("52 tracked bones", &whole, &Pipeline::default(), plain),
        ("head and hands, every stage on", &three_points, &everything, busy),
        ("eight trackers, every stage on", &trackers, &everything, busy),
        ("52 tracked bones, every stage on", &whole, &everything, busy),
    ] {
        let mut run = |state: &mut PipelineState, step: usize| {
            pipeline.run(state, &samples[step], &context);
            retarget.stage_from_nodes(&fit_live(&retarget, &state.shown.pose, &state.proportions), &mut nodes);
            nodes[0]
        };
        let mut state = PipelineState::default();
        bench.measure(name, STEPS, |step| run(&mut state, step));

        // The network runs in the first step and in every fourth after it, so this one is of the dearest kind.
        let mut before = PipelineState::default();
        for step in 0..STEPS / 2 {
            run(&mut before, step);
        }
        bench.measure("  its dearest step", 24, |_| {
            state.clone_from(&before);
            run(&mut state, STEPS / 2)
        });
    }
}
