//! The live picture of a take being edited, on any avatar.

use std::path::PathBuf;
use std::sync::Arc;

use echoform_assets::take::{Edit, Timeline};
use echoform_assets::{Bone, Result, Side, Take};
use egui::{Align2, Rect};
use glam::Vec3;

use crate::menu::desk::Desk;
use crate::menu::kit::theme::{CORAL, CYAN, NOTE, PADDING};
use crate::menu::kit::{Kit, Pen};
use crate::menu::picture::{Easel, FRONT_YAW_RAD, Sitter, heading_rad};
use crate::menu::worker::{Pending, Worker};
use crate::scene::picture::Picture;
use crate::session::Costume;
use crate::session::View;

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

pub struct Preview {
    /// The file of the avatar shown; none for the built-in one.
    pub avatar: Option<PathBuf>,
    loading: Pending<Result<Arc<Costume>>>,
    easel: Easel<Instant>,
}

impl Preview {
    pub fn new(view: View<'_>, avatar: Option<PathBuf>, painter: &mut Worker) -> Preview {
        let (path, worn) = (avatar.clone(), view.wardrobe.worn.clone());
        let loading = painter.run(move || if worn.path == path { Ok(worn) } else { Costume::read(path.as_deref()) });
        Preview { avatar, loading, easel: Easel::default() }
    }

    /// The avatar, once it has loaded.
    pub fn costume(&mut self) -> Option<Arc<Costume>> {
        self.loading.get()?.as_ref().ok().cloned()
    }

    pub fn show(&mut self, kit: &Kit, rect: Rect, desk: &mut Desk, take: &Arc<Take>, instant: Instant) {
        match self.loading.get() {
            Some(Ok(costume)) => {
                let (costume, take) = (costume.clone(), take.clone());
                self.easel.show(kit, rect, (desk.painter, desk.orders), instant, move |instant, size_px, turn_rad| {
                    frame(Sitter(&costume), &take, instant, size_px, turn_rad)
                });
            }
            Some(Err(error)) => {
                kit.paragraph(rect.shrink(PADDING), Align2::CENTER_CENTER, &error.to_string(), NOTE, CORAL);
            }
            None => kit.spinner(rect.center(), 18.0, CYAN),
        }
    }
}

fn frame(sitter: Sitter, take: &Take, instant: Instant, size_px: [u32; 2], turn_rad: f32) -> Picture {
    let Instant { mut edit, recorded_s, is_striking } = instant;
    // The view is chosen from the recording, so that it holds still while the edit changes.
    let heading_rad = heading_rad(take.sample(take.duration_s() / 2.0).pose.local[Bone::Hips]);
    let yaw_rad = if edit.mirror { -heading_rad } else { heading_rad } + FRONT_YAW_RAD + turn_rad;
    // What is trimmed away can still be looked at, to decide whether it should be.
    if Timeline::with_edit(take, &edit).played_time_s(recorded_s).is_none() {
        (edit.start_s, edit.end_s, edit.cuts, edit.loop_blend_s) = (0.0, None, Vec::new(), None);
    }
    let timeline = Timeline::with_edit(take, &edit);
    let (played_s, performer) = (timeline.played_time_s(recorded_s).unwrap_or(0.0), timeline.proportions());
    let pose = |later_s: f64| sitter.0.retarget.fit(&performer, &timeline.sample(played_s + later_s).pose);
    let spot_m = [-0.3, -0.15, 0.0, 0.15, 0.3].map(|later_s| pose(later_s).hips_m).iter().sum::<Vec3>()
        * Vec3::new(0.2, 0.0, 0.2);
    let mut picture = sitter.on_a_floor(&pose(0.0), spot_m, yaw_rad, 1.0, size_px);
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
pub fn still(sitter: Sitter, take: &Take, size_px: [u32; 2]) -> Picture {
    let timeline = Timeline::new(take);
    let reach_m = |played_s: &f64| {
        let joints = timeline.sample(*played_s).pose.joints(&timeline.proportions());
        let from_rest = |hand: Bone| joints[hand].position.distance(joints[Bone::Hips].position);
        from_rest(Bone::LeftHand) + from_rest(Bone::RightHand)
    };
    let moments_s = (2..38).map(|step| timeline.duration_s() * f64::from(step) / 40.0);
    let played_s = moments_s.max_by(|a, b| reach_m(a).total_cmp(&reach_m(b))).unwrap_or(0.0);
    let recorded_s = timeline.recorded_time_s(played_s);
    frame(sitter, take, Instant { edit: take.edit.clone(), recorded_s, is_striking: [false; 2] }, size_px, 0.0)
}
