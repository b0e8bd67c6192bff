//! The `ITEM` chunk, which names a prop, and the `PROP` chunk, which has some of its keys.

use glam::{Vec3, Vec4};

use super::chunk::Fields;
use super::{MAX_PROPS, Place, PropTrack};
use crate::{Rigid, Side};

const GONE: u8 = 0;
const LOOSE: u8 = 1;
const IN_LEFT: u8 = 2;
const IN_RIGHT: u8 = 3;
/// Nothing in a take is further away.
const FURTHEST_M: f32 = 1e6;

pub fn encode_item(index: usize, track: &PropTrack, payload: &mut Vec<u8>) {
    payload.clear();
    payload.extend((index as u16).to_le_bytes());
    payload.extend(track.bounds_m.iter().flat_map(Vec3::to_array).flat_map(f32::to_le_bytes));
    for text in [&track.name, &track.model] {
        let text = &text[..text.floor_char_boundary(u16::MAX.into())];
        payload.extend((text.len() as u16).to_le_bytes().iter().chain(text.as_bytes()));
    }
}

pub fn decode_item(payload: &[u8], tracks: &mut Vec<PropTrack>) -> Option<()> {
    let mut fields = Fields(payload);
    let track = numbered(&mut fields, tracks)?;
    track.bounds_m = [point(&mut fields)?, point(&mut fields)?];
    for text in [&mut track.name, &mut track.model] {
        let length = fields.u16()?;
        *text = String::from_utf8_lossy(fields.0.split_off(..length.into())?).into_owned();
    }
    Some(())
}

pub fn encode_keys(index: usize, keys: &[(u32, Option<Place>)], payload: &mut Vec<u8>) {
    payload.clear();
    payload.extend((index as u16).to_le_bytes());
    payload.extend((keys.len() as u32).to_le_bytes());
    for (frame, place) in keys {
        payload.extend(frame.to_le_bytes());
        let parts = place.map(Place::parts);
        payload.push(match parts {
            None => GONE,
            Some((None, _)) => LOOSE,
            Some((Some(Side::Left), _)) => IN_LEFT,
            Some((Some(Side::Right), _)) => IN_RIGHT,
        });
        payload.extend(parts.iter().flat_map(|(_, rigid)| rigid.to_array()).flat_map(f32::to_le_bytes));
    }
}

pub fn decode_keys(payload: &[u8], tracks: &mut Vec<PropTrack>) -> Option<()> {
    let mut fields = Fields(payload);
    let keys = &mut numbered(&mut fields, tracks)?.keys;
    for _ in 0..fields.u32()? {
        let frame = fields.u32().filter(|&frame| keys.last().is_none_or(|last| last.0 <= frame))?;
        let place = match fields.array()? {
            [GONE] => None,
            [LOOSE] => Some(Place::Loose(rigid(&mut fields)?)),
            [IN_LEFT] => Some(Place::Held { side: Side::Left, hand_from_prop: rigid(&mut fields)? }),
            [IN_RIGHT] => Some(Place::Held { side: Side::Right, hand_from_prop: rigid(&mut fields)? }),
            _ => return None,
        };
        keys.push((frame, place));
    }
    Some(())
}

/// The track that a payload starts by naming. One whose `ITEM` was lost to damage keeps its keys.
fn numbered<'a>(fields: &mut Fields, tracks: &'a mut Vec<PropTrack>) -> Option<&'a mut PropTrack> {
    let index = fields.u16().map(usize::from).filter(|&index| index < MAX_PROPS)?;
    tracks.resize_with(tracks.len().max(index + 1), PropTrack::default);
    Some(&mut tracks[index])
}

fn point(fields: &mut Fields) -> Option<Vec3> {
    Some(Vec3::new(fields.f32()?, fields.f32()?, fields.f32()?)).filter(|point| point.length() < FURTHEST_M)
}

fn rigid(fields: &mut Fields) -> Option<Rigid> {
    let position = point(fields)?;
    let rotation = Vec4::new(fields.f32()?, fields.f32()?, fields.f32()?, fields.f32()?);
    let rotation = if rotation.is_normalized() { rotation } else { rotation.try_normalize()? };
    Some(Rigid::new(position, glam::Quat::from_vec4(rotation)))
}
