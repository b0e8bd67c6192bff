//! Keeps the stage fixed to the room while the runtime's own origin jumps.

use glam::{Quat, Vec3};

use crate::{Pose, pose};

/// A runtime that does not say how its origin moved is often wrong about when, too, by up to this long.
const TIMING_DOUBT_S: f64 = 0.3;
/// No neck or pair of legs is faster than these between two frames.
const HEAD_SPEED_MPS: f32 = 3.0;
const HEAD_TURN_RADPS: f32 = 8.0;

/// A turn about the vertical followed by a move: the only way in which a level space can change.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Shift {
    pub turn: Quat,
    pub offset_m: Vec3,
}

impl Shift {
    pub fn apply(self, inner: Pose) -> Pose {
        pose::new(self.turn * pose::position(inner) + self.offset_m, self.turn * pose::rotation(inner))
    }

    /// The shift that gives `from` the position and heading of `to`.
    pub fn between(from: Pose, to: Pose) -> Shift {
        let turn = (pose::heading(to) * pose::heading(from).conjugate()).normalize();
        Shift { turn, offset_m: pose::position(to) - turn * pose::position(from) }
    }

    fn after(self, inner: Shift) -> Shift {
        Shift { turn: (self.turn * inner.turn).normalize(), offset_m: self.turn * inner.offset_m + self.offset_m }
    }
}

/// Follows one reference space through its changes of origin.
#[derive(Clone, Debug, Default)]
pub(crate) struct Anchor {
    pub stage_from_space: Shift,
    /// The runtime knows where the floor is, so a change of height is a correction and is let through.
    has_floor: bool,
    /// Changes that have been announced: when, and the new origin in the old space if the runtime said.
    announced: Vec<(f64, Option<Pose>)>,
    /// The last head and its time, in the space as it then was.
    last_head: Option<(f64, Pose)>,
    /// A leap of the head that nothing has explained yet, and its time.
    unexplained: Option<(f64, Shift)>,
    /// An announced change has not shown yet; a leap before this time is that change.
    expected_until_s: f64,
}

impl Anchor {
    pub fn new(stage_from_space: Shift, has_floor: bool) -> Anchor {
        let mut anchor = Anchor { stage_from_space, has_floor, ..Anchor::default() };
        anchor.cancel(Shift::default());
        anchor
    }

    pub fn announce(&mut self, time_s: f64, old_from_new: Option<Pose>) {
        self.announced.push((time_s, old_from_new));
    }

    /// Takes a frame's head, as the runtime located it. Returns whether the origin changed.
    pub fn update(&mut self, time_s: f64, head: Pose) -> bool {
        let mut described = false;
        let mut undescribed = false;
        while let Some(due) = self.announced.iter().position(|change| change.0 <= time_s) {
            match self.announced.remove(due).1 {
                Some(origin) => {
                    self.cancel(Shift { turn: pose::heading(origin), offset_m: pose::position(origin) });
                    described = true;
                }
                None => undescribed = true,
            }
        }
        let Some((last_s, last)) = self.last_head.replace((time_s, head)) else { return described };
        if described {
            return true;
        }
        // All that is left to go by is that the head cannot have gone far since the last frame.
        let step = Shift::between(head, last);
        let leapt = is_leap(last, head, (time_s - last_s) as f32);
        if undescribed {
            let early = self.unexplained.take().filter(|leap| !leapt && time_s - leap.0 < TIMING_DOUBT_S);
            self.cancel(early.map_or(step, |leap| leap.1));
            self.expected_until_s = if leapt || early.is_some() { 0.0 } else { time_s + TIMING_DOUBT_S };
        } else if leapt && time_s < self.expected_until_s {
            self.cancel(step);
            self.expected_until_s = 0.0;
        } else if leapt {
            self.unexplained = Some((time_s, step));
        }
        undescribed
    }

    fn cancel(&mut self, old_from_new: Shift) {
        self.stage_from_space = self.stage_from_space.after(old_from_new);
        if self.has_floor {
            self.stage_from_space.offset_m.y = 0.0;
        }
    }
}

fn is_leap(from: Pose, to: Pose, elapsed_s: f32) -> bool {
    pose::position(from).distance(pose::position(to)) > 0.02 + HEAD_SPEED_MPS * elapsed_s
        || pose::heading(from).angle_between(pose::heading(to)) > 0.03 + HEAD_TURN_RADPS * elapsed_s
}

#[cfg(test)]
mod tests {
    use super::*;

    const FRAME_S: f64 = 1.0 / 90.0;
    const MOVES_AT: u32 = 30;

    /// The worst error in metres or radians from frame `judged_from` on, as a strolling head is recentred.
    fn worst_error(announced_at: u32, described: bool, judged_from: u32) -> f32 {
        let origin = pose::new(Vec3::new(0.8, 0.0, -1.5), Quat::from_rotation_y(2.0));
        let new_from_old = Shift::between(origin, pose::new(Vec3::ZERO, Quat::IDENTITY));
        let mut anchor = Anchor::new(Shift::default(), true);
        let mut worst = 0f32;
        for frame in 0..90 {
            let time_s = 100.0 + f64::from(frame) * FRAME_S;
            let looking = Quat::from_rotation_y(0.002 * frame as f32) * Quat::from_rotation_x(-1.2);
            let truth = pose::new(Vec3::new(0.003 * frame as f32, 1.6, 0.2), looking);
            if frame == announced_at {
                anchor.announce(time_s - 0.001, described.then_some(origin));
            }
            let reported = if frame >= MOVES_AT { new_from_old.apply(truth) } else { truth };
            assert_eq!(anchor.update(time_s, reported), frame == announced_at);
            let seen = anchor.stage_from_space.apply(reported);
            if frame >= judged_from {
                let turn = (pose::rotation(seen).conjugate() * looking).xyz().length() * 2.0;
                worst = worst.max(pose::position(seen).distance(pose::position(truth))).max(turn);
            }
        }
        worst
    }

    #[test]
    fn a_described_change_is_cancelled_exactly() {
        assert!(worst_error(MOVES_AT, true, 0) < 1e-5);
    }

    #[test]
    fn an_undescribed_change_costs_one_frame_of_motion() {
        assert!(worst_error(MOVES_AT, false, 0) < 0.004);
    }

    #[test]
    fn a_change_announced_early_or_late_is_still_cancelled() {
        assert!(worst_error(MOVES_AT - 5, false, 0) < 0.008);
        assert!(worst_error(MOVES_AT + 5, false, MOVES_AT + 5) < 0.004);
    }

    #[test]
    fn a_change_waits_for_its_time() {
        let head = pose::new(Vec3::Y, Quat::IDENTITY);
        let mut anchor = Anchor::new(Shift::default(), true);
        anchor.announce(2.0, Some(pose::new(Vec3::X, Quat::IDENTITY)));
        assert!(!anchor.update(1.99, head));
        assert_eq!(anchor.stage_from_space, Shift::default());
        assert!(anchor.update(2.0, head));
    }

    #[test]
    fn only_a_space_without_a_floor_keeps_its_height() {
        for (has_floor, height_m) in [(true, 0.0), (false, 0.4)] {
            let mut anchor = Anchor::new(Shift::default(), has_floor);
            anchor.announce(0.0, Some(pose::new(Vec3::Y * 0.4, Quat::IDENTITY)));
            anchor.update(1.0, pose::new(Vec3::Y, Quat::IDENTITY));
            assert_eq!(anchor.stage_from_space.offset_m.y, height_m);
        }
    }
}
