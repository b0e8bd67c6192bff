//! Plays a take onto a body with its contacts kept, a window of frames at a time.

use std::ops::Range;

use echoform_assets::take::{Edit, Frames, Packed, Packer, Played, Timeline};
use echoform_assets::{Bone, Result, Rigid, Side, TakeFrame};
use glam::{Quat, Vec3};

use super::build::{ARMS, Build, LIMBS, SUPPORTS, hip_height_m, shifted};
use super::contacts::{Contacts, parts};
use super::pin::{Shot, Window};
use super::settle::{self, Goals};
use super::signal::{blur, runs};
use super::stand::stand;
use super::{Physique, Progress, hands, props};
use crate::math::level;

/// This many frames are solved together, which takes about 15 MB.
const WINDOW_FRAMES: isize = 4096;
/// A window looks this far past both its ends, so that it agrees with its neighbours.
const MARGIN_S: f64 = 3.0;
/// What two windows still disagree on is made up while the limb moves this far through the air.
const TIE_M: f32 = 0.3;
/// A body that is deeper than this has gone down a step, and is not sunk.
const DEEPEST_M: f32 = 0.15;
/// The trunk's shift is smoothed over each of these times in turn, and made to reach again in between.
const TRUNK_BLURS_S: [f32; 3] = [0.16, 0.1, 0.05];
const HAND_BLUR_S: f32 = 0.05;

struct Solver<'a> {
    played: Played<'a>,
    edit: &'a Edit,
    contacts: Contacts,
    physique: Option<&'a Physique>,
    performer: Build,
    build: Build,
    ratio: f32,
    /// How far over the floor one time round a loop goes. None unless it loops.
    lap_m: Option<Vec3>,
}

/// How a frame came out, for the next window to begin with, and for a loop to end with.
#[derive(Clone, Copy)]
struct Knot {
    goals: Goals,
    shift_m: Vec3,
}

pub fn solve(
    take: &dyn Frames,
    edit: &Edit,
    fps: f64,
    physique: Option<&Physique>,
    progress: Progress,
) -> Result<Packed> {
    let played = Timeline::over(take, edit).at_rate(fps);
    let performer = Build::average(&played.proportions());
    let build = physique.map_or(performer, |physique| physique.build);
    let last = played.frame_count() as isize - 1;
    let spot_m = |index: isize| {
        let (frame, floor_m) = played.timeline().sample_with_floor(played.time_s(index as usize));
        level(frame.pose.hips_m - floor_m)
    };
    let lap_m = (edit.loop_blend_s.is_some() && last > 1).then(|| spot_m(last) - spot_m(0));
    let (contacts, ratio) = (
        Contacts::find(take, edit).without_ignored(edit),
        hip_height_m(&build.proportions) / hip_height_m(&performer.proportions),
    );
    let solver = Solver { played, edit, contacts, physique, performer, build, ratio, lap_m };

    let mut packer = Packer::new(solver.played.fps(), &build.proportions)?;
    // Each window ends on the frame that the next begins with. They are of one length, so that none is too short to tie.
    let count = (last + WINDOW_FRAMES - 1).div_euclid(WINDOW_FRAMES).max(1);
    let (mut first_knot, mut knot) = (None, None);
    for window in 0..count {
        progress(window as f32 / count as f32)?;
        let (start, end) = (last * window / count, last * (window + 1) / count);
        let (frames, knots) = solver.window(start..end, knot, first_knot);
        (first_knot, knot) = (first_knot.or(Some(knots[0])), Some(knots[1]));
        for (frame, index) in frames.iter().zip(start as usize..).skip((window > 0).into()) {
            packer.push(frame, solver.played.face(index).as_ref(), None)?;
        }
    }
    let mut result = packer.finish(&build.proportions)?;
    let tracks = solver.played.props();
    result.props =
        props::refitted(tracks, &performer.proportions, &build, &result, |index| solver.played.frame(index)).into();
    result.markers = solver.played.markers().to_vec();
    Ok(result)
}

impl Solver<'_> {
    /// The frames from `span.start` to `span.end`, both included, and the knots at those two.
    fn window(&self, span: Range<isize>, before: Option<Knot>, first: Option<Knot>) -> (Vec<TakeFrame>, [Knot; 2]) {
        let (last, fps) = (self.played.frame_count() as isize - 1, self.played.fps() as f32);
        let margin = (MARGIN_S * self.played.fps()).ceil() as isize;
        let (from, to) = (span.start - margin, span.end + margin);
        let (from, to) = if self.lap_m.is_some() { (from, to) } else { (from.max(0), to.min(last)) };
        let (start, end) = ((span.start - from) as usize, (span.end - from) as usize);
        let mut shots: Vec<Shot> = (from..=to).map(|index| self.shot(index)).collect();
        if self.edit.polish {
            stand(&mut shots, &self.performer, &self.build, fps);
        } else {
            pin_only_the_dragged(&mut shots);
        }

        let window = Window { shots: &shots, build: &self.build, ratio: self.ratio, fps };
        let limbs =
            [window.foot(Side::Left), window.foot(Side::Right), window.hand(Side::Left), window.hand(Side::Right)];
        let mut goals: Vec<Goals> = (0..shots.len()).map(|at| limbs.each_ref().map(|limb| limb[at])).collect();
        if let Some(before) = before {
            tie_limbs(&window, &mut goals, before.goals, start, end);
        }
        let closing_m = self.lap_m.filter(|_| span.end == last).map(|lap_m| lap_m * self.ratio);
        if let Some(lap_m) = closing_m {
            let mut opening = first.map_or(goals[start], |knot| knot.goals);
            opening.iter_mut().for_each(|goal| goal.end.position += lap_m);
            tie_limbs(&window, &mut goals, opening, end, start);
        }
        let knot_goals = [goals[start], goals[end]];
        for (goals, shot) in goals.iter_mut().zip(&shots).filter(|_| self.edit.polish) {
            self.keep_tracked_wrists(goals, shot);
            settle::lift(goals, &self.build);
        }

        let mut shifts_m = window.trunk_shifts_m();
        for blur_s in TRUNK_BLURS_S {
            for ((shift_m, shot), goals) in shifts_m.iter_mut().zip(&shots).zip(&goals) {
                *shift_m = settle::trunk_shift_m(&shot.figure, goals, &self.build, *shift_m, self.edit.polish);
            }
            blur(&mut shifts_m, blur_s * fps);
        }
        let opening_m = before.map_or(shifts_m[start], |knot| knot.shift_m);
        let ending_m = closing_m.map_or(shifts_m[end], |_| first.map_or(opening_m, |knot| knot.shift_m));
        let misses_m = [opening_m - shifts_m[start], ending_m - shifts_m[end]];
        for (at, shift_m) in shifts_m[start..=end].iter_mut().enumerate() {
            *shift_m += misses_m[0].lerp(misses_m[1], at as f32 / (end - start).max(1) as f32);
        }
        let knots =
            [(knot_goals[0], opening_m), (knot_goals[1], ending_m)].map(|(goals, shift_m)| Knot { goals, shift_m });

        for ((shot, goals), shift_m) in shots.iter_mut().zip(&mut goals).zip(shifts_m) {
            shot.figure = shifted(&shot.figure, shift_m);
            goals.iter_mut().for_each(|goal| goal.end.position = goal.after_shift_m(shift_m));
        }
        if self.edit.polish && self.physique.is_some() {
            self.place_hands(&shots, &mut goals, fps);
        }
        let finish = |at: usize| {
            let (Shot { figure, frame, floor_m, .. }, goals) = (&mut shots[at], &mut goals[at]);
            if self.edit.polish {
                settle::lift(goals, &self.build);
            }
            settle::reach(figure, goals, &self.build);
            if self.edit.polish {
                settle::lift_tips(figure, &self.build);
                settle::open_hands(figure, &self.build, &mut frame.pose);
            }
            figure.store(&mut frame.pose);
            frame.pose.hips_m += *floor_m * self.ratio;
            frame.root.position *= self.ratio;
            *frame
        };
        ((start..=end).map(finish).collect(), knots)
    }

    /// Outside a loop's own frames, it has gone round again.
    fn shot(&self, index: isize) -> Shot {
        let (last, timeline) = (self.played.frame_count() as isize - 1, self.played.timeline());
        let laps = if (0..=last).contains(&index) { 0 } else { index.div_euclid(last) };
        let time_s = self.played.time_s((index - laps * last) as usize);
        let (mut frame, mut floor_m) = timeline.sample_with_floor(time_s);
        floor_m -= self.lap_m.unwrap_or_default() * laps as f32;
        let figure = self.performer.figure(&frame.pose);
        let lowest_m =
            SUPPORTS.map(|bone| self.performer.clearance_m(&figure, bone)).into_iter().fold(f32::MAX, f32::min);
        floor_m.y = floor_m.y.min(lowest_m + DEEPEST_M);
        frame.pose.hips_m -= floor_m;
        let mut pose = frame.pose;
        match self.physique.filter(|_| !self.edit.polish) {
            Some(physique) => pose = physique.retarget.fit(&self.performer.proportions, &pose),
            None => pose.hips_m *= self.ratio,
        }
        // A loop's last frame is its first.
        let touching_s = if self.lap_m.is_some() && index == last { 0.0 } else { time_s };
        let touching = self.contacts.at(timeline.recorded_time_s(touching_s));
        let touching = if self.edit.mirror { touching.mirrored() } else { touching };
        let (performed, figure) = (shifted(&figure, -floor_m), self.build.figure(&pose));
        Shot { performed, figure, touching, frame, floor_m, is_dragged: timeline.drags_feet(time_s) }
    }

    /// On the performer's own body, a tracked wrist on an estimated arm is the surest thing there is, so it stays.
    fn keep_tracked_wrists(&self, goals: &mut Goals, shot: &Shot) {
        for (arm, goal) in LIMBS.iter().zip(goals).skip(ARMS).filter(|_| self.physique.is_none()) {
            if shot.frame.estimated.contains(arm.lower) {
                let miss_m = shot.performed[arm.end].position - shot.figure[arm.end].position;
                goal.end.position += miss_m * (1.0 - goal.hold);
            }
        }
    }

    fn place_hands(&self, shots: &[Shot], goals: &mut [Goals], fps: f32) {
        let shifts_m = shots
            .iter()
            .zip(&*goals)
            .map(|(shot, goals)| hands::shifts_m(&shot.figure, goals, &self.build, &shot.performed, &self.performer));
        let mut shifts_m: (Vec<_>, Vec<_>) = shifts_m.map(|[left_m, right_m]| (left_m, right_m)).unzip();
        for (arm, shifts_m) in (ARMS..).zip([&mut shifts_m.0, &mut shifts_m.1]) {
            blur(shifts_m, HAND_BLUR_S * fps);
            for (goals, &shift_m) in goals.iter_mut().zip(&*shifts_m) {
                goals[arm].end.position += shift_m * (1.0 - goals[arm].hold);
            }
        }
    }
}

/// Without polish, only the contacts that an edit would drag are held.
fn pin_only_the_dragged(shots: &mut [Shot]) {
    let whole_limbs =
        LIMBS.map(|limb| limb.end).into_iter().chain([Bone::Hips, Bone::LeftLowerLeg, Bone::RightLowerLeg]);
    for bone in whole_limbs {
        for run in runs(shots.len(), |at| shots[at].touches(bone)) {
            if !shots[run.clone()].iter().any(|shot| shot.is_dragged) {
                shots[run].iter_mut().for_each(|shot| shot.touching = shot.touching & !parts(bone));
            }
        }
    }
}

/// Brings the goals at frame `tied` to `wanted`, by a change that is gone at frame `free`. A limb sheds it as it moves
/// through the air, or if it never does, evenly.
fn tie_limbs(window: &Window, goals: &mut [Goals], wanted: Goals, tied: usize, free: usize) {
    for (limb, wanted) in wanted.into_iter().enumerate().filter(|_| tied != free) {
        let bone = LIMBS[limb].end;
        let path_m = window.path_m(bone, |shot| !shot.touches(bone));
        let progress_m = |at: usize| path_m[at] - path_m[tied] + 1e-3 * (at as f32 - tied as f32) / window.fps;
        let (own, total_m) = (goals[tied][limb].end, progress_m(free).clamp(-TIE_M, TIE_M));
        let miss = Rigid::new(wanted.end.position - own.position, wanted.end.rotation * own.rotation.conjugate());
        for (at, goals) in goals.iter_mut().enumerate() {
            let share = (1.0 - progress_m(at) / total_m).clamp(0.0, 1.0);
            goals[limb].end.position += miss.position * share;
            goals[limb].end.rotation = Quat::IDENTITY.lerp(miss.rotation, share) * goals[limb].end.rotation;
        }
    }
}
