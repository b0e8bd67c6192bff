//! FBX in and out.
#![cfg(all(feature = "fbx", not(target_os = "android")))]

mod reading;
mod writing;
