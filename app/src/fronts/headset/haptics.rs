//! What the game's events feel like in the controllers.

use echoform_assets::Side;
use echoform_sim::{Event, EventKind};
use echoform_xr::Session;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Pulse {
    strength: f32,
    duration_s: f32,
}

impl Pulse {
    /// For an event of this strength, from 0 to 1. A motor hardly turns at the bottom of its range, so that is left out.
    fn for_force(self, strength: f32) -> Pulse {
        Pulse { strength: self.strength * (0.25 + 0.75 * strength), ..self }
    }
}

/// The tick under a finger that presses something in the menu.
const CLICK: Pulse = Pulse { strength: 0.25, duration_s: 0.015 };

/// An event's pulse in one hand. Those that name no hand are felt in both, or if they happen far away in neither.
fn pulse(kind: EventKind, hand: Option<Side>, side: Side) -> Option<Pulse> {
    let (strength, duration_s, whole_body) = match kind {
        EventKind::PlayerHit => (1.0, 0.18, true),
        EventKind::Defeat => (1.0, 0.5, true),
        EventKind::Thrust => (0.8, 0.45, true),
        EventKind::WindUp => (0.15, 0.5, true),
        EventKind::Block => (0.9, 0.07, true),
        EventKind::Land => (0.25, 0.04, true),
        EventKind::Echo => (0.3, 0.2, true),
        EventKind::Teleport | EventKind::Rewind | EventKind::Countdown => (0.2, 0.03, true),
        EventKind::RecordStart => (0.5, 0.12, true),
        EventKind::Catch => (0.7, 0.06, false),
        EventKind::Throw => (0.3, 0.03, false),
        EventKind::Recall => (0.2, 0.1, false),
        EventKind::EnemyHit | EventKind::Impact | EventKind::Shatter => (0.6, 0.06, false),
        EventKind::Parry => (1.0, 0.08, false),
        EventKind::Grab => (0.5, 0.04, false),
        EventKind::PropTouch => (0.8, 0.04, false),
        EventKind::PropImpact => (0.9, 0.05, false),
        _ => return None,
    };
    hand.map_or(whole_body, |hand| hand == side).then_some(Pulse { strength, duration_s })
}

/// A controller plays one pulse at a time, so each gets the frame's strongest. `gain` is the player's setting.
pub(super) fn strongest(events: &[Event], clicked: Option<Side>, gain: f32) -> [Option<Pulse>; 2] {
    Side::BOTH.map(|side| {
        let pulses =
            events.iter().filter_map(|event| Some(pulse(event.kind, event.hand, side)?.for_force(event.strength)));
        let pulses = pulses.chain((clicked == Some(side)).then_some(CLICK));
        let pulse = pulses.max_by(|a, b| a.strength.total_cmp(&b.strength)).filter(|_| gain > 0.0)?;
        Some(Pulse { strength: pulse.strength * gain, ..pulse })
    })
}

pub(super) fn play(session: &Session, pulses: [Option<Pulse>; 2]) {
    for (side, pulse) in [echoform_xr::Side::Left, echoform_xr::Side::Right].into_iter().zip(pulses) {
        if let Some(pulse) = pulse {
            session.vibrate(side, pulse.strength, pulse.duration_s);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_blow_is_felt_in_both_hands_a_catch_in_one_and_a_far_impact_in_neither() {
        let felt = |kind, hand| Side::BOTH.map(|side| pulse(kind, hand, side).is_some());
        assert_eq!(felt(EventKind::PlayerHit, None), [true, true]);
        assert_eq!(felt(EventKind::Catch, Some(Side::Right)), [false, true]);
        assert_eq!(felt(EventKind::Impact, None), [false, false]);
    }

    #[test]
    fn a_prop_is_felt_in_the_hand_that_meets_it_and_as_hard_as_it_does() {
        assert_eq!(pulse(EventKind::PropImpact, None, Side::Left), None);
        let knock = pulse(EventKind::PropTouch, Some(Side::Left), Side::Left).unwrap();
        assert_eq!([0.0, 1.0].map(|strength| knock.for_force(strength).strength), [0.2, 0.8]);
    }
}
