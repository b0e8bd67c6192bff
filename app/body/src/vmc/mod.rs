//! The VMC protocol, in and out, and VRChat's OSC trackers. This makes and reads packets; the sockets are the caller's.
//!
//! ```
//! use echoform_body::{PipelineState, vmc};
//!
//! let mut receiver = vmc::Receiver::default();
//! for packet in vmc::Performance::of(&PipelineState::default(), 0.0).vmc_packets(vmc::Expressions::Presets) {
//!     receiver.receive("127.0.0.1:5000".parse().unwrap(), &packet, 0.0);
//! }
//! assert!(receiver.latest(0.0).unwrap().bones.0.iter().all(Option::is_some));
//! ```

mod heard;
mod osc;
mod receive;
mod send;
mod unity;

pub use receive::{Receiver, Reception};
pub use send::{Expressions, Performance};
