//! Mixes the tracked body with an animation.

use std::sync::LazyLock;

use echoform_assets::{BodyPose, Bone, BoneMask, Proportions, Rigid, Side};
use serde::de::IntoDeserializer;
use serde::{Deserialize, Deserializer, Serialize};

use crate::figure::{Figure, Limb};
use crate::math::{heading, level};
use crate::stage::within;
use crate::tracking::LEGS;
use crate::{Body, Context, Phase, Stage};

static ANIMATED_BODY: LazyLock<Proportions> = LazyLock::new(Proportions::default);

/// Blends chosen bones toward [`Context::animation`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Blend {
    /// The mask: each of these bones, with everything that hangs from it.
    #[serde(deserialize_with = "bones_in_any_case")]
    pub bones: Vec<Bone>,
    /// Taken out of the mask, likewise.
    #[serde(deserialize_with = "bones_in_any_case")]
    pub except: Vec<Bone>,
    /// From 0, all tracking, to 1, all animation.
    pub weight: f32,
}

/// A bone as `.bones.json` takes it. It is a type so that an error gives its place in the list.
struct AnyCase(Bone);

impl<'de> Deserialize<'de> for AnyCase {
    fn deserialize<D: Deserializer<'de>>(value: D) -> Result<AnyCase, D::Error> {
        let name = String::deserialize(value)?;
        let name = Bone::from_name(&name).map_or(name.as_str(), |bone| bone.name());
        Bone::deserialize(IntoDeserializer::<D::Error>::into_deserializer(name)).map(AnyCase)
    }
}

fn bones_in_any_case<'de, D: Deserializer<'de>>(list: D) -> Result<Vec<Bone>, D::Error> {
    Ok(Vec::<AnyCase>::deserialize(list)?.into_iter().map(|bone| bone.0).collect())
}

impl Default for Blend {
    fn default() -> Blend {
        Blend { bones: vec![Bone::Spine], except: Vec::new(), weight: 1.0 }
    }
}

impl Stage for Blend {
    const NAME: &'static str = "blend";
    const PHASE: Phase = Phase::Pose;
    type Memory = ();

    fn run(&self, (): &mut (), body: &mut Body<'_>, context: &Context<'_>) {
        let Some(animation) = context.animation else { return };
        let subtrees = |roots: &[Bone]| roots.iter().fold(BoneMask::NONE, |mask, &root| mask | BoneMask::subtree(root));
        let animation = placed(animation, body, &Figure::new(&body.solved.pose, &body.proportions));
        mix(body, &animation, subtrees(&self.bones) & !subtrees(&self.except), self.weight);
    }

    fn check(&self) -> Result<(), String> {
        within("weight", self.weight, 0.0..=1.0)
    }
}

/// Lets the legs and the upper body give way to [`Context::animation`] as far as the game asks, as when the stick moves
/// the player. Animated legs walk beneath the tracked hips, so a player who crouches walks crouched.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct GiveWay {}

impl Stage for GiveWay {
    const NAME: &'static str = "give_way";
    const PHASE: Phase = Phase::Pose;
    type Memory = ();

    fn run(&self, (): &mut (), body: &mut Body<'_>, context: &Context<'_>) {
        let [legs, upper] = [context.legs_weight, context.upper_body_weight].map(|weight| weight.clamp(0.0, 1.0));
        let Some(animation) = context.animation.filter(|_| legs > 0.0 || upper > 0.0) else { return };
        let tracked = Figure::new(&body.solved.pose, &body.proportions);
        let animation = placed(animation, body, &tracked);
        let animated = Figure::new(&animation, &body.proportions);
        mix(body, &animation, !LEGS, upper);
        mix(body, &animation, LEGS, legs);

        let mut figure = Figure::new(&body.solved.pose, &body.proportions);
        let hips_m =
            |figure: &Figure| figure[Bone::LeftUpperLeg].position.midpoint(figure[Bone::RightUpperLeg].position);
        let beneath_hips_m = level(hips_m(&figure) - hips_m(&animated));
        for side in Side::BOTH {
            let leg = Limb::leg(side);
            // The blend is of directions in the stage, so that the legs do not tip with a pelvis that leans.
            for bone in [leg.upper, leg.lower, leg.end, Bone::LeftToes.on(side)] {
                figure[bone].rotation = tracked[bone].rotation.lerp(animated[bone].rotation, legs);
            }
            let ankle_m = tracked[leg.end].position.lerp(animated[leg.end].position + beneath_hips_m, legs);
            figure.reach(leg, ankle_m, &body.proportions);
        }
        figure.store(&mut body.solved.pose);
    }
}

/// The animation at the performer's size and place. `figure` is of the body's pose.
fn placed(animation: &BodyPose, body: &Body<'_>, figure: &Figure) -> BodyPose {
    let (proportions, head) = (&body.proportions, figure[Bone::Head]);
    let stage_from_animation = Rigid::new(level(head.position), heading(body.solved.pose.local[Bone::Hips]));
    // Bodies differ in how far the pelvis's origin is from the hip joints, so it is those that are matched.
    let (made_for, pelvis) = (&*ANIMATED_BODY, animation.local[Bone::Hips]);
    let to_hip_joints_m = |body: &Proportions| pelvis * body.offsets_m[Bone::LeftUpperLeg].with_x(0.0);
    let scale = proportions.rest_position_m(Bone::LeftUpperLeg).y / made_for.rest_position_m(Bone::LeftUpperLeg).y;
    let hips_m = (animation.hips_m + to_hip_joints_m(made_for)) * scale - to_hip_joints_m(proportions);
    BodyPose { hips_m, ..*animation }.transformed(stage_from_animation)
}

fn mix(body: &mut Body<'_>, animation: &BodyPose, mask: BoneMask, weight: f32) {
    if weight > 0.0 {
        let pose = &mut body.solved.pose;
        for bone in mask.iter() {
            pose.local[bone] = pose.local[bone].lerp(animation.local[bone], weight);
        }
        if mask.contains(Bone::Hips) {
            pose.hips_m = pose.hips_m.lerp(animation.hips_m, weight);
        }
        body.solved.estimated = body.solved.estimated | mask;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bones_are_named_in_any_letter_case() {
        let blend: Blend = serde_json::from_str(r#"{"bones": ["LeftShoulder"], "except": ["lefthand"]}"#).unwrap();
        assert_eq!((blend.bones, blend.except), (vec![Bone::LeftShoulder], vec![Bone::LeftHand]));
    }
}
