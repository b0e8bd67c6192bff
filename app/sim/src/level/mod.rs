//! A level as the game sees it: what collides, what moves, and the spots that it names. It never changes once built.

mod animation;
mod extras;
mod soup;
mod spawn;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use echoform_assets::{Error, Model, Result, Rigid};
use glam::{Affine3A, Vec3};
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use serde::{Deserialize, Serialize};

use crate::collision::Collision;
use animation::{Animation, rigid_part};
use extras::Properties;
pub(crate) use soup::Soup;

/// The length of a tick. Platforms are at time `tick * TICK_S`.
pub(crate) const TICK_S: f64 = 1.0 / 120.0;
/// Counts each use of a shared mesh, which a small file could otherwise multiply without bound.
const MAX_TRIANGLES: usize = 4_000_000;
/// How far under the lowest thing that collides a fall ends.
const KILL_DEPTH_M: f32 = 30.0;

/// Something to stand on or stick in: the static ground, or one of the level's animated nodes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PlatformId(u32);

impl PlatformId {
    /// Everything that stands still. Its space is the world's.
    pub const GROUND: PlatformId = PlatformId(0);
}

/// A node whose name asks for something.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Spot {
    /// The node's name, less the `place_` of a [`SpotKind::Place`].
    pub name: String,
    /// What it asks for.
    pub kind: SpotKind,
    /// What it moves with.
    pub platform: PlatformId,
    /// Where it is on that platform. It faces its -Z.
    pub platform_from_spot: Rigid,
}

/// What a [`Spot`] is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SpotKind {
    /// `dummy*` with no mesh: a training dummy lives here.
    Dummy,
    /// `axe*` with no mesh: a spare axe rests here.
    Axe,
    /// `place_NAME`: somewhere that the menu travels to.
    Place,
}

/// How a node is to be drawn, from its own `extras` and its ancestors'.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Look {
    /// False for a mesh that only collides.
    pub visible: bool,
    /// Whether its flat mesh reflects.
    pub mirror: bool,
    /// Whether [`Level::pose_nodes`] moves it.
    pub moves: bool,
}

/// Triangles that move as one.
pub(crate) struct Platform {
    pub id: PlatformId,
    pub soup: Soup,
    /// The animated node, or none for the ground.
    node: Option<usize>,
}

/// The collision world and the markers of a glTF scene.
pub struct Level {
    /// Indexed by [`PlatformId`].
    platforms: Vec<Platform>,
    /// The names of their nodes, by which a save finds them again.
    pub(crate) platform_names: Arc<[String]>,
    /// For each moving platform, a box that it never leaves, so that no tree is rebuilt as they move.
    pub(crate) envelopes: Bvh,
    animation: Animation,
    world_from_nodes: Vec<Affine3A>,
    looks: Vec<Look>,
    spots: Vec<Spot>,
    spawn: Rigid,
    bounds: Aabb,
}

impl Level {
    /// Builds the level that a model describes.
    ///
    /// # Errors
    /// If a node's `extras` hold a value that means nothing, or the level is too large.
    pub fn new(model: &Model) -> Result<Level> {
        let properties = Properties::of_nodes(model)?;
        let (animation, world_from_nodes) = Animation::new(model);

        let mut platform_nodes = vec![None];
        let mut owners: Vec<PlatformId> = Vec::with_capacity(model.nodes.len());
        for (index, node) in model.nodes.iter().enumerate() {
            owners.push(if animation.is_keyed(index) {
                platform_nodes.push(Some(index));
                PlatformId(platform_nodes.len() as u32 - 1)
            } else {
                node.parent.map_or(PlatformId::GROUND, |parent| owners[parent])
            });
        }
        let platform_from_world = |id: PlatformId| {
            platform_nodes[id.0 as usize].map_or(Rigid::IDENTITY, |node| rigid_part(world_from_nodes[node]).inverse())
        };

        let colliders = || (0..model.nodes.len()).filter(|&node| properties[node].layers() != 0);
        let count: usize = colliders().map(|node| soup::triangle_count(model, node)).sum();
        if count > MAX_TRIANGLES {
            return Err(Error::new(format!(
                "{count} triangles collide, and the limit is {MAX_TRIANGLES}; set `collide` to \"none\" on decoration"
            )));
        }
        let mut faces = vec![Vec::new(); platform_nodes.len()];
        for node in colliders() {
            // A skin's joints place its mesh, so it belongs to no one platform.
            let owner = if model.nodes[node].skin.is_some() { PlatformId::GROUND } else { owners[node] };
            let (space, layers) = (platform_from_world(owner).to_affine(), properties[node].layers());
            soup::add_faces(model, node, &world_from_nodes, space, layers, &mut faces[owner.0 as usize])
                .map_err(|error| error.at(extras::place(model, node)))?;
        }
        let platforms: Vec<Platform> = (faces.into_iter().zip(&platform_nodes).zip(0..))
            .map(|((faces, &node), id)| Platform { id: PlatformId(id), soup: Soup::new(faces), node })
            .collect();

        let mut bounds = platforms[0].soup.bounds();
        let mut envelopes = Bvh::new();
        for platform in &platforms {
            if let (Some(node), Some(own)) = (platform.node, platform.soup.bounds()) {
                let envelope = animation.envelope(node, own);
                envelopes.insert(envelope, platform.id.0);
                bounds = Some(bounds.map_or(envelope, |bounds| bounds.merged(&envelope)));
            }
        }
        if envelopes.leaf_count() > 2 {
            envelopes.rebuild(&mut Default::default(), BvhBuildStrategy::Binned);
        }

        let spots = (model.nodes.iter().enumerate())
            .filter_map(|(index, node)| {
                let (kind, name) = spot_named(&node.name, node.mesh.is_some())?;
                let platform_from_spot = platform_from_world(owners[index]) * rigid_part(world_from_nodes[index]);
                Some(Spot { name: name.to_owned(), kind, platform: owners[index], platform_from_spot })
            })
            .collect();
        let looks = (properties.iter().enumerate())
            .map(|(node, own)| Look { visible: own.visible, mirror: own.mirror, moves: animation.moves(node) })
            .collect();
        let bounds = bounds.unwrap_or(Aabb::new(Vec3::ZERO, Vec3::ZERO));
        let spawn = Rigid::IDENTITY;
        let name = |node: &Option<usize>| node.map_or_else(String::new, |node| model.nodes[node].name.clone());
        let platform_names = platform_nodes.iter().map(name).collect();
        let mut level =
            Level { platforms, platform_names, envelopes, animation, world_from_nodes, looks, spots, spawn, bounds };
        level.spawn = spawn::find(model, &level);
        Ok(level)
    }

    /// The collision world as it stands at a tick. This costs nothing: platforms are posed when a query nears them.
    pub fn at(&self, tick: u64) -> Collision<'_> {
        Collision::new(self, tick)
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

    /// The spots that the level names, in the order of its nodes.
    pub fn spots(&self) -> &[Spot] {
        &self.spots
    }

    /// Whether an id, perhaps from a file, is one of this level's.
    pub fn has_platform(&self, id: PlatformId) -> bool {
        (id.0 as usize) < self.platforms.len()
    }

    /// This level's id for a platform of one whose platforms had these names, as before it was edited.
    pub(crate) fn find_platform(&self, old_id: PlatformId, old_names: &[String]) -> Result<PlatformId> {
        let name = old_names.get(old_id.0 as usize).map_or("", String::as_str);
        // Names need not be unique, so one that has kept its place is preferred.
        let mut candidates = std::iter::once(old_id.0 as usize).chain(1..self.platform_names.len());
        let found = candidates.find(|&index| self.platform_names.get(index).is_some_and(|own| own == name));
        found
            .map(|index| PlatformId(index as u32))
            .ok_or_else(|| Error::new(format!("there is no moving platform {name:?}")))
    }

    /// Where a platform is at a tick. An id from another level counts as the ground.
    pub fn world_from_platform(&self, id: PlatformId, tick: u64) -> Rigid {
        self.world_from_platform_at(id, tick as f64)
    }

    /// Where a platform is between ticks, for drawing.
    pub fn world_from_platform_at(&self, id: PlatformId, tick: f64) -> Rigid {
        let node = self.platforms.get(id.0 as usize).and_then(|platform| platform.node);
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

fn spot_named(name: &str, has_mesh: bool) -> Option<(SpotKind, &str)> {
    let after = |prefix: &str| {
        let (start, rest) = name.split_at_checked(prefix.len())?;
        start.eq_ignore_ascii_case(prefix).then_some(rest)
    };
    // A mesh called "axel" or "dummy_wall" is scenery.
    let marker = |prefix: &str, kind| after(prefix).filter(|_| !has_mesh).map(|_| (kind, name));
    (after("place_").map(|rest| (SpotKind::Place, rest)))
        .or_else(|| marker("dummy", SpotKind::Dummy))
        .or_else(|| marker("axe", SpotKind::Axe))
}
