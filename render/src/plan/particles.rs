//! Lists the emitters of a frame, each with the numbers of the particles that could be alive. The cost is by
//! emitter: the CPU never sees a particle.

use std::f32::consts::TAU;
use std::ops::{Range, RangeInclusive};

use echoform_assets::effect::{Layer, Shape};
use glam::{Vec3, Vec4};

use crate::cull::Sphere;
use crate::program::Origin;
use crate::uniforms::Emitter;
use crate::{DrawList, Quality};

/// An emitter is thinned by drawing only the first few of each this many particles, so those that stay do not change.
const GROUP: u32 = 16;
/// Beyond this distance, refinement could not be seen.
const REFINED_WITHIN_M: f32 = 12.0;
/// A body of particles shades about as much of its outline as this much area of solid specks would, for a person.
const SHADOW_AREA_M2: f32 = 0.7;
/// The square root of the silhouette of the person whom an aura's sizes are for.
const PERSON_BREADTH_M: f32 = 0.66;

pub(crate) struct Particles {
    /// Those of one origin are together.
    pub emitters: Vec<Emitter>,
    pub count: u32,
    /// The particles of each draw and, for those on a skin, the light at its outline.
    pub runs: Vec<(Range<u32>, Option<Vec3>)>,
    /// For each emitter, how many particles it has unthinned and the share that is worth drawing.
    demands: Vec<(u32, f32)>,
    /// The emitters that cast shadows, each with its body's size as a multiple of a person's.
    casters: Vec<(usize, f32)>,
}

/// The particles that stand for a body in the shadow map.
pub(crate) struct Specks {
    pub first: u32,
    pub stride: u32,
    pub count: u32,
    pub radius_m: f32,
}

/// What all the layers of one use of an effect share.
struct Use {
    base: Emitter,
    tint: Vec3,
    scale: f32,
    strength: f32,
    distance_m: f32,
}

impl Particles {
    pub fn new() -> Particles {
        Particles {
            emitters: Vec::with_capacity(1024),
            count: 0,
            runs: Vec::with_capacity(64),
            demands: Vec::with_capacity(1024),
            casters: Vec::with_capacity(64),
        }
    }

    fn particles_of(&self, emitter: usize) -> Range<u32> {
        self.emitters[emitter].first_particle..self.emitters.get(emitter + 1).map_or(self.count, |it| it.first_particle)
    }

    /// The particles that each kernel works out.
    pub fn by_origin(&self) -> impl Iterator<Item = (Origin, Range<u32>)> {
        let of = |origin: Origin| {
            let has_it = |emitter: &Emitter| emitter.source == origin as u32;
            let (first, last) = (self.emitters.iter().position(has_it)?, self.emitters.iter().rposition(has_it)?);
            Some((origin, self.particles_of(first).start..self.particles_of(last).end))
        };
        Origin::ALL.into_iter().filter_map(of).filter(|(_, particles)| !particles.is_empty())
    }

    /// The first of each group stands for it, and is the same particle for all its life.
    pub fn shadows(&self) -> impl Iterator<Item = Specks> {
        self.casters.iter().map(|&(emitter, size)| {
            let (particles, stride) = (self.particles_of(emitter), self.emitters[emitter].kept);
            let count = (particles.len() as u32).div_ceil(stride);
            // A triangle round a circle has 5.2 times the square of its radius.
            let radius_m = size * (SHADOW_AREA_M2 / 5.2 / count.max(200) as f32).sqrt();
            Specks { first: particles.start, stride, count, radius_m }
        })
    }

    pub fn plan(
        &mut self,
        list: &DrawList,
        quality: &Quality,
        budget: u32,
        head: Vec3,
        in_view: impl Fn(Sphere) -> bool,
    ) {
        self.emitters.clear();
        self.demands.clear();
        self.casters.clear();
        let usage = |base, tint, bounds: Sphere| Use {
            base,
            tint,
            scale: 1.0,
            strength: 1.0,
            distance_m: bounds.center.distance(head) - bounds.radius_m,
        };
        let reaches_view = |bounds: Sphere, layer: &Layer, scale: f32| {
            in_view(Sphere { radius_m: bounds.radius_m + travel_m(layer) * scale, ..bounds })
        };

        for (index, item) in list.items.iter().enumerate() {
            let (Some(aura), Some(surface)) = (item.aura(), &item.model.0.surface) else { continue };
            let (track, first_point) = (item.first_joint, surface.first_point);
            let base =
                Emitter { source: Origin::Aura as u32, seed: index as u32, track, first_point, ..Emitter::default() };
            let world_from_bind = list.joints[track as usize + surface.carriers[0]];
            let breadth_m = surface.breadth * world_from_bind.0[0].truncate().length();
            // Every body has as many particles, so a broad one needs larger ones to be covered as well.
            let scale = (breadth_m / PERSON_BREADTH_M).clamp(0.6, 1.8);
            let usage = Use { strength: aura.strength, scale, ..usage(base, aura.tint, item.posed_bounds) };
            let layers = list.effects.layers(aura.effect);
            let densest = (0..).zip(layers).max_by(|a, b| a.1.rate.total_cmp(&b.1.rate)).map(|(index, _)| index);
            let caster = densest.filter(|_| item.is_particles() && item.casts_shadow());
            for (index, layer) in (0..).zip(layers) {
                let (casts, emitter) = (caster == Some(index), self.emitters.len());
                if casts || reaches_view(item.posed_bounds, layer, scale) {
                    self.add_steady(&usage, index, layer, quality, list.time_s, 0.0..=f32::MAX);
                }
                if casts && self.emitters.len() > emitter {
                    self.casters.push((emitter, item.posed_bounds.radius_m / 1.3));
                }
            }
        }
        for (index, track) in list.trails.tracks.iter().enumerate() {
            let Some(track) = track else { continue };
            let Some((ages_s, ends)) = list.trails.span(index, track) else { continue };
            let surface = track.model.as_ref().and_then(|model| model.0.surface.as_ref());
            let (source, first_point) =
                surface.map_or((Origin::PointTrail, 0), |it| (Origin::BodyTrail, it.first_point));
            let base = Emitter {
                source: source as u32,
                seed: track.source.id,
                track: index as u32,
                first_point,
                ..Emitter::default()
            };
            // The way between the ends is not known here, so this allows for a wide detour and a body's size.
            let bounds = Sphere { center: ends[0], radius_m: 1.5 * ends[0].distance(ends[1]) + 3.0 };
            let usage = usage(base, track.source.tint, bounds);
            for (index, layer) in (0..).zip(list.effects.layers(track.source.effect)) {
                if reaches_view(bounds, layer, 1.0) {
                    self.add_steady(&usage, index, layer, quality, list.time_s, ages_s.clone());
                }
            }
        }
        for burst in &list.bursts {
            let (position, direction) = (burst.position.extend(0.0), burst.direction.extend(0.0));
            let base =
                Emitter { source: Origin::Burst as u32, seed: burst.seed, position, direction, ..Emitter::default() };
            let bounds = Sphere { center: burst.position, radius_m: 0.0 };
            let usage = Use { scale: burst.scale, ..usage(base, burst.tint, bounds) };
            for (index, layer) in (0..).zip(list.effects.layers(burst.effect)) {
                let alive = (0.0..layer.burst_s + layer.life_s[1]).contains(&burst.age_s);
                if layer.burst > 0 && alive && reaches_view(bounds, layer, burst.scale) {
                    let count = (layer.burst as f32 * density(layer, quality)).ceil();
                    self.add(
                        &usage,
                        index,
                        layer,
                        quality,
                        Births { first: 0, count: count as u32, age_s: burst.age_s, interval_s: layer.burst_s / count },
                    );
                }
            }
        }
        self.share_out(budget);
        self.join_runs();
    }

    /// Only a layer with a rim needs a draw of its own.
    fn join_runs(&mut self) {
        self.runs.clear();
        for (index, emitter) in self.emitters.iter().enumerate() {
            let (particles, rim) = (self.particles_of(index), emitter.rim.truncate());
            let rim = (emitter.source == Origin::Aura as u32 && rim != Vec3::ZERO).then_some(rim);
            match self.runs.last_mut() {
                Some((run, last_rim)) if *last_rim == rim => run.end = particles.end,
                _ => self.runs.push((particles, rim)),
            }
        }
    }

    /// Particle number n is born at n over the rate, whenever the emitter began.
    fn add_steady(
        &mut self,
        usage: &Use,
        index: u32,
        layer: &Layer,
        quality: &Quality,
        time_s: f64,
        ages_s: RangeInclusive<f32>,
    ) {
        let rate = f64::from(layer.rate * density(layer, quality));
        let (youngest_s, oldest_s) = (*ages_s.start(), ages_s.end().min(layer.life_s[1]));
        if rate <= 0.0 || youngest_s >= oldest_s {
            return;
        }
        let number_at = |age_s: f32| ((time_s - f64::from(age_s)) * rate).floor();
        let first = (number_at(oldest_s) / f64::from(GROUP)).floor() * f64::from(GROUP);
        let births = Births {
            first: first as i64 as u32,
            count: (number_at(youngest_s) - first + 1.0) as u32,
            age_s: (time_s - first / rate) as f32,
            interval_s: rate.recip() as f32,
        };
        self.add(usage, index, layer, quality, births);
    }

    fn add(&mut self, usage: &Use, index: u32, layer: &Layer, quality: &Quality, births: Births) {
        if layer.bloom && !quality.bloom {
            return;
        }
        let density = density(layer, quality);
        let worth = (REFINED_WITHIN_M / usage.distance_m.max(REFINED_WITHIN_M)).powi(2).max(1.0 / density);
        self.demands.push((births.count, usage.strength.min(1.0) * if layer.refine { worth.min(1.0) } else { 1.0 }));

        // Finer particles give about the same light between them.
        let fineness = density.powf(-0.3);
        let faintness = Vec3::ONE.extend((density * fineness * fineness).powf(-0.5));
        let on_body = usage.base.source & (Origin::Aura as u32 | Origin::BodyTrail as u32) != 0;
        let skin = if on_body { layer.skin } else { 0.0 };
        let (mut colors, mut sizes) = ([Vec4::ZERO; 4], [0.0; 4]);
        colors.iter_mut().zip(&layer.color).for_each(|(key, color)| *key = *color * faintness);
        sizes.iter_mut().zip(&layer.size_m).for_each(|(key, size_m)| *key = size_m * fineness);
        let last_key = |keys: usize| keys.clamp(1, 4) as f32 - 1.0;
        let ([slow, fast], at_rest) = layer.by_speed.map_or(([0.0, 1.0], 1.0), |by| (by.mps, by.at_rest));
        let base = usage.base;
        self.emitters.push(Emitter {
            seed: (base.seed.wrapping_mul(8) + index).wrapping_mul(0x9e37_79b1),
            first_number: births.first,
            shape: match layer.shape {
                Shape::Sphere(_) => 1,
                Shape::Disc(_) => 2,
                Shape::Ring(_) => 3,
                Shape::Line(_) => 4,
                _ => 0,
            },
            position: base.position.truncate().extend(births.age_s),
            direction: base.direction.truncate().extend(births.interval_s),
            ranges: Vec4::new(layer.life_s[0], layer.life_s[1], layer.speed_mps[0], layer.speed_mps[1]),
            launch: Vec4::new(
                layer.shape.size_m(),
                layer.spread_deg.to_radians().cos(),
                layer.outward_mps,
                layer.inherit,
            ),
            // The shader divides by the drag, and this little of it cannot be seen.
            forces: Vec4::new(
                layer.drag_per_s.max(0.05),
                layer.gravity_mps2,
                layer.turbulence_mps,
                TAU / 2.0 / layer.eddy_m,
            ),
            by_speed: Vec4::new(slow, fast.max(slow + 0.01), at_rest, 0.0),
            style: Vec4::new(layer.size_variation, layer.stretch_s, 1.0 - layer.additive, usage.scale),
            options: Vec4::new(
                layer.follow.into(),
                layer.reverse.into(),
                last_key(layer.color.len()),
                last_key(layer.size_m.len()),
            ),
            tint: (Vec3::ONE.lerp(usage.tint, layer.tinted) * (1.0 - skin)).extend(skin),
            rim: (usage.tint * layer.rim).extend(layer.flow_mps),
            sizes,
            colors,
            ..base
        });
    }

    /// Thins all emitters alike until they fit in `budget`.
    fn share_out(&mut self, budget: u32) {
        let demand: f32 = self.demands.iter().map(|&(count, worth)| count as f32 * worth).sum();
        let share = (budget as f32 / demand).min(1.0);
        let drawn = |count: u32, kept: u32| count / GROUP * kept + (count % GROUP).min(kept);
        let kept = |worth: f32| ((GROUP as f32 * worth) as u32).clamp(1, GROUP);
        let rounded_down = self.demands.iter().map(|&(count, worth)| drawn(count, kept(worth * share)));
        let mut spare = budget.saturating_sub(rounded_down.fold(0, u32::saturating_add));
        self.count = 0;
        for (emitter, &(count, worth)) in self.emitters.iter_mut().zip(&self.demands) {
            // What rounding down leaves over goes to the first emitters.
            let (least, most) = (kept(worth * share), (kept(worth * share) + 1).min(kept(worth)));
            let left = spare.checked_sub(drawn(count, most) - drawn(count, least));
            (emitter.kept, spare) = left.map_or((least, spare), |left| (most, left));
            emitter.first_particle = self.count;
            self.count = self.count.saturating_add(drawn(count, emitter.kept)).min(budget);
        }
    }
}

/// A run of particles, born at even intervals.
struct Births {
    first: u32,
    count: u32,
    /// Of the first.
    age_s: f32,
    interval_s: f32,
}

fn density(layer: &Layer, quality: &Quality) -> f32 {
    if layer.refine { quality.particle_density.max(0.01) } else { 1.0 }
}

/// The furthest that a particle can show from where it was born, apart from any velocity that it inherits.
fn travel_m(layer: &Layer) -> f32 {
    let life_s = layer.life_s[1];
    let coast_s = life_s.min(1.0 / layer.drag_per_s);
    let speed_mps = layer.speed_mps[0].abs().max(layer.speed_mps[1].abs()) + layer.outward_mps.abs();
    let size_m = layer.size_m.iter().copied().fold(0.0, f32::max);
    layer.shape.size_m()
        + size_m
        + (speed_mps + layer.gravity_mps2.abs() * life_s) * coast_s
        + 2.0 * layer.turbulence_mps * life_s
}
