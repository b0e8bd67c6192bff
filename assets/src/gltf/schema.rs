//! The parts of glTF's JSON that are read. Other keys are legal and are passed over.

use std::collections::HashMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::limits::{self, bounded};
use crate::{Error, Result, text};

/// Declares JSON objects whose keys may all be left out.
macro_rules! objects {
    ($($name:ident { $($(#[$attribute:meta])* $field:ident: $type:ty,)* })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub struct $name { $($(#[$attribute])* pub $field: $type,)* }
    )*};
}

objects! {
    Document {
        asset: Asset,
        extensions_used: Value,
        extensions_required: Vec<String>,
        extensions: Value,
        scene: usize,
        scenes: Vec<Scene>,
        #[serde(deserialize_with = "bounded::<{ limits::NODES }, _, _>")] nodes: Vec<Node>,
        #[serde(deserialize_with = "bounded::<{ limits::PARTS }, _, _>")] skins: Vec<Skin>,
        #[serde(deserialize_with = "bounded::<{ limits::NODES }, _, _>")] meshes: Vec<Mesh>,
        #[serde(deserialize_with = "bounded::<{ limits::PARTS }, _, _>")] animations: Vec<Animation>,
        #[serde(deserialize_with = "bounded::<{ limits::PARTS }, _, _>")] materials: Vec<Material>,
        #[serde(deserialize_with = "bounded::<{ limits::PARTS }, _, _>")] textures: Vec<Texture>,
        samplers: Vec<Sampler>,
        #[serde(deserialize_with = "bounded::<{ limits::PARTS }, _, _>")] images: Vec<Image>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<View>,
        #[serde(deserialize_with = "bounded::<{ limits::PARTS }, _, _>")] buffers: Vec<Buffer>,
    }
    Asset { version: String, copyright: Option<String>, }
    Scene { nodes: Vec<usize>, extras: Value, }
    Node {
        name: Option<String>,
        children: Vec<usize>,
        matrix: Option<Box<[f32; 16]>>,
        translation: [f32; 3],
        rotation: Option<[f32; 4]>,
        scale: Option<[f32; 3]>,
        mesh: Option<usize>,
        skin: Option<usize>,
        camera: Option<IgnoredAny>,
        weights: Option<Vec<f32>>,
        extensions: NodeExtensions,
        extras: Value,
    }
    NodeExtensions {
        #[serde(rename = "EXT_mesh_gpu_instancing")] instancing: Option<Box<Instancing>>,
        #[serde(rename = "KHR_lights_punctual")] light: Option<Box<Value>>,
        #[serde(rename = "VRMC_node_constraint")] constraint: Option<Box<Value>>,
    }
    Instancing { attributes: Attributes, }
    Skin { joints: Vec<usize>, inverse_bind_matrices: Option<usize>, }
    Mesh { name: Option<String>, primitives: Vec<Primitive>, weights: Vec<f32>, extras: Value, }
    Primitive {
        attributes: Attributes,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<u32>,
        targets: Vec<Attributes>,
        extensions: PrimitiveExtensions,
        extras: Value,
    }
    PrimitiveExtensions { #[serde(rename = "KHR_draco_mesh_compression")] draco: Option<Box<Draco>>, }
    Draco { buffer_view: usize, attributes: Attributes, }
    Animation { name: Option<String>, channels: Vec<Channel>, samplers: Vec<Keyframes>, extras: Value, }
    Channel { sampler: usize, target: Target, }
    Target { node: Option<usize>, path: String, }
    Keyframes { input: usize, output: usize, interpolation: Option<String>, }
    Material {
        name: Option<String>,
        pbr_metallic_roughness: Surface,
        emissive_factor: [f32; 3],
        emissive_texture: Option<TextureUse>,
        normal_texture: Option<TextureUse>,
        occlusion_texture: Option<TextureUse>,
        alpha_mode: Option<String>,
        alpha_cutoff: Option<f32>,
        double_sided: bool,
        extensions: MaterialExtensions,
    }
    Surface {
        #[serde(alias = "diffuseFactor")] base_color_factor: Option<[f32; 4]>,
        #[serde(alias = "diffuseTexture")] base_color_texture: Option<TextureUse>,
        metallic_factor: Option<f32>,
        roughness_factor: Option<f32>,
        metallic_roughness_texture: Option<TextureUse>,
    }
    MaterialExtensions {
        #[serde(rename = "KHR_materials_unlit")] unlit: Option<Value>,
        #[serde(rename = "KHR_materials_emissive_strength")] strength: Strength,
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")] specular_glossiness: Option<Surface>,
        #[serde(rename = "VRMC_materials_mtoon")] toon: Option<Box<Toon>>,
    }
    Strength { emissive_strength: Option<f32>, }
    Toon {
        shade_color_factor: Option<[f32; 3]>,
        shade_multiply_texture: Option<TextureUse>,
        shading_shift_texture: Option<TextureUse>,
        matcap_texture: Option<TextureUse>,
        rim_multiply_texture: Option<TextureUse>,
        outline_width_multiply_texture: Option<TextureUse>,
        uv_animation_mask_texture: Option<TextureUse>,
        #[serde(flatten)] factors: Value,
    }
    TextureUse {
        index: i64,
        tex_coord: u32,
        #[serde(alias = "scale")] strength: Option<f32>,
        extensions: TextureUseExtensions,
    }
    TextureUseExtensions { #[serde(rename = "KHR_texture_transform")] transform: Option<UvTransform>, }
    UvTransform { offset: [f32; 2], rotation: f32, scale: Option<[f32; 2]>, tex_coord: Option<u32>, }
    Texture { source: Option<usize>, sampler: Option<usize>, extensions: Value, }
    Sampler { mag_filter: u32, wrap_s: u32, wrap_t: u32, }
    Image { uri: Option<String>, buffer_view: Option<usize>, }
    Accessor {
        buffer_view: Option<i64>,
        byte_offset: usize,
        component_type: u32,
        normalized: bool,
        count: usize,
        r#type: String,
        sparse: Option<Box<Sparse>>,
    }
    Sparse { count: usize, indices: SparsePart, values: SparsePart, }
    SparsePart { buffer_view: usize, byte_offset: usize, component_type: u32, }
    View { buffer: usize, byte_offset: usize, byte_length: usize, byte_stride: usize, extensions: ViewExtensions, }
    ViewExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
        meshopt: Option<Box<Meshopt>>,
    }
    Meshopt {
        buffer: usize,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: usize,
        count: usize,
        mode: String,
        filter: Option<String>,
    }
    Buffer { uri: Option<String>, extensions: Value, }
}

impl Document {
    pub fn parse(json: &str) -> Result<Document> {
        match text::parse_json(json) {
            // glTF allows an integer to be written as `3.0` or `1e2`. Few files do, so only they pay for a second pass.
            Err(error) if error.to_string().contains("floating point") => {
                let mut value = text::parse_json(json)?;
                make_integers(&mut value);
                serde_path_to_error::deserialize(value).map_err(|error| Error::new(error.inner()).at(error.path()))
            }
            result => result,
        }
    }
}

impl Material {
    /// Specular-glossiness outranks the plain surface beside it.
    pub fn surface(&self) -> &Surface {
        self.extensions.specular_glossiness.as_ref().unwrap_or(&self.pbr_metallic_roughness)
    }
}

fn make_integers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(make_integers),
        Value::Object(entries) => entries.values_mut().for_each(make_integers),
        _ => {
            if let Some(whole) = value.as_f64().filter(|number| number.fract() == 0.0 && number.abs() < 1e15) {
                *value = (whole as i64).into();
            }
        }
    }
}

/// Accessors by attribute name. Old UniVRM writes -1 for one that is absent.
#[derive(Default, Deserialize)]
pub struct Attributes(HashMap<String, i64>);

impl Attributes {
    pub fn get(&self, name: &str) -> Option<usize> {
        self.0.get(name).and_then(|&index| index.try_into().ok())
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }
}
