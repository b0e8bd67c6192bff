//! What each [`Program`] comes to: its shaders, what they are specialised for, and its fixed-function state.

use ash::vk;

use crate::pass::PassKind;
use crate::program::{Faces, Fill, Heavens, Program, Shading};

// The traits of `shaders/common.wgsl`. The rest are `Origin`'s.
const POSED: u32 = 0x1;
const TWO_SIDED: u32 = 0x2;
const CUT: u32 = 0x4;
const BLEND: u32 = 0x8;
const FIGURE: u32 = 0x10;
const OUTLINE: u32 = 0x20;
const WIDE_SHADOWS: u32 = 0x40;
const MAPS: u32 = 0x80;
const INSET: u32 = 0x100;
const CLOUDS: u32 = 0x200;
const SEA: u32 = 0x400;
const SKIN: u32 = 0x800;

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
    Premultiplied,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stencil {
    Ignore,
    Mark,
    WhereMarked,
}

pub(crate) enum Recipe {
    Draw(Drawing),
    Compute { kernel: Shader, traits: u32 },
}

#[derive(Clone, Copy)]
pub(crate) struct Drawing {
    pub vertex: Shader,
    pub fragment: Option<Shader>,
    pub traits: u32,
    pub vertices: Vertices,
    pub cull: vk::CullModeFlags,
    pub depth_test: Option<vk::CompareOp>,
    pub depth_write: bool,
    pub stencil: Stencil,
    pub output: Output,
}

impl Drawing {
    /// Blended over all that is there.
    fn over_all(vertex: Shader, fragment: Shader, vertices: Vertices) -> Drawing {
        Drawing {
            vertex,
            fragment: Some(fragment),
            traits: 0,
            vertices,
            cull: vk::CullModeFlags::NONE,
            depth_test: None,
            depth_write: false,
            stencil: Stencil::Ignore,
            output: Output::Premultiplied,
        }
    }

    /// The same, but hidden by what is nearer.
    fn in_world(self, reflected: bool) -> Drawing {
        let stencil = if reflected { Stencil::WhereMarked } else { Stencil::Ignore };
        Drawing { depth_test: Some(vk::CompareOp::GREATER_OR_EQUAL), stencil, ..self }
    }

    fn depth_only(self) -> Drawing {
        Drawing { depth_write: true, output: Output::None, ..self }
    }

    /// A mesh that is seen from outside or, for an outline, from `inside`.
    fn of_faces(faces: Faces, inside: bool, fragment: Shader, traits: u32) -> Drawing {
        let (vertex, vertices) = match faces.posed {
            true => (shader!("posed_vertex"), Vertices::Posed),
            false => (shader!("still_vertex"), Vertices::Still),
        };
        let cull = match (faces.two_sided, faces.reflected != inside) {
            (true, _) => vk::CullModeFlags::NONE,
            (false, false) => vk::CullModeFlags::BACK,
            (false, true) => vk::CullModeFlags::FRONT,
        };
        let traits = traits | when(faces.posed, POSED);
        Drawing { cull, traits, ..Drawing::over_all(vertex, fragment, vertices).in_world(faces.reflected) }
    }
}

fn when(applies: bool, traits: u32) -> u32 {
    if applies { traits } else { 0 }
}

fn mesh(shading: Shading, fill: Fill, faces: Faces, traits: u32) -> Drawing {
    let is_toon = matches!(shading, Shading::Toon | Shading::Outline);
    let blends = matches!(fill, Fill::Blend | Fill::BlendWithDepth);
    let fragment = match (is_toon, fill == Fill::Cut) {
        _ if shading == Shading::Ghost => shader!("ghost_fragment"),
        (true, true) => shader!("toon_cut_fragment"),
        (true, false) => shader!("toon_fragment"),
        (false, true) => shader!("lit_cut_fragment"),
        (false, false) => shader!("lit_fragment"),
    };
    let traits = traits
        | when(faces.two_sided, TWO_SIDED)
        | when(fill == Fill::Cut, CUT)
        | when(blends, BLEND)
        | when(shading != Shading::Scenery, FIGURE)
        | when(shading == Shading::Outline, OUTLINE);
    let drawing = Drawing::of_faces(faces, shading == Shading::Outline, fragment, traits);
    Drawing {
        vertex: if is_toon { shader!("toon_vertex") } else { drawing.vertex },
        depth_write: fill != Fill::Blend,
        output: if blends { Output::Premultiplied } else { Output::Replace },
        ..drawing
    }
}

fn depth(faces: Faces, holes: bool, inset: bool) -> Drawing {
    let traits = FIGURE | CUT | when(inset, INSET);
    let drawing = Drawing::of_faces(faces, false, shader!("holes_fragment"), traits).depth_only();
    let vertex = if faces.posed { shader!("posed_shadow_vertex") } else { shader!("still_shadow_vertex") };
    if holes { drawing } else { Drawing { vertex, fragment: None, ..drawing } }
}

impl Program {
    pub fn recipe(self, pass: PassKind) -> Recipe {
        let bare = |vertex, fragment| Drawing::over_all(vertex, fragment, Vertices::None);
        let shapes = Drawing::over_all(shader!("shape_vertex"), shader!("shape_fragment"), Vertices::Shapes);
        let (overlay, speck) = (shader!("overlay_fragment"), shader!("particle_fragment"));
        let glass = Drawing {
            depth_test: Some(vk::CompareOp::ALWAYS),
            depth_write: true,
            stencil: Stencil::WhereMarked,
            ..Drawing::over_all(shader!("still_vertex"), shader!("glass_fragment"), Vertices::Still)
        };
        Recipe::Draw(match self {
            Program::Flight(origin) => {
                return Recipe::Compute { kernel: shader!("particle_kernel"), traits: origin as u32 };
            }
            Program::Morph => return Recipe::Compute { kernel: shader!("morph_kernel"), traits: 0 },
            Program::Mesh { shading, fill, faces, wide_shadows, maps } => {
                mesh(shading, fill, faces, when(wide_shadows, WIDE_SHADOWS) | when(maps, MAPS))
            }
            Program::Depth { faces, holes, inset } => depth(faces, holes, inset),
            Program::Sky { part: Heavens::Stars, reflected } => bare(shader!("star_vertex"), speck).in_world(reflected),
            Program::Sky { part, reflected } => Drawing {
                traits: when(part == Heavens::Clouds, CLOUDS) | when(part == Heavens::Sea, SEA),
                output: Output::Replace,
                ..bare(shader!("sky_vertex"), shader!("sky_fragment")).in_world(reflected)
            },
            Program::Particles { skin, reflected } => {
                Drawing { traits: when(skin, SKIN), ..bare(shader!("particle_vertex"), speck).in_world(reflected) }
            }
            Program::ParticleShadows => Drawing {
                fragment: None,
                ..bare(shader!("particle_shadow_vertex"), speck).in_world(false).depth_only()
            },
            Program::Shapes { reflected } => shapes.in_world(reflected),
            Program::MirrorMark => Drawing {
                fragment: None,
                depth_write: false,
                stencil: Stencil::Mark,
                output: Output::None,
                ..glass.in_world(false)
            },
            Program::MirrorOpen => Drawing { fragment: None, ..glass.depth_only() },
            Program::MirrorGlass => glass,
            Program::Veil => bare(shader!("veil_vertex"), shader!("veil_fragment")),
            Program::Panel => bare(shader!("panel_vertex"), overlay),
            Program::ShapesOnTop => shapes,
            Program::Ui => {
                let fragment = if pass == PassKind::Panel { shader!("ui_fragment") } else { overlay };
                Drawing::over_all(shader!("ui_vertex"), fragment, Vertices::Ui)
            }
        })
    }
}
