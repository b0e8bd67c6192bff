//! Moving a capsule along the ground: up and down slopes and steps, and along walls.

use glam::DVec3;

use super::ground::{STEP_TOLERANCE_M, rise};
use super::planes::MAX_PLANES;
use super::{Capsule, Ground, Planes};

/// A longer move is split up, so that it takes stairs one at a time however fast it is.
const STRIDE_M: f64 = 0.1;
/// Bounds the cost of an absurd speed. Longer strides still sweep, so they tunnel through nothing.
const MAX_STRIDES: f64 = 32.0;
/// How far a capsule that is flying off a ramp may be pulled back to it.
const LAUNCH_SNAP_M: f64 = 0.002;

/// The end of a move along the ground.
pub(crate) struct Walked {
    pub base: DVec3,
    /// None if it went over an edge.
    pub ground: Option<Ground>,
    /// The level normals of what blocked it.
    pub walls: Planes,
    /// The part of the height gained that came from steps, not slopes.
    pub stepped: f64,
    /// If it left the ground, the height that the whole move would have gained on the slope that it left.
    pub parting_rise: f64,
}

impl Capsule<'_> {
    /// Walks by a level motion. A slope that would lift that motion by more than `launch_rise` is flown off.
    pub fn walk(&self, base: DVec3, ground: Ground, motion: DVec3, launch_rise: f64) -> Walked {
        let strides = (motion.length() / STRIDE_M).ceil().clamp(1.0, MAX_STRIDES);
        let mut walked =
            Walked { base, ground: Some(ground), walls: Planes::default(), stepped: 0.0, parting_rise: 0.0 };
        let (mut stride, mut ground) = (motion / strides, ground);
        for done in 1..=strides as u32 {
            let from = walked.base;
            let slope_rise = if ground.on_face { ground.rise(stride) } else { 0.0 };
            let (to, walls, reached) = self.stride(from, &ground, stride, slope_rise * strides > launch_rise);
            stride = walls.clip(stride);
            if !walls.0.is_empty() {
                walked.walls = walls;
            }
            (walked.base, walked.ground) = (to, reached);
            let Some(reached) = reached else {
                walked.parting_rise = slope_rise * strides;
                walked.base = self.slide(to, stride.with_y(slope_rise) * (strides - f64::from(done))).base;
                break;
            };
            let gained = to.y - from.y;
            let sudden = gained.abs() > (to - from).with_y(0.0).length() / self.min_up + 0.001;
            if sudden || !(ground.on_face || reached.on_face) {
                walked.stepped += gained;
            }
            ground = reached;
            if stride == DVec3::ZERO {
                break;
            }
        }
        walked
    }

    fn stride(&self, from: DVec3, ground: &Ground, motion: DVec3, launching: bool) -> (DVec3, Planes, Option<Ground>) {
        let footing_y = from.y + ground.footing;
        // Leaving an edge, it is for the snap to say whether there is anything to go down to.
        let floor = if ground.on_face || ground.rise(motion) > 0.0 { ground.normal } else { DVec3::Y };
        let (to, walls) = self.glide(from, floor, motion);
        if !walls.0.is_empty()
            && let Some((over, walls, ground)) = self.step_up(from, footing_y, motion, to)
        {
            return (over, walls, Some(ground));
        }
        let deepest = self.step + motion.length() + STEP_TOLERANCE_M;
        let drop = if launching { LAUNCH_SNAP_M } else { deepest };
        // The drop is measured between surfaces too, or rolling round an edge would add to it.
        let within_a_step =
            |(base, ground): &(DVec3, Ground)| base.y + ground.footing >= footing_y - deepest - self.radius * 0.3;
        let holds = |(_, ground): &(DVec3, Ground)| ground.on_face || !launching;
        match self.drop_to_ground(to, drop, Some(footing_y), motion).filter(within_a_step).filter(holds) {
            Some((base, ground)) => (base, walls, Some(ground)),
            None => (to, walls, None),
        }
    }

    /// Tries a blocked motion again from a step higher, and keeps the result if it is further on and on ground.
    fn step_up(&self, from: DVec3, footing_y: f64, motion: DVec3, blocked: DVec3) -> Option<(DVec3, Planes, Ground)> {
        let top = footing_y + self.step + STEP_TOLERANCE_M;
        let lift = self.headroom(from, (top + self.radius - from.y).max(0.0));
        let (ahead, walls) = self.glide(from + DVec3::Y * lift, DVec3::Y, motion);
        let lost = (from + motion - blocked).dot(motion);
        let is_further = |base: DVec3| (base - blocked).dot(motion) > 0.05 * lost + 1.0e-12;
        if !is_further(ahead) {
            return None;
        }
        let (base, ground) = self.drop_to_ground(ahead, ahead.y - from.y + motion.length(), Some(footing_y), motion)?;
        (is_further(base) && base.y + ground.footing <= top).then_some((base, walls, ground))
    }

    /// Moves along the plane of the floor, taking up any gentler-than-wall surface as the new floor. Walls turn the
    /// motion aside but never lift it. Gives the walls as level normals.
    fn glide(&self, from: DVec3, mut floor: DVec3, motion: DVec3) -> (DVec3, Planes) {
        let (mut at, mut left, mut allowed) = (from, 1.0, motion);
        let (mut obstacles, mut walls) = (Planes::default(), Planes::default());
        for _ in 0..MAX_PLANES {
            let attempt = allowed.with_y(rise(floor, allowed)) * left;
            let Some(touch) = self.cast(at, attempt) else {
                return (at + attempt, walls);
            };
            at += attempt * touch.fraction;
            left *= 1.0 - touch.fraction;
            if touch.contact.normal.y >= self.min_up {
                floor = touch.contact.normal;
            } else {
                obstacles.add(touch.contact.normal);
            }
            // Seen from above, an obstacle blocks across the line where it meets the floor.
            let across = |normal: &DVec3| (*normal - floor * (normal.y / floor.y)).with_y(0.0).try_normalize();
            walls = Planes(obstacles.0.iter().filter_map(across).collect());
            allowed = walls.clip(motion);
        }
        (at, walls)
    }
}
