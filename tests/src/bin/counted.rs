//! Echoform with a count of the heap allocations that its frame thread makes, which follows in the file `allocations`.
#![allow(unsafe_code, reason = "an allocator is unsafe to implement")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::process::ExitCode;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

static ALLOCATIONS: AtomicU64 = AtomicU64::new(0);
thread_local!(static IS_FRAME_THREAD: Cell<bool> = const { Cell::new(false) });

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(IS_FRAME_THREAD.get().into(), Relaxed);
        // SAFETY: the caller's promises are the same for both.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

fn main() -> ExitCode {
    IS_FRAME_THREAD.set(true);
    std::thread::spawn(|| {
        loop {
            let written = std::fs::write("allocations.new", ALLOCATIONS.load(Relaxed).to_string());
            written.and_then(|()| std::fs::rename("allocations.new", "allocations")).expect("a writable folder");
            std::thread::sleep(Duration::from_millis(20));
        }
    });
    echoform::main(&Default::default())
}
