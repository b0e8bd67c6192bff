//! The command line.

use std::path::Path;

use anyhow::{Context, bail};
use clap::error::{ContextKind, ContextValue};
use clap::{Parser, Subcommand};

use crate::files::home::extension;
use crate::options::Options;
use crate::tools::bench::BenchArgs;
use crate::tools::convert::ConvertArgs;
use crate::tools::inspect::InspectArgs;

const EXAMPLES: &str = "\
Examples:
  echoform                                          play in a headset, or else in a window
  echoform --sim --avatar robot.vrm                 try an avatar in the desktop simulator
  echoform --motion punch.bvh --view third          watch a capture on the built-in avatar
  echoform --headless --script run.json --trace run.jsonl --screenshot end.png
  echoform convert take-001.take punch.glb --avatar robot.vrm --from 2 --to 5
  echoform inspect robot.vrm
  echoform doctor

Settings, takes and saves are kept in the platform's data folder, or in ECHOFORM_HOME.";

/// Your tracked body drives any avatar. Rewind it, keep it, fight it, and open it in Blender.
#[derive(Debug, Parser)]
#[command(name = "echoform", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub job: Option<Job>,
    #[command(flatten)]
    pub play: Options,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Job {
    /// Play in a headset, in a window or headless (the default)
    Play(Box<Options>),
    /// Convert motion between takes, BVH, glTF, VRMA and FBX
    Convert(ConvertArgs),
    /// Measure the frame times, draws and triangles of a fixed scene
    Bench(BenchArgs),
    /// Describe an avatar, level, motion file or take
    Inspect(InspectArgs),
    /// Report the OpenXR loader, runtime, GPU and tracking, with the fix for whatever is missing
    #[cfg(not(target_os = "android"))]
    Doctor,
    /// Print a script that completes this command line in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// The options of `echoform play`, with or without that word before them.
pub(crate) fn play_options(arguments: &[String]) -> anyhow::Result<Options> {
    let words = std::iter::once("echoform").chain(arguments.iter().map(String::as_str));
    let cli = Cli::try_parse_from(words).context("the arguments")?;
    match cli.job {
        None => Ok(cli.play),
        Some(Job::Play(options)) => Ok(*options),
        Some(_) => bail!("the arguments: a headset takes only the options of `echoform play`"),
    }
}

/// Adds the flag that was probably meant to an error about a file that stands where a command should.
pub(crate) fn with_hint(mut error: clap::Error) -> clap::Error {
    let Some(ContextValue::String(word)) = error.get(ContextKind::InvalidSubcommand) else { return error };
    let tip = match extension(Path::new(word)).as_str() {
        "vrm" => format!("to wear it, use '--avatar {word}'"),
        "glb" | "gltf" | "fbx" => format!("to load it, use '--avatar {word}' or '--level {word}'"),
        "take" | "bvh" | "vrma" | "jsonl" => format!("to play it, use '--motion {word}'"),
        "save" => format!("to go on from it, use '--load {word}'"),
        _ => return error,
    };
    error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    error
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_headset_keeps_the_options_after_play_and_refuses_other_commands() {
        let options = |line: &str| play_options(&line.split(' ').map(String::from).collect::<Vec<_>>());
        assert!(options("--studio").unwrap().studio);
        assert!(options("play --studio").unwrap().studio);
        assert!(options("inspect me.vrm").is_err());
    }

    #[test]
    fn a_mistake_in_converts_files_is_answered_with_its_own_usage() {
        let message = Cli::try_parse_from(["echoform", "convert", "a.take"]).unwrap_err().to_string();
        assert!(message.contains("Usage: echoform convert [OPTIONS] <IN>... <OUT>"), "{message}");
    }

    #[test]
    fn a_bare_file_is_answered_with_its_flag() {
        let message = |word: &str| with_hint(Cli::try_parse_from(["echoform", word]).unwrap_err()).to_string();
        assert!(message("me.vrm").contains("--avatar me.vrm"));
        assert!(message("punch.BVH").contains("--motion punch.BVH"));
        assert!(message("inspekt").contains("'inspect'"));
    }
}
