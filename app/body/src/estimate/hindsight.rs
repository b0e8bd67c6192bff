//! Solves a take's estimated joints again, knowing what came next.
//!
//! The network runs forward over the whole take, as it does live. Its second half then runs backward over short
//! windows, which overlap and fade into one another, because it was only trained on so many ticks at a time.

use std::collections::VecDeque;
use std::iter::Fuse;

use bytemuck::Zeroable;
use echoform_assets::{BodyPose, Bone, Proportions, TakeFrame};

use super::features::{Senses, TICK_S};
use super::guess::Guess;
use super::network::{Future, Network, Past, Thought};
use super::sample::Sample;
use super::solver::Solver;
use crate::Tracking;
use crate::tracking::BODY_BONES;

/// Ticks from one window to the next. A window is three times as long: its first third is kept, its second fades
/// into the next window, and its last only informs them.
const HOP: usize = 13;
/// Frames further apart are taken to be this far apart, which bounds the work for each.
const LONGEST_FRAME_S: f64 = 0.25;

pub(super) struct Hindsight<'a, I> {
    network: &'a Network,
    proportions: Proportions,
    source: Fuse<I>,
    ticks_a_frame: f64,
    /// The frames that have been read and not yet given, and how many were given before them.
    frames: VecDeque<TakeFrame>,
    frames_given: u64,
    last_read: Option<TakeFrame>,
    senses: Senses,
    past: Past,
    /// The ticks that have been run forward and not yet backward, and how many have been run forward in all.
    thoughts: VecDeque<(Thought, Senses)>,
    ticks_read: u64,
    /// What the last window made of the first of `thoughts`.
    fading: Vec<Guess>,
    /// The finished ticks that frames still need, and how many came before them.
    guesses: VecDeque<Guess>,
    guesses_dropped: u64,
    solver: Solver,
    previous: Option<BodyPose>,
}

impl<'a, I: Iterator<Item = TakeFrame>> Hindsight<'a, I> {
    pub(super) fn new(network: &'a Network, frames: I, fps: f64, proportions: &Proportions) -> Self {
        let frame_s = if fps > 0.0 { fps.recip().min(LONGEST_FRAME_S) } else { LONGEST_FRAME_S };
        Hindsight {
            network,
            proportions: *proportions,
            source: frames.fuse(),
            ticks_a_frame: frame_s * f64::from(TICK_S).recip().round(),
            frames: VecDeque::new(),
            frames_given: 0,
            last_read: None,
            senses: Senses::zeroed(),
            past: Past::zeroed(),
            thoughts: VecDeque::new(),
            ticks_read: 0,
            fading: Vec::new(),
            guesses: VecDeque::new(),
            guesses_dropped: 0,
            solver: Solver::zeroed(),
            previous: None,
        }
    }

    /// Reads one more frame, if there is one, and runs the ticks up to it forward.
    fn read(&mut self) -> bool {
        let Some(frame) = self.source.next() else { return false };
        let at_tick = (self.frames_given + self.frames.len() as u64) as f64 * self.ticks_a_frame;
        let before = self.last_read.replace(frame).unwrap_or(frame);
        while self.ticks_read as f64 <= at_tick + 1e-6 {
            let back = ((at_tick - self.ticks_read as f64) / self.ticks_a_frame) as f32;
            let between = TakeFrame { pose: frame.pose.lerp(&before.pose, back), ..frame };
            let tracking = tracked(&between, &self.proportions);
            let inputs = self.senses.tick(&sample(&tracking, &self.proportions, TICK_S), TICK_S);
            self.thoughts.push_back((self.network.think(&mut self.past, &inputs), self.senses));
            self.ticks_read += 1;
        }
        self.frames.push_back(frame);
        true
    }

    /// Runs one window backward, which finishes up to [`HOP`] ticks.
    fn look_back(&mut self) {
        let (mut future, mut window) = (Future::zeroed(), Vec::with_capacity(2 * HOP));
        for (index, (thought, senses)) in self.thoughts.iter().enumerate().take(3 * HOP).rev() {
            self.network.look_back(&mut future, thought);
            if index < 2 * HOP {
                window.push(Guess::new(&self.network.reconsider(&future, thought), senses));
            }
        }
        window.reverse();
        let fading = window.split_off(HOP.min(window.len()));
        for (index, (_, senses)) in self.thoughts.drain(..window.len()).enumerate() {
            let new = &window[index];
            let new = self.fading.get(index).map_or(*new, |old| old.lerp(new, (index + 1) as f32 / HOP as f32));
            self.guesses.push_back(self.guesses.back().map_or(new, |last| last.followed_by(&new, &senses)));
        }
        self.fading = fading;
    }

    /// The guess for the next frame to give.
    fn guess(&mut self) -> Option<Guess> {
        let at_tick = self.frames_given as f64 * self.ticks_a_frame;
        while self.guesses_dropped + (self.guesses.len() as u64) < at_tick as u64 + 2 {
            while self.thoughts.len() < 3 * HOP && self.read() {}
            if self.thoughts.is_empty() {
                break;
            }
            self.look_back();
        }
        while self.guesses_dropped < at_tick as u64 && self.guesses.len() > 1 {
            self.guesses.pop_front();
            self.guesses_dropped += 1;
        }
        let before = self.guesses.front()?;
        Some(before.lerp(self.guesses.get(1).unwrap_or(before), at_tick.fract() as f32))
    }
}

impl<I: Iterator<Item = TakeFrame>> Iterator for Hindsight<'_, I> {
    type Item = (TakeFrame, [bool; 2]);

    fn next(&mut self) -> Option<Self::Item> {
        let guess = self.guess()?;
        let mut frame = self.frames.pop_front()?;
        self.frames_given += 1;
        let tracking = tracked(&frame, &self.proportions);
        let sample = sample(&tracking, &self.proportions, self.ticks_a_frame as f32 * TICK_S);
        let figure = self.solver.solve(&guess, self.previous.as_ref(), &sample);
        if Bone::ALL[..BODY_BONES].iter().any(|&bone| frame.estimated.contains(bone)) {
            figure.store(&mut frame.pose);
        }
        self.previous = Some(frame.pose);
        Some((frame, self.solver.feet.planted()))
    }
}

/// The head, and the other joints of a frame that were not estimated.
fn tracked(frame: &TakeFrame, proportions: &Proportions) -> Tracking {
    let mut tracking = Tracking::from_pose(&frame.pose, proportions, 0.0);
    frame.estimated.iter().filter(|&bone| bone != Bone::Head).for_each(|bone| tracking.set_point(bone, None));
    tracking
}

fn sample<'a>(tracking: &'a Tracking, proportions: &'a Proportions, dt_s: f32) -> Sample<'a> {
    Sample::new(tracking, proportions, tracking.head.unwrap_or_default(), dt_s)
}
