//! Puts avatars on the game's figures.

use std::sync::Arc;

use echoform_anim::{AvatarPose, Puppet};
use echoform_assets::{Bone, Joints, Model, Rigid, Side};
use echoform_body::fit_live;
use echoform_body::polish::fit_echo;
use echoform_render::{DrawList, Emitters, GpuModel, Look, Source};
use echoform_sim::{AvatarId, Enemy, Figure, Game, Poser, STEP_S, State};
use glam::{Affine3A, Vec3};

use super::models::Models;
use super::troupe::{Acting, Troupe, show_face};
use crate::files::settings::AvatarLook;
use crate::session::{Costume, View};

/// An avatar with its model.
#[derive(Clone, Copy)]
pub(super) struct Outfit<'a> {
    costume: &'a Arc<Costume>,
    model: &'a GpuModel,
}

/// The avatars that can be drawn now.
pub(super) struct Outfits {
    pub models: Models<Costume>,
    /// The player's, or the one before it while that is still loading.
    pub worn: (Arc<Costume>, GpuModel),
}

impl Outfits {
    pub fn player(&self) -> Outfit<'_> {
        Outfit { costume: &self.worn.0, model: &self.worn.1 }
    }

    /// How the player looks. An avatar that they brought is shown as it was made, unless they ask for particles.
    pub fn look(&self, view: View<'_>) -> AvatarLook {
        match view.settings.avatar_look {
            AvatarLook::Auto if self.worn.0.path.is_some() => AvatarLook::Solid,
            AvatarLook::Auto => AvatarLook::Both,
            chosen => chosen,
        }
    }

    /// An enemy wears the player's avatar until its own has loaded.
    pub fn enemy<'a>(&'a self, view: View<'a>, id: AvatarId) -> Outfit<'a> {
        self.of(view.wardrobe.get(id)).unwrap_or(self.player())
    }

    /// An avatar, once it has loaded.
    pub fn of<'a>(&'a self, costume: &'a Arc<Costume>) -> Option<Outfit<'a>> {
        self.models.get(costume).map(|model| Outfit { costume, model })
    }
}

/// Room to pose one body at a time in.
#[derive(Default)]
pub(super) struct Posing {
    pub poser: Poser,
    stage_from_nodes: Vec<Affine3A>,
    pub troupe: Troupe,
}

/// An avatar in a pose.
pub(super) struct Body<'a> {
    nodes: &'a Model,
    model: &'a GpuModel,
    world_from_stage: Affine3A,
    stage_from_nodes: &'a [Affine3A],
    puppet: Option<&'a Puppet>,
    /// The avatar's own joints, in the world.
    pub joints: Joints,
}

impl Posing {
    /// A bare pose, with its face and hair at rest.
    pub fn body<'a>(&'a mut self, outfit: Outfit<'a>, figure: &Figure) -> Body<'a> {
        let retarget = &outfit.costume.retarget;
        let pose = fit_live(retarget, &figure.pose, &figure.proportions);
        self.stage_from_nodes.resize(retarget.node_count(), Affine3A::IDENTITY);
        retarget.stage_from_nodes(&pose, &mut self.stage_from_nodes);
        Body::new(outfit, &pose, figure.world_from_stage, &self.stage_from_nodes)
    }

    /// A character as it is in this frame, with its face, its constraints and its springs.
    pub fn character<'a>(&'a mut self, outfit: Outfit<'a>, figure: &Figure, acting: &Acting) -> Body<'a> {
        let pose = match acting.is_planted {
            false => fit_live(&outfit.costume.retarget, &figure.pose, &figure.proportions),
            true => fit_echo(&outfit.costume.physique, &figure.pose, &figure.proportions),
        };
        let puppet = self.troupe.act(outfit.costume, &pose, figure.world_from_stage, acting);
        Body { puppet: Some(puppet), ..Body::new(outfit, &pose, figure.world_from_stage, puppet.stage_from_nodes()) }
    }

    pub fn enemy(&mut self, game: &Game, state: &State, enemy: &Enemy) -> Figure {
        game.enemy_figure(state, enemy, &mut self.poser)
    }

    /// An enemy of the shown state, `fraction` of the way from the step before.
    pub fn enemy_between_steps(&mut self, game: &Game, enemy: &Enemy, fraction: f32) -> Figure {
        let (before, now) = (game.previous_state(), self.enemy(game, game.state(), enemy));
        let earlier = before.enemies().iter().find(|earlier| earlier.id() == enemy.id());
        let Some(earlier) = earlier.filter(|_| fraction < 1.0) else { return now };
        let earlier = self.enemy(game, before, earlier);
        let world_from_stage = between(earlier.world_from_stage, now.world_from_stage, fraction);
        Figure { world_from_stage, pose: earlier.pose.lerp(&now.pose, fraction), ..now }
    }
}

/// How far the frame's time is behind the shown state's.
pub(super) fn behind_s(view: View<'_>) -> f32 {
    (view.game.state().tick() as f64 - view.game.shown_tick(view.fraction)) as f32 * STEP_S
}

/// Part of the way through a step, unless that step was a jump to somewhere else.
pub(super) fn between(from: Rigid, to: Rigid, fraction: f32) -> Rigid {
    if from.position.distance_squared(to.position) < 1.0 { from.lerp(to, fraction) } else { to }
}

impl<'a> Body<'a> {
    fn new(
        outfit: Outfit<'a>,
        pose: &AvatarPose,
        world_from_stage: Rigid,
        stage_from_nodes: &'a [Affine3A],
    ) -> Body<'a> {
        let mut joints = outfit.costume.retarget.joints(pose);
        joints.0.iter_mut().for_each(|joint| *joint = world_from_stage * *joint);
        let (nodes, world_from_stage) = (&outfit.costume.avatar.model, world_from_stage.to_affine());
        Body { nodes, model: outfit.model, world_from_stage, stage_from_nodes, puppet: None, joints }
    }

    pub fn draw(&self, list: &mut DrawList, look: Look) {
        list.add_posed(self.model, self.world_from_stage, |node| self.stage_from_nodes[node], look);
        self.puppet.inspect(|puppet| show_face(puppet, list));
    }

    pub fn emit(&self, emitters: &mut Emitters<'_>, source: Source, strength: f32) {
        emitters.body(source, self.model, self.world_from_stage, |node| self.stage_from_nodes[node], strength);
    }

    pub fn at(&self, bone: Bone) -> Vec3 {
        self.joints[bone].position
    }

    /// Where a hand holds a weapon: at the avatar's own socket if it has one, but turned as ours, since rigs' axes vary.
    pub fn grip(&self, game: &Game, side: Side) -> Rigid {
        let (graph, ours) = (&game.world().graph, game.grip(&self.joints, side));
        let socket = graph.socket(["hand_left", "hand_right"][side as usize]);
        let own = socket.and_then(|socket| graph.socket_node(socket, self.nodes));
        let position = |node: usize| (self.world_from_stage * self.stage_from_nodes[node]).translation.into();
        Rigid::new(own.map_or(ours.position, position), ours.rotation)
    }

    /// The knuckles.
    pub fn fist(&self, side: Side) -> Vec3 {
        self.at(Bone::LeftMiddleProximal.on(side))
    }

    pub fn toes(&self, side: Side) -> Vec3 {
        self.at(Bone::LeftToes.on(side))
    }

    pub fn between_feet(&self) -> Vec3 {
        self.at(Bone::LeftFoot).midpoint(self.at(Bone::RightFoot))
    }
}
