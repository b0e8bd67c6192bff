//! A platform's place in double precision, in which a rider can go to the world and back every tick without drift.

use echoform_assets::Rigid;
use glam::{DQuat, DVec3};

/// `world_from_platform`.
#[derive(Clone, Copy)]
pub(crate) struct Frame {
    pub position: DVec3,
    pub rotation: DQuat,
}

impl Frame {
    #[inline]
    pub fn to_world(self, local: DVec3) -> DVec3 {
        self.position + self.rotation * local
    }

    #[inline]
    pub fn to_local(self, world: DVec3) -> DVec3 {
        self.rotation.conjugate() * (world - self.position)
    }
}

impl From<Rigid> for Frame {
    fn from(rigid: Rigid) -> Frame {
        Frame { position: rigid.position.as_dvec3(), rotation: rigid.rotation.as_dquat().normalize() }
    }
}
