use glam::vec2;

use super::*;
use crate::level::testing::Random;
use crate::{Cast, HISTORY_TICKS, Playback, Recording, Save, State};

/// Pause, rewind, save, load and record, over nothing but a list of each tick's hash.
#[derive(Default)]
struct Model {
    /// Ticks with their hashes, oldest first.
    history: Vec<(u64, u64)>,
    shown: usize,
    paused: bool,
    rewinding: bool,
    forwarding: bool,
    countdown: Option<u32>,
    frames: u64,
}

impl Model {
    /// Tells whether a tick is played, and whether it is recorded.
    fn step(&mut self) -> (bool, bool) {
        if self.rewinding {
            self.shown = self.shown.saturating_sub(1);
        } else if self.paused {
            self.shown = (self.shown + usize::from(self.forwarding)).min(self.history.len() - 1);
        } else {
            let records = self.countdown == Some(0);
            self.countdown = self.countdown.map(|ticks| ticks.saturating_sub(1));
            self.frames += u64::from(records);
            return (true, records);
        }
        (false, false)
    }

    fn played(&mut self, hash: u64) {
        self.history.truncate(self.shown + 1);
        self.history.push((self.history[self.shown].0 + 1, hash));
        self.history.drain(..self.history.len().saturating_sub(HISTORY_TICKS + 1));
        self.shown = self.history.len() - 1;
    }
}

#[test]
fn any_sequence_of_pause_rewind_save_load_and_record_matches_a_simple_model() {
    let crates_m = [[0.0, 0.25, -1.0], [0.0, 0.75, -1.0], [0.8, 3.0, 0.0], [-1.0, 0.25, 0.5]];
    let world = world_in(props::with_crates(open_floor(), &crates_m));
    for seed in 0..2 {
        let (mut game, mut random) = (Game::extended(world.clone(), extensions::sparks()).unwrap(), Random(seed));
        let mut model = Model { history: vec![(0, game.state().hash())], ..Model::default() };
        let mut slot: Option<(Save, State)> = None;
        for round in 0..120 {
            let hold = |down, action| if down { Command::Press(action) } else { Command::Release(action) };
            match random.range(0.0, 10.0) as u32 {
                0 => (tap(&mut game, Action::Pause), model.paused ^= true).0,
                1 => (model.rewinding ^= true, game.command(hold(model.rewinding, Action::Rewind))).0,
                2 => (model.forwarding ^= true, game.command(hold(model.forwarding, Action::Forward))).0,
                3 => {
                    let bytes = game.save(Cast::default()).encode().unwrap();
                    slot = Some((Save::decode(&bytes).unwrap(), game.state().clone()));
                }
                4 if let Some((save, saved)) = &slot => {
                    // A load keeps what has been learned of the real player's size since.
                    let mut saved = saved.clone();
                    world.pipeline.keep_measurements(&game.state().player.body, &mut saved.player.body);
                    game.load(save.clone(), world.clone()).unwrap();
                    model = Model {
                        history: vec![(saved.tick(), saved.hash())],
                        countdown: model.countdown,
                        frames: model.frames,
                        ..Model::default()
                    };
                }
                5 if model.countdown.is_none() => {
                    (game.start_recording(0.1), (model.countdown, model.frames) = (Some(12), 0)).0
                }
                5 => (game.stop_recording(), model.countdown = None).0,
                6 => game.command(Command::Move(vec2(random.range(-1.0, 1.0), random.range(-1.0, 1.0)))),
                7 => tap(&mut game, Action::Jump),
                8 => game.send(extensions::Strike(3)),
                _ => {}
            }
            // One long stretch fills the ring and wraps it.
            for _ in 0..if round == 0 && seed == 0 { 1300 } else { random.range(1.0, 25.0) as u32 } {
                let (plays, records) = model.step();
                game.step(&Tracking::standing(0.0));
                if plays {
                    model.played(game.state().hash());
                }
                assert_eq!((game.state().tick(), game.state().hash()), model.history[model.shown], "seed {seed}");
                assert_eq!(game.history(), model.history[0].0..=model.history[model.history.len() - 1].0);
                assert_eq!((game.playback() == Playback::Playing, game.recorded().is_some()), (plays, records));
                assert!(!records || game.recording() == Recording::On { frames: model.frames });
            }
        }
    }
}

#[test]
fn a_fight_with_a_delayed_body_replays_exactly_from_ten_seconds_back() {
    let mut world = world_in(open_floor().marker("dummy", vec3(2.0, 0.0, -4.0)));
    assert!(world.pipeline.set_enabled("delay", true));
    let mut game = Game::new(world).unwrap();
    let play = |game: &mut Game, ticks: usize| -> Vec<u64> {
        let step = |_| {
            let time_s = game.state().tick() as f32 * STEP_S;
            game.step(&right_wrist_at(vec3(0.2, 1.3, -0.3 + 0.2 * (12.0 * time_s).sin()), 0.0));
            game.state().hash()
        };
        (0..ticks).map(step).collect()
    };
    play(&mut game, 240);
    [Action::Echo, Action::Throw].into_iter().for_each(|action| tap(&mut game, action));
    play(&mut game, 10);
    let first = play(&mut game, HISTORY_TICKS);
    game.command(Command::Scrub { ticks_back: usize::MAX });
    play(&mut game, 1);
    assert_eq!(game.state().tick(), 250);
    tap(&mut game, Action::Pause);
    assert!(play(&mut game, HISTORY_TICKS) == first);
}

#[test]
fn the_wearer_stays_put_during_a_rewind_and_returns_through_a_fade_to_where_the_double_stood() {
    let mut game = game_in(open_floor());
    game.command(Command::Move(vec2(0.0, 1.0)));
    stand(&mut game, 2.0);
    let left_at = game.world_from_viewer(1.0);
    game.command(Command::Cancel);
    game.command(Command::Press(Action::Rewind));
    // Meanwhile the wearer takes a step across the room.
    let aside = Tracking::standing(0.0).transformed(Rigid::new(Vec3::X, Quat::IDENTITY));
    perform(&mut game, 1.0, |_| aside);
    assert!(game.is_out_of_body());
    assert!(game.world_from_viewer(1.0).position.distance(left_at.position) < 1e-5);
    let double_m = feet_m(&game);
    assert!(double_m.z > left_at.position.z + 2.0);

    game.command(Command::Release(Action::Rewind));
    assert_eq!(count(&perform(&mut game, STEP_S, |_| aside), EventKind::Return), 1);
    assert_eq!(game.fade(), 1.0);
    assert!(feet_m(&game).distance(double_m) < 0.1);
    perform(&mut game, 0.5, |_| aside);
    assert_eq!(game.fade(), 0.0);
}

#[test]
fn a_take_made_on_a_lift_is_the_one_made_on_the_ground_and_only_the_stick_moves_its_root() {
    let take_in = |scene: Scene| {
        let mut game = game_in(scene);
        stand(&mut game, 1.0);
        game.command(Command::Move(vec2(0.0, 0.5)));
        perform(&mut game, 2.0, |time_s| right_wrist_at(vec3(0.2, 1.0 + 0.2 * time_s, -0.3), 0.0));
        game.keep(2.0)
    };
    let ground = take_in(open_floor());
    let lift = take_in(Scene::new(floor()).gliding(vec3(2.0, 3.0, 0.0)).marker("spawn", Vec3::Y * 0.02));
    assert_eq!(ground.frames.len(), 241);
    for (on_ground, on_lift) in ground.frames.iter().zip(&lift.frames) {
        let joints = [on_ground, on_lift].map(|frame| frame.pose.joints(&ground.proportions));
        assert!(joints[0].0.iter().zip(joints[1].0).all(|(a, b)| a.position.distance(b.position) < 1e-3));
        assert!(on_ground.root.position.distance(on_lift.root.position) < 2e-3);
    }
    assert!(ground.frames[240].root.position.z < -2.0);
    assert!(ground.frames[240].pose.hips_m.z.abs() < 0.3);
}

#[test]
fn resuming_fades_only_if_the_wearer_walked_off_during_the_pause() {
    for (aside_m, returns) in [(0.0, 0), (1.0, 1)] {
        let mut game = game_in(open_floor());
        stand(&mut game, 0.2);
        let aside = Tracking::standing(0.0).transformed(Rigid::new(Vec3::X * aside_m, Quat::IDENTITY));
        let events = [(); 2].map(|()| (tap(&mut game, Action::Pause), perform(&mut game, 0.1, |_| aside)).1);
        assert_eq!(count(&events[1], EventKind::Return), returns);
    }
}

#[test]
fn a_take_that_is_kept_across_a_rewind_has_no_jump_where_the_player_walked_off_meanwhile() {
    let mut game = game_in(open_floor());
    let elsewhere = |_| Tracking::standing(0.0).transformed(Rigid::new(vec3(1.0, 0.0, 0.5), Quat::IDENTITY));
    stand(&mut game, 1.0);
    game.command(Command::Press(Action::Rewind));
    perform(&mut game, 0.3, elsewhere);
    game.command(Command::Release(Action::Rewind));
    perform(&mut game, 0.5, elsewhere);
    let take = game.keep(1.0);
    assert!(take.frames.len() > 100);
    assert!((take.frames[0].pose.hips_m.x - 1.0).abs() < 0.05);
    assert!(take.frames.windows(2).all(|pair| pair[0].pose.hips_m.distance(pair[1].pose.hips_m) < 0.01));
}
