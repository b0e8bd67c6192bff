//! What a player can ask of the game. Keys, controller buttons, scripts and menu clicks all become a [`Command`].

use echoform_assets::{Rigid, Side};
use echoform_body::Emotion;
use glam::{Quat, Vec2, Vec3};
use serde::{Deserialize, Serialize};

/// One request, which takes effect in the next step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Command {
    /// Holds the movement stick at `[right, forward]`, each from -1 to 1, with no dead zone.
    Move(Vec2),
    /// Makes movement relative to a hand or camera with this rotation in the stage, or with `None` to the head.
    MoveRelativeTo(Option<Quat>),
    /// Turns about the head once. Positive is to the right.
    Turn {
        /// How far.
        degrees: f32,
    },
    /// Keeps turning about the head. Positive is to the right.
    TurnSmoothly {
        /// How fast; zero stops.
        degrees_per_s: f32,
    },
    /// Aims thrusts, animated throws and teleports along the -Z of this pose in the stage, or with `None` of the head.
    Aim(Option<Rigid>),
    /// Says that nobody's real arms are being tracked, so that they may swing with the legs.
    Puppet(bool),
    /// A button goes down.
    Press(Action),
    /// A button comes up.
    Release(Action),
    /// Lets every button and stick go without the effect that has: nothing is thrown and nobody teleports.
    Cancel,
    /// Puts the feet at this point of the world, at rest.
    Place(Vec3),
    /// Sets the velocity once, in world space and metres a second.
    Velocity(Vec3),
    /// Measures the player, who stands upright, with arms out if those are to be measured too.
    Calibrate,
    /// Dissolves every echo.
    DismissEchoes,
    /// Pauses and shows the state this many ticks before the newest, or the oldest if there are fewer.
    Scrub {
        /// Zero is the newest.
        ticks_back: usize,
    },
    /// As pressing a hand's grip, but it only takes what is in reach and calls no axe: for a bare hand, whose fist may
    /// be a punch. Releasing the grip throws.
    Grasp(Side),
    /// Holds an expression on the face until another is asked for, or with `None` relaxes it.
    Express(Option<Emotion>),
}

/// A button. Scripts name them in `snake_case`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Action {
    /// Jumps on landing while held; drops out of level flight.
    Jump,
    /// Winds up and thrusts toward the aim.
    Thrust,
    /// Plays the animated throw.
    Throw,
    /// Calls an axe back to the right hand.
    Recall,
    /// Closes the left hand on a nearby axe or prop, or calls an axe back; releasing throws it.
    GripLeft,
    /// The same for the right hand.
    GripRight,
    /// Shows the arc while held, and teleports on release.
    Teleport,
    /// Pauses or resumes.
    Pause,
    /// Goes back one tick a step while held.
    Rewind,
    /// While paused in the past, goes forward one tick a step while held.
    Forward,
    /// Turns the last seconds into an enemy.
    Echo,
}

impl Action {
    /// The grip of one hand.
    pub const fn grip(side: Side) -> Action {
        match side {
            Side::Left => Action::GripLeft,
            Side::Right => Action::GripRight,
        }
    }
}

/// The commands since the last step, gathered. None of this is part of the state.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Controls {
    pub stick: Vec2,
    pub stick_frame: Option<Quat>,
    pub turn_degrees_per_s: f32,
    pub aim: Option<Rigid>,
    pub puppet: bool,
    /// Waits for a step that is played.
    pub calibrate: bool,
    /// So does this.
    pub expression: Option<Option<Emotion>>,
    held: u32,
    pub once: Edges,
}

/// What a step uses once.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Edges {
    pressed: u32,
    released: u32,
    pub turn_degrees: f32,
    pub place: Option<Vec3>,
    pub velocity_mps: Option<Vec3>,
    pub scrub_ticks_back: Option<usize>,
    pub dismiss_echoes: bool,
    pub only_grasps: [bool; 2],
}

impl Controls {
    /// A command with a number that is not finite is dropped, so that none can reach the state.
    pub fn apply(&mut self, command: Command) {
        let bit = |action: Action| 1 << action as u32;
        match command {
            Command::Move(stick) if stick.is_finite() => self.stick = stick.clamp_length_max(1.0),
            Command::MoveRelativeTo(frame) => self.stick_frame = frame.filter(|frame| frame.is_finite()),
            Command::Turn { degrees } if degrees.is_finite() => self.once.turn_degrees += degrees % 360.0,
            Command::TurnSmoothly { degrees_per_s } if degrees_per_s.is_finite() => {
                self.turn_degrees_per_s = degrees_per_s;
            }
            Command::Aim(aim) => self.aim = aim.filter(|aim| aim.is_finite()),
            Command::Puppet(puppet) => self.puppet = puppet,
            Command::Press(action) => {
                self.held |= bit(action);
                self.once.pressed |= bit(action);
            }
            Command::Grasp(side) => {
                self.apply(Command::Press(Action::grip(side)));
                self.once.only_grasps[side as usize] = true;
            }
            Command::Release(action) => {
                self.once.released |= self.held & bit(action);
                self.held &= !bit(action);
            }
            Command::Cancel => *self = Controls { puppet: self.puppet, ..Controls::default() },
            Command::Place(feet) if feet.is_finite() => self.once.place = Some(feet),
            Command::Velocity(velocity) if velocity.is_finite() => self.once.velocity_mps = Some(velocity),
            Command::Scrub { ticks_back } => self.once.scrub_ticks_back = Some(ticks_back),
            Command::Express(emotion) => self.expression = Some(emotion),
            Command::Calibrate => self.calibrate = true,
            Command::DismissEchoes => self.once.dismiss_echoes = true,
            _ => {}
        }
    }

    /// Lets the buttons go, with no effect, and leaves the sticks.
    pub fn drop_buttons(&mut self) {
        (self.held, self.once) = Default::default();
    }

    /// Also true for a tap that began and ended since the last step.
    pub fn held(&self, action: Action) -> bool {
        (self.held | self.once.pressed) >> action as u32 & 1 == 1
    }

    pub fn pressed(&self, action: Action) -> bool {
        self.once.pressed >> action as u32 & 1 == 1
    }

    pub fn released(&self, action: Action) -> bool {
        self.once.released >> action as u32 & 1 == 1
    }
}
