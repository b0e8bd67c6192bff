//! What is known of a body at one instant, whatever tracked it.

use std::f32::consts::FRAC_1_SQRT_2;

use echoform_assets::{BodyPose, Bone, BoneMask, Face, Proportions, Rigid, Side};
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::{Emotion, Fingers};

/// How many bones are not fingers. They come first in [`Bone::ALL`].
pub(crate) const BODY_BONES: usize = Bone::LeftThumbMetacarpal as usize;

/// The bones that [`Tracking::set_joint`] holds: all but the head, the hands and the fingers.
pub(crate) const INNER_BONES: BoneMask =
    BoneMask(((1 << BODY_BONES) - 1) & !BoneMask::NONE.with(Bone::Head).with(Bone::LeftHand).with(Bone::RightHand).0);

/// Both legs.
pub(crate) const LEGS: BoneMask =
    BoneMask(BoneMask::subtree(Bone::LeftUpperLeg).0 | BoneMask::subtree(Bone::RightUpperLeg).0);

/// One sample of tracking, in stage space. Every source makes these, and any part may be missing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tracking {
    /// On the source's own clock.
    pub time_s: f64,
    /// Between the eyes, with -Z ahead.
    pub head: Option<Rigid>,
    /// Left and right, with -Z to the fingertips and +Y out of the back of the hand.
    pub wrists: [Option<Rigid>; 2],
    /// Left and right.
    pub fingers: [Option<Fingers>; 2],
    /// The performer's skeleton, if the source has one.
    pub proportions: Option<Proportions>,
    /// The performer's standing eye height, if the source knows it.
    pub eye_height_m: Option<f32>,
    /// The distance between the performer's wrists in a T-pose, if the source knows it.
    pub wrist_span_m: Option<f32>,
    /// The bones that are given here but were not seen, such as a Quest's legs or a hand held through a dropout.
    pub guessed: BoneMask,
    /// Changes whenever the joints start to come from elsewhere, so that the estimator eases across.
    pub generation: u8,
    joints: [Rigid; BODY_BONES],
    known: BoneMask,
    // New fields go last, for formats that store them by position.
    /// The face and the gaze.
    #[serde(default)]
    pub face: Option<Face>,
    /// The emotion that the player is asking for, as with a gesture.
    #[serde(default)]
    pub expression: Option<Emotion>,
    /// Whether `proportions` are a runtime's guess at the player, and not a recording's fact.
    #[serde(default)]
    pub(crate) size_is_guessed: bool,
}

impl Tracking {
    /// A head alone, 1.65 m above the origin and looking along -Z.
    pub fn standing(time_s: f64) -> Tracking {
        Tracking::three_point(time_s, Rigid::new(Vec3::new(0.0, 1.65, 0.0), Quat::IDENTITY), [None; 2])
    }

    /// A head and wrists.
    pub fn three_point(time_s: f64, head: Rigid, wrists: [Option<Rigid>; 2]) -> Tracking {
        Tracking { time_s, head: Some(head), wrists, ..Tracking::default() }
    }

    /// A body tracked in full, as a motion file gives one.
    pub fn from_pose(pose: &BodyPose, proportions: &Proportions, time_s: f64) -> Tracking {
        let joints = pose.joints(proportions);
        let head = joints[Bone::Head];
        Tracking {
            time_s,
            head: Some(Rigid::new(head.transform_point(proportions.eyes_from_head_m), head.rotation)),
            wrists: Side::BOTH.map(|side| Some(wrist_from_hand_joint(joints[Bone::LeftHand.on(side)], side))),
            fingers: Side::BOTH.map(|side| Some(Fingers::of(pose, side))),
            proportions: Some(*proportions),
            joints: std::array::from_fn(|index| joints.0[index]),
            known: INNER_BONES,
            ..Tracking::default()
        }
    }

    /// A joint of the trunk, arms or legs, with its normalised rotation. The head, wrists and fingers have fields.
    pub fn joint(&self, bone: Bone) -> Option<Rigid> {
        self.known_joints().contains(bone).then(|| self.joints[bone as usize])
    }

    /// Gives or withdraws a joint. It does nothing for the head, the hands and the fingers.
    pub fn set_joint(&mut self, bone: Bone, joint: Option<Rigid>) {
        if INNER_BONES.contains(bone) {
            self.known.set(bone, joint.is_some());
            self.joints[bone as usize] = joint.unwrap_or_default();
        }
    }

    /// The bones for which [`Tracking::joint`] has an answer.
    pub fn known_joints(&self) -> BoneMask {
        self.known & INNER_BONES
    }

    /// Any bone but a finger: the eyes for the head, and the wrist, in its own axes, for a hand.
    pub fn point(&self, bone: Bone) -> Option<Rigid> {
        match bone {
            Bone::Head => self.head,
            Bone::LeftHand => self.wrists[0],
            Bone::RightHand => self.wrists[1],
            _ => self.joint(bone),
        }
    }

    /// Gives or withdraws what [`Tracking::point`] returns.
    pub fn set_point(&mut self, bone: Bone, point: Option<Rigid>) {
        match bone {
            Bone::Head => self.head = point,
            Bone::LeftHand => self.wrists[0] = point,
            Bone::RightHand => self.wrists[1] = point,
            _ => self.set_joint(bone, point),
        }
    }

    /// The bones that were really seen.
    pub fn tracked(&self) -> BoneMask {
        const HANDS: [BoneMask; 2] = [BoneMask::subtree(Bone::LeftHand), BoneMask::subtree(Bone::RightHand)];
        let mut given = self.known_joints();
        given.set(Bone::Head, self.head.is_some());
        for side in Side::BOTH {
            if self.fingers[side as usize].is_some() {
                given = given | HANDS[side as usize];
            }
            given.set(Bone::LeftHand.on(side), self.wrists[side as usize].is_some());
        }
        given & !self.guessed
    }

    /// Part of the way to `other`. What only one of the two has comes from the nearer sample.
    pub fn lerp(&self, other: &Tracking, fraction: f32) -> Tracking {
        let mut between = if fraction < 0.5 { *self } else { *other };
        between.time_s = self.time_s + (other.time_s - self.time_s) * f64::from(fraction);
        for &bone in &Bone::ALL[..BODY_BONES] {
            if let (Some(from), Some(to)) = (self.point(bone), other.point(bone)) {
                between.set_point(bone, Some(from.lerp(to, fraction)));
            }
        }
        for side in 0..2 {
            if let (Some(from), Some(to)) = (&self.fingers[side], &other.fingers[side]) {
                between.fingers[side] = Some(from.lerp(to, fraction));
            }
        }
        if let (Some(from), Some(to)) = (&self.face, &other.face) {
            between.face = Some(from.lerp(to, fraction));
        }
        between
    }

    /// The same sample in another space.
    pub fn transformed(mut self, new_from_old: Rigid) -> Tracking {
        for &bone in &Bone::ALL[..BODY_BONES] {
            self.set_point(bone, self.point(bone).map(|point| new_from_old * point));
        }
        self
    }
}

/// How a wrist's axes lie in the T-pose.
fn wrist_at_rest(side: Side) -> Quat {
    Quat::from_xyzw(0.0, -side.sign() * FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2)
}

/// A hand joint with a normalised rotation, in the axes of [`Tracking::wrists`].
pub fn wrist_from_hand_joint(joint: Rigid, side: Side) -> Rigid {
    Rigid::new(joint.position, joint.rotation * wrist_at_rest(side))
}

/// One of [`Tracking::wrists`] as a hand joint with a normalised rotation.
pub fn hand_joint_from_wrist(wrist: Rigid, side: Side) -> Rigid {
    Rigid::new(wrist.position, wrist.rotation * wrist_at_rest(side).conjugate())
}

pub(crate) fn is_plausible(proportions: &Proportions) -> bool {
    let offsets = proportions.offsets_m.0.iter().chain([&proportions.eyes_from_head_m]);
    offsets.map(|offset| offset.length_squared()).sum::<f32>() < 1e4 && proportions.eye_height_m() > 0.05
}

/// The distance between the wrists, if they are held out to the sides at about shoulder height.
pub(crate) fn t_pose_span_m(tracking: &Tracking) -> Option<f32> {
    let (head, [left, right]) = (tracking.head?.position, tracking.wrists);
    let (left, right) = (left?.position, right?.position);
    let raised = [left, right].iter().all(|wrist| (0.72..1.0).contains(&(wrist.y / head.y)));
    let centred = left.midpoint(right).distance(head) < 0.25 * head.y;
    Some(left.distance(right)).filter(|span_m| raised && centred && (0.68..1.05).contains(&(span_m / head.y)))
}
