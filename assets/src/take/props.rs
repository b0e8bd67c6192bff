//! What the hands held and what moved, as tracks beside the body.

use std::sync::Arc;

use glam::Vec3;

use super::TakeFrame;
use crate::{Bone, Proportions, Rigid, Side};

/// The most props in a take. One that comes later is not recorded.
pub const MAX_PROPS: usize = 256;
/// A prop that has moved or turned less than this, in metres or half-radians, gets no new key.
const STILL: f32 = 5e-5;
/// What rounding may add to that for each metre from the origin, when a place goes through a [`Drift`].
const ROUNDING: f32 = 2e-6;

/// Where a prop is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    /// In a hand, and so in that hand of any avatar.
    Held {
        /// The hand.
        side: Side,
        /// Relative to the hand's joint.
        hand_from_prop: Rigid,
    },
    /// Relative to the stage as it was when the take began: [`TakeFrame::root`] times its place in the stage.
    Loose(Rigid),
}

impl Place {
    /// The place in the stage, beside a body of these proportions.
    pub fn in_stage(self, frame: &TakeFrame, proportions: &Proportions) -> Rigid {
        match self {
            Place::Held { side, hand_from_prop } => {
                frame.pose.joints(proportions)[Bone::LeftHand.on(side)] * hand_from_prop
            }
            Place::Loose(origin_from_prop) => frame.root.inverse() * origin_from_prop,
        }
    }

    pub(super) fn parts(self) -> (Option<Side>, Rigid) {
        match self {
            Place::Held { side, hand_from_prop } => (Some(side), hand_from_prop),
            Place::Loose(origin_from_prop) => (None, origin_from_prop),
        }
    }

    fn is_near(self, other: Place, slack_m: f32) -> bool {
        let ((side, a), (other_side, b)) = (self.parts(), other.parts());
        side == other_side && is_near(a, b, slack_m)
    }
}

fn is_near(a: Rigid, b: Rigid, slack_m: f32) -> bool {
    let turned = a.rotation.conjugate() * b.rotation;
    a.position.distance(b.position) < STILL + slack_m && turned.xyz().length() < STILL
}

/// How an edit moves the whole room, as playing in place does. The default is not at all.
///
/// A take's props share one, so that those which rest need no keys to slide past.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Drift {
    /// Where the room is in each frame.
    rooms: Arc<[Rigid]>,
    scale: f32,
}

impl Drift {
    pub(super) fn new(rooms: Vec<Rigid>) -> Drift {
        let is_still = rooms.iter().all(|&room| is_near(room, rooms[0], 0.0));
        if is_still { Drift::default() } else { Drift { rooms: rooms.into(), scale: 1.0 } }
    }

    /// The same in a room that is `factor` times the size.
    pub fn scaled(&self, factor: f32) -> Drift {
        Drift { rooms: self.rooms.clone(), scale: self.scale * factor }
    }

    pub(super) fn moves(&self) -> bool {
        !self.rooms.is_empty()
    }

    fn at(&self, frame: usize) -> Option<Rigid> {
        let room = self.rooms.get(frame).or(self.rooms.last())?;
        Some(Rigid::new(room.position * self.scale, room.rotation))
    }
}

/// Where the drift that these props share has the room in a frame.
pub(super) fn room_at(tracks: &[PropTrack], frame: usize) -> Rigid {
    tracks.first().and_then(|track| track.drift.at(frame)).unwrap_or(Rigid::IDENTITY)
}

/// One prop through a take.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PropTrack {
    /// The weapon's name, or that of the level's node. Two props may share one.
    pub name: String,
    /// [`PropTrack::AXE`] for the built-in axe. Any other prop is shown as a box.
    pub model: String,
    /// The least and greatest corner of that box, in the prop's own space.
    pub bounds_m: [Vec3; 2],
    /// From which frame on it is where, in order. `None` is gone, as it is before the first key.
    pub keys: Vec<(u32, Option<Place>)>,
    /// Carries it from each key to the next while it is loose.
    pub drift: Drift,
    #[doc(hidden)]
    pub _more: (),
}

impl PropTrack {
    /// The [`PropTrack::model`] of the built-in axe.
    pub const AXE: &str = "axe";

    /// Where it is in a frame, unless it is gone.
    pub fn at(&self, frame: usize) -> Option<Place> {
        let &(keyed, place) = self.keys[..self.keys.partition_point(|key| key.0 as usize <= frame)].last()?;
        Some(match (place?, self.drift.at(keyed as usize).zip(self.drift.at(frame))) {
            (Place::Loose(loose), Some((then, now))) if then != now => Place::Loose(now * (then.inverse() * loose)),
            (place, _) => place,
        })
    }

    /// The same prop with no keys and no drift.
    pub fn emptied(&self) -> PropTrack {
        PropTrack { name: self.name.clone(), model: self.model.clone(), bounds_m: self.bounds_m, ..Default::default() }
    }

    /// Adds a key after the others, unless it changes nothing or is not a number.
    pub fn put(&mut self, frame: usize, place: Option<Place>) {
        let is_new = match (self.at(frame), place) {
            (_, Some(place)) if !place.parts().1.is_finite() => false,
            (Some(last), Some(place)) => {
                let reach_m = |room: Rigid| room.position.length() + place.parts().1.position.length();
                !last.is_near(place, ROUNDING * self.drift.at(frame).map_or(0.0, reach_m))
            }
            (last, place) => last.is_some() != place.is_some(),
        };
        if is_new {
            self.keys.push((frame as u32, place));
        }
    }
}

/// A prop as the game has it in one step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PropSample<'a> {
    /// Tells it from the others, from step to step.
    pub id: u64,
    /// As [`PropTrack::name`].
    pub name: &'a str,
    /// As [`PropTrack::model`].
    pub model: &'a str,
    /// As [`PropTrack::bounds_m`].
    pub bounds_m: [Vec3; 2],
    /// Whether it lies still in the steps that leave it out, as a level's prop does. If not, it is gone in them.
    pub persists: bool,
    /// Where it is.
    pub place: Place,
}

/// Makes tracks of each step's props.
#[derive(Clone, Debug, Default)]
pub struct PropLog {
    pub(super) tracks: Vec<PropTrack>,
    users: Vec<User>,
}

/// The prop that a track last followed.
#[derive(Clone, Copy, Debug)]
struct User {
    id: u64,
    persists: bool,
    noted_frame: usize,
}

impl PropLog {
    /// Notes one frame's props. Frames must come in order.
    pub fn note<'a>(&mut self, frame: usize, samples: impl IntoIterator<Item = PropSample<'a>>) {
        for sample in samples {
            if let Some(index) = self.track_for(&sample, frame) {
                // A prop that wakes has been lying there all along.
                let lay_there = self.tracks[index].keys.is_empty() && sample.persists;
                let from = if lay_there && matches!(sample.place, Place::Loose(_)) { 0 } else { frame };
                self.tracks[index].put(from, Some(sample.place));
                self.users[index] = User { id: sample.id, persists: sample.persists, noted_frame: frame };
            }
        }
        for (track, user) in self.tracks.iter_mut().zip(&self.users) {
            if !user.persists && user.noted_frame != frame {
                track.put(frame, None);
            }
        }
    }

    /// A prop's own track; else that of one like it which is gone, so that an hour of throwing needs few.
    fn track_for(&mut self, sample: &PropSample, frame: usize) -> Option<usize> {
        let is_free = |(track, user): (&PropTrack, &User)| {
            let is_alike = track.name == sample.name && track.model == sample.model;
            is_alike && !user.persists && !sample.persists && user.noted_frame + 1 < frame
        };
        let own = self.users.iter().position(|user| user.id == sample.id);
        own.or_else(|| self.tracks.iter().zip(&self.users).position(is_free)).or_else(|| {
            (self.tracks.len() < MAX_PROPS).then(|| {
                let (name, model) = (sample.name.to_owned(), sample.model.to_owned());
                self.tracks.push(PropTrack { name, model, bounds_m: sample.bounds_m, ..PropTrack::default() });
                self.users.push(User { id: sample.id, persists: sample.persists, noted_frame: frame });
                self.tracks.len() - 1
            })
        })
    }

    /// The tracks, for [`super::Take::props`].
    pub fn into_tracks(self) -> Vec<PropTrack> {
        self.tracks
    }
}
