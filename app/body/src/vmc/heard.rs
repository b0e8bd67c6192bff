//! What one sender has said, and the habits of real senders.

use echoform_assets::{Bone, Face, PerBone, Rigid, Side};
use glam::{EulerRot, Quat, Vec2};
use rosc::OscType;

use super::osc::{address, arguments, numbers};
use super::unity::{EYES, LOOKS, flipped};
use crate::RawRemote;
use crate::sources::raw::checked;

/// A bone or a face that has not been sent for this long is no longer tracked.
pub(super) const STALE_S: f64 = 0.5;

/// A message that we act on.
pub(super) enum Said {
    Time(f32),
    Root(Rigid),
    Bone(String, Rigid),
    Weight(String, f32),
    Apply,
}

impl Said {
    /// `None` for a message that means nothing to us, such as the path of the sender's model, which is never read.
    /// `Some(None)` for one of ours whose arguments are wrong.
    pub(super) fn read(message: &[u8]) -> Option<Option<Said>> {
        let named = || match arguments(message)?.split_first()? {
            (OscType::String(name), rest) => Some((name.clone(), rest.to_vec())),
            _ => None,
        };
        let posed = || named().and_then(|(name, rest)| Some((name, flipped(checked(numbers(&rest)?)?))));
        Some(match address(message).strip_prefix(b"/VMC/Ext/")? {
            b"T" => arguments(message).and_then(|args| numbers(&args)).map(|[time_s]| Said::Time(time_s)),
            b"Root/Pos" => posed().map(|(_, pose)| Said::Root(pose)),
            b"Bone/Pos" => posed().map(|(name, pose)| Said::Bone(name, pose)),
            b"Blend/Val" => named().and_then(|(name, rest)| numbers(&rest).map(|[weight]| Said::Weight(name, weight))),
            b"Blend/Apply" => Some(Said::Apply),
            _ => return None,
        })
    }
}

/// A pose, and when it was heard.
type Stamped = Option<(Rigid, f64)>;

#[derive(Clone, Copy, Debug, Default)]
struct Weights {
    face: Face,
    /// In the order of [`LOOKS`].
    looks: [f32; 4],
}

#[derive(Clone, Debug, Default)]
pub(super) struct Heard {
    /// By VRM 1.0's names, whatever the sender meant by them.
    bones: PerBone<Stamped>,
    /// VRM 0.x's name for the middle of each thumb.
    thumb_intermediates: [Stamped; 2],
    eye: Stamped,
    root: Rigid,
    /// Undoes a root that began turned right round, as some senders turn it for Warudo and VNyan.
    turn_back: Option<Quat>,
    pending: Weights,
    weights: Option<(Weights, f64)>,
    /// Until a sender is known to say `Apply`, its weights count as they come.
    applies: bool,
}

impl Heard {
    pub(super) fn note(&mut self, said: Said, now_s: f64) {
        match said {
            Said::Time(_) => {}
            Said::Root(root) => {
                let half_turn = Quat::from_xyzw(0.0, 1.0, 0.0, 0.0);
                let is_turned = root.rotation.dot(half_turn).abs() > 0.9999;
                let back = *self.turn_back.get_or_insert(if is_turned { half_turn } else { Quat::IDENTITY });
                self.root = Rigid::new(back * root.position, back * root.rotation);
            }
            Said::Bone(name, pose) => {
                let side_named = |names: [&str; 2]| names.iter().position(|it| it.eq_ignore_ascii_case(&name));
                if let Some(bone) = Bone::from_name(&name) {
                    self.bones[bone] = Some((pose, now_s));
                } else if let Some(side) = side_named(["LeftThumbIntermediate", "RightThumbIntermediate"]) {
                    self.thumb_intermediates[side] = Some((pose, now_s));
                } else if side_named(EYES).is_some() {
                    self.eye = Some((pose, now_s));
                }
            }
            Said::Weight(name, weight) => {
                match LOOKS.iter().position(|look| look.eq_ignore_ascii_case(&name)) {
                    Some(look) => self.pending.looks[look] = weight.clamp(0.0, 1.0),
                    None => _ = self.pending.face.set_named(&name, weight),
                }
                if !self.applies {
                    self.weights = Some((self.pending, now_s));
                }
            }
            Said::Apply => (self.weights, self.applies) = (Some((self.pending, now_s)), true),
        }
    }

    pub(super) fn latest(&self, now_s: f64) -> Option<RawRemote> {
        let fresh = |stamped: Stamped| stamped.filter(|(_, at_s)| now_s - at_s < STALE_S).map(|(pose, _)| pose);
        let mut bones = PerBone(self.bones.0.map(fresh));
        for side in Side::BOTH {
            // `ThumbProximal` is the first bone in VRM 0.x, and the second in 1.0.
            let [first, second, _] = Bone::fingers(side)[0];
            if let Some(middle) = fresh(self.thumb_intermediates[side as usize]) {
                (bones[first], bones[second]) = (bones[second], Some(middle));
            }
        }
        bones[Bone::Hips] = bones[Bone::Hips].map(|hips| self.root * hips);
        let weights = self.weights.filter(|(_, at_s)| now_s - at_s < STALE_S).map(|(weights, _)| weights);
        // A sender of bones alone has a face only while it turns the eyes.
        let face = Some(face(weights.unwrap_or_default(), fresh(self.eye)));
        let face = face.filter(|face| weights.is_some() || face.gaze_rad != Vec2::ZERO);
        let remote = RawRemote { bones: PerBone(bones.0.map(|pose| pose.map(Rigid::to_array))), face, _more: () };
        (remote != RawRemote::default()).then_some(remote)
    }
}

/// The gaze comes from the presets, or else ARKit's shapes, or else an eye's bone, which turns the least.
fn face(Weights { face, looks: [left, right, down, up] }: Weights, eye: Option<Rigid>) -> Face {
    let face = Face { gaze_rad: Vec2::new(left - right, down - up) * Face::FULL_GAZE_RAD, ..face }.shapes_as_gaze();
    if face.gaze_rad != Vec2::ZERO {
        return face;
    }
    let (yaw_rad, pitch_rad, _) = eye.unwrap_or_default().rotation.to_euler(EulerRot::YXZ);
    Face { gaze_rad: Vec2::new(yaw_rad, -pitch_rad), ..face }
}
