//! Polishing ten seconds of a take that was estimated from a headset and two hands, onto the doll.

use echoform_assets::take::Edit;
use echoform_assets::{Rigid, Take, TakeFrame, builtin};
use echoform_bench::Bench;
use echoform_body::polish::{self, Physique};
use echoform_body::{Context, Pipeline, PipelineState, Tracking};
use glam::{Quat, Vec3};

const FPS: u16 = 120;
const SECONDS: u16 = 10;

/// A player who walks round a circle.
fn take() -> Take {
    let (pipeline, mut state) = (Pipeline::default(), PipelineState::default());
    let standing = Tracking::standing(0.0);
    let frames = (0..=FPS * SECONDS).map(|step| {
        let turn = Quat::from_rotation_y(0.6 * f32::from(step) / f32::from(FPS));
        let moved = |pose: Rigid| Rigid::new(turn * Vec3::X * 1.5, turn) * pose;
        let (head, wrists) = (moved(standing.head.unwrap_or_default()), standing.wrists.map(|wrist| wrist.map(moved)));
        pipeline.run(&mut state, &Tracking::three_point(0.0, head, wrists), &Context::new(f32::from(FPS).recip()));
        TakeFrame { pose: state.performed.pose, estimated: state.performed.estimated, ..TakeFrame::default() }
    });
    Take { fps: FPS.into(), frames: frames.collect(), proportions: state.proportions, ..Take::default() }
}

fn main() {
    let mut bench = Bench::start();
    let (take, doll, mut edit) = (take(), Physique::new(&builtin::doll()), Edit::default());
    edit.polish = true;
    let cost = bench.measure("polish 10 s at 120 Hz", 1, |_| {
        polish::play(&take, &edit, take.fps, Some(&doll), &mut |_| Ok(())).map(|frames| frames.frame_count())
    });
    if cost.nanoseconds > 0.0 {
        println!("{:.0} times faster than real time", f64::from(SECONDS) * 1e9 / cost.nanoseconds);
    }
}
