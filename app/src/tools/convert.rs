//! `echoform convert`: any motion file in, any of ours out.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use echoform_assets::export::Units;
use echoform_assets::take::{self, Edit, Timeline};
use echoform_assets::{Error, Result, Take, limits, read_avatar};
use echoform_body::{Pipeline, Registry};
use indicatif::{ProgressBar, ProgressStyle};

use crate::files::export::{Format, export};
use crate::files::motion::read_solved;
use crate::files::outputs::spare_inputs;

const EXAMPLES: &str = "\
Examples:
  echoform convert punch.take punch.bvh --fps 30
  echoform convert punch.take punch.glb --avatar knight.vrm --from 1.5 --to 3 --in-place
  echoform convert library.glb walk.vrma --clip Walk_Loop
  echoform convert tracking.jsonl solved.take";

/// Converts motion between formats, with trimming and retargeting
#[derive(Clone, Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct ConvertArgs {
    /// A .take, .bvh, .vrma, animated .glb, .gltf or .vrm, or a .jsonl pose stream
    #[arg(value_name = "IN")]
    pub input: PathBuf,
    /// A .take, .bvh, .glb or .vrma
    #[arg(value_name = "OUT", value_parser = output_path)]
    pub output: PathBuf,
    /// Retarget to this glTF or VRM; a .glb also gets its mesh [default: keep the performer's proportions]
    #[arg(long, value_name = "FILE")]
    pub avatar: Option<PathBuf>,
    /// Which of a glTF's animations to read [default: the first]
    #[arg(long, value_name = "NAME")]
    pub clip: Option<String>,
    /// Start at this time, in seconds
    #[arg(long, value_name = "S", value_parser = number(0.0..=f64::MAX))]
    pub from: Option<f64>,
    /// End at this time, in seconds
    #[arg(long, value_name = "S", value_parser = number(0.0..=f64::MAX))]
    pub to: Option<f64>,
    /// Frames a second [default: the input's]
    #[arg(long, value_name = "N", value_parser = number(take::FPS_RANGE))]
    pub fps: Option<f64>,
    /// Swap left and right
    #[arg(long)]
    pub mirror: bool,
    /// Keep the body over the origin
    #[arg(long)]
    pub in_place: bool,
    /// Play this many times as fast
    #[arg(long, value_name = "TIMES", value_parser = number(Edit::SPEED_RANGE))]
    pub speed: Option<f64>,
    /// Ease the end into the start, so that it loops
    #[arg(long = "loop")]
    pub looped: bool,
    /// Add a take's stick movement to the body's own
    #[arg(long)]
    pub root_motion: bool,
    /// The processing stages that solve a pose stream [default: the built-in ones]
    #[arg(long, value_name = "FILE.json")]
    pub stages: Option<PathBuf>,
    /// The unit of a written BVH; glTF is always in metres
    #[arg(long, value_parser = ["m", "cm"], default_value = "m")]
    pub units: String,
}

fn output_path(text: &str) -> Result<PathBuf> {
    Format::of(Path::new(text)).map(|_| text.into())
}

fn number(range: std::ops::RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| match text.parse() {
        Ok(number) if range.contains(&number) => Ok(number),
        _ if *range.end() == f64::MAX => Err(format!("it must be a number, {} or more", range.start())),
        _ => Err(format!("it must be a number from {} to {}", range.start(), range.end())),
    }
}

/// Runs the command, with a progress bar on a terminal.
pub(crate) fn run(args: &ConvertArgs, stages: &Registry) -> anyhow::Result<()> {
    static INTERRUPTED: AtomicBool = AtomicBool::new(false);
    let units = if args.units == "cm" { Units::Centimetres } else { Units::Metres };
    if units != Units::Metres && Format::of(&args.output)? != Format::Bvh {
        tracing::warn!("only BVH has a choice of unit; {} is in metres", args.output.display());
    }
    let style = ProgressStyle::with_template("{spinner} {msg} {wide_bar} {elapsed}")?;
    let bar = ProgressBar::new(100).with_style(style).with_finish(indicatif::ProgressFinish::AndClear);
    bar.set_message("Reading");
    bar.enable_steady_tick(Duration::from_millis(120));
    let (read, mut inputs) = limits::noting_reads(|| -> Result<_> {
        let avatar = args.avatar.as_deref().map(read_avatar).transpose()?;
        let pipeline = args.stages.as_deref().map_or(Ok(Pipeline::default()), |path| Pipeline::load(path, stages))?;
        Ok((avatar, read_solved(&args.input, args.clip.as_deref(), args.fps, &pipeline)?))
    });
    let (avatar, (take, warnings)) = read?;
    inputs.push(args.input.clone());
    spare_inputs(&[("OUT", &args.output)], &inputs)?;
    bar.suspend(|| warnings.iter().for_each(|warning| tracing::warn!("{warning}")));
    let take = apply_options(take, args).map_err(|error| error.in_file(&args.input))?;

    bar.set_message("Writing");
    // From here on there is a partial file to remove. If a handler is set already, it is the caller's business.
    let _ = ctrlc::set_handler(|| INTERRUPTED.store(true, Ordering::Relaxed));
    export(&take, avatar.as_ref(), &args.output, units, &mut |fraction| {
        bar.set_position((fraction * 100.0) as u64);
        if INTERRUPTED.load(Ordering::Relaxed) { Err(Error::new("interrupted; nothing was written")) } else { Ok(()) }
    })?;
    bar.finish_and_clear();
    let (duration_s, fps) = (Timeline::new(&take).duration_s(), (take.fps * 100.0).round() / 100.0);
    tracing::info!("Wrote {}: {duration_s:.2} s at {fps} frames a second", args.output.display());
    Ok(())
}

/// The command line's edits come after those that the take holds, so its times are the ones that are seen.
fn apply_options(mut take: Take, args: &ConvertArgs) -> Result<Take> {
    take.edit.root_motion |= args.root_motion;
    let mut edit = Edit::default();
    (edit.start_s, edit.end_s, edit.speed) = (args.from.unwrap_or(0.0), args.to, args.speed.unwrap_or(1.0));
    (edit.mirror, edit.in_place) = (args.mirror, args.in_place);
    edit.loop_blend_s = args.looped.then_some(Edit::LOOP_BLEND_S);
    // The root track is folded in by then, but this is also what lets a loop keep its travel.
    edit.root_motion = args.looped && take.edit.root_motion;
    if edit == Edit::default() && args.fps.is_none() {
        return Ok(take);
    }
    if take.edit != Edit::default() {
        take = take.edited();
    }
    let (start_s, duration_s) = (edit.start_s, take.duration_s());
    if start_s > duration_s {
        return Err(Error::new(format!("--from {start_s} is past its end, at {duration_s:.2} s")));
    }
    if let Some(end_s) = edit.end_s.filter(|&end_s| end_s < start_s) {
        return Err(Error::new(format!("--to {end_s} is before --from {start_s}")));
    }
    take.edit = edit;
    Ok(Timeline::new(&take).bake(args.fps.unwrap_or(take.fps)))
}
