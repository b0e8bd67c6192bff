//! The benchmark as the menu runs it: the fixed scene takes the game's place for a while, still head-tracked.

use std::thread::JoinHandle;

use echoform_assets::{Error, Rigid, write_atomically};
use echoform_render::{Camera, DrawList, Preset, Renderer, Stats};

use super::{Report, Workload};
use crate::files::home::Shelf;
use crate::scene::Shot;
use crate::session::{Lane, Request, Session, View};

pub(crate) struct Interlude {
    loading: Option<JoinHandle<anyhow::Result<Workload>>>,
    /// With what takes the wearer's room into the scene.
    running: Option<(Workload, Rigid)>,
    report: Report,
    game_ms: f32,
}

impl Interlude {
    pub fn start(session: &mut Session, renderer: &Renderer, preset: Preset, shot: &Shot) -> anyhow::Result<Interlude> {
        let picture = if shot.headset {
            format!("a headset, at render scale {}", session.settings.render_scale)
        } else {
            "a window".into()
        };
        let frames = if renderer.gpu().is_software() { 10 } else { 900 };
        let (uploader, root) = (renderer.uploader().clone(), session.home.root().to_owned());
        // Android has no folder for temporary files but the session's own.
        let load = move || {
            std::fs::create_dir_all(&root)?;
            Workload::in_folder(&uploader, tempfile::tempdir_in(root)?)
        };
        session.notices.say("Measuring for about ten seconds. Look straight ahead.");
        let loading = Some(std::thread::Builder::new().name("benchmark".into()).spawn(load)?);
        Ok(Interlude {
            loading,
            running: None,
            report: Report::new(renderer.gpu(), preset, picture, frames),
            game_ms: 0.0,
        })
    }

    /// Fills the list with the scene's next frame, unless the scene is still loading.
    pub fn build(
        &mut self,
        view: View<'_>,
        shot: &Shot,
        renderer: &mut Renderer,
        list: &mut DrawList,
    ) -> anyhow::Result<bool> {
        let stage_from_world = view.game.world_from_viewer(view.fraction).inverse();
        let in_stage = shot.eyes.map(|eye| stage_from_world * eye.world_from_eye);
        if let Some(loading) = self.loading.take_if(|loading| loading.is_finished()) {
            let workload = loading.join().map_err(|_| Error::new("loading its scene failed; see the log"))??;
            let head = in_stage[0].lerp(in_stage[1], 0.5);
            let upright = Rigid::new(head.position, echoform_sim::heading(head.rotation));
            let scene_from_stage = workload.world_from_head() * upright.inverse();
            self.running = Some((workload, scene_from_stage));
        }
        let Some((workload, scene_from_stage)) = &mut self.running else { return Ok(false) };
        let eyes = [0, 1].map(|eye| Camera {
            // On a screen nobody's head has to be followed, so the view is the fixed one.
            world_from_eye: if shot.headset { *scene_from_stage * in_stage[eye] } else { workload.world_from_head() },
            fov: shot.eyes[eye].fov,
        });
        self.game_ms = workload.frame(&Shot { eyes, first_person: true, hide_body: false, ..*shot }, renderer, list);
        Ok(true)
    }

    /// Takes a frame's figures. Returns whether that was the last, in which case the report is being written.
    pub fn drawn(&mut self, session: &mut Session, stats: &Stats) -> bool {
        if self.running.is_some() {
            self.report.add(self.game_ms, stats);
        }
        if self.report.is_full() {
            let (home, text, workload) = (session.home.clone(), self.report.to_string(), self.running.take());
            let write = move || {
                drop(workload);
                let write = |path: &_| write_atomically(path, text.as_bytes());
                let (path, ()) = home.write_numbered(Shelf::Exports, "benchmark", "txt", write)?;
                Ok(Some(Request::Say(format!("The benchmark's report is in {}", path.display()))))
            };
            session.obey(Request::Work(Lane::Slow, Box::new(write)));
        }
        self.report.is_full()
    }
}
