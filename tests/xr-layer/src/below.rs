//! Calls the next layer, or the runtime.

use std::ffi::CStr;
use std::sync::Mutex;

use openxr::sys::{self, pfn};

pub static NEXT: Mutex<Option<(pfn::GetInstanceProcAddr, sys::Instance)>> = Mutex::new(None);

pub fn next_function(name: &CStr) -> Option<pfn::VoidFunction> {
    let (look_up, instance) = (*NEXT.lock().expect("no hook has panicked"))?;
    let mut function = None;
    // SAFETY: the loader gave this function for this instance.
    unsafe { look_up(instance, name.as_ptr(), &mut function) };
    function
}

pub fn instance() -> sys::Instance {
    NEXT.lock().expect("no hook has panicked").expect("an instance exists").1
}

/// Calls the next layer's `xrName`, as `next!(Name(arguments))`. Unsafe as that call is.
macro_rules! next {
    ($name:ident($($argument:expr),*)) => {{
        let name = std::ffi::CStr::from_bytes_with_nul_unchecked(concat!("xr", stringify!($name), "\0").as_bytes());
        let function = crate::below::next_function(name).expect("the next layer has every core function");
        std::mem::transmute::<sys::pfn::VoidFunction, sys::pfn::$name>(function)($($argument),*)
    }};
}
pub(crate) use next;
