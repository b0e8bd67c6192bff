//! Turns tracking at a display's rate into samples for fixed steps.

use echoform_body::Tracking;
use echoform_sim::STEP_HZ;

const STEP_S: f64 = 1.0 / STEP_HZ as f64;
/// After a longer stall the rest is skipped, or catching up could take longer than the stall did.
const MOST_CATCH_UP_S: f64 = 0.25;

/// Each step gets the tracking at its own time, from the two samples around it. So 72, 90 and 120 Hz give the same.
#[derive(Default)]
pub(super) struct Clock {
    /// The frame before the newest, and the newest.
    samples: Option<[Tracking; 2]>,
    /// The time of the last step, on the samples' clock.
    stepped_s: f64,
}

impl Clock {
    pub fn push(&mut self, tracking: &Tracking) {
        // Time that runs backwards is another clock, as when a session is made again.
        let before = self.samples.map(|[_, newest]| newest).filter(|newest| newest.time_s <= tracking.time_s);
        self.stepped_s = match before {
            Some(_) => self.stepped_s.max(tracking.time_s - MOST_CATCH_UP_S),
            None => tracking.time_s - STEP_S,
        };
        self.samples = Some([before.unwrap_or(*tracking), *tracking]);
    }

    /// The sample for the next step, if that is due.
    pub fn next_step(&mut self) -> Option<Tracking> {
        let [before, newest] = self.samples.as_ref()?;
        // The margin keeps a display that runs at the step's own rate from skipping and doubling steps.
        (self.stepped_s + STEP_S <= newest.time_s + 1e-6).then(|| {
            self.stepped_s += STEP_S;
            let fraction = (self.stepped_s - before.time_s) / (newest.time_s - before.time_s).max(1e-9);
            before.lerp(newest, fraction.clamp(0.0, 1.0) as f32)
        })
    }

    /// From the last step to the newest sample.
    pub fn since_step_s(&self) -> f32 {
        self.samples.as_ref().map_or(0.0, |[_, newest]| (newest.time_s - self.stepped_s).clamp(0.0, STEP_S) as f32)
    }

    /// From the sample before the newest to the newest.
    pub fn frame_s(&self) -> f32 {
        self.samples
            .as_ref()
            .map_or(0.0, |[before, newest]| (newest.time_s - before.time_s).min(MOST_CATCH_UP_S) as f32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steps_until(clock: &mut Clock, time_s: f64) -> usize {
        clock.push(&Tracking::standing(time_s));
        std::iter::from_fn(|| clock.next_step()).count()
    }

    #[test]
    fn any_display_rate_makes_120_steps_a_second() {
        for hz in [60, 72, 90, 120, 144] {
            let mut clock = Clock::default();
            let steps: usize =
                (0..=hz).map(|frame| steps_until(&mut clock, 500.0 + f64::from(frame) / f64::from(hz))).sum();
            assert_eq!(steps, 121, "{hz} Hz");
        }
    }

    #[test]
    fn catching_up_is_capped_and_a_new_clock_starts_afresh() {
        let mut clock = Clock::default();
        assert_eq!([0.0, 60.0, 5.0, 5.1].map(|time_s| steps_until(&mut clock, time_s)), [1, 30, 1, 12]);
    }
}
