//! The clips and the graph that come with the crate, for the humanoid skeleton with default proportions.

mod actions;
mod figure;
mod flight;
mod gait;
mod keys;
mod legs;

use std::sync::LazyLock;

use echoform_assets::{BodyPose, Proportions};

use crate::{Clip, Clips, Graph, Skeleton};

/// The source of [`character_graph`], as a start for a graph of your own.
pub const CHARACTER_JSON: &str = include_str!("../../graphs/character.json");

static SKELETON: LazyLock<Skeleton> = LazyLock::new(|| Skeleton::humanoid(&Proportions::default()));

/// Every built-in clip. They are made on the first call and shared afterwards.
pub fn clips() -> Clips {
    static CLIPS: LazyLock<Clips> =
        LazyLock::new(|| gait::clips().into_iter().chain(actions::clips()).chain(flight::clips()).collect());
    CLIPS.clone()
}

/// The graph that walks, runs, jumps, flies, punches, throws, flinches and looks about.
pub fn character_graph() -> Graph {
    Graph::parse(CHARACTER_JSON, &SKELETON, &clips()).expect("the tests load the built-in graph")
}

fn bake(duration_s: f32, body_at: impl Fn(f32) -> BodyPose) -> Clip {
    Clip::from_fn(&SKELETON, duration_s, 60.0, |time_s, pose| pose.set_body(&body_at(time_s)))
}
