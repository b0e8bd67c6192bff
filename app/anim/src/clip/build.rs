//! Resampling keys into even frames.

use echoform_assets::{Channel, Interpolation, Keys, RawClip, Transform};
use glam::Vec4;
use wide::f32x4;

use super::{Clip, PackedRotations, Track, locate};
use crate::simd::{Quatx4, Vec3x4};
use crate::{Pose, Skeleton};

/// Frames are never closer than this; a channel that needs more keeps its own keys.
const MAX_FPS: f32 = 240.0;
/// Nor are there more joints times frames than this, so a file's few keys cannot ask for gigabytes.
const MAX_JOINT_FRAMES: usize = 1 << 22;
/// How far a resampled quaternion may stray: a turn of 0.06 degrees.
const ROTATION_TOLERANCE: f32 = 5e-4;
/// How far a translation or scale may stray, as a share of its largest key, since a file's units are unknown.
const RELATIVE_TOLERANCE: f32 = 2e-4;

impl Clip {
    /// Builds the runtime form of a file's clip, whose nodes are `skeleton`'s joints.
    ///
    /// Frames are spaced as the closest keys are, or up to four times closer, whichever first reproduces the
    /// curves to 0.06 degrees and 0.02% of a translation's or scale's size. Steps, and curves that no spacing
    /// reproduces, keep their keys and are sampled exactly.
    pub fn from_raw(skeleton: &Skeleton, raw: &RawClip) -> Clip {
        let duration_s = raw.duration_s.max(0.0);
        let channels = raw.channels.iter().filter(|channel| channel.node < skeleton.joint_count());
        let mut still = skeleton.rest().clone();
        channels.clone().for_each(|channel| apply(channel, 0.0, &mut still));
        let (steps, curves): (Vec<_>, Vec<_>) =
            channels.filter(|channel| moves(channel)).partition(|channel| channel.interpolation == Interpolation::Step);

        let most = ((duration_s * MAX_FPS).round() as usize).min(MAX_JOINT_FRAMES / skeleton.joint_count().max(1));
        let gaps = curves.iter().flat_map(|channel| channel.times_s.windows(2)).map(|pair| pair[1] - pair[0]);
        let closest_s = gaps.filter(|&gap_s| gap_s > 0.5 / MAX_FPS).fold(duration_s, f32::min);
        let natural = ((duration_s / closest_s).round() as usize).clamp(1, most.max(1));
        let mut intervals = natural;
        let (even, uneven) = loop {
            let (even, uneven): (Vec<&Channel>, Vec<_>) =
                curves.iter().partition(|channel| fits(channel, duration_s, intervals));
            if uneven.is_empty() || intervals == 4 * natural || 2 * intervals > most {
                break (even, uneven);
            }
            intervals *= 2;
        };

        let intervals = if even.is_empty() { 1 } else { intervals };
        let mut clip = Clip::from_frames(&still, duration_s, intervals, |time_s, pose| {
            even.iter().for_each(|channel| apply(channel, time_s, pose));
        });
        clip.exact = steps.into_iter().chain(uneven).cloned().collect();
        clip.with_markers(raw.markers.clone())
    }

    /// Bakes a clip from code. `pose_at` is called for each frame's time, with the rest pose to change.
    pub fn from_fn(skeleton: &Skeleton, duration_s: f32, fps: f32, pose_at: impl FnMut(f32, &mut Pose)) -> Clip {
        Clip::from_frames(skeleton.rest(), duration_s, ((duration_s * fps).round() as usize).max(1), pose_at)
    }

    pub(super) fn from_frames(
        rest: &Pose,
        duration_s: f32,
        intervals: usize,
        mut pose_at: impl FnMut(f32, &mut Pose),
    ) -> Clip {
        let mut pose = rest.clone();
        pose_at(0.0, &mut pose);
        let still = pose.clone();
        let mut rotations: Vec<_> = still.groups.iter().map(|group| Column::new(group.rotation)).collect();
        let mut translations: Vec<_> = still.groups.iter().map(|group| Column::new(group.translation)).collect();
        let mut scales: Vec<_> = still.groups.iter().map(|group| Column::new(group.scale)).collect();
        for frame in 1..=intervals {
            pose.clone_from(rest);
            pose_at(frame_time_s(frame, duration_s, intervals), &mut pose);
            for (index, group) in pose.groups.iter().enumerate() {
                let side = f32x4::ONE.flipsign(group.rotation.dot(rotations[index].last()));
                rotations[index].push(frame, group.rotation.scaled(side));
                translations[index].push(frame, group.translation);
                scales[index].push(frame, group.scale);
            }
        }
        Clip {
            duration_s,
            intervals,
            still,
            rotations: interleave(&rotations, intervals, |key: Quatx4| PackedRotations::pack(key.normalized())),
            translations: interleave(&translations, intervals, |key: Vec3x4| key),
            scales: interleave(&scales, intervals, |key: Vec3x4| key),
            exact: Vec::new(),
            markers: Vec::new(),
            looping: false,
        }
    }
}

/// One property of one group through time. It holds a single key until the property first changes.
struct Column<Value>(Vec<Value>);

impl<Value: Copy + PartialEq> Column<Value> {
    fn new(first: Value) -> Self {
        Column(vec![first])
    }

    fn last(&self) -> Value {
        self.0[self.0.len() - 1]
    }

    fn push(&mut self, frame: usize, value: Value) {
        if self.0.len() > 1 || value != self.0[0] {
            self.0.resize(frame, self.0[0]);
            self.0.push(value);
        }
    }
}

fn interleave<Value: Copy, Key>(columns: &[Column<Value>], intervals: usize, key: fn(Value) -> Key) -> Track<Key> {
    let groups: Vec<u32> = (0..columns.len() as u32).filter(|&group| columns[group as usize].0.len() > 1).collect();
    let mut keys = Vec::with_capacity(groups.len() * (intervals + 1));
    for frame in 0..=intervals {
        keys.extend(groups.iter().map(|&group| key(columns[group as usize].0[frame])));
    }
    Track { groups, keys }
}

fn frame_time_s(frame: usize, duration_s: f32, intervals: usize) -> f32 {
    (f64::from(duration_s) * frame as f64 / intervals as f64) as f32
}

fn apply(channel: &Channel, time_s: f32, pose: &mut Pose) {
    let mut local = pose.get(channel.node);
    channel.sample(time_s, &mut local);
    pose.set(channel.node, local);
}

fn moves(channel: &Channel) -> bool {
    fn varies<T: PartialEq>(keys: &[T]) -> bool {
        keys.windows(2).any(|pair| pair[0] != pair[1])
    }
    channel.interpolation == Interpolation::Cubic
        || match &channel.keys {
            Keys::Translation(keys) | Keys::Scale(keys) => varies(keys),
            Keys::Rotation(keys) => varies(keys),
        }
}

/// Whether even frames reproduce `channel`, at its keys and within every interval.
fn fits(channel: &Channel, duration_s: f32, intervals: usize) -> bool {
    let value = |time_s: f32| {
        let mut local = Transform::IDENTITY;
        channel.sample(time_s, &mut local);
        match channel.keys {
            Keys::Translation(_) => local.translation.extend(0.0),
            Keys::Scale(_) => local.scale.extend(0.0),
            Keys::Rotation(_) => Vec4::from(local.rotation),
        }
    };
    let frames: Vec<Vec4> = (0..=intervals).map(|frame| value(frame_time_s(frame, duration_s, intervals))).collect();
    let tolerance = RELATIVE_TOLERANCE * frames.iter().map(|frame| frame.length()).fold(1e-3, f32::max);
    // Normalised lerp strays most from slerp about a fifth of the way from either end, a cubic near the middle.
    let within = (0..intervals).flat_map(|frame| [0.21, 0.5, 0.79].map(|part| frame as f32 + part));
    let mut times_s = within.map(|frame| frame / intervals as f32 * duration_s).chain(channel.times_s.iter().copied());
    times_s.all(|time_s| {
        let (frame, fraction) = locate(time_s, duration_s, intervals);
        let (before, after, wanted) = (frames[frame], frames[frame + 1], value(time_s));
        if matches!(channel.keys, Keys::Rotation(_)) {
            let got = before.lerp(after * before.dot(after).signum(), fraction).normalize();
            got.distance(wanted * got.dot(wanted).signum()) <= ROTATION_TOLERANCE
        } else {
            before.lerp(after, fraction).distance(wanted) <= tolerance
        }
    })
}
