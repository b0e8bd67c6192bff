//! From a model's nodes to platforms, props and spots.

use std::panic::AssertUnwindSafe;

use echoform_assets::{Error, Model, Result, Rigid};
use glam::Vec3;
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};

use super::animation::{Animation, rigid_part};
use super::extras::{Properties, place};
use super::{Layer, Level, Look, Platform, PlatformId, Soup, Spot, markers, props, simplify, soup};

/// Counts each use of a shared mesh, which a small file could otherwise multiply without bound.
const MAX_TRIANGLES: usize = 4_000_000;
/// A mistake that is copied to every node is still told in a screenful.
const MAX_WARNINGS: usize = 20;

impl Level {
    /// All but the spawn.
    pub(crate) fn assemble(model: &Model) -> Result<Level> {
        let (properties, mut warnings) = (Properties::of_nodes(model)?, Vec::new());
        let (animation, world_from_nodes) = Animation::new(model, &mut warnings);
        let collides = |node: usize| properties[node].layers() != 0;
        let colliders = || (0..model.nodes.len()).filter(|&node| collides(node));
        let count: usize = colliders().map(|node| soup::triangle_count(model, node)).sum();
        if count > MAX_TRIANGLES {
            return Err(Error::new(format!(
                "{count} triangles collide, and the limit is {MAX_TRIANGLES}; set `collide` to \"none\" on decoration"
            )));
        }
        let (props, prop_of) = props::find(model, &world_from_nodes, collides, &animation, &mut warnings);

        let mut platform_nodes = vec![None];
        let mut owners: Vec<PlatformId> = Vec::with_capacity(model.nodes.len());
        for (index, node) in model.nodes.iter().enumerate() {
            owners.push(match prop_of[index] {
                Some(prop) => PlatformId::of_prop(prop),
                None if animation.is_keyed(index) => {
                    platform_nodes.push(Some(index));
                    PlatformId(platform_nodes.len() as u32 - 1)
                }
                // Only a prop that was refused is outside the prop above it.
                None => node.parent.map(|it| owners[it]).filter(|id| id.prop().is_none()).unwrap_or_default(),
            });
            if collides(index) && node.mesh.is_some() && prop_of[index].is_none() {
                warnings.extend(unplayed_keys(model, index, &animation));
            }
        }
        let platform_from_world = |id: PlatformId| match id.prop() {
            Some(prop) => props[prop].home.inverse(),
            None => {
                platform_nodes[id.0 as usize].map_or(Rigid::IDENTITY, |it| rigid_part(world_from_nodes[it]).inverse())
            }
        };

        let mut faces = vec![Vec::new(); platform_nodes.len()];
        for node in colliders().filter(|&node| prop_of[node].is_none()) {
            // A skin's joints place its mesh, so it belongs to no one platform.
            let owner = if model.nodes[node].skin.is_some() { PlatformId::GROUND } else { owners[node] };
            let (space, layers) = (platform_from_world(owner).to_affine(), properties[node].layers());
            soup::add_faces(model, node, &world_from_nodes, space, layers, &mut faces[owner.0 as usize])
                .map_err(|error| error.at(place(model, node)))?;
        }
        warnings.extend(faces.iter_mut().filter_map(simplify::coarsen));
        let platforms: Vec<Platform> = (faces.into_iter().zip(&platform_nodes).zip(0..))
            .map(|((faces, &node), id)| {
                let stops_props = faces.iter().filter(|face| face.layers & Layer::Projectiles.bit() != 0);
                let mesh = if props.is_empty() { None } else { soup::mesh(stops_props.map(|face| face.triangle)) };
                Platform { id: PlatformId(id), soup: Soup::new(faces), mesh: AssertUnwindSafe(mesh), node }
            })
            .collect();
        let (envelopes, bounds) = envelop(&platforms, &animation);

        let mut spots: Vec<_> = (model.nodes.iter().enumerate())
            .filter_map(|(index, node)| {
                let (kind, name) = markers::spot_named(&node.name, node.mesh.is_some())?;
                let platform_from_spot = platform_from_world(owners[index]) * rigid_part(world_from_nodes[index]);
                Some(Spot { name: name.to_owned(), kind, platform: owners[index], platform_from_spot })
            })
            .collect();
        markers::order_gates(&mut spots);
        markers::warn_of_unused(model, &spots, &mut warnings);
        if warnings.len() > MAX_WARNINGS {
            let more = warnings.drain(MAX_WARNINGS..).count();
            warnings.push(format!("and {more} more warnings"));
        }
        let look = |(node, own): (usize, &Properties)| {
            let moves = animation.moves(node) || prop_of[node].is_some();
            Look { visible: own.visible, mirror: own.mirror, moves }
        };
        let name = |node: &Option<usize>| node.map_or_else(String::new, |node| model.nodes[node].name.clone());
        Ok(Level {
            platform_names: platform_nodes.iter().map(name).collect(),
            prop_names: props.iter().map(|prop| prop.name.clone()).collect(),
            looks: properties.iter().enumerate().map(look).collect(),
            spawn: Rigid::IDENTITY,
            platforms,
            props,
            envelopes,
            animation,
            world_from_nodes,
            spots,
            bounds,
            warnings,
        })
    }
}

/// The tree of the boxes that moving platforms never leave, and a box round those and the ground.
fn envelop(platforms: &[Platform], animation: &Animation) -> (Bvh, Aabb) {
    let ground = platforms[0].soup.faces().iter().map(|face| face.bounds());
    let (mut envelopes, mut bounds) = (Bvh::new(), ground.reduce(|all, own| all.merged(&own)));
    for platform in platforms {
        if let (Some(node), Some(own)) = (platform.node, platform.soup.bounds()) {
            let envelope = animation.envelope(node, own);
            envelopes.insert(envelope, platform.id.0);
            bounds = Some(bounds.map_or(envelope, |bounds| bounds.merged(&envelope)));
        }
    }
    if envelopes.leaf_count() > 2 {
        envelopes.rebuild(&mut Default::default(), BvhBuildStrategy::Binned);
    }
    (envelopes, bounds.unwrap_or(Aabb::new(Vec3::ZERO, Vec3::ZERO)))
}

/// Says so if a node has keys that what collides does not follow.
fn unplayed_keys(model: &Model, node: usize, animation: &Animation) -> Option<String> {
    let is_moved = |skin: usize| model.skins[skin].joints.iter().any(|&joint| animation.moves(joint));
    let loss = match () {
        () if model.nodes[node].skin.is_some_and(is_moved) => "has an armature, and stays in its first pose",
        () if animation.is_scaled(node) => "has keys of scale, and collides at the size that it starts with",
        () => return None,
    };
    Some(format!("{} {loss}", place(model, node)))
}
