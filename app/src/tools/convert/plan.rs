//! One recording and the command line's edits, made into one edit to play.

use std::sync::Arc;

use echoform_assets::take::{self, Edit, Frames, Packed, Timeline};
use echoform_assets::{Bone, Error, Proportions, Result};
use echoform_body::polish::{self, Physique};

use super::ConvertArgs;
use crate::files::motion::Recording;

pub struct Plan {
    pub frames: Arc<dyn Frames + Send>,
    pub edit: Edit,
    pub fps: f64,
    /// The part that `--find-loop` picked.
    found_s: Option<std::ops::Range<f64>>,
}

impl Plan {
    /// `own` is the recording's edit, which comes first.
    pub fn new(
        recording: &Recording,
        own: Edit,
        args: &ConvertArgs,
        physique: Option<&Physique>,
        check: &dyn Fn() -> Result<()>,
    ) -> Result<Plan> {
        let (mut frames, mut edit) = (recording.frames.clone(), args.timing());
        let fps = args.fps.unwrap_or(recording.fps);
        if edit == Edit::default() {
            return Ok(Plan { frames, edit: own, fps, found_s: None });
        }
        // This is also what lets a loop keep its travel, even once that is folded in.
        edit.root_motion = own.root_motion;
        let is_untimed = Timeline::over(&*frames, &own).duration_s() == frames.duration_s()
            && (own.speed, own.loop_blend_s, own.mirror, own.in_place) == (1.0, None, false, false);
        if is_untimed {
            (edit.polish, edit.tracked_only, edit.upper_body) = (own.polish, own.tracked_only, own.upper_body);
            edit.ignored_contacts = own.ignored_contacts;
        } else {
            // Polish is for one body, so it is done on the one that is asked for. Fitting that again changes nothing.
            let played = polish::play(&*frames, &own, frames.fps(), physique.filter(|_| own.polish), &mut |_| check())?;
            let played = Packed::of(&*{ played })?;
            frames = Arc::new(played);
        }
        let (start_s, duration_s) = (edit.start_s, frames.duration_s());
        if start_s > duration_s {
            return Err(Error::new(format!("--from {start_s} is past its end, at {duration_s:.2} s")));
        }
        if let Some(end_s) = edit.end_s.filter(|&end_s| end_s < start_s) {
            return Err(Error::new(format!("--to {end_s} is before --from {start_s}")));
        }
        let too_short = || Error::new("it is too short to find a loop in");
        let found_s = args.find_loop.then(|| take::find_loop(&*frames, &edit).ok_or_else(too_short)).transpose()?;
        if let Some(found_s) = &found_s {
            (edit.start_s, edit.end_s) = (found_s.start, Some(found_s.end));
        }
        Ok(Plan { frames, edit, fps, found_s })
    }

    /// Its length and rate; and how to use it, if it is a loop or a treadmill on a body of these proportions.
    pub fn summary(&self, body: Option<&Proportions>) -> String {
        let timeline = Timeline::over(&*self.frames, &self.edit);
        let mut summary =
            format!("{:.2} s at {} frames a second", timeline.duration_s(), (self.fps * 100.0).round() / 100.0);
        if let Some(found_s) = &self.found_s {
            summary += &format!(", looping from {:.3} to {:.3} s", found_s.start, found_s.end);
        }
        if let Some(speed_mps) = timeline.treadmill_mps() {
            let hip_m = |body: &Proportions| body.rest_position_m(Bone::LeftUpperLeg).y;
            let ratio = body.map_or(1.0, |body| hip_m(body) / hip_m(&timeline.proportions()));
            summary += &format!(", on a treadmill at {:.3} m/s", speed_mps * ratio);
        }
        summary
    }
}
