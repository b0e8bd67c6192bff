//! BVH in its dialects, written from a known motion and read back.

use std::f32::consts::{FRAC_PI_2, PI};

use echoform_assets::*;
use glam::{EulerRot, Quat, Vec3, vec3};

use crate::files::assert_refused;
use crate::rigs::{FAMILIES, a_pose, degrees_between};

/// How a file is written.
#[derive(Clone, Copy)]
pub struct Dialect {
    family: usize,
    unit_m: f32,
    file_from_stage: Quat,
    /// The normalised pose that all-zero rotations give.
    zero_pose: PerBone<Quat>,
    six_channels: bool,
    pub frames: usize,
    motion: fn(usize) -> BodyPose,
}

impl Default for Dialect {
    fn default() -> Dialect {
        let (file_from_stage, zero_pose) = (Quat::from_rotation_y(PI), PerBone::default());
        Dialect { family: 0, unit_m: 0.01, file_from_stage, zero_pose, six_channels: false, frames: 60, motion: waving }
    }
}

/// Stands on the left leg, kicks with the right, waves both arms and looks about.
fn waving(frame: usize) -> BodyPose {
    let wave = (frame as f32 * PI / 15.0).sin();
    let local = PerBone::from_fn(|bone| {
        let outward = bone.side().map_or(0.0, Side::sign);
        match bone {
            Bone::Hips => Quat::from_rotation_y(0.4 + 0.3 * wave),
            Bone::Chest | Bone::Head => Quat::from_scaled_axis(vec3(0.1, 0.2, 0.05) * wave),
            Bone::LeftUpperArm | Bone::RightUpperArm => Quat::from_rotation_z(outward * (0.3 * wave - 0.9)),
            Bone::LeftLowerArm | Bone::RightLowerArm => Quat::from_rotation_y(outward * (0.8 + 0.5 * wave)),
            Bone::RightUpperLeg => Quat::from_rotation_x(0.4 * wave.max(0.0)),
            Bone::RightLowerLeg => Quat::from_rotation_x(-0.8 * wave.max(0.0)),
            _ => Quat::IDENTITY,
        }
    });
    BodyPose { hips_m: vec3(0.3, 0.98, -0.01 * frame as f32), local }
}

const ORDERS: [(EulerRot, [char; 3]); 3] =
    [(EulerRot::ZXY, ['Z', 'X', 'Y']), (EulerRot::YZX, ['Y', 'Z', 'X']), (EulerRot::XYZ, ['X', 'Y', 'Z'])];

impl Dialect {
    pub fn write(&self) -> String {
        let mut text = "HIERARCHY\n".to_owned();
        let mut columns = Vec::new();
        self.write_joint(Bone::Hips, &mut text, &mut columns);
        text += &format!("MOTION\nFrames: {}\nFrame Time: 0.033333\n", self.frames);
        let zero = self.zero();
        for frame in 0..self.frames {
            let joints = (self.motion)(frame).joints(&Proportions::default());
            let turned = |bone: Bone| {
                self.file_from_stage
                    * joints[bone].rotation
                    * zero[bone].rotation.conjugate()
                    * self.file_from_stage.conjugate()
            };
            for &bone in &columns {
                let (position, rotation) = match bone.parent() {
                    None => (self.file_from_stage * joints[bone].position / self.unit_m, turned(bone)),
                    Some(parent) => (self.offset(bone), turned(parent).conjugate() * turned(bone)),
                };
                if bone == Bone::Hips || self.six_channels {
                    text += &format!("{:.5} {:.5} {:.5} ", position.x, position.y, position.z);
                }
                let angles = <[f32; 3]>::from(rotation.to_euler(ORDERS[bone as usize % 3].0)).map(f32::to_degrees);
                text += &format!("{:.4} {:.4} {:.4} ", angles[0], angles[1], angles[2]);
            }
            text += "\n";
        }
        text
    }

    fn zero(&self) -> Joints {
        BodyPose { hips_m: Vec3::ZERO, local: self.zero_pose }.joints(&Proportions::default())
    }

    fn offset(&self, bone: Bone) -> Vec3 {
        let zero = self.zero();
        self.file_from_stage * (zero[bone].position - zero[bone.parent().unwrap_or(bone)].position) / self.unit_m
    }

    fn write_joint(&self, bone: Bone, text: &mut String, columns: &mut Vec<Bone>) {
        columns.push(bone);
        let (name, [x, y, z]) = (FAMILIES[self.family].name_of(bone).unwrap(), self.offset(bone).to_array());
        let keyword = if bone == Bone::Hips { "ROOT" } else { "JOINT" };
        let count = if bone == Bone::Hips || self.six_channels { "6 Xposition Yposition Zposition" } else { "3" };
        let rotations = ORDERS[bone as usize % 3].1.map(|axis| format!("{axis}rotation")).join(" ");
        *text += &format!("{keyword} {name}\n{{\nOFFSET {x:.5} {y:.5} {z:.5}\nCHANNELS {count} {rotations}\n");
        for child in Bone::ALL.into_iter().filter(|child| child.parent() == Some(bone)) {
            self.write_joint(child, text, columns);
        }
        *text += "}\n";
    }

    /// Asserts that the file reads back as its motion: every rotation, and the hips' path in metres.
    #[track_caller]
    fn assert_reads(&self, what: &str, degrees: f32) {
        let take = parse_bvh(self.write().as_bytes()).unwrap_or_else(|error| panic!("{what}: {error}"));
        assert_eq!((take.fps, take.frames.len()), (30.0, self.frames), "{what}");
        for (index, frame) in take.frames.iter().enumerate() {
            let (read, meant) =
                (frame.pose.joints(&take.proportions), (self.motion)(index).joints(&Proportions::default()));
            for bone in Bone::ALL {
                let off = degrees_between(read[bone].rotation, meant[bone].rotation);
                let off_m = read[bone].position.distance(meant[bone].position);
                assert!(off < degrees, "{what}: frame {index}: {bone:?} is {off} degrees and {off_m} m off");
                assert!(
                    off_m < 0.01 + 0.005 * degrees,
                    "{what}: frame {index}: {bone:?} is {off} degrees and {off_m} m off"
                );
            }
        }
    }
}

#[test]
fn any_unit_gives_metres() {
    for unit_m in [1.0, 0.01, 0.001, 0.0254, 0.0254 / 0.45, 0.3048, 0.037, 7.0] {
        Dialect { unit_m, ..Dialect::default() }.assert_reads(&format!("a unit of {unit_m} m"), 0.1);
    }
}

#[test]
fn z_up_six_channels_and_every_family_of_names_are_read() {
    let file_from_stage = Quat::from_rotation_x(FRAC_PI_2) * Quat::from_rotation_y(PI);
    Dialect { file_from_stage, ..Dialect::default() }.assert_reads("Z up", 0.1);
    Dialect { six_channels: true, ..Dialect::default() }.assert_reads("six channels", 0.1);
    for family in (0..FAMILIES.len()).filter(|&family| FAMILIES[family].name_of(Bone::Neck).is_some()) {
        Dialect { family, ..Dialect::default() }.assert_reads(FAMILIES[family].name, 0.1);
    }
}

#[test]
fn a_zero_pose_need_not_be_a_t_pose_or_even_stand() {
    let arms_down = PerBone::from_fn(|bone| match bone.on(Side::Left) {
        Bone::LeftUpperArm => Quat::from_rotation_z(-FRAC_PI_2 * bone.side().unwrap().sign()),
        _ => Quat::IDENTITY,
    });
    Dialect { zero_pose: arms_down, ..Dialect::default() }.assert_reads("arms down", 0.1);
    let is_root = |bone: Bone| matches!(bone.on(Side::Left), Bone::LeftUpperArm | Bone::LeftUpperLeg);
    let zero_pose = PerBone::from_fn(|bone| if is_root(bone) { a_pose()[bone] } else { Quat::IDENTITY });
    Dialect { zero_pose, ..Dialect::default() }.assert_reads("A-pose", 4.0);

    // Every bone along one axis, as when a rig's joint orientations are dropped.
    let heap = PerBone::from_fn(|bone| match bone {
        Bone::Spine | Bone::LeftUpperLeg | Bone::RightUpperLeg => Quat::from_rotation_z(FRAC_PI_2),
        Bone::LeftUpperArm => Quat::from_rotation_y(PI),
        _ => Quat::IDENTITY,
    });
    Dialect { zero_pose: heap, ..Dialect::default() }.assert_reads("a heap", 3.0);
}

#[test]
fn a_body_that_lies_down_throughout_is_not_stood_up() {
    let motion = |frame| {
        let mut pose = waving(frame);
        (pose.hips_m, pose.local[Bone::Hips]) = (vec3(0.0, 0.12, 0.0), Quat::from_rotation_x(-FRAC_PI_2));
        (pose.local[Bone::RightUpperLeg], pose.local[Bone::LeftLowerArm]) = (Quat::IDENTITY, Quat::IDENTITY);
        pose.local[Bone::RightLowerArm] = Quat::IDENTITY;
        pose
    };
    let take = parse_bvh(Dialect { motion, ..Dialect::default() }.write().as_bytes()).unwrap();
    assert!((take.frames[5].pose.local[Bone::Hips] * Vec3::Y).distance(Vec3::NEG_Z) < 0.01);
}

#[test]
fn a_calibration_frame_is_measured_but_not_played() {
    let motion = |frame| if frame == 0 { BodyPose::rest(&Proportions::default()) } else { waving(frame) };
    let capture = parse_bvh(Dialect { motion, zero_pose: a_pose(), ..Dialect::default() }.write().as_bytes()).unwrap();
    assert_eq!(capture.frames[0], capture.frames[1]);
    // With no end sites, nothing shows where a fingertip points.
    for (bone, &rotation) in capture.frames[9].pose.local.iter().filter(|(bone, _)| !bone.name().ends_with("Distal")) {
        assert!(degrees_between(rotation, waving(9).local[bone]) < 0.1, "{bone:?}");
    }
}

#[test]
fn untidy_text_gives_the_clean_result() {
    let text = Dialect { frames: 5, ..Dialect::default() }.write();
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    let (hierarchy, rows) = text.split_at(text.find("0.033333").unwrap());
    let forms = [
        text.replace('\n', "\r\n").into_bytes(),
        text.replace('\n', "\r").into_bytes(),
        text.replace('\n', "\n \t\n").into_bytes(),
        text.replace(' ', "\t").into_bytes(),
        text.replace('.', ",").into_bytes(),
        text.replace("\n{", "{").into_bytes(),
        text.replace("Frames: 5", "Frames:999999999").into_bytes(),
        text.replace("Frames: 5", "Frames : 2").into_bytes(),
        text.to_uppercase().into_bytes(),
        text.to_lowercase().into_bytes(),
        text.trim_end().into(),
        format!("\u{feff}\n{text}\u{1a}").into_bytes(),
        format!("{text}1.5 2.5 -").into_bytes(),
        format!("{hierarchy}{}", rows.replace(' ', "\n")).into_bytes(),
        utf16(&text, u16::to_le_bytes),
        utf16(&format!("\u{feff}{text}"), u16::to_be_bytes),
    ];
    let clean = parse_bvh(text.as_bytes()).unwrap();
    for (index, form) in forms.iter().enumerate() {
        assert!(
            parse_motion(form, None).unwrap_or_else(|error| panic!("form {index}: {error}")) == clean,
            "form {index}"
        );
    }
}

#[test]
fn a_fault_is_reported_with_its_line() {
    let text = Dialect { frames: 5, ..Dialect::default() }.write();
    let lines: Vec<&str> = text.lines().collect();
    let with_line =
        |at: usize, line: &str| parse_bvh([&lines[..at - 1], &[line], &lines[at..]].concat().join("\r\n").as_bytes());
    let row = lines.len() - 2;
    assert_refused(with_line(4, "OFFSET 0 nan 0"), &["line 4", "number", "nan"]);
    assert_refused(with_line(5, "CHANNELS 1 Wrotation"), &["line 5", "Wrotation"]);
    assert_refused(with_line(5, "CHANNELS 4000000000"), &["line 5"]);
    assert_refused(with_line(row - 3, "Frame Time: 0"), &[&format!("line {}", row - 3), "Frame Time"]);
    assert_refused(with_line(row, "1 2 3"), &[&format!("line {row}"), "3 numbers", "159 channels"]);
    assert_refused(with_line(row, "1 2 1e39"), &[&format!("line {row}"), "1e39"]);
    let far_away = format!("9e8 {}", lines[row - 1].split_once(' ').unwrap().1);
    assert_refused(with_line(row, &far_away), &["frame 3", "from the origin"]);
    assert_refused(parse_bvh(&text.as_bytes()[..300]), &["line "]);
    assert_refused(parse_bvh(format!("HIERARCHY {}", "JOINT a {".repeat(100_000)).as_bytes()), &["limit"]);
}

#[test]
fn what_echoform_writes_reads_back_unchanged() {
    for scale in [0.3, 1.0, 2.0] {
        let pose = |frame| BodyPose { hips_m: waving(frame).hips_m * scale + Vec3::Y * 0.3, ..waving(frame) };
        let frames = (0..20).map(|frame| TakeFrame { pose: pose(frame), ..TakeFrame::default() }).collect();
        let mut take = Take { fps: 72.0, proportions: Proportions::default().scaled(scale), frames, ..Take::default() };
        take.add_marker(0.1, "hit");
        let bvh = |units| {
            let mut file = Vec::new();
            export::bvh(&take, units, &mut file, &mut |_| Ok(())).unwrap();
            file
        };
        let vrma = export::vrma(&take, "wave").unwrap();
        assert_eq!(parse_motion(&vrma, Some("WAVE")).unwrap().markers, take.markers);
        assert_refused(parse_motion(&vrma, Some("wove")), &["\"wove\"", "\"wave\""]);
        for file in [bvh(export::Units::Metres), bvh(export::Units::Centimetres), vrma] {
            let read = parse_motion(&file, None).unwrap();
            assert_eq!((read.fps, read.frames.len()), (72.0, 20));
            for bone in Bone::ALL {
                assert!(read.proportions.offsets_m[bone].distance(take.proportions.offsets_m[bone]) < 1e-4, "{bone:?}");
                assert!(degrees_between(read.frames[13].pose.local[bone], pose(13).local[bone]) < 0.05, "{bone:?}");
            }
            assert!(read.frames[13].pose.hips_m.distance(pose(13).hips_m) < 1e-4);
        }
    }
}

#[test]
fn an_elbow_that_hinges_askew_does_not_wring_the_upper_arm() {
    // The same joints and hands, from a rig whose arms are rolled half a radian in its zero pose.
    let motion = |frame| {
        let (mut pose, roll) = (waving(frame), Quat::from_rotation_x(0.5));
        pose.local[Bone::LeftUpperArm] *= roll;
        pose.local[Bone::LeftLowerArm] = roll.conjugate() * pose.local[Bone::LeftLowerArm] * roll;
        pose.local[Bone::LeftHand] = roll.conjugate();
        pose
    };
    let take = parse_bvh(Dialect { motion, ..Dialect::default() }.write().as_bytes()).unwrap();
    for bone in [Bone::LeftUpperArm, Bone::LeftLowerArm, Bone::LeftHand] {
        assert!(degrees_between(take.frames[9].pose.local[bone], waving(9).local[bone]) < 0.1, "{bone:?}");
    }
}

#[test]
fn a_dancer_on_tiptoe_stays_on_tiptoe() {
    let motion = |frame| {
        let mut pose = waving(frame);
        pose.local[Bone::LeftFoot] = Quat::from_rotation_x(-0.55);
        pose
    };
    let take = parse_bvh(Dialect { motion, ..Dialect::default() }.write().as_bytes()).unwrap();
    let joints = take.frames[20].pose.joints(&take.proportions);
    assert!(degrees_between(take.frames[20].pose.local[Bone::LeftFoot], Quat::from_rotation_x(-0.55)) < 0.1);
    assert!((joints[Bone::LeftToes].position.y - 0.02).abs() < 0.01);
}
