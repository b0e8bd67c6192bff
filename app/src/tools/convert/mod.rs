//! `echoform convert`: any motion files in, any of ours out.

mod args;
mod batch;
mod plan;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use echoform_assets::export::{self, Units};
use echoform_assets::take::{self, Edit, Frames, Packed};
use echoform_assets::{Error, Result, builtin, limits, read_avatar, read_model, write_atomically};
use echoform_body::polish::{self, Physique};
use echoform_body::{Pipeline, Registry};
use indicatif::{ProgressBar, ProgressStyle};

pub(crate) use args::ConvertArgs;
use plan::Plan;

use crate::files::export::{Format, Target, export_edited, write};
use crate::files::home::{extension, stem};
use crate::files::motion::{Recording, read_recording};

/// The progress bar has this many steps for each file.
const STEPS: u64 = 100;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Runs the command, with a progress bar on a terminal.
pub(crate) fn run(args: &ConvertArgs, stages: &Registry) -> anyhow::Result<()> {
    if args.model {
        return Ok(convert_model(args)?);
    }
    let inputs = batch::files(&args.files.inputs)?;
    let to_folder = args::names_a_folder(&args.files.output);
    check_request(args, &inputs, to_folder).map_err(|error| error.in_file(&args.files.output))?;
    let (read, mut sources) = limits::noting_reads(|| -> Result<_> {
        let pipeline = args.stages.as_deref().map_or(Ok(Pipeline::default()), |path| Pipeline::load(path, stages))?;
        Ok((args.avatar.as_deref().map(read_avatar).transpose()?, pipeline))
    });
    let (avatar, pipeline) = read?;
    sources.extend_from_slice(&inputs);
    let physique = avatar.as_ref().map(Physique::new);
    let units = if args.units == "cm" { Units::Centimetres } else { Units::Metres };
    let target = Target { avatar: avatar.as_ref().zip(physique.as_ref()), units, bakes: args.bake };

    let style = ProgressStyle::with_template("{spinner} {wide_bar} {percent}% {elapsed}")?;
    let bar = ProgressBar::new(STEPS * inputs.len() as u64).with_style(style);
    let bar = bar.with_finish(indicatif::ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(120));
    let run = Run { args, inputs: &inputs, pipeline, target, bar, failures: AtomicUsize::new(0) };
    run.warn(avatar.iter().flat_map(|avatar| avatar.model.warnings.clone()));
    if let Some(stages) = args.stages.as_ref().filter(|_| inputs.iter().all(|input| extension(input) != "jsonl")) {
        run.warn([format!("{}: stages only solve a pose stream, so these do nothing", stages.display())]);
    }
    match &args.files.inputs[..] {
        _ if to_folder => run.each_to_its_own_file(sources)?,
        [input] if !input.is_dir() => run.one(input, sources)?,
        _ => run.all_to_one_file(sources)?,
    }
    match run.failures.into_inner() {
        0 => Ok(()),
        failures => anyhow::bail!("{failures} of {} files could not be converted", inputs.len()),
    }
}

fn check_request(args: &ConvertArgs, inputs: &[PathBuf], to_folder: bool) -> Result<()> {
    if to_folder {
        return if args.join {
            Err(Error::new("--join makes one file, so name that and not a folder"))
        } else {
            Ok(())
        };
    }
    let format = Format::of(&args.files.output)?;
    if args.format.is_some_and(|asked| asked != format) {
        return Err(Error::new("its name and --format disagree"));
    }
    if inputs.len() > 1 && !args.join && !format.has_nodes() {
        return Err(Error::new("it holds one motion; add --join, or name a folder, a .glb or an .fbx"));
    }
    // As when `convert *.glb` is given no output, and the last file would be lost.
    let is_like_the_inputs = args.files.inputs.iter().all(|input| extension(input) == format.extension());
    if args.files.inputs.len() > 1 && is_like_the_inputs && args.files.output.exists() {
        return Err(Error::new("it looks like one more input; remove it first if it is the output"));
    }
    Ok(())
}

fn convert_model(args: &ConvertArgs) -> Result<()> {
    let ([input], Ok(Format::Glb)) = (&args.files.inputs[..], Format::of(&args.files.output)) else {
        return Err(Error::new("--model makes a .glb of one model"));
    };
    let (model, sources) = limits::noting_reads(|| read_model(input));
    let model = model?;
    batch::spare_all(std::slice::from_ref(&args.files.output), &[sources, vec![input.clone()]].concat())?;
    model.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    write_atomically(&args.files.output, &export::model(&model).map_err(|error| error.in_file(&args.files.output))?)?;
    tracing::info!("Wrote {}", args.files.output.display());
    Ok(())
}

struct Run<'a> {
    args: &'a ConvertArgs,
    inputs: &'a [PathBuf],
    pipeline: Pipeline,
    target: Target<'a>,
    bar: ProgressBar,
    failures: AtomicUsize,
}

/// Each of these is given `sources`: the files that are known to be read, and must not be written over.
impl Run<'_> {
    fn one(&self, input: &Path, mut sources: Vec<PathBuf>) -> Result<()> {
        let (recording, side_files) = limits::noting_reads(|| self.read(input));
        let recording = recording?;
        sources.extend(side_files);
        begin_writing(std::slice::from_ref(&self.args.files.output), &sources)?;
        self.deliver(&recording, self.args.version_of(&recording.edit), input, &self.args.files.output)
    }

    fn each_to_its_own_file(&self, mut sources: Vec<PathBuf>) -> Result<()> {
        let folder = &self.args.files.output;
        let outputs = batch::outputs(self.inputs, folder, self.args.format.unwrap_or(Format::Glb))?;
        if outputs.iter().any(|output| output.exists()) {
            // One model's buffer or texture could be another's output, which only reading it tells.
            let models = self
                .inputs
                .iter()
                .filter(|input| matches!(&*extension(input), "glb" | "gltf" | "vrm" | "vrma" | "fbx"));
            sources.extend(models.flat_map(|model| limits::noting_reads(|| read_model(model)).1));
        }
        begin_writing(&outputs, &sources)?;
        std::fs::create_dir_all(folder).map_err(|error| Error::from(error).in_file(folder))?;
        self.for_each(self.inputs.len(), |index| {
            let (input, recording) = (&self.inputs[index], self.read(&self.inputs[index])?);
            self.deliver(&recording, self.args.version_of(&recording.edit), input, &outputs[index])
        })
        .map(drop)
    }

    fn all_to_one_file(&self, mut sources: Vec<PathBuf>) -> Result<()> {
        let (args, output) = (self.args, &self.args.files.output);
        let read = self.for_each(self.inputs.len(), |index| {
            let (recording, side_files) = limits::noting_reads(|| self.read(&self.inputs[index]));
            let packed = recording.and_then(|recording| {
                let frames = Packed::of(&*recording.frames).map_err(|error| error.in_file(&self.inputs[index]))?;
                Ok(Recording { frames: std::sync::Arc::new(frames), ..recording })
            });
            Ok((self.unless_failed(packed).map(|recording| (&self.inputs[index], recording)), side_files))
        })?;
        let (recordings, side_files): (Vec<_>, Vec<_>) = read.into_iter().unzip();
        let recordings: Vec<_> = recordings.into_iter().flatten().collect();
        sources.extend(side_files.into_iter().flatten());
        begin_writing(std::slice::from_ref(output), &sources)?;
        let Some((_, first)) = recordings.first() else { return Ok(()) };

        // One file has one skeleton. With no avatar, that is the first performer's.
        let performer = first.frames.proportions();
        let doll = Physique::new(&export::reshaped(&builtin::doll(), &performer));
        self.bar.inc_length(STEPS);
        let clips = self.for_each(recordings.len(), |index| {
            let (input, recording) = &recordings[index];
            let own = args.version_of(&recording.edit);
            let is_the_performer =
                recording.frames.proportions() == performer && !own.mirror && (args.join || !args.mirror);
            let physique = self.target.avatar.map(|it| it.1).or((!is_the_performer).then_some(&doll));
            let play = |frames: &dyn Frames, edit: &Edit, fps: f64| {
                Packed::of(&*polish::play(frames, edit, fps, physique, &mut self.progress())?)
            };
            let clip = match args.join {
                true => play(&*recording.frames, &own, args.fps.unwrap_or(first.fps)).map(|clip| (clip, String::new())),
                false => Plan::new(recording, own, args, physique, &check_interrupt).and_then(|plan| {
                    let clip = play(&*plan.frames, &plan.edit, plan.fps)?;
                    let summary = plan.summary(Some(&clip.proportions));
                    Ok((clip, summary))
                }),
            };
            clip.map(|(clip, summary)| (stem(input), clip, summary)).map_err(|error| error.in_file(input))
        })?;
        if clips.is_empty() {
            return Ok(());
        }
        if args.join {
            let parts: Vec<&dyn Frames> = clips.iter().map(|clip| &clip.1 as &dyn Frames).collect();
            let mut joined = Recording::from(take::joined(&parts).map_err(|error| error.in_file(output))?);
            joined.edit.root_motion = recordings.iter().any(|(_, part)| args.version_of(&part.edit).root_motion);
            return self.deliver(&joined, joined.edit.clone(), output, output);
        }
        let names = distinct(clips.iter().map(|clip| &*clip.0));
        let named: Vec<_> = names.iter().zip(&clips).map(|(name, clip)| (&**name, &clip.1 as &dyn Frames)).collect();
        self.warn(write(&named, self.target, output, &mut self.progress())?);
        let lines: String = names.iter().zip(&clips).map(|(name, clip)| format!("\n  {name}: {}", clip.2)).collect();
        self.bar.suspend(|| tracing::info!("Wrote {} with these animations:{lines}", output.display()));
        Ok(())
    }

    fn read(&self, input: &Path) -> Result<Recording> {
        let (recording, warnings) = read_recording(input, self.args.clip.as_deref(), &self.pipeline)?;
        self.warn(warnings);
        Ok(recording)
    }

    /// Writes one recording, with `own` edit and then the command line's.
    fn deliver(&self, recording: &Recording, own: Edit, input: &Path, output: &Path) -> Result<()> {
        let physique = self.target.avatar.map(|it| it.1);
        let plan =
            Plan::new(recording, own, self.args, physique, &check_interrupt).map_err(|error| error.in_file(input))?;
        let progress = &mut self.progress();
        self.warn(if Format::of(output)? == Format::Take && self.args.timing() != Edit::default() {
            // The result starts at time 0, so the frames themselves are cut.
            let played = polish::play(&*plan.frames, &plan.edit, plan.fps, physique, &mut |_| check_interrupt())?;
            write(&[("", &*played)], self.target, output, progress)?
        } else {
            export_edited(&*plan.frames, &plan.edit, plan.fps, self.target, output, progress)?
        });
        let summary = plan.summary(self.target.avatar.map(|(avatar, _)| &avatar.rig.proportions));
        self.bar.suspend(|| tracing::info!("Wrote {}: {summary}", output.display()));
        Ok(())
    }

    /// Works on `0..count` side by side. A failure is reported and counted, and the rest go on.
    fn for_each<T: Send>(&self, count: usize, work: impl Fn(usize) -> Result<T> + Sync) -> Result<Vec<T>> {
        let results =
            batch::in_parallel(count, |index| check_interrupt().ok().and_then(|()| self.unless_failed(work(index))));
        check_interrupt().map_err(|_| Error::new("interrupted; only the files named above were written"))?;
        Ok(results.into_iter().flatten().collect())
    }

    fn unless_failed<T>(&self, result: Result<T>) -> Option<T> {
        let report = |error: &Error| {
            self.failures.fetch_add(1, Ordering::Relaxed);
            self.bar.suspend(|| tracing::error!("{error}"));
        };
        result.inspect_err(report).ok()
    }

    /// Moves the bar on by one file in all.
    fn progress(&self) -> impl FnMut(f32) -> Result<()> {
        let mut shown = 0;
        move |done| {
            let steps = ((done * STEPS as f32).ceil() as u64).max(shown);
            self.bar.inc(steps - std::mem::replace(&mut shown, steps));
            check_interrupt()
        }
    }

    fn warn(&self, warnings: impl IntoIterator<Item = String>) {
        warnings.into_iter().for_each(|warning| self.bar.suspend(|| tracing::warn!("{warning}")));
    }
}

/// Refuses outputs that are sources. From here on, Ctrl-C has partial files to remove.
fn begin_writing(outputs: &[PathBuf], sources: &[PathBuf]) -> Result<()> {
    batch::spare_all(outputs, sources)?;
    // If a handler is set already, it is the caller's business.
    let _ = ctrlc::set_handler(|| INTERRUPTED.store(true, Ordering::Relaxed));
    Ok(())
}

fn check_interrupt() -> Result<()> {
    if INTERRUPTED.load(Ordering::Relaxed) { Err(Error::new("interrupted; nothing was written")) } else { Ok(()) }
}

/// The names, with a number after each that has come before.
fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut taken = HashSet::new();
    let free = |name: &str| {
        let mut tries = (1..).map(|number| if number == 1 { name.to_owned() } else { format!("{name} {number}") });
        tries.find(|name| taken.insert(name.clone())).unwrap_or_default()
    };
    names.map(free).collect()
}
