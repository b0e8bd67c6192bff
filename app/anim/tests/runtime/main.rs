//! The runtime, through its public interface.

mod allocation;
mod builtin;
mod errors;
mod events;
mod files;
mod layers;
mod puppet;
mod rig;
mod sampling;
mod transitions;
mod trees;
