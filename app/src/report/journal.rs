//! What a report is made from, and its text.

use std::collections::VecDeque;
use std::env::consts::{ARCH, OS};

const LOG_LINES: usize = 500;
/// Ten seconds at 120 Hz.
const FRAMES: usize = 1200;

#[derive(Clone, Copy)]
pub(super) struct FrameTimes {
    /// Since the program started.
    pub at_s: f64,
    pub cpu_ms: f32,
    pub gpu_ms: Option<f32>,
}

#[derive(Clone)]
pub(super) struct Journal {
    facts: Vec<(&'static str, String)>,
    lines: VecDeque<String>,
    frames: VecDeque<FrameTimes>,
    pub economy_steps: usize,
}

impl Default for Journal {
    fn default() -> Journal {
        Journal { facts: Vec::new(), lines: VecDeque::new(), frames: VecDeque::with_capacity(FRAMES), economy_steps: 0 }
    }
}

fn keep<T>(newest: &mut VecDeque<T>, most: usize, item: T) {
    if newest.len() == most {
        newest.pop_front();
    }
    newest.push_back(item);
}

impl Journal {
    pub fn note(&mut self, subject: &'static str, fact: String) {
        match self.facts.iter_mut().find(|known| known.0 == subject) {
            Some(known) => known.1 = fact,
            None => self.facts.push((subject, fact)),
        }
    }

    pub fn log(&mut self, at_s: f64, text: &str) {
        text.lines().for_each(|line| keep(&mut self.lines, LOG_LINES, format!("{at_s:9.3} {line}")));
    }

    pub fn frame(&mut self, times: FrameTimes) {
        keep(&mut self.frames, FRAMES, times);
    }

    pub fn text(&self, cause: &str, tracking: &str) -> String {
        let program = format!("{} on {OS}, {ARCH}", env!("CARGO_PKG_VERSION"));
        let head = [("Echoform", &*program), ("Cause", cause), ("Raw tracking", tracking)];
        let mut text = String::new();
        for (subject, fact) in head.into_iter().chain(self.facts.iter().map(|(subject, fact)| (*subject, &**fact))) {
            text += &format!("{subject:<16}{}\n", fact.trim_end().replace('\n', &format!("\n{:16}", "")));
        }
        text += &format!("\nThe last {} frames, in milliseconds\n", self.frames.len());
        let pairs = self.frames.iter().zip(self.frames.iter().skip(1));
        text += &spread("Between frames", pairs.map(|(before, after)| ((after.at_s - before.at_s) * 1e3) as f32));
        text += &spread("CPU, drawing", self.frames.iter().map(|frame| frame.cpu_ms));
        text += &spread("GPU", self.frames.iter().filter_map(|frame| frame.gpu_ms));
        text += &format!("{:16}{} steps below the whole picture\n", "Governor", self.economy_steps);
        text += &format!("\nThe last {} lines of the log, with seconds since the start\n", self.lines.len());
        self.lines.iter().fold(text, |text, line| text + line + "\n")
    }
}

fn spread(subject: &str, times_ms: impl Iterator<Item = f32>) -> String {
    let mut times_ms: Vec<_> = times_ms.collect();
    times_ms.sort_by(f32::total_cmp);
    let Some(last) = times_ms.len().checked_sub(1) else { return format!("{subject:<16}not measured\n") };
    let [median, most, worst] = [50, 95, 100].map(|percent| times_ms[last * percent / 100]);
    format!("{subject:<16}median {median:.1}, 95% within {most:.1}, worst {worst:.1}\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_report_has_the_newest_of_each_fact_line_and_frame() {
        let mut journal = Journal::default();
        journal.note("Runtime", "the first".into());
        journal.note("Runtime", "the second".into());
        for frame in 0..2000 {
            journal.log(0.0, &format!("line {frame}.\n"));
            let gpu_ms = Some(if frame == 5 { 99.0 } else { 4.0 + f32::from(frame == 1900) });
            journal.frame(FrameTimes { at_s: f64::from(frame) * 0.01, cpu_ms: 1.0, gpu_ms });
        }
        let text = journal.text("it broke\nbadly", "none");
        for kept in ["it broke\n                badly", "the second", "line 1500.", "median 10.0", "4.0, worst 5.0"] {
            assert!(text.contains(kept), "no {kept} in {text}");
        }
        for dropped in ["the first", "line 1499."] {
            assert!(!text.contains(dropped), "{dropped}");
        }
    }
}
