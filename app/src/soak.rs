//! Long random play with everything on, which must neither grow nor come to a number that is not one.

use std::net::UdpSocket;
use std::sync::Arc;

use echoform_anim::{Moment, Puppet, Puppetry};
use echoform_assets::{Face, FaceShape, Rigid, builtin, export};
use echoform_body::{Emotion, Tracking, fit_live};
use echoform_sim::{Action, Command, EventKind, Playback, STEP_HZ, STEP_S};
use glam::{Quat, Vec3, vec2, vec3};

use crate::fronts::screenshot::Photographer;
use crate::options::{Options, Viewpoint};
use crate::session::tests::dancing;
use crate::session::{QUICK_SLOT, Request, Session};
use crate::{Builder, built_in_games};

const ACTIONS: [Action; 10] = {
    use Action::*;
    [Jump, Thrust, Throw, Recall, GripLeft, GripRight, Teleport, Rewind, Forward, Echo]
};
const MINUTE: u64 = 60 * STEP_HZ as u64;

struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }

    fn signed(&mut self) -> f32 {
        self.below(201) as f32 / 100.0 - 1.0
    }
}

/// A receiver of the VMC protocol on loopback, which can also send what it hears back as a tracked body.
struct Relay {
    socket: UdpSocket,
    back_to: String,
    packets: u64,
}

impl Relay {
    fn open() -> Relay {
        let [socket, spare] = [(); 2].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap());
        socket.set_nonblocking(true).unwrap();
        Relay { socket, back_to: spare.local_addr().unwrap().to_string(), packets: 0 }
    }

    fn drain(&mut self, sends_back: bool) {
        let mut packet = [0; 1472];
        while let Ok(length) = self.socket.recv(&mut packet) {
            self.packets += 1;
            if sends_back {
                self.socket.send_to(&packet[..length], &self.back_to).unwrap();
            }
        }
    }
}

fn do_something(session: &mut Session, dice: &mut Dice, other_avatar: &std::path::Path) {
    let stick = vec2(dice.signed(), dice.signed());
    let aim = Quat::from_scaled_axis(vec3(dice.signed(), 3.0 * dice.signed(), 0.0));
    match dice.below(3000) {
        0..20 => session.command(Command::Move(stick)),
        20..30 => session.command(Command::Turn { degrees: 90.0 * stick.x }),
        30..40 => session.command(Command::Aim(Some(Rigid::new(Vec3::Y, aim)))),
        40..80 => session.command(Command::Press(ACTIONS[dice.below(ACTIONS.len())])),
        80..300 => session.command(Command::Release(ACTIONS[dice.below(ACTIONS.len())])),
        300 => session.command(Command::Press(Action::Pause)),
        301..320 if session.game.playback() == Playback::Paused => session.command(Command::Press(Action::Pause)),
        320 => session.save(QUICK_SLOT),
        321 => session.quick_load(),
        322 => session.obey(Request::ToggleRecording),
        323 => session.obey(Request::Wear(Some(other_avatar.to_owned()).filter(|_| stick.x > 0.0))),
        324..327 => {
            let props = session.game.state().props();
            let above_m = props[dice.below(props.len())].world_from_prop().position + Vec3::Y * 0.5;
            session.command(Command::Place(above_m));
            session.command(Command::Velocity(vec3(stick.x, 0.0, stick.y) * 6.0));
        }
        _ => {}
    }
}

fn assert_finite(session: &Session, puppet: &mut Puppet, step: u64) {
    let (state, figure) = (session.game.state(), session.game.player_figure(1.0));
    let (level, retarget) = (&session.game.world().level, puppet.puppetry().retarget());
    let moment = Moment { world_from_stage: figure.world_from_stage, dt_s: STEP_S, swings: true, ..Moment::default() };
    let pose = fit_live(retarget, &figure.pose, &figure.proportions);
    puppet.update(&pose, &state.player().body().shown_face, moment);
    for (what, is_finite) in [
        ("body", figure.world_joints().0.iter().all(|joint| joint.is_finite())),
        ("hair", puppet.stage_from_nodes().iter().all(|node| node.is_finite())),
        ("face", (0..puppet.stage_from_nodes().len()).flat_map(|at| puppet.morph_weights(at)).all(|it| it.is_finite())),
        ("axes", state.axes().iter().all(|axe| axe.world_from_axe.is_finite())),
        ("props", state.props().iter().all(|prop| prop.world_from_prop().is_finite())),
        ("enemies", state.enemies().iter().all(|enemy| enemy.walker().is_valid(level))),
    ] {
        assert!(is_finite, "{what} in step {step}");
    }
    assert!(session.notices.shown().iter().all(|notice| !notice.is_problem), "{:?}", session.notices);
}

/// Plays at random: among props and the arena's waves, with a face, hair and streaming, and with rewinds, saves, loads,
/// recordings and changes of avatar. `each_step` is given the number of each step after it.
fn soak(minutes: u64, mut each_step: impl FnMut(&mut Session, u64)) {
    let (folder, mut relay, mut dice) = (tempfile::tempdir().unwrap(), Relay::open(), Dice(0x9E37_79B9_7F4A_7C15));
    let options = Options {
        home: Some(folder.path().to_owned()),
        vmc_in: Some(relay.back_to.clone()),
        vmc_out: Some(relay.socket.local_addr().unwrap().to_string()),
        ..Options::default()
    };
    let plugs = built_in_games(Builder::new()).plugs;
    let mut session = Session::new(&options, &plugs).unwrap();
    let (doll, other_avatar) = (builtin::doll(), folder.path().join("other.glb"));
    std::fs::write(&other_avatar, export::glb(&doll, &Default::default()).unwrap()).unwrap();
    let mut puppet = Puppet::new(Arc::new(Puppetry::new(&doll)));
    let (mut wave_steps, mut prop_knocks) = (0, 0);
    session.save(QUICK_SLOT);
    for step in 0..minutes * MINUTE {
        if step % MINUTE == 120 {
            plugs.commands.get("arena").unwrap().send(&mut session.game);
        }
        do_something(&mut session, &mut dice, &other_avatar);
        session.finish_jobs(true);
        relay.drain(step % MINUTE > MINUTE * 3 / 4);
        let mut face = Face::REST;
        face.set_shape(FaceShape::ALL[dice.below(FaceShape::COUNT)], dice.signed());
        let mut tracking: Tracking = dancing(step as f64 / 60.0);
        (tracking.face, tracking.expression) = (Some(face), Emotion::ALL.get((step / 500 % 8) as usize).copied());
        session.frame_of_one_step(&tracking);

        assert_finite(&session, &mut puppet, step);
        wave_steps += u64::from(session.game.rewind_left_s().is_some());
        prop_knocks += session.game.events().iter().filter(|event| event.kind == EventKind::PropImpact).count();
        each_step(&mut session, step);
    }
    session.finish().unwrap();
    println!("{wave_steps} steps in the arena, {prop_knocks} knocks of props, {} packets sent", relay.packets);
    assert_ne!(wave_steps, 0);
    assert_ne!(prop_knocks, 0);
    assert_ne!(relay.packets, 0);
}

#[test]
fn a_minute_of_random_play_stays_finite() {
    soak(1, |_, _| ());
}

#[test]
#[ignore = "takes minutes: cargo test --lib an_hour -- --ignored --nocapture"]
fn an_hour_of_random_play_does_not_grow() {
    let mut resident_mb = Vec::new();
    soak(60, |_, step| {
        if (step + 1) % MINUTE == 0 {
            let pages = std::fs::read_to_string("/proc/self/statm").unwrap();
            resident_mb.push(pages.split(' ').nth(1).unwrap().parse::<u64>().unwrap() * 4096 / 1_000_000);
        }
    });
    println!("MB resident at each minute: {resident_mb:?}");
    let [early, late] = [10..30, 40..60].map(|minutes| resident_mb[minutes].iter().copied().max().unwrap());
    assert!(late <= early + 8, "it grew from {early} to {late} MB");
    // The history fills to its capacity, and the allocator keeps some of what each load and avatar has freed.
    assert!(late < 200, "{late} MB");
}

#[test]
#[ignore = "takes minutes: ECHOFORM_VALIDATION=1 cargo test --lib rendered -- --ignored"]
fn five_rendered_minutes_of_random_play_pass_validation() {
    assert!(std::env::var_os("ECHOFORM_VALIDATION").is_some(), "set ECHOFORM_VALIDATION=1");
    let options = Options { size: Some([64, 36]), view: Some(Viewpoint::Third), ..Options::default() };
    let mut photographer = None;
    soak(5, |session, step| {
        // Two frames a second are all that a software driver has time for.
        if step % 60 == 0 {
            let photographer = photographer
                .get_or_insert_with(|| Photographer::new(session.view(), &options, &Default::default()).unwrap());
            photographer.take(session).unwrap();
        }
    });
    assert_eq!(photographer.unwrap().gpu().validation_log().messages(), Vec::<String>::new());
}
