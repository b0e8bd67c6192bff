//! The numbers that movement runs on, and the JSON file of named presets that holds them.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::LazyLock;

use echoform_assets::{Error, Result, text};

const BUILT_IN: &str = include_str!("presets.json");
/// The preset that the others change.
const STANDARD: &str = "standard";

static PRESETS: LazyLock<Presets> = LazyLock::new(|| {
    let mut presets = Presets(BTreeMap::from([(STANDARD.to_owned(), Tuning::UNSET)]));
    presets.merge(text::parse_json(BUILT_IN).expect("the built-in presets are JSON")).expect("and are in range");
    presets
});

/// Declares each field once, with its allowed range.
macro_rules! tuning {
    ($($(#[$doc:meta])* $field:ident: $range:expr,)*) => {
        /// How a character moves. The default is the `standard` preset.
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct Tuning {
            $($(#[$doc])* pub $field: f32,)*
        }

        impl Tuning {
            const UNSET: Tuning = Tuning { $($field: f32::NAN,)* };

            fn fields(&mut self) -> impl Iterator<Item = (&'static str, &mut f32, RangeInclusive<f32>)> {
                [$((stringify!($field), &mut self.$field, $range),)*].into_iter()
            }
        }
    };
}

tuning! {
    /// The speed on the ground with the stick fully over.
    max_speed_mps: 0.0..=100.0,
    /// Ground acceleration, as a multiple of the wanted speed. Under `friction_per_s`, that speed is never reached.
    acceleration_per_s: 0.0..=1000.0,
    /// Ground braking, as a multiple of the speed.
    friction_per_s: 0.0..=120.0,
    /// Under this speed, braking stays as hard as at it, so that a stop ends instead of fading.
    stop_speed_mps: 0.0..=100.0,
    /// In the air, the stick adds speed only up to this along its own direction. Strafing gains more when it is higher.
    air_speed_mps: 0.0..=100.0,
    /// How quickly the stick adds that speed.
    air_acceleration_mps2: 0.0..=10_000.0,
    /// Downward.
    gravity_mps2: 0.01..=200.0,
    /// How far the feet rise in a jump from level ground.
    jump_height_m: 0.0..=100.0,
    /// A jump pressed this long before landing happens on landing.
    jump_buffer_s: 0.0..=1.0,
    /// A jump pressed this long after walking off an edge still happens.
    coyote_s: 0.0..=1.0,
    /// A slope that lifts a character faster than this throws it into the air at the top.
    launch_speed_mps: 0.0..=1000.0,
    /// The capsule's.
    radius_m: 0.05..=2.0,
    /// The capsule gets no shorter than this, however low the head goes.
    min_height_m: 0.1..=4.0,
    /// The steepest ground that can be stood on. Below zero, everything is slid on.
    max_slope_deg: -1.0..=80.0,
    /// The tallest step that is walked up or down.
    step_height_m: 0.0..=2.0,
    /// The time in which the view makes up 63% of a step.
    step_ease_s: 0.0..=1.0,
    /// How far the head may get from a blocked capsule before the room is dragged back.
    max_lean_m: 0.0..=10.0,
    /// The teleport arc is the path of a ball thrown this fast under Earth's gravity.
    teleport_speed_mps: 0.1..=100.0,
}

impl Tuning {
    /// Checks values that were set in code.
    ///
    /// # Errors
    /// Names the first field that is out of range.
    pub fn check(&self) -> Result<()> {
        match { *self }.fields().find(|(_, value, range)| !range.contains(&**value)) {
            Some((name, value, range)) => {
                Err(Error::new(format!("{value} is not between {} and {}", range.start(), range.end())).at(name))
            }
            None => Ok(()),
        }
    }

    fn set(&mut self, key: &str, value: f32) -> Result<()> {
        if let Some((_, field, _)) = self.fields().find(|(name, ..)| *name == key) {
            *field = value;
            return Ok(());
        }
        let meant = text::nearest(key, self.fields().map(|(name, ..)| name)).unwrap_or_default();
        Err(Error::new(format!("unknown key `{key}`; did you mean `{meant}`?")))
    }
}

impl Default for Tuning {
    fn default() -> Tuning {
        PRESETS.0[STANDARD]
    }
}

/// Tunings by name.
///
/// A file is a JSON object of presets, each an object of [`Tuning`]'s fields. It adds to the built-in presets: one with
/// a built-in name changes that preset, and one with a new name starts from `standard`.
#[derive(Clone, Debug, PartialEq)]
pub struct Presets(BTreeMap<String, Tuning>);

type PresetFile = BTreeMap<String, BTreeMap<String, f32>>;

impl Presets {
    /// The text of the built-in presets, as a file for people to start from.
    pub const BUILT_IN_JSON: &str = BUILT_IN;

    /// `standard`, `comfort`, `quake`, `moon` and `ice`.
    pub fn builtin() -> Presets {
        PRESETS.clone()
    }

    /// The built-in presets with those of a JSON text.
    ///
    /// # Errors
    /// Names the preset and the key that is unknown or out of range.
    pub fn parse(json: &str) -> Result<Presets> {
        let mut presets = Presets::builtin();
        presets.merge(text::parse_json(json)?)?;
        Ok(presets)
    }

    /// The built-in presets with those of a file.
    ///
    /// # Errors
    /// As [`Presets::parse`], naming the file too.
    pub fn read(path: &Path) -> Result<Presets> {
        let mut presets = Presets::builtin();
        presets.merge(text::read_json(path)?).map_err(|error| error.in_file(path))?;
        Ok(presets)
    }

    /// The preset with a name.
    ///
    /// # Errors
    /// Lists the names that there are.
    pub fn get(&self, name: &str) -> Result<Tuning> {
        self.0.get(name).copied().ok_or_else(|| {
            let names = self.names().collect::<Vec<_>>().join(", ");
            Error::new(format!("there is no movement preset `{name}`; there are {names}"))
        })
    }

    /// The presets' names, in alphabetical order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Names each new preset that is a built-in one but for its capitals, and so was probably meant to change that.
    pub fn warnings(&self) -> Vec<String> {
        let warning = |name: &str| {
            let meant = PRESETS.names().find(|&own| own != name && own.eq_ignore_ascii_case(name))?;
            Some(format!("`{name}` is a new preset; to change the built-in one, write `{meant}`"))
        };
        self.names().filter_map(warning).collect()
    }

    fn merge(&mut self, mut file: PresetFile) -> Result<()> {
        for (name, changes) in file.remove_entry(STANDARD).into_iter().chain(file) {
            let mut tuning = *self.0.get(&name).unwrap_or(&self.0[STANDARD]);
            let changed = changes.iter().try_for_each(|(key, &value)| tuning.set(key, value));
            changed.and_then(|()| tuning.check()).map_err(|error| error.at(&name))?;
            self.0.insert(name, tuning);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_changes_built_in_presets_and_starts_new_ones_from_its_own_standard() {
        let json = r#"{"fast": {"max_speed_mps": 9}, "standard": {"jump_height_m": 2}, "moon": {"coyote_s": 0}}"#;
        let presets = Presets::parse(json).unwrap();
        let (fast, moon) = (presets.get("fast").unwrap(), presets.get("moon").unwrap());
        assert_eq!((fast.max_speed_mps, fast.jump_height_m, fast.radius_m), (9.0, 2.0, 0.25));
        assert_eq!((moon.coyote_s, moon.gravity_mps2), (0.0, 1.62));
    }

    #[test]
    fn mistakes_are_named() {
        let error = |json| Presets::parse(json).unwrap_err().to_string();
        assert_eq!(error(r#"{"a": {"gravity": 1}}"#), "a: unknown key `gravity`; did you mean `gravity_mps2`?");
        assert_eq!(error(r#"{"a": {"radius_m": 0}}"#), "a, radius_m: 0 is not between 0.05 and 2");
        assert!(error(r#"{"a": {"radius_m": "wide"}}"#).starts_with("a.radius_m: invalid type"));
        assert!(Presets::builtin().get("fly").unwrap_err().to_string().contains("comfort, ice, moon, quake, standard"));
    }
}
