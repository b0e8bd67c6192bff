//! A skeletal animation runtime: clips, blend trees, state machines and inertialization, authored in JSON.
//!
//! A [`Graph`] is loaded once and shared. Each character has a [`GraphState`], which is plain data that can be
//! copied, rewound and saved. [`Graph::advance`] moves it through time and fires events without touching a pose;
//! [`Graph::evaluate`] turns it into a [`Pose`] when one is wanted. Neither allocates.
//!
//! ```
//! let graph = echoform_anim::builtin::character_graph();
//! let (mut state, mut scratch) = (graph.start(), graph.scratch());
//! state.set(graph.parameter("forward").unwrap(), 1.4);
//! graph.trigger(&mut state, graph.key("throw").unwrap());
//!
//! let mut events = Vec::new();
//! for _ in 0..60 {
//!     graph.advance(&mut state, 1.0 / 60.0, None, &mut scratch, |event| events.push(graph.event_name(event)));
//! }
//! assert!(events.contains(&"release"));
//! assert!(events.contains(&"footstep_right"));
//!
//! let mut model_from_joints = vec![glam::Affine3A::IDENTITY; graph.skeleton().joint_count()];
//! graph.skeleton().to_model_space(graph.evaluate(&state, None, &mut scratch), &mut model_from_joints);
//! ```
//!
//! [`Clip`], [`Pose`] and [`Skeleton`] also work without a graph. `docs/animation.md` describes the file format.
//!
//! A [`Puppet`] shows a pose and a face on an avatar, with its expressions, constraints and springs.

pub mod builtin;
mod clip;
mod curve;
mod graph;
mod pose;
mod puppet;
mod retarget;
mod simd;
mod skeleton;
mod stock;

pub use clip::{Clip, Clips, RootMode, RootMotion};
pub use echoform_assets::{Error, Marker, Result, Rigid, Transform};
pub use graph::{
    EventId, Graph, GraphState, GraphWatcher, KeyId, LayerReport, ParameterId, Scratch, ShotPhase, SocketId,
    StateReport,
};
pub use pose::{Mask, Pose};
pub use puppet::{Keyer, MaterialLook, Moment, Puppet, Puppetry};
pub use retarget::{AvatarPose, Retarget};
pub use skeleton::{Joint, Skeleton};
