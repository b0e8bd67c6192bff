//! Materials, and their textures, which are in the file or beside it.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3, Vec4};
use image::ImageFormat;

use super::{Budget, matrix, number, place, vector};
use crate::gltf::{SideFiles, Textures, Unread, decode_image};
use crate::{AlphaMode, Error, Image, Material, Model, Result, SurfaceMap, Wrap};

/// Puts the materials in `model`, in the file's order.
pub fn read_all(
    scene: &ufbx::Scene,
    path: Option<&Path>,
    textures: Textures,
    budget: &Budget,
    model: &mut Model,
) -> Result<()> {
    let stem = path.and_then(Path::file_stem).unwrap_or_default().to_string_lossy();
    let folders = [String::new(), format!("{stem}.fbm/"), "textures/".into()];
    let (files, is_wanted) = (SideFiles::beside(path), textures == Textures::Decode);
    let mut images = Images {
        model,
        budget,
        files,
        folders,
        is_wanted,
        places: HashMap::new(),
        kept_files: HashMap::new(),
        pixels: 0,
    };
    let materials = scene
        .materials
        .iter()
        .map(|source| read(source, &mut images).map_err(|error| error.at(place("material", &source.element))));
    model.materials = materials.collect::<Result<_>>()?;
    Ok(())
}

pub fn base_texture(material: &ufbx::Material) -> Option<&ufbx::Texture> {
    file_of(&material.pbr.base_color)
}

/// Where on a texture a mesh's coordinates land.
pub fn picture_from_uv(texture: &ufbx::Texture, exporter: ufbx::Exporter) -> Result<Affine3A> {
    if exporter != ufbx::Exporter::BlenderBinary {
        // Maya and 3ds Max write how often it repeats, which ufbx's names take for its size.
        return matrix(&texture.texture_to_uv);
    }
    // Blender does write its size, and its turn backward and in radians.
    let size = vector(texture.uv_transform.scale)?;
    let turn_rad = ufbx::find_prop(&texture.element.props, "Rotation").map_or(0.0, |prop| prop.value_vec4.z);
    Ok(Affine3A::from_scale_rotation_translation(
        size.map(|side| if side == 0.0 { 1.0 } else { side.recip() }),
        Quat::from_rotation_z(-number(turn_rad)?),
        vector(texture.uv_transform.translation)?,
    ))
}

/// The first picture behind a map that is switched on, which may be layered or go through a shader.
fn file_of(map: &ufbx::MaterialMap) -> Option<&ufbx::Texture> {
    map.texture.as_ref().filter(|_| map.texture_enabled)?.file_textures.first().map(|texture| &**texture)
}

fn value(map: &ufbx::MaterialMap) -> Option<Vec3> {
    let ufbx::Vec4 { x, y, z, .. } = map.value_vec4;
    let value = if map.value_components == 1 { Vec3::splat(x as f32) } else { glam::dvec3(x, y, z).as_vec3() };
    Some(value)
        .filter(|value| map.has_value && value.is_finite())
        .map(|value| value.clamp(Vec3::ZERO, Vec3::splat(1e3)))
}

fn read(source: &ufbx::Material, images: &mut Images) -> Result<Material> {
    let (pbr, plain) = (&source.pbr, Material::default());
    let (base_color_image, emissive_image) = (images.get(&pbr.base_color)?, images.get(&pbr.emission_color)?);
    // A texture takes the place of the colour, where glTF's multiplies it.
    let color =
        |map, image: Option<usize>, unset| if image.is_some() { Vec3::ONE } else { value(map).unwrap_or(unset) };
    let fraction = |map| value(map).map(|value| value.x.min(1.0));
    let opacity = opacity(source);
    let is_cut_out = [&pbr.opacity, &source.fbx.transparency_color, &source.fbx.transparency_factor]
        .into_iter()
        .any(|map| map.texture.is_some() && map.texture_enabled);
    let mut material = Material {
        name: source.element.name.to_string(),
        base_color: color(&pbr.base_color, base_color_image, Vec3::ONE).extend(opacity).min(Vec4::ONE),
        base_color_image,
        emissive: color(&pbr.emission_color, emissive_image, Vec3::ZERO)
            * value(&pbr.emission_factor).unwrap_or(Vec3::ONE),
        emissive_image,
        metallic: fraction(&pbr.metalness).unwrap_or(plain.metallic),
        roughness: fraction(&pbr.roughness).unwrap_or(plain.roughness),
        alpha: if opacity < 0.99 { AlphaMode::Blend } else { AlphaMode::Opaque },
        double_sided: is_cut_out || source.features.double_sided.enabled,
        ..plain
    };
    if is_cut_out {
        (material.alpha, material.base_color.w) = (AlphaMode::Mask(0.5), 1.0);
    }
    material.maps.normal = file_of(&pbr.normal_map).and_then(|texture| images.kept(texture));
    Ok(material)
}

/// Exporters disagree on what transparency means, and some write all of it for a solid surface.
fn opacity(source: &ufbx::Material) -> f32 {
    let stated = ufbx::find_prop(&source.element.props, "Opacity").map(|prop| prop.value_vec4.x as f32);
    let through = value(&source.fbx.transparency_color).zip(value(&source.fbx.transparency_factor));
    let through = through.map(|(color, factor)| 1.0 - (color * factor).element_sum() / 3.0);
    let opacity = value(&source.pbr.opacity).map(|opacity| opacity.x).or(stated).or(through);
    opacity.filter(|opacity| (0.001..1.0).contains(opacity)).unwrap_or(1.0)
}

fn wrap(texture: &ufbx::Texture) -> [Wrap; 2] {
    [texture.wrap_u, texture.wrap_v].map(|mode| if mode == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat })
}

/// The images decoded so far.
struct Images<'a> {
    model: &'a mut Model,
    budget: &'a Budget,
    files: SideFiles,
    /// Where, beside the model, a texture may be.
    folders: [String; 3],
    is_wanted: bool,
    /// By the file's number for a picture, and how it wraps.
    places: HashMap<(u32, [Wrap; 2]), Option<usize>>,
    kept_files: HashMap<u32, Option<Arc<[u8]>>>,
    pixels: u64,
}

impl Images<'_> {
    /// The model's image for a map. One that is missing or damaged is left out with a warning.
    fn get(&mut self, map: &ufbx::MaterialMap) -> Result<Option<usize>> {
        let Some(texture) = file_of(map).filter(|texture| self.is_wanted && texture.has_file) else { return Ok(None) };
        let key = (texture.file_index, wrap(texture));
        if let Some(&place) = self.places.get(&key) {
            return Ok(place);
        }
        let decoded =
            self.bytes(texture).map_err(Unread::Missing).and_then(|file| decode_image(&file, &mut self.pixels));
        let place = match decoded {
            Ok(image) => {
                self.model.images.push(Image { wrap: key.1, ..image });
                Some(self.model.images.len() - 1)
            }
            Err(Unread::Missing(error)) => {
                self.model.warnings.push(format!("the texture {:?} is left out: {error}", file_name(texture)));
                None
            }
            Err(Unread::Refused(error)) => return Err(error.at(format!("texture {:?}", file_name(texture)))),
        };
        self.places.insert(key, place);
        Ok(place)
    }

    /// A texture that is kept as a file. Nothing depends on it, so any trouble just leaves it out.
    fn kept(&mut self, texture: &ufbx::Texture) -> Option<SurfaceMap> {
        if !self.is_wanted {
            return None;
        }
        if !self.kept_files.contains_key(&texture.file_index) {
            let is_plain =
                |file: &Vec<u8>| matches!(image::guess_format(file), Ok(ImageFormat::Png | ImageFormat::Jpeg));
            self.kept_files.insert(texture.file_index, self.bytes(texture).ok().filter(is_plain).map(Arc::from));
        }
        Some(SurfaceMap { file: self.kept_files[&texture.file_index].clone()?, wrap: wrap(texture), factors: [1.0; 2] })
    }

    /// An FBX names its textures by their paths on its author's computer, of which only the end can be of use.
    fn bytes(&self, texture: &ufbx::Texture) -> Result<Vec<u8>> {
        if !texture.content.is_empty() {
            self.budget.spend(texture.content.len(), 1)?;
            return Ok(texture.content.to_vec());
        }
        let near = self.folders.iter().map(|folder| format!("{folder}{}", file_name(texture)));
        let mut paths = std::iter::once(texture.relative_filename.to_string()).chain(near);
        let read_before = self.files.bytes_read();
        let file = paths.find_map(|path| self.files.read(&path.replace('%', "%25")).ok());
        let file = file.ok_or_else(|| Error::new("it is not in the model's folder; copy it there"))?;
        // Any number of paths may end in one file's name, and each gets a copy.
        if self.files.bytes_read() == read_before {
            self.budget.spend(file.len(), 1)?;
        }
        Ok(file.to_vec())
    }
}

fn file_name(texture: &ufbx::Texture) -> &str {
    let path =
        if texture.relative_filename.is_empty() { &texture.absolute_filename } else { &texture.relative_filename };
    path.rsplit(['/', '\\']).next().unwrap_or_default()
}
