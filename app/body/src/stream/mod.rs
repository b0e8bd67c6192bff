//! Pose streams: raw tracking as JSON lines, so that a session can be replayed through the same conversion.

mod line;
mod reader;
mod replay;
mod units;
mod writer;

pub use reader::Reader;
pub use replay::{Replay, solve, solve_each};
pub use writer::{Writer, write};
