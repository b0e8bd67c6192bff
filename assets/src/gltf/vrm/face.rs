//! Expressions and gaze.

use std::collections::HashMap;

use glam::{Vec2, Vec3, Vec4};
use serde_json::Value;

use super::optional_node;
use crate::gltf::accessor::Data;
use crate::gltf::scene::Places;
use crate::gltf::values::{MOST_EMISSION, entries, fraction, index, items, number, pair, unity_color, vector};
use crate::{
    ColorBind, Expression, Face, GazeMap, LookAt, MaterialColor, Model, MorphBind, Override, Preset, Result,
    TextureBind, Vrm,
};

/// Each colour's name in version 1.0 and in 0.x, whose matcap has none.
const COLORS: [(MaterialColor, &str, &str); 6] = [
    (MaterialColor::Base, "color", "_Color"),
    (MaterialColor::Emissive, "emissionColor", "_EmissionColor"),
    (MaterialColor::Shade, "shadeColor", "_ShadeColor"),
    (MaterialColor::Matcap, "matcapColor", "matcapColor"),
    (MaterialColor::Rim, "rimColor", "_RimColor"),
    (MaterialColor::Outline, "outlineColor", "_OutlineColor"),
];

fn named(expressions: &Value) -> impl Iterator<Item = (&String, &Value)> {
    entries(&expressions["preset"]).chain(entries(&expressions["custom"]))
}

pub fn read_version_1(extension: &Value, places: &Places, model: &mut Model, vrm: &mut Vrm) {
    for (name, source) in named(&extension["expressions"]) {
        let material = |bind: &Value| index(&bind["material"]).filter(|&material| material < model.materials.len());
        let morph = |bind: &Value| {
            let node = optional_node(&bind["node"], places)?;
            let morph = index(&bind["index"]).filter(|&morph| morph < model.morphs(node).len())?;
            Some(MorphBind { node, morph, weight: fraction(&bind["weight"])? })
        };
        let color = |bind: &Value| {
            let (color, ..) = COLORS.into_iter().find(|(_, name, _)| bind["type"] == *name)?;
            let target = vector(&bind["targetValue"])?.extend(fraction(&bind["targetValue"][3]).unwrap_or(1.0));
            Some(color_bind(material(bind)?, color, target))
        };
        let texture = |bind: &Value| {
            let (scale, offset) =
                (pair(&bind["scale"]).unwrap_or(Vec2::ONE), pair(&bind["offset"]).unwrap_or_default());
            Some(TextureBind { material: material(bind)?, scale, offset })
        };
        let over = |key: &str| match source[key].as_str() {
            Some("block") => Override::Block,
            Some("blend") => Override::Blend,
            _ => Override::None,
        };
        let lists = ["morphTargetBinds", "materialColorBinds", "textureTransformBinds"].map(|key| &source[key]);
        let expression = Expression {
            name: name.clone(),
            is_binary: source["isBinary"] == true,
            morphs: items(lists[0]).filter_map(morph).collect(),
            colors: items(lists[1]).filter_map(color).collect(),
            textures: items(lists[2]).filter_map(texture).collect(),
            over_blink: over("overrideBlink"),
            over_mouth: over("overrideMouth"),
            over_gaze: over("overrideLookAt"),
            _more: (),
        };
        let is_whole = expression.bind_count() == lists.into_iter().flat_map(items).count();
        add(expression, is_whole, model);
    }
    let look_at = &extension["lookAt"];
    let maps = ["HorizontalInner", "HorizontalOuter", "VerticalDown", "VerticalUp"].map(|name| {
        let map = &look_at[format!("rangeMap{name}")];
        (number(&map["inputMaxValue"]), number(&map["outputScale"]))
    });
    vrm.look_at = look_at.is_object().then(|| gaze(look_at["type"] == "expression", maps));
}

pub fn read_version_0(extension: &Value, data: &Data, model: &mut Model, vrm: &mut Vrm) -> Result<()> {
    let mut users = vec![Vec::new(); model.meshes.len()];
    model.nodes.iter().enumerate().for_each(|(at, node)| node.mesh.iter().for_each(|&mesh| users[mesh].push(at)));
    let mut materials: HashMap<String, Vec<usize>> = HashMap::new();
    for (at, material) in model.materials.iter().enumerate() {
        materials.entry(material.name.clone()).or_default().push(at);
    }
    for group in items(&extension["blendShapeMaster"]["blendShapeGroups"]) {
        let is_binary = group["isBinary"] == true;
        let (mut expression, mut is_whole) =
            (Expression { name: name_of(group), is_binary, ..Default::default() }, true);
        for bind in items(&group["binds"]) {
            let exists =
                |&(mesh, morph): &(usize, usize)| model.meshes.get(mesh).is_some_and(|it| morph < it.morphs.len());
            let Some((mesh, morph)) = index(&bind["mesh"]).zip(index(&bind["index"])).filter(exists) else {
                is_whole = false;
                continue;
            };
            data.spend(users[mesh].len(), size_of::<MorphBind>())?;
            let weight = (number(&bind["weight"]).unwrap_or(100.0) / 100.0).clamp(0.0, 1.0);
            expression.morphs.extend(users[mesh].iter().map(|&node| MorphBind { node, morph, weight }));
        }
        for value in items(&group["materialValues"]) {
            let named = value["materialName"].as_str().and_then(|name| materials.get(name));
            data.spend(named.map_or(0, Vec::len), size_of::<ColorBind>())?;
            is_whole &= named.is_some();
            for &material in named.into_iter().flatten() {
                is_whole &= add_material_value(value, material, &mut expression).is_some();
            }
        }
        add(expression, is_whole, model);
    }
    let first_person = &extension["firstPerson"];
    let maps = ["HorizontalInner", "HorizontalOuter", "VerticalDown", "VerticalUp"].map(|name| {
        let map = &first_person[format!("lookAt{name}")];
        (number(&map["xRange"]), number(&map["yRange"]))
    });
    vrm.look_at = Some(gaze(first_person["lookAtTypeName"] == "BlendShape", maps));
    Ok(())
}

/// A VRMA keeps each weight, and the gaze, in a node.
pub fn read_animation(extension: &Value, places: &Places, model: &mut Model, vrm: &mut Vrm) {
    let mut unknown = Vec::new();
    for (name, track) in named(&extension["expressions"]) {
        match optional_node(&track["node"], places) {
            Some(node) if Face::default().set_named(name, 0.0) => vrm.expression_nodes.push((name.clone(), node)),
            _ => unknown.push(name),
        }
    }
    if let [first, others @ ..] = &unknown[..] {
        let others = if others.is_empty() { String::new() } else { format!(", with {} more", others.len()) };
        model
            .warnings
            .push(format!("the expression {first:?} is left out{others}: a take holds presets and ARKit's shapes"));
    }
    vrm.expression_nodes.truncate(2 * Face::WEIGHTS);
    vrm.gaze_node = optional_node(&extension["lookAt"]["node"], places);
}

fn add(expression: Expression, is_whole: bool, model: &mut Model) {
    if !is_whole {
        model
            .warnings
            .push(format!("part of the expression {:?} is left out: it names nothing to change", expression.name));
    }
    model.expressions.push(expression);
}

/// Version 1.0's name for a group of 0.x.
fn name_of(group: &Value) -> String {
    let preset = group["presetName"].as_str().unwrap_or_default();
    let look = Expression::LOOKS.into_iter().find(|look| look.eq_ignore_ascii_case(preset));
    Preset::from_name(preset).map(Preset::name).or(look).or(group["name"].as_str()).unwrap_or_default().to_owned()
}

fn add_material_value(value: &Value, material: usize, expression: &mut Expression) -> Option<()> {
    let (property, target) = (&value["propertyName"], &value["targetValue"]);
    if property == "_MainTex_ST" {
        let (scale, unity_offset) = (pair(target)?, Vec2::new(number(&target[2])?, number(&target[3])?));
        let offset = unity_offset.with_y(1.0 - unity_offset.y - scale.y);
        expression.textures.push(TextureBind { material, scale, offset });
    } else {
        let (color, ..) = COLORS.into_iter().find(|(.., name)| property == name)?;
        // Unity keeps emission linear, since it may pass white.
        let linear = if color == MaterialColor::Emissive { vector(target)?.extend(1.0) } else { unity_color(target)? };
        expression.colors.push(color_bind(material, color, linear));
    }
    Some(())
}

fn color_bind(material: usize, color: MaterialColor, target: Vec4) -> ColorBind {
    let most = if color == MaterialColor::Emissive { MOST_EMISSION } else { 1.0 };
    ColorBind { material, color, target: target.clamp(Vec4::ZERO, Vec3::splat(most).extend(1.0)) }
}

/// From the inner, outer, down and up maps, each as the file's input in degrees and its output.
fn gaze(by_expression: bool, maps: [(Option<f32>, Option<f32>); 4]) -> LookAt {
    let [inner, outer, down, up] = maps.map(|(limit, output)| GazeMap {
        limit_rad: limit.unwrap_or(90.0).to_radians(),
        output: if by_expression { output.unwrap_or(1.0) } else { output.unwrap_or(10.0).to_radians() },
    });
    LookAt { by_expression, inner, outer, down, up, _more: () }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn version_0_colours_are_srgb_but_for_emission() {
        let mut expression = Expression::default();
        for property in ["_Color", "_EmissionColor"] {
            let value = serde_json::json!({"propertyName": property, "targetValue": [0.5, 0, 0, 1]});
            add_material_value(&value, 0, &mut expression).unwrap();
        }
        assert!((expression.colors[0].target.x - 0.214).abs() < 1e-3);
        assert_eq!(expression.colors[1].target.x, 0.5);
    }
}
