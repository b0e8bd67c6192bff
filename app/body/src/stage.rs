//! What a processing stage is, and what it works on.

use bytemuck::Pod;
use echoform_assets::{BodyPose, BoneMask, Face, Proportions, Rigid};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Tracking;
use crate::calibration::Sizing;

/// One step between tracking and the avatar. The type itself is the stage's settings, as JSON holds them.
pub trait Stage: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// The name in JSON and in the menu.
    const NAME: &'static str;
    /// Which side of `estimate` the stage belongs on.
    const PHASE: Phase;

    /// What the stage remembers between steps; `()` for nothing. It lives in [`crate::PipelineState`], so it is
    /// rewound and saved with the game. It is all zero at first and after the stage has been off, and a damaged save
    /// may hold any bits in it. Its alignment is at most 16.
    type Memory: Pod;
    /// Raise it when the memory's bytes come to mean something else. The stage then starts afresh in an older save.
    const MEMORY_VERSION: u32 = 0;
    /// Whether the memory holds measurements of the real player, which [`crate::Pipeline::keep_measurements`] keeps.
    const MEASURES_PLAYER: bool = false;

    /// Advances by `context.dt_s`, changing `body`.
    fn run(&self, memory: &mut Self::Memory, body: &mut Body<'_>, context: &Context<'_>);

    /// Carries remembered positions over when the stage's origin moves.
    fn recentre(&self, _memory: &mut Self::Memory, _new_from_old: Rigid) {}

    /// Says which setting is out of range, if one is.
    fn check(&self) -> Result<(), String> {
        Ok(())
    }
}

/// The parts of a pipeline, in the order that they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// Changes [`Body::tracking`] or [`Body::proportions`]. Takes record the effect.
    Tracking,
    /// Makes [`Body::solved`] from the tracking. A pipeline has exactly one such stage, and it is always on.
    Estimation,
    /// Changes [`Body::solved`] or [`Body::face`]. The effect is shown but not recorded.
    Pose,
}

/// A whole body in stage space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Solved {
    /// The pose, for the performer's proportions.
    pub pose: BodyPose,
    /// The bones that were estimated or animated, not tracked.
    pub estimated: BoneMask,
}

/// What the stages hand on to one another.
#[derive(Debug)]
#[non_exhaustive]
pub struct Body<'a> {
    /// The sample, as earlier stages left it.
    pub tracking: Tracking,
    /// The performer's measurements. They carry over from the last step.
    pub proportions: Proportions,
    /// The pose. It means nothing before estimation.
    pub solved: Solved,
    /// The face. Before estimation, change [`Tracking::face`] instead.
    pub face: Face,
    /// How far stages have raised the tracking above the real player.
    pub lift_m: f32,
    /// How far they had raised it in the last step.
    pub last_lift_m: f32,
    /// Whether the player has just asked to be measured.
    pub calibrating: bool,
    /// What was performed in the last step, unless this is the first.
    pub previous: Option<&'a Solved>,
    pub(crate) is_seated: bool,
    pub(crate) sizing: Sizing,
}

/// What the game tells the stages for one step.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// The time since the last step.
    pub dt_s: f32,
    /// The animation graph's pose, for a body of default [`Proportions`] that stands at the origin facing -Z.
    /// It is played beneath the eyes, facing the way that the hips do.
    pub animation: Option<&'a BodyPose>,
    /// How far the legs give way to the animation, from 0 to 1.
    pub legs_weight: f32,
    /// How far the hips, trunk, head and arms give way to the animation, from 0 to 1.
    pub upper_body_weight: f32,
    /// What was performed so many seconds before this step, or the oldest that is kept, if any is.
    pub past: Option<&'a dyn Fn(f32) -> Option<Solved>>,
    /// The face that was performed then, if there was one. Without this the face is not delayed.
    pub past_face: Option<&'a dyn Fn(f32) -> Option<Face>>,
    #[doc(hidden)]
    pub _more: (),
}

impl Context<'_> {
    /// A step with no animation and no history.
    pub const fn new(dt_s: f32) -> Self {
        Context {
            dt_s,
            animation: None,
            legs_weight: 0.0,
            upper_body_weight: 0.0,
            past: None,
            past_face: None,
            _more: (),
        }
    }
}

/// For [`Stage::check`]: complains unless `value` is within `range`.
pub(crate) fn within(name: &str, value: f32, range: std::ops::RangeInclusive<f32>) -> Result<(), String> {
    match range.contains(&value) {
        true => Ok(()),
        false => Err(format!("`{name}` is {value}, but must be from {} to {}", range.start(), range.end())),
    }
}

/// How much of the shared room a stage takes.
pub(crate) const fn memory_bytes<S: Stage>() -> usize {
    size_of::<S::Memory>().next_multiple_of(16)
}
