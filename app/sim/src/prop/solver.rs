//! The part of a level that is on the move, in rapier. It is a cache: the props' components are the truth.

use echoform_assets::Rigid;
use glam::{Quat, Vec3};
use rapier3d::prelude::{
    CoefficientCombineRule, ColliderBuilder, PhysicsWorld, Pose, RevoluteJointBuilder, RigidBodyBuilder,
    RigidBodyHandle,
};

use super::Prop;
use crate::collision::{Frame, platform_travel};
use crate::level::{Level, LevelProp, PlatformId};
use crate::{GRAVITY_MPS2, STEP_S};

/// Stands in for rolling resistance, without which a ball would never sleep.
const BALL_DAMPING_PER_S: f32 = 1.5;
const SPIN_DAMPING_PER_S: f32 = 0.1;
const HINGE_DAMPING_PER_S: f32 = 0.8;

pub(super) struct Solver {
    world: PhysicsWorld,
    /// For each of the level's props, once it has woken.
    bodies: Vec<Option<RigidBodyHandle>>,
    /// Those that a prop has come near.
    platforms: Vec<(PlatformId, RigidBodyHandle)>,
}

impl Solver {
    pub fn new(level: &Level) -> Solver {
        let mut world = PhysicsWorld { gravity: Vec3::NEG_Y * GRAVITY_MPS2, ..PhysicsWorld::default() };
        world.integration_parameters.dt = STEP_S;
        // How far short of a surface the sweep of a fast prop stops. Resting contacts have no such slack.
        world.integration_parameters.normalized_allowed_linear_error = 0.001;
        if let Some(mesh) = &*level.platform(0).mesh {
            world.insert_collider(ColliderBuilder::new(mesh.clone()).friction(1.0), None);
        }
        Solver { world, bodies: vec![None; level.props().len()], platforms: Vec::new() }
    }

    pub fn has(&self, prop: usize) -> bool {
        self.bodies[prop].is_some()
    }

    /// Makes rapier's body agree with a prop that is awake.
    pub fn write(&mut self, prop: &Prop, source: &LevelProp) {
        let handle = self.bodies[prop.index()].unwrap_or_else(|| self.add(prop, source));
        let body = &mut self.world.bodies[handle];
        // rapier disables a body whose step was not finite, which would then neither fall nor sleep.
        body.set_enabled(true);
        let is_moved = rigid(body.position()) != prop.world_from_prop;
        if is_moved {
            body.set_position(pose(prop.world_from_prop), false);
        }
        body.set_linvel(prop.velocity_mps, false);
        body.set_angvel(prop.spin_rad_per_s, false);
        body.set_gravity_scale(if prop.hand.is_some() { 0.0 } else { 1.0 }, false);
        if is_moved || body.is_sleeping() || prop.hand.is_some() {
            self.world.wake_up(handle, true);
        }
    }

    /// Makes a prop agree with rapier's body, if it has one.
    pub fn read(&self, prop: &mut Prop) {
        if let Some(body) = self.bodies[prop.index()].map(|handle| &self.world.bodies[handle]) {
            (prop.world_from_prop, prop.asleep) = (rigid(body.position()), body.is_sleeping());
            let (velocity_mps, spin_rad_per_s) =
                if prop.asleep { Default::default() } else { (body.linvel(), body.angvel()) };
            (prop.velocity_mps, prop.spin_rad_per_s) = (velocity_mps, spin_rad_per_s);
        }
    }

    fn add(&mut self, prop: &Prop, source: &LevelProp) -> RigidBodyHandle {
        let damping_per_s = match source.hinge {
            Some(_) => HINGE_DAMPING_PER_S,
            None if source.shape.as_ball().is_some() => BALL_DAMPING_PER_S,
            None => SPIN_DAMPING_PER_S,
        };
        let body = RigidBodyBuilder::dynamic().pose(pose(prop.world_from_prop)).angular_damping(damping_per_s);
        // Without this a fast prop is swept against the static level only, and passes through a door or a lift.
        let body = body.ccd_enabled(true);
        // A prop's own figures hold against the level, which has none.
        let collider = (ColliderBuilder::new(source.shape.clone()).mass(source.mass_kg))
            .friction(source.friction)
            .friction_combine_rule(CoefficientCombineRule::Min)
            .restitution(source.bounce)
            .restitution_combine_rule(CoefficientCombineRule::Max);
        let (handle, _) = self.world.insert(body, collider);
        if let Some(axis) = source.hinge {
            let world_from_pivot = source.home * Rigid::new(source.origin_m, Quat::IDENTITY);
            let pivot = self.world.insert_body(RigidBodyBuilder::fixed().pose(pose(world_from_pivot)));
            self.world.insert_impulse_joint(
                pivot,
                handle,
                RevoluteJointBuilder::new(axis).local_anchor2(source.origin_m),
            );
        }
        self.bodies[prop.index()] = Some(handle);
        handle
    }

    /// Brings in a moving platform, where it was before the step to `tick`.
    pub fn include(&mut self, id: PlatformId, level: &Level, tick: u64) {
        if let Some(mesh) = &*level.platform(id.0).mesh
            && self.platforms.iter().all(|&(known, _)| known != id)
        {
            let body = RigidBodyBuilder::kinematic_position_based().pose(pose(level.world_from_platform(id, tick - 1)));
            let (handle, _) = self.world.insert(body, ColliderBuilder::new(mesh.clone()).friction(1.0));
            self.platforms.push((id, handle));
        }
    }

    pub fn step(&mut self, level: &Level, tick: u64) {
        for &(id, handle) in &self.platforms {
            let body = &mut self.world.bodies[handle];
            let (before, now) = (rigid(body.position()), level.world_from_platform(id, tick));
            // A platform that is cut to a new place must not fling what it carried.
            if platform_travel(&Frame::from(before), &Frame::from(now), glam::DVec3::ZERO).is_none() {
                body.set_position(pose(now), true);
            }
            body.set_next_kinematic_position(pose(now));
        }
        self.world.step();
    }
}

fn pose(rigid: Rigid) -> Pose {
    Pose::from_parts(rigid.position, rigid.rotation)
}

fn rigid(pose: &Pose) -> Rigid {
    Rigid::new(pose.translation, pose.rotation)
}
