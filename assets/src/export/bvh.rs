//! Writes BVH.

use std::io::Write;

use glam::Vec3;

use super::euler::{EulerCurve, Locks};
use super::{turned_point, turned_rotation};
use crate::take::Frames;
use crate::{Bone, Error, PerBone, Proportions, Result, Side, Take};

/// Frames between reports of progress.
const PROGRESS_FRAMES: usize = 256;

/// The unit of a BVH file's lengths.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Units {
    /// What Blender expects.
    #[default]
    Metres,
    /// What Maya, MotionBuilder and Unreal expect.
    Centimetres,
}

/// Writes a take as BVH with VRM 1.0 bone names. The format has no room for markers.
///
/// `progress` is told the fraction done; an error from it stops the writing.
pub fn bvh(take: &Take, units: Units, out: &mut dyn Write, progress: &mut dyn FnMut(f32) -> Result<()>) -> Result<()> {
    bvh_of(take, units, out, progress)
}

/// As [`bvh`], for frames that need not all be in memory. It reads them twice.
pub fn bvh_of(
    take: &dyn Frames,
    units: Units,
    out: &mut dyn Write,
    progress: &mut dyn FnMut(f32) -> Result<()>,
) -> Result<()> {
    let count = take.frame_count();
    if count == 0 {
        return Err(Error::new("the take has no frames"));
    }
    let mut read = |pass: usize, index: usize| {
        if index.is_multiple_of(PROGRESS_FRAMES) {
            progress((pass * count + index) as f32 / (2 * count) as f32)?;
        }
        let frame = take.frame(index);
        let is_sound = frame.pose.hips_m.is_finite() && frame.pose.local.0.iter().all(|turn| turn.is_finite());
        if is_sound { Ok(frame) } else { Err(Error::new("the pose is not a number").at(format_args!("frame {index}"))) }
    };
    let mut locks = PerBone::<Locks>::default();
    for index in 0..count {
        let pose = read(0, index)?.pose;
        Bone::ALL.into_iter().for_each(|bone| locks[bone].note(turned_rotation(pose.local[bone])));
    }
    let scale = if units == Units::Metres { 1.0 } else { 100.0 };
    let (mut curves, mut columns) = (PerBone::from_fn(|bone| locks[bone].curve()), Vec::new());
    writeln!(out, "HIERARCHY")?;
    write_joint(out, Bone::Hips, &take.proportions().scaled(scale), &curves, &mut columns)?;
    writeln!(out, "MOTION\nFrames: {count}\nFrame Time: {:.12}", 1.0 / take.fps())?;
    let mut line = Vec::new();
    for index in 0..count {
        let frame = read(1, index)?;
        line.clear();
        for length in (turned_point(frame.pose.hips_m) * scale).to_array() {
            push_number(&mut line, length.into(), 6);
        }
        for &bone in &columns {
            for angle in curves[bone].next_degrees(turned_rotation(frame.pose.local[bone])).to_array() {
                push_number(&mut line, angle, 4);
            }
        }
        line.push(b'\n');
        out.write_all(&line[1..])?;
    }
    Ok(())
}

/// Writes a joint with all that hangs from it, and lists them in the order of their channels.
fn write_joint(
    out: &mut dyn Write,
    bone: Bone,
    proportions: &Proportions,
    curves: &PerBone<EulerCurve>,
    columns: &mut Vec<Bone>,
) -> Result<()> {
    columns.push(bone);
    let indent = "\t".repeat(std::iter::successors(bone.parent(), |bone| bone.parent()).count());
    let offset = |offset: Vec3| {
        // Adding zero turns -0 into 0.
        let [x, y, z] = (turned_point(offset) + Vec3::ZERO).to_array();
        format!("OFFSET {x:.6} {y:.6} {z:.6}")
    };
    let (keyword, channels) =
        if bone == Bone::Hips { ("ROOT", "6 Xposition Yposition Zposition") } else { ("JOINT", "3") };
    let rotations = curves[bone].axes.map(|axis| ["Xrotation", "Yrotation", "Zrotation"][axis]).join(" ");
    writeln!(out, "{indent}{keyword} {}\n{indent}{{", bone.name())?;
    writeln!(out, "{indent}\t{}\n{indent}\tCHANNELS {channels} {rotations}", offset(proportions.offsets_m[bone]))?;
    let mut children = Bone::ALL.into_iter().filter(|child| child.parent() == Some(bone)).peekable();
    if children.peek().is_none() {
        writeln!(
            out,
            "{indent}\tEnd Site\n{indent}\t{{\n{indent}\t\t{}\n{indent}\t}}",
            offset(tip(bone, proportions))
        )?;
    }
    for child in children {
        write_joint(out, child, proportions, curves, columns)?;
    }
    Ok(writeln!(out, "{indent}}}")?)
}

/// Where the last bone of a chain ends, which only sets how it is drawn.
fn tip(bone: Bone, proportions: &Proportions) -> Vec3 {
    let thigh = proportions.offsets_m[Bone::LeftLowerLeg].length();
    match bone.on(Side::Left) {
        Bone::Head => Vec3::Y * 0.45 * thigh,
        Bone::LeftToes => Vec3::NEG_Z * 0.15 * thigh,
        _ => proportions.offsets_m[bone] * 0.85,
    }
}

/// Appends a space and a number with no trailing zeros. It is most of the work, and far quicker than `{:.4}`.
fn push_number(line: &mut Vec<u8>, value: f64, mut decimals: u32) {
    let mut digits = (value.abs() * f64::from(10u32.pow(decimals))).round() as u64;
    line.extend_from_slice(if value < 0.0 && digits > 0 { b" -" } else { b" " });
    while decimals > 0 && digits.is_multiple_of(10) {
        (digits, decimals) = (digits / 10, decimals - 1);
    }
    let start = line.len();
    for place in 0.. {
        if place == decimals && decimals > 0 {
            line.push(b'.');
        }
        line.push(b'0' + (digits % 10) as u8);
        digits /= 10;
        if digits == 0 && place >= decimals {
            break;
        }
    }
    line[start..].reverse();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_plain_decimals() {
        let mut line = Vec::new();
        for value in [0.0, -0.00001, 0.0012, -0.5, 720.0, 12.34567, -100.01] {
            push_number(&mut line, value, 4);
        }
        assert_eq!(line, b" 0 0 0.0012 -0.5 720 12.3457 -100.01");
    }
}
