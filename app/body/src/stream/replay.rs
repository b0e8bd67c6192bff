//! Plays a pose stream back as it was played live.

use echoform_assets::{Face, Proportions, Result, Take, TakeFrame};

use super::Reader;
use crate::{Context, Fusion, Pipeline, PipelineState, Tracking};

const STEP_HZ: f64 = 120.0;
/// An hour, which as a take is about 400 MB.
const MAX_SOLVED_S: f64 = 3600.0;
/// About 18 minutes at 120 Hz, and 280 MB.
const MAX_REPLAYED_SAMPLES: usize = 1 << 17;
const MAX_FPS: f64 = 1000.0;
const NOTHING_TRACKED: &str = "has no sample with a head or a body in it";

/// A whole pose stream, converted and ready to stand in for a headset.
#[derive(Clone, Debug)]
pub struct Replay {
    /// Never empty, and from time zero.
    samples: Vec<Tracking>,
    calibrations_s: Vec<f64>,
}

impl Replay {
    /// Converts the stream. One that is too long to hold is cut, with one of the reader's warnings.
    pub fn new(reader: &mut Reader) -> Result<Replay> {
        let (mut fusion, mut samples, mut start_s) = (Fusion::default(), Vec::new(), None);
        let mut calibrations_s = Vec::new();
        for raw in reader.by_ref().take(MAX_REPLAYED_SAMPLES) {
            let raw = raw?;
            let mut sample = fusion.convert(&raw);
            sample.time_s -= *start_s.get_or_insert(sample.time_s);
            calibrations_s.extend(raw.calibrate.then_some(sample.time_s));
            samples.push(sample);
        }
        if reader.next().is_some() {
            reader.warn(format!("only the first {MAX_REPLAYED_SAMPLES} samples are played"));
        }
        let highest_m = samples.iter().filter_map(|sample| Some(sample.head?.position.y)).reduce(f32::max);
        let highest_m = highest_m.ok_or_else(|| reader.error(NOTHING_TRACKED))?;
        let has_size = |sample: &Tracking| sample.eye_height_m.is_some() || sample.proportions.is_some();
        if calibrations_s.is_empty() && !samples.iter().any(has_size) {
            reader.warn_of_guess(highest_m);
        }
        Ok(Replay { samples, calibrations_s })
    }

    /// The time from the first sample to the last.
    pub fn duration_s(&self) -> f64 {
        self.samples.last().map_or(0.0, |last| last.time_s)
    }

    /// The times from the start at which the player asked to be measured.
    pub fn calibrations_s(&self) -> &[f64] {
        &self.calibrations_s
    }

    /// The tracking at a time from the start. The first and last samples hold outside the stream.
    pub fn sample(&self, time_s: f64) -> Tracking {
        let after = self.samples.partition_point(|sample| sample.time_s < time_s).min(self.samples.len() - 1);
        between(&self.samples[after.saturating_sub(1)], &self.samples[after], time_s)
    }
}

fn between(before: &Tracking, after: &Tracking, time_s: f64) -> Tracking {
    let span_s = after.time_s - before.time_s;
    let fraction = if span_s > 0.0 { ((time_s - before.time_s) / span_s).clamp(0.0, 1.0) } else { 1.0 };
    let mut tracking = before.lerp(after, fraction as f32);
    tracking.time_s = time_s;
    tracking
}

/// Solves a stream as it would be solved live: causally, in steps of 1/120 s. The take has `fps` frames a second, or
/// by default as many as the stream has samples, and never more than 1,000.
pub fn solve(reader: &mut Reader, pipeline: &Pipeline, fps: Option<f64>) -> Result<Take> {
    let mut take = Take { fps: STEP_HZ, ..Take::default() };
    let too_long = reader.error("is too long to hold in memory");
    let (proportions, own_fps) = solve_each(reader, pipeline, &mut |frame, face| {
        take.frames.try_reserve(1).map_err(|_| too_long.clone())?;
        if face.is_some() || !take.faces.is_empty() {
            take.faces.resize(take.frames.len(), Face::REST);
            take.faces.push(face.copied().unwrap_or_default());
        }
        take.frames.push(*frame);
        Ok(())
    })?;
    take.proportions = proportions;
    let fps = fps.filter(|fps| *fps > 0.0).map_or(own_fps, |fps| fps.min(MAX_FPS));
    if take.duration_s() * fps > MAX_SOLVED_S * STEP_HZ + 1.0 {
        return Err(reader.error(format!("at {fps} frames a second it is too long to hold; ask for fewer")));
    }
    if fps != STEP_HZ {
        let frames = 0..=(take.duration_s() * fps).round() as usize;
        let face = |frame: usize| {
            let (step, last) = (frame as f64 / fps * STEP_HZ, take.faces.len().checked_sub(1)?);
            let [from, to] = [0, 1].map(|next| &take.faces[last.min(step as usize + next)]);
            Some(from.lerp(to, step.fract() as f32))
        };
        take.faces = frames.clone().filter_map(face).collect();
        (take.frames, take.fps) = (frames.map(|frame| take.sample(frame as f64 / fps)).collect(), fps);
    }
    Ok(take)
}

/// What is handed each step's frame and face.
type Each<'a> = &'a mut dyn FnMut(&TakeFrame, Option<&Face>) -> Result<()>;

/// As [`solve`], but hands over each step of 1/120 s and keeps none. Returns the performer's proportions at the end,
/// and how many samples a second the stream has, up to 120.
pub fn solve_each(reader: &mut Reader, pipeline: &Pipeline, each: Each<'_>) -> Result<(Proportions, f64)> {
    let (mut fusion, mut state) = (Fusion::default(), PipelineState::default());
    let (mut start_s, mut last, mut steps) = (None, None::<Tracking>, 0);
    let (mut intervals_s, mut has_head) = (Vec::new(), false);
    let mut step = |state: &mut PipelineState, tracking: &Tracking| {
        pipeline.run(state, tracking, &Context::new(1.0 / STEP_HZ as f32));
        let (pose, estimated) = (state.performed.pose, state.performed.estimated);
        each(&TakeFrame { pose, estimated, ..TakeFrame::default() }, state.performed_face.as_ref())
    };
    let time_s = |steps: u32| f64::from(steps) / STEP_HZ;
    while let Some(raw) = reader.next() {
        let raw = raw?;
        if raw.calibrate {
            state.calibrate();
        }
        let mut sample = fusion.convert(&raw);
        sample.time_s -= *start_s.get_or_insert(sample.time_s);
        if sample.time_s > MAX_SOLVED_S {
            return Err(
                reader.error(format!("`t` reaches {:.0} s, and the limit is an hour; it is in seconds", sample.time_s))
            );
        }
        let before = last.unwrap_or(sample);
        while time_s(steps) <= sample.time_s {
            step(&mut state, &between(&before, &sample, time_s(steps)))?;
            steps += 1;
        }
        if sample.time_s > before.time_s && intervals_s.len() < 1000 {
            intervals_s.push(sample.time_s - before.time_s);
        }
        (last, has_head) = (Some(sample), has_head || sample.head.is_some());
    }
    let last = last.filter(|_| has_head).ok_or_else(|| reader.error(NOTHING_TRACKED))?;
    if time_s(steps) - last.time_s < 0.5 / STEP_HZ {
        step(&mut state, &last)?;
    }
    if state.height_is_guessed() {
        reader.warn_of_guess(state.proportions.eye_height_m());
    }
    intervals_s.sort_by(f64::total_cmp);
    let own_fps = intervals_s.get(intervals_s.len() / 2).map_or(STEP_HZ, |median_s| (1.0 / median_s).round());
    Ok((state.proportions, own_fps.clamp(1.0, STEP_HZ)))
}
