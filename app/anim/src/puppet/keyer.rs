//! Turns poses and faces into keys for an avatar's own nodes.

use echoform_assets::export::Keyframe;
use echoform_assets::{Avatar, BodyPose, Face};

use super::springs::STEP_S;
use super::{LONGEST_FRAME_S, Moment, Puppet, Puppetry};
use crate::retarget::Locals;

/// Before the first frame, hair hangs for this many steps, so that a clip does not start with it falling.
const SETTLING_STEPS: usize = 120;

/// Makes the frames of one animation for [`echoform_assets::export::Glb`].
#[derive(Clone, Debug)]
pub struct Keyer {
    puppet: Puppet,
    locals: Locals,
    rest_weights: Vec<Vec<f32>>,
    keyframe: Keyframe,
    /// The time between frames, if springs and constraints are keyed.
    baked_dt_s: Option<f32>,
    has_seen_a_face: bool,
}

impl Keyer {
    /// With `bake`, springs and constraints move too.
    pub fn new(avatar: &Avatar, fps: f64, bake: bool) -> Keyer {
        let puppetry = Puppetry::new(avatar);
        let followers = puppetry.springs.joint_nodes().chain(puppetry.constraints.nodes()).filter(|_| bake);
        let locals = Locals::new(&puppetry.retarget, puppetry.gaze.eye_nodes().chain(followers));
        let keyframe =
            Keyframe { locals: locals.at_rest(&puppetry.retarget), is_baked: bake, ..Keyframe::rest(&avatar.model) };
        let mut puppet = Puppet::new(puppetry.into());
        let dt_s = (1.0 / fps) as f32;
        puppet.swing.is_in_step = (dt_s / STEP_S - (dt_s / STEP_S).round()).abs() < 1e-6;
        let baked_dt_s = bake.then_some(dt_s.min(LONGEST_FRAME_S));
        Keyer { puppet, locals, rest_weights: keyframe.weights.clone(), keyframe, baked_dt_s, has_seen_a_face: false }
    }

    /// The next frame, for a pose that has been fitted to the avatar, as by [`crate::Retarget::fit`].
    pub fn key(&mut self, pose: &BodyPose, face: &Face) -> &mut Keyframe {
        let pose = (*pose).into();
        self.has_seen_a_face |= *face != Face::REST;
        match self.baked_dt_s {
            None => self.puppet.pose(&pose, face),
            Some(dt_s) => {
                let (updates, dt_s) = if self.puppet.last.is_none() { (1 + SETTLING_STEPS, STEP_S) } else { (1, dt_s) };
                (0..updates)
                    .for_each(|_| self.puppet.update(&pose, face, Moment { dt_s, swings: true, ..Moment::default() }));
            }
        }
        self.locals.update(&self.puppet.puppetry.retarget, self.puppet.stage_from_nodes(), &mut self.keyframe.locals);
        for (node, (weights, rest_weights)) in self.keyframe.weights.iter_mut().zip(&self.rest_weights).enumerate() {
            for ((weight, rest), change) in weights.iter_mut().zip(rest_weights).zip(self.puppet.morph_weights(node)) {
                *weight = rest + change;
            }
        }
        &mut self.keyframe
    }

    /// Whether a face has moved that the avatar has nothing to show with.
    pub fn has_lost_a_face(&self) -> bool {
        self.has_seen_a_face && !self.puppet.puppetry.has_face()
    }
}
