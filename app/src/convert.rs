//! `echoform convert`: any motion file in, any of ours out. The menu exports through the same code.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use echoform_anim::Retarget;
use echoform_assets::export::{self, Units};
use echoform_assets::take::{self, Edit, Timeline};
use echoform_assets::{Avatar, Error, Result, Take, builtin, read_avatar, read_motion};
use echoform_assets::{write_atomically, write_atomically_with};
use echoform_body::{Pipeline, stream};
use indicatif::{ProgressBar, ProgressStyle};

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
    /// The unit of a written BVH; glTF is always in metres
    #[arg(long, value_parser = ["m", "cm"], default_value = "m")]
    pub units: String,
}

/// A format that motion is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    /// glTF with a mesh.
    Glb,
    /// Biovision's text format.
    Bvh,
    /// VRM Animation.
    Vrma,
    /// Echoform's own.
    Take,
}

impl Format {
    /// The file extension, without its dot.
    pub fn extension(self) -> &'static str {
        match self {
            Format::Glb => "glb",
            Format::Bvh => "bvh",
            Format::Vrma => "vrma",
            Format::Take => "take",
        }
    }

    fn of(path: &Path) -> Result<Format> {
        let formats = [Format::Glb, Format::Bvh, Format::Vrma, Format::Take];
        let format = formats.into_iter().find(|format| has_extension(path, format.extension()));
        format.ok_or_else(|| Error::new("the name must end in .take, .bvh, .glb or .vrma"))
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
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
pub(crate) fn run(args: &ConvertArgs) -> anyhow::Result<()> {
    static INTERRUPTED: AtomicBool = AtomicBool::new(false);
    if args.input.canonicalize().is_ok_and(|input| args.output.canonicalize().is_ok_and(|output| input == output)) {
        return Err(Error::new("this is the input too; give the result another name").in_file(&args.output).into());
    }
    let units = if args.units == "cm" { Units::Centimetres } else { Units::Metres };
    if units != Units::Metres && Format::of(&args.output)? != Format::Bvh {
        tracing::warn!("only BVH has a choice of unit; {} is in metres", args.output.display());
    }
    let style = ProgressStyle::with_template("{spinner} {msg} {wide_bar} {elapsed}")?;
    let bar = ProgressBar::new(100).with_style(style).with_finish(indicatif::ProgressFinish::AndClear);
    bar.set_message("Reading");
    bar.enable_steady_tick(Duration::from_millis(120));
    let avatar = args.avatar.as_deref().map(read_avatar).transpose()?;
    let (take, warnings) = read_any(&args.input, args.clip.as_deref(), args.fps)?;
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
    eprintln!("Wrote {}: {duration_s:.2} s at {fps} frames a second", args.output.display());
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

/// Reads any motion file, a pose stream included, as it is to be played: a take's edit is applied.
///
/// `clip` picks one of a glTF's animations. Damage that could be worked round is logged.
pub fn load_motion(path: &Path, clip: Option<&str>) -> Result<Take> {
    let (take, warnings) = read_any(path, clip, None)?;
    warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    Ok(if take.edit == Edit::default() { take } else { take.edited() })
}

/// Reads any motion file with its edit unapplied, and says what was lost to damage. A pose stream has no even rate
/// of its own, so it is solved straight to `stream_fps`, if that is given.
pub(crate) fn read_any(path: &Path, clip: Option<&str>, stream_fps: Option<f64>) -> Result<(Take, Vec<String>)> {
    let is_take = has_extension(path, "take");
    if clip.is_some() && (is_take || has_extension(path, "jsonl")) {
        return Err(Error::new("it holds one motion, so there is no clip to pick").in_file(path));
    }
    if is_take {
        return take::read(path);
    }
    if has_extension(path, "jsonl") {
        let mut reader = stream::Reader::open(path)?;
        let take = stream::solve(&mut reader, &Pipeline::default(), stream_fps)?;
        return Ok((take, reader.warnings().to_vec()));
    }
    Ok((read_motion(path, clip)?, Vec::new()))
}

/// Writes a take in the format that `path` ends in, or fails and leaves whatever was there.
///
/// With an avatar the motion is retargeted to it. Without one it keeps the performer's proportions, and a GLB has
/// the built-in doll in that shape. `progress` is told the fraction done; an error from it stops the export.
pub fn export(
    take: &Take,
    avatar: Option<&Avatar>,
    path: &Path,
    units: Units,
    progress: &mut dyn FnMut(f32) -> Result<()>,
) -> Result<()> {
    write(take, avatar, path, units, progress).map_err(|error| error.in_file(path))
}

fn write(
    take: &Take,
    avatar: Option<&Avatar>,
    path: &Path,
    units: Units,
    progress: &mut dyn FnMut(f32) -> Result<()>,
) -> Result<()> {
    let format = Format::of(path)?;
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let retargeted = |mut take: Take| {
        if let Some(retarget) = avatar.map(Retarget::new) {
            take.frames.iter_mut().for_each(|frame| frame.pose = retarget.fit(&take.proportions, &frame.pose));
            take.proportions = *retarget.proportions();
        }
        take
    };
    let bytes = match format {
        // Nothing is baked, so the edit can still be undone.
        Format::Take => take::encode(&retargeted(take.clone()))?,
        Format::Bvh => {
            let take = retargeted(take.edited());
            return write_atomically_with(path, |out| export::bvh(&take, units, out, progress));
        }
        Format::Vrma => export::vrma(&retargeted(take.edited()), &name)?,
        Format::Glb => {
            let mut take = take.edited();
            take.frames.iter_mut().for_each(|frame| frame.root = Default::default());
            let doll;
            let avatar = match avatar {
                Some(avatar) => avatar,
                None => {
                    doll = export::reshaped(&builtin::doll(), &take.proportions);
                    &doll
                }
            };
            progress(0.2)?;
            let mut clip = Retarget::new(avatar).clip(&take);
            clip.name = name.into_owned();
            progress(0.7)?;
            export::glb(avatar, &clip)?
        }
    };
    progress(0.9)?;
    write_atomically(path, &bytes)
}
