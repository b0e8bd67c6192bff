//! The `HEAD` chunk: all that is needed to read the frames.

use glam::Vec3;

use super::chunk::Fields;
use super::{FPS_RANGE, VERSION};
use crate::{Bone, Error, PerBone, Proportions, Result};

/// The most that rounding one rotation may move any joint. The longest chain, hips to fingertip, has eleven, which
/// leaves a tenth of the promised millimetre for positions and the root track.
const ERROR_PER_BONE_M: f32 = 0.000_08;
/// How far flesh reaches past the last joint of a chain.
const FINGERTIP_M: f32 = 0.03;
const TIP_M: f32 = 0.2;
/// No bone of a body is longer; a file that says so is not to be trusted.
const LONGEST_BONE_M: f32 = 1000.0;

pub struct Header {
    pub fps: f64,
    pub proportions: Proportions,
    /// Quantisation steps in one unit of each bone's rotation parameters.
    pub steps: PerBone<u32>,
}

impl Header {
    /// A header that quantises each bone as coarsely as the reach of what hangs from it allows.
    pub fn new(fps: f64, proportions: &Proportions) -> Result<Header> {
        let mut reach_m = PerBone::from_fn(|bone| if bone.is_finger() { FINGERTIP_M } else { TIP_M });
        for bone in Bone::ALL.into_iter().rev() {
            if let Some(parent) = bone.parent() {
                reach_m[parent] = reach_m[parent].max(reach_m[bone] + proportions.offsets_m[bone].length());
            }
        }
        // Half a step in each of three parameters turns a bone by at most 4 * sqrt(3) / 2 steps, in radians.
        let steps = |bone| (2.0 * 3f32.sqrt() * reach_m[bone] / ERROR_PER_BONE_M).ceil() as u32;
        Header { fps, proportions: *proportions, steps: PerBone::from_fn(|bone| steps(bone).min(1 << 20)) }.checked()
    }

    fn checked(self) -> Result<Header> {
        if !FPS_RANGE.contains(&self.fps) {
            let (low, high) = FPS_RANGE.into_inner();
            return Err(Error::new(format!("the frame rate is {}; a take's is from {low} to {high}", self.fps)));
        }
        if !self.lengths().all(|offset| offset.length() < LONGEST_BONE_M) || self.steps.0.contains(&0) {
            return Err(Error::new("the performer's proportions are not those of a body"));
        }
        Ok(self)
    }

    fn lengths(&self) -> impl Iterator<Item = Vec3> {
        self.proportions.offsets_m.0.into_iter().chain([self.proportions.eyes_from_head_m])
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut payload = VERSION.to_le_bytes().to_vec();
        payload.extend(self.fps.to_le_bytes());
        payload.extend(self.lengths().flat_map(|offset| offset.to_array()).flat_map(f32::to_le_bytes));
        payload.extend(self.steps.0.into_iter().flat_map(u32::to_le_bytes));
        payload
    }

    pub fn decode(payload: &[u8]) -> Result<Header> {
        let mut fields = Fields(payload);
        check_version(fields.u16().unwrap_or(VERSION))?;
        Header::from_fields(&mut fields).ok_or_else(|| Error::new("the header is too short"))?.checked()
    }

    fn from_fields(fields: &mut Fields) -> Option<Header> {
        let fps = f64::from_le_bytes(fields.array()?);
        let mut header = Header { fps, proportions: Proportions::default(), steps: PerBone::default() };
        let Proportions { offsets_m, eyes_from_head_m } = &mut header.proportions;
        for offset in offsets_m.0.iter_mut().chain([eyes_from_head_m]) {
            *offset = Vec3::new(fields.f32()?, fields.f32()?, fields.f32()?);
        }
        for steps in &mut header.steps.0 {
            *steps = fields.u32()?;
        }
        Some(header)
    }
}

pub fn check_version(version: u16) -> Result<()> {
    if version > VERSION {
        return Err(Error::new(format!(
            "this take is of format version {version}, from a newer Echoform; this one reads up to version {VERSION}"
        )));
    }
    Ok(())
}
