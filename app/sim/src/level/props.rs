//! What never changes about a loose prop: its shape, its weight and where it starts.

use std::f32::consts::PI;
use std::ops::RangeInclusive;
use std::panic::AssertUnwindSafe;

use echoform_assets::{Error, Model, Node, Result, Rigid};
use glam::{Affine3A, Mat3, Quat, Vec3};
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::mass_properties::MassProperties;
use rapier3d::parry::shape::{SharedShape, Triangle};
use rapier3d::parry::transformation::try_convex_hull;
use serde_json::Value;

use super::animation::{Animation, rigid_part};
use super::extras::place;
use super::soup::{self, Face, MAX_COORDINATE_M, Soup, has_area};

/// The most loose props in a level. Any more stay where they are, as scenery.
pub const MAX_PROPS: usize = 512;
/// A hull with more corners costs more and rolls no better.
const MAX_CORNERS: usize = 64;
/// Thinner things have no inside for contacts to push out of.
const THINNEST_M: f32 = 0.002;

/// One of a level's nodes that has a `mass`. [`Prop`](crate::Prop) is where it has got to.
///
/// A prop's own space has the node's axes, without their scale, and its origin at the centre of mass.
#[non_exhaustive]
pub struct LevelProp {
    /// The node's name.
    pub name: String,
    /// Its index in the model.
    pub node: usize,
    /// What it weighs.
    pub mass_kg: f32,
    /// The lowest and highest corners of a box round it, in its own space.
    pub bounds_m: [Vec3; 2],
    /// `world_from_prop` as the level has it.
    pub(crate) home: Rigid,
    /// The node's origin, in the prop's space.
    pub(crate) origin_m: Vec3,
    /// The node and its descendants, each with its `prop_from_node`.
    pub(crate) parts: Vec<(usize, Affine3A)>,
    pub(crate) shape: AssertUnwindSafe<SharedShape>,
    /// The same shape for the game's own queries.
    pub(crate) soup: Soup,
    pub(crate) inverse_inertia: Mat3,
    pub(crate) friction: f32,
    pub(crate) bounce: f32,
    /// The axis through the node's origin that it can only turn about.
    pub(crate) hinge: Option<Vec3>,
    pub(crate) starts_asleep: bool,
}

/// The level's props, and for each node the one that it is part of.
pub(super) fn find(
    model: &Model,
    world_from_nodes: &[Affine3A],
    collides: impl Fn(usize) -> bool,
    animation: &Animation,
    warnings: &mut Vec<String>,
) -> (Vec<LevelProp>, Vec<Option<usize>>) {
    let mut families: Vec<Vec<usize>> = Vec::new();
    let mut family_of: Vec<Option<usize>> = Vec::with_capacity(model.nodes.len());
    for (index, node) in model.nodes.iter().enumerate() {
        // Blender users set the mass to zero for something that should stay put.
        let is_root = property(node, "mass").is_some_and(|mass| as_number(mass) != Some(0.0));
        if is_root {
            families.push(Vec::new());
        }
        let family = if is_root { Some(families.len() - 1) } else { node.parent.and_then(|parent| family_of[parent]) };
        family.into_iter().for_each(|family| families[family].push(index));
        family_of.push(family);
    }
    if families.len() > MAX_PROPS {
        let count = families.len();
        warnings.push(format!("{count} nodes have a mass, and those after the first {MAX_PROPS} stay where they are"));
    }
    let (mut props, mut prop_of) = (Vec::new(), vec![None; model.nodes.len()]);
    for nodes in families.iter().take(MAX_PROPS) {
        if nodes.iter().any(|&node| animation.is_keyed(node)) {
            warnings.push(format!("{} is animated, so its mass is ignored", place(model, nodes[0])));
            continue;
        }
        match LevelProp::new(model, nodes, world_from_nodes, &collides) {
            Ok(prop) => {
                nodes.iter().for_each(|&node| prop_of[node] = Some(props.len()));
                props.push(prop);
            }
            Err(cause) => warnings.push(format!("{} stays where it is: {cause}", place(model, nodes[0]))),
        }
    }
    (props, prop_of)
}

impl LevelProp {
    /// `nodes` are the one with the mass and then its descendants.
    fn new(
        model: &Model,
        nodes: &[usize],
        world_from_nodes: &[Affine3A],
        collides: impl Fn(usize) -> bool,
    ) -> Result<LevelProp> {
        let (node, world_from_origin) = (&model.nodes[nodes[0]], rigid_part(world_from_nodes[nodes[0]]));
        let mass_kg = number(node, "mass", 0.001..=1e6)?.unwrap_or(1.0);
        if nodes.iter().any(|&node| model.nodes[node].skin.is_some()) {
            return Err(Error::new("a mesh with an armature cannot be a loose prop"));
        }
        let mut faces = Vec::new();
        for &part in nodes.iter().filter(|&&part| collides(part)) {
            soup::add_faces(model, part, world_from_nodes, world_from_origin.inverse().to_affine(), 0, &mut faces)?;
        }
        let points = outermost(faces.iter().flat_map(|face| *face.triangle.vertices()).collect());
        let flat = || Error::new("it has a mass, but no mesh that collides and has some thickness");
        let (mut corners, triangles) = try_convex_hull(&points).map_err(|_| flat())?;
        let solid = MassProperties::from_convex_polyhedron(1.0, &corners, &triangles);
        let (volume_m3, centre_m) = (solid.mass(), solid.local_com);
        corners.iter_mut().for_each(|corner| *corner -= centre_m);
        let bounds = Aabb::from_points(corners.iter().copied());
        let hull = triangles.iter().map(|triangle| triangle.map(|corner| corners[corner as usize]));
        let area_m2: f32 = hull.clone().map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum();
        if !(volume_m3.is_finite() && 2.0 * volume_m3 > THINNEST_M * area_m2) {
            return Err(flat());
        }
        let shape = simplest_shape(&corners, &triangles, bounds, volume_m3).ok_or_else(flat)?;
        let mut weight = shape.mass_properties(1.0);
        weight.set_mass(mass_kg, true);

        let home = world_from_origin * Rigid::new(centre_m, Quat::IDENTITY);
        if home.position.abs().max_element() > MAX_COORDINATE_M {
            return Err(Error::new(format!("it is more than {MAX_COORDINATE_M} m from the origin")));
        }
        let face = |[a, b, c]: [Vec3; 3]| Face { triangle: Triangle::new(a, b, c), layers: u8::MAX };
        Ok(LevelProp {
            name: node.name.clone(),
            node: nodes[0],
            mass_kg,
            bounds_m: [bounds.mins, bounds.maxs],
            home,
            origin_m: -centre_m,
            parts: nodes.iter().map(|&part| (part, home.inverse().to_affine() * world_from_nodes[part])).collect(),
            shape: AssertUnwindSafe(shape),
            soup: Soup::new(hull.filter(|&corners| has_area(corners)).map(face).collect()),
            inverse_inertia: weight.reconstruct_inverse_inertia_matrix(),
            friction: number(node, "friction", 0.0..=10.0)?.unwrap_or(0.6),
            bounce: number(node, "bounce", 0.0..=1.0)?.unwrap_or(0.0),
            hinge: property(node, "hinge").map(axis).transpose()?,
            starts_asleep: switch(node, "asleep")?,
        })
    }

    /// A box in the world that holds it.
    pub(crate) fn bounds_at(&self, world_from_prop: Rigid) -> Aabb {
        let [low, high] = self.bounds_m;
        let half_m = Mat3::from_quat(world_from_prop.rotation).abs() * ((high - low) / 2.0);
        Aabb::from_half_extents(world_from_prop.transform_point(low.midpoint(high)), half_m)
    }
}

/// A ball's mesh is a ball, since its facets would rattle as it rolls, and a box's is a box, which stacks better.
fn simplest_shape(corners: &[Vec3], triangles: &[[u32; 3]], bounds: Aabb, volume_m3: f32) -> Option<SharedShape> {
    let radius_m = corners.iter().map(|corner| corner.length()).fold(0.0, f32::max);
    let is_round = corners.iter().all(|corner| corner.length() > 0.96 * radius_m);
    if is_round && volume_m3 > 0.8 * 4.0 / 3.0 * PI * radius_m.powi(3) {
        return Some(SharedShape::ball(bounds.half_extents().max_element()));
    }
    let Vec3 { x, y, z } = bounds.half_extents();
    match volume_m3 > 0.98 * bounds.volume() {
        true => Some(SharedShape::cuboid(x, y, z)),
        false => SharedShape::convex_mesh(corners.to_vec(), triangles),
    }
}

/// The points without repeats, or if they are many, those that reach furthest along an even spread of directions.
fn outermost(mut points: Vec<Vec3>) -> Vec<Vec3> {
    let tidy = |points: &mut Vec<Vec3>| {
        points.sort_unstable_by_key(|point| point.to_array().map(f32::to_bits));
        points.dedup();
    };
    tidy(&mut points);
    if points.len() > MAX_CORNERS {
        // The directions are stretched with the shape, or all of a pole's would find its two ends.
        let size_m = Aabb::from_points(points.iter().copied()).extents().max(Vec3::splat(THINNEST_M));
        let spread = MAX_CORNERS - 6;
        let spiral = (0..spread).map(|index| {
            let (up, around_rad) = (1.0 - (2 * index + 1) as f32 / spread as f32, index as f32 * 2.399_963);
            (Vec3::X * (1.0 - up * up).sqrt()).rotate_y(around_rad).with_y(up) / size_m
        });
        let furthest = |way: Vec3| points.iter().copied().max_by(|a, b| a.dot(way).total_cmp(&b.dot(way)));
        points = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).chain(spiral).filter_map(furthest).collect();
        tidy(&mut points);
    }
    points
}

fn property<'a>(node: &'a Node, name: &str) -> Option<&'a Value> {
    node.extras.iter().rfind(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
}

/// A number may be typed as text, as a custom property of the wrong type is.
fn as_number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())
}

fn switch(node: &Node, name: &str) -> Result<bool> {
    let Some(value) = property(node, name) else { return Ok(false) };
    node.switch(name).ok_or_else(|| Error::new(format!("{name} is {value}, neither true nor false")))
}

fn number(node: &Node, name: &str, range: RangeInclusive<f32>) -> Result<Option<f32>> {
    let Some(value) = property(node, name) else { return Ok(None) };
    match as_number(value).map(|number| number as f32).filter(|number| range.contains(number)) {
        None => Err(Error::new(format!("{name} is {value}, not a number from {} to {}", range.start(), range.end()))),
        number => Ok(number),
    }
}

fn axis(value: &Value) -> Result<Vec3> {
    let named = ["x", "y", "z"].iter().position(|name| value.as_str().is_some_and(|it| it.eq_ignore_ascii_case(name)));
    named.map(|axis| Vec3::AXES[axis]).ok_or_else(|| Error::new(format!(r#"hinge is {value}, not "x", "y" or "z""#)))
}
