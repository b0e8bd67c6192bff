//! The clips that come with the crate, for the humanoid skeleton with default proportions.

mod actions;
mod figure;
mod flight;
mod gait;
mod keys;
mod legs;

use std::sync::LazyLock;

use echoform_assets::{BodyPose, Proportions};

use crate::{Clip, Clips, Skeleton};

pub static SKELETON: LazyLock<Skeleton> = LazyLock::new(|| Skeleton::humanoid(&Proportions::default()));

/// Every built-in clip. They are made on the first call and shared afterwards.
pub fn clips() -> Clips {
    static CLIPS: LazyLock<Clips> =
        LazyLock::new(|| gait::clips().into_iter().chain(actions::clips()).chain(flight::clips()).collect());
    CLIPS.clone()
}

fn bake(duration_s: f32, body_at: impl Fn(f32) -> BodyPose) -> Clip {
    Clip::from_fn(&SKELETON, duration_s, 60.0, |time_s, pose| pose.set_body(&body_at(time_s)))
}
