//! Takes end to end.

use super::version::heading;
use super::{Frames, MAX_PROPS, Marker, Packed, Packer, Place, PropTrack, TakeFrame};
use crate::{Bone, Error, Result, Rigid};

/// One take of `parts`, which must be played already and share a frame rate and proportions.
///
/// Each carries on from the spot and the heading at which the one before ends. Its edit has a cut one frame long at each
/// join, so that the motion eases across. No joint counts as estimated any more, since
/// none could be solved again across a join.
pub fn joined(parts: &[&dyn Frames]) -> Result<Packed> {
    let first = parts.first().ok_or_else(|| Error::new("there is nothing to join"))?;
    let (fps, proportions) = (first.fps(), first.proportions());
    if parts.iter().any(|part| part.fps() != fps || part.frame_count() == 0) {
        return Err(Error::new("takes that are joined must have frames, at one rate"));
    }
    let footing = |frame: &TakeFrame| Rigid::new(frame.pose.hips_m.with_y(0.0), heading(frame.pose.local[Bone::Hips]));
    let mut packer = Packer::new(fps, &proportions)?;
    let (mut markers, mut cuts, mut props) = (Vec::new(), Vec::new(), Vec::<PropTrack>::new());
    let (mut start, mut end) = (0, None);
    for part in parts {
        let new_from_old = end.map_or(Rigid::IDENTITY, |end| end * footing(&part.frame(0)).inverse());
        let mut tracks: Vec<_> = part.props().iter().map(PropTrack::emptied).collect();
        for index in 0..part.frame_count() {
            let old = part.frame(index);
            let frame = TakeFrame { pose: old.pose.transformed(new_from_old), ..TakeFrame::default() };
            packer.push(&frame, part.face(index).as_ref(), None)?;
            let moved = |place| match place {
                Place::Loose(loose) => Place::Loose(new_from_old * old.root.inverse() * loose),
                held => held,
            };
            for (track, old) in tracks.iter_mut().zip(part.props()) {
                track.put(start + index, old.at(index).map(moved));
            }
            end = Some(footing(&frame));
        }
        let start_s = start as f64 / fps;
        cuts.extend((start > 0).then(|| (start - 1) as f64 / fps..start_s));
        let later = |marker: &Marker| Marker { time_s: marker.time_s + start_s as f32, name: marker.name.clone() };
        markers.extend(part.markers().iter().map(later));
        start += part.frame_count();
        tracks.iter_mut().for_each(|track| track.put(start, None));
        props.append(&mut tracks);
    }
    if props.len() > MAX_PROPS {
        return Err(Error::new(format!("together they have {} props; the limit is {MAX_PROPS}", props.len())));
    }
    let mut take = packer.finish(&proportions)?;
    (take.markers, take.props, take.edit.cuts) = (markers, props.into(), cuts);
    Ok(take)
}
