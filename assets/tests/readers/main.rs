//! Tests of everything that reads a stranger's file.

mod avatars;
mod bad_input;
mod bvh;
mod files;
mod gltf;
mod rigs;
mod samples;
mod vrm;
