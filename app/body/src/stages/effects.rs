//! Mirror and delay.

use echoform_assets::{Bone, Rigid};
use serde::{Deserialize, Serialize};

use crate::figure::Figure;
use crate::math::{heading, smoothstep};
use crate::stage::within;
use crate::{Body, Context, Phase, Stage};

/// How long the delay takes to set in.
const ONSET_S: f32 = 0.3;

/// Swaps left and right.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Mirror {
    /// Reflects in the stage's plane x = 0, so that steps and turns are mirrored too. Otherwise the plane passes
    /// between the eyes and turns with the hips, and the wearer stays inside the avatar.
    pub across_stage: bool,
}

impl Stage for Mirror {
    const NAME: &'static str = "mirror";
    const PHASE: Phase = Phase::Pose;
    type Memory = ();

    fn run(&self, (): &mut (), body: &mut Body<'_>, _: &Context<'_>) {
        let solved = &mut body.solved;
        let stage_from_plane = match self.across_stage {
            true => Rigid::IDENTITY,
            false => {
                let eyes = Figure::new(&solved.pose, &body.proportions).eyes(&body.proportions);
                Rigid::new(eyes.position, heading(solved.pose.local[Bone::Hips]))
            }
        };
        solved.pose = solved.pose.transformed(stage_from_plane.inverse()).mirrored().transformed(stage_from_plane);
        solved.estimated = solved.estimated.mirrored();
        body.face = body.face.mirrored();
    }
}

/// Shows what was performed a while ago. It reads [`Context::past`], so list it before other pose stages.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Delay {
    /// How long ago.
    pub seconds: f32,
}

impl Default for Delay {
    fn default() -> Delay {
        Delay { seconds: 0.5 }
    }
}

impl Stage for Delay {
    const NAME: &'static str = "delay";
    const PHASE: Phase = Phase::Pose;
    /// How long the stage has been on, up to its onset.
    type Memory = f32;

    fn run(&self, on_s: &mut f32, body: &mut Body<'_>, context: &Context<'_>) {
        *on_s = (*on_s + context.dt_s).min(ONSET_S);
        if let Some(past) = context.past.filter(|_| self.seconds > 0.0).and_then(|past| past(self.seconds)) {
            let share = smoothstep(0.0, ONSET_S, *on_s);
            body.solved.pose = if share < 1.0 { body.solved.pose.lerp(&past.pose, share) } else { past.pose };
            body.solved.estimated = past.estimated;
            if let Some(past_face) = context.past_face {
                body.face = body.face.lerp(&past_face(self.seconds).unwrap_or_default(), share);
            }
        }
    }

    fn check(&self) -> Result<(), String> {
        within("seconds", self.seconds, 0.0..=2.0)
    }
}
