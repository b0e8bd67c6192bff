//! The last seconds of raw tracking, which the player may add to a report. They are kept in memory only.

use std::collections::VecDeque;

use echoform_body::RawTracking;

const KEPT_S: f64 = 10.0;
/// Enough for a display of 144 Hz.
const MOST_SAMPLES: usize = 1440;

pub(super) struct Recent(VecDeque<RawTracking>);

impl Recent {
    pub fn new() -> Recent {
        Recent(VecDeque::with_capacity(MOST_SAMPLES))
    }

    pub fn push(&mut self, raw: RawTracking) {
        // A new session's clock may start again.
        let is_over = |old: &RawTracking| !(0.0..=KEPT_S).contains(&(raw.time_s - old.time_s));
        while self.0.len() == MOST_SAMPLES || self.0.front().is_some_and(is_over) {
            self.0.pop_front();
        }
        self.0.push_back(raw);
    }

    pub fn to_vec(&self) -> Vec<RawTracking> {
        self.0.iter().cloned().collect()
    }
}

#[test]
fn only_the_last_ten_seconds_of_the_present_clock_are_kept() {
    let mut recent = Recent::new();
    let mut kept_after = |times_s: std::ops::Range<u8>| {
        times_s.for_each(|time_s| recent.push(RawTracking { time_s: time_s.into(), ..RawTracking::default() }));
        Vec::from_iter(recent.to_vec().iter().map(|raw| raw.time_s as u8))
    };
    assert_eq!(kept_after(0..30), Vec::from_iter(19..30));
    assert_eq!(kept_after(1..3), [1, 2]);
}
