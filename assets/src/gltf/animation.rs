//! Animations of nodes' translation, rotation, scale and morph weights.

use glam::{Quat, Vec3};

use super::accessor::Data;
use super::scene::{Places, unit_quaternion};
use super::values::items;
use super::{each, lookup, schema};
use crate::{Channel, Error, Interpolation, Keys, Marker, Model, MorphChannel, RawClip, Result, limits};

pub fn read(animation: &schema::Animation, places: &Places, data: &Data, model: &mut Model) -> Result<RawClip> {
    let mut clip =
        RawClip { name: animation.name.clone().unwrap_or_default(), markers: markers(animation), ..RawClip::default() };
    let mut damage = None;
    each("channels", &animation.channels, |channel| {
        let Some(node) = channel.target.node.map(|node| places.get(node)).transpose()?.flatten() else { return Ok(()) };
        let sampler = lookup("samplers", &animation.samplers, channel.sampler)?;
        match add_channel(&mut clip, node, &channel.target.path, sampler, data, model.morphs(node).len()) {
            // The body's motion is worth having without the face's.
            Err(error) if channel.target.path == "weights" => damage = Some(error),
            added => added?,
        }
        Ok(())
    })?;
    model.warnings.extend(damage.map(|error| format!("morph weights are left out of {:?}: {error}", clip.name)));
    Ok(clip)
}

/// Echoform's exports keep these in an animation's `extras`.
fn markers(animation: &schema::Animation) -> Vec<Marker> {
    let marker = |marker: &serde_json::Value| {
        let time_s = (marker["time"].as_f64()? as f32).clamp(0.0, limits::DURATION_S);
        Some(Marker { time_s, name: marker["name"].as_str()?.to_owned() })
    };
    let mut markers: Vec<Marker> = items(&animation.extras["markers"]).filter_map(marker).collect();
    markers.sort_by(|a, b| a.time_s.total_cmp(&b.time_s));
    markers
}

fn add_channel(
    clip: &mut RawClip,
    node: usize,
    path: &str,
    sampler: &schema::Keyframes,
    data: &Data,
    morphs: usize,
) -> Result<()> {
    let interpolation = match sampler.interpolation.as_deref() {
        None | Some("LINEAR") => Interpolation::Linear,
        Some("STEP") => Interpolation::Step,
        Some("CUBICSPLINE") => Interpolation::Cubic,
        Some(other) => return Err(Error::new(format!("{other:?} is not LINEAR, STEP or CUBICSPLINE"))),
    };
    let is_cubic = interpolation == Interpolation::Cubic;
    let vectors = || data.floats(sampler.output).map(|keys| keys.into_iter().map(Vec3::from).collect());
    // A spline's tangents are not rotations, and keep their length.
    let rotation = if is_cubic { Quat::from_array } else { unit_quaternion };
    let (keys, weights) = match path {
        "translation" => (Some(Keys::Translation(vectors()?)), Vec::new()),
        "scale" => (Some(Keys::Scale(vectors()?)), Vec::new()),
        "rotation" => {
            (Some(Keys::Rotation(data.floats(sampler.output)?.into_iter().map(rotation).collect())), Vec::new())
        }
        "weights" if morphs > 0 => (None, data.floats::<1>(sampler.output)?.into_flattened()),
        _ => return Ok(()),
    };
    let times_s = data.floats::<1>(sampler.input)?.into_flattened();
    let (count, per_key) = match &keys {
        Some(Keys::Translation(keys) | Keys::Scale(keys)) => (keys.len(), 1),
        Some(Keys::Rotation(keys)) => (keys.len(), 1),
        None => (weights.len(), morphs),
    };
    if count != times_s.len() * per_key * if is_cubic { 3 } else { 1 } {
        return Err(Error::new(format!("{count} values for {} times", times_s.len())));
    }
    if let Some(key) = times_s.windows(2).position(|pair| pair[1] < pair[0]) {
        return Err(Error::new(format!("time runs backward at key {}", key + 1)));
    }
    if let Some(time_s) = times_s.iter().find(|time_s| time_s.abs() > limits::DURATION_S) {
        return Err(Error::new(format!("a key is at {time_s} s; the limit is {} s", limits::DURATION_S)));
    }
    let Some(&last_s) = times_s.last() else { return Ok(()) };
    clip.duration_s = clip.duration_s.max(last_s);
    match keys {
        Some(keys) => clip.channels.push(Channel { node, interpolation, times_s, keys }),
        None => clip.morph_channels.push(MorphChannel { node, interpolation, times_s, weights }),
    }
    Ok(())
}
