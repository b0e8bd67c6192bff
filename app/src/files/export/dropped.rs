//! What a format or an avatar has no room for, so that an export can say so.

use echoform_assets::export::Units;
use echoform_assets::take::Frames;
use echoform_assets::{Bone, Face, limits};

use super::{Clip, Format, Target};

/// A take is looked at this many times, evenly, for a face or fingers that move.
const LOOKS: usize = 256;
/// Less than these is not movement that anyone meant.
const STILL_RAD: f32 = 0.1;
const STILL_M: f32 = 0.05;

pub fn list(clips: &[Clip], format: Format, target: Target) -> Vec<String> {
    let any = |has: &dyn Fn(&dyn Frames) -> bool| clips.iter().any(|clip| has(clip.1));
    let ever = |has: &dyn Fn(&dyn Frames, usize) -> bool| {
        any(&|take| (0..take.frame_count()).step_by(take.frame_count() / LOOKS + 1).any(|index| has(take, index)))
    };
    let name = format.extension().to_uppercase();
    let mut warnings = Vec::new();
    if format == Format::Bvh && any(&|take| !take.markers().is_empty()) {
        warnings.push("the markers are left out: BVH has no room for them".to_owned());
    }
    if matches!(format, Format::Bvh | Format::Fbx)
        && ever(&|take, index| take.face(index).is_some_and(|it| it != Face::REST))
    {
        warnings.push(format!("the face is left out of the {name}; a GLB or a VRMA keeps it"));
    }
    if !matches!(format, Format::Glb | Format::Take) && any(&|take| !take.props().is_empty()) {
        warnings.push(format!("the props are left out of the {name}; a GLB keeps them"));
    }
    if format != Format::Take && ever(&|take, index| take.frame(index).root.position.length() > STILL_M) {
        warnings.push("the stick's movement is left out; Travel, or --root-motion, adds it".to_owned());
    }
    if let Some((avatar, _)) = target.avatar.filter(|_| format.has_nodes()) {
        let fingers = || Bone::ALL.into_iter().filter(|bone| bone.is_finger());
        let moves_a_finger = |take: &dyn Frames, index: usize| {
            let (first, now) = (take.frame(0).pose, take.frame(index).pose);
            fingers().any(|bone| first.local[bone].angle_between(now.local[bone]) > STILL_RAD)
        };
        if fingers().all(|bone| avatar.rig.nodes[bone].is_none()) && ever(&moves_a_finger) {
            warnings.push("the fingers are left out: the avatar has none".to_owned());
        }
    }
    if target.units != Units::Metres && format != Format::Bvh {
        warnings.push("only BVH has a choice of unit, so --units does nothing".to_owned());
    }
    if target.bakes && !format.has_nodes() {
        warnings.push(format!("{name} has no spring bones, so --bake does nothing"));
    }
    if format != Format::Take && any(&|take| take.frame_count() > limits::FRAMES) {
        warnings.push(format!("it has more than {} frames, which is more than Echoform reads back", limits::FRAMES));
    }
    warnings
}
