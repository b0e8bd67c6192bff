//! Says whether a pass draws a batch, and with which pipelines.

use glam::Vec3;

use crate::list::Item;
use crate::model::{Batch, BatchKind, Role};
use crate::program::{Faces, Fill, Program, Shading};
use crate::{Backdrop, Quality};

/// Who a pass is for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Viewer {
    Eyes,
    Mirror { eye: Vec3 },
    MovingShadows,
    StillShadows,
}

/// When in a pass a draw comes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Phase {
    Opaque,
    Cut,
    Blend,
    /// A body of particles hides the particles behind it, though nothing else.
    ParticleDepth,
    /// See-through objects show only their nearest surface, so their depth comes first.
    GhostDepth,
    Ghost,
}

/// What an item's look asks of the pipeline.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Treatment {
    Scenery,
    Plain,
    Holed,
    SeeThrough,
    Ghost,
    Particles,
}

impl Treatment {
    pub fn of(item: &Item, viewer: Viewer) -> Treatment {
        let look = &item.look;
        match () {
            () if item.is_particles() => Treatment::Particles,
            () if look.ghost >= 1.0 => Treatment::Ghost,
            () if (look.ghost > 0.0 || look.tint.w < 1.0) && !viewer.is_sun() => Treatment::SeeThrough,
            () if look.dissolve > 0.0 => Treatment::Holed,
            () if item.model.0.role == Role::Level && look.glow == Vec3::ZERO => Treatment::Scenery,
            () => Treatment::Plain,
        }
    }
}

impl Viewer {
    pub(super) fn is_sun(self) -> bool {
        matches!(self, Viewer::MovingShadows | Viewer::StillShadows)
    }

    pub(super) fn sees(self, batch: &Batch, role: Role, backdrop: Backdrop) -> bool {
        let is_there = match backdrop {
            Backdrop::World => true,
            Backdrop::Room if batch.style.loose || matches!(batch.kind, BatchKind::Mirror { .. }) => true,
            _ => role != Role::Level,
        };
        let still = role == Role::Level && !matches!(batch.kind, BatchKind::Posed { .. });
        is_there && (!self.is_sun() || batch.style.casts_shadow && still == (self == Viewer::StillShadows))
    }
}

/// The one or two draws that a batch takes. A `far` one goes without its outline.
pub(super) fn programs(
    batch: &Batch,
    treatment: Treatment,
    viewer: Viewer,
    far: bool,
    quality: &Quality,
) -> [Option<(Phase, Program)>; 2] {
    let style = &batch.style;
    let faces = Faces {
        posed: matches!(batch.kind, BatchKind::Posed { .. }),
        // Through its holes, a thing's inside shows.
        two_sided: style.two_sided || viewer.is_sun() || treatment == Treatment::Holed,
        reflected: matches!(viewer, Viewer::Mirror { .. }),
    };
    let maps = quality.surface_maps && style.has_maps();
    let colored = |shading, fill| Program::mesh(shading, fill, faces, quality.wide_shadow_filter, maps);
    let depth = |phase, holes, inset| Some((phase, Program::Depth { faces, holes, inset }));
    let shading = match treatment {
        Treatment::Ghost => Shading::Ghost,
        _ if style.toon => Shading::Toon,
        Treatment::Scenery => Shading::Scenery,
        _ => Shading::Figure,
    };
    let (phase, fill) = match style.fill {
        Fill::Opaque if treatment != Treatment::Holed => (Phase::Opaque, Fill::Opaque),
        Fill::Opaque | Fill::Cut => (Phase::Cut, Fill::Cut),
        blended => (Phase::Blend, blended),
    };
    match treatment {
        _ if viewer.is_sun() => [depth(phase, fill == Fill::Cut, false), None],
        Treatment::Particles => [depth(Phase::ParticleDepth, true, true).filter(|_| phase != Phase::Blend), None],
        Treatment::SeeThrough | Treatment::Ghost => {
            [depth(Phase::GhostDepth, true, false), Some((Phase::Ghost, colored(shading, Fill::Blend)))]
        }
        _ => {
            let outline = (style.outline && !far).then(|| (phase, colored(Shading::Outline, fill)));
            [Some((phase, colored(shading, fill))), outline]
        }
    }
}
