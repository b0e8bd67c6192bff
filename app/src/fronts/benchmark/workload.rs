//! The fixed scene: the player and four echoes before the studio's mirror, with every particle that the preset allows.

use std::sync::Arc;
use std::time::Instant;

use echoform_assets::{Rigid, Side};
use echoform_body::Tracking;
use echoform_render::{Backdrop, Burst, Camera, DrawList, Fov, Renderer, Uploader};
use echoform_sim::{AvatarId, Command, Routine, STEP_HZ};
use glam::{Quat, Vec3};

use crate::options::Options;
use crate::scene::{Painter, Shot};
use crate::session::{Plugs, Session};

const FRAME_S: f64 = 1.0 / 90.0;
const ECHOES: usize = 4;
/// Near enough to the mirror for everyone in it to be drawn in full.
const FEET_M: Vec3 = Vec3::new(0.0, 0.0, -5.0);
const EYES_M: Vec3 = Vec3::new(0.0, 1.65, 0.0);
/// Long enough to fill the trails, and then for the echoes to form and close in.
const REHEARSAL_S: f32 = 2.0;
const SETTLING_S: f32 = 3.0;

/// A game of its own, with default settings and the built-in content, that plays the same every time.
pub(crate) struct Workload {
    pub session: Session,
    painter: Painter,
    time_s: f64,
    _home: tempfile::TempDir,
}

impl Workload {
    pub fn new(uploader: &Uploader) -> anyhow::Result<Workload> {
        Workload::in_folder(uploader, tempfile::tempdir()?)
    }

    /// `home` is an empty folder, so that none of the player's own settings or rules apply.
    pub fn in_folder(uploader: &Uploader, home: tempfile::TempDir) -> anyhow::Result<Workload> {
        let options = Options { headless: true, home: Some(home.path().to_owned()), ..Options::default() };
        let mut session = Session::new(&options, &Plugs::default())?;
        let play = |session: &mut Session, seconds: f32| {
            (0..(seconds * STEP_HZ as f32) as u32).for_each(|_| session.frame_of_one_step(&waving(session.clock_s())));
        };
        session.command(Command::Place(FEET_M));
        play(&mut session, REHEARSAL_S);
        let routine = Arc::new(Routine::new(&session.game.keep(REHEARSAL_S - 0.5)));
        (0..ECHOES).for_each(|_| session.game.summon(routine.clone(), AvatarId::default()));
        play(&mut session, SETTLING_S);
        Ok(Workload {
            painter: Painter::new(uploader, session.view())?,
            time_s: session.clock_s(),
            session,
            _home: home,
        })
    }

    /// Where the scene is seen from.
    pub fn world_from_head(&self) -> Rigid {
        self.session.game.world_from_wearer(1.0) * Rigid::new(EYES_M, Quat::IDENTITY)
    }

    pub fn shot(&self, fov: Fov) -> Shot {
        let camera = Camera { world_from_eye: self.world_from_head(), fov };
        Shot { eyes: camera.stereo(0.064), headset: true, ..Shot::new(camera, true) }
    }

    /// Plays one frame and fills the list. Returns how many milliseconds that took.
    pub fn frame(&mut self, shot: &Shot, renderer: &mut Renderer, list: &mut DrawList) -> f32 {
        let started = Instant::now();
        self.time_s += FRAME_S;
        self.session.frame(&waving(self.time_s));
        list.backdrop = Backdrop::World;
        self.painter.follow(self.session.view(), renderer);
        self.painter.paint(self.session.view(), shot, list);

        // More motes than the preset can draw, so that it draws all that it can.
        let quality = renderer.quality();
        if let Some(effect) = list.effects.find("motes") {
            let each: u32 = list.effects.layers(effect).iter().map(|layer| layer.burst).sum();
            let bursts = quality.max_particles as f32 / (each.max(1000) as f32 * quality.particle_density.max(1.0));
            for seed in 0..bursts.ceil() as u32 {
                let age_s = (self.time_s + f64::from(seed) * 0.618).rem_euclid(1.5) as f32;
                let position = FEET_M + EYES_M;
                list.bursts.push(Burst {
                    effect,
                    position,
                    direction: Vec3::Y,
                    age_s,
                    seed,
                    tint: Vec3::ONE,
                    scale: 0.5,
                });
            }
        }
        started.elapsed().as_secs_f32() * 1e3
    }
}

/// Hands that circle too slowly to be blows, so that nobody is hurt and the scene stays the same.
fn waving(time_s: f64) -> Tracking {
    let wrists = Side::BOTH.map(|side| {
        let (sine, cosine) = (time_s as f32 * 4.2 + side.sign()).sin_cos();
        Some(Rigid::new(Vec3::new(side.sign() * (0.36 + 0.12 * cosine), 1.25 + 0.16 * sine, -0.3), Quat::IDENTITY))
    });
    Tracking::three_point(time_s, Rigid::new(EYES_M, Quat::IDENTITY), wrists)
}
