//! Every way that something is drawn: its shaders and its fixed-function state.

use ash::vk;

use crate::pass::PassKind;

/// A compiled entry point.
#[derive(Clone, Copy)]
pub(crate) struct Shader {
    /// Ends in a zero byte.
    pub name: &'static str,
    pub code: &'static [u8],
}

macro_rules! shader {
    ($name:literal) => {
        Shader { name: concat!($name, "\0"), code: include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".spv")) }
    };
}

/// What is done with a mesh's pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fill {
    Opaque,
    /// Opaque with holes.
    Cut,
    Blend,
    /// Depth alone.
    Depth,
    /// Depth alone, with holes.
    CutDepth,
}

/// One pipeline of a pass. `reflected` ones draw only where the mirror shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Program {
    Mesh {
        fill: Fill,
        posed: bool,
        two_sided: bool,
        reflected: bool,
    },
    Sky {
        reflected: bool,
    },
    Particles {
        reflected: bool,
    },
    Shapes {
        reflected: bool,
    },
    /// Marks the stencil where the mirror is not hidden.
    MirrorMark,
    /// Pushes the depth there back to infinity.
    MirrorOpen,
    /// Restores the mirror's own depth over the reflection.
    MirrorGlass,
    Veil,
    Panel,
    ShapesOnTop,
    Ui,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Vertices {
    None,
    Still,
    Posed,
    Shapes,
    Ui,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Output {
    None,
    Replace,
    /// Replaces the share of samples that alpha gives.
    Coverage,
    Premultiplied,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stencil {
    Ignore,
    Mark,
    WhereMarked,
}

/// What a [`Program`] comes to.
pub(crate) struct Recipe {
    pub vertex: Shader,
    pub fragment: Option<Shader>,
    pub vertices: Vertices,
    pub cull: vk::CullModeFlags,
    pub depth_test: Option<vk::CompareOp>,
    pub depth_write: bool,
    pub stencil: Stencil,
    pub output: Output,
}

impl Program {
    /// All that a pass can be asked to draw.
    pub fn all_in(pass: PassKind) -> Vec<Program> {
        let meshes = |fills: &'static [Fill], sides: &'static [bool], reflected| {
            let fills = fills.iter().flat_map(|&fill| [(fill, false), (fill, true)]);
            fills.flat_map(move |(fill, posed)| {
                sides.iter().map(move |&two_sided| Program::Mesh { fill, posed, two_sided, reflected })
            })
        };
        match pass {
            PassKind::Shadow => meshes(&[Fill::Depth, Fill::CutDepth], &[true], false).collect(),
            PassKind::Panel => vec![Program::Ui],
            PassKind::Scene { .. } => {
                use Program::*;
                let mut all = vec![MirrorMark, MirrorOpen, MirrorGlass, Veil, Panel, ShapesOnTop, Ui];
                for reflected in [false, true] {
                    all.extend([Sky { reflected }, Particles { reflected }, Shapes { reflected }]);
                    all.extend(meshes(
                        &[Fill::Opaque, Fill::Cut, Fill::Blend, Fill::CutDepth],
                        &[false, true],
                        reflected,
                    ));
                }
                all
            }
        }
    }

    pub fn recipe(self, pass: PassKind) -> Recipe {
        let (nearer, always) = (Some(vk::CompareOp::GREATER_OR_EQUAL), Some(vk::CompareOp::ALWAYS));
        let over_all = |vertex, fragment, vertices| Recipe {
            vertex,
            fragment: Some(fragment),
            vertices,
            cull: vk::CullModeFlags::NONE,
            depth_test: None,
            depth_write: false,
            stencil: Stencil::Ignore,
            output: Output::Premultiplied,
        };
        let in_world = |reflected, recipe| Recipe {
            depth_test: nearer,
            stencil: if reflected { Stencil::WhereMarked } else { Stencil::Ignore },
            ..recipe
        };
        let (still, sky) = (shader!("still_vertex"), shader!("sky_vertex"));
        let shapes = over_all(shader!("shape_vertex"), shader!("shape_fragment"), Vertices::Shapes);
        let overlay = shader!("overlay_fragment");
        let glass = Recipe {
            depth_test: always,
            depth_write: true,
            stencil: Stencil::WhereMarked,
            ..over_all(still, shader!("glass_fragment"), Vertices::Still)
        };
        match self {
            Program::Mesh { fill, posed, two_sided, reflected } => {
                let (fragment, output) = match fill {
                    Fill::Opaque => (Some(shader!("opaque_fragment")), Output::Replace),
                    Fill::Cut => (Some(shader!("cut_fragment")), Output::Coverage),
                    Fill::Blend => (Some(shader!("blend_fragment")), Output::Premultiplied),
                    Fill::Depth => (None, Output::None),
                    Fill::CutDepth => (Some(shader!("holes_fragment")), Output::None),
                };
                let (vertex, vertices) = match (posed, fill) {
                    (false, Fill::Depth) => (shader!("still_shadow_vertex"), Vertices::Still),
                    (true, Fill::Depth) => (shader!("posed_shadow_vertex"), Vertices::Posed),
                    (false, _) => (still, Vertices::Still),
                    (true, _) => (shader!("posed_vertex"), Vertices::Posed),
                };
                let cull = match (two_sided, reflected) {
                    (true, _) => vk::CullModeFlags::NONE,
                    (false, false) => vk::CullModeFlags::BACK,
                    (false, true) => vk::CullModeFlags::FRONT,
                };
                in_world(
                    reflected,
                    Recipe { vertex, fragment, vertices, cull, depth_write: fill != Fill::Blend, output, ..glass },
                )
            }
            Program::Sky { reflected } => in_world(
                reflected,
                Recipe { output: Output::Replace, ..over_all(sky, shader!("sky_fragment"), Vertices::None) },
            ),
            Program::Particles { reflected } => {
                in_world(reflected, over_all(shader!("particle_vertex"), shader!("particle_fragment"), Vertices::None))
            }
            Program::Shapes { reflected } => in_world(reflected, shapes),
            Program::MirrorMark => Recipe {
                fragment: None,
                depth_test: nearer,
                depth_write: false,
                stencil: Stencil::Mark,
                output: Output::None,
                ..glass
            },
            Program::MirrorOpen => Recipe { fragment: None, output: Output::None, ..glass },
            Program::MirrorGlass => glass,
            Program::Veil => over_all(sky, shader!("veil_fragment"), Vertices::None),
            Program::Panel => over_all(shader!("panel_vertex"), overlay, Vertices::None),
            Program::ShapesOnTop => shapes,
            Program::Ui => over_all(
                shader!("ui_vertex"),
                if pass == PassKind::Panel { shader!("ui_fragment") } else { overlay },
                Vertices::Ui,
            ),
        }
    }
}
