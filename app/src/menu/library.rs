//! The files in the data folder as the menu shows them. Nothing here touches the disk on the frame thread.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use echoform_assets::Result;

use super::worker::{Pending, Worker, finished};
use crate::files::home::Shelf;
use crate::scene::picture::{Orders, Picture, Print};
use crate::session::View;

/// How often an open page looks for new files, such as ones pushed to a headset.
const RELIST_S: f64 = 0.7;

/// A file as it was when it was listed.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Entry {
    pub path: PathBuf,
    pub modified: Option<SystemTime>,
}

/// What a file's card shows.
pub struct Cover {
    pub print: Print,
    /// Until it has been ordered.
    picture: Option<Picture>,
    pub note: String,
    /// Something that is wrong with it, though it opens.
    pub warning: Option<String>,
}

/// A [`Cover`] as a worker makes it.
pub type CoverParts = (Picture, String, Option<String>);

/// A cover, with whether it has been shown since the last [`Library::forget_unused`].
type Slot = (Pending<Result<Cover>>, bool);

#[derive(Default)]
struct Listing {
    entries: Option<Arc<[Entry]>>,
    next: Option<Pending<Arc<[Entry]>>>,
    due_s: f64,
    files_written: u64,
}

#[derive(Default)]
pub struct Library {
    lister: Worker,
    painter: Worker,
    listings: [Listing; 3],
    /// By file and size in pixels, because a picture is stretched to fill its card.
    covers: HashMap<(Entry, [u32; 2]), Slot>,
}

impl Library {
    /// The files on a shelf, newest first, once they are known.
    pub fn list(&mut self, view: View<'_>, shelf: Shelf, now_s: f64) -> Option<Arc<[Entry]>> {
        let listing = &mut self.listings[match shelf {
            Shelf::Avatars => 0,
            Shelf::Takes => 1,
            _ => 2,
        }];
        listing.entries = finished(&mut listing.next).or(listing.entries.take());
        if listing.next.is_none() && (now_s >= listing.due_s || listing.files_written != view.files_written) {
            let home = view.home.clone();
            let entry = |path: PathBuf| Entry { modified: path.metadata().and_then(|file| file.modified()).ok(), path };
            listing.next = Some(self.lister.run(move || home.list(shelf).into_iter().map(entry).collect()));
            (listing.due_s, listing.files_written) = (now_s + RELIST_S, view.files_written);
        }
        listing.entries.clone()
    }

    /// A file's cover, once `frame` has made it.
    pub fn cover(
        &mut self,
        orders: &mut Orders,
        entry: &Entry,
        size_px: [u32; 2],
        frame: impl FnOnce(&Path) -> Result<CoverParts> + Send + 'static,
    ) -> Option<&Result<Cover>> {
        let (cover, is_used) = self.covers.entry((entry.clone(), size_px)).or_insert_with(|| {
            let path = entry.path.clone();
            let cover =
                |(picture, note, warning)| Cover { print: Print::default(), picture: Some(picture), note, warning };
            (self.painter.run(move || frame(&path).map(cover)), true)
        });
        *is_used = true;
        let cover = cover.get()?;
        if let Ok(Cover { print, picture, .. }) = cover {
            picture.take().into_iter().for_each(|picture| orders.add(print, picture));
        }
        Some(cover)
    }

    /// Frees the covers that are off the screen, once there are a few pages of them.
    pub fn forget_unused(&mut self) {
        let is_crowded = self.covers.len() > 32;
        self.covers.retain(|_, (_, is_used)| std::mem::take(is_used) || !is_crowded);
    }
}

/// How long ago a file was written, in words.
pub fn age(modified: Option<SystemTime>) -> String {
    match modified.map(|at| at.elapsed().unwrap_or_default().as_secs() / 60) {
        None => String::new(),
        Some(0) => "just now".to_owned(),
        Some(minutes @ ..60) => format!("{minutes} min ago"),
        Some(minutes @ ..2880) => format!("{} h ago", minutes / 60),
        Some(minutes) => format!("{} days ago", minutes / 1440),
    }
}

/// A length of time, in words.
pub fn span(seconds: f64) -> impl std::fmt::Display {
    std::fmt::from_fn(move |out| match seconds as u64 {
        ..60 => write!(out, "{seconds:.1} s"),
        whole => write!(out, "{}:{:02}", whole / 60, whole % 60),
    })
}

#[test]
fn a_card_of_another_size_gets_a_cover_of_its_own() {
    let (mut library, entry) = (Library::default(), Entry { path: "a.take".into(), modified: None });
    for size_px in [[300, 330], [300, 230], [300, 330]] {
        library.cover(&mut Orders::default(), &entry, size_px, |_| Err(echoform_assets::Error::new("no picture")));
    }
    assert_eq!(library.covers.len(), 2);
}
