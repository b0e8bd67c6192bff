//! OpenXR sessions, frames, actions and body tracking as plain data.
//!
//! [`Runtime::connect`] finds the loader and the headset, and creates the Vulkan device that it needs. A [`Session`]
//! then runs frames. Poses are in the *stage*: metres, +Y up, the floor at y = 0, and fixed to the room even when the
//! runtime recentres. A steady frame allocates nothing.
//!
//! ```no_run
//! # fn play(session: &mut echoform_xr::Session) -> echoform_xr::Result<()> {
//! use echoform_xr::Phase;
//! loop {
//!     match session.poll()? {
//!         Phase::Exit => return Ok(()),
//!         Phase::Idle => std::thread::sleep(std::time::Duration::from_millis(20)),
//!         Phase::Running => {
//!             let frame = session.begin_frame()?;
//!             println!("the head is at {:?}", session.input().head);
//!             if let Some(eyes) = frame.eyes {
//!                 let image = session.acquire_image()?;
//!                 // Submit Vulkan work that draws `eyes` to `session.images().color[image]`.
//!             }
//!             session.end_frame()?;
//!         }
//!     }
//! }
//! # }
//! ```
#![allow(unsafe_code, reason = "this crate is the OpenXR edge")]

mod actions;
mod bindings;
mod body;
mod capabilities;
mod error;
mod face;
mod hands;
mod input;
mod layers;
mod loader;
mod performance;
mod pose;
mod raw;
mod recentre;
mod runtime;
mod sensors;
mod session;
mod stage;
mod swapchain;

/// The Vulkan bindings whose types [`Graphics`], [`Images`] and [`Runtime`] use.
pub use ash;
pub use capabilities::Capabilities;
pub use error::{Error, ErrorKind, Result};
pub use face::{Face, FaceSensors, FaceStatus};
pub use input::{Body, BodyStatus, Controller, ControllerKind, Hand, Input, Side, TrackerRole};
pub use loader::Host;
pub use pose::Pose;
pub use runtime::{Graphics, Runtime};
pub use session::{Eye, Frame, Phase, Session, SessionConfig};
pub use stage::StageKind;
pub use swapchain::{Foveation, Images};
