//! What it costs to read a file of the usual size, and one ten times as large.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use echoform_assets::*;
use echoform_bench::Bench;
use glam::{Quat, Vec3};

static HELD_BYTES: AtomicUsize = AtomicUsize::new(0);
static PEAK_BYTES: AtomicUsize = AtomicUsize::new(0);

struct Weighing;

#[global_allocator]
static ALLOCATOR: Weighing = Weighing;

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Weighing {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        PEAK_BYTES.fetch_max(HELD_BYTES.fetch_add(layout.size(), Relaxed) + layout.size(), Relaxed);
        // SAFETY: the caller's promises are the same for both.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HELD_BYTES.fetch_sub(layout.size(), Relaxed);
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// Ten seconds at 120 Hz for each `size`, with every bone moving.
fn motion(size: usize) -> Take {
    let frame = |frame: usize| {
        let turn = |bone: Bone| (frame as f32 * 0.02 + f32::from(bone as u8)).sin() * 0.3;
        let local = PerBone::from_fn(|bone| Quat::from_scaled_axis(Vec3::new(1.0, 0.5, 0.2) * turn(bone)));
        TakeFrame { pose: BodyPose { hips_m: Vec3::Y, local }, ..TakeFrame::default() }
    };
    Take { fps: 120.0, frames: (0..1200 * size).map(frame).collect(), ..Take::default() }
}

/// Renamed, so that it is treated as a stranger's file.
fn bvh(size: usize) -> Vec<u8> {
    let mut file = Vec::new();
    export::bvh(&motion(size), export::Units::Metres, &mut file, &mut |_| Ok(())).unwrap();
    String::from_utf8(file).unwrap().replace("UpperArm", "Arm").into_bytes()
}

/// The doll with `size` times its triangles, and 200 hair joints for each `size`.
fn avatar(doll: &Avatar, size: usize) -> Vec<u8> {
    let mut avatar = doll.clone();
    for mesh in &mut avatar.model.meshes {
        mesh.primitives = vec![mesh.primitives.clone(); size].concat();
    }
    let hair =
        |at: usize| Node { name: format!("J_Sec_Hair{at}"), parent: doll.rig.nodes[Bone::Head], ..Node::default() };
    avatar.model.nodes.extend((0..200 * size).map(hair));
    export::glb(&avatar, &RawClip::default()).unwrap()
}

fn compare<T>(bench: &mut Bench, name: &str, make: impl Fn(usize) -> Vec<u8>, read: impl Fn(&[u8]) -> Result<T>) {
    let [usual, large] = [1, 10].map(|size| {
        let file = make(size);
        let before = HELD_BYTES.load(Relaxed);
        PEAK_BYTES.store(before, Relaxed);
        read(&file).unwrap();
        let [file_mb, peak_mb] = [file.len(), PEAK_BYTES.load(Relaxed) - before].map(|bytes| bytes as f64 / 1e6);
        bench.measure(&format!("{name}: {file_mb:.2} MB, peak memory {peak_mb:.1} MB"), 1, |_| read(&file))
    });
    bench.compare(&format!("{name}: ten times the size"), large, usual);
}

fn main() {
    let (mut bench, doll) = (Bench::start(), builtin::doll());
    let read_motion = |file: &[u8]| parse_motion(file, None);
    compare(&mut bench, "avatar", |size| avatar(&doll, size), |file| parse_avatar("", file));
    compare(&mut bench, "BVH", bvh, read_motion);
    compare(&mut bench, "VRMA", |size| export::vrma(&motion(size), "").unwrap(), read_motion);
    compare(&mut bench, "take", |size| take::encode(&motion(size)).unwrap(), read_motion);
}
