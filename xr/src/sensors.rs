//! Fills in a frame's [`Input`] from the actions and from the trackers, which come and go with their permissions.

use crate::actions::Actions;
use crate::body::BodyTracker;
use crate::error::During;
use crate::face::FaceTracker;
use crate::hands::HandTracker;
use crate::stage::Locator;
use crate::{BodyStatus, Capabilities, ControllerKind, FaceSensors, FaceStatus, Input, Result, Side};

pub(crate) struct Sensors {
    session: openxr::Session<openxr::Vulkan>,
    offered: Capabilities,
    pub actions: Actions,
    pub input: Input,
    hands: [Option<HandTracker>; 2],
    /// Whether each side's simple controller is really a bare hand.
    bare: [bool; 2],
    body: Option<BodyTracker>,
    body_height_m: Option<f32>,
    face: Option<FaceTracker>,
    allowed: FaceSensors,
}

impl Sensors {
    pub fn new(session: &openxr::Session<openxr::Vulkan>, offered: &Capabilities) -> Result<Sensors> {
        let mut sensors = Sensors {
            session: session.clone(),
            offered: offered.clone(),
            actions: Actions::new(session, offered).during("creating the actions")?,
            input: Input::default(),
            hands: [None, None],
            bare: [false; 2],
            body: None,
            body_height_m: None,
            face: None,
            allowed: FaceSensors::default(),
        };
        sensors.create_missing_trackers();
        Ok(sensors)
    }

    pub fn create_missing_trackers(&mut self) {
        for side in [Side::Left, Side::Right] {
            if self.offered.hands && self.hands[side as usize].is_none() {
                self.hands[side as usize] = HandTracker::new(&self.session, side);
            }
        }
        if self.body.is_none() {
            let created = BodyTracker::new(&self.session, &self.offered);
            self.input.body.status = created.as_ref().err().copied().unwrap_or(BodyStatus::Inactive);
            self.body = created.ok();
            if self.body_height_m.is_some() {
                self.set_body_height(self.body_height_m);
            }
        }
        if self.face.is_none() {
            self.create_face_tracker();
        }
    }

    fn create_face_tracker(&mut self) {
        // The old one goes first, because a process can have only one.
        (self.face, self.input.face) = (None, None);
        let created = FaceTracker::new(&self.session, &self.offered, self.allowed);
        self.input.face_status = created.as_ref().err().copied().unwrap_or(FaceStatus::Inactive);
        self.face = created.ok();
    }

    pub fn allow(&mut self, allowed: FaceSensors) {
        let before = std::mem::replace(&mut self.allowed, allowed);
        if (before.camera, before.microphone) != (allowed.camera, allowed.microphone) {
            self.create_face_tracker();
        }
    }

    pub fn set_body_height(&mut self, height_m: Option<f32>) -> bool {
        self.body_height_m = height_m;
        self.body.as_ref().is_some_and(|body| body.set_height(height_m))
    }

    /// Reads everything but the head. Returns whether there is focus, which the actions may deny before an event does.
    pub fn read(&mut self, locator: &Locator, focused: bool) -> Result<bool> {
        let focused = self.actions.sync(self.allowed.gaze).during("xrSyncActions")? && focused;
        let input = &mut self.input;
        if !focused {
            (input.controllers, input.hands, input.trackers, input.face, input.gaze) = Default::default();
            if input.body.status == BodyStatus::Active {
                input.body.status = BodyStatus::Inactive;
            }
            if input.face_status == FaceStatus::Active {
                input.face_status = FaceStatus::Inactive;
            }
            return Ok(false);
        }
        self.actions.read(locator, input).during("reading the controllers")?;
        for (side, tracker) in self.hands.iter_mut().enumerate() {
            let controller = input.controllers[side].as_ref();
            input.hands[side] = tracker.as_mut().and_then(|tracker| tracker.locate(locator, input.head, controller));
            // A Quest offers a bare hand as a simple controller too, and puts that at the head when it loses the hand.
            let is_seen = input.hands[side].is_some_and(|hand| !hand.from_controller);
            self.bare[side] = controller.is_some_and(|controller| controller.kind == ControllerKind::Simple)
                && (self.bare[side] || is_seen || cfg!(target_os = "android"));
            input.controllers[side].take_if(|_| self.bare[side]);
        }
        if let Some(tracker) = &mut self.body {
            tracker.locate(locator, &mut input.body);
        }
        if let Some(tracker) = &mut self.face {
            let face = tracker.read(locator.time, self.allowed.gaze);
            (input.face, input.face_status) = (face.ok(), face.err().unwrap_or(FaceStatus::Active));
        }
        input.gaze = if self.allowed.gaze { self.actions.gaze(locator) } else { None };
        Ok(true)
    }
}
