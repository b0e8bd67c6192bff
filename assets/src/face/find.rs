//! Finds what a face can drive in a model: the file's own expressions, then morph targets by their names.

use std::collections::HashMap;

use super::FaceShape::*;
use super::{Face, FaceShape, LOOK_SHAPES, Preset};
use crate::{Expression, Model, MorphBind, MorphChannel, RawClip};

/// What morph targets are called, in lower case, besides the presets' own names: Oculus's and VRChat's visemes,
/// VRoid's names, Ready Player Me's and MMD's.
const ALIASES: [(Preset, &[&str]); 13] = [
    (Preset::Aa, &["viseme_aa", "v_aa", "vrc_v_aa", "fcl_mth_a", "あ"]),
    (Preset::Ih, &["viseme_i", "viseme_ih", "v_ih", "vrc_v_ih", "fcl_mth_i", "い"]),
    (Preset::Ou, &["viseme_u", "viseme_ou", "v_ou", "vrc_v_ou", "fcl_mth_u", "う"]),
    (Preset::Ee, &["viseme_e", "v_e", "v_ee", "vrc_v_e", "vrc_v_ee", "fcl_mth_e", "え"]),
    (Preset::Oh, &["viseme_o", "viseme_oh", "v_oh", "vrc_v_oh", "fcl_mth_o", "お"]),
    (Preset::Blink, &["vrc_blink", "eyesclosed", "fcl_eye_close", "まばたき"]),
    (Preset::BlinkLeft, &["vrc_blink_left", "fcl_eye_close_l", "ウィンク"]),
    (Preset::BlinkRight, &["vrc_blink_right", "fcl_eye_close_r", "ウィンク右"]),
    (Preset::Happy, &["smile", "mouthsmile", "fcl_all_joy", "笑い"]),
    (Preset::Angry, &["fcl_all_angry", "怒り"]),
    (Preset::Sad, &["fcl_all_sorrow", "困る"]),
    (Preset::Relaxed, &["fcl_all_fun"]),
    (Preset::Surprised, &["surprise", "fcl_all_surprised", "びっくり"]),
];

/// How each preset is made of shapes. A shape that has a side stands for both sides.
const RECIPES: [(Preset, &[(FaceShape, f32)]); 11] = [
    (Preset::Happy, &[(MouthSmileLeft, 1.0), (CheekSquintLeft, 0.5), (EyeSquintLeft, 0.5)]),
    (Preset::Angry, &[(BrowDownLeft, 1.0), (NoseSneerLeft, 0.5), (MouthFrownLeft, 0.5)]),
    (Preset::Sad, &[(BrowInnerUp, 1.0), (MouthFrownLeft, 1.0)]),
    (Preset::Relaxed, &[(MouthSmileLeft, 0.5), (EyeBlinkLeft, 0.3)]),
    (Preset::Surprised, &[(EyeWideLeft, 1.0), (BrowInnerUp, 0.6), (BrowOuterUpLeft, 1.0), (JawOpen, 0.4)]),
    (Preset::Aa, &[(JawOpen, 0.7)]),
    (Preset::Ih, &[(JawOpen, 0.2), (MouthStretchLeft, 0.6)]),
    (Preset::Ou, &[(JawOpen, 0.1), (MouthPucker, 0.9)]),
    (Preset::Ee, &[(JawOpen, 0.35), (MouthStretchLeft, 0.4)]),
    (Preset::Oh, &[(JawOpen, 0.4), (MouthFunnel, 0.8)]),
    (Preset::Blink, &[(EyeBlinkLeft, 1.0)]),
];

type Found = HashMap<&'static str, Expression>;

impl Model {
    /// The expressions that a [`Face`] can drive, each under the exact name of its [`FaceShape`], its [`Preset`] or
    /// one of [`Expression::LOOKS`], in that order.
    ///
    /// The model's own come first. Morph targets are then found by name, and presets that are still missing are made
    /// of shapes.
    pub fn face_expressions(&self) -> Vec<Expression> {
        let mut found = Found::new();
        for expression in &self.expressions {
            let look = Expression::LOOKS.into_iter().find(|look| look.eq_ignore_ascii_case(&expression.name));
            let preset = Preset::from_name(&expression.name).map(Preset::name);
            let Some(name) = look.or(preset).or_else(|| FaceShape::from_name(&expression.name).map(FaceShape::name))
            else {
                continue;
            };
            // A preset outranks a custom expression that is spelt like one.
            if !has(&found, name) || (expression.name == name && expression.bind_count() > 0) {
                found.insert(name, expression.clone());
            }
        }
        // An author who has set up some presets has chosen to leave out the others.
        let may_guess_presets = !Preset::ALL.iter().any(|preset| has(&found, preset.name()));
        for (name, morphs) in self.named_morphs() {
            if !has(&found, name) && (may_guess_presets || Preset::from_name(name).is_none()) {
                found.entry(name).or_default().morphs = morphs;
            }
        }

        for (preset, recipe) in RECIPES {
            let sides = |&(shape, weight): &(FaceShape, f32)| shape.with_twin().map(move |it| (it.name(), weight));
            make(&mut found, preset.name(), recipe.iter().flat_map(sides));
        }
        make(&mut found, Preset::BlinkLeft.name(), [(EyeBlinkLeft.name(), 1.0)]);
        make(&mut found, Preset::BlinkRight.name(), [(EyeBlinkRight.name(), 1.0)]);
        make(&mut found, Preset::Blink.name(), [Preset::BlinkLeft, Preset::BlinkRight].map(|it| (it.name(), 1.0)));
        for (look, shapes) in Expression::LOOKS.into_iter().zip(LOOK_SHAPES) {
            make(&mut found, look, shapes.map(|shape| (shape.name(), 1.0)));
        }

        let named = |name: &str| Some(Expression { name: name.into(), ..found.remove(name)? });
        weight_names().chain(Expression::LOOKS).filter_map(named).collect()
    }

    /// The face at any time of one of the model's clips, if that animates morph targets which are known by name.
    pub fn clip_faces<'a>(&self, clip: &'a RawClip) -> Option<impl FnMut(f32) -> Face + 'a> {
        let mut found: HashMap<&str, (bool, &MorphChannel, usize)> = HashMap::new();
        for channel in &clip.morph_channels {
            let morphs = self.morphs(channel.node);
            for (morph, name) in morphs.iter().enumerate().filter_map(|(at, it)| Some((at, meaning(&it.name)?))) {
                let is_used = channel.weights.iter().skip(morph).step_by(morphs.len()).any(|&weight| weight != 0.0);
                // Teeth repeat the head's shapes, and a mesh may have a vowel under two names. The first in use counts.
                if found.get(name).is_none_or(|&(was_used, ..)| is_used && !was_used) {
                    found.insert(name, (is_used, channel, morph));
                }
            }
        }
        let tracks: Vec<_> =
            weight_names().enumerate().filter_map(|(slot, it)| Some((slot, found.remove(it)?))).collect();
        (!tracks.is_empty()).then_some(move |time_s| {
            let mut face = Face::REST;
            for &(slot, (_, channel, morph)) in &tracks {
                face.weights[slot] = super::quantised(channel.weight(morph, time_s));
            }
            face
        })
    }

    /// For each preset or shape that morph targets are named after, the first such target of each node.
    fn named_morphs(&self) -> HashMap<&'static str, Vec<MorphBind>> {
        let meanings: Vec<Vec<_>> =
            self.meshes.iter().map(|mesh| mesh.morphs.iter().map(|morph| meaning(&morph.name)).collect()).collect();
        let mut named: HashMap<_, Vec<MorphBind>> = HashMap::new();
        for (node, mesh) in self.nodes.iter().enumerate().filter_map(|(at, node)| Some((at, node.mesh?))) {
            for (morph, name) in meanings[mesh].iter().enumerate().filter_map(|(at, name)| Some((at, (*name)?))) {
                let binds = named.entry(name).or_default();
                if binds.last().is_none_or(|last| last.node != node) {
                    binds.push(MorphBind { node, morph, weight: 1.0 });
                }
            }
        }
        named
    }
}

/// The name of each of [`Face::weights`].
fn weight_names() -> impl Iterator<Item = &'static str> {
    FaceShape::ALL.map(FaceShape::name).into_iter().chain(Preset::ALL.map(Preset::name))
}

/// The exact name of the shape or preset that a morph target's name stands for.
pub(crate) fn meaning(name: &str) -> Option<&'static str> {
    // Maya and FBX put the deformer's name first, as in `blendShape1.jawOpen`.
    let endings = name.rmatch_indices(['.', ':']).take(2).map(|(at, _)| &name[at + 1..]);
    std::iter::once(name).chain(endings).find_map(|name| {
        let lower = name.to_lowercase();
        let alias = ALIASES.iter().find(|(_, aliases)| aliases.contains(&lower.as_str())).map(|(preset, _)| *preset);
        FaceShape::from_name(name).map(FaceShape::name).or(alias.or_else(|| Preset::from_name(name)).map(Preset::name))
    })
}

fn has(found: &Found, name: &str) -> bool {
    found.get(name).is_some_and(|expression| expression.bind_count() > 0)
}

/// Gives the expression `name`, if it changes nothing yet, the morph targets of others.
fn make(found: &mut Found, name: &'static str, parts: impl IntoIterator<Item = (&'static str, f32)>) {
    let scaled = |(part, share): (&str, f32)| {
        let binds = found.get(part).into_iter().flat_map(|part| &part.morphs);
        binds.map(move |bind| MorphBind { weight: bind.weight * share, ..*bind })
    };
    let morphs: Vec<MorphBind> = parts.into_iter().flat_map(scaled).collect();
    if !has(found, name) && !morphs.is_empty() {
        found.entry(name).or_default().morphs = morphs;
    }
}
