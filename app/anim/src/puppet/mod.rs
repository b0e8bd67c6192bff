//! A whole avatar in motion: its pose, then its gaze and expressions, its constraints and its springs.

mod constraints;
mod expressions;
mod gaze;
mod keyer;
mod nodes;
mod springs;

use std::sync::Arc;

use echoform_assets::{Avatar, Face, RawClip, Rigid};
use glam::{Affine3A, Vec3};

pub use expressions::MaterialLook;
pub use keyer::Keyer;

use crate::{AvatarPose, Retarget};
use constraints::Constraints;
use expressions::{Expressions, Shown};
use gaze::Gaze;
use nodes::Tree;
use springs::{Springs, Swing};

/// A jump of the hips beyond this, and beyond what `FASTEST_M_PER_S` covers, is a teleport. Too little would still
/// the hair in flight; too much would whip it.
const LONGEST_STEP_M: f32 = 0.3;
const FASTEST_M_PER_S: f32 = 60.0;
/// The same for a turn of the stage: the least snap turn is 15 degrees.
const WIDEST_TURN_RAD: f32 = 0.1;
const FASTEST_RAD_PER_S: f32 = 8.0;
/// After a longer frame the springs go on from where they were, and do not catch up.
const LONGEST_FRAME_S: f32 = 0.25;

/// More than these, in one avatar, is too much to share a Quest's frame with a few echoes.
const QUEST_SPRING_JOINTS: usize = 400;
const QUEST_COLLISION_TESTS: usize = 8000;
const QUEST_MORPH_VERTICES: usize = 400_000;

/// An avatar, prepared for any number of [`Puppet`]s.
#[derive(Clone, Debug)]
pub struct Puppetry {
    retarget: Retarget,
    expressions: Expressions,
    gaze: Gaze,
    constraints: Constraints,
    springs: Springs,
}

impl Puppetry {
    /// Works out once what follows the body and the face.
    pub fn new(avatar: &Avatar) -> Puppetry {
        let (retarget, tree) = (Retarget::new(avatar), Tree::new(avatar));
        let (expressions, springs) = (Expressions::new(&avatar.model), Springs::new(avatar, &tree));
        Puppetry {
            gaze: Gaze::new(avatar, &tree, expressions.has_looks()),
            constraints: Constraints::new(avatar, &tree, springs.moved_nodes(tree.len())),
            retarget,
            expressions,
            springs,
        }
    }

    /// What puts a pose on the avatar's bones.
    pub fn retarget(&self) -> &Retarget {
        &self.retarget
    }

    /// Whether a face changes anything.
    pub fn has_face(&self) -> bool {
        self.expressions.changes_anything() || self.gaze.eye_nodes().next().is_some()
    }

    /// How many joints swing.
    pub fn spring_joints(&self) -> usize {
        self.springs.joint_nodes().count()
    }

    /// How many pairs of a joint and a collider each step of the springs tests.
    pub fn collision_tests(&self) -> usize {
        self.springs.collision_tests()
    }

    /// What of its face and springs is too heavy for a Quest.
    pub fn quest_warnings(&self) -> Vec<String> {
        let loads = [
            (self.spring_joints(), QUEST_SPRING_JOINTS, "spring joints"),
            (self.collision_tests(), QUEST_COLLISION_TESTS, "collision tests in a step of its springs"),
            (self.expressions.moved_vertices, QUEST_MORPH_VERTICES, "vertex offsets in its face"),
        ];
        let heavy = loads.into_iter().filter(|(count, most, _)| count > most);
        heavy.map(|(count, most, what)| format!("it has {count} {what}; for a Quest, keep to {most}")).collect()
    }
}

/// What a frame means to a [`Puppet`]'s springs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moment {
    /// Where the stage is among things that stand still. On a lift, give its place on the lift, which is then not felt.
    pub world_from_stage: Rigid,
    /// The time since the last update. Zero holds the springs as they are.
    pub dt_s: f32,
    /// Whether the body got here without moving, as in a load or a rewind. A teleport or a snap turn is noticed anyway.
    pub was_cut: bool,
    /// Whether to spend time on springs. Without, they rest.
    pub swings: bool,
    #[doc(hidden)]
    pub _more: (),
}

/// One character that wears an avatar. Updating it allocates nothing.
///
/// ```
/// use echoform_anim::{Moment, Puppet, Puppetry};
/// use echoform_assets::{BodyPose, Face, Preset, builtin};
///
/// let doll = builtin::doll();
/// let mut puppet = Puppet::new(Puppetry::new(&doll).into());
/// let mut face = Face::REST;
/// face.set_preset(Preset::Blink, 1.0);
/// let moment = Moment { dt_s: 1.0 / 72.0, swings: true, ..Moment::default() };
/// puppet.update(&BodyPose::rest(&doll.rig.proportions).into(), &face, moment);
///
/// let eyes = doll.model.node_named("face").unwrap();
/// assert!(puppet.morph_weights(eyes).contains(&1.0));
/// ```
#[derive(Clone, Debug)]
pub struct Puppet {
    puppetry: Arc<Puppetry>,
    stage_from_nodes: Vec<Affine3A>,
    /// The face that `shown` is of.
    face: Option<Face>,
    shown: Shown,
    swing: Swing,
    /// The stage and the hips in the world, at the last update.
    last: Option<(Rigid, Vec3)>,
}

impl Puppet {
    /// A character that has yet to be updated.
    pub fn new(puppetry: Arc<Puppetry>) -> Puppet {
        Puppet {
            stage_from_nodes: vec![Affine3A::IDENTITY; puppetry.retarget.node_count()],
            face: None,
            shown: puppetry.expressions.at_rest(),
            swing: puppetry.springs.at_rest(),
            last: None,
            puppetry,
        }
    }

    /// The avatar that it wears.
    pub fn puppetry(&self) -> &Arc<Puppetry> {
        &self.puppetry
    }

    /// Poses the avatar for one frame.
    pub fn update(&mut self, pose: &AvatarPose, face: &Face, moment: Moment) {
        self.pose(pose, face);
        self.follow(pose, moment);
    }

    /// Sets the morph targets that one of the avatar's clips animates, until the next update.
    pub fn play_morphs(&mut self, clip: &RawClip, time_s: f32) {
        self.face = None;
        self.puppetry.expressions.play(clip, time_s, &mut self.shown);
    }

    /// Where each of the avatar's nodes is.
    pub fn stage_from_nodes(&self) -> &[Affine3A] {
        &self.stage_from_nodes
    }

    /// How much of each of a node's morph targets to add to its mesh: the weight, less the one at rest.
    pub fn morph_weights(&self, node: usize) -> &[f32] {
        &self.shown.weights[self.puppetry.expressions.weights_of(node)]
    }

    /// The materials that expressions can change, as they are now.
    pub fn looks(&self) -> &[MaterialLook] {
        &self.shown.looks
    }

    fn pose(&mut self, pose: &AvatarPose, face: &Face) {
        let Puppetry { retarget, expressions, gaze, .. } = &*self.puppetry;
        retarget.stage_from_nodes(pose, &mut self.stage_from_nodes);
        let face = face.shapes_as_gaze();
        gaze.turn_eyes(face.gaze_rad, &mut self.stage_from_nodes);
        if self.face.replace(face) != Some(face) {
            expressions.show(&face, gaze.look_weights(face.gaze_rad), &mut self.shown);
        }
    }

    fn follow(&mut self, pose: &AvatarPose, mut moment: Moment) {
        let Puppetry { constraints, springs, .. } = &*self.puppetry;
        let hips_m = moment.world_from_stage.transform_point(pose.body.hips_m);
        let dt_s = moment.dt_s.max(0.0);
        let is_smooth = |(stage, last_m): (Rigid, Vec3)| {
            last_m.distance(hips_m) <= LONGEST_STEP_M + FASTEST_M_PER_S * dt_s
                && stage.rotation.angle_between(moment.world_from_stage.rotation)
                    <= WIDEST_TURN_RAD + FASTEST_RAD_PER_S * dt_s
        };
        let was_smooth = self.last.replace((moment.world_from_stage, hips_m)).is_some_and(is_smooth);
        moment = Moment { dt_s, was_cut: moment.was_cut || !was_smooth || dt_s > LONGEST_FRAME_S, ..moment };

        constraints.apply_before_springs(&mut self.stage_from_nodes);
        springs.update(&mut self.swing, moment, pose.scale, &mut self.stage_from_nodes);
        constraints.apply_after_springs(&mut self.stage_from_nodes);
    }
}
