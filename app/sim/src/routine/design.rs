//! An enemy as its designer writes it down: some takes, and how tough and quick it is.

use std::sync::Arc;

use echoform_assets::take::Timeline;
use echoform_assets::{Error, Result, Take, text};
use serde::{Deserialize, Serialize};

use super::moves::Move;
use super::{AvatarId, Blow, HEALTHS, LONGEST_ROUTINE_S, MAX_MOVES, PACES, Routine, shipped};

/// An enemy's JSON file.
///
/// ```
/// use echoform_sim::EnemyDesign;
///
/// let design = EnemyDesign::parse(r#"{
///     "name": "southpaw", "health": 60, "pace": 1.2,
///     "moves": [{ "take": "builtin:punch", "mirror": true }, { "take": "builtin:kick" }]
/// }"#)?;
/// let routine = design.routine(|path| Err(echoform_assets::Error::new(format!("this example has no file {path}"))))?;
/// assert!(routine.strike_count() >= 2);
/// # Ok::<(), echoform_assets::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct EnemyDesign {
    /// A level's node named `enemy_NAME` spawns it.
    pub name: String,
    /// The file to draw it with, relative to this one, or with none the player's own avatar.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub avatar: Option<String>,
    /// The player has 100.
    pub health: f32,
    /// Multiplies how fast it runs, performs and recovers.
    pub pace: f32,
    /// What it can do.
    pub moves: Vec<MoveDesign>,
}

/// One of an [`EnemyDesign`]'s moves.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct MoveDesign {
    /// A motion file relative to the design's, or `builtin:` and then `punch`, `kick`, `chop` or `throw`.
    pub take: String,
    /// The least and greatest distance from the player at which it is chosen. Without it, its first blow's reach.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range_m: Option<[f32; 2]>,
    /// Swaps left and right.
    pub mirror: bool,
    /// The weapon to put in the striking hand, in place of what the performer held. An empty name empties the hands.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weapon: Option<String>,
    /// Whether that weapon is thrown as the first blow ends.
    pub throws: bool,
}

/// An enemy that a level's spawners can name.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EnemyKind {
    /// What follows `enemy_` in a spawner's name, in any letter case.
    pub name: String,
    /// What it does.
    pub routine: Arc<Routine>,
    /// What it is drawn with.
    pub avatar: AvatarId,
}

impl EnemyKind {
    /// One to add to [`World::enemies`](crate::World::enemies).
    pub fn new(name: impl Into<String>, routine: impl Into<Arc<Routine>>, avatar: AvatarId) -> EnemyKind {
        EnemyKind { name: name.into(), routine: routine.into(), avatar }
    }

    /// The boxer, the thrower and the brute. They are made on the first call and shared afterwards.
    pub fn built_in() -> &'static [EnemyKind] {
        static KINDS: std::sync::LazyLock<[EnemyKind; 3]> = std::sync::LazyLock::new(|| {
            EnemyDesign::built_in().map(|design| {
                let routine = design.routine(|path| Err(Error::new(path))).expect("the built-in enemies are valid");
                EnemyKind::new(design.name, routine, AvatarId::default())
            })
        });
        &*KINDS
    }
}

impl Default for EnemyDesign {
    /// As tough and quick as an echo, with no name and no moves yet.
    fn default() -> EnemyDesign {
        EnemyDesign { name: String::new(), avatar: None, health: crate::FULL_HEALTH, pace: 1.0, moves: Vec::new() }
    }
}

impl MoveDesign {
    /// A take as it is.
    pub fn new(take: impl Into<String>) -> MoveDesign {
        MoveDesign { take: take.into(), ..MoveDesign::default() }
    }
}

impl EnemyDesign {
    /// The designs of [`EnemyKind::built_in`], to start one's own from.
    pub fn built_in() -> [EnemyDesign; 3] {
        shipped::DESIGNS.map(|json| EnemyDesign::parse(json).expect("the built-in enemies are valid"))
    }

    /// Reads a file's text.
    ///
    /// # Errors
    /// Says which key is unknown or out of range.
    pub fn parse(json: &str) -> Result<EnemyDesign> {
        let design: EnemyDesign = text::parse_json(json)?;
        design.check()?;
        Ok(design)
    }

    /// The file's text.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default() + "\n"
    }

    /// Prepares it for [`Game::summon`](crate::Game::summon), off the frame's thread. `read` is given each move's
    /// `take` as it is written. All the moves are performed at the size of the first.
    ///
    /// # Errors
    /// As [`EnemyDesign::parse`], or what `read` gives, or if the moves are too long or have no blow to throw with.
    pub fn routine(&self, mut read: impl FnMut(&str) -> Result<Take>) -> Result<Routine> {
        self.check()?;
        let (mut moves, mut total_s) = (Vec::<Move>::new(), 0.0);
        for (index, design) in self.moves.iter().enumerate() {
            let here = |error: Error| error.at(format!("moves[{index}]"));
            let take = design.take.strip_prefix("builtin:").map_or_else(|| read(&design.take), shipped::take);
            let mut take = take.map_err(here)?;
            total_s += Timeline::new(&take).duration_s();
            if total_s > LONGEST_ROUTINE_S {
                let fault =
                    format!("it brings the moves to {total_s:.0} s, and the limit is {LONGEST_ROUTINE_S}: trim them");
                return Err(here(Error::new(fault)));
            }
            take.edit.mirror ^= design.mirror;
            let mut performed = Move::new(&take, moves.first().map(|first| &first.take.proportions));
            if let Some(weapon) = &design.weapon {
                performed = performed.armed(Some(weapon.as_str()).filter(|name| !name.is_empty()), design.throws);
            }
            if design.throws && !performed.strikes.iter().any(|strike| strike.blow == Blow::Throw) {
                return Err(here(Error::new("it throws, but its take has no blow of a hand to throw with")));
            }
            performed.given_range_m = design.range_m;
            moves.push(performed);
        }
        Ok(Routine::of_moves(moves, self.health, self.pace))
    }

    fn check(&self) -> Result<()> {
        let figures = [
            ("health", self.health, HEALTHS),
            ("pace", self.pace, PACES),
            ("the number of moves", self.moves.len() as f32, 1.0..=MAX_MOVES as f32),
        ];
        if let Some((name, value, range)) = figures.iter().find(|(_, value, range)| !range.contains(value)) {
            return Err(Error::new(format!("{name} is {value}, not from {} to {}", range.start(), range.end())));
        }
        for (index, design) in self.moves.iter().enumerate() {
            let fault = match design.range_m {
                _ if design.take.is_empty() => "it names no take",
                _ if design.throws && design.weapon.as_ref().is_none_or(String::is_empty) => {
                    "it throws, but names no weapon"
                }
                Some([least_m, most_m]) if !(0.0 <= least_m && least_m < most_m && most_m <= 100.0) => {
                    "range_m must be two distances from 0 to 100, the lesser first"
                }
                _ => continue,
            };
            return Err(Error::new(fault).at(format!("moves[{index}]")));
        }
        Ok(())
    }
}
