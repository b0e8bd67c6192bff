//! What a session adds to a headset's raw tracking: the player's size from the last run, and what VMC sends.

use echoform_body::RawTracking;

use super::Session;

#[derive(Default)]
pub(super) struct Measuring {
    is_restored: bool,
    /// Until the player asks, any measurement in the state is a save's, and perhaps somebody else's.
    was_asked: bool,
}

impl Session {
    /// Call it for each of a headset's samples, before that is recorded or converted.
    pub fn complete(&mut self, raw: &mut RawTracking) {
        if !std::mem::replace(&mut self.measuring.is_restored, true) {
            self.settings.calibration.inspect(|kept| kept.restore(raw));
        }
        if self.measuring.was_asked {
            self.settings.calibration = self.game.state().player().body().calibration().or(self.settings.calibration);
        }
        self.measuring.was_asked |= raw.calibrate;
        self.streaming.add_to(raw);
    }
}

#[cfg(test)]
mod tests {
    use echoform_body::Fusion;
    use echoform_sim::Command;

    use super::*;
    use crate::options::Options;
    use crate::session::Plugs;

    #[test]
    fn a_calibration_holds_in_the_next_run() {
        let home = tempfile::tempdir().unwrap();
        let options = Options { headless: true, home: Some(home.path().to_owned()), ..Options::default() };
        for (eyes_m, asks) in [(1.8, true), (1.3, false)] {
            let (mut session, mut fusion) = (Session::new(&options, &Plugs::default()).unwrap(), Fusion::default());
            for step in 0..3 {
                let head = Some([0.0, eyes_m, 0.0, 0.0, 0.0, 0.0, 1.0]);
                let mut raw = RawTracking { head, calibrate: asks && step == 1, ..RawTracking::default() };
                if raw.calibrate {
                    session.command(Command::Calibrate);
                }
                session.complete(&mut raw);
                session.frame_of_one_step(&fusion.convert(&raw));
            }
            assert!((session.game.live_body().proportions.eye_height_m() - 1.8).abs() < 1e-3);
            session.finish().unwrap();
        }
    }
}
