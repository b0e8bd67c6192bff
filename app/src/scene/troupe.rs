//! The characters whose faces move and whose hair swings. Hair is all of the picture that remembers the last frame.

use std::sync::{Arc, Weak};

use echoform_anim::{AvatarPose, MaterialLook, Moment, Puppet, Puppetry};
use echoform_assets::{Face, Rigid};
use echoform_render::{DrawList, Paint};
use echoform_sim::{PlatformId, Walker};

use crate::session::{Costume, View};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Who {
    Player,
    Enemy(u32),
}

/// What a character is doing in this frame, besides its pose.
pub(super) struct Acting {
    pub who: Who,
    pub face: Face,
    /// Hair feels only movement on this, so that a lift does not fling it.
    pub platform: PlatformId,
    pub platform_from_world: Rigid,
    /// Whether it is near enough for springs to be worth their time.
    pub is_near: bool,
    /// Whether nobody looks out of it, so that its eyes may give way to keep its hands and feet on the floor.
    pub is_planted: bool,
}

impl Acting {
    pub fn new(who: Who, face: Face, walker: &Walker, view: View<'_>) -> Acting {
        let (game, stage_from_platform) = (view.game, walker.platform_from_stage().inverse());
        let [from, to] = [game.previous_state(), game.state()]
            .map(|state| walker.world_from_stage(&game.world().level.at(state.tick())) * stage_from_platform);
        let platform_from_world = from.lerp(to, view.fraction).inverse();
        Acting { who, face, platform: walker.platform(), platform_from_world, is_near: true, is_planted: false }
    }

    /// For a picture of one instant, in which hair rests.
    pub fn still(face: Face) -> Acting {
        let (platform, platform_from_world) = (PlatformId::default(), Rigid::IDENTITY);
        Acting { who: Who::Player, face, platform, platform_from_world, is_near: false, is_planted: false }
    }
}

struct Member {
    costume: Weak<Costume>,
    puppet: Puppet,
    /// Who it last played, on which platform, and in which frame.
    last: Option<(Who, PlatformId, u64)>,
}

/// A puppet whose character has gone waits for the next in the same avatar, so that coming and going allocates nothing.
#[derive(Default)]
pub(super) struct Troupe {
    members: Vec<Member>,
    frame: u64,
    time_s: f64,
    /// The game's time since the last frame, unless it has jumped or run backwards.
    dt_s: Option<f32>,
}

impl Troupe {
    /// `was_cut` says that this frame's game is not the last one's, as after a load.
    pub fn begin_frame(&mut self, time_s: f64, was_cut: bool) {
        let dt_s = (time_s - std::mem::replace(&mut self.time_s, time_s)) as f32;
        self.dt_s = (dt_s >= 0.0 && !was_cut).then_some(dt_s);
        self.frame += 1;
        self.members.retain(|member| member.costume.strong_count() > 0);
    }

    /// Call it once a frame for each character.
    pub fn act(
        &mut self,
        costume: &Arc<Costume>,
        pose: &AvatarPose,
        world_from_stage: Rigid,
        acting: &Acting,
    ) -> &Puppet {
        let index = self.cast(costume, acting.who);
        let Member { puppet, last, .. } = &mut self.members[index];
        let goes_on = last.replace((acting.who, acting.platform, self.frame))
            == Some((acting.who, acting.platform, self.frame - 1));
        let moment = Moment {
            world_from_stage: acting.platform_from_world * world_from_stage,
            dt_s: self.dt_s.unwrap_or(0.0),
            was_cut: !goes_on || self.dt_s.is_none(),
            swings: acting.is_near,
            ..Moment::default()
        };
        puppet.update(pose, &acting.face, moment);
        puppet
    }

    fn cast(&mut self, costume: &Arc<Costume>, who: Who) -> usize {
        let wears = |member: &Member| member.costume.as_ptr() == Arc::as_ptr(costume);
        let find = |fits: &dyn Fn(Who, u64) -> bool| {
            self.members.iter().position(|it| wears(it) && it.last.is_none_or(|(who, _, frame)| fits(who, frame)))
        };
        let known = find(&|last, _| last == who).or_else(|| find(&|_, frame| frame + 1 < self.frame));
        known.unwrap_or_else(|| {
            let shared =
                self.members.iter().find(|member| wears(member)).map(|member| member.puppet.puppetry().clone());
            let puppet = Puppet::new(shared.unwrap_or_else(|| Puppetry::new(&costume.avatar).into()));
            self.members.push(Member { costume: Arc::downgrade(costume), puppet, last: None });
            self.members.len() - 1
        })
    }
}

/// Gives the model that was placed last the puppet's face.
pub(super) fn show_face(puppet: &Puppet, list: &mut DrawList) {
    list.morph(|node| puppet.morph_weights(node));
    for &MaterialLook { material, base_color, emissive, shade, matcap, rim, outline, uv, .. } in puppet.looks() {
        list.repaint(material, &Paint { base_color, emissive, shade, matcap, rim, outline, uv, ..Paint::default() });
    }
}

#[cfg(test)]
mod tests {
    use echoform_assets::BodyPose;
    use glam::{Quat, Vec3};

    use super::*;

    const FRAME_S: f64 = 1.0 / 72.0;

    /// How far the doll's hair is from rest after it has stood for a frame, and then been `shift_m` away for four.
    fn swing_m(shift_m: f32, dt_s: f64, was_cut: bool, platform_moves: bool) -> f32 {
        let (costume, mut troupe) = (Costume::read(None).unwrap(), Troupe::default());
        let pose = BodyPose::rest(&costume.avatar.rig.proportions).into();
        let mut nodes_at = |frame: u32| {
            let world_from_stage = Rigid::new(Vec3::X * shift_m * frame.min(1) as f32, Quat::IDENTITY);
            let platform_from_world = if platform_moves { world_from_stage.inverse() } else { Rigid::IDENTITY };
            let (who, face, platform) = (Who::Player, Face::REST, PlatformId::default());
            troupe.begin_frame(10.0 + f64::from(frame) * dt_s, was_cut && frame == 1);
            let acting = Acting { who, face, platform, platform_from_world, is_near: true, is_planted: false };
            troupe.act(&costume, &pose, world_from_stage, &acting).stage_from_nodes().to_vec()
        };
        let [first, .., last] = [0, 1, 2, 3, 4].map(&mut nodes_at);
        first.iter().zip(last).map(|(a, b)| a.translation.distance(b.translation)).fold(0.0, f32::max)
    }

    #[test]
    fn hair_swings_at_a_step_but_not_at_a_lift_a_load_a_teleport_or_a_rewind() {
        let (standing, stepping) = (swing_m(0.0, FRAME_S, false, false), swing_m(0.2, FRAME_S, false, false));
        assert!(stepping > standing + 0.01, "{stepping} against {standing}");
        for (what, swing_m) in [
            ("lift", swing_m(0.2, FRAME_S, false, true)),
            ("load", swing_m(0.2, FRAME_S, true, false)),
            ("teleport", swing_m(5.0, FRAME_S, false, false)),
            ("rewind", swing_m(0.2, -FRAME_S, false, false)),
        ] {
            assert!(swing_m < standing + 0.001, "a {what} moves it {swing_m} m");
        }
    }
}
