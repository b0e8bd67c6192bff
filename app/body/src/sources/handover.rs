//! Hides the step in a hand when it goes from one source to another.

use bytemuck::Zeroable;
use echoform_assets::{Rigid, Side};

use crate::math::{Glide, smoothstep};
use crate::{Fingers, Tracking};

const SWITCH_S: f32 = 0.3;

/// One hand's way from an old source to a new one.
#[derive(Clone, Debug)]
pub(super) struct Hand {
    wrist: Option<Rigid>,
    glide: Glide,
    fingers: Option<Fingers>,
    old_fingers: Fingers,
    switching_s: f32,
}

impl Default for Hand {
    fn default() -> Hand {
        Hand { wrist: None, glide: Glide::zeroed(), fingers: None, old_fingers: Fingers::default(), switching_s: 0.0 }
    }
}

impl Hand {
    pub(super) fn ease(&mut self, switched: bool, side: Side, tracking: &mut Tracking, dt_s: f32) {
        let (wrist, fingers) = (&mut tracking.wrists[side as usize], &mut tracking.fingers[side as usize]);
        if switched {
            self.glide = self.wrist.zip(*wrist).map_or(Glide::zeroed(), |(from, to)| Glide::new(from, to));
            (self.old_fingers, self.switching_s) = self.fingers.map_or(Default::default(), |old| (old, SWITCH_S));
        }
        self.switching_s = (self.switching_s - dt_s).max(0.0);
        *wrist = wrist.map(|wrist| self.glide.apply(wrist, dt_s, SWITCH_S));
        if let Some(fingers) = fingers.as_mut().filter(|_| self.switching_s > 0.0) {
            *fingers = fingers.lerp(&self.old_fingers, smoothstep(0.0, SWITCH_S, self.switching_s));
        }
        (self.wrist, self.fingers) = (*wrist, *fingers);
    }
}
