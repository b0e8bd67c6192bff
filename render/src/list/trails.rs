//! Where emitters have been for the last two seconds, which is all that particles need to know of the past.

use std::ops::RangeInclusive;

use echoform_assets::effect::EffectId;
use glam::{Affine3A, Vec3, Vec4};

use crate::GpuModel;
use crate::model::CARRIERS;
use crate::uniforms::Rows;

// `shaders/births.wgsl` repeats this layout. A slot is one moment: two rows for each track, then the bodies' joints.
pub(crate) const SLOTS: usize = 128;
const BODY_TRACKS: usize = 24;
const TRACKS: usize = BODY_TRACKS + 160;
const HEADER_ROWS: usize = TRACKS * 2;
const BODY_ROWS: usize = CARRIERS * 3;
pub(crate) const SLOT_ROWS: usize = HEADER_ROWS + BODY_TRACKS * BODY_ROWS;
const _: () = assert!(TRACKS == 184);
const _: () = assert!(CARRIERS == 32);
const _: () = assert!(SLOT_ROWS == 2672);
const _: () = assert!(SLOTS == u128::BITS as usize);

/// A moment that [`Trails::update`] needs described.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// The time that is this many steps of [`Trails::RATE_HZ`] after zero. It is negative early in a game.
    Past(i64),
    /// The time of the frame.
    Now,
}

/// One emitter. The same source at two moments is the same emitter, and particles are spread along its way between them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Source {
    /// Tells it from others with the same effect, and seeds its particles.
    pub id: u32,
    /// Its layers that have a `rate` are drawn.
    pub effect: EffectId,
    /// The colour that `tinted` layers take.
    pub tint: Vec3,
}

pub(crate) struct Track {
    pub source: Source,
    pub model: Option<GpuModel>,
    /// A bit for each slot of the ring that it is in.
    past: u128,
    now: bool,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Slot {
    sample: Option<i64>,
    /// Changes whenever the slot does.
    pub stamp: u64,
    /// How many of its rows are in use.
    pub rows: usize,
}

/// A ring of the emitters' recent poses. It is a cache: it asks for whichever moments it lacks, so it follows time
/// forwards, backwards and across a jump, and the picture depends only on the time.
pub struct Trails {
    /// The ring, then the present.
    pub(crate) slots: [Slot; SLOTS + 1],
    pub(crate) rows: Vec<Vec4>,
    pub(crate) tracks: Vec<Option<Track>>,
    newest: i64,
    pub(crate) newest_age_s: f32,
}

impl Default for Trails {
    fn default() -> Trails {
        Trails {
            slots: [Slot::default(); SLOTS + 1],
            rows: bytemuck::zeroed_vec((SLOTS + 1) * SLOT_ROWS),
            tracks: (0..TRACKS).map(|_| None).collect(),
            newest: 0,
            newest_age_s: 1.0,
        }
    }
}

impl Trails {
    /// Moments a second.
    pub const RATE_HZ: u32 = 60;

    /// Forgets the past, for when it is no longer what it was: a save was loaded, or the avatar changed.
    pub fn clear(&mut self) {
        self.slots.iter_mut().for_each(|slot| slot.sample = None);
        self.tracks.fill_with(|| None);
    }

    /// Moves to `time_s`, which must be the list's. `describe` is called for the present, and for each past moment
    /// that is not yet known: at most one or two a frame while time runs steadily either way. It says nothing of a
    /// moment that it knows nothing of.
    pub fn update(&mut self, time_s: f64, mut describe: impl FnMut(Moment, &mut Emitters<'_>)) {
        let rate_hz = f64::from(Trails::RATE_HZ);
        // Half a step of slack keeps the last interval long enough to give a velocity.
        self.newest = (time_s * rate_hz - 0.5).floor().clamp(-1e15, 1e15) as i64;
        self.newest_age_s = (time_s - self.newest as f64 / rate_hz) as f32;
        let samples = self.newest + 1 - SLOTS as i64..=self.newest;
        let stale = samples.clone().filter(|&sample| self.slots[slot_of(sample)].sample != Some(sample));
        let stale = stale.fold(0u128, |bits, sample| bits | 1 << slot_of(sample));
        for entry in &mut self.tracks {
            entry.take_if(|track| {
                (track.past, track.now) = (track.past & !stale, false);
                track.past == 0
            });
        }
        // The newest first: if tracks run out, it is the oldest emitters that go without.
        describe(Moment::Now, &mut self.begin(SLOTS, None));
        for sample in samples.rev().filter(|&sample| stale >> slot_of(sample) & 1 == 1) {
            describe(Moment::Past(sample), &mut self.begin(slot_of(sample), Some(sample)));
        }
    }

    fn begin(&mut self, slot: usize, sample: Option<i64>) -> Emitters<'_> {
        self.slots[slot] = Slot { sample, stamp: crate::unique(), rows: HEADER_ROWS };
        self.rows[slot * SLOT_ROWS..][..HEADER_ROWS].fill(Vec4::ZERO);
        Emitters { trails: self, slot }
    }

    pub(crate) fn newest_slot(&self) -> usize {
        slot_of(self.newest)
    }

    /// The ages between which a track has been emitting, and where it was at each end.
    pub(crate) fn span(&self, index: usize, track: &Track) -> Option<(RangeInclusive<f32>, [Vec3; 2])> {
        // The newest sample goes to the top bit, so a sample's steps into the past are the zeros above it.
        let bits = track.past.rotate_left((SLOTS - 1 - self.newest_slot()) as u32);
        if bits == 0 {
            return None;
        }
        let moment = |steps: u32| {
            (self.newest_age_s + steps as f32 / Trails::RATE_HZ as f32, slot_of(self.newest - i64::from(steps)))
        };
        let youngest = if track.now { (0.0, SLOTS) } else { moment(bits.leading_zeros()) };
        let oldest = moment(u128::BITS - 1 - bits.trailing_zeros());
        let place = |(_, slot): (f32, usize)| self.rows[slot * SLOT_ROWS + index * 2].truncate();
        Some((youngest.0..=oldest.0, [place(youngest), place(oldest)]))
    }
}

fn slot_of(sample: i64) -> usize {
    sample.rem_euclid(SLOTS as i64) as usize
}

/// The emitters at one moment. `strength` is the share of the effect's rate, from 0 to 1. Beyond 24 bodies and 160
/// points in two seconds, further sources give off nothing.
pub struct Emitters<'a> {
    trails: &'a mut Trails,
    slot: usize,
}

impl Emitters<'_> {
    /// An emitter at one place.
    pub fn point(&mut self, source: Source, position: Vec3, direction: Vec3, strength: f32) {
        if let Some(track) = self.enter(source, None, strength) {
            self.write_header(track, position, direction, strength);
        }
    }

    /// An emitter that is an avatar's whole skin, posed as for [`DrawList::add_posed`](crate::DrawList::add_posed).
    pub fn body(
        &mut self,
        source: Source,
        model: &GpuModel,
        world_from_model: Affine3A,
        model_from_node: impl Fn(usize) -> Affine3A,
        strength: f32,
    ) {
        let Some(surface) = &model.0.surface else { return };
        let Some(track) = self.enter(source, Some(model), strength) else { return };
        let first = HEADER_ROWS + track * BODY_ROWS;
        let slot = &mut self.trails.slots[self.slot];
        slot.rows = slot.rows.max(first + BODY_ROWS);
        let rows = self.trails.rows[self.slot * SLOT_ROWS + first..].as_chunks_mut().0;
        let mut somewhere = Vec3::ZERO;
        for (rows, &carrier) in rows.iter_mut().zip(&surface.carriers) {
            let joint = &model.0.joints[carrier];
            let world_from_bind = world_from_model * model_from_node(joint.node) * joint.node_from_bind;
            *rows = Rows::from(world_from_bind).0;
            somewhere = world_from_bind.transform_point3(joint.reach.center);
        }
        self.write_header(track, somewhere, Vec3::Y, strength);
    }

    fn write_header(&mut self, track: usize, position: Vec3, direction: Vec3, strength: f32) {
        let header = [position.extend(strength), direction.extend(0.0)];
        self.trails.rows[self.slot * SLOT_ROWS + track * 2..][..2].copy_from_slice(&header);
    }

    /// Finds or starts the source's track, and notes that it is in this slot.
    fn enter(&mut self, source: Source, model: Option<&GpuModel>, strength: f32) -> Option<usize> {
        if strength <= 0.0 {
            return None;
        }
        let id_of = |model: Option<&GpuModel>| model.map(|model| model.0.id);
        let is_it = |track: &Track| track.source == source && id_of(track.model.as_ref()) == id_of(model);
        let tracks = &mut self.trails.tracks;
        let mut range = if model.is_some() { 0..BODY_TRACKS } else { BODY_TRACKS..TRACKS };
        let known = range.clone().find(|&index| tracks[index].as_ref().is_some_and(is_it));
        let index = known.or_else(|| range.find(|&index| tracks[index].is_none()))?;
        let track = tracks[index].get_or_insert_with(|| Track { source, model: model.cloned(), past: 0, now: false });
        match self.slot {
            SLOTS => track.now = true,
            slot => track.past |= 1 << slot,
        }
        Some(index)
    }
}

#[cfg(test)]
mod tests {
    use echoform_assets::effect::Effects;

    use super::*;

    fn asked_for(trails: &mut Trails, time_s: f64) -> Vec<i64> {
        let mut asked = Vec::new();
        trails.update(time_s, |moment, _| {
            if let Moment::Past(sample) = moment {
                asked.push(sample);
            }
        });
        asked
    }

    #[test]
    fn only_missing_moments_are_asked_for_in_either_direction() {
        let mut trails = Trails::default();
        assert_eq!(asked_for(&mut trails, 10.0).len(), SLOTS);
        assert!(asked_for(&mut trails, 10.0).is_empty());
        assert_eq!(asked_for(&mut trails, 10.0 + 1.0 / 60.0), [600]);
        assert_eq!(asked_for(&mut trails, 10.0), [600 - SLOTS as i64]);
        assert_eq!(asked_for(&mut trails, 10.0 + 1.0 / 60.0), [600], "the future that was rewound is asked for again");
    }

    #[test]
    fn a_track_outlives_its_emitter_and_is_then_freed() {
        let source = Source { id: 1, effect: Effects::builtin().find("exhaust").unwrap(), tint: Vec3::ONE };
        let mut trails = Trails::default();
        let mut span_at = |time_s| {
            trails.update(time_s, |moment, emitters| {
                if matches!(moment, Moment::Past(60..=90)) {
                    emitters.point(source, Vec3::ZERO, Vec3::Y, 1.0);
                }
            });
            let track = trails.tracks[BODY_TRACKS].as_ref()?;
            Some(trails.span(BODY_TRACKS, track)?.0.into_inner())
        };
        let (youngest_s, oldest_s) = span_at(2.0).unwrap();
        assert!((youngest_s - 0.5).abs() < 1e-4);
        assert!((oldest_s - 1.0).abs() < 1e-4);
        assert_eq!(span_at(4.0), None);
    }
}
