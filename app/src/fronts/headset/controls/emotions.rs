//! The gesture for the face's presets: the main trigger pulled with the grip open, and a push of that stick.
//!
//! A fist pulls the trigger and the grip together, so a performer does not make this by accident.

use echoform_body::Emotion;
use echoform_xr::{Controller, ControllerKind};
use glam::Vec2;

const PULLED: f32 = 0.8;
const OPEN_GRIP: f32 = 0.2;
const PUSHED: f32 = 0.7;
const RESTING: f32 = 0.3;

/// A preset is held until it is chosen again, so that the hands are free meanwhile.
#[derive(Clone, Copy, Debug, Default)]
pub struct Emotions {
    pub held: Option<Emotion>,
    /// The stick is the gesture's, from the trigger's pull until the stick is back at rest.
    has_stick: bool,
    /// This push has made its choice.
    is_spent: bool,
}

impl Emotions {
    /// Gives the controller as the other controls should see it, and what to tell the player if they have chosen.
    pub fn read(&mut self, mut controller: Controller, on_panel: bool) -> (Controller, Option<&'static str>) {
        let stick = Vec2::from(controller.stick);
        // A thumb that merely rests on a wand's pad pushes nothing.
        let push =
            if controller.kind == ControllerKind::Vive && !controller.stick_click { 0.0 } else { stick.length() };
        let is_resting = push < RESTING && !controller.stick_click;
        if is_resting {
            self.has_stick = controller.trigger > PULLED && controller.squeeze < OPEN_GRIP && !on_panel;
            self.is_spent = false;
        }
        if !self.has_stick {
            return (controller, None);
        }
        let mut notice = None;
        if !self.is_spent && (push > PUSHED || controller.stick_click) {
            let (chosen, name) = match stick {
                _ if push < 0.5 => (Emotion::Relaxed, "Relaxed"),
                Vec2 { x, y } if y > x.abs() => (Emotion::Happy, "Happy"),
                Vec2 { x, y } if -y > x.abs() => (Emotion::Sad, "Sad"),
                Vec2 { x, .. } if x < 0.0 => (Emotion::Angry, "Angry"),
                _ => (Emotion::Surprised, "Surprised"),
            };
            (self.held, self.is_spent) = (Some(chosen).filter(|_| self.held != Some(chosen)), true);
            notice = Some(if self.held.is_some() { name } else { "Neutral" });
        }
        (controller.stick, controller.stick_click) = ([0.0; 2], false);
        (controller, notice)
    }
}
