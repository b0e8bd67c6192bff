//! Lets a seated player stand in the game.

use echoform_assets::{Bone, Rigid};
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::tracking::LEGS;
use crate::{Body, Context, Phase, Stage};

/// Raises the body so that the eyes, as they were when the stage was switched on, are at standing height. The hips and
/// legs are then estimated. [`crate::PipelineState::lift_m`] says by how much.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Seated {}

impl Stage for Seated {
    const NAME: &'static str = "seated";
    const PHASE: Phase = Phase::Tracking;
    /// The seated eye height, measured before any lift, so that switching never adds one lift to another.
    type Memory = f32;
    const MEASURES_PLAYER: bool = true;

    fn run(&self, seated_m: &mut f32, body: &mut Body<'_>, _: &Context<'_>) {
        let Some(head) = body.tracking.head else { return };
        if *seated_m == 0.0 || body.calibrating {
            *seated_m = head.position.y.max(1e-3);
        }
        let lift_m = (body.proportions.eye_height_m() - *seated_m).max(0.0);
        body.lift_m += lift_m;
        body.tracking = body.tracking.transformed(Rigid::new(Vec3::Y * lift_m, Quat::IDENTITY));
        // The chair holds these in a pose that a standing avatar must not copy.
        LEGS.with(Bone::Hips).with(Bone::Spine).iter().for_each(|bone| body.tracking.set_joint(bone, None));
    }

    fn recentre(&self, seated_m: &mut f32, new_from_old: Rigid) {
        if *seated_m != 0.0 {
            *seated_m += new_from_old.position.y;
        }
    }
}
