//! The sections of an FBX file: its settings, its objects, and the connections between them.

use std::io::{Seek, Write};

use glam::{DVec3, Mat4, Quat, Vec3};

use super::Animation;
use super::records::Records;
use super::records::Value::{self, Floats, Int, Ints, Long, Longs, Real, Reals, Text};
use super::skeleton::{Joint, Skeleton};
use super::spool::Spool;
use crate::export::euler::{EulerCurve, Locks};
use crate::{Error, Result};

const CREATOR: &str = concat!("Echoform ", env!("CARGO_PKG_VERSION"));
const TICKS_PER_S: f64 = 46_186_158_000.0;
/// The frame rates that have a `TimeMode` of their own.
const TIME_MODES: [(f64, i32); 10] = [
    (120.0, 1),
    (100.0, 2),
    (60.0, 3),
    (50.0, 4),
    (48.0, 5),
    (30.0, 6),
    (25.0, 10),
    (24.0, 11),
    (96.0, 15),
    (72.0, 16),
];
const CUSTOM_TIME_MODE: i32 = 14;
const LINEAR_KEY: i32 = 4;
/// Two tangent weights of a third, packed into the bits of a float.
const USUAL_WEIGHTS: u32 = 0x0D05_0D05;

const INT: [&str; 3] = ["int", "Integer", ""];
const DOUBLE: [&str; 3] = ["double", "Number", ""];
const ENUM: [&str; 3] = ["enum", "", ""];
const TIME: [&str; 3] = ["KTime", "Time", ""];
const NUMBER: [&str; 3] = ["Number", "", "A"];
const PROPERTIES: [&str; 2] = ["Lcl Translation", "Lcl Rotation"];
const AXES: [&str; 3] = ["d|X", "d|Y", "d|Z"];

/// The scene's root is 0, and the joints come next.
const FIRST_ID: i64 = 1_000_000;

struct Document<W: Write + Seek> {
    out: Records<W>,
    next_id: i64,
    unit_cm: f32,
    /// A child, its parent, and which of the parent's properties it drives, if any.
    connections: Vec<(i64, i64, Option<&'static str>)>,
}

pub fn write(skeleton: &Skeleton, animations: &[Animation], spool: &mut Spool, sink: impl Write + Seek) -> Result<()> {
    let next_id = joint_id(skeleton.joints.len());
    let mut document =
        Document { out: Records::new(sink)?, next_id, unit_cm: skeleton.unit_cm, connections: Vec::new() };
    document.header(&animations[0])?;
    document.definitions(skeleton, animations)?;
    document.out.open("Objects", &[])?;
    let layers = animations.iter().map(|animation| document.stack(animation)).collect::<Result<Vec<_>>>()?;
    for (index, joint) in skeleton.joints.iter().enumerate() {
        document.animated_joint(index, joint, animations, &layers, spool)?;
    }
    document.bind_pose(skeleton)?;
    document.out.close()?;
    document.finish(animations)
}

fn joint_id(index: usize) -> i64 {
    FIRST_ID + index as i64
}

fn ticks(animation: &Animation, frame: usize) -> i64 {
    (frame as f64 / animation.fps * TICKS_PER_S).round() as i64
}

fn end(animation: &Animation) -> Value<'static> {
    Long(ticks(animation, animation.frame_count - 1))
}

/// Whether a joint's translation and its rotation have curves. The hips' always do, which keeps the rate and length.
fn is_keyed(animation: &Animation, index: usize, joint: &Joint) -> [bool; 2] {
    let [translations, rotations] = &animation.tracks[index];
    let turns = joint.is_limb || !rotations.stays_at(joint.rest.rotation.into());
    [joint.is_hips || !translations.stays_at(joint.rest.position.extend(0.0)), turns]
}

impl<W: Write + Seek> Document<W> {
    fn new_id(&mut self) -> i64 {
        self.next_id += 1;
        self.next_id - 1
    }

    fn header(&mut self, first: &Animation) -> Result<()> {
        let (id, unit_cm, out) = (self.new_id(), f64::from(self.unit_cm), &mut self.out);
        out.open("FBXHeaderExtension", &[])?;
        out.leaf("FBXHeaderVersion", &[Int(1003)])?;
        out.leaf("FBXVersion", &[Int(7400)])?;
        out.leaf("EncryptionType", &[Int(0)])?;
        out.open("CreationTimeStamp", &[])?;
        let parts = ["Version", "Year", "Month", "Day", "Hour", "Minute", "Second", "Millisecond"];
        for (part, number) in parts.into_iter().zip([1000, 1970, 1, 1, 10, 0, 0, 0]) {
            out.leaf(part, &[Int(number)])?;
        }
        out.close()?;
        out.leaf("Creator", &[Text(CREATOR)])?;
        out.close()?;
        out.identity()?;
        out.leaf("Creator", &[Text(CREATOR)])?;

        let time_mode = TIME_MODES.iter().find(|mode| mode.0 == first.fps).map_or(CUSTOM_TIME_MODE, |mode| mode.1);
        out.open("GlobalSettings", &[])?;
        out.leaf("Version", &[Int(1000)])?;
        out.properties(&[
            ("UpAxis", INT, &[Int(1)]),
            ("UpAxisSign", INT, &[Int(1)]),
            ("FrontAxis", INT, &[Int(2)]),
            ("FrontAxisSign", INT, &[Int(1)]),
            ("CoordAxis", INT, &[Int(0)]),
            ("CoordAxisSign", INT, &[Int(1)]),
            ("UnitScaleFactor", DOUBLE, &[Real(unit_cm)]),
            ("OriginalUnitScaleFactor", DOUBLE, &[Real(unit_cm)]),
            ("TimeMode", ENUM, &[Int(time_mode)]),
            ("TimeSpanStart", TIME, &[Long(0)]),
            ("TimeSpanStop", TIME, &[end(first)]),
            ("CustomFrameRate", DOUBLE, &[Real(first.fps)]),
        ])?;
        out.close()?;

        out.open("Documents", &[])?;
        out.leaf("Count", &[Int(1)])?;
        out.open("Document", &[Long(id), Text("Scene"), Text("Scene")])?;
        out.properties(&[("ActiveAnimStackName", ["KString", "", ""], &[Text(&first.name)])])?;
        out.leaf("RootNode", &[Long(0)])?;
        out.close()?;
        out.close()?;
        out.leaf("References", &[])
    }

    fn definitions(&mut self, skeleton: &Skeleton, animations: &[Animation]) -> Result<()> {
        let joints = || skeleton.joints.iter().enumerate();
        let keyed =
            animations.iter().flat_map(|it| joints().flat_map(move |(index, joint)| is_keyed(it, index, joint)));
        let curve_nodes = keyed.filter(|&is_keyed| is_keyed).count();
        let counts = [
            ("GlobalSettings", 1),
            ("Model", skeleton.joints.len()),
            ("NodeAttribute", skeleton.joints.len()),
            ("Pose", 1),
            ("AnimationStack", animations.len()),
            ("AnimationLayer", animations.len()),
            ("AnimationCurveNode", curve_nodes),
            ("AnimationCurve", 3 * curve_nodes),
        ];
        self.out.open("Definitions", &[])?;
        self.out.leaf("Version", &[Int(100)])?;
        self.out.leaf("Count", &[Int(counts.iter().map(|count| count.1 as i32).sum())])?;
        for (kind, count) in counts {
            self.out.open("ObjectType", &[Text(kind)])?;
            self.out.leaf("Count", &[Int(count as i32)])?;
            self.out.close()?;
        }
        self.out.close()
    }

    /// Writes an animation's stack and its one layer, and gives the layer's id.
    fn stack(&mut self, animation: &Animation) -> Result<i64> {
        let (stack, layer) = (self.new_id(), self.new_id());
        let markers = serde_json::to_string(&animation.markers).map_err(Error::new)?;
        self.out.open_object("AnimationStack", stack, &animation.name, ["AnimStack", ""])?;
        self.out.properties(&[
            ("LocalStart", TIME, &[Long(0)]),
            ("LocalStop", TIME, &[end(animation)]),
            ("ReferenceStart", TIME, &[Long(0)]),
            ("ReferenceStop", TIME, &[end(animation)]),
            ("markers", ["KString", "", "U"], &[Text(&markers)]),
        ])?;
        self.out.close()?;
        self.out.open_object("AnimationLayer", layer, "BaseLayer", ["AnimLayer", ""])?;
        self.out.properties(&[("Weight", NUMBER, &[Real(100.0)])])?;
        self.out.close()?;
        self.connections.push((layer, stack, None));
        Ok(layer)
    }

    fn animated_joint(
        &mut self,
        index: usize,
        joint: &Joint,
        animations: &[Animation],
        layers: &[i64],
        spool: &mut Spool,
    ) -> Result<()> {
        let turns = animations.iter().map(|it| it.tracks[index][1].keys(spool)).collect::<Result<Vec<_>>>()?;
        let mut locks = Locks::default();
        turns.iter().flatten().for_each(|&key| locks.note(Quat::from_vec4(key)));
        let axes = locks.curve().axes;
        let degrees = |euler: &mut EulerCurve, rotation: Quat| {
            let (angles, mut by_axis) = (euler.next_degrees(rotation), DVec3::ZERO);
            (0..3).for_each(|at| by_axis[axes[at]] = angles[at]);
            by_axis
        };
        let mut at_rest = locks.curve();
        self.joint(index, joint, axes, degrees(&mut at_rest, joint.rest.rotation))?;
        for ((animation, &layer), turns) in animations.iter().zip(layers).zip(&turns) {
            let mut euler = at_rest.clone();
            let is_keyed = is_keyed(animation, index, joint);
            for property in (0..2).filter(|&property| is_keyed[property]) {
                let keys: Vec<Vec3> = match property {
                    0 => animation.tracks[index][0].keys(spool)?.iter().map(|key| key.truncate()).collect(),
                    _ => turns.iter().map(|&key| degrees(&mut euler, Quat::from_vec4(key)).as_vec3()).collect(),
                };
                let unit = [self.unit_cm, 1.0][property];
                let id = self.curves(animation, ["T", "R"][property], &keys, unit, joint.is_hips)?;
                self.connections.extend([(id, layer, None), (id, joint_id(index), Some(PROPERTIES[property]))]);
            }
        }
        Ok(())
    }

    /// `axes` are those of its angles, from the outermost to the innermost.
    fn joint(&mut self, index: usize, joint: &Joint, axes: [usize; 3], rest_degrees: DVec3) -> Result<()> {
        let (id, attribute) = (joint_id(index), self.new_id());
        let (kind, flag) = if joint.is_limb { ("LimbNode", "Skeleton") } else { ("Null", "Null") };
        self.out.open_object("NodeAttribute", attribute, &joint.name, ["NodeAttribute", kind])?;
        self.out.leaf("TypeFlags", &[Text(flag)])?;
        self.out.close()?;

        // FBX names an order from the innermost axis, and numbers them XYZ, XZY, YZX, YXZ, ZXY, ZYX.
        let orders = [[2, 1, 0], [1, 2, 0], [0, 2, 1], [2, 0, 1], [1, 0, 2], [0, 1, 2]];
        let order = orders.iter().position(|&order| order == axes).unwrap_or(0);
        let position = joint.rest.position / self.unit_cm;
        let reals = |numbers: DVec3| numbers.to_array().map(Real);
        self.out.open_object("Model", id, &joint.name, ["Model", kind])?;
        self.out.leaf("Version", &[Int(232)])?;
        self.out.properties(&[
            ("RotationActive", ["bool", "", ""], &[Int(1)]),
            ("RotationOrder", ENUM, &[Int(order as i32)]),
            ("InheritType", ENUM, &[Int(1)]),
            ("DefaultAttributeIndex", INT, &[Int(0)]),
            (PROPERTIES[0], [PROPERTIES[0], "", "A+"], &reals(position.as_dvec3())),
            (PROPERTIES[1], [PROPERTIES[1], "", "A+"], &reals(rest_degrees)),
            ("Lcl Scaling", ["Lcl Scaling", "", "A"], &reals(joint.signs.as_dvec3())),
        ])?;
        self.out.leaf("Culling", &[Text("CullingOff")])?;
        self.connections.extend([(id, joint.parent.map_or(0, joint_id), None), (attribute, id, None)]);
        self.out.close()
    }

    /// Writes three curves and the node that holds them, and gives its id. One that is level has one key unless `is_whole`.
    /// The keys, in centimetres or degrees, are written as multiples of `unit`.
    fn curves(&mut self, animation: &Animation, name: &str, keys: &[Vec3], unit: f32, is_whole: bool) -> Result<i64> {
        let (holder, first) = (self.new_id(), (keys[0] / unit).as_dvec3().to_array().map(|number| [Real(number)]));
        self.out.open_object("AnimationCurveNode", holder, name, ["AnimCurveNode", ""])?;
        self.out.properties(&[0, 1, 2].map(|axis| (AXES[axis], NUMBER, &first[axis][..])))?;
        self.out.close()?;
        let times: Vec<i64> = (0..keys.len()).map(|frame| ticks(animation, frame)).collect();
        for axis in 0..3 {
            let (id, mut values) = (self.new_id(), keys.iter().map(|key| key[axis] / unit).collect::<Vec<f32>>());
            if !is_whole && values.iter().all(|value| (value - values[0]).abs() * unit < 1e-4) {
                values.truncate(1);
            }
            self.out.open_object("AnimationCurve", id, "", ["AnimCurve", ""])?;
            self.out.leaf("Default", &first[axis])?;
            self.out.leaf("KeyVer", &[Int(4008)])?;
            self.out.leaf("KeyTime", &[Longs(&times[..values.len()])])?;
            self.out.leaf("KeyValueFloat", &[Floats(&values)])?;
            self.out.leaf("KeyAttrFlags", &[Ints(&[LINEAR_KEY])])?;
            self.out.leaf("KeyAttrDataFloat", &[Floats(&[0.0, 0.0, f32::from_bits(USUAL_WEIGHTS), 0.0])])?;
            self.out.leaf("KeyAttrRefCount", &[Ints(&[values.len() as i32])])?;
            self.out.close()?;
            self.connections.push((id, holder, Some(AXES[axis])));
        }
        Ok(holder)
    }

    fn bind_pose(&mut self, skeleton: &Skeleton) -> Result<()> {
        let id = self.new_id();
        self.out.open_object("Pose", id, "Rest", ["Pose", "BindPose"])?;
        self.out.leaf("Type", &[Text("BindPose")])?;
        self.out.leaf("Version", &[Int(100)])?;
        self.out.leaf("NbPoseNodes", &[Int(skeleton.joints.len() as i32)])?;
        for (index, file_from_joint) in skeleton.bind_pose().into_iter().enumerate() {
            self.out.open("PoseNode", &[])?;
            self.out.leaf("Node", &[Long(joint_id(index))])?;
            self.out.leaf("Matrix", &[Reals(&Mat4::from(file_from_joint).as_dmat4().to_cols_array())])?;
            self.out.close()?;
        }
        self.out.close()
    }

    fn finish(mut self, animations: &[Animation]) -> Result<()> {
        self.out.open("Connections", &[])?;
        for &(child, parent, property) in &self.connections {
            match property {
                None => self.out.leaf("C", &[Text("OO"), Long(child), Long(parent)])?,
                Some(property) => self.out.leaf("C", &[Text("OP"), Long(child), Long(parent), Text(property)])?,
            }
        }
        self.out.close()?;
        self.out.open("Takes", &[])?;
        self.out.leaf("Current", &[Text(&animations[0].name)])?;
        for animation in animations {
            self.out.open("Take", &[Text(&animation.name)])?;
            self.out.leaf("LocalTime", &[Long(0), end(animation)])?;
            self.out.leaf("ReferenceTime", &[Long(0), end(animation)])?;
            self.out.close()?;
        }
        self.out.close()?;
        self.out.finish()
    }
}
