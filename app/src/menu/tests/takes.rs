//! The editor's polish, and the everyday things of the shelf.

use echoform_assets::{Bone, read_motion};

use super::*;

fn editing() -> Player {
    let mut player = Player::new();
    player.click(&["Takes", "File: take-001"]);
    player
}

#[test]
fn a_kept_take_is_polished_and_a_contact_can_be_switched_off_and_on() {
    let mut player = editing();
    assert!(player.take().edit.polish);
    player.seek(1.0);
    player.click(&["Contact: L foot"]);
    assert!(matches!(player.take().edit.ignored_contacts[..], [(Bone::LeftFoot, _)]));
    player.click(&["Contact: L foot"]);
    assert_eq!(player.take().edit.ignored_contacts, []);
    player.click(&["Polish", "Upper body", "Tracked"]);
    let edit = player.take().edit;
    assert_eq!([edit.polish, edit.upper_body, edit.tracked_only], [false, true, true]);
}

#[test]
fn a_loop_is_found_and_exported() {
    let mut player = editing();
    player.click(&["Find loop", "FBX"]);
    let edit = player.take().edit;
    assert!(edit.loop_blend_s.is_some());
    let exported = read_motion(&player.path("exports/take-001.fbx"), None).unwrap();
    assert!((exported.duration_s() - (edit.end_s.unwrap() - edit.start_s)).abs() < 0.02);
}

#[test]
fn a_take_is_renamed_but_never_over_another() {
    let mut player = editing();
    std::fs::write(player.path("takes/Ja.take"), "another").unwrap();
    player.click(&["Rename", "Shift", "Key: j", "Key: a", "Done", "Dismiss"]);
    assert_eq!(std::fs::read(player.path("takes/Ja.take")).unwrap(), b"another");
    player.frame(vec![Event::Text("b/2".into())]);
    player.click(&["Done", "Mirror"]);
    assert!(take::read(&player.path("takes/Jab_2.take")).unwrap().0.edit.mirror);
    assert!(!player.path("takes/take-001.take").exists());
}

#[test]
fn two_takes_are_joined_into_a_third() {
    let mut player = editing();
    player.click(&["Join", "File: take-001", "Mirror"]);
    let joined = take::read(&player.path("takes/take-001 and take-001-001.take")).unwrap().0;
    assert!((joined.edited().duration_s() - 4.0).abs() < 1e-6);
    assert!(!player.take().edit.mirror);
}

#[test]
fn an_unreadable_take_is_deleted_from_its_card() {
    let mut player = Player::new();
    player.session.finish_jobs(true);
    std::fs::write(player.path("takes/broken.take"), "not a take").unwrap();
    player.click(&["Takes", "Delete: broken"]);
    assert!(player.path("takes/broken.take").exists());
    player.click(&["Delete: broken"]);
    assert!(!player.path("takes/broken.take").exists());
}
