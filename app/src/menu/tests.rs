//! Clicks through the menu with no window, as a pointer on the panel would.

mod takes;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use echoform_assets::{Marker, Take, take};
use echoform_body::Tracking;
use egui::{Event, PointerButton, Pos2, RawInput, vec2};

use super::kit::theme::TARGET;
use super::*;
use crate::files::settings::{Comfort, Settings};
use crate::options::Options;
use crate::session::{Plugs, Session};

struct Player {
    session: Session,
    menu: Menu,
    context: egui::Context,
    home: tempfile::TempDir,
}

impl Player {
    /// With a take of two seconds on the shelf.
    fn new() -> Player {
        let home = tempfile::tempdir().unwrap();
        let options = Options { headless: true, home: Some(home.path().to_owned()), ..Options::default() };
        let session = Session::new(&options, &Plugs::default()).unwrap();
        let mut player =
            Player { session, menu: Menu::new(&Furniture::default()), context: egui::Context::default(), home };
        player.play(241);
        player.session.keep(2.0);
        player.menu.set_open(true);
        player
    }

    fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    fn play(&mut self, steps: u32) {
        (0..steps).for_each(|_| self.session.frame_of_one_step(&Tracking::standing(self.session.clock_s())));
    }

    fn frame(&mut self, events: Vec<Event>) {
        self.play(1);
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, SIZE));
        let input = RawInput { screen_rect, time: Some(self.session.clock_s()), events, ..RawInput::default() };
        let (mut output, requests) = self.menu.run(&self.context, input, self.session.view(), Surface::Panel);
        requests.into_iter().for_each(|request| self.session.obey(request));
        output.textures_delta.clear();
        self.session.finish_jobs(true);
    }

    fn find(&mut self, name: &str) -> Rect {
        let start = Instant::now();
        loop {
            self.frame(Vec::new());
            if let Some(&rect) = self.menu.controls.get(name) {
                return rect;
            }
            assert!(start.elapsed() < Duration::from_secs(120), "no {name} among {:?}", self.menu.controls.keys());
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    fn drag(&mut self, from: Pos2, to: Pos2) {
        let button = |pos, pressed| Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Default::default(),
        };
        for event in [
            Event::PointerMoved(from),
            button(from, true),
            Event::PointerMoved(to),
            button(to, false),
            Event::PointerGone,
        ] {
            self.frame(vec![event]);
        }
    }

    /// With the wobble of a hand that pulls a trigger.
    fn click(&mut self, names: &[&str]) {
        for name in names {
            let middle = self.find(name).center();
            self.drag(middle, middle + vec2(12.0, 9.0));
        }
    }

    /// The point of the timeline at a time of the take.
    fn on_timeline(&mut self, time_s: f32) -> Pos2 {
        self.find("Timeline").shrink2(vec2(26.0, 0.0)).lerp_inside(vec2(time_s / 2.0, 0.5))
    }

    fn seek(&mut self, time_s: f32) {
        let at = self.on_timeline(time_s);
        self.drag(at, at);
    }

    fn take(&self) -> Take {
        take::read(&self.path("takes/take-001.take")).unwrap().0
    }
}

#[test]
fn every_control_is_large_on_the_sheet_and_clear_of_the_others() {
    let mut player = Player::new();
    player.session.save("one");
    let pages = Tab::all(&[]).into_iter().map(|tab| tab.describe(&[]).0);
    let shown = [("Saves", "Load"), ("Takes", "File: take-001"), ("Avatars", "File: Doll"), ("File: take-001", "GLB")];
    for name in pages.chain(["Takes", "File: take-001"]) {
        player.click(&[name]);
        player.find(shown.iter().find(|(page, _)| *page == name).map_or("Close", |(_, control)| control));
        for (name, rect) in &player.menu.controls {
            assert!(rect.size().min_elem() > TARGET - 0.5, "{name} is {}", rect.size());
            assert!(Rect::from_min_size(Pos2::ZERO, SIZE).contains_rect(*rect), "{name} is at {rect}");
            let overlapped =
                player.menu.controls.iter().find(|(other, at)| *other != name && at.intersects(rect.shrink(0.5)));
            assert_eq!(overlapped, None, "{name}");
        }
    }
}

#[test]
fn every_edit_reaches_the_file_and_undo_restores_it_to_the_byte() {
    let mut player = Player::new();
    player.click(&["Takes", "File: take-001"]);
    let original = std::fs::read(player.path("takes/take-001.take")).unwrap();
    let (handle, inward) = (player.on_timeline(0.0) - vec2(10.0, 0.0), player.on_timeline(0.25) - vec2(10.0, 0.0));
    player.drag(handle, inward);
    for (time_s, tool) in [(1.75, "End here"), (0.5, "Cut"), (0.75, "Cut"), (1.0, "Hit")] {
        player.seek(time_s);
        player.click(&[tool]);
    }
    let (marker, later) = (player.on_timeline(1.0) - vec2(0.0, 36.0), player.on_timeline(1.25));
    player.drag(marker, later);
    player.click(&["Loop", "Mirror", "In place", "Root track", "Speed: more"]);

    let Take { edit, markers, .. } = player.take();
    let times_s = [edit.start_s, edit.cuts[0].start, edit.cuts[0].end, markers[0].time_s.into(), edit.end_s.unwrap()];
    assert_eq!(times_s.map(|time_s| (time_s * 100.0).round()), [25.0, 50.0, 75.0, 125.0, 175.0]);
    assert!(edit.loop_blend_s.is_some());
    assert!(edit.mirror);
    assert!(edit.in_place);
    assert!(edit.root_motion);
    assert_eq!((edit.speed, &*markers[0].name), (1.1, Marker::HIT));

    player.click(&["Undo"; 10]);
    assert_eq!(std::fs::read(player.path("takes/take-001.take")).unwrap(), original);
}

#[test]
fn a_hand_that_is_lost_in_the_middle_of_a_drag_leaves_the_handle_where_it_was() {
    let mut player = Player::new();
    player.click(&["Takes", "File: take-001"]);
    let [handle, inward] = [2.0, 1.5].map(|time_s| player.on_timeline(time_s) + vec2(10.0, 0.0));
    let press = Event::PointerButton {
        pos: handle,
        button: PointerButton::Primary,
        pressed: true,
        modifiers: Default::default(),
    };
    for events in [
        vec![Event::PointerMoved(handle)],
        vec![press],
        vec![Event::PointerMoved(inward)],
        vec![LET_GO, Event::PointerGone],
        vec![],
    ] {
        player.frame(events);
    }
    assert_eq!(player.take().edit.end_s.map(|end_s| (end_s * 100.0).round()), Some(150.0));
}

#[test]
fn a_damaged_take_is_edited_as_one_copy_and_left_as_it_is() {
    let mut player = Player::new();
    player.session.finish_jobs(true);
    let (path, whole) = (player.path("takes/cut.take"), std::fs::read(player.path("takes/take-001.take")).unwrap());
    let damaged = &whole[..whole.len() - 40];
    std::fs::write(&path, damaged).unwrap();
    player.click(&["Takes", "File: cut", "Dismiss", "Mirror", "Back", "File: cut", "Dismiss", "Loop"]);
    let edit = take::read(&player.path("takes/cut-001.take")).unwrap().0.edit;
    assert!(edit.mirror);
    assert!(edit.loop_blend_s.is_some());
    assert!(std::fs::read(path).unwrap() == damaged);
}

#[test]
fn a_question_about_one_slot_is_no_answer_for_another_and_a_renamed_slot_is_replaced() {
    let mut player = Player::new();
    ["one", "two"].into_iter().for_each(|slot| player.session.save(slot));
    player.session.finish_jobs(true);
    let renamed = player.path("saves/Boss v1.2.save");
    std::fs::rename(player.path("saves/one.save"), &renamed).unwrap();
    let before = std::fs::read(&renamed).unwrap();
    player.click(&["Saves", "File: Two", "Replace", "File: Boss v1.2", "Replace"]);
    assert_eq!(std::fs::read(&renamed).unwrap(), before);
    player.click(&["Replace"]);
    assert_ne!(std::fs::read(&renamed).unwrap(), before);
}

#[test]
fn ticked_takes_become_an_enemy_whose_file_reloads() {
    let mut player = Player::new();
    player.session.watch_enemies(None).unwrap();
    player.click(&["Enemies", "New enemy", "File: take-001", "Make it"]);
    assert!(player.session.notices.shown().last().unwrap().text.contains("None of these takes has a blow"));
    assert_eq!(std::fs::read_dir(player.path("enemies")).unwrap().count(), 0);

    let mut take = player.take();
    take.add_marker(0.5, Marker::HIT);
    take::write(&player.path("takes/take-001.take"), &take).unwrap();
    player.click(&["Dismiss", "Health: more", "Make it", "Fight: enemy-001"]);
    player.play(2);
    assert!(player.session.game.state().enemies().iter().any(|enemy| enemy.is_echo()));
    assert_eq!(player.session.view().enemies[0].design.health, 150.0);

    let path = player.path("enemies/enemy-001.json");
    let renamed = std::fs::read_to_string(&path).unwrap().replace(r#""name": """#, r#""name": "duellist""#);
    echoform_assets::write_atomically(&path, renamed.as_bytes()).unwrap();
    player.menu.set_open(true);
    player.find("Fight: duellist");
    assert_eq!(player.session.game.world().enemies[0].name, "duellist");
}

#[test]
fn deleting_takes_two_clicks() {
    let mut player = Player::new();
    player.click(&["Takes", "File: take-001", "Delete"]);
    assert!(player.path("takes/take-001.take").exists());
    player.click(&["Delete"]);
    assert!(!player.path("takes/take-001.take").exists());
}

#[test]
fn a_slot_names_itself_and_loads() {
    let mut player = Player::new();
    player.click(&["Saves", "New save"]);
    player.find("Load");
    let saved_by = player.session.game.state().tick();
    player.play(120);
    player.click(&["Load"]);
    assert!(!player.menu.is_open());
    assert!(player.session.game.state().tick() <= saved_by);
}

#[test]
fn go_to_puts_the_player_on_a_place_and_facing_its_way() {
    let mut player = Player::new();
    let level = player.session.view().place.level.clone();
    let arena = level.spots().iter().find(|spot| spot.name == "arena").unwrap().platform_from_spot;
    player.click(&["Go to: Arena"]);
    let eyes = player.session.game.world_from_stage(1.0) * player.session.game.live_body().eyes();
    assert!(!player.menu.is_open(), "{eyes:?}");
    assert!(eyes.position.with_y(arena.position.y).distance(arena.position) < 0.1, "{eyes:?}");
    assert!(eyes.forward().dot(arena.forward()) > 0.99, "{eyes:?}");
}

#[test]
fn calibrate_waits_three_seconds_for_the_player_to_pose() {
    let mut player = Player::new();
    player.click(&["Tracking", "Calibrate"]);
    let clicked_s = player.session.clock_s();
    while !player.session.front.calibrate && player.session.clock_s() < clicked_s + 4.0 {
        player.frame(Vec::new());
    }
    assert!((player.session.clock_s() - clicked_s - 3.0).abs() < 0.1);
}

#[test]
fn switches_reach_the_game_and_a_bad_file_is_a_notice() {
    let mut player = Player::new();
    player.click(&["Stages", "Mirror", "Comfort", "Quake", "Seated"]);
    let on: Vec<_> =
        player.session.game.world().pipeline.switches().filter(|(_, is_on)| *is_on).map(|(name, _)| name).collect();
    assert!(on.contains(&"mirror"), "{on:?}");
    assert!(on.contains(&"seated"), "{on:?}");
    assert_eq!(player.session.settings.comfort(), Some(Comfort::Quake));

    std::fs::write(player.path("takes/broken.take"), "not a take").unwrap();
    player.click(&["Takes", "File: broken"]);
    let notice = player.session.notices.shown().last().unwrap();
    assert!(notice.is_problem, "{notice:?}");
    assert!(notice.text.ends_with("broken.take: this is not an Echoform take"), "{notice:?}");
}

#[test]
fn an_address_from_the_keypad_is_sent_to_and_remembered() {
    let (mut player, receiver) = (Player::new(), std::net::UdpSocket::bind("127.0.0.1:0").unwrap());
    let address = receiver.local_addr().unwrap().to_string();
    player.click(&["Streaming", "Send VMC: address", "Key 9", "Delete"]);
    address.chars().for_each(|key| player.click(&[&format!("Key {key}")]));
    player.click(&["Set", "Send VMC"]);
    receiver.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
    assert!(receiver.recv(&mut [0; 2000]).unwrap() > 0);
    player.session.finish().unwrap();
    let kept = Settings::read(&player.path("settings.json")).unwrap().vmc_out;
    assert_eq!((kept.on, kept.address), (true, address));
}
