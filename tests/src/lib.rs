//! What the end-to-end tests share: running the binary, reading its traces, and a virtual display.

mod display;
mod product;
mod remote;
mod trace;

pub use display::{Display, Running};
pub use product::{Product, binary, repository, sample_data, skip, wait_until};
pub use remote::{Remote, RemoteController};
pub use trace::{Row, read_trace};
