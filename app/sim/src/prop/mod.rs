//! Loose props: things that fall, stack, are knocked over, picked up and thrown.

mod contact;
mod handling;
mod physics;
mod solver;

use echoform_assets::{Rigid, Side};
use glam::{Affine3A, Mat3, Quat, Vec3};
use serde::{Deserialize, Serialize};

pub(crate) use contact::take_pushes;
pub(crate) use handling::{carry, grab};
pub(crate) use physics::Physics;

use crate::collision::Placed;
use crate::entity::{Component, Entities};
use crate::level::{Layer, Level, LevelProp, MAX_PROPS};

/// A lighter prop is kicked aside, where a heavier one is stepped on or stops a character.
const LIGHTEST_OBSTACLE_KG: f32 = 2.0;
/// Faster things pass through one another.
const FASTEST_MPS: f32 = 100.0;
const FASTEST_RAD_PER_S: f32 = 100.0;

/// Where one of a level's loose props has got to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prop {
    pub(crate) index: u16,
    world_from_prop: Rigid,
    velocity_mps: Vec3,
    spin_rad_per_s: Vec3,
    asleep: bool,
    hand: Option<Side>,
    /// Until it may be heard again, so that a rattle is not a buzz.
    quiet_ticks: u8,
    /// Until limbs touch it again, so that it gets clear of the hand that threw it.
    untouchable_ticks: u8,
}

impl Component for Prop {
    const NAME: &'static str = "prop";
    const CAPACITY: usize = MAX_PROPS;

    fn is_valid(&self) -> bool {
        self.world_from_prop.position.length() < 1e8
            && self.world_from_prop.rotation.is_normalized()
            && self.velocity_mps.length() < 1e4
            && self.spin_rad_per_s.length() < 1e4
    }
}

impl Prop {
    pub(crate) fn new(index: usize, source: &LevelProp) -> Prop {
        Prop {
            index: index as u16,
            world_from_prop: source.home,
            velocity_mps: Vec3::ZERO,
            spin_rad_per_s: Vec3::ZERO,
            asleep: source.starts_asleep,
            hand: None,
            quiet_ticks: 0,
            untouchable_ticks: 0,
        }
    }

    /// Which of [`Level::props`] it is.
    pub fn index(&self) -> usize {
        self.index.into()
    }

    /// Where its centre of mass is, and how it is turned.
    pub fn world_from_prop(&self) -> Rigid {
        self.world_from_prop
    }

    /// Where its node's origin is, without the node's scale.
    pub fn world_from_node(&self, level: &Level) -> Rigid {
        let origin_m = level.props().get(self.index()).map_or(Vec3::ZERO, |source| source.origin_m);
        self.world_from_prop * Rigid::new(origin_m, Quat::IDENTITY)
    }

    /// Of its centre of mass, in the world.
    pub fn velocity_mps(&self) -> Vec3 {
        self.velocity_mps
    }

    /// Whether it has come to rest, and costs nothing until something disturbs it.
    pub fn is_asleep(&self) -> bool {
        self.asleep
    }

    /// The player's hand that holds it.
    pub fn held_in(&self) -> Option<Side> {
        self.hand
    }

    /// Wakes it with this velocity and spin, in the world. Numbers that are not finite are ignored.
    pub fn launch(&mut self, velocity_mps: Vec3, spin_rad_per_s: Vec3) {
        if velocity_mps.is_finite() && spin_rad_per_s.is_finite() {
            self.velocity_mps = velocity_mps.clamp_length_max(FASTEST_MPS);
            self.spin_rad_per_s = spin_rad_per_s.clamp_length_max(FASTEST_RAD_PER_S);
            self.asleep = false;
        }
    }

    /// Puts it back where the level has it.
    pub fn send_home(&mut self, level: &Level) {
        if let Some(source) = level.props().get(self.index()) {
            *self = Prop { asleep: false, ..Prop::new(self.index(), source) };
        }
    }

    fn inverse_inertia(&self, source: &LevelProp) -> Mat3 {
        let rotation = Mat3::from_quat(self.world_from_prop.rotation);
        rotation * source.inverse_inertia * rotation.transpose()
    }

    /// `lever_m` is from the centre of mass to where the impulse lands.
    fn strike(&mut self, source: &LevelProp, lever_m: Vec3, impulse_ns: Vec3) {
        let spin_rad_per_s = self.spin_rad_per_s + self.inverse_inertia(source) * lever_m.cross(impulse_ns);
        self.launch(self.velocity_mps + impulse_ns / source.mass_kg, spin_rad_per_s);
    }

    fn placed(&self, level: &Level) -> (usize, Placed) {
        let Prop { world_from_prop, velocity_mps, spin_rad_per_s, .. } = *self;
        let source = &level.props()[self.index()];
        let layers = match self.hand {
            Some(_) => 0,
            None if source.mass_kg < LIGHTEST_OBSTACLE_KG => Layer::Projectiles.bit(),
            None => Layer::Projectiles.bit() | Layer::Characters.bit(),
        };
        let bounds = source.bounds_at(world_from_prop);
        (self.index(), Placed { world_from_prop, velocity_mps, spin_rad_per_s, bounds, layers })
    }
}

/// The level's props, where it has them.
pub(crate) fn populate(entities: &mut Entities, level: &Level) {
    level.props().iter().enumerate().for_each(|(index, source)| _ = entities.spawn((Prop::new(index, source),)));
}

/// Puts the props' nodes `fraction` of the way from one tick's places to the next's.
pub(crate) fn pose(level: &Level, [from, to]: [&[Prop]; 2], fraction: f32, world_from_nodes: &mut [Affine3A]) {
    if to.len() < level.props().len() {
        // One that a system has despawned shrinks to nothing.
        let parts = level.props().iter().flat_map(|source| &source.parts);
        parts.for_each(|&(node, _)| world_from_nodes[node] = Affine3A::ZERO);
    }
    for (row, prop) in to.iter().enumerate() {
        let Some(source) = level.props().get(prop.index()) else { continue };
        let now = prop.world_from_prop;
        // One that has been sent home is not smeared across the level.
        let before = from.get(row).filter(|old| old.index == prop.index).map(|old| old.world_from_prop);
        let before = before.filter(|old| *old != now && old.position.distance(now.position) < 1.0);
        let world_from_prop = before.map_or(now, |old| old.lerp(now, fraction)).to_affine();
        source
            .parts
            .iter()
            .for_each(|&(node, prop_from_node)| world_from_nodes[node] = world_from_prop * prop_from_node);
    }
}
