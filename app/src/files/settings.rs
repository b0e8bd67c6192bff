//! What the player has chosen, kept in `settings.json` in the data folder.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use echoform_assets::{Error, Result, text, write_atomically};
use echoform_body::Calibration;
use echoform_render::Preset;
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

/// Every key may be left out. docs/controls.md describes them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    pub version: u32,
    /// `None` is the built-in doll.
    #[serde(with = "super::path_text")]
    pub avatar: Option<PathBuf>,
    pub avatar_look: AvatarLook,
    /// A neutral light in place of the level's, in which an avatar shows its true colours.
    pub studio_light: bool,

    pub locomotion: Locomotion,
    pub turning: Turning,
    pub snap_degrees: f32,
    pub smooth_turn_degrees_per_s: f32,
    pub move_relative_to: MoveReference,
    /// How far the view narrows while moving, from 0 to 1.
    pub vignette: f32,
    /// The name of a preset of the movement tuning.
    pub movement: String,
    pub left_handed: bool,
    pub toggle_grip: bool,
    pub haptics: f32,
    pub mouse_sensitivity: f32,
    pub volume: f32,

    /// The processing stages that are switched otherwise than the pipeline's file has them. Seated mode is `seated`.
    pub stages: BTreeMap<String, bool>,
    pub skeletons: Skeletons,
    /// Draws each enemy's reach, hit windows and path.
    pub enemy_debug: bool,
    pub trail: Trail,
    /// Whether the trail also shows during play, not only while time is stopped or rewound.
    pub trail_always: bool,
    pub trail_spacing_s: f32,
    /// Empty hands and no enemies, for motion capture.
    pub studio: bool,
    pub countdown_s: f32,
    /// How much of the past "keep" makes into a take.
    pub keep_s: f32,

    /// `None` chooses by the GPU.
    pub quality: Option<Preset>,
    /// `None` leaves it to the runtime.
    pub refresh_rate_hz: Option<f32>,
    /// From 0 for none to 3 for the most.
    pub foveation: u8,
    pub render_scale: f32,
    /// The player's height, for a runtime's body tracking. `None` lets it measure.
    pub body_height_m: Option<f32>,
    /// What the player was last measured as in a headset.
    pub calibration: Option<Calibration>,
    /// Whether a headset gives up detail when its GPU falls behind.
    pub hold_frame_rate: bool,
    /// Whether a headset shows the real room in place of the level.
    pub passthrough: bool,

    pub audience: Vantage,
    pub background: Background,

    pub face_camera: bool,
    pub face_microphone: bool,
    pub eye_tracking: bool,

    pub vmc_in: Link,
    pub vmc_out: Link,
    pub vrchat_out: Link,
    /// Whether a face is sent as ARKit's 52 shapes, and not as VRM's presets.
    pub perfect_sync: bool,
}

/// A stream, whose address is remembered while it is off.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Link {
    pub on: bool,
    pub address: String,
}

macro_rules! choices {
    ($($(#[$doc:meta])* $name:ident { $($choice:ident),* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
        #[serde(rename_all = "snake_case")]
        pub(crate) enum $name { $($choice),* }
    )*};
}

choices! {
    /// `Particles` is a cloud on the skinned surface. `Auto` is `Both` on the doll, and `Solid` on any other avatar.
    AvatarLook { Auto, Solid, Particles, Both }
    Locomotion { Teleport, Smooth }
    Turning { Snap, Smooth }
    MoveReference { Head, Hand }
    /// The debug view of the raw and the processed skeleton.
    Skeletons { Off, InPlace, Beside }
    /// How the body's earlier poses are shown.
    Trail { Off, Skeletons, Ghosts }
    /// Where the window, the mirror and pictures look from. `Fixed` stays where `Front` first stood.
    Vantage { Player, Behind, Front, Fixed }
    /// What stands in for the sky and the level there.
    Background { World, Green, Blue, Magenta, Transparent }
    /// Several comfort settings at once.
    Comfort { Gentle, Normal, Quake }
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            version: VERSION,
            avatar: None,
            avatar_look: AvatarLook::Auto,
            studio_light: false,
            locomotion: Locomotion::Smooth,
            turning: Turning::Snap,
            snap_degrees: 30.0,
            smooth_turn_degrees_per_s: 150.0,
            move_relative_to: MoveReference::Head,
            vignette: 0.6,
            movement: "standard".into(),
            left_handed: false,
            toggle_grip: false,
            haptics: 1.0,
            mouse_sensitivity: 1.0,
            volume: 0.8,
            stages: BTreeMap::new(),
            skeletons: Skeletons::Off,
            enemy_debug: false,
            trail: Trail::Ghosts,
            trail_always: false,
            trail_spacing_s: 0.25,
            studio: false,
            countdown_s: 3.0,
            keep_s: 10.0,
            quality: None,
            refresh_rate_hz: None,
            foveation: 2,
            render_scale: 1.0,
            body_height_m: None,
            calibration: None,
            hold_frame_rate: true,
            passthrough: false,
            audience: Vantage::Player,
            background: Background::World,
            face_camera: false,
            face_microphone: false,
            eye_tracking: false,
            vmc_in: Link::default(),
            vmc_out: Link::default(),
            vrchat_out: Link::default(),
            perfect_sync: false,
        }
    }
}

impl Comfort {
    pub const ALL: [Comfort; 3] = [Comfort::Gentle, Comfort::Normal, Comfort::Quake];

    fn choices(self) -> (Locomotion, Turning, f32, &'static str) {
        match self {
            Comfort::Gentle => (Locomotion::Teleport, Turning::Snap, 1.0, "comfort"),
            Comfort::Normal => (Locomotion::Smooth, Turning::Snap, 0.6, "standard"),
            Comfort::Quake => (Locomotion::Smooth, Turning::Smooth, 0.0, "quake"),
        }
    }
}

impl Settings {
    pub fn set_comfort(&mut self, comfort: Comfort) {
        let movement;
        (self.locomotion, self.turning, self.vignette, movement) = comfort.choices();
        self.movement = movement.into();
    }

    /// The preset that the settings match, if any does.
    pub fn comfort(&self) -> Option<Comfort> {
        let chosen = (self.locomotion, self.turning, self.vignette, self.movement.as_str());
        Comfort::ALL.into_iter().find(|comfort| comfort.choices() == chosen)
    }

    /// The settings in a file, or the defaults if there is none. A broken file is renamed, so that it is never
    /// overwritten, and what was wrong with it comes back beside the defaults.
    pub fn load(path: &Path) -> (Settings, Option<String>) {
        match path.is_file().then(|| Settings::read(path)) {
            None => (Settings::default(), None),
            Some(Ok(settings)) => (settings, None),
            Some(Err(error)) => (Settings::default(), Some(format!("{error}. {}", set_aside(path)))),
        }
    }

    /// The same, but leaving a broken file as it is.
    pub fn read(path: &Path) -> Result<Settings> {
        let settings: Settings = text::read_json(path)?;
        settings.check().map_err(|error| error.in_file(path))?;
        Ok(settings)
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let named = |error: &dyn std::fmt::Display| Error::new(error).in_file(path);
        std::fs::create_dir_all(path.parent().unwrap_or(path)).map_err(|error| named(&error))?;
        write_atomically(path, &serde_json::to_vec_pretty(self).map_err(|error| named(&error))?)
    }

    fn check(&self) -> Result<()> {
        if self.version > VERSION {
            return Err(Error::new(format!(
                "the file has version {}, and this Echoform reads up to {VERSION}",
                self.version
            )));
        }
        let figures: [(&str, Option<f32>, RangeInclusive<f32>); _] = [
            ("snap_degrees", Some(self.snap_degrees), 1.0..=180.0),
            ("smooth_turn_degrees_per_s", Some(self.smooth_turn_degrees_per_s), 1.0..=720.0),
            ("vignette", Some(self.vignette), 0.0..=1.0),
            ("haptics", Some(self.haptics), 0.0..=1.0),
            ("mouse_sensitivity", Some(self.mouse_sensitivity), 0.01..=20.0),
            ("volume", Some(self.volume), 0.0..=1.0),
            ("trail_spacing_s", Some(self.trail_spacing_s), 0.01..=5.0),
            ("countdown_s", Some(self.countdown_s), 0.0..=60.0),
            ("keep_s", Some(self.keep_s), 0.1..=10.0),
            ("refresh_rate_hz", self.refresh_rate_hz, 30.0..=500.0),
            ("foveation", Some(self.foveation.into()), 0.0..=3.0),
            ("render_scale", Some(self.render_scale), 0.1..=2.0),
            ("body_height_m", self.body_height_m, 0.5..=3.0),
            ("calibration.eye_height_m", self.calibration.map(|kept| kept.eye_height_m), 0.4..=3.0),
            ("calibration.wrist_span_m", self.calibration.and_then(|kept| kept.wrist_span_m), 0.25..=3.0),
        ];
        figures.into_iter().try_for_each(|(name, value, range)| match value.filter(|value| !range.contains(value)) {
            Some(value) => {
                Err(Error::new(format!("{value} is not from {} to {}", range.start(), range.end())).at(name))
            }
            None => Ok(()),
        })
    }
}

/// Renames a file out of the way, and says how that went.
fn set_aside(path: &Path) -> String {
    let mut names = (1..).map(|number| path.with_extension(format!("broken-{number}.json")));
    let aside = names.find(|aside| !aside.exists()).unwrap_or_default();
    match std::fs::rename(path, &aside) {
        Ok(()) => format!("The defaults are in use, and the file is kept as {}", aside.display()),
        Err(error) => format!("The defaults are in use, and the file could not be set aside: {error}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_persist_and_default_to_normal_comfort() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/settings.json");
        let (mut settings, problem) = Settings::load(&path);
        assert_eq!((settings.comfort(), problem), (Some(Comfort::Normal), None));
        settings.set_comfort(Comfort::Quake);
        settings.write(&path).unwrap();
        assert_eq!(Settings::load(&path), (settings, None));
    }

    #[test]
    fn broken_settings_are_named_and_set_aside() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("settings.json");
        let cases = [
            (r#"{"volum": 1}"#, "unknown field `volum` at line 1 column 8; did you mean `volume`?"),
            (r#"{"volume": 7}"#, "volume: 7 is not from 0 to 1"),
        ];
        for (number, (json, cause)) in (1..).zip(cases) {
            std::fs::write(&path, json).unwrap();
            let (settings, problem) = Settings::load(&path);
            assert_eq!(settings, Settings::default());
            assert!(problem.as_ref().unwrap().contains(cause), "{problem:?}");
            let kept = std::fs::read_to_string(folder.path().join(format!("settings.broken-{number}.json")));
            assert_eq!((kept.unwrap().as_str(), path.exists()), (json, false));
        }
    }
}
