//! The `POSE` and `SEEN` chunks: a run of frames as quantised channels.
//!
//! A rotation is three modified Rodrigues parameters, `xyz / (1 + w)`. They stay smooth through a half turn, where
//! dropping a quaternion's largest component would switch channels, and their error is the same in every direction.

use glam::{DVec3, IVec3, Quat, Vec3, Vec4};

use super::chunk::Fields;
use super::rice::{BitReader, BitWriter};
use super::{Seen, TakeFrame};
use crate::{Bone, BoneMask, PerBone};

/// The most frames in one chunk.
pub const MAX_CHUNK_FRAMES: usize = 120;
/// The fewest bytes in one chunk: each channel takes at least one.
pub const MIN_CHUNK_BYTES: usize = CHANNELS;

const STEPS_PER_M: f64 = 32_768.0;
/// The root turns the whole stage, so its lever is as long as the room.
const ROOT_ROTATION_STEPS: u32 = 1 << 20;
/// A quaternion keeps its sign from frame to frame until `w` falls to this, so a body that hovers round a half
/// turn does not flip between the two ends of the parameters' range.
const FLIP_BELOW_W: f32 = -0.5;

/// After the bones' rotations come these triples.
const HIPS: usize = Bone::COUNT;
const ROOT_POSITION: usize = Bone::COUNT + 1;
const ROOT_ROTATION: usize = Bone::COUNT + 2;
const ESTIMATED: usize = Bone::COUNT + 3;
const TRIPLES: usize = Bone::COUNT + 4;
const CHANNELS: usize = 3 * TRIPLES;

/// The last channel is zero in `POSE`. In `SEEN` it is one more than the gesture in these steps, or zero for no pose.
const GESTURE_STEPS: f32 = 1024.0;

pub type Row = [IVec3; TRIPLES];

/// Gathers frames until they are taken as a chunk. It allocates only when made.
pub struct Encoder {
    steps: PerBone<u32>,
    rows: Vec<Row>,
    previous: TakeFrame,
}

impl Encoder {
    pub fn new(steps: PerBone<u32>) -> Encoder {
        Encoder { steps, rows: Vec::with_capacity(MAX_CHUNK_FRAMES), previous: TakeFrame::default() }
    }

    pub fn pending(&self) -> usize {
        self.rows.len()
    }

    /// Adds a frame. A part of it that is not a number holds its last value.
    pub fn push(&mut self, frame: &TakeFrame) {
        let previous = &mut self.previous;
        let mut row = [IVec3::ZERO; TRIPLES];
        for bone in Bone::ALL {
            row[bone as usize] =
                quantise_rotation(frame.pose.local[bone], &mut previous.pose.local[bone], self.steps[bone]);
        }
        row[HIPS] = quantise_position(frame.pose.hips_m, &mut previous.pose.hips_m);
        row[ROOT_POSITION] = quantise_position(frame.root.position, &mut previous.root.position);
        row[ROOT_ROTATION] = quantise_rotation(frame.root.rotation, &mut previous.root.rotation, ROOT_ROTATION_STEPS);
        row[ESTIMATED] = IVec3::new(frame.estimated.0 as i32, (frame.estimated.0 >> 32) as i32, 0);
        self.rows.push(row);
    }

    /// Adds what was seen. Where nothing was, the pose holds, which costs next to nothing.
    pub fn push_seen(&mut self, seen: Option<&Seen>) {
        let mut row = self.rows.last().copied().unwrap_or([IVec3::ZERO; TRIPLES]);
        row[ESTIMATED].z = 0;
        if let Some(seen) = seen {
            self.push(&TakeFrame { pose: seen.pose, ..TakeFrame::default() });
            row = self.rows.pop().unwrap_or(row);
            row[ESTIMATED].z = 1 + (seen.gesture.clamp(0.0, 1.0) * GESTURE_STEPS).round() as i32;
        }
        self.rows.push(row);
    }

    /// Forgets the pending frames.
    pub fn clear(&mut self) {
        self.rows.clear();
    }

    /// Replaces `payload` with the pending frames, of which there must be some, and forgets them.
    pub fn take(&mut self, first_frame: u32, payload: &mut Vec<u8>) {
        payload.clear();
        payload.extend(first_frame.to_le_bytes());
        payload.extend((self.rows.len() as u16).to_le_bytes());
        let mut bits = BitWriter::new(payload);
        let run = &mut [0; MAX_CHUNK_FRAMES][..self.rows.len()];
        for channel in 0..CHANNELS {
            for (value, row) in run.iter_mut().zip(&self.rows) {
                *value = row[channel / 3][channel % 3];
            }
            bits.put_run(run);
        }
        bits.finish();
        self.rows.clear();
    }
}

/// The number of a chunk's first frame, and how many it has.
pub fn run_of(fields: &mut Fields) -> Option<(usize, usize)> {
    let (first_frame, count) = (fields.u32()? as usize, usize::from(fields.u16()?));
    (1..=MAX_CHUNK_FRAMES).contains(&count).then_some((first_frame, count))
}

/// The number of a chunk's first frame, and its frames, still quantised.
pub fn decode(payload: &[u8]) -> Option<(usize, Vec<Row>)> {
    let mut fields = Fields(payload);
    let (first_frame, count) = run_of(&mut fields).filter(|_| payload.len() >= MIN_CHUNK_BYTES)?;
    let mut bits = BitReader::new(fields.0);
    let mut rows = vec![[IVec3::ZERO; TRIPLES]; count];
    let run = &mut [0; MAX_CHUNK_FRAMES][..count];
    for channel in 0..CHANNELS {
        bits.take_run(run)?;
        for (&value, row) in run.iter().zip(&mut rows) {
            row[channel / 3][channel % 3] = value;
        }
    }
    Some((first_frame, rows))
}

pub fn restore_seen(row: &Row, steps: &PerBone<u32>) -> Option<Seen> {
    let gesture = Some(row[ESTIMATED].z).filter(|&mark| mark > 0)? - 1;
    Some(Seen { pose: restore(row, steps).pose, gesture: (gesture as f32 / GESTURE_STEPS).min(1.0) })
}

pub fn restore(row: &Row, steps: &PerBone<u32>) -> TakeFrame {
    let position = |triple: IVec3| (triple.as_dvec3() / STEPS_PER_M).as_vec3();
    let mut frame = TakeFrame::default();
    frame.pose.local = PerBone::from_fn(|bone| restore_rotation(row[bone as usize], steps[bone]));
    frame.pose.hips_m = position(row[HIPS]);
    frame.root.position = position(row[ROOT_POSITION]);
    frame.root.rotation = restore_rotation(row[ROOT_ROTATION], ROOT_ROTATION_STEPS);
    let mask = row[ESTIMATED].as_uvec3().as_u64vec3();
    frame.estimated = BoneMask(mask.x | mask.y << 32) & BoneMask::ALL;
    frame
}

fn quantise_position(position_m: Vec3, previous_m: &mut Vec3) -> IVec3 {
    if position_m.is_finite() {
        *previous_m = position_m;
    }
    (previous_m.as_dvec3() * STEPS_PER_M).round().as_ivec3()
}

fn quantise_rotation(rotation: Quat, previous: &mut Quat, steps: u32) -> IVec3 {
    if let Some(unit) = Vec4::from(rotation).try_normalize().map(Quat::from_vec4) {
        let nearer = if unit.dot(*previous) < 0.0 { -unit } else { unit };
        *previous = if nearer.w < FLIP_BELOW_W { -nearer } else { nearer };
    }
    (previous.xyz().as_dvec3() * (f64::from(steps) / (1.0 + f64::from(previous.w)))).round().as_ivec3()
}

fn restore_rotation(triple: IVec3, steps: u32) -> Quat {
    let parameters: DVec3 = triple.as_dvec3() / f64::from(steps);
    let scale = 2.0 / (1.0 + parameters.length_squared());
    Quat::from_vec4((parameters * scale).extend(scale - 1.0).as_vec4())
}
