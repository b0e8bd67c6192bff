//! A graph file as it is written. docs/animation.md describes every key.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::RootMode;
use crate::curve::Curve;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GraphFile {
    #[serde(rename = "about")]
    _about: Option<String>,
    pub skeleton: Option<String>,
    #[serde(default)]
    pub files: Vec<String>,
    #[serde(default)]
    pub parameters: Named<Parameter>,
    #[serde(default)]
    pub clips: Named<Clip>,
    #[serde(default)]
    pub trees: Named<Node>,
    pub layers: Vec<Layer>,
    #[serde(default)]
    pub sockets: Named<Socket>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Parameter {
    #[serde(default)]
    pub default: f32,
    pub range: Option<[f32; 2]>,
    #[serde(default)]
    pub half_life: f32,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Clip {
    pub file: Option<String>,
    pub clip: Option<String>,
    /// Makes it a clip of events alone.
    pub duration: Option<f32>,
    #[serde(rename = "loop")]
    pub looping: Option<bool>,
    pub speed: Option<f32>,
    pub trim: Option<[f32; 2]>,
    #[serde(default)]
    pub start: Option<f32>,
    pub ground_speed: Option<f32>,
    pub root_motion: Option<RootMode>,
    pub root_bone: Option<String>,
    pub reference: Option<Value>,
    #[serde(default)]
    pub events: Vec<Event>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Event {
    pub at: f32,
    pub name: String,
}

/// The name of a clip or tree, or a blend.
pub type Node = NameOr<Box<Branch>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "snake_case")]
pub enum Branch {
    Source(Source),
    Lerp { from: Node, to: Node, by: Value, sync: Option<bool> },
    Additive { base: Node, add: Node, weight: Option<Value> },
    Blend { by: Value, points: Vec<Point>, sync: Option<bool> },
    Directional { right: Value, forward: Value, idle: Node, gaits: Vec<Gait> },
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Tracked,
    Below,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Point {
    pub at: f32,
    pub play: Node,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gait {
    pub speed: Option<f32>,
    pub forward: String,
    pub forward_right: Option<String>,
    pub right: String,
    pub back_right: Option<String>,
    pub back: String,
    pub back_left: Option<String>,
    pub left: String,
    pub forward_left: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Layer {
    pub name: String,
    #[serde(default)]
    pub mode: Mode,
    pub weight: Option<Value>,
    pub mask: Option<Named<f32>>,
    #[serde(default)]
    pub keep_facing: bool,
    pub play: Option<Node>,
    pub states: Option<Named<State>>,
    pub start: Option<String>,
    #[serde(default)]
    pub any: Named<NameOr<Transition>>,
    pub one_shots: Option<Named<OneShot>>,
    #[serde(default)]
    pub transition: Style,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    #[default]
    Override,
    Additive,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct State {
    pub play: Option<Node>,
    pub speed: Option<Value>,
    #[serde(default)]
    pub on: Named<NameOr<Transition>>,
    pub at_end: Option<NameOr<Transition>>,
    pub inertialize: Option<Inertialize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Inertialize {
    pub when: Vec<String>,
    pub changes_by: f32,
    pub duration: Option<f32>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Transition {
    pub to: String,
    pub kind: Option<Kind>,
    pub duration: Option<f32>,
    pub curve: Option<Curve>,
    pub window: Option<[f32; 2]>,
}

/// A layer's defaults for its transitions.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Style {
    pub kind: Option<Kind>,
    pub duration: Option<f32>,
    pub curve: Option<Curve>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Immediate,
    Fade,
    SyncFade,
    Frozen,
    Inertial,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OneShot {
    pub play: Node,
    pub startup: f32,
    pub active: f32,
    pub recovery: Option<f32>,
    pub fade_in: Option<f32>,
    pub fade_out: Option<f32>,
    #[serde(default)]
    pub interruptible: Interruptible,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Interruptible {
    Always,
    #[default]
    InRecovery,
    Never,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Socket {
    pub bone: String,
    #[serde(default)]
    pub position: [f32; 3],
    pub forward: Option<[f32; 3]>,
    pub up: Option<[f32; 3]>,
    #[serde(default)]
    pub avatar_nodes: Vec<String>,
}

/// An object's entries in the order written. A repeated name is refused, where a map would drop one in silence.
pub struct Named<T>(pub Vec<(String, T)>);

impl<T> Named<T> {
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.0.iter().map(|(name, _)| name.as_str())
    }

    pub fn get(&self, name: &str) -> Option<&T> {
        self.0.iter().find(|(own, _)| own == name).map(|(_, value)| value)
    }
}

impl<T> Default for Named<T> {
    fn default() -> Self {
        Named(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Named<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Named::default())
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Named<T> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object of named entries")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(name) = map.next_key::<String>()? {
            if self.get(&name).is_some() {
                return Err(de::Error::custom(format!("`{name}` is defined twice")));
            }
            self.0.push((name, map.next_value()?));
        }
        Ok(self)
    }
}

/// A bare name, or the full form. serde's `untagged` would hide what is wrong inside the full form.
pub enum NameOr<T> {
    Name(String),
    Full(T),
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for NameOr<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Either<T> {
            type Value = NameOr<T>;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("a name or an object")
            }

            fn visit_str<E: de::Error>(self, name: &str) -> Result<NameOr<T>, E> {
                Ok(NameOr::Name(name.to_owned()))
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<NameOr<T>, A::Error> {
                let full = T::deserialize(MapAccessDeserializer::new(&mut map))?;
                match map.next_key::<String>()? {
                    Some(key) => {
                        Err(de::Error::custom(format!("a node has one key, so `{key}` belongs inside the first")))
                    }
                    None => Ok(NameOr::Full(full)),
                }
            }
        }
        deserializer.deserialize_any(Either(PhantomData))
    }
}

/// A number, or the name of something that stands for one.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a number or a name")]
pub enum Value {
    Number(f32),
    Name(String),
}
