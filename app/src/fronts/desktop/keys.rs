//! What each key does, and the list of that for the overlay.

use echoform_body::Emotion;
use echoform_sim::Action;
use winit::keyboard::KeyCode;

/// What the mouse does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mode {
    Look,
    PoseHands,
    Aim,
}

/// Keys that count for as long as they are down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Hold {
    Forward,
    Back,
    Left,
    Right,
    LookUp,
    LookDown,
    LookLeft,
    LookRight,
    Crouch,
    LeanLeft,
    LeanRight,
    /// The mouse turns a hand instead of moving it.
    TurnHand,
    /// The mouse turns the camera and not the head.
    Orbit,
    LeftButton,
    RightButton,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Binding {
    Game(Action),
    Hold(Hold),
    Mode(Mode),
    /// Holds a face, or lets it go if it is held.
    Express(Emotion),
    SwitchView,
    Keep,
    Record,
    QuickSave,
    QuickLoad,
    Menu,
    ShowKeys,
    ShowFigures,
}

/// By place on the keyboard, so that WASD is the same four keys on every layout.
pub(super) fn binding(key: KeyCode) -> Option<Binding> {
    Some(match key {
        KeyCode::KeyW => Binding::Hold(Hold::Forward),
        KeyCode::KeyS => Binding::Hold(Hold::Back),
        KeyCode::KeyA => Binding::Hold(Hold::Left),
        KeyCode::KeyD => Binding::Hold(Hold::Right),
        KeyCode::ArrowUp => Binding::Hold(Hold::LookUp),
        KeyCode::ArrowDown => Binding::Hold(Hold::LookDown),
        KeyCode::ArrowLeft => Binding::Hold(Hold::LookLeft),
        KeyCode::ArrowRight => Binding::Hold(Hold::LookRight),
        KeyCode::KeyC => Binding::Hold(Hold::Crouch),
        KeyCode::KeyZ => Binding::Hold(Hold::LeanLeft),
        KeyCode::KeyX => Binding::Hold(Hold::LeanRight),
        KeyCode::ControlLeft | KeyCode::ControlRight => Binding::Hold(Hold::TurnHand),
        KeyCode::KeyB => Binding::Hold(Hold::Orbit),
        KeyCode::Space => Binding::Game(Action::Jump),
        KeyCode::ShiftLeft | KeyCode::ShiftRight => Binding::Game(Action::Thrust),
        KeyCode::KeyQ => Binding::Game(Action::Teleport),
        KeyCode::KeyF => Binding::Game(Action::GripLeft),
        KeyCode::KeyG => Binding::Game(Action::GripRight),
        KeyCode::KeyR => Binding::Game(Action::Rewind),
        KeyCode::KeyT => Binding::Game(Action::Forward),
        KeyCode::KeyP => Binding::Game(Action::Pause),
        KeyCode::KeyE => Binding::Game(Action::Echo),
        KeyCode::Digit1 => Binding::Mode(Mode::Look),
        KeyCode::Digit2 => Binding::Mode(Mode::PoseHands),
        KeyCode::Digit3 => Binding::Mode(Mode::Aim),
        KeyCode::Digit5 => Binding::Express(Emotion::Happy),
        KeyCode::Digit6 => Binding::Express(Emotion::Angry),
        KeyCode::Digit7 => Binding::Express(Emotion::Sad),
        KeyCode::Digit8 => Binding::Express(Emotion::Relaxed),
        KeyCode::Digit9 => Binding::Express(Emotion::Surprised),
        KeyCode::KeyV => Binding::SwitchView,
        KeyCode::KeyK => Binding::Keep,
        KeyCode::KeyL => Binding::Record,
        KeyCode::F5 => Binding::QuickSave,
        KeyCode::F9 => Binding::QuickLoad,
        KeyCode::Tab | KeyCode::Escape => Binding::Menu,
        KeyCode::F1 => Binding::ShowKeys,
        KeyCode::F3 => Binding::ShowFigures,
        _ => return None,
    })
}

/// What the mouse does in a mode.
pub(super) fn mouse_legend(mode: Mode) -> &'static [(&'static str, &'static str)] {
    match mode {
        Mode::Look => &[("Mouse", "look"), ("Left, right click", "throw, recall")],
        Mode::PoseHands => &[
            ("Left, right drag", "move that hand"),
            ("Wheel", "reach"),
            ("Ctrl + drag", "turn the hand"),
            ("F  G", "grip; let go to throw"),
        ],
        Mode::Aim => &[("Mouse", "aim; at an edge, turn"), ("Left, right click", "throw, recall")],
    }
}

pub(super) const LEGEND: [(&str, &str); 13] = [
    ("W A S D", "move"),
    ("Space  Shift", "jump, thrust"),
    ("C  Z X", "crouch, lean"),
    ("Q", "teleport"),
    ("R  P  T", "rewind, pause, forward"),
    ("E", "echo the last 3 s"),
    ("K  L", "keep, record"),
    ("F5  F9", "save, load"),
    ("1  2  3", "look, pose hands, aim"),
    ("5 to 9", "hold a face"),
    ("V  B", "change view, orbit"),
    ("Tab", "menu"),
    ("F1  F3", "keys, figures"),
];
