//! rapier's `KinematicCharacterController`, set up with the same capsule, steps and slopes as ours.

use echoform_assets::Model;
use echoform_sim::{Level, Tuning};
use glam::Vec3;
use rapier3d::control::{CharacterAutostep, CharacterLength, EffectiveCharacterMovement, KinematicCharacterController};
use rapier3d::prelude::{Capsule, ColliderBuilder, PhysicsWorld, Pose};

use crate::Moment;

const TICK_S: f32 = 1.0 / 120.0;
/// The gap that it keeps. Ours is half that, so it starts 5 mm higher.
const OFFSET_M: f32 = 0.01;

pub struct Peer {
    world: PhysicsWorld,
    controller: KinematicCharacterController,
    capsule: Capsule,
    /// The capsule's centre and its wanted displacement at each moment.
    moves: Vec<(Vec3, Vec3)>,
}

impl Peer {
    /// The level is one triangle mesh, without its platforms, so rapier has a little less to do than we have.
    pub fn new(model: &Model, level: &Level, moments: &[Moment]) -> Peer {
        let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
        let mut collides: Vec<bool> = Vec::new();
        for (index, node) in model.nodes.iter().enumerate() {
            let own = node.extras.get("collide").map(|layer| layer == "all" || layer == "characters");
            collides.push(own.or(node.parent.map(|parent| collides[parent])).unwrap_or(true));
            let mesh = node.mesh.filter(|_| collides[index] && !level.looks()[index].moves);
            for primitive in mesh.iter().flat_map(|&mesh| &model.meshes[mesh].primitives) {
                let first = vertices.len() as u32;
                vertices
                    .extend(primitive.positions.iter().map(|&at| level.world_from_nodes()[index].transform_point3(at)));
                triangles.extend(
                    primitive.indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|corner| first + corner)),
                );
            }
        }
        let mut world = PhysicsWorld::new();
        world.insert_collider(ColliderBuilder::trimesh(vertices, triangles).expect("some triangles"), None);
        world.step();

        let tuning = Tuning::default();
        let step = CharacterLength::Absolute(tuning.step_height_m);
        let controller = KinematicCharacterController {
            offset: CharacterLength::Absolute(OFFSET_M),
            autostep: Some(CharacterAutostep {
                max_height: step,
                min_width: CharacterLength::Absolute(0.1),
                include_dynamic_bodies: false,
            }),
            snap_to_ground: Some(step),
            ..KinematicCharacterController::default()
        };
        let half_height_m = 0.885;
        let wanted = |Moment { walker, input, tick }: &Moment| {
            let centre = walker.feet(&level.at(tick - 1)) + Vec3::Y * (half_height_m + OFFSET_M / 2.0);
            let push = input.wish * (tuning.acceleration_per_s * tuning.max_speed_mps * TICK_S);
            let velocity = walker.ground_velocity();
            let velocity =
                if walker.is_grounded() { (velocity + push).clamp_length_max(tuning.max_speed_mps) } else { velocity };
            (centre, (velocity - Vec3::Y * (tuning.gravity_mps2 * TICK_S)) * TICK_S)
        };
        let capsule = Capsule::new_y(half_height_m - tuning.radius_m, tuning.radius_m);
        Peer { world, controller, capsule, moves: moments.iter().map(wanted).collect() }
    }

    pub fn step(&self, index: usize) -> EffectiveCharacterMovement {
        let (centre, wanted) = self.moves[index];
        let (queries, pose) = (self.world.query_pipeline(), Pose::from_translation(centre));
        self.controller.move_shape(TICK_S, &queries, &self.capsule, &pose, wanted, |_| ())
    }
}
