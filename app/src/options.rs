//! What a run is asked to load, show and write, as plain data.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use crate::files::settings::{Background, Vantage};

#[derive(Clone, Debug, Default, Args)]
pub(crate) struct Options {
    /// Use a headset, or fail and say why
    #[arg(long, group = "mode", help_heading = "Where to play")]
    pub xr: bool,
    /// Use the desktop simulator
    #[arg(long, group = "mode", help_heading = "Where to play")]
    pub sim: bool,
    /// Run as fast as possible with no display or sound
    #[arg(long, group = "mode", help_heading = "Where to play")]
    pub headless: bool,
    /// Hold a headless run to the wall clock, as when it streams
    #[arg(long, requires = "headless", help_heading = "Where to play")]
    pub real_time: bool,
    /// What the window or the screenshot shows [default: first, or third with --motion or --vmc-in]
    #[arg(long, value_enum, help_heading = "Where to play")]
    pub view: Option<Viewpoint>,
    /// Do not show the headset's view in a window as well
    #[arg(long, help_heading = "Where to play")]
    pub no_mirror: bool,
    /// Empty hands and no enemies, for capture or a stream [default: as in the menu]
    #[arg(long, help_heading = "Where to play")]
    pub studio: bool,

    /// A glTF, GLB, VRM or FBX humanoid
    #[arg(long, value_name = "FILE", help_heading = "What to load")]
    pub avatar: Option<PathBuf>,
    /// Any glTF, GLB or FBX scene
    #[arg(long, value_name = "FILE", help_heading = "What to load")]
    pub level: Option<PathBuf>,
    /// Loop a take, BVH, VRMA, glTF or FBX animation or pose stream as the tracked body
    #[arg(long, value_name = "FILE", help_heading = "What to load")]
    pub motion: Option<PathBuf>,
    /// Which of that file's animations [default: the first]
    #[arg(long, value_name = "NAME", requires = "motion", help_heading = "What to load")]
    pub clip: Option<String>,
    /// Timed commands, as JSON
    #[arg(long, value_name = "FILE", help_heading = "What to load")]
    pub script: Option<PathBuf>,
    /// Start from a save
    #[arg(long, value_name = "FILE.save", help_heading = "What to load")]
    pub load: Option<PathBuf>,

    /// Stop after this long on the clock
    #[arg(long, value_name = "N", value_parser = seconds, help_heading = "What to write")]
    pub seconds: Option<f64>,
    /// Save the state at the end
    #[arg(long, value_name = "FILE.save", help_heading = "What to write")]
    pub save: Option<PathBuf>,
    /// Record the whole run as a take
    #[arg(long, value_name = "FILE.take", help_heading = "What to write")]
    pub record: Option<PathBuf>,
    /// Write a line of JSON for each step
    #[arg(long, value_name = "FILE.jsonl", help_heading = "What to write")]
    pub trace: Option<PathBuf>,
    /// Write the raw tracking of a headset or of --vmc-in, which --motion and convert can replay
    #[arg(long, value_name = "FILE.jsonl", help_heading = "What to write")]
    pub pose_stream: Option<PathBuf>,
    /// Write the last frame as a picture
    #[arg(long, value_name = "FILE.png", help_heading = "What to write")]
    pub screenshot: Option<PathBuf>,
    /// Write a picture for each twentieth of a second of a headless run, as 00000.png and so on
    #[arg(long, value_name = "FOLDER", requires = "headless", help_heading = "What to write")]
    pub frames: Option<PathBuf>,
    /// Begin those pictures at this time on the clock
    #[arg(long, value_name = "N", requires = "frames", value_parser = seconds, help_heading = "What to write")]
    pub frames_from: Option<f64>,
    /// The size of the window or the screenshot, in pixels [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = size, help_heading = "What to write")]
    pub size: Option<[u32; 2]>,

    /// Show a steady camera with no HUD in the window, on the mirror or in pictures [default: as in the menu]
    #[arg(long, value_enum, value_name = "CAMERA", help_heading = "For an audience")]
    pub audience: Option<Vantage>,
    /// Fix that camera at one point, facing another, with a vertical field of view [default: 50]
    #[arg(long, value_name = "X,Y,Z,X,Y,Z[,DEGREES]", value_parser = camera, allow_hyphen_values = true)]
    #[arg(conflicts_with = "audience", help_heading = "For an audience")]
    pub camera: Option<[f32; 7]>,
    /// Show a flat colour in place of the world. Transparent is for pictures, and is black in a window
    #[arg(long, value_enum, value_name = "COLOUR", help_heading = "For an audience")]
    pub background: Option<Background>,

    /// Take the tracked body from the VMC protocol, on 127.0.0.1 unless an address is given
    #[arg(long, value_name = "[ADDRESS:]PORT", help_heading = "Streaming")]
    pub vmc_in: Option<String>,
    /// Send the body and the face over the VMC protocol
    #[arg(long, value_name = "HOST:PORT", help_heading = "Streaming")]
    pub vmc_out: Option<String>,
    /// Send the hips, knees and feet as VRChat's OSC trackers
    #[arg(long, value_name = "HOST:PORT", help_heading = "Streaming")]
    pub vrchat_out: Option<String>,

    /// An animation graph for all characters, reloaded when it changes
    #[arg(long, value_name = "FILE.json", help_heading = "Rules")]
    pub graph: Option<PathBuf>,
    /// The processing stages [default: stages.json in the data folder, if it is there]
    #[arg(long, value_name = "FILE.json", help_heading = "Rules")]
    pub stages: Option<PathBuf>,
    /// Movement presets [default: movement.json likewise]
    #[arg(long, value_name = "FILE.json", help_heading = "Rules")]
    pub movement: Option<PathBuf>,
    /// Weapons [default: weapons.json likewise]
    #[arg(long, value_name = "FILE.json", help_heading = "Rules")]
    pub weapons: Option<PathBuf>,
    /// Particle effects [default: effects.json likewise]
    #[arg(long, value_name = "FILE.json", help_heading = "Rules")]
    pub effects: Option<PathBuf>,

    /// The data folder, where a platform decides it.
    #[arg(skip)]
    pub home: Option<PathBuf>,
}

impl Options {
    pub fn view(&self) -> Viewpoint {
        self.view.unwrap_or(if self.motion.is_some() || self.vmc_in.is_some() {
            Viewpoint::Third
        } else {
            Viewpoint::First
        })
    }

    pub fn size_px(&self) -> [u32; 2] {
        self.size.unwrap_or([1280, 720])
    }

    pub fn overrides(&self) -> Overrides {
        // Through the player's eyes, a flat background would be the whole of a picture.
        let is_flat = self.background.is_some_and(|background| background != Background::World);
        let needs_camera = self.headless && is_flat && self.view.is_none() && self.view() == Viewpoint::First;
        let vantage = self.camera.map(|_| Vantage::Fixed).or(self.audience).or(needs_camera.then_some(Vantage::Front));
        Overrides { studio: self.studio, vantage, background: self.background }
    }
}

/// The settings that flags overrule. They stay apart from the settings, so that they last for one run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Overrides {
    pub studio: bool,
    pub vantage: Option<Vantage>,
    pub background: Option<Background>,
}

/// Where a window or a screenshot looks from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Viewpoint {
    /// Through the player's eyes
    First,
    /// At the player from outside
    Third,
    /// Both eyes, side by side
    Stereo,
}

fn seconds(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|seconds| (0.0..1e9).contains(seconds))
        .ok_or("it must be a number that is not negative".into())
}

fn camera(text: &str) -> Result<[f32; 7], String> {
    let numbers: Option<Vec<f32>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
    let camera = match numbers.as_deref() {
        Some(&[x, y, z, a, b, c]) => Some([x, y, z, a, b, c, 50.0]),
        numbers => numbers.and_then(|numbers| numbers.try_into().ok()),
    };
    let is_sound =
        |camera: &[f32; 7]| camera.iter().all(|number| number.is_finite()) && (1.0..170.0).contains(&camera[6]);
    camera.filter(is_sound).ok_or("it must be six numbers, and perhaps a field of view from 1 to 170 degrees".into())
}

pub(crate) fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |side: &str| side.parse().ok().filter(|pixels| (16..=8192).contains(pixels));
    let size = text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or("it must be like 1920x1080, with each side from 16 to 8192".into())
}
