//! Chooses the reference space that stands for the room, and locates things in it.

use glam::Vec3;
use openxr::{Posef, ReferenceSpaceType, Space, Time};

use crate::recentre::{Anchor, Shift};
use crate::{Pose, pose};

/// Where the eyes are taken to be when the runtime does not know the floor.
const ASSUMED_EYE_HEIGHT_M: f32 = 1.65;

/// The reference space behind the stage, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StageKind {
    /// `STAGE`: the room that the user has set up.
    Room,
    /// `LOCAL_FLOOR`: the floor under where the user started.
    LocalFloor,
    /// `LOCAL`: the floor is a guess, 1.65 m below where the eyes were first seen.
    Local,
}

impl StageKind {
    fn space_type(self) -> ReferenceSpaceType {
        match self {
            StageKind::Room => ReferenceSpaceType::STAGE,
            StageKind::LocalFloor => ReferenceSpaceType::LOCAL_FLOOR,
            StageKind::Local => ReferenceSpaceType::LOCAL,
        }
    }
}

pub(crate) struct Stage {
    view: Space,
    /// Best first, and never empty. A space can exist and yet not be locatable, as outside the room's boundary.
    spaces: Vec<(StageKind, Space)>,
    /// None until the head has been seen.
    current: Option<usize>,
    anchor: Anchor,
    last_head: Option<Pose>,
    /// The recentre button moves the local spaces and may leave the room's alone, but the menu should still come round.
    recentre_asked: bool,
}

/// Locates things in the stage at one time.
pub(crate) struct Locator<'a> {
    pub space: &'a Space,
    pub time: Time,
    stage_from_space: Shift,
}

pub(crate) fn seconds(time: Time) -> f64 {
    time.as_nanos() as f64 * 1e-9
}

impl Stage {
    /// With a `last_head`, the stage is laid so that the head is first seen there.
    pub fn new(session: &openxr::Session<openxr::Vulkan>, last_head: Option<Pose>) -> openxr::Result<Stage> {
        let offered = session.enumerate_reference_spaces()?;
        // No space gets an offset: Virtual Desktop applies one to body joints twice.
        let create = |kind: StageKind| session.create_reference_space(kind.space_type(), Posef::IDENTITY);
        let better =
            [StageKind::Room, StageKind::LocalFloor].into_iter().filter(|it| offered.contains(&it.space_type()));
        let mut spaces: Vec<_> = better.filter_map(|kind| Some((kind, create(kind).ok()?))).collect();
        spaces.push((StageKind::Local, create(StageKind::Local)?));
        let view = session.create_reference_space(ReferenceSpaceType::VIEW, Posef::IDENTITY)?;
        Ok(Stage { view, spaces, current: None, anchor: Anchor::default(), last_head, recentre_asked: false })
    }

    pub fn kind(&self) -> StageKind {
        self.spaces[self.current.unwrap_or(0)].0
    }

    pub fn announce_change(&mut self, space_type: ReferenceSpaceType, time: Time, old_from_new: Option<Posef>) {
        if space_type == self.kind().space_type() {
            self.anchor.announce(seconds(time), old_from_new.and_then(pose::sound));
        } else {
            self.recentre_asked |= space_type == ReferenceSpaceType::LOCAL;
        }
    }

    /// Locates the head in the best space that has it. Also returns whether the runtime recentred.
    pub fn update(&mut self, time: Time) -> openxr::Result<(Option<Pose>, bool)> {
        for (index, (kind, space)) in self.spaces.iter().enumerate() {
            let Some(head) = locate(&self.view, space, time)? else { continue };
            if self.current.replace(index) != Some(index) {
                tracing::info!("The stage is the {:?} space", kind.space_type());
                let raise = Vec3::Y * (ASSUMED_EYE_HEIGHT_M - head[1]);
                let first = Shift { offset_m: raise, ..Shift::default() };
                let shift = self.last_head.map_or(first, |last| Shift::between(head, last));
                self.anchor = Anchor::new(shift, *kind != StageKind::Local);
            }
            let recentred = self.anchor.update(seconds(time), head) | std::mem::take(&mut self.recentre_asked);
            self.last_head = Some(self.anchor.stage_from_space.apply(head));
            return Ok((self.last_head, recentred));
        }
        Ok((None, false))
    }

    pub fn at(&self, time: Time) -> Locator<'_> {
        let space = &self.spaces[self.current.unwrap_or(0)].1;
        Locator { space, time, stage_from_space: self.anchor.stage_from_space }
    }
}

impl Locator<'_> {
    pub fn locate(&self, thing: &Space) -> openxr::Result<Option<Pose>> {
        Ok(locate(thing, self.space, self.time)?.map(|pose| self.to_stage(pose)))
    }

    /// Takes a pose from the runtime's space to the stage.
    pub fn to_stage(&self, pose: Pose) -> Pose {
        self.stage_from_space.apply(pose)
    }
}

fn locate(thing: &Space, base: &Space, time: Time) -> openxr::Result<Option<Pose>> {
    let location = thing.locate(base, time)?;
    Ok(pose::sound(location.pose).filter(|_| pose::is_valid(location.location_flags)))
}
