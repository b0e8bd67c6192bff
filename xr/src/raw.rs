//! Help for the calls that `openxr` does not wrap, or wraps with an allocation.

use std::ffi::c_void;

use openxr::sys;

/// Splits errors from success codes, and keeps the latter: some of them carry meaning.
pub(crate) fn check(code: sys::Result) -> openxr::Result<sys::Result> {
    if code.into_raw() < 0 { Err(code) } else { Ok(code) }
}

/// The last failure of a call that is made in every frame, so that the log has it once and not ninety times a second.
#[derive(Default)]
pub(crate) struct Complaint(Option<sys::Result>);

impl Complaint {
    /// Logs a failure that differs from the last, and passes the result on.
    pub fn log<T>(&mut self, call: &str, result: openxr::Result<T>) -> openxr::Result<T> {
        result.inspect_err(|&code| {
            if self.0.replace(code) != Some(code) {
                tracing::warn!("{call} failed with XR_{code:?}");
            }
        })
    }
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
