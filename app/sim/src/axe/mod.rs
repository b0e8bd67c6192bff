//! Axes, and any other weapon that the data defines: held, thrown, stuck and called back.

mod flight;
mod handling;
mod swing;

use arrayvec::ArrayVec;
use echoform_assets::{Rigid, Side};
use glam::Vec3;
pub(crate) use handling::aim_point_m;
use serde::{Deserialize, Serialize};
pub(crate) use swing::Swing;

use crate::{Level, PlatformId, SpotKind, World};

/// Beyond this many, the oldest that is lying about makes way.
pub const MAX_AXES: usize = 64;

/// One weapon in the world.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Axe {
    /// Stays the same from tick to tick, and is never used again.
    pub id: u32,
    /// An index into [`World::weapons`].
    pub weapon: u8,
    /// Where its grip is.
    pub world_from_axe: Rigid,
    /// What it is doing.
    pub motion: AxeMotion,
    /// Whether the player has had it, so that it answers a recall.
    owned: bool,
    /// Whether it has hurt someone since it was thrown, so that its rebound does not hurt them again.
    spent: bool,
}

/// What an axe is doing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum AxeMotion {
    /// It is in one of the player's hands.
    Held(Side),
    /// It is in the air.
    Flying {
        /// Of its centre of mass, in the world.
        velocity_mps: Vec3,
        /// About its centre of mass, in the world.
        spin_rad_per_s: Vec3,
    },
    /// It is stuck in something or lying on it.
    Lodged {
        /// What it moves with.
        platform: PlatformId,
        /// Where it is on that.
        platform_from_axe: Rigid,
    },
    /// It is on its way back, through whatever is between.
    Returning {
        /// The hand that called it.
        to: Side,
        /// How fast it has got so far.
        speed_mps: f32,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Armoury {
    /// Oldest first.
    pub all: ArrayVec<Axe, MAX_AXES>,
    pub next_id: u32,
}

impl Armoury {
    /// One in the right hand, and one at each of the level's spots for them.
    pub fn new(world: &World) -> Armoury {
        let mut armoury = Armoury { all: ArrayVec::new(), next_id: 0 };
        armoury.add(0, world.level.spawn(), AxeMotion::Held(Side::Right));
        for spot in world.level.spots().iter().filter(|spot| spot.kind == SpotKind::Axe).take(MAX_AXES / 2) {
            let named = |weapon: &crate::Weapon| {
                spot.name.to_lowercase().starts_with(&format!("axe_{}", weapon.name.to_lowercase()))
            };
            let weapons = world.weapons.iter().zip(0..=u8::MAX).filter(|(weapon, _)| named(weapon));
            let weapon = weapons.max_by_key(|(weapon, _)| weapon.name.len()).map_or(0, |(_, index)| index);
            let (platform, platform_from_axe) = (spot.platform, spot.platform_from_spot);
            let world_from_axe = world.level.world_from_platform(platform, 0) * platform_from_axe;
            armoury.add(weapon, world_from_axe, AxeMotion::Lodged { platform, platform_from_axe });
        }
        armoury
    }

    pub fn held_in(&self, side: Side) -> Option<&Axe> {
        self.all.iter().find(|axe| axe.motion == AxeMotion::Held(side))
    }

    pub(crate) fn add(&mut self, weapon: u8, world_from_axe: Rigid, motion: AxeMotion) {
        if self.all.is_full() {
            let is_spare =
                |axe: &Axe| axe.owned && matches!(axe.motion, AxeMotion::Lodged { .. } | AxeMotion::Flying { .. });
            self.all.remove(self.all.iter().position(is_spare).unwrap_or(0));
        }
        let owned = !matches!(motion, AxeMotion::Lodged { .. });
        self.all.push(Axe { id: self.next_id, weapon, world_from_axe, motion, owned, spent: false });
        self.next_id = self.next_id.wrapping_add(1);
    }

    pub fn platforms_mut(&mut self) -> impl Iterator<Item = &mut PlatformId> {
        self.all.iter_mut().filter_map(|axe| match &mut axe.motion {
            AxeMotion::Lodged { platform, .. } => Some(platform),
            _ => None,
        })
    }

    pub fn is_valid(&self, level: &Level) -> bool {
        self.all.iter().all(|axe| {
            axe.world_from_axe.is_finite()
                && match axe.motion {
                    AxeMotion::Held(_) => true,
                    AxeMotion::Flying { velocity_mps, spin_rad_per_s } => {
                        velocity_mps.length() < 1e6 && spin_rad_per_s.length() < 1e4
                    }
                    AxeMotion::Lodged { platform, platform_from_axe } => {
                        level.has_platform(platform) && platform_from_axe.is_finite()
                    }
                    AxeMotion::Returning { speed_mps, .. } => speed_mps.is_finite(),
                }
        })
    }
}
