//! The `EXPR` chunk: the face through a run of frames.

use glam::Vec2;

use super::chunk::Fields;
use super::frames::{MAX_CHUNK_FRAMES, run_of};
use super::rice::{BitReader, BitWriter};
use crate::Face;

const CHANNELS: usize = Face::WEIGHTS + 2;
/// A weight keeps 1,285 of its 65,535 steps. Finer ones are a tracker's noise, and would double the chunk.
const WEIGHT_STEP: i32 = 51;
const STEPS_PER_RAD: f32 = 4096.0;

pub fn encode(first_frame: u32, faces: &[Face], payload: &mut Vec<u8>) {
    payload.clear();
    payload.extend(first_frame.to_le_bytes());
    payload.extend((faces.len() as u16).to_le_bytes());
    let mut bits = BitWriter::new(payload);
    let run = &mut [0; MAX_CHUNK_FRAMES][..faces.len()];
    for channel in 0..CHANNELS {
        for (value, face) in run.iter_mut().zip(faces) {
            *value = match face.weights.get(channel) {
                Some(&weight) => (i32::from(weight) + WEIGHT_STEP / 2) / WEIGHT_STEP,
                None => (face.gaze_rad[channel - Face::WEIGHTS] * STEPS_PER_RAD).round() as i32,
            };
        }
        bits.put_run(run);
    }
    bits.finish();
}

/// The number of a chunk's first frame, and its faces.
pub fn decode(payload: &[u8]) -> Option<(usize, Vec<Face>)> {
    let mut fields = Fields(payload);
    let (first_frame, count) = run_of(&mut fields)?;
    let mut bits = BitReader::new(fields.0);
    let mut faces = vec![Face::default(); count];
    let run = &mut [0; MAX_CHUNK_FRAMES][..count];
    for channel in 0..CHANNELS {
        bits.take_run(run)?;
        for (&value, face) in run.iter().zip(&mut faces) {
            match face.weights.get_mut(channel) {
                Some(weight) => *weight = value.saturating_mul(WEIGHT_STEP).clamp(0, u16::MAX.into()) as u16,
                None => face.gaze_rad[channel - Face::WEIGHTS] = value as f32 / STEPS_PER_RAD,
            }
        }
    }
    let limit_rad = Vec2::splat(std::f32::consts::PI);
    faces.iter_mut().for_each(|face| face.gaze_rad = face.gaze_rad.clamp(-limit_rad, limit_rad));
    Some((first_frame, faces))
}
