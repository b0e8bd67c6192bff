//! The same work in `fyrox-animation`. It leaves model space to its engine, so the plain reference's loop does that.

use echoform_assets::{Channel, Keys, Model, RawClip, Transform};
use fyrox_animation::container::{TrackDataContainer, TrackValueKind};
use fyrox_animation::core::math::curve::{Curve, CurveKey, CurveKeyKind};
use fyrox_animation::core::pool::ErasedHandle;
use fyrox_animation::track::{Track, TrackBinding};
use fyrox_animation::value::{TrackValue, ValueBinding};
use fyrox_animation::{Animation, AnimationPose};
use glam::{Affine3A, Quat, Vec3, Vec4};

use crate::rig::{BLEND, JOINTS, Runtime, to_model_space};

pub struct Fyrox<'a> {
    model: &'a Model,
    animations: [Animation<ErasedHandle>; 2],
    blended: AnimationPose<ErasedHandle>,
    model_from_joints: Vec<Affine3A>,
}

impl Fyrox<'_> {
    pub fn new(model: &Model) -> Fyrox<'_> {
        let animations = [animation(&model.clips[0]), animation(&model.clips[1])];
        Fyrox { model, animations, blended: AnimationPose::default(), model_from_joints: Vec::new() }
    }
}

impl Runtime for Fyrox<'_> {
    fn pose(&mut self, time_s: f32) -> &[Affine3A] {
        for animation in &mut self.animations {
            animation.set_time_position(time_s).tick(0.0);
        }
        self.animations[0].pose().clone_into(&mut self.blended);
        self.blended.blend_with(self.animations[1].pose(), BLEND);
        let locals = (0..JOINTS).map(|joint| {
            let mut local = Transform::IDENTITY;
            for bound in &self.blended.poses()[&handle(joint)].values.values {
                match &bound.value {
                    TrackValue::Vector3(v) => local.translation = Vec3::new(v.x, v.y, v.z),
                    TrackValue::UnitQuaternion(q) => local.rotation = Quat::from_xyzw(q.i, q.j, q.k, q.w),
                    _ => {}
                }
            }
            local
        });
        to_model_space(self.model, locals, &mut self.model_from_joints)
    }
}

fn handle(joint: usize) -> ErasedHandle {
    ErasedHandle::new(joint as u32, 1)
}

fn animation(clip: &RawClip) -> Animation<ErasedHandle> {
    let mut animation = Animation::default();
    for channel in &clip.channels {
        animation.add_track_with_binding(TrackBinding::new(handle(channel.node)), track(channel));
    }
    animation.set_time_slice(0.0..clip.duration_s);
    animation
}

fn track(channel: &Channel) -> Track {
    let vectors = |keys: &[Vec3]| keys.iter().map(|key| key.extend(0.0)).collect();
    let (kind, binding, values): (_, _, Vec<Vec4>) = match &channel.keys {
        Keys::Translation(keys) => (TrackValueKind::Vector3, ValueBinding::Position, vectors(keys)),
        Keys::Scale(keys) => (TrackValueKind::Vector3, ValueBinding::Scale, vectors(keys)),
        Keys::Rotation(keys) => {
            (TrackValueKind::UnitQuaternion, ValueBinding::Rotation, keys.iter().map(|&key| key.into()).collect())
        }
    };
    let mut container = TrackDataContainer::new(kind);
    for (component, curve) in container.curves_mut().iter_mut().enumerate() {
        let key = |(&time_s, value): (&f32, &Vec4)| CurveKey::new(time_s, value[component], CurveKeyKind::Linear);
        *curve = Curve::from(channel.times_s.iter().zip(&values).map(key).collect::<Vec<_>>());
    }
    Track::new(container, binding)
}
