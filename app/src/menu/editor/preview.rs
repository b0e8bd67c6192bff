//! The live picture of a take being edited, on any avatar.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use echoform_assets::take::{Edit, Frames, Packed, Place, PropTrack, Timeline};
use echoform_assets::{Bone, Model, Result, Side, TakeFrame};
use egui::{Align2, Rect};
use glam::Vec3;

use super::finish::{Finished, travel_ratio};
use crate::files::export::props;
use crate::menu::desk::Desk;
use crate::menu::kit::theme::{CORAL, CYAN, NOTE, PADDING};
use crate::menu::kit::{Kit, Pen};
use crate::menu::picture::{Easel, FRONT_YAW_RAD, Sitter, heading_rad};
use crate::menu::worker::{Pending, Worker};
use crate::scene::picture::Picture;
use crate::session::{Costume, View};

/// The hands draw their paths over this long, so that a still frame shows the motion too.
const TRAIL_S: f64 = 0.35;
const TRAIL_POINTS: u8 = 20;

const IDLE_TRAIL: Vec3 = Vec3::new(0.11, 0.8, 0.78);
const STRIKING_TRAIL: Vec3 = Vec3::new(1.0, 0.14, 0.2);

/// An instant of the recording, as an edit plays it.
#[derive(Clone, PartialEq)]
pub struct Instant {
    pub edit: Edit,
    pub recorded_s: f64,
    /// Whether the left and the right hand are doing damage.
    pub is_striking: [bool; 2],
}

/// The props' models, by their `model` and size. Each is made once, so that it is sent to the GPU once.
#[derive(Default)]
struct Looks(Mutex<Vec<(PropTrack, Arc<Model>)>>);

impl Looks {
    fn of(&self, track: &PropTrack) -> Arc<Model> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let at = known.iter().position(|(other, _)| other.model == track.model && other.bounds_m == track.bounds_m);
        let at = at.unwrap_or_else(|| {
            known.push((track.emptied(), Arc::new(props::model(track))));
            known.len() - 1
        });
        known[at].1.clone()
    }
}

pub struct Preview {
    /// The file of the avatar shown; none for the built-in one.
    pub avatar: Option<PathBuf>,
    loading: Pending<Result<Arc<Costume>>>,
    /// With whether the finished take was there to show.
    easel: Easel<(Instant, bool)>,
    looks: Arc<Looks>,
}

impl Preview {
    pub fn new(view: View<'_>, avatar: Option<PathBuf>, painter: &mut Worker) -> Preview {
        let (path, worn) = (avatar.clone(), view.wardrobe.worn.clone());
        let loading = painter.run(move || if worn.path == path { Ok(worn) } else { Costume::read(path.as_deref()) });
        Preview { avatar, loading, easel: Easel::default(), looks: Arc::default() }
    }

    /// The avatar, once it has loaded.
    pub fn costume(&mut self) -> Option<Arc<Costume>> {
        self.loading.get()?.as_ref().ok().cloned()
    }

    /// Until `finished` is of this edit and avatar, it shows the edit unpolished.
    pub fn show(
        &mut self,
        kit: &Kit,
        rect: Rect,
        desk: &mut Desk,
        take: &Packed,
        instant: Instant,
        finished: Option<Arc<Finished>>,
    ) {
        match self.loading.get() {
            Some(Ok(costume)) => {
                let finished =
                    finished.filter(|it| it.edit == instant.edit && Arc::ptr_eq(&it.physique, &costume.physique));
                let (costume, take, looks, subject) =
                    (costume.clone(), take.clone(), self.looks.clone(), (instant, finished.is_some()));
                self.easel.show(
                    kit,
                    rect,
                    (desk.painter, desk.orders),
                    subject,
                    move |(instant, _), size_px, turn_rad| {
                        let finished = finished.as_ref().map(|finished| &finished.frames);
                        frame(Sitter(&costume), (&take, finished), &looks, instant, size_px, turn_rad)
                    },
                );
            }
            Some(Err(error)) => {
                kit.paragraph(rect.shrink(PADDING), Align2::CENTER_CENTER, &error.to_string(), NOTE, CORAL);
            }
            None => kit.spinner(rect.center(), 18.0, CYAN),
        }
    }
}

fn frame(
    sitter: Sitter,
    (take, mut finished): (&dyn Frames, Option<&Packed>),
    looks: &Looks,
    instant: Instant,
    size_px: [u32; 2],
    turn_rad: f32,
) -> Picture {
    let Instant { mut edit, recorded_s, is_striking } = instant;
    // The view is chosen from the recording, so that it holds still while the edit changes.
    let heading_rad = heading_rad(take.sample(take.duration_s() / 2.0).pose.local[Bone::Hips]);
    let yaw_rad = if edit.mirror { -heading_rad } else { heading_rad } + FRONT_YAW_RAD + turn_rad;
    // What is trimmed away can still be looked at, to decide whether it should be.
    if Timeline::over(take, &edit).played_time_s(recorded_s).is_none() {
        (edit.start_s, edit.end_s, edit.cuts, edit.loop_blend_s) = (0.0, None, Vec::new(), None);
        finished = None;
    }
    let timeline = Timeline::over(take, &edit);
    let (played_s, performer) = (timeline.played_time_s(recorded_s).unwrap_or(0.0), timeline.proportions());
    let body = sitter.0.retarget.proportions();
    let fitted = |later_s: f64| match finished {
        Some(finished) => finished.sample(played_s + later_s),
        None => {
            let frame = timeline.sample(played_s + later_s);
            TakeFrame { pose: sitter.0.retarget.fit(&performer, &frame.pose), ..frame }
        }
    };
    let pose = |later_s: f64| fitted(later_s).pose;
    let spot_m = [-0.3, -0.15, 0.0, 0.15, 0.3].map(|later_s| pose(later_s).hips_m).iter().sum::<Vec3>()
        * Vec3::new(0.2, 0.0, 0.2);
    let face = timeline.face(played_s).unwrap_or_default();
    let mut picture = sitter.on_a_floor((&pose(0.0), face), spot_m, yaw_rad, 1.0, size_px);
    let places: Vec<_> = match finished {
        Some(finished) => {
            let index = (played_s * finished.fps()).round() as usize;
            finished.props().iter().map(|track| (track, track.at(index))).collect()
        }
        None => take.props().iter().zip(timeline.places(played_s)).collect(),
    };
    let now = fitted(0.0);
    for (track, place) in places.into_iter().filter_map(|(track, place)| Some((track, place?))) {
        let mut stage_from_prop = place.in_stage(&now, body);
        if finished.is_none() && matches!(place, Place::Loose(_)) {
            stage_from_prop.position *= travel_ratio(body, &performer);
        }
        picture.things.push((looks.of(track), stage_from_prop.to_affine()));
    }
    let ages = (0..=TRAIL_POINTS).map(|point| f32::from(point) / f32::from(TRAIL_POINTS));
    let past: Vec<_> =
        ages.map(|age| (age, sitter.0.retarget.joints(&pose(-TRAIL_S * f64::from(age)).into()))).collect();
    for (side, is_striking) in Side::BOTH.into_iter().zip(is_striking) {
        let (fist, color) = (Bone::LeftMiddleProximal.on(side), if is_striking { STRIKING_TRAIL } else { IDLE_TRAIL });
        picture.lines.extend(past.array_windows().map(|[(age, newer), (_, older)]| {
            let width_m = sitter.height_m() * if is_striking { 0.03 } else { 0.016 } * (1.25 - age);
            (newer[fist].position, older[fist].position, width_m, color.extend(0.8 * (1.0 - age)))
        }));
    }
    picture
}

/// A take's liveliest moment, for its card.
pub fn still(sitter: Sitter, take: &dyn Frames, edit: &Edit, size_px: [u32; 2]) -> Picture {
    let timeline = Timeline::over(take, edit);
    let reach_m = |played_s: &f64| {
        let joints = timeline.sample(*played_s).pose.joints(&timeline.proportions());
        let from_rest = |hand: Bone| joints[hand].position.distance(joints[Bone::Hips].position);
        from_rest(Bone::LeftHand) + from_rest(Bone::RightHand)
    };
    let moments_s = (2..38).map(|step| timeline.duration_s() * f64::from(step) / 40.0);
    let played_s = moments_s.max_by(|a, b| reach_m(a).total_cmp(&reach_m(b))).unwrap_or(0.0);
    let recorded_s = timeline.recorded_time_s(played_s);
    frame(
        sitter,
        (take, None),
        &Looks::default(),
        Instant { edit: edit.clone(), recorded_s, is_striking: [false; 2] },
        size_px,
        0.0,
    )
}
