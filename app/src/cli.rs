//! The command line.

use clap::{Parser, Subcommand};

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
