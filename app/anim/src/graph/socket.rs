//! Named places on bones, for attaching things.

use echoform_assets::{Joints, Model, Rigid};
use glam::Affine3A;

use super::{Graph, SocketId};
use crate::Pose;

#[derive(Debug)]
pub(super) struct Socket {
    pub name: String,
    pub joint: usize,
    pub joint_from_socket: Rigid,
    pub avatar_nodes: Vec<String>,
}

impl Graph {
    /// The socket of that name.
    pub fn socket(&self, name: &str) -> Option<SocketId> {
        self.sockets.iter().position(|socket| socket.name == name).map(SocketId)
    }

    /// Where a socket is in `pose`, in model space. Another graph's socket is at the origin.
    pub fn model_from_socket(&self, socket: SocketId, pose: &Pose) -> Affine3A {
        self.sockets.get(socket.0).map_or(Affine3A::IDENTITY, |socket| {
            self.skeleton.model_from_joint(pose, socket.joint) * socket.joint_from_socket.to_affine()
        })
    }

    /// Where a humanoid graph's socket is on a body of any proportions, in the space of its `joints`.
    pub fn locate_socket(&self, socket: SocketId, joints: &Joints) -> Rigid {
        let located = |socket: &Socket| Some(*joints.0.get(socket.joint)? * socket.joint_from_socket);
        self.sockets.get(socket.0).and_then(located).unwrap_or(Rigid::IDENTITY)
    }

    /// The node that an avatar's own model has for this socket, such as `handslot.r`: the first of the socket's
    /// `avatar_nodes` that it has. Attach to that node where there is one.
    pub fn socket_node(&self, socket: SocketId, model: &Model) -> Option<usize> {
        self.sockets.get(socket.0)?.avatar_nodes.iter().find_map(|name| model.node_named(name))
    }
}
