//! `convert`'s command line.

use std::path::{Path, PathBuf};

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command};
use echoform_assets::take::{self, Edit};

use crate::files::export::Format;

const EXAMPLES: &str = "\
Examples:
  echoform convert punch.take punch.bvh --fps 30
  echoform convert punch.take punch.glb --avatar knight.vrm --from 1.5 --to 3 --polish
  echoform convert walk.take walk.fbx --find-loop --in-place
  echoform convert takes/ moves.glb --avatar knight.vrm
  echoform convert takes/ exports/ --format bvh
  echoform convert library.glb walk.vrma --clip Walk_Loop";

const FILES_HELP: &str = "\
Each IN is a .take, .bvh, .vrma, animated .glb, .gltf, .vrm or .fbx, a .jsonl pose stream, or a folder
OUT is a .take, .bvh, .glb, .fbx or .vrma, or a folder to get a file for each input. A .glb or .fbx can hold them all";

/// Converts motion between formats, with trimming, polish and retargeting
#[derive(Clone, Debug, clap::Args)]
#[command(after_help = EXAMPLES, override_usage = "echoform convert [OPTIONS] <IN>... <OUT>")]
pub(crate) struct ConvertArgs {
    #[command(flatten)]
    pub files: Files,
    /// Retarget to this glTF, VRM or FBX; a .glb also gets its mesh [default: keep the performer's proportions]
    #[arg(long, value_name = "FILE")]
    pub avatar: Option<PathBuf>,
    /// Which of a model's animations to read [default: the first]
    #[arg(long, value_name = "NAME")]
    pub clip: Option<String>,
    /// The processing stages that solve a pose stream [default: the built-in ones]
    #[arg(long, value_name = "FILE.json")]
    pub stages: Option<PathBuf>,

    /// Start at this time, in seconds
    #[arg(long, value_name = "S", value_parser = number(0.0..=f64::MAX), help_heading = "Edits")]
    pub from: Option<f64>,
    /// End at this time, in seconds
    #[arg(long, value_name = "S", value_parser = number(0.0..=f64::MAX), help_heading = "Edits")]
    pub to: Option<f64>,
    /// Remove slide, jitter and dropouts, and keep contacts on any avatar [default: as the take says]
    #[arg(long, help_heading = "Edits")]
    pub polish: bool,
    /// Leave out a take's own polish
    #[arg(long, conflicts_with = "polish", help_heading = "Edits")]
    pub no_polish: bool,
    /// Swap left and right
    #[arg(long, help_heading = "Edits")]
    pub mirror: bool,
    /// Keep the body over the origin, and report the treadmill's speed
    #[arg(long, help_heading = "Edits")]
    pub in_place: bool,
    /// Play this many times as fast
    #[arg(long, value_name = "TIMES", value_parser = number(Edit::SPEED_RANGE), help_heading = "Edits")]
    pub speed: Option<f64>,
    /// Ease the end into the start, so that it loops
    #[arg(long = "loop", help_heading = "Edits")]
    pub looped: bool,
    /// Loop between the start and end that match best
    #[arg(long, help_heading = "Edits")]
    pub find_loop: bool,
    /// Add a take's stick movement, with the legs, jumps and flight that the game showed
    #[arg(long, help_heading = "Edits")]
    pub root_motion: bool,
    /// Leave out what the game animated, and keep only what was tracked
    #[arg(long, help_heading = "Edits")]
    pub tracked: bool,
    /// Keep only the upper body, on legs that stand still
    #[arg(long, help_heading = "Edits")]
    pub upper_body: bool,
    /// Play the inputs end to end, as one motion
    #[arg(long, help_heading = "Edits")]
    pub join: bool,

    /// Frames a second [default: the input's]
    #[arg(long, value_name = "N", value_parser = number(take::FPS_RANGE), help_heading = "Output")]
    pub fps: Option<f64>,
    /// The format of the files in a folder [default: glb]
    #[arg(long, help_heading = "Output")]
    pub format: Option<Format>,
    /// Write the avatar's spring bones and constraints as keys
    #[arg(long, help_heading = "Output")]
    pub bake: bool,
    /// The unit of a written BVH; glTF is always in metres
    #[arg(long, value_parser = ["m", "cm"], default_value = "m", help_heading = "Output")]
    pub units: String,
    /// Convert the model itself, an avatar or a level, to a .glb, with its own animations
    #[arg(long, help_heading = "Output", conflicts_with_all = [
        "avatar", "clip", "stages", "from", "to", "polish", "mirror", "in_place", "speed", "looped", "find_loop",
        "root_motion", "tracked", "upper_body", "join", "fps", "format", "bake",
    ])]
    pub model: bool,
}

impl ConvertArgs {
    /// A take's own edit, with the switches that say which version of it to play.
    pub fn version_of(&self, own: &Edit) -> Edit {
        let mut edit = own.clone();
        edit.polish = (own.polish || self.polish) && !self.no_polish;
        edit.root_motion |= self.root_motion;
        edit.tracked_only |= self.tracked;
        edit.upper_body |= self.upper_body;
        edit
    }

    /// The edits that come after a take's own, so that their times are the ones that are seen.
    pub fn timing(&self) -> Edit {
        let mut edit = Edit::default();
        (edit.start_s, edit.end_s, edit.speed) = (self.from.unwrap_or(0.0), self.to, self.speed.unwrap_or(1.0));
        (edit.mirror, edit.in_place) = (self.mirror, self.in_place);
        edit.loop_blend_s = (self.looped || self.find_loop).then_some(Edit::LOOP_BLEND_S);
        edit
    }
}

/// `<IN>... <OUT>`. They are one list to clap, which would otherwise refuse an option between them.
#[derive(Clone, Debug)]
pub(crate) struct Files {
    pub inputs: Vec<PathBuf>,
    pub output: PathBuf,
}

impl clap::Args for Files {
    fn augment_args(command: Command) -> Command {
        let files = Arg::new("files").value_name("FILE").help(FILES_HELP).required(true);
        command.arg(files.num_args(1..).action(ArgAction::Append).value_parser(clap::value_parser!(PathBuf)))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Files::augment_args(command)
    }
}

impl clap::FromArgMatches for Files {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Files, clap::Error> {
        let mut inputs: Vec<PathBuf> = matches.get_many("files").into_iter().flatten().cloned().collect();
        // Left raw, an error would be shown with the usage of the whole program.
        let refuse = |kind, cause: &str| {
            Err(<ConvertArgs as clap::Args>::augment_args(Command::new("convert")).error(kind, cause))
        };
        let Some(output) = inputs.pop().filter(|_| !inputs.is_empty()) else {
            return refuse(ErrorKind::TooFewValues, "convert needs <OUT> after <IN>");
        };
        match Format::of(&output) {
            Err(error) if !names_a_folder(&output) => {
                refuse(ErrorKind::ValueValidation, &format!("{}, or in / for a folder", error.in_file(&output)))
            }
            _ => Ok(Files { inputs, output }),
        }
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Files::from_arg_matches(matches).map(|files| *self = files)
    }
}

/// Whether a path is a folder, or is written as one.
pub fn names_a_folder(path: &Path) -> bool {
    path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator)
}

fn number(range: std::ops::RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| match text.parse() {
        Ok(number) if range.contains(&number) => Ok(number),
        _ if *range.end() == f64::MAX => Err(format!("it must be a number, {} or more", range.start())),
        _ => Err(format!("it must be a number from {} to {}", range.start(), range.end())),
    }
}

#[cfg(test)]
mod tests {
    use clap::{Args, FromArgMatches};

    use super::*;

    fn parse(line: &str) -> Result<ConvertArgs, clap::Error> {
        let command = ConvertArgs::augment_args(Command::new("convert").no_binary_name(true));
        ConvertArgs::from_arg_matches(&command.try_get_matches_from(line.split(' '))?)
    }

    #[test]
    fn options_may_stand_between_the_files_of_which_the_last_is_the_output() {
        let Files { inputs, output } = parse("a.take --fps 30 b.bvh --join c.glb").unwrap().files;
        assert_eq!((inputs, output), (vec!["a.take".into(), "b.bvh".into()], "c.glb".into()));
        assert_eq!(parse("a.take").unwrap_err().kind(), ErrorKind::TooFewValues);
        assert_eq!(parse("a.take b.txt").unwrap_err().kind(), ErrorKind::ValueValidation);
    }
}
