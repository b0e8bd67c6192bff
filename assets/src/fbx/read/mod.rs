//! Turns ufbx's scene into a model in metres with +Y up, under the limits that a glTF has.

mod clip;
mod material;
mod mesh;
mod nodes;

use std::cell::Cell;
use std::path::Path;

use glam::{Affine3A, Quat, Vec3};
use ufbx::ErrorType;

use crate::gltf::Textures;
use crate::{Error, Model, Result, limits, text};

/// What any file may decode to, and how much more for each of its bytes.
const FREE_BYTES: usize = 64 << 20;
const BYTES_PER_BYTE: usize = 256;

/// Reads the file `bytes`. Its textures are beside `path`.
pub(crate) fn parse(bytes: &[u8], path: Option<&Path>, textures: Textures) -> Result<Model> {
    let limit = FREE_BYTES.saturating_add(bytes.len().saturating_mul(BYTES_PER_BYTE)).min(limits::DECODED_BYTES);
    let budget = Budget { limit, spent: Cell::new(0) };
    let is_binary = bytes.starts_with(b"Kaydara FBX");
    let text = (!is_binary).then(|| text::decode(bytes));
    // ufbx takes a text that stops between two sections, or inside the last, for a whole one.
    if text.as_ref().is_some_and(|text| !is_whole(text)) {
        return Err(Error::new("this FBX is cut short"));
    }
    let scene = load(text.as_ref().map_or(bytes, |text| text.as_bytes()), textures, &budget)?;
    limits::at_most(scene.nodes.len(), limits::NODES, "nodes")?;
    for (count, what) in [
        (scene.materials.len(), "materials"),
        (scene.textures.len(), "textures"),
        (scene.skin_deformers.len(), "skins"),
        (scene.anim_stacks.len(), "animations"),
    ] {
        limits::at_most(count, limits::PARTS, what)?;
    }
    let mut model = Model { is_from_fbx: true, ..Model::default() };
    let places = nodes::read(&scene, &mut model)?;
    material::read_all(&scene, path, textures, &budget, &mut model)?;
    mesh::read_all(&scene, &places, &budget, &mut model)?;
    if model.skins.is_empty() {
        model.skins.extend(nodes::bind_pose(&scene, &places)?);
    }
    clip::read_all(&scene, &places, path, &budget, &mut model)?;
    for (count, what) in [
        (scene.nurbs_surfaces.len() + scene.nurbs_trim_surfaces.len(), "NURBS surfaces"),
        (scene.cache_deformers.len(), "vertex caches"),
        (scene.constraints.len(), "constraints"),
        (scene.lights.len(), "lights"),
    ] {
        model.warnings.extend((count > 0).then(|| format!("its {what} ({count}) are left out")));
    }
    Ok(model)
}

fn is_whole(text: &str) -> bool {
    let mut lines = text.lines().map(|line| line.trim_matches(|letter| letter <= ' '));
    let last = lines.rfind(|line| !line.is_empty() && !line.starts_with(';'));
    // Version 5 has neither section.
    text.contains("Connections:") == text.contains("Objects:") && last.is_some_and(|line| line.ends_with('}'))
}

fn load(bytes: &[u8], textures: Textures, budget: &Budget) -> Result<ufbx::SceneRoot> {
    let options = ufbx::LoadOpts {
        temp_allocator: budget.allocator(),
        result_allocator: budget.allocator(),
        file_format: ufbx::FileFormat::Fbx,
        ignore_embedded: textures == Textures::Skip,
        node_depth_limit: limits::DEPTH as u32,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        // A model's node has one plain transform, which turns about its origin and is handed down whole.
        pivot_handling: ufbx::PivotHandling::AdjustToPivot,
        geometry_transform_handling: ufbx::GeometryTransformHandling::ModifyGeometry,
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        generate_missing_normals: true,
        clean_skin_weights: true,
        use_blender_pbr_material: true,
        ..Default::default()
    };
    let scene = ufbx::load_memory(bytes, options).map_err(|error| budget.explain(&error))?;
    if scene.nodes.len() < 2 {
        return Err(Error::new("this FBX holds no objects, so it may be cut short"));
    }
    Ok(scene)
}

/// The memory that a file may still ask for.
struct Budget {
    limit: usize,
    spent: Cell<usize>,
}

impl Budget {
    fn spend(&self, count: usize, bytes_each: usize) -> Result<()> {
        self.spent.set(self.spent.get().saturating_add(count.saturating_mul(bytes_each)));
        if self.spent.get() > self.limit { Err(self.exhausted()) } else { Ok(()) }
    }

    fn exhausted(&self) -> Error {
        Error::new(format!("it decodes to over {} MB, which is the limit for a file of this size", self.limit >> 20))
    }

    fn allocator(&self) -> ufbx::AllocatorOpts {
        ufbx::AllocatorOpts { memory_limit: self.limit, ..Default::default() }
    }

    fn explain(&self, error: &ufbx::Error) -> Error {
        match error.type_ {
            ErrorType::MemoryLimit | ErrorType::OutOfMemory => self.exhausted(),
            ErrorType::TruncatedFile => Error::new("this FBX is cut short"),
            ErrorType::NodeDepthLimit => Error::new(format!("its nodes nest over the limit of {} deep", limits::DEPTH)),
            ErrorType::Unknown => Error::new("this FBX is damaged or cut short; export it again"),
            ErrorType::UnsupportedVersion => {
                Error::new("this version of FBX is not read; export it as FBX 2014 or later")
            }
            _ => Error::new(format!("this FBX is damaged or cut short: {}", error.description.to_lowercase())),
        }
    }
}

fn number(value: f64) -> Result<f32> {
    let is_usable = value.abs() <= f64::from(limits::MAGNITUDE);
    is_usable.then_some(value as f32).ok_or_else(|| Error::new("a number in it is absurdly large, or is not a number"))
}

fn vector(value: ufbx::Vec3) -> Result<Vec3> {
    Ok(Vec3::new(number(value.x)?, number(value.y)?, number(value.z)?))
}

fn rotation(value: ufbx::Quat) -> Quat {
    let unit = glam::dvec4(value.x, value.y, value.z, value.w).try_normalize();
    unit.map_or(Quat::IDENTITY, |unit| Quat::from_vec4(unit.as_vec4()))
}

fn matrix(m: &ufbx::Matrix) -> Result<Affine3A> {
    let column = |x, y, z| vector(ufbx::Vec3 { x, y, z }).map(Into::into);
    let (x, y, z) = (column(m.m00, m.m10, m.m20)?, column(m.m01, m.m11, m.m21)?, column(m.m02, m.m12, m.m22)?);
    Ok(Affine3A::from_cols(x, y, z, column(m.m03, m.m13, m.m23)?))
}

/// Where in the file something is, for a message.
fn place(kind: &str, element: &ufbx::Element) -> String {
    format!("{kind} {:?}", &element.name[..element.name.floor_char_boundary(64)])
}
