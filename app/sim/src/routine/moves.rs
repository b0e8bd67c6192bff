//! One take made ready for an echo: it starts at the origin, with its first blow along -Z.

use echoform_assets::take::{Place, PropTrack};
use echoform_assets::{BodyPose, Bone, Face, Marker, Proportions, Rigid, Side, Take, TakeFrame, limits};
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::LONGEST_ROUTINE_S;
use super::strikes::{self, Blow, Hold, Strike};
use crate::figure::yaw_rad;
use crate::plausible;

const FPS: f64 = 60.0;
/// Ten blows a second, each with its wind-up and release.
const MAX_MARKERS: usize = 1800;
const MAX_HOLDS: usize = 256;
/// Far enough beyond this, parry's test of a limb against a prop overflows and panics.
const LONGEST_BONE_M: f32 = 1e4;
/// A weapon that leaves the hand slower than this was dropped.
const THROWN_MPS: f32 = 2.5;
/// The distances at which a throw is worth making.
const THROWING_RANGE_M: [f32; 2] = [2.5, 10.0];
/// A move starts this much further off than its blow reaches, and shuffles the rest of the way.
const APPROACH_M: f32 = 0.5;

#[derive(Clone, Debug)]
pub(crate) struct Move {
    pub take: Take,
    /// In order of start.
    pub strikes: Vec<Strike>,
    holds: Vec<Hold>,
    /// The distances from the player that its designer gave it.
    pub(super) given_range_m: Option<[f32; 2]>,
}

/// A move in a save.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredMove {
    pub fps: f64,
    pub proportions: Proportions,
    pub frames: Vec<TakeFrame>,
    #[serde(deserialize_with = "limits::bounded::<MAX_MARKERS, _, _>")]
    pub markers: Vec<Marker>,
    #[serde(deserialize_with = "limits::bounded::<{ 60 * 60 + 1 }, _, _>")]
    pub faces: Vec<Face>,
    #[serde(deserialize_with = "limits::bounded::<MAX_HOLDS, _, _>")]
    pub holds: Vec<Hold>,
    pub range_m: Option<[f32; 2]>,
}

impl Move {
    /// `body` is the size to perform it at, if not its performer's.
    pub(super) fn new(take: &Take, body: Option<&Proportions>) -> Move {
        let mut played = echoform_body::polish::played(take);
        played.markers.sort_by(|a, b| a.time_s.total_cmp(&b.time_s));
        played.markers.truncate(MAX_MARKERS);
        let proportions = *body.unwrap_or(&played.proportions);
        let hips_height_m = |body: &Proportions| body.offsets_m[Bone::Hips].y.max(0.01);
        let scale = hips_height_m(&proportions) / hips_height_m(&played.proportions);
        let times_s = (0..=(played.duration_s().min(LONGEST_ROUTINE_S) * FPS) as usize).map(|index| index as f64 / FPS);
        let poses = times_s.clone().map(|time_s| played.sample(time_s).pose);
        let frame = |pose: BodyPose| TakeFrame {
            pose: BodyPose { hips_m: pose.hips_m * scale, ..pose },
            ..TakeFrame::default()
        };
        let face = |time_s: f64| played.faces.get((time_s * played.fps) as usize).or(played.faces.last()).copied();
        let (frames, faces) = (poses.map(frame).collect(), times_s.filter_map(face).collect());
        let holds = played.props.iter().flat_map(|track| holds(track, played.fps as f32)).take(MAX_HOLDS).collect();
        Move::aimed(Take { fps: FPS, proportions, frames, faces, markers: played.markers, ..Take::default() }, holds)
    }

    fn aimed(mut take: Take, holds: Vec<Hold>) -> Move {
        let first = take.sample(0.0).pose;
        let chest = first.joints(&take.proportions)[Bone::Chest];
        let ahead = strikes::find(&take, &holds).first().map_or(chest.forward(), |strike| strike.reach_m);
        let stage_from_move = Rigid::new(first.hips_m.with_y(0.0), Quat::from_rotation_y(yaw_rad(ahead)));
        for frame in &mut take.frames {
            frame.pose = frame.pose.transformed(stage_from_move.inverse());
        }
        Move { strikes: strikes::find(&take, &holds), take, holds, given_range_m: None }
    }

    /// The same with a weapon, or none, in the hand of its first blow, in place of whatever the performer held.
    pub(super) fn armed(self, weapon: Option<&str>, throws: bool) -> Move {
        let first = self.strikes.iter().find(|strike| strike.blow != Blow::Kick);
        let (side, release_s) = first.map_or((Side::Right, None), |strike| (strike.side, Some(strike.end_s)));
        let thrown_s = release_s.filter(|_| throws);
        let hold = |weapon: &str| Hold {
            side,
            weapon: weapon.to_owned(),
            start_s: 0.0,
            end_s: thrown_s,
            is_thrown: thrown_s.is_some(),
        };
        Move::aimed(self.take, weapon.map(hold).into_iter().collect())
    }

    pub(super) fn store(&self) -> StoredMove {
        let Take { fps, proportions, frames, markers, faces, .. } = self.take.clone();
        StoredMove { fps, proportions, frames, markers, faces, holds: self.holds.clone(), range_m: self.given_range_m }
    }

    /// None if it could not be one.
    pub(super) fn restore(stored: StoredMove) -> Option<Move> {
        let StoredMove { fps, proportions, frames, markers, faces, holds, range_m } = stored;
        let take = Take { fps, proportions, frames, markers, faces, ..Take::default() };
        let is_sound = take.fps == FPS
            && !take.frames.is_empty()
            && take.duration_s() <= LONGEST_ROUTINE_S
            && take.markers.iter().all(|marker| marker.time_s.is_finite())
            && take.markers.is_sorted_by_key(|marker| marker.time_s)
            && take.proportions.offsets_m.0.iter().all(|offset_m| offset_m.length() < LONGEST_BONE_M)
            && take.frames.iter().all(|frame| plausible::pose(&frame.pose))
            && take.faces.iter().all(|face| face.gaze_rad.is_finite())
            && holds.iter().flat_map(|hold| hold.end_s).chain(range_m.into_iter().flatten()).all(f32::is_finite);
        is_sound.then(|| Move { strikes: strikes::find(&take, &holds), take, holds, given_range_m: range_m })
    }

    pub(super) fn digest(&self, checksum: &mut crc32fast::Hasher) {
        let poses = self.take.frames.iter().map(|frame| &frame.pose);
        let numbers = (poses
            .flat_map(|pose| pose.local.0.iter().flat_map(Quat::to_array).chain(pose.hips_m.to_array())))
        .chain(self.take.proportions.offsets_m.0.iter().flat_map(Vec3::to_array))
        .chain(self.strikes.iter().flat_map(|strike| [strike.start_s, strike.end_s]))
        .chain(self.range_m());
        numbers.for_each(|number| checksum.update(&number.to_le_bytes()));
        checksum.update(&rmp_serde::to_vec(&(&self.holds, &self.take.faces)).unwrap_or_default());
    }

    pub fn duration_s(&self) -> f32 {
        self.take.duration_s() as f32
    }

    /// The least and greatest distance from the player at which it is chosen.
    pub fn range_m(&self) -> [f32; 2] {
        self.given_range_m.unwrap_or(match self.strikes.first() {
            Some(Strike { blow: Blow::Throw, .. }) => THROWING_RANGE_M,
            first => [0.0, Strike::stand_off_m(first) + APPROACH_M],
        })
    }

    /// The name of the weapon in a hand. Before the start, it is what the move starts with.
    pub fn held(&self, side: Side, time_s: f32) -> Option<&str> {
        self.holds.iter().find(|hold| hold.has(side, time_s.max(0.0))).map(|hold| hold.weapon.as_str())
    }

    /// Where the hips have got to over the floor.
    pub fn travel_m(&self, time_s: f32) -> Vec3 {
        let frame = (f64::from(time_s) * self.take.fps).max(0.0);
        let hips_m = |index: usize| self.take.frames[index.min(self.take.frames.len() - 1)].pose.hips_m;
        hips_m(frame as usize).lerp(hips_m((frame as usize).saturating_add(1)), frame.fract() as f32).with_y(0.0)
    }

    /// The pose with its hips over the origin, since the echo's capsule does the travelling.
    pub fn pose(&self, time_s: f32) -> BodyPose {
        let pose = self.take.sample(time_s.into()).pose;
        BodyPose { hips_m: Vec3::Y * pose.hips_m.y, ..pose }
    }

    /// The performer's face, if it was tracked.
    pub fn face(&self, time_s: f32) -> Option<&Face> {
        self.take.faces.get((f64::from(time_s) * self.take.fps) as usize).or(self.take.faces.last())
    }
}

/// Each time that a weapon is in a hand. An echo does not bring the level's props with it.
fn holds(track: &PropTrack, fps: f32) -> Vec<Hold> {
    let mut holds: Vec<Hold> = Vec::new();
    for (index, &(frame, place)) in track.keys.iter().enumerate().filter(|_| track.model != crate::LOOSE_PROP_MODEL) {
        let side = if let Some(Place::Held { side, .. }) = place { Some(side) } else { None };
        let time_s = frame as f32 / fps;
        if let Some(open) = holds.last_mut().filter(|hold| hold.end_s.is_none()) {
            if Some(open.side) == side {
                continue;
            }
            open.end_s = Some(time_s);
            if let (Some(Place::Loose(from)), Some(&(next, Some(Place::Loose(to))))) =
                (place, track.keys.get(index + 1))
            {
                open.is_thrown =
                    from.position.distance(to.position) * fps > THROWN_MPS * next.saturating_sub(frame) as f32;
            }
        }
        holds.extend(side.map(|side| Hold {
            side,
            weapon: track.name.clone(),
            start_s: time_s,
            end_s: None,
            is_thrown: false,
        }));
    }
    holds
}
