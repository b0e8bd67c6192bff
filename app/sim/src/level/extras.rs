//! The custom properties that a level's author sets on nodes.

use echoform_assets::{Error, Model, Node, Result};
use serde_json::Value;

/// Which of a level's triangles a query sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layer {
    /// Those that stop players and other characters.
    Characters,
    /// Those that stop thrown things and loose props.
    Projectiles,
    /// Those that stop characters and can be seen, which a head or a camera should keep out of.
    View,
}

impl Layer {
    pub(crate) fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// A node's properties, which are its parent's unless it sets its own.
#[derive(Clone, Copy)]
pub(super) struct Properties {
    stops_characters: bool,
    stops_projectiles: bool,
    pub visible: bool,
    pub mirror: bool,
}

impl Properties {
    const ROOT: Properties =
        Properties { stops_characters: true, stops_projectiles: true, visible: true, mirror: false };

    pub fn of_nodes(model: &Model) -> Result<Vec<Properties>> {
        let mut all: Vec<Properties> = Vec::with_capacity(model.nodes.len());
        for (index, node) in model.nodes.iter().enumerate() {
            let mut own = node.parent.map_or(Properties::ROOT, |parent| all[parent]);
            for (key, value) in &node.extras {
                own.set(node, key, value).map_err(|error| error.at(key).at(place(model, index)))?;
            }
            all.push(own);
        }
        Ok(all)
    }

    /// The bits of the layers that the node's triangles are in.
    pub fn layers(self) -> u8 {
        let bit = |layer: Layer, member: bool| if member { layer.bit() } else { 0 };
        bit(Layer::Characters, self.stops_characters)
            | bit(Layer::Projectiles, self.stops_projectiles)
            | bit(Layer::View, self.stops_characters && self.visible)
    }

    /// Other keys are left alone: `extras` are shared with every other tool that the file has been through.
    fn set(&mut self, node: &Node, key: &str, value: &Value) -> Result<()> {
        let switch = || node.switch(key).ok_or_else(|| Error::new(format!("{value} is neither true nor false")));
        if key.eq_ignore_ascii_case("visible") {
            self.visible = switch()?;
        } else if key.eq_ignore_ascii_case("mirror") {
            self.mirror = switch()?;
        } else if key.eq_ignore_ascii_case("collide") {
            let word = value.as_str().map(|word| word.trim().to_lowercase());
            (self.stops_characters, self.stops_projectiles) = match (word.as_deref(), switch()) {
                (Some("all"), _) | (_, Ok(true)) => (true, true),
                (Some("none"), _) | (_, Ok(false)) => (false, false),
                (Some("characters"), _) => (true, false),
                (Some("projectiles"), _) => (false, true),
                _ => return Err(Error::new(format!(r#"{value} is not "all", "characters", "projectiles" or "none""#))),
            };
        }
        Ok(())
    }
}

/// A node, as a message names it.
pub(super) fn place(model: &Model, node: usize) -> String {
    format!("node {:?}", model.nodes[node].name)
}
