//! Takes end to end.

use super::props::room_at;
use super::version::heading;
use super::{Drift, Frames, MAX_PROPS, Marker, Packed, Packer, Place, PropTrack, TakeFrame};
use crate::{Bone, Error, Result, Rigid};

/// One take of `parts`, which must be played already and share a frame rate and proportions.
///
/// Each carries on from the spot and the heading at which the one before ends. Its edit has a cut one frame long at
/// each join, so that the motion eases across. No joint counts as estimated any more, since none could be solved again
/// across a join.
pub fn joined(parts: &[&dyn Frames]) -> Result<Packed> {
    let first = parts.first().ok_or_else(|| Error::new("there is nothing to join"))?;
    let (fps, proportions) = (first.fps(), first.proportions());
    if parts.iter().any(|part| part.fps() != fps || part.frame_count() == 0) {
        return Err(Error::new("takes that are joined must have frames, at one rate"));
    }
    let prop_count: usize = parts.iter().map(|part| part.props().len()).sum();
    if prop_count > MAX_PROPS {
        return Err(Error::new(format!("together they have {prop_count} props; the limit is {MAX_PROPS}")));
    }
    let footing = |frame: &TakeFrame| Rigid::new(frame.pose.hips_m.with_y(0.0), heading(frame.pose.local[Bone::Hips]));
    let mut packer = Packer::new(fps, &proportions)?;
    let (mut markers, mut cuts, mut new_from_origins) = (Vec::new(), Vec::new(), Vec::new());
    let mut end = None;
    for part in parts {
        let start = new_from_origins.len();
        let new_from_old = end.map_or(Rigid::IDENTITY, |end| end * footing(&part.frame(0)).inverse());
        for index in 0..part.frame_count() {
            let old = part.frame(index);
            let frame = TakeFrame { pose: old.pose.transformed(new_from_old), ..TakeFrame::default() };
            packer.push(&frame, part.face(index).as_ref(), None)?;
            new_from_origins.push(new_from_old * old.root.inverse());
            end = Some(footing(&frame));
        }
        let start_s = start as f64 / fps;
        cuts.extend((start > 0).then(|| (start - 1) as f64 / fps..start_s));
        let later = |marker: &Marker| Marker { time_s: marker.time_s + start_s as f32, name: marker.name.clone() };
        markers.extend(part.markers().iter().map(later));
    }
    let mut take = packer.finish(&proportions)?;
    (take.markers, take.props, take.edit.cuts) = (markers, joined_props(parts, &new_from_origins).into(), cuts);
    Ok(take)
}

/// Each part's props, which are gone outside it. `new_from_origins` moves the loose ones in each joined frame.
fn joined_props(parts: &[&dyn Frames], new_from_origins: &[Rigid]) -> Vec<PropTrack> {
    let rooms = parts.iter().flat_map(|part| (0..part.frame_count()).map(|index| room_at(part.props(), index)));
    let drift =
        Drift::new(rooms.zip(new_from_origins).map(|(room, &new_from_origin)| new_from_origin * room).collect());
    let (mut tracks, mut start) = (Vec::new(), 0);
    for part in parts {
        for old in part.props() {
            let mut track = PropTrack { drift: drift.clone(), ..old.emptied() };
            for index in 0..part.frame_count() {
                let moved = |place| match place {
                    Place::Loose(loose) => Place::Loose(new_from_origins[start + index] * loose),
                    held => held,
                };
                track.put(start + index, old.at(index).map(moved));
            }
            track.put(start + part.frame_count(), None);
            tracks.push(track);
        }
        start += part.frame_count();
    }
    tracks
}
