//! What to draw in one frame, as plain data.

mod posing;
mod shapes;
pub(crate) mod trails;
pub(crate) mod ui;

use echoform_assets::effect::{EffectId, Effects};
use glam::{Affine3A, Vec3, Vec4};

pub use shapes::Shapes;
pub use trails::{Emitters, Moment, Source, Trails};
pub use ui::{Panel, Ui, UiVertex};

use crate::cull::Sphere;
use crate::uniforms::{Material, Rows};
use crate::{Backdrop, Camera, GpuModel, Light, Sky};
use posing::{Morphing, Morphs};

/// How one placing of a model looks. Colours are linear.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Look {
    /// Multiplies its colour. An alpha below one makes it see-through, with only its nearest surface showing.
    pub tint: Vec4,
    /// Light of its own at its outline, and along the edge where it dissolves.
    pub glow: Vec3,
    /// From 0, its own materials, to 1, a see-through figure made of `glow`.
    pub ghost: f32,
    /// From 0, whole, to 1, gone, from the top down.
    pub dissolve: f32,
    /// Whether the viewer is wearing it, and so does not see its head. Mirrors and shadows still have that.
    pub worn: bool,
    /// Whether its triangles are drawn. Without them it still has its `aura`, which then casts its shadow.
    pub solid: bool,
    /// Whether it casts a shadow.
    pub shadow: bool,
    /// Particles that live on an avatar's skin and move with it.
    pub aura: Option<Aura>,
    #[doc(hidden)]
    pub _more: (),
}

impl Default for Look {
    fn default() -> Look {
        Look {
            _more: (),
            tint: Vec4::ONE,
            glow: Vec3::ZERO,
            ghost: 0.0,
            dissolve: 0.0,
            worn: false,
            solid: true,
            shadow: true,
            aura: None,
        }
    }
}

/// An effect on an avatar's skin as it is now.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aura {
    /// Its layers that have a `rate` are drawn.
    pub effect: EffectId,
    /// The colour that `tinted` layers take.
    pub tint: Vec3,
    /// The share of its particles that show, from 0 to 1.
    pub strength: f32,
}

/// An effect that was fired once. List it in each frame until its particles have died.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Burst {
    /// Its layers that have a `burst` are drawn.
    pub effect: EffectId,
    /// Where it happened.
    pub position: Vec3,
    /// Which way it points.
    pub direction: Vec3,
    /// How long ago it happened.
    pub age_s: f32,
    /// Makes it differ from other bursts. Keep it the same from frame to frame.
    pub seed: u32,
    /// The colour that `tinted` layers take.
    pub tint: Vec3,
    /// Multiplies its sizes and speeds.
    pub scale: f32,
}

/// A blow that scatters the particles of any [`Aura`] near it, which then gather again. List it in each frame until they
/// have. The two newest are used.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Blow {
    /// Where it landed, moved along with the body since.
    pub position: Vec3,
    /// Which way it was going.
    pub direction: Vec3,
    /// How long ago it landed.
    pub age_s: f32,
    /// Particles further from it than this stay where they are.
    pub reach_m: f32,
    #[doc(hidden)]
    pub _more: (),
}

impl Blow {
    /// After this long, the body is whole again.
    pub const LASTS_S: f32 = 1.1;
}

/// A placed model.
pub(crate) struct Item {
    pub model: GpuModel,
    pub world_from_model: Affine3A,
    pub look: Look,
    pub first_joint: u32,
    pub first_material: u32,
    pub morphing: Option<Morphing>,
    /// Round all that follows joints, in the world.
    pub posed_bounds: Sphere,
}

impl Item {
    pub fn casts_shadow(&self) -> bool {
        self.look.shadow && self.look.ghost <= 0.5
    }

    pub fn aura(&self) -> Option<Aura> {
        self.look.aura.filter(|aura| aura.strength > 0.0 && self.model.0.surface.is_some())
    }

    /// Whether its aura is all that there is of it.
    pub fn is_particles(&self) -> bool {
        !self.look.solid && self.aura().is_some()
    }
}

/// One frame's picture. Keep it, [`clear`](DrawList::clear) it and fill it again: it then allocates nothing.
///
/// Everything is in world space, and colours are linear with straight alpha.
pub struct DrawList {
    /// The left and right eye. A target with one view shows the first.
    pub eyes: [Camera; 2],
    /// The time that particles and clouds are a function of. It may stand still or run backwards.
    pub time_s: f64,
    /// The sky, the sun and the fog.
    pub sky: Sky,
    /// What is behind the characters and props.
    pub backdrop: Backdrop,
    /// Covers the world, but not the panel, the overlay or [`DrawList::on_top`].
    pub fade: Vec4,
    /// How far darkness closes in from the edge of the view, from 0 to 1.
    pub vignette: f32,
    /// The effects that ids refer to. Clear `trails` after changing them.
    pub effects: Effects,
    /// Effects fired once.
    pub bursts: Vec<Burst>,
    /// Blows on bodies of particles.
    pub blows: Vec<Blow>,
    /// Emitters that leave particles behind them.
    pub trails: Trails,
    /// Lamps.
    pub lights: Vec<Light>,
    /// Lines and discs that solid things hide.
    pub shapes: Shapes,
    /// Lines and discs that nothing hides, not even the panel.
    pub on_top: Shapes,
    /// An interface that hangs in the world.
    pub panel: Panel,
    /// An interface over the whole picture.
    pub overlay: Ui,
    pub(crate) items: Vec<Item>,
    pub(crate) joints: Vec<Rows>,
    pub(crate) materials: Vec<Material>,
    pub(crate) morphs: Morphs,
    /// Where the wearer is, while the eyes are an audience's.
    pub(crate) wearer_m: Option<Vec3>,
}

impl Default for DrawList {
    /// An empty list with the built-in effects.
    fn default() -> DrawList {
        DrawList {
            eyes: Default::default(),
            time_s: 0.0,
            sky: Sky::DUSK,
            backdrop: Backdrop::World,
            fade: Vec4::ZERO,
            vignette: 0.0,
            effects: Effects::builtin(),
            bursts: Vec::with_capacity(128),
            blows: Vec::with_capacity(128),
            trails: Trails::default(),
            lights: Vec::with_capacity(128),
            shapes: Shapes(Vec::with_capacity(1024)),
            on_top: Shapes(Vec::with_capacity(1024)),
            panel: Panel::default(),
            overlay: Ui::default(),
            items: Vec::with_capacity(256),
            joints: Vec::with_capacity(4096),
            materials: Vec::with_capacity(512),
            morphs: Morphs { jobs: Vec::with_capacity(2048), sums: 0 },
            wearer_m: None,
        }
    }
}

impl DrawList {
    /// Removes all models, bursts, blows, lights, shapes and interfaces, the fade and the vignette. The eyes, the time,
    /// the sky, the backdrop, the effects and the trails stay.
    pub fn clear(&mut self) {
        self.clear_world();
        self.panel.ui.clear();
        self.overlay.clear();
    }

    /// As [`DrawList::clear`], but keeps the panel and the overlay.
    pub fn clear_world(&mut self) {
        (self.fade, self.vignette) = (Vec4::ZERO, 0.0);
        self.bursts.clear();
        self.blows.clear();
        self.lights.clear();
        self.shapes.0.clear();
        self.on_top.0.clear();
        self.items.clear();
        self.joints.clear();
        self.materials.clear();
        self.morphs.jobs.clear();
        self.morphs.sums = 0;
        self.wearer_m = None;
    }

    /// Every model that is drawn or gives off particles.
    pub(crate) fn models(&self) -> impl Iterator<Item = &GpuModel> {
        let trailed = self.trails.tracks.iter().flatten().filter_map(|track| track.model.as_ref());
        self.items.iter().map(|item| &item.model).chain(trailed)
    }

    /// Looks through one camera.
    pub fn set_camera(&mut self, camera: Camera) {
        self.eyes = [camera; 2];
    }

    /// Looks through a left and a right eye.
    pub fn set_stereo(&mut self, eyes: [Camera; 2]) {
        self.eyes = eyes;
    }

    /// Makes a list that a headset has shown fit to be drawn again from outside: heads are back on, and all that was for
    /// the wearer alone is gone.
    pub fn turn_to_audience(&mut self, camera: Camera) {
        let [left, right] = self.eyes.map(|eye| eye.world_from_eye.position);
        self.wearer_m.get_or_insert(left.midpoint(right));
        self.set_camera(camera);
        self.items.iter_mut().for_each(|item| item.look.worn = false);
        (self.fade, self.vignette) = (Vec4::ZERO, 0.0);
        self.on_top.0.clear();
        self.panel.ui.clear();
        self.overlay.clear();
    }

    /// Places a model in its rest pose.
    pub fn add(&mut self, model: &GpuModel, world_from_model: Affine3A, look: Look) {
        self.place(model, world_from_model, look, |joint| joint.model_from_node_at_rest);
    }

    /// Places a model whose nodes have moved. `model_from_node` is asked about each node that a mesh follows: any of
    /// an avatar's, and those of a level that are animated or have a `mass`, or hang from one that does.
    pub fn add_posed(
        &mut self,
        model: &GpuModel,
        world_from_model: Affine3A,
        model_from_node: impl Fn(usize) -> Affine3A,
        look: Look,
    ) {
        self.place(model, world_from_model, look, |joint| match joint.moves {
            true => model_from_node(joint.node),
            false => joint.model_from_node_at_rest,
        });
    }

    fn place(
        &mut self,
        model: &GpuModel,
        world_from_model: Affine3A,
        look: Look,
        model_from_node: impl Fn(&crate::model::Joint) -> Affine3A,
    ) {
        let first_joint = self.joints.len() as u32;
        let (mut low, mut high) = (Vec3::MAX, Vec3::MIN);
        self.joints.extend(model.0.joints.iter().map(|joint| {
            let world_from_bind = world_from_model * model_from_node(joint) * joint.node_from_bind;
            let reach = joint.reach.transformed(&world_from_bind);
            (low, high) = (low.min(reach.center - reach.radius_m), high.max(reach.center + reach.radius_m));
            Rows::from(world_from_bind)
        }));
        let posed_bounds =
            Sphere { center: low * 0.5 + high * 0.5, radius_m: (high - low).max(Vec3::ZERO).length() / 2.0 };
        let first_material = self.materials.len() as u32;
        self.materials.extend_from_slice(&model.0.posed_materials);
        let (model, morphing) = (model.clone(), None);
        self.items.push(Item { model, world_from_model, look, first_joint, first_material, morphing, posed_bounds });
    }
}
