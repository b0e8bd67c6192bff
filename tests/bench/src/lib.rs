//! What Echoform's benchmarks share: timing a piece of work, and counting its instructions under callgrind.
//!
//! A benchmark makes a [`Bench`] and calls [`Bench::measure`] for each piece of work. To count instructions, the
//! program first runs itself once under `valgrind`, so it must measure the same things in the same order every time.

mod callgrind;

use std::fmt;
use std::hint::black_box;
use std::ops::Range;
use std::time::{Duration, Instant};

/// Batches are timed for this long.
const TIMING: Duration = Duration::from_millis(600);
/// A batch is timed in parts, and each part's fastest time counts. Other programs can only slow work down, and on a
/// busy machine they interrupt every whole batch.
const PARTS: usize = 12;

/// One run of a benchmark program.
pub struct Bench {
    /// What callgrind counted for each batch still to come; none while running under it.
    counts: Option<std::vec::IntoIter<u64>>,
}

/// What one call of some work costs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    /// When nothing interrupts it.
    pub nanoseconds: f64,
    /// The mean over one batch; none if valgrind is missing.
    pub instructions: Option<f64>,
}

impl Bench {
    /// Starts a run. Call it first in `main`.
    pub fn start() -> Bench {
        if callgrind::is_counting() {
            return Bench { counts: None };
        }
        if cfg!(debug_assertions) {
            println!("This is not a release build, so its figures mean little.");
        }
        let counts = callgrind::count_batches().unwrap_or_else(|cause| {
            println!("Skipped counting instructions, which needs valgrind: {cause}");
            Vec::new()
        });
        Bench { counts: Some(counts.into_iter()) }
    }

    /// Prints and returns the cost of one call of `work`. A batch is `calls` calls, each given its number in the batch;
    /// choose enough for a millisecond or so, and to cover the inputs.
    pub fn measure<T>(&mut self, name: &str, calls: usize, mut work: impl FnMut(usize) -> T) -> Cost {
        let mut run = |calls: Range<usize>| calls.for_each(|call| drop(black_box(work(black_box(call)))));
        run(0..calls);
        let Some(counts) = &mut self.counts else {
            callgrind::counted(&mut || run(0..calls));
            return Cost::default();
        };
        let parts = PARTS.min(calls);
        let (start, mut fastest) = (Instant::now(), vec![Duration::MAX; parts]);
        while start.elapsed() < TIMING {
            for (part, fastest) in fastest.iter_mut().enumerate() {
                let part_start = Instant::now();
                run(calls * part / parts..calls * (part + 1) / parts);
                *fastest = part_start.elapsed().min(*fastest);
            }
        }
        let cost = Cost {
            nanoseconds: fastest.iter().sum::<Duration>().as_nanos() as f64 / calls as f64,
            instructions: counts.next().map(|count| count as f64 / calls as f64),
        };
        println!("{name:<58}{cost}");
        cost
    }

    /// Prints how many times as costly `cost` is as `baseline`, in time and in instructions.
    pub fn compare(&self, name: &str, cost: Cost, baseline: Cost) {
        let counted = cost.instructions.zip(baseline.instructions).map(|(own, base)| format!("{:>13.2}x", own / base));
        println!("{name:<58}{:>11.2}x  {}", cost.nanoseconds / baseline.nanoseconds, counted.unwrap_or_default());
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:>11.3} us", self.nanoseconds / 1000.0)?;
        self.instructions.map_or(Ok(()), |instructions| write!(out, "{instructions:>13.0} instructions"))
    }
}
