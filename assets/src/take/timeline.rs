//! Plays a take through its edit.

use std::ops::Range;

use glam::{Quat, Vec3};

use super::props::room_at;
use super::seam::Seam;
use super::source::around;
use super::version::{Moment, Version};
use super::{Edit, Frames, Place, Played, Take, TakeFrame};
use crate::{Bone, Face, PerBone, Proportions, Rigid};

/// How long before a cut the motion starts easing into what follows it.
const CUT_BLEND_S: f64 = 0.2;
/// A winding path is taken away averaged over this long: about a stride, so that its sway remains.
const PATH_WINDOW_S: f64 = 1.0;
const PATH_SAMPLES: u32 = 16;
/// A path that strays further than this from a steady straight line is winding.
const STRAY_M: f32 = 0.6;
const STRAY_SAMPLES: u32 = 64;
/// A body has walked if both feet end this far from where they began. Less is a shift of stance.
const WALKED_M: f32 = 0.25;

/// A take as its [`Edit`] plays it, sampled without baking: cheap to make again after each change to the edit.
///
/// *Played* time runs from zero to [`Timeline::duration_s`]; *recorded* time is the take's own. [`Edit::polish`], and
/// holding planted feet through seams, need inverse kinematics and are left to `echoform_body::polish`.
pub struct Timeline<'a> {
    version: Version<'a>,
    /// Never empty.
    pieces: Vec<Piece>,
    speed: f64,
    /// The pieces' total length, before the change of speed.
    kept_s: f64,
    shed: Shed,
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

/// The travel that is taken away, to play in place or to end a loop where it began.
#[derive(Clone, Copy)]
enum Shed {
    /// `from_m` at first, and `travel_m` more by the end. Under a body that has walked, the floor goes with it.
    Steady { from_m: Vec3, travel_m: Vec3, has_walked: bool },
    /// The path itself, smoothed.
    Winding,
}

impl<'a> Timeline<'a> {
    /// Prepares `take.edit`.
    pub fn new(take: &'a Take) -> Timeline<'a> {
        Timeline::over(take, &take.edit)
    }

    /// Prepares another edit than the take's own, such as one that is still being made.
    pub fn with_edit(take: &'a Take, edit: &'a Edit) -> Timeline<'a> {
        Timeline::over(take, edit)
    }

    /// Prepares an edit of any frames.
    pub fn over(take: &'a dyn Frames, edit: &'a Edit) -> Timeline<'a> {
        let (version, kept) = (Version { take, edit }, edit.kept(take.duration_s()));
        let (mut pieces, mut kept_s, mut shift_m) = (Vec::new(), 0.0, Vec3::ZERO);
        for (index, range) in kept.iter().enumerate() {
            let next = kept.get(index + 1);
            let join = next.map(|next| (next, CUT_BLEND_S)).or(edit.loop_blend_s.map(|blend_s| (&kept[0], blend_s)));
            let seam = join.map(|(next, blend_s)| {
                let before = |time_s: f64| version.at((range.end + time_s).max(range.start));
                let after = |time_s: f64| version.at((next.start + time_s).min(next.end));
                Box::new(Seam::new(blend_s.max(0.0).min(range.end - range.start), before, after))
            });
            pieces.push(Piece { recorded: range.clone(), start_s: kept_s, shift_m, seam });
            kept_s += range.end - range.start;
            shift_m += next.map_or(Vec3::ZERO, |next| version.spot_m(range.end) - version.spot_m(next.start));
        }
        let speed = edit.speed.max(*Edit::SPEED_RANGE.start()).min(*Edit::SPEED_RANGE.end());
        let shed = Shed::Steady { from_m: Vec3::ZERO, travel_m: Vec3::ZERO, has_walked: false };
        let mut timeline = Timeline { version, pieces, speed, kept_s, shed };
        if edit.in_place || (edit.loop_blend_s.is_some() && !edit.root_motion) {
            timeline.shed = timeline.travel_to_shed();
        }
        timeline
    }

    fn travel_to_shed(&self) -> Shed {
        let (edit, proportions) = (self.version.edit, self.version.take.proportions());
        let [first, last] = [0.0, self.kept_s].map(|kept_s| {
            let (piece, recorded_s) = self.locate(kept_s);
            let joints = self.version.at(recorded_s).frame.pose.joints(&proportions);
            [Bone::LeftFoot, Bone::RightFoot].map(|foot| joints[foot].position.with_y(0.0) + piece.shift_m)
        });
        let has_walked = first[0].distance(last[0]).min(first[1].distance(last[1])) > WALKED_M;
        let must_return = has_walked || edit.loop_blend_s.is_some();
        let travel_m = if must_return { self.path_m(self.kept_s) - self.path_m(0.0) } else { Vec3::ZERO };
        if !edit.in_place {
            return Shed::Steady { from_m: Vec3::ZERO, travel_m, has_walked };
        }
        let strays_m = (0..STRAY_SAMPLES).map(|sample| {
            let share = f64::from(sample) / f64::from(STRAY_SAMPLES - 1);
            self.path_m(self.kept_s * share) - travel_m * share as f32
        });
        let strays_m: Vec<Vec3> = strays_m.collect();
        let from_m = strays_m.iter().sum::<Vec3>() / STRAY_SAMPLES as f32;
        let is_steady = strays_m.iter().all(|stray_m| stray_m.distance(from_m) <= STRAY_M);
        if is_steady { Shed::Steady { from_m, travel_m, has_walked } } else { Shed::Winding }
    }

    /// How long it plays for.
    pub fn duration_s(&self) -> f64 {
        self.kept_s / self.speed
    }

    /// The performer's measurements, mirrored if the take is.
    pub fn proportions(&self) -> Proportions {
        let own = self.version.take.proportions();
        if !self.version.edit.mirror {
            return own;
        }
        let offsets_m = PerBone::from_fn(|bone| reflected(own.offsets_m[bone.mirrored()]));
        Proportions { offsets_m, eyes_from_head_m: reflected(own.eyes_from_head_m) }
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
        self.sample_with_floor(played_s).0
    }

    /// As [`Timeline::sample`], with where the floor has got to: a planted foot moves as that point does, and stands
    /// at its height. It stays at the origin unless the take is a treadmill or travels up or down.
    pub fn sample_with_floor(&self, played_s: f64) -> (TakeFrame, Vec3) {
        let (Moment { frame, floor_m, .. }, belt_m) = self.moment(played_s);
        let floor_m = belt_m.with_y(floor_m);
        if self.version.edit.mirror { (mirrored(&frame), reflected(floor_m)) } else { (frame, floor_m) }
    }

    /// The face at a played time, if the take has one.
    pub fn face(&self, played_s: f64) -> Option<Face> {
        let take = self.version.take;
        let at = |time_s: f64| {
            let (before, after, fraction) = around(take, time_s)?;
            Some(take.face(before)?.lerp(&take.face(after)?, fraction))
        };
        let (piece, recorded_s) = self.locate(played_s * self.speed);
        let mut face = at(recorded_s)?;
        let share = piece.seam.as_ref().map_or(0.0, |seam| seam.share(piece.recorded.end - recorded_s));
        if share > 0.0 {
            let next = self.pieces.partition_point(|other| other.recorded.start <= piece.recorded.start);
            face = face.lerp(&at(self.pieces[next % self.pieces.len()].recorded.start)?, share);
        }
        Some(if self.version.edit.mirror { face.mirrored() } else { face })
    }

    /// Where each of the take's props is at a played time, beside the frame that [`Timeline::sample`] gives.
    pub fn places(&self, played_s: f64) -> impl Iterator<Item = Option<Place>> {
        let (take, is_mirrored) = (self.version.take, self.version.edit.mirror);
        let (before, after, fraction) = around(take, self.recorded_time_s(played_s)).unwrap_or_default();
        let new_from_old = self.new_from_old(played_s);
        take.props().iter().map(move |track| {
            let place = match (track.at(before), track.at(after)) {
                (Some(Place::Loose(from)), Some(Place::Loose(to))) => Place::Loose(from.lerp(to, fraction)),
                (from, to) => (if fraction < 0.5 { from } else { to })?,
            };
            Some(match place {
                Place::Loose(loose) if is_mirrored => Place::Loose(reflected_rigid(new_from_old * loose)),
                Place::Loose(loose) => Place::Loose(new_from_old * loose),
                Place::Held { side, hand_from_prop } if is_mirrored => {
                    Place::Held { side: side.other(), hand_from_prop: reflected_rigid(hand_from_prop) }
                }
                held => held,
            })
        })
    }

    /// Where the room is at a played time: a prop that rests moves as this does.
    pub(super) fn room(&self, played_s: f64) -> Rigid {
        let take = self.version.take;
        let (before, after, fraction) = around(take, self.recorded_time_s(played_s)).unwrap_or_default();
        let room =
            self.new_from_old(played_s) * room_at(take.props(), before).lerp(room_at(take.props(), after), fraction);
        if self.version.edit.mirror { reflected_rigid(room) } else { room }
    }

    /// Takes a loose prop's recorded place to its played one, before mirroring.
    fn new_from_old(&self, played_s: f64) -> Rigid {
        let (moment, _) = self.moment(played_s);
        moment.frame.root * moment.stage_from_origin
    }

    /// Whether the edit drags planted feet at a played time: in a seam, or while a loop eases back to where it began.
    pub fn drags_feet(&self, played_s: f64) -> bool {
        let (piece, recorded_s) = self.locate(played_s * self.speed);
        piece.seam.as_ref().is_some_and(|seam| seam.share(piece.recorded.end - recorded_s) > 0.0)
            || matches!(self.shed, Shed::Steady { travel_m, has_walked: false, .. } if travel_m != Vec3::ZERO)
    }

    /// How fast the floor runs under a body that walks on the spot, if it runs steadily. Move a character that fast,
    /// and its planted feet stand still.
    pub fn treadmill_mps(&self) -> Option<f32> {
        match self.shed {
            Shed::Steady { travel_m, has_walked: true, .. } => Some(travel_m.length() / self.duration_s() as f32),
            _ => None,
        }
    }

    /// The played take at any frame rate, worked out as it is read.
    ///
    /// Frames are exactly `1 / fps` apart and the last holds the last pose, so the duration is kept to within half
    /// a frame. If that would be more than [`super::MAX_FRAMES`], the rate is lowered to fit.
    pub fn at_rate(&self, fps: f64) -> Played<'a> {
        Played::new(Timeline::over(self.version.take, self.version.edit), self.version.take, fps)
    }

    /// [`Timeline::at_rate`] in memory, with nothing left to apply.
    pub fn bake(&self, fps: f64) -> Take {
        self.at_rate(fps).to_take()
    }

    /// A played instant before mirroring, and how far the floor has run.
    fn moment(&self, played_s: f64) -> (Moment, Vec3) {
        let kept_s = (played_s * self.speed).max(0.0).min(self.kept_s);
        let (piece, recorded_s) = self.locate(kept_s);
        let mut moment = self.version.at(recorded_s);
        if let Some(seam) = &piece.seam {
            seam.apply(&mut moment, piece.recorded.end - recorded_s);
        }
        let (shed_m, carries_floor) = match self.shed {
            Shed::Steady { from_m, travel_m, has_walked } => {
                (from_m + travel_m * (kept_s / self.kept_s.max(f64::MIN_POSITIVE)) as f32, has_walked)
            }
            Shed::Winding => (self.smooth_path_m(kept_s), true),
        };
        moment.frame.pose.hips_m += piece.shift_m - shed_m;
        moment.stage_from_origin.position += piece.shift_m - shed_m;
        if self.version.edit.in_place {
            moment.frame.root = Rigid::IDENTITY;
        }
        (moment, if carries_floor { -shed_m } else { Vec3::ZERO })
    }

    fn locate(&self, kept_s: f64) -> (&Piece, f64) {
        let piece = &self.pieces[self.pieces.partition_point(|piece| piece.start_s <= kept_s).saturating_sub(1)];
        (piece, (piece.recorded.start + (kept_s - piece.start_s).max(0.0)).min(piece.recorded.end))
    }

    /// The spot on the floor under the hips.
    fn path_m(&self, kept_s: f64) -> Vec3 {
        let (piece, recorded_s) = self.locate(kept_s);
        self.version.spot_m(recorded_s) + piece.shift_m
    }

    fn smooth_path_m(&self, kept_s: f64) -> Vec3 {
        // The window narrows toward each end, so it stays centred and both ends are exactly over the origin.
        let reach_s = (PATH_WINDOW_S / 2.0).min(kept_s).min(self.kept_s - kept_s);
        let offset_s = |sample: u32| reach_s * (f64::from(2 * sample + 1) / f64::from(PATH_SAMPLES) - 1.0);
        (0..PATH_SAMPLES).map(|sample| self.path_m(kept_s + offset_s(sample))).sum::<Vec3>() / PATH_SAMPLES as f32
    }
}

fn reflected(point: Vec3) -> Vec3 {
    point.with_x(-point.x)
}

fn reflected_rigid(rigid: Rigid) -> Rigid {
    let [x, y, z, w] = rigid.rotation.to_array();
    Rigid::new(reflected(rigid.position), Quat::from_xyzw(x, -y, -z, w))
}

fn mirrored(frame: &TakeFrame) -> TakeFrame {
    TakeFrame {
        pose: frame.pose.mirrored(),
        root: reflected_rigid(frame.root),
        estimated: frame.estimated.mirrored(),
        _more: (),
    }
}

#[cfg(test)]
mod tests;
