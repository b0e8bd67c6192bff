//! Turns a gaze into rotations of the eyes' nodes, or into weights for the expressions that look.

use echoform_assets::{Avatar, Face, GazeMap, LookAt, Side};
use glam::{Affine3A, EulerRot, Mat3A, Vec2};

use super::nodes::{Branch, Tree};

/// For eyes whose file says nothing: they follow nearly as far as a person's do with comfort.
const PLAIN_EYES: GazeMap = GazeMap { limit_rad: 0.5, output: 0.4 };
const PLAIN_SHAPES: GazeMap = GazeMap { limit_rad: Face::FULL_GAZE_RAD, output: 1.0 };

#[derive(Clone, Debug)]
struct Eye {
    side: Side,
    branch: Branch,
    /// In the T-pose.
    body_from_node: Mat3A,
}

#[derive(Clone, Debug)]
pub struct Gaze {
    look_at: LookAt,
    eyes: Vec<Eye>,
}

impl Gaze {
    pub fn new(avatar: &Avatar, tree: &Tree, has_looks: bool) -> Gaze {
        let vrm = avatar.model.vrm.as_ref();
        let nodes = vrm.map_or_else(|| eyes_by_name(avatar), |vrm| vrm.eyes);
        let eye = |(side, node): (Side, Option<usize>)| {
            let node = node.filter(|&node| tree.is_carried[node] && !tree.carries_bone[node])?;
            Some(Eye { side, branch: tree.branch(node), body_from_node: tree.body_from_nodes[node].matrix3 })
        };
        let mut eyes: Vec<Eye> = Side::BOTH.into_iter().zip(nodes).filter_map(eye).collect();
        let plain = |by_expression, map| LookAt {
            by_expression,
            inner: map,
            outer: map,
            down: map,
            up: map,
            ..LookAt::default()
        };
        let look_at = match vrm.and_then(|vrm| vrm.look_at) {
            Some(declared) if declared.by_expression || !eyes.is_empty() => declared,
            // Shapes move the lids as well.
            _ if has_looks => plain(true, PLAIN_SHAPES),
            _ => plain(false, PLAIN_EYES),
        };
        eyes.retain(|_| !look_at.by_expression);
        Gaze { look_at, eyes }
    }

    pub fn eye_nodes(&self) -> impl Iterator<Item = usize> {
        self.eyes.iter().map(|eye| eye.branch.node)
    }

    /// The weights of [`echoform_assets::Expression::LOOKS`].
    pub fn look_weights(&self, Vec2 { x, y }: Vec2) -> [f32; 4] {
        let LookAt { by_expression, outer, down, up, .. } = self.look_at;
        if by_expression { [outer.map(x), outer.map(-x), down.map(y), up.map(-y)] } else { [0.0; 4] }
    }

    pub fn turn_eyes(&self, gaze_rad: Vec2, stage_from_nodes: &mut [Affine3A]) {
        let LookAt { inner, outer, down, up, .. } = self.look_at;
        for eye in self.eyes.iter().filter(|_| gaze_rad != Vec2::ZERO) {
            let (leftward, rightward) = if eye.side == Side::Left { (outer, inner) } else { (inner, outer) };
            let yaw_rad = leftward.map(gaze_rad.x) - rightward.map(-gaze_rad.x);
            let pitch_rad = up.map(-gaze_rad.y) - down.map(gaze_rad.y);
            let turn = Mat3A::from_euler(EulerRot::YXZ, yaw_rad, pitch_rad, 0.0);
            let mut turned = stage_from_nodes[eye.branch.node];
            turned.matrix3 *= eye.body_from_node.inverse() * turn * eye.body_from_node;
            eye.branch.place(turned, stage_from_nodes);
        }
    }
}

/// The first nodes on the head that are called `LeftEye`, `eye.L`, `CC_Base_L_Eye` or the like.
fn eyes_by_name(avatar: &Avatar) -> [Option<usize>; 2] {
    const NAMES: [[&str; 6]; 2] = [
        ["lefteye", "left_eye", "_l_eye", "eye_l", "eye_left", "左目"],
        ["righteye", "right_eye", "_r_eye", "eye_r", "eye_right", "右目"],
    ];
    let of_head = avatar.head_nodes();
    NAMES.map(|names| {
        let is_eye = |name: &str| {
            let name = format!("_{}", name.to_lowercase().replace(['.', ' ', ':'], "_"));
            names.iter().any(|ending| name.ends_with(ending))
        };
        (0..of_head.len()).find(|&node| of_head[node] && is_eye(&avatar.model.nodes[node].name))
    })
}
