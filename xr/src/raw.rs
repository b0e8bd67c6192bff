//! Help for the calls that `openxr` does not wrap, or wraps with an allocation.

use std::ffi::c_void;

use openxr::sys;

/// Splits errors from success codes, and keeps the latter: some of them carry meaning.
pub(crate) fn check(code: sys::Result) -> openxr::Result<sys::Result> {
    if code.into_raw() < 0 { Err(code) } else { Ok(code) }
}

/// Puts a structure at the front of a `next` chain. It must not move until the call that reads the chain returns.
pub(crate) fn link<T>(chain: &mut *mut c_void, structure: &mut T, next: impl FnOnce(&mut T) -> &mut *mut c_void) {
    *next(structure) = *chain;
    *chain = std::ptr::from_mut(structure).cast();
}

/// An OpenXR structure with its type tag set and everything else zero.
macro_rules! blank {
    ($structure:ty) => {{
        // SAFETY: OpenXR's structures hold only numbers, handles and nullable pointers.
        let mut structure: $structure = unsafe { std::mem::zeroed() };
        structure.ty = <$structure>::TYPE;
        structure
    }};
}
pub(crate) use blank;
