//! A destroyed enemy's fall, as eleven jointed bodies in a rapier world of their own.
//!
//! Nothing in the game depends on it, so the state has only how it began. The poses are worked out from that when they
//! are first shown, which makes them the same in play, in a rewind and after a load.

use echoform_assets::{BodyPose, Bone, PerBone, Side};
use glam::{Quat, Vec3};
use rapier3d::parry::shape::Triangle;
use rapier3d::prelude::{
    ColliderBuilder, GenericJointBuilder, Group, InteractionGroups, JointAxesMask, JointAxis, PhysicsWorld, Pose,
    RigidBodyBuilder, RigidBodyHandle,
};

use super::body::Fall;
use crate::collision::Collision;
use crate::figure::{Figure, shortest_turn_rad};
use crate::level::{Layer, mesh};
use crate::{GRAVITY_MPS2, STEP_S};

/// It gets no further than this from where it stood, so the rest of the level is left out.
const REACH_M: f64 = 3.5;
/// The parts this near to the blow take most of it.
const BLOW_RADIUS_M: f32 = 0.6;
/// Its knees give, or it would topple like a plank.
const BUCKLE_RAD_PER_S: f32 = 3.0;
/// A fall is only to look at, so it is worked out at half the rate, for half the cost.
const TICKS_A_POSE: usize = 2;

/// A body: its bone, the joint that it reaches to, its radius and mass, and how far it turns from the pose it had.
struct Part(Bone, Bone, f32, f32, f32);

const TRUNK: [Part; 3] = [
    Part(Bone::Hips, Bone::Chest, 0.11, 18.0, 0.0),
    Part(Bone::Chest, Bone::Neck, 0.11, 16.0, 0.4),
    Part(Bone::Head, Bone::Head, 0.11, 5.0, 0.6),
];
const LIMBS: [Part; 4] = [
    Part(Bone::LeftUpperArm, Bone::LeftLowerArm, 0.045, 3.0, 1.2),
    Part(Bone::LeftLowerArm, Bone::LeftMiddleProximal, 0.04, 2.5, 0.1),
    Part(Bone::LeftUpperLeg, Bone::LeftLowerLeg, 0.07, 8.0, 0.8),
    Part(Bone::LeftLowerLeg, Bone::LeftFoot, 0.06, 5.0, 0.1),
];

pub(super) struct Ragdoll {
    pub fall: Fall,
    pub start: Figure,
    world: PhysicsWorld,
    bodies: PerBone<Option<RigidBodyHandle>>,
    /// From the start, in its stage.
    poses: Vec<BodyPose>,
}

impl Ragdoll {
    /// `collision` is the level as it fell. Everything is worked out in its stage, where the numbers are small.
    pub fn new(fall: Fall, start: Figure, collision: &Collision) -> Ragdoll {
        let mut world = PhysicsWorld { gravity: Vec3::NEG_Y * GRAVITY_MPS2, ..PhysicsWorld::default() };
        world.integration_parameters.dt = TICKS_A_POSE as f32 * STEP_S;
        let (stage_from_world, feet_m) = (start.world_from_stage.inverse(), start.world_from_stage.position.as_dvec3());
        let mut triangles = Vec::new();
        collision.visit_box([feet_m - REACH_M, feet_m + REACH_M], Layer::Characters, |triangle| {
            let [a, b, c] = triangle.corners.map(|corner| stage_from_world.transform_point(corner.as_vec3()));
            triangles.push(Triangle::new(a, b, c));
            true
        });
        if let Some(ground) = mesh(triangles.into_iter()) {
            world.insert_collider(ColliderBuilder::new(ground).friction(0.9), None);
        }

        let (joints, scale) = (start.pose.joints(&start.proportions), start.proportions.eye_height_m() / 1.65);
        let frame = |bone: Bone| Pose::from_parts(joints[bone].position, joints[bone].rotation.normalize());
        let (blow_m, blow_mps) =
            (stage_from_world.transform_point(fall.at_m), stage_from_world.rotation * fall.blow_mps);
        let limbs = Side::BOTH
            .into_iter()
            .flat_map(|side| LIMBS.map(|it| Part(it.0.on(side), it.1.on(side), it.2, it.3, it.4)));
        let mut bodies = PerBone::from_fn(|_| None);
        for Part(bone, end, radius_m, mass_kg, freedom_rad) in TRUNK.into_iter().chain(limbs) {
            let end_m = frame(bone).inverse_transform_point(joints[end].position);
            let ends_m =
                if bone == Bone::Head { [0.05, 0.1].map(|up_m| Vec3::Y * up_m * scale) } else { [Vec3::ZERO, end_m] };
            let nearness = 1.0 / (1.0 + (joints[bone].position.distance(blow_m) / BLOW_RADIUS_M).powi(2));
            let buckle =
                [(Bone::LeftUpperLeg, 1.0), (Bone::LeftLowerLeg, -1.0)].iter().find(|it| it.0 == bone.on(Side::Left));
            let spin = joints[bone].rotation * Vec3::X * buckle.map_or(0.0, |it| it.1 * BUCKLE_RAD_PER_S);
            let body = RigidBodyBuilder::dynamic()
                .pose(frame(bone))
                .linvel(blow_mps * nearness)
                .angvel(spin)
                .angular_damping(2.0);
            // Its parts pass through one another, since a performer's pose often has them touching.
            let groups = InteractionGroups::all().with_memberships(Group::GROUP_2).with_filter(Group::GROUP_1);
            let collider = ColliderBuilder::capsule_from_endpoints(ends_m[0], ends_m[1], radius_m * scale);
            let (handle, _) = world.insert(body, collider.mass(mass_kg).friction(0.9).collision_groups(groups));
            bodies[bone] = Some(handle);

            let mut ancestors = std::iter::successors(bone.parent(), |bone| bone.parent());
            if let Some((parent, parent_handle)) = ancestors.find_map(|parent| Some((parent, bodies[parent]?))) {
                let axes = [JointAxis::AngX, JointAxis::AngY, JointAxis::AngZ];
                let joint = GenericJointBuilder::new(JointAxesMask::LOCKED_SPHERICAL_AXES)
                    .local_frame1(frame(parent).inv_mul(&frame(bone)));
                let mut joint =
                    axes.into_iter().fold(joint, |joint, axis| joint.limits(axis, [-freedom_rad, freedom_rad]));
                if let Some((axis, limits_rad)) = hinge(bone, start.pose.local[bone]) {
                    joint = joint.limits(axis, limits_rad);
                }
                world.insert_impulse_joint(parent_handle, handle, joint);
            }
        }
        Ragdoll { fall, start, world, bodies, poses: vec![start.pose] }
    }

    /// The pose so many ticks after it fell.
    pub fn pose(&mut self, age_ticks: usize) -> BodyPose {
        let (before, after) = (age_ticks / TICKS_A_POSE, age_ticks.div_ceil(TICKS_A_POSE));
        while self.poses.len() <= after {
            self.world.step();
            let (mut pose, mut turned) = (self.start.pose, PerBone::from_fn(|_| Quat::IDENTITY));
            for bone in Bone::ALL {
                let parent = bone.parent().map_or(Quat::IDENTITY, |parent| turned[parent]);
                if let Some(body) = self.bodies[bone].map(|handle| &self.world.bodies[handle]) {
                    pose.local[bone] = (parent.conjugate() * *body.rotation()).normalize();
                    pose.hips_m = if bone == Bone::Hips { body.translation() } else { pose.hips_m };
                }
                turned[bone] = parent * pose.local[bone];
            }
            self.poses.push(pose);
        }
        self.poses[before].lerp(&self.poses[after], (age_ticks % TICKS_A_POSE) as f32 / TICKS_A_POSE as f32)
    }
}

/// The axis of a knee or an elbow, and how far it can go each way from where it is: straight, or folded.
fn hinge(bone: Bone, local: Quat) -> Option<(JointAxis, [f32; 2])> {
    const FOLDED_RAD: f32 = 2.3;
    let (axis, about, sign) = match bone {
        Bone::LeftLowerLeg | Bone::RightLowerLeg => (JointAxis::AngX, Vec3::X, -1.0),
        Bone::LeftLowerArm => (JointAxis::AngY, Vec3::Y, -1.0),
        Bone::RightLowerArm => (JointAxis::AngY, Vec3::Y, 1.0),
        _ => return None,
    };
    let bent_rad = (sign * shortest_turn_rad(local).dot(about)).clamp(0.0, FOLDED_RAD);
    let [straight, folded] = [-bent_rad, FOLDED_RAD - bent_rad].map(|turn_rad| turn_rad * sign);
    Some((axis, [straight.min(folded), straight.max(folded)]))
}
