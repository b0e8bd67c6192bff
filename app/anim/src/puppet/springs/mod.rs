//! Spring bones, by the algorithm that VRM describes.
//!
//! They step 60 times a second, the rate that authors tune them at, in the world. What they hang from is interpolated
//! to each step's time, and a frame shows each joint's turn between the last two steps, relative to its parent.

mod colliders;
mod prepare;

use std::ops::Range;

use glam::{Affine3A, Mat3A, Quat, Vec3A};

use super::Moment;
use colliders::{Colliders, Placed};

pub const STEP_S: f32 = 1.0 / 60.0;
/// A step that is this nearly due is taken, so that rounding does not put frames out of step.
const EARLY_S: f32 = 1e-5;

/// A node that does not swing, but that the springs read.
#[derive(Clone, Debug)]
enum Anchor {
    Node(usize),
    /// One that no bone carries stays in the room, as a VRM's root does in Unity. It has its place in the T-pose.
    Stage(Affine3A),
}

/// A joint, or a node that hangs from one.
#[derive(Clone, Debug)]
struct Link {
    node: usize,
    parent: usize,
    /// The parent's place in [`Swing::world_from_slots`].
    parent_slot: usize,
    parent_from_rest: Affine3A,
    joint: Option<Joint>,
}

/// Forces and radii are in metres, for the avatar at its own size.
#[derive(Clone, Debug)]
struct Joint {
    /// In the joint's own space.
    tail: Vec3A,
    axis: Vec3A,
    gravity_m_per_step: Vec3A,
    stiffness_m_per_step: f32,
    /// The share of its speed that it keeps in a step.
    inertia: f32,
    radius_m: f32,
    /// An index into [`Springs::centers`].
    center: Option<usize>,
    colliders: Range<usize>,
}

#[derive(Clone, Debug)]
pub struct Springs {
    anchors: Vec<Anchor>,
    /// By depth, so that neighbours do not wait for each other's results.
    links: Vec<Link>,
    /// Indices into `anchors`.
    centers: Vec<usize>,
    colliders: Colliders,
}

/// One joint's weight: in the world, and as a direction in the joint's space at rest. Each is now and a step ago.
#[derive(Clone, Copy, Debug, Default)]
struct Tail {
    position_m: [Vec3A; 2],
    direction: [Vec3A; 2],
}

/// The state of one character's springs.
#[derive(Clone, Debug)]
pub struct Swing {
    /// The anchors and then the links, at the last step.
    world_from_slots: Vec<Affine3A>,
    /// At this frame and at the last.
    world_from_anchors: [Vec<Affine3A>; 2],
    /// How each centre has moved in this step.
    carries: Vec<Affine3A>,
    /// One for each link.
    tails: Vec<Tail>,
    placed: Placed,
    since_step_s: f32,
    is_swinging: bool,
    /// Whether every frame falls on a step, so that it need not be shown a step late.
    pub is_in_step: bool,
}

impl Springs {
    pub fn at_rest(&self) -> Swing {
        let matrices = |count| vec![Affine3A::IDENTITY; count];
        Swing {
            world_from_slots: matrices(self.anchors.len() + self.links.len()),
            world_from_anchors: [matrices(self.anchors.len()), matrices(self.anchors.len())],
            carries: matrices(self.centers.len()),
            tails: vec![Tail::default(); self.links.len()],
            placed: self.colliders.unplaced(),
            since_step_s: 0.0,
            is_swinging: false,
            is_in_step: false,
        }
    }

    pub fn joint_nodes(&self) -> impl Iterator<Item = usize> {
        self.links.iter().filter(|link| link.joint.is_some()).map(|link| link.node)
    }

    /// For each node, whether the springs move it.
    pub fn moved_nodes(&self, node_count: usize) -> Vec<bool> {
        let mut is_moved = vec![false; node_count];
        self.links.iter().for_each(|link| is_moved[link.node] = true);
        is_moved
    }

    pub fn collision_tests(&self) -> usize {
        self.links.iter().flat_map(|link| &link.joint).map(|joint| self.colliders.count(joint.colliders.clone())).sum()
    }

    /// `scale` is how many times its own size the avatar is.
    pub fn update(&self, swing: &mut Swing, moment: Moment, scale: f32, stage_from_nodes: &mut [Affine3A]) {
        let was_swinging = std::mem::replace(&mut swing.is_swinging, moment.swings);
        if !moment.swings || self.links.is_empty() {
            return;
        }
        let world_from_stage = moment.world_from_stage.to_affine();
        swing.world_from_anchors.swap(0, 1);
        for (world_from_anchor, anchor) in swing.world_from_anchors[0].iter_mut().zip(&self.anchors) {
            *world_from_anchor = match *anchor {
                Anchor::Node(node) => world_from_stage * stage_from_nodes[node],
                Anchor::Stage(body_from_node) => {
                    world_from_stage * Affine3A::from_scale([scale; 3].into()) * body_from_node
                }
            };
        }
        if !was_swinging {
            for (tail, link) in swing.tails.iter_mut().zip(&self.links) {
                tail.direction = [link.joint.as_ref().map_or(Vec3A::ZERO, |joint| joint.axis); 2];
            }
        }
        if moment.was_cut || !was_swinging || moment.dt_s == 0.0 {
            self.carry_over(swing, was_swinging && !moment.was_cut);
        } else {
            swing.since_step_s += moment.dt_s;
            while swing.since_step_s >= STEP_S - EARLY_S {
                swing.since_step_s -= STEP_S;
                self.step(swing, (swing.since_step_s / moment.dt_s).clamp(0.0, 1.0), scale);
            }
        }
        self.show(swing, stage_from_nodes);
    }

    /// Puts the weights where the joints now point, with no speed, unless nothing has moved and they may keep it.
    fn carry_over(&self, swing: &mut Swing, may_keep_speed: bool) {
        let [now, before] = &swing.world_from_anchors;
        if may_keep_speed && now == before {
            return;
        }
        swing.world_from_slots[..now.len()].copy_from_slice(now);
        for (slot, (link, tail)) in (now.len()..).zip(self.links.iter().zip(&mut swing.tails)) {
            let mut world_from_node = swing.world_from_slots[link.parent_slot] * link.parent_from_rest;
            if let Some(joint) = &link.joint {
                world_from_node.matrix3 *= arc(joint.axis, tail.direction[0]);
                tail.position_m = [world_from_node.transform_point3a(joint.tail); 2];
            }
            swing.world_from_slots[slot] = world_from_node;
        }
    }

    /// `frames_ago` is from 0 for a step at this frame's time to 1 for one at the last frame's.
    fn step(&self, swing: &mut Swing, frames_ago: f32, scale: f32) {
        let Swing { world_from_slots: slots, world_from_anchors: [now, before], carries, tails, placed, .. } = swing;
        carries.iter_mut().zip(&self.centers).for_each(|(carry, &center)| *carry = slots[center].inverse());
        for ((slot, now), before) in slots.iter_mut().zip(&*now).zip(&*before) {
            slot.matrix3 = now.matrix3 + (before.matrix3 - now.matrix3) * frames_ago;
            slot.translation = now.translation + (before.translation - now.translation) * frames_ago;
        }
        carries.iter_mut().zip(&self.centers).for_each(|(carry, &center)| *carry = slots[center] * *carry);
        self.colliders.place(slots, scale, placed);

        for (slot, (link, tail)) in (now.len()..).zip(self.links.iter().zip(tails)) {
            let mut world_from_node = slots[link.parent_slot] * link.parent_from_rest;
            if let Some(joint) = &link.joint {
                let (head_m, rest_m) = (world_from_node.translation, world_from_node.matrix3 * joint.tail);
                let length_m = rest_m.length();
                let rest = rest_m / length_m;
                let [mut now_m, mut before_m] = tail.position_m;
                if let Some(center) = joint.center {
                    [now_m, before_m] = tail.position_m.map(|point| carries[center].transform_point3a(point));
                }
                let pull_m = (rest * joint.stiffness_m_per_step + joint.gravity_m_per_step) * scale;
                let free_m = now_m + (now_m - before_m) * joint.inertia + pull_m;
                let on_string = |point_m: Vec3A| head_m + (point_m - head_m).normalize_or(rest) * length_m;
                let next_m =
                    placed.push_out(joint.colliders.clone(), on_string(free_m), joint.radius_m * scale, on_string);

                let direction = (next_m - head_m) / length_m;
                let own = world_from_node.matrix3.transpose() * direction;
                *tail =
                    Tail { position_m: [next_m, now_m], direction: [own.normalize_or(joint.axis), tail.direction[0]] };
                world_from_node.matrix3 *= arc(joint.axis, tail.direction[0]);
            }
            slots[slot] = world_from_node;
        }
    }

    fn show(&self, swing: &Swing, stage_from_nodes: &mut [Affine3A]) {
        let steps_ago = if swing.is_in_step { 0.0 } else { (1.0 - swing.since_step_s / STEP_S).clamp(0.0, 1.0) };
        for (link, Tail { direction: [now, before], .. }) in self.links.iter().zip(&swing.tails) {
            let mut stage_from_node = stage_from_nodes[link.parent] * link.parent_from_rest;
            if let Some(joint) = &link.joint {
                stage_from_node.matrix3 *= arc(joint.axis, now.lerp(*before, steps_ago).normalize_or(*now));
            }
            stage_from_nodes[link.node] = stage_from_node;
        }
    }
}

/// The shortest turn from one unit vector to another.
#[inline(always)]
fn arc(from: Vec3A, to: Vec3A) -> Mat3A {
    let (cos, sin) = (from.dot(to), from.cross(to));
    // The quick form divides by nearly nothing for a half turn.
    if cos < -0.9 {
        return Mat3A::from_quat(Quat::from_rotation_arc(from.into(), to.into()));
    }
    let outer = sin / (1.0 + cos);
    Mat3A::from_cols(
        outer * sin.x + Vec3A::new(cos, sin.z, -sin.y),
        outer * sin.y + Vec3A::new(-sin.z, cos, sin.x),
        outer * sin.z + Vec3A::new(sin.y, -sin.x, cos),
    )
}
