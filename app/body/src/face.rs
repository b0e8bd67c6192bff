//! The performer's face: what a source gives, the emotion that they ask for, and the life in a face that has neither.

use echoform_assets::{Face, FaceShape, Preset};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::math::smoothstep;

/// How long a face or an emotion takes to come or go.
const EASE_S: f32 = 0.2;
/// There is one blink somewhere in each period, as there are about 15 a minute at rest.
const BLINK_PERIOD_S: f64 = 4.0;
/// When the lids are shut, start to open and are open again.
const BLINK_S: [f32; 3] = [0.07, 0.1, 0.25];
/// The eyes move once somewhere in each period, quickly and not far.
const GLANCE_PERIOD_S: f64 = 1.4;
const GLANCE_S: f32 = 0.05;
const GLANCE_RAD: Vec2 = Vec2::new(0.08, 0.04);

/// An expression that a player can ask for, as with a key or a gesture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Emotion {
    /// VRM's `happy`.
    Happy,
    /// VRM's `angry`.
    Angry,
    /// VRM's `sad`.
    Sad,
    /// VRM's `relaxed`.
    Relaxed,
    /// VRM's `surprised`.
    Surprised,
}

impl Emotion {
    /// Each one, in order.
    pub const ALL: &[Emotion] = &[Emotion::Happy, Emotion::Angry, Emotion::Sad, Emotion::Relaxed, Emotion::Surprised];

    fn preset(self) -> Preset {
        [Preset::Happy, Preset::Angry, Preset::Sad, Preset::Relaxed, Preset::Surprised][self as usize]
    }
}

/// What the performed face is made from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Expression {
    pub(crate) asked: Option<Emotion>,
    emotion_shares: [f32; Emotion::ALL.len()],
    /// The last face that a source gave, and how much of it shows.
    given: Face,
    given_share: f32,
}

impl Expression {
    /// Advances, and gives the face unless nothing moves it.
    pub(crate) fn advance(
        &mut self,
        tracked: Option<Face>,
        gestured: Option<Emotion>,
        is_first: bool,
        dt_s: f32,
    ) -> Option<Face> {
        let step = if is_first { 1.0 } else { dt_s / EASE_S };
        let ramp = |share: &mut f32, rises: bool| {
            *share = if rises { (*share + step).min(1.0) } else { (*share - step).max(0.0) };
            *share > 0.0
        };
        if let Some(face) = tracked {
            let gaze_rad = if face.gaze_rad.is_finite() { face.gaze_rad.clamp_length_max(2.0) } else { Vec2::ZERO };
            self.given = Face { gaze_rad, ..face };
        }
        let mut face = ramp(&mut self.given_share, tracked.is_some()).then(|| match self.given_share < 1.0 {
            true => Face::REST.lerp(&self.given, smoothstep(0.0, 1.0, self.given_share)),
            false => self.given,
        });
        for (&emotion, share) in Emotion::ALL.iter().zip(&mut self.emotion_shares) {
            if ramp(share, gestured.or(self.asked) == Some(emotion)) {
                let (face, preset) = (face.get_or_insert_default(), emotion.preset());
                face.set_preset(preset, face.preset(preset).max(smoothstep(0.0, 1.0, *share)));
            }
        }
        face
    }

    pub(crate) fn is_valid(&self) -> bool {
        self.given.gaze_rad.is_finite() && self.emotion_shares.iter().all(|share| share.is_finite())
    }
}

/// How far the lids are shut, the farther of the two.
pub(crate) fn lids(face: &Face) -> f32 {
    let shapes = [FaceShape::EyeBlinkLeft, FaceShape::EyeBlinkRight].map(|shape| face.shape(shape));
    let presets = [Preset::Blink, Preset::BlinkLeft, Preset::BlinkRight].map(|preset| face.preset(preset));
    shapes.into_iter().chain(presets).fold(0.0, f32::max)
}

/// A face that only blinks and glances about, at a time from its start. Faces with different seeds are out of step.
pub fn idle_face(seed: u32, time_s: f64) -> Face {
    // From 0 to 1, and the same for the same period and purpose.
    let random = |period: u32, purpose: u32| {
        let mix = |word: u32, factor: u32| (word ^ word >> 15).wrapping_mul(factor);
        let word = mix(mix(period.wrapping_add(1), 0x9e37_79b1) ^ mix(seed ^ purpose << 28, 0x85eb_ca6b), 0xc2b2_ae35);
        (mix(word, 0x27d4_eb2f) >> 8) as f32 / (1 << 24) as f32
    };
    // Which period it is, and how long ago its event began, at some time in the middle 80% of it.
    let since_s = |period_s: f64, purpose: u32| {
        let period = (time_s / period_s) as u32;
        (period, (time_s - period_s * (f64::from(period) + 0.1 + 0.8 * f64::from(random(period, purpose)))) as f32)
    };
    let mut face = Face::REST;
    let (_, blink_s) = since_s(BLINK_PERIOD_S, 1);
    face.set_preset(Preset::Blink, smoothstep(0.0, BLINK_S[0], blink_s) - smoothstep(BLINK_S[1], BLINK_S[2], blink_s));
    let (period, glance_s) = since_s(GLANCE_PERIOD_S, 2);
    let target_rad = |period: u32| (Vec2::new(random(period, 3), random(period, 4)) * 2.0 - 1.0) * GLANCE_RAD;
    let from_rad = period.checked_sub(1).map_or(Vec2::ZERO, target_rad);
    face.gaze_rad = from_rad.lerp(target_rad(period), smoothstep(0.0, GLANCE_S, glance_s));
    face
}
