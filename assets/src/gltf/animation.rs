//! Animations of nodes' translation, rotation and scale.

use glam::{Quat, Vec3};

use super::accessor::Data;
use super::scene::{Places, unit_quaternion};
use super::{each, lookup, schema};
use crate::{Channel, Error, Interpolation, Keys, Marker, RawClip, Result, limits};

pub fn read(animation: &schema::Animation, places: &Places, data: &Data) -> Result<RawClip> {
    let channels = each("channels", &animation.channels, |channel| read_channel(channel, animation, places, data))?;
    let channels: Vec<Channel> = channels.into_iter().flatten().collect();
    let duration_s = channels.iter().filter_map(|channel| channel.times_s.last().copied()).fold(0.0, f32::max);
    Ok(RawClip {
        name: animation.name.clone().unwrap_or_default(),
        duration_s,
        channels,
        markers: markers(animation),
        _more: (),
    })
}

/// Echoform's exports keep these in an animation's `extras`.
fn markers(animation: &schema::Animation) -> Vec<Marker> {
    let marker = |marker: &serde_json::Value| {
        let time_s = (marker["time"].as_f64()? as f32).clamp(0.0, limits::DURATION_S);
        Some(Marker { time_s, name: marker["name"].as_str()?.to_owned() })
    };
    let mut markers: Vec<Marker> =
        animation.extras["markers"].as_array().into_iter().flatten().filter_map(marker).collect();
    markers.sort_by(|a, b| a.time_s.total_cmp(&b.time_s));
    markers
}

/// A channel that moves no node of the scene gives `None`.
fn read_channel(
    channel: &schema::Channel,
    animation: &schema::Animation,
    places: &Places,
    data: &Data,
) -> Result<Option<Channel>> {
    let Some(node) = channel.target.node.map(|node| places.get(node)).transpose()?.flatten() else { return Ok(None) };
    let sampler = lookup("samplers", &animation.samplers, channel.sampler)?;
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
    let keys = match channel.target.path.as_str() {
        "translation" => Keys::Translation(vectors()?),
        "scale" => Keys::Scale(vectors()?),
        "rotation" => Keys::Rotation(data.floats(sampler.output)?.into_iter().map(rotation).collect()),
        _ => return Ok(None),
    };
    let times_s = data.floats::<1>(sampler.input)?.into_flattened();
    let count = match &keys {
        Keys::Translation(keys) | Keys::Scale(keys) => keys.len(),
        Keys::Rotation(keys) => keys.len(),
    };
    if count != times_s.len() * if is_cubic { 3 } else { 1 } {
        return Err(Error::new(format!("{count} values for {} times", times_s.len())));
    }
    if let Some(key) = times_s.windows(2).position(|pair| pair[1] < pair[0]) {
        return Err(Error::new(format!("time runs backward at key {}", key + 1)));
    }
    if let Some(time_s) = times_s.iter().find(|time_s| time_s.abs() > limits::DURATION_S) {
        return Err(Error::new(format!("a key is at {time_s} s; the limit is {} s", limits::DURATION_S)));
    }
    Ok((count > 0).then_some(Channel { node, interpolation, times_s, keys }))
}
