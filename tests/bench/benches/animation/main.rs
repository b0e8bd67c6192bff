//! The animation runtime: two 67-joint clips sampled, blended and taken to model space, the built-in graph, and springs.

mod rig;
mod springs;

use echoform_anim::builtin;
use echoform_bench::Bench;

use rig::{BLEND, DURATION_S, JOINTS, Ours, Runtime, check};

const CALLS: usize = 240;

fn main() {
    let mut bench = Bench::start();
    clips(&mut bench);
    graph(&mut bench);
    springs::measure(&mut bench);
}

fn clips(bench: &mut Bench) {
    let model = rig::model();
    let (mut ours, mut plain) = (Ours::new(&model), rig::Plain::new(&model));
    check(&mut ours, &mut plain);
    let time_s = |step: usize| DURATION_S * (step % CALLS) as f32 / CALLS as f32;
    let mut measure = |name: &str, runtime: &mut dyn Runtime, step: fn(usize) -> usize| {
        let times_s: Vec<f32> = (0..CALLS).map(|call| time_s(step(call))).collect();
        bench.measure(name, CALLS, |call| runtime.pose(times_s[call])[JOINTS - 1])
    };
    let forward = measure("sample two clips, blend, model space: forward", &mut ours, |call| call);
    let random = measure("  at random times", &mut ours, |call| call.wrapping_mul(2_654_435_761) >> 7);
    let backward = measure("  backwards", &mut ours, |call| CALLS - 1 - call);
    let reference = measure("  by the plain reference", &mut plain, |call| call);
    bench.compare("random / forward (goal: at most 1.2)", random, forward);
    bench.compare("backwards / forward (goal: at most 1.2)", backward, forward);
    bench.compare("plain reference / ours", reference, forward);

    let Ours { skeleton, clips, poses: [pose, other], model_from_joints } = &mut ours;
    bench.measure("one sample", CALLS, |call| clips[0].sample(time_s(call), pose));
    bench.measure("one blend", CALLS, |_| pose.blend(other, BLEND));
    bench.measure("model space", CALLS, |_| skeleton.to_model_space(pose, model_from_joints));
}

fn graph(bench: &mut Bench) {
    const DT_S: f32 = 1.0 / 120.0;
    let graph = builtin::character_graph();
    let (mut state, mut scratch) = (graph.start(), graph.scratch());
    // Between two gaits and two directions, and looking aside and up: the most that it plays without a key.
    for (name, value) in [("forward", 3.2), ("right", 1.0), ("look_yaw", 0.5), ("look_pitch", 0.2)] {
        state.set(graph.parameter(name).expect("a built-in parameter"), value);
    }
    graph.advance(&mut state, 2.0, None, &mut scratch, |_| {});
    bench.measure("built-in graph, six clips playing: advance", CALLS, |_| {
        graph.advance(&mut state, DT_S, None, &mut scratch, |_| {})
    });
    bench.measure("  evaluate", CALLS, |_| graph.evaluate(&state, None, &mut scratch).get(0));
    let jump = graph.key("jump").expect("a built-in key");
    let mut jumping = state.clone();
    bench.measure("  advance that starts an inertial transition", 50, |_| {
        jumping.clone_from(&state);
        graph.trigger(&mut jumping, jump);
        graph.advance(&mut jumping, DT_S, None, &mut scratch, |_| {})
    });
    bench.measure("  evaluate during it", CALLS, |_| graph.evaluate(&jumping, None, &mut scratch).get(0));
}
