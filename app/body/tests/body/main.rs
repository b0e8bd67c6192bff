//! The body path, through its public interface.

mod estimation;
mod memory;
mod pipeline;
mod player;
mod retargeting;
mod sources;
mod stages;
mod streams;
