//! Plays a take through its edit.

use std::ops::Range;

use glam::{Quat, Vec3};

use super::seam::Seam;
use super::{Edit, MAX_FRAMES, Marker, Take, TakeFrame};
use crate::{PerBone, Proportions, Rigid};

/// How long before a cut the motion starts easing into what follows it.
const CUT_BLEND_S: f64 = 0.2;
/// Playing in place takes away the hips' path averaged over this long: about a stride, so that its sway remains.
const PATH_WINDOW_S: f64 = 1.0;
const PATH_SAMPLES: u32 = 16;
const FLOOR: Vec3 = Vec3::new(1.0, 0.0, 1.0);

/// A take as its [`Edit`] plays it, sampled without baking: cheap to make again after each change to the edit.
///
/// *Played* time runs from zero to [`Timeline::duration_s`]; *recorded* time is the take's own.
pub struct Timeline<'a> {
    take: &'a Take,
    edit: &'a Edit,
    /// Never empty.
    pieces: Vec<Piece>,
    speed: f64,
    /// The pieces' total length, before the change of speed.
    kept_s: f64,
    /// The travel that a loop sheds along its length in order to end where it began.
    drift_m: Vec3,
}

/// A range that is played without a break.
struct Piece {
    recorded: Range<f64>,
    /// The total length of the pieces before it.
    start_s: f64,
    /// Moves it to where the piece before ended.
    shift_m: Vec3,
    seam: Option<Box<Seam>>,
}

impl<'a> Timeline<'a> {
    /// Prepares `take.edit`.
    pub fn new(take: &'a Take) -> Timeline<'a> {
        Timeline::with_edit(take, &take.edit)
    }

    /// Prepares another edit than the take's own, such as one that is still being made.
    pub fn with_edit(take: &'a Take, edit: &'a Edit) -> Timeline<'a> {
        let kept = edit.kept(take.duration_s());
        let (mut pieces, mut kept_s, mut shift_m) = (Vec::new(), 0.0, Vec3::ZERO);
        for (index, range) in kept.iter().enumerate() {
            let next = kept.get(index + 1);
            let join = next.map(|next| (next, CUT_BLEND_S)).or(edit.loop_blend_s.map(|blend_s| (&kept[0], blend_s)));
            let seam = join.map(|(next, blend_s)| {
                let before = |time_s: f64| recorded(take, edit, (range.end + time_s).max(range.start)).pose;
                let after = |time_s: f64| recorded(take, edit, (next.start + time_s).min(next.end)).pose;
                Box::new(Seam::new(blend_s.max(0.0).min(range.end - range.start), before, after))
            });
            pieces.push(Piece { recorded: range.clone(), start_s: kept_s, shift_m, seam });
            kept_s += range.end - range.start;
            shift_m += next.map_or(Vec3::ZERO, |next| spot_m(take, edit, range.end) - spot_m(take, edit, next.start));
        }
        let speed = edit.speed.max(*Edit::SPEED_RANGE.start()).min(*Edit::SPEED_RANGE.end());
        let mut timeline = Timeline { take, edit, pieces, speed, kept_s, drift_m: Vec3::ZERO };
        if edit.loop_blend_s.is_some() && !edit.root_motion && !edit.in_place {
            timeline.drift_m = timeline.path_m(kept_s) - timeline.path_m(0.0);
        }
        timeline
    }

    /// How long it plays for.
    pub fn duration_s(&self) -> f64 {
        self.kept_s / self.speed
    }

    /// The performer's measurements, mirrored if the take is.
    pub fn proportions(&self) -> Proportions {
        let Proportions { offsets_m, eyes_from_head_m } = self.take.proportions;
        if !self.edit.mirror {
            return self.take.proportions;
        }
        let offsets_m = PerBone::from_fn(|bone| reflected(offsets_m[bone.mirrored()]));
        Proportions { offsets_m, eyes_from_head_m: reflected(eyes_from_head_m) }
    }

    /// The instant of the recording that is seen at a played time.
    pub fn recorded_time_s(&self, played_s: f64) -> f64 {
        self.locate(played_s * self.speed).1
    }

    /// When an instant of the recording is seen, unless it is trimmed or cut away.
    pub fn played_time_s(&self, recorded_s: f64) -> Option<f64> {
        // A marker's time is single precision, and one that is put on a trim point must survive it.
        let slack_s = 1e-6 * recorded_s.abs();
        let piece = self.pieces.get(self.pieces.partition_point(|piece| piece.recorded.end < recorded_s - slack_s))?;
        let into_s = recorded_s - piece.recorded.start;
        (into_s >= -slack_s).then(|| (piece.start_s + into_s).clamp(0.0, self.kept_s) / self.speed)
    }

    /// The body at a played time. The first and last poses hold outside the take.
    pub fn sample(&self, played_s: f64) -> TakeFrame {
        let kept_s = (played_s * self.speed).max(0.0).min(self.kept_s);
        let (piece, recorded_s) = self.locate(kept_s);
        let mut frame = recorded(self.take, self.edit, recorded_s);
        if let Some(seam) = &piece.seam {
            seam.apply(&mut frame.pose, piece.recorded.end - recorded_s);
        }
        frame.pose.hips_m += piece.shift_m;
        if self.edit.in_place {
            frame.pose.hips_m -= self.smooth_path_m(kept_s);
            frame.root = Rigid::IDENTITY;
        } else if self.kept_s > 0.0 {
            frame.pose.hips_m -= self.drift_m * (kept_s / self.kept_s) as f32;
        }
        if self.edit.mirror { mirrored(&frame) } else { frame }
    }

    /// The played take at any frame rate, with nothing left to apply.
    ///
    /// Frames are exactly `1 / fps` apart and the last holds the last pose, so the duration is kept to within half
    /// a frame. If that would be more than [`MAX_FRAMES`], the rate is lowered to fit.
    pub fn bake(&self, fps: f64) -> Take {
        let duration_s = self.duration_s();
        let fps = fps.min((MAX_FRAMES - 1) as f64 / duration_s);
        let last = (duration_s * fps).round() as usize;
        let time_s = |frame: usize| if frame == last { duration_s } else { frame as f64 / fps };
        let marker = |marker: &Marker| {
            let time_s = self.played_time_s(marker.time_s.into())?.min(last as f64 / fps) as f32;
            Some(Marker { time_s, name: marker.name.clone() })
        };
        Take {
            fps,
            proportions: self.proportions(),
            frames: (0..=last).map(|frame| self.sample(time_s(frame))).collect(),
            markers: self.take.markers.iter().filter_map(marker).collect(),
            edit: Edit::default(),
            _more: (),
        }
    }

    fn locate(&self, kept_s: f64) -> (&Piece, f64) {
        let piece = &self.pieces[self.pieces.partition_point(|piece| piece.start_s <= kept_s).saturating_sub(1)];
        (piece, (piece.recorded.start + (kept_s - piece.start_s).max(0.0)).min(piece.recorded.end))
    }

    /// The spot on the floor under the hips.
    fn path_m(&self, kept_s: f64) -> Vec3 {
        let (piece, recorded_s) = self.locate(kept_s);
        spot_m(self.take, self.edit, recorded_s) + piece.shift_m
    }

    fn smooth_path_m(&self, kept_s: f64) -> Vec3 {
        // The window narrows toward each end, so it stays centred and both ends are exactly over the origin.
        let reach_s = (PATH_WINDOW_S / 2.0).min(kept_s).min(self.kept_s - kept_s);
        let offset_s = |sample: u32| reach_s * (f64::from(2 * sample + 1) / f64::from(PATH_SAMPLES) - 1.0);
        (0..PATH_SAMPLES).map(|sample| self.path_m(kept_s + offset_s(sample))).sum::<Vec3>() / PATH_SAMPLES as f32
    }
}

/// The recording at a time, with the root track folded in if the edit asks for it.
fn recorded(take: &Take, edit: &Edit, time_s: f64) -> TakeFrame {
    let frame = take.sample(time_s);
    if !edit.root_motion {
        return frame;
    }
    TakeFrame { pose: frame.pose.transformed(frame.root), root: Rigid::IDENTITY, ..frame }
}

/// The spot on the floor under the hips of [`recorded`], without the cost of the rest of the pose.
fn spot_m(take: &Take, edit: &Edit, time_s: f64) -> Vec3 {
    let Some((before, after, fraction)) = take.around(time_s) else { return Vec3::ZERO };
    let hips_m = before.pose.hips_m.lerp(after.pose.hips_m, fraction);
    let root = if edit.root_motion { before.root.lerp(after.root, fraction) } else { Rigid::IDENTITY };
    root.transform_point(hips_m) * FLOOR
}

fn reflected(point: Vec3) -> Vec3 {
    point.with_x(-point.x)
}

fn mirrored(frame: &TakeFrame) -> TakeFrame {
    let [x, y, z, w] = frame.root.rotation.to_array();
    TakeFrame {
        pose: frame.pose.mirrored(),
        root: Rigid::new(reflected(frame.root.position), Quat::from_xyzw(x, -y, -z, w)),
        estimated: frame.estimated.mirrored(),
        _more: (),
    }
}

#[cfg(test)]
mod tests;
