//! The clips and the graph that come with the crate, for the humanoid skeleton with default proportions.

use crate::Graph;
use crate::stock::SKELETON;
pub use crate::stock::clips;

/// The source of [`character_graph`], as a start for a graph of your own.
pub const CHARACTER_JSON: &str = include_str!("../graphs/character.json");

/// The graph that walks, runs, jumps, flies, punches, throws, flinches and looks about.
pub fn character_graph() -> Graph {
    Graph::parse(CHARACTER_JSON, &SKELETON, &clips()).expect("the tests load the built-in graph")
}
