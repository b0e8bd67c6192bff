//! Holds the frame rate by giving up parts of the picture while the GPU is too slow, and taking them back.
//!
//! It moves along one ladder. A step down is quick, because late frames make people ill. A step up waits until the GPU
//! has long had room for what that step was seen to cost, because going back and forth is what flickers.

/// The share of a refresh period above which a frame risks being late. The compositor needs the GPU too.
const TOO_BUSY: f32 = 0.9;
/// A step up must be expected to leave the GPU less busy than this. Nearer to `TOO_BUSY`, noise would undo it.
const COMFORTABLE: f32 = 0.8;
/// The median of this many frames is one reading, so that a few slow ones, as when a model loads, change nothing.
const WINDOW: usize = 9;
/// The GPU's times arrive this many frames late at most, and those from before a step say nothing of it.
const STALE_FRAMES: u8 = 3;
const CALM_S: f32 = 2.0;
/// What a step up is taken to cost, as a ratio of GPU times, when it is not known. Nothing is taken to cost less.
const USUAL_COST: f32 = 1.1;
/// A cost is doubted after this much calm, since the scene may have changed. Each doubt doubles the wait for the next.
const FIRST_DOUBT_S: f32 = 30.0;
/// Particles come back over about a second, so that a cloud does not pop.
const PARTICLES_PER_S: f32 = 0.5;

/// How much of the picture is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Allowance {
    /// Levels of foveation beyond the player's setting.
    pub more_foveation: u8,
    /// A share of the preset's.
    pub particles: f32,
    /// A share of each side of the image.
    pub area: f32,
    pub shadows: bool,
    pub mirror: bool,
}

const fn rung(more_foveation: u8, particles: f32, area: f32, shadows: bool, mirror: bool) -> Allowance {
    Allowance { more_foveation, particles, area, shadows, mirror }
}

/// What is least missed goes first, and the mirror, in which a performer works, last. The area stops at 0.7 because a
/// smaller picture's middle would leave the sharp part of the foveation.
const LADDER: [Allowance; 9] = [
    rung(0, 1.0, 1.0, true, true),
    rung(1, 1.0, 1.0, true, true),
    rung(1, 0.5, 1.0, true, true),
    rung(2, 0.25, 1.0, true, true),
    rung(2, 0.25, 0.9, true, true),
    rung(2, 0.25, 0.8, true, true),
    rung(3, 0.25, 0.8, false, true),
    rung(3, 0.1, 0.7, false, true),
    rung(3, 0.1, 0.7, false, false),
];

/// What is known of the step from one rung up to the next.
#[derive(Clone, Copy, Debug)]
struct Step {
    cost: f32,
    doubted_after_s: f32,
}

#[derive(Clone, Debug)]
pub(super) struct Governor {
    level: usize,
    particles: f32,
    /// By the lower rung.
    steps: [Step; LADDER.len()],
    loads: [f32; WINDOW],
    count: usize,
    stale_frames: u8,
    window_s: f32,
    /// How long a step of the usual cost has looked affordable, and how long one of the known cost has.
    calm_s: [f32; 2],
    /// The level and the load before the latest step, until the reading after it.
    before: Option<(usize, f32)>,
}

impl Default for Governor {
    fn default() -> Governor {
        Governor {
            level: 0,
            particles: 1.0,
            steps: [Step { cost: USUAL_COST, doubted_after_s: FIRST_DOUBT_S }; LADDER.len()],
            loads: [0.0; WINDOW],
            count: 0,
            stale_frames: STALE_FRAMES,
            window_s: 0.0,
            calm_s: [0.0; 2],
            before: None,
        }
    }
}

impl Governor {
    /// How many steps it has gone down.
    pub fn level(&self) -> usize {
        self.level
    }

    pub fn allowance(&self) -> Allowance {
        Allowance { particles: self.particles, ..LADDER[self.level] }
    }

    /// Takes the GPU's time for a frame as a share of the refresh period, and the time since the last frame.
    pub fn update(&mut self, load: f32, dt_s: f32) {
        let wanted = LADDER[self.level].particles;
        self.particles = wanted.min(self.particles + PARTICLES_PER_S * dt_s);
        if self.particles < wanted || !load.is_finite() || load <= 0.0 {
            return;
        }
        if let Some(fewer) = self.stale_frames.checked_sub(1) {
            self.stale_frames = fewer;
            return;
        }
        self.loads[self.count] = load;
        self.window_s += dt_s;
        self.count = (self.count + 1) % WINDOW;
        if self.count == 0 {
            let median = *self.loads.select_nth_unstable_by(WINDOW / 2, f32::total_cmp).1;
            let window_s = std::mem::take(&mut self.window_s);
            self.judge(median, window_s);
        }
    }

    fn judge(&mut self, load: f32, window_s: f32) {
        if let Some((level, earlier)) = self.before.take() {
            let cost = if level < self.level { earlier / load } else { load / earlier };
            self.steps[level.max(self.level)].cost = cost.max(USUAL_COST);
        }
        let step = &mut self.steps[self.level];
        for (calm_s, cost) in self.calm_s.iter_mut().zip([USUAL_COST, step.cost]) {
            *calm_s = if self.level > 0 && load * cost < COMFORTABLE { *calm_s + window_s } else { 0.0 };
        }
        let level = if load > TOO_BUSY && self.level + 1 < LADDER.len() {
            self.level + 1
        } else if self.calm_s[1] >= CALM_S {
            self.level - 1
        } else if self.calm_s[0] >= step.doubted_after_s {
            step.doubted_after_s *= 2.0;
            self.level - 1
        } else {
            return;
        };
        self.before = Some((std::mem::replace(&mut self.level, level), load));
        (self.calm_s, self.stale_frames) = ([0.0; 2], STALE_FRAMES);
    }
}

#[cfg(test)]
mod tests;
