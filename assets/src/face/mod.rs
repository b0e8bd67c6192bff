//! A face apart from any avatar: ARKit's 52 shapes, VRM's preset expressions, and a gaze.

mod find;

pub(crate) use find::meaning;

use glam::Vec2;
use serde::{Deserialize, Serialize};
use serde_big_array::BigArray;

macro_rules! named {
    ($(#[$about:meta])* $kind:ident { $($variant:ident $name:literal,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $kind { $(#[doc = concat!("`", $name, "`.")] $variant,)* }

        impl $kind {
            /// How many there are.
            pub const COUNT: usize = [$($name),*].len();
            /// Each one, in order.
            pub const ALL: [$kind; $kind::COUNT] = [$($kind::$variant),*];

            /// Its name, as its specification spells it.
            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }
        }
    };
}

named! {
    /// One of ARKit's shapes. Left and right are the face's own.
    FaceShape {
        EyeBlinkLeft "eyeBlinkLeft", EyeBlinkRight "eyeBlinkRight",
        EyeSquintLeft "eyeSquintLeft", EyeSquintRight "eyeSquintRight",
        EyeWideLeft "eyeWideLeft", EyeWideRight "eyeWideRight",
        EyeLookUpLeft "eyeLookUpLeft", EyeLookUpRight "eyeLookUpRight",
        EyeLookDownLeft "eyeLookDownLeft", EyeLookDownRight "eyeLookDownRight",
        EyeLookInLeft "eyeLookInLeft", EyeLookInRight "eyeLookInRight",
        EyeLookOutLeft "eyeLookOutLeft", EyeLookOutRight "eyeLookOutRight",
        BrowDownLeft "browDownLeft", BrowDownRight "browDownRight",
        BrowOuterUpLeft "browOuterUpLeft", BrowOuterUpRight "browOuterUpRight",
        CheekSquintLeft "cheekSquintLeft", CheekSquintRight "cheekSquintRight",
        NoseSneerLeft "noseSneerLeft", NoseSneerRight "noseSneerRight",
        JawLeft "jawLeft", JawRight "jawRight",
        MouthLeft "mouthLeft", MouthRight "mouthRight",
        MouthSmileLeft "mouthSmileLeft", MouthSmileRight "mouthSmileRight",
        MouthFrownLeft "mouthFrownLeft", MouthFrownRight "mouthFrownRight",
        MouthDimpleLeft "mouthDimpleLeft", MouthDimpleRight "mouthDimpleRight",
        MouthStretchLeft "mouthStretchLeft", MouthStretchRight "mouthStretchRight",
        MouthPressLeft "mouthPressLeft", MouthPressRight "mouthPressRight",
        MouthUpperUpLeft "mouthUpperUpLeft", MouthUpperUpRight "mouthUpperUpRight",
        MouthLowerDownLeft "mouthLowerDownLeft", MouthLowerDownRight "mouthLowerDownRight",
        BrowInnerUp "browInnerUp", CheekPuff "cheekPuff", JawOpen "jawOpen",
        JawForward "jawForward", MouthClose "mouthClose", MouthFunnel "mouthFunnel",
        MouthPucker "mouthPucker", TongueOut "tongueOut", MouthRollUpper "mouthRollUpper",
        MouthRollLower "mouthRollLower", MouthShrugUpper "mouthShrugUpper", MouthShrugLower "mouthShrugLower",
    }
}

named! {
    /// One of VRM 1.0's preset expressions. The four for looking are not here, since [`Face::gaze_rad`] gives them.
    Preset {
        Happy "happy", Angry "angry", Sad "sad", Relaxed "relaxed", Surprised "surprised",
        Aa "aa", Ih "ih", Ou "ou", Ee "ee", Oh "oh",
        Blink "blink", BlinkLeft "blinkLeft", BlinkRight "blinkRight",
        Neutral "neutral",
    }
}

/// The shapes that make each of [`crate::Expression::LOOKS`]: to the face's left, to its right, down and up.
const LOOK_SHAPES: [[FaceShape; 2]; 4] = {
    use FaceShape::*;
    [
        [EyeLookOutLeft, EyeLookInRight],
        [EyeLookInLeft, EyeLookOutRight],
        [EyeLookDownLeft, EyeLookDownRight],
        [EyeLookUpLeft, EyeLookUpRight],
    ]
};

impl FaceShape {
    /// The shapes that have a side come first, each left before its right.
    const SIDED: usize = 40;

    /// The shape that a name stands for, in any letter case: `eyeBlinkLeft`, `EyeBlinkLeft` or `eyeBlink_L`.
    pub fn from_name(name: &str) -> Option<FaceShape> {
        FaceShape::ALL.into_iter().find(|shape| is_spelling(name, shape.name()))
    }

    /// The same shape on the other side.
    pub fn mirrored(self) -> FaceShape {
        if (self as usize) < FaceShape::SIDED { FaceShape::ALL[self as usize ^ 1] } else { self }
    }

    /// This shape, and then its twin if it has a side.
    pub(crate) fn with_twin(self) -> impl Iterator<Item = FaceShape> {
        std::iter::once(self).chain(Some(self.mirrored()).filter(|&twin| twin != self))
    }
}

impl Preset {
    /// The preset that either version of VRM means by a name, in any letter case.
    pub fn from_name(name: &str) -> Option<Preset> {
        Preset::ALL.into_iter().find(|it| is_spelling(name, it.name()) || name.eq_ignore_ascii_case(it.name_in_vrm0()))
    }

    /// Its name in VRM 0.x, where `Surprised` is only a convention.
    pub fn name_in_vrm0(self) -> &'static str {
        const NAMES: [&str; Preset::COUNT] = [
            "Joy",
            "Angry",
            "Sorrow",
            "Fun",
            "Surprised",
            "A",
            "I",
            "U",
            "E",
            "O",
            "Blink",
            "Blink_L",
            "Blink_R",
            "Neutral",
        ];
        NAMES[self as usize]
    }

    /// The same preset on the other side.
    fn mirrored(self) -> Preset {
        match self {
            Preset::BlinkLeft => Preset::BlinkRight,
            Preset::BlinkRight => Preset::BlinkLeft,
            _ => self,
        }
    }
}

/// Whether `name` is `proper` but for its case, or for a side that is written `_L`, `.L` or `_Left`.
fn is_spelling(name: &str, proper: &str) -> bool {
    let with_side = |side: &str| {
        let (stem, mark) = name.rsplit_once(['_', '.'])?;
        let is_side = mark.eq_ignore_ascii_case(side) || mark.eq_ignore_ascii_case(&side[..1]);
        Some(is_side && stem.eq_ignore_ascii_case(proper.strip_suffix(side)?))
    };
    name.eq_ignore_ascii_case(proper) || ["Left", "Right"].into_iter().any(|side| with_side(side) == Some(true))
}

/// What a face is doing. The default is at rest and looks straight ahead.
///
/// A source gives a movement as shapes or as a preset, not as both: an avatar that lacks either makes it from the other.
///
/// ```
/// use echoform_assets::{Face, FaceShape, Preset};
///
/// let mut wink = Face::default();
/// wink.set_shape(FaceShape::EyeBlinkLeft, 1.0);
/// assert_eq!(wink.mirrored().shapes_as_presets().preset(Preset::BlinkRight), 1.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Face {
    /// Each [`FaceShape`] and then each [`Preset`], in order, with `u16::MAX` for a weight of one.
    #[serde(with = "BigArray")]
    pub weights: [u16; Face::WEIGHTS],
    /// Where both eyes look, relative to the head: `x` towards the face's left, and then `y` downward.
    pub gaze_rad: Vec2,
}

impl Default for Face {
    fn default() -> Face {
        Face::REST
    }
}

impl Face {
    /// How many weights a face has.
    pub const WEIGHTS: usize = FaceShape::COUNT + Preset::COUNT;
    /// At rest, and looking straight ahead.
    pub const REST: Face = Face { weights: [0; Face::WEIGHTS], gaze_rad: Vec2::ZERO };
    /// The gaze that a weight of one stands for, in the shapes and presets that turn the eyes.
    pub const FULL_GAZE_RAD: f32 = 0.52;

    /// A shape's weight, from 0 to 1.
    pub fn shape(&self, shape: FaceShape) -> f32 {
        f32::from(self.weights[shape as usize]) / f32::from(u16::MAX)
    }

    /// A preset's weight, from 0 to 1.
    pub fn preset(&self, preset: Preset) -> f32 {
        f32::from(self.weights[FaceShape::COUNT + preset as usize]) / f32::from(u16::MAX)
    }

    /// Sets a shape's weight, which is held to between 0 and 1.
    pub fn set_shape(&mut self, shape: FaceShape, weight: f32) {
        self.weights[shape as usize] = quantised(weight);
    }

    /// Sets a preset's weight, which is held to between 0 and 1.
    pub fn set_preset(&mut self, preset: Preset, weight: f32) {
        self.weights[FaceShape::COUNT + preset as usize] = quantised(weight);
    }

    /// Sets the preset or shape that a name stands for, and says whether there is one.
    pub fn set_named(&mut self, name: &str, weight: f32) -> bool {
        let preset = Preset::from_name(name).map(|preset| self.set_preset(preset, weight));
        preset.or_else(|| FaceShape::from_name(name).map(|shape| self.set_shape(shape, weight))).is_some()
    }

    /// Part of the way to `other`.
    pub fn lerp(&self, other: &Face, fraction: f32) -> Face {
        let weights = std::array::from_fn(|at| {
            let (from, to) = (f32::from(self.weights[at]), f32::from(other.weights[at]));
            (from + (to - from) * fraction + 0.5) as u16
        });
        Face { weights, gaze_rad: self.gaze_rad + (other.gaze_rad - self.gaze_rad) * fraction }
    }

    /// The reflection, with left and right swapped.
    pub fn mirrored(&self) -> Face {
        let mut face = Face { gaze_rad: self.gaze_rad.with_x(-self.gaze_rad.x), ..*self };
        FaceShape::ALL.into_iter().for_each(|it| face.set_shape(it, self.shape(it.mirrored())));
        Preset::ALL.into_iter().for_each(|it| face.set_preset(it, self.preset(it.mirrored())));
        face
    }

    /// The same face with no `eyeLook` shapes. They become its gaze unless it has one, so that neither counts twice.
    pub fn shapes_as_gaze(&self) -> Face {
        let mut face = *self;
        let [left, right, down, up] = LOOK_SHAPES.map(|[one, other]| self.shape(one).midpoint(self.shape(other)));
        LOOK_SHAPES.into_iter().flatten().for_each(|shape| face.set_shape(shape, 0.0));
        if face.gaze_rad == Vec2::ZERO || !face.gaze_rad.is_finite() {
            face.gaze_rad = Vec2::new(left - right, down - up) * Face::FULL_GAZE_RAD;
        }
        face
    }

    /// The nearest face that has no shapes, for an avatar or a program that knows only presets.
    pub fn shapes_as_presets(&self) -> Face {
        use FaceShape::*;
        let both = |left: FaceShape| self.shape(left).midpoint(self.shape(left.mirrored()));
        // A mood changes the whole face, and often shuts the eyes, so the small movements of speech must not start one.
        let mood = |weight: f32| ((weight - 0.3) / 0.7).max(0.0);
        let (left, right) = (self.shape(EyeBlinkLeft), self.shape(EyeBlinkRight));
        let (round, pursed) = (self.shape(MouthFunnel), self.shape(MouthPucker));
        let open = (self.shape(JawOpen) - self.shape(MouthClose)).max(0.0) * (1.0 - round.max(pursed));
        let vowels = [open, both(MouthStretchLeft) * (1.0 - open), pursed * (1.0 - round), round];
        let [aa, ih, ou, oh] = vowels.map(|vowel| vowel / vowels.iter().sum::<f32>().max(1.0));
        let mut face = *self;
        face.weights[..FaceShape::COUNT].fill(0);
        for (preset, weight) in [
            (Preset::Happy, mood(both(MouthSmileLeft))),
            (Preset::Angry, mood(both(BrowDownLeft))),
            (Preset::Sad, mood(both(MouthFrownLeft))),
            (Preset::Surprised, mood(both(EyeWideLeft).min(both(BrowOuterUpLeft)))),
            (Preset::Aa, aa),
            (Preset::Ih, ih),
            (Preset::Ou, ou),
            (Preset::Oh, oh),
            // Many avatars can blink but not wink.
            (Preset::Blink, left.min(right)),
            (Preset::BlinkLeft, left - right),
            (Preset::BlinkRight, right - left),
        ] {
            face.set_preset(preset, self.preset(preset).max(weight));
        }
        face
    }
}

/// The cast holds a weight to its range, and makes zero of what is not a number.
fn quantised(weight: f32) -> u16 {
    (weight * f32::from(u16::MAX) + 0.5) as u16
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_found_as_each_program_spells_them() {
        for name in ["eyeBlinkLeft", "EyeBlinkLeft", "eyeBlink_L", "eyeblink.l", "eyeBlink_Left"] {
            assert_eq!(FaceShape::from_name(name), Some(FaceShape::EyeBlinkLeft), "{name}");
        }
        assert_eq!(FaceShape::from_name("eyeBlink"), None);
        assert_eq!(FaceShape::COUNT, 52);
        for preset in Preset::ALL {
            assert_eq!([preset.name(), preset.name_in_vrm0()].map(Preset::from_name), [Some(preset); 2]);
        }
    }

    #[test]
    fn a_mirror_swaps_every_side_and_nothing_else() {
        for shape in FaceShape::ALL {
            let other = shape.name().replace("Left", "?").replace("Right", "Left").replace('?', "Right");
            assert_eq!(shape.mirrored().name(), other);
        }
        let face = Face { weights: std::array::from_fn(|at| 977 * at as u16), gaze_rad: Vec2::new(0.2, 0.1) };
        assert_eq!(face.mirrored().gaze_rad, Vec2::new(-0.2, 0.1));
        assert_eq!(face.mirrored().mirrored(), face);
    }

    #[test]
    fn shapes_give_the_gaze_only_to_a_face_that_has_none() {
        let mut face = Face::REST;
        face.set_shape(FaceShape::EyeLookOutLeft, 1.0);
        assert_eq!(face.shapes_as_gaze(), Face { gaze_rad: Vec2::X * 0.5 * Face::FULL_GAZE_RAD, ..Face::REST });
        face.gaze_rad = Vec2::Y;
        assert_eq!(face.shapes_as_gaze(), Face { gaze_rad: Vec2::Y, ..Face::REST });
    }

    #[test]
    fn weights_are_held_to_their_range() {
        let mut face = Face::REST;
        for (given, kept) in [(2.0, 1.0), (-1.0, 0.0), (f32::NAN, 0.0)] {
            face.set_preset(Preset::Happy, given);
            assert_eq!(face.preset(Preset::Happy), kept);
        }
    }
}
