//! Which sound each of the game's events makes.

use echoform_sim::{Event, EventKind};
use glam::Vec3;

/// The sound's name and where it comes from. Signals to the player come from no place.
pub fn cue(event: &Event) -> Option<(&'static str, Option<Vec3>)> {
    let (placed, signal) = (|name| Some((name, Some(event.position_m))), |name| Some((name, None)));
    match event.kind {
        EventKind::Footstep | EventKind::EnemyFootstep => placed("footstep"),
        EventKind::Jump => placed("jump"),
        EventKind::Land => placed("land"),
        EventKind::Throw | EventKind::EnemyThrow => placed("throw"),
        EventKind::Recall => placed("recall"),
        EventKind::Catch => placed("catch"),
        EventKind::Impact => placed("impact"),
        EventKind::Shatter => placed("shatter"),
        EventKind::Echo => placed("form"),
        EventKind::PropImpact | EventKind::PropTouch => placed("knock"),
        EventKind::Grab => placed("grab"),
        EventKind::EnemyWindUp => placed("threat"),
        EventKind::Parry => placed("parry"),
        EventKind::Dissolve => placed("dissolve"),
        EventKind::EnemyHit | EventKind::PlayerHit => placed("hit"),
        EventKind::Block => placed("block"),
        EventKind::Fireball => placed("fireball"),
        EventKind::FireBurst => placed("fire_burst"),
        // A thrust carries the player along, so its sound must not be left behind where it began.
        EventKind::WindUp => signal("wind_up"),
        EventKind::Thrust => signal("thrust"),
        EventKind::Teleport | EventKind::Respawn => signal("teleport"),
        EventKind::Defeat => signal("defeat"),
        EventKind::Countdown => signal("countdown"),
        EventKind::RecordStart => signal("record_start"),
        _ => None,
    }
}
