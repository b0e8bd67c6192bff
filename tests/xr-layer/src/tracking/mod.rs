//! The hooks that say where things are.

pub mod body;
pub mod devices;
pub mod face;
pub mod system;

use std::ffi::{CStr, c_void};

use echoform_assets::Rigid;
use openxr::sys::{self, SpaceLocationFlags as Flags};

use crate::below::{self, next};

/// Every structure of a `next` chain.
///
/// # Safety
/// The chain is valid for as long as the iterator is used.
unsafe fn chain(first: *mut c_void) -> impl Iterator<Item = (sys::StructureType, *mut sys::BaseOutStructure)> {
    let present = |link: *mut sys::BaseOutStructure| (!link.is_null()).then_some(link);
    // SAFETY: every link starts with a type and a pointer to the next.
    unsafe { std::iter::successors(present(first.cast()), move |&at| present((*at).next)).map(|at| ((*at).ty, at)) }
}

/// Valid but not tracked, which is how Quest marks body joints.
fn valid() -> Flags {
    Flags::POSITION_VALID | Flags::ORIENTATION_VALID
}

pub fn to_xr(pose: Rigid) -> sys::Posef {
    let [x, y, z, qx, qy, qz, w] = pose.to_array();
    sys::Posef { position: sys::Vector3f { x, y, z }, orientation: sys::Quaternionf { x: qx, y: qy, z: qz, w } }
}

fn from_xr(sys::Posef { position: p, orientation: q }: sys::Posef) -> Rigid {
    Rigid::from_array([p.x, p.y, p.z, q.x, q.y, q.z, q.w])
}

pub fn path_text(path: sys::Path) -> String {
    if path == sys::Path::NULL {
        return String::new();
    }
    let (mut text, mut length) = ([0; sys::MAX_PATH_LENGTH], 0);
    // SAFETY: the buffer is as long as stated, and starts out terminated.
    unsafe {
        next!(PathToString(below::instance(), path, text.len() as u32, &mut length, text.as_mut_ptr()));
        CStr::from_ptr(text.as_ptr()).to_string_lossy().into_owned()
    }
}
