//! `echoform inspect`: what Echoform makes of an avatar, a level, a motion file or a take.

use std::io::Write;
use std::path::{Path, PathBuf};

use echoform_anim::Puppetry;
use echoform_assets::take::Edit;
use echoform_assets::{Bone, Capture, Face, FaceShape, FoundBy, Model, Proportions, Result, Take, read_bvh};
use echoform_sim::Level;
use glam::Vec3;
use serde_json::{Map, Value, json};

use crate::files::home::extension;
use crate::files::model_kind::{self, ModelKind};
use crate::files::motion::read_any;

const EXAMPLES: &str = "\
Examples:
  echoform inspect knight.vrm
  echoform inspect punch.bvh --json";

/// What one avatar may ask of a Quest, which draws it again for each echo, the mirror and the shadows.
const QUEST_TRIANGLES: usize = 32_000;
const QUEST_DRAWS: usize = 16;
const QUEST_JOINTS: usize = 256;
const QUEST_TEXTURE_MB: usize = 48;

/// Describes an avatar, level, motion file or take
#[derive(Clone, Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct InspectArgs {
    /// A .glb, .gltf, .vrm, .vrma, .fbx, .bvh, .take or .jsonl pose stream
    pub file: PathBuf,
    /// Print JSON, for scripts
    #[arg(long)]
    pub json: bool,
}

/// Facts by name, in the order in which they are printed.
type Report = Map<String, Value>;

/// Runs the command.
pub fn run(args: &InspectArgs) -> anyhow::Result<()> {
    let report = describe(&args.file).map_err(|error| error.in_file(&args.file))?;
    let text = if args.json { serde_json::to_string_pretty(&report)? + "\n" } else { as_text(&report) };
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

fn describe(path: &Path) -> Result<Report> {
    let mut report = Report::new();
    add(&mut report, json!({"file": path.display().to_string(), "kind": "motion"}));
    let warnings = match extension(path).as_str() {
        "save" => return Err(echoform_assets::Error::new("a save cannot be inspected; open it with --load")),
        "bvh" => {
            let capture = read_bvh(path)?;
            describe_capture(&mut report, &capture);
            capture.warnings
        }
        extension @ ("take" | "jsonl") => {
            let (take, warnings) = read_any(path, None)?;
            add(&mut report, json!({"format": if extension == "take" { "take" } else { "pose stream" }}));
            describe_take(&mut report, &take);
            let props: Vec<&str> = take.props.iter().map(|prop| prop.name.as_str()).collect();
            let has_face = take.faces.iter().any(|face| *face != Face::REST);
            add(&mut report, json!({"props": props, "has_face": has_face}));
            warnings
        }
        _ => describe_model(&mut report, path)?,
    };
    add(&mut report, json!({"warnings": warnings}));
    Ok(report)
}

fn add(report: &mut Report, facts: Value) {
    if let Value::Object(facts) = facts {
        report.extend(facts);
    }
}

/// Returns the warnings.
fn describe_model(report: &mut Report, path: &Path) -> Result<Vec<String>> {
    let plain = if extension(path) == "fbx" { "FBX" } else { "glTF 2.0" };
    let format = |model: &Model| json!({"format": model.vrm.as_ref().map_or(plain, |vrm| vrm.format)});
    match model_kind::read(path)? {
        ModelKind::Avatar(avatar) => {
            add(report, format(&avatar.model));
            let name = |node: Option<usize>| node.map(|node| avatar.model.nodes[node].name.as_str());
            add(report, json!({"kind": if avatar.model.meshes.is_empty() { "motion" } else { "avatar" }}));
            describe_body(report, &avatar.rig.proportions);
            add(report, json!({"unit_m": rounded(avatar.rig.body_from_model.x_axis.length(), 6)}));
            describe_bones(report, avatar.rig.found_by, |bone| name(avatar.rig.nodes[bone]));
            describe_contents(report, &avatar.model);
            let puppetry = Puppetry::new(&avatar);
            describe_face_and_springs(report, &avatar.model, &puppetry);
            let heavy = quest_warning(&avatar.model).into_iter().chain(puppetry.quest_warnings());
            Ok(avatar.model.warnings.iter().cloned().chain(heavy).collect())
        }
        ModelKind::Level(model) => {
            add(report, format(&model));
            let level = Level::new(&model)?;
            describe_level(report, &level);
            describe_contents(report, &model);
            Ok([&model.warnings, level.warnings()].concat())
        }
    }
}

fn describe_body(report: &mut Report, proportions: &Proportions) {
    let (eyes_m, span_m) = (rounded(proportions.eye_height_m(), 3), rounded(proportions.wrist_span_m(), 3));
    add(report, json!({"eye_height_m": eyes_m, "wrist_span_m": span_m}));
}

fn describe_bones<'a>(report: &mut Report, found_by: FoundBy, name: impl Fn(Bone) -> Option<&'a str>) {
    let found_by = match found_by {
        FoundBy::VrmMap => "the VRM map",
        FoundBy::Names => "names",
        _ => "shape",
    };
    let bones: Report =
        Bone::ALL.into_iter().filter_map(|bone| Some((bone.name().into(), name(bone)?.into()))).collect();
    let missing: Vec<&str> = Bone::ALL.into_iter().filter(|&bone| name(bone).is_none()).map(Bone::name).collect();
    add(report, json!({"bones_found_by": found_by, "bones": bones, "missing_bones": missing}));
}

fn describe_contents(report: &mut Report, model: &Model) {
    let clips = model.clips.iter().map(|clip| json!({"name": clip.name, "duration_s": rounded(clip.duration_s, 3)}));
    let licence: Report = model.licence.iter().map(|(field, words)| (field.clone(), words.as_str().into())).collect();
    let facts = json!({
        "triangles": model.triangle_count(),
        "draws": draws(model),
        "nodes": model.nodes.len(),
        "skin_joints": joints(model),
        "materials": model.materials.len(),
        "textures": model.images.len(),
        "texture_memory_mb": texture_mb(model),
        "clips": clips.collect::<Vec<_>>(),
        "licence": licence,
    });
    add(report, facts);
}

fn describe_face_and_springs(report: &mut Report, model: &Model, puppetry: &Puppetry) {
    let driven: Vec<String> = model.face_expressions().into_iter().map(|expression| expression.name).collect();
    let is_own = |name: &&str| !driven.iter().any(|driven| driven.eq_ignore_ascii_case(name));
    let bound = model.expressions.iter().filter(|expression| expression.bind_count() > 0);
    let facts = json!({
        "morph_targets": model.meshes.iter().map(|mesh| mesh.morphs.len()).sum::<usize>(),
        "expressions": driven,
        "other_expressions": bound.map(|expression| expression.name.as_str()).filter(is_own).collect::<Vec<_>>(),
        "springs": model.springs.len(),
        "spring_joints": puppetry.spring_joints(),
        "spring_colliders": model.colliders.len(),
        "spring_collision_tests": puppetry.collision_tests(),
        "constraints": model.constraints.len(),
    });
    add(report, facts);
}

fn describe_level(report: &mut Report, level: &Level) {
    let point = |point: Vec3| point.to_array().map(|length| rounded(length, 2));
    let (low, high) = level.bounds();
    let spots =
        level.spots().iter().map(|spot| json!({"name": spot.name, "kind": format!("{:?}", spot.kind).to_lowercase()}));
    let facts = json!({
        "kind": "level",
        "size_m": point(high - low),
        "spawn_m": point(level.spawn().position),
        "kill_height_m": rounded(level.kill_height_m(), 2),
        "loose_props": level.props().len(),
        "spots": spots.collect::<Vec<_>>(),
    });
    add(report, facts);
}

fn describe_capture(report: &mut Report, capture: &Capture) {
    let axis = capture.up.abs().max_position();
    let up = format!("{}{}", if capture.up[axis] < 0.0 { '-' } else { '+' }, ['X', 'Y', 'Z'][axis]);
    add(report, json!({"format": "BVH"}));
    describe_take(report, &capture.take);
    add(report, json!({"unit_m": rounded(capture.unit_m, 6), "up_axis": up, "t_pose_from": capture.rest_pose}));
    describe_bones(report, capture.found_by, |bone| capture.joints[bone].as_deref());
}

fn describe_take(report: &mut Report, take: &Take) {
    let markers = take.markers.iter().map(|marker| json!({"name": marker.name, "time_s": rounded(marker.time_s, 3)}));
    let facts = json!({
        "duration_s": rounded(take.duration_s(), 3),
        "fps": rounded(take.fps, 3),
        "frames": take.frames.len(),
        "markers": markers.collect::<Vec<_>>(),
    });
    add(report, facts);
    describe_body(report, &take.proportions);
    if take.edit != Edit::default() {
        add(report, json!({"edit": take.edit}));
    }
}

fn draws(model: &Model) -> usize {
    model.nodes.iter().filter_map(|node| node.mesh).map(|mesh| model.meshes[mesh].primitives.len()).sum()
}

fn joints(model: &Model) -> usize {
    model.skins.iter().flat_map(|skin| &skin.joints).collect::<std::collections::HashSet<_>>().len()
}

/// With mipmaps, which add a third.
fn texture_mb(model: &Model) -> usize {
    (model.images.iter().map(|image| image.rgba.len()).sum::<usize>() / 3 * 4).div_ceil(1 << 20)
}

/// Says what makes an avatar too heavy for a Quest, if anything does.
fn quest_warning(model: &Model) -> Option<String> {
    let costs = [
        (model.triangle_count(), QUEST_TRIANGLES, "triangles"),
        (draws(model), QUEST_DRAWS, "draws"),
        (joints(model), QUEST_JOINTS, "joints"),
        (texture_mb(model), QUEST_TEXTURE_MB, "MB of textures"),
    ];
    let over = costs.into_iter().filter(|(cost, budget, _)| cost > budget);
    let over: Vec<String> = over.map(|(cost, budget, what)| format!("{cost} {what} (aim for {budget})")).collect();
    (!over.is_empty()).then(|| format!("too heavy for a Quest: {}", over.join(", ")))
}

fn rounded(number: impl Into<f64>, places: i32) -> f64 {
    (number.into() * 10f64.powi(places)).round() / 10f64.powi(places) + 0.0
}

/// One fact a line, and a table for each list or map.
fn as_text(report: &Report) -> String {
    let mut lines = Vec::new();
    let mut row = |label: String, value: String| lines.push(format!("{label:<32} {value}").trim_end().to_owned());
    for (key, value) in report {
        let (label, unit) = split_unit(key);
        match value {
            Value::Array(items) if items.is_empty() => {}
            Value::Object(entries) if entries.is_empty() => {}
            Value::Array(items) if key == "warnings" => {
                items.iter().for_each(|item| row("warning".into(), plain(item)))
            }
            Value::Array(items) if key == "missing_bones" => row(label, summarise_bones(items)),
            Value::Array(items) if key == "expressions" => row(label, summarise_expressions(items)),
            Value::Object(entries) => {
                row(label, String::new());
                entries.iter().for_each(|(key, value)| row(format!("  {}", printable(key)), plain(value)));
            }
            Value::Array(items) if items[0].is_object() => {
                row(label, items.len().to_string());
                for item in items {
                    let details = item.as_object().into_iter().flatten().filter(|(key, _)| *key != "name");
                    let details = details.map(|(key, value)| plain(value) + split_unit(key).1);
                    row(format!("  {}", plain(&item["name"])), details.collect::<Vec<_>>().join(", "));
                }
            }
            _ => row(label, plain(value) + unit),
        }
    }
    lines.join("\n") + "\n"
}

/// Names the bones, but only counts those of the fingers.
fn summarise_bones(names: &[Value]) -> String {
    let bones = names.iter().filter_map(Value::as_str).filter_map(Bone::from_name);
    let (fingers, others): (Vec<Bone>, Vec<Bone>) = bones.partition(|bone| bone.is_finger());
    let fingers = (!fingers.is_empty()).then(|| format!("{} of the 30 in the fingers", fingers.len()));
    others.iter().map(|bone| bone.name().to_owned()).chain(fingers).collect::<Vec<_>>().join(", ")
}

/// Names the presets, but only counts ARKit's shapes.
fn summarise_expressions(names: &[Value]) -> String {
    let (shapes, presets): (Vec<_>, Vec<_>) =
        names.iter().map(plain).partition(|name| FaceShape::from_name(name).is_some());
    let shapes = (!shapes.is_empty()).then(|| format!("{} of ARKit's {} shapes", shapes.len(), FaceShape::COUNT));
    presets.into_iter().chain(shapes).collect::<Vec<_>>().join(", ")
}

/// `eye_height_m` as `eye height` and ` m`.
fn split_unit(key: &str) -> (String, &'static str) {
    let units = [("_m", " m"), ("_s", " s"), ("_mb", " MB")];
    let split = units.into_iter().find_map(|(suffix, unit)| Some((key.strip_suffix(suffix)?, unit)));
    let (name, unit) = split.unwrap_or((key, ""));
    (name.replace('_', " "), unit)
}

fn plain(value: &Value) -> String {
    match value {
        Value::String(text) if text.is_empty() => "(unnamed)".into(),
        Value::String(text) => printable(text),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(", "),
        Value::Number(number) => number.as_f64().unwrap_or_default().to_string(),
        other => other.to_string(),
    }
}

/// A stranger's names must not send commands to the terminal.
fn printable(text: &str) -> String {
    text.chars()
        .map(|letter| if letter.is_control() { letter.escape_default().to_string() } else { letter.into() })
        .collect()
}
