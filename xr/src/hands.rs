//! `XR_EXT_hand_tracking`, and the pointing, pinching and grasping of a bare hand.

use std::ptr;

use glam::{Quat, Vec3};
use openxr::sys::{self, HandTrackingAimFlagsFB as AimFlags, Handle};

use crate::raw::{Complaint, blank, check, link};
use crate::stage::Locator;
use crate::{Controller, ControllerKind, Hand, Pose, Side, pose};

const PALM: usize = 0;
const THUMB_TIP: usize = 5;
const INDEX_KNUCKLE: usize = 7;
const INDEX_TIP: usize = 10;
/// The tip joints lie inside the fingers, so they stay this far apart in a firm pinch.
const PINCHED_M: f32 = 0.015;
const OPEN_M: f32 = 0.06;
/// The three joints of a finger bend this much in all when it hangs relaxed, and when it is closed round a handle.
const RELAXED_DEGREES: f32 = 60.0;
const CLOSED_DEGREES: f32 = 210.0;

pub(crate) struct HandTracker {
    instance: openxr::Instance,
    tracker: openxr::HandTracker,
    side: Side,
    complaint: Complaint,
}

impl HandTracker {
    pub fn new(session: &openxr::Session<openxr::Vulkan>, side: Side) -> Option<HandTracker> {
        let which = if side == Side::Left { openxr::Hand::LEFT } else { openxr::Hand::RIGHT };
        let extensions = session.instance().exts();
        // A tracker may only be asked for its source if it was made with a list of them. An Index's fingers are the second.
        let mut sources = [sys::HandTrackingDataSourceEXT::UNOBSTRUCTED, sys::HandTrackingDataSourceEXT::CONTROLLER];
        let wanted = sys::HandTrackingDataSourceInfoEXT {
            requested_data_source_count: sources.len() as u32,
            requested_data_sources: sources.as_mut_ptr(),
            ..blank!(sys::HandTrackingDataSourceInfoEXT)
        };
        let info = sys::HandTrackerCreateInfoEXT {
            next: extensions.ext_hand_tracking_data_source.map_or(ptr::null(), |_| ptr::from_ref(&wanted).cast()),
            hand: which,
            hand_joint_set: sys::HandJointSetEXT::DEFAULT,
            ..blank!(sys::HandTrackerCreateInfoEXT)
        };
        let (create, mut handle) = (extensions.ext_hand_tracking?.create_hand_tracker, sys::HandTrackerEXT::NULL);
        // SAFETY: the session is alive, and every pointer is to a local.
        let created = check(unsafe { create(session.as_raw(), &info, &mut handle) });
        created.inspect_err(|code| tracing::warn!("xrCreateHandTrackerEXT failed with XR_{code:?}")).ok()?;
        // SAFETY: the handle is a new one of this session, which nothing else owns.
        let tracker = unsafe { openxr::HandTracker::from_raw(session, handle) };
        Some(HandTracker { instance: session.instance().clone(), tracker, side, complaint: Complaint::default() })
    }

    /// A failure only means no hand: the frame calls report a lost session.
    pub fn locate(&mut self, locator: &Locator, head: Option<Pose>, controller: Option<&Controller>) -> Option<Hand> {
        let extensions = self.instance.exts();
        let mut source = blank!(sys::HandTrackingDataSourceStateEXT);
        let mut gestures = blank!(sys::HandTrackingAimStateFB);
        let mut chain = ptr::null_mut();
        if extensions.ext_hand_tracking_data_source.is_some() {
            link(&mut chain, &mut source, |it| &mut it.next);
        }
        if extensions.fb_hand_tracking_aim.is_some() {
            link(&mut chain, &mut gestures, |it| &mut it.next);
        }
        let mut joints = [sys::HandJointLocationEXT::default(); openxr::HAND_JOINT_COUNT];
        let mut found = sys::HandJointLocationsEXT {
            next: chain,
            joint_count: joints.len() as u32,
            joint_locations: joints.as_mut_ptr(),
            ..blank!(sys::HandJointLocationsEXT)
        };
        let info = sys::HandJointsLocateInfoEXT {
            base_space: locator.space.as_raw(),
            time: locator.time,
            ..blank!(sys::HandJointsLocateInfoEXT)
        };
        let locate = extensions.ext_hand_tracking?.locate_hand_joints;
        // SAFETY: the tracker and the space are alive, `joints` is as long as stated, and the chain is of locals.
        let located = check(unsafe { locate(self.tracker.as_raw(), &info, &mut found) });
        self.complaint.log("xrLocateHandJointsEXT", located).ok()?;
        if !bool::from(found.is_active) {
            return None;
        }

        let mut hand = Hand::default();
        for (joint, located) in hand.joints.iter_mut().zip(joints) {
            *joint = locator.to_stage(pose::sound(located.pose).filter(|_| pose::is_valid(located.location_flags))?);
        }
        hand.grasp = grasp(&hand.joints);
        hand.from_controller = if source.is_active.into() {
            source.data_source == sys::HandTrackingDataSourceEXT::CONTROLLER
        } else {
            // Runtimes offer a bare hand as the simple controller, too.
            controller.is_some_and(|controller| controller.kind != ControllerKind::Simple)
        };
        if gestures.status.contains(AimFlags::COMPUTED) {
            let aim = pose::sound(gestures.aim_pose).filter(|_| gestures.status.contains(AimFlags::VALID));
            hand.aim = aim.map(|aim| locator.to_stage(aim));
            let pinching = gestures.status.contains(AimFlags::INDEX_PINCHING);
            hand.pinch = if pinching { 1.0 } else { 0.5 * gestures.pinch_strength_index };
            hand.palm_to_face = gestures.status.contains(AimFlags::SYSTEM_GESTURE);
            hand.menu = gestures.status.contains(AimFlags::MENU_PRESSED);
        } else if let Some(head) = head {
            read_gestures(&mut hand, self.side, head);
        }
        Some(hand)
    }
}

/// How nearly the hand is a fist. Pointing and pinching often curl three fingers, so the index must close as well.
fn grasp(joints: &[Pose; 26]) -> f32 {
    let [index, middle, ring, little] = [0, 1, 2, 3].map(|finger| {
        let at = |joint: usize| pose::position(joints[INDEX_KNUCKLE - 1 + 5 * finger + joint]);
        let bones = [0, 1, 2, 3].map(|bone| (at(bone + 1) - at(bone)).try_normalize());
        let bends = bones.windows(2).filter_map(|pair| Some(pair[0]?.angle_between(pair[1]?)));
        bends.sum::<f32>().to_degrees()
    });
    let bend_degrees = index.min((middle + ring + little) / 3.0);
    ((bend_degrees - RELAXED_DEGREES) / (CLOSED_DEGREES - RELAXED_DEGREES)).clamp(0.0, 1.0)
}

/// Finds from the joints what `XR_FB_hand_tracking_aim` would have said.
fn read_gestures(hand: &mut Hand, side: Side, head: Pose) {
    let at = |joint: usize| pose::position(hand.joints[joint]);
    hand.pinch = ((OPEN_M - at(THUMB_TIP).distance(at(INDEX_TIP))) / (OPEN_M - PINCHED_M)).clamp(0.0, 1.0);

    // A ray from the shoulder through the knuckle holds still while the fingers close.
    let outward = if side == Side::Left { -1.0 } else { 1.0 };
    let shoulder = pose::position(head) + pose::heading(head) * Vec3::new(0.15 * outward, -0.2, 0.08);
    let direction = (at(INDEX_KNUCKLE) - shoulder).try_normalize();
    hand.aim = direction.map(|direction| pose::new(at(INDEX_KNUCKLE), Quat::from_rotation_arc(Vec3::NEG_Z, direction)));

    let out_of_palm = pose::rotation(hand.joints[PALM]) * Vec3::NEG_Y;
    hand.palm_to_face = out_of_palm.dot((pose::position(head) - at(PALM)).normalize_or_zero()) > 0.7;
    hand.menu = side == Side::Left && hand.palm_to_face && hand.pinch > 0.85;
}

#[cfg(test)]
mod tests {
    use super::*;

    fn held_out(side: Side, gap_m: f32, rotation: Quat) -> Hand {
        let centre = Vec3::new(if side == Side::Left { -0.15 } else { 0.15 }, 1.4, -0.5);
        let mut hand = Hand { joints: [pose::new(centre, rotation); 26], ..Hand::default() };
        hand.joints[THUMB_TIP][1] -= gap_m;
        read_gestures(&mut hand, side, pose::new(Vec3::Y * 1.6, Quat::IDENTITY));
        hand
    }

    /// A hand whose four fingers each bend by so many degrees at every joint.
    fn grasp_of(degrees: [f32; 4]) -> f32 {
        let mut joints = [pose::new(Vec3::ZERO, Quat::IDENTITY); 26];
        for (finger, degrees) in joints[INDEX_KNUCKLE - 1..].chunks_mut(5).zip(degrees) {
            for bone in 0..4 {
                let along_m = Quat::from_rotation_x(-degrees.to_radians() * bone as f32) * Vec3::NEG_Z * 0.03;
                finger[bone + 1] = pose::new(pose::position(finger[bone]) + along_m, Quat::IDENTITY);
            }
        }
        grasp(&joints)
    }

    #[test]
    fn a_fist_grasps_and_a_relaxed_pointing_or_pinching_hand_does_not() {
        assert_eq!(grasp_of([80.0; 4]), 1.0);
        assert_eq!(grasp_of([15.0; 4]), 0.0);
        assert_eq!(grasp_of([0.0, 80.0, 80.0, 80.0]), 0.0);
        assert!(grasp_of([40.0, 80.0, 80.0, 80.0]) < 0.5);
        assert_eq!(grasp(&[pose::UNKNOWN; 26]), 0.0);
    }

    #[test]
    fn pinching_does_not_move_the_ray() {
        let [open, pinched] = [0.08, 0.012].map(|gap_m| held_out(Side::Right, gap_m, Quat::IDENTITY));
        assert_eq!((open.pinch, pinched.pinch), (0.0, 1.0));
        assert_eq!(open.aim, pinched.aim);
        assert!((pose::rotation(open.aim.unwrap()) * Vec3::NEG_Z).abs_diff_eq(Vec3::NEG_Z, 1e-4));
    }

    #[test]
    fn only_a_left_pinch_with_the_palm_to_the_face_is_the_menu() {
        let to_face = Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2);
        assert!(held_out(Side::Left, 0.01, to_face).menu);
        assert!(!held_out(Side::Left, 0.08, to_face).menu);
        assert!(!held_out(Side::Left, 0.01, Quat::IDENTITY).menu);
        assert!(!held_out(Side::Right, 0.01, to_face).menu);
    }
}
