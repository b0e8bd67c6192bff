//! Particle effects as JSON describes them. An effect is a named list of layers; `docs/effects.md` has each key.

use std::collections::BTreeMap;
use std::path::Path;

use glam::{Vec3, Vec4};
use serde::{Deserialize, Deserializer, de};

use crate::{Error, Result, text};

/// The longest life of a particle. The renderer remembers where emitters were for no longer.
pub const MAX_LIFE_S: f32 = 2.0;
/// The most keys of a colour or a size over a particle's life.
pub const MAX_KEYS: usize = 4;
const MAX_EFFECTS: usize = 1024;
const MAX_LAYERS: usize = 8;
/// The effects that the game plays by their layers' `rate`.
const LASTING: [&str; 10] =
    ["axe_trail", "cloud", "dissolve", "exhaust", "fireball", "form", "hand_trail", "motes", "shed", "wisps"];
/// The effects that it plays by their layers' `burst`.
const FIRED: [&str; 9] = ["block", "dissolve", "dust", "fire_burst", "form", "hit", "ignite", "shatter", "sparks"];

/// A set of effects.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Effects {
    effects: Vec<(String, Vec<Layer>)>,
}

/// One of the effects in an [`Effects`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EffectId(u16);

/// Particles that look and move alike. A pair of numbers is a range that each particle draws from.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Layer {
    /// Particles a second, from an emitter that lasts.
    pub rate: f32,
    /// Particles in all, when the effect is fired once.
    #[serde(deserialize_with = "whole_number")]
    pub burst: u32,
    /// The time over which a burst's particles are born.
    pub burst_s: f32,
    /// Whether faster GPUs draw more particles, each smaller and fainter.
    pub refine: bool,
    /// How long a particle lasts.
    pub life_s: [f32; 2],
    /// Where it is born. On a body, this is around a point of the skin.
    pub shape: Shape,
    /// Its speed at birth along the emitter's direction, which on a body is the skin's normal.
    pub speed_mps: [f32; 2],
    /// How far it may stray from that direction: 90 is a hemisphere and 180 a sphere.
    pub spread_deg: f32,
    /// Further speed away from the middle of the shape.
    pub outward_mps: f32,
    /// The share of the emitter's own velocity that it starts with.
    pub inherit: f32,
    /// Whether it is carried along with the emitter instead of being left behind.
    pub follow: bool,
    /// Whether it plays backwards, gathering onto the emitter.
    pub reverse: bool,
    /// Makes the rate depend on how fast the emitter, or the point of skin, is moving.
    pub by_speed: Option<BySpeed>,
    /// How quickly it slows: speed falls to 37% in one over this.
    pub drag_per_s: f32,
    /// Downward acceleration. Negative rises.
    pub gravity_mps2: f32,
    /// How fast eddies carry it off its path.
    pub turbulence_mps: f32,
    /// The size of those eddies.
    pub eddy_m: f32,
    /// Linear RGBA, in even steps from birth to death. Above one is brighter than white.
    pub color: Vec<Vec4>,
    /// The diameter, in even steps from birth to death.
    pub size_m: Vec<f32>,
    /// How much smaller than `size_m` a particle may be, from 0 to 1.
    pub size_variation: f32,
    /// Draws it as a streak as long as its travel in this time.
    pub stretch_s: f32,
    /// From 0, which hides what is behind as smoke does, to 1, which only adds light.
    pub additive: f32,
    /// How much of the emitter's own colour it takes, from 0 to 1.
    pub tinted: f32,
    /// On a body, how much of the colour of the skin where it was born it takes instead, from 0 to 1.
    pub skin: f32,
    /// On a body as it is now, how brightly the emitter's colour lights its outline.
    pub rim: f32,
    /// On a body, how fast it drifts along the limb, toward the limb's end.
    pub flow_mps: f32,
    /// Whether it is a halo round other layers, which only the fastest GPUs draw.
    pub bloom: bool,
}

/// Where particles are born, around the emitter's position and direction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Shape {
    /// At the position.
    #[default]
    Point,
    /// Inside a ball of this radius.
    Sphere(f32),
    /// Inside a circle of this radius, across the direction.
    Disc(f32),
    /// On the edge of that circle.
    Ring(f32),
    /// On a line of this length along the direction, centred on the position.
    Line(f32),
}

/// How a layer's rate rises with speed.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BySpeed {
    /// The rate is least below the first speed and whole above the second.
    pub mps: [f32; 2],
    /// That least rate, as a share of the whole.
    #[serde(default)]
    pub at_rest: f32,
}

/// Scripts often write 60 as `60.0`.
fn whole_number<'de, D: Deserializer<'de>>(value: D) -> Result<u32, D::Error> {
    let number = f64::deserialize(value)?;
    if f64::from(number as u32) != number {
        return Err(de::Error::custom(format_args!("{number} is not a whole number of particles")));
    }
    Ok(number as u32)
}

impl Default for Layer {
    fn default() -> Layer {
        Layer {
            rate: 0.0,
            burst: 0,
            burst_s: 0.0,
            refine: false,
            life_s: [1.0; 2],
            shape: Shape::Point,
            speed_mps: [0.0; 2],
            spread_deg: 0.0,
            outward_mps: 0.0,
            inherit: 0.0,
            follow: false,
            reverse: false,
            by_speed: None,
            drag_per_s: 0.0,
            gravity_mps2: 0.0,
            turbulence_mps: 0.0,
            eddy_m: 0.5,
            color: vec![Vec4::ONE, Vec3::ONE.extend(0.0)],
            size_m: vec![0.02],
            size_variation: 0.5,
            stretch_s: 0.0,
            additive: 1.0,
            tinted: 0.0,
            skin: 0.0,
            rim: 0.0,
            flow_mps: 0.0,
            bloom: false,
        }
    }
}

impl Effects {
    /// The JSON of the built-in effects, as a starting point for one's own.
    pub const BUILTIN_JSON: &str = include_str!("effects.json");

    /// The effects that the game uses.
    pub fn builtin() -> Effects {
        Effects::parse(Effects::BUILTIN_JSON).expect("a test parses the built-in effects")
    }

    /// Reads an object whose keys are names and whose values are lists of layers.
    pub fn parse(json: &str) -> Result<Effects> {
        Effects::checked(text::parse_json(json)?)
    }

    /// The built-in effects, with those in a file replacing them or added to them by name.
    pub fn read(path: &Path) -> Result<Effects> {
        let mut effects: BTreeMap<String, Vec<Layer>> = Effects::builtin().effects.into_iter().collect();
        effects.append(&mut text::read_json(path)?);
        Effects::checked(effects).map_err(|error| error.in_file(path))
    }

    /// The effect of this name.
    pub fn find(&self, name: &str) -> Option<EffectId> {
        self.names().position(|known| known == name).map(|index| EffectId(index as u16))
    }

    /// Every effect's name, in alphabetical order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.effects.iter().map(|(name, _)| name.as_str())
    }

    /// An effect's layers, in the order they are drawn.
    pub fn layers(&self, effect: EffectId) -> &[Layer] {
        self.effects.get(usize::from(effect.0)).map_or(&[], |(_, layers)| layers)
    }

    /// What the game will not show: an effect whose name it does not use, and a layer that lacks the `rate` or the
    /// `burst` that its effect is played by. Neither is an error, since another game may play effects of its own.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for (name, layers) in &self.effects {
            let (lasts, is_fired) = (LASTING.contains(&name.as_str()), FIRED.contains(&name.as_str()));
            if !lasts && !is_fired {
                let is_close = |meant: &&str| strsim::osa_distance(&name.to_lowercase(), meant) <= 2;
                let meant = text::nearest(name, LASTING.into_iter().chain(FIRED)).filter(is_close);
                let hint = meant.map(|meant| format!("; did you mean {meant:?}?")).unwrap_or_default();
                warnings.push(format!("{name:?} is not one of Echoform's effects{hint}"));
                continue;
            }
            for (index, layer) in layers.iter().enumerate() {
                let is_shown = (lasts && layer.rate > 0.0) || (is_fired && layer.burst > 0);
                if !is_shown {
                    let why = if lasts { "lasts, so give it a rate" } else { "is fired once, so give it a burst" };
                    warnings.push(format!("{name}[{index}] makes no particles: the effect {why}"));
                }
            }
        }
        warnings
    }

    fn checked(effects: BTreeMap<String, Vec<Layer>>) -> Result<Effects> {
        crate::limits::at_most(effects.len(), MAX_EFFECTS, "effects")?;
        for (name, layers) in &effects {
            crate::limits::at_most(layers.len(), MAX_LAYERS, "layers").map_err(|error| error.at(name))?;
            for (index, layer) in layers.iter().enumerate() {
                layer.check().map_err(|error| error.at(format_args!("{name}[{index}]")))?;
            }
        }
        Ok(Effects { effects: effects.into_iter().collect() })
    }
}

impl Shape {
    /// The radius or length.
    pub fn size_m(self) -> f32 {
        match self {
            Shape::Point => 0.0,
            Shape::Sphere(size_m) | Shape::Disc(size_m) | Shape::Ring(size_m) | Shape::Line(size_m) => size_m,
        }
    }
}

impl Layer {
    fn check(&self) -> Result<()> {
        let by_speed = self.by_speed.unwrap_or(BySpeed { mps: [0.0; 2], at_rest: 1.0 });
        let colors: &[f32] = bytemuck::cast_slice(&self.color);
        let limits: [(&str, &[f32], f32, f32); 25] = [
            ("rate", &[self.rate], 0.0, 1e6),
            ("burst", &[self.burst as f32], 0.0, 1e6),
            ("burst_s", &[self.burst_s], 0.0, MAX_LIFE_S),
            ("life_s", &self.life_s, 0.01, MAX_LIFE_S),
            ("shape", &[self.shape.size_m()], 0.0, 100.0),
            ("speed_mps", &self.speed_mps, -100.0, 100.0),
            ("spread_deg", &[self.spread_deg], 0.0, 180.0),
            ("outward_mps", &[self.outward_mps], -100.0, 100.0),
            ("inherit", &[self.inherit], -2.0, 2.0),
            ("by_speed.mps", &by_speed.mps, 0.0, 100.0),
            ("by_speed.at_rest", &[by_speed.at_rest], 0.0, 1.0),
            ("drag_per_s", &[self.drag_per_s], 0.0, 100.0),
            ("gravity_mps2", &[self.gravity_mps2], -100.0, 100.0),
            ("turbulence_mps", &[self.turbulence_mps], 0.0, 100.0),
            ("eddy_m", &[self.eddy_m], 0.01, 100.0),
            ("color", colors, 0.0, 100.0),
            ("size_m", &self.size_m, 0.0, 4.0),
            ("size_variation", &[self.size_variation], 0.0, 1.0),
            ("stretch_s", &[self.stretch_s], 0.0, 1.0),
            ("additive", &[self.additive], 0.0, 1.0),
            ("tinted", &[self.tinted], 0.0, 1.0),
            ("skin", &[self.skin], 0.0, 1.0),
            ("rim", &[self.rim], 0.0, 100.0),
            ("flow_mps", &[self.flow_mps], -100.0, 100.0),
            ("color's alpha", &self.color.iter().map(|color| color.w).collect::<Vec<_>>(), 0.0, 1.0),
        ];
        for (key, values, least, most) in limits {
            if let Some(value) = values.iter().find(|value| !(least..=most).contains(*value)) {
                return Err(Error::new(format!("{value} is outside {least} to {most}")).at(key));
            }
        }
        for (key, [low, high]) in
            [("life_s", self.life_s), ("speed_mps", self.speed_mps), ("by_speed.mps", by_speed.mps)]
        {
            if low > high {
                return Err(Error::new(format!("the lower end comes first: [{high}, {low}]")).at(key));
            }
        }
        for (key, count) in [("color", self.color.len()), ("size_m", self.size_m.len())] {
            if !(1..=MAX_KEYS).contains(&count) {
                return Err(Error::new(format!("has {count} keys; give 1 to {MAX_KEYS}")).at(key));
            }
        }
        if self.rate == 0.0 && self.burst == 0 {
            return Err(Error::new("would make no particles: give it a rate or a burst"));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_in_effects_parse() {
        let effects = Effects::builtin();
        for name in LASTING.into_iter().chain(FIRED) {
            assert!(!effects.layers(effects.find(name).unwrap()).is_empty(), "{name}");
        }
        assert_eq!(effects.find("confetti"), None);
    }

    #[test]
    fn mistakes_are_named_with_their_place() {
        for (layer, expected) in [
            (r#"{"rate": 1, "gravity": 9}"#, "unknown field `gravity`"),
            (r#"{"rate": 1, "life_s": [1, 3]}"#, "snow[0], life_s: 3 is outside"),
            (r#"{"rate": 1e40}"#, "rate"),
            (r#"{"rate": 1, "speed_mps": [2, 1]}"#, "speed_mps: the lower end comes first"),
            (r#"{"rate": 1, "size_m": []}"#, "size_m: has 0 keys"),
            (r#"{"rate": 1, "shape": {"cube": 1}}"#, "unknown variant `cube`"),
            (r#"{"burst": 1.5}"#, "burst: 1.5 is not a whole number"),
            ("{}", "snow[0]: would make no particles"),
        ] {
            let message = Effects::parse(&format!(r#"{{"snow": [{layer}]}}"#)).unwrap_err().to_string();
            assert!(message.contains(expected), "{layer} gave: {message}");
        }
    }

    #[test]
    fn a_file_replaces_some_effects_and_keeps_the_rest() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("effects.json");
        std::fs::write(&path, "\u{feff}{\"dust\": [{\"burst\": 7}],\r\n\"shed\": []}").unwrap();
        let effects = Effects::read(&path).unwrap();
        let layers = |name| effects.layers(effects.find(name).unwrap());
        assert_eq!(layers("dust")[0].burst, 7);
        assert!(layers("shed").is_empty());
        assert!(!layers("sparks").is_empty());
    }

    #[test]
    fn what_would_not_be_shown_is_warned_of() {
        assert!(Effects::builtin().warnings().is_empty());
        let json = r#"{"Dust": [], "confetti": [], "dust": [{"burst": 60.0}, {"rate": 9}], "shed": [{"burst": 9}]}"#;
        let expected = [
            r#""Dust" is not one of Echoform's effects; did you mean "dust"?"#,
            r#""confetti" is not one of Echoform's effects"#,
            "dust[1] makes no particles: the effect is fired once, so give it a burst",
            "shed[0] makes no particles: the effect lasts, so give it a rate",
        ];
        assert_eq!(Effects::parse(json).unwrap().warnings(), expected);
    }
}
