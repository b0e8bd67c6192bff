//! Axes, and any other weapon that the data defines: held, thrown, stuck and called back.

mod flight;
mod handling;

use echoform_assets::{Rigid, Side};
pub(crate) use flight::fly;
use glam::Vec3;
pub(crate) use handling::{aim_point_m, call, carry, conjure, grab, hurl};
use serde::{Deserialize, Serialize};

use crate::entity::{Component, Entities, Id};
use crate::level::{PlatformId, SpotKind, markers};
use crate::plausible;
use crate::weapon::Weapon;
use crate::world::World;

/// Beyond this many, the oldest that is lying about makes way.
pub const MAX_AXES: usize = 64;

/// One weapon in the world.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Axe {
    /// Its entity's [`Id`], which stays the same from tick to tick and is never used again.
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
    /// Whether an echo threw it. It hurts only the player, and breaks on whatever it meets.
    #[serde(default)]
    hostile: bool,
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

impl Component for Axe {
    const NAME: &'static str = "axe";
    const CAPACITY: usize = MAX_AXES;

    fn is_valid(&self) -> bool {
        plausible::rigid(self.world_from_axe)
            && match self.motion {
                AxeMotion::Held(_) => true,
                AxeMotion::Flying { velocity_mps, spin_rad_per_s } => {
                    velocity_mps.length() < 1e6 && spin_rad_per_s.length() < 1e4
                }
                AxeMotion::Lodged { platform_from_axe, .. } => plausible::rigid(platform_from_axe),
                AxeMotion::Returning { speed_mps, .. } => speed_mps.abs() < 1e12,
            }
    }
}

impl Axe {
    /// One to [`add`], which gives it its id.
    pub(crate) fn new(weapon: u8, world_from_axe: Rigid, motion: AxeMotion) -> Axe {
        let owned = !matches!(motion, AxeMotion::Lodged { .. });
        Axe { id: 0, weapon, world_from_axe, motion, owned, spent: false, hostile: false }
    }

    /// Whether the player has had it.
    pub(crate) fn is_owned(&self) -> bool {
        self.owned
    }

    /// Whether it is neither in a hand nor on its way to one.
    fn is_loose(&self) -> bool {
        matches!(self.motion, AxeMotion::Lodged { .. } | AxeMotion::Flying { .. })
    }

    pub(crate) fn platform_mut(&mut self) -> Option<&mut PlatformId> {
        if let AxeMotion::Lodged { platform, .. } = &mut self.motion { Some(platform) } else { None }
    }
}

/// One in the right hand, and one at each of the level's spots for them.
pub(crate) fn populate(entities: &mut Entities, world: &World) {
    if world.arms_the_player() {
        add(entities, Axe::new(0, world.level.spawn(), AxeMotion::Held(Side::Right)));
    }
    for spot in markers::counted(world.level.spots(), SpotKind::Axe).filter(|_| !world.weapons.is_empty()) {
        let named =
            |weapon: &Weapon| spot.name.to_lowercase().starts_with(&format!("axe_{}", weapon.name.to_lowercase()));
        let weapons = world.weapons.iter().zip(0..=u8::MAX).filter(|(weapon, _)| named(weapon));
        let weapon = weapons.max_by_key(|(weapon, _)| weapon.name.len()).map_or(0, |(_, index)| index);
        let (platform, platform_from_axe) = (spot.platform, spot.platform_from_spot);
        let world_from_axe = world.level.world_from_platform(platform, 0) * platform_from_axe;
        add(entities, Axe::new(weapon, world_from_axe, AxeMotion::Lodged { platform, platform_from_axe }));
    }
}

pub(crate) fn add(entities: &mut Entities, axe: Axe) {
    if entities.count::<Axe>() == MAX_AXES {
        let is_spare = |axe: &Axe| axe.owned && axe.is_loose();
        let first_to_go = entities.query_mut::<&Axe>().into_iter().map(|axe| (!is_spare(axe), axe.id)).min();
        first_to_go.into_iter().for_each(|(_, id)| _ = entities.despawn(Id(id)));
    }
    entities.spawn((Axe { id: entities.next_id().0, ..axe },));
}

/// The weapon in each of the player's hands.
pub(crate) fn held(entities: &mut Entities) -> [Option<u8>; 2] {
    let mut weapons = [None; 2];
    for axe in entities.query_mut::<&Axe>() {
        if let AxeMotion::Held(side) = axe.motion {
            weapons[side as usize] = Some(axe.weapon);
        }
    }
    weapons
}

/// Empties the hands of a player who enters the studio, and clears a world that has no weapons of them all.
pub(crate) fn put_away(entities: &mut Entities, enters_studio: bool, world: &World) {
    if enters_studio || world.weapons.is_empty() {
        entities.retain(|_, axe: &mut Axe| !world.weapons.is_empty() && axe.is_loose());
    }
}
