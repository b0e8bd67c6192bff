//! From VR tracking to an avatar's pose.
//!
//! ```text
//! RawTracking --Fusion--> Tracking --Pipeline--> Solved --fit_live--> AvatarPose
//! ```
//!
//! [`Fusion`] picks the best of what a runtime reports. A [`Pipeline`] of [`Stage`]s cleans it, estimates the joints
//! that nothing tracks, and applies effects. [`fit_live`] puts the result on any avatar. Everything is in stage
//! space: metres, +Y up, the floor at y = 0.
//!
//! ```
//! use echoform_body::{Context, Pipeline, PipelineState, Tracking};
//!
//! let (pipeline, mut state) = (Pipeline::default(), PipelineState::default());
//! pipeline.run(&mut state, &Tracking::standing(0.0), &Context::new(1.0 / 120.0));
//! assert!(state.shown.pose.hips_m.y > 0.8);
//! ```

mod calibration;
mod estimate;
mod face;
mod figure;
mod fingers;
mod live;
mod math;
mod memory;
mod pipeline;
pub mod polish;
mod sources;
mod stage;
pub mod stages;
mod state;
pub mod stream;
mod tracking;
pub mod v1;
pub mod vmc;

pub use calibration::Calibration;
pub use face::{Emotion, idle_face};
pub use fingers::Fingers;
pub use live::fit_live;
pub use memory::MEMORY_BYTES;
pub use pipeline::{Pipeline, Registry};
pub use sources::fusion::Fusion;
pub use sources::raw::{
    RawBody, RawController, RawFace, RawHand, RawPose, RawRemote, RawTracking, TrackerRole, Unavailable,
};
pub use sources::remote::Remote;
pub use sources::status::{HandSource, Source, Status};
pub use stage::{Body, Context, Phase, Solved, Stage};
pub use state::PipelineState;
pub use tracking::{Tracking, hand_joint_from_wrist, wrist_from_hand_joint};
