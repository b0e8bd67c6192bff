//! The live picture of a take being edited, on any avatar.

use std::path::PathBuf;
use std::sync::Arc;

use echoform_assets::take::{Edit, Timeline};
use echoform_assets::{Bone, Result, Side, Take};
use egui::{Align2, ColorImage, Rect, vec2};
use glam::{Vec2, Vec3};

use crate::menu::kit::theme::{CORAL, CYAN, NOTE, PADDING};
use crate::menu::kit::{Kit, Pen};
use crate::menu::picture::{Easel, FRONT_YAW_RAD, Raster, Sitter, heading_rad};
use crate::menu::worker::{Pending, Worker};
use crate::session::Costume;
use crate::session::View;

/// The hands draw their paths over this long, so that a still frame shows the motion too.
const TRAIL_S: f64 = 0.35;
const TRAIL_POINTS: u8 = 20;

/// Each hand's path in the picture, newest point first.
type Trails = [Vec<Vec2>; 2];

pub struct Preview {
    /// The file of the avatar shown; none for the built-in one.
    pub avatar: Option<PathBuf>,
    loading: Pending<Result<Arc<Costume>>>,
    easel: Easel<(Edit, f64), Trails>,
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

    /// Shows an instant of the recording as `edit` plays it.
    pub fn show(
        &mut self,
        kit: &Kit,
        rect: Rect,
        painter: &mut Worker,
        take: &Arc<Take>,
        edit: &Edit,
        recorded_s: f64,
    ) {
        match self.loading.get() {
            Some(Ok(costume)) => {
                let (costume, take) = (costume.clone(), take.clone());
                self.easel.show(
                    kit,
                    rect,
                    painter,
                    (edit.clone(), recorded_s),
                    move |(edit, recorded_s), size, turn_rad| {
                        paint(Sitter(&costume), &take, edit, recorded_s, size, turn_rad)
                    },
                );
            }
            Some(Err(error)) => {
                kit.paragraph(rect.shrink(PADDING), Align2::CENTER_CENTER, &error.to_string(), NOTE, CORAL);
            }
            None => kit.spinner(rect.center(), 18.0, CYAN),
        }
    }

    /// Draws the hands' paths over the picture in `rect`, hot for a hand that is doing damage.
    pub fn show_trails(&self, kit: &Kit, rect: Rect, is_striking: [bool; 2]) {
        let Some(trails) = self.easel.notes() else { return };
        for (trail, is_striking) in trails.iter().zip(is_striking) {
            let points: Vec<_> = trail.iter().map(|at| rect.clamp(rect.lerp_inside(vec2(at.x, at.y)))).collect();
            let color = if is_striking { CORAL } else { CYAN };
            for (age, pair) in points.windows(2).enumerate() {
                let strength = 1.0 - age as f32 / f32::from(TRAIL_POINTS);
                kit.line(pair.iter().copied(), 1.0 + 3.0 * strength, color.gamma_multiply(0.8 * strength));
            }
            if let Some(&hand) = points.first().filter(|_| is_striking) {
                kit.glow(Rect::from_center_size(hand, vec2(24.0, 24.0)), 12.0, 24, CORAL.gamma_multiply(0.6));
            }
        }
    }
}

fn paint(
    sitter: Sitter,
    take: &Take,
    mut edit: Edit,
    recorded_s: f64,
    size: [usize; 2],
    turn_rad: f32,
) -> (ColorImage, Trails) {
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
    let mut camera = sitter.camera(spot_m, yaw_rad, 1.0);
    // It follows a climb or a flight, but not a jump.
    camera.target_m.y =
        camera.target_m.y.clamp(pose(0.0).hips_m.y - 0.2 * camera.height_m, pose(0.0).hips_m.y + 0.4 * camera.height_m);
    let raster = Raster::new(size, camera);
    let mut trails = [Vec::new(), Vec::new()];
    for point in 0..TRAIL_POINTS {
        let joints = sitter.0.retarget.joints(&pose(-TRAIL_S * f64::from(point) / f64::from(TRAIL_POINTS)).into());
        for side in Side::BOTH {
            trails[side as usize].push(raster.project(joints[Bone::LeftMiddleProximal.on(side)].position));
        }
    }
    (sitter.on_a_floor(raster, &pose(0.0), spot_m), trails)
}

/// A take's liveliest moment, for its card.
pub fn still(sitter: Sitter, take: &Take, size: [usize; 2]) -> ColorImage {
    let timeline = Timeline::new(take);
    let reach_m = |played_s: &f64| {
        let joints = timeline.sample(*played_s).pose.joints(&timeline.proportions());
        let from_rest = |hand: Bone| joints[hand].position.distance(joints[Bone::Hips].position);
        from_rest(Bone::LeftHand) + from_rest(Bone::RightHand)
    };
    let moments_s = (2..38).map(|step| timeline.duration_s() * f64::from(step) / 40.0);
    let played_s = moments_s.max_by(|a, b| reach_m(a).total_cmp(&reach_m(b))).unwrap_or(0.0);
    paint(sitter, take, take.edit.clone(), timeline.recorded_time_s(played_s), size, 0.0).0
}
