//! The timeline: what is kept, where the action is, the markers and the playhead.

use std::ops::Range;

use echoform_assets::take::{Frames, Packed, Timeline};
use echoform_assets::{Bone, Marker};
use echoform_body::polish::Contact;
use egui::{Align2, Color32, Rect, Sense, pos2, vec2};

use super::contacts;
use super::draft::Draft;
use crate::menu::kit::theme::{AMBER, CORAL, CYAN, INK, LINE, MUTED, NOTE, RADIUS, TEXT, VIOLET, WELL};
use crate::menu::kit::{Kit, Pen, icons};

/// The strip along the top, where markers are picked up.
const MARKER_LANE: f32 = 30.0;
/// A trim handle is drawn this wide, outside what is kept, and can be grabbed from a little further.
const HANDLE: f32 = 20.0;
const GRAB_SLACK: f32 = 10.0;
const BAR_PITCH: f32 = 5.0;
/// The contacts take this much off the bottom of the lane.
const CONTACT_ROWS: f32 = 24.0;
/// How often [`liveliness`] looks at the body.
const LIVELINESS_HZ: f64 = 30.0;

#[derive(Clone, Copy, PartialEq)]
enum Held {
    Playhead,
    /// With how far from the handle's own time it was grabbed, so that it does not jump.
    Start(f64),
    End(f64),
    Marker(usize, f64),
}

pub struct Track {
    /// In the recording's time, like everything here.
    pub playhead_s: f64,
    /// Where a cut that is still being made begins.
    pub cut_from_s: Option<f64>,
    /// The times across the track.
    pub view: Range<f64>,
    /// When the hands do damage.
    pub hits: Vec<Range<f64>>,
    liveliness: Vec<f32>,
    held: Option<Held>,
}

/// How fast the fastest of the head, hands and feet moves through a take, from 0 to 1.
pub fn liveliness(take: &Packed) -> Vec<f32> {
    // The whole recording as it was seen, but where it stood.
    let whole = Default::default();
    let timeline = Timeline::over(take, &whole);
    let ends = |sample: usize| {
        let joints = timeline.sample(sample as f64 / LIVELINESS_HZ).pose.joints(&take.proportions);
        [Bone::Head, Bone::LeftHand, Bone::RightHand, Bone::LeftFoot, Bone::RightFoot].map(|bone| joints[bone].position)
    };
    let samples = ((take.duration_s() * LIVELINESS_HZ) as usize).min(echoform_assets::take::MAX_FRAMES);
    let ends: Vec<_> = (0..=samples).map(ends).collect();
    let step_m = |pair: &[[glam::Vec3; 5]]| pair[0].iter().zip(pair[1]).map(|(a, b)| a.distance(b)).fold(0.0, f32::max);
    ends.windows(2).map(|pair| (step_m(pair) * LIVELINESS_HZ as f32 / 3.5).tanh()).collect()
}

pub fn marker_color(name: &str) -> Color32 {
    match name {
        Marker::WIND_UP => AMBER,
        Marker::HIT => CORAL,
        Marker::RELEASE => VIOLET,
        _ => MUTED,
    }
}

impl Track {
    pub fn new(draft: &Draft, liveliness: Vec<f32>) -> Track {
        let (playhead_s, view) = (draft.trimmed().start, 0.0..draft.duration_s);
        Track { playhead_s, cut_from_s: None, view, hits: Vec::new(), liveliness, held: None }
    }

    pub fn is_held(&self) -> bool {
        self.held.is_some()
    }

    /// Times this close look like the same place on the track.
    pub fn grain_s(&self) -> f64 {
        (self.view.end - self.view.start) / 120.0
    }

    /// Zooms in on the playhead, or back out once it is as close as is useful.
    pub fn zoom(&mut self, duration_s: f64) {
        let span_s = self.view.end - self.view.start;
        self.centre(if span_s < 2.0 { duration_s } else { span_s / 3.0 }, duration_s);
    }

    fn centre(&mut self, span_s: f64, duration_s: f64) {
        let start_s = (self.playhead_s - span_s / 2.0).min(duration_s - span_s).max(0.0);
        self.view = start_s..start_s + span_s;
    }

    /// Says whether the pointer moved the playhead, as it does with whatever it drags.
    pub fn show(&mut self, kit: &Kit, rect: Rect, draft: &mut Draft, contacts: &[Contact]) -> bool {
        let touch = kit.touch(rect, "Timeline", Sense::CLICK | Sense::DRAG);
        let lane = Rect::from_min_max(rect.min + vec2(HANDLE + 6.0, MARKER_LANE), rect.max - vec2(HANDLE + 6.0, 22.0));
        let (start_s, span_s) = (self.view.start, (self.view.end - self.view.start).max(1e-3));
        let s_per_point = span_s / f64::from(lane.width());
        if let Some(at) = touch.held_at {
            let time_s = start_s + f64::from(at.x - lane.left()) * s_per_point;
            let held = self.held.unwrap_or_else(|| grabbed(draft, time_s, at.y < lane.top(), s_per_point));
            self.held = Some(self.drag(held, draft, time_s));
        } else {
            self.held = None;
            if self.playhead_s < self.view.start || self.playhead_s > self.view.end {
                self.centre(span_s, draft.duration_s);
            }
        }
        kit.fill(rect, RADIUS, WELL);
        kit.outline(rect, RADIUS, 1.0, LINE.lerp_to_gamma(CYAN, 0.3 * touch.hover));
        self.paint(kit, rect, lane, draft, contacts);
        touch.held_at.is_some()
    }

    fn drag(&mut self, mut held: Held, draft: &mut Draft, time_s: f64) -> Held {
        let duration_s = draft.duration_s;
        self.playhead_s = match &mut held {
            Held::Playhead => time_s.clamp(0.0, duration_s),
            Held::Start(offset_s) => {
                draft.set_start(time_s + *offset_s);
                draft.trimmed().start
            }
            Held::End(offset_s) => {
                draft.set_end(time_s + *offset_s);
                draft.trimmed().end
            }
            Held::Marker(index, offset_s) if *index < draft.markers.len() => {
                let (time_s, name) = ((time_s + *offset_s).clamp(0.0, duration_s), draft.markers.remove(*index).name);
                *index = draft.mark(time_s, name);
                time_s
            }
            Held::Marker(..) => self.playhead_s,
        };
        held
    }

    fn paint(&self, kit: &Kit, rect: Rect, lane: Rect, draft: &Draft, contacts: &[Contact]) {
        let span_s = (self.view.end - self.view.start).max(1e-3);
        let x = |time_s: f64| lane.left() + lane.width() * ((time_s - self.view.start) / span_s).clamp(0.0, 1.0) as f32;
        let band = |range: &Range<f64>| lane.with_min_x(x(range.start)).with_max_x(x(range.end));
        let is_in_view = |time_s: f64| (self.view.start - 1e-6..=self.view.end + 1e-6).contains(&time_s);
        let (kept, trimmed) = (draft.edit.kept(draft.duration_s), draft.trimmed());

        kept.iter().for_each(|range| kit.fill(band(range), 0.0, CYAN.gamma_multiply(0.07)));
        let mut room = lane;
        if !contacts.is_empty() {
            room.max.y -= CONTACT_ROWS + 2.0;
            contacts::paint(
                kit,
                Rect::from_x_y_ranges(lane.x_range(), room.bottom()..=lane.bottom() - 2.0),
                x,
                contacts,
                &draft.edit,
            );
        }
        let bars = (lane.width() / BAR_PITCH) as usize;
        for bar in 0..bars {
            let [from_s, time_s, to_s] =
                [0.0, 0.5, 1.0].map(|part| self.view.start + span_s * (bar as f64 + part) / bars as f64);
            let samples = (from_s * LIVELINESS_HZ) as usize..=(to_s * LIVELINESS_HZ) as usize;
            let height = samples.filter_map(|sample| self.liveliness.get(sample)).fold(0.0, |a, &b| b.max(a));
            let color = match (
                kept.iter().any(|range| range.contains(&time_s)),
                self.hits.iter().any(|hit| hit.contains(&time_s)),
            ) {
                (false, _) => MUTED.gamma_multiply(0.25),
                (true, true) => CORAL,
                (true, false) => CYAN.gamma_multiply(0.8),
            };
            kit.fill(
                Rect::from_center_size(
                    pos2(x(time_s), room.center().y),
                    vec2(3.0, 3.0 + height * (room.height() - 8.0)),
                ),
                1.0,
                color,
            );
        }
        for cut in draft.edit.cuts.iter().map(band).filter(|cut| cut.width() > 26.0) {
            kit.icon(icons::SCISSORS, cut.center(), 20.0, TEXT);
        }
        if let Some(from_s) = self.cut_from_s {
            let cut = band(&(from_s.min(self.playhead_s)..from_s.max(self.playhead_s)));
            kit.fill(cut.expand2(vec2(1.0, 0.0)), 0.0, CORAL.gamma_multiply(0.45));
        }

        let tick_s =
            [0.1, 0.25, 0.5, 1.0, 2.0, 5.0, 10.0, 30.0, 60.0, 300.0].into_iter().find(|tick_s| span_s / tick_s < 11.0);
        let tick_s = tick_s.unwrap_or(span_s / 8.0);
        for tick in (self.view.start / tick_s).ceil() as u32..=(self.view.end / tick_s) as u32 {
            let time_s = f64::from(tick) * tick_s;
            let label = Rect::from_center_size(pos2(x(time_s), lane.bottom() + 11.0), vec2(80.0, 20.0));
            kit.text(
                label,
                Align2::CENTER_CENTER,
                &format!("{} s", (time_s * 100.0).round() / 100.0),
                NOTE - 2.0,
                MUTED,
            );
        }

        kit.outline(band(&trimmed).expand2(vec2(2.0, 0.0)), 0.0, 2.0, AMBER);
        for (time_s, side, icon) in [(trimmed.start, -1.0, icons::LEFT), (trimmed.end, 1.0, icons::RIGHT)] {
            if is_in_view(time_s) {
                let handle = Rect::from_center_size(
                    pos2(x(time_s) + side * HANDLE / 2.0, lane.center().y),
                    vec2(HANDLE, lane.height()),
                );
                kit.glow(handle, 5.0, 12, AMBER.gamma_multiply(0.3));
                kit.fill(handle, 5.0, AMBER);
                kit.icon(icon, handle.center(), 18.0, INK);
            }
        }
        for marker in draft.markers.iter().filter(|marker| is_in_view(marker.time_s.into())).take(200) {
            let (at, color) =
                (pos2(x(marker.time_s.into()), rect.top() + MARKER_LANE / 2.0), marker_color(&marker.name));
            kit.line([at, pos2(at.x, lane.bottom())], 1.5, color);
            kit.icon(icons::MARKER, at, 30.0, color);
        }
        let playhead =
            Rect::from_center_size(pos2(x(self.playhead_s), lane.center().y), vec2(3.0, lane.height() + 10.0));
        kit.glow(playhead, 1.0, 12, TEXT.gamma_multiply(0.6));
        kit.fill(playhead, 1.0, TEXT);
        kit.dot(playhead.center_top(), 5.0, TEXT);
    }
}

/// What a press at this time takes hold of.
fn grabbed(draft: &Draft, time_s: f64, in_marker_lane: bool, s_per_point: f64) -> Held {
    let reach_s = f64::from(HANDLE / 2.0 + GRAB_SLACK) * s_per_point;
    let half_handle_s = f64::from(HANDLE / 2.0) * s_per_point;
    let Range { start: start_s, end: end_s } = draft.trimmed();
    let (to_start_s, to_end_s) = ((start_s - half_handle_s - time_s).abs(), (end_s + half_handle_s - time_s).abs());
    match draft.marker_near(time_s, reach_s, |_| in_marker_lane) {
        Some(index) => Held::Marker(index, f64::from(draft.markers[index].time_s) - time_s),
        None if in_marker_lane || to_start_s.min(to_end_s) > reach_s => Held::Playhead,
        None if to_start_s < to_end_s => Held::Start(start_s - time_s),
        None => Held::End(end_s - time_s),
    }
}
