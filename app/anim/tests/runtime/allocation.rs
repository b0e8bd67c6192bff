//! Playing a graph never touches the heap.

use std::hint::black_box;

use allocation_counter::measure;
use echoform_anim::builtin;
use glam::Affine3A;

#[test]
fn keys_steps_poses_and_snapshots_allocate_nothing() {
    let graph = builtin::character_graph();
    let (mut state, mut scratch) = (graph.start(), graph.scratch());
    let mut model_from_joints = vec![Affine3A::IDENTITY; graph.skeleton().joint_count()];
    let keys = ["jump", "throw", "land", "hit", "hit", "turn_back", "punch", "burn"].map(|key| graph.key(key).unwrap());
    assert!(measure(|| drop(graph.scratch())).count_total > 0, "the counter is not counting");
    let allocations = measure(|| {
        for step in 0..1000 {
            state.set(graph.parameter("forward").unwrap(), (step / 50 % 5) as f32);
            if step % 20 == 0 {
                graph.trigger(&mut state, keys[step / 20 % keys.len()]);
            }
            graph.advance(&mut state, 1.0 / 120.0, None, &mut scratch, |_| {});
            graph.skeleton().to_model_space(graph.evaluate(&state, None, &mut scratch), &mut model_from_joints);
            black_box((state.clone(), &model_from_joints));
        }
    });
    assert_eq!(allocations.count_total, 0);
}
