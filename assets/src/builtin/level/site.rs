//! A part of the level being built, with its triangles sorted by how they are drawn and what they stop.

use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles, vec2};
use serde_json::json;

use super::font::{BLUR_RADIUS_UV, BLUR_UV};
use super::outline::{inset, raised, ring};
use super::palette::{INK, Surface, TILE_M};
use crate::builtin::shape::{Shape, Vertex, facing, srgb};
use crate::{Mesh, Model, Node, Transform};

/// How far a decal floats off its surface, which is enough for depth to tell them apart across the level.
pub const DECAL_LIFT_M: f32 = 0.008;
const BEVEL_M: f32 = 0.035;

/// What is drawn is apart from what collides, so that trim never trips anyone and steps have exact heights.
#[derive(Default)]
pub struct Site {
    pub stone: Shape,
    pub rock: Shape,
    pub lights: Shape,
    pub decals: Shape,
    /// Unseen, and stops everything.
    pub solid: Shape,
    /// Unseen, and stops characters but not projectiles.
    pub fence: Shape,
    /// Unseen, and stops projectiles but not characters.
    pub net: Shape,
    markers: Vec<(String, Affine3A)>,
}

impl Site {
    /// Adds all of another site.
    pub fn add(&mut self, other: &Site, self_from_other: Affine3A) {
        self.stone.add(&other.stone, self_from_other);
        self.rock.add(&other.rock, self_from_other);
        self.lights.add(&other.lights, self_from_other);
        self.decals.add(&other.decals, self_from_other);
        self.solid.add(&other.solid, self_from_other);
        self.fence.add(&other.fence, self_from_other);
        self.net.add(&other.net, self_from_other);
        self.markers.extend(other.markers.iter().map(|(name, pose)| (name.clone(), self_from_other * *pose)));
    }

    /// Adds an empty node.
    pub fn mark(&mut self, name: &str, site_from_marker: Affine3A) {
        self.markers.push((name.into(), site_from_marker));
    }

    /// Stone that stops nothing, with a pale bevel round its top.
    pub fn trim(&mut self, outline: &[Vec2], [bottom, top]: [f32; 2], color: u32) {
        let color = srgb(color);
        let shortest_side = outline.windows(2).map(|side| side[0].distance(side[1])).fold(top - bottom, f32::min);
        let bevel = BEVEL_M.min(shortest_side * 0.25);
        let (foot, shoulder, cap) =
            (ring(outline, bottom), ring(outline, top - bevel), ring(&inset(outline, bevel), top));
        self.stone.band(&foot, &shoulder, [color * 0.62, color]);
        self.stone.band(&shoulder, &cap, [color.lerp(Vec3::ONE, 0.2); 2]);
        self.stone.face(&cap, color);
        if bottom.abs() > 0.05 {
            self.stone.face(&foot.into_iter().rev().collect::<Vec<_>>(), color * 0.62);
        }
    }

    /// A plan raised between two heights. One that starts at zero stands on the floor, and shades it.
    pub fn block(&mut self, outline: &[Vec2], heights: [f32; 2], color: u32) {
        self.trim(outline, heights, color);
        self.solid.loft(&heights.map(|y| (ring(outline, y), Vec3::ONE)));
        if heights[0] == 0.0 {
            self.shade_round(outline, (0.25 + heights[1] * 0.4).min(0.9));
        }
    }

    /// Stone that collides just as it is drawn, through rings as for [`Shape::loft`].
    pub fn mass(&mut self, rings: &[(Vec<Vec3>, Vec3)]) {
        self.stone.loft(rings);
        self.solid.loft(rings);
    }

    /// Darkens the floor beside a plan.
    pub fn shade_round(&mut self, outline: &[Vec2], reach_m: f32) {
        self.fade(&ring(outline, DECAL_LIFT_M), &ring(&inset(outline, -reach_m), DECAL_LIFT_M), Vec3::ZERO, 0.55, true);
    }

    /// A see-through band that is strongest along one closed ring and gone at another.
    fn fade(&mut self, full: &[Vec3], gone: &[Vec3], color: Vec3, alpha: f32, full_is_inner: bool) {
        for (i, j) in (0..full.len()).map(|i| (i, (i + 1) % full.len())) {
            let mut corners = [(gone[i], 1.0), (gone[j], 1.0), (full[j], 0.0), (full[i], 0.0)];
            if !full_is_inner {
                corners.reverse();
            }
            self.blur(corners.map(|(position, out)| (position, Vec2::X * out)), color, alpha);
        }
    }

    /// A see-through quadrilateral. Each corner says where it is on a unit disc that fades from its centre.
    pub fn blur(&mut self, corners: [(Vec3, Vec2); 4], color: Vec3, alpha: f32) {
        let normal = facing(&corners.map(|(position, _)| position));
        let vertex = |(position, on_disc): (Vec3, Vec2)| Vertex {
            position,
            normal,
            uv: BLUR_UV + on_disc * BLUR_RADIUS_UV,
            color: color.extend(alpha),
        };
        self.decals.polygon(corners.map(vertex));
    }

    /// A pool of light on the floor.
    pub fn pool(&mut self, centre: Vec2, radius_m: f32, color: u32, alpha: f32) {
        let corners = [vec2(-1.0, -1.0), vec2(-1.0, 1.0), vec2(1.0, 1.0), vec2(1.0, -1.0)];
        self.blur(corners.map(|corner| (raised(centre + corner * radius_m, DECAL_LIFT_M), corner)), srgb(color), alpha);
    }

    /// A line of light, with its haze, on a surface that faces `normal`.
    pub fn light_line(&mut self, [from, to]: [Vec3; 2], normal: Vec3, width_m: f32, color: u32) {
        let along = (to - from).normalize();
        let across = normal.cross(along);
        let corners = |half_width: f32, lift: f32| {
            let corner = |end: Vec3, side: f32| (end + across * side * half_width + normal * lift, Vec2::X * side);
            [corner(from, -1.0), corner(to, -1.0), corner(to, 1.0), corner(from, 1.0)]
        };
        self.lights.face(&corners(width_m / 2.0, DECAL_LIFT_M * 1.5).map(|(position, _)| position), srgb(color));
        self.blur(corners(width_m * 4.0, DECAL_LIFT_M), srgb(color), 0.45);
    }

    /// A dark upright panel that faces +Z. It is unlit, so that the sun's glare never hides what is written on it.
    pub fn blackboard(&mut self, [left, right]: [f32; 2], [bottom, top]: [f32; 2], z: f32) {
        let corners = [(left, bottom), (right, bottom), (right, top), (left, top)];
        self.blur(corners.map(|(x, y)| (Vec3::new(x, y, z + DECAL_LIFT_M / 2.0), Vec2::ZERO)), srgb(INK) * 0.6, 1.0);
    }

    /// An upright strip of light that faces +Z, in a dark channel that sets it off from pale stone.
    pub fn lamp(&mut self, [bottom, top]: [Vec3; 2], color: u32) {
        self.blackboard([bottom.x - 0.11, bottom.x + 0.11], [bottom.y - 0.08, top.y + 0.08], bottom.z);
        self.light_line([bottom, top], Vec3::Z, 0.06, color);
    }

    /// A line of light, with its haze, round a plan.
    pub fn light_loop(&mut self, outline: &[Vec2], y: f32, width_m: f32, color: u32) {
        let offset = |widths: f32, lifts: f32| ring(&inset(outline, widths * width_m), y + DECAL_LIFT_M * lifts);
        self.lights.band(&offset(-0.5, 1.5), &offset(0.5, 1.5), [srgb(color); 2]);
        self.fade(&offset(0.0, 1.0), &offset(-4.0, 1.0), srgb(color), 0.45, true);
        self.fade(&offset(0.0, 1.0), &offset(4.0, 1.0), srgb(color), 0.45, false);
    }

    /// Adds the site to a model as a node with a child for each kind of triangle, and gives that node.
    pub fn finish(mut self, model: &mut Model, name: &str, position: Vec3) -> usize {
        for vertex in &mut self.stone.vertices {
            let (p, lean) = (vertex.position, vertex.normal.abs());
            // Walls take their joints from height alone, which suits curved ones too.
            vertex.uv = if lean.y > 0.8 { p.xz() / TILE_M + 0.5 } else { vec2(0.25, p.y / TILE_M + 0.25) };
        }
        let group = model.nodes.len();
        let local = Transform { translation: position, ..Transform::IDENTITY };
        model.nodes.push(Node { name: name.into(), local, ..Node::default() });
        let seen = vec![(self.stone, Surface::Stone), (self.rock, Surface::Rock)];
        let lit = vec![(self.lights, Surface::Light), (self.decals, Surface::Decal)];
        for (part, shapes, extras) in [
            ("stone", seen, json!({"collide": "none"})),
            ("lights", lit, json!({"collide": "none", "shadow": false})),
            ("solid", vec![(self.solid, Surface::Stone)], json!({"visible": false})),
            ("fence", vec![(self.fence, Surface::Stone)], json!({"visible": false, "collide": "characters"})),
            ("net", vec![(self.net, Surface::Stone)], json!({"visible": false, "collide": "projectiles"})),
        ] {
            add_mesh(model, &format!("{name}_{part}"), Some(group), shapes, &extras);
        }
        for (name, site_from_marker) in self.markers {
            let (_, rotation, translation) = site_from_marker.to_scale_rotation_translation();
            let local = Transform { translation, rotation, scale: Vec3::ONE };
            model.nodes.push(Node { name, parent: Some(group), local, ..Node::default() });
        }
        group
    }
}

/// Adds a node with a mesh of its own, unless the shapes are all empty.
pub fn add_mesh(
    model: &mut Model,
    name: &str,
    parent: Option<usize>,
    shapes: Vec<(Shape, Surface)>,
    extras: &serde_json::Value,
) {
    let filled = shapes.into_iter().filter(|(shape, _)| !shape.triangles.is_empty());
    let primitives: Vec<_> = filled.map(|(shape, surface)| shape.into_primitive(surface as usize)).collect();
    if !primitives.is_empty() {
        let extras = extras.as_object().cloned().unwrap_or_default();
        model.nodes.push(Node { name: name.into(), parent, mesh: Some(model.meshes.len()), extras, ..Node::default() });
        model.meshes.push(Mesh { name: name.into(), primitives, ..Mesh::default() });
    }
}
