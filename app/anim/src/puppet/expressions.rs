//! Turns a face into morph weights and changes of materials, by the rules of VRM 1.0.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use echoform_assets::{
    Expression, Face, FaceShape, Material, MaterialColor, Model, Override, Preset, RawClip, TextureBind,
};
use glam::{Affine2, Vec2, Vec3, Vec4};

/// The weights that drive expressions: a face's, then those of [`Expression::LOOKS`].
const INPUTS: usize = Face::WEIGHTS + Expression::LOOKS.len();

/// The parts of a material that expressions change. Colours are linear.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MaterialLook {
    /// An index into [`Model::materials`].
    pub material: usize,
    /// In place of [`Material::base_color`].
    pub base_color: Vec4,
    /// In place of [`Material::emissive`].
    pub emissive: Vec3,
    /// In place of [`Material::toon_shade`].
    pub shade: Vec3,
    /// In place of [`echoform_assets::Toon::matcap_color`].
    pub matcap: Vec3,
    /// In place of [`echoform_assets::Toon::rim_color`].
    pub rim: Vec3,
    /// In place of [`echoform_assets::Toon::outline_color`].
    pub outline: Vec3,
    /// Moves [`echoform_assets::Primitive::uvs`]; at rest it is the identity.
    pub uv: Affine2,
}

/// The groups of presets that others can override.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Group {
    Blink,
    Mouth,
    Gaze,
}

/// An expression, with its binds as changes from rest.
#[derive(Clone, Debug)]
struct Prepared {
    input: usize,
    is_binary: bool,
    group: Option<Group>,
    /// By [`Group`].
    overrides: [Override; 3],
    /// Each with its index into [`Shown::weights`].
    morphs: Vec<(usize, f32)>,
    /// Each with its index into [`Shown::looks`].
    colors: Vec<(usize, MaterialColor, Vec4)>,
    /// The same, with the scale and then the offset.
    textures: Vec<(usize, Vec4)>,
}

/// A material's texture transform, taken apart.
#[derive(Clone, Copy, Debug)]
struct Mapping {
    scale_and_offset: Vec4,
    angle_rad: f32,
    inverse: Affine2,
}

/// What a face has done to an avatar.
#[derive(Clone, Debug, Default)]
pub struct Shown {
    /// Every node's morph weights, less those at rest.
    pub weights: Vec<f32>,
    pub looks: Vec<MaterialLook>,
    /// For each of `looks`, the change of its texture's scale and offset.
    slides: Vec<Vec4>,
}

#[derive(Clone, Debug)]
pub struct Expressions {
    prepared: Vec<Prepared>,
    has_input: [bool; INPUTS],
    /// Where each node's weights start, and last where they all end.
    starts: Vec<usize>,
    rest_weights: Vec<f32>,
    neutral: Shown,
    mappings: Vec<Mapping>,
    /// The vertex offsets of all the morph targets that a face can set.
    pub moved_vertices: usize,
}

impl Expressions {
    pub fn new(model: &Model) -> Expressions {
        let (mut starts, mut rest_weights) = (vec![0], Vec::new());
        for node in 0..model.nodes.len() {
            rest_weights.extend(model.morphs(node).iter().map(|morph| morph.rest_weight));
            starts.push(rest_weights.len());
        }
        let mut neutral = Shown { weights: vec![0.0; rest_weights.len()], ..Shown::default() };
        // VRM sums a target's weight from zero, if an expression of its own names the target.
        for bind in model.expressions.iter().flat_map(|expression| &expression.morphs) {
            neutral.weights[starts[bind.node] + bind.morph] = -rest_weights[starts[bind.node] + bind.morph];
        }

        let (mut mappings, mut looks, mut targets) = (Vec::new(), BTreeMap::new(), BTreeSet::new());
        let mut look_of = |material: usize| {
            let look = *looks.entry(material).or_insert_with(|| {
                neutral.looks.push(MaterialLook::at_rest(material, &model.materials[material]));
                mappings.push(Mapping::new(model.materials[material].uv_transform));
                mappings.len() - 1
            });
            (look, neutral.looks[look], mappings[look])
        };
        let names = FaceShape::ALL.map(FaceShape::name).into_iter().chain(Preset::ALL.map(Preset::name));
        let names: Vec<&str> = names.chain(Expression::LOOKS).collect();
        let (mut prepared, mut has_input) = (Vec::new(), [false; INPUTS]);
        for source in model.face_expressions() {
            let Some(input) = names.iter().position(|name| *name == source.name) else { continue };
            has_input[input] = source.bind_count() > 0;
            targets.extend(source.morphs.iter().map(|bind| (bind.node, bind.morph)));
            let colors = source.colors.iter().map(|bind| {
                let (look, rest, _) = look_of(bind.material);
                (look, bind.color, bind.target - rest.color(bind.color))
            });
            let colors = colors.collect();
            let textures = source.textures.iter().map(|&TextureBind { material, scale, offset }| {
                let (look, _, rest) = look_of(material);
                (look, Vec4::from((scale, offset)) - rest.scale_and_offset)
            });
            prepared.push(Prepared {
                input,
                is_binary: source.is_binary,
                group: group_of(input),
                overrides: [source.over_blink, source.over_mouth, source.over_gaze],
                morphs: source.morphs.iter().map(|bind| (starts[bind.node] + bind.morph, bind.weight)).collect(),
                colors,
                textures: textures.collect(),
            });
        }
        neutral.slides = vec![Vec4::ZERO; mappings.len()];
        let offsets = |(node, morph): (usize, usize)| {
            let primitives = model.nodes[node].mesh.into_iter().flat_map(|mesh| &model.meshes[mesh].primitives);
            primitives.filter_map(|primitive| primitive.morphs.get(morph)).map(|it| it.vertices.len()).sum::<usize>()
        };
        let moved_vertices = targets.into_iter().map(offsets).sum();
        Expressions { prepared, has_input, starts, rest_weights, neutral, mappings, moved_vertices }
    }

    pub fn at_rest(&self) -> Shown {
        self.neutral.clone()
    }

    pub fn changes_anything(&self) -> bool {
        self.has_input.contains(&true)
    }

    pub fn has_looks(&self) -> bool {
        self.has_input[Face::WEIGHTS..].contains(&true)
    }

    pub fn weights_of(&self, node: usize) -> Range<usize> {
        self.starts[node]..self.starts[node + 1]
    }

    pub fn show(&self, face: &Face, look_weights: [f32; 4], shown: &mut Shown) {
        let inputs = self.inputs(face, look_weights);
        let weight_of = |it: &Prepared| if it.is_binary { f32::from(inputs[it.input] > 0.5) } else { inputs[it.input] };
        let mut allowed = [1.0_f32; 3];
        for expression in &self.prepared {
            for (group, kind) in [Group::Blink, Group::Mouth, Group::Gaze].into_iter().zip(expression.overrides) {
                allowed[group as usize] -= match kind {
                    _ if expression.group == Some(group) => 0.0,
                    Override::None => 0.0,
                    Override::Block => weight_of(expression).ceil(),
                    Override::Blend => weight_of(expression),
                };
            }
        }

        shown.weights.copy_from_slice(&self.neutral.weights);
        shown.looks.copy_from_slice(&self.neutral.looks);
        shown.slides.fill(Vec4::ZERO);
        for expression in &self.prepared {
            let weight = weight_of(expression) * expression.group.map_or(1.0, |group| allowed[group as usize]);
            if weight <= 0.0 || (expression.is_binary && weight < 1.0) {
                continue;
            }
            expression.morphs.iter().for_each(|&(morph, change)| shown.weights[morph] += change * weight);
            expression.colors.iter().for_each(|&(look, color, change)| shown.looks[look].add(color, change * weight));
            expression.textures.iter().for_each(|&(look, change)| shown.slides[look] += change * weight);
        }
        for ((look, &slide), rest) in shown.looks.iter_mut().zip(&shown.slides).zip(&self.mappings) {
            if slide != Vec4::ZERO {
                let [scale_u, scale_v, u, v] = (rest.scale_and_offset + slide).to_array();
                let (scale, offset) = (Vec2::new(scale_u, scale_v), Vec2::new(u, v));
                look.uv = Affine2::from_scale_angle_translation(scale, rest.angle_rad, offset) * rest.inverse;
            }
        }
    }

    pub fn play(&self, clip: &RawClip, time_s: f32, shown: &mut Shown) {
        for channel in &clip.morph_channels {
            for (morph, at) in self.weights_of(channel.node).enumerate() {
                shown.weights[at] = channel.weight(morph, time_s) - self.rest_weights[at];
            }
        }
    }

    /// The shapes that the avatar has stay shapes, and the rest become presets.
    fn inputs(&self, face: &Face, look_weights: [f32; 4]) -> [f32; INPUTS] {
        let mut lacking = *face;
        FaceShape::ALL.into_iter().filter(|&it| self.has_input[it as usize]).for_each(|it| lacking.set_shape(it, 0.0));
        let presets = lacking.shapes_as_presets();
        std::array::from_fn(|input| match input {
            ..FaceShape::COUNT => face.shape(FaceShape::ALL[input]),
            FaceShape::COUNT..Face::WEIGHTS => presets.preset(Preset::ALL[input - FaceShape::COUNT]),
            _ => look_weights[input - Face::WEIGHTS].clamp(0.0, 1.0),
        })
    }
}

fn group_of(input: usize) -> Option<Group> {
    match Preset::ALL.get(input.checked_sub(FaceShape::COUNT)?) {
        Some(Preset::Blink | Preset::BlinkLeft | Preset::BlinkRight) => Some(Group::Blink),
        Some(Preset::Aa | Preset::Ih | Preset::Ou | Preset::Ee | Preset::Oh) => Some(Group::Mouth),
        Some(_) => None,
        None => Some(Group::Gaze),
    }
}

impl Mapping {
    fn new(transform: Affine2) -> Mapping {
        let (x_axis, y_axis) = (transform.matrix2.x_axis, transform.matrix2.y_axis);
        // Within a quarter turn either way, so that a texture that is only flipped keeps the sign of its scale.
        let angle_rad = if x_axis.y == 0.0 { 0.0 } else { (x_axis.y / x_axis.x).atan() };
        let along = Vec2::from_angle(angle_rad);
        let scale = Vec2::new(x_axis.dot(along), y_axis.dot(along.perp()));
        let inverse = Some(transform.inverse()).filter(Affine2::is_finite).unwrap_or_default();
        Mapping { scale_and_offset: Vec4::from((scale, transform.translation)), angle_rad, inverse }
    }
}

impl MaterialLook {
    fn at_rest(index: usize, material: &Material) -> MaterialLook {
        let toon = material.toon.clone().unwrap_or_default();
        MaterialLook {
            material: index,
            base_color: material.base_color,
            emissive: material.emissive,
            shade: material.toon_shade.unwrap_or(Vec3::ONE),
            matcap: toon.matcap_color,
            rim: toon.rim_color,
            outline: toon.outline_color,
            uv: Affine2::IDENTITY,
        }
    }

    fn color(mut self, which: MaterialColor) -> Vec4 {
        let base = self.base_color;
        self.opaque(which).map_or(base, |color| color.extend(1.0))
    }

    fn add(&mut self, which: MaterialColor, change: Vec4) {
        match self.opaque(which) {
            Some(color) => *color += change.truncate(),
            None => self.base_color += change,
        }
    }

    fn opaque(&mut self, which: MaterialColor) -> Option<&mut Vec3> {
        match which {
            MaterialColor::Base => None,
            MaterialColor::Emissive => Some(&mut self.emissive),
            MaterialColor::Shade => Some(&mut self.shade),
            MaterialColor::Matcap => Some(&mut self.matcap),
            MaterialColor::Rim => Some(&mut self.rim),
            MaterialColor::Outline => Some(&mut self.outline),
        }
    }
}
