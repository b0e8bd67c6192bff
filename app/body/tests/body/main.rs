//! The body path, through its public interface.

mod estimation;
mod faces;
mod memory;
mod meta;
mod pipeline;
mod player;
mod retargeting;
mod sizes;
mod sources;
mod stages;
mod streams;
mod vmc;
