//! Our animation runtime beside `fyrox-animation`, on the animation benchmark's work.

mod fyrox;
#[path = "../../benches/animation/rig.rs"]
mod rig;

use echoform_bench::Bench;

use rig::{DURATION_S, JOINTS, Ours, Plain, Runtime, check};

const CALLS: usize = 240;

fn main() {
    let mut bench = Bench::start();
    let model = rig::model();
    let mut measure = |name: &str, runtime: &mut dyn Runtime| {
        check(runtime, &mut Plain::new(&model));
        bench.measure(name, CALLS, |call| runtime.pose(DURATION_S * call as f32 / CALLS as f32)[JOINTS - 1])
    };
    let ours = measure("sample two clips, blend, model space: ours", &mut Ours::new(&model));
    let peer = measure("  fyrox-animation", &mut fyrox::Fyrox::new(&model));
    bench.compare("fyrox-animation / ours (goal: at least 5)", peer, ours);
}
