//! Takes, as FBX calls its animations: their layers, Euler curves and pivots baked into plain keys.

use std::collections::HashMap;
use std::path::Path;

use glam::{FloatExt, Quat, Vec3};

use super::mesh::channels;
use super::nodes::Places;
use super::{Budget, number, place, rotation, vector};
use crate::take::FPS_RANGE;
use crate::{Channel, Error, Interpolation, Keys, Marker, Model, MorphChannel, RawClip, Result, limits};

/// A curve between two keys is cut into at most this many straight pieces.
const MOST_PIECES: usize = 1024;

/// Puts in `model` each animation that has any keys.
pub fn read_all(
    scene: &ufbx::Scene,
    places: &Places,
    path: Option<&Path>,
    budget: &Budget,
    model: &mut Model,
) -> Result<()> {
    for stack in scene.anim_stacks.iter().filter(|stack| stack.layers.iter().any(|layer| !layer.anim_props.is_empty()))
    {
        budget.spend(scene.elements.len(), 1)?;
        let clip = read(scene, stack, places, budget, model);
        let mut clip = clip.map_err(|error| error.at(place("animation", &stack.element)))?;
        // Every download from Mixamo has this name, and its real one is the file's.
        if let Some(stem) = path.and_then(Path::file_stem).filter(|_| clip.name == "mixamo.com") {
            clip.name = stem.to_string_lossy().into_owned();
        }
        if !clip.channels.is_empty() || !clip.morph_channels.is_empty() {
            model.clips.push(clip);
        }
    }
    // The first is the one that is played, and exporters often put a lone pose in front.
    model.clips.sort_by_key(|clip| clip.duration_s == 0.0);
    Ok(())
}

fn read(
    scene: &ufbx::Scene,
    stack: &ufbx::AnimStack,
    places: &Places,
    budget: &Budget,
    model: &Model,
) -> Result<RawClip> {
    let fps = Some(scene.settings.frames_per_second).filter(|fps| FPS_RANGE.contains(fps)).unwrap_or(30.0);
    let options = ufbx::BakeOpts {
        temp_allocator: budget.allocator(),
        result_allocator: budget.allocator(),
        trim_start_time: true,
        resample_rate: fps * (20.0 / fps).ceil(),
        max_keyframe_segments: MOST_PIECES,
        ..Default::default()
    };
    let baked = ufbx::bake_anim(scene, &stack.anim, options).map_err(|error| budget.explain(&error))?;
    // Takes may share their layers, so keys that are never used are paid for too.
    let props = || baked.elements.iter().flat_map(|element| &element.props);
    budget.spend(props().map(|prop| prop.keys.len()).sum(), 4)?;
    // The take's own range counts, as it does in Unity and Unreal, but not past its last key.
    let range_s = if baked.playback_duration > 0.0 { baked.playback_duration } else { f64::MAX };
    let last_key = |node: &ufbx::BakedNode| {
        let vectors = [&node.translation_keys, &node.scale_keys].map(|keys| keys.last().map_or(0.0, |key| key.time));
        node.rotation_keys.last().map_or(0.0, |key| key.time).max(vectors[0]).max(vectors[1])
    };
    let other_keys = props().filter_map(|prop| prop.keys.last());
    let last_s = baked.nodes.iter().map(last_key).chain(other_keys.map(|key| key.time)).fold(0.0, f64::max);
    let duration_s = last_s.min(range_s) as f32;
    if duration_s > limits::DURATION_S {
        return Err(Error::new(format!("it is {duration_s} s long; the limit is {} s", limits::DURATION_S)));
    }

    let mut clip = RawClip { name: stack.element.name.to_string(), duration_s, ..RawClip::default() };
    for source in &baked.nodes {
        let Some(node) = places.of_id(source.typed_id) else { continue };
        budget.spend(source.translation_keys.len() + source.rotation_keys.len() + source.scale_keys.len(), 20)?;
        let vectors = |keys: &[ufbx::BakedVec3]| {
            let keys = keys.iter().map(|key| Ok((key.time as f32, vector(key.value)?))).collect::<Result<Vec<_>>>()?;
            Ok::<_, Error>(within(&keys, duration_s, Vec3::lerp))
        };
        let turns: Vec<_> = source.rotation_keys.iter().map(|key| (key.time as f32, rotation(key.value))).collect();
        let (moves, turns, scales) =
            (vectors(&source.translation_keys)?, within(&turns, duration_s, Quat::slerp), vectors(&source.scale_keys)?);
        let rest = model.nodes[node].local;
        let tracks = [
            moves.1.iter().any(|&key| key != rest.translation).then_some((moves.0, Keys::Translation(moves.1))),
            (!turns.0.is_empty()).then_some((turns.0, Keys::Rotation(turns.1))),
            scales.1.iter().any(|key| !key.abs_diff_eq(rest.scale, 1e-5)).then_some((scales.0, Keys::Scale(scales.1))),
        ];
        let channel = |(times_s, keys)| Channel { node, interpolation: Interpolation::Linear, times_s, keys };
        clip.channels.extend(tracks.into_iter().flatten().map(channel));
    }
    clip.morph_channels = read_weights(scene, &baked, duration_s, places, budget, model)?;
    clip.markers = markers(stack, duration_s);
    Ok(clip)
}

/// The keys from zero to `end_s`, with one made at either end if some lay beyond it.
fn within<T: Copy>(keys: &[(f32, T)], end_s: f32, lerp: fn(T, T, f32) -> T) -> (Vec<f32>, Vec<T>) {
    let (Some(first), Some(last)) = (keys.first(), keys.last()) else { return Default::default() };
    let start = (first.0 < 0.0).then(|| (0.0, sample(keys, 0.0, lerp)));
    let end = (last.0 > end_s).then(|| (end_s, sample(keys, end_s, lerp)));
    let mut keys: Vec<_> =
        start.into_iter().chain(keys.iter().copied().filter(|key| (0.0..=end_s).contains(&key.0))).chain(end).collect();
    keys.dedup_by_key(|key| key.0);
    keys.into_iter().unzip()
}

fn sample<T: Copy>(keys: &[(f32, T)], time_s: f32, lerp: fn(T, T, f32) -> T) -> T {
    let next = keys.partition_point(|key| key.0 <= time_s);
    match (keys[next.saturating_sub(1)], keys.get(next)) {
        ((last_s, last), Some(&(next_s, next))) if last_s < next_s => {
            lerp(last, next, (time_s - last_s) / (next_s - last_s))
        }
        ((_, last), _) => last,
    }
}

/// FBX gives each blend shape keys of its own, and a model has a row of all of a mesh's at each time.
fn read_weights(
    scene: &ufbx::Scene,
    baked: &ufbx::BakedAnim,
    duration_s: f32,
    places: &Places,
    budget: &Budget,
    model: &Model,
) -> Result<Vec<MorphChannel>> {
    let mut curves: HashMap<u32, Vec<(f32, f32)>> = HashMap::new();
    for element in &baked.elements {
        for prop in element.props.iter().filter(|prop| prop.name == "DeformPercent" && !prop.keys.is_empty()) {
            let key = |key: &ufbx::BakedVec3| Ok((key.time as f32, number(key.value.x / 100.0)?));
            curves.insert(element.element_id, prop.keys.iter().map(key).collect::<Result<_>>()?);
        }
    }
    let mut found = Vec::new();
    for source in scene.nodes.iter().filter(|_| !curves.is_empty()) {
        let (Some(mesh), Some(node)) = (source.mesh.as_deref(), places.of(source)) else { continue };
        let own: Vec<_> = channels(mesh).map(|channel| curves.get(&channel.element.element_id)).collect();
        let morphs = model.morphs(node);
        budget.spend(own.len() + own.iter().flatten().map(|keys| keys.len()).sum::<usize>(), 4)?;
        let mut times_s: Vec<f32> =
            own.iter().flatten().flat_map(|keys| within(keys, duration_s, f32::lerp).0).collect();
        times_s.sort_by(f32::total_cmp);
        times_s.dedup();
        budget.spend(times_s.len() * morphs.len(), 4)?;
        let row = |&time_s: &f32| {
            let pairs = own.iter().zip(morphs);
            pairs.map(move |(keys, morph)| keys.map_or(morph.rest_weight, |keys| sample(keys, time_s, f32::lerp)))
        };
        let weights: Vec<f32> = times_s.iter().flat_map(row).collect();
        if !weights.is_empty() {
            found.push(MorphChannel { node, interpolation: Interpolation::Linear, times_s, weights });
        }
    }
    Ok(found)
}

/// Those that Echoform wrote, as JSON in a custom property.
fn markers(stack: &ufbx::AnimStack, duration_s: f32) -> Vec<Marker> {
    let text = ufbx::find_prop(&stack.element.props, "markers").map_or("", |prop| &prop.value_str);
    let mut markers: Vec<Marker> = crate::text::parse_json(text).unwrap_or_default();
    markers.retain(|marker| (0.0..=duration_s + 1e-3).contains(&marker.time_s));
    markers.sort_by(|a, b| a.time_s.total_cmp(&b.time_s));
    markers
}
