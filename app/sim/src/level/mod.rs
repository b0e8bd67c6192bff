//! A level as the game sees it: what collides, what moves, and the spots that it names. It never changes once built.

mod animation;
mod build;
mod extras;
pub(crate) mod markers;
mod props;
mod simplify;
mod soup;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use echoform_assets::Rigid;
use glam::{Affine3A, Vec3};
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::partitioning::Bvh;
use rapier3d::parry::shape::SharedShape;
use serde::{Deserialize, Serialize};

use animation::Animation;
pub(crate) use animation::rigid_part;
pub use extras::Layer;
pub use markers::{Spot, SpotKind};
pub use props::{LevelProp, MAX_PROPS};
pub(crate) use soup::{Soup, mesh};

/// The length of a tick. Platforms are at time `tick * TICK_S`.
pub(crate) const TICK_S: f64 = 1.0 / crate::STEP_HZ as f64;
/// How far under the lowest thing that collides a fall ends.
const KILL_DEPTH_M: f32 = 30.0;

/// Something to stand on or stick in: the static ground, one of the level's animated nodes, or a loose prop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PlatformId(pub(crate) u32);

impl PlatformId {
    /// Everything that stands still. Its space is the world's.
    pub const GROUND: PlatformId = PlatformId(0);
    const FIRST_PROP: u32 = 1 << 31;

    pub(crate) fn of_prop(index: usize) -> PlatformId {
        PlatformId(PlatformId::FIRST_PROP + index as u32)
    }

    /// If it is a loose prop, its index in [`Level::props`].
    pub fn prop(self) -> Option<usize> {
        self.0.checked_sub(PlatformId::FIRST_PROP).map(|index| index as usize)
    }
}

/// How a node is to be drawn, from its own `extras` and its ancestors'.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Look {
    /// False for a mesh that only collides.
    pub visible: bool,
    /// Whether its flat mesh reflects.
    pub mirror: bool,
    /// Whether it is part of a platform, which [`Level::pose_nodes`] moves, or of a loose prop.
    pub moves: bool,
}

/// Triangles that move as one.
pub(crate) struct Platform {
    pub id: PlatformId,
    pub soup: Soup,
    /// What stops props, in a level that has any.
    pub mesh: AssertUnwindSafe<Option<SharedShape>>,
    /// The animated node, or none for the ground.
    node: Option<usize>,
}

/// The collision world, the loose props and the markers of a glTF scene.
///
/// ```
/// use echoform_sim::{Layer, Level};
/// use glam::Vec3;
///
/// let level = Level::new(&echoform_assets::builtin::level())?;
/// let above_m = level.spawn().position + Vec3::Y;
/// let floor = level.at(0).ray(above_m, Vec3::NEG_Y * 2.0, Layer::Characters).expect("a floor");
/// assert_eq!(floor.normal, Vec3::Y);
/// # Ok::<(), echoform_assets::Error>(())
/// ```
pub struct Level {
    /// Indexed by [`PlatformId`].
    pub(crate) platforms: Vec<Platform>,
    /// The names of their nodes, by which a save finds them again.
    pub(crate) platform_names: Arc<[String]>,
    props: Vec<LevelProp>,
    pub(crate) prop_names: Arc<[String]>,
    /// For each moving platform, a box that it never leaves, so that no tree is rebuilt as they move.
    pub(crate) envelopes: Bvh,
    animation: Animation,
    world_from_nodes: Vec<Affine3A>,
    looks: Vec<Look>,
    spots: Vec<Spot>,
    pub(crate) spawn: Rigid,
    pub(crate) bounds: Aabb,
    warnings: Vec<String>,
}

impl Level {
    /// What the model asks for and does not get, and what was simplified.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The loose props, in the order of their nodes.
    pub fn props(&self) -> &[LevelProp] {
        &self.props
    }

    /// Where the player's feet start, upright and facing -Z.
    pub fn spawn(&self) -> Rigid {
        self.spawn
    }

    /// The height under which something has fallen out of the level.
    pub fn kill_height_m(&self) -> f32 {
        self.bounds.mins.y.min(self.spawn.position.y) - KILL_DEPTH_M
    }

    /// The lowest and highest corners of a box around everything that collides, wherever it moves.
    pub fn bounds(&self) -> (Vec3, Vec3) {
        (self.bounds.mins, self.bounds.maxs)
    }

    /// The spots that the level names, in the order of its nodes, but with gates in the order of their numbers.
    pub fn spots(&self) -> &[Spot] {
        &self.spots
    }

    /// Whether an id, perhaps from a file, is one of this level's.
    pub fn has_platform(&self, id: PlatformId) -> bool {
        id.prop().map_or((id.0 as usize) < self.platforms.len(), |prop| prop < self.props.len())
    }

    /// Where a platform is at a tick. An id from another level counts as the ground, and a loose prop is where it
    /// starts: [`Game::collision`](crate::Game::collision) knows where that has got to.
    pub fn world_from_platform(&self, id: PlatformId, tick: u64) -> Rigid {
        self.world_from_platform_at(id, tick as f64)
    }

    /// Where a platform is between ticks, for drawing.
    pub fn world_from_platform_at(&self, id: PlatformId, tick: f64) -> Rigid {
        let Some(&Platform { node, .. }) = self.platforms.get(id.0 as usize) else {
            return id.prop().and_then(|prop| self.props.get(prop)).map_or(Rigid::IDENTITY, |prop| prop.home);
        };
        node.map_or(Rigid::IDENTITY, |node| rigid_part(self.animation.world_from_node(node, tick * TICK_S)))
    }

    /// How to draw each of the model's nodes.
    pub fn looks(&self) -> &[Look] {
        &self.looks
    }

    /// Each of the model's nodes at tick 0.
    pub fn world_from_nodes(&self) -> &[Affine3A] {
        &self.world_from_nodes
    }

    /// Brings the moving nodes in a copy of [`Level::world_from_nodes`] to a tick, which may be fractional.
    /// [`Game::pose_level`](crate::Game::pose_level) moves the loose props too.
    ///
    /// # Panics
    /// If the slice is shorter than that copy.
    pub fn pose_nodes(&self, tick: f64, world_from_nodes: &mut [Affine3A]) {
        self.animation.pose(tick * TICK_S, world_from_nodes);
    }

    /// The ground for 0, or the platform that a leaf of `envelopes` names.
    pub(crate) fn platform(&self, leaf: u32) -> &Platform {
        &self.platforms[leaf as usize]
    }
}
