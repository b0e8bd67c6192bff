//! Every way that something is drawn or worked out, each of which is one pipeline.

use crate::Quality;
use crate::pass::PassKind;

/// Which shader colours a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Shading {
    /// A level's lit and unlit materials, with nothing that a [`crate::Look`] adds but its tint.
    Scenery,
    /// The same materials on anything else.
    Figure,
    Toon,
    /// The back of a toon mesh, grown by the outline's width.
    Outline,
    Ghost,
}

/// What is done with a mesh's alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fill {
    Opaque,
    /// Opaque with holes.
    Cut,
    /// Blended, but it hides what is drawn behind it later.
    BlendWithDepth,
    Blend,
}

/// How a mesh's triangles are placed, and which of their sides show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Faces {
    pub posed: bool,
    pub two_sided: bool,
    pub reflected: bool,
}

/// A part of the sky.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Heavens {
    /// All of it, with no clouds.
    Clear,
    /// The upper half.
    Clouds,
    /// The lower half.
    Sea,
    Stars,
}

/// What an emitter's particles start from. The numbers are the shaders' traits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Origin {
    Burst = 0x1000,
    PointTrail = 0x2000,
    BodyTrail = 0x4000,
    Aura = 0x8000,
}

impl Origin {
    pub const ALL: [Origin; 4] = [Origin::Burst, Origin::PointTrail, Origin::BodyTrail, Origin::Aura];
}

/// One pipeline of a pass. `reflected` ones draw only where the mirror shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Program {
    Mesh {
        shading: Shading,
        fill: Fill,
        faces: Faces,
        wide_shadows: bool,
        maps: bool,
    },
    /// A mesh's depth alone. An `inset` one lies a little behind its surface.
    Depth {
        faces: Faces,
        holes: bool,
        inset: bool,
    },
    Sky {
        part: Heavens,
        reflected: bool,
    },
    /// Those on a `skin` are lit by the way that it faces.
    Particles {
        skin: bool,
        reflected: bool,
    },
    ParticleShadows,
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
    /// Computes particles.
    Flight(Origin),
    /// Computes the sums of morph targets.
    Morph,
}

const BOTH: [bool; 2] = [false, true];

impl Program {
    /// A mesh's program, without the differences that its shading takes no notice of.
    pub fn mesh(shading: Shading, fill: Fill, faces: Faces, wide_shadows: bool, maps: bool) -> Program {
        let (fill, faces, wide_shadows, maps) = match shading {
            Shading::Ghost => (Fill::Blend, faces, false, false),
            Shading::Outline => (fill, Faces { posed: true, two_sided: false, ..faces }, wide_shadows, false),
            Shading::Toon => (fill, Faces { posed: true, ..faces }, wide_shadows, maps),
            _ if fill == Fill::BlendWithDepth => (Fill::Blend, faces, wide_shadows, maps),
            _ => (fill, faces, wide_shadows, maps),
        };
        Program::Mesh { shading, fill, faces, wide_shadows, maps }
    }

    /// All that a pass can be asked for, in order. The computing that a frame starts with counts as the shadow pass's.
    pub fn all_in(pass: PassKind) -> Vec<Program> {
        use Program::*;
        let mut all = Vec::new();
        match pass {
            PassKind::Panel => all.push(Ui),
            PassKind::Shadow => {
                for faces in BOTH.map(|posed| Faces { posed, two_sided: true, reflected: false }) {
                    all.extend(BOTH.map(|holes| Depth { faces, holes, inset: false }));
                }
                all.extend([ParticleShadows, Morph]);
                all.extend(Origin::ALL.map(Flight));
            }
            PassKind::Scene { .. } => {
                all.extend([MirrorMark, MirrorOpen, MirrorGlass, Veil, Panel, ShapesOnTop, Ui]);
                for reflected in BOTH {
                    let parts = [Heavens::Clear, Heavens::Clouds, Heavens::Sea, Heavens::Stars];
                    all.extend(parts.map(|part| Sky { part, reflected }));
                    all.extend(BOTH.map(|skin| Particles { skin, reflected }));
                    all.push(Shapes { reflected });
                    for (posed, two_sided) in pairs() {
                        add_meshes(Faces { posed, two_sided, reflected }, &mut all);
                    }
                }
            }
        }
        all.sort_unstable();
        all.dedup();
        all
    }

    /// Whether a frame of this quality could ask for it.
    pub fn suits(self, quality: &Quality) -> bool {
        match self {
            Program::Mesh { shading, wide_shadows, maps, .. } if shading != Shading::Ghost => {
                wide_shadows == quality.wide_shadow_filter && (quality.surface_maps || !maps)
            }
            _ => true,
        }
    }
}

fn pairs() -> impl Iterator<Item = (bool, bool)> {
    BOTH.into_iter().flat_map(|first| BOTH.map(|second| (first, second)))
}

fn add_meshes(faces: Faces, all: &mut Vec<Program>) {
    all.extend(BOTH.map(|inset| Program::Depth { faces, holes: true, inset: inset && faces.posed }));
    for shading in [Shading::Scenery, Shading::Figure, Shading::Toon, Shading::Outline, Shading::Ghost] {
        for fill in [Fill::Opaque, Fill::Cut, Fill::BlendWithDepth, Fill::Blend] {
            all.extend(pairs().map(|(wide_shadows, maps)| Program::mesh(shading, fill, faces, wide_shadows, maps)));
        }
    }
}
