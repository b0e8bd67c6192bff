//! Playing a graph never touches the heap.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;

use echoform_anim::builtin;
use glam::Affine3A;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every call goes to the system allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are the ones that this call needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn keys_steps_poses_and_snapshots_allocate_nothing() {
    let graph = builtin::character_graph();
    let (mut state, mut scratch) = (graph.start(), graph.scratch());
    let mut model_from_joints = vec![Affine3A::IDENTITY; graph.skeleton().joint_count()];
    let keys = ["jump", "throw", "land", "hit", "hit", "turn_back", "punch", "burn"].map(|key| graph.key(key).unwrap());
    let before = ALLOCATIONS.get();
    assert!(before > 0, "the counter is not counting");
    for step in 0..1000 {
        state.set(graph.parameter("forward").unwrap(), (step / 50 % 5) as f32);
        if step % 20 == 0 {
            graph.trigger(&mut state, keys[step / 20 % keys.len()]);
        }
        graph.advance(&mut state, 1.0 / 120.0, None, &mut scratch, |_| {});
        graph.skeleton().to_model_space(graph.evaluate(&state, None, &mut scratch), &mut model_from_joints);
        black_box((state.clone(), &model_from_joints));
    }
    assert_eq!(ALLOCATIONS.get(), before);
}
