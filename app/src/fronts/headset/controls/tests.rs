use std::collections::BTreeSet;

use echoform_xr::{Controller, ControllerKind, Hand};

use super::*;

const AIM: [f32; 7] = [0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0];

/// A player whose every deed is noted by name.
struct Player {
    controls: Controls,
    style: Style,
    input: Input,
    on_panel: [bool; 2],
}

impl Player {
    fn with(kind: ControllerKind) -> Player {
        let turning = Turning::Snap { degrees: 30.0 };
        let style =
            Style { left_handed: false, toggle_grip: false, teleport_only: false, walk_by_hand: false, turning };
        let mut input = Input::default();
        input.controllers = [Some(Controller { kind, aim: Some(AIM), ..Controller::default() }); 2];
        let mut player = Player { controls: Controls::default(), style, input, on_panel: [false; 2] };
        player.wait(1);
        player
    }

    fn wait(&mut self, frames: usize) -> Vec<String> {
        let mut deeds = Vec::new();
        for _ in 0..frames {
            let orders = self.controls.update(&self.input, &self.style, self.on_panel, 0.1);
            deeds.extend(orders.commands.iter().filter_map(|command| match command {
                Command::Move(stick) if stick.y > 0.9 => Some("walk".into()),
                Command::Turn { degrees } => Some(format!("turn {degrees}")),
                Command::Press(_) | Command::Grasp(_) | Command::Release(_) | Command::Cancel => {
                    Some(format!("{command:?}"))
                }
                _ => None,
            }));
            let others = [orders.keep, orders.toggle_recording, orders.toggle_menu, orders.clicking];
            deeds.extend(
                ["keep", "record", "menu", "click"].iter().zip(others).filter(|it| it.1).map(|it| it.0.to_string()),
            );
        }
        deeds.dedup();
        deeds
    }

    fn hand(&mut self, side: Side) -> &mut Controller {
        self.input.controllers[side as usize].as_mut().unwrap()
    }

    /// Holds something for a number of frames, then lets it go.
    fn tap(&mut self, side: Side, frames: usize, press: impl Fn(&mut Controller)) -> Vec<String> {
        let resting = *self.hand(side);
        press(self.hand(side));
        let mut deeds = self.wait(frames);
        *self.hand(side) = resting;
        deeds.extend(self.wait(1));
        deeds
    }

    fn pinch(&mut self, pinch: f32, frames: usize) -> Vec<String> {
        self.input.hands[1] = Some(Hand { aim: Some(AIM), pinch, ..Hand::default() });
        self.wait(frames)
    }
}

type Gesture = Box<dyn Fn(&mut Controller)>;

/// Everything that one hand can do with only the inputs that its controller has.
fn gestures(kind: ControllerKind, side: Side) -> Vec<Gesture> {
    let mut all: Vec<Gesture> = vec![Box::new(|it| it.trigger = 1.0)];
    if kind != ControllerKind::Touch || side == Side::Left {
        all.push(Box::new(|it| it.menu = true));
    }
    if kind == ControllerKind::Simple {
        return all;
    }
    all.push(Box::new(|it| it.squeeze = 1.0));
    for stick in [[0.0, 0.0], [1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]] {
        for click in [false, true] {
            all.push(Box::new(move |it| (it.stick, it.stick_click, it.thumb_touched) = (stick, click, true)));
        }
    }
    if kind != ControllerKind::Vive {
        all.extend([
            Box::new(|it: &mut Controller| it.primary = true) as _,
            Box::new(|it: &mut Controller| it.secondary = true) as _,
        ]);
    }
    all
}

#[test]
fn every_controller_reaches_every_action_in_either_hand() {
    use ControllerKind::*;
    for (kind, main) in
        [Touch, Index, Vive, WindowsMr, Simple].into_iter().flat_map(|it| Side::BOTH.map(|side| (it, side)))
    {
        let mut player = Player::with(kind);
        player.style.left_handed = main == Side::Left;
        let mut deeds = BTreeSet::new();
        for round in 0..10 {
            player.hand(main.other()).trigger = f32::from(kind == Vive && round == 1);
            player.wait(1);
            for side in Side::BOTH {
                for gesture in gestures(kind, side) {
                    let only_chooses = kind == Simple && side == main && {
                        let mut tried = Controller::default();
                        gesture(&mut tried);
                        tried.menu
                    };
                    deeds.extend(player.tap(side, 2, &gesture));
                    if !only_chooses {
                        deeds.extend(player.tap(side, 10, &gesture));
                    }
                }
            }
        }
        let actions = ["Jump", "Thrust", "Teleport", "Rewind", "Pause", "Echo", &format!("Grip{main:?}")];
        let edges = actions.iter().flat_map(|action| [format!("Press({action})"), format!("Release({action})")]);
        for wanted in edges.chain(["walk", "turn 30", "turn -30", "keep", "record", "menu"].map(String::from)) {
            assert!(deeds.contains(&wanted), "{kind:?} with the {main:?} hand cannot {wanted}");
        }
    }
}

#[test]
fn a_held_stick_snaps_once_and_a_teleport_never_turns() {
    let mut player = Player::with(ControllerKind::Touch);
    player.hand(Side::Right).stick = [1.0, 0.0];
    assert_eq!(player.wait(1), ["turn 30"]);
    assert!(player.wait(9).is_empty());
    player.hand(Side::Right).stick = [0.0, 1.0];
    assert_eq!(player.wait(1), ["Press(Teleport)"]);
    player.hand(Side::Right).stick = [1.0, 0.1];
    assert!(player.wait(3).is_empty());
    player.hand(Side::Right).stick = [0.0, 0.0];
    assert_eq!(player.wait(3), ["Release(Teleport)"]);
}

#[test]
fn gentle_movement_teleports_with_either_stick_and_never_walks() {
    let mut player = Player::with(ControllerKind::Touch);
    player.style.teleport_only = true;
    for side in Side::BOTH {
        assert_eq!(player.tap(side, 3, |it| it.stick = [0.0, 1.0]), ["Press(Teleport)", "Release(Teleport)"]);
    }
}

#[test]
fn a_tap_keeps_and_a_hold_records() {
    let mut player = Player::with(ControllerKind::Touch);
    assert_eq!(player.tap(Side::Left, 3, |it| it.secondary = true), ["keep"]);
    assert_eq!(player.tap(Side::Left, 30, |it| it.secondary = true), ["record"]);
}

#[test]
fn toggle_grip_throws_when_the_second_squeeze_ends() {
    let mut player = Player::with(ControllerKind::Touch);
    player.style.toggle_grip = true;
    assert_eq!(player.tap(Side::Right, 2, |it| it.squeeze = 1.0), ["Press(GripRight)"]);
    player.hand(Side::Right).squeeze = 1.0;
    assert!(player.wait(2).is_empty());
    player.hand(Side::Right).squeeze = 0.0;
    assert_eq!(player.wait(1), ["Release(GripRight)"]);
}

#[test]
fn losing_the_focus_or_a_controller_throws_nothing() {
    let mut player = Player::with(ControllerKind::Index);
    player.hand(Side::Right).squeeze = 1.0;
    player.wait(1);
    let controller = player.input.controllers[1].take();
    assert!(player.wait(3).is_empty());

    player.controls.let_go();
    // The button that closed the system's menu is still down.
    player.input.controllers[1] = controller.map(|it| Controller { squeeze: 0.0, primary: true, ..it });
    assert!(player.wait(3).is_empty());
    player.hand(Side::Right).primary = false;
    assert!(player.wait(1).is_empty());
    assert_eq!(player.tap(Side::Right, 1, |it| it.primary = true), ["Press(Jump)", "Release(Jump)"]);
}

#[test]
fn a_pinch_clicks_on_the_menu_and_teleports_elsewhere() {
    let mut player = Player::with(ControllerKind::Simple);
    assert!([player.pinch(1.0, 1), player.pinch(0.0, 1)].concat().is_empty(), "too brief");
    assert_eq!([player.pinch(1.0, 5), player.pinch(0.0, 1)].concat(), ["Press(Teleport)", "Release(Teleport)"]);

    player.on_panel = [false, true];
    assert_eq!(player.pinch(1.0, 1), ["click"]);
    player.on_panel = [false; 2];
    assert_eq!([player.pinch(1.0, 5), player.pinch(0.0, 1)].concat(), ["click"], "a drag off the panel");
}

#[test]
fn a_hand_that_vanishes_cancels_its_teleport() {
    let mut player = Player::with(ControllerKind::Simple);
    player.pinch(1.0, 5);
    (player.input.hands[1], player.input.controllers[1]) = (None, None);
    assert_eq!(player.wait(2), ["Cancel"]);
}

#[test]
fn a_bare_fist_grasps_calls_only_from_above_the_head_and_never_teleports() {
    let mut player = Player::with(ControllerKind::Touch);
    player.style.toggle_grip = true;
    player.input.head = Some([0.0, 1.6, 0.0, 0.0, 0.0, 0.0, 1.0]);
    let mut close = |grasp, height_m| {
        let joints = [[0.0, height_m, 0.0, 0.0, 0.0, 0.0, 1.0]; 26];
        // A fist brings the thumb to the index finger.
        player.input.hands[1] = Some(Hand { aim: Some(AIM), joints, grasp, pinch: grasp, ..Hand::default() });
        player.wait(5)
    };
    assert_eq!(close(1.0, 1.5), ["Grasp(Right)"]);
    assert_eq!(close(1.0, 1.9), [""; 0], "an uppercut calls nothing");
    assert_eq!(close(0.5, 1.9), ["Release(GripRight)"]);
    assert_eq!(close(1.0, 1.9), ["Press(GripRight)"]);
}

#[test]
fn the_trigger_turns_the_stick_into_the_faces_presets_unless_the_hand_is_a_fist() {
    use Emotion::*;
    for kind in [ControllerKind::Touch, ControllerKind::Vive] {
        let mut player = Player::with(kind);
        player.hand(Side::Right).trigger = 1.0;
        player.wait(1);
        let (up, down, left, right) = ([0.0, 1.0], [0.0, -1.0], [-1.0, 0.0], [1.0, 0.0]);
        let sticks = [up, down, left, [0.0; 2], right, right];
        for (stick, held) in
            sticks.into_iter().zip([Some(Happy), Some(Sad), Some(Angry), Some(Relaxed), Some(Surprised), None])
        {
            let click = kind == ControllerKind::Vive || stick == [0.0; 2];
            assert_eq!(player.tap(Side::Right, 3, |it| (it.stick, it.stick_click) = (stick, click)), [""; 0]);
            assert_eq!(player.controls.emotion(), held);
        }
        player.hand(Side::Right).squeeze = 1.0;
        player.wait(1);
        let click = kind == ControllerKind::Vive;
        assert_eq!(player.tap(Side::Right, 1, |it| (it.stick, it.stick_click) = (right, click)), ["turn 30"]);
    }
}
