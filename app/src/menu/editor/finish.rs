//! The take as it would be exported, worked out on a thread of its own after each change.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use echoform_assets::take::{Edit, Frames, Packed, Timeline};
use echoform_assets::{Bone, Error, Proportions, Result};
use echoform_body::polish::{self, Contact, Contacts, Physique};

use crate::menu::worker::{Pending, Worker, finished};

/// The preview shows no more frames a second than this.
const FPS: f64 = 60.0;

pub struct Finished {
    pub edit: Edit,
    pub physique: Arc<Physique>,
    /// Played, and on that physique.
    pub frames: Packed,
    /// None without polish.
    pub contacts: Vec<Contact>,
    /// For that physique.
    pub treadmill_mps: Option<f32>,
}

#[derive(Default)]
pub struct Finisher {
    worker: Worker,
    /// Cleaning does not depend on the edit, so it is done once.
    cleaned: Arc<OnceLock<Packed>>,
    asked: Option<(Edit, Arc<Physique>)>,
    /// Counts what has been asked for, so that work which has been overtaken stops.
    revision: Arc<AtomicUsize>,
    working: Option<Pending<Result<Finished>>>,
    /// It may be of an earlier edit.
    pub latest: Option<Arc<Finished>>,
}

impl Finisher {
    /// Starts on this edit and physique, unless they are the ones that were last asked for.
    pub fn ask(&mut self, take: &Packed, edit: &Edit, physique: &Arc<Physique>) {
        if self.asked.as_ref().is_some_and(|asked| asked.0 == *edit && Arc::ptr_eq(&asked.1, physique)) {
            return;
        }
        self.asked = Some((edit.clone(), physique.clone()));
        let (take, edit, physique) = (take.clone(), edit.clone(), physique.clone());
        let (cleaned, newest) = (self.cleaned.clone(), self.revision.clone());
        let revision = newest.fetch_add(1, Ordering::Relaxed) + 1;
        self.working = Some(self.worker.run(move || {
            let go_on =
                &mut |_| if newest.load(Ordering::Relaxed) == revision { Ok(()) } else { Err(Error::new("overtaken")) };
            go_on(0.0)?;
            if edit.polish && cleaned.get().is_none() {
                let _ = cleaned.set(polish::clean(&take, go_on)?);
            }
            let take = cleaned.get().filter(|_| edit.polish).unwrap_or(&take);
            let frames = Packed::of(&*polish::fit(take, &edit, take.fps().min(FPS), Some(&physique), go_on)?)?;
            let contacts = if edit.polish { Contacts::find(take, &edit).all().to_vec() } else { Vec::new() };
            let speed_mps = Timeline::over(take, &edit).treadmill_mps();
            let treadmill_mps =
                speed_mps.map(|speed_mps| speed_mps * travel_ratio(&frames.proportions, &take.proportions));
            Ok(Finished { edit, physique, frames, contacts, treadmill_mps })
        }));
    }

    /// Takes in finished work, and says whether more is under way.
    pub fn poll(&mut self) -> bool {
        if let Some(result) = finished(&mut self.working) {
            // The preview then shows the plain edit, and an export says what is wrong.
            self.latest = result.ok().map(Arc::new);
        }
        self.working.is_some()
    }

    pub fn contacts(&self) -> &[Contact] {
        self.latest.as_ref().map_or(&[], |latest| &latest.contacts)
    }
}

impl Drop for Finisher {
    fn drop(&mut self) {
        self.revision.fetch_add(1, Ordering::Relaxed);
    }
}

/// How many times as far as the performer a body travels.
pub fn travel_ratio(body: &Proportions, performer: &Proportions) -> f32 {
    body.rest_position_m(Bone::LeftUpperLeg).y / performer.rest_position_m(Bone::LeftUpperLeg).y.max(1e-3)
}
