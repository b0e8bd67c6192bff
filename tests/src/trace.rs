//! Reads what `--trace` writes.

use std::collections::BTreeMap;
use std::path::Path;

use glam::Vec3;
use serde::Deserialize;

/// One line of a trace. docs/simulator.md defines the fields.
#[allow(missing_docs)]
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Row {
    pub tick: u64,
    pub hash: String,
    pub feet: Vec3,
    pub velocity: Vec3,
    pub grounded: bool,
    pub events: Vec<String>,
    pub bones: BTreeMap<String, Vec3>,
}

impl Row {
    /// Whether `event` happened in this step.
    pub fn has(&self, event: &str) -> bool {
        self.events.iter().any(|name| name == event)
    }
}

/// The whole lines of a trace, which may still be being written or not exist yet.
pub fn read_trace(path: &Path) -> Vec<Row> {
    let text = std::fs::read_to_string(path).unwrap_or_default();
    let whole_lines = text.split_inclusive('\n').filter(|line| line.ends_with('\n'));
    whole_lines.map(|line| serde_json::from_str(line).expect("a trace line is JSON")).collect()
}
