//! A take made ready for an echo to perform, and the store that keeps such takes out of the state.

use std::collections::HashSet;
use std::sync::Arc;

use echoform_assets::take::HitWindow;
use echoform_assets::{BodyPose, Bone, Proportions, Rigid, Take, TakeFrame};
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::figure::{fist_m, yaw_rad};

/// An echo performs at most this much of a take.
pub const LONGEST_ROUTINE_S: f64 = 60.0;
/// An echo stops following the player this long before a blow, which is what lets it be dodged.
const COMMITMENT_S: f32 = 0.35;
const FPS: f64 = 60.0;
/// Ten blows a second, each with its wind-up and release.
pub(crate) const MAX_MARKERS: usize = 1800;

/// Which avatar to draw an enemy with. The game only keeps the number; the default is the player's own avatar.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct AvatarId(pub u32);

/// Names a [`Routine`] by its content, so that equal states have equal ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RoutineId(u32);

/// One blow.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Strike {
    pub window: HitWindow,
    /// From this time until the window ends, the echo neither turns nor closes in.
    pub commit_s: f32,
    /// Level, from the hips at `commit_s` to the fist at its furthest, in the routine's space.
    pub reach_m: Vec3,
}

/// What an echo performs: a take that starts at the origin with its first blow along -Z.
#[derive(Clone, Debug)]
pub struct Routine {
    pub(crate) id: RoutineId,
    pub(crate) take: Take,
    pub(crate) strikes: Vec<Strike>,
}

impl Routine {
    /// Prepares a take, with its edit applied. This takes a few milliseconds, so keep it off the frame's thread.
    pub fn new(take: &Take) -> Routine {
        let mut edited = take.edited();
        edited.markers.sort_by(|a, b| a.time_s.total_cmp(&b.time_s));
        edited.markers.truncate(MAX_MARKERS);
        let frame_count = (edited.duration_s().min(LONGEST_ROUTINE_S) * FPS) as usize + 1;
        let frames = (0..frame_count).map(|index| edited.sample(index as f64 / FPS).pose);
        let frames = frames.map(|pose| TakeFrame { pose, ..TakeFrame::default() }).collect();
        let mut take =
            Take { fps: FPS, proportions: edited.proportions, frames, markers: edited.markers, ..Take::default() };

        let first = take.sample(0.0).pose;
        let chest = first.joints(&take.proportions)[Bone::Chest];
        let ahead = strikes(&take).first().map_or(chest.forward(), |strike| strike.reach_m);
        let stage_from_routine = Rigid::new(first.hips_m.with_y(0.0), Quat::from_rotation_y(yaw_rad(ahead)));
        for frame in &mut take.frames {
            frame.pose = frame.pose.transformed(stage_from_routine.inverse());
        }
        Routine::from_prepared(take)
    }

    fn from_prepared(take: Take) -> Routine {
        let strikes = strikes(&take);
        let mut checksum = crc32fast::Hasher::new();
        let poses = take.frames.iter().map(|frame| &frame.pose);
        let numbers = (poses
            .flat_map(|pose| pose.local.0.iter().flat_map(Quat::to_array).chain(pose.hips_m.to_array())))
        .chain(take.proportions.offsets_m.0.iter().flat_map(Vec3::to_array))
        .chain(strikes.iter().flat_map(|strike| [strike.window.start_s, strike.window.end_s]));
        numbers.for_each(|number| checksum.update(&number.to_le_bytes()));
        Routine { id: RoutineId(checksum.finalize()), take, strikes }
    }

    /// A routine from a save, unless its take could not be one.
    pub(crate) fn restore(id: RoutineId, take: Take) -> Option<Routine> {
        let is_finite =
            |frame: &TakeFrame| frame.pose.joints(&take.proportions).0.iter().all(|joint| joint.is_finite());
        let is_sound = take.fps == FPS
            && !take.frames.is_empty()
            && take.duration_s() <= LONGEST_ROUTINE_S
            && take.markers.iter().all(|marker| marker.time_s.is_finite())
            && take.markers.is_sorted_by_key(|marker| marker.time_s)
            && take.frames.iter().all(is_finite);
        is_sound.then(|| Routine { id, strikes: strikes(&take), take })
    }

    /// How many blows it has. An echo with none never hurts.
    pub fn strike_count(&self) -> usize {
        self.strikes.len()
    }

    pub(crate) fn proportions(&self) -> &Proportions {
        &self.take.proportions
    }

    /// Where the hips have got to over the floor.
    pub(crate) fn travel_m(&self, time_s: f32) -> Vec3 {
        let frame = (f64::from(time_s) * self.take.fps).max(0.0);
        let hips_m = |index: usize| self.take.frames[index.min(self.take.frames.len() - 1)].pose.hips_m;
        hips_m(frame as usize).lerp(hips_m((frame as usize).saturating_add(1)), frame.fract() as f32).with_y(0.0)
    }

    /// The pose with its hips over the origin, since the echo's capsule does the travelling.
    pub(crate) fn pose(&self, time_s: f32) -> BodyPose {
        let pose = self.take.sample(time_s.into()).pose;
        BodyPose { hips_m: Vec3::Y * pose.hips_m.y, ..pose }
    }
}

fn strikes(take: &Take) -> Vec<Strike> {
    let strike = |window: HitWindow| {
        let commit_s = window.start_s - COMMITMENT_S;
        let origin_m = take.sample(commit_s.into()).pose.hips_m;
        let frames = (f64::from(window.start_s) * take.fps) as usize..=(f64::from(window.end_s) * take.fps) as usize;
        let fists_m = frames.filter_map(|index| take.frames.get(index));
        let reaches_m =
            fists_m.map(|frame| (fist_m(&frame.pose.joints(&take.proportions), window.side) - origin_m).with_y(0.0));
        let reach_m = reaches_m.max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or(Vec3::NEG_Z);
        Strike { window, commit_s, reach_m }
    };
    take.hit_windows().into_iter().map(strike).collect()
}

/// Routines never change, so states share them by id.
#[derive(Clone, Debug, Default)]
pub(crate) struct Routines(Vec<Arc<Routine>>);

impl Routines {
    pub fn get(&self, id: RoutineId) -> Option<&Arc<Routine>> {
        self.0.iter().find(|routine| routine.id == id)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<Routine>> {
        self.0.iter()
    }

    pub fn insert(&mut self, routine: Arc<Routine>) {
        if self.get(routine.id).is_none() {
            self.0.push(routine);
        }
    }

    /// Keeps only those that `name_all` names.
    pub fn retain_named(&mut self, name_all: impl FnOnce(&mut dyn FnMut(RoutineId))) {
        let mut named = HashSet::new();
        name_all(&mut |id| _ = named.insert(id));
        self.0.retain(|routine| named.contains(&routine.id));
    }
}
