//! Timed commands from a JSON file, for repeatable runs.

use std::path::Path;

use echoform_assets::{Error, Result, text};
use echoform_sim::{Action, Command, STEP_HZ};
use glam::{Vec2, Vec3};
use serde::Deserialize;

/// Beyond this, single precision cannot keep a capsule out of a wall.
const FURTHEST_M: f32 = 100_000.0;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    at: f64,
    r#move: Option<Vec2>,
    turn: Option<f32>,
    press: Option<String>,
    release: Option<String>,
    place: Option<Vec3>,
    velocity: Option<Vec3>,
    command: Option<String>,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Order {
    BuiltIn(Command),
    /// The name of one of a game's own commands.
    Own(String),
}

impl Entry {
    fn order(&self) -> Result<Order> {
        if !(0.0..1e9).contains(&self.at) {
            return Err(Error::new(format!("`at` is {}, which is not a time in seconds from the start", self.at)));
        }
        let numbers =
            [self.r#move.map(|stick| stick.extend(0.0)), self.turn.map(Vec3::splat), self.place, self.velocity];
        if numbers.into_iter().flatten().any(|value| value.abs().max_element() > FURTHEST_M) {
            return Err(Error::new(format!("a number is past the limit of {FURTHEST_M}")));
        }
        let commands = [
            self.r#move.map(Command::Move),
            self.turn.map(|degrees| Command::Turn { degrees }),
            self.press.as_deref().map(action).transpose()?.map(Command::Press),
            self.release.as_deref().map(action).transpose()?.map(Command::Release),
            self.place.map(Command::Place),
            self.velocity.map(Command::Velocity),
        ];
        let mut given = commands.into_iter().flatten().map(Order::BuiltIn).chain(self.command.clone().map(Order::Own));
        match (given.next(), given.next()) {
            (Some(command), None) => Ok(command),
            _ => Err(Error::new("it needs exactly one of move, turn, press, release, place, velocity and command")),
        }
    }
}

fn action(name: &str) -> Result<Action> {
    serde_json::from_value(name.trim().to_lowercase().into()).map_err(Error::new)
}

/// Commands in order of the step of the clock that they come before.
#[derive(Debug, Default)]
pub(crate) struct Script {
    commands: Vec<(u64, Order)>,
    next: usize,
}

impl Script {
    pub fn read(path: &Path) -> Result<Script> {
        Script::from_entries(text::read_json(path)?).map_err(|error| error.in_file(path))
    }

    pub fn parse(json: &str) -> Result<Script> {
        Script::from_entries(text::parse_json(json)?)
    }

    fn from_entries(entries: Vec<Entry>) -> Result<Script> {
        let timed = entries.iter().enumerate().map(|(index, entry)| {
            let command = entry.order().map_err(|error| error.at(format!("[{index}]")))?;
            // The margin keeps a time such as 0.1, which is a hair over 12 steps, on its own step.
            Ok(((entry.at * f64::from(STEP_HZ) - 1e-6).ceil() as u64, command))
        });
        let mut commands = timed.collect::<Result<Vec<_>>>()?;
        commands.sort_by_key(|&(step, _)| step);
        Ok(Script { commands, next: 0 })
    }

    /// The next command that is due once the clock has made this many steps.
    pub fn take_due(&mut self, steps_made: u64) -> Option<&Order> {
        let (_, command) = self.commands.get(self.next).filter(|(step, _)| *step <= steps_made)?;
        self.next += 1;
        Some(command)
    }

    /// The names of the game's own commands that it gives.
    pub fn own_commands(&self) -> impl Iterator<Item = &str> {
        self.commands.iter().filter_map(|(_, order)| if let Order::Own(name) = order { Some(&**name) } else { None })
    }

    /// When the last command is due.
    pub fn end_s(&self) -> Option<f64> {
        self.commands.last().map(|&(step, _)| step as f64 / f64::from(STEP_HZ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_come_in_order_of_time_and_once() {
        let mut script = Script::parse(r#"[{"at": 0.1, "press": "Jump"}, {"at": 0, "move": [0, 1]}]"#).unwrap();
        assert_eq!(script.take_due(0), Some(&Order::BuiltIn(Command::Move(Vec2::Y))));
        assert_eq!(script.take_due(11), None);
        assert_eq!(script.take_due(12), Some(&Order::BuiltIn(Command::Press(Action::Jump))));
        assert_eq!(script.take_due(12), None);
    }

    #[test]
    fn mistakes_are_named() {
        let refusal = |json| Script::parse(json).unwrap_err().to_string();
        assert!(refusal(r#"[{"at": 1, "pres": "jump"}]"#).contains("unknown field `pres`"));
        assert!(refusal(r#"[{"at": 1, "press": "jmup"}]"#).starts_with("[0]: unknown variant `jmup`, expected one of"));
        assert!(refusal(r#"[{"at": 0, "turn": 1}, {"at": 1}]"#).starts_with("[1]: it needs exactly one"));
        assert!(refusal(r#"[{"at": -1, "turn": 1}]"#).contains("`at` is -1"));
        assert!(refusal(r#"[{"at": 1, "place": [0, 1e39, 0]}]"#).contains("[0]"));
    }
}
