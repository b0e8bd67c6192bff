//! Finishes a take: what an animator would otherwise mend by hand.
//!
//! ```text
//! recording --clean--> Timeline (the edit) --fit--> frames for one body
//!                 \--> Contacts ------------/
//! ```
//!
//! [`play`] does it all. Without [`Edit::polish`] it only retargets, and holds the feet that a seam would drag.
//!
//! ```
//! use echoform_assets::take::{Edit, Frames};
//! use echoform_assets::{BodyPose, Take, TakeFrame, builtin};
//! use echoform_body::polish::{self, Physique};
//!
//! let standing = TakeFrame { pose: BodyPose::rest(&Default::default()), ..TakeFrame::default() };
//! let take = Take { fps: 60.0, frames: vec![standing; 61], ..Take::default() };
//! let mut edit = Edit::default();
//! edit.polish = true;
//! let doll = Physique::new(&builtin::doll());
//! let finished = polish::play(&take, &edit, 30.0, Some(&doll), &mut |_| Ok(()))?;
//! assert_eq!(finished.frame_count(), 31);
//! # Ok::<(), echoform_assets::Error>(())
//! ```

mod build;
mod clean;
mod contacts;
mod dropouts;
mod echo;
mod hands;
mod physique;
mod pin;
mod plain;
mod props;
mod settle;
mod signal;
mod solve;
mod stand;

use echoform_assets::take::{Edit, Frames, Timeline};
use echoform_assets::{Result, Take};

pub use clean::clean;
pub use contacts::{Contact, Contacts};
pub use echo::fit_echo;
pub use physique::Physique;
pub use plain::retargeted;

/// Is told the fraction done. An error from it stops the work.
pub type Progress<'a> = &'a mut dyn FnMut(f32) -> Result<()>;

/// The share of [`play`]'s time that [`clean`] takes.
const CLEANING_SHARE: f32 = 0.4;

/// A take as `edit` plays it at `fps` frames a second, on a physique or else on the performer, with nothing left to apply.
///
/// It works on half a minute at a time and keeps its results compressed, so call it on any length of take, but not on
/// the frame's thread.
pub fn play<'a>(
    take: &'a dyn Frames,
    edit: &'a Edit,
    fps: f64,
    physique: Option<&'a Physique>,
    progress: Progress,
) -> Result<Box<dyn Frames + 'a>> {
    if !edit.polish {
        return fit(take, edit, fps, physique, progress);
    }
    let cleaned = clean(take, &mut |done| progress(done * CLEANING_SHARE))?;
    let progress = &mut |done| progress(CLEANING_SHARE + done * (1.0 - CLEANING_SHARE));
    Ok(Box::new(solve::solve(&cleaned, edit, fps, physique, progress)?))
}

/// [`play`] for a take that has been through [`clean`] if `edit` polishes, which need not be done again for each edit.
pub fn fit<'a>(
    take: &'a dyn Frames,
    edit: &'a Edit,
    fps: f64,
    physique: Option<&'a Physique>,
    progress: Progress,
) -> Result<Box<dyn Frames + 'a>> {
    if edit.polish || edit.loop_blend_s.is_some() || edit.kept(take.duration_s()).len() > 1 {
        return Ok(Box::new(solve::solve(take, edit, fps, physique, progress)?));
    }
    let played = Box::new(Timeline::over(take, edit).at_rate(fps));
    Ok(match physique {
        Some(physique) => Box::new(retargeted(played, physique)),
        None => played,
    })
}

/// [`Take::edited`], with its polish and its planted feet. A take that no file could hold is only edited.
pub fn played(take: &Take) -> Take {
    if take.edit == Edit::default() {
        return take.edited();
    }
    play(take, &take.edit, take.fps, None, &mut |_| Ok(())).map_or_else(|_| take.edited(), |frames| frames.to_take())
}
