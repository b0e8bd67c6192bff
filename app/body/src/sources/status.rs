//! Which source is in use, and why no better one is.

use std::fmt;

use super::raw::Unavailable;

/// What drives the body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// Nothing is tracked.
    #[default]
    None,
    /// The head and whatever tracks the hands.
    HeadAndHands,
    /// Those and Vive trackers.
    Trackers,
    /// The runtime's 70 joints; the legs are ours.
    UpperBody,
    /// The runtime's 84 joints.
    FullBody,
    /// Another program, with no headset.
    Remote,
}

/// What drives one wrist and its fingers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum HandSource {
    /// Nothing.
    #[default]
    None,
    /// A controller's grip, trigger and touch sensors.
    Controller,
    /// Hand tracking.
    Hand,
    /// The runtime's body.
    Body,
    /// A wrist given as such, as in a pose stream.
    Wrist,
}

/// What [`crate::Fusion`] made of the last sample. It prints as one line for a menu or a log.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Status {
    /// What drives the body.
    pub source: Source,
    /// Left and right.
    pub hands: [HandSource; 2],
    /// Why the runtime's body is not in use, if that is known.
    pub no_body: Option<Unavailable>,
    /// How many Vive trackers are in use.
    pub trackers: u8,
    /// How many are seen but await a T-pose.
    pub uncalibrated_trackers: u8,
    /// Whether another program gives some of the body.
    pub uses_remote: bool,
}

impl fmt::Display for Status {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hand = |source: HandSource| match source {
            HandSource::None => "not tracked",
            HandSource::Controller => "controller",
            HandSource::Hand => "hand tracking",
            HandSource::Body => "body tracking",
            HandSource::Wrist => "wrist pose",
        };
        match self.source {
            Source::None => write!(out, "nothing is tracked")?,
            Source::HeadAndHands => write!(out, "head and hands")?,
            Source::Trackers => write!(out, "head, hands and {} trackers", self.trackers)?,
            Source::UpperBody => write!(out, "upper body (70 joints)")?,
            Source::FullBody => write!(out, "full body (84 joints)")?,
            Source::Remote => return write!(out, "VMC"),
        }
        if self.uses_remote {
            write!(out, ", with VMC")?;
        }
        if self.source != Source::None && self.hands != [HandSource::Body; 2] {
            write!(out, " (left: {}, right: {})", hand(self.hands[0]), hand(self.hands[1]))?;
        }
        if let Some(reason) = self.no_body {
            write!(out, ", because {reason}")?;
        }
        if self.uncalibrated_trackers > 0 {
            write!(out, "; hold a T-pose to calibrate {} trackers", self.uncalibrated_trackers)?;
        }
        Ok(())
    }
}
