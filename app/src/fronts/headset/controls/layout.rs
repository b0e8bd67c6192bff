//! What each kind of controller, and a bare hand, means by its buttons. docs/controls.md has the same as a table.

use echoform_assets::Side;
use echoform_xr::{Controller, ControllerKind, Hand, Input, Pose};
use glam::Vec2;

use super::emotions::Emotions;

/// A stick pushed this far forward starts a teleport, which lasts until it is back within `STICK_RESTING`.
const STICK_PUSHED: f32 = 0.7;
const STICK_RESTING: f32 = 0.3;
/// The radius of a Vive trackpad's middle button.
const PAD_MIDDLE: f32 = 0.4;
/// A shorter pinch is a slip of the fingers, not a teleport.
const TELEPORT_PINCH_S: f32 = 0.25;
/// A bare hand must close this much further than a grip, and so lets go as soon as it starts to open.
const BARE_GRIP_SLACK: f32 = 0.15;
/// A hand that is closed further than this is not pinching, however near its thumb is to its index finger.
const FIST: f32 = 0.7;
/// A fist that closes this far above the eyes calls an axe. No guard is held so high.
const CALLS_ABOVE_M: f32 = 0.1;
const WRIST: usize = 1;

/// A button, by its meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Button {
    Jump,
    Thrust,
    Teleport,
    Rewind,
    Forward,
    Pause,
    Echo,
    /// A tap keeps the last seconds; a hold starts or stops recording.
    Keep,
    Menu,
    Click,
}

/// A set of buttons.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Buttons(pub u16);

impl Buttons {
    pub fn has(self, button: Button) -> bool {
        self.0 >> button as u16 & 1 == 1
    }

    fn add(&mut self, button: Button, down: bool) {
        self.0 |= u16::from(down) << button as u16;
    }
}

/// How far a hand is closed, and what its closing means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Squeeze {
    pub amount: f32,
    /// With nothing in reach, it calls an axe.
    pub calls: bool,
    /// It is a button, which the player may have set to toggle.
    pub is_button: bool,
}

impl Squeeze {
    fn button(amount: f32) -> Option<Squeeze> {
        Some(Squeeze { amount, calls: true, is_button: true })
    }
}

/// What the player's hands ask for in one frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wishes {
    pub held: Buttons,
    /// Right and forward, before any dead zone.
    pub walk: Vec2,
    /// From -1 to 1; positive is to the right.
    pub turn: f32,
    /// How far each hand is closed, if that is known.
    pub grips: [Option<Squeeze>; 2],
    /// The hand that works the menu, which it goes on doing while it drags off the edge.
    pub pointing: Option<Side>,
    /// The hand that aims a thrust or a teleport.
    pub aiming: Side,
    /// The hand that was aiming a teleport is gone, so letting go must not count.
    pub interrupted: bool,
    /// What has just been chosen: a meaning for the simple controller's select button, or a preset for the face.
    pub chosen: Option<&'static str>,
}

/// What the player has set, and what the menu is doing.
#[derive(Clone, Copy, Debug)]
pub struct Context {
    /// The hand that aims, turns and jumps. The other one walks.
    pub main: Side,
    /// Neither stick walks; both teleport.
    pub teleport_only: bool,
    /// Which hands point at the menu.
    pub on_panel: [bool; 2],
    pub dt_s: f32,
}

#[derive(Clone, Copy)]
enum Choice {
    Press(Button),
    Walk,
    Turn(f32),
}

/// The simple controller has two buttons a hand, so one of them steps through this list and the other does it.
const CHOICES: [(&str, Choice); 10] = [
    ("Select teleports", Choice::Press(Button::Teleport)),
    ("Select walks", Choice::Walk),
    ("Select turns left", Choice::Turn(-1.0)),
    ("Select turns right", Choice::Turn(1.0)),
    ("Select jumps", Choice::Press(Button::Jump)),
    ("Select thrusts", Choice::Press(Button::Thrust)),
    ("Select rewinds", Choice::Press(Button::Rewind)),
    ("Select pauses", Choice::Press(Button::Pause)),
    ("Select makes an echo", Choice::Press(Button::Echo)),
    ("Select keeps a take; hold it to record", Choice::Press(Button::Keep)),
];

#[derive(Clone, Copy, Debug, Default)]
struct HandState {
    /// The trigger is pulled or the fingers are pinched.
    selecting: bool,
    /// That began on the menu, and stays a click wherever the hand goes.
    clicking: bool,
    selected_s: f32,
    teleporting: bool,
    /// Where a trackpad's click began, so that a sliding thumb does not press a second button.
    pad_click: Option<Vec2>,
    menu: bool,
}

/// The little that must be remembered between frames.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    hands: [HandState; 2],
    pointing: Option<Side>,
    choice: usize,
    pub emotions: Emotions,
}

/// The joints of a hand that holds no controller.
pub fn bare_hand(input: &Input, side: Side) -> Option<&Hand> {
    input.hands[side as usize].as_ref().filter(|hand| !hand.from_controller)
}

impl Layout {
    pub fn read(&mut self, input: &Input, context: &Context) -> Wishes {
        let mut wishes = Wishes {
            held: Buttons::default(),
            walk: Vec2::ZERO,
            turn: 0.0,
            grips: [None; 2],
            pointing: None,
            aiming: context.main,
            interrupted: false,
            chosen: None,
        };
        for side in [context.main.other(), context.main] {
            match (bare_hand(input, side), &input.controllers[side as usize]) {
                (Some(hand), _) => self.read_hand(hand, input.head, side, context, &mut wishes),
                (None, Some(held)) if side == context.main => {
                    let on_panel = context.on_panel[side as usize];
                    let controller;
                    (controller, wishes.chosen) = self.emotions.read(*held, on_panel);
                    self.read_controller(&controller, side, context, &mut wishes);
                }
                (None, Some(controller)) => self.read_controller(controller, side, context, &mut wishes),
                (None, None) => wishes.interrupted |= std::mem::take(&mut self.hands[side as usize]).teleporting,
            }
        }
        let teleporting = Side::BOTH.into_iter().find(|&side| self.hands[side as usize].teleporting);
        let on_panel = |side: &Side| context.on_panel[*side as usize] || self.hands[*side as usize].clicking;
        let pointing = [self.pointing.unwrap_or(context.main), context.main, context.main.other()];
        wishes.pointing = pointing.into_iter().find(on_panel);
        wishes.aiming = teleporting.unwrap_or(context.main);
        wishes.held.add(Button::Teleport, teleporting.is_some());
        wishes.held.add(Button::Click, self.hands.iter().any(|hand| hand.clicking));
        wishes
    }

    /// Follows a trigger or a pinch. Returns whether it is held, and not for the menu.
    fn select(&mut self, side: Side, amount: f32, context: &Context) -> bool {
        let hand = &mut self.hands[side as usize];
        let was_selecting = hand.selecting;
        hand.selecting = amount > if was_selecting { 0.55 } else { 0.8 };
        hand.clicking = hand.selecting && if was_selecting { hand.clicking } else { context.on_panel[side as usize] };
        hand.selected_s = if hand.selecting { hand.selected_s + context.dt_s } else { 0.0 };
        if hand.clicking {
            self.pointing = Some(side);
        }
        hand.selecting && !hand.clicking
    }

    fn read_hand(&mut self, hand: &Hand, head: Option<Pose>, side: Side, context: &Context, wishes: &mut Wishes) {
        // A fist for punching takes only what is in reach.
        let calls = head.is_some_and(|head| hand.joints[WRIST][1] > head[1] + CALLS_ABOVE_M);
        wishes.grips[side as usize] = Some(Squeeze { amount: hand.grasp - BARE_GRIP_SLACK, calls, is_button: false });
        let is_fist = hand.grasp > FIST;
        let pointing = hand.aim.is_some() && !hand.palm_to_face && !is_fist;
        let pinching = self.select(side, if pointing { hand.pinch } else { 0.0 }, context);
        let state = &mut self.hands[side as usize];
        wishes.interrupted |= state.teleporting && !pointing;
        state.teleporting = pinching && state.selected_s >= TELEPORT_PINCH_S;
        wishes.held.add(Button::Menu, hand.menu && !is_fist);
    }

    fn read_controller(&mut self, controller: &Controller, side: Side, context: &Context, wishes: &mut Wishes) {
        let selecting = self.select(side, controller.trigger, context);
        match controller.kind {
            ControllerKind::Simple => return self.read_simple(controller, selecting, side, context, wishes),
            ControllerKind::Vive => self.read_wand(controller, side, context, wishes),
            _ => self.read_sticks(controller, side, context, wishes),
        }
        wishes.grips[side as usize] = Squeeze::button(controller.squeeze);
    }

    /// The triggers only click, because a performer who makes a fist pulls them.
    fn read_sticks(&mut self, controller: &Controller, side: Side, context: &Context, wishes: &mut Wishes) {
        let is_main = side == context.main;
        let [primary, secondary, click] = match is_main {
            true => [Button::Jump, Button::Thrust, Button::Echo],
            false => [Button::Rewind, Button::Keep, Button::Pause],
        };
        wishes.held.add(primary, controller.primary);
        wishes.held.add(secondary, controller.secondary);
        wishes.held.add(Button::Menu, controller.menu);
        let stick = Vec2::from(controller.stick);
        // A stick that is pushed hard is often pressed in by accident.
        let hand = &mut self.hands[side as usize];
        hand.pad_click = controller.stick_click.then(|| hand.pad_click.unwrap_or(stick));
        wishes.held.add(click, hand.pad_click.is_some_and(|at| at.length() < STICK_PUSHED));

        if !is_main && !context.teleport_only {
            wishes.walk = stick;
        } else {
            let pushed_forward = stick.y > STICK_PUSHED && stick.y > stick.x.abs();
            hand.teleporting = pushed_forward || (hand.teleporting && stick.length() > STICK_RESTING);
            if is_main && !hand.teleporting && stick.x.abs() > stick.y.abs() {
                wishes.turn = stick.x;
            }
            wishes.held.add(Button::Forward, is_main && stick.y < -STICK_PUSHED);
        }
    }

    /// The main trackpad is five buttons, and the other hand's trigger shifts the two menu buttons.
    fn read_wand(&mut self, controller: &Controller, side: Side, context: &Context, wishes: &mut Wishes) {
        let shifted = self.hands[context.main.other() as usize].selecting;
        let pad = Vec2::from(controller.stick);
        let hand = &mut self.hands[side as usize];
        hand.pad_click = controller.stick_click.then(|| hand.pad_click.unwrap_or(pad));
        hand.teleporting = false;
        // The shift counts as it was when the button went down.
        hand.menu = if controller.menu { hand.menu } else { shifted };
        if side != context.main {
            wishes.held.add(if hand.menu { Button::Pause } else { Button::Menu }, controller.menu);
            wishes.held.add(Button::Rewind, controller.stick_click);
            if controller.thumb_touched && !controller.stick_click && !context.teleport_only {
                wishes.walk = pad;
            }
            return;
        }
        wishes.held.add(if hand.menu { Button::Keep } else { Button::Thrust }, controller.menu);
        match hand.pad_click {
            None => {}
            Some(at) if at.length() < PAD_MIDDLE => wishes.held.add(Button::Echo, true),
            Some(at) if at.x.abs() > at.y.abs() => wishes.turn = at.x.signum(),
            Some(at) if at.y > 0.0 => hand.teleporting = true,
            Some(_) => wishes.held.add(Button::Jump, true),
        }
    }

    fn read_simple(&mut self, controller: &Controller, held: bool, side: Side, context: &Context, wishes: &mut Wishes) {
        let hand = &mut self.hands[side as usize];
        let menu_went_down = controller.menu && !hand.menu;
        hand.menu = controller.menu;
        hand.teleporting = false;
        if side != context.main {
            wishes.held.add(Button::Menu, controller.menu);
            wishes.grips[context.main as usize] = Squeeze::button(f32::from(held));
            return;
        }
        if menu_went_down && !held {
            self.choice = (self.choice + 1) % CHOICES.len();
            wishes.chosen = Some(CHOICES[self.choice].0);
        }
        match CHOICES[self.choice].1 {
            _ if !held => {}
            Choice::Press(Button::Teleport) => hand.teleporting = true,
            Choice::Press(button) => wishes.held.add(button, true),
            Choice::Walk => wishes.walk = Vec2::Y,
            Choice::Turn(way) => wishes.turn = way,
        }
    }
}
