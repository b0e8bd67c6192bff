//! What the end-to-end tests share: running the binary, reading its traces, and a virtual display.

mod display;
mod product;
mod trace;

pub use display::{Display, Running};
pub use product::{Product, binary, repository, sample_data, skip, wait_until};
pub use trace::{Row, read_trace};
