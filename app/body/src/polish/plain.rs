//! Retargeting in which limbs keep their directions.

use std::ops::Deref;
use std::panic::RefUnwindSafe;

use echoform_assets::take::{Frames, PropTrack, Seen};
use echoform_assets::{Face, Marker, Proportions, TakeFrame};

use super::build::hip_height_m;
use super::{Physique, props};

struct Retargeted<'a, T> {
    take: T,
    performer: Proportions,
    physique: &'a Physique,
    props: Vec<PropTrack>,
}

/// Frames on another body, by [`echoform_anim::Retarget::fit`], worked out as they are read.
pub fn retargeted<'a, T>(take: T, physique: &'a Physique) -> impl Frames + 'a
where
    T: Deref<Target: Frames> + Sync + RefUnwindSafe + 'a,
{
    let mut result = Retargeted { performer: take.proportions(), take, physique, props: Vec::new() };
    result.props = props::refitted(result.take.props(), &result.performer, &physique.build, &result, |index| {
        result.take.frame(index)
    });
    result
}

impl<T: Deref<Target: Frames> + Sync + RefUnwindSafe> Frames for Retargeted<'_, T> {
    fn fps(&self) -> f64 {
        self.take.fps()
    }

    fn proportions(&self) -> Proportions {
        self.physique.build.proportions
    }

    fn frame_count(&self) -> usize {
        self.take.frame_count()
    }

    fn frame(&self, index: usize) -> TakeFrame {
        let mut frame = self.take.frame(index);
        frame.pose = self.physique.retarget.fit(&self.performer, &frame.pose);
        frame.root.position *= hip_height_m(&self.physique.build.proportions) / hip_height_m(&self.performer);
        frame
    }

    fn markers(&self) -> &[Marker] {
        self.take.markers()
    }

    fn face(&self, index: usize) -> Option<Face> {
        self.take.face(index)
    }

    fn seen(&self, index: usize) -> Option<Seen> {
        let seen = self.take.seen(index)?;
        Some(Seen { pose: self.physique.retarget.fit(&self.performer, &seen.pose), ..seen })
    }

    fn props(&self) -> &[PropTrack] {
        &self.props
    }
}
