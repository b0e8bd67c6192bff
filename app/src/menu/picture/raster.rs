//! Fills lit, textured triangles into a small picture.

use echoform_assets::{AlphaMode, Image, Material, Model, Primitive, SeenBy, Wrap};
use egui::{Color32, ColorImage};
use glam::{Affine3A, Quat, Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles, vec2, vec3};

/// Samples along each side of a pixel.
const SAMPLES: usize = 2;

/// A view with no perspective, as of a model on a table.
#[derive(Clone, Copy, PartialEq)]
pub struct Camera {
    pub target_m: Vec3,
    /// Zero looks along -Z.
    pub yaw_rad: f32,
    /// Positive looks down.
    pub pitch_rad: f32,
    /// How much fits from the bottom of the picture to its top.
    pub height_m: f32,
}

/// Cuts a round piece out of a level, with the near side open so that nothing hides the middle.
#[derive(Clone, Copy)]
pub struct Cutaway {
    pub centre_m: Vec3,
    pub radius_m: f32,
}

impl Cutaway {
    fn misses(self, [a, b, c]: [Vec3; 3]) -> bool {
        let nearest_m = self.centre_m.max(a.min(b).min(c)).min(a.max(b).max(c));
        nearest_m.distance_squared(self.centre_m) > self.radius_m * self.radius_m
    }
}

#[derive(Clone, Copy)]
struct Vertex {
    /// Sample coordinates, and depth that grows toward the viewer.
    at: Vec3,
    /// Already in the picture's gamma, like the texels that it multiplies.
    lit: Vec4,
    uv: Vec2,
}

pub struct Raster {
    size: [usize; 2],
    view_from_world: Quat,
    samples_from_world: Affine3A,
    world_from_samples: Affine3A,
    depths: Vec<f32>,
    colors: Vec<Color32>,
}

impl Raster {
    pub fn new(size: [usize; 2], camera: Camera) -> Raster {
        let [width, height] = size.map(|pixels| (pixels * SAMPLES) as f32);
        let view_from_world = Quat::from_rotation_x(camera.pitch_rad) * Quat::from_rotation_y(-camera.yaw_rad);
        let scale = vec3(1.0, -1.0, 1.0) * height / camera.height_m;
        let samples_from_world =
            Affine3A::from_scale_rotation_translation(scale, Quat::IDENTITY, vec3(width, height, 0.0) / 2.0)
                * Affine3A::from_quat(view_from_world)
                * Affine3A::from_translation(-camera.target_m);
        let samples = size[0] * size[1] * SAMPLES * SAMPLES;
        let (depths, colors) = (vec![f32::MIN; samples], vec![Color32::TRANSPARENT; samples]);
        Raster {
            size,
            view_from_world,
            samples_from_world,
            world_from_samples: samples_from_world.inverse(),
            depths,
            colors,
        }
    }

    /// Where a point is in the picture, from 0 to 1 across and down.
    pub fn project(&self, point_m: Vec3) -> Vec2 {
        self.samples_from_world.transform_point3(point_m).xy()
            / vec2(self.size[0] as f32, self.size[1] as f32)
            / SAMPLES as f32
    }

    /// Draws the meshes of those nodes that have a place.
    pub fn model(
        &mut self,
        model: &Model,
        world_from_nodes: &[Option<Affine3A>],
        tint: Vec3,
        cutaway: Option<Cutaway>,
    ) {
        let plain = Material::default();
        for (node, world_from_node) in model.nodes.iter().zip(world_from_nodes) {
            let (Some(mesh), Some(world_from_node), false) =
                (node.mesh, world_from_node, node.seen_by == SeenBy::Wearer)
            else {
                continue;
            };
            let joints: Vec<Affine3A> = node.skin.map_or(Vec::new(), |skin| {
                let joints = model.skins[skin].joints.iter().zip(&model.skins[skin].joint_from_bind);
                joints.map(|(&joint, &from_bind)| world_from_nodes[joint].unwrap_or_default() * from_bind).collect()
            });
            for primitive in &model.meshes[mesh].primitives {
                let material = primitive.material.map_or(&plain, |material| &model.materials[material]);
                let image = |image: Option<usize>| image.map(|image| &model.images[image]);
                let surface = Surface::new(material, image(material.base_color_image), image(material.emissive_image));
                // Nearly all of a level is outside a cutaway, so a vertex is only lit once a triangle needs it.
                let mut vertices = Vec::new();
                for corners in primitive.indices.as_chunks::<3>().0 {
                    let corners = corners.map(|corner| corner as usize);
                    let at_m = |corner: usize| world_from_node.transform_point3(primitive.positions[corner]);
                    if joints.is_empty() && cutaway.is_some_and(|cutaway| cutaway.misses(corners.map(at_m))) {
                        continue;
                    }
                    vertices.resize(primitive.positions.len(), None);
                    let lit = |index: usize| self.vertex(primitive, index, material, world_from_node, &joints, tint);
                    let corners = corners.map(|corner| *vertices[corner].get_or_insert_with(|| lit(corner)));
                    self.triangle(corners.each_ref(), &surface, cutaway);
                }
            }
        }
    }

    fn vertex(
        &self,
        source: &Primitive,
        index: usize,
        material: &Material,
        rigid: &Affine3A,
        joints: &[Affine3A],
        tint: Vec3,
    ) -> Vertex {
        let (mut at_m, mut facing) = (Vec3::ZERO, Vec3::ZERO);
        let mut pull = |world_from_bind: &Affine3A, weight: f32| {
            at_m += world_from_bind.transform_point3(source.positions[index]) * weight;
            facing += world_from_bind.transform_vector3(source.normals[index]) * weight;
        };
        match source.joints.get(index).filter(|_| !joints.is_empty()) {
            Some(slots) => (slots.iter().zip(source.weights[index]).filter(|&(_, weight)| weight > 0.0))
                .for_each(|(&slot, weight)| pull(&joints[usize::from(slot)], weight)),
            None => pull(rigid, 1.0),
        }
        let color = material.base_color * source.colors.get(index).copied().unwrap_or(Vec4::ONE);
        let light = dusk_light(self.view_from_world * facing.normalize_or(Vec3::Y));
        let light = if material.unlit { light.lerp(Vec3::ONE, 0.6) } else { light };
        Vertex {
            at: self.samples_from_world.transform_point3(at_m),
            lit: (color.xyz() * light * tint).map(f32::sqrt).extend(color.w),
            uv: source.uvs.get(index).copied().unwrap_or_default(),
        }
    }

    fn triangle(&mut self, [a, b, c]: [&Vertex; 3], surface: &Surface, cutaway: Option<Cutaway>) {
        let (width, height) = (self.size[0] * SAMPLES, self.size[1] * SAMPLES);
        let (ab, ac) = (b.at.xy() - a.at.xy(), c.at.xy() - a.at.xy());
        let area = ab.perp_dot(ac);
        // Rows run down, so a triangle that faces the viewer has a negative area.
        if !(area < 0.0 || area > 0.0 && surface.double_sided) {
            return;
        }
        let (low, high) = (a.at.min(b.at).min(c.at).xy().round(), a.at.max(b.at).max(c.at).xy().round());
        for y in low.y as usize..(high.y as usize).min(height) {
            for x in low.x as usize..(high.x as usize).min(width) {
                let sample = vec2(x as f32 + 0.5, y as f32 + 0.5);
                let from_a = sample - a.at.xy();
                let (of_b, of_c) = (from_a.perp_dot(ac) / area, ab.perp_dot(from_a) / area);
                let of_a = 1.0 - of_b - of_c;
                let depth = a.at.z * of_a + b.at.z * of_b + c.at.z * of_c;
                if of_a.min(of_b).min(of_c) < -1e-5 || depth <= self.depths[y * width + x] {
                    continue;
                }
                let opacity = cutaway.map_or(1.0, |cutaway| self.opacity(cutaway, sample.extend(depth)));
                let (lit, uv) = (a.lit * of_a + b.lit * of_b + c.lit * of_c, a.uv * of_a + b.uv * of_b + c.uv * of_c);
                if let Some(color) = surface.shade(lit, uv).filter(|_| opacity > 0.0) {
                    let [r, g, b, a] =
                        (color.min(Vec3::ONE).extend(1.0) * opacity * 255.0).to_array().map(|part| part as u8);
                    (self.depths[y * width + x], self.colors[y * width + x]) =
                        (depth, Color32::from_rgba_premultiplied(r, g, b, a));
                }
            }
        }
    }

    fn opacity(&self, Cutaway { centre_m, radius_m }: Cutaway, sample: Vec3) -> f32 {
        let offset_m = self.world_from_samples.transform_point3(sample) - centre_m;
        let is_in_the_way = offset_m.y > 0.6 && (self.view_from_world * vec3(offset_m.x, 0.0, offset_m.z)).z > 0.4;
        if is_in_the_way { 0.0 } else { (5.0 * (1.0 - offset_m.length() / radius_m)).min(1.0) }
    }

    /// The picture, over whatever `floor` gives for each point of the plane y = 0.
    pub fn finish(self, floor: impl Fn(Vec2) -> Color32) -> ColorImage {
        let [width, height] = self.size;
        let toward_viewer = self.view_from_world.conjugate() * Vec3::Z;
        let pixel = |index: usize| {
            let (x, y) = (index % width * SAMPLES, index / width * SAMPLES);
            let samples =
                [0, 1, width * SAMPLES, width * SAMPLES + 1].map(|step| self.colors[y * width * SAMPLES + x + step]);
            let [r, g, b, a] =
                [0, 1, 2, 3].map(|part| (samples.iter().map(|sample| u16::from(sample[part])).sum::<u16>() / 4) as u8);
            let on_ray_m = self.world_from_samples.transform_point3(vec3(x as f32 + 1.0, y as f32 + 1.0, 0.0));
            floor((on_ray_m - toward_viewer * on_ray_m.y / toward_viewer.y).xz())
                .blend(Color32::from_rgba_premultiplied(r, g, b, a))
        };
        ColorImage::new(self.size, (0..width * height).map(pixel).collect())
    }
}

/// A warm sun over the viewer's left shoulder, a violet sky, and a cool rim from behind.
fn dusk_light(normal_in_view: Vec3) -> Vec3 {
    let sun = normal_in_view.dot(vec3(-0.52, 0.6, 0.61)).max(0.0);
    let rim = normal_in_view.dot(vec3(0.88, 0.2, -0.43)).max(0.0);
    vec3(0.2, 0.18, 0.28) * (1.3 + 0.5 * normal_in_view.y) + vec3(1.0, 0.86, 0.7) * sun + vec3(0.3, 1.0, 1.1) * rim
}

struct Surface<'a> {
    base: Option<&'a Image>,
    emissive: Vec3,
    emissive_image: Option<&'a Image>,
    cutoff: f32,
    double_sided: bool,
}

impl<'a> Surface<'a> {
    fn new(material: &Material, base: Option<&'a Image>, emissive_image: Option<&'a Image>) -> Surface<'a> {
        let cutoff = match material.alpha {
            AlphaMode::Opaque => -1.0,
            AlphaMode::Mask(cutoff) => cutoff,
            AlphaMode::Blend => 0.4,
        };
        let emissive = (material.emissive / material.emissive.max_element().max(1.0)).map(f32::sqrt);
        Surface { base, emissive, emissive_image, cutoff, double_sided: material.double_sided }
    }

    /// Nothing where the surface is cut away.
    fn shade(&self, lit: Vec4, uv: Vec2) -> Option<Vec3> {
        let color = lit * texel(self.base, uv);
        (color.w >= self.cutoff).then(|| color.xyz().max(self.emissive * texel(self.emissive_image, uv).xyz()))
    }
}

fn texel(image: Option<&Image>, uv: Vec2) -> Vec4 {
    let Some(image) = image else { return Vec4::ONE };
    let place = |along: f32, wrap: Wrap, pixels: u32| {
        let along = match wrap {
            Wrap::Repeat => along - along.floor(),
            Wrap::Mirror => 1.0 - (along.rem_euclid(2.0) - 1.0).abs(),
            Wrap::Clamp => along,
        };
        ((along * pixels as f32) as u32).min(pixels.saturating_sub(1)) as usize
    };
    let (x, y) = (place(uv.x, image.wrap[0], image.width), place(uv.y, image.wrap[1], image.height));
    let rgba = image.rgba.as_chunks::<4>().0.get(y * image.width as usize + x);
    rgba.map_or(Vec4::ONE, |rgba| Vec4::from(rgba.map(f32::from)) / 255.0)
}
