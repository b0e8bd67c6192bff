//! What a throwable weapon is, as data.

use echoform_assets::{Error, Result, text};
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// A kind of weapon. Its space has the grip at the origin, the handle along +Y and the edge toward -Z.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Weapon {
    /// A level's node named `axe_NAME` holds the weapon of this name.
    pub name: String,
    /// A glTF file to draw in place of the built-in axe, relative to the weapons file.
    #[serde(default)]
    pub model: Option<String>,
    /// The centre of mass, which it spins about.
    pub centre_m: Vec3,
    /// Points that stick when they land first.
    pub blade_m: Vec<Vec3>,
    /// Points that bounce or break when they land first.
    pub handle_m: Vec<Vec3>,
    /// The size of each point.
    pub radius_m: f32,
    /// Multiplies the hand's velocity, because an empty hand throws slower than it feels.
    pub throw_gain: f32,
    /// How fast the animated throw leaves the hand.
    pub animated_speed_mps: f32,
    /// About how fast it spins then; the exact rate brings the blade round to the target.
    pub animated_spin_rad_per_s: f32,
    /// The blade sticks when it lands at least this fast.
    pub stick_speed_mps: f32,
    /// It breaks when the handle lands at least this fast.
    pub break_speed_mps: f32,
    /// The fraction of its speed that a bounce keeps.
    pub bounce: f32,
    /// The top speed of its way back to the hand.
    pub recall_speed_mps: f32,
    /// Of a character's 100 health.
    pub thrown_damage: f32,
    /// The same for a blow with it in the hand.
    pub swung_damage: f32,
}

impl Weapon {
    /// The built-in weapons file, to start one's own from.
    pub const BUILT_IN_JSON: &str = include_str!("../data/weapons.json");

    /// Parses a JSON list of weapons. The player starts with the first, or with empty hands if it is empty.
    pub fn parse_list(json: &str) -> Result<Vec<Weapon>> {
        let weapons: Vec<Weapon> = text::parse_json(json)?;
        Weapon::check_list(&weapons)?;
        Ok(weapons)
    }

    pub(crate) fn check_list(weapons: &[Weapon]) -> Result<()> {
        if weapons.len() > 256 {
            return Err(Error::new(format!("there are {} weapons, and the limit is 256", weapons.len())));
        }
        weapons.iter().try_for_each(|weapon| weapon.check().map_err(|error| error.at(&weapon.name)))
    }

    fn check(&self) -> Result<()> {
        let point_count = self.blade_m.len() + self.handle_m.len();
        let figures = [
            ("the number of points in blade_m and handle_m", point_count as f32, 1.0, 16.0),
            ("the distance from centre_m to the grip", self.centre_m.length(), 0.0, 2.0),
            ("the distance from centre_m to the furthest point", self.reach_m(), 0.0, 2.0),
            ("radius_m", self.radius_m, 0.002, 0.5),
            ("throw_gain", self.throw_gain, 0.1, 10.0),
            ("animated_speed_mps", self.animated_speed_mps, 1.0, 200.0),
            ("animated_spin_rad_per_s", self.animated_spin_rad_per_s, 0.0, 100.0),
            ("stick_speed_mps", self.stick_speed_mps, 0.0, 1e6),
            ("break_speed_mps", self.break_speed_mps, 0.0, 1e6),
            ("bounce", self.bounce, 0.0, 0.9),
            ("recall_speed_mps", self.recall_speed_mps, 1.0, 200.0),
            ("thrown_damage", self.thrown_damage, 0.0, 1e6),
            ("swung_damage", self.swung_damage, 0.0, 1e6),
        ];
        match figures.into_iter().find(|&(_, value, least, most)| !(least..=most).contains(&value)) {
            Some((name, value, least, most)) => {
                Err(Error::new(format!("{name} is {value}, not from {least} to {most}")))
            }
            None => Ok(()),
        }
    }

    /// Each point that collides, and whether it is on the blade.
    pub(crate) fn points_m(&self) -> impl Iterator<Item = (Vec3, bool)> {
        self.blade_m.iter().map(|&point| (point, true)).chain(self.handle_m.iter().map(|&point| (point, false)))
    }

    /// The corners of a box round its points and its grip.
    pub(crate) fn bounds_m(&self) -> [Vec3; 2] {
        let corner = |pick: fn(Vec3, Vec3) -> Vec3| self.points_m().map(|(point, _)| point).fold(Vec3::ZERO, pick);
        [corner(Vec3::min) - self.radius_m, corner(Vec3::max) + self.radius_m]
    }

    /// The radius of a ball about the centre of mass that holds the weapon however it spins.
    pub(crate) fn reach_m(&self) -> f32 {
        self.points_m().map(|(point, _)| point.distance(self.centre_m)).fold(0.0, f32::max) + self.radius_m
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bad_weapon_is_refused_by_name() {
        let refusal = |from, to| Weapon::parse_list(&Weapon::BUILT_IN_JSON.replace(from, to)).unwrap_err().to_string();
        assert_eq!(refusal("\"bounce\": 0.3", "\"bounce\": 3"), "axe: bounce is 3, not from 0 to 0.9");
        assert!(refusal("bounce", "bownce").contains("unknown field `bownce`"));
    }
}
