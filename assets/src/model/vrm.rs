//! The humanoid of a VRM or VRMA file.

use glam::Vec3;

use crate::PerBone;

/// What a VRM or VRMA file says about its humanoid.
#[derive(Clone, Debug, Default)]
pub struct Vrm {
    /// `VRM 0.x`, `VRM 1.0` or `VRMA 1.0`.
    pub format: &'static str,
    /// Each bone's node.
    pub bones: PerBone<Option<usize>>,
    /// The nodes of the left and right eye.
    pub eyes: [Option<usize>; 2],
    /// Where a headset goes, in the head node's space.
    pub viewpoint: Option<Vec3>,
    /// How the eyes follow a gaze.
    pub look_at: Option<LookAt>,
    /// A VRMA's expressions, each with the node whose X is its weight.
    #[doc(hidden)]
    pub expression_nodes: Vec<(String, usize)>,
    /// The node of a VRMA whose rotation is the gaze.
    #[doc(hidden)]
    pub gaze_node: Option<usize>,
    #[doc(hidden)]
    pub _more: (),
}

impl Vrm {
    pub(super) fn node_indices_mut(&mut self) -> impl Iterator<Item = &mut usize> {
        let optional = self.bones.0.iter_mut().chain(&mut self.eyes).chain([&mut self.gaze_node]);
        optional.flatten().chain(self.expression_nodes.iter_mut().map(|(_, node)| node))
    }
}

/// How an avatar's eyes follow a gaze.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LookAt {
    /// Whether the maps give weights for `lookLeft` and its like, and not radians for the eyes' nodes.
    pub by_expression: bool,
    /// For an eye that turns towards the nose.
    pub inner: GazeMap,
    /// For an eye that turns away from the nose, and for `lookLeft` and `lookRight`.
    pub outer: GazeMap,
    /// For looking down.
    pub down: GazeMap,
    /// For looking up.
    pub up: GazeMap,
    #[doc(hidden)]
    pub _more: (),
}

/// A straight line from an angle of gaze to what the eyes do.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GazeMap {
    /// The angle past which the eyes go no further.
    pub limit_rad: f32,
    /// What they do there.
    pub output: f32,
}

impl GazeMap {
    /// What the eyes do at an angle; nothing at a negative one.
    pub fn map(self, angle_rad: f32) -> f32 {
        (angle_rad / self.limit_rad.max(1e-6)).clamp(0.0, 1.0) * self.output
    }
}
