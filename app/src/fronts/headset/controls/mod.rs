//! Turns what the hands ask for into the game's commands: edges, dead zones, snap turns, taps and holds.

mod emotions;
mod layout;

use arrayvec::ArrayVec;
use echoform_assets::{Rigid, Side};
use echoform_body::Emotion;
use echoform_sim::{Action, Command};
use echoform_xr::Input;
use glam::Vec2;

use self::layout::{Button, Buttons, Context, Layout, Squeeze, bare_hand};

/// Worn sticks rest this far from the middle.
const DEAD_ZONE: f32 = 0.15;
/// A snap turn fires beyond the first, and can fire again once the stick is back within the second.
const SNAP_FIRES: f32 = 0.7;
const SNAP_REARMS: f32 = 0.3;
/// The hand opens well before the grip is at rest, because a late release spoils a throw.
const GRIP_CLOSES: f32 = 0.65;
const GRIP_OPENS: f32 = 0.5;
const HOLD_TO_RECORD_S: f32 = 0.6;

const GAME_BUTTONS: [(Button, Action); 7] = [
    (Button::Jump, Action::Jump),
    (Button::Thrust, Action::Thrust),
    (Button::Teleport, Action::Teleport),
    (Button::Rewind, Action::Rewind),
    (Button::Forward, Action::Forward),
    (Button::Pause, Action::Pause),
    (Button::Echo, Action::Echo),
];

/// The settings that the controls depend on.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub left_handed: bool,
    pub toggle_grip: bool,
    pub teleport_only: bool,
    pub walk_by_hand: bool,
    pub turning: Turning,
}

#[derive(Clone, Copy, Debug)]
pub enum Turning {
    Snap { degrees: f32 },
    Smooth { degrees_per_s: f32 },
}

/// What one frame's input comes to.
#[derive(Clone, Debug, Default)]
pub struct Orders {
    pub commands: ArrayVec<Command, 20>,
    pub toggle_menu: bool,
    pub keep: bool,
    pub toggle_recording: bool,
    /// Something to tell the player.
    pub notice: Option<&'static str>,
    /// The hand that points at the menu, if any does.
    pub pointing: Option<Side>,
    pub clicking: bool,
}

#[derive(Clone, Copy, Debug, Default)]
struct Grip {
    squeezed: bool,
    /// The game has been told that the hand is closed.
    closed: bool,
    /// With toggle grip: this squeeze is the second, whose end opens the hand.
    opening: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Controls {
    layout: Layout,
    held: Buttons,
    /// Buttons that were already down when input began or resumed. They count once they have been let go.
    stale: Buttons,
    listening: bool,
    /// The stick as the game has it. Only changes are sent, so a stick at rest leaves a script's movement alone.
    walk: Vec2,
    snapped: bool,
    keep_held_s: f32,
    grips: [Grip; 2],
}

/// The ray that a hand points along, in the stage.
pub fn aim(input: &Input, side: Side) -> Option<Rigid> {
    let controller = input.controllers[side as usize].as_ref();
    bare_hand(input, side).map_or(controller.and_then(|it| it.aim), |hand| hand.aim).map(Rigid::from_array)
}

impl Controls {
    /// Forgets every button. The command lets them go in the game without throwing or teleporting.
    pub fn let_go(&mut self) -> Command {
        (self.held, self.grips, self.listening, self.walk) = Default::default();
        Command::Cancel
    }

    /// The preset that the player has chosen for their face.
    pub fn emotion(&self) -> Option<Emotion> {
        self.layout.emotions.held
    }

    pub fn update(&mut self, input: &Input, style: &Style, on_panel: [bool; 2], dt_s: f32) -> Orders {
        let main = if style.left_handed { Side::Left } else { Side::Right };
        let wishes = self.layout.read(input, &Context { main, teleport_only: style.teleport_only, on_panel, dt_s });
        let mut orders = Orders { notice: wishes.chosen, pointing: wishes.pointing, ..Orders::default() };
        if wishes.interrupted {
            orders.commands.push(self.let_go());
        }
        let resumed = !std::mem::replace(&mut self.listening, true);
        self.stale = Buttons(wishes.held.0 & if resumed { u16::MAX } else { self.stale.0 });
        self.snapped |= resumed;
        let held = Buttons(wishes.held.0 & !self.stale.0);
        let before = std::mem::replace(&mut self.held, held);

        let strength = ((wishes.walk.length() - DEAD_ZONE) / (0.95 - DEAD_ZONE)).clamp(0.0, 1.0);
        let walking_hand = aim(input, main.other()).filter(|_| style.walk_by_hand);
        let walk = wishes.walk.normalize_or(Vec2::ZERO) * strength;
        if std::mem::replace(&mut self.walk, walk) != walk {
            orders.commands.push(Command::Move(walk));
        }
        orders.commands.push(Command::MoveRelativeTo(walking_hand.map(|hand| hand.rotation)));
        // A teleport is let go in the frame after its hand last aimed, and must still go where that hand pointed.
        if held.has(Button::Teleport) || !before.has(Button::Teleport) {
            orders.commands.push(Command::Aim(aim(input, wishes.aiming)));
        }
        self.turn(wishes.turn, style.turning, &mut orders);
        for (button, action) in GAME_BUTTONS {
            match (before.has(button), held.has(button)) {
                (false, true) => orders.commands.push(Command::Press(action)),
                (true, false) => orders.commands.push(Command::Release(action)),
                _ => {}
            }
        }
        // A hand that is not sensed keeps its hold, or a flat battery would throw the axe.
        for (side, squeeze) in Side::BOTH.into_iter().zip(wishes.grips) {
            orders
                .commands
                .extend(squeeze.and_then(|it| self.grips[side as usize].update(side, it, style.toggle_grip)));
        }

        let was_long = self.keep_held_s >= HOLD_TO_RECORD_S;
        self.keep_held_s =
            if held.has(Button::Keep) && before.has(Button::Keep) { self.keep_held_s + dt_s } else { 0.0 };
        orders.toggle_recording = !was_long && self.keep_held_s >= HOLD_TO_RECORD_S;
        orders.keep = !was_long && before.has(Button::Keep) && !held.has(Button::Keep);
        orders.toggle_menu = held.has(Button::Menu) && !before.has(Button::Menu);
        orders.clicking = held.has(Button::Click);
        orders
    }

    fn turn(&mut self, stick: f32, turning: Turning, orders: &mut Orders) {
        let mut speed = 0.0;
        match turning {
            Turning::Snap { degrees } if !self.snapped && stick.abs() > SNAP_FIRES => {
                orders.commands.push(Command::Turn { degrees: degrees.copysign(stick) });
                self.snapped = true;
            }
            Turning::Snap { .. } => self.snapped &= stick.abs() > SNAP_REARMS,
            Turning::Smooth { degrees_per_s } => {
                speed = degrees_per_s * ((stick.abs() - DEAD_ZONE).max(0.0) / (1.0 - DEAD_ZONE)).copysign(stick);
            }
        }
        orders.commands.push(Command::TurnSmoothly { degrees_per_s: speed });
    }
}

impl Grip {
    fn update(&mut self, side: Side, squeeze: Squeeze, toggles: bool) -> Option<Command> {
        let squeezed = squeeze.amount > if self.squeezed { GRIP_OPENS } else { GRIP_CLOSES };
        if std::mem::replace(&mut self.squeezed, squeezed) == squeezed {
            return None;
        }
        if squeezed {
            self.opening = std::mem::replace(&mut self.closed, true);
            let close = if squeeze.calls { Command::Press(Action::grip(side)) } else { Command::Grasp(side) };
            return (!self.opening).then_some(close);
        }
        self.closed = toggles && squeeze.is_button && !self.opening;
        (!self.closed).then_some(Command::Release(Action::grip(side)))
    }
}

#[cfg(test)]
mod tests;
