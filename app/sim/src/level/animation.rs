//! A level's moving nodes, as functions of time. Every clip plays at once, and each loops on its own length.

use std::mem::discriminant;

use echoform_assets::{Channel, Interpolation, Keys, Model, Rigid, Transform};
use glam::{Affine3A, Mat3A, Quat, Vec3};
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};

struct Track {
    channel: Channel,
    period_s: f64,
}

/// A node that has keys, or an ancestor with keys.
struct Link {
    node: usize,
    parent: Parent,
    rest: Transform,
    tracks: Vec<Track>,
}

#[derive(Clone, Copy)]
enum Parent {
    /// `world_from_parent`, for ever.
    Fixed(Affine3A),
    /// An earlier link.
    Moving(usize),
}

pub(super) struct Animation {
    links: Vec<Link>,
    link_of_node: Vec<Option<usize>>,
}

impl Animation {
    /// Also gives `world_from_node` for each node at time 0.
    pub fn new(model: &Model, warnings: &mut Vec<String>) -> (Animation, Vec<Affine3A>) {
        let mut tracks: Vec<Vec<Track>> = model.nodes.iter().map(|_| Vec::new()).collect();
        let mut locals = model.rest_locals();
        for clip in &model.clips {
            let mut outdone = None;
            for channel in &clip.channels {
                let own = &mut tracks[channel.node];
                // Where clips compete for a property, the first has it.
                if own.iter().all(|track| discriminant(&track.channel.keys) != discriminant(&channel.keys)) {
                    channel.sample(0.0, &mut locals[channel.node]);
                    if clip.duration_s > 0.0 && !is_constant(channel) {
                        own.push(Track { channel: channel.clone(), period_s: f64::from(clip.duration_s) });
                    }
                } else if !is_constant(channel) {
                    outdone = outdone.or(Some(&model.nodes[channel.node].name));
                }
            }
            let loss =
                |node| format!("animation {:?} does not move node {node:?}, which an earlier one moves", clip.name);
            warnings.extend(outdone.map(loss));
        }
        let world_from_nodes = model.model_from_nodes(&locals);
        let mut animation = Animation { links: Vec::new(), link_of_node: vec![None; model.nodes.len()] };
        for (node, tracks) in tracks.into_iter().enumerate() {
            let above = model.nodes[node].parent;
            let parent = match above.and_then(|parent| animation.link_of_node[parent]) {
                Some(link) => Parent::Moving(link),
                None if tracks.is_empty() => continue,
                None => Parent::Fixed(above.map_or(Affine3A::IDENTITY, |parent| world_from_nodes[parent])),
            };
            animation.link_of_node[node] = Some(animation.links.len());
            animation.links.push(Link { node, parent, rest: locals[node], tracks });
        }
        (animation, world_from_nodes)
    }

    pub fn moves(&self, node: usize) -> bool {
        self.link_of_node[node].is_some()
    }

    pub fn is_keyed(&self, node: usize) -> bool {
        self.chain(node).next().is_some_and(|link| !link.tracks.is_empty())
    }

    /// Whether its size changes, or an ancestor's does.
    pub fn is_scaled(&self, node: usize) -> bool {
        self.chain(node).flat_map(|link| &link.tracks).any(|Track { channel, .. }| {
            matches!(&channel.keys, Keys::Scale(keys) if range(channel, keys).extents().max_element() > 1e-3)
        })
    }

    /// Where a moving node is.
    pub fn world_from_node(&self, node: usize, time_s: f64) -> Affine3A {
        self.chain(node).fold(Affine3A::IDENTITY, |inner, link| match link.parent {
            Parent::Fixed(world_from_parent) => world_from_parent * link.parent_from_node(time_s) * inner,
            Parent::Moving(_) => link.parent_from_node(time_s) * inner,
        })
    }

    pub fn pose(&self, time_s: f64, world_from_nodes: &mut [Affine3A]) {
        for link in &self.links {
            let world_from_parent = match link.parent {
                Parent::Fixed(fixed) => fixed,
                Parent::Moving(parent) => world_from_nodes[self.links[parent].node],
            };
            world_from_nodes[link.node] = world_from_parent * link.parent_from_node(time_s);
        }
    }

    /// A box in the world that holds, at all times, a box that is fixed in the [`rigid_part`] of a moving node.
    pub fn envelope(&self, node: usize, own: Aabb) -> Aabb {
        let mut origin = Aabb::new(Vec3::ZERO, Vec3::ZERO);
        let mut turns = false;
        for link in self.chain(node) {
            let (mut scales, mut shifts) = (point(link.rest.scale), point(link.rest.translation));
            let mut spins = false;
            for Track { channel, .. } in &link.tracks {
                match &channel.keys {
                    Keys::Translation(keys) => shifts = range(channel, keys),
                    Keys::Scale(keys) => (scales, turns) = (range(channel, keys), true),
                    Keys::Rotation(_) => (spins, turns) = (true, true),
                }
            }
            let products = [scales.mins, scales.maxs].map(|scale| [scale * origin.mins, scale * origin.maxs]);
            origin = Aabb::from_points(products.into_iter().flatten());
            origin = if spins { any_turn(origin) } else { moved(origin, Affine3A::from_quat(link.rest.rotation)) };
            origin = sum(origin, shifts);
            if let Parent::Fixed(world_from_parent) = link.parent {
                origin = moved(origin, world_from_parent);
            }
        }
        let rotation = rigid_part(self.world_from_node(node, 0.0)).rotation;
        sum(origin, if turns { any_turn(own) } else { moved(own, Affine3A::from_quat(rotation)) }).loosened(0.01)
    }

    /// A node's link and then its ancestors'.
    fn chain(&self, node: usize) -> impl Iterator<Item = &Link> {
        std::iter::successors(self.link_of_node[node].map(|link| &self.links[link]), |link| match link.parent {
            Parent::Moving(parent) => Some(&self.links[parent]),
            Parent::Fixed(_) => None,
        })
    }
}

impl Link {
    fn parent_from_node(&self, time_s: f64) -> Affine3A {
        let mut local = self.rest;
        for track in &self.tracks {
            track.channel.sample(time_s.rem_euclid(track.period_s) as f32, &mut local);
        }
        local.to_affine()
    }
}

/// A transform without its scale, shear or reflection. One that has collapsed keeps only its position.
pub(crate) fn rigid_part(transform: Affine3A) -> Rigid {
    let Mat3A { x_axis, y_axis, .. } = transform.matrix3;
    let rotation = (y_axis.try_normalize().zip(x_axis.cross(y_axis).try_normalize()))
        .map(|(y, z)| Quat::from_mat3a(&Mat3A::from_cols(y.cross(z), y, z)).normalize());
    let position = Vec3::from(transform.translation);
    Rigid::new(if position.is_finite() { position } else { Vec3::ZERO }, rotation.unwrap_or(Quat::IDENTITY))
}

/// Exporters that bake animation write keys for things that never move.
fn is_constant(channel: &Channel) -> bool {
    channel.interpolation != Interpolation::Cubic
        && match &channel.keys {
            Keys::Translation(keys) | Keys::Scale(keys) => keys.iter().all(|key| *key == keys[0]),
            Keys::Rotation(keys) => keys.iter().all(|key| *key == keys[0]),
        }
}

/// A box around every value that a channel takes.
fn range(channel: &Channel, keys: &[Vec3]) -> Aabb {
    if channel.interpolation != Interpolation::Cubic {
        return Aabb::from_points(keys.iter().copied());
    }
    // A Hermite span stays inside its Bezier control points.
    let keys = keys.as_chunks::<3>().0;
    let handles = keys.windows(2).zip(channel.times_s.windows(2)).flat_map(|(pair, times_s)| {
        let third_s = (times_s[1] - times_s[0]) / 3.0;
        [pair[0][1] + pair[0][2] * third_s, pair[1][1] - pair[1][0] * third_s]
    });
    Aabb::from_points(keys.iter().map(|key| key[1]).chain(handles))
}

fn point(at: Vec3) -> Aabb {
    Aabb::new(at, at)
}

fn sum(a: Aabb, b: Aabb) -> Aabb {
    Aabb::new(a.mins + b.mins, a.maxs + b.maxs)
}

fn moved(bounds: Aabb, transform: Affine3A) -> Aabb {
    Aabb::from_points(bounds.vertices().map(|corner| transform.transform_point3(corner)))
}

fn any_turn(bounds: Aabb) -> Aabb {
    Aabb::from_half_extents(Vec3::ZERO, Vec3::splat(bounds.mins.abs().max(bounds.maxs.abs()).length()))
}
