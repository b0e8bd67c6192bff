//! Where each foot and hand should be, so that it stays put while it touches the floor.

use std::ops::Range;

use echoform_assets::{Bone, BoneMask, Side, TakeFrame};
use glam::{Quat, Vec3, Vec4};

use super::build::Build;
use super::contacts::parts;
use super::settle::Goal;
use super::signal::{pulls, runs};
use crate::figure::Figure;
use crate::math::{heading, level};

/// A limb that is let go is back on its own path when the performer's has moved this far. Less would jerk it.
const RELEASE_M: f32 = 0.5;
/// Time counts toward that as travel at this speed, for a limb that is lifted and held still.
const RELEASE_MPS: f32 = 0.3;
/// And a kick counts as no faster than this, or it would be let go within a few frames.
const FASTEST_MPS: f32 = 2.5;
/// How long a foot takes to get its own rotation back, and the trunk its own place.
const RELEASE_S: f32 = 0.25;
/// A planted foot that tilts less than this is flat, and only badly captured.
const FLAT_RAD: f32 = 0.35;

/// One frame, with the floor at rest at y = 0.
pub struct Shot {
    /// The performer's body.
    pub performed: Figure,
    /// The new body, with its limbs in the performer's directions.
    pub figure: Figure,
    /// What is to be pinned.
    pub touching: BoneMask,
    /// What the result is written into.
    pub frame: TakeFrame,
    /// Where the floor really is.
    pub floor_m: Vec3,
    /// Whether the edit drags planted feet.
    pub is_dragged: bool,
}

impl Shot {
    /// Whether any part of `bone` is to be pinned.
    pub fn touches(&self, bone: Bone) -> bool {
        self.touching & parts(bone) != BoneMask::NONE
    }
}

/// A row of frames for one body.
pub struct Window<'a> {
    pub shots: &'a [Shot],
    pub build: &'a Build,
    /// How many times the performer's travel the body's is.
    pub ratio: f32,
    pub fps: f32,
}

impl Window<'_> {
    pub fn foot(&self, side: Side) -> Vec<Goal> {
        let (foot, toes) = (Bone::LeftFoot.on(side), Bone::LeftToes.on(side));
        let mut goals = self.free(foot);
        self.lay_flat(foot, &mut goals);
        let planted = self.runs(foot);
        for run in &planted {
            // The foot rolls about whichever end is down, from a place that is settled below.
            let (mut ankle_m, mut miss_m) = (Vec3::ZERO, Vec3::ZERO);
            for index in run.clone() {
                let (before, now) = (goals[index.max(run.start + 1) - 1].end.rotation, goals[index].end.rotation);
                let pivot_m =
                    if self.shots[index].touching.contains(toes) { self.build.ball_m(side) } else { Vec3::ZERO };
                ankle_m += level(before * pivot_m - now * pivot_m);
                miss_m += level(goals[index].end.position - ankle_m) / run.len() as f32;
                goals[index].end.position = ankle_m.with_y(self.build.standing_ankle_m(side, now));
            }
            goals[run.clone()].iter_mut().for_each(|goal| goal.end.position += miss_m);
        }
        self.release(foot, &planted, &mut goals);
        goals
    }

    pub fn hand(&self, side: Side) -> Vec<Goal> {
        let hand = Bone::LeftHand.on(side);
        let (mut goals, planted) = (self.free(hand), self.runs(hand));
        for run in &planted {
            let spot_m = self.mean_m(hand, run);
            for index in run.clone() {
                // A wrist above upright fingers stays up, but no higher than the performer's.
                let on_fingers_m = -(goals[index].end.rotation * self.build.fingertips_m(side)).y;
                let height_m = on_fingers_m.min(self.shots[index].performed[hand].position.y * self.ratio);
                goals[index].end.position = spot_m.with_y(height_m.max(self.build.wrist_m));
            }
        }
        self.release(hand, &planted, &mut goals);
        goals
    }

    /// How the whole body should move over the floor for its knees and its seat to stay put.
    pub fn trunk_shifts_m(&self) -> Vec<Vec3> {
        let mut sums = vec![Vec4::ZERO; self.shots.len()];
        for bone in [Bone::Hips, Bone::LeftLowerLeg, Bone::RightLowerLeg] {
            let (resting, mut shifts_m) = (self.runs(bone), vec![Vec3::ZERO; self.shots.len()]);
            for run in &resting {
                let spot_m = self.mean_m(bone, run);
                for index in run.clone() {
                    shifts_m[index] = level(spot_m - self.shots[index].figure[bone].position);
                    sums[index] += shifts_m[index].extend(1.0);
                }
            }
            for (index, pulls) in pulls(&resting, sums.len(), |index| index as f32 / self.fps, RELEASE_S) {
                pulls.into_iter().for_each(|(edge, pull)| sums[index] += shifts_m[edge].extend(1.0) * pull);
            }
        }
        sums.into_iter().map(|sum| sum.truncate() / sum.w.max(1.0)).collect()
    }

    /// How far a joint of the performer has gone by each frame, counting only the frames that `counts` picks.
    pub fn path_m(&self, bone: Bone, counts: impl Fn(&Shot) -> bool) -> Vec<f32> {
        let step_m = |pair: &[Shot]| {
            pair[0].performed[bone].position.distance(pair[1].performed[bone].position).min(FASTEST_MPS / self.fps)
        };
        let steps_m = self.shots.windows(2).map(|pair| if counts(&pair[1]) { step_m(pair) } else { 0.0 });
        let add = |path_m: &mut f32, step_m: f32| {
            *path_m += step_m;
            Some(*path_m)
        };
        std::iter::once(0.0).chain(steps_m.scan(0.0, add)).collect()
    }

    fn free(&self, bone: Bone) -> Vec<Goal> {
        self.shots.iter().map(|shot| Goal { end: shot.figure[bone], hold: 0.0 }).collect()
    }

    fn runs(&self, bone: Bone) -> Vec<Range<usize>> {
        runs(self.shots.len(), |index| self.shots[index].touches(bone))
    }

    fn mean_m(&self, bone: Bone, run: &Range<usize>) -> Vec3 {
        let first_m = self.shots[run.start].figure[bone].position;
        let offsets_m = self.shots[run.clone()].iter().map(|shot| shot.figure[bone].position - first_m);
        first_m + offsets_m.sum::<Vec3>() / run.len() as f32
    }

    /// Keeps a foot from turning while its heel and its toes are both down.
    fn lay_flat(&self, foot: Bone, goals: &mut [Goal]) {
        let own = |index: usize| self.shots[index].figure[foot].rotation;
        let flat = runs(goals.len(), |index| self.shots[index].touching & parts(foot) == parts(foot));
        for run in &flat {
            let sum: Vec4 =
                run.clone().map(|index| Vec4::from(own(index)) * own(index).dot(own(run.start)).signum()).sum();
            let mean = Quat::from_vec4(sum.normalize());
            let rotation = if mean.angle_between(heading(mean)) < FLAT_RAD { heading(mean) } else { mean };
            goals[run.clone()].iter_mut().for_each(|goal| goal.end.rotation = rotation);
        }
        for (index, pulls) in pulls(&flat, goals.len(), |index| index as f32 / self.fps, RELEASE_S) {
            for (edge, pull) in pulls {
                let correction = Quat::IDENTITY.lerp(goals[edge].end.rotation * own(edge).conjugate(), pull);
                goals[index].end.rotation = correction * goals[index].end.rotation;
            }
        }
    }

    /// Leads a limb from each contact to the next. Near one it moves as the performer's does, not as the new body would
    /// swing it, or a short leg on wide hips would sweep the floor at every shuffle.
    fn release(&self, bone: Bone, planted: &[Range<usize>], goals: &mut [Goal]) {
        planted.iter().flat_map(Range::clone).for_each(|index| goals[index].hold = 1.0);
        let path_m = self.path_m(bone, |_| true);
        let progress_m = |index: usize| path_m[index] + RELEASE_MPS * index as f32 / self.fps;
        let performed_m = |index: usize| self.shots[index].performed[bone].position * self.ratio;
        for (index, pulls) in pulls(planted, goals.len(), progress_m, RELEASE_M) {
            let own_m = goals[index].end.position;
            for (edge, pull) in pulls {
                let led_m = goals[edge].end.position + performed_m(index) - performed_m(edge);
                goals[index].end.position += (led_m - own_m) * pull;
                goals[index].hold += pull;
            }
        }
    }
}
